"""A graph as the user works on it, and the edits that keep its parts consistent."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import networkx as nx

from ..errors import InputError
from .dag import Edge, Graph

Point = tuple[float, float]


@dataclass(frozen=True)
class Diagram:
    """`unsure` joins the graph's own, and the two are then equal. A node without a position is placed for you."""

    graph: Graph = field(default_factory=Graph)
    unsure: tuple[Edge, ...] = ()
    positions: Mapping[str, Point] = field(default_factory=dict)

    def __post_init__(self) -> None:
        placed = {name: self.positions[name] for name in self.graph.nodes if name in self.positions}
        object.__setattr__(self, "graph", replace(self.graph, unsure=(*self.graph.unsure, *self.unsure)))
        object.__setattr__(self, "unsure", self.graph.unsure)
        object.__setattr__(self, "positions", placed)

    def with_edge(self, cause: str, effect: str, unsure: bool = False) -> "Diagram":
        """Drawing an edge that is already there settles its direction; drawing its opposite reverses it."""
        if cause == effect:
            raise InputError(f"“{cause}” cannot cause itself.")
        others = [edge for edge in self.graph.edges if set(edge) != {cause, effect}]
        directed = nx.DiGraph(others)
        directed.add_nodes_from([cause, effect])
        if nx.has_path(directed, effect, cause):
            cycle = " → ".join([cause, *nx.shortest_path(directed, effect, cause)])
            raise InputError(
                f"{cause} → {effect} would close the cycle {cycle}. Delete or reverse one of its edges first."
            )
        doubted = [edge for edge in self.unsure if set(edge) != {cause, effect}] + [(cause, effect)] * unsure
        known = self.graph.knowledge
        graph = replace(
            self.graph,
            edges=[*others, (cause, effect)],
            unsure=tuple(doubted),
            found=[edge for edge in self.graph.found if set(edge) != {cause, effect}],
            knowledge=replace(
                known,
                forbidden=[edge for edge in known.forbidden if edge != (cause, effect)],
                before=[pair for pair in known.before if pair != (effect, cause)],
            ),
        )
        return Diagram(graph, positions=self.positions)

    def without_edge(self, cause: str, effect: str) -> "Diagram":
        """Where a missing edge could pass for one that the search missed, the deletion is recorded as knowledge."""
        graph, known, both = self.graph.without_edges([(cause, effect)]), self.graph.knowledge, {cause, effect}
        if graph != self.graph and both.issubset(graph.searched):
            required = [edge for edge in known.required if set(edge) != both]
            known = replace(known, required=required, forbidden=[*known.forbidden, (cause, effect), (effect, cause)])
        return replace(self, graph=replace(graph, knowledge=known))

    def with_lags(self, cause: str, effect: str, lags: Iterable[int]) -> "Diagram":
        """The steps of time that one takes to reach the other, with 0 for the same step. None removes the edge."""
        lags, diagram = set(lags), self
        if (0 in lags) != ((cause, effect) in self.graph.edges):
            diagram = self.with_edge(cause, effect) if 0 in lags else self.without_edge(cause, effect)
        others = [link for link in diagram.graph.lagged if link[:2] != (cause, effect)]
        graph = replace(diagram.graph, lagged=[*others, *((cause, effect, lag) for lag in lags - {0})])
        return Diagram(graph, positions=self.positions)

    def with_hidden_causes(self, pairs: Iterable[Edge]) -> "Diagram":
        return replace(self, graph=replace(self.graph, confounded=[*self.graph.confounded, *pairs]))

    def without_hidden_cause(self, first: str, second: str) -> "Diagram":
        kept, suspected = (
            [pair for pair in pairs if set(pair) != {first, second}]
            for pairs in (self.graph.confounded, self.graph.possibly_confounded)
        )
        return replace(self, graph=replace(self.graph, confounded=kept, possibly_confounded=suspected))

    def with_nodes(self, names: Iterable[str]) -> "Diagram":
        return replace(self, graph=replace(self.graph, nodes=[*self.graph.nodes, *names]))

    def without_node(self, name: str) -> "Diagram":
        return replace(self, graph=self.graph.subgraph(set(self.graph.nodes) - {name}))

    def moved(self, name: str, to: Point) -> "Diagram":
        return replace(self, positions={**self.positions, name: to})


def study_graph(treatment: str, outcome: str, confounders: Sequence[str] = (), mediators: Sequence[str] = ()) -> Graph:
    """The usual graph of a study: confounders cause the rest; the treatment acts directly and through mediators."""
    names = [treatment, outcome, *confounders, *mediators]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"“{twice[0]}” has two roles. Give it one.")
    return Graph(
        [
            *((confounder, later) for confounder in confounders for later in (treatment, *mediators, outcome)),
            *((treatment, later) for later in (*mediators, outcome)),
            *((mediator, outcome) for mediator in mediators),
        ]
    )
