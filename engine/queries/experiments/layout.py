"""How an experiment was laid out: the unit that was randomised, and baseline columns that every row has."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from ...basics import Floats, Integers
from ...table.table import Table
from ...table.wild_values import wild_cells

#: With fewer, a column is more likely a finer name for the arms, such as a dose.
_LEAST_UNITS_PER_ARM = 4
#: The greatest chance that, had rows been randomised, every repeat of a value would have got the same arm.
_BY_LUCK = 1e-6
_RUNS, _RUN_ROWS = 20, 200


def _pure_groups(groups: Integers, arms: Floats) -> int:
    """How many groups there are if each lies within one arm, and otherwise 0."""
    known = (groups >= 0) & ~np.isnan(arms)
    groups, arms = groups[known], arms[known]
    arm_of = np.full(groups.max(initial=0) + 1, np.nan)
    arm_of[groups] = arms
    counts = np.unique(arm_of[~np.isnan(arm_of)], return_counts=True)[1]
    if (arm_of[groups] != arms).any() or len(groups) < 0.9 * len(known):
        return 0
    if np.sum((counts / counts.sum()) ** 2) ** (len(groups) - counts.sum()) > _BY_LUCK:
        return 0
    return int(counts.sum()) if counts.min() >= _LEAST_UNITS_PER_ARM else 0


def randomised_unit(table: Table, arm: str, outcomes: Collection[str] = ()) -> str | None:
    """The coarsest column whose groups each got one arm, unless it only repeats the table's own unit."""
    arms, rows = table.column(arm).values, len(table.frame)
    # Runs of rows from all over the table rule out most columns at little cost.
    some = np.unique(np.linspace(0, rows, _RUNS, endpoint=False, dtype=int)[:, None] + np.arange(_RUN_ROWS)) % rows
    counts = {}
    for name in (name for name in table.kinds if name != arm and name not in outcomes):
        series = table.frame[name]
        glimpse = pd.DataFrame({"group": pd.factorize(series.iloc[some])[0], "arm": arms[some]}).dropna()
        glimpse = glimpse[glimpse["group"] >= 0].drop_duplicates()
        if glimpse["group"].is_unique and (count := _pure_groups(pd.factorize(series)[0], arms)):
            counts[name] = count
    own = table.units()
    finest = rows if own is None else int(own.max()) + 1
    return min((name for name in counts if counts[name] < finest), key=counts.__getitem__, default=None)


def with_baseline_filled(table: Table, before: Sequence[str]) -> tuple[Table, tuple[str, ...]]:
    """Missing and wild cells get the column's middle value, and a further column marks them (Zhao and Ding 2024).

    Neither depends on the arm, so the comparison stays fair and keeps every row.
    """
    names = []
    for name in before:
        column = table.column(name)
        if (lacking := np.isnan(column.values) | wild_cells(column)).all():
            continue
        names.append(name)
        if lacking.any():
            middle = np.quantile(column.values[~lacking], 0.5, method="lower")
            marker = f"{name} (missing)"
            while marker in table.kinds:
                marker += "'"
            filled = column.decode(np.where(lacking, middle, column.values))
            table = table.changed({name: filled, marker: 1 * lacking}, {name: column.kind, marker: "binary"})
            names.append(marker)
    return table, tuple(names)
