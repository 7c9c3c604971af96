"""A policy or a launch: where and when it began, and its effect."""

import streamlit as st

from engine.topics.common.study import Study
from engine.topics.policy.question import PolicyQuestion, period_names
from pages.common import session
from pages.common.display import explained_errors, show
from pages.common.widgets import Form, bound

from .design import choose_category, design_tabs

_UNIT_HELP = "The state, store or group that got the policy as a whole. Leave it empty for a single series."
_CONTROLS_HELP = "Columns that move with the outcome and that the policy cannot have changed, such as the weather."


def _controls(study: Study, question: PolicyQuestion) -> None:
    form = Form("policy", question)
    names = [name for name in study.table.kinds if name not in (question.treatment, question.outcome)]

    def store_time(time: str) -> None:
        session.ask("policy", time=time, start=None)

    def store_unit(unit: tuple[str, ...]) -> None:
        session.ask("policy", unit=unit)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        bound(st.selectbox, "policy.time", question.time, store_time, "Time", names, width=200)
        units = [name for name in names if name != question.time]
        shown = {"help": _UNIT_HELP, "placeholder": "One series", "width": 240}
        bound(st.multiselect, "policy.unit", question.unit or (), store_unit, "Unit", units, **shown)
        if adopters := question.possible_adopters(study):
            form(st.multiselect, "adopters", "Units that got it", adopters, placeholder="All of them", width=240)
        with st.container(width="content"), explained_errors():
            if question.time and (question.start or question.needs_start(study)):
                periods = study.run(period_names, study.table, question.time)
                form(st.selectbox, "start", "First period with it", periods, index=None, width=200)
        if others := question.possible_controls(study):
            form(st.multiselect, "controls", "Allow for", others, help=_CONTROLS_HELP, placeholder="Nothing", width=300)
        choose_category(study, form)


def section(study: Study) -> None:
    question = session.analysis().policy.resolved(study)
    _controls(study, question)
    design_tabs(study, question, {"Effect": lambda: show(question.effect(study))})
