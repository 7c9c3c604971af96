"""Random systems that can be intervened on, so that the effect of any column on any other is known."""

from functools import cache
from itertools import combinations, permutations

import numpy as np
import pandas as pd

from engine.graph.dag import Graph

FAMILIES = ("gaussian", "skewed", "additive", "location_scale", "interacting")
TREATED, CONTROL = 0.5, -0.5
_POPULATION = 40_000
#: Real randomised experiments among the reference data: the file, its treatment and an outcome.
EXPERIMENTS = [
    ("effects/nsw_experiment", "treat", "re78"),
    ("effects/jobs2", "treat", "depress2"),
    ("effects/framing", "treat", "cong_mesg"),
    ("studies/rossi", "fin", "arrest"),
    ("studies/actg175", "treat", "cd420"),
    ("studies/gbsg", "hormon", "rfstime"),
]


class World:
    """Standardised columns with 1.5 edges each. A hidden cause acts on two or three of them."""

    def __init__(self, family, hidden=0, seed=0, columns=8, rows=1000):
        random = np.random.default_rng([seed, FAMILIES.index(family), hidden])
        self.family, self.names = family, [f"v{label}" for label in random.permutation(columns)]
        pairs = list(combinations(self.names, 2))
        edges = [pairs[place] for place in random.permutation(len(pairs))[: round(1.5 * columns)]]
        tied = {
            f"h{count}": random.choice(self.names, random.integers(2, 4), False).tolist() for count in range(hidden)
        }
        self.graph = Graph(edges, [pair for names in tied.values() for pair in combinations(names, 2)], self.names)
        edges += [(cause, name) for cause, names in tied.items() for name in names]
        self._parents = {name: [a for a, b in edges if b == name] for name in [*tied, *self.names]}
        self._weights = {edge: random.choice([-1, 1]) * random.uniform(0.3, 1) for edge in edges}
        self._waves = {edge: (random.normal(size=6), random.uniform(0, 7, 6)) for edge in edges}
        skewed = family == "skewed"
        self._noise = {
            name: random.uniform(0.5, 1)
            * (random.exponential(size=_POPULATION) - 1 if skewed else random.normal(size=_POPULATION))
            for name in self._parents
        }
        self._scales = {}
        self.population = self._run({})
        self.frame = pd.DataFrame({name: self.population[name][:rows] for name in sorted(self.names)})
        self.effects = cache(self._effects)

    def _term(self, edge, values):
        if self.family in ("gaussian", "skewed"):
            return self._weights[edge] * values
        speeds, phases = self._waves[edge]
        return self._weights[edge] * np.cos(values[:, None] * speeds + phases).sum(axis=1)

    def _run(self, setting):
        values = {}
        for name, parents in self._parents.items():
            terms = [self._term((parent, name), values[parent]) for parent in parents]
            mean, noise = sum(terms), self._noise[name]
            if parents and self.family == "location_scale":
                noise = noise * np.exp(0.5 * np.tanh(values[parents[0]]))
            if len(parents) > 1 and self.family == "interacting":
                mean = mean + 0.7 * np.tanh(values[parents[0]]) * values[parents[1]]
            raw = mean + noise
            centre, spread = self._scales.setdefault(name, (raw.mean(), raw.std()))
            values[name] = np.full(_POPULATION, setting[name]) if name in setting else (raw - centre) / spread
        return values

    def _effects(self, treatment):
        first, second = self._run({treatment: TREATED}), self._run({treatment: CONTROL})
        return {name: float(np.mean(first[name] - second[name])) for name in self.names}

    def related_pairs(self):
        """Ordered pairs of which one causes the other, or that have a common cause."""
        return [pair for pair in permutations(sorted(self.names), 2) if not self.graph.separated(*pair)]
