"""Pairs in which a column has few values. They are causes as often as effects, so that alone tells nothing.

Unsigned integers stand for unordered categories.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.basics import Floats
from engine.stats.scaling import standardised

from .field_data import natural_cause
from .parts import Random, log_uniform, noise, one_of, response


def _levels(random: Random, rows: int, count: int) -> Floats:
    return random.choice(count, rows, p=random.dirichlet(np.full(count, log_uniform(random, 1.5, 30)))).astype(float)


def _graded(random: Random, signal: Floats, count: int) -> Floats:
    """An ordered response: a noisy score, cut at thresholds."""
    score = standardised(signal) + log_uniform(random, 0.3, 3) * random.logistic(0, 0.55, len(signal))
    shares = np.cumsum(random.dirichlet(np.full(count, 4.0)))[:-1]
    return np.searchsorted(np.quantile(score, shares), score).astype(float)


def _shifted(random: Random, signal: Floats) -> Floats:
    """A measurement whose centre, and sometimes spread or skew, depends on its group."""
    spread = np.exp(standardised(signal) * random.choice([0, random.normal(0, 0.25)]))
    error = noise(random, len(signal)) if random.uniform() < 0.6 else standardised(natural_cause(random, len(signal)))
    y = standardised(standardised(signal) + log_uniform(random, 0.3, 5) * spread * error)
    return np.exp(np.minimum(y, 6) * random.uniform(0.2, 0.9)) if random.uniform() < 0.25 else y


def _drawn(random: Random, probabilities: Floats) -> Floats:
    cumulative = probabilities.cumsum(axis=1)
    return (random.uniform(size=(len(cumulative), 1)) * cumulative[:, -1:] > cumulative).sum(axis=1).astype(float)


def _measurement(random: Random, rows: int) -> Floats:
    return noise(random, rows) if random.uniform() < 0.4 else natural_cause(random, rows)


def discrete(random: Random, rows: int) -> tuple[Floats, Floats]:
    count = int(random.choice([2, 2, 2, 3, 4, 5, 7]))
    kind = random.choice(["group", "graded", "both", "additive"], p=[0.3, 0.3, 0.15, 0.25])
    if kind == "graded":
        x = _measurement(random, rows)
        return x, _graded(random, response(random, x), count)
    if kind == "additive":
        count = int(random.integers(3, 13))
        x = (
            _levels(random, rows, count)
            if random.uniform() < 0.7
            else random.binomial(count, random.uniform(0.2, 0.6), rows).astype(float)
        )
        curve = one_of(
            random,
            (1, lambda: random.integers(0, random.integers(3, 12), count + 1)[x.astype(int)]),
            (1, lambda: np.round(response(random, x) * random.uniform(2, 20))),
            (1, lambda: x * random.integers(1, 4)),
        )
        width = int(random.integers(2, 7))
        return x, curve + (
            _levels(random, rows, width) if random.uniform() < 0.6 else random.binomial(width, 0.5, rows)
        )
    x = _levels(random, rows, count)
    if np.ptp(x) == 0:
        return x, x
    signal = response(random, x)
    return x, _shifted(random, signal) if kind == "group" else _graded(
        random, signal, random.choice([2, 2, 3, 4, 5, 7])
    )


def unordered(random: Random, rows: int) -> tuple[NDArray[Any], NDArray[Any]]:
    count, other = int(random.integers(3, 9)), int(random.integers(2, 9))
    kind = random.choice(["group", "choice", "table", "channel"], p=[0.35, 0.35, 0.2, 0.1])
    if kind == "choice":
        x = _measurement(random, rows) if random.uniform() < 0.8 else _levels(random, rows, other)
        pull = np.outer(np.clip(standardised(x), -4, 4), random.normal(0, log_uniform(random, 0.3, 3), count))
        return x, _drawn(random, np.exp(pull + random.normal(0, 0.6, count))).astype(np.uint8)
    group = _levels(random, rows, count).astype(int)
    if kind == "group":
        signal = random.normal(size=count)[group]
        return group.astype(np.uint8), _shifted(random, signal) if random.uniform() < 0.8 else _graded(
            random, signal, other
        )
    table = random.dirichlet(np.full(max(other, 3), log_uniform(random, 0.4, 5)), count)
    if kind == "channel":
        table = random.permuted(np.tile(table[0], (count, 1)), axis=1)
    return group.astype(np.uint8), _drawn(random, table[group]).astype(np.uint8)
