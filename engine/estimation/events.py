"""A yes-or-no statement about a column."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ..basics import Floats, Value
from ..errors import InputError
from ..model.evidence import own_spelling
from ..phrasing import cell
from ..table.column import Column
from .duration import Duration

Relation = Literal["is", "at least", "at most"]
_OPPOSITES = {"is": "is not", "at least": "is below", "at most": "is above"}


@dataclass(frozen=True)
class Event:
    """`Event("grade", "is", "A")`, or `Event("age", "at least", 65)`."""

    column: str
    relation: Relation
    value: Value

    @property
    def predicate(self) -> str:
        return f"{'is' if self.relation == 'is' else 'is ' + self.relation} {cell(self.value)}"

    @property
    def text(self) -> str:
        return f"“{self.column}” {self.predicate}"

    def opposite_text(self, column: Column | None) -> str:
        if column is not None and len(column.levels) == 2 and self.relation == "is":
            return Event(self.column, "is", column.levels[1 - int(column.encode(self.value))]).text
        return f"“{self.column}” {_OPPOSITES[self.relation]} {cell(self.value)}"

    def as_written(self, column: Column) -> "Event":
        """With a date in place of a number of days, if the column holds dates."""
        return self if column.origin is None else replace(self, value=shown_value(column, self.value))

    def holds(self, column: Column) -> Floats:
        """1 where it holds, 0 where it does not, and NaN where the value is missing."""
        if self.relation not in _OPPOSITES:
            raise InputError(f"A relation is 'is', 'at least' or 'at most', not {self.relation!r}.")
        if self.relation == "is":
            holds = column.values == column.encode(self.value)
        else:
            if column.kind == "nominal" and column.has_text_levels:
                raise InputError(
                    f"The values of “{column.name}” have no order, so choose one of them, not a threshold."
                )
            numbers = as_numbers(column)
            threshold = numbers.encode(self.value)
            holds = numbers.values >= threshold if self.relation == "at least" else numbers.values <= threshold
        return np.where(np.isnan(column.values), np.nan, holds)


#: What can be named as an outcome.
Subject = str | Event | Duration


def as_numbers(column: Column) -> Column:
    """A column of numbers as continuous, whatever kind was guessed, so that any number is a legal value."""
    return (
        column
        if column.has_text_levels
        else Column(column.name, "continuous", column.amounts(column.values), origin=column.origin)
    )


def as_input(column: Column) -> Column:
    """Ordered whole numbers are numbers, so a contrast or a level may lie between them."""
    return as_numbers(column) if column.kind in ("ordinal", "count") else column


def is_amount(column: Column) -> bool:
    """Whether values between the recorded ones mean anything."""
    return column.kind != "nominal" and len(column.levels) != 2 and not column.has_text_levels


def shown_value(column: Column, value: object) -> Value:
    """A user's value as the data spell it: a level, a number, or a date as text."""
    return own_spelling(as_input(column), as_input(column).encode(value))


def column_name(subject: Subject) -> str:
    return str(subject.column if isinstance(subject, Event | Duration) else subject)


def relations(column: Column) -> tuple[Relation, ...]:
    """Those that make sense for this column."""
    if column.kind in ("binary", "nominal"):
        return ("is",)
    return ("at least", "at most") if column.kind == "continuous" else ("at least", "at most", "is")


def default_event(column: Column) -> Event:
    """The second of two values, the commonest category, or the upper half of an ordered column."""
    values, counts = np.unique(column.values[~np.isnan(column.values)], return_counts=True)
    if len(values) < 2:
        raise InputError(f"“{column.name}” does not vary, so nothing can be learned about it.")
    if relations(column) == ("is",):
        return Event(column.name, "is", column.levels[int(values[1 if len(values) == 2 else counts.argmax()])])
    middle = values[1 + np.abs(np.cumsum(counts)[:-1] - counts.sum() / 2).argmin()]
    if column.levels:
        return Event(column.name, "at least", column.levels[int(middle)])
    rounded = round(float(middle), 1 - int(np.floor(np.log10(np.nanstd(column.values)))))
    return Event(column.name, "at least", rounded + 0.0 if values[0] < rounded <= values[-1] else float(middle))
