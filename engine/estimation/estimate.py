"""A number with its uncertainty and its conditions."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from ..basics import Floats, Integers

NORMAL_95 = 1.959964


@dataclass(frozen=True)
class Estimate:
    """`low` and `high` bound a 95% interval. `assumptions` are plain sentences."""

    value: float
    low: float
    high: float
    rows_used: int
    assumptions: tuple[str, ...] = ()

    @property
    def excludes_zero(self) -> bool:
        return self.low > 0 or self.high < 0


@dataclass(frozen=True, eq=False)
class Linearised:
    """An estimate whose error is, to first order, the sum of `influence`, which has one entry a row."""

    value: float
    influence: Floats
    #: The standard deviation of any further error that the rows cannot show.
    allowance: float = 0.0

    def __sub__(self, other: "Linearised") -> "Linearised":
        allowance = math.hypot(self.allowance, other.allowance)
        return Linearised(self.value - other.value, self.influence - other.influence, allowance)

    def mapped(self, function: Callable[[float], float], slope: float) -> "Linearised":
        """The delta method: `slope` is the function's derivative at the value."""
        return Linearised(function(self.value), slope * self.influence, abs(slope) * self.allowance)

    def interval(self, clusters: Integers | None = None) -> tuple[float, float]:
        """95%, on Satterthwaite's degrees of freedom, so that it widens when a few rows carry the estimate."""
        parts = self.influence if clusters is None else np.bincount(clusters, self.influence)
        largest = np.abs(parts).max() or 1.0
        squares, count = (parts / largest) ** 2, len(parts)
        freedom = min(count - 1, 2 + 2 * squares.sum() ** 2 / (count * squares.var() + 1e-300))
        margin = float(stdtrit(freedom, 0.975) * largest * np.sqrt(squares.sum() * count / (count - 1)))
        margin = math.hypot(margin, NORMAL_95 * self.allowance)
        return float(self.value - margin), float(self.value + margin)

    def estimate(self, clusters: Integers | None = None) -> Estimate:
        return Estimate(float(self.value), *self.interval(clusters), len(self.influence))
