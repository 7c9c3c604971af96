"""How alike two rows are, and which rows make a supposition true: the ground of Lewis's closest worlds."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from ..basics import Floats, Mask
from ..errors import InputError, NotIdentified
from ..estimation.outcome import Outcome
from ..graph.dag import Graph
from ..graph.identification import identify
from ..model.evidence import encoded
from ..phrasing import cell, listing, number
from ..stats.additive import AdditiveRegression
from ..stats.rows import complete_rows, take
from ..table.column import Column
from ..table.table import Table
from .unit_doubt import graph_cautions

#: The half-width of the band around a supposed number, in standard deviations of its column.
DEFAULT_BAND = 0.25
_LOG_FLOOR = np.log(0.01)
_ROWS_FOR_RANKING = 20_000


@dataclass(frozen=True)
class Supposition:
    name: str
    value: Any
    #: In the column's own units; 0 for a level.
    band: float
    is_date: bool = False

    def __str__(self) -> str:
        within = f"within {number(self.band)}{' days' * self.is_date} of " if self.band else ""
        return f"{self.name} is {within}{cell(self.value)}"


def _spread(column: Column) -> float:
    present = column.values[~np.isnan(column.values)]
    return float(present.std()) if len(present) else 0.0


def suppositions(table: Table, values: Mapping[str, Any], band: float) -> tuple[Supposition, ...]:
    if not 0 <= band < np.inf:
        raise InputError(f"The band is a number of standard deviations, from 0 up, so it cannot be {band!r}.")

    def width(column: Column) -> float:
        full = 0.0 if column.levels else band * _spread(column)
        return float(np.floor(full)) if column.kind == "count" else full

    columns = ((table.column(name), value) for name, value in values.items())
    return tuple(Supposition(column.name, value, width(column), column.origin is not None) for column, value in columns)


def holding(table: Table, supposed: Sequence[Supposition]) -> Mask:
    holds = np.ones(len(table.frame), bool)
    for one in supposed:
        column = table.column(one.name)
        holds &= np.abs(column.values - encoded(column, one.value)) <= one.band
    return holds


class NoSuchRows(InputError):
    """The question is sound, but the data has no world in which the supposition holds."""


def no_such_rows(supposed: Sequence[Supposition], target: str) -> NoSuchRows:
    advice = "Widen the band, or suppose" if any(one.band for one in supposed) else "Suppose"
    return NoSuchRows(
        f"No row in which {listing(map(str, supposed))} has “{target}” and the columns to compare. "
        f"{advice} something nearer the data."
    )


def comparison_columns(
    graph: Graph, changed: Collection[str], target: str, chosen: Sequence[str] | None
) -> tuple[tuple[str, ...], list[str]]:
    """The chosen columns, with a caution if they leave a bias, or else the default ones."""
    if not changed:
        raise InputError("Suppose a value for at least one variable.")
    if target in changed:
        raise InputError(f"“{target}” is the outcome, so it cannot also be what is supposed.")
    found, doubts = identify(graph, list(changed), target), graph_cautions(graph, [target])
    if chosen is not None:
        columns = tuple(dict.fromkeys(map(str, [chosen] if isinstance(chosen, str) else chosen)))
        if clash := sorted({*changed, target}.intersection(columns)):
            raise InputError(f"Rows cannot be compared on “{clash[0]}”, which is supposed or is the outcome.")
        check = found.adjustment.check([name for name in columns if name in graph.nodes])
        return columns, [*doubts, *(f"These columns can mislead. {problem.sentence}" for problem in check.problems[:1])]
    if found.optimal_set is None:
        raise NotIdentified(
            f"Because of a hidden common cause, no set of columns makes rows that differ in {listing(changed)} "
            f"comparable in “{target}”. Measure that cause and add it to the graph."
        )
    wider = found.optimal_set | set(graph.parents(target)).difference(changed, graph.descendants(changed))
    return tuple(sorted(wider if found.adjustment.check(wider).valid else found.optimal_set)), doubts


def most_related(table: Table, graph: Graph, changed: Collection[str], outcome: Outcome, count: int) -> tuple[str, ...]:
    """Of the variables that the change cannot affect, those that alone explain most of the outcome."""
    target = table.column(outcome.name)

    def explained(name: str) -> float:
        cause, effect = take(complete_rows([table.column(name), target]), slice(_ROWS_FOR_RANKING))
        if len(effect.values) < 3:
            return 0.0
        regression = AdditiveRegression([cause, Column(effect.name, "continuous", outcome.scores(effect.values))])
        return 1 - regression.variance(effect.name, [name]) / max(regression.variance(effect.name, []), 1e-300)

    candidates = sorted(set(graph.nodes).difference(changed, graph.descendants(changed), [outcome.name]))
    return tuple(sorted(candidates, key=explained, reverse=True)[:count])


class Likeness:
    """Rows are arrays with one encoded value per column."""

    def __init__(self, columns: Sequence[Column]) -> None:
        self._discrete = np.array([bool(column.levels) for column in columns], bool)
        self._spreads = np.array([_spread(column) or 1.0 for column in columns if not column.levels])
        self._levelled, self._numeric = int(self._discrete.sum()), len(self._spreads)

    def _compared(self, units: Floats, rows: Floats) -> tuple[Floats, Floats]:
        """The number of matching discrete columns, and the standardised distance in the others."""
        matches = np.zeros((len(units), len(rows)))
        for place in np.flatnonzero(self._discrete):
            matches += units[:, place, None] == rows[:, place]
        return matches, cdist(units[:, ~self._discrete] / self._spreads, rows[:, ~self._discrete] / self._spreads)

    def similarity(self, units: Floats, rows: Floats) -> Floats:
        """From 0 to 1, one row per unit."""
        matches, distance = self._compared(units, rows)
        if len(self._discrete) == 0:
            return np.ones(matches.shape)
        # With one indicator per level, each row has a one per column, so the union is twice that less the matches.
        jaccard = matches / np.maximum(2 * self._levelled - matches, 1)
        logs = np.log(jaccard, out=np.full(jaccard.shape, -np.inf), where=jaccard > 0)
        return (self._levelled * _lifted(logs) + self._numeric * _lifted(-distance)) / len(self._discrete)

    def really_close(self, unit: Floats, rows: Floats) -> Mask:
        """Judged without the lift. The nearest of many rows gets farther with each column, and so does the limit."""
        (matches,), (distance,) = self._compared(unit[None], rows)
        return (matches >= 2 / 3 * self._levelled) & (distance <= 0.5 * self._numeric**0.75)


def _lifted(logs: Floats) -> Floats:
    """Similarities, raised to the power that brings the smallest non-zero one up to 0.01."""
    smallest = np.min(logs, axis=1, keepdims=True, initial=_LOG_FLOOR, where=np.isfinite(logs))
    return np.exp(logs * _LOG_FLOOR / smallest)


def as_rows(columns: Sequence[Column], rows: int) -> Floats:
    return np.column_stack([np.zeros((rows, 0)), *(column.values for column in columns)])
