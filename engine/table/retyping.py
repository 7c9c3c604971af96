"""A column as the kind that the user says it is."""

import numpy as np
import pandas as pd
import pyarrow as pa

from ..errors import InputError
from ..phrasing import counted, quoted
from .column import LEVELLED_KINDS, Kind, level_name
from .files.dates import date_readings
from .files.grid import TEXT
from .files.numbers import fitting_marks, parse_numbers
from .limits import MOST_LEVELS


def retyped(series: pd.Series, kind: Kind) -> tuple[pd.Series, str]:
    """The values, and a note if the change did more than relabel them. Refuses a kind that the values cannot have."""
    name, note = series.name, ""
    if kind == "date":
        return (series, "") if series.dtype.kind == "M" else _parsed(series, "dates")
    if series.dtype.kind == "M" and kind in LEVELLED_KINDS:
        series = series.astype("str").astype("category")
    elif series.dtype.kind == "M" and kind != "ignored":
        note = f"“{name}” is counted in days since {series.min():%Y-%m-%d}."
        series = (series - series.min()) / pd.Timedelta(days=1)
    if kind in ("continuous", "count") and series.dtype.kind not in "iufb":
        series, note = _parsed(series, "numbers")
    if kind == "count" and len(odd := series[(series.astype(float) < 0) | (series.astype(float) % 1 > 0)]):
        raise InputError(f"“{name}” cannot be a count (0, 1, 2, …), because it holds {odd.iloc[0]:g}.")
    distinct = series.nunique() if kind in LEVELLED_KINDS else 0
    if kind == "binary" and distinct > 2:
        raise InputError(f"“{name}” cannot be binary: it has {distinct:,} different values. Cut it at a threshold.")
    if kind == "ordinal" and distinct > MOST_LEVELS:
        raise InputError(f"“{name}” cannot be ordinal: it has {distinct:,} different values, over {MOST_LEVELS:,}.")
    return series, note


def _parsed(series: pd.Series, what: str) -> tuple[pd.Series, str]:
    text = series.astype("str").fillna("")
    if what == "numbers":
        with_point, with_comma = fitting_marks(text.drop_duplicates())
        values = parse_numbers(text, "," if with_comma.sum() > with_point.sum() else ".")
        values[np.isinf(values)] = np.nan
    else:
        values = next(
            iter(date_readings({"": pa.chunked_array([text], TEXT)})[""].values()), np.full(len(text), np.nan)
        )
    parsed = pd.Series(values, series.index, name=series.name)
    lost = text[parsed.isna() & series.notna()]
    if parsed.isna().all():
        raise InputError(f"“{series.name}” holds no {what}, but values such as {quoted(lost.unique()[:2])}.")
    if lost.empty:
        return parsed, ""
    examples = quoted(lost.unique(), 3)
    return parsed, f"In “{series.name}”, {counted(len(lost), 'cell')} ({examples}) cannot be {what}: read as missing."


def reordered(series: pd.Series, order: tuple[str, ...]) -> pd.Series:
    """Levels that the order does not name come last. Numbers out of their own order become labels."""
    categories = series.astype("category").cat
    places = {name: place for place, name in enumerate(order)}
    levels = sorted(categories.categories, key=lambda level: places.get(level_name(level), len(places)))
    if levels == list(categories.categories):
        return series
    return categories.reorder_categories(levels).cat.rename_categories(level_name)
