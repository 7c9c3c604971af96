"""Pairs like those measured in the field: plain mechanisms under the blemishes of real data."""

from collections.abc import Callable

import numpy as np
from scipy.special import expit

from engine.basics import Floats
from engine.stats.scaling import standardised, untied_ranks

from .parts import (
    Random,
    clusters,
    log_uniform,
    noise,
    one_of,
    process,
    remembered,
    response,
    unit_range,
    warped_normal,
)

#: From the response (0 to 1) and noise in the same units, the effect.
Mechanism = Callable[[Random, Floats, Floats], Floats]


def natural_cause(random: Random, rows: int) -> Floats:
    """Designed settings, clocks, ages, amounts, seasons, mixed populations, and effects of something else."""

    def designed() -> Floats:
        count = int(log_uniform(random, 6, 400))
        settings = np.arange(count) if random.uniform() < 0.8 else np.geomspace(1, log_uniform(random, 10, 300), count)
        return random.choice(settings, rows) if random.uniform() < 0.5 else np.resize(settings, rows)

    return one_of(
        random,
        (3, lambda: random.normal(size=rows)),
        (1.5, lambda: random.uniform(size=rows)),
        (2, designed),
        (
            3,
            lambda: np.round(random.beta(random.uniform(1, 3), random.uniform(1.3, 6), rows) * random.uniform(20, 100)),
        ),
        (2, lambda: random.gamma(log_uniform(random, 0.8, 10), size=rows)),
        (1.5, lambda: random.lognormal(0, random.uniform(0.2, 1.2), rows)),
        (0.7, lambda: random.negative_binomial(log_uniform(random, 1, 20), random.uniform(0.15, 0.6), rows)),
        (1.5, lambda: np.sin(random.uniform(0, 2 * np.pi, rows)) + random.normal(0, random.uniform(0.2, 0.8), rows)),
        (2, lambda: clusters(random, rows)),
        (1, lambda: warped_normal(random, rows, log_uniform(random, 0.4, 2))),
        (0.7, lambda: random.standard_t(random.uniform(3, 8), rows)),
        (0.7, lambda: np.maximum(random.normal(random.uniform(0, 1.3), 1, rows), 0) ** random.uniform(0.7, 1.5)),
        (1, lambda: response(random, random.normal(size=rows)) + log_uniform(random, 0.02, 0.2) * noise(random, rows)),
    ).astype(float)


def _added(random: Random, level: Floats, error: Floats) -> Floats:
    return level + error


def _multiplied(random: Random, level: Floats, error: Floats) -> Floats:
    """Amounts, whose scatter grows with their size."""
    amount = level + level.mean() * log_uniform(random, 0.03, 2)
    relative = error / amount.mean()
    if random.uniform() < 0.6:
        return amount * np.exp(np.clip(relative / max(1.0, relative.std()), -5, 5))
    return amount + error * (amount / amount.mean()) ** random.uniform(0.4, 1)


def _distorted(random: Random, level: Floats, error: Floats) -> Floats:
    """A score seen on a scale that stretches one end, or that has a natural limit."""
    score = np.clip(standardised(level + error), -6, 6)
    return one_of(
        random,
        (3, lambda: np.exp(score * random.uniform(0.15, 1))),
        (1.5, lambda: expit(score * random.uniform(0.7, 2) + random.normal(0, 1.2))),
        (1, lambda: np.logaddexp(0, score * random.uniform(1.5, 5) + random.uniform(-1, 3))),
        (1, lambda: random.poisson(np.exp(score * random.uniform(0.3, 0.9)) * log_uniform(random, 2, 100))),
    )


def _moderated(random: Random, level: Floats, error: Floats) -> Floats:
    """Something unmeasured changes the size of the response or of the noise."""
    rows = len(level)
    count = random.integers(2, 8)
    member = random.integers(count, size=rows)
    return one_of(
        random,
        (
            2,
            lambda: (
                level * random.lognormal(0, 0.4, count)[member]
                + error.std() * random.normal(0, 0.7, count)[member]
                + error
            ),
        ),
        (1, lambda: level * random.beta(random.uniform(1.5, 6), random.uniform(1, 3), rows) + error / 2),
        (2, lambda: level + error * np.exp(0.45 * process(random, [standardised(level)], [1.5]))),
    )


MECHANISMS: dict[str, Mechanism] = {
    "added": _added,
    "multiplied": _multiplied,
    "distorted": _distorted,
    "moderated": _moderated,
}


def measured(mechanism: Mechanism, random: Random, rows: int) -> tuple[Floats, Floats]:
    x, error = natural_cause(random, rows), noise(random, rows)
    if np.ptp(x) == 0:
        return x, x
    x_driver, error_driver = _drivers(random, rows)
    x, error = np.sort(x)[untied_ranks(x_driver)], np.sort(error)[untied_ranks(error_driver)]
    level = response(random, x)
    y = mechanism(random, level, error * level.std() * log_uniform(random, *_noise_range(random)))
    if random.uniform() < 0.15:
        x = x + random.normal(0, x.std() * log_uniform(random, 0.03, 0.4), rows)
    x, y = recorded(random, x), recorded(random, y.astype(float))
    if random.uniform() < 0.1:  # the same unit is recorded more than once
        kept = random.integers(max(rows // int(random.integers(1, 4)), 10), size=rows) % rows
        x, y = x[kept], y[kept]
    return x, y


def _noise_range(random: Random) -> tuple[float, float]:
    """The noise's size against the signal's: mostly comparable, sometimes laboratory-clean."""
    return (0.3, 3.5) if random.uniform() < 0.8 else (0.04, 0.3)


def _drivers(random: Random, rows: int) -> tuple[Floats, Floats]:
    """Scores that set which row gets which cause and which noise. What they share is confounding."""
    drivers: Floats = random.normal(size=(2, rows))
    if random.uniform() < 0.25:  # serial dependence
        drivers = remembered(drivers, log_uniform(random, 2, 2 + rows / 25))
    if random.uniform() < 0.2:  # sites or batches
        count = random.integers(3, 30)
        drivers += random.normal(0, random.uniform(0.4, 1.5), (2, count))[:, random.integers(count, size=rows)]
    if random.uniform() < 0.35:  # a hidden common cause
        hidden = random.normal(size=rows)
        drivers[0] += random.uniform(0.3, 1.2) * hidden
        drivers[1] += random.normal(0, 0.7) * standardised(response(random, hidden))
    return drivers[0], drivers[1]


def recorded(random: Random, values: Floats) -> Floats:
    """What instruments and clerks do to cause and effect alike."""
    rows, spread = len(values), values.std() or 1.0
    if random.uniform() < 0.08:
        values = np.maximum(values, np.quantile(values, random.uniform(0.02, 0.25)))
    if random.uniform() < 0.05:
        values = np.minimum(values, np.quantile(values, random.uniform(0.8, 0.99)))
    if random.uniform() < 0.15:
        wild = random.uniform(size=rows) < log_uniform(random, 0.002, 0.03)
        values = values + wild * spread * random.normal(random.uniform(0, 4), 3, rows)
    if random.uniform() < 0.04:  # a code for "missing"
        values = np.where(
            random.uniform(size=rows) < random.uniform(0.005, 0.06),
            values.min() - spread * random.uniform(0, 3),
            values,
        )
    if random.uniform() < 0.4 and len(np.unique(values)) > rows / 3:
        values = np.round(unit_range(values) * np.ptp(values) / spread / log_uniform(random, 0.02, 0.5))
    return values
