"""A model of rows with units, weights, many levels, a wild cell or cells of unusual types."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import engine
from engine import Graph, Preparation, Roles, counterfactual, fit, prepare
from engine.model.simulation import draw_noise
from tests.table.samples import subjects

LINE = Graph([("x", "y")])


def slope(model, cause="x"):
    low, high = (counterfactual(model, do={cause: value}).draws.y.mean() for value in (-1, 1))
    return (high - low) / 2


@pytest.mark.parametrize("each", [4, 20])
def test_a_hundred_stores_leave_no_confounding(each):
    found = []
    for seed in range(6):
        random, store = np.random.default_rng(seed), np.arange(100).repeat(each)
        wealth = random.normal(size=100)[store]
        x = wealth + random.normal(size=len(store))
        frame = pd.DataFrame({"store_id": store, "x": x, "y": x + 1.5 * wealth + random.normal(size=len(store))})
        graph = Graph([("store_id", "x"), ("store_id", "y"), ("x", "y")])
        found.append(slope(fit(prepare(frame, Preparation()), graph)))
    assert np.mean(found) == pytest.approx(1, abs=0.05)


def test_a_hundred_levels_can_be_an_effect():
    random = np.random.default_rng(0)
    x = random.normal(size=2000)
    dish = random.integers(0, 50, 2000) + 50 * (x + random.logistic(size=2000) > 0)
    model = fit(pd.DataFrame({"x": x, "dish": [f"dish {number:02}" for number in dish]}), Graph([("x", "dish")]))
    chosen = counterfactual(model, do={"x": 1}).draws.dish.astype(str)
    assert np.mean(chosen >= "dish 50") == pytest.approx(0.73, abs=0.05)


@pytest.mark.parametrize("name", ["x", "y"])
def test_one_wild_cell_bends_nothing(name):
    frame = subjects(0)[["x", "y"]].assign(y=lambda frame: frame.y + frame.x)
    model = fit(frame.assign(**{name: frame[name].mask(frame.index == 3, 54321)}), LINE)
    assert slope(model) == pytest.approx(slope(fit(frame, LINE)), abs=0.03)
    assert f"In “{name}”, values far from all the others" in " ".join(model.notes)


def test_a_redrawn_model_varies_as_much_as_one_fitted_on_other_subjects():
    def figures(model):
        mean = model.mechanisms["y"].mean({"x": np.array([-1.0, 1.0])}, 2)
        return np.diff(mean)[0] / 2, mean.mean(), model.mechanisms["x"].column.values.mean()

    models = [fit(subjects(seed, 40, 10), LINE) for seed in range(60)]
    claimed = np.mean([np.std([figures(model.redrawn(seed)) for seed in range(30)], axis=0) for model in models], 0)
    ratios = claimed / np.std([figures(model) for model in models], axis=0)
    assert (ratios > 0.8).all() and (ratios < 1.4).all()


def oversampled():
    """The old are a fifth of the population and half of the rows. Age is in no graph."""
    random = np.random.default_rng(0)
    old = np.arange(8000) % 2
    x = random.normal(old)
    frame = pd.DataFrame({"x": x, "y": x + 3 * old + random.normal(size=8000), "w": np.where(old, 1.0, 4.0)})
    frame = frame.assign(
        ill=1 * (frame.y > 2), grade=np.digitize(frame.y, [0, 2, 4]), visits=random.poisson(1 + 4 * old)
    )
    return prepare(frame, Preparation(roles=Roles(weight="w")))


def test_a_model_is_of_the_weighted_population():
    table, effects = oversampled(), ["y", "ill", "grade", "visits"]
    model = fit(table, Graph([("x", name) for name in effects]))
    drawn = model.frame(draw_noise(model, 100_000, 0).actual)
    for name in ("x", *effects):
        wanted = np.average(table.frame[name], weights=table.frame.w)
        assert drawn[name].mean() == pytest.approx(wanted, abs=0.02 * table.frame[name].std())


def test_imaging_moves_the_weighted_population():
    frame = pd.DataFrame(
        {"z": [0, 0, 1, 1] * 10, "t": [0, 1] * 20, "y": [0.5, 1.5, 2.5, 9.5] * 10, "w": [6, 2, 1, 1] * 10}
    )
    table = prepare(frame, Preparation(roles=Roles(weight="w")))
    found = engine.imaging(table, Graph([("z", "t"), ("z", "y"), ("t", "y")]), {"t": 1}, "y")
    assert (found.mean, found.conditioned, found.actual) == pytest.approx((0.8 * 1.5 + 0.2 * 9.5, 12.5 / 3, 1.8))


def test_a_survey_model_has_the_weighted_share(reference):
    table = engine.read_table(reference / "studies" / "nhanes2.csv")
    table = prepare(table, Preparation(roles=replace(table.roles, weight="finalwgt")))
    model = fit(table, Graph([("race", "highbp"), ("diabetes", "highbp")]))
    assert draw_noise(model, 200_000, 0).actual["highbp"].mean() == pytest.approx(0.369, abs=0.004)


@pytest.mark.parametrize(
    "cells",
    [
        lambda x: pd.qcut(x, 4),
        lambda x: pd.cut(x, [-np.inf, 0, np.inf]),
        lambda x: pd.to_timedelta(x.abs(), "D"),
        lambda x: pd.to_timedelta((x > 0) * 1 + (x > 1), "D"),
        lambda x: pd.to_timedelta((x > 0) * 1 + (x > 1), "h").astype("category"),
        lambda x: pd.Series(pd.period_range("2020-01", periods=40, freq="M")[(x.rank() // 11).astype(int)]),
        lambda x: pd.Timestamp("2020", tz="Asia/Tokyo") + pd.to_timedelta(x.rank(), "D"),
    ],
)
def test_a_frames_own_row_is_evidence(cells):
    frame = subjects(0)[["x", "y"]].assign(y=lambda frame: frame.y + frame.x, x=lambda frame: cells(frame.x))
    model = fit(frame, LINE)
    for row in (frame.iloc[7], frame.iloc[[7]]):
        assert counterfactual(model, row, {"x": frame.x[7]}).draws.y.to_numpy() == pytest.approx(frame.y[7])
    assert counterfactual(model, frame.iloc[7], {"x": frame.x.sort_values().iloc[0]}).draws.y.mean() < frame.y[7] + 1e-9


def test_a_number_names_a_level_among_bands():
    children = np.arange(400) % 4
    frame = pd.DataFrame({"x": np.array(["0", "1", "2", ">2"])[children], "y": children + subjects(0).y / 10})
    assert engine.effect(frame, LINE, "x", "y", treated=1, control=0).value == pytest.approx(1, abs=0.05)
    assert counterfactual(fit(frame, LINE), do={"x": 2}).draws.y.mean() == pytest.approx(2, abs=0.05)


def test_a_cause_that_hardly_varies_within_stores_is_not_confounded_by_them():
    random, store = np.random.default_rng(0), np.arange(50).repeat(8)
    wealth = random.normal(size=50)[store]
    x = wealth + 0.1 * random.normal(size=400)
    frame = pd.DataFrame({"store_id": store, "x": x, "y": 2 * wealth - x + 0.2 * random.normal(size=400)})
    assert slope(fit(frame, Graph([("store_id", "y"), ("x", "y")]))) == pytest.approx(-1, abs=0.3)


def thousands_of_stores():
    random, store = np.random.default_rng(0), np.arange(3000).repeat(4)
    wealth, size = random.normal(size=(2, 3000))[:, store]
    x = wealth + random.normal(size=len(store))
    y = x + 1.5 * wealth + 2 * size + random.normal(size=len(store))
    return pd.DataFrame({"store_id": store, "size": size, "x": x, "y": y})


def test_thousands_of_stores_are_absorbed_and_a_cause_that_they_fix_keeps_its_effect():
    frame = thousands_of_stores()
    model = fit(frame, Graph([("store_id", "x"), ("store_id", "y"), ("size", "y"), ("x", "y")]))
    assert slope(model) == pytest.approx(1, abs=0.04)
    row = frame.iloc[0]
    answer = counterfactual(model, row, do={"size": row["size"] + 1})
    assert answer.draws["y"].mean() - row["y"] == pytest.approx(2, abs=0.1)


def test_a_panel_gets_the_two_way_fixed_effects_slope(reference):
    frame = pd.read_csv(reference / "studies" / "beer_tax.csv").rename(columns={"beertax": "x", "deaths_per_10k": "y"})
    graph = Graph([("x", "y"), *((cause, effect) for cause in ("state", "year") for effect in "xy")])
    assert slope(fit(frame, graph)) == pytest.approx(-0.64, abs=0.005)


def test_a_few_rows_a_store_do_not_bias_the_effect_on_a_chance():
    frame = thousands_of_stores()
    score = frame.x + np.random.default_rng(1).logistic(size=len(frame)) + frame.groupby("store_id").x.transform("mean")
    model = fit(frame.assign(y=1 * (score > 0)), Graph([("store_id", "x"), ("store_id", "y"), ("x", "y")]))
    truth = ((score - frame.x + 1 > 0).mean() - (score - frame.x - 1 > 0).mean()) / 2
    assert slope(model) == pytest.approx(truth, rel=0.08)
