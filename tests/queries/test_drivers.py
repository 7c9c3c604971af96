import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import engine
from engine.estimation.route import Approach
from engine.queries.drivers import rank_drivers
from engine.table.table import as_table
from engine.topics.drivers.answers import drivers_answer

GRAPH = engine.Graph([("z", "x"), ("z", "y"), ("x", "y"), ("z", "idle"), ("offer", "y"), ("y", "later")])


def shop(rows=1_500, seed=0):
    random = np.random.default_rng(seed)
    z, offer = random.normal(size=rows), random.choice(["no", "yes"], rows)
    x = 0.5 * z + 2 * random.normal(size=rows)
    y = -1.5 * x + 2.75 * z + 0.8 * (offer == "yes") + random.normal(size=rows)
    idle, later = z + random.normal(size=rows), y + random.normal(size=rows)
    return pd.DataFrame({"z": z, "x": x, "offer": offer, "idle": idle, "y": y, "later": later})


def test_effects_are_ranked_by_size_and_correlations_stand_beside_them():
    frame = shop()
    found = engine.drivers(frame, GRAPH, "y")
    assert found.index.tolist() == ["x", "z", "offer", "idle", "later"]
    assert found["value"].tolist() == pytest.approx([-1.5 * frame["x"].std(), 2 * frame["z"].std(), 0.8, 0, 0], abs=0.2)
    assert found["clear"].tolist() == [True, True, True, False, False]
    assert found.loc["later", "correlation"] == pytest.approx(frame["later"].corr(frame["y"]))
    assert found.loc["idle", "correlation"] > 0.3 and found.loc["offer", "change"] == "no → yes"


def test_each_figure_is_that_of_its_effect_with_the_graphs_doubt():
    frame, graph = shop(600), replace(GRAPH, unsure=(("z", "x"),))
    found = engine.drivers(frame, graph, "y")
    x, offer = found.loc["x"], found.loc["offer"]
    shifted = engine.shift_effect(frame, graph, "x", "y", by=x["by"])
    switched = engine.effect(frame, graph, "offer", "y", offer["treated"], offer["control"])
    for row, effect in ((x, shifted), (offer, switched)):
        assert (row["value"], row["low"], row["high"]) == (effect.value, effect.low, effect.high)
    assert shifted.is_disputed


def test_a_bounded_number_is_changed_within_its_range():
    random = np.random.default_rng(0)
    age = random.integers(25, 35, 2_000)
    frame = pd.DataFrame({"age": age, "y": 0.3 * age + random.normal(size=2_000)})
    (row,) = engine.drivers(frame, engine.Graph([("age", "y")]), "y").itertuples()
    assert 25 < row.control < row.treated < 34 and row.clear
    assert row.treated - row.control == 3 and row.low < 0.9 < row.high < row.low + 0.4


def test_the_widest_switch_of_categories_is_found_and_picking_it_invents_nothing():
    graph, covered = engine.Graph([("kind", "y")]), []
    for seed in range(30):
        random = np.random.default_rng(seed)
        kind = random.choice(list("abcdef"), 400, p=[0.3, 0.3, 0.1, 0.1, 0.1, 0.1])
        frame = pd.DataFrame({"kind": kind, "y": random.normal(size=400)})
        covered.append(engine.drivers(frame, graph, "y")["low"].item() <= 0)
    assert sum(covered) >= 27
    frame["y"] += 2.0 * (kind == "e") - 1.0 * (kind == "c")
    row = engine.drivers(frame, graph, "y").loc["kind"]
    assert row["change"] == "c → e" and row["low"] < 3 < row["high"]


def test_what_cannot_be_estimated_comes_last_with_its_reason():
    found = engine.drivers(shop(300).assign(idle=1.5), replace(GRAPH, confounded=[("offer", "y")]), "y")
    assert found.index[-2:].tolist() == ["idle", "offer"] and found["value"][-2:].isna().all()
    assert "does not vary" in found.loc["idle", "note"] and "Hidden" in found.loc["offer", "note"]


def test_weights_reach_the_change_and_the_correlation():
    frame = shop(4_000)
    chance = np.where(frame["z"].abs() < 0.7, 0.25, 1)
    kept = frame.assign(w=1 / chance)[np.random.default_rng(1).random(4_000) < chance]
    table = engine.prepare(kept, engine.Preparation(roles=engine.Roles(weight="w")))
    row = engine.drivers(table, GRAPH, "y").loc["z"]
    assert row["by"] == pytest.approx(1, abs=0.05) and kept["z"].std() > 1.2
    assert row["correlation"] == pytest.approx(frame["z"].corr(frame["y"]), abs=0.04)


def test_a_typed_model_and_an_outcome_of_categories():
    model = engine.parse_model("a = normal(0, 2)\nb = bernoulli(0.5)\ny = 3*a - b + normal(0, 1)")
    assert engine.drivers(model, model.graph, "y")["value"].tolist() == pytest.approx([6, -1], rel=0.02)
    frame = shop(600).assign(y=lambda rows: pd.qcut(rows["y"], 3, ["red", "green", "blue"]).astype(str))
    with pytest.raises(engine.InputError, match="holds categories"):
        engine.drivers(frame, GRAPH, "y")
    assert -0.5 < engine.drivers(frame, GRAPH, engine.Event("y", "is", "blue")).loc["x", "high"] < 0


def test_a_series_says_that_more_may_follow():
    random = np.random.default_rng(0)
    ads = random.normal(size=400)
    frame = pd.DataFrame({"day": range(400), "ads": ads, "y": 2 * np.roll(ads, 1) + random.normal(size=400)})
    table = engine.prepare(frame, engine.Preparation(roles=engine.Roles(time="day")))
    assert "more may follow" in engine.drivers(table, engine.Graph(lagged=[("ads", "y", 1)]), "y").loc["ads", "note"]


def headline(frame, graph):
    return drivers_answer(rank_drivers(as_table(frame), graph, "y", Approach(), 0)).sentence


@pytest.mark.parametrize(
    ("days", "words"),
    [
        (np.arange(400) * 5, r"setting hired to 2018-\d\d-\d\d rather than 2017-\d\d-\d\d raises y"),
        (np.random.default_rng(0).exponential(300, 400).round(), r"adding \d+ days to hired raises y"),
    ],
)
def test_a_date_is_worded_as_a_date(days, words):
    random = np.random.default_rng(1)
    days = random.choice(days, 400)
    hired = pd.Timestamp("2015-01-01") + pd.to_timedelta(days, "D")
    frame = pd.DataFrame({"hired": hired, "y": days / 300 + random.normal(size=400)})
    assert re.search(words, headline(frame, engine.Graph([("hired", "y")])))


def test_effects_that_cannot_be_estimated_are_not_called_absent():
    frame, hidden = shop(300), [("x", "y")]
    assert headline(frame, engine.Graph(hidden, hidden)) == "No variable's effect on y can be estimated."
    assert "some effects cannot be estimated" in headline(frame, engine.Graph([*hidden, ("y", "later")], hidden))
