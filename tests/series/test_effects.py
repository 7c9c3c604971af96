from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import engine
from engine.queries.series.counterfactual import fit_readings, replayed
from tests.series.worlds import SHOP, Shop, dated, shops, unrelated_series

PAIR = engine.Graph([("v0", "v1")])


def covers(estimates, truth):
    return np.mean([one.low <= truth <= one.high for one in estimates])


@pytest.mark.parametrize("kind", ["persistent", "walks", "season"])
def test_intervals_cover_a_zero_effect(kind):
    assert (
        covers([engine.shift_effect(unrelated_series(seed, kind, 2), PAIR, "v0", "v1") for seed in range(40)], 0)
        >= 0.87
    )


@pytest.mark.parametrize("persistence", [0.5, 1.0])
def test_a_law_that_does_nothing_is_seldom_credited(persistence):
    noise = lfilter([1], [1, -persistence], np.random.default_rng(0).normal(size=(40, 150)))
    frames = (dated({"v0": 1 * (np.arange(150) > 100), "v1": own}) for own in noise)
    assert covers([engine.effect(frame, PAIR, "v0", "v1") for frame in frames], 0) >= 0.85


@pytest.mark.parametrize("lasting", [False, True])
def test_the_response_is_the_simulators(lasting):
    shop = Shop(0, steps=6000)
    found = engine.effect_over_time(shop.run(), SHOP, "ads", "sales", steps=6, lasting=lasting)
    assert found["value"].to_numpy() == pytest.approx(shop.response(6, lasting), abs=0.12)
    first = engine.shift_effect(shop.run(), SHOP, "ads", "sales")
    assert found.loc[0].tolist() == [first.value, first.low, first.high]


def test_row_order_changes_nothing():
    frame = Shop(1).run()
    found, shuffled = (
        engine.effect_over_time(rows, SHOP, "ads", "sales", steps=2) for rows in (frame, frame.sample(frac=1))
    )
    pd.testing.assert_frame_equal(found, shuffled)


def test_a_curved_effect_stays_curved():
    shocks = np.random.default_rng(0).normal(size=(2, 1500))
    dose = lfilter([1], [1, -0.5], shocks[0])
    frame = dated({"v0": dose, "v1": lfilter([1], [1, -0.5], dose**2 / 2 + shocks[1])})
    assert engine.effect(frame, PAIR, "v0", "v1", 2, 0).value == pytest.approx(2, abs=0.25)


def test_a_switch_has_a_response():
    rng = np.random.default_rng(0)
    offer = rng.random(3000) < 0.3
    frame = dated(
        {"v0": np.where(offer, "yes", "no"), "v1": lfilter([1], [1, -0.5], 2 * offer + rng.normal(size=3000))}
    )
    assert engine.effect_over_time(frame, PAIR, "v0", "v1", steps=2)["value"].tolist() == pytest.approx(
        [2, 1, 0.5], abs=0.2
    )


