"""The usual graph of a study, from the role of each variable."""

from contextlib import suppress

import streamlit as st

from engine.errors import InputError
from engine.graph.diagram import Diagram, study_graph
from engine.topics.common.study import Study

from . import changes
from .picking import pick


def _build() -> None:
    roles = "treatment", "outcome", "confounders", "mediators"
    treatment, outcome, confounders, mediators = (st.session_state[f"builder.{role}"] for role in roles)
    # Choices that overtook the page can be incomplete, or give a variable two roles. The next run shows them.
    with suppress(InputError):
        if treatment and outcome:
            changes.adopt(Diagram(study_graph(treatment, outcome, confounders, mediators)), (treatment, outcome))


def study_builder(study: Study) -> None:
    """Each choice leaves out the variables that already have a role."""
    free = list(study.table.variables)
    left, right = st.columns(2)
    with left:
        treatment = pick("Treatment", free, "builder.treatment", "What you would change.")
    free = [name for name in free if name != treatment]
    with right:
        outcome = pick("Outcome", free, "builder.outcome", "What it might affect.")
    free = [name for name in free if name != outcome]
    confounders = st.multiselect(
        "Came before both",
        free,
        key="builder.confounders",
        help="Confounders: anything settled before the treatment that may affect it and the outcome. "
        "Leave out whatever the treatment could have changed.",
    )
    st.multiselect(
        "Came between them (optional)",
        [name for name in free if name not in confounders],
        key="builder.mediators",
        help="Mediators: things that the treatment changes and that then affect the outcome.",
    )
    st.button("Build this graph", type="primary", disabled=not (treatment and outcome), on_click=_build)
