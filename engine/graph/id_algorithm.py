"""The complete identification algorithm, in the form of Tian and Pearl (2002) and Huang and Valtorta (2006)."""

from collections.abc import Set
from dataclasses import dataclass
from itertools import combinations, groupby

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


def _ancestry(graph: Graph, names: Set[str], within: Set[str]) -> set[str]:
    """These, and their ancestors along paths that stay within those."""
    found = set(names)
    for name in reversed(graph.order):
        if name in found:
            found.update(parent for parent in graph.parents(name) if parent in within)
    return found


def interventional(graph: Graph, treatments: Set[str], outcomes: Set[str]) -> FormulaTerm | Hedge:
    """P(outcomes | do(treatments)) in observed probabilities, or the hedge that rules any such formula out."""
    relevant = _ancestry(graph, outcomes, set(graph.nodes))
    affecting = _ancestry(graph, outcomes, relevant - treatments)
    factors: list[FormulaTerm] = []
    done: set[str] = set()
    for name in graph.ordered(affecting):
        if name not in done:
            wanted, whole = graph.district(name, affecting), graph.district(name, relevant)
            factor = _narrowed(graph, wanted, whole, _observed_factor(graph, whole))
            if isinstance(factor, Hedge):
                return factor
            factors.append(factor)
            done |= wanted
    return summed(affecting - outcomes, product(factors))


def _observed_factor(graph: Graph, district: Set[str]) -> FormulaTerm:
    """Each member given what precedes it, of which only its district so far and their parents matter."""
    members = graph.ordered(district)
    return product(
        Probability(frozenset({name}), frozenset(graph.blanket(name, members[:place])))
        for place, name in enumerate(members)
    )


def _narrowed(graph: Graph, wanted: set[str], whole: set[str], factor: FormulaTerm) -> FormulaTerm | Hedge:
    """From the distribution of `whole` with all else set, to that of `wanted` with all else set."""
    while True:
        ancestral = _ancestry(graph, wanted, whole)
        if ancestral == wanted:
            return summed(whole - wanted, factor)
        if ancestral == whole:
            return Hedge(frozenset(wanted), frozenset(whole))
        factor = summed(whole - ancestral, factor)
        whole = graph.district(min(wanted), ancestral)
        later, conditionals = set(ancestral), []
        for inside, run in groupby(graph.ordered(ancestral), whole.__contains__):
            after = later - set(run)
            if inside:
                conditionals.append(
                    summed(after, factor) if later == ancestral else ratio(summed(after, factor), summed(later, factor))
                )
            later = after
        factor = product(conditionals)
