"""An outcome and a change to a unit, as they read in a sentence and on an axis."""

import math

import numpy as np

from ...basics import Floats
from ...estimation.outcome import Outcome
from ...model.evidence import own_spelling
from ...phrasing import cell, number, percent
from ...queries.counterfactual import is_certain
from ...table.column import Column


def measure(outcome: Outcome) -> str:
    if outcome.position is None:
        return outcome.name
    return f"the chance that “{outcome.name}” is {cell(outcome.levels[outcome.position])}"


def axis_title(outcome: Outcome) -> str:
    return outcome.name if outcome.position is None else f"chance of {cell(outcome.levels[outcome.position])}"


def amount(outcome: Outcome, value: float, beside: float = 0.0) -> str:
    """With enough digits to show a difference of `beside`."""
    if outcome.is_chance:
        return percent(value)
    if abs(value) < abs(beside):
        value = round(value, 2 - math.floor(math.log10(abs(beside))))
    extra = math.ceil(math.log10(abs(value / beside))) if beside and value else 0
    return number(value, min(max(3, 1 + extra), 7))


def signed(outcome: Outcome, change: float) -> str:
    size = (
        f"{number(round(100 * abs(change), int(abs(change) < 0.1)))} points"
        if outcome.is_chance
        else number(abs(change))
    )
    return ("−" if change < 0 else "+") + size


def spelled(column: Column, value: float) -> str:
    """A short or recorded number as it is written; a computed one to about a hundredth of the column's spread."""
    if column.levels or float(f"{value:.9g}") == value or value in column.values:
        own = own_spelling(column, value)
        return (
            cell(own) if column.levels or value % 1 == 0 else number(value, 6 if float(f"{value:.9g}") == value else 4)
        )
    return _rounded(column, value)


def _rounded(column: Column, value: float) -> str:
    spread = np.nanstd(np.append(column.values[:200], value)) or 1.0
    return number(round(float(value), 2 - math.floor(math.log10(2 * spread))), 9)


def summary(column: Column, draws: Floats) -> str:
    """One value if the draws agree; otherwise their average, or their commonest level."""
    if is_certain(draws):
        return spelled(column, draws[0])
    if not column.levels:
        return f"about {_rounded(column, float(draws.mean()))}"
    counts = np.bincount(draws.astype(int))
    return f"{spelled(column, int(counts.argmax()))} ({percent(counts.max() / len(draws))})"
