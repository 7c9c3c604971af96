"""The conditional independences that a graph implies, one or two for each pair that it leaves unlinked."""

from dataclasses import dataclass
from itertools import combinations

from .dag import Graph


@dataclass(frozen=True)
class IndependenceClaim:
    """`other` tells nothing about `subject` once `given` is known. `other` is no descendant of `subject`."""

    subject: str
    other: str
    given: tuple[str, ...]
    #: Of series: their earlier values count too, and the subject's own past, trend and season are held fixed.
    over_time: bool = False


class ImpliedClaims:
    """By the ordered local Markov property (Richardson 2003). Without hidden causes, the parents are given."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._lineage: dict[str, set[str]] = {}
        for name in graph.order:
            self._lineage[name] = {name}.union(*(self._lineage[parent] for parent in graph.parents(name)))

    def about(self, first: str, second: str) -> list[IndependenceClaim]:
        """None if no set of variables separates the two; two if either could come first and that changes `given`."""
        claims: dict[tuple[str, ...], IndependenceClaim] = {}
        for subject, other in ((first, second), (second, first)):
            if subject not in self._lineage[other]:
                blanket = self._graph.blanket(subject, self._lineage[subject] | self._lineage[other])
                if other in blanket:
                    return []
                claims.setdefault(blanket, IndependenceClaim(subject, other, blanket))
        return list(claims.values())

    def all(self) -> list[IndependenceClaim]:
        return [claim for pair in combinations(self._graph.nodes, 2) for claim in self.about(*pair)]
