"""One column as numbers, with the way back to the data's own values."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa

from ..basics import Floats, Integers, Value
from ..errors import InputError
from ..phrasing import cell
from .limits import MOST_LEVELS

Kind = Literal["continuous", "count", "binary", "ordinal", "nominal", "date", "ignored"]
LEVELLED_KINDS = ("binary", "ordinal", "nominal")
#: Sums of fourth powers of anything larger would overflow.
_LARGEST = 1e70
_GLANCE_ROWS = 200
_DAY = pd.Timedelta(days=1)
_IN_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
#: The year comes first or the month is a word, since 05/10/2022 is two different days.
_PLAIN_DATE = re.compile(r"\d{4}([-/])\d\d?\1\d\d?([ T].+)?|(\d\d? [A-Za-z]+|[A-Za-z]+ \d\d?,?) \d{4}")


def as_number(value: Any) -> float:
    """NaN if it is none. Text may be written as the pages print it: −1, or 1,000."""
    if isinstance(value, str):
        value = value.strip().replace("−", "-")
        value = value.replace(",", "") if _IN_THOUSANDS.fullmatch(value) else value
    try:
        return float(value)
    except (TypeError, ValueError):
        return np.nan


def all_whole(values: Floats) -> bool:
    """Missing values do not count."""
    return not np.any(values % 1 > 0)


def level_name(level: object) -> str:
    """A level as text, the same for 2 and 2.0."""
    return str(level).removesuffix(".0") if isinstance(level, float) else str(level)


def _as_stored(value: Any) -> Any:
    """What a table makes of a frame's cell: a duration is a number of days, and a period is its first moment."""
    if isinstance(value, timedelta | np.timedelta64):
        return pd.Timedelta(value) / _DAY
    if isinstance(value, pd.Period):
        return value.to_timestamp()
    if isinstance(value, np.datetime64 | date):
        moment = pd.Timestamp(value)
        return moment.tz_convert(None) if moment.tz else moment
    return value


def moments(origin: pd.Timestamp, days: Any) -> Any:
    """The dates that lie this many days after the origin, to the second."""
    return origin.as_unit("s") + np.round(np.multiply(days, 86_400)).astype("timedelta64[s]")


def date_text(origin: pd.Timestamp, days: float) -> str:
    """Year first, and with the time of day only if there is one."""
    return str(moments(origin, days)).removesuffix(" 00:00:00")


def spelled(value: Any, origin: pd.Timestamp | None) -> str:
    """One value of a column, which is a date if the column counts days from an `origin`."""
    return date_text(origin, value) if origin is not None and isinstance(value, int | float) else cell(value)


def used_categories(series: pd.Series) -> pd.Categorical:
    """Counting is much quicker than the sort behind `remove_unused_categories`, and most series have none."""
    categorical = series.array if isinstance(series.dtype, pd.CategoricalDtype) else pd.Categorical(series)
    codes, count = categorical.codes, len(categorical.categories)
    # The first rows of most columns hold every level.
    if len({*codes[:_GLANCE_ROWS].tolist()} - {-1}) == count or np.bincount(codes + 1, minlength=count + 1)[1:].all():
        return categorical
    return categorical.remove_unused_categories()


def levels_of(categorical: pd.Categorical) -> list[Any]:
    """pandas's own `tolist` fetches texts from Arrow one at a time."""
    levels = categorical.categories
    return pa.array(levels.array).to_pylist() if isinstance(levels.dtype, pd.StringDtype) else levels.tolist()


def value_counts(series: pd.Series) -> Integers:
    """How often each value occurs, without the values."""
    codes = series.array.codes if isinstance(series.dtype, pd.CategoricalDtype) else series.factorize()[0]
    counts = np.bincount(codes + 1)[1:]
    return counts[counts > 0]


