"""Which variables to adjust for, by the complete adjustment criterion (Shpitser et al. 2010; Perković et al. 2018)."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Literal

from ..phrasing import quoted
from .dag import Graph, Names
from .paths import OpenPaths, Path, Separators, Walks

# Counting is exponential at worst. This many node visits take about half a second.
_COUNTING_EFFORT = 150_000
_MOST_PROBLEM_PATHS = 5


@dataclass(frozen=True)
class SetCount:
    number: int
    #: False when counting stopped early: there are at least `number`.
    exact: bool


@dataclass(frozen=True)
class AdjustmentFlaw:
    kind: Literal["endpoint", "unmeasured", "mediator", "descendant", "collider", "open path"]
    variable: str | None
    sentence: str
    path: Path | None = None


@dataclass(frozen=True)
class SetCheck:
    problems: tuple[AdjustmentFlaw, ...]

    @property
    def valid(self) -> bool:
        return not self.problems


@dataclass(frozen=True)
class Adjustment:
    """The adjustment sets for the joint effect of `treatments` on `outcomes`."""

    graph: Graph
    treatments: frozenset[str]
    outcomes: frozenset[str]
    unmeasured: frozenset[str] = frozenset()

    @cached_property
    def _cut(self) -> Graph:
        return self.graph.intervened(self.treatments)

    @cached_property
    def causal_nodes(self) -> frozenset[str]:
        """The nodes after a treatment on its directed paths to an outcome, that outcome included."""
        return frozenset(self._cut.descendants(self.treatments) & (self._cut.ancestors(self.outcomes) | self.outcomes))

    @cached_property
    def _forbidden(self) -> frozenset[str]:
        return self.causal_nodes | self._cut.descendants(self.causal_nodes)

    @cached_property
    def candidates(self) -> frozenset[str]:
        """What a backdoor set may hold. An effect of one treatment is allowed only where it causes another."""
        ends = self.treatments | self.outcomes
        side_effects = self.graph.descendants(self.treatments) - self.graph.ancestors(ends)
        return frozenset(self.graph.nodes) - ends - self._forbidden - side_effects - self.unmeasured

    @cached_property
    def backdoor_graph(self) -> Graph:
        """The graph without the first edge of each causal path."""
        return self.graph.without_edges((cause, node) for cause in self.treatments for node in self.causal_nodes)

    @cached_property
    def _walks(self) -> Walks:
        return Walks(self.backdoor_graph, self.treatments, self.outcomes)

    @cached_property
    def optimal_set(self) -> frozenset[str] | None:
        """The causes of the outcomes and mediators (Henckel et al. 2022), or None when no set is valid.

        With hidden causes it also holds what they join to those, and is valid whenever any set is.
        """
        return Separators(self._walks, self.candidates).around_ends()

    def minimal_sets(self) -> Iterator[frozenset[str]]:
        return Separators(self._walks, self.candidates).minimal()

    def _families(self) -> Iterator[tuple[frozenset[str], frozenset[str]] | None]:
        """Splits the valid sets into families: some variables required, and any subset of some others.

        Yields None for a step that finds no family, so that a caller can limit the work.
        """
        waiting = [(frozenset[str](), self.candidates)]
        while waiting:
            required, allowed = waiting.pop()
            walk = self._walks.shortest(required, allowed)
            if walk is None:
                yield required, allowed - required
                continue
            yield None
            # If any set between the two is valid, this one is.
            ancestral = self._walks.ancestry(self.treatments | self.outcomes | required) & allowed
            if self._walks.blocked_by(ancestral):
                name = next(node for node in walk if isinstance(node, str) and node in allowed - required)
                branches = [(required, allowed - {name}), (required | {name}, allowed)]
                waiting += branches if name in ancestral else branches[::-1]

    def count(self) -> SetCount:
        number = 0
        for step, family in enumerate(self._families()):
            if number and step * len(self.graph.nodes) > _COUNTING_EFFORT:
                return SetCount(number, exact=False)
            number += 2 ** len(family[1]) if family else 0
        return SetCount(number, exact=True)

    def page(self, start: int, size: int) -> list[frozenset[str]]:
        """Valid sets in a fixed order, skipping whole families to reach `start`."""

        def sets(skipped: int) -> Iterator[frozenset[str]]:
            for required, optional in filter(None, self._families()):
                names = sorted(optional)
                for chosen in range(skipped, 2 ** len(names)):
                    yield required | {name for place, name in enumerate(names) if chosen >> place & 1}
                skipped = max(0, skipped - 2 ** len(names))

        return list(islice(sets(max(start, 0)), size))

    def biasing_paths(self, given: Names = (), most: int = 20) -> OpenPaths:
        """The paths that carry association but no effect, and are open once `given` is adjusted for."""
        return self._walks.open_paths(self.graph.require(given) - self.treatments - self.outcomes, most)

    def is_valid(self, names: frozenset[str]) -> bool:
        unusable = self._forbidden | self.treatments | self.outcomes | self.unmeasured
        return names.isdisjoint(unusable) and self._walks.blocked_by(names)

    def check(self, names: Names) -> SetCheck:
        chosen = self.graph.require(names)
        problems = [problem for name in sorted(chosen) if (problem := self._member_problem(name))]
        allowed = chosen - {problem.variable for problem in problems}
        paths = self.biasing_paths(allowed, _MOST_PROBLEM_PATHS).paths
        return SetCheck((*problems, *(self._path_problem(path, allowed) for path in paths)))

    def _member_problem(self, name: str) -> AdjustmentFlaw | None:
        if name in self.treatments | self.outcomes:
            role = "treatment" if name in self.treatments else "outcome"
            return AdjustmentFlaw("endpoint", name, f"“{name}” is the {role}, so it cannot be adjusted for.")
        if name in self.unmeasured:
            return AdjustmentFlaw("unmeasured", name, f"“{name}” is not measured, so it cannot be adjusted for.")
        if name in self.causal_nodes:
            route = f"from {quoted(sorted(self.treatments))} to {quoted(sorted(self.outcomes))}"
            sentence = f"“{name}” is a mediator on the way {route}. Adjusting for it removes part of the effect."
            return AdjustmentFlaw("mediator", name, sentence)
        if name in self._forbidden:
            sources = self._cut.ancestors(name) & self.causal_nodes
            source = quoted(sorted(sources & self.outcomes or sources))
            return AdjustmentFlaw(
                "descendant", name, f"“{name}” is caused by {source}. Adjusting for it distorts the effect."
            )
        return None

    def _path_problem(self, path: Path, given: set[str]) -> AdjustmentFlaw:
        if not path.colliders:
            blockers = self.candidates.intersection(path.nodes)
            if not blockers:
                cure = "No measured variable closes it."
            else:
                cure = f"Adjusting for {'' if len(blockers) == 1 else 'one of '}{quoted(sorted(blockers))} closes it."
            return AdjustmentFlaw("open path", None, f"The path {path.text} stays open. {cure}", path)
        collider = path.colliders[0]
        opener = collider if collider in given else min(self.backdoor_graph.descendants(collider) & given)
        role = "is a collider" if opener == collider else f"is caused by the collider “{collider}”"
        return AdjustmentFlaw(
            "collider", opener, f"“{opener}” {role}: adjusting for it opens the path {path.text}.", path
        )
