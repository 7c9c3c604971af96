from pathlib import Path

import streamlit as st

from pages.common import session
from pages.common.display import explained_errors
from pages.common.widgets import choose_focus, tabs
from pages.sections.duration_refusal import refuse_duration
from pages.sections.first_steps import require_graph
from pages.sections.next_steps import share_step
from pages.sections.over_time import replay
from pages.sections.what_if import bounds, equations, further, live, model, unit


def what_if() -> None:
    bounds.section()
    live.section()


st.html(Path(live.__file__).with_name("style.css"))
if session.source() is None and not session.analysis().equations:
    equations.offer_typing()
    st.stop()

study = session.study() if session.source() is None else require_graph()
if study.loaded is None:
    equations.typed_model(study)
if duration := session.analysis().timed_outcome(study):
    refuse_duration("This page", duration, study.focus[1])
    choose_focus(study)
    st.stop()
if study.series:
    replay.section(study)
    share_step()
    st.stop()
with explained_errors():
    unit.chooser(study)
tabs(
    "what_if",
    {
        live.TAB: what_if,
        "What would it take?": further.recourse,
        "Why is it unusual?": further.attribution,
        "The model": model.section,
    },
)
share_step()
