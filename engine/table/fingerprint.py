"""The digest by which caches and links know a table."""

import hashlib
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from .limits import MOST_LEVELS
from .roles import Roles

if TYPE_CHECKING:
    from .table import Table


def fingerprint_of(table: "Table") -> str:
    digest = hashlib.sha256(ascii([list(table.kinds.items()), sorted(table.former_kinds.items())]).encode())
    # Links from before there were roles hold fingerprints without them.
    digest.update(ascii(table.roles).encode() * (table.roles != Roles()))
    if table.roles_inferred and table.roles != Roles():
        digest.update(b"inferred")
    if table.real_values:
        digest.update(ascii(sorted((name, [*map(float, own)]) for name, own in table.real_values.items())).encode())
    for beside in (table.censored, table.copies):
        if beside is not None:
            digest.update(ascii(list(beside)).encode() + beside.to_numpy().tobytes())
    for _, series in table.frame.items():
        digest.update(ascii(_declared_levels(series)).encode())
        digest.update(_cells(series).data)
    return digest.hexdigest()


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
