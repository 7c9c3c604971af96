"""What a graph leaves open, as one line of comment, for the formats that have comments but no terms for it."""

import re

import msgspec

from ...errors import InputError
from ..dag import Graph

_FIELDS = "found", "searched", "possibly_confounded", "knowledge", "skipped", "lagged"
_REMARK = re.compile(r"^[ \t]*(?:#|//) elsewise: (\{.*)$", re.M)


def remark(graph: Graph, opening: str) -> list[str]:
    """No line for a graph that has nothing to add."""
    plain = Graph()
    record = {name: getattr(graph, name) for name in _FIELDS if getattr(graph, name) != getattr(plain, name)}
    return [f"{opening} elsewise: {msgspec.json.encode(record).decode()}"] if record else []


def with_remark(graph: Graph, text: str) -> Graph:
    if not (line := _REMARK.search(text)):
        return graph
    try:
        record = {name: value for name, value in msgspec.json.decode(line[1], type=dict).items() if name in _FIELDS}
        return msgspec.convert(msgspec.to_builtins(graph) | record, Graph)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"The comment that starts with “elsewise:” is damaged: {error}. Correct it or delete it."
        ) from error
