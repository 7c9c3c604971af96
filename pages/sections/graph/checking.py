"""The tab that tests the user's graph against the data, and offers to mend it."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from engine.graph.dag import Edge
from engine.topics.common.answer import Answer
from engine.topics.graph.check import Fault, background_sentence
from engine.topics.graph.question import mended
from pages.common import session
from pages.common.components.graph_editor import graph_editor
from pages.common.display import literal, show, text
from pages.common.widgets import choose_focus

from . import changes
from .offer import offer_graph

_MOST_IN_VIEW = 5


def _add_edge(edge: Edge, lag: int) -> None:
    now = changes.current()
    changes.change(now.with_lags(*edge, [*now.graph.lags(*edge), lag]) if lag else mended(session.study(), now, edge))


def _mark(pairs: Sequence[Edge]) -> None:
    changes.change(changes.current().with_hidden_causes(pairs))


def _fault(fault: Fault) -> None:
    graph = session.analysis().graph
    with st.container(border=True):
        text(fault.sentence, "caution" if fault.matters else "plain")
        with st.container(horizontal=True, vertical_alignment="center"):
            for edge in fault.edges:
                verb = "Reverse to" if edge[::-1] in graph.edges and not fault.lag else "Add"
                st.button(
                    f"{verb} {literal(edge[0])} → {literal(edge[1])}" + f" at lag {fault.lag}" * bool(fault.lag),
                    key=f"mend {fault.pair} by {edge}" + " later" * fault.lag,
                    on_click=_add_edge,
                    args=(edge, fault.lag),
                )
            st.button(
                "Mark a hidden cause",
                key=f"mend {fault.pair}" + " later" * fault.lag,
                on_click=_mark,
                args=([fault.pair],),
            )


def _folded(label: str, faults: Sequence[Fault]) -> None:
    if faults:
        with st.expander(f"{label} ({len(faults)})"):
            for fault in faults:
                _fault(fault)


def _result(answer: Answer, faults: Sequence[Fault]) -> None:
    serious = [fault for fault in faults if fault.matters]
    background = [fault for fault in faults if fault.background]
    harmless = [fault for fault in faults if not fault.matters and not fault.background]
    findings, picture = st.columns(2) if faults else (st.container(), st.container())
    with findings:
        for heading, group in (("Could change the effect", serious), ("Leaves the effect as it is", harmless)):
            if group:
                text(heading, "heading")
            for fault in group[:_MOST_IN_VIEW]:
                _fault(fault)
            _folded("More of these", group[_MOST_IN_VIEW:])
        if background:
            text("Related background variables", "heading")
            text(background_sentence(background))
            st.button("Mark them as sharing hidden causes", on_click=_mark, args=([f.pair for f in background],))
            _folded("Each pair", background)
        if changes.history().past:
            st.button("Undo the last change", on_click=changes.undo, type="tertiary", icon=":material/undo:")
    with picture:
        graph_editor("checked graph", answer.drawings[0])


def tab() -> None:
    question, study = changes.asked()
    if not study.graph.arrows:
        offer_graph(study)
        return
    session.ask("structure", checked=True)
    choose_focus(study)
    answer, faults = question.check(study)
    show(answer, partial(_result, answer, faults))
