"""Widgets whose state lives in the analysis, so that it survives a page switch and travels in a link.

A click can arrive together with what was just typed into a box. So a callback reads what it needs from the session
when it is called: its arguments, and whatever it closes over, date from the run before.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

from engine.topics.common.study import Study

from . import session
from .display import explained_errors


def bound(
    widget: Callable[..., Any], key: str, value: Any, store: Callable[[Any], None], *args: Any, **kwargs: Any
) -> Any:
    """Draw a widget that shows `value` and hands each change to `store`. Lists are stored as tuples."""

    def changed() -> None:
        new = st.session_state[key]
        store(tuple(new) if isinstance(new, list) else new)

    # A widget that the browser has just mounted, as after a page switch, shows its default unless told the value.
    # Telling a box on every run would wipe what is being typed into it, so there the value is the default.
    typed_into = getattr(widget, "func", widget) in (st.text_input, st.text_area, st.number_input)
    # A number box can be emptied only if its default is None, so one that is made with that default keeps it.
    optional = "value" in getattr(widget, "keywords", ())
    if typed_into and not optional:
        kwargs["value"] = value
    if widget is st.multiselect:
        kwargs["wrap"] = True  # In a row of controls, Streamlit would hide the choices that do not fit.
    if not typed_into or st.session_state.get(key, None if optional else value) != value:
        st.session_state[key] = list(value) if isinstance(value, tuple) and widget is not st.slider else value
    return widget(*args, key=key, on_change=changed, **kwargs)


@dataclass(frozen=True)
class Form:
    """Widgets for one question: `Form("direction", question.resolved(study))(st.selectbox, "x", "X", names)`."""

    name: str
    question: Any

    def __call__(self, widget: Callable[..., Any], field: str, *args: Any, **kwargs: Any) -> Any:
        def store(value: Any) -> None:
            session.ask(self.name, **{field: value})

        return bound(widget, f"{self.name}.{field}", getattr(self.question, field), store, *args, **kwargs)


def open_tab(name: str, label: str) -> None:
    session.update(tabs={**session.analysis().tabs, name: label})


def tabs(name: str, sections: Mapping[str, Callable[[], None]]) -> str:
    """Tabs of which only the open one runs. Returns its label."""
    labels = list(sections)
    remembered = session.analysis().tabs.get(name)
    current = remembered if remembered in labels else labels[0]

    containers = bound(st.tabs, f"tabs.{name}", current, partial(open_tab, name), labels, default=current)
    with containers[labels.index(current)], explained_errors():
        sections[current]()
    return current


def choose_focus(study: Study) -> None:
    """The treatment and the outcome, among the graph's variables."""
    treatment, outcome = study.focus
    names = study.graph.order
    others = [name for name in names if name != treatment]
    with st.container(horizontal=True):
        change, look = partial(session.refocus, outcome=outcome), partial(session.refocus, treatment)
        bound(st.selectbox, "treatment", treatment, change, "Change (the treatment)", names, width=320)
        bound(st.selectbox, "outcome", outcome, look, "Look at (the outcome)", others, width=320)
