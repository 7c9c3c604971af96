"""How much of the effect passes through these mediators?"""

from dataclasses import dataclass, field, replace
from typing import Self

from ...basics import Value
from ...graph.mediation_conditions import suggested_mediators
from ...queries.mediation.report import default_levels, mediation_design, split_effect
from ...queries.mediation.result import Mediation
from ..common.answer import Answer
from ..common.comparison import Comparison, source
from ..common.script_lines import printed
from ..common.study import Study
from ..common.values import fitting, study_column
from .answers import conditions_answer, mediation_answer


def mediator_options(study: Study) -> tuple[str, ...]:
    between = suggested_mediators(study.graph, *study.focus)
    return tuple(name for name in between if study.loaded is None or name in study.loaded.kinds)


@dataclass(frozen=True)
class MediationQuestion(Comparison):
    #: None stands for all that the graph suggests.
    mediators: tuple[str, ...] | None = None
    #: By mediator: its level in the controlled direct effect, and where the controlled indirect effect moves it.
    held: dict[str, Value] = field(default_factory=dict)
    moved: dict[str, Value] = field(default_factory=dict)

    def resolved(self, study: Study) -> Self:
        options = mediator_options(study)
        chosen = tuple(name for name in self.mediators or () if name in options)
        mediators = () if self.mediators == () else chosen or options
        held, moved = {}, {}
        for name in mediators:
            column = study_column(study, name)
            first, second = study.run(default_levels, column)
            held[name] = fitting(column, self.held.get(name), first)
            moved[name] = fitting(column, self.moved.get(name), first if held[name] == second else second)
        return replace(self.with_comparison(study), mediators=mediators, held=held, moved=moved)

    def report(self, study: Study) -> Mediation:
        asked = self.resolved(study)
        design = study.run(mediation_design, source(study), study.graph, *study.focus, asked.mediators)
        fitted = source(study), asked.response(study, required=False), asked.contrast
        return study.run.long("Splitting the effect", split_effect, *fitted, design, asked.held, asked.moved)

    def answers(self, study: Study) -> list[Answer]:
        report = self.report(study)
        return [conditions_answer(report.design), mediation_answer(report)]

    def script(self, study: Study) -> list[str]:
        asked = self.resolved(study)
        further = f"mediators={list(asked.mediators or ())!r}, held={asked.held!r}, moved={asked.moved!r}"
        return [
            f"report = {asked.call(study, 'mediation', further)}",
            "for name, part in vars(report).items():",
            "    if isinstance(part, engine.Estimate):",
            "        " + printed("name", "part"),
            "if report.sensitivity:",
            '    print("Correlation that would explain it away:", report.sensitivity.tipping_point)',
        ]
