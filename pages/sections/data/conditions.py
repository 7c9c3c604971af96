"""The widgets for a condition on one column."""

import datetime
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from engine.table.conditions import Condition
from engine.table.table import Table
from engine.topics.data.question import level_names
from pages.common.display import literal
from pages.common.widgets import bound

_EARLIEST, _LATEST = datetime.date.min, datetime.date.max


def edit_condition(table: Table, condition: Condition, key: str, store: Callable[[Condition], None]) -> None:
    name = condition.column
    key = f"{key}.{name}.{table.kind_in_use(name)}"
    if levels := level_names(table, name):

        def store_levels(chosen: tuple[str, ...]) -> None:
            store(replace(condition, levels=chosen))

        bound(st.multiselect, key, condition.levels, store_levels, f"{literal(name)} is", levels, placeholder="Any")
        return
    for column, end, words in zip(st.columns(2), ("low", "high"), ("at least", "at most"), strict=True):

        def store_end(value: float | datetime.date | None, end: str = end) -> None:
            stored: Any = str(value) if isinstance(value, datetime.date) else value
            store(replace(condition, **{end: stored}))

        value, title = getattr(condition, end), f"{literal(name)} is {words}"
        with column:
            if table.kind_in_use(name) == "date":
                day = value and datetime.date.fromisoformat(value)
                bound(st.date_input, f"{key}.{end}", day, store_end, title, None, _EARLIEST, _LATEST)
            else:
                bound(_number_or_any, f"{key}.{end}", value, store_end, title)


def _number_or_any(title: str, **binding: Any) -> None:
    """Only a box whose default is None can be emptied again."""
    st.number_input(title, value=None, step=1.0, format="%g", placeholder="Any", **binding)
