"""How the parts of an effect move between rival graphs, by a linear path analysis of each."""

import math
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from itertools import chain, islice, pairwise

import numpy as np
import pandas as pd

from ..basics import Floats
from ..estimation.doubting import spanning
from ..estimation.estimate import Estimate, RivalEstimate
from ..estimation.fitting import Source, column_of
from ..graph.dag import Graph
from ..graph.doubt import Leeway
from ..graph.rivals import MOST_ORDERS, Rival, Rivalry, open_questions
from ..stats.basis import level_basis
from ..stats.regression.least_squares import generalised_inverse
from ..table.table import Table
from .parts import Total

_MOST_ROWS = 20_000


class LinearPaths:
    """One graph's coefficients: how a step in the treatment carries over to the outcome, for a contrast."""

    def __init__(self, graph: Graph, covariance: pd.DataFrame, ends: tuple[str, str], step: Floats) -> None:
        self._graph, self._covariance, (self._treatment, self._outcome), self._step = graph, covariance, ends, step
        on_the_way = graph.descendants(self._treatment) & (graph.ancestors(self._outcome) | {self._outcome})
        self._after = [name for name in graph.order if name in on_the_way and name in covariance]
        self._slopes: dict[str, dict[str, Floats]] = {}

    def _passed(self, cause: str, effect: str, change: Floats) -> Floats:
        if effect not in self._slopes:
            parents = [name for name in self._graph.parents(effect) if name in self._covariance]
            owners, matrix = self._covariance.index.get_level_values(0), self._covariance.to_numpy()
            inputs = owners.isin(parents)
            slopes = generalised_inverse(matrix[inputs][:, inputs]) @ matrix[inputs][:, owners == effect]
            self._slopes[effect] = {name: slopes[owners[inputs] == name] for name in parents}
        return change @ self._slopes[effect][cause]

    def avoiding(self, names: Collection[str]) -> float | None:
        """Along all paths that miss these variables. None if there is no such path."""
        changes = {self._treatment: self._step}
        for name in self._after:
            causes = [cause for cause in self._graph.parents(name) if cause in changes]
            if causes and name not in names:
                changes[name] = np.sum([self._passed(cause, name, changes[cause]) for cause in causes], axis=0)
        return float(changes[self._outcome][0]) if self._outcome in changes else None

    def through(self, names: Collection[str]) -> float | None:
        if set(self._after).isdisjoint(names):
            return None
        return (self.avoiding(()) or 0.0) - (self.avoiding(names) or 0.0)

    def along(self, paths: Iterable[Sequence[str]]) -> float | None:
        effects = []
        for path in paths:
            if set(pairwise(path)) <= set(self._graph.edges):
                change = self._step
                for edge in pairwise(path):
                    change = self._passed(*edge, change)
                effects.append(float(change[0]))
        return sum(effects) if effects else None


#: A part of the effect in one graph, or None if that graph has no path for it.
Part = Callable[[LinearPaths], float | None]


class RivalParts:
    """The rivals that point the unsure edges at the treatment, the outcome and the variables `between` another way."""

    def __init__(self, source: Source, graph: Graph, total: Total, between: Collection[str]) -> None:
        route = total.response.route
        (treatment,), outcome = route.treatments, route.outcome
        self._doubt = total.effect.doubt if total.effect else None
        self._paths: dict[Rival, LinearPaths] = {}
        on_the_way, leeway = {treatment, outcome, *between}, Leeway(graph)
        orders = list(islice(leeway.orders(on_the_way), MOST_ORDERS + 1)) if graph.has_doubt else []
        self._hidden = [
            Rival("unknown", hidden=(pair,)) for pair in graph.possibly_confounded if on_the_way.issuperset(pair)
        ]
        self._own = Rival("adjust", order=frozenset(orders[0] if orders else ()))
        self._leeway, self._complete = leeway, len(orders) <= MOST_ORDERS
        if len(orders) > 1:
            rivals = {order: _with_direct_edge(leeway.rival(order), treatment, outcome) for order in orders}
            near = set(chain(*(one.ancestors(outcome) for one in rivals.values()))) | on_the_way
            covariance, step = _moments(source, total, near)
            for order, one in rivals.items():
                rival = Rival("adjust", order=frozenset(order), turned=tuple(sorted(set(order) - set(graph.edges))))
                self._paths[rival] = LinearPaths(one, covariance, (treatment, outcome), step)

    @property
    def any(self) -> bool:
        return bool(self._paths or self._hidden or self._doubt)

    def widened(self, own: Estimate, part: Part) -> Estimate:
        """Each rival moves the interval by as much as it moves the linear estimate."""
        if not self.any:
            return own

        def moved(rival: Rival, shift: float) -> RivalEstimate:
            return RivalEstimate(rival, own.value, own.low, own.high).moved(shift)

        values = {rival: part(paths) for rival, paths in self._paths.items()}
        drawn = values.pop(self._own, None) or 0.0
        rivals = [
            RivalEstimate(rival, 0.0, 0.0, 0.0) if value is None else moved(rival, value - drawn)
            for rival, value in values.items()
        ]
        rivals += [RivalEstimate(rival, own.value, -math.inf, math.inf) for rival in self._hidden]
        # What a missed edge or a hidden cause does to the total could all fall on this part.
        for one in self._doubt.dissenting if self._doubt else ():
            if not one.is_bounded:
                rivals.append(replace(one, value=own.value))
            elif self._doubt and (one.rival.hidden or not one.rival.turned):
                rivals.append(moved(one.rival, one.value - self._doubt.best.value))
        others = tuple(one.rival for one in rivals)
        questions = open_questions(self._leeway, [self._own, *others])
        return spanning(own, rivals, Rivalry(self._own, others, questions, self._complete))


def _with_direct_edge(graph: Graph, treatment: str, outcome: str) -> Graph:
    """A direct effect is estimated whether or not the graph has that edge."""
    return (
        graph if treatment in graph.descendants(outcome) else replace(graph, edges=[*graph.edges, (treatment, outcome)])
    )


def _moments(source: Source, total: Total, names: Collection[str]) -> tuple[pd.DataFrame, Floats]:
    """The covariances of these columns, by name and then by term, and the contrast in the treatment's terms."""
    response, terms, step = total.response, {}, np.zeros(1)
    rows = response.sample.positions[:_MOST_ROWS] if isinstance(source, Table) else slice(_MOST_ROWS)
    for name in sorted(name for name in names if not isinstance(source, Table) or name in source.kinds):
        column = column_of(source, name)
        values, is_treatment = column.values[rows], name in response.route.treatments
        present = ~np.isnan(values)
        if name == response.route.outcome:
            own = response.plan.outcome.scores(values)[:, None]
        elif column.kind == "nominal" and present.any():
            basis = level_basis(values[present])
            own = np.where(present[:, None], basis(np.nan_to_num(values)), np.nan)
            if is_treatment:
                step = np.subtract(*basis(np.array([column.encode(one) for one in _ends(total)])))
        else:
            own = column.amounts(values)[:, None]
            if is_treatment:
                step = np.diff(
                    [column.encode(one) if column.has_text_levels else float(one) for one in _ends(total)][::-1]
                )
        terms[name] = pd.DataFrame(own)
    return pd.concat(terms, axis=1).cov().fillna(0), step


def _ends(total: Total) -> tuple:
    return *total.contrast.treated, *total.contrast.control
