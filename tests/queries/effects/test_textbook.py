"""Worked cases with exact answers, and published estimates."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

import engine
from benchmarks.effect_simulations import card_graph, confounded_graph

FRONT_DOOR = engine.Graph([("t", "m"), ("m", "y")], confounded=[("t", "y")])
NAPKIN = engine.Graph([("w", "r"), ("r", "t"), ("t", "y")], confounded=[("w", "t"), ("w", "y")])


def from_counts(names, counts):
    """`counts` maps the other values to (rows with y = 1, all rows)."""
    rows = [(*cell, int(row < ones)) for cell, (ones, total) in counts.items() for row in range(total)]
    return pd.DataFrame(rows, columns=[*names, "y"])


def simpson():
    counts = {("m", 1): (81, 87), ("m", 0): (234, 270), ("f", 1): (192, 263), ("f", 0): (55, 80)}
    return from_counts(["sex", "t"], counts)


def tar():
    return from_counts(["t", "m"], {(1, 1): (57, 380), (1, 0): (2, 20), (0, 1): (19, 20), (0, 0): (342, 380)})


def napkin():
    """Every combination of the hidden bits and the flips, in its exact proportion."""
    rows = []
    for a, b, flip_r, flip_t, flip_y in product((0, 1), (0, 1), range(10), range(5), range(10)):
        r = a ^ b ^ (flip_r == 0)
        t = (r & a) ^ (flip_t == 0)
        rows.append((a ^ b, r, t, (t & b) ^ (flip_y == 0)))
    return pd.DataFrame(rows, columns=["w", "r", "t", "y"])


def test_simpsons_table_is_weighted_by_sex():
    frame = simpson()
    found = engine.effect(frame, confounded_graph(frame), "t", "y")
    assert found.value == pytest.approx(0.053671, abs=1e-6)
    assert [mean.value for mean in found.means] == pytest.approx([0.832546, 0.778875], abs=1e-6)
    assert found.risk_ratio.value == pytest.approx(0.832546 / 0.778875, abs=1e-5)
    assert found.odds_ratio.value == pytest.approx(0.832546 / 0.167454 / (0.778875 / 0.221125), abs=1e-4)


def test_simpsons_table_among_the_treated_and_the_untreated():
    frame = simpson()
    treated, untreated = (
        engine.effect(frame, confounded_graph(frame), "t", "y", among=among) for among in ("treated", "untreated")
    )
    assert treated.value == pytest.approx(0.047964, abs=1e-6)
    assert treated.means[0].value == pytest.approx(273 / 350)
    assert (treated.value + untreated.value) / 2 == pytest.approx(0.053671, abs=1e-6)


def test_front_door_table():
    found = engine.effect(tar(), FRONT_DOOR, "t", "y")
    assert found.route.method == "front door"
    assert [mean.value for mean in found.means] == pytest.approx([0.5475, 0.5025])
    smokers = engine.effect(tar(), FRONT_DOOR, "t", "y", among="treated")
    assert smokers.value == pytest.approx((0.95 - 0.05) * (57 / 380 - 2 / 20))


def test_napkin_graph():
    frame = napkin()
    found = engine.effect(frame, NAPKIN, "t", "y")
    assert frame.y[frame.t == 1].mean() == pytest.approx(127 / 350)
    assert found.route.method == "formula"
    assert [mean.value for mean in found.means] == pytest.approx([0.5, 0.1])
    assert engine.effect(frame, NAPKIN, "t", "y", among="treated").value == pytest.approx(127 / 350 - 0.1)


def test_add_shifts_each_units_own_value():
    model = engine.parse_model("Z = bernoulli(0.5)\nU = bernoulli(0.5)\nX = Z + U\nY = X**2 * Z")
    assert engine.shift_effect(model, model.graph, "X", "Y", by=1).value == pytest.approx(2, abs=0.03)


def test_effect_on_the_treated_in_a_linear_model_is_the_slope():
    model = engine.parse_model("X = normal(0, 1)\nH = 0.5*X + normal(0, 1)\nY = 0.7*X + 0.4*H + normal(0, 1)")
    assert engine.effect(model, model.graph, "X", "Y", among="treated").value == pytest.approx(0.9)


def test_effect_on_the_treated_with_an_interaction():
    """With X = aH + U and Y = bX + cH + dXH + U, it exceeds the average effect by da / (1 + a²)."""
    h, first, second = np.random.default_rng(0).normal(size=(3, 6000))
    x = h + first
    frame = pd.DataFrame({"h": h, "t": x, "y": 0.5 * x + h + 2 * x * h + 0.3 * second})
    found = engine.effect(frame, confounded_graph(frame), "t", "y", among="treated")
    assert found.value == pytest.approx(0.5 + 2 / 2, abs=0.12)


def test_m_bias_is_avoided_and_a_set_that_opens_it_is_refused():
    a, b, *noise = np.random.default_rng(0).normal(size=(5, 4000))
    frame = pd.DataFrame({"a": a, "b": b, "m": a + b + noise[0], "t": a + noise[1]})
    frame["y"] = frame.t + b + noise[2]
    graph = engine.Graph([("a", "t"), ("a", "m"), ("b", "m"), ("b", "y"), ("t", "y")])
    assert engine.effect(frame, graph, "t", "y").value == pytest.approx(1, abs=0.06)
    own = engine.effect(frame, graph, "t", "y", approach=engine.Approach(adjust_for=("m", "a")))
    assert own.value == pytest.approx(1, abs=0.08)
    with pytest.raises(engine.NotIdentified, match="collider"):
        engine.effect(frame, graph, "t", "y", approach=engine.Approach(adjust_for=("m",)))


@pytest.mark.parametrize("file", ["nhefs.csv", "nhefs_full.csv"])
def test_nhefs(reference, file):
    graph = confounded_graph(pd.read_csv(reference / "effects/nhefs.csv"), "qsmk", "wt82_71")
    found = engine.effect(engine.read_table(reference / "effects" / file), graph, "qsmk", "wt82_71")
    assert 3.2 <= found.value <= 3.7
    assert found.rows_used == 1566


def test_nsw_with_survey_controls(reference):
    frame = pd.read_csv(reference / "effects/nsw_cps.csv")
    graph = confounded_graph(frame, "treat", "re78")
    found = engine.effect(frame, graph, "treat", "re78", among="treated")
    assert 1000 <= found.value <= 2400
    assert found.low < 1794 < found.high


def test_card(reference):
    found = engine.effect(pd.read_csv(reference / "effects/card.csv"), card_graph(), "educ", "lwage", 13, 12)
    assert found.value == pytest.approx(0.1315, abs=0.001)
    assert (found.high - found.low) / 3.92 == pytest.approx(0.055, abs=0.002)
    assert any("same effect" in sentence for sentence in found.assumptions)
