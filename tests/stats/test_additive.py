import numpy as np
import pandas as pd
import pytest
from pygam import LinearGAM, s

from engine.stats.additive import AdditiveRegression
from engine.stats.basis import level_basis, spline_basis
from engine.stats.independence import gamma_test
from engine.stats.kernels import gaussian_factor
from engine.table.column import Column


def regression(**columns):
    return AdditiveRegression([Column(name, "continuous", np.asarray(v, float)) for name, v in columns.items()])


@pytest.mark.parametrize("draw", ["normal", "lognormal", "standard_cauchy", "poisson"])
@pytest.mark.parametrize("scale", [1e-9, 1, 1e9])
def test_basis_is_orthonormal_and_starts_with_the_line(draw, scale):
    values = getattr(np.random.default_rng(0), draw)(size=500) * float(scale)
    design = spline_basis(values)(values)
    assert design.T @ design / 500 == pytest.approx(np.eye(design.shape[1]), abs=1e-5)
    assert design[:, 0] == pytest.approx((values - values.mean()) / values.std(), abs=1e-4)


def test_curves_continue_straight_beyond_the_data():
    basis = spline_basis(np.linspace(0, 1, 100))
    for far in (np.array([1.0, 4, 7]), np.array([0.0, -3, -6])):
        assert np.diff(basis(far), 2, axis=0) == pytest.approx(0, abs=1e-7)


def test_an_unseen_level_gets_the_average():
    basis = level_basis(np.array([0.0, 0, 2, 3]))
    assert basis.size == 2
    assert not basis(np.array([1.0, 4, 9])).any()


def test_fit_is_as_close_to_the_truth_as_pygam():
    random = np.random.default_rng(1)
    a, b = random.uniform(-2, 2, (2, 800))
    truth = np.sin(2 * a) + b**2
    y = truth + random.normal(0, 0.5, 800)
    ours = regression(a=a, b=b, y=y).predict("y", {"a": a, "b": b})
    inputs = np.column_stack([a, b])
    theirs = LinearGAM(s(0) + s(1)).gridsearch(inputs, y, progress=False).predict(inputs)
    assert np.std(ours - theirs) < 0.05
    assert np.std(ours - truth) < 1.1 * np.std(theirs - truth)


def test_smoothness_follows_the_data():
    random = np.random.default_rng(2)
    a, b = random.uniform(-2, 2, (2, 1000))
    fit = regression(a=a, b=b, y=a + np.sin(3 * b) + random.normal(0, 0.3, 1000)).fit("y", ["a", "b"])
    line, wave = np.bincount(fit.penalty.groups, fit.freedom)
    assert line < 2.5
    assert wave > 6


@pytest.mark.parametrize("rows", [100, 1000])
def test_term_p_values_hold_their_level(rows):
    random = np.random.default_rng(3)
    rejected = 0
    for _ in range(800):
        a = random.normal(size=rows)
        idle, y = a + random.normal(size=rows), np.tanh(2 * a) + random.laplace(0, 0.5, rows)
        rejected += regression(a=a, idle=idle, y=y).term_p_values("y", ["a", "idle"])["idle"] < 0.05
    assert 0.03 <= rejected / 800 <= 0.07


def test_term_p_values_find_a_curve_with_no_slope():
    random = np.random.default_rng(4)
    a = random.uniform(-2, 2, 300)
    assert regression(a=a, y=np.cos(3 * a) + random.normal(size=300)).term_p_values("y", ["a"])["a"] < 1e-8


def test_copies_and_constants_among_the_parents_are_harmless():
    random = np.random.default_rng(5)
    a = random.normal(size=200)
    fitted = regression(a=a, copy=2 * a, flat=np.ones(200), y=a + random.normal(size=200))
    assert fitted.variance("y", ["a", "copy", "flat"]) == pytest.approx(fitted.variance("y", ["a"]), rel=0.02)
    assert fitted.term_p_values("y", ["a", "copy", "flat"])["flat"] == 1


def test_temperature_matches_mgcv_and_dhsic(reference):
    frame = pd.read_csv(reference / "notebook" / "temperature_1000.csv")
    # Nine curves a term, as in mgcv.
    fitted = AdditiveRegression([Column(name, "continuous", frame[name].to_numpy(float)) for name in frame], size=9)
    for cause, effect, score, statistic in [
        ("day", "temperature", -11.909, 0.68995),
        ("temperature", "day", -13.049, 23.198),
    ]:
        assert -np.log(fitted.variance(cause, []) * fitted.variance(effect, [cause])) == pytest.approx(score, abs=0.03)
        factors = [gaussian_factor(fitted.values[cause]), gaussian_factor(fitted.residuals(effect, [cause]))]
        assert gamma_test(factors).statistic == pytest.approx(statistic, rel=0.1)
