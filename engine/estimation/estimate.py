"""A number with its uncertainty and its conditions, and the influence function that every interval comes from."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import stdtrit

from ..basics import NORMAL_95, Floats
from ..graph.doubt import OpenQuestion
from ..graph.rivals import Rival

#: Overlap is poor when more than this share of the rows has next to no counterpart under the other treatment.
POOR_OVERLAP = 0.1


@dataclass(frozen=True)
class RivalEstimate:
    """What one graph makes of a quantity, with its interval."""

    rival: Rival
    value: float
    low: float
    high: float

    def holds(self, value: float) -> bool:
        return self.low <= value <= self.high

    @property
    def is_bounded(self) -> bool:
        return math.isfinite(self.high - self.low)

    def moved(self, shift: float) -> "RivalEstimate":
        return RivalEstimate(self.rival, self.value + shift, self.low + shift, self.high + shift)


@dataclass(frozen=True)
class Doubt:
    """How an estimate depends on what the graph leaves open."""

    #: On the best graph alone, and on the others.
    best: RivalEstimate
    rivals: tuple[RivalEstimate, ...]
    #: The one that would narrow the interval most, if any would.
    question: OpenQuestion | None = None

    @property
    def dissenting(self) -> tuple[RivalEstimate, ...]:
        """The rivals that give no limit, or whose estimate and the best graph's lie outside each other's intervals."""
        return tuple(
            one
            for one in self.rivals
            if not one.is_bounded or not (one.holds(self.best.value) or self.best.holds(one.value))
        )


@dataclass(frozen=True)
class Estimate:
    """`low` and `high` bound a 95% interval. `assumptions` and `cautions` are plain sentences."""

    value: float
    low: float
    high: float
    rows_used: int
    assumptions: tuple[str, ...] = ()
    cautions: tuple[str, ...] = ()
    #: The share of the rows that the data have next to no counterpart for.
    unsupported: float = 0.0
    #: None if the graph is taken as given. Otherwise `value` is the best graph's, and the interval spans its rivals.
    doubt: Doubt | None = field(default=None, repr=False)
    #: What the data show, where a drawn graph says that there is no effect and they clearly disagree.
    contradiction: RivalEstimate | None = field(default=None, repr=False)

    @property
    def on_best_graph(self) -> Self:
        return replace(self, low=self.doubt.best.low, high=self.doubt.best.high, doubt=None) if self.doubt else self

    @property
    def is_disputed(self) -> bool:
        """Whether graphs that fit the data about equally well give clearly different answers."""
        return bool(self.doubt and self.doubt.dissenting)

    @property
    def excludes_zero(self) -> bool:
        return self.low > 0 or self.high < 0

    @property
    def is_bounded(self) -> bool:
        return math.isfinite(self.high - self.low)

    @property
    def poor_overlap(self) -> bool:
        return self.unsupported > POOR_OVERLAP


@dataclass(frozen=True, eq=False)
class Linearised:
    """An estimate whose error is, to first order, the sum of `influence`: one entry for each independent unit.

    Arithmetic on estimates from one sample keeps their dependence. `interval` is Student's, and `Multipliers` gives
    the bootstrap's.
    """

    value: float
    influence: Floats
    #: The standard deviation of any further error that the rows cannot show.
    allowance: float = 0.0
    #: The error beyond the first order, in each replicate of the bootstrap.
    remainder: Floats | float = 0.0

    def __add__(self, other: "Linearised") -> "Linearised":
        allowance = math.hypot(self.allowance, other.allowance)
        return Linearised(
            self.value + other.value, self.influence + other.influence, allowance, self.remainder + other.remainder
        )

    def __sub__(self, other: "Linearised") -> "Linearised":
        return self + other * -1.0

    def __mul__(self, factor: float) -> "Linearised":
        return self.mapped(lambda value: factor * value, factor)

    def mapped(self, function: Callable[[float], float], slope: float) -> "Linearised":
        """The delta method: `slope` is the function's derivative at the value."""
        return Linearised(
            function(self.value), slope * self.influence, abs(slope) * self.allowance, slope * self.remainder
        )

    @cached_property
    def error(self) -> float:
        """The first-order standard error."""
        largest = max(self.influence.max(), -self.influence.min()) or 1.0
        return float(largest * np.linalg.norm(self.influence / largest))

    @cached_property
    def freedom(self) -> float:
        """Satterthwaite's degrees of freedom, which are few when a few units carry the estimate."""
        squares, count = self.influence / (self.error or 1.0), len(self.influence)
        squares *= squares
        total = float(squares.sum())
        return min(count - 1, 2 + 2 * total**2 / (max(float(squares @ squares) - total**2 / count, 0) + 1e-300))

    @property
    def critical_value(self) -> float:
        """For 95%."""
        count = len(self.influence)
        return float(stdtrit(self.freedom, 0.975)) * math.sqrt(count / (count - 1))

    @property
    def margin(self) -> float:
        further = math.hypot(self.allowance, np.std(self.remainder))
        return math.hypot(self.critical_value * self.error, NORMAL_95 * further)

    def interval(self) -> tuple[float, float]:
        margin = self.margin
        return float(self.value - margin), float(self.value + margin)

    def estimate(self, rows: int) -> Estimate:
        return Estimate(float(self.value), *self.interval(), rows)
