"""Two tables of the same columns as one."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from ..errors import InputError
from .date_parts import date_name, date_parts, joined_date
from .frames import plain_frame
from .kinds import infer_kind
from .roles import Roles
from .table import Table

_HOLDS = {"M": "dates", "O": "text"}


def stacked(first: Table, second: Table, needed: Collection[str]) -> Table:
    """The first table's columns, with the second's rows below. A column that the second cannot supply is missing
    there, unless it is `needed`. Each role is the first table's, or else the second's.
    """
    first, second = _with_date_of(second, first), _with_date_of(first, second)
    own, other = vars(first.roles), vars(second.roles)
    roles = Roles(**{role: own[role] or other[role] for role in own})
    needed = {*needed, *filter(None, [roles.weight])}
    for name in sorted(needed):
        if objection := _objection(first, second, name):
            raise InputError(objection)
    absent = [name for name in (*first.kinds, *roles.columns) if _objection(first, second, name)]
    rows = len(first.frame) + len(second.frame)
    columns, kinds = {}, dict(first.kinds)
    for name, series in first.frame.reset_index(drop=True).items():
        columns[name] = series.reindex(range(rows)) if name in absent else _joined(series, second.frame[name])
    frame = plain_frame(pd.DataFrame(columns))
    for name in kinds.keys() - absent:
        if kinds[name] != second.kinds[name] or (kinds[name] in ("binary", "ignored") and _grew(first, frame[name])):
            kinds[name] = infer_kind(frame[name])
    real_values = {**second.real_values, **first.real_values}
    table = replace(first, frame=frame, kinds=kinds, real_values=real_values, censored=None, copies=None)
    censored = {name: _censoring(name, first, second) for name in kinds if name not in absent}
    return replace(table, roles=roles.without(absent)).with_censoring(censored)


def _with_date_of(other: Table, table: Table) -> Table:
    """Of two tables with years and months, one may be too short to have been taken for a series."""
    for parts in date_parts(table.kinds):
        name = date_name(parts)
        if name in other.kinds and name not in table.kinds and (dates := joined_date(table.frame, parts)) is not None:
            return table.changed({name: dates}, {name: "date"})
    return table


def _objection(first: Table, second: Table, name: str) -> str:
    for place, table in (("first", first), ("second", second)):
        if name not in table.kinds or not table.frame[name].notna().any():
            return f"The {place} table has no values of “{name}”. Both tables need that column, under the same name."
    here, there = (
        _HOLDS.get(np.asarray(one.frame[name].dropna()[:1]).dtype.kind, "numbers") for one in (first, second)
    )
    return "" if here == there else f"“{name}” holds {here} in the first table and {there} in the second."


def _joined(first: pd.Series, second: pd.Series) -> pd.Series:
    """The first's order of levels stays, if it has them all."""
    if isinstance(first.dtype, pd.CategoricalDtype) and second.dropna().isin(first.cat.categories).all():
        return pd.concat([first, second.astype(object).astype(first.dtype)], ignore_index=True)
    return pd.Series(np.concatenate([np.asarray(first), np.asarray(second)]))


def _grew(first: Table, joined: pd.Series) -> bool:
    return joined.nunique() > first.frame[joined.name].nunique()


def _censoring(name: str, *tables: Table) -> np.ndarray | None:
    parts = [(table.censoring(name), np.zeros(len(table.frame), np.int8)) for table in tables]
    joined = np.concatenate([measured if sides is None else sides for sides, measured in parts])
    return joined if joined.any() else None
