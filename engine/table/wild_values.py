"""Single cells so far from all the others that they are most likely slips of the hand."""

import numpy as np

from ..basics import Mask
from .column import Column

#: A wild value is this many times further from the median than any ordinary one. Long tails leave no such void.
_VOID = 25.0
_LEAST_ROWS = 20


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
