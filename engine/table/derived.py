"""Columns made from others: logarithms, cuts and lags."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..basics import Floats, Mask
from ..errors import InputError
from ..phrasing import counted
from .censoring import Sides
from .column import level_name
from .conditions import possible_values
from .table import Table

MOST_LAG_STEPS = 24


def _numbers(table: Table, name: str) -> Floats:
    series = table.series(name)
    if series.dtype.kind not in "iuf":
        raise InputError(f"“{name}” does not hold numbers.")
    return series.to_numpy(dtype=float)


@dataclass(frozen=True)
class Log:
    """The natural logarithm of `plus` + the column."""

    column: str
    plus: float = 0.0

    @property
    def name(self) -> str:
        return f"log({level_name(self.plus)} + {self.column})" if self.plus else f"log({self.column})"

    def values(self, table: Table, kept: Mask) -> Floats:
        shifted = _numbers(table, self.column) + self.plus
        if (undefined := kept & (shifted <= 0)).any():
            raise InputError(
                f"“{self.name}” is undefined in {counted(int(undefined.sum()), 'row')}, because “{self.column}” goes "
                f"down to {shifted[undefined].min() - self.plus:g}. Filter those rows out first."
            )
        return np.log(np.where(shifted > 0, shifted, np.nan))


@dataclass(frozen=True)
class Cut:
    """Yes at or above the threshold, and no below it. Missing for a censored value that could be either."""

    column: str
    threshold: float

    @property
    def name(self) -> str:
        return f"{self.column} ≥ {level_name(self.threshold)}"

    def values(self, table: Table, kept: Mask) -> pd.Categorical:
        numbers = _numbers(table, self.column)
        least, most = possible_values(table, self.column)
        known = ~np.isnan(numbers) & ((least >= self.threshold) | (most < self.threshold))
        codes = np.where(known, least >= self.threshold, -1)
        if not {0, 1} <= set(pd.unique(codes[kept])):
            raise InputError(
                f"“{self.name}” is the same in every row. Choose a threshold inside the range of the data."
            )
        return pd.Categorical.from_codes(codes, ["no", "yes"])


@dataclass(frozen=True)
class Lags:
    """The values of `columns` in each of the `steps` rows before, in `time` order and within each `subject`."""

    columns: tuple[str, ...] = ()
    steps: int = 1
    #: None for the order of the file.
    time: str | None = None
    subject: str | None = None

    @property
    def names(self) -> dict[str, tuple[str, int]]:
        """Each new column's source and step."""
        if not 1 <= self.steps <= MOST_LAG_STEPS:
            raise InputError(f"Lags go back 1 to {MOST_LAG_STEPS} rows, not {self.steps}.")
        return {f"{name} (lag {step})": (name, step) for step in range(1, self.steps + 1) for name in self.columns}

    @property
    def tiers(self) -> list[list[str]]:
        """The new columns, earliest first."""
        steps = range(self.steps, 0, -1) if self.columns else ()
        return [[name for name, (_, own) in self.names.items() if own == step] for step in steps]

    def values(self, table: Table) -> dict[str, pd.api.extensions.ExtensionArray]:
        earlier = self._earlier_rows(table)
        return {
            name: table.series(source).array.take(earlier[step], allow_fill=True)
            for name, (source, step) in self.names.items()
        }

    def censoring(self, table: Table) -> dict[str, Sides]:
        sides = {source: own for source in self.columns if (own := table.censoring(source)) is not None}
        earlier = self._earlier_rows(table) if sides else {}
        return {
            name: sides[source][earlier[step]] * (earlier[step] >= 0)
            for name, (source, step) in self.names.items()
            if source in sides
        }

    def _earlier_rows(self, table: Table) -> dict[int, np.ndarray]:
        before = self._row_before(table)
        earlier = {1: before}
        for step in range(2, self.steps + 1):
            earlier[step] = np.where(earlier[step - 1] < 0, -1, before[earlier[step - 1]])
        if (earlier[self.steps] < 0).all():
            raise InputError(f"No row has {counted(self.steps, 'row')} before it. Take fewer steps or another subject.")
        return earlier

    def _row_before(self, table: Table) -> np.ndarray:
        """Positions, with -1 for a subject's first row and for a row that cannot be placed."""
        rows = len(table.frame)
        if self.time is not None and table.kind_in_use(self.time) == "nominal":
            raise InputError(f"“{self.time}” has no order, so it cannot be the time.")
        subjects = np.zeros(rows, int) if self.subject is None else table.series(self.subject).factorize()[0]
        times = np.arange(rows) if self.time is None else table.series(self.time).factorize(sort=True)[0]
        order = np.lexsort([times, subjects])
        order = order[(subjects[order] >= 0) & (times[order] >= 0)]
        follows = np.diff(subjects[order]) == 0
        if (tied := follows & (np.diff(times[order]) == 0)).any():
            raise InputError(
                f"Several rows have {table.series(str(self.time)).iloc[order[1:][tied][0]]} in “{self.time}”, so their "
                "order is unclear. Choose the column that tells subjects apart, or use the order of the file."
            )
        before = np.full(rows, -1)
        before[order[1:][follows]] = order[:-1][follows]
        return before
