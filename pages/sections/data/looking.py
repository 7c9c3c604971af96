"""Three looks at the table: its rows, which columns go together, and one column given others."""

import streamlit as st

from engine.phrasing import counted
from engine.table.conditions import Condition
from engine.topics.common.study import Study
from engine.topics.data.question import DataQuestion, first_condition
from pages.common import session
from pages.common.display import download, show, text
from pages.common.widgets import bound

from .conditions import edit_condition

_PREVIEW_ROWS, _PREVIEW_CELLS = 1_000, 50_000


def rows_tab(study: Study) -> None:
    frame = study.table.frame
    preview = frame.head(min(_PREVIEW_ROWS, _PREVIEW_CELLS // frame.shape[1]))
    # Categories would send every level to the browser, and draw each value as a tag.
    st.dataframe(
        preview.astype(dict.fromkeys(preview.select_dtypes("category"), "str")), hide_index=True, placeholder=""
    )
    if len(preview) < len(frame):
        text(f"The first {len(preview):,} of {counted(len(frame), 'row')}.", "note")
    download(frame, "prepared table", "Download the table as CSV")


def dependence_tab(study: Study) -> None:
    show(session.analysis().data.dependence(study))


def seeing_tab(study: Study) -> None:
    table = study.table
    question = session.analysis().data.suggested(study)
    session.update(data=question)
    given = {condition.column: condition for condition in question.given}

    def look_at(name: str) -> None:
        session.update(data=DataQuestion(name, tuple(each for each in question.given if each.column != name)))

    def condition_on(names: tuple[str, ...]) -> None:
        session.ask("data", given=tuple(given.get(name) or first_condition(table, name) for name in names))

    controls, result = st.columns([1, 2], gap="medium")
    with controls:
        bound(st.selectbox, "data.seen", question.seen, look_at, "Look at", table.variables)
        others = [name for name in table.variables if name != question.seen]
        bound(st.multiselect, "data.given", tuple(given), condition_on, "Among rows chosen by", others)
        for condition in question.given:
            edit_condition(table, condition, "data.given", _store_condition)
    with result:
        show(question.seeing(study))


def _store_condition(changed: Condition) -> None:
    given = session.analysis().data.given
    session.ask("data", given=tuple(changed if each.column == changed.column else each for each in given))
