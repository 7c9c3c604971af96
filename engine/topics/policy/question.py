"""Which policy, in which units and from when."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Self

from ...basics import Value
from ...errors import InputError
from ...estimation.policy.layout import Layout, find_layout, possible_times
from ...phrasing import counted, listing
from ...queries.policy import PolicyChecks, PolicyEffect, policy_checks, policy_effect
from ...table.column import level_name
from ...table.conditions import Condition
from ...table.table import Table
from ...table.timeline import period_name, timeline_of
from ..common.answer import Answer
from ..common.checklist import Check
from ..common.comparison import spelled
from ..common.design import Opening, verdict
from ..common.outcome_scale import chosen_level, subject
from ..common.script_lines import printed
from ..common.study import Study
from ..intake.suggestions import measures
from . import answers, trust

#: Where more of the adopters give it up again, and they are more than a few, it is no policy unless the user says so.
_MOST_WITHDRAWN, _FEW = 0.2, 3


def layout_if_any(table: Table, treatment: str | None, outcome: str, *given: Any) -> Layout | None:
    try:
        return find_layout(table, treatment, outcome, *given)
    except InputError:
        return None


def period_names(table: Table, time: str) -> list[str]:
    """Those in which a policy could begin."""
    series = table.series(time)
    return [
        period_name(label) for label in series.groupby(timeline_of(series).steps).first().drop(-1, errors="ignore")
    ][1:]


def _unit_names(table: Table, unit: str) -> tuple[str, ...]:
    return tuple(map(level_name, table.series(unit).dropna().drop_duplicates().sort_values()))


@dataclass(frozen=True)
class PolicyQuestion:
    """None takes what the table suggests. Methods other than `resolved` expect a resolved question."""

    #: Without one, the policy begins at `start`.
    treatment: str | None = None
    outcome: str = ""
    event: Value | None = None
    #: Empty for a single series.
    unit: tuple[str, ...] | None = None
    time: str | None = None
    start: str | None = None
    controls: tuple[str, ...] = ()
    #: Without a treatment, the units that got the policy, if not all did.
    adopters: tuple[str, ...] = ()

    def begun(self, study: Study, opening: Opening) -> Self:
        return type(self)(opening.treatment or None, opening.outcome)

    def grounds(self, study: Study, opening: Opening) -> str:
        layout = (
            study.run(layout_if_any, study.table, opening.treatment, opening.outcome) if opening.treatment else None
        )
        if layout is None:
            return ""
        (units, periods), adopters = layout.shape, int(layout.adopters.sum())
        if (layout.ends < periods).sum() > max(_FEW, _MOST_WITHDRAWN * adopters):
            return ""
        first, staggered = layout.starts[layout.adopters].min(), len(set(layout.starts[layout.adopters])) > 1
        when = f"at {layout.time} {period_name(layout.labels[first])}{' or later' * staggered}"
        where = f", in {adopters:,} of the {counted(units, 'unit')} by {listing(layout.unit)}" * bool(layout.unit)
        return f"Suggested because {opening.treatment} begins {when}{where}."

    def resolved(self, study: Study) -> Self:
        table = study.table
        if self.outcome not in measures(table):
            raise InputError("Choose the outcome that you want to explain.")
        treatment = self.treatment if self.treatment in table.kinds else None
        unit = self.unit if set(self.unit or ()) <= set(table.kinds) else None
        time, start = (self.time, self.start) if self.time is None or self.time in table.kinds else (None, None)
        if layout := study.run(layout_if_any, table, treatment, self.outcome, unit, time, start):
            unit, time = layout.unit, layout.time
        time = time or next(iter(possible_times(table, {treatment, self.outcome})), None)
        unit = (table.roles.unit_columns or None) if unit is None and treatment is None else unit
        question = replace(self, treatment=treatment, unit=unit, time=time, start=start)
        offered = question.possible_adopters(study)
        question = replace(question, adopters=tuple(name for name in self.adopters if name in offered))
        controls = tuple(name for name in question.possible_controls(study) if name in self.controls)
        return replace(question, controls=controls, event=chosen_level(study, self.outcome, self.event))

    def possible_controls(self, study: Study) -> list[str]:
        taken = self.treatment, self.outcome, self.time, *(self.unit or ())
        return [name for name in measures(study.table) if name not in taken]

    def possible_adopters(self, study: Study) -> tuple[str, ...]:
        """The units to choose from, where no column says which of them got the policy."""
        return (
            study.run(_unit_names, study.table, self.unit[0])
            if self.unit and not (self.treatment or self.unit[1:])
            else ()
        )

    @property
    def _marker(self) -> str | Condition | None:
        return Condition(self.unit[0], self.adopters) if self.unit and self.adopters else self.treatment

    def needs_start(self, study: Study) -> bool:
        """Whether the treatment leaves open when the policy began."""
        return not study.run(layout_if_any, study.table, self.treatment, self.outcome, self.unit, self.time, None)

    @property
    def _options(self) -> dict[str, Any]:
        return {"unit": self.unit, "time": self.time, "start": self.start, "controls": self.controls}

    def estimate(self, study: Study) -> PolicyEffect:
        asked = study.table, self._marker, subject(self.outcome, self.event)
        return study.run(policy_effect, *asked, **self._options)

    def _placebos(self, study: Study) -> PolicyChecks:
        asked = study.table, self._marker, subject(self.outcome, self.event)
        return study.run(policy_checks, *asked, **self._options)

    def effect(self, study: Study) -> Answer:
        return answers.effect_answer(self.treatment, self.estimate(study))

    def checks(self, study: Study) -> Iterable[Check]:
        return trust.checks(self.estimate(study), self._placebos(study))

    def trust_details(self, study: Study) -> list[Answer]:
        return trust.details(self.estimate(study), self._placebos(study))

    def columns(self, study: Study) -> set[str]:
        names = self.treatment, self.outcome, self.time, *(self.unit or ()), *self.controls
        return {name for name in names if name}

    def answers(self, study: Study) -> list[Answer]:
        return [self.effect(study), verdict(self.checks(study)), *self.trust_details(study)]

    def script(self, study: Study) -> list[str]:
        options = "".join(f", {name}={value!r}" for name, value in self._options.items())
        asked = f"table, {spelled(self._marker)}, {spelled(subject(self.outcome, self.event))}{options}"
        return [
            f"policy = engine.policy_effect({asked})",
            printed('"Effect:"', "policy"),
            "print(policy.by_period)",
            f"print(engine.policy_checks({asked}))",
        ]
