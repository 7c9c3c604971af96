"""The sliders and all that follows them."""

import json
import time
import uuid
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from engine.errors import InputError, NotIdentified
from engine.model.evidence import own_spelling
from engine.model.model import Model
from engine.topics.common.graph_drawing import Drawing, draw
from engine.topics.common.graph_svg import node_positions, to_svg
from engine.topics.common.study import Study
from engine.topics.what_if.live_charts import with_fixed_margins
from engine.topics.what_if.question import Scenario, WhatIfQuestion
from engine.topics.what_if.sliders import controls, preview, track
from pages.common import headlines
from pages.common.components.sliders import Move, packed, send_preview, sliders
from pages.common.display import bullets, explained_errors, plot, show, text
from pages.common.questions import ask_about_graph

from . import closest, every_row
from .asking import ask, current, up_to_date

TAB = "What if?"
_SETTLED, _DRAGGED = "sliders settled", "slider in hand"
_PINNING, _RESETTING = "pin asked for", "reset asked for"
_NOTE_ROOM = 16
#: Previews are sent ahead for this many sliders, or until they take this much CPU. The rest go when first moved.
_MOST_AHEAD, _SECONDS_AHEAD = 12, 1.5


def section() -> None:
    st.session_state.pop(_SETTLED, None)
    _pin_if_asked()
    if st.session_state.pop(_RESETTING, False):
        ask(do={})  # Here, so that it follows a move that arrives with the click.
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
    _send_previews(study, question)


@st.fragment
def _sliders_and_answer() -> None:
    """All that reruns when a slider without a preview is dragged. The rest catches up when the thumb is let go."""
    if st.session_state.pop(_SETTLED, False) or _PINNING in st.session_state or _RESETTING in st.session_state:
        st.rerun()
    study, question = current()
    unit, response, confirmed = question.prepared_unit(study), None, None
    left, right = st.columns([3, 7], gap="medium")
    with right, explained_errors():
        response, answer = question.response(study), question.pearl(study)
        confirmed = {"sentence": answer.sentence, "uncertainty": answer.uncertainty, "cautions": answer.cautions}
        with st.container(key="what-if-answer", gap="xsmall"):
            text(question.who(study) or "The unit as typed", "plain")
            text(answer.sentence, "sentence")
            text(answer.uncertainty, "note")
        for place, figure, key in zip(
            st.columns(len(answer.charts)), answer.charts, ("outcome", "curve"), strict=False
        ):
            with place:
                plot(with_fixed_margins(figure), f"what-if-{key}")
        with st.container(key="what-if-rest", gap="xsmall"):
            if answer.question:
                ask_about_graph(answer.question, answer.title)
            for caution in (*headlines.watch(answer), *answer.cautions):
                text(caution, "caution")
            # Graphviz would lay the graph out in the browser, which takes longer than all the rest of a move.
            picture = _picture(study, answer.drawings[0])
            st.image(picture, alt="The graph, with each variable's actual and what-if value")
    with left:
        drawn = [
            control | study.run(track, unit, control["name"]) | {"preview": _label(study, question, control["name"])}
            for control in controls(unit, question.changes, response, study.treatment, question.outcome(study).name)
        ]
        moved = partial(_moved, unit.model, up_to_date(question))
        sliders(drawn, "sliders", moved, unit.model.columns, confirmed=confirmed, curve=question.curve)
        with st.container(horizontal=True, gap="xsmall"):
            pin, reset = (partial(st.session_state.update, {wish: True}) for wish in (_PINNING, _RESETTING))
            hint = "Keep this scenario, to compare it with others."
            st.button("Pin", icon=":material/push_pin:", on_click=pin, help=hint)
            st.button("Reset all", icon=":material/restart_alt:", on_click=reset)
    if (dragged := st.session_state.pop(_DRAGGED, None)) in unit.model.columns:
        with st.container(key="preview-in-hand"):
            _send_preview(study, question, dragged, "in hand")


def _asked(study: Study, question: WhatIfQuestion, name: str) -> tuple[Any, ...]:
    """The arguments of a slider's preview. It does not depend on where that slider is."""
    others = {other: question.changes[other] for other in sorted(question.changes) if other != name}
    return question.prepared_unit(study), others, name, question.outcome(study), question.threshold(study)


def _label(study: Study, question: WhatIfQuestion, name: str) -> str:
    """Differs whenever the preview would, so that the browser never shows one that is out of date."""
    unit, others, _, *measure = _asked(study, question, name)
    return json.dumps([study.run(_new_name, unit, *measure), others])


def _new_name(*remembered_by: object) -> str:
    return uuid.uuid4().hex


def _packed_preview(*asked: Any) -> str:
    return packed(preview(*asked))


def _send_preview(study: Study, question: WhatIfQuestion, name: str, key: str) -> None:
    frames = study.run(_packed_preview, *_asked(study, question, name))
    send_preview(name, _label(study, question, name), frames, f"preview {key}")


def _send_previews(study: Study, question: WhatIfQuestion) -> None:
    """After all that can be seen, and one at a time, so that a new request interrupts them."""
    listed = controls(question.prepared_unit(study), {}, None, study.treatment, question.outcome(study).name)
    names = sorted((one["name"] for one in listed if not one["folded"]), key=lambda name: name != question.curve)
    until = time.thread_time() + _SECONDS_AHEAD
    with st.container(key="previews"):
        for place, name in enumerate(names[:_MOST_AHEAD]):
            if time.thread_time() < until:
                _send_preview(study, question, name, str(place))


def _picture(study: Study, drawing: Drawing) -> str:
    """Laid out once, with room for any note, so that the nodes stay still during a drag."""
    roomy = draw(drawing.graph, node_notes=dict.fromkeys(drawing.graph.nodes, "0" * _NOTE_ROOM))
    return to_svg(replace(drawing, positions=study.run(node_positions, roomy)))


def _moved(model: Model, latest: Callable[[], WhatIfQuestion], move: Move) -> None:
    do = {name: own_spelling(model.columns[name], value) for name, value in move["set"].items()}
    ask(row=latest().row, do=do, curve=move["name"])
    st.session_state[_SETTLED] = move["settled"]
    st.session_state[_DRAGGED] = None if move["settled"] else move["name"]


def _pin_if_asked() -> None:
    """Not in the button's callback, which may run before that of a box that the same click commits."""
    if st.session_state.pop(_PINNING, False):
        _, question = current()
        scenario = Scenario(question.row, question.unit, question.changes)
        if scenario not in question.pinned:
            ask(pinned=(*question.pinned, scenario))


def _pinned(study: Study, question: WhatIfQuestion) -> None:
    st.subheader("Pinned scenarios", anchor=False)
    show(question.scenarios(study))
    with st.container(horizontal=True, gap="xsmall"):
        for place, scenario in enumerate(question.pinned, 1):
            restore = partial(ask, row=scenario.row, unit=scenario.unit, do=scenario.do)
            unpin = partial(ask, pinned=tuple(other for other in question.pinned if other != scenario))
            st.button(f"Open {place}", on_click=restore, icon=":material/tune:", type="tertiary")
            st.button(f"Unpin {place}", on_click=unpin, icon=":material/close:", type="tertiary")
