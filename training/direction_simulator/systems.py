"""Pairs picked out of larger systems, where other causes, indirect paths and time blur the link."""

import numpy as np
from scipy.special import expit

from engine.basics import Floats
from engine.stats.scaling import centre_and_unit, standardised

from .field_data import natural_cause, recorded
from .parts import Random, log_uniform, noise, one_of, remembered, response


def network(random: Random, rows: int) -> tuple[Floats, Floats]:
    """One of several causes of an outcome. The causes influence each other."""
    nodes = [natural_cause(random, rows)]
    for _ in range(random.integers(1, 5)):
        linked = random.uniform() < 0.55
        nodes.append(
            _outcome(random, nodes, int(random.integers(len(nodes)))) if linked else natural_cause(random, rows)
        )
    chosen = int(random.integers(len(nodes)))
    return recorded(random, nodes[chosen]), recorded(random, _outcome(random, nodes, chosen))


def _outcome(random: Random, causes: list[Floats], main: int) -> Floats:
    weights = random.exponential(0.6, len(causes)) * (random.uniform(size=len(causes)) < 0.8)
    weights[main] = 1
    signal = standardised(weights @ np.array([standardised(response(random, cause)) for cause in causes]))
    score = np.clip(standardised(signal + log_uniform(random, 0.15, 2) * noise(random, len(signal))), -6, 6)
    return one_of(
        random,
        (5, lambda: score),
        (3, lambda: np.exp(score * random.uniform(0.15, 0.9))),
        (1, lambda: expit(score * random.uniform(0.7, 2) + random.normal(0, 1.2))),
    )


def heavy_tails(random: Random, rows: int) -> tuple[Floats, Floats]:
    """Returns, incomes, sizes and traffic: a few rows hold most of the variance, in the cause, the noise or both."""

    def wild() -> Floats:
        return one_of(
            random,
            (4, lambda: random.standard_t(log_uniform(random, 1, 4), rows)),
            (2, lambda: random.lognormal(0, random.uniform(0.8, 2.2), rows)),
            (1, lambda: random.pareto(random.uniform(1, 4), rows)),
            (1, lambda: random.laplace(size=rows)),
            (2, lambda: noise(random, rows)),
        )

    x, error = wild(), wild() * random.choice([-1, 1], p=[0.3, 0.7])
    level = one_of(
        random,
        (4, lambda: x),
        (1, lambda: np.tanh(x) + random.uniform(0, 1) * x),
        (1, lambda: np.arcsinh(x * log_uniform(random, 0.5, 5))),
        (2, lambda: np.sign(x) * np.abs(x) ** log_uniform(random, 0.4, 1.8)),
    )
    level, error = level / centre_and_unit(level)[1], error / centre_and_unit(error)[1] * log_uniform(random, 0.15, 2)
    y = one_of(
        random,
        (5, lambda: level + error),
        (1, lambda: level + error * (0.3 + np.abs(level)) ** random.uniform(0.3, 1)),
        (2, lambda: level * random.lognormal(0, log_uniform(random, 0.15, 1), rows) + error / 10),
    )
    return x, y


def series(random: Random, rows: int) -> tuple[Floats, Floats]:
    """A clock drives a quantity, which drives another with some inertia. Any earlier one is the cause."""
    period = int(log_uniform(random, 12, max(rows, 13)))
    clock = np.arange(rows) % period

    def drift() -> Floats:
        return standardised(remembered(noise(random, rows), log_uniform(random, 0.5, 2 + rows / 30)))

    phase = 2 * np.pi * (clock / period + random.uniform())
    cycle = standardised(np.sin(phase) + random.uniform(0, 0.4) * np.sin(2 * phase + random.uniform(0, 6)))
    driver = standardised(cycle * random.uniform(0, 2.5) + drift())
    driver = one_of(
        random,
        (4, lambda: driver),
        (1, lambda: np.exp(driver * random.uniform(0.2, 0.8))),
        (1, lambda: np.maximum(driver + random.uniform(0, 1.2), 0)),
    )
    felt = standardised(remembered(response(random, driver), log_uniform(random, 0.2, 1 + period / 12)))
    disturbance = random.uniform(0.3, 1) * drift() + random.uniform(0, 0.7) * noise(random, rows)
    score = standardised(felt + random.normal(0, 0.25) * cycle + log_uniform(random, 0.15, 2.5) * disturbance)
    outcome = np.exp(np.minimum(score, 6) * random.uniform(0.2, 0.8)) if random.uniform() < 0.35 else score
    if random.uniform() < 0.2:
        return clock.astype(float), recorded(random, outcome)
    return recorded(random, driver), recorded(random, outcome)


def common_cause(random: Random, rows: int) -> tuple[Floats, Floats]:
    """Neither causes the other, and both are made alike, so that the combiner learns even odds for such patterns."""
    hidden, turn = natural_cause(random, rows), random.uniform(0, 2 * np.pi, rows)
    side = random.integers(2, 6)
    occupied = np.argwhere(random.uniform(size=(side, side)) < 0.5)
    cells = occupied[random.integers(len(occupied), size=rows)] if len(occupied) else np.zeros((rows, 2))
    lags = np.array([[-1], [1]]) * random.uniform(0.3, 1.3)
    x, y = one_of(
        random,
        (3, lambda: np.array([_outcome(random, [hidden], 0) for _ in range(2)])),
        (3, lambda: np.sin(turn + lags) + random.normal(0, log_uniform(random, 0.02, 0.3), (2, rows))),
        (2, lambda: cells.T + random.uniform(size=(2, rows))),
        (1, lambda: cells.T + random.normal(0, log_uniform(random, 0.1, 0.4), (2, rows))),
    )
    return x, y
