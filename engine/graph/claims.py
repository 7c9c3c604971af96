"""The conditional independences that a graph implies, one or two for each pair that it leaves unlinked."""

from dataclasses import dataclass
from itertools import combinations

import networkx as nx

from .dag import Graph


@dataclass(frozen=True)
class IndependenceClaim:
    """`other` tells nothing about `subject` once `given` is known. `other` is no descendant of `subject`."""

    subject: str
    other: str
    given: tuple[str, ...]
    #: Of series: their earlier values count too, and the subject's own past, trend and season are held fixed.
    over_time: bool = False


class Claims:
    """By the ordered local Markov property (Richardson 2003). Without hidden causes, the parents are given."""

    def __init__(self, graph: Graph) -> None:
        self._nodes = graph.nodes
        self._parents = {name: graph.parents(name) for name in graph.order}
        self._lineage: dict[str, set[str]] = {}
        for name, parents in self._parents.items():
            self._lineage[name] = {name}.union(*(self._lineage[parent] for parent in parents))
        self._hidden = nx.Graph(list(graph.confounded))

    def about(self, first: str, second: str) -> list[IndependenceClaim]:
        """None if no set of variables separates the two; two if either could come first and that changes `given`."""
        claims: dict[tuple[str, ...], IndependenceClaim] = {}
        for subject, other in ((first, second), (second, first)):
            if subject not in self._lineage[other]:
                blanket = self._blanket(subject, self._lineage[subject] | self._lineage[other])
                if other in blanket:
                    return []
                claims.setdefault(blanket, IndependenceClaim(subject, other, blanket))
        return list(claims.values())

    def all(self) -> list[IndependenceClaim]:
        return [claim for pair in combinations(self._nodes, 2) for claim in self.about(*pair)]

    def _blanket(self, subject: str, within: set[str]) -> tuple[str, ...]:
        if subject not in self._hidden:
            return self._parents[subject]
        district = nx.node_connected_component(self._hidden.subgraph(within), subject)
        return tuple(sorted(district.union(*map(self._parents.__getitem__, district)) - {subject}))
