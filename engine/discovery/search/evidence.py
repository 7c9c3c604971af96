"""The fitted curve of one edge of any graph, and what the data say about that edge."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...basics import DEFAULT_SEED, NORMAL_95, Floats, Integers
from ...errors import InputError
from ...graph.dag import Graph
from ...stats.additive import AdditiveRegression
from ...stats.ranks import by_frequency
from ...stats.rows import complete_rows, take
from ...stats.threads import one_thread
from ...stats.units import standard_error, with_units
from ...table.column import Column
from ...table.table import Data, Table, as_table
from .. import tuning
from .batches import Batch, batch_of
from .local_score import as_bits, fewest_rows
from .problem import MOST_ROWS
from .scores import Scores

_CURVE_SIZE = 14
_CURVE_POINTS = 60
_SHOWN_ROWS = 500


@dataclass(frozen=True, eq=False)
class EdgeEvidence:
    cause: str
    effect: str
    #: The effect's other parents.
    given: tuple[str, ...]
    rows_used: int
    #: Of "the cause tells nothing about the effect, given the others".
    p_value: float
    #: The share of the effect's remaining variation that the cause accounts for (Cox and Snell's R²).
    strength: float
    #: The log evidence for keeping the edge. The search keeps it above zero.
    support: float
    #: The log evidence for this direction over the reverse. None where the reverse cannot be judged or is a cycle.
    direction: float | None
    #: Columns x, series, fitted, low and high (95%), with the other parents at their average.
    curve: pd.DataFrame
    #: Columns x and y, less the other parents' part. Empty where the curve shows the shares of levels.
    points: pd.DataFrame


@one_thread()
def edge_evidence(data: Data, graph: Graph, cause: str, effect: str, seed: int = DEFAULT_SEED) -> EdgeEvidence:
    """What the data say about one edge.

    Args:
        data: The table.
        graph: Any graph that has the edge. It supplies the other causes.
        cause, effect: The ends of the edge.
        seed: Picks the rows and breaks ties.

    Returns:
        Its fitted curve, its p-value and strength, and the log evidence for keeping it and for its direction.
    """
    table, cause, effect = as_table(data), str(cause), str(effect)
    if (cause, effect) not in graph.edges:
        raise InputError(f"The graph has no edge “{cause}” → “{effect}”.")
    given = tuple(name for name in graph.parents(effect) if name != cause)
    family = [effect, cause, *given]
    columns = _sampled(table, family, seed)
    rows = len(columns[0].values)
    if rows < (fewest := fewest_rows(len(given) + 1)):
        raise InputError(f"Only {rows} rows have “{effect}” and all its causes, and it takes at least {fewest}.")
    for column in columns[:2]:
        if np.ptp(column.values) == 0:
            raise InputError(f"“{column.name}” has the same value in every row that has “{effect}” and its causes.")
    scores = Scores(columns, 0.0, seed, choices=len(graph.nodes))
    others = as_bits(range(2, len(family)))
    kept, dropped = scores.local_score(0, others | 0b10), scores.local_score(0, others)
    curve, points, p_value = _curve(columns)
    support = kept.score - dropped.score
    return EdgeEvidence(
        cause=cause,
        effect=effect,
        given=given,
        rows_used=rows,
        # One over a Bayes factor is a cautious p-value, and sees effects on the spread or in products too.
        p_value=min(1.0, 2 * p_value, 2 * float(np.exp(-max(support, 0)))),
        strength=float(max(0, -np.expm1(-2 * np.mean(kept.logs - dropped.logs)))),
        support=support,
        direction=_direction(table, graph, (cause, effect), seed),
        curve=curve,
        points=points,
    )


def _sampled(table: Table, names: Sequence[str], seed: int, batch: Batch | None = None) -> list[Column]:
    columns = [batch if batch and name == batch.name else table.column(name) for name in names]
    return take(complete_rows(with_units(table, columns), seed), slice(MOST_ROWS))


def _direction(table: Table, graph: Graph, edge: tuple[str, str], seed: int) -> float | None:
    """Each way round, both ends may also take each other's parents, so that only the direction is on trial."""
    cause, effect = edge
    batch = batch_of(table, graph.knowledge) if table.roles.batch else None
    if effect in graph.without_edges([edge]).descendants(cause) or (batch and batch.name in edge):
        return None
    causes = {*graph.parents(cause), *graph.parents(effect), *([batch.name] if batch else [])} - {cause}
    names = [cause, effect, *sorted(causes & table.kinds.keys())]
    columns = _sampled(table, names, seed, batch)
    if len(columns[0].values) < fewest_rows(len(names)):
        return None
    scores, everything = Scores(columns, 0.0, seed, choices=len(graph.nodes)), as_bits(range(2, len(names)))
    own = [as_bits(names.index(name) for name in graph.parents(end) if name in names[2:]) for end in edge]

    def score(first: int, second: int) -> float:
        return sum(
            max(scores.local_score(end, parents | extra).score for parents in (own[end], everything))
            for end, extra in ((first, 0), (second, 1 << first))
        )

    return score(0, 1) - score(1, 0)


