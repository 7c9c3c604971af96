"""What the pages of all study designs share."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from importlib import import_module

import streamlit as st

from engine.phrasing import cell
from engine.topics.common.design import DesignQuestion, verdict
from engine.topics.common.study import Study
from engine.topics.common.values import study_column
from engine.topics.offers import refused_duration
from pages.common import session, widgets
from pages.common.display import text
from pages.sections.duration_refusal import refuse_duration
from pages.sections.effect import trust
from pages.sections.intake import revision
from pages.sections.next_steps import next_step, share_step


def design_page(name: str) -> None:
    """A design's section is the module of its name, with a function `section(study)`."""
    study = session.study()
    revision(replace(study, treatment=study.treatment or "", outcome=study.outcome or ""))
    if duration := refused_duration(session.analysis(), study):
        refuse_duration("This design", duration, duration.column)
        return
    import_module(f".{name}", __package__).section(study)


def choose_category(study: Study, form: widgets.Form) -> None:
    """For a question with an `outcome` that has no average, and an `event`."""
    if form.question.event is not None:
        levels = study_column(study, form.question.outcome).levels
        form(
            st.selectbox, "event", "Outcome as", levels, format_func=lambda one: f"The chance of {cell(one)}", width=220
        )


def _trust(study: Study, question: DesignQuestion) -> None:
    trust.show_verdict(verdict(question.checks(study)))
    trust.show_details(question.trust_details(study))


def design_tabs(study: Study, question: DesignQuestion, sections: Mapping[str, Callable[[], None]]) -> None:
    """These tabs, then the verdict on the resolved question, and the foot of the page."""
    answered: list[str] = []

    def draw(label: str, section: Callable[[], None]) -> None:
        section()
        answered.append(label)

    tabs: dict[str, Callable[[], None]] = {**sections, trust.TAB: partial(_trust, study, question)}
    widgets.tabs("intervene", {label: partial(draw, label, section) for label, section in tabs.items()})
    # A refusal leaves nothing to check or to send.
    if trust.TAB in answered:
        share_step()
    elif answered:
        next_step("before you report an effect, see how fragile it is.", "Check this estimate", "intervene", trust.TAB)
    # A duration already follows the graph.
    if study.graph.edges and session.analysis().design != "duration":
        with st.container(horizontal=True, vertical_alignment="center"):
            text("Mediation, paths and the other questions follow the graph.", "note")
            st.button("Answer from the graph", on_click=partial(session.update, design=None), type="tertiary")
