"""What a graph leaves open, the questions that would close it, and the graph once one is answered."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, combinations, islice, product
from typing import Literal

import networkx as nx

from ..errors import InputError
from .dag import Graph
from .edges import Edge
from .pointing import pointed

_MOST_TRIED = 2_048


@dataclass(frozen=True)
class OpenQuestion:
    """Something that the data cannot tell, and a person may know."""

    #: Which of the `pair` was fixed first, or whether the two share a hidden cause.
    kind: Literal["order", "hidden cause"]
    pair: Edge

    @property
    def text(self) -> str:
        first, second = self.pair
        if self.kind == "order":
            return f"Which was fixed first: {first} or {second}?"
        return f"Does anything that is not in the table affect both {first} and {second}?"

    @property
    def options(self) -> tuple[str, str]:
        return self.pair if self.kind == "order" else ("yes", "no")


def answered(graph: Graph, question: OpenQuestion, answer: str | None) -> Graph:
    """The graph once a question about it has been answered.

    Args:
        graph: The graph that the question was asked about.
        question: An estimate's `doubt.question`.
        answer: One of the question's `options`, or None for "I don't know", after which it is not asked again.

    Returns:
        A new graph that records the answer. Unsure edges that go against it are turned round.
    """
    graph.require(question.pair)
    if answer is None:
        return replace(graph, skipped=[*graph.skipped, question.pair])
    if answer not in question.options:
        raise InputError(f"The answer is {question.options[0]!r}, {question.options[1]!r} or None, not {answer!r}.")
    if question.kind == "hidden cause":
        others = [pair for pair in graph.possibly_confounded if set(pair) != set(question.pair)]
        return replace(
            graph, possibly_confounded=others, confounded=[*graph.confounded, *[question.pair] * (answer == "yes")]
        )
    first, second = question.pair if answer == question.pair[0] else question.pair[::-1]
    if Leeway(graph).precedes(second, first):
        raise InputError(f"The graph already has “{second}” before “{first}”. Change that on the graph itself.")
    told = replace(graph, knowledge=replace(graph.knowledge, before=[*graph.knowledge.before, (first, second)]))
    leeway = Leeway(told)
    edges = graph.edges
    if second in graph.ancestors(first):
        edges = [edge[::-1] if edge == (second, first) else edge for edge in edges]
        # Only a search or an imported pattern rules out new colliders. The form's other edges can stay as they are.
        from_form = graph.searched and not graph.found
        if not (from_form and nx.is_directed_acyclic_graph(nx.DiGraph([*edges, *told.knowledge.before]))):
            edges = leeway.turned([(first, second)])
    return replace(told, edges=edges, unsure=leeway.open_edges)


class Leeway:
    """The ways in which a graph's unsure edges can point, given its sure edges and what the user knows."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self._after: dict[str, set[str]] = {}

    @cached_property
    def _fixed(self) -> nx.DiGraph:
        """Knowledge gives way to an edge that the user has since drawn against it."""
        graph, unsure, allows = self.graph, set(self.graph.unsure), self.graph.knowledge.allows
        fixed = nx.DiGraph(edge for edge in graph.edges if edge not in unsure or allows(*edge) > allows(*edge[::-1]))
        fixed.add_nodes_from(graph.nodes)
        told = graph.knowledge.precedences()
        if nx.is_directed_acyclic_graph(both := nx.compose(fixed, nx.DiGraph(told))):
            return both
        for first, second in told:
            if not nx.has_path(fixed, second, first):
                fixed.add_edge(first, second)
        return fixed

    def after(self, name: str) -> set[str]:
        """The variables that surely come after this one."""
        if name not in self._after:
            self._after[name] = nx.descendants(self._fixed, name)
        return self._after[name]

    def precedes(self, first: str, second: str) -> bool:
        return second in self.after(first)

    def is_open(self, first: str, second: str) -> bool:
        return not (self.precedes(first, second) or self.precedes(second, first))

    @cached_property
    def open_edges(self) -> tuple[Edge, ...]:
        return tuple(edge for edge in self.graph.unsure if self.is_open(*edge))

    def is_possible(self, order: Collection[Edge]) -> bool:
        """Whether the first of every pair can come before the second."""
        names = set(chain(*order))
        later = {name: self.after(name) & names | {b for a, b in order if a == name} for name in names}
        while last := {name for name, others in later.items() if not others}:
            later = {name: others - last for name, others in later.items() if name not in last}
        return not later

    def orders(self, names: Collection[str]) -> Iterator[tuple[Edge, ...]]:
        """Ways to point the open edges that touch these variables: as drawn, the two extremes, then by fewest turns."""
        edges = [edge for edge in self.open_edges if edge[0] in names or edge[1] in names]
        extremes = (tuple(edge for edge in edges if edge[end] in names) for end in (0, 1))
        by_turns = chain.from_iterable(combinations(edges, count) for count in range(1, len(edges) + 1))
        for turned in dict.fromkeys(chain([()], extremes, islice(by_turns, _MOST_TRIED))):
            order = tuple(edge[::-1] if edge in turned else edge for edge in edges)
            if self.is_possible(order):
                yield order

    def turned(self, order: Collection[Edge]) -> list[Edge]:
        """All edges, once those among these pairs point that way and the unsure ones around them follow suit."""
        graph, settled = self.graph, set(map(frozenset, order))
        unsure = nx.Graph(graph.unsure)
        near = set().union(*(nx.node_connected_component(unsure, name) for name in chain(*order) if name in unsure))
        skeleton = nx.Graph(graph.edges)
        stated = [pair for pair in order if skeleton.has_edge(*pair)]
        rest = [edge for edge in graph.edges if frozenset(edge) not in settled]
        # Far edges stay as they are, unless that would close a cycle.
        for loose in ([edge for edge in graph.unsure if edge[0] in near], graph.unsure):
            free = [edge for edge in loose if frozenset(edge) not in settled and not self._fixed.has_edge(*edge)]
            kept = sorted(set(rest) - set(free))
            fixed = [*self._fixed.edges, *order, *kept]
            if nx.is_directed_acyclic_graph(nx.DiGraph(fixed)):
                break
        return [*stated, *kept, *pointed(graph.nodes, fixed, free, skeleton)]

    def rival(self, order: Collection[Edge]) -> Graph:
        graph = self.graph
        agrees = nx.is_directed_acyclic_graph(nx.DiGraph([*graph.edges, *order]))
        edges = graph.edges if agrees else self.turned(order)
        return Graph(edges, graph.confounded, graph.nodes)

    def bears_on(self, names: set[str]) -> bool:
        """Whether anything is open about these variables or their causes."""
        graph = self.graph
        doubted = set(graph.searched).union(*self.open_edges, *graph.possibly_confounded)
        return bool(doubted) and not doubted.isdisjoint(names | graph.ancestors(names))

    def may_reach(self, causes: Collection[str], effect: str) -> bool:
        """Whether some way to point the open edges could make a path from one of these to the effect."""
        if not self.graph.ancestors(effect).isdisjoint(causes):
            return True
        both_ways = nx.DiGraph([*self.graph.edges, *(edge[::-1] for edge in self.open_edges)])
        starts = [name for name in causes if not self.precedes(effect, name)]
        return effect in both_ways and not nx.ancestors(both_ways, effect).isdisjoint(starts)

    def may_have_missed(self, causes: Iterable[str], effect: str) -> bool:
        """Whether one edge too weak for the search could complete a path from one of these to the effect."""
        graph, searched = self.graph, set(self.graph.searched)
        starts = [name for name in causes if not self.precedes(effect, name)]
        ends = (graph.ancestors(effect) | {effect}) & searched
        return any(
            graph.knowledge.allows(start, end) and not self.precedes(end, start)
            for start, end in product((graph.descendants(starts) | set(starts)) & searched, ends)
        )

    def unlinked_after(self, names: Collection[str]) -> set[str]:
        """The searched variables that are said to come after one of these, though no path was found to them."""
        graph = self.graph
        later = set().union(*map(self.after, names)) if graph.searched else set()
        return later.intersection(graph.searched) - graph.descendants(names) - graph.ancestors(names)

    def is_earlier(self, name: str, others: Iterable[str]) -> bool:
        """Whether none of the others can cause it."""
        return name in self.graph.knowledge.no_cause or all(self.precedes(name, other) for other in others)
