"""Whether the treatment was necessary for the outcome, or sufficient."""

from dataclasses import replace
from typing import Any, Literal

import streamlit as st

from engine.estimation.events import Event, default_event, relations
from engine.queries.causation.strata import Trial
from engine.table.reading import read_table
from engine.topics.causation.question import CausationQuestion, earlier_columns
from engine.topics.common.study import Study
from engine.topics.common.values import study_column
from pages.common import session
from pages.common.display import literal, show, text
from pages.common.widgets import Form, bound
from pages.sections.effect.values import choose_value

TAB = "Was it the cause?"
_Role = Literal["cause", "effect", "subgroup"]
_EVIDENCE = {"table": "The table and the graph", "experiment": "An experiment", "both": "The table and an experiment"}
_COUNTS = {
    "treated_cases": "Treated, with the outcome",
    "treated": "Treated in all",
    "control_cases": "Controls, with the outcome",
    "control": "Controls in all",
}
_MONOTONIC = (
    "Assume that the cause never prevents the outcome for anyone. It turns each range into one value. "
    "Data can refute it but never confirm it."
)


def section() -> None:
    session.visit("causation")
    study = session.study()
    question = session.analysis().causation.resolved(study)
    form = Form("causation", question)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        _choose_event(study, "cause", question.cause, "Cause: ")
        _choose_event(study, "effect", question.effect, "Outcome: ")
        hint = "An experiment and a table of people who chose for themselves can tell more together than either alone."
        form(st.selectbox, "evidence", "Evidence", list(_EVIDENCE), format_func=_EVIDENCE.get, help=hint, width=250)
        if earlier := earlier_columns(study):
            with st.popover("Groups"):
                _choose_groups(study, question, earlier)
        form(st.checkbox, "monotonic", "Assume monotonicity", help=_MONOTONIC)
    if question.evidence != "table":
        _choose_experiment(study, question)
    for answer in session.analysis().causation.answers(study):
        show(answer)


def _store_event(study: Study, field: _Role, event: Event | None) -> None:
    session.update(causation=session.analysis().causation.with_event(study, field, event))


def _choose_event(study: Study, field: _Role, event: Event | None, role: str = "") -> None:
    if event is None:
        return
    column, key = study_column(study, event.column), f"causation.{field}"

    def store(**changes: Any) -> None:
        _store_event(study, field, replace(getattr(session.analysis().causation.resolved(study), field), **changes))

    label, options = f"{role}{literal(event.column)} is", relations(column)
    if len(options) > 1:
        bound(
            st.selectbox,
            f"{key}.relation",
            event.relation,
            lambda new: store(relation=new),
            label,
            options,
            format_func=lambda name: "exactly" if name == "is" else name,
            width=190,
        )
    choose_value(
        column,
        key,
        event.value,
        lambda new: store(value=new),
        label if len(options) == 1 else "Value",
        width=190 if len(options) == 1 else 140,
    )


def _choose_groups(study: Study, question: CausationQuestion, earlier: list[str]) -> None:
    hint = "The bounds are found within each group and averaged. That narrows them where the groups differ."
    Form("causation", question)(st.multiselect, "covariates", "Tighten the bounds with", earlier, help=hint, width=360)

    def store(name: str | None) -> None:
        _store_event(study, "subgroup", None if name is None else default_event(study_column(study, name)))

    chosen = question.subgroup.column if question.subgroup else None
    bound(
        st.selectbox,
        "causation.subgroup",
        chosen,
        store,
        "Only a subgroup, by",
        earlier,
        index=None,
        placeholder="Everyone",
        width=360,
    )
    with st.container(horizontal=True):
        _choose_event(study, "subgroup", question.subgroup)


def _choose_experiment(study: Study, question: CausationQuestion) -> None:
    # An uploader forgets its file when its tab closes, so the file is kept here, to be counted for each new question.
    kept, picker = (f"causation.{part}.{session.analysis().fingerprint}.{study.focus}" for part in ("rows", "file"))

    def keep_file() -> None:
        st.session_state[kept] = st.session_state.get(picker)

    file = st.session_state.get(kept)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        counts = st.container(horizontal=True, width="content")
        if file is None:
            with st.popover("Count them from a file"):
                hint = "One row a participant, with the same column names as the table. Links hold only the counts."
                st.file_uploader("The experiment's rows", help=hint, key=picker, on_change=keep_file)
        else:
            st.button("Remove the file", on_click=st.session_state.pop, args=(kept,))
    if file is not None:
        session.ask("causation", **question.counted(study, study.run(read_table, file.getvalue())))
    trial = session.analysis().causation.trial or Trial(0, 0, 0, 0)
    with counts:
        for field, label in _COUNTS.items():

            def store(count: int, field: str = field) -> None:
                typed = session.analysis().causation.trial or trial
                session.ask("causation", trial=replace(typed, **{field: count}), trial_by_stratum={})

            bound(
                st.number_input,
                f"causation.trial.{field}",
                getattr(trial, field),
                store,
                label,
                min_value=0,
                disabled=file is not None,
                width=190,
            )
    cause, effect = question.events(study)
    among = f", among those for whom {question.subgroup.text}" if question.subgroup else ""
    origin = "" if file is None else f" They were counted from “{file.name}”; remove it to type them."
    text(f"The counts are of how often {effect.text}, by whether {cause.text}{among}.{origin}", "note")
