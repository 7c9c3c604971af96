"""Random distributions and random functions, from which the families are built."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from engine.basics import Floats
from engine.stats.scaling import standardised

Random = np.random.Generator
Draw = Callable[[], NDArray[Any]]


def log_uniform(random: Random, low: float, high: float) -> float:
    return float(np.exp(random.uniform(np.log(low), np.log(high))))


def one_of(random: Random, *options: tuple[float, Draw]) -> Floats:
    """Options are (weight, how to draw it)."""
    weights = np.array([weight for weight, _ in options])
    return options[random.choice(len(options), p=weights / weights.sum())][1]()


def unit_range(values: Floats) -> Floats:
    return (values - values.min()) / (np.ptp(values) or 1.0)


def remembered(shocks: Floats, steps: float) -> Floats:
    """A series in which each shock fades over about this many steps."""
    rows = shocks.shape[-1]
    memory = np.exp(-np.arange(rows) / steps)
    return np.fft.irfft(np.fft.rfft(shocks) * np.fft.rfft(memory / np.linalg.norm(memory)), rows)


def process(random: Random, inputs: Sequence[Floats], lengths: Sequence[float]) -> Floats:
    """A function drawn from a Gaussian process with a squared-exponential kernel, by random Fourier features."""
    count = 48
    phases = np.column_stack(inputs) / lengths @ random.normal(size=(len(inputs), count))
    return np.cos(phases + random.uniform(0, 2 * np.pi, count)) @ random.normal(size=count) * np.sqrt(2 / count)


def warped_normal(random: Random, rows: int, length: float) -> Floats:
    """A Gaussian sent through a random rising function. Short lengths give lumpy distributions."""
    grid = np.linspace(-5, 5, 300)
    return standardised(np.interp(random.normal(size=rows), grid, np.cumsum(np.exp(process(random, [grid], [length])))))


def clusters(random: Random, rows: int) -> Floats:
    count = random.integers(2, 6)
    member = random.choice(count, rows, p=random.dirichlet(np.full(count, 2.0)))
    return random.normal(0, 2, count)[member] + random.uniform(0.3, 1.3, count)[member] * random.normal(size=rows)


def noise(random: Random, rows: int) -> Floats:
    """The sum of whatever else acts on an effect: mostly one hump, often with a long tail."""
    return standardised(
        one_of(
            random,
            (8, lambda: random.normal(size=rows)),
            (3, lambda: random.standard_t(random.uniform(2.5, 8), rows)),
            (1, lambda: random.laplace(size=rows)),
            (3, lambda: random.gamma(log_uniform(random, 1, 12), size=rows)),
            (1, lambda: -random.gamma(log_uniform(random, 1, 12), size=rows)),
            (1, lambda: random.uniform(size=rows)),
            (1, lambda: clusters(random, rows)),
        )
    )


def response(random: Random, cause: Floats) -> Floats:
    """A dose-response curve of the kinds that physics, biology and economics produce, scaled from 0 to 1."""
    x = unit_range(cause)
    middle = np.quantile(x, random.uniform(0.15, 0.85))
    typical = x.mean()
    curve = one_of(
        random,
        (6, lambda: x),
        (3, lambda: 1 - np.exp(-x / typical * log_uniform(random, 0.5, 4))),
        (2, lambda: x / (x + typical * log_uniform(random, 0.15, 2))),
        (1.5, lambda: np.log(x + typical * log_uniform(random, 0.03, 1))),
        (2, lambda: (x + random.uniform(0, 0.3)) ** log_uniform(random, 0.4, 3)),
        (1.5, lambda: np.exp(x * random.uniform(1, 4))),
        (1.5, lambda: expit((x - middle) / x.std() * log_uniform(random, 1, 5))),
        (1, lambda: np.minimum(x, middle) + random.uniform(-0.4, 0.4) * np.maximum(x - middle, 0)),
        (0.5, lambda: np.maximum(x - middle, 0) + 0.05 * x),
        (1.5, lambda: np.exp(-(((x - middle) / x.std() / random.uniform(0.8, 3)) ** 2))),
        (0.7, lambda: np.sin(2 * np.pi * (x * random.choice([1, 1, 2]) + random.uniform()))),
        (
            1.5,
            lambda: x / x.std() * random.uniform(0, 1) + process(random, [x / x.std()], [log_uniform(random, 0.7, 3)]),
        ),
    )
    return unit_range(curve if random.uniform() < 0.65 else -curve)
