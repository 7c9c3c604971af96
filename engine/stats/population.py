"""Weighted rows as equal ones, for methods that count rows."""

import numpy as np

from ..basics import Floats, Integers


def representative_rows(weights: Floats, order: Integers, count: int) -> Integers:
    """Positions, each repeated in proportion to its weight. Sorting by `order` first keeps that distribution exact."""
    ends = np.cumsum(weights[order])
    return order[np.searchsorted(ends, (np.arange(count) + 0.5) * ends[-1] / count)]
