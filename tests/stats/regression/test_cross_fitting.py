import numpy as np
import pytest
from scipy.special import expit

from engine.stats.regression.cross_fitting import FOLDS, cross_fit
from engine.table.column import Column

ROWS = 2000
EVEN_FOLDS = np.arange(ROWS) % FOLDS


@pytest.fixture
def x():
    return np.random.default_rng(0).normal(size=(6, ROWS))


def columns(x):
    return [Column(f"x{position}", "continuous", values) for position, values in enumerate(x[:5])]


def test_steps_curves_and_products_are_found(x):
    def truth(first):
        return 2 * (first > 0.4) + np.sin(2 * x[1]) + x[2] * x[3] + first * (x[4] < 0)

    model = cross_fit(columns(x), truth(x[0]) + x[5], EVEN_FOLDS)
    assert np.std(model.predict() - truth(x[0])) < 0.35
    assert np.std(model.pooled({"x0": 1.0}) - truth(1.0)) < 0.35


def test_a_rows_own_target_does_not_reach_its_prediction(x):
    target = x[0] + x[5]
    before = cross_fit(columns(x), target, EVEN_FOLDS).predict()
    target[EVEN_FOLDS == 0] += 5
    after = cross_fit(columns(x), target, EVEN_FOLDS).predict()
    assert np.mean((after - before)[EVEN_FOLDS == 0]) == pytest.approx(0, abs=0.05)


def test_noise_is_not_fitted(x):
    assert cross_fit(columns(x), x[5], EVEN_FOLDS).predict().std() < 0.06


def test_chances_are_fitted_even_with_gaps_in_the_target(x):
    chance = expit(x[0] ** 2 - 2 + x[1])
    target = np.where(x[2] > 1, np.nan, np.random.default_rng(1).random(ROWS) < chance)
    assert np.std(cross_fit(columns(x), target, EVEN_FOLDS).predict() - chance) < 0.04


def test_the_few_columns_that_matter_are_found_among_many():
    x = np.random.default_rng(2).normal(size=(101, 1000))
    truth = 2 * (x[70] > 0.4) + x[8] ** 2 + x[33] * (1 + np.sin(2 * x[95]))
    inputs = [Column(f"x{position}", "continuous", values) for position, values in enumerate(x[:100])]
    model = cross_fit(inputs, truth + x[100], np.arange(1000) % FOLDS)
    assert np.std(model.predict() - truth) < 0.5
    assert {"x70", "x8", "x95"} <= set(model.curved)
