"""Clean pairs, after the generators described in the literature, with wider ranges of their settings."""

import numpy as np

from engine.basics import Floats
from engine.stats.scaling import standardised

from .parts import Random, clusters, log_uniform, one_of, process, warped_normal


def location_scale(random: Random, rows: int) -> tuple[Floats, Floats]:
    """Additive, location-scale and multiplicative noise (Tagasovska, Chavez-Demoulin and Vatter 2020)."""
    x = random.normal(0, random.uniform(1, 1.5), rows)
    shifted = random.choice([-1, 1]) * random.uniform(0.5, 2) * (x + random.uniform(-2, 2))
    sigmoid = (1 + random.exponential(0.25)) * shifted / (1 + np.abs(shifted))
    curve = sigmoid if random.uniform() < 0.6 else process(random, [x], [random.uniform(0.8, 1.3)])
    error = random.normal(0, random.uniform(0.15, 0.4), rows)
    return x, one_of(
        random,
        (2, lambda: curve + error),
        (2, lambda: curve + (curve - curve.min()) * error),
        (1, lambda: curve * random.uniform(size=rows)),
    )


def gaussian_process(random: Random, rows: int) -> tuple[Floats, Floats]:
    """Random distributions and non-additive random mechanisms, measured with error (Mooij and others 2016).

    The variants are plain, confounded, low in noise, and with a Gaussian cause.
    """
    variant = random.choice(["plain", "confounded", "quiet", "gaussian"], p=[0.3, 0.3, 0.17, 0.23])

    def source(gaussian: bool = False) -> Floats:
        return random.normal(size=rows) if gaussian else warped_normal(random, rows, random.gamma(5, 0.1))

    def length(scale: float) -> float:
        return random.gamma(2, scale)

    hidden = [source()] if variant == "confounded" else []
    if variant == "gaussian":
        x = source(gaussian=True)
    else:
        x = standardised(process(random, [source(), *hidden], [length(1.5), *(length(15) for _ in hidden)]))
    other = source(gaussian=variant == "gaussian" and random.uniform() < 0.6)
    straight = random.uniform() < (0.65 if variant in ("plain", "confounded") else 0.25)
    lengths = [
        length(15 if straight else 1.5),
        length(300 if variant == "quiet" else 15),
        *(length(15) for _ in hidden),
    ]
    y = standardised(process(random, [x, other, *hidden], lengths))
    blur = 0.01 if variant == "quiet" else 0.1
    return x + random.normal(0, length(blur), rows), y + random.normal(0, length(blur), rows)


def textbook(random: Random, rows: int) -> tuple[Floats, Floats]:
    """Simple formulas: linear non-Gaussian, additive, location-scale and post-nonlinear."""

    def source(gaussian_weight: float) -> Floats:
        return standardised(
            one_of(
                random,
                (gaussian_weight, lambda: random.normal(size=rows)),
                (4, lambda: random.uniform(size=rows)),
                (1.5, lambda: random.laplace(size=rows)),
                (1.5, lambda: random.gamma(random.choice([1, 1, 2, 4]), size=rows)),
                (0.5, lambda: random.standard_t(random.integers(3, 7), rows)),
                (0.5, lambda: clusters(random, rows)),
            )
        )

    x, error = source(4), source(4)
    t = x * log_uniform(random, 0.6, 2) + random.choice([0, random.normal()])
    curves = [
        t,
        t,
        t,
        t,
        t**2,
        t**3,
        t + t**3,
        np.tanh(t),
        np.sin(t),
        t + np.sin(2 * t),
        np.exp(np.minimum(t, 6) / 1.5),
    ]
    curve = standardised(curves[random.integers(len(curves))])
    size = log_uniform(random, 0.15, 1.8) if random.uniform() < 0.93 else log_uniform(random, 0.001, 0.15)
    spreads = [0.3 + np.abs(t), np.exp(np.clip(x, -4, 4) * random.uniform(-0.7, 0.7)), 0.2 + x - x.min(), 1 + t * t / 2]
    spread = spreads[random.integers(len(spreads))]
    inner = standardised(curve + size * error)
    return x, one_of(
        random,
        (12, lambda: inner),
        (4, lambda: curve + size * error * spread / spread.mean()),
        (0.7, lambda: np.exp(np.clip(inner, -6, 6) * random.uniform(0.3, 1))),
        (0.7, lambda: np.tanh(inner * random.uniform(0.4, 1) + random.normal(0, 0.5))),
        (0.6, lambda: (inner + random.uniform(0, 3)) ** 3),
    )


def linear_gaussian(random: Random, rows: int) -> tuple[Floats, Floats]:
    """No method can tell the direction, and the combiner must learn to say so."""
    x = random.normal(size=rows)
    return x, x + random.normal(0, log_uniform(random, 0.1, 5), rows)
