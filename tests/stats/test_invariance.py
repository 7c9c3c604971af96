from dataclasses import replace

import numpy as np
import pytest

from engine.stats.invariance import change_p_value
from engine.table.column import Column


def number(name, values):
    return Column(name, "continuous", values)


def p_of(respond, seed, rows=600, samples=2, kind="continuous", levels=()):
    """The cause moves by one standard deviation from the first sample to the last."""
    random = np.random.default_rng(seed)
    sample = np.arange(rows) % samples
    last = sample == samples - 1
    x = random.normal(size=rows) + last
    return change_p_value(Column("y", kind, 1.0 * respond(x, last, random), levels), [number("x", x)], sample)


def noise(x, random):
    return random.normal(size=len(x))


@pytest.mark.parametrize(
    ("respond", "options"),
    [
        (lambda x, last, random: x**2 + noise(x, random), {}),
        (lambda x, last, random: np.sin(2 * x) + np.exp(x / 2) * noise(x, random), {}),
        (lambda x, last, random: x + np.exp(noise(x, random)), {"samples": 4}),
        (lambda x, last, random: x + random.logistic(size=len(x)) > 1, {"kind": "binary", "levels": (0, 1)}),
        (
            lambda x, last, random: np.argmax(np.outer(x, [0, 1, -1]) + random.gumbel(size=(len(x), 3)), axis=1),
            {"kind": "nominal", "levels": tuple("abc")},
        ),
    ],
)
def test_a_cause_that_moved_is_no_change_of_mechanism(respond, options):
    assert sum(p_of(respond, seed, **options) < 0.05 for seed in range(60)) <= 6


@pytest.mark.parametrize(
    "respond",
    [
        lambda x, last, random: x**2 + 0.6 * last + noise(x, random),
        lambda x, last, random: x + 0.6 * last * (x - 0.5) + noise(x, random),
        lambda x, last, random: x + (1 + last) * noise(x, random),
    ],
    ids=["level", "slope", "spread"],
)
@pytest.mark.parametrize("samples", [2, 3])
def test_a_change_is_found(respond, samples):
    assert max(p_of(respond, seed, 450 * samples, samples) for seed in range(5)) < 0.01


def test_units_that_differ_are_no_change():
    units, rejected = np.arange(1_200) // 30, []
    for seed in range(60):
        random = np.random.default_rng(seed)
        y = number("y", random.normal(size=40)[units] + random.normal(size=1_200))
        rejected.append([change_p_value(one, [], units % 2) < 0.05 for one in (y, replace(y, units=units))])
    ignored, allowed = np.mean(rejected, axis=0)
    assert ignored > 0.3 and allowed <= 0.1


def test_weights_undo_a_change_in_the_sampling():
    random = np.random.default_rng(0)
    y, sample = random.normal(size=4_000), np.arange(4_000) % 2
    chance = np.where((sample == 1) & (y < 0), 0.3, 1)
    y[random.random(4_000) > chance] = np.nan
    assert change_p_value(number("y", y), [], sample) < 1e-6
    assert change_p_value(number("y", y), [], sample, 1 / chance) > 0.05


def test_rows_that_cannot_tell_give_one():
    sample = np.arange(100) % 2
    y = number("y", np.random.default_rng(0).normal(size=100) + sample)
    assert change_p_value(y, [number("x", 1.0 * sample)], sample) > 0.5
    assert change_p_value(number("y", np.where(sample, np.nan, y.values)), [], sample) == 1


def test_a_cause_of_hundreds_of_levels_is_allowed_for():
    random, store = np.random.default_rng(0), np.arange(3_000) % 300
    size = random.normal(size=300)[store]
    sample = random.random(3_000) < 0.5 + 0.3 * np.tanh(size)
    x = size + sample + random.normal(size=3_000)
    y, causes = x + 2 * size + noise(x, random), [Column("store", "nominal", 1.0 * store, tuple(range(300)))]
    assert change_p_value(number("y", y), [*causes, number("x", x)], sample) > 0.05
    assert change_p_value(number("y", y + sample), [*causes, number("x", x)], sample) < 1e-4
