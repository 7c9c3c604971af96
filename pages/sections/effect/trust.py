"""Can I trust it?"""

import html
from pathlib import Path

import streamlit as st

from engine.topics.common.answer import Answer
from engine.topics.effect.verdict import verdict_answer
from pages.common import session
from pages.common.display import show, text

from .controls import asked, choose_change

TAB = "Can I trust it?"


def show_verdict(verdict: Answer) -> None:
    text(verdict.sentence, "sentence")
    st.html(Path(__file__).with_suffix(".css"))
    items = (
        f'<li><span class="ew-grade ew-grade-{check.grade}">{check.grade.capitalize()}</span>'
        f"<span><b>{html.escape(check.title)}.</b> {html.escape(check.finding)}</span></li>"
        for check in verdict.checks
    )
    st.html(f'<ul class="ew ew-checklist">{"".join(items)}</ul>')


def section() -> None:
    study, question = asked("trust")
    choose_change(study, question)
    inquiry, thorough = question.inquiry(study), "reruns" in question.extras
    show_verdict(verdict_answer(inquiry, thorough))
    if not thorough:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button("Run the slower checks", on_click=_ask_for_reruns)
            text("They test the graph against the data, and repeat the estimate on halves and a placebo.", "note")
    show_details(question.trust_details(study))


def show_details(answers: list[Answer]) -> None:
    with st.container(gap="xsmall"):
        for answer in answers:
            with st.expander(answer.title):
                show(answer)


def _ask_for_reruns() -> None:
    session.ask("effect", extras=(*session.analysis().effect.extras, "reruns"))
