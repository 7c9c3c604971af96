"""Sliders that show their answer during the drag, from previews that were sent ahead."""

import base64
import json
import zlib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypedDict

import numpy as np
import streamlit as st

from engine.errors import InputError
from engine.table.column import Column
from pages.common.display import text


def _source(*names: str) -> str:
    return "\n".join((Path(__file__).parent / name).read_text(encoding="utf-8") for name in names)


_JS, _CSS = _source("shelf.js", "stage.js", "sliders.js"), _source("sliders.css")
_DELIVERY = _source("shelf.js", "delivery.js")


class Move(TypedDict):
    #: Every control that is set, by name: a number, or the position of a level.
    set: dict[str, float]
    #: The control that was touched last.
    name: str
    #: The user has let go.
    settled: bool


def sliders(
    controls: list[dict[str, Any]],
    key: str,
    on_move: Callable[[Move], None],
    columns: Mapping[str, Column] | None = None,
    **answer: Any,
) -> None:
    """`sliders.js` describes a control and the `answer`. What is typed is read by its column, or else as a number."""

    def moved() -> None:
        if not (move := st.session_state[key].get("move")):
            return
        st.session_state[f"{key}:answered"], values = move["id"], {}
        earlier = {control["name"]: control["value"] for control in controls}
        for name, value in move["set"].items():
            column = (columns or {}).get(name) or Column(name, "continuous", np.zeros(0))
            try:
                values[name] = column.encode(value) if isinstance(value, str) else value
            except InputError as error:
                st.session_state[f"{key}:mistyped"] = str(error)
                values |= {name: earlier[name]} if earlier.get(name) is not None else {}
        on_move({"set": values, "name": move["name"], "settled": move["settled"]})

    component, answered = (
        st.components.v2.component("sliders", js=_JS, css=_CSS),
        st.session_state.get(f"{key}:answered"),
    )
    with st.container(gap="xsmall"):
        component(key=key, data={"controls": controls, "answered": answered, **answer}, on_move_change=moved)
        if mistake := st.session_state.pop(f"{key}:mistyped", None):
            text(mistake, "error")


def packed(frames: list[Any]) -> str:
    """Frames repeat each other's words, so they shrink about tenfold."""
    return base64.b64encode(zlib.compress(json.dumps(frames).encode())).decode()


def send_preview(name: str, label: str, frames: str, key: str) -> None:
    """A control uses these `packed` frames for as long as its `preview` is this label."""
    st.components.v2.component("preview", js=_DELIVERY)(key=key, data={"name": name, "label": label, "frames": frames})
