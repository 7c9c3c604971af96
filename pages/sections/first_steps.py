"""A page opened too early offers the missing step on the spot."""

import streamlit as st

from engine.topics.common.study import Study
from pages.common import session
from pages.sections.data.codes import warn_of_codes
from pages.sections.data.loading import offer_datasets
from pages.sections.data.substitution import offer_substitutions
from pages.sections.graph.offer import offer_graph


def require_table() -> Study:
    if session.source() is None:
        offer_datasets()
        st.stop()
    return session.study()


def require_graph() -> Study:
    """A typed model brings its own graph, and needs no table."""
    study = session.study() if session.analysis().equations else require_table()
    if not study.graph.edges:
        offer_graph(study)
        st.stop()
    warn_of_codes(study, study.graph.nodes)
    offer_substitutions()
    return study
