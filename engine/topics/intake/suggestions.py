"""Suggested answers to the form, each with its grounds. Without grounds, nothing is suggested."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ...estimation.duration_signs import follow_up_columns
from ...estimation.route import has_too_many_levels
from ...phrasing import listing
from ...table.column import LEVELLED_KINDS
from ...table.table import Table
from . import names

_ROWS_COMPARED, _FEWEST_COMPARED = 5_000, 20
_MOST_ARMS = 30
_SAME = 0.9999


@dataclass(frozen=True)
class Suggestion:
    columns: tuple[str, ...] = ()
    grounds: str = ""

    @property
    def first(self) -> str:
        return next(iter(self.columns), "")


def measures(table: Table) -> list[str]:
    """The columns that can be a treatment or an outcome."""
    roles = table.roles
    return [name for name in table.variables if name not in (*roles.unit_columns, roles.time, roles.weight)]


def circumstances(table: Table, treatment: str, outcome: str) -> list[str]:
    """The other columns whose timing matters. A unit is among them only if its own rows can be compared."""
    roles, usable = table.roles, set(measures(table))
    usable |= {name for name, kind in table.kinds.items() if kind == "date" or name == roles.time}
    if table.timeline is not None and table.timeline.is_long:
        usable -= {roles.time}  # Every answer about series allows for it.
    if treatment and len(roles.unit_columns) == 1:
        values_by_unit = table.frame.groupby(roles.unit_columns[0], observed=True)[treatment].nunique()
        if values_by_unit.max() > 1 and not has_too_many_levels(len(values_by_unit), len(table.frame)):
            usable |= {*roles.unit_columns}
    return [name for name in table.kinds if name in usable and name not in (treatment, outcome)]


def _waves(table: Table) -> list[list[str]]:
    """Each amount that was measured several times, earliest first."""
    found = defaultdict(list)
    for name in measures(table):
        if (wave := names.wave(name)) and table.kinds[name] not in LEVELLED_KINDS:
            found[wave[0]].append((wave[1], name))
    return [[name for _, name in sorted(series)] for series in found.values() if len(series) > 1]


def suggest_outcome(table: Table, treatment: str) -> Suggestion:
    free = [name for name in measures(table) if name != treatment]
    if named := [name for name in free if names.is_outcome(name) or names.is_follow_up(name, free)]:
        return Suggestion((named[-1],), "Suggested by its name.")
    if len(waves := _waves(table)) == 1 and waves[0][-1] in free:
        return Suggestion((waves[0][-1],), f"Suggested as the last of {listing(waves[0], 5)}.")
    return Suggestion()


def suggest_treatment(table: Table, outcome: str) -> Suggestion:
    named = [name for name in measures(table) if name != outcome and names.is_treatment(name)]
    return (
        Suggestion((min(named, key=names.may_be_side_treatment),), "Suggested by its name.") if named else Suggestion()
    )


def suggest_before(table: Table, treatment: str, outcome: str) -> Suggestion:
    """Only what no treatment could have changed. A likeness between the groups would not show that."""
    others, roles = circumstances(table, treatment, outcome), table.roles
    inborn = names.is_fixed_at_birth(treatment)

    def is_earlier(name: str) -> bool:
        if names.is_fixed_at_birth(name):
            return True
        if name == roles.time or names.is_calendar(name):
            return not inborn
        # A baseline is early only beside a treatment that came later.
        return (
            bool(treatment) and not inborn and (name in roles.unit_columns or names.is_baseline(name, [*table.kinds]))
        )

    return _explained(filter(is_earlier, others), "Suggested by their names. Check each.")


def suggest_after(table: Table, treatment: str, outcome: str) -> Suggestion:
    later = [name for series in _waves(table) if outcome in series for name in series[series.index(outcome) :]]
    others = circumstances(table, treatment, outcome)
    named = [
        name for name in others if name in later or names.is_outcome(name) or names.is_follow_up(name, [*table.kinds])
    ]
    timed = [name for name in follow_up_columns(table, outcome) if name in others and name not in named]
    copies = [name for name in others if name not in named + timed and _restates(table, name, (treatment, outcome))]
    sparse = [name for name in _once_for_each_unit(table, others) if name not in named + timed + copies]
    grounds = [f"Suggested by name: {listing(named)}."] * bool(named)
    grounds += [f"Seemingly recorded along with the time until an event: {listing(timed)}."] * bool(timed)
    grounds += [f"Only another form of the treatment or the outcome: {listing(copies)}."] * bool(copies)
    grounds += [f"Of no use for comparing a unit's own rows, with one value each: {listing(sparse)}."] * bool(sparse)
    return _explained([*named, *timed, *copies, *sparse], " ".join(grounds))


def _once_for_each_unit(table: Table, others: Sequence[str]) -> list[str]:
    """Where a unit's own rows are compared. Adjusting for such a column would leave no two of them."""
    units = [name for name in table.roles.unit_columns if name in others]
    if not units:
        return []
    counts = table.frame[list(others)].groupby(units[0], observed=True).count().max()
    return [name for name in others if counts.get(name, 2) < 2]


def _explained(columns: Iterable[str], grounds: str) -> Suggestion:
    return Suggestion(found, grounds) if (found := tuple(columns)) else Suggestion()


def _is_change_in(table: Table, name: str, end: str) -> bool:
    """Since the unit's previous row. An earlier value alone may be a confounder, but a change holds the present one."""
    line = table.timeline
    if line is None or any(table.frame[one].dtype.kind not in "iuf" for one in (name, end)):
        return False
    order = line.order[:_ROWS_COMPARED]
    own, values = (table.frame[one].to_numpy(float)[order] for one in (name, end))
    own, changes = own[1:], np.diff(values)
    known = (np.diff(line.units[order]) == 0) & np.isfinite(own + changes)
    if known.sum() < _FEWEST_COMPARED:
        return False
    return bool(np.var(own[known] - changes[known]) < (1 - _SAME) * np.var(changes[known]))


def _restates(table: Table, name: str, ends: Sequence[str]) -> bool:
    """As a logarithm does, or the same groups under other labels, or the arms that a treatment pools."""
    rows = table.frame.iloc[:: len(table.frame) // _ROWS_COMPARED + 1]
    for end in filter(None, ends):
        if _is_change_in(table, name, end):
            return True
        pair = rows[[name, end]].dropna()
        if len(pair) < _FEWEST_COMPARED or pair.nunique().min() < 2:
            continue
        if table.kinds[end] in LEVELLED_KINDS:
            # Any other finer grouping, such as the school that chose a programme, may well be a confounder.
            groups = pair[name].nunique() if names.may_name_arms(name) else pair.nunique().min()
            if len(pair.drop_duplicates()) == groups <= _MOST_ARMS:
                return True
        elif all(dtype.kind in "iuf" for dtype in pair.dtypes) and abs(pair.rank().corr().iloc[0, 1]) > _SAME:
            return True
    return False
