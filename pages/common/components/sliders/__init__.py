"""Sliders that show their answer during the drag, from previews that were sent ahead."""

import base64
import json
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypedDict

import streamlit as st


def _source(*names: str) -> str:
    return "\n".join((Path(__file__).parent / name).read_text(encoding="utf-8") for name in names)


_JS, _CSS = _source("shelf.js", "stage.js", "sliders.js"), _source("sliders.css")
_DELIVERY = _source("shelf.js", "delivery.js")


class Move(TypedDict):
    #: Every control that is set, by name: a number, the position of a level, or text as it was typed.
    set: dict[str, float | str]
    #: The control that was touched last.
    name: str
    #: The user has let go.
    settled: bool


def sliders(state: dict[str, Any], key: str, on_move: Callable[[Move], None]) -> None:
    """`sliders.js` describes the state. During a drag, the browser sends a move only once the last is answered."""

    def moved() -> None:
        if move := st.session_state[key].get("move"):
            st.session_state[f"{key}:answered"] = move["id"]
            on_move(move)

    component = st.components.v2.component("sliders", js=_JS, css=_CSS)
    data = state | {"answered": st.session_state.get(f"{key}:answered")}
    component(key=key, data=data, on_move_change=moved)


def packed(frames: list[Any]) -> str:
    """Frames repeat each other's words, so they shrink about tenfold."""
    return base64.b64encode(zlib.compress(json.dumps(frames).encode())).decode()


def send_preview(name: str, label: str, frames: str, key: str) -> None:
    """A control uses these `packed` frames for as long as its `preview` is this label."""
    st.components.v2.component("preview", js=_DELIVERY)(key=key, data={"name": name, "label": label, "frames": frames})
