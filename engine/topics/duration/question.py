"""What does the treatment do to the time until an event?"""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal, Self

from ...basics import Value
from ...errors import InputError, NotIdentified
from ...estimation.contrast import Among, Contrast
from ...estimation.duration import Duration, Measure
from ...estimation.duration_signs import likely_duration
from ...estimation.fitting import plan_for
from ...estimation.route import Approach
from ...estimation.routes.spells import FromSpells
from ...phrasing import interval, number
from ...queries.effects import comparison
from ...queries.effects.survival import trace_survival
from ..common.answer import Answer
from ..common.charts import ACTUAL, SUPPOSED
from ..common.checklist import Check
from ..common.comparison import spelled
from ..common.design import Opening, verdict
from ..common.firmness import capitalised
from ..common.study import Study
from ..common.values import fitting_pair, study_column
from ..effect.average import EffectContext, effect_answer
from ..effect.inquiry import Inquiry
from ..effect.script import effect_lines, further_lines
from ..effect.verdict import verdict_answer
from ..effect.wording import scale_of, world_names
from .checks import censoring_check, timing_check
from .curves import survival_chart
from .merging import with_one_node

Onset = Literal["at the start", "later"]
Further = Literal["dose", "variation"]


def fits_table(duration: Duration, study: Study) -> bool:
    """Its columns and its event's values are still there, and can be read."""
    with suppress(InputError):
        study.table.series(duration.column), study.table.series(duration.start or duration.column)
        duration.ended(study_column(study, duration.event))
        return True
    return False


def unsettled_error(outcome: str) -> InputError:
    return InputError(f"“{outcome}” may be part of a time until an event. Say on the Intervene page whether it is.")


