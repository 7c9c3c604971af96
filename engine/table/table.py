"""The dataset that every question is asked of."""

import difflib
import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeAlias

import numpy as np
import pandas as pd

from ..errors import InputError
from .column import Column, Kind
from .frames import plain_frame
from .kinds import infer_kind, natural_kind
from .limits import MOST_LEVELS


@dataclass(frozen=True, eq=False)
class Table:
    """A frame with the kind of each column. Two tables are equal when their fingerprints are."""

    frame: pd.DataFrame
    kinds: Mapping[str, Kind]
    notes: tuple[str, ...] = ()
    #: The kinds that columns had before the user left them out.
    former_kinds: Mapping[str, Kind] = field(default_factory=dict)

    @cached_property
    def fingerprint(self) -> str:
        """Of the names, kinds, order of levels and every cell; not of the index or the notes."""
        digest = hashlib.sha256(ascii([list(self.kinds.items()), sorted(self.former_kinds.items())]).encode())
        for _, series in self.frame.items():
            digest.update(ascii(_declared_levels(series)).encode())
            digest.update(_cells(series).data)
        return digest.hexdigest()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Table) and self.fingerprint == other.fingerprint

    def __hash__(self) -> int:
        return hash(self.fingerprint)

    @property
    def variables(self) -> tuple[str, ...]:
        """The columns that take part unless the user says otherwise."""
        return tuple(name for name, kind in self.kinds.items() if kind not in ("ignored", "date"))

    def series(self, name: str) -> pd.Series:
        if name not in self.kinds:
            close = difflib.get_close_matches(name, list(self.kinds), n=1)
            raise InputError(f"There is no column “{name}”." + (f" Did you mean “{close[0]}”?" if close else ""))
        return self.frame[name]

    def kind_in_use(self, name: str) -> Kind:
        """A column's kind, or the one it takes when it is named although it is "ignored"."""
        series, kind = self.series(name), self.kinds[name]
        return kind if kind != "ignored" else self.former_kinds.get(name) or natural_kind(series)

    def column(self, name: str) -> Column:
        """A column by name. One that is named is never set aside, even if its kind is "ignored"."""
        name = str(name)
        return Column.from_series(name, self.series(name), self.kind_in_use(name))


def _declared_levels(series: pd.Series) -> list[object]:
    """Parquet keeps no categories of numbers, so those count only where they are out of order."""
    if not isinstance(series.dtype, pd.CategoricalDtype):
        return []
    levels = series.cat.categories
    implied = levels.dtype.kind in "iuf" and levels.is_monotonic_increasing
    return [] if implied or len(levels) > MOST_LEVELS else levels.tolist()


def _cells(series: pd.Series) -> np.ndarray:
    stored = series.cat.categories.dtype if isinstance(series.dtype, pd.CategoricalDtype) else series.dtype
    if stored.kind not in "iuf":
        return pd.util.hash_pandas_object(series, index=False).to_numpy()
    if stored.kind in "iu" and not series.hasnans:
        return np.ascontiguousarray(series, dtype=np.int64)
    values = series.to_numpy(dtype=float, na_value=np.nan)
    # NaN has many bit patterns.
    return np.where(np.isnan(values), np.nan, values)


Data: TypeAlias = Table | pd.DataFrame


def as_table(data: Data) -> Table:
    """Infer the kinds of a DataFrame's columns.

    Args:
        data: A DataFrame, or a table, which is returned as it is.

    Returns:
        A table with the same rows and index.
    """
    if isinstance(data, Table):
        return data
    if not isinstance(data, pd.DataFrame):
        raise InputError(f"The data must be a pandas DataFrame or a table from read_table, not {type(data).__name__}.")
    frame = plain_frame(data)
    return Table(frame, {name: infer_kind(series) for name, series in frame.items()})
