"""A time column as regular step numbers, within each unit."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ..basics import Floats, Integers
from ..errors import InputError
from .names import name_words

#: A panel with fewer periods gets unit and period effects, and no lagged outcome.
FEWEST_LONG_STEPS = 30
_YEAR = 365.25
_CYCLES: dict[str, tuple[float, ...]] = {
    "hour": (24, 168, 24 * _YEAR),
    "day": (7, _YEAR),
    "week": (_YEAR / 7,),
    "month": (12,),
    "quarter": (4,),
    "year": (),
}
_USUAL_CYCLES = (7, 12, 24, 52, _YEAR)
_SECONDS = {"second": 1, "minute": 60, "hour": 3_600}
_LABELS = {
    "quarter": (4, r"q(?P<part>[1-4])\W?(?P<year>\d{4})", r"(?P<year>\d{4})\W?q(?P<part>[1-4])"),
    "month": (12, r"(?P<year>(19|20)\d\d)\W?m?(?P<part>0[1-9]|1[0-2])", r"(?P<year>\d{4})m(?P<part>1[0-2]|\d)"),
}
_DATE_LABELS = (
    (r"((?:19|20)\d{6})", "%Y%m%d"),
    (r"(\d{4})\W?([a-z]{3})[a-z]*", "%Y%b"),
    (r"([a-z]{3})[a-z]*\W*(\d{4})", "%b%Y"),
)


@dataclass(frozen=True, eq=False)
class Timeline:
    """Where each row of a table lies in time. The rows may be in any order, and steps may be missing."""

    #: From 0, on one scale for all units. -1 for a row without a time or a unit.
    steps: Integers
    #: Each row's series, from 0. All are 0 without a unit.
    units: Integers
    #: What one step is: "day", "business day", "week", "month", "quarter", "year", "hour", … or "step".
    step_name: str
    #: The lengths, in steps, of the seasons that such data may have.
    cycles: tuple[float, ...]

    @cached_property
    def length(self) -> int:
        return int(self.steps.max()) + 1

    @cached_property
    def unit_count(self) -> int:
        return int(self.units.max()) + 1

    @cached_property
    def order(self) -> Integers:
        """The positions of the rows that have a place, by unit and then by time."""
        placed = np.flatnonzero(self.steps >= 0)
        return placed[np.lexsort([self.steps[placed], self.units[placed]])]

    @cached_property
    def _keys(self) -> Integers:
        return self.units[self.order] * self.length + self.steps[self.order]

    @cached_property
    def is_unique(self) -> bool:
        """Whether no unit has two rows at one step."""
        return bool(np.diff(self._keys).all())

    @cached_property
    def is_regular(self) -> bool:
        """Whether the rows form series: one to a step, and most right after another."""
        return self.is_unique and 2 * int(np.sum(np.diff(self._keys) == 1)) >= len(self.order) - self.unit_count

    @cached_property
    def is_long(self) -> bool:
        """Whether the series are long enough to be explained by their own past."""
        return self.is_regular and len(self.order) >= FEWEST_LONG_STEPS * self.unit_count

    def earlier(self, lag: int) -> Integers:
        """For each row, the position of its unit's row `lag` steps before (after, if negative), or -1."""
        wanted, steps = self._keys - lag, self.steps[self.order] - lag
        places = np.searchsorted(self._keys, wanted).clip(max=len(wanted) - 1)
        found = (self._keys[places] == wanted) & (steps >= 0) & (steps < self.length)
        positions = np.full(len(self.steps), -1)
        positions[self.order[found]] = self.order[places[found]]
        return positions

    def lagged(self, values: Floats, lag: int) -> Floats:
        """Along the last axis, with NaN where there is no such row."""
        positions = self.earlier(lag)
        return np.where(positions < 0, np.nan, values[..., positions])


def timeline_of(time: pd.Series, units: Integers | None = None) -> Timeline:
    codes, distinct = time.factorize(sort=True)
    if len(distinct) < 2:
        raise InputError(f"“{time.name}” cannot be the time: it must hold at least two different times.")
    numbers, step_name, cycles = _numbered(pd.Index(np.asarray(distinct)), time)
    units = np.zeros(len(time), int) if units is None else units
    steps = np.where((codes < 0) | (units < 0), -1, (numbers - numbers.min())[codes])
    return Timeline(steps, units.clip(0), step_name, cycles)


def period_name(time: object) -> str:
    """As the user would write it. Fractions of a year keep enough digits to differ."""
    if isinstance(time, pd.Timestamp):
        return str(time.date() if time == time.normalize() else time)
    return f"{round(time, 6):.15g}" if isinstance(time, float) else str(time)


