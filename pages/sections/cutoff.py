"""A cutoff: which score decides, where, and the effect there."""

import streamlit as st

from engine.topics.common.study import Study
from engine.topics.cutoff.question import CutoffQuestion
from pages.common import session
from pages.common.display import show
from pages.common.widgets import Form, bound

from .design import choose_category, design_tabs

_BANDWIDTH_HELP = "How far from the cutoff the linear fits reach. A wider one is more precise, and more easily biased."
_BEFORE_HELP = "Columns that the treatment cannot have changed. “Can I trust it?” checks that they do not jump."


def _controls(study: Study, question: CutoffQuestion) -> None:
    form = Form("cutoff", question)

    def store_score(score: str) -> None:
        session.ask("cutoff", score=score, cutoff=None, bandwidth=None)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        bound(st.selectbox, "cutoff.score", question.score, store_score, "Score", question.scores(study), width=240)
        form(st.number_input, "cutoff", "Cutoff", format="%g", width=190)
        choose_category(study, form)
        with st.popover("More options"):
            form(st.number_input, "bandwidth", "Bandwidth", format="%g", placeholder="The best", help=_BANDWIDTH_HELP)
            form(st.multiselect, "before", "Fixed beforehand", question.others(study), help=_BEFORE_HELP)


def section(study: Study) -> None:
    question = session.analysis().cutoff.resolved(study)
    _controls(study, question)
    design_tabs(study, question, {"Effect": lambda: show(question.effect(study))})
