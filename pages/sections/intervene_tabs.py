"""The tabs of Intervene, each with those of its views that apply."""

import streamlit as st

from engine.topics.change.question import change_applies
from engine.topics.common.study import Study
from engine.topics.mediation.question import mediator_options
from pages.common import session
from pages.common.views import Views
from pages.common.widgets import bound
from pages.sections import causation, change, drivers, mediation, paths
from pages.sections.effect import effect, identification, trust, variation
from pages.sections.over_time import response


def outcome_tabs(study: Study) -> dict[str, Views]:
    """These need no treatment."""
    remembered, tabs = session.analysis().tabs.get("intervene"), dict[str, Views]()
    if len(study.graph.nodes) > 2 or remembered == drivers.TAB or session.analysis().awaits_question("intervene"):
        tabs[drivers.TAB] = {drivers.TAB: (drivers.TAB, drivers.section)}
    if (remembered == change.TAB and study.loaded is not None) or change_applies(study):
        tabs[change.TAB] = {change.TAB: (change.TAB, change.section)}
    return tabs


def effect_views(study: Study) -> Views:
    """The effect itself."""
    in_time = {label: (label, section) for label, section in response.tabs(study).items()}
    return in_time or {"Effect": ("On average", effect.section)}


def _has_two_values(study: Study) -> bool:
    return study.loaded is not None and study.loaded.kinds.get(study.focus[0]) == "binary"


def treatment_tabs(study: Study) -> dict[str, Views]:
    # A link may name a view that has little or nothing to show, and it still opens.
    remembered, sizes, checks, ways = session.analysis().tabs.get("intervene"), dict(effect_views(study)), {}, {}
    if remembered == "Dose-response" or not _has_two_values(study):
        sizes["Dose-response"] = "Dose-response", effect.dose_section
    if study.loaded is not None:
        sizes["Who gains most"] = "Who gains most", variation.section
        checks = {
            trust.TAB: ("The verdict", trust.section),
            "What to adjust for": ("What to adjust for", identification.section),
        }
    # These take the rows to be separate cases.
    if not study.series:
        indirect = {"Why (mediation)": ("Mediation", mediation.section), "Paths": ("Paths", paths.section)}
        applies = mediator_options(study) or remembered in indirect
        ways = {**(indirect if applies else {}), causation.TAB: (causation.TAB, causation.section)}
    return {"Effect": sizes, trust.TAB: checks, "How it works" if len(ways) > 1 else causation.TAB: ways}


def choose_outcome(study: Study) -> None:
    def store(outcome: str) -> None:
        treatment = session.analysis().treatment
        session.refocus(None if treatment == outcome else treatment, outcome)

    with st.container(horizontal=True):
        bound(st.selectbox, "outcome", study.focus[1], store, "Look at (the outcome)", study.graph.order, width=320)