@dataclass(frozen=True)
class DurationQuestion:
    """About the study's treatment and outcome, which may be either the time or the event."""

    #: None takes the pair that is spotted.
    duration: Duration | None = None
    #: The treatment that the user has said this of, and when it began. Until then no number is given.
    timing: tuple[str, Onset] | None = None
    #: Outcomes that the user says are no durations.
    plain: tuple[str, ...] = ()
    treated: Value | None = None
    control: Value | None = None
    among: Among = "all"
    extras: tuple[Further, ...] = ()

    def pair(self, study: Study, treatment: str | None, outcome: str | None) -> Duration | None:
        """The duration that this outcome is or may be part of."""
        if study.loaded is None or outcome is None or outcome in self.plain:
            return None
        own = self.duration
        if not (own and outcome in (own.column, own.event) and fits_table(own, study)):
            own = study.run(likely_duration, study.table, outcome)
        return own if own and (treatment or "") not in (own.column, own.event, own.start) else None

    def resolved(self, study: Study) -> Self:
        treatment, duration = study.focus[0], self.pair(study, *study.focus)
        timing = self.timing if self.timing and self.timing[0] == treatment and duration == self.duration else None
        treated, control = fitting_pair(study, treatment, self.treated, self.control)
        among = "all" if duration and duration.start else self.among
        return replace(self, duration=duration, timing=timing, treated=treated, control=control, among=among)

    def begun(self, study: Study, opening: Opening) -> Self:
        return self

    def grounds(self, study: Study, opening: Opening) -> str:
        return ""

    def columns(self, study: Study) -> set[str]:
        return {study.approach.cluster} if study.approach.cluster else set()

    def _settled(self, study: Study) -> Duration:
        (treatment, outcome), duration = study.focus, self.duration
        if duration is None or self.timing is None:
            raise unsettled_error(outcome)
        if self.timing[1] == "later" and duration.start is None:
            raise NotIdentified(
                f"This table cannot answer. If {treatment} can start during follow-up, only rows that lasted long "
                f"enough got it, so it would seem to lengthen {duration.column} even if it did nothing. An answer "
                f"needs start-stop rows: for each unit, one row for the time before {treatment} and one for after, "
                "each with its start, its stop and whether it ended in the event."
            )
        return duration

    def inquiry(self, study: Study, measure: Measure = "time") -> Inquiry:
        duration, (treatment, outcome) = replace(self._settled(study), measure=measure), study.focus
        # A unit's later spell exists only because it lasted, so the unit cannot be its own control.
        units = study.table.roles.unit_columns if duration.start else ()
        study = replace(study, graph=with_one_node(study.graph, outcome, duration, units), outcome=duration.column)
        assert self.treated is not None and self.control is not None
        change, approach = (
            Contrast((self.treated,), (self.control,), self.among),
            Approach(cluster=study.approach.cluster),
        )
        plan = study.run(plan_for, study.table, study.graph, (treatment,), duration, change, approach, study.seed)
        return Inquiry(study, plan, change)

    def effect(self, study: Study) -> Answer:
        time, chance = self.inquiry(study), self.inquiry(study, "chance")
        response, duration, run = time.response(), self._settled(study), study.run
        others = {}
        if duration.start is None and (response.route.covariates or response.route.through):
            others = run(comparison.other_estimates, response, run(comparison.unadjusted, response), time.change)
        answer = effect_answer(response, time.change, time.estimate(), EffectContext(others))
        charts, tables, by_then = answer.charts, dict(answer.tables), chance.estimate()
        if not (time.estimate().is_disputed or time.estimate().contradiction):
            with suppress(NotIdentified):
                curves = run(trace_survival, chance.response(), time.change)
                first, second = world_names(response, time.change)
                drawn = {second: (curves, "control", ACTUAL), first: (curves, "treated", SUPPOSED)}
                charts, tables["The survival curves"] = (survival_chart(duration, drawn), *charts), curves.reset_index()
        after, before = (scale_of(chance.response()).level(mean.value) for mean in by_then.means)
        levels = f"is {after} instead of {before}, and " * (not (by_then.is_disputed or by_then.poor_overlap))
        further = f" {capitalised(chance.response().sample.measure.text)} {levels}changes by "
        further += f"{scale_of(chance.response()).span(by_then)} (95% interval)."
        further *= by_then.is_bounded
        if isinstance(response, FromSpells) and not time.estimate().is_disputed:
            worlds = time.change.worlds(response)
            ratio = response.hazard_ratio(worlds.first, worlds.second)
            further += f" Hazard ratio {number(ratio.value)} ({interval(ratio.low, ratio.high)})."
        unseen = [check.finding for check in self._own_checks(time) if check.grade == "caution"]
        method = (
            "The time is the restricted mean: the area under the survival curve up to the horizon, in the unit of "
            f"{duration.column}."
            + " A censored time gets a pseudo-outcome that is right on average if either of two Cox models is: that "
            "of the event, or that of censoring." * (duration.start is None)
        )
        return replace(
            answer,
            charts=charts,
            tables=tables,
            uncertainty=answer.uncertainty + further,
            cautions=(*unseen, *answer.cautions),
            method=(method, *answer.method),
            headline={**answer.headline, "chance": by_then.value},
        )

    def further(self, study: Study, extra: Further) -> Answer:
        inquiry = self.inquiry(study)
        return inquiry.dose() if extra == "dose" else inquiry.variation(None)

    def _own_checks(self, inquiry: Inquiry) -> list[Check]:
        sample = inquiry.response().sample
        return [] if len(sample.follow_up) > 2 else [censoring_check(sample), *timing_check(sample)]

    def checks(self, study: Study) -> list[Check]:
        inquiry = self.inquiry(study)
        return [*verdict_answer(inquiry).checks, *self._own_checks(inquiry)]

    def trust_details(self, study: Study) -> list[Answer]:
        return self.inquiry(study).trust()

    def _answered(self, study: Study) -> dict[Further, Answer]:
        found = {}
        for extra in self.extras:
            with suppress(InputError, NotIdentified):
                found[extra] = self.further(study, extra)
        return found

    def answers(self, study: Study) -> list[Answer]:
        main = [self.effect(study), verdict(self.checks(study))]
        return [*main, *self._answered(study).values(), *self.trust_details(study)]

    def script(self, study: Study) -> list[str]:
        time, approach = self.inquiry(study), Approach(cluster=study.approach.cluster)
        lines = [f"whole_graph, graph = graph, {spelled(time.study.graph)}"]
        for inquiry in self.inquiry(study, "chance"), time:
            lines += [f"print({inquiry.response().sample.measure.text!r})", *effect_lines(inquiry, approach)]
        for extra in (*self._answered(study), "trust"):
            lines += further_lines(extra, time, approach, None)
        return [*lines, "graph = whole_graph"]
