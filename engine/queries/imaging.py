"""Lewis's imaging: every row hands its share of the population to the closest rows where the supposition holds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..basics import DEFAULT_SEED, Floats, Integers, Progress, no_progress
from ..estimation.duration import refuse_duration
from ..estimation.outcome import Outcome
from ..graph.dag import Graph
from ..stats.blocks import blocks
from ..stats.rows import shuffled_rows
from ..stats.units import unit_sums, units_of
from ..table.table import Data, as_table
from .similarity import (
    DEFAULT_BAND,
    Likeness,
    Supposition,
    as_rows,
    comparison_columns,
    holding,
    no_such_rows,
    suppositions,
)

_MOST_GIVERS, _MOST_TAKERS, _GIVERS_AT_ONCE = 2_000, 4_000, 100


@dataclass(frozen=True, eq=False)
class Imaging:
    #: The outcome's average after imaging, with a rough standard error.
    mean: float
    standard_error: float
    #: Its average among the rows where the supposition holds, and among all rows.
    conditioned: float
    actual: float
    #: Each row's share of the population after imaging, with the table's index.
    shares: pd.Series
    suppositions: tuple[Supposition, ...]
    columns: tuple[str, ...]
    outcome: Outcome
    rows_used: int
    cautions: tuple[str, ...]
    notes: tuple[str, ...]


def imaging(
    data: Data,
    graph: Graph,
    do: Mapping[str, Any],
    target: str,
    *,
    columns: Sequence[str] | None = None,
    band: float = DEFAULT_BAND,
    level: Any = None,
    seed: int = DEFAULT_SEED,
    progress: Progress = no_progress,
) -> Imaging:
    """Move each row's share of the population to the closest rows where the supposition holds. Ties share equally.

    Args:
        data: The table.
        graph: Says which columns are fair to compare on.
        do: The supposed values, by name.
        target: The outcome.
        columns: The columns to compare rows on. By default the graph chooses them.
        band: A number counts as supposed within this many standard deviations of its value.
        level: The level whose chance is measured, for an outcome with levels. By default the last.
        seed: Picks the rows of a large table.
        progress: Called with the share that is done. It may raise, to cancel.

    Returns:
        The outcome's mean after imaging, beside its conditional and its actual mean, and each row's new share.
    """
    refuse_duration(target, "Imaging")
    table = as_table(data)
    outcome_column = table.column(target)
    outcome, supposed = Outcome.of(outcome_column, level), suppositions(table, do, band)
    names, cautions = comparison_columns(graph, [one.name for one in supposed], outcome.name, columns)
    compared = [table.column(name) for name in names]
    likeness, rows = Likeness(compared), as_rows(compared, len(table.frame))
    order = shuffled_rows([outcome_column, *compared, *(table.column(one.name) for one in supposed)], seed)
    weights, units = table.weights(), units_of(table)
    weights = np.ones(len(rows)) if weights is None else weights
    order = order[~np.isnan(rows[order]).any(axis=1) & ~np.isnan((outcome_column.values + weights)[order])]
    weights = weights / weights[order].sum()
    holds = holding(table, supposed)[order]
    if not holds.any():
        raise no_such_rows(supposed, outcome.name)

    givers, giver_kinds, giver_of = _kinds(rows, order[~holds], _MOST_GIVERS)
    takers, taker_kinds, taker_of = _kinds(rows, order[holds], _MOST_TAKERS)
    given, taker_counts = np.bincount(giver_of, weights[givers]), np.bincount(taker_of, weights[takers])
    received = np.zeros(len(taker_kinds))
    for block in blocks(len(giver_kinds), _GIVERS_AT_ONCE):
        progress(block.start / len(giver_kinds))
        similarity = likeness.similarity(giver_kinds[block], taker_kinds)
        closest = similarity >= similarity.max(axis=1, keepdims=True) - 1e-12
        received += given[block] / (closest @ taker_counts) @ closest
    shares = np.zeros(len(rows))
    shares[order[holds]] = weights[order[holds]]
    shares[takers] += received[taker_of] * weights[takers] * weights[order[~holds]].sum() / (given.sum() or 1)

    scores = outcome.scores(outcome_column.values[order])
    mean = float(shares[order] @ scores)
    errors = shares[order] * (scores - mean)
    sampled = f"Shares were handed over from {len(givers):,} rows to {len(takers):,}, drawn at random."
    return Imaging(
        mean,
        float(np.linalg.norm(errors if units is None else unit_sums(errors, units[order]))),
        float(np.average(scores[holds], weights=weights[order[holds]])),
        float(weights[order] @ scores),
        pd.Series(shares, table.frame.index),
        supposed,
        names,
        outcome,
        len(order),
        tuple(cautions),
        (sampled,) * (len(givers) + len(takers) < len(order)),
    )


def _kinds(rows: Floats, positions: Integers, most: int) -> tuple[Integers, Floats, Integers]:
    """These positions, cut short once they hold `most` distinct rows; those rows; and which each position is."""
    keys = pd.util.hash_pandas_object(pd.DataFrame(np.column_stack([0 * positions, rows[positions]])), index=False)
    kind = pd.factorize(keys)[0]
    kept = np.maximum.accumulate(kind) < most
    return positions[kept], rows[positions[np.unique(kind[kept], return_index=True)[1]]], kind[kept]
