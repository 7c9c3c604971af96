"""A bootstrap that reweights rows' contributions and refits nothing.

A quantity is carried as `Draws`: its estimate first, then its value in each replicate. Arithmetic on draws
from one `Multipliers` keeps their dependence, so any difference or ratio has its interval.
"""

import numpy as np
from scipy import sparse

from ..basics import Floats, Integers

Draws = Floats

REPLICATES = 2_000
#: Rows are in random order, so they can share this many weights, and a replicate costs the same at any size.
_MOST_GROUPS = 1_000


class Multipliers:
    """Each replicate gives the rows exponential weights (Rubin's Bayesian bootstrap)."""

    def __init__(self, rows: int, seed: int) -> None:
        self._groups = min(rows, _MOST_GROUPS)
        weights = np.random.default_rng(seed).standard_exponential((1 + REPLICATES, self._groups))
        self._excess = weights / weights.mean(axis=1, keepdims=True) - 1
        self._excess[0] = 0

    def change(self, parts: Floats, rows: Integers | None = None) -> Draws:
        """How the sum of `parts` moves in each replicate. `rows` says whose they are, if not one a row."""
        places = np.arange(len(parts))
        owners = (places if rows is None else rows) % self._groups
        return self._excess @ (
            sparse.csr_array((np.ones(len(parts)), (owners, places)), (self._groups, len(parts))) @ parts
        )

    def mean(self, values: Floats) -> Draws:
        return values.mean() + self.change((values - values.mean()) / len(values))

    def counts(self, cells: Integers, size: int) -> Draws:
        """The weight in each of `size` cells, by replicate."""
        owners = np.arange(len(cells)) % self._groups
        return (1 + self._excess) @ sparse.csr_array((np.ones(len(cells)), (owners, cells)), (self._groups, size))


def interval(draws: Draws) -> tuple[float, float]:
    """The middle 95% of the replicates, widened if need be to hold the estimate."""
    low, high = np.quantile(draws[1:], [0.025, 0.975])
    return float(min(low, draws[0])), float(max(high, draws[0]))
