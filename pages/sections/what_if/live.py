"""The sliders and all that follows them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from engine.basics import Floats
from engine.errors import InputError, NotIdentified
from engine.model.evidence import encoded, own_spelling
from engine.model.mechanism import World
from engine.model.model import Model
from engine.phrasing import cell
from engine.queries.counterfactual import is_certain
from engine.queries.unit_response import Unit
from engine.table.column import Column
from engine.topics.common.graph_drawing import Drawing, draw
from engine.topics.common.graph_svg import node_positions, to_svg
from engine.topics.common.study import Study
from engine.topics.what_if.dials import dial
from engine.topics.what_if.live_charts import with_fixed_margins
from engine.topics.what_if.question import Scenario, WhatIfQuestion
from engine.topics.what_if.wording import summary
from pages.common import headlines
from pages.common.components.sliders import Move, sliders
from pages.common.display import bullets, explained_errors, plot, show, text
from pages.common.questions import ask_about_graph

from . import closest, every_row
from .asking import ask, current, up_to_date

TAB = "What if?"
_SETTLED, _PINNING = "sliders settled", "pin asked for"
_BARS, _NOTE_ROOM = 36, 16


def section() -> None:
    st.session_state.pop(_SETTLED, None)
    _pin_if_asked()
    study, question = current()
    question.prepared_unit(study)
    with st.container(key="live"):
        _sliders_and_answer()
    try:
        answer = question.pearl(study)
    except NotIdentified:
        text("The Intervene page may still give an average effect, or bounds on whether it was the cause.", "hint")
    except InputError:
        pass  # It is already shown, beside the sliders.
    else:
        with st.expander("What this assumes, and how it was computed"):
            bullets(answer.assumptions, "plain")
            for paragraph in filter(None, (answer.rows_used, *answer.method)):
                text(paragraph, "note")
    if study.loaded is not None:
        every_row.download(study, question)
    if question.pinned:
        _pinned(study, question)
    if study.loaded is not None:
        closest.section(study, question)


@st.fragment
def _sliders_and_answer() -> None:
    """All that reruns during a drag. The rest of the page catches up when the thumb is let go."""
    if st.session_state.pop(_SETTLED, False) or _PINNING in st.session_state:
        st.rerun()
    study, question = current()
    unit = question.prepared_unit(study)
    left, right = st.columns([3, 7], gap="medium")
    world = unit.noise.actual
    with right, explained_errors():
        world = question.response(study).world
        answer = question.pearl(study)
        with st.container(key="what-if-answer", gap="xsmall"):
            text(answer.sentence, "sentence")
            text(answer.uncertainty, "note")
        for place, figure, key in zip(
            st.columns(len(answer.charts)), answer.charts, ("outcome", "curve"), strict=False
        ):
            with place:
                plot(with_fixed_margins(figure), f"what-if-{key}")
        with st.container(gap="xsmall"):
            if answer.question:
                ask_about_graph(answer.question, answer.title)
            for caution in (*headlines.watch(answer), *answer.cautions):
                text(caution, "caution")
        # Graphviz would lay the graph out in the browser, which takes longer than all the rest of a move.
        st.image(_picture(study, answer.drawings[0]), alt="The graph, with each variable's actual and what-if value")
    with left:
        sliders(_controls(study, question, unit, world), "sliders", partial(_moved, unit.model, up_to_date(question)))
        with st.container(horizontal=True, gap="xsmall"):
            pin = partial(st.session_state.update, {_PINNING: True})
            hint = "Keep this scenario, to compare it with others."
            st.button("Pin", icon=":material/push_pin:", on_click=pin, help=hint)
            st.button("Reset all", icon=":material/restart_alt:", on_click=_reset, disabled=not question.do)


def _picture(study: Study, drawing: Drawing) -> str:
    """Laid out once, with room for any note, so that the nodes stay still during a drag."""
    roomy = draw(drawing.graph, node_notes=dict.fromkeys(drawing.graph.nodes, "0" * _NOTE_ROOM))
    return to_svg(replace(drawing, positions=study.run(node_positions, roomy)))


def _moved(model: Model, latest: Callable[[], WhatIfQuestion], move: Move) -> None:
    do = {name: own_spelling(model.columns[name], value) for name, value in move["set"].items()}
    ask(row=latest().row, do=do, curve=move["name"])
    st.session_state[_SETTLED] = move["settled"]


def _reset() -> None:
    ask(do={})
    st.session_state[_SETTLED] = True


def _pin_if_asked() -> None:
    """Not in the button's callback, which may run before that of a box that the same click commits."""
    if st.session_state.pop(_PINNING, False):
        _, question = current()
        scenario = Scenario(question.row, question.unit, question.changes)
        if scenario not in question.pinned:
            ask(pinned=(*question.pinned, scenario))


def _controls(study: Study, question: WhatIfQuestion, unit: Unit, world: World) -> list[dict[str, Any]]:
    """The treatment first, then the outcome's other causes; the rest are folded away."""
    model, causes = unit.model, unit.model.graph.ancestors(study.outcome or ())
    names = [name for name in model.order if name != study.outcome]
    controls = []
    for name in sorted(names, key=lambda name: (name not in causes, name != study.treatment)):
        column, actual = model.columns[name], unit.noise.actual[name]
        follows = name in world and name not in question.changes and not np.array_equal(world[name], actual)
        note = f"{'was' if follows or name in question.changes else 'is'} {summary(column, actual)}"
        control: dict[str, Any] = {
            "name": name,
            "actual": _typical(column, actual) if is_certain(actual) or not column.levels else None,
            "value": encoded(column, question.changes[name]) if name in question.changes else None,
            "follows": _typical(column, world[name]) if follows else None,
            "note": f"{note}, becomes {summary(column, world[name])}" if follows else note,
            "folded": bool(causes) and name not in causes,
        }
        if column.levels:
            control["levels"] = [cell(level) for level in column.levels]
        else:
            control |= study.run(_track, unit, name)
        controls.append(control)
    return controls


def _typical(column: Column, draws: Floats) -> float:
    return float(np.bincount(draws.astype(int)).argmax() if column.levels else draws.mean())


def _track(unit: Unit, name: str) -> dict[str, Any]:
    """A slider's range, and the histogram of the data that is drawn along it."""
    column, span = unit.model.columns[name], dial(unit.model, name, float(unit.noise.actual[name].mean()))
    counts = np.histogram(column.values, _BARS, (span.low, span.high))[0]
    bars = np.sqrt(counts / max(counts.max(), 1)).round(2).tolist()
    return {"low": span.low, "high": span.high, "step": span.step, "whole": column.kind == "count", "bars": bars}


def _pinned(study: Study, question: WhatIfQuestion) -> None:
    st.subheader("Pinned scenarios", anchor=False)
    show(question.scenarios(study))
    with st.container(horizontal=True, gap="xsmall"):
        for place, scenario in enumerate(question.pinned, 1):
            restore = partial(ask, row=scenario.row, unit=scenario.unit, do=scenario.do)
            unpin = partial(ask, pinned=tuple(other for other in question.pinned if other != scenario))
            st.button(f"Open {place}", on_click=restore, icon=":material/tune:", type="tertiary")
            st.button(f"Unpin {place}", on_click=unpin, icon=":material/close:", type="tertiary")
