"""Exact answers for small typed models whose noise has finitely many values.

Each noise term's quantiles are cut wherever its value steps for some values of the variable's parents. Units in one
cell of the resulting grid respond alike to every such value: they are of one response type.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import lcm, prod

import numpy as np
from scipy.special import ndtr, ndtri

from ..basics import Floats, Integers
from .equation import Equation
from .mechanism import World, normal_noise, within
from .model import Model
from .simulation import Noise
from .vocabulary import WORDS

_MOST_CELLS, _MOST_DRAWS = 50_000, 20_000


class _NotSmall(Exception):
    """The noise has infinitely many values, or too many."""


@dataclass(frozen=True, eq=False)
class Enumeration:
    #: Every response type that agrees with the evidence, repeated in proportion to its probability.
    noise: Noise
    #: The values that each variable can be set to without splitting a type.
    values: World
    #: The most that rounding to whole draws can move a probability. It is zero if they share a small denominator.
    error: float


def enumerated(model: Model, bounds: Mapping[str, tuple[float, float]], fewest: int, seed: int) -> Enumeration | None:
    """At least `fewest` draws. None if the model cannot be enumerated, or the evidence is impossible."""
    values: World = {}
    edges: dict[tuple[str, int], Floats] = {}
    try:
        for name in model.order:
            own, values[name] = _steps(model, name, values)
            edges |= {(name, term): one for term, one in enumerate(own)}
        cells = _grid([len(one) - 1 for one in edges.values()])
    except _NotSmall:
        return None
    starts, widths = np.zeros((2, *cells.shape))
    for place, one in enumerate(edges.values()):
        starts[:, place], widths[:, place] = one[cells[:, place]], np.diff(one)[cells[:, place]]

    def units(quantiles: Floats) -> Noise:
        scores = ndtri(quantiles)
        terms = {name: scores[:, [owner == name for owner, _ in edges]] for name in model.order}
        world: World = {}
        for name in model.order:
            world[name] = model.mechanisms[name].evaluate(world, terms[name])
        return Noise(terms, world, len(scores))

    chances, world = widths.prod(axis=1), units(starts + widths / 2).actual
    for name, (low, high) in bounds.items():
        chances = chances * (within(world[name], (np.array([low]), np.array([high]))) == 0)
    if not chances.any() or not all(np.isfinite(one[chances > 0]).all() for one in world.values()):
        return None
    chances /= chances.sum()
    draws, random = _whole_draws(chances[chances > 0], fewest), np.random.default_rng(seed)
    picked = random.permutation(np.searchsorted(np.cumsum(chances), (np.arange(draws) + 0.5) / draws))
    error = np.abs(np.bincount(picked, minlength=len(chances)) / draws - chances).sum() / 2
    # Draws spread over their cell, so that they are still fair to a value that splits it.
    inside = 0.5 + (1 - 1e-6) * (ndtr(normal_noise(random, draws, len(edges))) - 0.5)
    return Enumeration(units(starts[picked] + inside * widths[picked]), values, round(float(error), 12))


def _grid(sizes: Sequence[int]) -> Integers:
    """Every combination of positions, one to a row."""
    cells, count = np.zeros((1, 0), int), prod(sizes)
    if count > _MOST_CELLS:
        raise _NotSmall
    for size in sizes:
        cells = np.column_stack([cells.repeat(size, axis=0), np.tile(np.arange(size), len(cells))])
    return cells


def _steps(model: Model, name: str, values: World) -> tuple[list[Floats], Floats]:
    """The edges of the cells of each of a variable's noise terms, and all the values that it can take."""
    equation = model.mechanisms[name]
    if not isinstance(equation, Equation):
        raise _NotSmall
    edges = [np.array([0.0, 1.0])] * equation.noise_terms

    def cases() -> tuple[World, Floats]:
        axes = [*(values[source] for source in equation.inputs), *(ndtri((one[1:] + one[:-1]) / 2) for one in edges)]
        table = (grid := _grid([len(axis) for axis in axes])).astype(float)
        for place, axis in enumerate(axes):
            table[:, place] = axis[grid[:, place]]
        return dict(zip(equation.inputs, table.T, strict=False)), table[:, len(equation.inputs) :]

    for term, call in enumerate(equation.distributions):
        if (steps := WORDS[call.word].steps) is None:
            raise _NotSmall
        arguments, cuts = np.unique(equation.arguments(call, *cases()), axis=0), {0.0, 1.0}
        for row in arguments[np.isfinite(arguments).all(axis=1)]:
            with np.errstate(all="ignore"):
                cuts.update(cut for cut in np.ravel(steps(*row)).round(14).tolist() if 0 < cut < 1)
            if len(cuts) > _MOST_CELLS:
                raise _NotSmall
        edges[term] = np.array(sorted(cuts))
    taken = np.append(equation.evaluate(*cases()), np.arange(len(equation.column.levels)))
    return edges, np.unique(taken[np.isfinite(taken)])


def _whole_draws(chances: Floats, fewest: int) -> int:
    """A number of draws of which each chance is a whole share, if there is a small one."""
    common = 1
    for chance in np.unique(chances.round(14)):
        fraction = Fraction(chance).limit_denominator(_MOST_DRAWS)
        common = lcm(common, fraction.denominator)
        if common > _MOST_DRAWS or abs(fraction - chance) > 1e-11:
            return _MOST_DRAWS
    return common * -(-fewest // common)
