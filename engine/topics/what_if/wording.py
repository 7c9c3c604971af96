"""An outcome and a change to a unit, as they read in a sentence and on an axis."""

import math

import numpy as np

from ...basics import Floats, Value
from ...estimation.outcome import Outcome
from ...model.dials import on_step
from ...model.evidence import own_spelling
from ...phrasing import cell, number, percent
from ...queries.counterfactual import is_certain
from ...queries.goal_chance import GoalChance
from ...table.column import Column, as_number, date_text

#: Graphs agree on a chance if they put it within this much of each other.
_AGREEING = 0.05
#: A date farther than this from the data's first is left as a number of days.
_MOST_DAYS = 500_000


def measure(outcome: Outcome) -> str:
    if outcome.position is None:
        return outcome.name
    return f"the chance that “{outcome.name}” is {cell(outcome.levels[outcome.position])}"


def axis_title(outcome: Outcome) -> str:
    return outcome.name if outcome.position is None else f"chance of {cell(outcome.levels[outcome.position])}"


def _to_error(value: float, error: float) -> float:
    """Without the digits that a simulation of this standard error leaves to chance."""
    return round(value, -math.ceil(math.log10(error))) if error > 0 and math.isfinite(value + error) else value


def _chance_step(error: float) -> float:
    return next((step for step in (0, 0.001, 0.01, 0.05) if step >= error), 0.1)


def chance(share: float, error: float = 0.0) -> str:
    """To the nearest step that is no smaller than its simulation error."""
    if (step := _chance_step(error)) <= 0.001:
        return percent(share)
    near = on_step(share, step)
    if not 0 < near < 1:
        return f"over {percent(1 - step)}" if near else f"under {percent(step)}"
    return "about " * (step > 0.01) + percent(near)


def amount(outcome: Outcome, value: float, beside: float = 0.0, error: float = 0.0) -> str:
    """With enough digits to show a difference of `beside`, but only those that the simulation's `error` supports."""
    if outcome.is_chance:
        return chance(value, error)
    value = _to_error(value, error)
    if outcome.origin is not None and abs(value) < _MOST_DAYS:
        return date_text(outcome.origin, value if 0 < abs(beside) < 1 else round(value))
    if abs(value) < abs(beside):
        value = round(value, 2 - math.floor(math.log10(abs(beside))))
    extra = math.ceil(math.log10(abs(value / beside))) if beside and value else 0
    return number(value, min(max(3, 1 + extra), 7))


def signed(outcome: Outcome, change: float, error: float = 0.0) -> str:
    if outcome.is_chance:
        share = on_step(abs(change), step) if (step := _chance_step(error)) > 0.001 else abs(change)
        size = f"{number(round(100 * share, int(share < 0.1)))} points"
    else:
        size = number(_to_error(abs(change), error)) + " days" * (outcome.origin is not None)
    return ("−" if change < 0 else "+") + size


def as_set(value: Value) -> str:
    """A value that was chosen, in full if it is short, so that typing it back gives the same answer."""
    if not isinstance(value, float):
        return cell(value)
    is_cut = as_number(cell(value)) != value and float(f"{value:.8g}") == value
    return number(value, 9) if is_cut else cell(value).replace("-", "−")


def spelled(column: Column, value: float) -> str:
    """A short or recorded number as it is written; a computed one to about a hundredth of the column's spread."""
    if column.levels or float(f"{value:.9g}") == value or value in column.values:
        own = own_spelling(column, value)
        if column.levels or value % 1 == 0 or column.origin is not None:
            return cell(own)
        return number(value, 6 if float(f"{value:.9g}") == value else 4)
    return _rounded(column, value)


def _rounded(column: Column, value: float) -> str:
    spread = np.nanstd(np.append(column.values[:200], value)) or 1.0
    if column.origin is not None:
        return date_text(column.origin, round(value) if spread > 10 else value)
    return number(round(float(value), 2 - math.floor(math.log10(2 * spread))), 9)


def summary(column: Column, draws: Floats, worth: float) -> str:
    """One value if the draws agree; otherwise their average, or their commonest level. See `Unit.draws_worth`."""
    if is_certain(draws):
        return spelled(column, draws[0])
    if not column.levels:
        return f"about {_rounded(column, _to_error(float(draws.mean()), draws.std() / math.sqrt(worth)))}"
    counts = np.bincount(draws.astype(int))
    share = counts.max() / len(draws)
    return f"{spelled(column, int(counts.argmax()))} ({chance(share, math.sqrt(share * (1 - share) / worth))})"


def over_graphs(found: GoalChance) -> str:
    """How far a chance ranges over the graphs left open, as a sentence; nothing if they agree."""
    if found.high - found.low < _AGREEING:
        return ""
    low, high = (chance(share, max(found.error, 0.01)).removeprefix("about ") for share in (found.low, found.high))
    return f"That is on the graph as drawn. Over the graphs that the data leave open, it runs from {low} to {high}."
