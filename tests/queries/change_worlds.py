"""Pairs of samples whose changed mechanisms are known, with their true Shapley values."""

from dataclasses import dataclass
from itertools import permutations

import numpy as np
import pandas as pd
from scipy.special import expit

import engine

NAMES = ("a", "b", "c", "d", "e", "f", "y")
CURVES = (lambda x: x, lambda x: 2 * np.tanh(x), lambda x: 0.4 * x**2 / (1 + 0.05 * x**2) + 0.5 * x, np.sin)
KINDS = ("linear", "curved", "mixed")


@dataclass(frozen=True)
class Equation:
    parents: tuple
    slopes: tuple
    curves: tuple
    level: float = 0.0
    #: "normal", "skewed", "binary" or "count".
    noise: str = "normal"

    def __call__(self, world, normal, uniform):
        score = self.level + sum(
            slope * curve(world[name])
            for name, slope, curve in zip(self.parents, self.slopes, self.curves, strict=True)
        )
        if self.noise == "binary":
            return 1.0 * (uniform < expit(score))
        if self.noise == "count":
            return np.floor(3 * expit(score) * -np.log(uniform))
        return score + (np.exp(0.7 * normal) - np.exp(0.245) if self.noise == "skewed" else normal)


@dataclass(frozen=True)
class ChangeWorld:
    before: dict
    after: dict

    @property
    def changed(self):
        return [name for name in self.before if self.before[name] != self.after[name]]

    @property
    def graph(self):
        return engine.Graph([(parent, name) for name, one in self.before.items() for parent in one.parents])

    def draw(self, switched, rows, seed, do=None):
        """`do` has, by name, a function from a variable's own values to those that it is given."""
        random, world = np.random.default_rng(seed), {}
        for name in self.before:
            equation = (self.after if name in switched else self.before)[name]
            world[name] = equation(world, random.normal(size=rows), random.random(rows))
            if name in (do or {}):
                world[name] = do[name](world[name])
        return pd.DataFrame(world)

    def samples(self, rows, seed):
        return self.draw((), rows, [seed, 1]), self.draw(self.changed, rows, [seed, 2])

    def truth(self, rows=100_000):
        means, shares = {}, pd.Series(0.0, list(self.before))

        def mean(names):
            if (key := frozenset(names)) not in means:
                means[key] = self.draw(key, rows, 0)["y"].mean()
            return means[key]

        orders = list(permutations(self.changed))
        for order in orders:
            for place, name in enumerate(order):
                shares[name] += (mean(order[: place + 1]) - mean(order[:place])) / len(orders)
        return shares


def change_world(seed, kind="linear", changes=3):
    """Seven columns that all reach `y`. A change moves a level, and half of the time a slope too."""
    random = np.random.default_rng([seed, KINDS.index(kind)])
    parents = {name: set() for name in NAMES}
    for place, name in enumerate(NAMES[:-1]):
        later = NAMES[max(place + 1, 2) :]
        for child in {random.choice(later), *(one for one in later if random.random() < 0.2)}:
            parents[str(child)].add(name)
    before = {}
    for name in NAMES:
        count = len(parents[name])
        before[name] = Equation(
            tuple(sorted(parents[name])),
            tuple(random.uniform(0.4, 1, count) * random.choice([-1, 1], count)),
            tuple(CURVES[0 if kind == "linear" else random.integers(len(CURVES))] for _ in range(count)),
            random.uniform(-0.5, 0.5),
            str(random.choice(["normal", "skewed", "binary", "count"])) if kind == "mixed" else "normal",
        )
    after = dict(before)
    for name in map(str, random.choice(NAMES, changes, replace=False)):
        old = before[name]
        slopes = tuple(
            slope * (1 + 0.6 * (not place and random.random() < 0.5)) for place, slope in enumerate(old.slopes)
        )
        level = old.level + random.uniform(0.3, 1) * random.choice([-1, 1])
        after[name] = Equation(old.parents, slopes, old.curves, level, old.noise)
    return ChangeWorld(before, after)
