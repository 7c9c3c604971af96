"""Names and pairs of names, as graphs and knowledge store them."""

from collections.abc import Iterable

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


def as_pairs(pairs: Iterable[Edge]) -> tuple[Edge, ...]:
    """The same, where the order within a pair means nothing."""
    return as_edges((min(pair), max(pair)) for pair in as_edges(pairs))


def without_cycle(directed: nx.DiGraph) -> nx.DiGraph:
    if not nx.is_directed_acyclic_graph(directed):
        cycle = [cause for cause, _ in nx.find_cycle(directed)]
        raise InputError(
            f"The graph has a cycle: {' → '.join([*cycle, cycle[0]])}. Remove or reverse one of these edges."
        )
    return directed
