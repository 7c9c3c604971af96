"""The likelihoods that `penalised.fit_penalised` maximises. A family holds the target, and knows nothing of penalties.

Features have one row per term, and the first is the constant 1.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Protocol

import numpy as np
from scipy.special import expit, logit, softmax

from ...basics import Floats, Integers

_LONGEST_PULL = 8
_LARGEST_LOG_MEAN = 30

#: The log-likelihood at some coefficients, its gradient and the information.
Local = tuple[float, Floats, Floats]


class Likelihood(NamedTuple):
    at: Callable[[Floats], Local]
    #: The coefficients of the fit that ignores every input. Penalties pull towards them.
    flat: Floats
    #: The feature that each coefficient belongs to, if they do not match one to one.
    layout: Integers | None = None
    #: One Newton step reaches the top.
    quadratic: bool = False
    #: If the noise variance is unknown: the number of rows that it is estimated from.
    rows: float | None = None


class Family(Protocol):
    def on(self, features: Floats, weights: Floats | None = None) -> Likelihood: ...


def cross_products(xx: Floats, xy: Floats, yy: float, rows: float | None, flat: Floats | None = None) -> Likelihood:
    """Least squares from X'X, X'y and y'y, where y is less the `flat` fit. Without `rows`, the noise variance is 1."""
    origin = np.zeros(len(xy)) if flat is None else flat

    def at(coefficients: Floats) -> Local:
        if coefficients is origin:
            return -yy / 2, xy, xx
        moved = coefficients - origin
        gradient = xy - xx @ moved
        return -max(float(yy - moved @ (xy + gradient)), 1e-14 * yy, 1e-200) / 2, gradient, xx

    return Likelihood(at, origin, quadratic=True, rows=rows)


def _weighted(values: Floats, weights: Floats | None) -> Floats:
    return values if weights is None else values * weights


def _mean(values: Floats, weights: Floats | None) -> Floats:
    return values.sum(axis=-1) / values.shape[-1] if weights is None else values @ weights / weights.sum()


def _padded(constants: Floats | float, size: int) -> Floats:
    return np.concatenate([np.ravel(constants), np.zeros(size)])


def as_least_squares(slope: Floats, information: Floats) -> tuple[Floats, Floats]:
    """Working residuals and weights, from the last two parts of `by_row`."""
    # A row that the fit gets confidently wrong has a steep slope and no information, and would throw it far off.
    weights = np.maximum(information, np.abs(slope) / _LONGEST_PULL + 1e-6)
    return slope / weights, weights


@dataclass(frozen=True, eq=False)
class ScoreFamily(ABC):
    """Each row's likelihood depends on the features through one score."""

    target: Floats
    #: False where the variance of the working residuals must be estimated from them.
    known_noise: ClassVar[bool] = True
    #: Every row's information is 1 at any score, so their total is found once.
    unit_information: ClassVar[bool] = False

    @abstractmethod
    def link(self, mean: float) -> float: ...

    @abstractmethod
    def by_row(self, score: Floats) -> tuple[Floats, Floats, Floats]:
        """Each row's log-likelihood, up to a constant; its slope against the score; and its information."""

    def working(self, score: Floats) -> tuple[Floats, Floats]:
        """The residuals and weights of the least-squares problem that approximates the likelihood at this score."""
        return as_least_squares(*self.by_row(score)[1:])

    def on(self, features: Floats, weights: Floats | None = None) -> Likelihood:
        def products(information: Floats | None) -> Floats:
            rooted = features if information is None else features * np.sqrt(information)
            return rooted @ rooted.T

        steady = products(weights) if self.unit_information else None

        def at(coefficients: Floats) -> Local:
            logs, slope, information = (_weighted(part, weights) for part in self.by_row(coefficients @ features))
            return float(logs.sum()), features @ slope, products(information) if steady is None else steady

        return Likelihood(at, _padded(self.link(float(_mean(self.target, weights))), len(features) - 1))


@dataclass(frozen=True, eq=False)
class Gaussian(ScoreFamily):
    #: Each row's noise variance is inversely proportional to this.
    precision: Floats | None = None
    known_noise = False

    def link(self, mean: float) -> float:
        return mean

    def by_row(self, score: Floats) -> tuple[Floats, Floats, Floats]:
        residuals, weights = self.working(score)
        return -weights * residuals**2 / 2, weights * residuals, weights

    def working(self, score: Floats) -> tuple[Floats, Floats]:
        return self.target - score, np.ones(len(score)) if self.precision is None else self.precision

    def on(self, features: Floats, weights: Floats | None = None) -> Likelihood:
        weights = self.precision if weights is None else _weighted(weights, self.precision)
        mean, root = _mean(self.target, weights), None if weights is None else np.sqrt(weights)
        x, y = _weighted(features, root), _weighted(self.target - mean, root)
        return cross_products(x @ x.T, x @ y, float(y @ y), len(y), _padded(mean, len(x) - 1))


@dataclass(frozen=True, eq=False)
class Logistic(ScoreFamily):
    """The target may be a fraction."""

    offset: Floats | float = 0.0

    def link(self, mean: float) -> float:
        return logit(np.clip(mean, 1e-9, 1 - 1e-9))

    def by_row(self, score: Floats) -> tuple[Floats, Floats, Floats]:
        score = score + self.offset
        chance = expit(score)
        logs = self.target * score - np.maximum(score, 0) + np.log(np.maximum(chance, 1 - chance))
        return logs, self.target - chance, chance * (1 - chance)


