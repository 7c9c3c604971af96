"""A randomised experiment: several outcomes and arms, with no graph."""

from dataclasses import replace
from functools import partial

import streamlit as st

from engine.estimation.duration import Duration
from engine.estimation.duration_signs import possible_duration
from engine.phrasing import cell, listing
from engine.topics.common.study import Study
from engine.topics.common.values import study_column
from engine.topics.experiment.question import ExperimentQuestion
from engine.topics.intake.suggestions import measures
from pages.common import session
from pages.common.display import download, literal, show, table, text
from pages.common.widgets import Form, bound
from pages.sections.data.codes import warn_of_codes
from pages.sections.design import design_tabs
from pages.sections.duration import choose_columns, choose_horizon, describe_pair
from pages.sections.duration_refusal import offer_dismissal

_PROPOSED = "proposed duration"


def _suspect(outcome: str) -> None:
    plain = tuple(name for name in session.analysis().experiment.plain if name != outcome)
    session.ask("experiment", timed=outcome, plain=plain)


def _more_options(study: Study, question: ExperimentQuestion, form: Form) -> None:
    levels = [level for level in study_column(study, question.arm).levels if level != question.control]
    others = [name for name in study.table.kinds if name not in (question.arm, *question.outcomes)]
    if len(levels) > 1:
        form(st.multiselect, "treated", "Arms to compare with the control", levels, format_func=cell)
    hint = "They narrow the intervals. Leave out any column that the treatment could have changed."
    usable = [name for name in others if name in measures(study.table) or name in question.before]
    form(st.multiselect, "before", "Columns fixed beforehand", usable, help=hint, placeholder="None")
    unit = study.table.roles.unit_columns
    form(
        st.selectbox,
        "unit",
        "What was randomised",
        others,
        index=None,
        placeholder=f"Each {listing(unit)}" if unit else "Each row",
        help="If whole schools, stores or users were assigned, their rows are not independent.",
    )
    form(
        st.selectbox,
        "took",
        "Who really took the treatment",
        [name for name in others if study.table.kinds[name] == "binary"],
        index=None,
        placeholder="Everyone followed their arm",
        help="A yes-or-no column. It gives the effect among those who complied.",
    )
    form(
        st.number_input,
        "control_percent",
        "Planned share of the control (%)",
        1.0,
        99.0,
        format="%g",
        placeholder="Equal arms",
    )
    measured = {name for one in question.durations for name in (one.column, one.event)}
    bound(
        st.selectbox,
        "experiment.timed",
        None,
        _suspect,
        "An outcome that is a time until an event",
        [
            name
            for name in question.outcomes
            if name not in measured and study.run(possible_duration, study.table, name, question.arm)
        ],
        index=None,
        placeholder="Choose…",
    )
    if question.durations or question.plain:
        again = partial(session.ask, "experiment", durations=(), plain=(), timed=None)
        st.button("Ask again which outcomes are durations", on_click=again, type="tertiary")


def _store_horizon(place: int, horizon: float | None) -> None:
    durations = list(session.analysis().experiment.resolved(session.study()).durations)
    durations[place] = replace(durations[place], horizon=horizon)
    session.ask("experiment", durations=tuple(durations))


def _controls(study: Study, question: ExperimentQuestion) -> None:
    form, names = Form("experiment", question), [name for name in measures(study.table) if name != question.arm]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        form(st.multiselect, "outcomes", "Outcomes", names, placeholder="Choose…")
        levels = study_column(study, question.arm).levels
        form(st.selectbox, "control", f"Control arm of {literal(question.arm)}", levels, format_func=cell, width=220)
        for place, one in enumerate(question.durations):
            label = f"Horizon of {literal(one.column)}"
            choose_horizon(f"experiment.horizon.{one.column}", one.horizon, partial(_store_horizon, place), label)
        with st.popover("More options"):
            _more_options(study, question, form)


def _ask_about(study: Study, question: ExperimentQuestion, outcome: str, spotted: Duration) -> None:
    """What is being corrected here changes no number yet, so it waits outside the analysis."""
    key = f"{_PROPOSED} {study.table.fingerprint} {outcome}"
    duration = st.session_state.setdefault(key, spotted)

    def confirm() -> None:
        session.ask("experiment", durations=(*question.durations, st.session_state[key]))

    describe_pair(duration)
    with st.container(border=True, horizontal=True, vertical_alignment="bottom"):
        choose_columns(study, duration, outcome, question.arm, partial(st.session_state.__setitem__, key))
        st.button("Yes, get the answer", on_click=confirm, type="primary")
    offer_dismissal(outcome)


def _effect(study: Study, question: ExperimentQuestion) -> None:
    answer = question.effect(study)
    (frame,) = answer.tables.values()

    def body() -> None:
        table(frame)
        download(frame, "experiment.table")

    show(replace(answer, tables={}), body)
    if not question.before:
        text("Columns that were fixed beforehand can narrow the intervals. Name them under More options.", "hint")


def _survival(study: Study, question: ExperimentQuestion) -> None:
    for answer in question.survival(study):
        show(answer)


def section(study: Study) -> None:
    question = session.analysis().experiment.resolved(study)
    _controls(study, question)
    warn_of_codes(study, [*question.outcomes, *question.before])
    if pending := question.unsettled(study):
        _ask_about(study, question, *pending)
        return
    tabs = {"Effect": lambda: _effect(study, question)}
    if question.took:
        tabs["Among compliers"] = lambda: show(question.compliers(study))
    if question.durations:
        tabs["Survival"] = lambda: _survival(study, question)
    design_tabs(study, question, tabs)
