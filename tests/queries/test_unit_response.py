"""One unit under many changes, all rows under one, and the checks of a mechanism."""

import numpy as np
import pytest

import engine
from engine.estimation.outcome import Outcome
from engine.queries.all_rows import counterfactual_rows
from engine.queries.mechanism_check import check_mechanism
from engine.queries.unit_response import prepare_unit, respond, response_curve

TRUTH = engine.parse_model("""
    X = normal(0, 1)
    B = "yes" if X + logistic(0, 1) > 0 else "no"
    Y = X + 2*B + normal(0, 1)
    Odd = normal(0, 1) if X < 0 else choice([-1, 1]) + normal(0, 0.05)
""")


@pytest.fixture(scope="module")
def data():
    return engine.counterfactual(TRUTH, draws=1_500).draws


@pytest.fixture(scope="module")
def model(data):
    return engine.fit(data, TRUTH.graph)


def test_the_two_uncertainties_are_kept_apart(data, model):
    evidence, outcome = {"X": 0, "B": "no", "Y": 0, "Odd": 0}, Outcome("Y")
    typed, few, many = (
        respond(prepare_unit(each, evidence), {"X": 1}, outcome)
        for each in (TRUTH, engine.fit(data[:100], TRUTH.graph), model)
    )
    assert typed.model_interval is None
    assert many.after.std() == pytest.approx(typed.after.std(), rel=0.15)
    assert many.model_interval[0] < typed.after.mean() < many.model_interval[1]
    assert np.ptp(few.model_interval) > 2 * np.ptp(many.model_interval)
    assert many.after.mean() == engine.counterfactual(model, evidence, {"X": 1}).draws["Y"].mean()


def test_the_curve_passes_through_the_unit_and_keeps_other_changes():
    unit = prepare_unit(TRUTH, {"X": 0, "B": "no", "Y": 0.5, "Odd": 1})
    assert response_curve(unit, "X", [-1, 0], {}, Outcome("Y")).mean == pytest.approx([-0.5, 0.5])
    assert response_curve(unit, "X", [-1, 0], {"B": "yes", "X": 7}, Outcome("Y")).mean == pytest.approx([1.5, 2.5])


def test_all_rows_agree_with_one_at_a_time(data, model):
    rows = data[:40].set_axis(range(100, 140))
    rows.loc[101, "B"], rows.loc[102, "X"], rows.loc[103] = np.nan, np.nan, np.nan
    found = counterfactual_rows(model, rows, {"X": 1.5})
    for row in (100, 101, 102, 104, 105):
        alone = engine.counterfactual(model, rows.loc[row], {"X": 1.5}).draws
        assert found.loc[row, "Y (what if)"] == pytest.approx(alone["Y"].mean(), abs=0.2)
        assert found.loc[row, "B (chance of that)"] == pytest.approx(
            (alone["B"] == found.loc[row, "B (what if)"]).mean(), abs=0.1
        )
    assert found.loc[103].isna().all()


def test_a_mechanism_shows_its_curves_its_fit_and_dependent_noise(model):
    sound = check_mechanism(model, "Y")
    at, (average,) = sound.curves["X"]
    assert np.polyfit(at, average, 1)[0] == pytest.approx(1, abs=0.1)
    assert sound.explained == pytest.approx(1 - 1 / TRUTH.columns["Y"].values.var(), abs=0.08)
    assert min(*sound.noise_p_values.values(), *check_mechanism(model, "B").noise_p_values.values()) > 0.01
    assert check_mechanism(model, "Odd").noise_p_values["X"] < 0.001


def test_rows_with_many_patterns_of_missing_values_get_the_normal_posterior():
    truth = engine.parse_model("A = normal(); B = 0.8*A + normal(); X = B + normal(); Y = X + A + normal()")
    rows = engine.counterfactual(truth, draws=3_000).draws
    model, asked = engine.fit(rows, truth.graph), rows[:200].mask(np.random.default_rng(0).uniform(size=(200, 4)) < 0.3)
    found = counterfactual_rows(model, asked, {"X": 0})["Y (what if)"]
    covariance, errors = truth.frame({name: column.values for name, column in truth.columns.items()}).cov(), []
    for label, row in asked.dropna(how="all").iterrows():
        known = row.dropna()
        expected = covariance[known.index] @ np.linalg.solve(covariance.loc[known.index, known.index], known)
        errors.append(found[label] - (expected["Y"] - expected["X"]))
    assert np.sqrt(np.mean(np.square(errors))) < 0.12
