"""Names and pairs of names, as graphs and knowledge store them."""

from collections.abc import Iterable
from numbers import Integral

import networkx as nx

from ..errors import InputError

Edge = tuple[str, str]
#: A cause, its effect, and how many steps of time later that comes.
Link = tuple[str, str, int]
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


def as_lagged(links: Iterable[Link]) -> tuple[Link, ...]:
    """Sorted and without repeats. A series' own past is always allowed for, so a link to itself is dropped."""
    lagged = set[Link]()
    for link in links:
        if not isinstance(link, tuple | list) or len(link) != 3 or not isinstance(link[2], Integral) or link[2] < 1:
            raise InputError(f"A lagged edge is a cause, an effect and a lag of 1 or more, not {link!r}.")
        lagged.add((str(link[0]), str(link[1]), int(link[2])))
    return tuple(sorted(link for link in lagged if link[0] != link[1]))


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
