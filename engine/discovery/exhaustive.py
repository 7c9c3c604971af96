"""For a few columns: every causal order, and every graph, ranked under additive noise."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations, permutations

import numpy as np
import pandas as pd

from ..basics import DEFAULT_SEED, Floats, Integers, Progress, no_progress
from ..errors import InputError
from ..graph.dag import Edge, Graph
from ..stats.independence import holm, independence, tested_groups
from ..stats.kernels import gaussian_factor
from ..table.table import Data, as_table
from . import tuning
from .families import Families, NamedFamily, chosen_columns, fit_families, subsets

MOST_GRAPH_COLUMNS = 5
REJECTED_BELOW = tuning.CHECK_LEVEL
DEFAULT_LEVEL = 0.001


@dataclass(frozen=True)
class Judged:
    graph: Graph
    #: Of the joint independence of the graph's residuals.
    p_value: float
    unsure: tuple[Edge, ...]
    #: Those of the unsure edges whose reverse the data clearly favour.
    disputed: tuple[Edge, ...] = ()


def rank_orders(
    data: Data, columns: Sequence[str] | None = None, seed: int = DEFAULT_SEED, progress: Progress = no_progress
) -> pd.DataFrame:
    """Rank every causal order, with each column regressed on all before it.

    Args:
        data: The table.
        columns: From 2 to 6 names. By default, all that are in use.
        seed: Picks the rows that are tested.
        progress: Called with the share that is done. It may raise, to cancel.

    Returns:
        One row per `order`, best first. `score` is minus the summed log residual variances, and `p_value` tests that
        the residuals are jointly independent. `attrs` has `rows_used` for the fits and `rows_tested` for the p-values.
    """
    return order_table(fit_families(data, columns, seed), progress)


def rank_graphs(
    data: Data, columns: Sequence[str] | None = None, progress: Progress = no_progress, seed: int = DEFAULT_SEED
) -> pd.DataFrame:
    """Rank every directed acyclic graph.

    Args:
        data: The table.
        columns: From 2 to 5 names. By default, all that are in use.
        progress: Called with the share that is done. It may raise, to cancel.
        seed: Picks the rows of a large table.

    Returns:
        One row per `graph`, best first. `bic` is the penalised log-likelihood: higher is better.
    """
    table = as_table(data)
    chosen_columns(table, columns, MOST_GRAPH_COLUMNS)
    return graph_table(fit_families(table, columns, seed, progress))


def prune(data: Data, order: Sequence[str], level: float = DEFAULT_LEVEL, seed: int = DEFAULT_SEED) -> Graph:
    """Turn a causal order into a graph.

    Args:
        data: The table.
        order: From 2 to 6 names, causes first.
        level: An edge is dropped if its term's p-value is above this.
        seed: Picks the rows of a large table.

    Returns:
        The order's fully connected graph, less the edges that the data do not need.
    """
    return pruned(fit_families(data, order, seed), tuple(map(str, order)), level)


def edge_p_values(data: Data, order: Sequence[str], seed: int = DEFAULT_SEED) -> dict[Edge, float]:
    """The p-values by which `prune` decides.

    Args:
        data: The table.
        order: From 2 to 6 names, causes first.
        seed: Picks the rows of a large table.

    Returns:
        For each edge of the order's fully connected graph, the p-value of "its curve is flat".
    """
    return term_p_values(fit_families(data, order, seed), tuple(map(str, order)))


def judge_graph(data: Data, graph: Graph, seed: int = DEFAULT_SEED) -> Judged:
    """How well one of the ranked graphs fits as an additive-noise model.

    Args:
        data: The table.
        graph: A graph of 2 to 6 columns.
        seed: Picks the rows of a large table.

    Returns:
        The `p_value` of "its residuals are jointly independent", and the edges whose direction is `unsure`.
    """
    return judged(fit_families(data, graph.nodes, seed), graph)


def _families_of(order: Sequence[str]) -> list[NamedFamily]:
    return [(name, tuple(sorted(order[:place]))) for place, name in enumerate(order)]


class _ResidualTests:
    """Orders share most of their residuals, and pairs of them."""

    def __init__(self, families: Families) -> None:
        self._factor = cache(lambda family: gaussian_factor(families.fits[family].residuals))
        self._p_value = cache(lambda group: independence([*map(self._factor, group)], units=families.units).p_value)

    def __call__(self, members: Sequence[NamedFamily]) -> float:
        return float(holm([self._p_value(group) for group in tested_groups(members)]).min())


def order_table(families: Families, progress: Progress = no_progress) -> pd.DataFrame:
    test, orders, rows = _ResidualTests(families), list(permutations(families.names)), []
    for done, order in enumerate(orders):
        progress(done / len(orders))
        members = _families_of(order)
        rows.append((order, -sum(np.log(families.fits[family].variance) for family in members), test(members)))
    table = pd.DataFrame(rows, columns=["order", "score", "p_value"])
    table.attrs = {"rows_used": families.rows_used, "rows_tested": len(families.fits[families.names[0], ()].residuals)}
    return table.sort_values("score", ascending=False, kind="stable", ignore_index=True)


def term_p_values(families: Families, order: Sequence[str]) -> dict[Edge, float]:
    """For each edge of the order's fully connected graph, the p-value of "its curve is flat"."""
    return {
        (parent, child): p_value
        for child, parents in _families_of(order)
        for parent, p_value in families.fits[child, parents].term_p_values.items()
    }