@dataclass(frozen=True, eq=False)
class Column:
    """`values` is float64 with NaN for gaps: positions in `levels` if there are levels, else the numbers.

    The kind is never "ignored" or "date": a date counts as continuous, in days.
    """

    name: str
    kind: Kind
    values: Floats
    levels: tuple[Value, ...] = ()
    #: The date from which a date column's days are counted.
    origin: pd.Timestamp | None = None
    #: Each row's unit, where a method has asked for it with `stats.units.with_units`.
    units: Integers | None = None

    @classmethod
    def from_series(cls, name: str, series: pd.Series, kind: Kind) -> "Column":
        if series.dtype.kind == "f" and (beyond := np.abs(series.to_numpy(float)) > _LARGEST).any():
            first = series[beyond].iloc[0]
            raise InputError(
                f"“{name}” holds {'an infinite value' if np.isinf(first) else 'a value too large to compute with'} "
                f"({first:g}, in row {series.index[beyond][0]}). Replace it with a number or leave the cell empty."
            )
        if kind in LEVELLED_KINDS:
            categorical = used_categories(series)
            # Thousands of stores can be adjusted for, but not a label that nearly every row has to itself.
            if len(categorical.categories) > max(MOST_LEVELS, 0.9 * len(series) * (kind == "nominal")):
                raise InputError(
                    f"“{name}” has {len(categorical.categories):,} different values, too many to compare. "
                    "Leave it out, or group its values."
                )
            codes = np.where(categorical.codes < 0, np.nan, categorical.codes)
            return cls(name, kind, codes, tuple(categorical.categories.tolist()))
        if kind == "date":
            return cls(name, "continuous", ((series - series.min()) / _DAY).to_numpy(float), origin=series.min())
        return cls(name, kind, series.to_numpy(dtype=float, na_value=np.nan))

    @property
    def has_text_levels(self) -> bool:
        return any(isinstance(level, str) for level in self.levels)

    def encode(self, value: Any) -> float:
        """The number that stands for a user's value. Refuses a value that this column cannot take."""
        if str(value) not in self.levels:
            value = _as_stored(value)
        if self.levels:
            return float(self._position(value))
        if self.origin is not None and isinstance(value, date | str):
            return self._days(value)
        number = as_number(value)
        if not np.isfinite(number):
            raise InputError(f"“{self.name}” holds numbers, so it cannot be {value!r}.")
        if self.kind == "count" and (number < 0 or not number.is_integer()):
            raise InputError(f"“{self.name}” is a count (0, 1, 2, …), so it cannot be {value!r}.")
        return number

    def _days(self, value: date | str) -> float:
        if not isinstance(value, str) or _PLAIN_DATE.fullmatch(value.strip()):
            with suppress(ValueError, OverflowError):
                return (_as_stored(pd.Timestamp(value)) - self.origin) / _DAY
        raise InputError(f"“{self.name}” holds dates, such as {date_text(self.origin, 0)}, so it cannot be {value!r}.")

    def _position(self, value: Any) -> int:
        if np.isscalar(value) and value in self.levels:
            return self.levels.index(value)
        # Intervals are stored as their text, and so is 1 among the levels 0, 1, 2 and >2.
        for text in (str(value), level_name(value)):
            if text in self.levels:
                return self.levels.index(text)
        # 1 and 0 stand for "yes" and "no", so that `treated=1` works on any two-level column.
        if self.kind == "binary" and self.has_text_levels and np.isscalar(value) and value in (0, 1):
            return int(value == 1)
        shown = ", ".join(repr(level) for level in self.levels[:12])
        raise InputError(f"“{self.name}” cannot be {value!r}. Its values are {shown}.")

    def decode(self, values: Floats) -> pd.Series:
        """The data's own values for these numbers."""
        if not self.levels:
            return pd.Series(values, name=self.name)
        codes = np.nan_to_num(values, nan=-1).astype(int)
        decoded = pd.Series(pd.Categorical.from_codes(codes, self.levels, self.kind == "ordinal"), name=self.name)
        return decoded if self.has_text_levels else pd.Series(np.asarray(decoded), name=self.name)

    def amounts(self, values: Floats) -> Floats:
        """What to average: the data's own numbers, or positions (no = 0, yes = 1) where levels are text."""
        if not self.levels or self.has_text_levels:
            return values
        return self.decode(values).to_numpy(dtype=float)
