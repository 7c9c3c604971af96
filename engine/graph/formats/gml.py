"""GML, as DoWhy, networkx and igraph write it."""

import networkx as nx

from ...errors import InputError
from .written import HEAD, TAIL, WrittenEdge, WrittenGraph

OPENING = r"(?:\s|\#[^\n]*|(?:Creator|Version)\b[^\n]*)*+graph\s*\["


def read_gml(text: str) -> WrittenGraph:
    try:
        graph = nx.parse_gml(text.encode("ascii", "xmlcharrefreplace").decode(), label=None)
    except nx.NetworkXError as error:
        raise InputError(f"The GML cannot be read: {str(error).splitlines()[0][:200]}.") from error
    except (AttributeError, IndexError, RecursionError, TypeError, ValueError) as error:
        raise InputError(
            'The GML cannot be read. Write node [ id 1 label "a" ], edge [ source 1 target 2 ].'
        ) from error
    nodes = {str(name): {key: str(value) for key, value in own.items()} for name, own in graph.nodes.items()}
    for own in nodes.values():
        own.setdefault("label", own.get("name", ""))  # igraph's word for it
    marks = TAIL, HEAD if graph.is_directed() else TAIL
    return WrittenGraph(nodes, [WrittenEdge(str(first), str(second), marks) for first, second in graph.edges()])
