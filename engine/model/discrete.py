"""Levels and counts. An observation only narrows their noise down, so recovering it means sampling.

Ordered values compare one noise term with thresholds. Categories take the largest of log probability plus
Gumbel noise (Oberst and Sontag 2019). The data cannot choose between such rules.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import betainc, gammainc, log_expit, log_ndtr, ndtr, ndtri, ndtri_exp

from ..basics import Floats, Integers
from .mechanism import FARTHEST, InputValues, Limits, confine, normal_noise, tamed
from .surface import Surface

#: No level is ever taken to be impossible, however far its inputs are from the data.
_LARGEST_LOGIT = 30.0


@dataclass(frozen=True, eq=False)
class Ordered:
    """Binary and ordinal: the level is the number of cuts that the score plus logistic noise exceeds."""

    inputs: tuple[str, ...]
    score: Surface
    cuts: Floats
    #: The standard error of the gap between neighbouring cuts, as a share of that gap.
    gap_errors: Floats

    def _score(self, inputs: InputValues, count: int) -> Floats:
        return np.clip(self.score(inputs, count), self.cuts[0] - _LARGEST_LOGIT, self.cuts[-1] + _LARGEST_LOGIT)

    def draw(self, random: np.random.Generator, count: int) -> Floats:
        return normal_noise(random, count)

    def evaluate(self, inputs: InputValues, noise: Floats) -> Floats:
        logistic = log_ndtr(noise[:, 0]) - log_ndtr(-noise[:, 0])
        return np.searchsorted(self.cuts, self._score(inputs, len(noise)) + logistic).astype(float)

    def recover(self, inputs: InputValues, bounds: Limits, noise: Floats) -> tuple[Floats, Floats]:
        edges = np.concatenate([[-np.inf], self.cuts, [np.inf]])
        score = self._score(inputs, len(noise))
        below, above = edges[bounds[0].astype(int)] - score, edges[bounds[1].astype(int) + 1] - score
        low, high = (-np.sign(logit) * ndtri_exp(log_expit(-np.abs(logit))) for logit in (below, above))
        recovered, weight = confine(noise[:, 0], low, high)
        return recovered[:, None], weight

    def redrawn(self, random: np.random.Generator) -> "Ordered":
        gaps = np.diff(self.cuts) * np.exp(self.gap_errors * random.standard_normal(len(self.gap_errors)))
        cuts = np.concatenate([[0.0], np.cumsum(gaps)])
        return replace(self, score=self.score.redrawn(random), cuts=cuts - cuts.mean() + self.cuts.mean())


@dataclass(frozen=True, eq=False)
class Count:
    """Negative binomial with variance mean + dispersion × mean², which is Poisson at dispersion 0."""

    inputs: tuple[str, ...]
    log_mean: Surface
    dispersion: float
    #: In the data.
    largest: float

    def _mean(self, inputs: InputValues, count: int) -> Floats:
        return np.exp(np.maximum(tamed(self.log_mean(inputs, count), self.largest), -_LARGEST_LOGIT))

    def _above(self, count: Floats, mean: Floats) -> Floats:
        if self.dispersion == 0:
            return gammainc(count + 1, mean)
        return betainc(count + 1, 1 / self.dispersion, mean / (mean + 1 / self.dispersion))

    def draw(self, random: np.random.Generator, count: int) -> Floats:
        return normal_noise(random, count)

    def evaluate(self, inputs: InputValues, noise: Floats) -> Floats:
        mean = self._mean(inputs, len(noise))
        guess = mean + noise[:, 0] * np.sqrt(mean + self.dispersion * mean**2)
        return count_quantile(lambda count, rows: self._above(count, mean[rows]), noise[:, 0], guess)

    def recover(self, inputs: InputValues, bounds: Limits, noise: Floats) -> tuple[Floats, Floats]:
        mean = self._mean(inputs, len(noise))
        first, last = np.ceil(np.maximum(bounds[0], 0)), np.floor(np.minimum(bounds[1], 1e15))
        low = np.where(first == 0, -np.inf, -ndtri(self._above(np.maximum(first - 1, 0), mean)))
        high = -ndtri(self._above(np.maximum(last, 0), mean))
        recovered, weight = confine(noise[:, 0], np.minimum(low, FARTHEST - 1), np.clip(high, -8, FARTHEST))
        return recovered[:, None], np.where(first <= last, weight, -np.inf)

    def redrawn(self, random: np.random.Generator) -> "Count":
        return replace(self, log_mean=self.log_mean.redrawn(random))


def count_quantile(above: Callable[[Floats, Integers], Floats], noise: Floats, guess: Floats) -> Floats:
    """The smallest count whose upper tail, `above(count, rows)`, is no larger than the normal noise's."""
    tail = ndtr(-np.minimum(noise, FARTHEST))
    low, high = np.full(len(noise), -1.0), np.full(len(noise), np.inf)
    trial, step = np.round(np.clip(np.nan_to_num(guess), 0, 1e15)), 1.0
    rows = np.arange(len(noise))
    # Stride out from the guess until the answer is bracketed, then bisect.
    while len(rows) and step < 1e35:
        enough = above(trial, rows) <= tail[rows]
        high[rows[enough]], low[rows[~enough]] = trial[enough], trial[~enough]
        rows = rows[high[rows] - low[rows] > 1]
        middle = np.floor((low[rows] + high[rows]) / 2)
        trial = np.where(np.isinf(middle), low[rows] + step, np.maximum(middle, high[rows] - step))
        step *= 2
    return high


@dataclass(frozen=True, eq=False)
class Nominal:
    inputs: tuple[str, ...]
    #: One per level; their softmax is the levels' probabilities.
    scores: tuple[Surface, ...]

    def log_probabilities(self, inputs: InputValues, count: int) -> Floats:
        scores = np.array([score(inputs, count) for score in self.scores])
        scores = np.maximum(scores - scores.max(axis=0), -_LARGEST_LOGIT)
        return (scores - np.log(np.exp(scores).sum(axis=0))).T

    def draw(self, random: np.random.Generator, count: int) -> Floats:
        return -np.log(-log_ndtr(normal_noise(random, count, len(self.scores))))

    def evaluate(self, inputs: InputValues, noise: Floats) -> Floats:
        return np.argmax(self.log_probabilities(inputs, len(noise)) + noise, axis=1).astype(float)

    def recover(self, inputs: InputValues, bounds: Limits, noise: Floats) -> tuple[Floats, Floats]:
        """Only one level can be observed. It takes the maximum, and the others are truncated below that."""
        logs = self.log_probabilities(inputs, len(noise))
        observed = np.arange(len(noise)), bounds[0].astype(int)
        top = noise[observed]
        totals = -np.logaddexp(-(logs + noise), -top[:, None])
        totals[observed] = top
        return totals - logs, logs[observed]

    def redrawn(self, random: np.random.Generator) -> "Nominal":
        return replace(self, scores=tuple(score.redrawn(random) for score in self.scores))
