"""Back-door adjustment, cross-fitted and doubly robust: an outcome model, corrected by weighted residuals."""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np
from cachetools import LRUCache

from ...basics import Floats, Mask, Progress, no_progress
from ...phrasing import listing, percent
from ...stats.regression.cross_fitting import FOLDS, MOST_TRAINING_ROWS, CrossFit, cross_fit
from ..estimate import POOR_OVERLAP, Linearised
from ..sample import Group, Sample, Setting
from ..sampling import Plan, capped
from ..weights import ArmWeights, DoseWeights
from ..within import WithinFit
from .weighted import Weighted

_MOST_UNCOMPARED = 0.5
_GRID_ROWS = 4_000
_PERCENTS = np.linspace(0, 1, 101)


def _on_grid(values: Floats, masses: Floats) -> tuple[Floats, Floats]:
    """Many values are rounded to three digits of their distance from the middle, and their masses pooled."""
    if len(values) <= _GRID_ROWS:
        return values, masses
    middle, spread = np.median(values[:_GRID_ROWS]), values.std() or 1.0
    # Half precision does that rounding, and its bits number the bins without a search.
    bins = ((values - middle) / spread).astype(np.float16).view(np.uint16).astype(int)
    pooled = np.bincount(bins, masses).astype(float)
    used = np.flatnonzero(pooled)
    return middle + spread * used.astype(np.uint16).view(np.float16).astype(float), pooled[used]


def outcome_model(sample: Sample, progress: Progress) -> CrossFit:
    if sample.factors:
        return WithinFit(sample)
    columns, focus = list(sample.inputs.columns.values()), [column.name for column in sample.treatments]
    return cross_fit(columns, sample.outcome.values, sample.folds, focus, progress, sample.design_weights)


