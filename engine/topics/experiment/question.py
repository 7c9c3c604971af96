"""What did each arm of a randomised experiment do?"""

import re
from dataclasses import dataclass, replace
from typing import Self

import pandas as pd

from ...basics import Value
from ...errors import InputError
from ...estimation.contrast import Contrast
from ...estimation.duration import Duration
from ...estimation.duration_signs import likely_duration, possible_duration, unsettled_duration
from ...estimation.events import Event, Subject, column_name
from ...estimation.sample import Sample
from ...phrasing import cell, listing, percent
from ...queries.effects.survival import trace_survival
from ...queries.experiments.comparing import experiment, responses
from ...queries.experiments.integrity import Integrity, integrity
from ...queries.experiments.layout import randomised_unit, with_baseline_filled
from ...table.column import Column
from ...table.names import name_words
from ...table.table import Table
from ..common.answer import Answer
from ..common.charts import ACTUAL, PALETTE
from ..common.checklist import Check
from ..common.comparison import spelled
from ..common.design import Opening, verdict
from ..common.firmness import capitalised
from ..common.script_lines import printed
from ..common.study import Study
from ..common.values import fitting, study_column
from ..duration.checks import censoring_check
from ..duration.curves import survival_chart
from ..duration.question import fits_table, unsettled_error
from ..intake.suggestions import measures
from .checks import balance_answer, experiment_checks
from .wording import Result, compliers_answer, results_answer

_CONTROLS = re.compile(
    r"\b(cont(rol)?|ctr?l|placebo|sham|baseline|holdout|no(ne)?|untreated|obs(ervation)?|waitlist|old|usual|standard|"
    r"regular|current|default)\b"
)
_MOST_ARMS = 12


def _likely_control(column: Column) -> Value:
    named = [level for level in column.levels if _CONTROLS.search(name_words(level))]
    return (named or column.levels)[0]


def has_arms(study: Study, name: str) -> bool:
    return name in study.table.kinds and 2 <= len(study_column(study, name).levels) <= _MOST_ARMS


def _survival(
    table: Table, arm: str, duration: Duration, before: tuple[str, ...], unit: str | None, seed: int, *arms: Value
) -> tuple[Sample, list[pd.DataFrame]]:
    """Each of the other arms' curves, with that of the first."""
    filled, names = with_baseline_filled(table, sorted(before))
    (response,) = responses(filled, arm, [replace(duration, measure="chance")], names, unit, seed)
    return response.sample, [trace_survival(response, Contrast((other,), arms[:1])) for other in arms[1:]]