def _curve(columns: Sequence[Column]) -> tuple[pd.DataFrame, pd.DataFrame, float]:
    """The curve and its points, from additive regressions, and the p-value of "the curve is flat"."""
    effect, cause, *_ = columns
    shares = effect.kind in ("binary", "nominal") or effect.has_text_levels
    series = _level_indicators(effect) if shares else {effect.name: effect.amounts(effect.values)}
    grid = np.unique(cause.values)
    if not cause.levels and len(grid) > _CURVE_POINTS:
        grid = np.unique(np.quantile(cause.values, np.linspace(0.005, 0.995, _CURVE_POINTS)))
    parents = [column.name for column in columns[1:]]
    curves, p_values = [], []
    for label, values in series.items():
        regression = AdditiveRegression(
            [Column(effect.name, "continuous", values, units=effect.units), *columns[1:]], _CURVE_SIZE
        )
        fitted = values.mean() + regression.term(effect.name, parents, cause.name, grid)
        margin = NORMAL_95 * _standard_errors(regression, effect.name, parents, grid, effect.units)
        bands = {"fitted": fitted, "low": fitted - margin, "high": fitted + margin}
        bands = {name: np.clip(band, 0, 1) if shares else band for name, band in bands.items()}
        curves.append(pd.DataFrame({"x": cause.decode(grid), "series": label, **bands}))
        p_values.append(regression.term_p_values(effect.name, parents)[cause.name])
    partial = regression.residuals(effect.name, parents) + regression.term(
        effect.name, parents, cause.name, cause.values
    )
    points = pd.DataFrame({"x": cause.decode(cause.values), "y": values.mean() + partial})
    return pd.concat(curves, ignore_index=True), points[: 0 if shares else _SHOWN_ROWS], min(p_values) * len(p_values)


def _level_indicators(column: Column) -> dict[str, Floats]:
    """For the commonest levels; of two, for the second only."""
    levels = np.unique(column.values[by_frequency(column.values, tuning.MOST_LEVELS + 1) < tuning.MOST_LEVELS])
    shown = levels[1:] if len(levels) == 2 else levels
    return {str(column.levels[int(level)]): (column.values == level).astype(float) for level in shown}


def _standard_errors(
    regression: AdditiveRegression, child: str, parents: Sequence[str], at: Floats, units: Integers | None
) -> Floats:
    """Of the child's mean plus the first parent's curve."""
    basis = regression.bases[parents[0]]
    start = sum(regression.bases[name].size for name in parents if name < parents[0])
    own = slice(start, start + basis.size)
    fit = regression.fit(child, parents)
    covariance, curves = fit.variance * fit.inverse[own, own], basis(at)
    of_curve = np.sum(curves @ covariance * curves, axis=1) * regression.design_effects(child, parents)[parents[0]]
    residuals = regression.residuals(child, parents)
    return np.sqrt(of_curve + standard_error(residuals / regression.rows, units)[0] ** 2)
