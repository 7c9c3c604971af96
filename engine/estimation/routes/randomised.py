"""Arms that were dealt out at random: their means, sharpened by a regression in each on baseline columns (Lin 2013)."""

import math
from dataclasses import replace

import numpy as np

from ...basics import Floats, Progress, no_progress
from ...phrasing import listing
from ...stats.regression.penalised import smooth
from ..estimate import Linearised
from ..sample import Group, Sample, Setting
from ..sampling import Plan
from .weighted import Weighted

#: Of an arm's independent units, the greatest share that its regression may use up.
_MOST_FREEDOM = 0.5


class Baseline:
    """The baseline terms of a sample, which outcomes that are recorded in the same rows can share."""

    def __init__(self, sample: Sample) -> None:
        self._sample = sample
        terms = [term for column in sample.covariates for term in sample.inputs.lines(column.name)]
        features = sample.inputs.design(terms) if terms else np.zeros((0, sample.rows))
        features -= features.mean(axis=1, keepdims=True)
        features /= features.std(axis=1, keepdims=True) + 1e-300
        self._features, self._arms = features, dict[float, tuple[Floats, Floats, int, int]]()
        #: How much of each term lies between units, and so uses up their degrees of freedom.
        self._between = np.ones(len(terms))
        if sample.clustered:
            sizes = np.maximum(np.bincount(sample.units), 1)
            self._between = (
                np.array([np.bincount(sample.units, row) ** 2 @ (1 / sizes) for row in features]) / sample.rows
            )

    def _arm(self, setting: Setting) -> tuple[Floats, Floats, int, int]:
        """Its rows' weights, its terms' covariance, and its numbers of rows and of units."""
        (level,), sample = map(float, setting.values()), self._sample
        if level not in self._arms:
            weights = sample.arm(setting) * sample.weights * sample.recorded
            weights /= weights.sum()
            rows, means = np.flatnonzero(weights), self._features @ weights
            own = (self._features[:, rows] - means[:, None]) * np.sqrt(weights[rows])
            units = len(np.unique(sample.units[rows])) if sample.clustered else len(rows)
            self._arms[level] = weights, own @ own.T, len(rows), units
        return self._arms[level]

    def fit(self, outcomes: Floats, setting: Setting) -> tuple[Floats, Floats, float]:
        """The arm's weights, every row's prediction, and the factor by which fitting has shrunk the residuals."""
        weights, covariance, rows, units = self._arm(setting)
        mean = float(weights @ outcomes)
        plain = weights, np.full(len(weights), mean), 1.0
        if not len(covariance):
            return plain
        centred = outcomes - mean
        weighted = weights * centred
        if (variance := float(weighted @ centred)) <= 1e-24 * mean**2:
            return plain
        products = rows * (self._features @ weighted) / math.sqrt(variance)
        fit = smooth(rows * covariance, products, rows, rows, [np.ones(len(covariance))])
        if (used := float(fit.freedom @ self._between) / units) > _MOST_FREEDOM:
            return plain
        predicted = (math.sqrt(variance) * fit.coefficients) @ self._features
        predicted += mean - weights @ predicted
        return weights, predicted, 1 / (1 - used)


class Randomised(Weighted):
    label = "From the experiment"

    def __init__(
        self, plan: Plan, sample: Sample, progress: Progress = no_progress, baseline: Baseline | None = None
    ) -> None:
        super().__init__(plan, sample)
        self._baseline = baseline or Baseline(sample)

    def outcome_weights(self, setting: Setting, group: Group) -> Floats:
        weights = self.sample.arm(setting, group.within) * self.sample.weights * self.sample.recorded
        return weights / weights.sum()

    def mean(self, setting: Setting, group: Group) -> Linearised:
        sample = self.sample
        weights, predicted, inflation = self._baseline.fit(sample.filled_outcomes, setting)
        weights = weights if group.within is None else self.outcome_weights(setting, group)
        shares, errors = sample.shares(group), weights * (sample.filled_outcomes - predicted)
        mean = shares @ predicted
        found = sample.linearised(mean + errors.sum(), shares * (predicted - mean) + inflation * errors)
        filled_in = 0.0 if sample.doubt is None else float(weights @ sample.doubt)
        return replace(found, value=float(np.clip(found.value, *sample.limits)), allowance=filled_in)

    @property
    def premises(self) -> tuple[str, ...]:
        arm, before = self.treatment_names, self.route.covariates
        return (
            f"Chance alone decided {arm}, with the same odds for all, and one unit's arm does not affect another.",
            *[f"Fixed before {arm} was decided: {listing(before, 12)}."] * bool(before),
        )

    @property
    def assumptions(self) -> tuple[str, ...]:
        return *self.premises, *self.sample.assumptions

    @property
    def description(self) -> tuple[str, ...]:
        unused = f" Not used, for their many categories: {listing(self.sample.absorbed)}." * bool(self.sample.factors)
        if not self.sample.covariates:
            return (f"The difference between the arms' means.{unused}",)
        return (
            "The difference between the arms' means, less the part that chance differences at baseline explain. That "
            "part comes from a ridge regression in each arm, which narrows the interval and need not be the right "
            f"model. A missing baseline value is filled in and marked, so it costs no row.{unused}",
        )