Numbering = tuple[Integers, str, tuple[float, ...]]


def _numbered(times: pd.Index, series: pd.Series) -> Numbering:
    if isinstance(times, pd.DatetimeIndex):
        return _dates(times)
    is_number = times.dtype.kind in "iuf" and bool(np.isfinite(times).all())
    labels = times.astype(str).str.lower().str.strip().str.removesuffix(".0") if len(times) <= 20_000 else times[:0]
    for name, (parts, *patterns) in _LABELS.items():
        for pattern in patterns:
            if len(labels) and re.fullmatch(pattern, labels[0]) and labels.str.fullmatch(pattern).all():
                found = labels.str.extract(f"^{pattern}$")[["year", "part"]].astype(int).to_numpy()
                return _spaced(found @ [parts, 1], name)
    for pattern, form in _DATE_LABELS:
        if len(labels) and re.fullmatch(pattern, labels[0]) and labels.str.fullmatch(pattern).all():
            dates = pd.to_datetime(
                labels.str.extract(f"^{pattern}$").sum(axis=1).tolist(), format=form, errors="coerce"
            )
            if not dates.hasnans:
                places, distinct = dates.factorize(sort=True)
                steps, name, cycles = _dates(pd.DatetimeIndex(distinct))
                return steps[places], name, cycles
    # Years with fractions, as R writes the time of a monthly or a quarterly series.
    if is_number and times.min() > 1_500 and times.max() < 2_500:
        for name, (parts, *_) in _LABELS.items():
            if np.allclose(np.median(np.diff(times)) * parts, 1, atol=0.05):
                return _spaced(np.round((times.to_numpy() - times[0]) * parts), name)
    name = next((word for word in name_words(series.name).split() if word in _CYCLES), "step")
    if is_number:
        return _spaced(times.to_numpy(float), name)
    if len(labels) and labels.str.fullmatch(r"\D*\d+").all() and labels.str.rstrip("0123456789").nunique() == 1:
        return _spaced(labels.str.extract(r"(\d+)", expand=False).astype(int).to_numpy(), name)
    if len(times) == 2 or (isinstance(series.dtype, pd.CategoricalDtype) and series.cat.ordered):
        return _spaced(np.arange(len(times)), name)
    raise InputError(f"“{series.name}” cannot be the time: it must hold dates, period numbers or ordered levels.")


def _dates(dates: pd.DatetimeIndex) -> Numbering:
    days = dates.to_numpy().astype("datetime64[D]")
    usual = np.median(np.diff(dates.to_numpy()) / np.timedelta64(1, "D"))
    months = days.astype("datetime64[M]").astype(int)
    for span, name in ((12, "year"), (3, "quarter"), (1, "month")):
        if usual >= 28 * span and np.diff(months // span).all():
            return _spaced(months // span, name)
    weeks = np.round((days - days[0]).astype(int) / 7)
    if usual >= 7 and np.diff(weeks).all():
        return _spaced(weeks, "week")
    if usual > 0.9 and np.diff(days).astype(int).all():
        counts = np.bincount(dates.day_of_week, minlength=7)
        if usual < 1.5 and counts.max() > 2 and not counts.all():
            working = int(np.count_nonzero(counts))
            return np.busday_count(days[0], days, list(counts > 0)), "business day", (working, _YEAR * working / 7)
        return _spaced(days.astype(int), "day")
    steps, size = _in_steps(((dates - dates[0]) / pd.Timedelta(seconds=1)).to_numpy())
    name = next((name for name, seconds in _SECONDS.items() if abs(size / seconds - 1) < 0.01), "step")
    return steps, name, tuple(cycle * 3_600 / size for cycle in _CYCLES["hour"])


def _spaced(numbers: Floats | Integers, name: str) -> Numbering:
    steps, size = _in_steps(numbers.astype(float))
    cycles = tuple(cycle / size for cycle in _CYCLES[name]) if name in _CYCLES else _USUAL_CYCLES
    if name == "year" and size < 0.6:
        cycles = (round(1 / size),)
    return steps, name if size == 1 else "step", cycles


def _in_steps(numbers: Floats) -> tuple[Integers, float]:
    """Steps of the usual distance between neighbours or, where that would merge two, of the least."""
    order = np.argsort(numbers)
    distances = np.diff(numbers[order])
    size = float(np.quantile(distances, 0.5, method="lower")) or 1.0
    if distances.min() <= size / 2:
        size = max(float(distances.min()), size * 1e-6)
    steps = np.zeros(len(numbers), int)
    steps[order[1:]] = np.cumsum(np.round(distances / size))
    return steps, size
