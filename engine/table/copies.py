"""Rows that repeat because they were copied, as by a faulty join, rather than observed again."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ..basics import Floats, Integers, Mask
from .kinds import infer_kind
from .names import is_named_as_identifier

if TYPE_CHECKING:
    from .table import Table

COPIES_NOTE = "Nearly every row is repeated exactly"
_NEARLY_ALL = 0.9
_MANY_VALUES = 20
_FEW_ROWS = 5_000
_GLANCE_ROWS, _GLANCE_COLUMNS = 500, 3
#: If nine rows in ten are repeated, the chance that so few probes are is under one in a billion.
_PROBES, _FEWEST_REPEATED = 16, 4


def without_copies(table: "Table") -> "Table":
    # A saved index tells even copies apart.
    whole = (name for name, dtype in table.frame.dtypes.items() if dtype.kind == "i")
    counters = [name for name in whole if table.kinds[name] == "ignored" and _counts_rows(table.frame[name])]
    originals = original_rows(table.frame, [name for name in table.kinds if name not in counters])
    if originals is None:
        return table
    kept, rows = np.unique(originals, return_inverse=True)
    distinct = table.take(kept)
    kinds = {name: infer_kind(distinct.frame[name]) for name in table.kinds if name not in counters}
    note = f"{COPIES_NOTE}, so the copies count once: {len(kept):,} of the {len(rows):,} rows are kept."
    return replace(distinct.changed({}, kinds, note), copies=pd.DataFrame({"row": rows}, table.frame.index))


def _counts_rows(series: pd.Series) -> bool:
    return not is_named_as_identifier(series.name) and series.is_unique


def with_copies(table: "Table") -> "Table":
    """Every row that was given, in its place."""
    if table.copies is None:
        return table
    whole = table.take(table.copies["row"].to_numpy())
    notes = tuple(note for note in table.notes if not note.startswith(COPIES_NOTE))
    return replace(whole, frame=whole.frame.set_axis(table.copies.index), notes=notes)


def original_rows(frame: pd.DataFrame, names: Sequence[str]) -> Integers | None:
    """For each row, the position of the row that it is a copy of, or its own. None if any repeats may be honest."""
    if len(names) and len(frame) <= _FEW_ROWS and frame[names[-1]].is_unique:
        return None
    frame = frame[list(names)]
    if len(names) < 2 or len(frame) <= 2 * _MANY_VALUES or not _may_be_copied(frame):
        return None
    groups = frame.groupby(list(names), dropna=False, observed=True, sort=False).ngroup().to_numpy()
    sizes = np.bincount(groups)
    if sizes[sizes > 1].sum() < _NEARLY_ALL * len(frame):
        return None
    order, starts = np.argsort(groups, kind="stable"), np.cumsum(sizes) - sizes
    distinct = frame.iloc[order[starts]]
    fine = {name: count for name, count in distinct.nunique().items() if count > _MANY_VALUES}
    if not any(distinct[name].dtype.kind in "iuf" for name in fine):
        return None
    if _too_fine_to_repeat(distinct[list(fine)], list(fine.values())):
        return order[starts][groups]
    # Chance does not make every count a multiple of five, and repeats beyond those five may be honest.
    if (times := math.gcd(*sizes.tolist())) == 1:
        return None
    originals = np.empty_like(order)
    originals[order] = order[::times].repeat(times)
    return originals


def _too_fine_to_repeat(fine: pd.DataFrame, counts: list[int]) -> bool:
    """Whether these columns alone tell the distinct rows apart, with room for many more."""
    rows = len(fine)
    return (max(counts) >= _NEARLY_ALL * rows or math.prod(counts) >= 50 * rows) and fine.duplicated().mean() <= 0.02


def _may_be_copied(frame: pd.DataFrame) -> bool:
    """A glance that clears most tables: the values of some rows in the finest columns must occur again."""
    rows = np.random.default_rng(0).choice(len(frame), min(len(frame), _GLANCE_ROWS), replace=False)
    counts = frame.iloc[rows].select_dtypes("number").nunique().nlargest(_GLANCE_COLUMNS)
    if counts.empty or counts.iloc[0] <= _MANY_VALUES / 2:
        return False
    columns = [frame[name].to_numpy(float) for name in counts.index]
    return sum(_occurs_again(columns, row) for row in rows[:_PROBES]) >= _FEWEST_REPEATED


def _occurs_again(columns: list[Floats], row: int) -> bool:
    def equal(values: Floats, value: float) -> Mask:
        return np.isnan(values) if np.isnan(value) else values == value

    same = np.flatnonzero(equal(columns[0], columns[0][row]))
    return bool(np.all([equal(own[same], own[row]) for own in columns], axis=0).sum() > 1)
