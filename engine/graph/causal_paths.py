"""Directed paths from a treatment to an outcome, and whether the effect along some of them is identified."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import groupby, islice, pairwise

from ..errors import InputError
from .dag import Edge, Graph, as_edges

#: The variables on a path, from the treatment to the outcome.
CausalPath = tuple[str, ...]

MOST_PATHS = 2_000


def path_text(path: Sequence[str]) -> str:
    return " → ".join(path)


class CausalPaths:
    def __init__(self, graph: Graph, treatment: str, outcome: str) -> None:
        self.graph, self.treatment, self.outcome = graph, treatment, outcome
        on_paths = graph.descendants(treatment) & (graph.ancestors(outcome) | {outcome})
        #: The variables after the treatment, causes first.
        self.nodes = graph.ordered(on_paths)
        self.edges = [edge for edge in graph.edges if edge[0] in on_paths | {treatment} and edge[1] in on_paths]

    @cached_property
    def _onward_counts(self) -> Counter[str]:
        counts = Counter({self.outcome: 1})
        for name in reversed([self.treatment, *self.nodes[:-1]]):
            counts[name] = sum(counts[child] for child in self.graph.children(name))
        return counts

    @property
    def count(self) -> int:
        return self._onward_counts[self.treatment]

    def shortest_first(self, edges: Iterable[Edge] | None = None) -> Iterator[CausalPath]:
        """All paths, or those made wholly of these edges."""
        children, lengths = defaultdict(list), defaultdict(set, {self.outcome: {0}})
        for cause, effect in sorted(self.edges if edges is None else set(edges)):
            children[cause].append(effect)
        for name in reversed([self.treatment, *self.nodes[:-1]]):
            lengths[name] = {1 + length for child in children[name] for length in lengths[child]}
        for length in sorted(lengths[self.treatment]):
            # Only steps from which the outcome is at just the right distance, so no walk is wasted.
            begun: list[CausalPath] = [(self.treatment,)]
            while begun:
                if len(path := begun.pop()) > length:
                    yield path
                begun += [(*path, one) for one in children[path[-1]][::-1] if length - len(path) in lengths[one]]

    def count_through(self, child: str) -> int:
        """Of the paths that leave the treatment for this child."""
        return self._onward_counts[child]

    def edges_through(self, child: str) -> tuple[Edge, ...]:
        onward = self.graph.descendants(child) | {child}
        return tuple(edge for edge in self.edges if edge == (self.treatment, child) or edge[0] in onward)

    def has(self, path: CausalPath) -> bool:
        return (*path[:1], *path[-1:]) == (self.treatment, self.outcome) and set(pairwise(path)) <= set(self.edges)

    def chosen(self, paths: Iterable[Sequence[str]], edges: Iterable[Edge]) -> frozenset[CausalPath]:
        """These paths, and those made wholly of these edges."""
        ends = f"from “{self.treatment}” to “{self.outcome}”"
        listed = set()
        for path in paths:
            if isinstance(path, str):
                raise InputError(f"A path is a list of names {ends}, not the text {path!r}.")
            listed.add(names := tuple(map(str, path)))
            if not self.has(names):
                raise InputError(f"{path_text(names)} is not a path of the graph {ends}.")
        wanted = as_edges(edges)
        if strays := sorted(set(wanted) - set(self.edges)):
            raise InputError(f"{path_text(strays[0])} is not an edge on a path {ends}.")
        listed.update(islice(self.shortest_first(wanted), MOST_PATHS + 1))
        if len(listed) > MOST_PATHS:
            raise InputError(f"This choice holds more than {MOST_PATHS:,} paths. Choose fewer edges.")
        if not listed:
            raise InputError(f"Choose at least one whole path {ends}.")
        return frozenset(listed)

    def witness(self, chosen: Collection[CausalPath]) -> str | None:
        """A variable at which a chosen and an unchosen path part, having come the same way (Avin et al. 2005)."""
        through = Counter(path[:length] for path in chosen for length in range(2, len(path)))
        split = [start for start, count in through.items() if count < self._onward_counts[start[-1]]]
        return max(split, key=lambda start: (len(start), start))[-1] if split else None

    def tied_children(self, chosen: Collection[CausalPath], covariates: Collection[str]) -> frozenset[str]:
        """Children of the treatment that hidden causes tie together, some chosen and some not (Shpitser 2013)."""
        entered = {path[1] for path in chosen}
        split = (
            children for children in self._districts(covariates).values() if children & entered and children - entered
        )
        return next(split, frozenset())

    def _districts(self, covariates: Collection[str]) -> dict[str, frozenset[str]]:
        """For each variable after the treatment, the treatment's children that hidden causes tie it to, if any."""
        members = {*self.nodes, *covariates} - {self.treatment}
        children = frozenset(self.graph.children(self.treatment)).intersection(self.nodes)
        return {name: children & self.graph.district(name, members) for name in self.nodes}

    def blocks(self, covariates: Collection[str]) -> list[tuple[frozenset[str], list[str]]]:
        """The variables in order, in runs that each answer to the same children of the treatment."""
        districts, children = self._districts(covariates), frozenset[str]()
        followed = {name: (children := districts[name] or children) for name in self.nodes}
        return [(key, list(run)) for key, run in groupby(self.nodes, followed.__getitem__)]