class Adjusted(Weighted):
    def __init__(self, plan: Plan, sample: Sample, progress: Progress = no_progress) -> None:
        sample = sample.with_outcomes().renumbered() if sample.factors else sample
        super().__init__(plan, sample if sample.has_arms else capped(sample).renumbered())
        sample = self.sample
        self.model = outcome_model(sample, lambda done: progress(0.6 * done))
        self.fitted = self.model.predict()
        #: Zero where the outcome is missing.
        self.residuals = np.nan_to_num(sample.outcome.values - self.fitted)
        self._within = self.model if isinstance(self.model, WithinFit) else None
        self._inflation = self._within.inflation if self._within else 1.0
        self.noise = self._inflation * float(np.sqrt(np.mean(self.residuals[sample.observed] ** 2)))

        def later(done: float) -> None:
            progress(0.6 + 0.4 * done)

        #: The model of the treatment, by which overlap is judged.
        self.assignment = (ArmWeights if sample.has_arms else DoseWeights)(sample, self.model, later)
        self.weights = self._within.weights if self._within else self.assignment
        self._by_arm: LRUCache[tuple[float, ...], tuple[Linearised, Floats]] = LRUCache(2)

    def mean(self, setting: Setting, group: Group) -> Linearised:
        return self._mean_and_predictions(setting, group)[0]

    def _mean_and_predictions(self, setting: Setting, group: Group) -> tuple[Linearised, Floats]:
        """Those of two arms for everyone are remembered, since each chart and check asks for them again."""
        if not self.sample.has_arms or group.received is not None or group.within is not None:
            return self._corrected(setting, group)
        if (arm := tuple(float(setting[column.name]) for column in self.sample.treatments)) not in self._by_arm:
            self._by_arm[arm] = self._corrected(setting, group)
        return self._by_arm[arm]

    def _corrected(self, setting: Setting, group: Group) -> tuple[Linearised, Floats]:
        sample = self.sample
        shares, weights = sample.shares(group), self.outcome_weights(setting, group)
        errors = weights * self.residuals
        predicted = self.model.predict(setting)
        mean = sample.average(predicted, shares, errors)
        if self._inflation != 1:
            mean += sample.linearised(0, (self._inflation - 1) * errors)
        is_checked = group.received is setting or sample.timing.has_one_effect
        unchecked = 0 if is_checked else self._unchecked_error(setting, shares, predicted)
        filled_in = 0 if sample.doubt is None else weights @ sample.doubt
        value = float(np.clip(mean.value, *sample.limits))
        return replace(mean, value=value, allowance=math.hypot(unchecked, filled_in)), predicted

    def _unchecked_error(self, setting: Setting, shares: Floats, predicted: Floats) -> float:
        """Where no row can check the model, allow for it to be off by as much as a typical row is.

        If that is so for many rows, all the change that it claims for them is in doubt too.
        """
        beyond = shares * self.assignment.out_of_reach(setting)
        claimed = beyond @ (predicted - self.fitted) if beyond.sum() > POOR_OVERLAP else 0
        return math.hypot(self.noise * beyond.sum(), claimed)

    def outcome_weights(self, setting: Setting, group: Group) -> Floats:
        return self.weights(setting, group) * self.sample.recorded

    def interval(self, found: Linearised, group: Group, *settings: Setting) -> tuple[float, float]:
        if self._within:
            first, *second = (self.weights(setting, group) for setting in settings)
            unseen = self._within.unseen_error(first - sum(second))
            found = replace(found, allowance=math.hypot(found.allowance, unseen))
        return super().interval(found, group, *settings)

    def contributions(self, setting: Setting) -> Floats:
        """Each row's part of everyone's mean, so that groups' parts add up to it."""
        corrections = self.weights(setting, Group()) * self.sample.recorded * self.residuals
        return self.sample.shares(Group()) * self.model.predict(setting) + corrections

    @cached_property
    def _residual_percentiles(self) -> Floats:
        ordered = np.sort(self.residuals[self.sample.observed])
        return np.interp(_PERCENTS * (len(ordered) - 1), np.arange(len(ordered)), ordered)

    def cumulative(self, setting: Setting, group: Group, edges: Floats) -> Floats:
        """Each row's prediction plus the residuals' spread, corrected by the weights just as the mean is."""
        sample = self.sample
        shares, weights = sample.shares(group), self.weights(setting, group)
        predicted, spread = self._mean_and_predictions(setting, group)[1], self._residual_percentiles

        def below(centres: Floats, masses: Floats) -> Floats:
            grid, pooled = _on_grid(centres, masses)
            return np.interp(edges[:, None] - grid, spread, _PERCENTS) @ pooled

        weights = weights * sample.recorded
        seen = np.bincount(np.searchsorted(edges, sample.outcome.values), weights, len(edges) + 1).cumsum()[:-1]
        return np.sort(np.clip(below(predicted, shares) + seen - below(self.fitted, weights), 0, 1))

    @property
    def label(self) -> str:
        return "Adjusted, with fixed effects" if self._within else "Adjusted, doubly robust"

    @property
    def weighting(self) -> str:
        exact = (
            "The weights are those of the fixed-effects regression, which balance each level and every term exactly."
        )
        return exact if self._within else self.assignment.description

    @property
    def cautions(self) -> tuple[str, ...]:
        if not self._within or self._within.uncompared <= _MOST_UNCOMPARED:
            return ()
        return (
            f"{percent(self._within.uncompared)} of the rows belong to a {listing(self.sample.absorbed)} in which "
            f"{self.treatment_names} never varies. The effect is that of the others.",
        )

    @property
    def adjustment(self) -> "Adjusted":
        return self

    def unsupported(self, setting: Setting) -> Mask:
        return self.assignment.unsupported(setting)

    def common(self, setting: Setting) -> Mask:
        return self.assignment.common(setting)

    @property
    def premises(self) -> tuple[str, ...]:
        treatments, outcome = self.treatment_names, self.route.outcome
        if not self.route.covariates:
            return (f"Nothing confounds {treatments} and {outcome}, as the graph says.",)
        return (
            f"Adjusting for {listing(self.route.covariates, 12)} removes all confounding of {treatments} and "
            f"{outcome}, as the graph says.",
            self._within.premise if self._within else "Every kind of row could have had either treatment.",
        )

    @property
    def description(self) -> tuple[str, ...]:
        if self._within:
            return (f"Fixed effects for {listing(self.sample.absorbed)}: {self.model.description}.",)
        paragraphs = [
            "Doubly robust: a model predicts each row's outcome under each treatment, and its errors, weighted, "
            "correct the average. The answer holds if either the model or the weights are right.",
            f"The outcome model is {self.model.description}.",
            self.assignment.description,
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
