"""A graph's picture, with a panel for the evidence of the edge that was clicked."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from engine.graph.dag import Edge, Graph
from engine.topics.common.answer import Answer
from engine.topics.common.study import Study
from engine.topics.graph.question import evidence
from pages.common import session
from pages.common.components.graph_editor import Action
from pages.common.display import explained_errors, plot, text

from .lags import lags_panel

#: A larger graph needs the page's whole width, so its panel goes underneath.
_MOST_NODES_BESIDE_A_PANEL = 24


def picture_and_panel(graph: Graph) -> list[Any]:
    return st.columns([7, 3]) if len(graph.nodes) <= _MOST_NODES_BESIDE_A_PANEL else [st.container(), st.container()]


def select_into(field: str) -> Callable[[Action], None]:
    return lambda action: session.ask("structure", **{field: action.names or None})


def edge_panel(
    study: Study, graph: Graph, edge: Edge | None, otherwise: Callable[[], None], editable: bool = False
) -> None:
    with explained_errors():
        if study.series and edge and edge in graph.arrows:
            lags_panel(graph, edge, study.series, editable)
        elif answer := evidence(study, graph, edge):
            _compact(answer)
        else:
            otherwise()


def _compact(answer: Answer) -> None:
    text(answer.sentence, "heading")
    plot(answer.charts[0], "edge curve")
    text(answer.uncertainty)
    text(answer.rows_used, "note")
