"""The causal graph: a frozen value over networkx."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import networkx as nx

from ..errors import InputError
from .edges import Edge, Link, Names, as_edges, as_lagged, as_pairs, name_set, without_cycle
from .knowledge import Knowledge

_NOTHING_KNOWN = Knowledge()


@dataclass(frozen=True)
class Graph:
    """Directed `edges` without a cycle, and `confounded` pairs that share a hidden cause.

    A graph that you draw is taken as given. One from `discover` also says what the data left open, and every answer
    allows for that.

    Args:
        edges: Pairs of a cause and its effect.
        confounded: Pairs with a hidden common cause, in either order.
        nodes: Variables; only those without an edge need naming.
        unsure: Those of `edges` whose direction is not known, in either order. Other pairs are dropped.
        found: Those of `edges` that came from the data. The others are asserted.
        searched: The variables that a search went over. A missing edge between two of them is not a known zero,
            unless `knowledge` rules it out.
        possibly_confounded: Pairs that the data suggest share a hidden cause.
        knowledge: What the user has said, which no rival graph may go against.
        skipped: Pairs about which the user was asked and did not know.
        lagged: With a time role, edges that take time, as (cause, effect, lag). They may form feedback loops. One of
            `edges` acts within the step and, unless it was `found`, at any later one.

    Names and pairs are stored as sorted tuples.
    """

    edges: Sequence[Edge] = ()
    confounded: Sequence[Edge] = ()
    nodes: Sequence[str] = ()
    unsure: tuple[Edge, ...] = ()
    found: Sequence[Edge] = ()
    searched: Sequence[str] = ()
    possibly_confounded: Sequence[Edge] = ()
    knowledge: Knowledge = field(default_factory=Knowledge)
    skipped: Sequence[Edge] = ()
    lagged: Sequence[Link] = ()

    def __post_init__(self) -> None:
        edges, confounded = as_edges(self.edges), as_pairs(self.confounded)
        lagged = as_lagged(self.lagged)
        nodes = name_set(self.nodes).union(*edges, *confounded, *(link[:2] for link in lagged))

        def own_edges(pairs: Iterable[Edge]) -> tuple[Edge, ...]:
            wanted = set(map(frozenset, as_edges(pairs)))
            return tuple(edge for edge in edges if frozenset(edge) in wanted)

        def own_pairs(pairs: Iterable[Edge]) -> tuple[Edge, ...]:
            return tuple(pair for pair in as_pairs(pairs) if nodes.issuperset(pair))

        self.__dict__.update(
            edges=edges,
            confounded=confounded,
            nodes=tuple(sorted(nodes)),
            unsure=own_edges(self.unsure),
            found=own_edges(self.found),
            searched=tuple(sorted(nodes & name_set(self.searched))),
            possibly_confounded=tuple(pair for pair in own_pairs(self.possibly_confounded) if pair not in confounded),
            knowledge=self.knowledge if self.knowledge.names <= nodes else self.knowledge.about(nodes),
            skipped=own_pairs(self.skipped),
            lagged=lagged,
        )
        for first, second in (*confounded, *self.possibly_confounded):
            if first == second:
                raise InputError(f"“{first}” cannot share a hidden cause with itself.")
        without_cycle(self._directed)

    @classmethod
    def unchecked(cls, edges: tuple[Edge, ...], nodes: tuple[str, ...]) -> "Graph":
        """For sorted tuples known to hold no cycle. Checking all 29,281 graphs of five nodes would take seconds."""
        graph = object.__new__(cls)
        graph.__dict__.update(edges=edges, nodes=nodes, knowledge=_NOTHING_KNOWN)
        return graph

    @property
    def has_doubt(self) -> bool:
        return bool(self.unsure or self.searched or self.possibly_confounded)

    def as_given(self) -> "Graph":
        """The same arrows, as if the user had drawn them all."""
        return Graph(self.edges, self.confounded, self.nodes, lagged=self.lagged)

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
    def _ties(self) -> nx.Graph:
        return nx.Graph(self.confounded)

    @cached_property
    def order(self) -> tuple[str, ...]:
        """Every node, causes before their effects."""
        return tuple(nx.lexicographical_topological_sort(self._directed))

    def ordered(self, names: Container[str]) -> list[str]:
        return [name for name in self.order if name in names]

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

    @cached_property
    def arrows(self) -> tuple[Edge, ...]:
        """Every pair of a cause and its effect, at whatever lag."""
        return as_edges([*self.edges, *(link[:2] for link in self.lagged)])

    def lags(self, cause: str, effect: str) -> tuple[int, ...]:
        """Those at which one acts on the other, with 0 for the same step."""
        later = tuple(link[2] for link in self.lagged if link[:2] == (cause, effect))
        return (0, *later) if self._directed.has_edge(cause, effect) else later

    def reached_in_time(self, name: str) -> set[str]:
        """The other nodes that this one affects, at once or later."""
        self.require(name)
        return nx.descendants(nx.compose(self._directed, nx.DiGraph(self.arrows)), name)

    def district(self, name: str, within: Iterable[str]) -> set[str]:
        """The variable, and those that a chain of hidden causes ties it to without leaving these."""
        if name not in self._ties:
            return {name}
        return nx.node_connected_component(self._ties.subgraph({name, *within}), name)

    def blanket(self, name: str, within: Iterable[str]) -> tuple[str, ...]:
        """The rest of its district, and the parents of all of that (Tian and Pearl 2002)."""
        district = self.district(name, within)
        return tuple(sorted(district.union(*map(self._directed.predecessors, district)) - {name}))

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
            possibly_confounded=[pair for pair in self.possibly_confounded if cut.isdisjoint(pair)],
        )

    def subgraph(self, names: Names) -> "Graph":
        kept = self.require(names)
        return replace(
            self,
            edges=[edge for edge in self.edges if kept.issuperset(edge)],
            confounded=[pair for pair in self.confounded if kept.issuperset(pair)],
            nodes=sorted(kept),
            lagged=[link for link in self.lagged if kept.issuperset(link[:2])],
        )
