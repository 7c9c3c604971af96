"""The user's changes to a table, kept as values so that an analysis can replay them."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, get_args

import numpy as np
import pandas as pd

from ..errors import InputError
from ..phrasing import counted, listing, quoted
from .column import Column, Kind, used_categories
from .conditions import Condition, rows_meeting
from .copies import with_copies
from .derived import Cut, Lags, Log
from .examination import with_roles
from .frames import plain_frame
from .kinds import infer_kind, reason_to_set_aside
from .limits import FEWEST_ROWS, check_shape
from .missing_codes import without_codes
from .pooling import pool_rare_levels
from .reading import set_aside_note
from .retyping import reordered, retyped
from .roles import ROW_NUMBER, Roles
from .table import Data, Table, as_table


@dataclass(frozen=True)
class Preparation:
    """Applied in the order of these fields, except that rows are filtered after the lags are taken."""

    #: By column, the numbers that stand for "missing".
    missing_codes: dict[str, tuple[float, ...]] = field(default_factory=dict)
    kinds: dict[str, Kind] = field(default_factory=dict)
    #: By column, its levels from first to last.
    orders: dict[str, tuple[str, ...]] = field(default_factory=dict)
    filters: tuple[Condition, ...] = ()
    logs: tuple[Log, ...] = ()
    cuts: tuple[Cut, ...] = ()
    lags: Lags = field(default_factory=Lags)
    #: Merge the rare levels of nominal columns. Adjusting for such a column then leaves some confounding.
    pool_rare: bool = False
    #: These become "ignored". They keep their values and their kind, for a graph or a question that names them.
    left_out: tuple[str, ...] = ()
    #: None infers them, unless the table's own were given.
    roles: Roles | None = None
    #: By column, the numbers that look like missing-value codes but are real.
    real_values: dict[str, tuple[float, ...]] = field(default_factory=dict)
    #: Count every row, even where nearly all are repeated exactly.
    keep_copies: bool = False

    @property
    def added(self) -> tuple[str, ...]:
        """The names of the new columns."""
        return *(log.name for log in self.logs), *(cut.name for cut in self.cuts), *self.lags.names

    def without_mention_of(self, names: Collection[str]) -> "Preparation":
        """For added columns that are gone again."""
        return replace(
            self,
            kinds={name: kind for name, kind in self.kinds.items() if name not in names},
            orders={name: order for name, order in self.orders.items() if name not in names},
            left_out=tuple(name for name in self.left_out if name not in names),
            roles=self.roles and self.roles.without(names),
        )


def prepare(data: Data, preparation: Preparation) -> Table:
    """Apply missing-value codes, kinds, filters and new columns to a table.

    Args:
        data: The table, which is not changed.
        preparation: The steps.

    Returns:
        A new table, with a note for each step that lost or changed values.
    """
    source = as_table(data)
    table = without_codes(with_copies(source) if preparation.keep_copies else source, preparation.missing_codes)
    table = _with_real_values(table, preparation.real_values)
    if isinstance(preparation.roles, Roles) and preparation.roles.time == ROW_NUMBER and ROW_NUMBER not in table.kinds:
        table = table.changed({ROW_NUMBER: np.arange(1, len(table.frame) + 1)}, {ROW_NUMBER: "ignored"})
    added = set(preparation.added)
    table = _retyped(table, preparation, set(preparation.kinds).union(preparation.orders) - added)
    kept = rows_meeting(table, preparation.filters)
    for made in preparation.logs + preparation.cuts:
        table = _extended(table, {made.name: made.values(table, kept)}, {made.name: made.column})
        table = table.with_censoring({made.name: table.censoring(made.column) if isinstance(made, Log) else None})
    table = _retyped(table, preparation, added - set(preparation.lags.names))
    table = _lagged(table, preparation.lags)
    table = _retyped(table, preparation, set(preparation.lags.names))
    if preparation.filters:
        table = _filtered(table, kept, preparation.filters)
    table = _left_out(table, preparation.left_out)
    if preparation.roles is not None or (table.roles_inferred and table is not source):
        table = with_roles(table, preparation.roles)
    return _pooled(table) if preparation.pool_rare else table


def _with_real_values(table: Table, real: Mapping[str, tuple[float, ...]]) -> Table:
    for name, values in real.items():
        table.series(name)
        known = tuple(sorted({*table.real_values.get(name, ()), *map(float, values)}))
        table = replace(table, real_values={**table.real_values, name: known})
    return table


def _retyped(table: Table, preparation: Preparation, names: set[str]) -> Table:
    for name in sorted(names & set(preparation.kinds)):
        kind = preparation.kinds[name]
        if kind not in get_args(Kind):
            raise InputError(f"“{name}” cannot be {kind!r}. The kinds are {listing(get_args(Kind))}.")
        series, note = retyped(table.series(name), kind)
        outdated = set_aside_note(table, name) if table.kinds[name] == "ignored" != kind else None
        table = replace(table, notes=tuple(other for other in table.notes if other != outdated))
        table = table.changed({name: series}, {name: kind}, note)
    for name in sorted(names & set(preparation.orders)):
        if table.kind_in_use(name) in ("binary", "ordinal"):
            table = table.changed({name: reordered(table.series(name), preparation.orders[name])}, {})
    return table


def _extended(
    table: Table, columns: Mapping[str, Any], sources: Mapping[str, str], kinds: Mapping[str, Kind] | None = None
) -> Table:
    if taken := [name for name in columns if name in table.kinds]:
        raise InputError(f"There is already a column “{taken[0]}”.")
    plain = plain_frame(pd.DataFrame(columns))
    first_sources = {name: table.made_from.get(source, source) for name, source in sources.items()}
    table = replace(table, made_from={**table.made_from, **first_sources})
    return table.changed(dict(plain.items()), kinds or {name: infer_kind(plain[name]) for name in columns})


def _lagged(table: Table, lags: Lags) -> Table:
    if not lags.columns:
        return table
    check_shape(len(table.frame), len(table.kinds) + len(lags.names))
    kinds = {name: table.kind_in_use(source) for name, (source, _) in lags.names.items()}
    order = "in the order of the file" if lags.time is None else f"in the order of “{lags.time}”"
    within = "" if lags.subject is None else f", within each “{lags.subject}”"
    note = f"Lags of {quoted(lags.columns)} come from the rows before, {order}{within}. The first rows have none."
    sources = {name: source for name, (source, _) in lags.names.items()}
    return (
        _extended(table, lags.values(table), sources, kinds).with_censoring(lags.censoring(table)).changed({}, {}, note)
    )


def _filtered(table: Table, kept: np.ndarray, filters: tuple[Condition, ...]) -> Table:
    where = " and ".join(map(str, filters))
    if kept.sum() < FEWEST_ROWS:
        raise InputError(f"That leaves {counted(int(kept.sum()), 'row')} where {where}, too few to analyse.")
    note = f"Kept: the {kept.sum():,} of {counted(len(kept), 'row')} where {where}."
    table = table.take(kept).changed({}, {}, note)
    for name in table.variables:
        series = table.frame[name]
        distinct = series.iloc[:100].nunique()
        distinct = distinct if distinct > 2 else series.nunique()
        if distinct < 2:
            note = f"Among those rows, “{name}” {reason_to_set_aside(series)}, so it is set aside."
            table = _left_out(table, (name,)).changed({}, {}, note)
        elif distinct == 2 and table.kinds[name] in ("nominal", "ordinal"):
            table = table.changed({}, {name: "binary"})
    return table


def _left_out(table: Table, names: tuple[str, ...]) -> Table:
    former = {name: table.kind_in_use(name) for name in names if table.kinds.get(name) != "ignored"}
    if not former:
        return table
    kinds: dict[str, Kind] = {name: "ignored" if name in former else kind for name, kind in table.kinds.items()}
    return replace(table, kinds=kinds, former_kinds={**table.former_kinds, **former})


def _pooled(table: Table) -> Table:
    for name, kind in table.kinds.items():
        if "nominal" in (kind, table.former_kinds.get(name)):
            # Not `table.column`, which refuses a column with a level for nearly every row.
            levels = used_categories(table.frame[name])
            codes = np.where(levels.codes < 0, np.nan, levels.codes)
            pooled, note = pool_rare_levels(Column(name, "nominal", codes, tuple(levels.categories)))
            if note:
                table = table.changed({name: pooled.decode(pooled.values)}, {}, note)
    return table
