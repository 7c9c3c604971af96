"""What would happen to the outcome if the treatment were set or shifted?"""

from contextlib import suppress
from dataclasses import dataclass, fields, replace
from typing import Literal, Self

import numpy as np

from ...basics import Value
from ...errors import InputError, NotIdentified
from ...estimation.contrast import Among, Contrast, Manipulation, Shifting
from ...estimation.events import is_amount
from ...estimation.route import Approach, Method
from ...graph.identification import Identification
from ...table.column import Column
from ..common.answer import Answer
from ..common.comparison import fitting_approach, identification, planned
from ..common.study import Study
from ..common.values import fitting_event, fitting_pair, study_column
from .identification import identification_answer
from .inquiry import Inquiry
from .script import effect_lines, further_lines
from .verdict import verdict_answer

Extra = Literal["dose", "variation", "trust", "reruns"]


@dataclass(frozen=True)
class AlsoSet:
    """Another variable that is set together with the treatment."""

    name: str
    treated: Value | None = None
    control: Value | None = None


@dataclass(frozen=True)
class EffectQuestion:
    #: "set" compares `treated` with `control`; "add" and "scale" move each row's own value `by` or `times`.
    change: Literal["set", "add", "scale"] = "set"
    treated: Value | None = None
    control: Value | None = None
    among: Among = "all"
    also_set: tuple[AlsoSet, ...] = ()
    by: float | None = None
    times: float = 1.1
    #: These five are as in `Approach`.
    method: Method | None = None
    adjust_for: tuple[str, ...] | None = None
    instrument: str | None = None
    cluster: str | None = None
    event: Value | None = None
    #: The covariate to split the effect by; None picks the one that matters most.
    modifier: str | None = None
    #: The further answers that were asked for, which a report repeats.
    extras: tuple[Extra, ...] = ()

    def resolved(self, study: Study) -> Self:
        treatment = study_column(study, study.focus[0])
        own = _filled(study, AlsoSet(treatment.name, self.treated, self.control))
        change = self.change if is_amount(treatment) else "set"
        others = [item for item in self.also_set if change == "set" and item.name in settable(study)]
        question = replace(
            self,
            change=change,
            treated=own.treated,
            control=own.control,
            also_set=tuple(_filled(study, item) for item in others),
            by=_round_step(treatment) if self.by is None else self.by,
            event=fitting_event(study, self.event),
        )
        approach = fitting_approach(study, question.approach, question.treatments(study))
        adjusting = approach.method == "adjustment" and question.identification(study).affects
        return replace(question, **vars(approach), among=self.among if adjusting or self.among != "overlap" else "all")

    @property
    def approach(self) -> Approach:
        return Approach(**{field.name: getattr(self, field.name) for field in fields(Approach)})

    def columns(self, study: Study) -> set[str]:
        return {self.cluster} if self.cluster else set()

    def treatments(self, study: Study) -> tuple[str, ...]:
        return study.focus[0], *(item.name for item in self.also_set)

    def identification(self, study: Study) -> Identification:
        return identification(study, self.treatments(study))

    def inquiry(self, study: Study) -> Inquiry:
        """The question with its route chosen, ready to be answered."""
        question = self.resolved(study)
        change = question._change()
        return Inquiry(study, planned(study, question.treatments(study), change, question.approach), change)

    def _change(self) -> Manipulation:
        if self.change != "set":
            return Shifting(by=self.by or 0.0) if self.change == "add" else Shifting(times=self.times)
        pairs = [(self.treated, self.control), *((item.treated, item.control) for item in self.also_set)]
        treated, control = zip(*pairs, strict=True)
        return Contrast(treated, control, self.among)

    def _for_dose(self) -> Self:
        return replace(self, change="set", also_set=())

    def dose(self, study: Study) -> Answer:
        return self._for_dose().inquiry(study).dose()

    def modifiers(self, study: Study) -> list[str]:
        """What the effect can be split by: the variables adjusted for, and any that could join them."""
        route, adjustment = self.inquiry(study).route, self.resolved(study).identification(study).adjustment
        if route.method != "adjustment":
            return []
        spare = sorted(adjustment.candidates.difference(route.covariates))
        return [
            *route.covariates,
            *(name for name in spare if adjustment.is_valid(frozenset([*route.covariates, name]))),
        ]

    def _for_variation(self, study: Study) -> Self:
        """A variable to split by is adjusted for too."""
        question, covariates = self.resolved(study), self.inquiry(study).route.covariates
        if self.modifier not in self.modifiers(study):
            return replace(question, modifier=None)
        return question if self.modifier in covariates else replace(question, adjust_for=(*covariates, self.modifier))

    def variation(self, study: Study) -> Answer:
        question = self._for_variation(study)
        return question.inquiry(study).variation(question.modifier)

    def _further(self, study: Study) -> dict[Extra, list[Answer]]:
        inquiry, found = self.inquiry(study), {}
        further = {
            "dose": lambda: [self.dose(study)],
            "variation": lambda: [self.variation(study)],
            "trust": inquiry.trust,
            "reruns": lambda: [inquiry.reruns()] if inquiry.response().learns else [],
        }
        for extra in self.extras:
            # The page showed why there is no such answer, and the main one stands without it.
            with suppress(InputError, NotIdentified):
                found[extra] = further[extra]()
        return found

    def trust_details(self, study: Study) -> list[Answer]:
        """The figures and charts behind the verdict."""
        wanted = replace(self, extras=("trust", "reruns") if "reruns" in self.extras else ("trust",))
        return [answer for answers in wanted._further(study).values() for answer in answers]

    def answers(self, study: Study) -> list[Answer]:
        answers = [self.inquiry(study).effect()]
        if study.loaded is not None:
            answers.append(verdict_answer(self.inquiry(study), "reruns" in self.extras))
            answers.append(identification_answer(self.resolved(study).identification(study)))
        return answers + [answer for further in self._further(study).values() for answer in further]

    def script(self, study: Study) -> list[str]:
        question = self.resolved(study)
        lines = effect_lines(question.inquiry(study), question.approach)
        for extra in (extra for extra, answers in self._further(study).items() if answers):
            variants = {"dose": question._for_dose(), "variation": question._for_variation(study)}
            own = variants.get(extra, question).resolved(study)
            lines += further_lines(extra, own.inquiry(study), own.approach, own.modifier)
        return lines


def settable(study: Study) -> list[str]:
    """The variables that can be set beside the treatment."""
    names = [name for name in study.graph.order if name not in study.focus]
    return names if study.loaded is None else [name for name in names if name in study.table.kinds]


def _filled(study: Study, item: AlsoSet) -> AlsoSet:
    return AlsoSet(item.name, *fitting_pair(study, item.name, item.treated, item.control))


def _round_step(column: Column) -> float:
    """A power of ten under the column's standard deviation, and at least 1 for whole numbers."""
    if not is_amount(column):
        return 1.0
    amounts = column.amounts(column.values)
    amounts = amounts[np.isfinite(amounts)]
    step = 10.0 ** np.floor(np.log10(amounts.std()))
    return float(max(step, 1) if (amounts % 1 == 0).all() else step)
