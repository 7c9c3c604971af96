"""What the What-if page starts from: a unit, a change that does something, and a goal within reach."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ...basics import Value
from ...errors import InputError, NotIdentified
from ...model.abduction import abduct
from ...model.dials import on_step, round_size
from ...model.evidence import bounds_of, encoded, own_spelling
from ...model.model import Model
from ...queries.counterfactual import intervention, supposed_world
from ...table.column import Column, all_whole
from ...table.table import Table

STARTER = """\
# One line per variable. normal(mean, sd) is noise: all that the others do not explain.
encouragement = normal(0, 1)
homework = 0.5*encouragement + normal(0, 1)
exam = 0.7*encouragement + 0.4*homework + normal(0, 1)
"""
#: Joe, the student of Pearl, Glymour and Jewell (2016).
STARTER_UNIT: dict[str, Value] = {"encouragement": 0.5, "homework": 1.0, "exam": 1.5}
_ROWS_TRIED, _DRAWS_TRIED = 12, 50
#: With a smaller share of rows near a round number, a quartile is suggested in its place.
_FEWEST_NEAR = 0.02


def telling_row(table: Table, model: Model, cause: str | None, target: str) -> int:
    """An early, complete row without an extreme outcome, which the suggested change moves about as much as most."""
    gaps = table.frame[list(model.order)].isna().sum(axis=1).to_numpy()
    outcome = table.column(target)
    low, high = np.nanquantile(outcome.values, [0.1, 0.9])
    extreme = ((outcome.values < low) | (outcome.values > high)) & (not outcome.levels)
    # Of two outcomes, the rarer is the one that people ask about: the customer who left, the patient who died.
    usual_level = (outcome.values == np.nanmedian(outcome.values)) & (len(outcome.levels) == 2)
    rows = np.lexsort([extreme | usual_level, gaps])[:_ROWS_TRIED]
    first_rows = replace(table, frame=table.frame.iloc[rows])

    def moved(row: int) -> float:
        evidence = row_evidence(first_rows, model.order, row)
        with suppress(InputError, NotIdentified):
            do = {cause: another_value(model.columns[cause], evidence)} if cause else {}
            noise = abduct(model, evidence, _DRAWS_TRIED)
            change = supposed_world(model, noise, intervention(model, do), target)[target] - noise.actual[target]
            return float(np.abs(change).mean())
        return 0.0

    moves = np.array([moved(row) for row in range(len(rows))])
    usual = np.median(moves[moves > 0]) if moves.any() else 0.0
    return int(rows[np.argmax(moves >= 0.8 * usual)])


def row_evidence(table: Table, names: Sequence[str], row: int) -> dict[str, Value]:
    columns = [table.column(name) for name in names]
    return {
        column.name: own_spelling(column, column.values[row]) for column in columns if not np.isnan(column.values[row])
    }


def sample_unit(model: Model) -> dict[str, Value]:
    """One of a typed model's own units, rounded. A variable without noise is left out: rounding would contradict it."""
    noisy = [name for name in model.order if model.mechanisms[name].draw(np.random.default_rng(0), 1).size]
    unit = {}
    for name in noisy:
        column = model.columns[name]
        value = column.values[0]
        repeats = np.sum(column.values == value) > 1
        unit[name] = own_spelling(column, value if repeats else on_step(value, round_size(np.std(column.values) / 100)))
    return unit


def can_take(column: Column, value: Value) -> bool:
    try:
        encoded(column, value)
    except InputError:
        return False
    return True


def _starting_point(column: Column, evidence: dict[str, Value]) -> float:
    """The unit's own value, or the middle of the data where that is not known."""
    known = evidence.get(column.name)
    if known is not None and can_take(column, known):
        return bounds_of(column, known)[0]
    return float(np.nanquantile(column.values, 0.5, method="lower"))


def own_level(column: Column, evidence: dict[str, Value]) -> Value:
    return column.levels[int(_starting_point(column, evidence))]


def another_value(column: Column, evidence: dict[str, Value], deviations: float = 1.0) -> Value:
    """The commonest other level, or a round number about this far up (or down, at the top of the data)."""
    start, values = _starting_point(column, evidence), column.values[~np.isnan(column.values)]
    if column.levels:
        counts = np.bincount(values.astype(int), minlength=len(column.levels)) + 1
        counts[int(start)] = 0
        return column.levels[int(counts.argmax())]
    size = round_size(deviations * values.std() or 1.0)
    whole = column.kind == "count" or all_whole(values)
    size = max(size, 1.0) if whole else size
    value = start + size if start + size <= np.quantile(values, 0.99) or start - size < values.min() else start - size
    if np.mean(np.abs(values - value) <= size / 4) < _FEWEST_NEAR:
        quartiles = np.quantile(values, [0.25, 0.75], method="nearest")
        farther = quartiles[np.argmax(np.abs(quartiles - start))]
        return own_spelling(column, farther if np.ptp(quartiles) else values.max())
    return own_spelling(column, on_step(value, max(round_size(size / 10), 1.0 if whole else 0.0)))


def default_goal(column: Column, evidence: dict[str, Value]) -> Value:
    value = another_value(column, evidence, 0.3)
    if column.levels:
        return value
    sign = "≥" if encoded(column, value) > _starting_point(column, evidence) else "≤"
    return f"{sign} {value if isinstance(value, str) else format(value, '.12g')}"
