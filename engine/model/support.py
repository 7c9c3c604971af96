"""Where the data is: which combinations of several variables' values it has seen."""

from collections.abc import Mapping, Sequence

import numpy as np

from ..basics import Floats
from ..table.column import Column
from .roots import commonest_levels

_ROWS, _PROBES = 5_000, 400
#: A point is outside when it is this much farther from every row than the loneliest hundredth of rows are.
_MARGIN = 1.5
#: Nothing within this many standard deviations of a row is outside.
_NEAR = 0.5


class Support:
    """Distances are whitened, so that breaking a tight relation between columns counts as going far."""

    def __init__(self, columns: Sequence[Column]) -> None:
        self._columns = columns
        rows = self._coordinates({column.name: column.values[:_ROWS] for column in columns})
        rows = rows[~np.isnan(rows).any(axis=1)]
        self._squared_reach = np.inf
        if len(rows) > 10:
            self._centre, spreads = rows.mean(axis=0), np.where(np.ptp(rows, axis=0) > 0, rows.std(axis=0), 1)
            scaled = (rows - self._centre) / spreads
            variances, directions = np.linalg.eigh(scaled.T @ scaled / len(rows))
            self._whiten = directions / np.sqrt(variances + 1e-4) / spreads[:, None]
            self._rows = self._whiten.T @ (rows - self._centre).T
            self._lengths = np.sum(self._rows**2, axis=0)
            to_others = np.partition(self._squared_distances(rows[:_PROBES]), 1, axis=1)[:, 1]
            self._squared_reach = max(_MARGIN**2 * float(np.quantile(to_others, 0.99)), _NEAR**2)

    def _coordinates(self, values: Mapping[str, Floats]) -> Floats:
        def of(column: Column) -> Floats:
            own = values[column.name][:, None]
            return own * 0 + (own == commonest_levels(column)) if column.kind == "nominal" else own

        return np.hstack([of(column) for column in self._columns])

    def _squared_distances(self, points: Floats) -> Floats:
        points = (points - self._centre) @ self._whiten
        return (-2 * points) @ self._rows + self._lengths + np.sum(points**2, axis=1)[:, None]

    def share_outside(self, points: Mapping[str, Floats]) -> float:
        if np.isinf(self._squared_reach):
            return 0.0
        return float(np.mean(self._squared_distances(self._coordinates(points)).min(axis=1) > self._squared_reach))
