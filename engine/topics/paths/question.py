"""How much of the effect travels along these paths alone?"""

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


def offered_paths(routes: CausalPaths) -> list[CausalPath]:
    return list(islice(routes.shortest_first(), _MOST_OFFERED))


@dataclass(frozen=True)
class PathsQuestion(Comparison):
    choose_by: Literal["paths", "edges"] = "paths"
    #: Each runs from the treatment to the outcome. None, here and for edges, stands for those through one mediator.
    paths: tuple[tuple[str, ...], ...] | None = None
    edges: tuple[Edge, ...] | None = None

    def resolved(self, study: Study) -> Self:
        routes = study_paths(study)
        offered = offered_paths(routes)
        first = next((path for path in offered if len(path) > 2), offered[0])[:2]
        paths = tuple(path for path in self.paths or () if path in offered)
        edges = tuple(edge for edge in self.edges or () if edge in routes.edges)
        onward = study.graph.descendants(first[1]) | {first[1]}
        return replace(
            self.with_comparison(study),
            paths=() if self.paths == () else paths or tuple(path for path in offered if path[:2] == first),
            edges=()
            if self.edges == ()
            else edges or tuple(one for one in routes.edges if one == first or one[0] in onward),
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
