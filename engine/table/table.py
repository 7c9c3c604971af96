"""The dataset that every question is asked of."""

import difflib
import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeAlias

import numpy as np
import pandas as pd

from ..basics import Floats, Integers
from ..errors import InputError
from .column import Column, Kind
from .frames import plain_frame
from .kinds import infer_kind, natural_kind
from .limits import MOST_LEVELS
from .roles import Roles


@dataclass(frozen=True, eq=False)
class Table:
    """A frame with the kind of each column. Two tables are equal when their fingerprints are."""

    frame: pd.DataFrame
    kinds: Mapping[str, Kind]
    notes: tuple[str, ...] = ()
    #: The kinds that columns had before the user left them out.
    former_kinds: Mapping[str, Kind] = field(default_factory=dict)
    roles: Roles = field(default_factory=Roles)

    @cached_property
    def fingerprint(self) -> str:
        """Of the names, kinds, roles, order of levels and every cell; not of the index or the notes."""
        digest = hashlib.sha256(ascii([list(self.kinds.items()), sorted(self.former_kinds.items())]).encode())
        # Links from before there were roles hold fingerprints without them.
        digest.update(ascii(self.roles).encode() * (self.roles != Roles()))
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

    def units(self, names: Sequence[str] | None = None) -> Integers | None:
        """Each row's group by these columns, by default the unit's, or -1 if one is missing. None without columns."""
        names = self.roles.unit_columns if names is None else names
        if not names:
            return None
        groups = self.frame.groupby([self.series(name) for name in names], observed=True).ngroup()
        return groups.fillna(-1).to_numpy(int)

    def weights(self) -> Floats | None:
        """The sampling weights, scaled so that the largest is 1, with NaN where there is none or it is zero."""
        if (name := self.roles.weight) is None:
            return None
        series = self.series(name)
        values = series.to_numpy(float, na_value=np.nan) if series.dtype.kind in "iuf" else np.array([-1.0])
        if (values < 0).any() or np.isinf(values).any() or not (values > 0).any():
            raise InputError(
                f"“{name}” cannot be the weight: it must hold numbers of zero or more, and not only zeros."
            )
        return np.where(values > 0, values / np.nanmax(values), np.nan)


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
