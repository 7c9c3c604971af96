"""A bootstrap that reweights the units' influence and refits nothing, for quantities that are far from normal.

Such a quantity is carried as `Draws`: its estimate first, then its value in each replicate. Arithmetic on draws
from one `Multipliers` keeps their dependence, so any ratio or maximum has its interval.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from ..basics import NORMAL_95, Floats, Integers
from .estimate import Linearised
from .sample import Group, Sample

Draws = Floats

REPLICATES = 2_000
#: Units are in random order, so they can share this many weights, and a replicate costs the same at any size.
_MOST_GROUPS = 1_000


class Multipliers:
    """Each replicate gives the units exponential weights (Rubin's Bayesian bootstrap)."""

    def __init__(self, units: int, seed: int) -> None:
        self._groups = min(units, _MOST_GROUPS)
        random = np.random.default_rng(seed)
        weights = random.standard_exponential((1 + REPLICATES, self._groups))
        weights /= weights.mean(axis=1, keepdims=True)
        weights -= 1
        self._excess, self._normal = weights, random.standard_normal(1 + REPLICATES)
        self._excess[0] = self._normal[0] = 0

    def pooled(self, parts: Floats, units: Integers) -> Floats:
        """The sums of the rows of `parts` that share a weight. `units` says whose each row is."""
        if np.array_equal(units, np.arange(self._groups)):
            return parts
        entries = np.ones(len(parts)), units % self._groups, np.arange(len(parts) + 1)
        return sparse.csc_array(entries, (self._groups, len(parts))) @ parts

    def products(self, pairs: Sequence[tuple[Floats, Floats]]) -> Draws:
        """Over pairs of `pooled` arrays and their columns, the sum of how far one's total moves times the other's.

        The entries must be of moderate size: single precision halves the time, and errs far less than the replicates.
        """
        first, second = (np.hstack(side, dtype=np.float32) for side in zip(*pairs, strict=True))
        excess = self._excess.astype(np.float32)
        is_wide = 3 * first.shape[1] > 2 * self._groups
        moves = (excess @ (first @ second.T), excess) if is_wide else (excess @ first, excess @ second)
        return np.vecdot(*moves).astype(float)

    def draws(self, found: Linearised) -> Draws:
        """With few units, the replicates spread as much further as Student's interval does."""
        pooled = np.bincount(np.arange(len(found.influence)) % self._groups, found.influence)
        stretch = found.critical_value / NORMAL_95 * np.sqrt(1 + 1 / self._groups)
        return found.value + stretch * (self._excess @ pooled + found.remainder) + found.allowance * self._normal

    def totals(self, parts: Floats, cells: Integers, size: int, sample: Sample) -> Draws:
        """By cell and then by draw, the sum of the rows' `parts` of an average over everyone."""
        entries = parts, (sample.units % self._groups, cells)
        pooled = sparse.coo_array(entries, (self._groups, size)).toarray()
        shares = np.bincount(sample.units % self._groups, sample.shares(Group()), self._groups)
        return np.array([self.draws(Linearised(own.sum(), own - own.sum() * shares)) for own in pooled.T])


def interval(draws: Draws) -> tuple[float, float]:
    """The middle 95% of the replicates, widened if need be to hold the estimate."""
    low, high = np.quantile(draws[1:], [0.025, 0.975])
    return float(min(low, draws[0])), float(max(high, draws[0]))
