"""Which kind of variable a column holds, and why some hold none."""

import re

import numpy as np
import pandas as pd

from ..basics import Floats, Integers
from .column import Kind, levels_of, used_categories, value_counts
from .levels import scale_order
from .names import is_named_as_identifier, may_hold_labels, name_words

_MOST_SCALE_STEPS = 7
_ROWS_PER_STEP = 4
MOST_NOMINAL_LEVELS = 200
_FEW_LEVELS = 12
_GLANCE_ROWS = 200

_ROW_LABEL_NAME = re.compile(r"unnamed 0|index|row ?(names?)?|obs")
_ALSO_AMOUNTS = ("school", "household", "hh", "family", "class", "litter", "practice", "unit", "person")
_REMARKS_NAME = re.compile(r"(.* )?(comments?|notes?|remarks?|description|feedback)")


def infer_kind(series: pd.Series) -> Kind:
    return "ignored" if reason_to_set_aside(series) else natural_kind(series)


def natural_kind(series: pd.Series) -> Kind:
    """The kind of a column that takes part, whatever it looks like."""
    if series.dtype.kind == "M":
        return "date"
    if series.dtype.kind == "b" and series.any() and not series.all():
        return "binary"
    if series.dtype.kind in "iufb":
        return "continuous" if _plainly_measured(series) else _numeric_kind(series)
    is_categorical = isinstance(series.dtype, pd.CategoricalDtype)
    levels = levels_of(used_categories(series)) if is_categorical else series.dropna().unique()
    if len(levels) == 2:
        return "binary"
    if is_categorical and series.dtype.ordered:
        return "ordinal"
    return "ordinal" if 2 < len(levels) <= 30 and scale_order(list(map(str, levels))) else "nominal"


def _present(series: pd.Series, rows: int | None = None) -> Floats:
    values = (series if isinstance(series.dtype, np.dtype) else series.astype(float)).to_numpy()[:rows]
    return values if values.dtype.kind in "iu" else values[np.isfinite(values)].astype(float, copy=False)


def _plainly_measured(series: pd.Series) -> bool:
    """A short cut that spares a pass over the rows: what it finds in the first few holds for all."""
    first = _present(series, _GLANCE_ROWS)
    return len(np.unique(first)) > 2 and bool((first % 1).any())


def _numeric_kind(series: pd.Series) -> Kind:
    values = _present(series)
    levels = _distinct(values)
    if len(levels) == 2:
        return "binary"
    if len(levels) < 2 or (levels % 1).any():
        return "continuous"
    if _holds_labels(series.name, values, levels):
        return "nominal"
    if len(values) < _ROWS_PER_STEP * min(len(levels), _MOST_SCALE_STEPS):
        return "continuous"
    counted = _looks_counted(values, levels)
    if len(levels) <= _MOST_SCALE_STEPS and np.abs(levels).max() <= 10:
        # A scale has a top step that people use. A count starts at zero and peters out.
        peters_out = levels[0] == 0 and len(levels) > 4 and np.mean(values == levels[-1]) < 0.02
        return "count" if counted and peters_out else "ordinal"
    return "count" if counted else "continuous"


def _distinct(values: Floats) -> Floats:
    """In order. Counting is several times quicker than hashing."""
    if values.dtype.kind == "i" and len(values) and values.min() >= 0 and values.max() < len(values):
        return np.flatnonzero(np.bincount(values)).astype(float)
    return np.sort(pd.unique(values))


def _holds_labels(name: object, values: Floats, levels: Floats) -> bool:
    """For whole numbers. Under "school" or "household" they may also be years or sizes, which heap up."""
    if is_named_as_identifier(name):
        return True
    if len(levels) > 0.9 * len(values):
        return False
    if name_words(name) in _ALSO_AMOUNTS and levels[-1] <= 30:
        return bool(np.unique(values, return_counts=True)[1].max() < 1.6 * len(values) / len(levels))
    return may_hold_labels(name)


def _looks_counted(values: Floats, levels: Floats) -> bool:
    """Small whole numbers from about zero, with a tail to the right. Ages, years and incomes are not."""
    if not (0 <= levels[0] <= 3 and levels[-1] <= 1000 and levels[1] - levels[0] <= 2 and np.mean(values <= 15) >= 0.5):
        return False
    centred = values - values.mean()
    return bool(np.mean(centred * centred * centred) > 0.2 * values.std() ** 3)


def reason_to_set_aside(series: pd.Series) -> str:
    """Why this column is no variable, to follow its name in a sentence; empty if it is one."""
    name = name_words(series.name)
    if (
        series.dtype.kind in "iufbM"
        and not (may_hold_labels(name) or _ROW_LABEL_NAME.fullmatch(name))
        and len({*_present(series, _GLANCE_ROWS).tolist()}) > 1
    ):
        return ""
    counts = value_counts(series)
    distinct, present = len(counts), counts.sum()
    if distinct < 2:
        return "has only one value" if distinct else "is empty"
    if distinct == 2 or series.dtype.kind == "M":
        return ""
    all_differ = distinct == present
    named_as_identifier = is_named_as_identifier(name) and (all_differ or distinct > _FEW_LEVELS)
    if series.dtype.kind in "iufb":
        labels_rows = named_as_identifier or (all_differ and _ROW_LABEL_NAME.fullmatch(name))
        if labels_rows and not (_present(series) % 1).any():
            return "is an identifier"
        return "is an identifier" if distinct > MOST_NOMINAL_LEVELS and natural_kind(series) == "nominal" else ""
    if isinstance(series.dtype, pd.CategoricalDtype) and series.dtype.ordered:
        return ""
    if _is_free_text(series, counts, name):
        return "is free text"
    if named_as_identifier or (all_differ and distinct > _MOST_SCALE_STEPS):
        return "is an identifier"
    if distinct > MOST_NOMINAL_LEVELS or distinct > max(_FEW_LEVELS, present / 2):
        return f"has too many different values ({distinct:,}) to compare them"
    return ""


def _is_free_text(series: pd.Series, counts: Integers, name: str) -> bool:
    if len(counts) > MOST_NOMINAL_LEVELS:
        # The column is set aside either way, so a glance decides only the wording.
        return bool(series.dropna().iloc[:_GLANCE_ROWS].astype(str).str.count(" ").mean() >= 3)
    spaces = sum(str(level).count(" ") for level in levels_of(used_categories(series))) / len(counts)
    return bool(spaces >= 1 if _REMARKS_NAME.fullmatch(name) else spaces >= 3 and (counts == 1).mean() > 0.5)
