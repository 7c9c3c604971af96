"""Why does the outcome differ between two periods or groups?"""

from dataclasses import dataclass, replace
from typing import Self

from ...basics import Progress, no_progress
from ...errors import InputError, NotIdentified
from ...estimation.events import Subject
from ...graph.dag import Graph
from ...queries.change.explanation import ExplainedChange, comparable, divide_change
from ...table.conditions import Condition
from ...table.table import Table
from ..common.answer import Answer
from ..common.comparison import spelled
from ..common.outcome_scale import subject
from ..common.study import Study
from ..common.values import fitting_event
from ..data.question import level_names
from .answers import change_answer
from .periods import splitters, suggested_splitter, usual_parts


@dataclass(frozen=True)
class ChangeQuestion:
    #: The column that splits the rows. None takes the table's periods, if it has any.
    by: str | None = None
    before: Condition | None = None
    after: Condition | None = None

    def resolved(self, study: Study) -> Self:
        by = self.by if self.by in splitters(study) else suggested_splitter(study)
        if by is None:
            return replace(self, by=None, before=None, after=None)
        levels = study.run(level_names, study.table, by)

        def fitting(given: Condition | None, usual: Condition) -> Condition:
            if given is None or given.column != by or not set(given.levels) <= set(levels):
                return usual
            return usual if levels and (given.low, given.high) != (None, None) else given

        before, after = map(fitting, (self.before, self.after), study.run(usual_parts, study.table, by))
        return replace(self, by=by, before=before, after=after)

    def columns(self, study: Study) -> set[str]:
        return {self.by} if self.by else set()

    def _arguments(self, study: Study) -> tuple[Condition, Condition, Graph, Subject] | None:
        if not (self.before and self.after):
            return None
        graph = study.graph.subgraph(set(study.graph.nodes) - {self.before.column})
        return self.before, self.after, graph, subject(study.focus[1], fitting_event(study, study.approach.event))

    def answers(self, study: Study) -> list[Answer]:
        if not (arguments := self.resolved(study)._arguments(study)):
            return []
        found = study.run.long("Comparing the two", _between, study.table, *arguments, study.seed)
        return [change_answer(found, *arguments[:2], study.graph)]

    def script(self, study: Study) -> list[str]:
        if not self.answers(study) or not (arguments := self.resolved(study)._arguments(study)):
            return []
        before, after, _, outcome = arguments
        return [
            f"before = table.take({spelled(before)}.met(table))",
            f"after = table.take({spelled(after)}.met(table))",
            f"within = graph.subgraph(set(graph.nodes) - {{{before.column!r}}})",
            f"print(engine.explain_change(before, after, within, {spelled(outcome)}, seed=seed).to_csv())",
        ]


def change_applies(study: Study) -> bool:
    """False for series whose suggested periods would be refused, as when a cause takes time to act."""
    if study.series is None or study.outcome is None:
        return study.loaded is not None
    arguments = ChangeQuestion().resolved(study)._arguments(study)
    return arguments is None or study.run(_can_compare, study.table, *arguments[:3], study.outcome, study.seed)


def _can_compare(table: Table, before: Condition, after: Condition, graph: Graph, outcome: str, seed: int) -> bool:
    try:
        comparable(table.take(before.met(table)), table.take(after.met(table)), graph, outcome, seed)
    except (InputError, NotIdentified):
        return False
    return True


def _between(
    table: Table,
    before: Condition,
    after: Condition,
    graph: Graph,
    outcome: Subject,
    seed: int,
    progress: Progress = no_progress,
) -> ExplainedChange:
    first, second = before.met(table), after.met(table)
    for condition, rows in ((before, first), (after, second)):
        if not rows.any():
            raise InputError(f"There is no row where {condition}. Choose other values.")
    if shared := int((first & second).sum()):
        raise InputError(f"The two samples share {shared:,} of their rows. Choose values that do not overlap.")
    return divide_change(table.take(first), table.take(second), graph, outcome, seed, progress)
