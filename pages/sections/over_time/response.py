"""The response to a change, step by step."""

from collections.abc import Callable

import streamlit as st

from engine.queries.series.response import most_steps
from engine.topics.common.study import Study
from engine.topics.over_time.response import ResponseQuestion
from pages.common import session
from pages.common.display import show
from pages.common.widgets import Form
from pages.sections.effect import effect
from pages.sections.effect.values import step_of


def tabs(study: Study) -> dict[str, Callable[[], None]]:
    """Those that take the place of "Effect", if the treatment has a response."""
    if study.series is None or not ResponseQuestion.suits(study):
        return {}
    return {"Over time": section, f"Same {study.series.step_name}": effect.section}


def section() -> None:
    session.visit("over_time")
    study = session.study()
    assert study.series is not None
    question, treatment = session.analysis().over_time.resolved(study), study.table.column(study.focus[0])
    form, step = Form("over_time", question), study.series.step_name
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if len(treatment.levels) != 2:
            hint = "Negative to take away."
            form(st.number_input, "by", "Add", step=step_of(treatment), format="%g", help=hint, width=190)
        spans = {False: f"For one {step}", True: "From then on"}
        form(st.selectbox, "lasting", "For how long", list(spans), format_func=spans.get, width=220)
        form(st.number_input, "steps", f"{step.capitalize()}s to follow", 1, most_steps(study.series), width=190)
    show(question.answer(study))
