"""Settling how a table's rows relate: inferring its roles, or checking those that were given."""

from dataclasses import replace
from typing import TYPE_CHECKING

from ..errors import InputError
from ..phrasing import counted, quoted
from .censoring import censoring_note
from .copies import without_copies
from .date_parts import date_name, date_parts, joined_date
from .dating import with_likely_time
from .grouping import numbered_groups
from .kinds import MOST_NOMINAL_LEVELS
from .roles import MOST_BATCHES, Roles

if TYPE_CHECKING:
    from .table import Table

UNIT_NOTE, TIME_NOTE = "Rows with the same “", "The rows follow one another in time"


def with_rows_examined(table: "Table") -> "Table":
    """Without copies, and with the unit that the columns suggest."""
    table = without_copies(table)
    censored = {name: sides for name in table.kinds if (sides := table.censoring(name)) is not None}
    table = replace(
        table, notes=(*table.notes, *(censoring_note(table.frame[name], censored[name]) for name in censored))
    )
    for name in numbered_groups(table.frame, table.kinds):
        if table.frame[name].nunique() > MOST_NOMINAL_LEVELS:
            table = replace(table.changed({}, {name: "ignored"}), former_kinds={**table.former_kinds, name: "nominal"})
        else:
            table = table.changed({}, {name: "nominal"})
    return _with_joined_date(with_roles(table, None))


def _with_joined_date(table: "Table") -> "Table":
    """With a date in place of its parts, if that is the time.

    Only a table that is new gets one, so a stored analysis keeps its roles when they are inferred again.
    """
    ways = list(date_parts(table.kinds))
    if table.roles.time is not None and not any(table.roles.time in parts.values() for parts in ways):
        return table
    for parts in ways:
        name, sources = date_name(parts), list(parts.values())
        if name in table.kinds or (dates := joined_date(table.frame, parts)) is None:
            continue
        former = {source: table.kinds[source] for source in sources if table.kinds[source] != "ignored"}
        note = f"The date “{name}” is made from {quoted(sources)}, and takes their place."
        dated = table.changed({name: dates}, {name: "date", **dict.fromkeys(former, "ignored")}, note)
        dated = with_roles(replace(dated, former_kinds={**table.former_kinds, **former}), None)
        line = dated.timeline if dated.roles.time == name else None
        # Yearly rows need no month, and a few scattered dates can pass for steps of some odd length.
        if line is not None and line.step_name != "year" and (line.step_name != "step" or line.is_long):
            return dated
    return table


def with_roles(table: "Table", roles: Roles | None) -> "Table":
    """None infers them."""
    notes = tuple(note for note in table.notes if not note.startswith((UNIT_NOTE, TIME_NOTE)))
    if roles is not None:
        table = replace(table, roles=roles, roles_inferred=False, notes=notes)
        _check_roles(table)
        # Batches 1, 2 and 3 are names, and no amounts.
        if roles.batch not in (None, roles.time) and table.kinds[roles.batch] not in ("binary", "nominal"):
            return table.changed({}, {roles.batch: "nominal"})
        return table
    best = next((grouping for grouping in table.likely_units() if grouping.is_sure), None)
    roles = Roles(best.unit if best else None)
    # Whoever makes lag columns handles time by hand.
    if not any(name.startswith(f"{source} (lag ") for name, source in table.made_from.items()):
        roles = with_likely_time(table.frame, table.kinds, roles)
    table = replace(table, roles=roles, roles_inferred=True)
    if (units := table.units()) is not None:
        notes += (
            f"{UNIT_NOTE[:-1]}{quoted(roles.unit_columns)} are taken to belong together, in "
            f"{counted(int(units.max()) + 1, 'group')}. Intervals and tests allow for that.",
        )
    if (line := table.timeline) is not None:
        notes += (f"{TIME_NOTE}, by “{roles.time}”, over {counted(line.length, line.step_name)}.",)
    return replace(table, notes=notes)


def _check_roles(table: "Table") -> None:
    roles = table.roles
    if not isinstance(roles, Roles) or not all(isinstance(name, str) for name in roles.columns):
        raise InputError(f"The roles must be column names in a Roles, such as Roles(unit='store'), not {roles!r}.")
    for name in roles.columns:
        table.series(name)
    if roles.weight in (*roles.unit_columns, roles.time, roles.batch) and roles.weight is not None:
        raise InputError(f"“{roles.weight}” cannot be the weight and have another role too.")
    table.weights()
    if roles.batch is not None and not 1 <= (count := table.frame[roles.batch].nunique()) <= MOST_BATCHES:
        raise InputError(f"“{roles.batch}” cannot be the batch: that takes 1 to {MOST_BATCHES} values, not {count:,}.")
    if (units := table.units()) is not None and units.max() < 1:
        raise InputError(f"{quoted(roles.unit_columns)} cannot be the unit: it must tell at least two groups apart.")
    if roles.time in roles.unit_columns:
        raise InputError(f"“{roles.time}” cannot be both the unit and the time.")
    _ = table.timeline
