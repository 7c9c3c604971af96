"""A graph's picture that reports clicks, drags and keys. Python draws the picture and decides what each action does."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import msgspec
import streamlit as st

from engine.errors import InputError
from engine.graph.dag import Edge
from engine.graph.diagram import Point
from engine.topics.common.graph_drawing import Drawing
from engine.topics.common.graph_svg import to_svg
from pages.common.cache import CachedRunner
from pages.common.display import on_phone


def _read(*names: str) -> str:
    return "\n".join((Path(__file__).parent / name).read_text(encoding="utf-8") for name in names)


_UNFOLD = "Show every variable"
_COMPONENT = st.components.v2.component(
    "graph_editor", html=_read("editor.html"), css=_read("editor.css"), js=_read("picture.js", "input.js", "editor.js")
)


@dataclass(frozen=True)
class Action:
    #: Rises with each action, so that none is carried out twice.
    id: int
    kind: Literal[
        "select", "link", "reverse", "unlink", "hide", "unhide", "add", "remove", "move", "layout", "undo", "redo"
    ]
    names: tuple[str, ...] = ()
    to: Point | None = None


@dataclass(frozen=True)
class Tools:
    """What an editable picture offers. `spare` names can be added to it."""

    spare: Sequence[str] = ()
    can_undo: bool = False
    can_redo: bool = False


def _hint(drawing: Drawing, editable: bool) -> str:
    if not editable:
        return "Drag to pan; Ctrl and the wheel zoom."
    if len(drawing.graph.nodes) < 2:
        return "Add variables from the columns below, then draw arrows between them."
    return "Drag a cause onto its effect to draw an arrow. Click an arrow to reverse or delete it."


def as_shown(key: str, drawing: Drawing) -> Drawing:
    return replace(drawing, folds=not st.session_state.get(f"{key}.unfolded"), narrow=on_phone()).folded


def graph_editor(
    key: str,
    drawing: Drawing,
    act: Callable[[Action], None] = lambda action: None,
    selected: Edge | None = None,
    tools: Tools | None = None,
) -> None:
    """Without `tools` it is read-only, and reports only "select". An `InputError` from `act` is shown in place."""
    receipt = st.session_state.setdefault(f"{key}.receipt", {"done": 0, "refusal": ""})
    if drawing.folded.boxes:
        st.toggle(_UNFOLD, key=f"{key}.unfolded")
    drawing = as_shown(key, drawing)

    def received() -> None:
        actions = msgspec.convert(st.session_state[key].actions or [], list[Action])
        for action in (action for action in actions if action.id > receipt["done"]):
            receipt.update(done=action.id, refusal="")
            try:
                if action.kind == "move" or drawing.boxes.keys().isdisjoint(action.names):
                    act(action)
                else:
                    raise InputError(f"That box stands for many variables. Turn on “{_UNFOLD}” to pick one.")
            except InputError as error:
                receipt["refusal"] = str(error)

    offered = tools or Tools()
    data = {
        **receipt,
        "svg": CachedRunner()(to_svg, drawing),
        "names": drawing.graph.nodes,
        "automatic": not drawing.positions,
        "selected": selected,
        "hint": _hint(drawing, tools is not None),
        "editable": tools is not None,
        "spare": offered.spare,
        "canUndo": offered.can_undo,
        "canRedo": offered.can_redo,
    }
    _COMPONENT(key=key, data=data, on_actions_change=received)
