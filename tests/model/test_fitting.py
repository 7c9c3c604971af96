import numpy as np
import pandas as pd
import pytest

import engine
from engine.model import fitting
from engine.model.simulation import Set, draw_noise, simulate

from .worlds import World

CHAIN = engine.Graph([("x", "y")])


def normals(rows, columns, seed=0):
    return np.random.default_rng(seed).normal(size=(columns, rows))


@pytest.mark.parametrize("seed", [4, 6, 8])
def test_counterfactuals_come_near_the_best_guess_in_mixed_worlds(seed):
    world = World(seed)
    model = engine.fit(
        world.frame(world.values(world.noise(5_000, np.random.default_rng(1)))), engine.Graph(world.edges)
    )
    units, values, _, best = world.questions(40, seed)
    guesses = [engine.counterfactual(model, units.iloc[k], {"t": v}).draws["y"].mean() for k, v in enumerate(values)]
    assert np.mean(np.abs(guesses - best)) < 0.2 * np.mean(np.abs(units["y"] - best))


def test_effects_vary_with_a_modifier():
    z, u, noise = normals(4_000, 3)
    t = 1 * (z + u > 0)
    graph = engine.Graph([("z", "t"), ("z", "y"), ("t", "y")])
    model = engine.fit(pd.DataFrame({"z": z, "t": t, "y": t * (1 + z) + z + noise}), graph)
    for level in (-1, 0, 1):
        assert engine.counterfactual(model, {"z": level, "t": 0, "y": 0}, {"t": 1}).draws["y"][0] == pytest.approx(
            1 + level, abs=0.2
        )
    treated = engine.counterfactual(model, {"t": 1}, {"t": 0})
    assert (treated.actual["y"] - treated.draws["y"]).mean() == pytest.approx(1 + 1 / np.sqrt(np.pi), abs=0.15)


def test_a_unit_keeps_its_rank_when_the_spread_changes():
    x, noise = normals(4_000, 2)
    model = engine.fit(pd.DataFrame({"x": x, "y": x + np.exp(x / 2) * noise}), CHAIN)
    result = engine.counterfactual(model, {"x": 0, "y": 2}, {"x": 1})
    assert result.draws["y"].tolist() == pytest.approx([1 + 2 * np.exp(0.5)], abs=0.2)


def test_plain_data_gets_a_plain_model():
    extras = 0
    for seed in range(10):
        a, b, noise = normals(1_000, 3, seed)
        data = pd.DataFrame({"a": a, "b": b, "y": a - b + noise})
        mechanism = engine.fit(data, engine.Graph([("a", "y"), ("b", "y")])).mechanisms["y"]
        extras += len(mechanism.mean.terms) - 2 + len(mechanism.log_spread.terms)
    assert extras <= 6


def test_the_models_uncertainty_is_the_standard_error_and_more_where_a_curve_could_hide():
    x, noise = normals(400, 2)

    def spread(cause):
        model = engine.fit(pd.DataFrame({"x": cause, "y": 2 * cause + 3 * noise}), CHAIN)
        others = [model.redrawn(seed) for seed in range(150)]
        return np.std([engine.counterfactual(other, {"x": 0, "y": 0}, {"x": 1}).draws["y"][0] for other in others])

    assert spread(1 * (x > 0)) == pytest.approx(2 * 3 / 20, rel=0.2)
    assert 3 / 20 < spread(x) < 2 * 3 / 20


def test_a_curve_of_a_sum_is_found():
    a, b, c, noise = normals(2_000, 4)
    data = pd.DataFrame({"a": a, "b": b, "c": c, "y": 3 * np.tanh(a + b - c) + noise / 2})
    model = engine.fit(data, engine.Graph([(name, "y") for name in "abc"]))
    found = engine.counterfactual_rows(model, data, {"a": 1})["y (what if)"]
    assert np.std(found - (3 * np.tanh(1 + b - c) + noise / 2)) < 0.1


@pytest.fixture(scope="module")
def smokers():
    random = np.random.default_rng(0)
    age = random.uniform(25, 75, 3_000)
    years = age - random.uniform(14, 24, 3_000)
    data = pd.DataFrame({"age": age, "years": years, "y": years / 10 + random.normal(size=3_000)})
    data.loc[:300, "years"] = np.nan
    return engine.fit(data, engine.Graph([("age", "y"), ("years", "y")]))


def test_roots_keep_their_joint_distribution(smokers):
    for model in (smokers, smokers.redrawn(3)):
        world = draw_noise(model, 5_000).actual
        assert (world["years"] < world["age"]).all()
    assert engine.counterfactual(smokers, {"age": 30}).draws["years"].between(3, 19).all()
    assert "missing values in “years”" in smokers.notes[0]


def test_values_and_combinations_outside_the_data_are_flagged(smokers):
    unit = {"age": 30, "years": 10, "y": 1}
    assert engine.counterfactual(smokers, unit, {"years": 13}).cautions == ()
    assert "combination" in engine.counterfactual(smokers, unit, {"years": 50}).cautions[0]
    assert "outside the data" in engine.counterfactual(smokers, unit, {"age": 120}).cautions[0]


def test_a_value_in_a_gap_is_flagged():
    x, noise = normals(300, 2)
    x[:30] = -200
    model = engine.fit(pd.DataFrame({"x": x, "y": x + noise}), CHAIN)
    assert "no row is within" in engine.counterfactual(model, {"x": 0, "y": 0}, {"x": -60}).cautions[0]


