"""The widgets for a condition on one column."""

import datetime
from collections.abc import Callable
from typing import Any

import streamlit as st

from engine.table.conditions import Condition
from engine.table.table import Table
from engine.topics.data.question import level_names
from pages.common.display import literal
from pages.common.widgets import bound

_EARLIEST, _LATEST = datetime.date.min, datetime.date.max


def edit_condition(
    table: Table, condition: Condition, key: str, store: Callable[[Condition], None]
) -> Callable[[], Condition]:
    """Returns a function that gives what the widgets hold when it is called, for a button's callback."""
    name, kind = condition.column, table.kind_in_use(condition.column)
    key, levels = f"{key}.{name}.{kind}", level_names(table, name)

    def typed() -> Condition:
        if levels:
            return Condition(name, tuple(st.session_state[key]))
        ends = (st.session_state[f"{key}.{end}"] for end in ("low", "high"))
        low, high = (str(end) if isinstance(end, datetime.date) else end for end in ends)
        return Condition(name, low=low, high=high)

    def changed(_: object) -> None:
        store(typed())

    if levels:
        bound(st.multiselect, key, condition.levels, changed, f"{literal(name)} is", levels, placeholder="Any")
        return typed
    for column, end, words in zip(st.columns(2), ("low", "high"), ("at least", "at most"), strict=True):
        value, title = getattr(condition, end), f"{literal(name)} is {words}"
        with column:
            if kind == "date":
                day = value and datetime.date.fromisoformat(value)
                bound(st.date_input, f"{key}.{end}", day, changed, title, None, _EARLIEST, _LATEST)
            else:
                bound(_number_or_any, f"{key}.{end}", value, changed, title)
    return typed


def _number_or_any(title: str, **binding: Any) -> None:
    """Only a box whose default is None can be emptied again."""
    st.number_input(title, value=None, step=1.0, format="%g", placeholder="Any", **binding)
