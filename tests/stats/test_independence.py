import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist

from engine.stats.conditional import Conditioned, probe
from engine.stats.independence import gamma_test, holm, independence, permutation_test
from engine.stats.kernels import bandwidth, gaussian_factor, indicator_factor
from engine.table.table import as_table

X = np.arange(1.0, 21)
Y = (X - 10) ** 2
Z = 7 * X % 11


def test_bandwidths_match_r():
    assert [bandwidth(v) for v in (X, Y, Z)] == pytest.approx([4.242641, 22.627417, 2.121320], abs=1e-6)


@pytest.mark.parametrize("draw", ["normal", "standard_cauchy", "poisson"])
def test_bandwidth_is_the_median_distance(draw):
    values = getattr(np.random.default_rng(1), draw)(size=700).astype(float)
    distances = np.sort(pdist(values[:, None]))
    assert bandwidth(values) == pytest.approx(distances[len(distances) // 2] / np.sqrt(2))


@pytest.mark.parametrize(
    ("variables", "statistic", "p"), [((X, Y), 1.034602, 0.000668335), ((X, Y, Z), 0.501672, 0.801627)]
)
def test_dhsic_matches_r(variables, statistic, p):
    test = gamma_test([gaussian_factor(v) for v in variables])
    assert test.statistic == pytest.approx(statistic, abs=2e-6)
    assert test.p_value == pytest.approx(p, rel=1e-5)


@pytest.mark.parametrize("rows", [300, 3000])
def test_factor_reproduces_the_kernel(rows):
    values = np.random.default_rng(2).standard_t(4, rows)
    factor = gaussian_factor(values)
    kernel = np.exp(-((values[:, None] - values) ** 2) / (2 * bandwidth(values) ** 2))
    assert np.abs(factor @ factor.T - kernel).mean() < 1e-7


def test_hyppo_gives_the_same_statistic_and_a_repeatable_p_value():
    factors = [gaussian_factor(v) for v in (X, Y)]
    test = permutation_test(factors)
    assert test.statistic == pytest.approx(gamma_test(factors).statistic)
    assert test.p_value < 0.02
    assert independence(factors) == test


@pytest.mark.parametrize("discrete", [False, True])
def test_level_under_the_null(discrete):
    random = np.random.default_rng(3)
    rejected = 0
    for _ in range(800):
        first = indicator_factor(random.integers(3, size=200)) if discrete else gaussian_factor(random.normal(size=200))
        rejected += independence([first, gaussian_factor(random.exponential(size=200))]).p_value < 0.05
    assert 0.03 <= rejected / 800 <= 0.07


def test_joint_test_finds_dependence_that_no_pair_shows():
    a, b = np.random.default_rng(4).choice([-1.0, 1.0], (2, 200))
    factors = [indicator_factor(v) for v in (a, b, a * b)]
    assert independence(factors[1:]).p_value > 0.05
    assert independence(factors).p_value < 1e-6


def test_wide_tables_hold_their_level():
    random = np.random.default_rng(5)
    p_values = [independence([gaussian_factor(v) for v in random.normal(size=(8, 200))]).p_value for _ in range(100)]
    assert np.mean(np.array(p_values) < 0.05) <= 0.12


def test_units_change_nothing_even_when_most_values_tie():
    random = np.random.default_rng(6)
    x, y = random.exponential(size=300) * (random.random(300) < 0.1), random.normal(size=300)
    tests = [gamma_test([gaussian_factor(x * scale), gaussian_factor(y)]) for scale in (1e-6, 1e6)]
    assert tests[0].p_value == pytest.approx(tests[1].p_value, rel=1e-5)


def test_a_constant_is_independent_of_everything():
    assert gamma_test([gaussian_factor(np.ones(20)), gaussian_factor(X)]).p_value == 1


def test_holm():
    assert holm([0.04, 0.01, 0.03]) == pytest.approx([0.06, 0.03, 0.06])


def test_testing_many_variables_at_once_is_testing_each():
    random = np.random.default_rng(0)
    given = random.normal(size=300)
    values = {"given": given, "subject": given + random.normal(size=300), "copy": given}
    values |= {"coin": random.random(300) < 0.5, "child": values["subject"] ** 2 + random.normal(size=300)}
    table = as_table(pd.DataFrame(values))
    conditioned = Conditioned(table.column("subject"), [table.column("given")])
    probes = [probe(table.column(name)) for name in ("coin", "copy", "child")] * 10
    together = [found.p_value for found in conditioned.tests(probes)]
    assert together == pytest.approx([conditioned.test(one).p_value for one in probes], rel=1e-4)
    assert min(together[:2]) > 0.01 > together[2]
