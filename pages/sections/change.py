"""Why the outcome differs between two periods, two groups or two files."""

from dataclasses import replace
from functools import partial

import streamlit as st

from engine.table.conditions import Condition
from engine.table.files.options import ReadOptions
from engine.table.reading import read_file
from engine.topics.change.answers import TITLE
from engine.topics.change.periods import FILE, splitters
from engine.topics.change.question import ChangeQuestion
from engine.topics.change.two_files import with_file_as_cause, with_second_file
from engine.topics.common.study import Study
from engine.topics.common.values import fitting_event
from pages.common import session
from pages.common.cache import CachedRunner, watched
from pages.common.display import explained_errors, show, text
from pages.common.widgets import Form
from pages.sections.data.conditions import edit_condition
from pages.sections.effect.values import choose_event

TAB = TITLE
_ONE_FILE = "before the second file"


def _add(name: str, content: bytes) -> None:
    """Nothing changes until all of it has worked."""
    source, analysis = session.source(), session.analysis()
    assert source is not None
    second = watched("Reading the file", partial(read_file, content, ReadOptions()))
    both = with_second_file(source, second.table, (analysis.name or "first", name), session.study())
    graph = with_file_as_cause(analysis.study(both, CachedRunner()))
    knowledge = replace(analysis.knowledge, no_cause=[*analysis.knowledge.no_cause, FILE])
    joined = replace(analysis, graph=graph, knowledge=knowledge, example=None, change=ChangeQuestion(FILE))
    st.session_state[_ONE_FILE] = source, analysis, both.fingerprint
    session.start(both, joined)
    st.rerun()


def _second_file(study: Study) -> None:
    earlier = st.session_state.get(_ONE_FILE)
    if earlier and earlier[2] == session.analysis().fingerprint:
        hint = "Goes back to your work as it was before you added it."
        st.button("Remove the second file", icon=":material/undo:", help=hint, on_click=session.start, args=earlier[:2])
    elif FILE not in study.table.kinds:
        with st.popover("Compare with another file", icon=":material/upload_file:"), explained_errors():
            file = st.file_uploader("A file with the same columns", key="second file")
            text("Its rows are added to the table, so every page will then answer from both files.", "note")
            if file is not None:
                _add(file.name, file.getvalue())


def section() -> None:
    session.visit("change")
    study = session.study()
    question, names = session.analysis().change.resolved(study), splitters(study)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if names:
            shown = {"index": 0 if question.by else None, "placeholder": "Periods or groups", "width": 320}
            Form("change", question)(st.selectbox, "by", "Compare by", names, **shown)
        choose_event(study, "change", fitting_event(study, study.approach.event))
        _second_file(study)
    if not (question.before and question.after):
        choice = "Choose the column that holds the two periods or groups, or add" if names else "Add"
        text(f"{choice} a second file to compare this one with.", "hint")
        return
    for place, field, words in zip(st.columns(2, gap="large"), ("before", "after"), ("From", "To"), strict=True):

        def store(part: Condition, field: str = field) -> None:
            session.ask("change", by=part.column, **{field: part})

        with place, st.container(gap="xxsmall"):
            text(words, "heading")
            edit_condition(study.table, getattr(question, field), f"change.{field}", store)
    for answer in question.answers(study):
        show(answer)
