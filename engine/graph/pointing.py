"""Giving directions to edges that have none."""

from collections.abc import Iterable, Sequence

import networkx as nx

from .edges import Edge


def pointed(nodes: Sequence[str], fixed: Iterable[Edge], undirected: Sequence[Edge], skeleton: nx.Graph) -> list[Edge]:
    """Directions that close no cycle and, where that is possible, make no new collider (Dor and Tarsi 1992).

    Each step takes away a node that can come last. Among those, it prefers the order in which the edges were written.
    A `fixed` pair that is not in the skeleton only says which of the two comes first.
    """
    left, loose, edges = nx.DiGraph(list(fixed)), nx.DiGraph(undirected), list[Edge]()
    left.add_nodes_from(nodes)
    loose.add_nodes_from(nodes)

    def makes_no_collider(name: str) -> bool:
        neighbours = set(nx.all_neighbors(loose, name))
        causes = neighbours.union(cause for cause in left.predecessors(name) if skeleton.has_edge(cause, name))
        return all(causes.difference(skeleton[other]) == {other} for other in neighbours)

    for _ in nodes if undirected else ():
        sinks = sorted((name for name in left if not left.succ[name]), key=lambda name: len(loose.succ[name]))
        last = next(filter(makes_no_collider, sinks), sinks[0])
        edges += [(other, last) for other in nx.all_neighbors(loose, last)]
        left.remove_node(last)
        loose.remove_node(last)
    return edges
