"""One contract, over every kind of mechanism."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import engine
from engine.model.abduction import abduct
from engine.model.continuous import Continuous
from engine.model.discrete import Count, Nominal, Ordered
from engine.model.equation import Equation
from engine.model.parsing import with_equations
from engine.model.roots import Root
from engine.model.simulation import Set, draw_noise, simulate
from engine.table.table import Table

ROWS = 2_000
KINDS = {
    "x": ("continuous", Root),
    "plain": ("continuous", Continuous),
    "logged": ("continuous", Continuous),
    "floored": ("continuous", Continuous),
    "rounded": ("count", Continuous),
    "poisson": ("count", Count),
    "spread count": ("count", Count),
    "binary": ("binary", Ordered),
    "ordinal": ("ordinal", Ordered),
    "nominal": ("nominal", Nominal),
    "typed number": ("continuous", Equation),
    "typed level": ("binary", Equation),
}
every_mechanism = pytest.mark.parametrize("name", KINDS)


@pytest.fixture(scope="module")
def table():
    random = np.random.default_rng(0)
    x = random.normal(size=ROWS)

    def noise():
        return random.normal(size=ROWS)

    frame = pd.DataFrame(
        {
            "x": x,
            "plain": np.sin(x) + np.exp(x / 3) * noise(),
            "logged": np.exp(x + noise() / 2),
            "floored": np.maximum(x + 1 + noise(), 0),
            "rounded": np.round(40 + 5 * x + noise()),
            "poisson": random.poisson(np.exp(x / 2)),
            "spread count": random.poisson(np.exp(1 + x / 2) * random.gamma(2, 1 / 2, ROWS)),
            "binary": np.where(random.uniform(size=ROWS) < expit(x), "yes", "no"),
            "ordinal": 10 * np.searchsorted([-2, 0, 1], 1.5 * x + random.logistic(size=ROWS)),
            "nominal": np.array(list("abc"))[np.argmax(np.outer(x, [0, 1, -1]) + random.gumbel(size=(ROWS, 3)), 1)],
            "typed number": x + noise(),
            "typed level": 1 * (x + noise() > 0),
        }
    )
    return Table(frame, {name: kind for name, (kind, _) in KINDS.items()})


@pytest.fixture(scope="module")
def model(table):
    fitted = engine.fit(table, engine.Graph([("x", name) for name in KINDS if name != "x"]))
    return with_equations(fitted, "`typed number` = x + normal(0, 1); `typed level` = x + normal(0, 1) > 0")


@every_mechanism
def test_the_data_picks_the_form(model, name):
    assert type(model.mechanisms[name]) is KINDS[name][1]
    assert getattr(model.mechanisms[name], "logged", False) == (name == "logged")


@every_mechanism
def test_draws_look_like_the_data(model, table, name):
    drawn, seen = draw_noise(model, 20_000).actual, {key: table.column(key).values for key in ("x", name)}
    for cut in np.quantile(seen[name], [0.25, 0.5, 0.75]):
        for side in (-1, 1):
            shares = [np.mean(world[name][side * world["x"] > 0] <= cut) for world in (drawn, seen)]
            assert shares[0] == pytest.approx(shares[1], abs=0.06)


@every_mechanism
def test_recovered_noise_gives_the_observation_back(model, table, name):
    for row in range(5):
        noise = abduct(model, table.frame.iloc[row][["x", name]].to_dict(), 50)
        again = model.mechanisms[name].evaluate(noise.actual, noise.terms[name])
        assert again == pytest.approx(table.column(name).values[row], abs=1e-9)


@pytest.mark.parametrize("name", list(KINDS)[1:])
def test_evidence_on_it_weighs_its_cause_as_rejection_sampling_would(model, name):
    population, column = draw_noise(model, 100_000).actual, model.columns[name]
    value = np.quantile(population[name], 0.8, method="lower")
    near = np.abs(population[name] - value) <= (0.03 * population[name].std() if column.kind == "continuous" else 0)
    found = abduct(model, {name: column.decode(np.array([value]))[0]}, 2_000).actual["x"]
    assert found.mean() == pytest.approx(population["x"][near].mean(), abs=0.08)


@pytest.mark.parametrize("name", [name for name in KINDS if name not in ("nominal", "binary")])
def test_a_range_confines_it(model, name):
    column, population = model.columns[name], draw_noise(model, 40_000).actual
    amounts = column.amounts(population[name])
    limit = np.quantile(amounts, 0.4, method="lower")
    found = abduct(model, {name: (None, limit)}, 2_000).actual
    assert column.amounts(found[name]).max() <= limit + 1e-9
    assert found["x"].mean() == pytest.approx(population["x"][amounts <= limit].mean(), abs=0.06)


@every_mechanism
@pytest.mark.parametrize("far", [-1e4, -30, 30, 1e4])
def test_values_stay_legal_far_from_the_data(model, name, far):
    values, column = simulate(model, draw_noise(model, 100), [Set("x", far)])[name], model.columns[name]
    assert np.isfinite(values).all()
    if column.levels:
        assert set(values) <= set(range(len(column.levels)))
    if column.kind == "count":
        assert (values % 1 == 0).all()
    if column.kind == "count" or name in ("logged", "floored"):
        assert values.min() >= 0


@pytest.mark.parametrize("name", ["logged", "poisson", "spread count"])
def test_growth_is_exponential_within_the_data_and_straight_beyond(model, name):
    noise = draw_noise(model, 2_000)
    means = {x: simulate(model, noise, [Set("x", x)])[name].mean() for x in (0, 2, 20, 30, 40)}
    assert np.log(means[2] / means[0]) == pytest.approx(2 if name == "logged" else 1, abs=0.15)
    assert means[40] - means[30] == pytest.approx(means[30] - means[20], rel=0.05) and means[30] > means[20]


@every_mechanism
def test_a_redrawn_model_is_near_and_pickles(model, name):
    other = pickle.loads(pickle.dumps(model.redrawn(1)))
    before, after = (draw_noise(each, 4_000).actual[name] for each in (model, other))
    assert not np.array_equal(before, after)
    assert after.mean() == pytest.approx(before.mean(), abs=0.15 * before.std())
