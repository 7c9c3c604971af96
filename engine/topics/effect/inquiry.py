"""The answers to one effect question. All of them read one cached fit."""

from dataclasses import dataclass, replace

import pandas as pd

from ...errors import InputError, NotIdentified
from ...estimation.contrast import Change, Contrast, reads_amounts
from ...estimation.fitting import fit_response
from ...estimation.response import Response
from ...estimation.route import Approach, Route
from ...estimation.routes.adjusted import Adjusted
from ...estimation.routes.simulated import Simulated
from ...queries.effects import comparison, curves, refutation, unit
from ...queries.effects.average import Effect, summarise
from ...queries.effects.sensitivity import sensitivity
from ..common.answer import Answer
from ..common.study import Study
from ..common.study_model import study_model
from .average import Context, effect_answer
from .trust import orientations_answer, overlap_answer, reruns_answer, sensitivity_answer
from .variation import dose_answer, variation_answer


@dataclass(frozen=True)
class Inquiry:
    study: Study
    route: Route
    approach: Approach
    change: Change

    def _response(self) -> Response:
        study = self.study
        if study.loaded is None:
            as_amounts = not isinstance(self.change, Contrast)
            return study.run(Simulated, study_model(study), self.route, self.approach, as_amounts, study.seed)
        as_amounts = study.run(reads_amounts, self.change, study.table, self.route.treatments)
        return study.run.long(
            "Estimating the effect", fit_response, study.table, self.route, self.approach, as_amounts, study.seed
        )

    def _effect(self) -> Effect:
        return self.study.run(summarise, self._response(), self.change)

    def _crude(self) -> Adjusted | None:
        return None if self.study.loaded is None else self.study.run(comparison.unadjusted, self._response())

    def _orientations(self) -> tuple[list[refutation.Orientation], bool]:
        study = self.study
        if study.loaded is None:
            return [], True
        return study.run(refutation.orientations, study.table, study.graph, study.unsure, self.route)

    def effect(self) -> Answer:
        run, response, effect, crude = self.study.run, self._response(), self._effect(), self._crude()
        trimmed = isinstance(self.change, Contrast) and self.change.among == "overlap"
        unsure = "This answer depends on edges whose direction is unsure. See “Can I trust it?” for the alternatives."
        context = Context(
            run(comparison.other_estimates, response, crude, self.change) if crude else {},
            run(curves.distributions, response, self.change),
            run(comparison.set_apart, response, self.change) if trimmed else (),
            (unsure,) if self._orientations()[0] else (),
        )
        return effect_answer(response, self.change, effect, context)

    def dose(self) -> Answer:
        run, response, crude = self.study.run, self._response(), self._crude()
        doses = run.long("Tracing the curve", curves.dose_response, response)
        return dose_answer(response, doses, run(curves.dose_response, crude) if crude else [])

    def variation(self, modifier: str | None) -> Answer:
        if modifier is not None and modifier not in self.route.covariates:
            widened = replace(self.route, covariates=(*self.route.covariates, modifier))
            return replace(self, route=widened).variation(modifier)
        run, response = self.study.run, self._response()
        effects = run(unit.row_effects, response, self.change)
        found = run(unit.variation, response, self.change, modifier)
        return variation_answer(response, self.change, found, effects)

    def row_effects(self) -> pd.DataFrame:
        """The rows that were used, with their covariates and expected effects, the greatest first."""
        return self.study.run(unit.ranked_rows, self.study.table, self._response(), self.change)

    def trust(self) -> list[Answer]:
        run, response, effect, crude = self.study.run, self._response(), self._effect(), self._crude()
        answers = []
        if isinstance(response, Adjusted):
            if crude and self.route.covariates:
                overlap = run(comparison.overlap, response, crude, self.change)
                answers.append(overlap_answer(response, self.change, effect, overlap))
            answers.append(sensitivity_answer(response, effect, run(sensitivity, response, self.change, effect)))
        others, complete = self._orientations()
        if others:
            estimates = {other.reversed: self._effect_by(other.route) for other in others}
            answers.append(orientations_answer(response, effect, estimates, complete))
        return answers

    def _effect_by(self, route: Route | None) -> Effect | None:
        try:
            return replace(self, route=route)._effect() if route else None
        except (InputError, NotIdentified):
            return None

    def reruns(self) -> Answer:
        study, response = self.study, self._response()
        found = study.run.long(
            "Repeating the estimate", refutation.reruns, self.route, response.sample, self.change, study.seed
        )
        return reruns_answer(response, self._effect(), found)
