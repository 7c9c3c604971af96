"""A quick reading of any graph: how far each variable moved given its causes, carried on by straight lines.

It gives the interval of a mechanism that shows no change, and how the parts move between rival graphs.
"""

import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import combinations, islice

import networkx as nx
import numpy as np

from ...basics import Floats
from ...estimation.doubting import spanning
from ...estimation.estimate import Estimate, Linearised, RivalEstimate
from ...estimation.outcome import Outcome
from ...graph.dag import Graph
from ...graph.doubt import Leeway
from ...graph.edges import Edge
from ...graph.rivals import MOST_ORDERS, Rival, Rivalry, open_questions
from ...model.roots import commonest_levels
from ...stats.regression.least_squares import solver
from ...stats.rows import take, without_gaps
from ...stats.tensor import Projection, tensor_design
from ...table.column import Column
from .samples import TwoSamples

_MOST_CURVES, _ROWS_PER_CURVE = 30, 20
_REMEMBERED_FITS = 64


@dataclass(frozen=True, eq=False)
class LinearMechanism:
    """Of one variable's terms: itself, or an indicator for each level. Rows that lack a value hold zeros."""

    #: The second sample less the first, given the causes; what that leaves; and each row's weight in it.
    shift: Floats
    noise: Floats
    leverage: Floats
    #: The same three for the slopes, which have a row for each term of the causes.
    slopes: Floats
    residuals: Floats
    solving: Floats
    #: How far the causes alone tell the two samples apart, from 0 to 1.
    separation: float
    #: The slopes if the samples are taken to be alike.
    pooled_slopes: Floats


def _terms(column: Column) -> Floats:
    if column.kind == "nominal":
        return 1.0 * (column.values[:, None] == commonest_levels(column))
    return column.amounts(column.values)[:, None]


