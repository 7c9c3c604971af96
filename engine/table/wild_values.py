"""Single cells so far from all the others that they are most likely slips of the hand."""

import numpy as np
import pandas as pd

from ..basics import Mask
from ..phrasing import listing
from .column import Column, level_name
from .table import Table

#: A wild value is this many times further from the median than any ordinary one. Long tails leave no such void.
_VOID = 25.0
_LEAST_ROWS = 20
_LEAST_ROWS_TO_DOMINATE = 50


def wild_cells(column: Column) -> Mask:
    """At most three cells, or one in two hundred."""
    present = column.values[~np.isnan(column.values)]
    most = max(3, len(present) // 200)
    if column.levels or len(present) < _LEAST_ROWS:
        return np.zeros(len(column.values), bool)
    centre = np.median(present)
    furthest = np.sort(np.partition(np.abs(present - centre), -most - 1)[-most - 1 :])
    voids = np.flatnonzero((furthest[1:] > _VOID * furthest[:-1]) & (furthest[0] > 0))
    return np.abs(column.values - centre) >= (furthest[1 + voids[0]] if len(voids) else np.inf)


def dominant_cell(column: Column) -> tuple[int, float] | None:
    """The row that alone holds most of the column's variance, and its share. It may well be real."""
    if column.levels or np.count_nonzero(~np.isnan(column.values)) < _LEAST_ROWS_TO_DOMINATE:
        return None
    distances = np.nan_to_num(np.abs(column.values - np.nanmean(column.values)))
    row = int(distances.argmax())
    share = float(1 / np.sum((distances / distances[row]) ** 2)) if distances[row] else 0.0
    return (row, share) if share > 0.5 else None


def wild_values(table: Table) -> dict[str, pd.Series]:
    """The wild cells of the file's own columns in use, but for those that look like missing-value codes."""
    found = {}
    for name in table.variables:
        if name not in table.made_from and table.kinds[name] in ("continuous", "count"):
            values = table.frame[name][wild_cells(table.column_as_stored(name))]
            known = (*table.likely_codes([name]).get(name, ()), *table.real_values.get(name, ())) if len(values) else ()
            if len(values := values[~values.isin(known)]):
                found[name] = values
    return found


def wild_note(name: str, values: pd.Series) -> str:
    numbers = listing(map(level_name, values.unique().tolist()), 4)
    verb = "lie" if values.nunique() > 1 else "lies"
    return f"In “{name}”, {numbers} {verb} far from all other values. Check for a typing error."
