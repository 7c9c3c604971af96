"""One model of both samples, in which each changed mechanism has a switch, and what throwing the switches does.

The units are the real rows, with their recovered noise. So whatever the graph leaves out between variables survives,
and a changed variable keeps its rank while it takes on each sample's own distribution of noise.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from ...basics import Floats, Integers, Mask, Progress
from ...estimation.outcome import Outcome
from ...graph.dag import Graph
from ...model.continuous import Continuous
from ...model.discrete import Count, Nominal, Ordered
from ...model.fitting import fit
from ...model.mechanism import World
from ...model.model import Model
from ...model.simulation import draw_terms, evaluate
from ...stats.population import representative_rows
from ...stats.rows import without_gaps
from ...stats.scaling import untied_ranks
from ...table.column import Column
from ...table.roles import Roles
from .samples import TwoSamples

_REPLICATES, _PROBES = 32, 200
_FEWEST_UNITS, _FEWEST_IN_REPLICATE = 4_000, 300
#: Values worked out for the estimate, and again for all its replicates together.
_MOST_CELLS = 4_000_000
#: A variable with levels moves few units, and those by a whole step.
_MORE_FOR_LEVELS = 4
_CURVE_POINTS, _CURVE_UNITS = 12, 200


@dataclass(frozen=True, eq=False)
class TwoCurves:
    """A variable's mean along one of its causes in each sample, with its other causes alike in both."""

    measure: Outcome
    #: At the values along which the means are given.
    cause: Column
    before: Floats
    after: Floats


