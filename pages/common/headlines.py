"""The figures that this user has been shown, and those of the link or file that they opened."""

from dataclasses import replace

import streamlit as st

from engine.analysis import Analysis
from engine.export.snapshot import Figures, Snapshot, figures_of
from engine.topics.common.answer import Answer
from engine.topics.registry import PAGE_TOPICS

from . import session

_SHOWN, _OPENED = "shown headlines", "opened snapshot"


def _shown() -> dict[str, tuple[Analysis, Figures]]:
    """By page, with the inputs that gave them."""
    return st.session_state.setdefault(_SHOWN, {})


def watch(answer: Answer) -> list[str]:
    """Note an answer that is being shown. Returns how it differs from what was shared for the same inputs."""
    page = session.analysis().page
    inputs = session.analysis().inputs_of(page)
    if page not in _shown() or _shown()[page][0] != inputs:
        _shown()[page] = inputs, {}
    _shown()[page][1][answer.title] = figures_of(answer)
    opened: Snapshot | None = st.session_state.get(_OPENED)
    return opened.changes(page, answer) if opened and opened.analysis.inputs_of(page) == inputs else []


def start_from(opened: Snapshot, origin: session.Origin) -> None:
    """Replace the user's work with this snapshot, and compare later figures with its own."""
    session.start(opened.table, opened.analysis, origin)
    st.session_state[_OPENED] = replace(opened, analysis=session.analysis(), table=None)


def still_shared() -> Snapshot:
    """The user's choices without the table, and the opened figures of those pages whose inputs are unchanged."""
    analysis = session.analysis()
    opened: Snapshot = st.session_state.get(_OPENED, Snapshot(analysis))
    unchanged = {
        page: opened.headlines[page]
        for page in PAGE_TOPICS
        if page in opened.headlines and opened.analysis.inputs_of(page) == analysis.inputs_of(page)
    }
    return replace(opened, analysis=analysis, headlines=unchanged)


def snapshot() -> Snapshot:
    """The user's work, with those figures they have seen that still hold. It computes nothing."""
    analysis = session.analysis()
    current = {
        page: dict(figures) for page, (inputs, figures) in _shown().items() if inputs == analysis.inputs_of(page)
    }
    return Snapshot(analysis, session.source(), current)
