"""A pair with a known direction, made to order, beside the best imitation of it that the other direction can give."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...basics import DEFAULT_SEED, Floats
from ...errors import InputError
from .pictures import Picture, both_fits
from .verdict import Direction, direction

FUNCTIONS: dict[str, Callable[[Floats], Floats]] = {
    "line": lambda x: x,
    "cubic": lambda x: x**3 / 3,
    "saturating": lambda x: 1.5 * np.tanh(1.5 * x),
    "parabola": lambda x: x**2,
    "wave": lambda x: 1.5 * np.sin(2 * x),
}
#: Each has mean 0 and variance 1.
NOISES: dict[str, Callable[[np.random.Generator, int], Floats]] = {
    "gaussian": lambda random, rows: random.normal(size=rows),
    "uniform": lambda random, rows: random.uniform(-(3**0.5), 3**0.5, rows),
    "laplace": lambda random, rows: random.laplace(0, 0.5**0.5, rows),
    "skewed": lambda random, rows: random.exponential(size=rows) - 1,
}
SPREADS = 0.1, 2.0
SIZES = 50, 5_000


@dataclass(frozen=True)
class Recipe:
    """Y = function(X) + spread × noise, where X has the same distribution as the noise.

    Args:
        function: "line", "cubic", "saturating", "parabola" or "wave".
        noise: "gaussian", "uniform", "laplace" or "skewed".
        spread: The noise's standard deviation, from 0.1 to 2.
        rows: From 50 to 5,000.
        widening: Whether the noise grows wider as X rises.
    """

    function: str = "line"
    noise: str = "uniform"
    spread: float = 0.7
    rows: int = 1_000
    widening: bool = False


@dataclass(frozen=True, eq=False)
class PlayedPair:
    recipe: Recipe
    result: Direction
    forward: Picture
    backward: Picture
    #: X as the fitted Y → X model makes it: its curve, plus residuals dealt out independently of Y.
    imitation: Floats


def play(recipe: Recipe, seed: int = DEFAULT_SEED) -> PlayedPair:
    """Simulate a pair in which X causes Y, and judge its direction.

    Args:
        recipe: The function, the noise and the number of rows.
        seed: Draws the sample.

    Returns:
        The verdict as `result`, with the fits both ways.
    """
    _check(recipe)
    random = np.random.default_rng(seed)
    x, noise = (NOISES[recipe.noise](random, recipe.rows) for _ in range(2))
    width = recipe.spread * (1 + 0.8 * np.tanh(x) * recipe.widening)
    sample = pd.DataFrame({"X": x, "Y": FUNCTIONS[recipe.function](x) + width * noise})
    forward, backward = both_fits(sample, "X", "Y", seed=seed)
    imitation = backward.effect.values - backward.residuals + random.permutation(backward.residuals)
    return PlayedPair(recipe, direction(sample, "X", "Y", seed=seed), forward, backward, imitation)


def _check(recipe: Recipe) -> None:
    for kind, name, known in (("function", recipe.function, FUNCTIONS), ("noise", recipe.noise, NOISES)):
        if name not in known:
            raise InputError(f"There is no {kind} “{name}”. Choose from: {', '.join(known)}.")
    for kind, value, (low, high) in (("spread", recipe.spread, SPREADS), ("number of rows", recipe.rows, SIZES)):
        if not low <= value <= high:
            raise InputError(f"The {kind} must be from {low:,} to {high:,}, not {value:,}.")
