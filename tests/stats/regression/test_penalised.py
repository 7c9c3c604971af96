"""The one fitter, against other optimisers and closed forms."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize
from scipy.special import expit
from sklearn.linear_model import GammaRegressor, LinearRegression, LogisticRegression, PoissonRegressor

import engine
from engine.stats.regression.families import Gaussian, Logistic, Multinomial, Ordinal, Poisson, Spread
from engine.stats.regression.penalised import SEPARATION_RIDGE, Penalty, fit_penalised

ROWS = 600
RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(2, ROWS))
FEATURES, SCORE = np.vstack([np.ones(ROWS), X]), X[0] - X[1] / 2
WEIGHTS = RANDOM.integers(1, 4, ROWS).astype(float)
NOISY = SCORE + RANDOM.logistic(size=ROWS)
LEVELS = np.digitize(NOISY, [-1, 1])


def indicators(levels):
    return 1.0 * (levels == np.unique(levels)[:, None])


def unpenalised(family):
    return fit_penalised(family, FEATURES, Penalty.ridge(np.full(3, 1e-9)), WEIGHTS, tolerance=1e-12).coefficients


@pytest.mark.parametrize(
    ("family", "peer"),
    [
        (Gaussian(NOISY), LinearRegression()),
        (Logistic(1.0 * (NOISY > 0)), LogisticRegression(C=1e12, tol=1e-10)),
        (Poisson(1.0 * LEVELS), PoissonRegressor(alpha=0, tol=1e-10)),
        (Spread(np.exp(SCORE) * np.abs(NOISY - SCORE)), GammaRegressor(alpha=0, tol=1e-10)),
    ],
)
def test_weighted_fits_match_scikit_learn(family, peer):
    peer.fit(X.T, family.target, WEIGHTS)
    assert unpenalised(family) == pytest.approx(np.append(peer.intercept_, peer.coef_), abs=1e-5)


def test_the_multinomial_fit_matches_scikit_learn():
    family, peer = Multinomial(indicators(LEVELS)), LogisticRegression(C=1e12, tol=1e-10).fit(X.T, LEVELS, WEIGHTS)
    assert pytest.approx(peer.predict_proba(X.T), abs=1e-5) == family.shares(FEATURES, unpenalised(family)).T


def test_the_ordinal_fit_matches_a_general_optimiser():
    def loss(guess):
        edges, score = np.array([-np.inf, *guess[:2], np.inf]), guess[2:] @ X
        return -WEIGHTS @ np.log(expit(edges[LEVELS + 1] - score) - expit(edges[LEVELS] - score))

    best = optimize.minimize(loss, [-1, 1, 1, -0.5], method="Nelder-Mead", options={"xatol": 1e-7}).x
    assert unpenalised(Ordinal(indicators(LEVELS))) == pytest.approx(best, abs=1e-4)


STEPS = np.digitize(X[0], [-0.5, 0.5])


@pytest.mark.parametrize(
    ("family", "predicted", "truth"),
    [
        (Gaussian(2 * X[0]), lambda fit: fit @ FEATURES, 2 * X[0]),
        (Logistic(1.0 * (X[0] > 0)), lambda fit: expit(fit @ FEATURES), X[0] > 0),
        (Logistic(np.zeros(ROWS)), lambda fit: expit(fit @ FEATURES), 0),
        (Poisson(1.0 * (X[0] == X[0].max())), lambda fit: np.exp(fit @ FEATURES), X[0] == X[0].max()),
        (Poisson(np.zeros(ROWS)), lambda fit: np.exp(fit @ FEATURES), 0),
        (Ordinal(indicators(STEPS)), lambda fit: Ordinal(indicators(STEPS)).shares(FEATURES, fit), indicators(STEPS)),
        (
            Multinomial(indicators(STEPS)),
            lambda fit: Multinomial(indicators(STEPS)).shares(FEATURES, fit),
            indicators(STEPS),
        ),
    ],
)
def test_separation_gives_a_finite_and_nearly_exact_fit(family, predicted, truth):
    fit = fit_penalised(family, FEATURES, Penalty.smoothing([np.zeros(1), np.ones(2)], SEPARATION_RIDGE))
    assert np.isfinite(fit.inverse).all()
    assert np.mean(np.abs(predicted(fit.coefficients) - truth)) < 0.03


@pytest.mark.parametrize("kind", ["continuous", "binary", "count", "ordinal", "nominal"])
@pytest.mark.parametrize("cause", [1.0 * (X[0] > 0), X[0] + 3 * (X[0] > 0)], ids=["two values", "a number"])
def test_a_model_and_a_search_survive_an_effect_that_is_absent_in_one_group(kind, cause):
    others = {"continuous": np.exp(X[1]), "binary": 1 * (X[1] > 0), "count": np.round(np.exp(X[1] + 1))}
    frame = pd.DataFrame({"x": cause, "y": np.where(X[0] > 0, 0, others.get(kind, 1 + np.digitize(X[1], [-1, 1])))})
    table = engine.prepare(frame, engine.Preparation(kinds={"y": kind}))
    model = engine.fit(table, engine.Graph([("x", "y")]))
    draws = engine.counterfactual(model, {}, {"x": cause[X[0].argsort()[450]]}).draws["y"]
    assert np.mean(draws.astype(float) < 0.1) > 0.95
    assert len(engine.discover(table).graph.edges) == 1


def test_groups_that_exclude_each_other_in_the_job_training_experiment(reference):
    frame = pd.read_csv(reference / "effects" / "nsw_experiment.csv")
    model = engine.fit(frame, engine.Graph([("black", "hispanic")]))
    for black in (0, 1):
        share = engine.counterfactual(model, {}, {"black": black}).draws["hispanic"].mean()
        assert share == pytest.approx(frame["hispanic"][frame["black"] == black].mean(), abs=0.01)
