"""The average effect, and the dose-response curve."""

import streamlit as st

from engine.errors import NotIdentified
from engine.estimation.cutoff_rule import Rule
from engine.topics.cutoff.question import CutoffQuestion
from engine.topics.effect.identification import identification_answer
from pages.common import session
from pages.common.display import show

from .controls import asked, choose_change


def _ask_at_cutoff(rule: Rule) -> None:
    question = CutoffQuestion(rule.treatment, session.study().focus[1], score=rule.score)
    session.update(design="cutoff", cutoff=question)
    session.ask("intake", treatment=question.treatment, outcome=question.outcome, assignment="cutoff")


def section() -> None:
    study, question = asked()
    choose_change(study, question)
    try:
        inquiry = question.inquiry(study)
        answer = inquiry.effect()
        if rule := inquiry.cutoff_rule():
            st.button("Estimate the effect at the cutoff", on_click=_ask_at_cutoff, args=(rule,), type="primary")
        show(answer)
    except NotIdentified:
        found = question.identification(study)
        if found.identified or found.instruments:
            raise
        show(identification_answer(found))


def dose_section() -> None:
    study, question = asked("dose")
    show(question.dose(study))
