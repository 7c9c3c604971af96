"""Exact conditioning on continuous variables that have typed equations.

Each draw keeps all its noise but one term, the pivot, which is solved for so that the equation gives the observed
value. The draw is then weighted by the pivot's density over the equation's slope in it. The pivot may belong to an
unobserved ancestor. Where several pivots are used, they are combined by the balance heuristic (Veach and Guibas 1995).
"""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import qr
from scipy.optimize.elementwise import find_root
from scipy.special import logsumexp

from ..basics import Floats, Integers
from ..errors import InputError
from ..phrasing import quoted
from .equation import Equation
from .mechanism import World, within
from .model import Model

#: A variable, and one of its noise terms.
Pivot = tuple[str, int]

_TAIL = np.array([5.5, 7, 9, 14, 37, 1e3, 1e6, 1e12])
#: Solutions are bracketed here. The offset keeps round answers off the grid itself.
_GRID = np.concatenate([-_TAIL[::-1], np.linspace(-4.5, 4.5, 37), _TAIL]) + 0.0123
_NEWTON_STEPS = 40


class _Entangled(Exception):
    """The observations cannot be solved for one at a time."""


class Inversion:
    """Changes `terms` in place, so that the equations give the `observed` values."""

    def __init__(self, model: Model, observed: World, terms: dict[str, Floats], random: np.random.Generator) -> None:
        self._model, self._observed, self._terms, self._random = model, observed, terms, random
        self._rows = np.arange(len(terms[model.order[0]]))
        # What reaches each variable without passing through an observed one: at all, and continuously.
        self._upstream: dict[str, set[str]] = {}
        self._pivots: dict[str, set[Pivot]] = {}
        for name in model.order:
            mechanism = model.mechanisms[name]
            hidden = [source for source in mechanism.inputs if source not in observed]
            self._upstream[name] = {name}.union(*(self._upstream[source] for source in hidden))
            smooth = mechanism.smooth_sources if isinstance(mechanism, Equation) else set()
            own = {(name, source) for source in smooth if isinstance(source, int)}
            self._pivots[name] = own.union(*(self._pivots[source] for source in hidden if source in smooth))
        #: The observed variables that are solved for, and all whose noise they rest on.
        self.solved = [name for name in model.order if name in observed and self._pivots[name]]
        self.settled = set().union(*(self._upstream[name] for name in self.solved))
        #: The first of them for which no draw has a solution.
        self.failed: str | None = None

    def solve(self) -> tuple[Floats, Floats]:
        """Each draw's log weight, and how many of its factors are densities: any probability outweighs a density."""
        start = {name: self._terms[name].copy() for name in self.settled}
        weights, densities = np.zeros(len(self._rows)), np.zeros(len(self._rows))
        taken: set[str] = set()
        try:
            for name in self._in_turn():
                weight, density = self._solve_one(name, taken)
                weights, densities = weights + weight, densities + density
                taken |= self._upstream[name]
                if np.isneginf(weights).all():
                    self.failed = name
                    break
        except _Entangled:
            self._terms.update(start)
            return self._solve_together(), np.zeros(len(self._rows))
        return weights, densities

    def _in_turn(self) -> list[str]:
        """Those with a pivot that no other depends on go last, as solving for it undoes nothing."""
        waiting, last = list(self.solved), list[str]()
        while waiting:
            private = [
                name
                for name in waiting
                for owner, _ in self._pivots[name]
                if not any(owner in self._upstream[other] for other in waiting if other != name)
            ]
            last.append((private or waiting)[-1])
            waiting.remove(last[-1])
        return last[::-1]

    def _values(self, name: str, rows: Integers, moved: dict[Pivot, Floats]) -> Floats:
        """The variable in these draws, with some noise terms replaced."""
        world: World = {}
        for step in self._model.order:
            if step in self._upstream[name]:
                mechanism, noise = self._model.mechanisms[step], self._terms[step][rows]
                for (owner, term), values in moved.items():
                    if owner == step:
                        noise[:, term] = values
                known = {source: self._observed[source][rows] for source in mechanism.inputs if source not in world}
                world[step] = mechanism.evaluate(world | known, noise)
        return world[name]

    def _noise(self, pivot: Pivot, rows: Integers, moved: dict[Pivot, Floats]) -> Floats:
        return moved[pivot] if pivot in moved else self._terms[pivot[0]][rows, pivot[1]]

    def _slope(self, name: str, pivot: Pivot, rows: Integers, moved: dict[Pivot, Floats]) -> Floats:
        noise = self._noise(pivot, rows, moved)
        step = 1e-4 * (1 + np.abs(noise))
        up, down = (self._values(name, rows, {**moved, pivot: noise + side}) for side in (step, -step))
        return np.nan_to_num((up - down) / (2 * step))

    def _solve_one(self, name: str, taken: set[str]) -> tuple[Floats, Floats]:
        target, values = self._observed[name], self._values(name, self._rows, {})
        slopes = {pivot: np.abs(self._slope(name, pivot, self._rows, {})) for pivot in sorted(self._pivots[name])}
        free = {pivot: slope for pivot, slope in slopes.items() if pivot[0] not in taken}
        flat = ~np.any([np.zeros(len(target)), *free.values()], axis=0)
        atom = flat & (within(values, (target, target)) == 0)
        if np.any(flat & ~atom & np.any(list(slopes.values()), axis=0)):
            raise _Entangled
        weights = np.where(atom, 0.0, -np.inf)
        # The edge of a bounded distribution is never crossed, so a second try aims just inside it.
        for aim in (target, target + 1e-9 * (np.nanmedian(values) - target)):
            if free and np.isneginf(weights[~atom]).all() and not atom.all():
                self._move(name, _steepest(free), aim, np.flatnonzero(~atom), weights)
        return weights, 1.0 * ~atom

    def _move(self, name: str, pivots: Sequence[Pivot], aim: Floats, rows: Integers, weights: Floats) -> None:
        """Move each draw to one of its solutions, chosen by weight, and give it the weight of them all."""
        solutions = [self._solutions(name, pivot, aim, rows) for pivot in pivots]
        shares = []
        for pivot, (found, noise) in zip(pivots, solutions, strict=True):
            moved = {pivot: noise}
            slopes = np.array([np.abs(self._slope(name, other, found, moved)) for other in pivots])
            rarity = np.array([self._noise(other, found, moved) ** 2 / 2 for other in pivots]) + np.log(2 * np.pi) / 2
            share = -logsumexp(rarity + np.log(slopes), axis=0) if len(found) else np.zeros(0)
            shares.append(np.where(np.isfinite(share), share, -np.inf))
            np.logaddexp.at(weights, found, shares[-1])
        lots = [share + self._random.gumbel(size=len(share)) for share in shares]
        best = np.full(len(weights), -np.inf)
        for (found, _), lot in zip(solutions, lots, strict=True):
            np.maximum.at(best, found, lot)
        for (owner, term), (found, noise), lot in zip(pivots, solutions, lots, strict=True):
            self._terms[owner][found[lot == best[found]], term] = noise[lot == best[found]]

    def _solutions(self, name: str, pivot: Pivot, aim: Floats, rows: Integers) -> tuple[Integers, Floats]:
        """Every value of the pivot that meets the aim, each with its draw."""

        def miss(noise: Floats, draws: Integers) -> Floats:
            return np.clip(self._values(name, draws, {pivot: noise}) - aim[draws], -1e300, 1e300)

        misses = np.array([miss(noise, rows) for noise in _GRID])
        cells, crossing = np.nonzero(((misses[1:] > 0) != (misses[:-1] > 0)) & ~np.isnan(misses[1:] + misses[:-1]))
        if len(cells) == 0:
            return crossing, np.zeros(0)
        found = rows[crossing]
        root = find_root(miss, (_GRID[cells], _GRID[cells + 1]), args=(found,), tolerances={"xatol": 1e-14})
        # A jump across the aim is bracketed too, but is no solution.
        rise = np.minimum(np.abs(misses[cells, crossing] - misses[cells + 1, crossing]), 1 + np.abs(aim[found]))
        real = np.abs(root.f_x) <= 1e-7 * rise + 1e-13 * np.abs(aim[found])
        return found[real], root.x[real]

    def _solve_together(self) -> Floats:
        """Newton's method on as many pivots as observations. A slope that changes sign means several answers."""

        def jacobian(pivots: Sequence[Pivot]) -> Floats:
            slopes = [[self._slope(name, pivot, self._rows, {}) for pivot in pivots] for name in self.solved]
            return np.moveaxis(np.array(slopes), 2, 0)

        every = sorted(set().union(*(self._pivots[name] for name in self.solved)))
        pivots = [every[k] for k in qr(np.median(jacobian(every), axis=0), pivoting=True)[2][: len(self.solved)]]
        targets = np.column_stack([self._observed[name] for name in self.solved])
        for _ in range(_NEWTON_STEPS if len(pivots) == len(self.solved) else 0):
            slopes = jacobian(pivots)
            signs, sizes = np.linalg.slogdet(slopes)
            if np.any(signs * signs[0] <= 0) or np.any(np.linalg.cond(slopes) > 1e9):
                break
            misses = np.column_stack([self._values(name, self._rows, {}) for name in self.solved]) - targets
            steps = np.linalg.solve(slopes, misses[..., None])[..., 0]
            if np.all(np.abs(steps) < 1e-11):
                return -sum(self._noise(pivot, self._rows, {}) ** 2 for pivot in pivots) / 2 - sizes
            for (owner, term), step in zip(pivots, steps.T, strict=True):
                self._terms[owner][:, term] -= np.clip(step, -2, 2)
        raise InputError(
            f"No noise was found that gives these values of {quoted(self.solved)} together. "
            "They rest on the same noise, so the evidence may be impossible. Leave one out, or give each a noise "
            "term of its own."
        )


def _steepest(slopes: dict[Pivot, Floats]) -> list[Pivot]:
    """A few pivots, such that every draw has one that is nearly as steep as its steepest."""
    pivots, table = list(slopes), np.array(list(slopes.values()))
    serves = (table > 0) & (table >= table.max(axis=0) / 3)
    chosen = []
    while serves.any():
        best = int(np.argmax(np.sum(serves * table, axis=1)))
        chosen.append(pivots[best])
        serves &= ~serves[best]
    return chosen or pivots
