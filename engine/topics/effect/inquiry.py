"""The answers to one effect question. All of them read one cached fit."""

from dataclasses import dataclass

import pandas as pd

from ...estimation.contrast import Contrast, Manipulation
from ...estimation.cutoff_rule import Rule, rule_behind
from ...estimation.effect import Effect, summarise
from ...estimation.response import Response
from ...estimation.route import Route
from ...estimation.routes.adjusted import Adjusted
from ...estimation.sampling import Plan
from ...queries.effects import comparison, curves, refutation, unit
from ...queries.effects.confounding import hidden_confounding
from ..common.answer import Answer
from ..common.comparison import fitted_response
from ..common.study import Study
from .average import EffectContext, effect_answer
from .rivals import rivals_answer
from .trust import overlap_answer, reruns_answer, sensitivity_answer
from .variation import dose_answer, variation_answer


@dataclass(frozen=True)
class Inquiry:
    study: Study
    plan: Plan
    change: Manipulation

    @property
    def route(self) -> Route:
        return self.plan.route

    def response(self) -> Response:
        return fitted_response(self.study, self.plan)

    def estimate(self) -> Effect:
        return self.study.run(summarise, self.response(), self.change)

    def cutoff_rule(self) -> Rule | None:
        study = self.study
        return None if study.loaded is None else study.run(rule_behind, study.table, study.graph, self.estimate())

    def _crude(self) -> Adjusted | None:
        return None if self.study.loaded is None else self.study.run(comparison.unadjusted, self.response())

    def effect(self) -> Answer:
        run, response, effect, crude = self.study.run, self.response(), self.estimate(), self._crude()
        trimmed = isinstance(self.change, Contrast) and self.change.among == "overlap"
        context = EffectContext(
            run(comparison.other_estimates, response, crude, self.change) if crude else {},
            run(curves.distributions, response, self.change),
            run(comparison.set_apart, response, self.change) if trimmed else (),
            self.cutoff_rule(),
        )
        return effect_answer(response, self.change, effect, context)

    def dose(self) -> Answer:
        run, response, crude = self.study.run, self.response(), self._crude()
        doses = run.long("Tracing the curve", curves.trace_doses, response)
        seen = run(curves.trace_doses, crude) if crude else []
        return dose_answer(response, doses, seen, run(curves.widest_swing, response, doses))

    def variation(self, modifier: str | None) -> Answer:
        run, response = self.study.run, self.response()
        effects = run(unit.row_effects, response, self.change)
        found = run(unit.variation, response, self.change, modifier)
        return variation_answer(response, self.change, found, effects)

    def row_effects(self) -> pd.DataFrame:
        """The rows that were used, with their covariates and expected effects, the greatest first."""
        return self.study.run(unit.ranked_rows, self.study.table, self.response(), self.change)

    def trust(self) -> list[Answer]:
        run, response, effect = self.study.run, self.response(), self.estimate()
        answers = []
        if adjusted := response.adjustment:
            if self.route.covariates:
                overlap = run(comparison.compared_rows, response, self.change)
                answers.append(overlap_answer(adjusted, self.change, effect, overlap))
            answers.append(sensitivity_answer(response, effect, run(hidden_confounding, response, self.change)))
        return [rivals_answer(response, effect), *answers] if effect.is_disputed else answers

    def repeated(self) -> refutation.Reruns:
        return self.study.run.long("Repeating the estimate", refutation.reruns, self.response(), self.change)

    def reruns(self) -> Answer:
        return reruns_answer(self.response(), self.estimate(), self.repeated())
