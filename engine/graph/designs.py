"""Two ways around a hidden common cause: a front door and an instrument."""

from dataclasses import dataclass

from .adjustment import Adjustment
from .dag import Graph
from .paths import Separators, Walks


@dataclass(frozen=True)
class FrontDoorSets:
    """`mediators` carry the whole effect. The front-door criterion holds within each stratum of `given`."""

    mediators: frozenset[str]
    given: frozenset[str]


@dataclass(frozen=True)
class Instrument:
    """Valid once `required` is adjusted for. `given` adds the outcome's other causes, which sharpen the estimate."""

    name: str
    given: frozenset[str]
    required: frozenset[str]


def without_effects(graph: Graph, names: frozenset[str]) -> Graph:
    return graph.without_edges(edge for edge in graph.edges if edge[0] in names)


def front_door(adjustment: Adjustment) -> FrontDoorSets | None:
    """Tries no covariates, the mediators' causes, and then every earlier variable that bears on the question."""
    graph, treatments, outcomes = adjustment.graph, adjustment.treatments, adjustment.outcomes
    mediators = adjustment.causal_nodes - outcomes - adjustment.unmeasured
    if not mediators or not treatments.isdisjoint(graph.descendants(adjustment.causal_nodes)):
        return None
    earlier = (adjustment.candidates & graph.ancestors(treatments | outcomes)) - graph.descendants(treatments)
    nearest = earlier & {parent for name in mediators for parent in graph.parents(name)}
    for given in dict.fromkeys([frozenset[str](), nearest, earlier]):
        found = _door_within(adjustment, mediators, given)
        if found is None:
            continue
        for name in reversed(graph.order):
            if name in found:
                found = _door_within(adjustment, found - {name}, given) or found
        for name in sorted(given):
            if _door_within(adjustment, found, given - {name}) == found:
                given -= {name}
        return FrontDoorSets(found, given)
    return None


def _door_within(adjustment: Adjustment, mediators: frozenset[str], given: frozenset[str]) -> frozenset[str] | None:
    """The largest subset that meets the criterion, by dropping members that cannot (Jeong et al. 2022)."""
    graph, treatments, outcomes = adjustment.graph, adjustment.treatments, adjustment.outcomes
    before = without_effects(graph, treatments)
    while mediators:
        after = without_effects(graph, mediators)
        if not outcomes.isdisjoint(after.descendants(treatments)):
            return None
        confounded = Walks(before, treatments, mediators).shortest(given, given)
        held = given | treatments
        confounded = confounded or Walks(after, outcomes, mediators).shortest(held, held)
        if confounded is None:
            return mediators
        mediators -= {confounded[-1]}
    return None


def instruments(adjustment: Adjustment) -> tuple[Instrument, ...]:
    """Variables tied to the treatment that reach the outcome only through it (van der Zander et al. 2015).

    The treatment's own causes come first, then those that need the least adjustment.
    """
    graph, treatments = adjustment.graph, adjustment.treatments
    if len(treatments) > 1 or not adjustment.causal_nodes:
        return ()
    found = []
    for name in sorted(adjustment.candidates):
        separators = Separators(
            Walks(adjustment.backdoor_graph, {name}, adjustment.outcomes), adjustment.candidates - {name}
        )
        given = separators.around_ends()
        if given is not None and not Walks(graph, {name}, treatments).blocked_by(given):
            found.append(Instrument(name, given, next(separators.minimal())))
    causes = graph.parents(min(treatments))
    return tuple(sorted(found, key=lambda one: (one.name not in causes, len(one.required))))
