"""Columns that look like a time to an event. The user settles whether they are."""

from collections.abc import Collection

import numpy as np

from ..basics import Value
from ..table.names import name_words
from ..table.table import Table
from .duration import Duration, says_yes_or_no


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_TIMES = _set(
    "time times day days week weeks month months years hours cycles tenure duration dur followup fu surv survival "
    "lifetime spell stop tstop os pfs"
)
_EVENTS = _set(
    "event events died death dead deceased churn churned arrest arrested recur recurrence relapse relapsed fail "
    "failed failure exited attrition cancelled canceled defaulted progression fustat"
)
#: Either of their values could be the event.
_STATES = _set("status cens censor censored censoring cnsr alive survived observed")
#: In a name with one of these, a time is a rate or a fact from before.
_NO_DURATIONS = _set("per age education schooling marital smoking employment")
_STARTS = _set("start tstart entry enter begin from t0")


def _words(name: str) -> list[str]:
    return name_words(name).split()


def _is_time(table: Table, name: str) -> bool:
    said = _words(name)
    named = not _TIMES.isdisjoint(said) or any(word.endswith("time") for word in said)
    if not named or not _NO_DURATIONS.isdisjoint(said) or table.kinds[name] not in ("continuous", "count", "ordinal"):
        return False
    series = table.frame[name]
    if series.dtype.kind not in "iuf" or not series.min() >= 0:
        return False
    # Everyone has every period of a panel, and nobody is censored.
    return name != table.roles.time or _start_of(table, name) is not None or not table.roles.unit_columns


def _is_event(table: Table, name: str) -> bool:
    said = set(_words(name))
    return table.kinds[name] == "binary" and bool(said & (_EVENTS | _STATES)) and not said & _NO_DURATIONS


def _start_of(table: Table, stop: str) -> str | None:
    for name in table.kinds:
        if name != stop and not _STARTS.isdisjoint(_words(name)) and table.frame[name].dtype.kind in "iuf":
            return None if (table.frame[name] > table.frame[stop]).any() else name
    return None


def _closeness(table: Table, time: str, event: str) -> tuple[int, int, bool]:
    """As "dtime" goes with "death", and "rtime" with "recur"."""
    names = list(table.kinds)
    return len({*_words(time)} & {*_words(event)}), -abs(names.index(time) - names.index(event)), time[0] == event[0]


def likely_ending(table: Table, time: str, event: str) -> Value | None:
    """The value that says that the event happened. Where names do not tell: the rarer one among the longest times."""
    column = table.column_as_stored(event)
    if len(column.levels) != 2:
        return None
    if says_yes_or_no(column.levels) and not _EVENTS.isdisjoint(_words(event)):
        return None
    if named := [level for level in column.levels if not _EVENTS.isdisjoint(_words(str(level)))]:
        return named[0]
    times = table.column_as_stored(time).values
    longest = times >= np.nanquantile(times, 0.9)
    shares = [np.mean(longest[column.values == place]) for place in (0, 1)]
    return column.levels[int(shares[1] <= shares[0])]


def likely_duration(table: Table, outcome: str) -> Duration | None:
    """The pair of which this column is the time, or the event."""
    if outcome not in table.kinds:
        return None
    if _is_time(table, outcome):
        pairs = [(outcome, name) for name in table.kinds if _is_event(table, name)]
    elif _is_event(table, outcome):
        pairs = [(name, outcome) for name in table.kinds if _is_time(table, name)]
    else:
        return None
    if not pairs:
        return None
    time, event = max(pairs, key=lambda pair: _closeness(table, *pair))
    happened = likely_ending(table, time, event)
    found = Duration(time, event, happened=happened, start=_start_of(table, time))
    return None if outcome == event and _is_fully_followed(table, found) else found


def _is_fully_followed(table: Table, duration: Duration) -> bool:
    """If all without the event were followed equally long, whether it happened is an ordinary outcome."""
    times, column = table.frame[duration.column], table.column_as_stored(duration.event)
    ended = column.values == column.encode(1 if duration.happened is None else duration.happened)
    return bool((times[~ended].dropna() == times.max()).all())


def unsettled_duration(source: object, outcome: object, treatments: Collection[str]) -> tuple[str, ...]:
    """A caution for Python, where nobody can be asked."""
    found = likely_duration(source, outcome) if isinstance(source, Table) and isinstance(outcome, str) else None
    if not found or found.column != outcome or found.event in treatments:
        return ()
    return (
        f"“{outcome}” was averaged as a plain number. If it is the time until “{found.event}”, that is wrong for the "
        f"rows that had not had it yet: ask about Duration({outcome!r}, event={found.event!r}).",
    )
