"""A page opened too early offers the missing step on the spot."""

import streamlit as st

from engine.topics.common.study import Study
from engine.topics.intake.suggestions import measures
from pages.common import session
from pages.common.display import text
from pages.common.questions import offer_to_take_back
from pages.sections.data.codes import warn_of_codes
from pages.sections.data.loading import offer_datasets
from pages.sections.data.roles import offer_sampling_roles
from pages.sections.data.row_order import ask_about_row_order
from pages.sections.data.substitution import offer_substitutions
from pages.sections.graph import changes
from pages.sections.graph.asking import ask_the_graph
from pages.sections.graph.offer import offer_graph
from pages.sections.intake import intake_form
from pages.sections.next_steps import go_button


def require_table() -> Study:
    if session.source() is None:
        offer_datasets()
        st.stop()
    return session.study()


def require_graph() -> Study:
    """And a question about it. A typed model brings its own graph, and needs no table."""
    analysis = session.analysis()
    study = session.study() if analysis.equations else require_table()
    ask_about_row_order(study)
    if not study.graph.arrows:
        if study.loaded is None:
            offer_graph(study)
        elif analysis.design:
            text("This page answers from a graph, and your study design does without one.", "sentence")
            go_button("Back to the answer", "intervene", primary=True)
        else:
            _ask_first(study)
        st.stop()
    warn_of_codes(study, study.graph.nodes)
    offer_substitutions()
    if analysis.awaits_question(analysis.page) and not analysis.explores(study):
        text("What do you want to know?", "sentence")
        ask_the_graph(study, "Get the answer", analysis.page)
        st.stop()
    offer_to_take_back()
    return study


def _ask_first(study: Study) -> None:
    text("What do you want to know?", "sentence")
    warn_of_codes(study, measures(study.table))
    with st.container():
        offer_sampling_roles(study)
    with st.container(border=True):
        intake_form(study)
    with st.container(horizontal=True, vertical_alignment="center"):
        text("Do you already know what causes what?", "note")
        go_button("Draw or import a graph", "graph", changes.DRAW)
