"""The controls that say which change is asked about. Several tabs show the same ones."""

from dataclasses import replace
from typing import Any

import streamlit as st

from engine.estimation.events import is_amount
from engine.estimation.route import open_methods
from engine.phrasing import listing
from engine.topics.common.study import Study
from engine.topics.common.values import study_column
from engine.topics.effect.question import AlsoSet, EffectQuestion, Extra, settable
from pages.common import session
from pages.common.display import literal, text
from pages.common.widgets import Form, bound

from .values import choose_event, choose_pair, compare, step_of

_CHANGES = {"set": "Set it to a value", "add": "Add to each row's value", "scale": "Multiply each row's value"}
_AMONG = {"all": "All rows", "treated": "The treated", "untreated": "The untreated", "overlap": "Where both occur"}
_AMONG_HELP = (
    "The treated: the rows that had the first value (the effect of treatment on the treated). The untreated: those "
    "that had the second. Where both occur: leaves out rows that could hardly have had one of the two."
)
_METHOD_HELP = (
    "Adjustment compares like with like. The front door follows a mediator that carries the whole effect. An "
    "instrument is a variable that moves the treatment and nothing else."
)


def asked(extra: Extra | None = None) -> tuple[Study, EffectQuestion]:
    """The study and its question, noting that a report should repeat this tab's answer."""
    extras = session.analysis().effect.extras
    if extra and extra not in extras:
        session.ask("effect", extras=(*extras, extra))
    study = session.study()
    return study, session.analysis().effect.resolved(study)


def choose_among(form: Form, adjusting: bool) -> None:
    among = [name for name in _AMONG if name != "overlap" or adjusting]
    form(st.selectbox, "among", "Among", among, format_func=_AMONG.get, help=_AMONG_HELP, width=200)


def choose_change(study: Study, question: EffectQuestion) -> None:
    form, treatment = Form("effect", question), study_column(study, study.focus[0])
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if is_amount(treatment):
            form(st.selectbox, "change", "Kind of change", list(_CHANGES), format_func=_CHANGES.get, width=250)
        if question.change == "add":
            form(
                st.number_input,
                "by",
                "Add",
                step=step_of(treatment),
                format="%g",
                help="Negative to take away.",
                width=190,
            )
        elif question.change == "scale":
            form(st.number_input, "times", "Multiply by", step=0.1, format="%g", width=190)
        else:
            choose_pair(treatment, "effect", question, compare, "Set to")
            choose_among(form, question.method == "adjustment")
        choose_event(study, "effect", question.event)
        with st.popover("More options"):
            _more_options(study, question, form)
    if question.adjust_for is not None:
        with st.container(horizontal=True, vertical_alignment="center"):
            text("You chose the variables to adjust for yourself.", "note")
            st.button("Use the optimal set", on_click=session.ask, args=("effect",), kwargs={"adjust_for": None})


def _more_options(study: Study, question: EffectQuestion, form: Form) -> None:
    if question.change == "set":
        _also_set(study, question)
    if study.loaded is None:
        return
    found = question.identification(study)
    if len(methods := open_methods(study.table, found)) > 1:
        form(st.selectbox, "method", "Method", methods, format_func=str.capitalize, help=_METHOD_HELP)
    if question.method == "instrument":
        names = [item.name for item in found.instruments]
        form(st.selectbox, "instrument", "Instrument", names, index=None, placeholder="The strongest")
    unit = study.table.roles.unit_columns
    form(
        st.selectbox,
        "cluster",
        "Rows are grouped by",
        [name for name in study.table.kinds if name not in study.focus],
        index=None,
        placeholder=f"{listing(unit)} (the table’s unit)" if unit else "Nothing: rows are independent",
        help="For repeated measures: the person or site whose rows resemble each other. Every tab allows for it.",
    )


def _also_set(study: Study, question: EffectQuestion) -> None:
    chosen = {item.name: item for item in question.also_set}

    def store_names(names: tuple[str, ...]) -> None:
        session.ask("effect", also_set=tuple(chosen.get(name, AlsoSet(name)) for name in names))

    hint = "Set other variables at the same time. Give one the same value twice to hold it fixed."
    bound(
        st.multiselect,
        "effect.also_set",
        tuple(chosen),
        store_names,
        "Also set",
        settable(study),
        help=hint,
        max_selections=3,
    )
    for name, item in chosen.items():

        def store(item: AlsoSet = item, **values: Any) -> None:
            session.ask("effect", also_set=tuple((chosen | {item.name: replace(item, **values)}).values()))

        with st.container(horizontal=True):
            choose_pair(study_column(study, name), "effect", item, store, f"Set {literal(name)} to")
