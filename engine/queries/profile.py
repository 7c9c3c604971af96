"""Each column at a glance, and the columns that repeat others."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..basics import Floats, Progress, no_progress
from ..phrasing import cell
from ..stats.bins import Bins
from ..table.column import LEVELLED_KINDS, level_name
from ..table.redundancy import resolve_redundancy
from ..table.table import Data, as_table

_BARS = 16


@dataclass(frozen=True)
class ColumnProfile:
    missing: float
    #: Rows per bin, or per level, counted by any weights.
    histogram: tuple[int, ...]
    #: The range, or the levels in their order.
    values: str


def profile(data: Data, progress: Progress = no_progress) -> dict[str, ColumnProfile]:
    table = as_table(data)
    if (weights := table.weights()) is not None:
        weights = np.nan_to_num(weights) * len(weights) / np.nansum(weights)
    profiles: dict[str, ColumnProfile] = {}
    for name in table.kinds:
        progress(len(profiles) / len(table.kinds))
        profiles[name] = _profile(table.series(name), table.kind_in_use(name), weights)
    return profiles


def _profile(series: pd.Series, kind: str, weights: Floats | None) -> ColumnProfile:
    present = series.dropna()
    missing = 1 - len(present) / max(len(series), 1)
    weights = None if weights is None else weights[series.notna().to_numpy()]
    if present.empty:
        return ColumnProfile(missing, (), "")
    if kind in LEVELLED_KINDS:
        counts = present.value_counts(sort=False).loc[lambda counts: counts > 0]
        if weights is not None:
            counts = pd.Series(weights).groupby(present.reset_index(drop=True), observed=True).sum().round().astype(int)
        counts = counts.nlargest(_BARS) if len(counts) > _BARS and kind == "nominal" else counts.sort_index()
        names = [level_name(level)[:40] for level in counts.index]
        values = (" < " if kind == "ordinal" else ", ").join(names[: _BARS - 1]) + ", …" * (len(names) >= _BARS)
        return ColumnProfile(missing, tuple(counts.iloc[: 2 * _BARS].tolist()), values)
    low, high = present.min(), present.max()
    if kind == "date":
        return ColumnProfile(
            missing, _histogram(present.astype("int64").to_numpy(float), weights), f"{low.date()} to {high.date()}"
        )
    return ColumnProfile(
        missing, _histogram(present.to_numpy(float), weights), f"{cell(float(low))} to {cell(float(high))}"
    )


def _histogram(numbers: Floats, weights: Floats | None) -> tuple[int, ...]:
    return tuple(Bins.over(numbers, _BARS).counts(numbers, weights).round().astype(int).tolist())


def repeated_columns(data: Data) -> dict[str, str]:
    """Copies and exact linear combinations among the columns in use, each with the reason."""
    table = as_table(data)
    return resolve_redundancy([table.column_as_stored(name) for name in table.variables]).set_aside


def profile_and_repeats(
    data: Data, progress: Progress = no_progress
) -> tuple[dict[str, ColumnProfile], dict[str, str]]:
    """As one job, so that a large table goes to a worker once."""
    return profile(data, lambda done: progress(0.7 * done)), repeated_columns(data)
