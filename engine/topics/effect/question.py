"""What would happen to the outcome if the treatment were set or shifted?"""

from contextlib import suppress
from dataclasses import dataclass, fields, replace
from typing import Literal, Self

import numpy as np

from ...basics import Value
from ...errors import InputError, NotIdentified
from ...estimation.contrast import Among, Change, Contrast, Shift
from ...estimation.route import Approach, Method, Route, choose_route, identify_in, open_methods
from ...estimation.sample import is_amount
from ...graph.identification import Identification
from ...table.column import Column
from ..common.answer import Answer
from ..common.study import Study
from ..common.study_model import source_in_script
from ..common.values import fitting_event, fitting_pair, study_column
from .identification import identification_answer
from .inquiry import Inquiry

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
        if study.loaded is None:
            return replace(question, among="all" if self.among == "overlap" else self.among)
        found = question.identification(study)
        methods = open_methods(study.table, found)
        method = self.method if self.method in methods else next(iter(methods), None)
        instruments = [item.name for item in found.instruments]
        adjusting = method == "adjustment" and found.affects
        return replace(
            question,
            among=self.among if adjusting or self.among != "overlap" else "all",
            method=method,
            adjust_for=self.adjust_for if set(self.adjust_for or ()) <= set(study.graph.nodes) else None,
            instrument=self.instrument if method == "instrument" and self.instrument in instruments else None,
            cluster=self.cluster if self.cluster in study.table.kinds else None,
        )

    def columns(self, study: Study) -> set[str]:
        return {self.cluster} if self.cluster else set()

    def treatments(self, study: Study) -> tuple[str, ...]:
        return study.focus[0], *(item.name for item in self.also_set)

    def identification(self, study: Study) -> Identification:
        return study.run(identify_in, study.loaded, study.graph, self.treatments(study), study.focus[1])

    def inquiry(self, study: Study) -> Inquiry:
        """The question with its route chosen, ready to be answered."""
        question = self.resolved(study)
        approach = Approach(**{field.name: getattr(question, field.name) for field in fields(Approach)})
        if study.loaded is None:
            route = Route("simulation", question.treatments(study), study.focus[1])
        else:
            route = study.run(choose_route, study.table, question.identification(study), approach)
        return Inquiry(study, route, approach, question._change())

    def _change(self) -> Change:
        if self.change != "set":
            return Shift(by=self.by or 0.0) if self.change == "add" else Shift(times=self.times)
        pairs = [(self.treated, self.control), *((item.treated, item.control) for item in self.also_set)]
        treated, control = zip(*pairs, strict=True)
        return Contrast(treated, control, self.among)

    def dose(self, study: Study) -> Answer:
        return replace(self, change="set", also_set=()).inquiry(study).dose()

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

    def variation(self, study: Study) -> Answer:
        return self.inquiry(study).variation(self.modifier if self.modifier in self.modifiers(study) else None)

    def answers(self, study: Study) -> list[Answer]:
        inquiry = self.inquiry(study)
        answers = [inquiry.effect()]
        if study.loaded is not None:
            answers.append(identification_answer(self.resolved(study).identification(study)))
        further = {
            "dose": lambda: [self.dose(study)],
            "variation": lambda: [self.variation(study)],
            "trust": inquiry.trust,
            "reruns": lambda: [inquiry.reruns()],
        }
        for extra in self.extras:
            # The page showed why there is no such answer, and the main one stands without it.
            with suppress(InputError, NotIdentified):
                answers += further[extra]()
        return answers

    def script(self, study: Study) -> list[str]:
        inquiry = self.inquiry(study)
        change, names, outcome = inquiry.change, inquiry.route.treatments, inquiry.route.outcome
        source = source_in_script(study)
        if isinstance(change, Shift):
            call = f"shift_effect({source}, graph, {names[0]!r}, {outcome!r}, by={change.by!r}, times={change.times!r}"
        else:
            treatment, treated, control = (
                part if self.also_set else part[0] for part in (names, change.treated, change.control)
            )
            call = f"effect({source}, graph, {treatment!r}, {outcome!r}, {treated!r}, {control!r}, {change.among!r}"
        chosen = ", ".join(f"{name}={value!r}" for name, value in vars(inquiry.approach).items() if value is not None)
        return [
            f"approach = engine.Approach({chosen})",
            f"effect = engine.{call}, approach=approach, seed=seed)",
            'print("Effect:", effect.value, "95% interval:", effect.low, "to", effect.high)',
        ]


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
