"""The complete identification algorithm, in the form of Tian and Pearl (2002) and Huang and Valtorta (2006)."""

from collections.abc import Set
from dataclasses import dataclass
from itertools import combinations, groupby

import networkx as nx

from .dag import Graph
from .formula import FormulaTerm, Probability, product, ratio, summed


@dataclass(frozen=True)
class Hedge:
    """Why identification fails: hidden causes join all of `nodes`, and `roots` cannot be told apart from the rest."""

    roots: frozenset[str]
    nodes: frozenset[str]


def without_unmeasured(graph: Graph, unmeasured: Set[str]) -> Graph:
    """The latent projection: paths through unmeasured nodes become edges and hidden common causes."""
    if not unmeasured:
        return graph
    reach: dict[str, set[str]] = {}
    for name in reversed(graph.order):
        reach[name] = set().union(*(reach[child] for child in graph.children(name))) if name in unmeasured else {name}
    edges = [(cause, end) for cause, effect in graph.edges if cause not in unmeasured for end in reach[effect]]
    shared = [reach[name] for name in unmeasured] + [reach[first] | reach[second] for first, second in graph.confounded]
    pairs = [pair for group in shared for pair in combinations(group, 2)]
    sure = without_unmeasured(graph.without_edges(graph.unsure), unmeasured).edges if graph.unsure else edges
    return Graph(edges, pairs, [name for name in graph.nodes if name not in unmeasured], tuple(set(edges) - set(sure)))


class _Districts:
    """Ancestors and districts (groups joined by hidden causes) within subsets of one graph."""

    def __init__(self, graph: Graph) -> None:
        self.order = graph.order
        self.parents = {name: set(graph.parents(name)) for name in graph.nodes}
        self._hidden = nx.Graph(graph.confounded)
        self._hidden.add_nodes_from(graph.nodes)

    def ancestry(self, names: Set[str], within: Set[str]) -> set[str]:
        found = set(names)
        for name in reversed(self.order):
            if name in found:
                found |= self.parents[name] & within
        return found

    def district(self, name: str, within: Set[str]) -> set[str]:
        return nx.node_connected_component(self._hidden.subgraph(within), name)

    def ordered(self, names: Set[str]) -> list[str]:
        return [name for name in self.order if name in names]


def interventional(graph: Graph, treatments: Set[str], outcomes: Set[str]) -> FormulaTerm | Hedge:
    """P(outcomes | do(treatments)) in observed probabilities, or the hedge that rules any such formula out."""
    districts = _Districts(graph)
    relevant = districts.ancestry(outcomes, set(graph.nodes))
    affecting = districts.ancestry(outcomes, relevant - treatments)
    factors: list[FormulaTerm] = []
    done: set[str] = set()
    for name in districts.ordered(affecting):
        if name not in done:
            wanted, whole = districts.district(name, affecting), districts.district(name, relevant)
            factor = _narrowed(districts, wanted, whole, _observed_factor(districts, whole))
            if isinstance(factor, Hedge):
                return factor
            factors.append(factor)
            done |= wanted
    return summed(affecting - outcomes, product(factors))


def _observed_factor(districts: _Districts, district: Set[str]) -> FormulaTerm:
    """Each member given what precedes it, of which only its district so far and their parents matter."""
    members, factors = districts.ordered(district), []
    for place, name in enumerate(members):
        joined = districts.district(name, set(members[: place + 1]))
        given = joined.union(*(districts.parents[member] for member in joined)) - {name}
        factors.append(Probability(frozenset({name}), frozenset(given)))
    return product(factors)


def _narrowed(districts: _Districts, wanted: set[str], whole: set[str], factor: FormulaTerm) -> FormulaTerm | Hedge:
    """From the distribution of `whole` with all else set, to that of `wanted` with all else set."""
    while True:
        ancestral = districts.ancestry(wanted, whole)
        if ancestral == wanted:
            return summed(whole - wanted, factor)
        if ancestral == whole:
            return Hedge(frozenset(wanted), frozenset(whole))
        factor = summed(whole - ancestral, factor)
        whole = districts.district(min(wanted), ancestral)
        later, conditionals = set(ancestral), []
        for inside, run in groupby(districts.ordered(ancestral), whole.__contains__):
            after = later - set(run)
            if inside:
                conditionals.append(
                    summed(after, factor) if later == ancestral else ratio(summed(after, factor), summed(later, factor))
                )
            later = after
        factor = product(conditionals)
