"""What to adjust for: the graph's verdict, a check of the user's own set, and every valid set."""

from functools import partial

import streamlit as st

from engine.graph.adjustment import Adjustment
from engine.graph.identification import Identification
from engine.phrasing import number
from engine.topics.common.study import Study
from engine.topics.effect.identification import identification_answer, set_check_answer, sets_table
from engine.topics.effect.question import EffectQuestion
from pages.common import session
from pages.common.components.graph_editor import graph_editor
from pages.common.display import download, show, table, text
from pages.common.widgets import bound

from .controls import asked

_PAGE_SIZE = 20
#: The greatest whole number that a browser holds exactly.
_MOST_PAGES = 2**53 - 1


def section() -> None:
    study, question = asked()
    found = question.identification(study)
    answer = study.run(identification_answer, found)

    def beside_the_drawing() -> None:
        left, right = st.columns([3, 2])
        with left:
            graph_editor("adjustment graph", answer.drawings[0])
        if found.affects:
            with right:
                _own_set(study, question, found)

    show(answer, beside_the_drawing)
    if found.affects and found.optimal_set is not None:
        _all_sets(study, found.adjustment)


def _own_set(study: Study, question: EffectQuestion, found: Identification) -> None:
    text("Try your own set", "heading")
    optimal = tuple(sorted(found.optimal_set or ()))

    def store(names: tuple[str, ...]) -> None:
        session.ask("effect", adjust_for=None if set(names) == found.optimal_set else names)

    chosen = optimal if question.adjust_for is None else question.adjust_for
    names = [name for name in study.graph.order if name not in (*found.treatments, found.outcome)]
    hint = "The other tabs use this set, and give no estimate while it is not valid."
    bound(
        st.multiselect,
        "effect.adjust_for",
        tuple(name for name in chosen if name in names),
        store,
        "Adjust for",
        names,
        help=hint,
    )
    if question.adjust_for is not None:
        verdict = set_check_answer(found, chosen)
        show(verdict, partial(graph_editor, "own set", verdict.drawings[0]) if verdict.drawings else None)
        st.button("Let the graph choose", on_click=session.ask, args=("effect",), kwargs={"adjust_for": None})


def _all_sets(study: Study, adjustment: Adjustment) -> None:
    count = study.run(Adjustment.count, adjustment)
    total = f"{count.number:,}" if count.number < 10**12 else number(float(min(count.number, 10**300)))
    pages = min(-(-count.number // _PAGE_SIZE), _MOST_PAGES)
    with st.expander(f"All valid sets: {'' if count.exact else 'at least '}{total}", icon=":material/table_rows:"):
        page = st.number_input("Page", 1, pages, width=200) if pages > 1 else 1
        sets = sets_table(study.run(Adjustment.page, adjustment, (page - 1) * _PAGE_SIZE, _PAGE_SIZE))
        table(sets)
        download(sets, "valid sets", "Download this page" if pages > 1 else "Download CSV")