class Switchboard:
    def __init__(self, samples: TwoSamples, graph: Graph, changed: Collection[str], seed: int) -> None:
        self._samples, self._graph, self._changed, self._seed = samples, graph, graph.ordered(changed), seed
        spare = max(graph.nodes) + " "  # sorts after every name, so it starts none of them
        self._switches = {name: f"{spare}switch of {name}" for name in self._changed if graph.parents(name)}
        self._model = self._fitted(f"{spare}unit", f"{spare}weight")
        self._fresh = draw_terms(self._model, len(samples.weights), seed)
        self._noise = {name: self._recovered(self._model, name) for name in graph.order}
        self._probes = {name: self._first_rows(name) for name in self._switches}
        random = np.random.default_rng(seed)
        self._ranks = {name: self._ranked(name, random) for name in graph.order if self._follows_rows(name)}
        self._sorted = {name: self._sorted_pools(name, self._noise[name][:, 0]) for name in self._ranks}

    def _fitted(self, unit: str, weight: str) -> Model:
        samples, sides = self._samples, dict.fromkeys(self._switches.values(), 1 * self._samples.is_after)
        design = {unit: samples.units, weight: samples.sampling_weights}
        design = {name: values for name, values in design.items() if values is not None}
        table = samples.table.changed(sides, dict.fromkeys(sides, "binary"))
        table = table.changed(design, dict.fromkeys(design, "ignored"))
        roles = Roles(unit, weight=weight).without({unit, weight} - design.keys())
        edges = [*self._graph.edges, *((switch, name) for name, switch in self._switches.items())]
        graph = Graph(edges, nodes=self._graph.nodes)
        return fit(replace(table, roles=roles, roles_inferred=False), graph, seed=self._seed)

    def _follows_rows(self, name: str) -> bool:
        """Whether its noise is distributed as the rows show it. Levels need no such help to get their shares right."""
        is_number = isinstance(self._model.mechanisms[name], Continuous | Count)
        return not self._graph.parents(name) or (is_number and name in self._changed)

    def _recovered(self, model: Model, name: str, among: Mask | bool = True) -> Floats:
        """Each row's noise, or NaN if it lacks a value for that."""
        columns, parents = self._samples.columns, self._graph.parents(name)
        if not parents:
            return columns[name].values[:, None]
        rows = without_gaps([columns[other] for other in (name, *parents)]) & among
        inputs = {parent: columns[parent].values[rows] for parent in parents}
        inputs |= dict.fromkeys(self._switches.values(), 1.0 * self._samples.is_after[rows])
        values, noise = columns[name].values[rows], np.full_like(self._fresh[name], np.nan)
        noise[rows] = model.mechanisms[name].recover(inputs, (values, values), self._fresh[name][rows])[0]
        return noise

    def _pools(self, name: str, noise: Floats) -> list[Integers]:
        """The rows that show its noise before and after: each sample's own, or all for a mechanism that is pooled."""
        known = np.isfinite(noise)
        return [np.flatnonzero(known & (side | (name not in self._changed))) for side in self._samples.sides]

    def _ranked(self, name: str, random: np.random.Generator) -> Floats:
        noise, weights = self._noise[name][:, 0], self._samples.weights
        ranks = random.random(len(noise))
        for rows in self._pools(name, noise):
            rows = rows[np.lexsort([random.random(len(rows)), noise[rows]])]
            ranks[rows] = (np.cumsum(weights[rows]) - weights[rows] / 2) / weights[rows].sum()
        return ranks

    def _units(self, count: int) -> "_Units":
        weights, random = self._samples.weights, np.random.default_rng(self._seed)
        rows = representative_rows(weights, np.arange(len(weights)), count)
        places = {name: untied_ranks(ranks[rows] + 1e-9 * random.random(count)) for name, ranks in self._ranks.items()}
        terms = draw_terms(self._model, count, self._seed + 1)
        # A row's noise is all but unknown where it has levels, and copies of a row should not share one draw.
        for name in self._noise.keys() - places.keys():
            if not self._samples.columns[name].levels:
                terms[name] = np.where(np.isfinite(self._noise[name][rows]), self._noise[name][rows], terms[name])
        turns = random.permuted(np.tile(np.arange(len(self._changed)), (count, 1)), axis=1).T
        return _Units(places, terms, dict(zip(self._changed, turns, strict=True)), count)

    def _terms(self, model: Model, units: "_Units", weights: Floats, thrown: Mapping[str, np.ndarray]) -> World:
        """`thrown` says, for each changed variable, which units take the second sample's mechanism in each pass."""
        passes = len(next(iter(thrown.values())))
        terms = {name: np.tile(own, (passes, 1)) for name, own in units.terms.items()}
        terms |= {switch: 1.0 * thrown[name].reshape(-1, 1) for name, switch in self._switches.items()}
        for name, places in units.places.items():
            strata = self._strata(name, self._noise[name], weights, units.count)
            if model is not self._model and name in self._switches:
                # Other coefficients leave other noise, and a few rows show by how much.
                redrawn = self._recovered(model, name, self._probes[name])
                own = np.where(np.isnan(redrawn), np.nan, self._noise[name])
                strata += np.subtract(
                    *(self._strata(name, one, self._samples.weights, units.count) for one in (redrawn, own))
                )
            before, after = strata[:, places]
            terms[name] = np.where(thrown.get(name, np.zeros((passes, 1))), after, before).reshape(-1, 1)
        return terms

    def _strata(self, name: str, noise: Floats, weights: Floats, count: int) -> Floats:
        """Before and after."""
        is_level = bool(self._samples.columns[name].levels)
        pools = self._sorted[name] if noise is self._noise[name] else self._sorted_pools(name, noise[:, 0])
        return np.array([_slices(noise[:, 0], weights, rows, count, is_level) for rows in pools])

    def _sorted_pools(self, name: str, noise: Floats) -> list[Integers]:
        return [rows[np.argsort(noise[rows])] for rows in self._pools(name, noise)]

    def _first_rows(self, name: str) -> Mask:
        first = np.concatenate([rows[:_PROBES] for rows in self._pools(name, self._noise[name][:, 0])])
        return np.isin(np.arange(len(self._samples.weights)), first)

    def _redrawn(self, random: np.random.Generator) -> Model:
        """A spread that adds to the mean hardly moves an average, and redrawing it would double the time."""
        mechanisms = dict(self._model.mechanisms)
        for name, old in mechanisms.items():
            if isinstance(old, Continuous) and not old.logged and old.floor == -np.inf:
                mechanisms[name] = replace(old, mean=old.mean.redrawn(random))
            elif old.inputs:
                mechanisms[name] = old.redrawn(random)
        return replace(self._model, mechanisms=mechanisms)

    def _shapley(self, model: Model, units: "_Units", weights: Floats, outcome: Outcome) -> Floats:
        """Each unit throws the switches in an order of its own, and each variable gets the step that its own makes."""
        passes = np.arange(len(self._changed) + 1)[:, None]
        terms = self._terms(model, units, weights, {name: turn < passes for name, turn in units.turns.items()})
        scores = _expected(model, outcome, evaluate(model, terms), terms[outcome.name]).reshape(len(passes), -1)
        return np.take_along_axis(np.diff(scores, axis=0), np.array([*units.turns.values()]), axis=0).mean(axis=1)

    def shares(self, outcome: Outcome, progress: Progress) -> dict[str, tuple[float, float]]:
        """For each changed variable, its part and the margin of its 95% interval."""
        samples, rows = self._samples, len(self._samples.weights)
        affordable = _MOST_CELLS // ((len(self._changed) + 1) * len(self._graph.nodes))
        has_levels = any(samples.columns[name].levels for name in self._graph.ancestors(outcome.name) or [outcome.name])
        wanted = max(rows, _FEWEST_UNITS) * (_MORE_FOR_LEVELS if has_levels else 1)
        units = self._units(min(wanted, max(affordable // 2, _FEWEST_UNITS)))
        values = self._shapley(self._model, units, samples.weights, outcome)

        few = self._units(max(min(wanted // 12, affordable // _REPLICATES), _FEWEST_IN_REPLICATE))
        owners = np.arange(rows) if samples.units is None else samples.units
        random, replicates = np.random.default_rng([self._seed, 1]), []
        for done in range(_REPLICATES):
            progress(done / _REPLICATES)
            weights = samples.weights * random.exponential(size=owners.max() + 1)[owners]
            replicates.append(self._shapley(self._redrawn(random), few, weights, outcome))
        count = samples.fewest_units
        critical = stdtrit(1 / (1 / (_REPLICATES - 1) + 1 / (count - 1)), 0.975) * np.sqrt((count + 1) / (count - 1))
        margins = critical * np.std(replicates, axis=0, ddof=1)
        return dict(zip(self._changed, zip(values.tolist(), margins.tolist(), strict=True), strict=True))

    def curves(self, outcome: Outcome) -> dict[str, TwoCurves]:
        """For each changed variable with causes: along the one where it changed most, or else the strongest."""
        model, units, found = self._model, self._units(_CURVE_UNITS), {}
        for name, switch in self._switches.items():
            halves = dict.fromkeys(self._changed, np.arange(units.count)[None] % 2 == 0)
            world = evaluate(model, self._terms(model, units, self._samples.weights, halves))
            thrown = dict.fromkeys(self._changed, np.repeat([[False], [True]], units.count, axis=1))
            noise = np.split(self._terms(model, units, self._samples.weights, thrown)[name], 2)
            measure = outcome if name == outcome.name else Outcome.of(self._samples.columns[name])
            options = []
            for cause in (self._samples.columns[parent] for parent in self._graph.parents(name)):
                at, means = _grid(cause), []
                inputs = {other: np.tile(world[other], len(at)) for other in self._graph.parents(name)}
                inputs[cause.name] = np.repeat(at, units.count)
                for side, own in enumerate(noise):
                    inputs[switch], own = np.full(len(at) * units.count, 1.0 * side), np.tile(own, (len(at), 1))
                    given = inputs | {name: model.mechanisms[name].evaluate(inputs, own)}
                    means.append(_expected(model, measure, given, own).reshape(len(at), -1).mean(axis=1))
                options.append(TwoCurves(measure, replace(cause, values=at, units=None), *means))
            found[name] = max(options, key=lambda one: np.ptp(one.after - one.before) + np.ptp(one.before) / 20)
        return found


@dataclass(frozen=True, eq=False)
class _Units:
    #: For a variable whose noise follows the rows, each unit's place in its order; for the others, the noise itself.
    places: dict[str, Integers]
    terms: World
    #: When each unit throws each switch.
    turns: dict[str, Integers]
    count: int


def _slices(values: Floats, weights: Floats, order: Integers, count: int, is_level: bool) -> Floats:
    """Equal slices of a distribution, lowest first. A number's are means, so that no long tail is cut off."""
    if is_level:
        return values[representative_rows(weights, order, count)]
    ends, sums = (np.append(0, np.cumsum(own[order])) for own in (weights, weights * (values - values[order[0]])))
    return values[order[0]] + np.diff(np.interp(np.linspace(0, ends[-1], count + 1), ends, sums)) * count / ends[-1]


def _expected(model: Model, measure: Outcome, world: World, noise: Floats) -> Floats:
    """Where the variable has levels, its mean over them, which is far steadier than the level that was drawn."""
    mechanism = model.mechanisms[measure.name]
    if not isinstance(mechanism, Ordered | Nominal):
        return measure.scores(world[measure.name])
    total = np.zeros(len(noise))
    for level, score in enumerate(measure.scores(np.arange(len(measure.levels), dtype=float))):
        if score:
            at = np.full(len(noise), float(level))
            total += score * np.exp(mechanism.recover(world, (at, at), noise)[1])
    return total


def _grid(cause: Column) -> Floats:
    if cause.kind == "nominal":
        return 1.0 * np.sort(pd.Series(cause.values).value_counts().index[:_CURVE_POINTS])
    return np.unique(np.nanquantile(cause.values, np.linspace(0.025, 0.975, _CURVE_POINTS), method="nearest"))
