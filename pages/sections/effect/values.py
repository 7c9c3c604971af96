"""Pickers for a column's values, which every tab of the page uses."""

from collections.abc import Callable
from dataclasses import fields
from datetime import date
from typing import Any

import numpy as np
import streamlit as st

from engine.basics import Value
from engine.phrasing import cell
from engine.table.column import Column, moments
from engine.topics.common.comparison import Comparison
from engine.topics.common.study import Study
from engine.topics.common.values import study_column
from engine.topics.duration.question import DurationQuestion
from engine.topics.effect.question import AlsoSet, EffectQuestion
from pages.common import session
from pages.common.widgets import bound


def step_of(column: Column) -> float:
    if column.kind != "continuous":
        return 1.0
    return float(f"{(np.nanmax(column.values) - np.nanmin(column.values)) / 50:.0e}") or 1.0


def choose_value(
    column: Column, key: str, value: Any, store: Callable[[Value], None], label: str, **options: Any
) -> None:
    """One of the column's levels, or any date or number."""
    key = f"{key}.{column.name}"
    if column.levels:
        bound(st.selectbox, key, value, store, label, column.levels, format_func=cell, **options)
    elif column.origin is not None:
        day, span = moments(column.origin, column.encode(value)).date(), {"min_value": date.min, "max_value": date.max}
        bound(st.date_input, key, day, lambda new: store(column.encode(new or day)), label, **span, **options)
    else:
        bound(st.number_input, key, float(value), store, label, step=step_of(column), format="%g", **options)


def choose_pair(
    column: Column,
    key: str,
    values: EffectQuestion | AlsoSet | Comparison | DurationQuestion,
    store: Callable[..., None],
    label: str,
) -> None:
    """The two values that are compared. `store` is given `treated=` or `control=`."""
    for field, words in (("treated", label), ("control", "Rather than")):

        def keep(new: Value, field: str = field) -> None:
            store(**{field: new})

        choose_value(column, f"{key}.{field}", getattr(values, field), keep, words, width=190)


def compare(**values: Value | None) -> None:
    session.revise(session.analysis().comparing(**values))


def choose_event(study: Study, key: str, event: Value | None) -> None:
    outcome = study_column(study, study.focus[1])
    if len(outcome.levels) > 2:
        options = [None] * (outcome.kind != "nominal") + list(outcome.levels)

        def words(level: Value | None) -> str:
            return "Its average" if level is None else f"The chance of {cell(level)}"

        def store(level: Value | None) -> None:
            compare(event=level)

        shown = {"format_func": words, "placeholder": words(None), "width": 220}
        bound(st.selectbox, f"{key}.event", event, store, "Outcome as", options, **shown)


def open_comparison(name: str) -> None:
    """A tab that is opened for the first time takes the values that the Effect tab compares."""
    analysis = session.analysis()
    if name not in analysis.visited:
        unset = [field.name for field in fields(Comparison) if getattr(getattr(analysis, name), field.name) is None]
        session.ask(name, **{field: getattr(analysis.effect, field) for field in unset})
        session.visit(name)


def choose_comparison(study: Study, name: str, question: Comparison) -> None:
    choose_pair(study_column(study, study.focus[0]), name, question, compare, "Set to")
    choose_event(study, name, question.event)
