"""A choice of rows by the values of one column."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..basics import Floats, Mask
from ..errors import InputError
from ..phrasing import cell
from .column import level_name
from .table import Table


@dataclass(frozen=True)
class Condition:
    """The rows with one of `levels`, or else from `low` to `high`, ends included. A gap never meets a condition."""

    column: str
    levels: tuple[str, ...] = ()
    #: Numbers, or days such as "2024-01-31".
    low: float | str | None = None
    high: float | str | None = None

    def __str__(self) -> str:
        if self.levels:
            shown = self.levels if len(self.levels) <= 5 else (*self.levels[:4], f"one of {len(self.levels) - 4} more")
            return f"{self.column} is {' or '.join(map(str, shown))}"
        if self.low is not None and self.high is not None:
            return f"{self.column} is from {cell(self.low)} to {cell(self.high)}"
        if self.low is not None:
            return f"{self.column} is at least {cell(self.low)}"
        return f"{self.column} is " + ("not missing" if self.high is None else f"at most {cell(self.high)}")

    def met(self, table: Table) -> Mask:
        series = table.series(self.column)
        if self.levels:
            wanted = set(map(level_name, self.levels))
            return series.isin([value for value in series.dropna().unique() if level_name(value) in wanted]).to_numpy()
        is_date = series.dtype.kind == "M"
        met = series.notna().to_numpy()
        try:
            for end, (bound, beyond) in enumerate(((self.low, np.less), (self.high, np.greater))):
                if bound is not None and is_date:
                    met = met & ~beyond(series.dt.normalize(), pd.Timestamp(str(bound))).to_numpy()
                elif bound is not None:
                    met = met & ~beyond(possible_values(table, self.column)[end], float(bound))
        except (TypeError, ValueError):
            raise InputError(f"“{self}” cannot be checked: the column does not hold such values.") from None
        return met


def possible_values(table: Table, name: str) -> tuple[Floats, Floats]:
    """The least and the most that each row's number can be. They differ where it is censored."""
    values = table.series(name).to_numpy(dtype=float, na_value=np.nan)
    if (sides := table.censoring(name)) is None:
        return values, values
    # Below a detection limit lies zero, not a negative amount.
    floor = 0.0 if (values[sides < 0] > 0).all() and np.nanmin(values) >= 0 else -np.inf
    most = np.select([sides < 0, sides > 0], [np.nextafter(values, -np.inf), np.inf], values)
    return np.where(sides < 0, floor, values), most


def rows_meeting(table: Table, conditions: Iterable[Condition]) -> Mask:
    met = np.ones(len(table.frame), bool)
    for condition in conditions:
        met &= condition.met(table)
    return met
