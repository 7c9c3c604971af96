"""A graph as text that `read_graph` and other programs can read."""

import html
import re
from collections.abc import Collection, Mapping

from ..dag import Edge, Graph
from ..diagram import Point
from .lines import UNSURE_ARROW
from .remark import remark
from .written import in_quotes

_PIXELS_PER_DAGITTY_UNIT = 100


def to_dagitty(
    graph: Graph,
    unsure: Collection[Edge] = (),
    positions: Mapping[str, Point] | None = None,
    *,
    treatment: str | None = None,
    outcome: str | None = None,
) -> str:
    """Write a graph for dagitty.net and its R package.

    Args:
        graph: The graph.
        unsure: Edges to mark as unsure, besides the graph's own.
        positions: The centres of nodes, in pixels.
        treatment, outcome: The variables to mark as exposure and outcome.

    Returns:
        Text that opens with `dag {`.
    """

    def node(name: str) -> str:
        attributes = _roles(name, treatment, outcome) + ['searched="true"'] * (name in graph.searched)
        if positions and name in positions:
            x, y = (pixels / _PIXELS_PER_DAGITTY_UNIT for pixels in positions[name])
            attributes.append(f'pos="{x:.3f},{y:.3f}"')
        return _statement(in_quotes(name), attributes)

    hidden = [f"{in_quotes(first)} <-> {in_quotes(second)}" for first, second in graph.confounded]
    return _braced("dag", [*map(node, graph.order), *_edge_lines(graph, unsure), *hidden])


def to_dot(
    graph: Graph, unsure: Collection[Edge] = (), *, treatment: str | None = None, outcome: str | None = None
) -> str:
    """Write a graph for Graphviz.

    Args:
        graph: The graph.
        unsure: Edges to draw dashed, besides the graph's own unsure ones.
        treatment, outcome: The variables to give the attributes `exposure` and `outcome`.

    Returns:
        Text that opens with `digraph {`.
    """

    def node(name: str) -> str:
        attributes = [f'{role}="true"' for role in _roles(name, treatment, outcome)]
        # Graphviz takes an id that starts with % for one of its own, and draws an entity as its character.
        if name.startswith("%") or html.unescape(name) != name:
            attributes.append(f"label={in_quotes(name.replace('&', '&amp;'))}")
        return _statement(in_quotes(name), attributes)

    arc = 'dir="both"', 'style="dotted"', 'constraint="false"'
    hidden = [_statement(f"{in_quotes(first)} -> {in_quotes(second)}", arc) for first, second in graph.confounded]
    statements = [*map(node, graph.order), *_edge_lines(graph, unsure), *hidden]
    return _braced("digraph", ['rankdir="LR"', *statements, *remark(graph, "//")])


def to_edge_list(graph: Graph, unsure: Collection[Edge] = ()) -> str:
    """Write a graph with one edge a line.

    Args:
        graph: The graph.
        unsure: Edges to write as `-?>`, besides the graph's own unsure ones.

    Returns:
        The edges, then the hidden common causes, then the variables that have neither. What else the graph leaves
        open follows as a comment.
    """

    def written(name: str) -> str:
        plain = re.fullmatch(r"(?!\d+\. )\w([\w ().%]*[\w)])?", name)
        return name if plain else in_quotes(name)

    doubted = {*graph.unsure, *unsure}
    links = [(edge, UNSURE_ARROW if edge in doubted else "->") for edge in graph.edges]
    links += [(pair, "<->") for pair in graph.confounded]
    alone = set(graph.nodes).difference(*graph.edges, *graph.confounded)
    lines = [f"{written(first)} {arrow} {written(second)}" for (first, second), arrow in links]
    return "".join(f"{line}\n" for line in [*lines, *map(in_quotes, sorted(alone)), *remark(graph, "#")])


def _roles(name: str, treatment: str | None, outcome: str | None) -> list[str]:
    return ["exposure"] if name == treatment else ["outcome"] if name == outcome else []


def _statement(subject: str, attributes: Collection[str]) -> str:
    return f"{subject} [{','.join(attributes)}]" if attributes else subject


def _edge_lines(graph: Graph, unsure: Collection[Edge]) -> list[str]:
    doubted = {*graph.unsure, *unsure}
    return [
        _statement(" -> ".join(map(in_quotes, edge)), ['style="dashed"'] * (edge in doubted)) for edge in graph.edges
    ]


def _braced(opening: str, lines: list[str]) -> str:
    return "\n".join([f"{opening} {{", *(f"  {line}" for line in lines), "}\n"])
