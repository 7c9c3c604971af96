"""Simulated studies with known effects, for the tests and the benchmark."""

import numpy as np
import pandas as pd
from scipy.special import expit

import engine


def confounded_graph(frame, treatment="t", outcome="y"):
    """Every other column causes both the treatment and the outcome."""
    others = [name for name in frame if name not in (treatment, outcome)]
    return engine.Graph([(treatment, outcome), *((name, end) for name in others for end in (treatment, outcome))])


def _covariates(rng, rows, columns):
    shared = rng.normal(size=(rows, 6)) @ rng.normal(size=(6, columns)) * 0.3 + rng.normal(size=(rows, columns))
    shared /= shared.std(axis=0)
    makers = [
        lambda z: z,
        lambda z: np.round(20 * np.exp(0.4 * z)),
        lambda z: rng.poisson(np.exp(0.8 * z - 0.3)).astype(float),
        lambda z: (z > rng.uniform(0, 1.5)).astype(float),
    ]
    return np.column_stack([makers[column % 4](shared[:, column]) for column in range(columns)])


def _shape(rng, values):
    z = np.clip((values - values.mean()) / values.std(), -3, 3)
    cut = np.quantile(z, rng.uniform(0.2, 0.8))
    cubic = np.polyval(rng.normal(size=4) * [0.15, 0.5, 1, 0], z)
    shapes = [z, cubic, cubic, 2.0 * (z > cut), 2.0 * (z <= cut), 2 * np.maximum(z - cut, 0), 1.5 * np.sin(1.5 * z)]
    return shapes[rng.integers(len(shapes))]


def _surface(rng, x, active, terms):
    def term():
        chosen = rng.choice(active, rng.choice([1, 1, 1, 2, 2, 3]), replace=False)
        value = np.prod([_shape(rng, x[:, column]) for column in chosen], axis=0)
        return np.clip(value / (value.std() or 1), -6, 6) * rng.standard_t(5) / np.sqrt(len(chosen))

    total = sum(term() for _ in range(terms))
    return (total - total.mean()) / total.std()


def wide_study(seed, rows=4800, columns=58):
    """Few active covariates of many, with steps, polynomials, exponentials, products and partial overlap.

    Returns the frame and each row's true effect.
    """
    rng = np.random.default_rng(seed)
    x = _covariates(rng, rows, columns)
    active = rng.choice(columns, min(columns, 12), replace=False)
    common = _surface(rng, x, active, 5)
    chance = expit(-0.8 + 0.9 * common + 0.9 * _surface(rng, x, active, 4))
    if seed % 2:
        first, second = x[:, active[:2]].T
        chance[(first > np.quantile(first, 0.6)) & (second <= np.quantile(second, 0.4))] = 0
    treated = rng.random(rows) < chance
    base = 2 * common + 3 * _surface(rng, x, active, 10)
    effects = 3 + rng.choice([0.5, 2, 4]) * _surface(rng, x, active, 6)
    if seed % 3 == 0:
        growth = np.exp(np.clip(rng.uniform(0.6, 1.2) * _surface(rng, x, active, 6), -4, 4))
        base, effects = base + 2 * growth, effects + rng.choice([0, 1]) * growth
    frame = pd.DataFrame(x).add_prefix("x")
    return frame.assign(t=treated * 1, y=base + treated * effects + rng.standard_t(10, rows)), effects


def _confounding(rng, rows, design):
    a, b, c, d = rng.normal(size=(4, rows))
    pull, base, gain = [
        (0.7 * np.sin(1.5 * a) + 0.5 * (b > 0) + 0.4 * np.tanh(a * c), 2 * np.sin(1.5 * a) + b**2 + a * c, 1 + a / 2),
        (0.8 * np.abs(a) - 0.5 * b - 0.6, np.exp(a / 2) + 2 * np.abs(a) - 2 * (b > 0.5) + d, 1 + (b > 0)),
        (np.tanh(a * b) + 0.4 * c, np.hypot(a, b) + 2 * np.tanh(a * b) + np.cos(2 * c) + c, 2 + np.sin(c)),
    ][design % 3]
    return pd.DataFrame({"a": a, "b": b, "c": c, "d": d}), pull, base, gain


def binary_study(seed, rows=1000):
    """One of three nonlinear designs, by seed. Returns the frame and each row's true effect."""
    rng = np.random.default_rng(seed)
    frame, pull, base, gain = _confounding(rng, rows, seed)
    treated = rng.random(rows) < expit(1.2 * pull - 0.3)
    noise = rng.normal(size=rows) * (1 + 0.3 * np.abs(frame.d))
    return frame.assign(t=treated * 1, y=base + treated * gain + noise), gain


def dose_study(seed, rows=1000):
    """The same with a continuous treatment. Returns the frame and each row's mean outcome as a function of dose."""
    rng = np.random.default_rng(seed)
    frame, pull, base, gain = _confounding(rng, rows, seed)
    dose = pull + rng.normal(size=rows)

    def response(at):
        return base + gain * at + (np.sin(at) if seed % 2 else -0.2 * at**2)

    return frame.assign(t=dose, y=response(dose) + rng.normal(size=rows)), response


def card_graph():
    """Card's (1995) design: living near a college is an instrument for schooling, given these covariates."""
    given = ["exper", "expersq", "black", "smsa", "south", "smsa66", *(f"reg66{region}" for region in range(2, 10))]
    edges = [(name, end) for name in given for end in ("nearc4", "educ", "lwage")]
    return engine.Graph([("nearc4", "educ"), ("educ", "lwage"), *edges], confounded=[("educ", "lwage")])
