"""From edges with tails, heads and circles to one DAG that knows which of its edges are unsure."""

from collections.abc import Collection, Sequence

import networkx as nx

from ..dag import Edge, Graph
from .written import CIRCLE, HEAD, TAIL, WrittenEdge, refusal


def as_graph(nodes: Sequence[str], written: Sequence[WrittenEdge], ancestral: bool) -> Graph:
    """In an `ancestral` graph, an edge that could stand for a hidden common cause is unsure too."""
    directed, undirected, confounded, unsure = [], [], [], []
    for edge in written:
        pair = (edge.second, edge.first) if edge.marks[0] == HEAD else (edge.first, edge.second)
        if edge.first == edge.second:
            raise refusal(edge.line, f"“{edge.first}” has an edge to itself.")
        if edge.marks == (HEAD, HEAD):
            confounded.append(pair)
        elif HEAD in edge.marks:
            directed.append(pair)
            unsure += [pair] * (edge.dashed or CIRCLE in edge.marks)
        elif ancestral and TAIL in edge.marks:
            raise refusal(
                edge.line,
                f"in an ancestral graph, the edge between “{edge.first}” and “{edge.second}” allows that rows were "
                "selected on an effect of both. Elsewise cannot correct for selection.",
            )
        else:
            undirected.append(pair)
    graph = Graph(directed, confounded, nodes)
    skeleton = nx.Graph([*directed, *undirected])
    skeleton.add_edges_from(confounded, hidden=True)
    if ancestral:
        circled = set(unsure)
        unsure += [edge for edge in graph.edges if not _visible(edge, graph, circled, skeleton)]
    stated = set(map(frozenset, directed))
    pointed = _pointed(graph, [pair for pair in undirected if frozenset(pair) not in stated], skeleton)
    return Graph([*directed, *pointed], confounded, nodes, (*unsure, *undirected))


def _visible(edge: Edge, graph: Graph, circled: Collection[Edge], skeleton: nx.Graph) -> bool:
    """Whether the edge is free of hidden common causes (Zhang 2008).

    It is if something not adjacent to the effect points at the cause, directly or through colliders that are all
    parents of the effect.
    """
    cause, effect = edge
    parents = {name for name in graph.parents(effect) if (name, effect) not in circled}
    colliders, reached = [cause], {cause}
    for collider in colliders:
        spouses = {name for name in skeleton[collider] if skeleton.edges[collider, name].get("hidden")}
        if spouses.union(graph.parents(collider)).difference(skeleton[effect], [effect]):
            return True
        colliders += (spouses & parents) - reached
        reached |= spouses
    return False


def _pointed(graph: Graph, undirected: list[Edge], skeleton: nx.Graph) -> list[Edge]:
    """Directions that close no cycle and, where that is possible, make no new collider (Dor and Tarsi 1992).

    Each step takes away a node that can come last. Among those, it prefers the order in which the edges were written.
    """
    left, loose, pointed = nx.DiGraph(graph.edges), nx.DiGraph(undirected), list[Edge]()
    left.add_nodes_from(graph.nodes)
    loose.add_nodes_from(graph.nodes)

    def makes_no_collider(name: str) -> bool:
        neighbours = set(nx.all_neighbors(loose, name))
        causes = neighbours.union(left.predecessors(name))
        return all(causes.difference(skeleton[other]) == {other} for other in neighbours)

    for _ in graph.nodes if undirected else ():
        sinks = sorted((name for name in left if not left.succ[name]), key=lambda name: len(loose.succ[name]))
        last = next(filter(makes_no_collider, sinks), sinks[0])
        pointed += [(other, last) for other in nx.all_neighbors(loose, last)]
        left.remove_node(last)
        loose.remove_node(last)
    return pointed
