"""Lewis's answer, under Pearl's."""

from functools import partial

import streamlit as st

from engine.queries.similarity import NoSuchRows
from engine.topics.common.study import Study
from engine.topics.what_if.question import WhatIfQuestion
from pages.common.display import explained_errors, show, text
from pages.common.widgets import Form, bound

from .asking import NAME, ask, include

_BY_GRAPH, _MOST_RELATED, _CHOSEN = "What the graph calls for", "The most related to the outcome", "My own choice"


def section(study: Study, question: WhatIfQuestion) -> None:
    st.subheader(
        "A second opinion: the closest real rows",
        anchor=False,
        help="Lewis's closest worlds. With no model, look at similar rows in which the change is already true.",
    )
    if not question.do:
        text("Move a slider, and the most similar rows that have that value appear here.", "note")
        return
    _settings(study, question)
    with explained_errors():
        try:
            show(question.lewis(study))
        except NoSuchRows as error:
            text(str(error), "caution")
            return
    hint = "Lewis's imaging: every row moves to its closest row in which the change is true."
    imaged = "imaging" in question.extras
    if bound(st.toggle, "imaging", imaged, partial(include, "imaging"), "Ask it of the whole population", help=hint):
        with explained_errors():
            show(question.imaged(study))


def _settings(study: Study, question: WhatIfQuestion) -> None:
    form = Form(NAME, question)
    others = [name for name in study.graph.order if name not in question.changes and name != study.outcome]

    def store(way: str) -> None:
        ask(compare_on=() if way == _CHOSEN else None, most_related=3 if way == _MOST_RELATED else None)

    way = _CHOSEN if question.compare_on is not None else _MOST_RELATED if question.most_related else _BY_GRAPH
    with st.container(horizontal=True, vertical_alignment="bottom"):
        hint = (
            "By default: columns that remove confounding, and the outcome's other causes that the change cannot affect."
        )
        ways = _BY_GRAPH, _MOST_RELATED, _CHOSEN
        bound(st.selectbox, "compare by", way, store, "Compare rows on", ways, help=hint, width=270)
        if way == _CHOSEN:
            form(st.multiselect, "compare_on", "Columns", others, width=380)
        elif way == _MOST_RELATED:
            form(st.number_input, "most_related", "How many columns", 1, width=160)
        hint = "How many of the closest rows to use. By default 1% of the table, and at least 10."
        optional = partial(st.number_input, value=None, step=1, placeholder="automatic")
        form(optional, "neighbours", "Neighbours", 1, help=hint, width=160)
        if any(study.table.kinds[name] not in ("binary", "ordinal", "nominal") for name in question.changes):
            hint = "A number counts as the supposed one when it is within this many standard deviations of it."
            form(st.number_input, "band", "Band", 0.0, step=0.05, help=hint, width=160)
