"""Each model's average log-likelihood against that of the distribution that made the data."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import softmax

from engine.discovery.search.density import log_density
from engine.discovery.search.local_score import advantage
from engine.discovery.search.scores import Scores
from engine.table.column import Column

ROWS = 4000


@pytest.mark.parametrize("shape", [stats.norm(0, 3), stats.laplace(), stats.t(2), stats.gumbel_r()])
def test_the_density_is_close_to_the_true_one(shape):
    values = shape.rvs(ROWS, random_state=0)
    assert log_density(values)[0].mean() == pytest.approx(shape.logpdf(values).mean(), abs=0.02)


@pytest.mark.parametrize("kind", ["ordinal", "nominal"])
def test_a_logit_is_close_to_the_true_one(kind):
    random = np.random.default_rng(0)
    x = random.normal(size=ROWS)
    if kind == "ordinal":
        shares = np.diff(stats.logistic.cdf(np.array([[-np.inf], [-1], [1.5], [np.inf]]) - 2 * np.sin(x)), axis=0)
    else:
        shares = softmax([x, x**2, -2 * x], axis=0)
    codes = (shares.cumsum(axis=0)[:-1] < random.random(ROWS)).sum(axis=0)
    scores = Scores([Column("y", kind, codes.astype(float), (0, 1, 2)), Column("x", "continuous", x)], 0, 0)
    truth = np.log(shares[codes, np.arange(ROWS)]).mean()
    assert scores.local_score(0, 0b10).logs.mean() == pytest.approx(truth, abs=0.005)


def test_a_linear_gaussian_pair_scores_the_same_both_ways():
    x, noise = np.random.default_rng(0).normal(size=(2, ROWS))
    scores = Scores([Column("x", "continuous", x), Column("y", "continuous", x + noise)], 0, 0)
    forward, backward = (
        [scores.local_score(child, 1 << parent), scores.local_score(parent, 0)] for child, parent in [(1, 0), (0, 1)]
    )
    assert advantage(forward, backward) == pytest.approx(0, abs=1e-4)
