"""How strongly each pair of columns goes together, in any shape: the maximal correlation (Rényi 1959)."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from ..basics import DEFAULT_SEED, Floats, Progress, no_progress
from ..errors import InputError
from ..stats.rows import shuffled_rows, take
from ..stats.tensor import span
from ..stats.units import resemblance, typical_size, with_units
from ..table.column import Column
from ..table.table import Data, as_table

MOST_COLUMNS, MOST_ROWS = 40, 5_000
_DEGREE, _MOST_LEVELS, _FEWEST_ROWS = 4, 12, 8
#: A strength is bent when it is this far above what a steady rise or fall explains.
_BENT_BY = 0.15


@dataclass(frozen=True, eq=False)
class DependenceMap:
    #: From 0 to 1, less what chance alone gives; NaN where two columns share too few rows.
    strength: pd.DataFrame
    #: Pairs whose dependence an ordinary correlation would mostly miss.
    bent: tuple[tuple[str, str], ...]
    rows_used: int
    rows: int
    columns: int


def dependence_map(data: Data, seed: int = DEFAULT_SEED, *, progress: Progress = no_progress) -> DependenceMap:
    """How strongly each pair of the first 40 columns in use goes together, on the rows that have both.

    Args:
        data: The table.
        seed: Picks 5,000 rows of a larger table.
        progress: Called with the share done.

    Returns:
        A matrix of strengths from 0 to 1, and the pairs that an ordinary correlation would miss.
    """
    table = as_table(data)
    names = table.variables[:MOST_COLUMNS]
    if len(names) < 2:
        raise InputError("A dependence map needs at least two columns in use.")
    columns = with_units(table, [table.column(name) for name in names])
    if len(table.frame) > MOST_ROWS:
        columns = take(columns, shuffled_rows(columns, seed)[:MOST_ROWS])
    curves = [_curves(column) for column in columns]
    # Chance goes further in columns whose rows are alike within units.
    units, alike, others = columns[0].units, np.zeros(len(names)), 0.0
    if units is not None:
        alike = np.array(
            [max((resemblance(curve, units) for curve in np.nan_to_num(own.T)), default=0) for own in curves]
        )
        others = typical_size(units) - 1
    strength, bent = np.eye(len(names)), []
    for i, j in combinations(range(len(names)), 2):
        progress(1 - (1 - i / len(names)) ** 2)
        shared = ~np.isnan(columns[i].values) & ~np.isnan(columns[j].values)
        strength[i, j] = strength[j, i] = _maximal_correlation(
            curves[i][shared], curves[j][shared], 1 + others * alike[i] * alike[j]
        )
        if strength[i, j] > 2 * _BENT_BY and "nominal" not in (columns[i].kind, columns[j].kind):
            steady = abs(np.corrcoef(curves[i][shared, 0], curves[j][shared, 0])[0, 1])
            bent += [(names[i], names[j])] if strength[i, j] > max(steady + _BENT_BY, 1.5 * steady) else []
    frame = pd.DataFrame(strength, list(names), list(names))
    return DependenceMap(frame, tuple(bent), len(columns[0].values), len(table.frame), len(table.variables))


def _curves(column: Column) -> Floats:
    """Powers of the rank, which no outlier can sway, or indicators of the commonest levels."""
    values = pd.Series(column.values)
    if column.kind == "nominal":
        counts = values.value_counts().sort_index().nlargest(_MOST_LEVELS)
        return (column.values[:, None] == counts.index[counts >= min(5, counts.max())].to_numpy()).astype(float)
    degree = int(np.clip(values.count() // 15, 1, _DEGREE))
    return (2 * values.rank(pct=True).to_numpy()[:, None] - 1) ** np.arange(1, degree + 1)


def _maximal_correlation(first: Floats, second: Floats, design_effect: float) -> float:
    rows = len(first)
    if rows < _FEWEST_ROWS:
        return np.nan
    first, second = span(first - first.mean(axis=0)), span(second - second.mean(axis=0))
    if not first.size or not second.size:
        return 0.0
    # About the largest squared correlation that these many curves reach on unrelated columns.
    chance = min((np.sqrt(first.shape[1]) + np.sqrt(second.shape[1])) ** 2 * design_effect / rows, 0.99)
    return float(np.sqrt(np.clip((np.linalg.norm(first.T @ second, 2) ** 2 - chance) / (1 - chance), 0, 1)))
