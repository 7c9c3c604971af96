"""Back-door adjustment, cross-fitted and doubly robust: an outcome model, corrected by weighted residuals."""

from dataclasses import replace

import numpy as np

from ...basics import Floats, Progress, no_progress
from ...phrasing import listing
from ...stats.regression.cross_fitting import FOLDS, MOST_TRAINING_ROWS, CrossFit, cross_fit
from ..estimate import Linearised
from ..response import Response, average
from ..route import Route
from ..sample import Group, Sample, Setting
from ..weights import ArmWeights, DoseWeights


def outcome_model(route: Route, sample: Sample, progress: Progress) -> CrossFit:
    columns = list(sample.inputs.columns.values())
    return cross_fit(columns, sample.outcome.values, sample.folds, route.treatments, progress)


class Adjusted(Response):
    def __init__(self, route: Route, sample: Sample, progress: Progress = no_progress) -> None:
        super().__init__(route, sample)
        self.model = outcome_model(route, sample, lambda done: progress(0.6 * done))
        self.fitted = self.model.predict()
        #: Zero where the outcome is missing.
        self.residuals = np.nan_to_num(sample.outcome.values - self.fitted)
        self.noise = float(np.sqrt(np.mean(self.residuals[sample.observed] ** 2)))

        def later(done: float) -> None:
            progress(0.6 + 0.4 * done)

        self.weights = (ArmWeights if sample.has_arms else DoseWeights)(sample, self.model, later)

    def mean(self, setting: Setting, group: Group) -> Linearised:
        shares = self.sample.shares(group)
        mean = average(self.model.predict(setting), shares, self.weights(setting, group) * self.residuals)
        if group.received is setting:
            return mean
        # Where no row can check the model, allow for it to be off by as much as a typical row is.
        return replace(mean, allowance=self.noise * float(shares @ self.weights.out_of_reach(setting)))

    def cumulative(self, setting: Setting, group: Group, edges: Floats) -> Floats:
        """Each row's prediction plus the residuals' spread, corrected by the weights just as the mean is."""
        sample = self.sample
        shares, weights, predicted = sample.shares(group), self.weights(setting, group), self.model.predict(setting)
        levels = np.linspace(0, 1, 101)
        spread = np.quantile(self.residuals[sample.observed], levels)

        def at(edge: float) -> float:
            errors = (sample.outcome.values <= edge) - np.interp(edge - self.fitted, spread, levels)
            return shares @ np.interp(edge - predicted, spread, levels) + weights @ errors

        return np.sort(np.clip([at(edge) for edge in edges], 0, 1))

    @property
    def assumptions(self) -> tuple[str, ...]:
        treatments, outcome = self.treatment_names, self.route.outcome
        if self.route.covariates:
            sentences = [
                f"Adjusting for {listing(self.route.covariates, 12)} removes all confounding of {treatments} and "
                f"{outcome}, as the graph says.",
                "Every kind of row could have had either treatment.",
            ]
        else:
            sentences = [f"Nothing confounds {treatments} and {outcome}, as the graph says."]
        if not self.sample.observed.all():
            sentences.append(f"Rows with no {outcome} are like other rows with the same treatment and covariates.")
        return tuple(sentences)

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
                "there were many gaps or categories."
            )
        if self.model.terms:
            paragraphs.append(f"Each row is predicted by models fitted without it, in {FOLDS} folds.")
        if self.model.terms and self.sample.rows > MOST_TRAINING_ROWS:
            paragraphs.append(f"The models learn from a random {MOST_TRAINING_ROWS:,} rows; all rows correct them.")
        return tuple(paragraphs)
