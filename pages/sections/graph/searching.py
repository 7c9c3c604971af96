"""The tab that finds a graph from the data."""

from functools import partial

import streamlit as st

from engine.discovery.search import Discovery
from engine.graph.diagram import Diagram
from engine.topics.common.graph_drawing import Drawing
from engine.topics.common.study import Study
from engine.topics.graph.batches import batches_answer
from engine.topics.graph.question import GraphQuestion
from engine.topics.graph.search import search_answer, stability_answer
from pages.common import session
from pages.common.components.graph_editor import graph_editor
from pages.common.display import explained_errors, show, text
from pages.common.widgets import Form

from . import changes
from .knowledge import choose_outcomes, knowledge_form
from .picture import edge_panel, picture_and_panel, select_into

_DENSITIES = {-2.0: "Fewest", -1.0: "Fewer", 0.0: "Balanced", 1.0: "More", 2.0: "Most"}
_RESAMPLES = (0, 30, 100)


def _controls(question: GraphQuestion, study: Study) -> None:
    form, names = Form("structure", question), study.table.variables
    knowledge = study.knowledge.about(names)
    columns, outcome, density, resamples = st.columns([4, 3, 3, 3], gap="medium")
    with outcome:
        choose_outcomes(knowledge, names)
    with columns:
        form(
            st.multiselect,
            "search_columns",
            "Columns",
            names,
            placeholder=f"All {len(names)} columns",
            help="Leaving out a common cause of two others makes them look directly linked.",
        )
    with density:
        form(
            st.select_slider,
            "density",
            "Edges",
            sorted({*_DENSITIES, question.density}),
            format_func=lambda value: _DENSITIES.get(value, str(value)),
            help="How much evidence an edge needs. More edges catch weak causes, and some false ones.",
        )
    with resamples:
        form(
            st.selectbox,
            "resamples",
            "Stability",
            sorted({*_RESAMPLES, question.resamples}),
            disabled=bool(study.series),
            format_func=lambda count: f"{count} resamples" if count else "Not measured",
            help="A bootstrap: searches again on random halves of the rows, counting how often each edge returns.",
        )
    knowledge_form(knowledge, names)


def _result(question: GraphQuestion, study: Study, found: Discovery, drawing: Drawing) -> None:
    diagram = Diagram(found.graph, found.unsure)
    with st.container(horizontal=True):
        changes.adopt_button("Adopt this graph", diagram)
        if found.possibly_confounded:
            changes.adopt_button(
                "Adopt it, and confirm the hidden causes",
                diagram.with_hidden_causes(found.possibly_confounded),
                primary=False,
            )
    picture, panel = picture_and_panel(found.graph)
    with picture:
        graph_editor("found graph", drawing, select_into("found_edge"), question.found_edge)
    with panel:
        hint = partial(
            text, f"Click an arrow to see its {'lags' if study.series else 'curve and its evidence'}.", "note"
        )
        edge_panel(study, found.graph, question.found_edge, hint)


def tab() -> None:
    session.ask("structure", searched=True)
    question, study = changes.asked()
    _controls(question, study)
    found, stable = question.discovery(study), None
    # The search stands, whatever becomes of its repeats.
    with st.container(), explained_errors():
        stable = question.stability(study)
    answer = search_answer(found, stable, study.series)
    with st.container():
        show(answer, partial(_result, question, study, found, answer.drawings[0]))
    if changed := batches_answer(found):
        st.divider()
        show(changed)
    if stable:
        st.divider()
        show(stability_answer(found, stable))
