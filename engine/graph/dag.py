"""The causal graph: a frozen value over networkx."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import networkx as nx

from ..errors import InputError

Edge = tuple[str, str]
Names = str | Iterable[str]


def name_set(names: Names) -> set[str]:
    return {str(name) for name in names} if isinstance(names, Iterable) and not isinstance(names, str) else {str(names)}


def as_edges(pairs: Iterable[Edge]) -> tuple[Edge, ...]:
    """Pairs of names, sorted and without repeats."""
    edges = set()
    for pair in pairs:
        if not isinstance(pair, tuple | list) or len(pair) != 2:
            raise InputError(f"An edge is a pair of names such as ('cause', 'effect'), not {pair!r}.")
        edges.add((str(pair[0]), str(pair[1])))
    return tuple(sorted(edges))


@dataclass(frozen=True)
class Graph:
    """Directed `edges` without a cycle, and `confounded` pairs that share a hidden cause.

    Args:
        edges: Pairs of a cause and its effect.
        confounded: Pairs with a hidden common cause, in either order.
        nodes: Variables; only those without an edge need naming.
        unsure: Those of `edges` whose direction is not known, in either order. Other pairs are dropped.

    All four are stored as sorted tuples.
    """

    edges: Sequence[Edge] = ()
    confounded: Sequence[Edge] = ()
    nodes: Sequence[str] = ()
    unsure: tuple[Edge, ...] = ()

    def __post_init__(self) -> None:
        edges = as_edges(self.edges)
        confounded = as_edges((min(pair), max(pair)) for pair in as_edges(self.confounded))
        nodes = name_set(self.nodes).union(*edges, *confounded)
        doubted = set(map(frozenset, as_edges(self.unsure)))
        object.__setattr__(self, "edges", edges)
        object.__setattr__(self, "unsure", tuple(edge for edge in edges if frozenset(edge) in doubted))
        object.__setattr__(self, "confounded", confounded)
        object.__setattr__(self, "nodes", tuple(sorted(nodes)))
        for first, second in confounded:
            if first == second:
                raise InputError(f"“{first}” cannot share a hidden cause with itself.")
        if not nx.is_directed_acyclic_graph(self._directed):
            cycle = [cause for cause, _ in nx.find_cycle(self._directed)]
            raise InputError(
                f"The graph has a cycle: {' → '.join([*cycle, cycle[0]])}. Remove or reverse one of these edges."
            )

    @classmethod
    def unchecked(cls, edges: tuple[Edge, ...], nodes: tuple[str, ...]) -> "Graph":
        """For sorted tuples known to hold no cycle. Checking all 29,281 graphs of five nodes would take seconds."""
        graph = object.__new__(cls)
        graph.__dict__.update(edges=edges, confounded=(), nodes=nodes, unsure=())
        return graph

    @cached_property
    def _directed(self) -> nx.DiGraph:
        directed = nx.DiGraph()
        directed.add_nodes_from(self.nodes)
        directed.add_edges_from(self.edges)
        return directed

    @cached_property
    def _with_hidden_causes(self) -> nx.DiGraph:
        full = self._directed.copy()
        full.add_edges_from((pair, name) for pair in self.confounded for name in pair)
        return full

    @cached_property
    def order(self) -> tuple[str, ...]:
        """Every node, causes before their effects."""
        return tuple(nx.lexicographical_topological_sort(self._directed))

    def require(self, names: Names) -> set[str]:
        """These names as a set, refusing any that is not in the graph."""
        wanted = name_set(names)
        if absent := sorted(name for name in wanted if name not in self._directed):
            raise InputError(f"“{absent[0]}” is not in the graph. Add it, with its causes and effects.")
        return wanted

    def parents(self, name: str) -> tuple[str, ...]:
        return tuple(self._directed.predecessors(*self.require(name)))

    def children(self, name: str) -> tuple[str, ...]:
        return tuple(self._directed.successors(*self.require(name)))

    def ancestors(self, names: Names) -> set[str]:
        """Nodes with a directed path to any of these. A node is not its own ancestor."""
        return set().union(*(nx.ancestors(self._directed, name) for name in self.require(names)))

    def descendants(self, names: Names) -> set[str]:
        """Nodes with a directed path from any of these. A node is not its own descendant."""
        return set().union(*(nx.descendants(self._directed, name) for name in self.require(names)))

    def separated(self, first: Names, second: Names, given: Names = ()) -> bool:
        """Whether `given` blocks every path between the two sets, paths through hidden causes included."""
        return nx.is_d_separator(self._with_hidden_causes, *map(self.require, (first, second, given)))

    def without_edges(self, edges: Iterable[Edge]) -> "Graph":
        return replace(self, edges=as_edges(set(self.edges) - set(edges)))

    def intervened(self, names: Names) -> "Graph":
        """The graph once these are set from outside: nothing points into them, hidden or not."""
        cut = self.require(names)
        return replace(
            self,
            edges=[edge for edge in self.edges if edge[1] not in cut],
            confounded=[pair for pair in self.confounded if cut.isdisjoint(pair)],
        )

    def subgraph(self, names: Names) -> "Graph":
        kept = self.require(names)
        return replace(
            self,
            edges=[edge for edge in self.edges if kept.issuperset(edge)],
            confounded=[pair for pair in self.confounded if kept.issuperset(pair)],
            nodes=sorted(kept),
        )