class LinearShares:
    def __init__(self, samples: TwoSamples, outcome: Outcome | None = None) -> None:
        self._samples = samples
        self._terms = {name: _terms(column) for name, column in samples.columns.items()}
        if outcome:
            self._terms[outcome.name] = outcome.scores(samples.columns[outcome.name].values)[:, None]
        self.mechanism = lru_cache(_REMEMBERED_FITS)(self._fit)

    def _fit(self, name: str, parents: tuple[str, ...]) -> LinearMechanism:
        samples, causes = self._samples, [self._samples.columns[parent] for parent in parents]
        complete = without_gaps([samples.columns[name], *causes])
        rows, weights = np.flatnonzero(complete), samples.weights * complete

        def centred(terms: Floats) -> Floats:
            terms = np.where(complete[:, None], terms, 0)
            return (terms - weights @ terms / (weights.sum() or 1)) * complete[:, None]

        target, side = centred(self._terms[name]), centred(1.0 * samples.is_after[:, None])
        lines = centred(np.hstack([side[:, :0], *(self._terms[parent] for parent in parents)]))
        numbers = take([cause for cause in causes if cause.kind != "nominal"], rows)
        curves = np.zeros((len(weights), 0))
        if most := min(len(rows) // _ROWS_PER_CURVE, _MOST_CURVES):
            own = tensor_design(numbers, len(rows), most)
            curves = np.zeros((len(weights), own.shape[1]))
            curves[rows] = own
        root = np.sqrt(weights)[:, None]
        projection = Projection(np.hstack([lines / (lines.std(axis=0) + 1e-300), curves]) * root)
        left, unexplained = projection.residuals(side * root)[:, 0], projection.residuals(target * root)
        total = float(weights @ side[:, 0] ** 2) or 1.0
        apart = max(float(left @ left), 1e-6 * total)
        leverage = left / apart
        shift = leverage @ unexplained
        noise = (unexplained - np.outer(left, shift)) / np.sqrt(projection.retained)[:, None]
        design = np.hstack([lines, side])
        solving = solver(design.T, weights)
        slopes = solving @ target
        residuals = target - design @ slopes
        pooled = solver(lines.T, weights) @ target if parents else slopes[:-1]
        return LinearMechanism(shift, noise, leverage, slopes[:-1], residuals, solving[:-1], 1 - apart / total, pooled)

    def shares(self, graph: Graph, outcome: str, pooled: Collection[str] = ()) -> dict[str, Linearised]:
        """For the outcome and each of its ancestors."""
        names = graph.ordered(graph.ancestors(outcome) | {outcome})
        fits = {name: self.mechanism(name, graph.parents(name)) for name in names}
        fits |= {name: replace(fits[name], slopes=fits[name].pooled_slopes) for name in pooled}
        # What a step in each variable's terms does to the outcome.
        reach = {name: np.full(len(fits[name].shift), float(name == outcome)) for name in names}
        for name in reversed(names):
            passed = fits[name].slopes @ reach[name]
            for parent in graph.parents(name):
                own, passed = np.split(passed, [len(reach[parent])])
                reach[parent] += own
        # How far each variable's shift moves every later one, with a row for each source.
        moved: dict[str, Floats] = {}
        influence = np.zeros((len(names), len(self._samples.weights)))
        for place, (name, fit) in enumerate(fits.items()):
            inputs = np.hstack([influence[:, :0], *(moved[parent] for parent in graph.parents(name))])
            moved[name] = inputs @ fit.slopes
            moved[name][place] = fit.shift
            influence += inputs @ fit.solving * (fit.residuals @ reach[name])
            influence[place] += fit.leverage * (fit.noise @ reach[name])
        values = moved[outcome][:, 0].tolist()
        return dict(zip(names, map(self._samples.linearised, values, influence), strict=True))


class RivalShares:
    """The graphs that point unsure edges another way, and those with the edges that a search may have missed."""

    def __init__(self, linear: LinearShares, graph: Graph, outcome: str, suspected: Mapping[Edge, set[str]]) -> None:
        """`suspected` has, for each pair that may share a hidden cause, the variables whose parts that would upset."""
        self._leeway, self._suspected = Leeway(graph), suspected
        near = {name for name in graph.nodes if name == outcome or self._leeway.may_reach([name], outcome)}
        drawn, *others = list(islice(self._leeway.orders(near), MOST_ORDERS + 1)) or [()]
        self._own, self._complete = Rival("adjust", order=frozenset(drawn)), len(others) < MOST_ORDERS
        graphs = [(self._own, filled) for filled in _with_missed_edges(graph, outcome)]
        for order in others:
            rival = Rival("adjust", order=frozenset(order), turned=tuple(sorted(set(order) - set(graph.edges))))
            graphs.append((rival, self._leeway.rival(order)))
        self._shares = [
            (rival, {name: (share.value, share.margin) for name, share in linear.shares(one, outcome).items()})
            for rival, one in graphs
        ]

    def widened(self, name: str, own: Estimate, correction: float) -> Estimate:
        """`correction` is what the straight lines miss of this part on the best graph."""
        rivals = []
        for rival, shares in self._shares:
            value, margin = shares.get(name, (-correction, 0.0))
            value, margin = value + correction, max(margin, (own.high - own.low) / 2 * (name in shares))
            rivals.append(RivalEstimate(rival, value, value - margin, value + margin))
        rivals += [
            RivalEstimate(Rival("unknown", hidden=(pair,)), own.value, -math.inf, math.inf)
            for pair, upset in self._suspected.items()
            if name in upset
        ]
        others = tuple(one.rival for one in rivals)
        questions = open_questions(self._leeway, [self._own, *others])
        return spanning(own, rivals, Rivalry(self._own, others, questions, self._complete)) if rivals else own


def _with_missed_edges(graph: Graph, outcome: str) -> Iterator[Graph]:
    """With every edge that the search allowed, along two opposite orders that put the outcome as late as they can."""
    known = nx.DiGraph(graph.edges)
    known.add_nodes_from(graph.nodes)
    told = nx.compose(known, nx.DiGraph(graph.knowledge.precedences()))
    known = told if nx.is_directed_acyclic_graph(told) else known
    for sign in (1, -1) if graph.searched else ():
        ranks = {name: (name == outcome, sign * place) for place, name in enumerate(graph.nodes)}
        order = [name for name in nx.lexicographical_topological_sort(known, ranks.get) if name in graph.searched]
        missed = [edge for edge in combinations(order, 2) if graph.knowledge.allows(*edge)]
        yield replace(graph, edges=[*graph.edges, *missed])
