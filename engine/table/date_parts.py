"""Dates that a table keeps in parts, such as a column of years and one of months."""

import calendar
import re
from collections.abc import Collection, Iterator, Mapping

import numpy as np
import pandas as pd

from ..basics import Floats
from .column import as_number
from .names import name_words

#: No name such as "birth year" or "month sold" fits: those date something other than the row.
_NAME = re.compile(
    r"(?:(?:calendar|fiscal|study|survey|obs|iso) ?)?(?:(?P<year>year|yr|yyyy)|(?P<quarter>quarter|qtr)|"
    r"(?P<month>month|mon|mo|mth|mnth)|(?P<week>week|wk)|(?P<day>day|dy)|(?P<hour>hour|hr))"
    r"(?: ?(?:name|number|num|no|nr|of (?:the )?(?:month|year(?<!day of year)|day)))?"
)
#: The finest first.
_WAYS = ("year month day hour", "year month day", "year week", "year month", "year quarter")
_RANGES = {"year": (0, 2500), "quarter": (1, 4), "month": (1, 12), "week": (1, 53), "day": (1, 31), "hour": (0, 24)}
_WORDS = {
    "month": {name[:end].lower(): n for n, name in enumerate(calendar.month_name) if name for end in (3, 4, None)},
    "quarter": {f"{start}{n}": n for n in (1, 2, 3, 4) for start in ("q", "qtr", "qtr ", "quarter ")},
}

#: By part, such as "month", the column that holds it.
DateParts = Mapping[str, str]


def date_parts(names: Collection[str]) -> Iterator[DateParts]:
    """The sets of columns that may make a date, going by their names."""
    found = {named.lastgroup: name for name in reversed(list(names)) if (named := _NAME.fullmatch(name_words(name)))}
    for way in map(str.split, _WAYS):
        # A fiscal year's October may come before its January.
        if found.keys() >= set(way) and not ("month" in way and "fiscal" in found["year"].lower()):
            yield {part: found[part] for part in way}


def date_name(parts: DateParts) -> str:
    return "-".join(parts.values())


def date_holding(name: str, names: Collection[str]) -> str | None:
    """The column among these that was joined from this one and others."""
    if not _NAME.fullmatch(name_words(name)):
        return None
    return next((date_name(own) for own in date_parts(names) if name in own.values() and date_name(own) in names), None)


def joined_date(frame: pd.DataFrame, parts: DateParts) -> np.ndarray | None:
    """The first moment of each row's period, or NaT where a part is missing. None unless every value fits its part."""
    numbers = {}
    for part, name in parts.items():
        if (values := _numbers(frame[name], part)) is None:
            return None
        numbers[part] = values
    years = numbers["year"]
    # Years such as 87 lack only their century. Years 1, 2 and 3 are those of a study, and make no date.
    if 50 <= np.nanmax(years) < 100 and not np.isin([49, 50], years).all():
        years = years + np.where(years < 50, 2000, 1900)
    if np.nanmin(years) < 1000:
        return None
    months = numbers.get("month", 3 * numbers.get("quarter", 1) - 2)
    starts = (12 * (years - 1970) + months - 1).astype("datetime64[M]")
    days = starts + np.asarray(numbers.get("day", 1.0) - 1).astype("timedelta64[D]")
    if (days.astype("datetime64[M]") > starts).any():
        return None
    if "week" in numbers:
        # By ISO 8601, the first week is the one with 4 January.
        days = np.busday_offset(days + 3, 0, "backward", "Mon") + (7 * numbers["week"] - 7).astype("timedelta64[D]")
    return (days + np.asarray(numbers.get("hour", 0.0)).astype("timedelta64[h]")).astype("datetime64[us]")


def _numbers(series: pd.Series, part: str) -> Floats | None:
    codes, distinct = series.factorize()
    words, (low, high) = _WORDS.get(part, {}), _RANGES[part]
    if len(distinct) > high - low + 1:
        return None
    numbers = np.array([words.get(str(value).lower().strip(". ")) or as_number(value) for value in distinct])
    if not (len(numbers) and ((low <= numbers) & (numbers <= high) & (numbers == numbers.round())).all()):
        return None
    return np.append(numbers, np.nan)[codes]