@dataclass(frozen=True)
class ExperimentQuestion:
    arm: str = ""
    outcomes: tuple[str, ...] = ()
    before: tuple[str, ...] = ()
    control: Value | None = None
    #: None stands for every other arm.
    treated: tuple[Value, ...] | None = None
    #: What was randomised. None takes the column that looks like it, or else the table's unit.
    unit: str | None = None
    #: The column that says who really took the treatment.
    took: str | None = None
    #: The control's planned share of the units, in percent. None stands for equal arms.
    control_percent: float | None = None
    #: The outcomes that the user has said are part of a duration, and those that are not.
    durations: tuple[Duration, ...] = ()
    plain: tuple[str, ...] = ()
    #: An outcome that the user says is part of a duration, although its name does not show it.
    timed: str | None = None

    def begun(self, study: Study, opening: Opening) -> Self | None:
        """An amount that was randomised has no arms, and is left to the graph. So are start-stop rows."""
        duration = study.run(likely_duration, study.table, opening.outcome)
        if not has_arms(study, opening.treatment) or (
            duration and duration.start and opening.outcome not in self.plain
        ):
            return None
        kept = self if self.arm == opening.treatment else type(self)()
        outcomes = kept.outcomes if opening.outcome in kept.outcomes else (opening.outcome,)
        return replace(kept, arm=opening.treatment, outcomes=outcomes, before=opening.before)

    def grounds(self, study: Study, opening: Opening) -> str:
        """The form itself judges whether to suggest it."""
        return ""

    def resolved(self, study: Study) -> Self:
        if not has_arms(study, self.arm):
            raise InputError(f"“{self.arm}” no longer holds from 2 to {_MOST_ARMS} arms. Revise your question.")
        column, names = study_column(study, self.arm), [name for name in measures(study.table) if name != self.arm]
        control = fitting(column, self.control, _likely_control(column))
        others = tuple(level for level in column.levels if level != control)
        outcomes = tuple(name for name in self.outcomes if name in names)
        durations = tuple(
            one for one in self.durations if {one.column, one.event} & {*outcomes} and fits_table(one, study)
        )
        measured = {*outcomes, *(name for one in durations for name in (one.column, one.event))}
        took = self.took if self.took in names and self.took not in measured else None
        unit = self.unit if self.unit in study.table.kinds and self.unit not in (self.arm, *measured) else None
        unit = unit or study.run(randomised_unit, study.table, self.arm, tuple(sorted(measured)))
        taken = {self.arm, took, unit, *measured}
        return replace(
            self,
            outcomes=outcomes,
            before=tuple(name for name in self.before if name in study.table.kinds and name not in taken),
            control=control,
            treated=tuple(level for level in others if level in (self.treated or ())) or others,
            unit=unit,
            took=took,
            durations=durations,
            timed=self.timed if self.timed in outcomes else None,
        )

    def columns(self, study: Study) -> set[str]:
        return set()

    def unsettled(self, study: Study) -> tuple[str, Duration] | None:
        """The first outcome that may be part of a duration, about which the user has not been asked."""
        known = {*self.plain, *(name for one in self.durations for name in (one.column, one.event))}
        for name in (name for name in self.outcomes if name not in known):
            if name == self.timed:
                found = study.run(possible_duration, study.table, name, self.arm)
            else:
                found = study.run(likely_duration, study.table, name)
            if found and self.arm not in (found.column, found.event):
                return name, found
        return None

    def _subjects(self, study: Study) -> tuple[Subject, ...]:
        """A duration gives its time for the one column and its chance for the other. Categories give each's chance."""
        if pending := self.unsettled(study):
            raise unsettled_error(pending[0])
        if not self.outcomes:
            raise InputError("Choose at least one outcome.")
        subjects: list[Subject] = []
        for name in self.outcomes:
            column = study_column(study, name)
            if own := next((one for one in self.durations if name in (one.column, one.event)), None):
                if own.start is not None:
                    raise InputError(
                        f"Start-stop rows have an analysis of their own. For it, choose “{name}” as the outcome under "
                        "Revise your question, and remove it here."
                    )
                subjects.append(replace(own, measure="time" if name == own.column else "chance"))
            elif column.kind == "nominal" and 2 < len(column.levels) <= _MOST_ARMS:
                subjects += [Event(name, "is", level) for level in column.levels]
            else:
                subjects.append(name)
        return tuple(subjects)

    def _arguments(self, study: Study) -> dict[str, object]:
        asked = {"arm": self.arm, "outcomes": self._subjects(study), "before": self.before}
        return asked | {"treated": self.treated, "control": self.control, "unit": self.unit, "took": self.took}

    def results(self, study: Study) -> list[Result]:
        assert self.control is not None
        arguments: dict = self._arguments(study)
        found = study.run.long("Comparing the arms", experiment, study.table, **arguments, seed=study.seed)
        # The user has settled what Python can only warn of.
        settled = {caution for name in self.plain for caution in unsettled_duration(study.table, name, [self.arm])}
        return [
            Result(
                self.arm, arm, self.control, replace(one, cautions=tuple(c for c in one.cautions if c not in settled))
            )
            for (_, arm), one in found.items()
        ]

    def effect(self, study: Study) -> Answer:
        answer = results_answer(self.results(study))
        failed = [check.finding for check in self.checks(study) if check.grade == "failed"]
        doubted = "This may not be a fair comparison. If it is: " * bool(failed)
        return replace(answer, sentence=doubted + answer.sentence, cautions=(*failed, *answer.cautions))

    def compliers(self, study: Study) -> Answer:
        return compliers_answer(self.results(study), self.took or "")

    def _survival(self, study: Study, duration: Duration) -> tuple[Sample, list[pd.DataFrame]]:
        assert self.control is not None
        asked = study.table, self.arm, duration, self.before, self.unit, study.seed
        return study.run(_survival, *asked, self.control, *self.treated or ())

    def survival(self, study: Study) -> list[Answer]:
        answers = []
        for duration in self.durations:
            sample, frames = self._survival(study, duration)
            curves = {f"{self.arm} = {cell(self.control)}": (frames[0], "control", ACTUAL)}
            for place, (level, frame) in enumerate(zip(self.treated or (), frames, strict=True)):
                curves[f"{self.arm} = {cell(level)}"] = frame, "treated", PALETTE[place % (len(PALETTE) - 1)]
            ends = listing(
                f"{percent(1 - frame[side].iloc[-1])} with {name}" for name, (frame, side, _) in curves.items()
            )
            sentence = capitalised(f"{sample.measure.text} is about {ends}.")
            answers.append(Answer(f"Survival: {duration.column}", sentence, (survival_chart(duration, curves),)))
        return answers

    def _integrity(self, study: Study) -> Integrity:
        assert self.control is not None
        names = tuple(dict.fromkeys(map(column_name, self._subjects(study))))
        asked = study.table, self.arm, self.control, names, self.before, self.unit, self._planned
        return study.run(integrity, *asked, study.seed)

    @property
    def _planned(self) -> float | None:
        return self.control_percent / 100 if self.control_percent and 0 < self.control_percent < 100 else None

    def checks(self, study: Study) -> list[Check]:
        unit = self.unit or " and ".join(study.table.roles.unit_columns)
        own = experiment_checks(self._integrity(study), self.results(study), unit, self._planned)
        return own + [censoring_check(self._survival(study, duration)[0]) for duration in self.durations]

    def trust_details(self, study: Study) -> list[Answer]:
        found = self._integrity(study)
        return [balance_answer(found)] if len(found.balance) else []

    def answers(self, study: Study) -> list[Answer]:
        compliers = [self.compliers(study)] if self.took else []
        main = [self.effect(study), verdict(self.checks(study))]
        return [*main, *compliers, *self.survival(study), *self.trust_details(study)]

    def script(self, study: Study) -> list[str]:
        arguments = ", ".join(f"{name}={spelled(value)}" for name, value in self._arguments(study).items())
        return [
            f"for (outcome, arm), effect in engine.experiment(table, {arguments}, seed=seed).items():",
            '    print(outcome, "in arm", arm, "corrected p:", effect.p_value, "detectable:", effect.detectable)',
            '    figures = {"Difference": effect, "Corrected": effect.corrected, "Lift": effect.lift}',
            '    figures |= {"Treated": effect.means[0], "Control": effect.means[1], "Compliers": effect.compliers}',
            "    for name, figure in figures.items():",
            "        if figure:",
            "            " + printed('name + ":"', "figure"),
        ]
