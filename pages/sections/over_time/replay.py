"""A stretch of time, a slider, and the series that would have happened."""

from functools import partial
from typing import Any

import streamlit as st

from engine.model.dials import round_size
from engine.model.evidence import own_spelling
from engine.phrasing import cell
from engine.table.column import Column, all_whole
from engine.topics.common.study import Study
from engine.topics.over_time.replay import ReplayQuestion, is_set, steps_by_name
from engine.topics.over_time.wording import usual_change
from pages.common import session
from pages.common.components.sliders import Move, sliders
from pages.common.display import explained_errors, show, text
from pages.common.widgets import Form, choose_focus

_DRAGGING = "replay dragging"
#: The slider's reach either way, in usual changes, and its number of steps.
_REACH, _STEPS = 5, 100


def section(study: Study) -> None:
    session.visit("replay")
    st.session_state.pop(_DRAGGING, None)
    choose_focus(study)
    with st.container():
        if study.equations:
            text("A series is replayed from the table. Your own equations do not apply to it.", "hint")
    with explained_errors():
        question, times = session.analysis().replay.resolved(study), list(study.run(steps_by_name, study.table))
        form, hint = Form("replay", question), "Type to search."
        with st.container(horizontal=True):
            form(st.selectbox, "start", "From", times, help=hint, width=320)
            form(st.selectbox, "end", "To", times[times.index(str(question.start)) :], width=320)
        with st.container(key="live"):
            _slider_and_answer()


@st.fragment
def _slider_and_answer() -> None:
    """All that reruns during a drag. Once the thumb is let go, the whole page does, so that the draft has the value."""
    if st.session_state.get(_DRAGGING) is False:
        st.rerun()
    study = session.study()
    question, column = session.analysis().replay.resolved(study), study.table.column(study.focus[0])
    with st.container(width=660):
        sliders([_control(study, column, question)], "replay slider", partial(_moved, column))
    with explained_errors():
        show(question.answer(study, quickly=_DRAGGING in st.session_state))


def _control(study: Study, column: Column, question: ReplayQuestion) -> dict[str, Any]:
    control = {"name": column.name, "follows": None, "folded": False}
    if is_set(column):
        levels, value = [cell(level) for level in column.levels], column.levels.index(question.level)
        return control | {"levels": levels, "actual": None, "value": value, "note": "throughout that time"}
    reach = _REACH * usual_change(study)
    is_whole = all_whole(column.amounts(column.values))
    track = {"low": -reach, "high": reach, "step": max(round_size(2 * reach / _STEPS), is_whole * 1.0), "bars": []}
    return control | track | {"actual": 0, "value": question.by, "note": "added to each actual value in that time"}


def _moved(column: Column, move: Move) -> None:
    value = move["set"].get(column.name)
    if is_set(column):
        session.ask("replay", level=None if value is None else own_spelling(column, value))
    else:
        session.ask("replay", by=float(value or 0))
    st.session_state[_DRAGGING] = not move["settled"]
