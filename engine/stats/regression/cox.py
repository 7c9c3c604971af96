"""Cox's (1972) partial likelihood, with Breslow's rule for ties."""

from dataclasses import dataclass

import numpy as np

from ...basics import Floats, Integers, Mask
from .families import Likelihood, Local

LARGEST_SCORE = 30


def risks(score: Floats) -> Floats:
    return np.exp(np.clip(score, -LARGEST_SCORE, LARGEST_SCORE))


@dataclass(frozen=True, eq=False)
class Cox:
    """A row is at risk from period `first` until just before `end`. If it `ended`, it did so in the last of these.

    Strata take separate ranges of periods. The baseline hazard stands for the constant, so the features have none.
    """

    first: Integers
    end: Integers
    ended: Mask
    periods: int

    def at_risk(self, values: Floats) -> Floats:
        """For each period, the sum of these values over the rows at risk."""
        changes = np.bincount(self.end, values, self.periods + 1) - np.bincount(self.first, values, self.periods + 1)
        return np.cumsum(changes[::-1])[::-1][1:]

    def endings(self, weights: Floats) -> Floats:
        return np.bincount(self.end, weights * self.ended, self.periods + 1)[1:].astype(float)

    def accrued(self, by_period: Floats) -> Floats:
        """For each row, the sum over the periods in which it is at risk."""
        totals = np.concatenate([[0], np.cumsum(by_period)])
        return totals[self.end] - totals[self.first]

    def exposure(self, weighted_risks: Floats) -> Floats:
        return np.maximum(self.at_risk(weighted_risks), 1e-12 * weighted_risks.mean())

    def risk_set_means(self, features: Floats, weighted_risks: Floats) -> Floats:
        sums = np.array([self.at_risk(row * weighted_risks) for row in features]).reshape(len(features), self.periods)
        return sums / self.exposure(weighted_risks)

    def on(self, features: Floats, weights: Floats | None = None) -> Likelihood:
        counted = np.ones(len(self.end)) if weights is None else weights
        endings, own = self.endings(counted), counted * self.ended

        def at(coefficients: Floats) -> Local:
            score = coefficients @ features
            weighted = counted * risks(score)
            exposure, means = self.exposure(weighted), self.risk_set_means(features, weighted)
            expected = weighted * self.accrued(endings / exposure)
            information = (features * expected) @ features.T - (means * endings) @ means.T
            return float(own @ score - endings @ np.log(exposure)), features @ (own - expected), information

        return Likelihood(at, np.zeros(len(features)))
