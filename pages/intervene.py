import streamlit as st

from pages.common import session, widgets
from pages.common.display import text
from pages.sections import causation, duration, mediation, paths
from pages.sections.design import design_page
from pages.sections.effect import effect, identification, trust, variation
from pages.sections.first_steps import require_graph
from pages.sections.intake import revision
from pages.sections.next_steps import next_step, share_step
from pages.sections.over_time import response

if session.source() is not None:
    session.revise(session.analysis().routed(session.study()))
if design := session.analysis().design:
    design_page(design)
    st.stop()
study = require_graph()
widgets.choose_focus(study)
revision(study)
with st.container():
    if study.loaded is not None and study.equations:
        text("This page estimates from the table. Your own equations apply only on the What-if page.", "hint")
from_data = {
    "Who gains most": variation.section,
    "What to adjust for": identification.section,
    trust.TAB: trust.section,
}
# These take the rows to be separate cases.
of_cases = {"Why (mediation)": mediation.section, "Paths": paths.section, causation.TAB: causation.section}
first = response.tabs(study) or {"Effect": effect.section}
opened = widgets.tabs(
    "intervene",
    {
        **first,
        "Dose-response": effect.dose_section,
        **(from_data if study.loaded is not None else {}),
        **({} if study.series else of_cases),
    },
)
if opened in first and study.loaded is not None:
    if not study.series:
        duration.offer_duration(study)
    next_step("before you report an effect, see how fragile it is.", "Check this estimate", "intervene", trust.TAB)
elif opened == trust.TAB:
    share_step()
elif study.series:
    next_step("see the series that would have happened.", "Replay a stretch of time", "what_if")
else:
    next_step("go from the whole population to what would have happened in one case.", "Ask about one case", "what_if")