def pruned(families: Families, order: Sequence[str], level: float) -> Graph:
    if sorted(order) != list(families.names):
        raise InputError(f"An order names each column once, and {list(order)} does not.")
    if not 0 < level <= 1:
        raise InputError(f"The level is a p-value above 0 and at most 1, not {level!r}.")
    return Graph([edge for edge, p_value in term_p_values(families, order).items() if p_value <= level], nodes=order)


def _all_graphs(size: int) -> Integers:
    """Each directed acyclic graph as a number, with the bit `size * effect + cause` set for each edge."""
    pairs = list(combinations(range(size), 2))
    kept = (np.arange(2 ** len(pairs))[:, None] >> np.arange(len(pairs))) & 1
    bits = [[1 << (size * order[b] + order[a]) for a, b in pairs] for order in permutations(range(size))]
    return np.unique(kept @ np.array(bits).T)


def _members(names: Sequence[str], bits: int) -> tuple[str, ...]:
    return tuple(name for place, name in enumerate(names) if bits >> place & 1)


def graph_table(families: Families) -> pd.DataFrame:
    names, size = families.names, len(families.names)
    codes = _all_graphs(size)
    parent_sets = [_members(names, bits) for bits in range(2**size)]
    bic: Floats = np.zeros(len(codes))
    for place, child in enumerate(names):
        own = [np.nan if child in parents else families.fits[child, parents].bic for parents in parent_sets]
        bic += np.array(own)[(codes >> size * place) % 2**size]
    ranking = np.argsort(-bic, kind="stable")
    edges = [((names[a], names[b]), 1 << (size * b + a)) for a, b in permutations(range(size), 2)]
    graphs = [
        Graph.unchecked(tuple(edge for edge, bit in edges if code & bit), names) for code in codes[ranking].tolist()
    ]
    table = pd.DataFrame({"graph": graphs, "bic": bic[ranking]})
    table.attrs = {"rows_used": families.rows_used}
    return table


def judged(families: Families, graph: Graph) -> Judged:
    """An edge is unsure if it touches a discrete column, or if a graph with its reverse does about as well.

    A direction counts only in a graph whose residuals are independent: the BIC cannot compare models that do not hold.
    """
    test, orders = _ResidualTests(families), list(permutations(families.names))
    p_value = test([(name, graph.parents(name)) for name in graph.nodes])

    def bic(*members: NamedFamily) -> float:
        return sum(families.fits[family].bic for family in members)

    @cache
    def best(child: str, allowed: tuple[str, ...], required: tuple[str, ...]) -> NamedFamily:
        return max(((child, parents) for parents in subsets(allowed) if set(required) <= set(parents)), key=bic)

    def best_with(cause: str, effect: str) -> list[NamedFamily]:
        graphs = (
            [best(child, earlier, (cause,) if child == effect else ()) for child, earlier in _families_of(order)]
            for order in orders
            if order.index(cause) < order.index(effect)
        )
        return max(graphs, key=lambda members: bic(*members))

    def favoured(edge: Edge) -> Edge | None:
        if set(edge) & set(families.discrete):
            return None
        own, rival = best_with(*edge), best_with(*edge[::-1])
        own_holds, rival_holds = max(p_value, test(own)) >= REJECTED_BELOW, test(rival) >= REJECTED_BELOW
        lead = bic(*own) - bic(*rival)
        if own_holds and (lead >= tuning.DECISIVE_BIC or not rival_holds):
            return edge
        return edge[::-1] if rival_holds and (-lead >= tuning.DECISIVE_BIC or not own_holds) else None

    told = {edge: favoured(edge) for edge in graph.edges}
    unsure = tuple(edge for edge, way in told.items() if way != edge)
    return Judged(graph, p_value, unsure, tuple(edge for edge, way in told.items() if way == edge[::-1]))
