"""Lewis's answer to a what-if: look at the rows most like the unit among those where the supposition holds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from ..basics import Floats, Integers
from ..errors import InputError
from ..estimation.duration import refuse_duration
from ..estimation.outcome import Outcome
from ..graph.dag import Graph
from ..model.evidence import Evidence, bounds_of, known_values
from ..phrasing import listing, quoted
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

_FEWEST = 10


@dataclass(frozen=True, eq=False)
class Neighbourhood:
    #: Positions in the table, closest first, with their similarity and the outcome's encoded value.
    rows: Integers
    similarity: Floats
    values: Floats
    mean: float
    standard_error: float
    #: How many rows made the supposition true.
    candidates: int
    any_close: bool

    @property
    def weights(self) -> Floats:
        return _weights(self.similarity)

    @property
    def margin(self) -> float:
        """Student's, since there may be few rows."""
        return float(stdtrit(len(self.rows) - 1, 0.975)) * self.standard_error if len(self.rows) > 1 else np.inf


@dataclass(frozen=True, eq=False)
class ClosestWorlds:
    #: The closest rows, with the table's index and a last column, "similarity".
    neighbours: pd.DataFrame
    supposed: Neighbourhood
    #: The closest worlds at the unit's actual values, where those are known and other rows share them.
    actual: Neighbourhood | None
    suppositions: tuple[Supposition, ...]
    columns: tuple[str, ...]
    outcome: Outcome
    cautions: tuple[str, ...]

    @property
    def mean(self) -> float:
        """The outcome's average among the neighbours, weighted by similarity; for a category, its share."""
        return self.supposed.mean

    @property
    def change(self) -> float | None:
        """Neighbours do not share the unit's noise, so this, and not `mean`, compares with Pearl's answer."""
        return None if self.actual is None else self.supposed.mean - self.actual.mean

    @property
    def change_margin(self) -> float:
        """For 95%. It is infinite unless there are at least two rows on each side."""
        return float(np.hypot(self.supposed.margin, self.actual.margin if self.actual else np.inf))

    def disagrees_with(self, change: float, margin: float = 0.0) -> bool:
        """Whether another method's change, with its 95% margin, is farther from this one than chance explains."""
        return self.change is not None and abs(change - self.change) > np.hypot(self.change_margin, margin) + 1e-9


def closest_worlds(
    data: Data,
    graph: Graph,
    unit: Evidence,
    do: Mapping[str, Any],
    target: str,
    *,
    columns: Sequence[str] | None = None,
    k: int | None = None,
    band: float = DEFAULT_BAND,
    level: Any = None,
) -> ClosestWorlds:
    """Answer a what-if from the rows most like the unit among those where the supposition holds.

    Args:
        data: The table.
        graph: Says which columns are fair to compare on.
        unit: What is known of the unit: a row, or values and ranges by name.
        do: The supposed values, by name.
        target: The outcome.
        columns: The columns to compare rows on. By default the graph chooses them.
        k: How many rows: by default 1% of the table, and at least 10. All that tie with the last are kept.
        band: A number counts as supposed within this many standard deviations of its value.
        level: The level whose chance is measured, for an outcome with levels. By default the last.

    Returns:
        The neighbours, their mean outcome, and its `change` from the neighbours at the unit's actual values.
    """
    refuse_duration(target, "A search for closest worlds")
    table = as_table(data)
    k = max(_FEWEST, len(table.frame) // 100) if k is None else k
    if not isinstance(k, int | np.integer) or k < 1:
        raise InputError(f"The number of closest rows must be a whole number from 1 up, not {k!r}.")
    outcome_column = table.column(target)
    outcome, supposed = Outcome.of(outcome_column, level), suppositions(table, do, band)
    changed = [one.name for one in supposed]
    wanted, cautions = comparison_columns(graph, changed, outcome.name, columns)

    known = known_values(unit)
    spans = {name: bounds_of(table.column(name), known[name]) for name in (*wanted, *changed, target) if name in known}
    exact = {name: low for name, (low, high) in spans.items() if low == high}
    if unknown := [name for name in wanted if name not in exact]:
        cautions.append(f"Rows were not compared on {quoted(unknown)}, which the unit lacks, so they may differ there.")
    compared = [table.column(name) for name in wanted if name in exact]
    likeness, rows = Likeness(compared), as_rows(compared, len(table.frame))
    point = np.array([exact[column.name] for column in compared])
    usable = ~np.isnan(rows).any(axis=1) & ~np.isnan(outcome_column.values)

    def nearest(candidates: Integers) -> Neighbourhood:
        (similarity,) = likeness.similarity(point[None], rows[candidates])
        order = np.argsort(-similarity, kind="stable")
        order = order[similarity[order] >= similarity[order[:k][-1]] - 1e-12]
        chosen, weights = candidates[order], _weights(similarity[order])
        values = outcome_column.values[chosen]
        mean, error = _weighted_mean(outcome.scores(values), weights, outcome.is_chance)
        close = bool(likeness.really_close(point, rows[chosen]).any())
        return Neighbourhood(chosen, similarity[order], values, mean, error, len(candidates), close)

    candidates = np.flatnonzero(usable & holding(table, supposed))
    if len(candidates) == 0:
        raise no_such_rows(supposed, outcome.name)
    closest, actual = nearest(candidates), None
    if all(name in exact for name in changed):
        same = usable & holding(table, suppositions(table, {name: known[name] for name in changed}, band))
        # The unit's own row would bring its noise into one side of the comparison only.
        itself = np.flatnonzero(same & (rows == point).all(axis=1) & (outcome_column.values == exact.get(target)))
        same[itself[:1]] = False
        actual = nearest(np.flatnonzero(same)) if same.any() else None

    if not closest.any_close:
        cautions.append(f"None of the rows in which {listing(map(str, supposed))} is really close to this unit.")
    if len(candidates) < _FEWEST:
        cautions.append(f"The supposition holds in only {len(candidates)} of the rows, so this is rough.")
    neighbours = table.frame.iloc[closest.rows].copy()
    if "similarity" in neighbours:
        neighbours = neighbours.rename(columns=lambda name: f"{name}_" if name.startswith("similarity") else name)
    return ClosestWorlds(
        neighbours.assign(similarity=closest.similarity),
        closest,
        actual,
        supposed,
        tuple(column.name for column in compared),
        outcome,
        tuple(cautions),
    )


def _weights(similarity: Floats) -> Floats:
    return similarity / similarity.sum() if similarity.any() else np.full(len(similarity), 1 / len(similarity))


def _weighted_mean(scores: Floats, weights: Floats, is_chance: bool) -> tuple[float, float]:
    """With its standard error."""
    mean, effective = float(weights @ scores), 1 / float(weights @ weights)
    if is_chance:  # Agresti and Coull's, which is not zero when all the neighbours agree
        share = (mean * effective + 2) / (effective + 4)
        return mean, float(np.sqrt(share * (1 - share) / (effective + 4)))
    return mean, float(np.sqrt(weights @ (scores - mean) ** 2 / (effective - 1))) if effective > 1.001 else np.inf
