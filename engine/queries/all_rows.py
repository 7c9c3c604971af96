"""The counterfactual of every row of a table."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..basics import DEFAULT_SEED, Floats, Progress, no_progress
from ..model.abduction import abduct_rows, solves_equations
from ..model.continuous import Continuous
from ..model.evidence import encoded
from ..model.model import Model
from ..stats.rows import shuffled_rows
from ..table.column import Column, all_whole, moments
from ..table.table import Data, plain_table
from .counterfactual import intervention, supposed_world

_DRAWS_IN_ALL, _DRAWS_AT_ONCE = 4_000_000, 100_000
#: Each row's draws are stratified and keep their weights, so these are worth several times as many plain ones.
_DRAWS_PER_ROW, _FEWEST_DRAWS = 128, 10


def counterfactual_rows(
    model: Model,
    data: Data,
    do: Mapping[str, Any],
    *,
    target: str | None = None,
    seed: int = DEFAULT_SEED,
    progress: Progress = no_progress,
) -> pd.DataFrame:
    """The counterfactual of every row. Missing values are filled as for any partial evidence.

    Args:
        model: From `fit` or `parse_model`.
        data: The rows, which need not be those that the model was fitted on.
        do: The change: by name, a value or a `Relative`.
        target: The variable that must be answered, or else all. Others are withheld if a hidden cause obscures them.
        seed: Sets the draws.
        progress: Called with the share that is done. It may raise, to cancel.

    Returns:
        Each row's own values, then what the change would make of each variable downstream of it. A number is the
        average of the row's draws, with their standard deviation. A category is the likeliest, with its chance. A row
        that the model finds impossible is left blank.
    """
    table = plain_table(data)
    changes = intervention(model, do)
    columns = [table.column(name) for name in model.order]
    values = np.array([_recoded(column, model.columns[column.name]) for column in columns])
    moving = [name for name in model.order if name in model.graph.descendants(do) or name in do]
    sampled = any(not _invertible(model, name) for name in moving if name not in do)
    draws = int(np.clip(_DRAWS_IN_ALL // max(values.shape[1], 1), _FEWEST_DRAWS, _DRAWS_PER_ROW))
    results = {name: np.full((2, values.shape[1]), np.nan) for name in moving}

    order = shuffled_rows(columns, seed)
    missing = np.isnan(values.T[order])
    alike = (
        missing if solves_equations(model, model.order) else np.column_stack([missing.any(axis=1), missing.all(axis=1)])
    )
    done = 0
    for positions in pd.DataFrame(alike).groupby(list(range(alike.shape[1]))).indices.values():
        lacking = missing[positions[0]]
        tried = _DRAWS_PER_ROW if lacking.any() else draws if sampled else 1
        parts = 0 if lacking.all() else -(-len(positions) * tried // _DRAWS_AT_ONCE)
        for rows in np.array_split(order[positions], parts) if parts else ():
            known = dict(zip(model.order, values[:, rows], strict=True))
            noise, weights, possible = abduct_rows(model, known, tried, seed + done)
            world = supposed_world(model, noise, changes, target) if len(possible) else {}
            for name in results.keys() & world:
                results[name][:, rows[possible]] = _summary(
                    model.columns[name], world[name].reshape(-1, tried), weights
                )
            done += len(rows)
            progress(done / values.shape[1])

    added = {}
    for name, (centre, doubt) in results.items():
        column = model.columns[name]
        added[f"{name} (what if)"] = column.decode(centre) if column.origin is None else _dates(column, centre)
        if np.any(doubt < 1 if column.levels else doubt > 1e-9 * np.abs(centre)):
            added[f"{name} ({'chance of that' if column.levels else 'sd'})"] = pd.Series(doubt)
    return pd.concat([table.frame[list(model.order)], pd.DataFrame(added).set_axis(table.frame.index)], axis=1)


def _dates(column: Column, days: Floats) -> pd.Series:
    return pd.Series(moments(column.origin, days.round() if all_whole(column.values) else days))


def _invertible(model: Model, name: str) -> bool:
    mechanism = model.mechanisms[name]
    return isinstance(mechanism, Continuous) and not mechanism.whole and np.isinf(mechanism.floor)


def _recoded(column: Column, fitted: Column) -> Floats:
    """The table need not be the one that the model was fitted on, so its levels and its first date may differ."""
    if column.origin is not None and fitted.origin is not None:
        return column.values + fitted.encode(column.origin)
    if not column.levels and not fitted.levels:
        return column.values
    codes, distinct = pd.factorize(column.decode(column.values))
    return np.array([*(encoded(fitted, value) for value in distinct), np.nan])[codes]


def _summary(column: Column, draws: Floats, weights: Floats) -> tuple[Floats, Floats]:
    weights = weights / weights.sum(axis=1, keepdims=True)
    if not column.levels:
        # From the first draw, so that draws which agree give exactly their value.
        offsets = draws - draws[:, :1]
        mean = np.vecdot(offsets, weights)
        return draws[:, 0] + mean, np.sqrt(np.vecdot((offsets - mean[:, None]) ** 2, weights))
    shares = np.array([np.vecdot(draws == level, weights) for level in range(len(column.levels))])
    return shares.argmax(axis=0), shares.max(axis=0).round(12)
