"""Which columns say where and when a policy was in force."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from ...basics import Integers, Mask, Value
from ...errors import InputError
from ...phrasing import quoted
from ...table.names import is_named_as_unit, name_words
from ...table.table import Table
from ...table.timeline import Timeline, period_name, timeline_of

_PERIOD = re.compile(r"\b(date|day|week|month|quarter|qtr|year|yr|hour|period|wave|time|t)\b")
#: Of a column with two values.
_LATER = re.compile(r"\b(post|after|af[ct])")
#: Text levels that come first in time, though not in the alphabet.
_EARLIER = re.compile(r"(?i)pre|before")
#: Only such a name says that the second of two periods is the start. Both weeks of an experiment may be treated.
_HALVES = re.compile(r"(is )?(post|after)( (period|policy|treatment|launch|law|intervention))?")
_MOST_CELLS, _MOST_UNIT_COLUMNS = 20_000_000, 30
#: The least share of all pairs of a unit and a period that have a row.
_LEAST_FILLED = 0.3


@dataclass(frozen=True, eq=False)
class Layout:
    """A table's rows on a grid of units by periods. Without a unit, the grid has one row."""

    treatment: str
    #: The treatment's value while the policy is in force.
    level: Value
    unit: tuple[str, ...]
    time: str
    line: Timeline
    #: The distinct steps of the timeline, and each as the table writes it.
    steps: Integers
    labels: pd.Index
    #: Each row's place in the flattened grid, or -1.
    cells: Integers
    #: By unit, the first period with the policy and the first after it was withdrawn; else the number of periods.
    starts: Integers
    ends: Integers

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.starts), len(self.steps)

    @property
    def adopters(self) -> Mask:
        return (self.starts > 0) & (self.starts < len(self.steps))


def find_layout(
    table: Table,
    treatment: str | None,
    outcome: str,
    unit: str | Sequence[str] | None = None,
    time: str | None = None,
    start: Value | date | None = None,
) -> Layout:
    """The first pair of a time and a unit within which the treatment switches on and stays on."""
    if treatment is None and start is None:
        raise InputError("Say when the policy began, or name a column that is 1 from then on.")
    if treatment is not None and len(table.column(treatment).levels) != 2:
        raise InputError(f"“{treatment}” must have two values, one for the rows under the policy and one for the rest.")
    taken = {treatment, outcome}
    times = [time] if time is not None else possible_times(table, taken)
    given = None if unit is None else (unit,) if isinstance(unit, str) else tuple(unit)
    refusals = []
    for when in times:
        for where in [given] if given is not None else _possible_units(table, treatment, {*taken, when}):
            try:
                return _layout(table, treatment, where, when, start)
            except InputError as refusal:
                refusals.append(refusal)
    if not refusals:
        raise InputError("No column looks like a date or a period. Say which is the time.")
    raise refusals[0]


def possible_times(table: Table, taken: set[str | None]) -> list[str]:
    dates = [name for name, kind in table.kinds.items() if kind == "date"]
    named = [name for name in table.kinds if _PERIOD.search(name_words(name))]
    halves = [name for name, kind in table.kinds.items() if kind == "binary" and _LATER.search(name_words(name))]
    found = dict.fromkeys([table.roles.time, *dates, *named, *halves])
    return [name for name in found if name is not None and name not in taken]


def _possible_units(table: Table, treatment: str | None, taken: set[str | None]) -> Iterator[tuple[str, ...]]:
    if table.roles.unit_columns:
        yield table.roles.unit_columns
    labels = [
        name
        for name, kind in table.kinds.items()
        if name not in (*taken, *table.roles.columns)
        and (kind in ("nominal", "binary", "ordinal", "ignored") or is_named_as_unit(name))
    ]
    yield ()
    labels.sort(key=lambda name: (not is_named_as_unit(name), -table.frame[name].nunique(), name))
    yield from ((name,) for name in labels[:_MOST_UNIT_COLUMNS])
    if treatment is not None:
        yield (treatment,)


def _layout(
    table: Table, treatment: str | None, unit: tuple[str, ...], time: str, start: Value | date | None
) -> Layout:
    series = table.series(time)
    line = timeline_of(series, table.units(unit) if unit else None)
    column = None if treatment is None else table.column(treatment)
    marks = np.ones(len(series)) if column is None else column.values
    rows = np.flatnonzero((line.steps >= 0) & ~np.isnan(marks))
    steps, firsts, periods = np.unique(line.steps[rows], return_index=True, return_inverse=True)
    labels = pd.Index(np.asarray(series.iloc[rows[firsts]]))
    is_halved = len(labels) == 2 and any([_HALVES.fullmatch(name_words(time)), *map(_EARLIER.match, map(str, labels))])
    if is_halved and _EARLIER.match(str(labels[1])):
        labels, periods = labels[::-1], 1 - periods
    shape, where = (line.unit_count, len(steps)), f"{quoted([*unit, time])}"
    if not 0 < shape[0] * shape[1] <= min(_MOST_CELLS, len(rows) / _LEAST_FILLED):
        raise InputError(f"The rows do not follow the same units over the same periods of {where}.")
    cells = np.full(len(series), -1)
    cells[rows] = line.units[rows] * shape[1] + periods
    counts, marked = (np.bincount(cells[rows], own, shape[0] * shape[1]).reshape(shape) for own in (None, marks[rows]))
    if ((marked > 0) & (marked < counts)).any():
        raise InputError(f"“{treatment}” differs between rows with the same {where}. Say which column is the unit.")
    on, off, level = marked > 0, (counts > 0) & (marked == 0), 1
    if start is not None:
        later = np.arange(shape[1]) >= _period_of(start, labels, time)
        on, off = on & later, off | ((counts > 0) & ~later)
    elif column is not None and column.has_text_levels and on[:, 0].sum() > on[:, -1].sum():
        on, off, level = off, on, 0
    elif is_halved and not (on.any(axis=1) & off.any(axis=1)).any():
        # The column marks the group, and the time marks the periods.
        on, off = on & [False, True], off | ((counts > 0) & [True, False])
    starts = _first(on)
    ends = _first(off & (np.arange(shape[1]) > starts[:, None]))
    name, value = (time, True) if column is None else (column.name, column.levels[level])
    layout = Layout(name, value, unit, time, line, steps, labels, cells, starts, ends)
    if not (layout.adopters & (_first(off) < starts)).any():
        raise InputError(f"“{name}” never switches on over “{time}”. If it marks a group, say when the policy began.")
    if (_first(on & (np.arange(shape[1]) > ends[:, None])) < shape[1]).sum() > 0.2 * on.any(axis=1).sum():
        raise InputError(f"“{name}” goes on and off repeatedly, so it is not a policy from a date.")
    return layout


def _first(flags: Mask) -> Integers:
    return np.where(flags.any(axis=1), flags.argmax(axis=1), flags.shape[1])


def _period_of(start: Value | date, labels: pd.Index, time: str) -> int:
    names = [period_name(label) for label in labels]
    if period_name(start) in names:
        place = names.index(period_name(start))
    else:
        try:
            moment = pd.Timestamp(start) if labels.dtype.kind == "M" else float(str(start))
            place = int((labels < moment).sum())
        except (TypeError, ValueError):
            place = 0
    if not 0 < place < len(labels):
        raise InputError(f"The start must be a value of “{time}” from {names[1]} to {names[-1]}, not {start!r}.")
    return place
