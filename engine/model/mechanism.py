"""What every mechanism can do, and the arithmetic of the standard normal noise that they share."""

from collections.abc import Mapping
from typing import Protocol, Self

import numpy as np
from scipy.special import log_ndtr, ndtr, ndtri, ndtri_exp

from ..basics import Floats

#: Each variable's values, one per unit, as `Column` encodes them.
World = dict[str, Floats]
InputValues = Mapping[str, Floats]
#: The lowest and highest value that evidence allows, per unit. They are equal for an exact observation.
Limits = tuple[Floats, Floats]

#: Beyond this, a normal tail area is too small for a float.
FARTHEST = 37.0


class Mechanism(Protocol):
    """How one variable follows from its inputs and its own noise. Noise has one row per unit."""

    @property
    def inputs(self) -> tuple[str, ...]: ...

    def draw(self, random: np.random.Generator, count: int) -> Floats: ...

    def evaluate(self, inputs: InputValues, noise: Floats) -> Floats: ...

    def recover(self, inputs: InputValues, bounds: Limits, noise: Floats) -> tuple[Floats, Floats]:
        """Turn freshly drawn noise into noise that gives a value within the bounds, with its log weight."""

    def redrawn(self, random: np.random.Generator) -> Self:
        """This mechanism as another sample of the same size might have given it."""


def normal_noise(random: np.random.Generator, count: int, terms: int = 1) -> Floats:
    """Stratified, so that averages settle sooner than with independent draws."""
    strata = random.permuted(np.tile(np.arange(count), (terms, 1)), axis=1).T
    return ndtri((strata + random.uniform(1e-9, 1 - 1e-9, strata.shape)) / count)


def confine(noise: Floats, low: Floats, high: Floats) -> tuple[Floats, Floats]:
    """Standard normal draws as draws between `low` and `high`, and the log probability of that interval."""
    # Tail areas keep their digits only on the negative side.
    side = np.where(low > -high, -1.0, 1.0)
    start, end = log_ndtr(np.minimum(side * low, side * high)), log_ndtr(np.maximum(side * low, side * high))
    share = np.maximum(-np.expm1(start - end), 1e-300)
    return side * ndtri_exp(end + np.log1p(-share * ndtr(-side * noise))), end + np.log(share)


def within(values: Floats, bounds: Limits) -> Floats:
    """Log weight 0 inside the bounds, minus infinity outside. An exact observation allows for rounding error."""
    low, high = bounds
    matches = (low == high) & np.isclose(values, low, rtol=1e-9, atol=1e-12)
    return np.where(matches | ((values >= low) & (values <= high)), 0.0, -np.inf)


def tamed(logs: Floats, largest: float) -> Floats:
    """The logarithm of a mean that grows exponentially up to the largest value seen, and straight on from there.

    A curve that continues straight on the log scale explodes, most of all where causes meet as they never did.
    """
    top = np.log(largest)
    return np.minimum(logs, top) + np.log1p(np.maximum(logs - top, 0))


def broken_line(at: Floats, knots: Floats, heights: Floats) -> Floats:
    """Straight between the knots, and straight on beyond them."""
    piece = np.clip(np.searchsorted(knots, at) - 1, 0, len(knots) - 2)
    return heights[piece] + (at - knots[piece]) * (np.diff(heights) / np.diff(knots))[piece]
