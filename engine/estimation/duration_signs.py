"""Columns that look like a time to an event. The user settles whether they are."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from ..basics import Value
from ..table.names import name_words, word_set
from ..table.table import Table
from .duration import Duration, grows_with_follow_up, says_yes_or_no

_TIMES = word_set("time tenure duration dur followup fu surv survival lifetime spell stop tstop os pfs tte ttr lenfol")
#: Old programs cut names short, as in "durat" and "survt".
_TIME_STEMS = "durat", "survt", "survm", "survd", "survy", "lifesp"
_TIME_UNITS = word_set("times days weeks months years hours cycles")
#: As a whole name only: "exit" is a time, and "exit_poll" or "day_charge" is not.
_BARE_TIMES = word_set("t day week month exit")
_EVENTS = word_set(
    "event events died death dead deceased churn churned arrest arrested recur recurrence relapse relapsed fail "
    "failed failure exited attrition cancelled canceled defaulted progression fustat"
)
#: By convention, the higher of their two numbers is the event.
_STATES = word_set("status observed fstat")
_BARE_STATES = word_set("e d delta")
#: Here it is the lower.
_LASTING = word_set("censored cnsr alive survived active")
#: These are used both ways.
_AMBIGUOUS = word_set("cens censor censoring")
#: Beside one of these, some column is a time, whatever its name.
_CENSORING = _AMBIGUOUS | word_set("censored cnsr")
#: In a name with one of these, a time is a rate or a fact from before.
_NO_DURATIONS = word_set("per age education schooling marital smoking employment")
_STARTS = word_set("start tstart entry enter begin from t0")
_AMOUNTS = "continuous", "count", "ordinal"
#: Censoring, and up to four events that rule each other out.
_MOST_ENDINGS = 5


def _words(name: object) -> set[str]:
    return set(name_words(name).split())


def _holds_times(table: Table, name: str) -> bool:
    series = table.frame[name]
    return table.kinds[name] in _AMOUNTS and series.dtype.kind in "iuf" and series.min() >= 0


def _says_time(name: str) -> bool:
    return any(word in _TIMES or word.endswith("time") or word.startswith(_TIME_STEMS) for word in _words(name))


def _is_time(table: Table, name: str) -> bool:
    said = _words(name)
    named = _says_time(name) or said & _TIME_UNITS or name_words(name) in _BARE_TIMES
    if not named or said & _NO_DURATIONS or not _holds_times(table, name):
        return False
    # Everyone has every period of a panel, and nobody is censored.
    return name != table.roles.time or _start_of(table, name) is not None or not table.roles.unit_columns


def _is_event(table: Table, name: str) -> bool:
    said = {word.rstrip("0123456789") for word in _words(name)}
    named = said & (_EVENTS | _STATES | _LASTING | _AMBIGUOUS) or name_words(name) in _BARE_STATES
    if not named or said & _NO_DURATIONS or table.kinds[name] in ("ignored", "date"):
        return False
    return table.kinds[name] == "binary" or (bool(said & {"status", "event"}) and may_hold_endings(table, name))


def may_hold_endings(table: Table, name: str) -> bool:
    return 2 <= table.frame[name].nunique() <= _MOST_ENDINGS


def _start_of(table: Table, stop: str, *taken: str) -> str | None:
    """A name such as "start_day", and not "start_dose"."""
    for name in table.kinds:
        said = _words(name)
        named = said & _STARTS and said <= _STARTS | _TIMES | _TIME_UNITS | _BARE_TIMES
        if named and name not in (stop, *taken) and table.frame[name].dtype.kind in "iuf":
            # A few rows in the wrong order are errors, which the estimate will name.
            return None if (table.frame[name] > table.frame[stop]).mean() > 0.01 else name
    return None


def _distance(table: Table, first: str, second: str) -> int:
    names = list(table.kinds)
    return abs(names.index(first) - names.index(second))


def _closeness(table: Table, time: str, event: str) -> tuple[int, bool, int, bool]:
    """As "dtime" goes with "death", and "rtime" with "recur"."""
    return len(_words(time) & _words(event)), _says_time(time), -_distance(table, time, event), time[0] == event[0]


def endings(table: Table, event: str) -> dict[Value, int]:
    """How many rows have each value."""
    column = table.column_as_stored(event)
    places, counts = np.unique(column.values[~np.isnan(column.values)], return_counts=True)
    return dict(zip(column.decode(places).tolist(), counts.tolist(), strict=True))


def _lasting_value(table: Table, duration: Duration, values: list[Value]) -> tuple[Value, bool]:
    """The value most typical of the longest times, and whether it plainly holds them, as when a study ends."""
    column = table.column_as_stored(duration.event)
    times = table.frame[duration.column].to_numpy(float) - (
        table.frame[duration.start].to_numpy(float) if duration.start else 0
    )
    longest = times >= np.nanquantile(times, 0.9)
    own = {value: column.values == column.encode(value) for value in values}
    lasting = max(values, key=lambda value: longest[own[value]].sum() / own[value].sum())
    return lasting, longest.sum() >= 10 and own[lasting][longest].mean() >= 0.9 and own[lasting].mean() <= 0.7


def _censoring_value(table: Table, duration: Duration, values: list[Value]) -> Value:
    """By its own name, or else by convention. The end of a study shows in the data: it censors the longest times."""
    if named := [value for value in values if _words(value) & _LASTING]:
        return named[0]
    if len(others := [value for value in values if not _words(value) & _EVENTS]) == 1:
        return others[0]
    event, column = duration.event, table.column_as_stored(duration.event)
    lasting, is_plain = _lasting_value(table, duration, values)
    is_coded = says_yes_or_no(values) or not column.has_text_levels
    if is_plain or not is_coded or _words(event) & _AMBIGUOUS or (len(values) > 2 and values[0] != 0):
        return lasting
    return values[-1] if _words(event) & _LASTING else values[0]


def paired(table: Table, time: str, event: str) -> Duration:
    """With any start, and the likely values for the event. Several endings all count, which assumes the least."""
    values, found = list(endings(table, event)), Duration(time, event, start=_start_of(table, time, event))
    if len(values) < 2 or (says_yes_or_no(values) and _words(event) & _EVENTS):
        return found
    values.remove(_censoring_value(table, found, values))
    return replace(found, happened=values[0] if len(values) == 1 else tuple(values))


def _may_censor(table: Table, event: str, time: str) -> bool:
    """For a time whose name does not say so: if no name does, it stands beside the censoring, or looks censored."""
    if not (_words(event) & _CENSORING and _is_event(table, event)):
        return False
    if any(_is_time(table, name) for name in table.kinds):
        return False
    return (
        _distance(table, time, event) == 1
        or _lasting_value(table, Duration(time, event), list(endings(table, event)))[1]
    )


def _named_pair(table: Table, outcome: str) -> tuple[str, str] | None:
    pairs = []
    if outcome in table.kinds and _is_time(table, outcome):
        pairs = [(outcome, name) for name in table.kinds if name != outcome and _is_event(table, name)]
    elif outcome in table.kinds and _is_event(table, outcome):
        pairs = [(name, outcome) for name in table.kinds if _is_time(table, name)]
    elif outcome in table.kinds and _holds_times(table, outcome):
        pairs = [(outcome, name) for name in table.kinds if _may_censor(table, name, outcome)]
    return max(pairs, key=lambda pair: _closeness(table, *pair), default=None)


def likely_duration(table: Table, outcome: str) -> Duration | None:
    """The pair of which this column is the time, or the event."""
    if not (pair := _named_pair(table, outcome)):
        return None
    found = paired(table, *pair)
    return None if outcome == found.event and _is_fully_followed(table, found) else found


def possible_duration(table: Table, outcome: str, treatment: str) -> Duration | None:
    """For a user who says that the outcome is part of one: the likely pair, or else the nearest column that fits."""
    if (found := likely_duration(table, outcome)) and treatment not in (found.column, found.event):
        return found
    others = [name for name in table.variables if name not in (outcome, treatment)]
    if outcome in table.kinds and _holds_times(table, outcome):
        pairs = [(outcome, name) for name in others if table.kinds[name] == "binary"]
    else:
        pairs = [
            (name, outcome) for name in others if table.kinds.get(outcome) == "binary" and _holds_times(table, name)
        ]
    return paired(table, *max(pairs, key=lambda pair: _closeness(table, *pair))) if pairs else None


def _is_fully_followed(table: Table, duration: Duration) -> bool:
    """If all without the event were followed equally long, whether it happened is an ordinary outcome."""
    times, ended = table.frame[duration.column], duration.ended(table.column_as_stored(duration.event))
    return bool((times[ended == 0].dropna() == times.max()).all())


def follow_up_columns(table: Table, outcome: str) -> list[str]:
    """Those that were filled in while this outcome's clock ran: its partners, running totals, and other durations."""
    if not (pair := _named_pair(table, outcome)):
        return []
    own = paired(table, *pair)
    times, ended = table.column_as_stored(own.column).values, own.ended(table.column_as_stored(own.event))
    found = {*pair, own.start}
    for name in (name for name in table.kinds if name not in pair and _holds_times(table, name)):
        if grows_with_follow_up(table.column_as_stored(name).values, times, ended):
            other = _named_pair(table, name)
            found |= {name, *(other if other and _distance(table, *other) == 1 else ())}
    return [name for name in table.kinds if name in found and name != outcome]


def unsettled_duration(source: object, outcome: object, treatments: Collection[str]) -> tuple[str, ...]:
    """A caution for Python, where nobody can be asked."""
    found = likely_duration(source, outcome) if isinstance(source, Table) and isinstance(outcome, str) else None
    if not found or found.column != outcome or found.event in treatments:
        return ()
    return (
        f"“{outcome}” was averaged as a plain number. If it is the time until “{found.event}”, that is wrong for the "
        f"rows that had not had it yet: ask about Duration({outcome!r}, event={found.event!r}).",
    )
