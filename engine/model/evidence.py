"""What is known about a unit, from the data's own values to bounds on the model's numbers."""

import re
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ..basics import Value
from ..errors import InputError
from ..table.column import Column, as_number, date_text

#: By variable: a value, NaN, or a range, written `(low, high)` with None for no limit, "< 2" or "1 to 3".
Evidence: TypeAlias = Mapping[str, Any] | pd.Series | pd.DataFrame

_COMPARISON = re.compile(r"\s*([<>]=?|[≤≥])\s*(.*\S)\s*")
_SPAN = re.compile(r"\s*(.*?\S)(?:\s+to\s+|\s*\.\.\s*)(.*\S)\s*")
_LONGEST_RANGE = 200


def known_values(evidence: Evidence | None) -> dict[str, Any]:
    """The entries that are not missing."""
    if isinstance(evidence, pd.DataFrame):
        if len(evidence) != 1:
            raise InputError(f"Evidence is about one unit, and this table has {len(evidence):,} rows.")
        evidence = evidence.astype(object).iloc[0]
    if evidence is None:
        return {}
    if not isinstance(evidence, Mapping | pd.Series):
        raise InputError(f"Give the unit as a row, or as values by name such as {{'X': 1}}, not {evidence!r}.")
    return {str(name): value for name, value in evidence.items() if pd.isna(value) is not True}


def encoded(column: Column, value: Any) -> float:
    """Like `Column.encode`, but a numeric level may also be spelled as text, as it is when typed in."""
    if isinstance(value, str) and column.levels and not column.has_text_levels:
        spelled = {str(level): level for level in column.levels}
        value = as_number(value) if as_number(value) in column.levels else spelled.get(value.strip(), value)
    return column.encode(value)


def own_spelling(column: Column, value: float) -> Value:
    if column.origin is not None and not column.levels:
        return date_text(column.origin, value)
    return column.levels[int(value)] if column.levels else float(value)


def bounds_of(column: Column, known: Any) -> tuple[float, float]:
    """The lowest and highest encoded value allowed, both included."""
    span = _span(column, known)
    if span is None:
        return (encoded(column, known),) * 2
    if column.kind == "nominal":
        raise InputError(f"The values of “{column.name}” have no order, so {known!r} cannot be a range of them.")
    low, high = (range_limit(column, limit, side) for limit, side in ((span[0], -np.inf), (span[1], np.inf)))
    low, high = np.nextafter(low, np.inf) if span[2] else low, np.nextafter(high, -np.inf) if span[3] else high
    if column.levels:
        amounts = column.amounts(np.arange(len(column.levels), dtype=float))
        inside = np.flatnonzero((amounts >= low) & (amounts <= high))
        low, high = inside.min(initial=len(amounts)), inside.max(initial=-1)
    if not low <= high:
        raise InputError(f"“{column.name}” has no value in the range {known!r}.")
    return float(low), float(high)


def _span(column: Column, known: Any) -> tuple[Any, Any, bool, bool] | None:
    """The two limits, and whether each is left out; None for a single value."""
    if isinstance(known, pd.Interval) and str(known) not in column.levels:
        return known.left, known.right, known.open_left, known.open_right
    if isinstance(known, tuple | list) and len(known) == 2:
        return known[0], known[1], False, False
    if not isinstance(known, str) or known in column.levels or len(known) > _LONGEST_RANGE:
        return None
    if match := _COMPARISON.fullmatch(known):
        sign, limit = match.groups()
        return (None, limit, False, sign == "<") if sign[0] in "<≤" else (limit, None, sign == ">", False)
    match = _SPAN.fullmatch(known)
    return (match[1], match[2], False, False) if match else None


def range_limit(column: Column, limit: Any, absent: float) -> float:
    """In the data's numbers, or in days for a date."""
    if limit is None:
        return absent
    if column.has_text_levels or (column.origin is not None and limit != absent):
        return column.encode(limit)
    if np.isnan(number := as_number(limit)):
        raise InputError(f"“{column.name}” holds numbers, so a range of it cannot end at {limit!r}.")
    return number
