"""The way to a graph, from a page that needs one."""

import streamlit as st

from engine.graph.diagram import Diagram
from engine.phrasing import counted
from engine.topics.common.study import Study
from pages.common import session
from pages.common.display import explained_errors, text
from pages.sections.next_steps import go_button

from . import changes
from .builder import study_builder


def offer_graph(study: Study) -> None:
    if study.loaded is None:
        text("No variable in this model depends on another yet. Add an equation that uses one.", "hint")
        return
    text("This page needs a graph of what causes what. There are three ways to get one.", "sentence")
    left, right = st.columns(2)
    with left.container(border=True):
        text("Build the usual study graph", "heading")
        text("Best when you know the treatment, the outcome and what came before them.", "note")
        study_builder(study)
    with right.container(border=True), explained_errors():
        text("Let the data suggest one", "heading")
        _search(study)
    with right.container(border=True):
        text("Draw it yourself", "heading")
        text("Or import it from DAGitty, DOT or an edge list.", "note")
        go_button("Open the editor", "graph", changes.DRAW)


def _search(study: Study) -> None:
    question = session.analysis().structure.resolved(study)
    columns = counted(len(question.search_columns or study.table.variables), "column")
    text(f"Searches {columns}. Look the result over on the Graph page: data alone often get a direction wrong.", "note")
    if st.button("Search and use the result"):
        found = question.discovery(study)
        if found.graph.arrows:
            session.ask("structure", searched=True)
            changes.adopt(Diagram(found.graph, found.unsure))
            st.rerun()
        text("The search found no link among these columns. Build or draw the graph from what you know.", "caution")
