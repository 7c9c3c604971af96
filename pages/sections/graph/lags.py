"""The lags of an arrow between series, and the edits that keep them."""

import streamlit as st

from engine.errors import InputError
from engine.graph.dag import Edge, Graph
from engine.graph.diagram import Diagram
from engine.stats.series.past import MOST_LAGS
from engine.table.timeline import Timeline
from engine.topics.graph.summary import arrow, lags_text
from pages.common.display import text
from pages.common.widgets import bound

from . import changes

_REFUSAL = "lags refusal"


def linked_in_time(diagram: Diagram, cause: str, effect: str) -> Diagram:
    """An arrow that would close a loop within the step takes one step instead."""
    graph = diagram.graph
    if cause in graph.descendants(effect):
        return diagram.with_lags(cause, effect, graph.lags(cause, effect) or [1])
    return diagram.with_edge(cause, effect)


def reversed_in_time(diagram: Diagram, cause: str, effect: str) -> Diagram:
    lags = {*diagram.graph.lags(cause, effect), *diagram.graph.lags(effect, cause)}
    turned = diagram.with_edge(effect, cause) if (cause, effect) in diagram.graph.edges else diagram
    return turned.with_lags(cause, effect, ()).with_lags(effect, cause, lags)


def lags_panel(graph: Graph, edge: Edge, line: Timeline, editable: bool) -> None:
    lags, step = graph.lags(*edge), line.step_name
    text(arrow(edge), "heading")
    text(f"{edge[0]} affects {edge[1]} {lags_text(lags, step)}.")
    if not editable:
        return

    def store(chosen: tuple[int, ...]) -> None:
        try:
            changes.change(changes.current().with_lags(*edge, chosen))
        except InputError as error:
            st.session_state[_REFUSAL] = f"{error} Feedback needs a lag of 1 or more."

    options = sorted({*range(MOST_LAGS + 1), *lags})
    bound(st.multiselect, "structure.lags", lags, store, f"Lags, in {step}s", options)
    if refusal := st.session_state.pop(_REFUSAL, None):
        text(refusal, "error")
    text(f"0 is the same {step}. For an arrow that you drew with 0, the data choose any later lags.", "note")