@dataclass(frozen=True, eq=False)
class Poisson(ScoreFamily):
    """With a log link. A dispersion makes it negative binomial, with variance mean + dispersion × mean²."""

    dispersion: float = 0.0

    def link(self, mean: float) -> float:
        return np.log(max(mean, 1e-9))

    def by_row(self, score: Floats) -> tuple[Floats, Floats, Floats]:
        score = np.minimum(score, _LARGEST_LOG_MEAN)
        mean = np.exp(score)
        excess = 1 + self.dispersion * mean
        cumulant = (self.target + 1 / self.dispersion) * np.log(excess) if self.dispersion else mean
        return self.target * score - cumulant, (self.target - mean) / excess, mean / excess


@dataclass(frozen=True, eq=False)
class Spread(ScoreFamily):
    """The target is absolute residuals, which heavy tails upset less than squares. The score is the log of their mean.

    This is Laplace's likelihood, but no residual pulls harder than one of `largest` times the mean.
    """

    largest: float = _LONGEST_PULL
    known_noise, unit_information = False, True

    def link(self, mean: float) -> float:
        return np.log(max(mean, 1e-300))

    def by_row(self, score: Floats) -> tuple[Floats, Floats, Floats]:
        sizes = self.target * np.exp(-np.maximum(score, -600))
        capped = np.minimum(sizes, self.largest)
        logs = -score - capped * (1 + np.log(np.maximum(sizes / self.largest, 1)))
        return logs, capped - 1, np.ones(len(score))


@dataclass(frozen=True, eq=False)
class Ordinal:
    """Cumulative logits. The coefficients are the cuts, which stand in for the constant, and then the slopes."""

    #: One row of indicators per level. Every level must occur.
    outcomes: Floats

    def shares(self, features: Floats, coefficients: Floats) -> Floats:
        cuts, slopes = np.split(coefficients, [len(self.outcomes) - 1])
        return np.diff(expit(cuts[:, None] - slopes @ features[1:]), axis=0, prepend=0, append=1)

    def on(self, features: Floats, weights: Floats | None = None) -> Likelihood:
        outcomes, cuts = self.outcomes, len(self.outcomes) - 1
        counts = np.ones(outcomes.shape[1]) if weights is None else weights
        upper, lower = np.vstack([outcomes[:-1], -features[1:]]), np.vstack([outcomes[1:], -features[1:]])
        top, bottom, widths = 1e4 * outcomes[-1], -1e4 * outcomes[0], outcomes[:-1] - outcomes[1:]

        def at(coefficients: Floats) -> Local:
            high, low = coefficients @ upper + top, coefficients @ lower + bottom
            under_high, under_low = expit(high), expit(low)
            narrowness = 1 / np.expm1(np.minimum(np.maximum(high - low, 1e-9), 50))
            information = (upper * (counts * under_high * (1 - under_high))) @ upper.T
            information += (lower * (counts * under_low * (1 - under_low))) @ lower.T
            information[:cuts, :cuts] += (widths * (counts * narrowness * (1 + narrowness))) @ widths.T
            gradient = upper @ (counts * (1 - under_high + narrowness)) - lower @ (counts * (under_low + narrowness))
            return float(np.log(np.maximum(under_high - under_low, 1e-300)) @ counts), gradient, information

        flat = _padded(logit(np.cumsum(_mean(outcomes, weights))[:-1]), len(features) - 1)
        return Likelihood(at, flat, np.r_[np.zeros(cuts, int), 1 : len(features)])


@dataclass(frozen=True, eq=False)
class BetweenCuts(ScoreFamily):
    """`Ordinal` with its cuts held fixed. The target is each row's level."""

    cuts: Floats

    def link(self, mean: float) -> float:
        return 0.0

    def by_row(self, score: Floats) -> tuple[Floats, Floats, Floats]:
        edges, levels = np.concatenate([[-np.inf], self.cuts, [np.inf]]), self.target.astype(int)
        below, above = expit(edges[levels] - score), expit(edges[levels + 1] - score)
        return np.log(np.maximum(above - below, 1e-300)), below + above - 1, below * (1 - below) + above * (1 - above)


class Multinomial:
    """Each feature's coefficients are orthonormal contrasts of the levels, so that no level is special."""

    def __init__(self, outcomes: Floats) -> None:
        #: One row of indicators per level. Every level must occur.
        self.outcomes = outcomes
        self._contrasts = np.linalg.svd(np.ones((1, len(outcomes))))[2][1:]

    def shares(self, features: Floats, coefficients: Floats) -> Floats:
        return softmax((coefficients.reshape(len(features), -1) @ self._contrasts).T @ features, axis=0)

    def on(self, features: Floats, weights: Floats | None = None) -> Likelihood:
        contrasts, counted = self._contrasts, _weighted(features, weights)
        size, others = len(features), len(contrasts)
        products, observed = contrasts[:, None] * contrasts, contrasts @ self.outcomes

        def at(coefficients: Floats) -> Local:
            shares = self.shares(features, coefficients)
            expected = contrasts @ shares
            covariances = products @ shares - expected[:, None] * expected
            information = np.empty((size, others, size, others))
            for first in range(others):
                for second in range(first + 1):
                    block = (counted * covariances[first, second]) @ features.T
                    information[:, first, :, second] = information[:, second, :, first] = block
            logs = _weighted(np.log((shares * self.outcomes).sum(axis=0) + 1e-300), weights)
            return (
                float(logs.sum()),
                (counted @ (observed - expected).T).ravel(),
                information.reshape(size * others, -1),
            )

        flat = _padded(contrasts @ np.log(_mean(self.outcomes, weights)), (size - 1) * others)
        return Likelihood(at, flat, np.repeat(np.arange(size), others))