def test_row_order_column_order_and_units_do_not_matter():
    world = World(6)
    data, graph = world.frame(world.values(world.noise(600, np.random.default_rng(0)))), engine.Graph(world.edges)
    other = data.sample(frac=1, random_state=0).iloc[:, ::-1].assign(a=lambda frame: frame["a"] * 1_000)
    first, second = (
        engine.counterfactual(engine.fit(frame, graph), frame.loc[0], {"t": "yes"}).draws["y"].mean()
        for frame in (data, other)
    )
    assert first == pytest.approx(second, abs=1e-3)


def test_constants_copies_totals_and_perfect_separation_fit():
    a, b = normals(200, 2)
    data = pd.DataFrame({"a": a, "copy": a, "b": b, "same": 3, "fixed": "k", "total": a + b, "sign": a > 0})
    edges = [(cause, effect) for cause in ("a", "copy", "b", "same") for effect in ("total", "sign", "fixed")]
    model = engine.fit(data, engine.Graph(edges))
    after = engine.counterfactual(model, data.iloc[[0]], {"a": -2, "copy": -2}).draws
    assert after["total"].mean() == pytest.approx(b[0] - 2, abs=1e-4)
    assert after["sign"].mean() < 0.01
    assert set(after["fixed"]) == {"k"}


def test_a_level_that_the_fitted_rows_lack_still_gets_an_answer():
    x, noise = normals(300, 2)
    data = pd.DataFrame({"x": x, "y": np.where(x + noise > 0, "a", "b"), "z": noise})
    data.loc[0, ["x", "y", "z"]] = np.nan, "rare", np.nan
    model = engine.fit(data, engine.Graph([("x", "y"), ("y", "z")]))
    assert np.isfinite(engine.counterfactual(model, {"x": 0, "y": "rare", "z": 0}, {"x": 1}).draws["z"]).all()


def test_an_ordered_level_that_the_fitted_rows_lack_stays_rare_and_in_its_place():
    x, noise = normals(300, 2)
    data = pd.DataFrame({"x": x, "y": np.array([1, 2, 4])[np.digitize(x + noise, [-1, 1])]})
    data.loc[0] = np.nan, 3
    model = engine.fit(engine.prepare(data, engine.Preparation(kinds={"y": "ordinal"})), CHAIN)
    shares = engine.counterfactual(model, {}, {"x": 0}).draws["y"].value_counts(normalize=True)
    assert shares[[1, 2, 3, 4]].tolist() == pytest.approx([0.16, 0.68, 0, 0.16], abs=0.06)
    assert 0 < shares[3] < 0.01


def test_subsampling_is_stated(monkeypatch):
    monkeypatch.setattr(fitting, "MOST_ROWS", 100)
    x, noise = normals(300, 2)
    model = engine.fit(pd.DataFrame({"x": x, "y": x + noise}), CHAIN)
    assert model.rows_used == 100
    assert "100 of the 300 rows" in model.notes[0]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"x": [1.5, 2.5, 4.0], "y": [1.0, 3.5, 2.2]}, "at least 10 rows"),
        ({"x": np.arange(30.0), "y": np.nan}, "“y” has no values"),
        ({"x": np.arange(30.0)}, "no column “y”"),
        ({"x": np.arange(900.0), "y": [f"name {k % 300}" for k in range(900)]}, "“y” has 300 categories"),
    ],
)
def test_bad_tables_are_refused_by_name(columns, message):
    with pytest.raises(engine.InputError, match=message):
        engine.fit(pd.DataFrame(columns), CHAIN)


def test_the_front_door_is_simulated_without_bias():
    hidden, *noise = normals(5_000, 4)
    x = hidden + noise[0]
    m = x + noise[1]
    graph = engine.Graph([("x", "m"), ("m", "y")], confounded=[("x", "y")])
    model = engine.fit(pd.DataFrame({"x": x, "m": m, "y": 2 * m + 3 * hidden + noise[2]}), graph)
    units = draw_noise(model, 2_000)
    assert np.mean(simulate(model, units, [Set("x", 1.0)])["y"]) == pytest.approx(2, abs=0.2)
    assert engine.counterfactual(model, {"x": 0, "m": 0, "y": 0}, {"x": 1}).draws["y"][0] == pytest.approx(2, abs=0.2)


def test_a_far_row_against_the_trend_does_not_throw_a_logistic_fit():
    random = np.random.default_rng(0)
    seconds = np.append(random.lognormal(5.2, 0.9, 3000), [12_000, 15_000])
    sold = np.append(random.random(3000) < 0.6 / (1 + (600 / seconds[:3000]) ** 3), [0, 1])
    model = engine.fit(pd.DataFrame({"x": seconds, "y": sold}), CHAIN)
    assert engine.counterfactual(model, {}, {"x": 600}).draws["y"].mean() == pytest.approx(0.3, abs=0.06)


def test_a_row_with_a_date_can_be_the_evidence():
    days, noise = np.arange(300), normals(300, 1)[0]
    frame = pd.DataFrame({"x": pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D"), "y": days + noise})
    later = engine.counterfactual(engine.fit(frame, CHAIN), frame.iloc[10], {"x": pd.Timestamp("2020-01-31")})
    assert later.draws["y"].mean() == pytest.approx(frame["y"][10] + 20, abs=0.3)
