"""From edges with tails, heads and circles to one DAG that knows which of its edges are unsure."""

from collections.abc import Collection, Sequence

import networkx as nx

from ..dag import Edge, Graph
from ..pointing import pointed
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
    loose = [pair for pair in undirected if frozenset(pair) not in stated]
    return Graph(
        [*directed, *pointed(graph.nodes, graph.edges, loose, skeleton)], confounded, nodes, (*unsure, *undirected)
    )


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
