"""Checks that repeat the whole estimate: on a treatment that cannot matter, on halves, and on other graphs."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, combinations, islice

import numpy as np

from ...basics import Progress, no_progress
from ...errors import InputError, NotIdentified
from ...estimation.contrast import Manipulation
from ...estimation.effect import summarise
from ...estimation.estimate import Estimate
from ...estimation.response import Response
from ...estimation.route import Approach, Route, choose_route, identify_in
from ...estimation.sample import Sample
from ...estimation.sampling import checked
from ...graph.dag import Edge, Graph
from ...stats.rows import take
from ...table.table import Table

_MOST_GRAPHS = 128
_MOST_ROUTES = 6


@dataclass(frozen=True)
class Reruns:
    #: With the treatment dealt out at random. None where that would show nothing, as with an instrument.
    placebo: Estimate | None
    halves: tuple[Estimate, Estimate]

    @property
    def halves_agree(self) -> bool:
        first, second = self.halves
        return bool(abs(first.value - second.value) <= np.hypot(first.high - first.low, second.high - second.low) / 2)


@dataclass(frozen=True)
class Orientation:
    #: Unsure edges, as they are in the user's graph, that point the other way in this one.
    reversed: tuple[Edge, ...]
    #: None when that graph does not identify the effect.
    route: Route | None


def reruns(response: Response, change: Manipulation, progress: Progress = no_progress) -> Reruns:
    sample = response.sample

    def estimate(rows: Sample, step: int) -> Estimate:
        again = type(response)(response.plan, checked(rows.renumbered()), lambda done: progress((step + done) / 3))
        return summarise(again, change)

    first, second = (estimate(sample.subset(np.flatnonzero(sample.units % 2 == half)), half) for half in (0, 1))
    if not response.has_placebo:
        return Reruns(None, (first, second))
    dealt = take(sample.treatments, np.random.default_rng([response.plan.seed, 1]).permutation(sample.rows))
    return Reruns(estimate(replace(sample, treatments=tuple(dealt)), 2), (first, second))


def orientations(table: Table, graph: Graph, unsure: Sequence[Edge], route: Route) -> tuple[list[Orientation], bool]:
    """Ways to turn the unsure edges under which `route` is wrong, fewest turns first, and whether those are all."""
    found: dict[Route | None, Orientation] = {}
    edges = [edge for edge in unsure if edge in graph.edges]
    # An edge can only matter if some orientation leads from both of its ends to the treatment or the outcome.
    reach = {*route.treatments, route.outcome, *route.covariates, *route.through}
    while more := (graph.ancestors(reach) | {name for edge in edges if reach & {*edge} for name in edge}) - reach:
        reach |= more
    edges = sorted((edge for edge in edges if edge[0] in reach), key=lambda edge: not {*edge} & {*route.treatments})
    for turned, other in _turned(graph, edges):
        identified = identify_in(table, other, route.treatments, route.outcome)
        still_valid = identified.affects and identified.adjustment.is_valid(frozenset(route.covariates))
        if route.method == "adjustment" and still_valid:
            continue
        try:
            needed = choose_route(table, identified, Approach())
        except NotIdentified:
            needed = None
        if needed != route:
            found.setdefault(needed, Orientation(turned, needed))
    complete = 2 ** len(edges) <= _MOST_GRAPHS and len(found) <= _MOST_ROUTES
    return list(found.values())[:_MOST_ROUTES], complete


def _turned(graph: Graph, edges: list[Edge]) -> Iterator[tuple[tuple[Edge, ...], Graph]]:
    choices = chain.from_iterable(combinations(edges, count) for count in range(1, len(edges) + 1))
    for turned in islice(choices, _MOST_GRAPHS):
        # Turning some edges makes a cycle, which is no orientation.
        with suppress(InputError):
            yield turned, replace(graph, edges=[edge[::-1] if edge in turned else edge for edge in graph.edges])
