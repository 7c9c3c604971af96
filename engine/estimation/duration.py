"""Time until an event, which some rows were not followed long enough to see."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..basics import Floats, Value
from ..errors import InputError
from ..phrasing import cell, number, quoted
from ..stats.ranks import mid_ranks
from ..table.column import Column
from ..table.table import Table

Measure = Literal["time", "chance"]
_YES, _NO = {"1", "yes", "y", "true", "t"}, {"0", "no", "n", "false", "f"}
_MOST_COMPARED, _FEWEST_COMPARED, _IN_STEP = 5_000, 10, 0.7


@dataclass(frozen=True)
class Duration:
    """An outcome: `Duration("days", event="died", horizon=1825)`.

    Args:
        column: The time from the start until the event, or until the row was last seen. It is the node in the graph.
        event: The column that says which of the two it was.
        horizon: How far to look. By default, as far as enough rows of each arm were followed.
        measure: "time" for the mean time until the event, counted up to the horizon, "chance" for its chance by then.
        happened: The value of `event` that says that it happened, or a tuple of them. Any other value is censoring.
            Needed unless that is 1, yes or true.
        start: For start-stop rows, in which the treatment can change: the column with the time at which each begins.
    """

    column: str
    event: str
    horizon: float | None = None
    measure: Measure = "time"
    happened: Value | tuple[Value, ...] | None = None
    start: str | None = None

    def __post_init__(self) -> None:
        if isinstance(self.happened, list):
            object.__setattr__(self, "happened", tuple(self.happened))
        if self.measure not in ("time", "chance"):
            raise InputError(f"The measure of a duration is 'time' or 'chance', not {self.measure!r}.")
        if self.horizon is not None and not 0 < self.horizon < np.inf:
            raise InputError(f"The horizon must be a time above zero, not {self.horizon}.")
        if len({self.column, self.event, self.start}) < 3:
            raise InputError("The time, the event and the start of a duration must be different columns.")

    @property
    def endings(self) -> tuple[Value, ...]:
        """The values that were named as the event."""
        return self.happened if isinstance(self.happened, tuple) else () if self.happened is None else (self.happened,)

    @property
    def event_text(self) -> str:
        return f"{self.event} = {' or '.join(map(cell, self.endings))}" if self.endings else self.event

    @property
    def text(self) -> str:
        """What is averaged."""
        horizon = "the horizon" if self.horizon is None else number(self.horizon, 6)
        if self.measure == "chance":
            return f"the chance of the event ({self.event_text}) by {self.column} = {horizon}"
        return f"the time until “{self.event_text}” ({self.column}, counted up to {horizon})"

    def follow_up(self, table: Table) -> tuple[Column, ...]:
        """Each row's time, whether it ended in the event, and any start. All are missing where one is."""
        times = [_times(table, name) for name in (self.column, self.start) if name is not None]
        if self.start is not None and (early := np.flatnonzero(times[0] < times[1])).size:
            raise InputError(f"In row {early[0] + 1:,}, “{self.start}” comes after “{self.column}”.")
        values = [times[0], self.ended(table.column(self.event)), *times[1:]]
        missing = np.isnan(values).any(axis=0)
        names = self.column, self.event, str(self.start)
        return tuple(
            Column(name, "continuous", np.where(missing, np.nan, own)) for name, own in zip(names, values, strict=False)
        )

    def ended(self, column: Column) -> Floats:
        """The event's column as 1 where it happened, and 0 where the row was censored."""
        if self.endings:
            ends = list(map(column.encode, self.endings))
        else:
            places = np.unique(column.values[~np.isnan(column.values)])
            if not says_yes_or_no(values := column.decode(places).tolist()):
                raise InputError(f"Say with `happened` which value of “{self.event}” is the event: {quoted(values)}.")
            ends = [place for place, value in zip(places, values, strict=True) if says_yes(value)]
        return np.where(np.isnan(column.values), np.nan, np.isin(column.values, ends))

    def competition(self, table: Table) -> tuple[str, ...]:
        """What is assumed where rows end in several ways other than the event."""
        column = table.column(self.event)
        if len(np.unique(column.values[self.ended(column) == 0])) < 2:
            return ()
        return (
            f"Every other value of {self.event} counts as censoring. Where one is an event that rules this one out, "
            "the figures are those of a world without it, and overstate the chance of this one.",
        )


def grows_with_follow_up(values: Floats, times: Floats, ended: Floats) -> bool:
    """As a running total does. A cause of the event would not keep step with the censored times as well."""
    step = len(times) // _MOST_COMPARED + 1
    values, times, ended = values[::step], times[::step], ended[::step]
    groups = [(ended == side) & ~np.isnan(values + times) for side in (0, 1)]
    return all(
        rows.sum() >= _FEWEST_COMPARED
        and np.ptp(values[rows]) * np.ptp(times[rows]) > 0
        and np.corrcoef(mid_ranks(values[rows]), mid_ranks(times[rows]))[0, 1] > _IN_STEP
        for rows in groups
    )


def says_yes(value: Value) -> bool:
    return cell(value).lower() in _YES


def says_yes_or_no(values: list[Value] | tuple[Value, ...]) -> bool:
    return {cell(value).lower() for value in values} <= _YES | _NO


def _times(table: Table, name: str) -> Floats:
    column = table.column(name)
    if column.has_text_levels or column.origin is not None:
        raise InputError(f"“{name}” must hold lengths of time as numbers, such as the days since each row's start.")
    times = column.amounts(column.values)
    if (negative := np.flatnonzero(times < 0)).size:
        raise InputError(f"“{name}” is negative in row {negative[0] + 1:,}, which a length of time cannot be.")
    return times


def refuse_duration(outcome: object, what: str) -> None:
    if isinstance(outcome, Duration):
        raise InputError(
            f"{what} cannot take a duration: that needs each row's own time, and censoring hides some. "
            "Average effects can: see `effect` and `experiment`."
        )


def refuse_spells(outcome: object, what: str) -> None:
    if isinstance(outcome, Duration) and outcome.start is not None:
        raise InputError(f"{what} cannot take a duration in start-stop rows. `effect` and `survival_curves` can.")
