"""The links among series. Earlier values can only be causes, so only those within a step need an order."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations

import networkx as nx
import numpy as np

from ...basics import Progress, no_progress
from ...graph.edges import Link
from ...graph.knowledge import Knowledge
from ...stats.series.past import Past
from ..direction.margin import negentropy

#: A direction is sure if the best order against it scores this much less, in twice the log-likelihood.
_SURE = 6.0
_MOST_SWEEPS, _FEWEST_VALUES = 8, 30

Order = tuple[int, ...]


@dataclass(frozen=True)
class Links:
    #: With each link's likelihood-ratio statistic. A series' own past is among them.
    strengths: dict[Link, float]
    #: The links within a step whose direction the data cannot tell.
    unsure: tuple[tuple[str, str], ...]


class LinkSearch:
    def __init__(self, past: Past, knowledge: Knowledge, progress: Progress = no_progress) -> None:
        self._past, self._knowledge, self._progress = past, knowledge, progress
        self._names = [column.name for column in past.columns]
        self._outside = [place for place in np.unique(past.sources).tolist() if place not in past.series]
        self._starts: dict[int, list[int]] = {}
        self._neighbours = nx.empty_graph(past.series)
        for done, place in enumerate(past.series):
            progress(0.5 * done / len(past.series))
            alone = past.select(place, past.allowed(place, self._outside))
            every = past.select(place, past.allowed(place, range(len(self._names))), alone)
            self._starts[place] = sorted({*alone, *every})
            self._neighbours.add_edges_from((place, other) for other in self._same_step(every) if other in past.series)
        told = nx.DiGraph([*knowledge.precedences(), *knowledge.required])
        self._before = {(a, b) for a in told for b in nx.descendants(told, a)}
        self._family = cache(self._fitted)
        self._shape = cache(self._departure_from_normal)

    def _same_step(self, chosen: Sequence[int]) -> set[int]:
        return {self._past.blocks[block].source for block in chosen if not self._past.blocks[block].lag}

    def _fitted(self, place: int, earlier: frozenset[int]) -> tuple[tuple[int, ...], float]:
        past = self._past
        lines = np.flatnonzero(past.is_line & (past.lags == 0) & np.isin(past.sources, list(earlier)))
        start = sorted({*self._starts[place], *lines.tolist()})
        chosen = past.select(place, past.allowed(place, [*earlier, *self._outside]), start)
        return tuple(chosen), past.score(place, chosen)

    def _departure_from_normal(self, place: int, chosen: tuple[int, ...]) -> float:
        left = self._past.residuals(place, chosen)
        return 2 * len(left) * float(negentropy(left / (left.std() or 1)))

    def _families(self, order: Order) -> Iterator[tuple[int, tuple[int, ...], float]]:
        for rank, place in enumerate(order):
            earlier = (other for other in order[:rank] if self._neighbours.has_edge(other, place))
            allowed = (other for other in earlier if self._knowledge.allows(self._names[other], self._names[place]))
            yield place, *self._family(place, frozenset(allowed))

    def _score(self, order: Order, by_shape: bool) -> float:
        if any((self._names[b], self._names[a]) in self._before for a, b in combinations(order, 2)):
            return -math.inf
        return sum(score + (by_shape and self._shape(place, own)) for place, own, score in self._families(order))

    def _best(self, members: Sequence[int]) -> tuple[Order, set[tuple[int, int]]]:
        """The best order of some series that are linked within a step, and the edges that could be turned."""
        past = self._past
        # The shape of the noise tells directions apart, but not where a few values give it its shape.
        by_shape = all(len(np.unique(past.columns[place].values[past.rows])) >= _FEWEST_VALUES for place in members)
        score = cache(lambda order: self._score(order, by_shape and len(order) > 1))
        start = tuple(sorted(members, key=lambda place: sum(b == self._names[place] for _, b in self._before)))
        order = start
        for _ in range(_MOST_SWEEPS):
            start = order
            for pair in self._neighbours.subgraph(members).edges:
                self._progress(0.75)
                better = max(self._turned(order, *pair), key=score)
                order = better if score(better) > score(order) + 1e-6 else order
            if order == start:
                break
        edges = self._edges(order)
        close = (pair for pair in edges if max(map(score, self._turned(order, *pair))) > score(order) - _SURE)
        return order, set(close)

    def _edges(self, order: Order) -> list[tuple[int, int]]:
        families = self._families(order)
        return [(other, place) for place, own, _ in families for other in self._same_step(own) if other in order]

    def _turned(self, order: Order, *pair: int) -> Iterator[Order]:
        """Orders that have these two the other way round: one moves, alone or with what it depends on or feeds."""
        first, last = sorted(map(order.index, pair))
        head, between, tail = order[:first], order[first + 1 : last], order[last + 1 :]
        a, b = order[first], order[last]
        yield (*head, b, a, *between, *tail)
        yield (*head, *between, b, a, *tail)
        graph = nx.DiGraph(self._edges(order))
        graph.add_nodes_from(pair)
        for early in (nx.ancestors(graph, b), set(between) - nx.descendants(graph, a)):
            yield (*head, *(x for x in between if x in early), b, a, *(x for x in between if x not in early), *tail)
        yield (b, *head, a, *between, *tail)
        yield (*head, *between, b, *tail, a)

    def links(self) -> Links:
        past, names, strengths, unsure = self._past, self._names, dict[Link, float](), []
        for members in nx.connected_components(self._neighbours):
            order, close = self._best(sorted(members))
            unsure += [(names[a], names[b]) for a, b in close]
            for place, own, _ in self._families(order):
                losses = past.search.losses(past.target(place), list(own)) if own else ()
                for block, loss in zip(own, losses, strict=True):
                    link = names[past.sources[block]], names[place], int(past.lags[block])
                    strengths[link] = strengths.get(link, 0.0) + float(loss)
        return Links(strengths, tuple(sorted(unsure)))
