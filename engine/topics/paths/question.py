"""How much of the effect travels along these paths alone?"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal, Self

from ...errors import InputError, NotIdentified
from ...graph.causal_paths import CausalPath, CausalPaths
from ...graph.dag import Edge
from ...queries.path_effects import PathEffect, follow_paths, measured_paths
from ..common.answer import Answer
from ..common.comparison import Comparison, source
from ..common.script_lines import printed
from ..common.study import Study
from .answers import each_path_answer, path_answer

_MOST_OFFERED = 60
_MOST_COMPARED = 12


def study_paths(study: Study) -> CausalPaths:
    treatment, outcome = study.focus
    routes = measured_paths(source(study), study.graph, treatment, outcome)
    if not routes.count:
        raise InputError(
            f"The graph has no path of arrows from “{treatment}” to “{outcome}”. Choose another pair, or add an edge."
        )
    return routes


def _default_edges(routes: CausalPaths) -> tuple[Edge, ...]:
    """All the way through one child of the treatment, which data can identify: a mediator, if its paths are few."""
    shortest = [path[1] for path in _shortest(routes)]
    children = dict.fromkeys([*shortest, *(effect for cause, effect in routes.edges if cause == routes.treatment)])
    return routes.edges_through(
        min(children, key=lambda child: (max(routes.count_through(child), _MOST_OFFERED), child == routes.outcome))
    )


def _shortest(routes: CausalPaths, edges: Iterable[Edge] | None = None) -> tuple[CausalPath, ...]:
    return tuple(islice(routes.shortest_first(edges), _MOST_OFFERED))


def offered_paths(routes: CausalPaths) -> list[CausalPath]:
    return list(dict.fromkeys([*_shortest(routes), *_shortest(routes, _default_edges(routes))]))


@dataclass(frozen=True)
class PathsQuestion(Comparison):
    choose_by: Literal["paths", "edges"] = "paths"
    #: Each runs from the treatment to the outcome. None, here and for edges, stands for those through one mediator.
    paths: tuple[tuple[str, ...], ...] | None = None
    edges: tuple[Edge, ...] | None = None

    def resolved(self, study: Study) -> Self:
        routes = study_paths(study)
        default = _default_edges(routes)
        paths = tuple(path for path in self.paths or () if routes.has(path))
        edges = tuple(edge for edge in self.edges or () if edge in routes.edges)
        return replace(
            self.with_comparison(study),
            paths=() if self.paths == () else paths or _shortest(routes, default),
            edges=() if self.edges == () else edges or default,
        )

    def _chosen(self, routes: CausalPaths) -> list[CausalPath]:
        return sorted(
            routes.chosen(self.paths or (), ()) if self.choose_by == "paths" else routes.chosen((), self.edges or ())
        )

    def _effects(self, study: Study, choices: list[list[CausalPath]]) -> list[PathEffect]:
        fitted = source(study), self.response(study), self.contrast
        return study.run.long("Following the paths", follow_paths, *fitted, study.graph, choices)

    def along_chosen(self, study: Study) -> Answer:
        asked, routes = self.resolved(study), study_paths(study)
        return path_answer(asked._effects(study, [asked._chosen(routes)])[0], routes)

    def along_each(self, study: Study) -> list[Answer]:
        """Nothing where there is one path, or where single paths cannot be told apart."""
        routes = study_paths(study)
        if routes.count > 1:
            with suppress(InputError, NotIdentified):
                singles = [[path] for path in offered_paths(routes)[:_MOST_COMPARED]]
                return [each_path_answer(self.resolved(study)._effects(study, singles), routes)]
        return []

    def answers(self, study: Study) -> list[Answer]:
        return [self.along_chosen(study), *self.along_each(study)]

    def script(self, study: Study) -> list[str]:
        asked = self.resolved(study)
        lines = [
            f"along = {asked.call(study, 'path_effect', f'{asked.choose_by}={getattr(asked, asked.choose_by)!r}')}",
            printed('"Along the chosen paths:"', "along"),
            printed('"Along all paths:"', "along.total"),
        ]
        each = [
            f"for path in {offered_paths(study_paths(study))[:_MOST_COMPARED]!r}:",
            f"    alone = {asked.call(study, 'path_effect', 'paths=[path]')}",
            "    " + printed("*path", "alone"),
        ]
        return lines + each * bool(self.along_each(study))
