"""Pearl's (2014) four conditions for natural effects, and the adjustment that estimates each part of a mediation."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from ..errors import InputError
from ..phrasing import quoted
from .adjustment import Adjustment
from .dag import Graph
from .designs import without_effects
from .formula import Formula
from .id_algorithm import Hedge, interventional, without_unmeasured
from .paths import Path, Separators, Walks

_MOST_SETS_TRIED = 10


@dataclass(frozen=True)
class MediationCondition:
    label: str
    statement: str
    met: bool
    #: The set that meets it, or what breaks it.
    reason: str


@dataclass(frozen=True)
class RegressionReach:
    """What regression can do, given `covariates`."""

    covariates: frozenset[str]
    #: Whether it gives the treatment's effect on the mediators.
    reaches_mediators: bool
    #: Whether it gives the effect of treatment and mediators together on the outcome.
    reaches_outcome: bool
    #: Effects of the treatment that must be allowed for between mediators and outcome.
    later_confounders: frozenset[str]
    #: The treatment acts only through the mediators, and serves to close their backdoor paths.
    front_door: bool

    @property
    def merit(self) -> tuple[bool, ...]:
        return self.reaches_outcome, self.reaches_mediators, not self.later_confounders, not self.front_door


def suggested_mediators(graph: Graph, treatment: str, outcome: str) -> tuple[str, ...]:
    """Every variable on a directed path between the two, causes first."""
    between = graph.descendants(treatment) & graph.ancestors(outcome)
    return tuple(name for name in graph.order if name in between)


@dataclass(frozen=True)
class MediationDesign:
    graph: Graph
    treatment: str
    mediators: frozenset[str]
    outcome: str
    unmeasured: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        between = suggested_mediators(self.graph, self.treatment, self.outcome)
        route = f"from “{self.treatment}” to “{self.outcome}”"
        if strays := self.graph.require(self.mediators).difference(between):
            options = f" Choose among {quoted(sorted(between))}." if between else ""
            raise InputError(f"“{min(strays)}” is not a mediator: it lies on no path of arrows {route}.{options}")
        if not self.mediators:
            raise InputError(f"The graph has no measured variable on the way {route}, so there is no mediator.")

    @cached_property
    def _affected(self) -> frozenset[str]:
        return frozenset(self.graph.descendants(self.treatment))

    @cached_property
    def _usable(self) -> frozenset[str]:
        ruled_out = {self.treatment, *self.mediators, *self.unmeasured, *self.graph.descendants(self.mediators)}
        return frozenset(self.graph.ancestors(self.outcome) - ruled_out)

    @cached_property
    def _backdoors(self) -> Walks:
        """From the mediators to the outcome, with the treatment held fixed."""
        rest = self.graph.subgraph(set(self.graph.nodes) - {self.treatment})
        return Walks(without_effects(rest, self.mediators), self.mediators, {self.outcome})

    @cached_property
    def _observed_backdoors(self) -> Walks:
        return Walks(without_effects(self.graph, self.mediators), self.mediators, {self.outcome})

    @cached_property
    def _to_mediators(self) -> Adjustment:
        return Adjustment(self.graph, frozenset({self.treatment}), self.mediators, self.unmeasured)

    @cached_property
    def _direct(self) -> Adjustment:
        held = self.graph.intervened(self.mediators)
        return Adjustment(held, frozenset({self.treatment}), frozenset({self.outcome}), self.unmeasured)

    @property
    def has_direct_path(self) -> bool:
        return bool(self._direct.causal_nodes)

    def _route_with(self, covariates: frozenset[str]) -> RegressionReach:
        def closed(later: Iterable[str]) -> bool:
            return self._observed_backdoors.blocked_by({self.treatment, *covariates, *later})

        later = frozenset() if closed(()) else self._usable & self._affected
        possible, adjusted = closed(later), self._direct.is_valid(covariates)
        for name in sorted(later) if possible else ():
            later = later - {name} if closed(later - {name}) else later
        reaches = possible and (adjusted or not self.has_direct_path)
        return RegressionReach(
            covariates,
            self._to_mediators.is_valid(covariates),
            reaches,
            later if reaches else frozenset(),
            reaches and not adjusted,
        )

    @cached_property
    def _closing_sets(self) -> list[frozenset[str]]:
        return list(islice(Separators(self._backdoors, self._usable - self._affected).minimal(), _MOST_SETS_TRIED))

    @cached_property
    def route(self) -> RegressionReach:
        """Keeps the direct causes of mediators and outcome, which sharpen the estimates, and what else is needed."""
        between = suggested_mediators(self.graph, self.treatment, self.outcome)
        helpful = {parent for name in (*between, self.outcome) for parent in self.graph.parents(name)}
        options = [
            self._usable - self._affected,
            self._direct.optimal_set,
            self._to_mediators.optimal_set,
            *self._closing_sets,
        ]
        routes = [
            self._route_with(names) for names in options if names is not None and names.isdisjoint(self._affected)
        ]
        best = max(routes, key=lambda route: route.merit)
        for name in sorted(best.covariates - helpful):
            leaner = self._route_with(best.covariates - {name})
            best = leaner if leaner.merit >= best.merit else best
        return best

    @cached_property
    def _measured_graph(self) -> Graph:
        return without_unmeasured(self.graph, self.unmeasured)

    def formulas(self, covariates: frozenset[str]) -> tuple[Formula | None, Formula | None]:
        """For P(mediators, covariates | do(treatment)) and P(outcome, covariates | do(treatment, mediators))."""

        def formula(causes: tuple[str, ...], effects: tuple[str, ...]) -> Formula | None:
            term = interventional(self._measured_graph, set(causes), set(effects))
            return None if isinstance(term, Hedge) else Formula(term, causes, effects)

        mediators, rest = tuple(sorted(self.mediators)), tuple(sorted(covariates))
        first = formula((self.treatment,), (*mediators, *rest))
        return first, formula((self.treatment, *mediators), (*rest, self.outcome))

    @cached_property
    def covariates(self) -> frozenset[str]:
        """Pearl's W: the set that meets the most conditions."""

        def merit(names: frozenset[str]) -> tuple[bool, int]:
            return self._backdoors.blocked_by(names), sum(formula is not None for formula in self.formulas(names))

        first = self.route.covariates
        return first if merit(first) == (True, 2) else max([first, *self._closing_sets], key=merit)

    @cached_property
    def open_paths(self) -> tuple[Path, ...]:
        """Backdoor paths from mediators to outcome that no earlier variable closes."""
        return self._backdoors.open_paths(self.covariates, 5).paths

    @cached_property
    def induced_confounders(self) -> frozenset[str]:
        """Effects of the treatment that confound mediators and outcome."""
        on_paths = self._affected.intersection(name for path in self.open_paths for name in path.nodes[1:-1])
        return on_paths and (self.route.later_confounders or on_paths)

    @cached_property
    def conditions(self) -> tuple[MediationCondition, ...]:
        treatment, mediators, outcome = quoted([self.treatment]), quoted(sorted(self.mediators)), quoted([self.outcome])
        given, induced, route = self.covariates, self.induced_confounders, self.route
        enough = f"Adjusting for {quoted(sorted(given))} is enough." if given else "No adjustment is needed."

        def identified(formula: Formula | None, adjusted: bool, ends: Adjustment) -> tuple[bool, str]:
            if formula is not None:
                return True, enough if adjusted and given == route.covariates else formula.text
            paths = ends.biasing_paths(given, 1).paths
            return False, f"A hidden cause keeps {paths[0].text} open." if paths else "Hidden common causes prevent it."

        first, second = self.formulas(given)
        together = Adjustment(self.graph, self.mediators | {self.treatment}, frozenset({self.outcome}), self.unmeasured)
        plainly = route.reaches_outcome and not route.later_confounders and not route.front_door
        unaffected = f"{treatment} does not affect {quoted(sorted(given))}." if given else enough
        return (
            MediationCondition(
                "A-1",
                f"Nothing that must be adjusted for is caused by {treatment}.",
                not induced,
                f"{treatment} causes {quoted(sorted(induced))}, which would have to be adjusted for."
                if induced
                else unaffected,
            ),
            MediationCondition(
                "A-2",
                f"With {treatment} held fixed, nothing else links {mediators} to {outcome}.",
                not self.open_paths,
                f"The path {self.open_paths[0].text} stays open." if self.open_paths else enough,
            ),
            MediationCondition(
                "A-3",
                f"The effect of {treatment} on {mediators} can be identified.",
                *identified(first, route.reaches_mediators, self._to_mediators),
            ),
            MediationCondition(
                "A-4",
                f"The effect on {outcome} of setting {treatment} together with {mediators} can be identified.",
                *identified(second, plainly, together),
            ),
        )

    @property
    def natural(self) -> bool:
        """Whether the natural direct and indirect effects are identified."""
        return all(condition.met for condition in self.conditions)
