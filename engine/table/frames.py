"""Any DataFrame in the few plain forms that a `Table` holds: numbers, booleans, dates and text."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from pandas.api import types

from .column import levels_of, used_categories
from .levels import natural_order
from .limits import MOST_LEVELS

_PLAIN = tuple(map(np.dtype, ("float64", "int64", "datetime64[us]", "bool")))
_NUMBER_OBJECTS = ("integer", "floating", "mixed-integer-float", "decimal", "empty")
#: Up to this many different strings of digits are taken for labels, such as "1" and "2".
_MOST_DIGIT_LABELS = 12


def unique_names(names: Iterable[object]) -> list[str]:
    """As strings. An empty name becomes "column 3", and a repeated one "age (2)"."""
    given = [str(name) if str(name).strip() else f"column {place}" for place, name in enumerate(names, 1)]
    taken, unique = set(given), dict[str, None]()
    for name in given:
        candidate, copy = name, 1
        while candidate in unique or (copy > 1 and candidate in taken):
            copy += 1
            candidate = f"{name} ({copy})"
        unique[candidate] = None
    return list(unique)


def plain_columns(frame: pd.DataFrame) -> dict[str, pd.Series]:
    """Columns that are plain already are not copied."""
    frame = frame.set_axis(unique_names(frame.columns), axis=1).reset_index(drop=True)
    columns = dict(zip(frame, (_plain(series) for _, series in frame.items()), strict=True))
    for name, series in columns.items():
        series.name = name
    return columns


def plain_frame(frame: pd.DataFrame) -> pd.DataFrame:
    """The index is kept."""
    return pd.DataFrame({name: own.array for name, own in plain_columns(frame).items()}, frame.index, copy=False)


def _plain(series: pd.Series) -> pd.Series:
    dtype = series.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        return _plain_categories(series)
    if dtype in _PLAIN:
        return series
    if isinstance(dtype, pd.SparseDtype):
        return _plain(series.sparse.to_dense())
    if isinstance(dtype, pd.PeriodDtype):
        return _plain(series.dt.to_timestamp())
    content = types.infer_dtype(series) if types.is_object_dtype(dtype) else ""
    if dtype.kind == "b" or content == "boolean":
        return series.astype("boolean" if series.hasnans else bool)
    if dtype.kind in "iuf" or content in _NUMBER_OBJECTS:
        if dtype.kind in "iu" and not series.hasnans:
            return series.astype(f"{'u' * (dtype.kind == 'u')}int64")
        return pd.Series(series.to_numpy(dtype=float, na_value=float("nan")), copy=False)
    if dtype.kind == "M" or content in ("date", "datetime"):
        dates = pd.to_datetime(series, utc=True, errors="coerce")
        return dates.dt.tz_localize(None).astype("datetime64[us]")
    if dtype.kind == "m":
        return _plain(series / pd.Timedelta(days=1))
    if not isinstance(dtype, pd.StringDtype):
        series = series.astype(object).map(str, na_action="ignore")
    return _plain_text(series.astype("str"))


def _plain_text(text: pd.Series) -> pd.Series:
    codes, distinct = text.factorize()
    blank = distinct.str.strip() == ""
    if blank.all():
        return pd.Series(float("nan"), text.index)
    if len(distinct) > _MOST_DIGIT_LABELS and pd.notna(pd.to_numeric(distinct[~blank][0], errors="coerce")):
        numbers = pd.to_numeric(distinct, errors="coerce").astype(float)
        if (numbers.notna() | blank).all() and not distinct.str.fullmatch(r"0\d+|\d{16,}").any():
            return pd.Series(numbers.take(codes, fill_value=float("nan")))
    if len(distinct) > MOST_LEVELS:
        return text
    levels = natural_order(sorted(distinct[~blank]))
    return pd.Series(pd.Categorical.from_codes(codes, distinct).set_categories(levels))


def _plain_categories(series: pd.Series) -> pd.Series:
    """A declared order stands. Categories that are neither text nor numbers, such as intervals, become text."""
    values = used_categories(series)
    levels = values.categories
    if levels.dtype.kind not in "iuf":
        if levels.dtype.kind in "bM" or levels.empty:
            return _plain(series.astype(object))
        if not (isinstance(levels.dtype, pd.StringDtype) and levels.dtype.na_value is np.nan):
            if not levels.map(str).is_unique:
                return _plain(series.astype(object))
            values = values.rename_categories(levels.map(str).astype("str"))
        if not values.ordered and len(levels) <= MOST_LEVELS:
            given = levels_of(values)
            values = values if (usual := natural_order(given)) == given else values.reorder_categories(usual)
    return series if values is series.array else pd.Series(values)
