"""The sliders and all that follows them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import streamlit as st

from engine.errors import InputError, NotIdentified
from engine.model.evidence import own_spelling
from engine.model.model import Model
from engine.topics.common.graph_drawing import Drawing, draw
from engine.topics.common.graph_svg import node_positions, to_svg
from engine.topics.common.study import Study
from engine.topics.what_if.live_charts import with_fixed_margins
from engine.topics.what_if.question import Scenario, WhatIfQuestion
from engine.topics.what_if.sliders import controls, track
from pages.common import headlines
from pages.common.components.sliders import Move, sliders
from pages.common.display import bullets, explained_errors, on_phone, plot, show, text
from pages.common.questions import ask_about_graph

from . import closest, every_row
from .asking import ask, current, up_to_date
from .previews import Previews

TAB = "What if?"
_SETTLED, _DRAGGED = "sliders settled", "slider in hand"
_PINNING, _RESETTING = "pin asked for", "reset asked for"
_NOTE_ROOM = 16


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
    # Last, so that nothing on view waits for them.
    listed = controls(question.prepared_unit(study), {}, None, study.treatment, question.outcome(study).name)
    names = sorted((one["name"] for one in listed if not one["folded"]), key=lambda name: name != question.curve)
    Previews(study, question).send(names, "previews")


@st.fragment
def _sliders_and_answer() -> None:
    """All that reruns when a slider without a preview is dragged. The rest catches up when the thumb is let go."""
    if st.session_state.pop(_SETTLED, False) or _PINNING in st.session_state or _RESETTING in st.session_state:
        st.rerun()
    study, question = current()
    unit, response, confirmed = question.prepared_unit(study), None, None
    previews = Previews(study, question)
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
            control | study.run(track, unit, control["name"]) | {"preview": previews.label(control["name"])}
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
        previews.send([dragged], "preview-in-hand")


def _picture(study: Study, drawing: Drawing) -> str:
    """Laid out once, with room for any note, so that the nodes stay still during a drag."""
    roomy = draw(drawing.graph, node_notes=dict.fromkeys(drawing.graph.nodes, "0" * _NOTE_ROOM))
    return to_svg(replace(drawing, positions=study.run(node_positions, replace(roomy, narrow=on_phone()))))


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
