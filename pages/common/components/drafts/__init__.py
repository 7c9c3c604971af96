"""The browser's side of drafts: `keeper.js` stores the open one, and `recent.js` lists the others."""

from pathlib import Path
from typing import Any

import streamlit as st


def _read(*names: str) -> str:
    return "\n".join((Path(__file__).parent / name).read_text(encoding="utf-8") for name in names)


_KEEPER, _RECENT, _STYLE = _read("storage.js", "keeper.js"), _read("storage.js", "recent.js"), _read("recent.css")
_RECONNECTION = _read("reconnection.js")


def _nothing() -> None:
    """A component reports only those events that have a callback."""


def keeper(key: str, data: dict[str, Any]) -> Any:
    """Its `status` lasts; `resumed` and `cleared` are set for one run."""
    events: dict[str, Any] = {f"on_{event}_change": _nothing for event in ("status", "resumed", "cleared")}
    return st.components.v2.component("draft_keeper", js=_KEEPER)(key=key, data=data, **events)


def rerun_on_reconnection(key: str) -> None:
    """Not inside a fragment, which a new session would not know."""
    st.components.v2.component("reconnection", js=_RECONNECTION)(key=key, on_reconnected_change=_nothing)


def recent(key: str, data: dict[str, Any]) -> Any:
    """The draft that the user has just chosen, if any."""
    component = st.components.v2.component("recent_drafts", js=_RECENT, css=_STYLE)
    return component(key=key, data=data, on_opened_change=_nothing).opened
