"""Back-door adjustment, cross-fitted and doubly robust: an outcome model, corrected by weighted residuals."""

from dataclasses import replace

import numpy as np

from ...basics import Floats, Mask, Progress, no_progress
from ...phrasing import listing
from ...stats.regression.cross_fitting import FOLDS, MOST_TRAINING_ROWS, CrossFit, cross_fit
from ..estimate import Linearised
from ..response import Response
from ..sample import Group, Sample, Setting
from ..sampling import Plan, capped
from ..weights import ArmWeights, DoseWeights


def outcome_model(sample: Sample, progress: Progress) -> CrossFit:
    columns = list(sample.inputs.columns.values())
    return cross_fit(
        columns, sample.outcome.values, sample.folds, [column.name for column in sample.treatments], progress
    )


class Adjusted(Response):
    label = "Adjusted, doubly robust"

    def __init__(self, plan: Plan, sample: Sample, progress: Progress = no_progress) -> None:
        super().__init__(plan, sample if sample.has_arms else capped(sample).renumbered())
        sample = self.sample
        self.model = outcome_model(sample, lambda done: progress(0.6 * done))
        self.fitted = self.model.predict()
        #: Zero where the outcome is missing.
        self.residuals = np.nan_to_num(sample.outcome.values - self.fitted)
        self.noise = float(np.sqrt(np.mean(self.residuals[sample.observed] ** 2)))

        def later(done: float) -> None:
            progress(0.6 + 0.4 * done)

        self.weights = (ArmWeights if sample.has_arms else DoseWeights)(sample, self.model, later)

    def mean(self, setting: Setting, group: Group) -> Linearised:
        shares, weights = self.sample.shares(group), self.weights(setting, group) * self.sample.recorded
        mean = self.sample.average(self.model.predict(setting), shares, weights * self.residuals)
        if group.received is setting:
            return mean
        # Where no row can check the model, allow for it to be off by as much as a typical row is.
        return replace(mean, allowance=self.noise * float(shares @ self.weights.out_of_reach(setting)))

    def contributions(self, setting: Setting) -> Floats:
        """Each row's part of everyone's mean, so that groups' parts add up to it."""
        corrections = self.weights(setting, Group()) * self.sample.recorded * self.residuals
        return self.sample.shares(Group()) * self.model.predict(setting) + corrections

    def cumulative(self, setting: Setting, group: Group, edges: Floats) -> Floats:
        """Each row's prediction plus the residuals' spread, corrected by the weights just as the mean is."""
        sample = self.sample
        shares, weights, predicted = sample.shares(group), self.weights(setting, group), self.model.predict(setting)
        levels = np.linspace(0, 1, 101)
        spread = np.quantile(self.residuals[sample.observed], levels)

        def at(edge: float) -> float:
            errors = (sample.outcome.values <= edge) - np.interp(edge - self.fitted, spread, levels)
            return shares @ np.interp(edge - predicted, spread, levels) + weights @ (sample.recorded * errors)

        return np.sort(np.clip([at(edge) for edge in edges], 0, 1))

    @property
    def adjustment(self) -> "Adjusted":
        return self

    def unsupported(self, setting: Setting) -> Mask:
        return self.weights.unsupported(setting)

    def common(self, setting: Setting) -> Mask:
        return self.weights.common(setting)

    @property
    def premises(self) -> tuple[str, ...]:
        treatments, outcome = self.treatment_names, self.route.outcome
        if not self.route.covariates:
            return (f"Nothing confounds {treatments} and {outcome}, as the graph says.",)
        return (
            f"Adjusting for {listing(self.route.covariates, 12)} removes all confounding of {treatments} and "
            f"{outcome}, as the graph says.",
            "Every kind of row could have had either treatment.",
        )

    @property
    def description(self) -> tuple[str, ...]:
        paragraphs = [
            "Doubly robust: a model predicts each row's outcome under each treatment, and its errors, weighted, "
            "correct the average. The answer holds if either the model or the weights are right.",
            f"The outcome model is {self.model.description}.",
            self.weights.description,
        ]
        if self.route.passed_over:
            paragraphs.append(
                f"Not adjusted for, to spare rows: {listing(self.route.passed_over)}. The graph allows that, and "
                "there were many missing values or categories."
            )
        if self.model.terms:
            paragraphs.append(f"Each row is predicted by models fitted without it, in {FOLDS} folds.")
        if self.model.terms and self.sample.rows > MOST_TRAINING_ROWS:
            paragraphs.append(f"The models learn from a random {MOST_TRAINING_ROWS:,} rows; all rows correct them.")
        return tuple(paragraphs)
