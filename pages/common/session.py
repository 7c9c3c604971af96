"""One user's table and analysis. Pages read and change them only through here."""

import uuid
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from engine.analysis import Analysis
from engine.table.table import Table
from engine.topics.common.study import Study

from .cache import CachedRunner, results

_ANALYSIS, _SOURCE, _ORIGIN = "analysis", "source", "origin"


@dataclass(frozen=True)
class Origin:
    #: Names this piece of work among the browser's drafts.
    work: str = field(default_factory=lambda: uuid.uuid4().hex)
    #: The query of the link that it was opened from, such as "link=…".
    link: str = ""


def analysis() -> Analysis:
    return st.session_state.setdefault(_ANALYSIS, Analysis())


def source() -> Table | None:
    """The table as it was read, before preparation."""
    return st.session_state.get(_SOURCE)


def origin() -> Origin:
    return st.session_state.setdefault(_ORIGIN, Origin())


def study() -> Study:
    return analysis().study(source(), CachedRunner())


def start(table: Table | None, opened: Analysis, opened_from: Origin | None = None) -> None:
    """Replace the user's work with another dataset, or with a typed model if there is no table."""
    st.session_state[_SOURCE], st.session_state[_ORIGIN] = table, opened_from or Origin()
    st.session_state[_ANALYSIS] = replace(opened, fingerprint=table.fingerprint if table else "")
    results().turn_to(analysis().fingerprint)
    if context := get_script_run_ctx():
        # Streamlit would keep a copy of every file that this user ever uploaded.
        context.uploaded_file_mgr.remove_session_files(context.session_id)


def revise(changed: Analysis) -> None:
    """Other choices about the same table."""
    st.session_state[_ANALYSIS] = changed


def update(**changes: Any) -> None:
    revise(replace(analysis(), **changes))


def ask(question: str, **changes: Any) -> None:
    """Change fields of one of the analysis's questions."""
    update(**{question: replace(getattr(analysis(), question), **changes)})


def refocus(treatment: str | None, outcome: str | None) -> None:
    revise(analysis().refocused(treatment, outcome))


def visit(question: str) -> None:
    """Mark a question as asked, so that reports and scripts include it."""
    if question not in analysis().visited:
        update(visited=(*analysis().visited, question))
