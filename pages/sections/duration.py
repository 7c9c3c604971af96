"""An effect on the time until an event. No number is shown until the user has said that it is one."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from engine.estimation.duration import Duration, says_yes
from engine.estimation.duration_signs import endings, may_hold_endings, paired, possible_duration
from engine.phrasing import cell, counted
from engine.topics.common.study import Study
from engine.topics.common.values import study_column
from engine.topics.duration.question import DurationQuestion, Further, Onset
from pages.common import session
from pages.common.display import explained_errors, literal, show, text
from pages.common.widgets import Form, bound, choose_focus
from pages.sections.data.codes import warn_of_codes
from pages.sections.design import design_tabs
from pages.sections.duration_refusal import offer_dismissal
from pages.sections.effect.controls import choose_among
from pages.sections.effect.values import choose_pair


def describe_pair(duration: Duration) -> None:
    text(f"Is “{duration.column}” the time until an event, which “{duration.event_text}” marks?", "sentence")
    text(
        "If so, rows that had not had the event when they were last seen are censored: their time is only a "
        "lower limit, and an ordinary average would be wrong."
    )


def choose_columns(
    study: Study, duration: Duration, outcome: str, taken: str, store: Callable[[Duration], None]
) -> None:
    """The outcome's partner, and the values that mean the event."""
    table = study.table

    def pair(name: str) -> None:
        names = (name, outcome) if outcome == duration.event else (outcome, name)
        store(paired(table, *names))

    if outcome == duration.event:
        own, label = duration.column, "The time is in"
        names = [name for name, kind in table.kinds.items() if kind in ("continuous", "count", "ordinal")]
    else:
        own, label = duration.event, "The event is recorded in"
        names = [name for name in table.variables if study.run(may_hold_endings, table, name)]
    names = [name for name in names if name not in (taken, outcome, duration.start, own)]
    bound(st.selectbox, f"duration.partner.{outcome}", own, pair, label, [own, *names], width=240)
    counts = study.run(endings, table, duration.event)
    if len(counts) < 2:
        return
    chosen = duration.endings or tuple(filter(says_yes, counts))
    widget: Any = st.selectbox if len(counts) == 2 else st.multiselect
    value = chosen[0] if len(counts) == 2 else chosen
    bound(
        widget,
        f"duration.happened.{duration.event}",
        value,
        lambda new: store(replace(duration, happened=value if new == () else new)),
        f"The event is {literal(duration.event)} =",
        list(counts),
        format_func=lambda level: f"{cell(level)} ({counted(counts[level], 'row')})",
        help="A row with any other value was last seen without the event.",
        width=240 if len(counts) == 2 else 380,
    )


def choose_horizon(key: str, horizon: float | None, store: Callable[[float | None], None], label: str) -> None:
    hint = "How far to look. Empty takes the latest time to which every arm was well followed."
    options: dict[str, Any] = {"format": "%g", "step": 1.0, "placeholder": "Automatic", "help": hint, "width": 190}
    bound(st.number_input, key, horizon, lambda new: store(new if new and new > 0 else None), label, **options)


def _current() -> DurationQuestion:
    return session.analysis().duration.resolved(session.study())


def _change(**changes: Any) -> None:
    if duration := _current().duration:
        session.ask("duration", timing=_current().timing, duration=replace(duration, **changes))


def _settle(treatment: str, timing: Onset) -> None:
    session.ask("duration", duration=_current().duration, timing=(treatment, timing))


def _ask(study: Study, duration: Duration) -> None:
    treatment, outcome = study.focus
    describe_pair(duration)
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            choose_columns(study, duration, outcome, treatment, lambda new: session.ask("duration", duration=new))
            taken = treatment, duration.column, duration.event
            bound(
                st.selectbox,
                "duration.start",
                duration.start,
                lambda name: _change(start=name),
                "Each row starts at",
                [
                    name
                    for name in study.table.kinds
                    if name not in taken and study.table.frame[name].dtype.kind in "iuf"
                ],
                index=None,
                placeholder="Zero",
                help="For start-stop rows, in which a unit has one row for each stretch of its time.",
                width=240,
            )
        if duration.start:
            text(f"These are start-stop rows, so {treatment} counts only from the row in which it begins.")
            st.button("Get the answer", on_click=_settle, args=(treatment, "later"), type="primary")
        else:
            text(f"Could {treatment} start during follow-up, after the clock had begun?", "heading")
            with st.container(horizontal=True):
                st.button("It was settled at the start", on_click=_settle, args=(treatment, "at the start"))
                st.button("It could start later", on_click=_settle, args=(treatment, "later"))
    offer_dismissal(outcome)


def _further(study: Study, question: DurationQuestion, extra: Further) -> None:
    if extra not in question.extras:
        session.ask("duration", extras=(*question.extras, extra))
    show(question.further(study, extra))


def section(study: Study) -> None:
    question, treatment = session.analysis().duration.resolved(study), study_column(study, study.focus[0])
    duration = question.duration
    choose_focus(study)
    warn_of_codes(study, study.graph.nodes)
    if duration is None:
        return
    if question.timing is None:
        _ask(study, duration)
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        choose_pair(treatment, "duration", question, partial(session.ask, "duration"), "Set to")
        if duration.start is None:
            choose_among(Form("duration", question), adjusting=True)
        choose_horizon("duration.horizon", duration.horizon, lambda new: _change(horizon=new), "Horizon")
        st.button(
            "Revise the time, event or start", on_click=partial(session.ask, "duration", timing=None), type="tertiary"
        )
    with explained_errors():
        question.inquiry(study)
        tabs = {"Effect": lambda: show(question.effect(study))}
        if duration.start is None and len(treatment.levels) != 2:
            tabs["Dose-response"] = partial(_further, study, question, "dose")
        if duration.start is None:
            tabs["Who gains most"] = partial(_further, study, question, "variation")
        design_tabs(study, question, tabs)


def offer_duration(study: Study) -> None:
    """For a pair that was not spotted, or was dismissed."""
    treatment, outcome = study.focus
    if not (duration := study.run(possible_duration, study.table, outcome, treatment)):
        return

    def begin() -> None:
        plain = tuple(name for name in session.analysis().duration.plain if name != outcome)
        session.ask("duration", duration=duration, timing=None, plain=plain)

    st.button("Is the outcome a time until an event?", on_click=begin, icon=":material/timer:", type="tertiary")
