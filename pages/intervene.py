import streamlit as st

from pages.common import session, widgets
from pages.common.display import text
from pages.common.views import open_view, tabs_of_views
from pages.sections import duration
from pages.sections.design import design_page
from pages.sections.effect import trust
from pages.sections.first_steps import require_graph
from pages.sections.intake import revision
from pages.sections.intervene_tabs import choose_outcome, effect_views, outcome_tabs, treatment_tabs
from pages.sections.next_steps import next_step, share_step

if session.source() is not None:
    session.revise(session.analysis().routed(session.study()))
if design := session.analysis().design:
    design_page(design)
    st.stop()
study = require_graph()
of_outcome = outcome_tabs(study)
tabs = of_outcome if session.analysis().explores(study) else treatment_tabs(study) | of_outcome
opened = open_view("intervene", tabs)
if opened in of_outcome:
    choose_outcome(study)
else:
    widgets.choose_focus(study)
revision(study)
with st.container():
    if study.loaded is not None and study.equations:
        text("This page estimates from the table. Your own equations apply only on the What-if page.", "hint")
tabs_of_views("intervene", tabs)
if opened == trust.TAB or opened in of_outcome:
    share_step()
elif opened in effect_views(study) and study.loaded is not None:
    if not study.series:
        duration.offer_duration(study)
    next_step("before you report an effect, see how fragile it is.", "Check this estimate", "intervene", trust.TAB)
elif study.series:
    next_step("see the series that would have happened.", "Replay a stretch of time", "what_if")
else:
    next_step("go from the whole population to what would have happened in one case.", "Ask about one case", "what_if")