@pytest.mark.parametrize("stores", [3, 25])
def test_many_series_are_followed_together(stores):
    shops = [Shop(seed, steps=3000 // stores).run().assign(store=f"s{seed}") for seed in range(stores)]
    frame = pd.concat([shop.assign(ads=shop.ads + level, sales=shop.sales - level) for level, shop in enumerate(shops)])
    found = engine.effect_over_time(frame, SHOP, "ads", "sales", steps=2)
    assert found["value"].to_numpy() == pytest.approx(Shop(0).response(2), abs=0.15)


def test_a_weekend_is_not_removed_as_a_season():
    frame = dated({"v0": 1 * (np.arange(700) % 7 > 4)})
    frame["v1"] = 3 * frame.v0 + lfilter([1], [1, -0.5], np.random.default_rng(0).normal(size=700))
    assert engine.effect(frame, PAIR, "v0", "v1").value == pytest.approx(3, abs=0.3)


def test_a_hidden_cause_stops_the_response():
    with pytest.raises(engine.NotIdentified):
        engine.effect_over_time(Shop(0).run(), engine.Graph(SHOP.edges, [("ads", "sales")]), "ads", "sales")


def test_series_without_a_time_carry_a_caution_and_sorted_rows_do_not():
    frame = unrelated_series(0, "persistent", 3).drop(columns="date")
    assert any("name the time" in one for one in engine.shift_effect(frame, PAIR, "v0", "v1").cautions)
    assert any("name the time" in note for note in engine.discover(frame).notes)
    assert engine.direction(frame, "v0", "v1").cautions
    ordered = frame.sample(frac=1, random_state=0).sort_values("v1")
    assert not any("name the time" in one for one in engine.shift_effect(ordered, PAIR, "v0", "v1").cautions)


@pytest.mark.parametrize("graph", [SHOP, None], ids=["drawn", "found"])
def test_the_counterfactual_series_is_the_simulators(graph):
    shop = Shop(2, steps=4000)
    frame = shop.run()
    start, end = frame.date[[300, 320]]
    do = {"ads": engine.Relative(plus=1)}
    found = engine.counterfactual_series(
        frame.iloc[::-1], graph or engine.discover(frame).graph, do, start, end, after=15
    )
    true = shop.run(held=np.where(frame.date.between(start, end), frame.ads + 1, np.nan)).set_index("date")[300:336]
    pd.testing.assert_frame_equal(found.actual, frame.set_index("date")[300:336], check_freq=False)
    assert found.supposed.to_numpy() == pytest.approx(true.to_numpy(), abs=0.2)
    assert found.totals["sales"].value == pytest.approx((true - found.actual).sales.sum(), rel=0.1)
    assert found.supposed.demand.equals(found.actual.demand)


UNTIMED = engine.Graph(
    [("ads", "demand"), ("demand", "sales"), ("ads", "sales")], unsure=(("ads", "demand"), ("demand", "sales"))
)


@pytest.mark.parametrize("lasting", [False, True])
def test_a_rival_graph_is_adjusted_for_the_past_too(lasting):
    shop = Shop(3, steps=1500)
    found, true = engine.effect_over_time(shop.run(), UNTIMED, "ads", "sales", 1, 2, lasting), shop.response(2, lasting)
    assert (found["value"] > true + 0.15).all()
    assert (found["low"] < true).all()
    assert found["high"][0] < found["value"][0] + 0.15
    assert found.attrs["question"].pair == ("ads", "demand")


def test_a_replay_spans_the_graphs_that_are_open():
    frame = Shop(3, steps=1500).run()
    start, end = frame.date[[300, 305]]
    found = engine.counterfactual_series(frame, UNTIMED, {"ads": engine.Relative(plus=1)}, start, end, after=0)
    change, true = found.during["sales"], Shop(0).response(5, lasting=True).mean()
    assert change.low < true < change.on_best_graph.low
    assert change.doubt.question.pair == ("ads", "demand")


def test_a_series_with_momentum_is_replayed_without_blowing_up():
    push, noise = np.random.default_rng(0).normal(size=(2, 1500))
    memory = [1, -1.5, 0.6]
    frame = dated({"v0": push, "v1": lfilter([1], memory, push + noise / 4)})
    found = engine.counterfactual_series(frame, PAIR, {"v0": engine.Relative(plus=1)}, *frame.date[[100, 160]], after=0)
    assert (found.supposed - found.actual).v1.to_numpy() == pytest.approx(lfilter([1], memory, np.ones(61)), rel=0.08)


def test_a_curve_and_a_switch_are_replayed():
    rng = np.random.default_rng(0)
    dose = rng.normal(size=2000)
    curved = lfilter([1], [1, -0.5], np.roll(dose, 1) ** 2 / 2 + rng.normal(size=2000) / 2)
    frame = dated({"v0": dose, "v1": curved, "on": 1 * (dose + rng.logistic(size=2000) > 0)})
    graph = engine.Graph([("v0", "v1"), ("v0", "on")])
    found = engine.counterfactual_series(frame, graph, {"v0": 1.5}, *frame.date[[100, 199]], after=0)
    true = lfilter([0, 1], [1, -0.5], (1.5**2 - dose[100:200] ** 2) / 2)
    assert found.during["v1"].value == pytest.approx(true.mean(), abs=0.2)
    assert found.supposed["on"].mean() == pytest.approx(0.82, abs=0.1)


def test_the_published_studies(reference):
    tax = engine.read_table(reference / "studies" / "beer_tax.csv")
    slope = engine.shift_effect(tax, engine.Graph([("beertax", "deaths_per_10k")]), "beertax", "deaths_per_10k")
    assert slope.value == pytest.approx(-0.64, abs=0.005)
    belts = engine.read_table(reference / "studies" / "seat_belts.csv")
    law = engine.effect(belts, engine.Graph([("law", "drivers"), ("PetrolPrice", "drivers")]), "law", "drivers")
    assert law.low < -193 < law.high < 0


def test_the_response_in_a_panel_of_few_periods_is_not_pulled_down_by_the_units_levels():
    found = engine.effect_over_time(shops(0, 400), SHOP, "ads", "sales", steps=5)
    true = Shop(0).response(5)
    assert ((found.low <= true) & (true <= found.high)).all()
    assert found.value.to_numpy() == pytest.approx(true, abs=0.08)


def test_a_replay_refuses_to_make_a_count_negative():
    frame = Shop(0).run().assign(ads=np.random.default_rng(0).poisson(8, 500))
    assert engine.prepare(frame, engine.Preparation()).kinds["ads"] == "count"
    with pytest.raises(engine.InputError, match="cannot take"):
        engine.counterfactual_series(frame, SHOP, {"ads": engine.Relative(plus=-20)}, *frame.date[[100, 120]])


def test_a_replay_names_the_rows_that_its_model_cannot_produce():
    frame = Shop(0).run()
    table, lowest = engine.prepare(frame, engine.Preparation()), frame.sales[100:121].nsmallest(2)
    ((graph, series),) = fit_readings(table, SHOP, ("ads",), 0).items()

    def replay(floor):
        mechanisms = {**series.model.mechanisms, "sales": replace(series.model.mechanisms["sales"], floor=floor)}
        readings = {graph: replace(series, model=replace(series.model, mechanisms=mechanisms))}
        return replayed(table, readings, {"ads": engine.Relative(plus=1)}, (100, 120), (0, 0), 0, refits=0)

    day = frame.date[lowest.index[0]]
    assert f"cannot produce the values of 1 row ({day.date()})" in replay(lowest.mean()).cautions[0]
    assert not any("cannot produce" in caution for caution in replay(-np.inf).cautions)
    with pytest.raises(engine.InputError, match="any row in that range"):
        replay(frame.sales.max() + 1)
