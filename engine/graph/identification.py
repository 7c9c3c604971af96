"""Whether and how a graph lets an effect be computed from observed data."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Literal

from ..errors import InputError
from ..phrasing import quoted
from . import designs
from .adjustment import Adjustment
from .dag import Edge, Graph, Names
from .formula import Formula, FormulaTerm, Probability, product, summed
from .id_algorithm import Hedge, interventional, without_unmeasured
from .paths import Vertex

_MOST_MINIMAL_SETS = 500
_MOST_SUSPECTS = 12


@dataclass(frozen=True)
class Obstacle:
    explanation: str
    #: What would help, one remedy a sentence.
    advice: tuple[str, ...]
    #: The pairs whose hidden common causes stand in the way.
    hidden_causes: tuple[Edge, ...]

    @property
    def message(self) -> str:
        return " ".join([self.explanation, *self.advice])


@dataclass(frozen=True, repr=False)
class Identification:
    """Each answer is worked out when first asked for."""

    graph: Graph
    treatments: tuple[str, ...]
    outcome: str
    unmeasured: frozenset[str] = frozenset()

    def __repr__(self) -> str:
        return f"Identification(identified={self.identified}, method={self.method!r}, optimal_set={self.optimal_set})"

    @cached_property
    def adjustment(self) -> Adjustment:
        return Adjustment(self.graph, frozenset(self.treatments), frozenset({self.outcome}), self.unmeasured)

    @property
    def identified(self) -> bool:
        """An instrument alone does not count: it needs an assumption that no graph states."""
        return self.optimal_set is not None or not isinstance(self._general, Hedge)

    @property
    def affects(self) -> bool:
        """Whether any directed path leads from a treatment to the outcome."""
        return bool(self.adjustment.causal_nodes)

    @property
    def method(self) -> Literal["adjustment", "front door", "formula"] | None:
        if self.optimal_set is not None:
            return "adjustment"
        return None if not self.identified else "front door" if self.front_door else "formula"

    @property
    def optimal_set(self) -> frozenset[str] | None:
        """None when no set is valid; empty when nothing needs adjusting for."""
        return self.adjustment.optimal_set

    @cached_property
    def _first_minimal_sets(self) -> list[frozenset[str]]:
        found = islice(self.adjustment.minimal_sets(), _MOST_MINIMAL_SETS + 1)
        return sorted(found, key=lambda names: (len(names), sorted(names)))

    @property
    def minimal_sets(self) -> list[frozenset[str]]:
        """The valid sets with nothing to spare, smallest first. At most 500: see `all_minimal_sets_listed`."""
        return self._first_minimal_sets[:_MOST_MINIMAL_SETS]

    @property
    def all_minimal_sets_listed(self) -> bool:
        return len(self._first_minimal_sets) <= _MOST_MINIMAL_SETS

    @cached_property
    def front_door(self) -> designs.FrontDoorSets | None:
        return designs.front_door(self.adjustment)

    @cached_property
    def instruments(self) -> tuple[designs.Instrument, ...]:
        return designs.instruments(self.adjustment)

    @cached_property
    def _general(self) -> FormulaTerm | Hedge:
        return interventional(without_unmeasured(self.graph, self.unmeasured), set(self.treatments), {self.outcome})

    @cached_property
    def formula(self) -> Formula | None:
        """The adjustment or front-door formula where one applies, and otherwise the ID algorithm's."""
        treatments, outcome = frozenset(self.treatments), frozenset({self.outcome})

        def averaged(over: frozenset[str], term: FormulaTerm, given: frozenset[str] = frozenset()) -> FormulaTerm:
            return summed(over, product([Probability(over, given), term])) if over else term

        if not self.affects:
            term: FormulaTerm = Probability(outcome)
        elif (covariates := self.optimal_set) is not None:
            term = averaged(covariates, Probability(outcome, treatments | covariates))
        elif isinstance(self._general, Hedge):
            return None
        elif door := self.front_door:
            response = averaged(treatments, Probability(outcome, treatments | door.mediators | door.given), door.given)
            term = averaged(door.given, averaged(door.mediators, response, treatments | door.given))
        else:
            term = self._general
        return Formula(term, self.treatments, (self.outcome,))

    @cached_property
    def obstacle(self) -> Obstacle | None:
        if self.optimal_set is not None or not isinstance(hedge := self._general, Hedge):
            return None
        tangle = without_unmeasured(self.graph, self.unmeasured).subgraph(hedge.nodes)
        treatments = quoted(sorted(hedge.nodes.intersection(self.treatments)))
        links = ", ".join(f"{first} ↔ {second}" for first, second in tangle.confounded[:_MOST_SUSPECTS])
        links += ", …" * (len(tangle.confounded) > _MOST_SUSPECTS)
        explanation = (
            f"This graph does not identify the effect of {quoted(sorted(self.treatments))} on “{self.outcome}”. "
            f"Hidden common causes ({links}) tie {treatments} to {quoted(sorted(hedge.roots))}, "
            "so different effects would give the very same data."
        )
        return Obstacle(explanation, tuple(self._advice(tangle, treatments)), tuple(tangle.confounded))

    def _advice(self, tangle: Graph, treatments: str) -> Iterable[str]:
        relevant = self.graph.ancestors(self.outcome) | {self.outcome}
        pairs = [pair for pair in self.graph.confounded if relevant.issuperset(pair)]
        suspects: list[Vertex] = [*sorted(self.unmeasured & relevant), *pairs]
        suspects.sort(key=lambda node: not isinstance(node, str) and node not in tangle.confounded)
        enough = [node for node in suspects[:_MOST_SUSPECTS] if self._identified_with([node])]
        if enough:
            yield f"Measuring {', or '.join(map(_described, enough))} would identify it."
        elif len(suspects) <= _MOST_SUSPECTS:
            for node in suspects[::-1]:
                if self._identified_with(others := [other for other in suspects if other != node]):
                    suspects = others
            yield f"Measuring all of these would identify it: {'; '.join(map(_described, suspects))}."
        else:
            yield "Several of these hidden causes would have to be measured."
        if self.instruments:
            name = self.instruments[0].name
            yield f"“{name}” is an instrument: it gives an estimate if the effect is the same for everyone."
        else:
            yield (
                f"An experiment on {treatments} would also answer it, as might a measured mediator that carries "
                "the whole effect, or an instrument."
            )

    def _identified_with(self, measured: list[Vertex]) -> bool:
        """A measured common cause with no causes of its own identifies just what its absence would."""
        graph = Graph(
            self.graph.edges, [pair for pair in self.graph.confounded if pair not in measured], self.graph.nodes
        )
        return Identification(graph, self.treatments, self.outcome, self.unmeasured.difference(measured)).identified


def _described(hidden: Vertex) -> str:
    return f"“{hidden}”" if isinstance(hidden, str) else f"the common cause of {quoted(sorted(hidden))}"


def identify(graph: Graph, treatment: Names, outcome: str, unmeasured: Names = ()) -> Identification:
    """The effect of one treatment, or of several set together.

    Args:
        graph: What causes what.
        treatment: One name, or several.
        outcome: The variable that the effect is on.
        unmeasured: Nodes that have no column.

    Returns:
        Whether the effect is `identified`, by which adjustment sets, mediators, instruments or `formula`, and
        otherwise the `obstacle`.
    """
    several = isinstance(treatment, Iterable) and not isinstance(treatment, str)
    treatments = tuple(dict.fromkeys(map(str, treatment))) if several else (str(treatment),)
    outcome = str(outcome)
    ends, hidden = graph.require([*treatments, outcome]), graph.require(unmeasured)
    if not treatments:
        raise InputError("Name at least one treatment.")
    if outcome in treatments:
        raise InputError(f"“{outcome}” cannot be both the treatment and the outcome.")
    if absent := ends & hidden:
        raise InputError(f"There is no column “{min(absent)}”.")
    return Identification(graph, treatments, outcome, frozenset(hidden))
