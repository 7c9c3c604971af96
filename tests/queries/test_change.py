from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from scipy.special import expit

import engine
from engine.queries.change.explanation import divide_change
from engine.table.conditions import Condition
from engine.table.table import as_table
from engine.topics.change.answers import change_answer

from .change_worlds import change_world

CHAIN = engine.Graph([("x", "m"), ("m", "y"), ("z", "y"), ("y", "later")])
PAIR = engine.Graph([("x", "y")])


def chain(seed, rows=1_500, x=0.0, slope=1.0, y=0.0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(rows, 5)), columns=["x", "m", "z", "y", "later"])
    frame["x"] += 1 + x
    frame["m"] += slope * frame["x"]
    frame["y"] += 2 * frame["m"] + frame["z"] + y
    frame["later"] += frame["y"] + 5 * y
    return frame


def with_roles(frame, **roles):
    return engine.prepare(frame, engine.Preparation(roles=engine.Roles(**roles)))


def covers(found, **truth):
    return all(found.loc[name, "low"] <= value <= found.loc[name, "high"] for name, value in truth.items())


def blamed(found):
    return sorted(found.index[found["changed"]])


def test_the_parts_are_shapley_values_and_add_up():
    """The mean of y is 2 × slope × x. Each of the two gets its step at the average of the other's values."""
    before, after = chain(0), chain(1, x=1, slope=1.5)
    found = engine.explain_change(before, after, CHAIN, "y")
    assert found.index.tolist() == ["x", "m", "later", "y", "z", "chance"]
    assert found["value"][:5].tolist() == pytest.approx([2.5, 1.5, 0, 0, 0], abs=0.2)
    assert found["value"].sum() == pytest.approx(after["y"].mean() - before["y"].mean())
    assert found["diagnosis"][:5].tolist() == [
        "it moved by itself",
        "it responds differently",
        "it does not reach the outcome",
        "its inputs moved",
        "no change found",
    ]
    assert covers(found, x=2.5, m=1.5, y=0, z=0, chance=0)


def test_without_a_change_all_is_chance():
    before, after = chain(2), chain(3)
    found = engine.explain_change(before, after, CHAIN, "y")
    assert blamed(found) == [] and found["value"].iloc[-1] == pytest.approx(after["y"].mean() - before["y"].mean())


def test_the_order_of_rows_does_not_matter():
    before, after = chain(0, 300), chain(1, 300, x=1, y=1)
    found = engine.explain_change(before, after, CHAIN, "y")
    pd.testing.assert_frame_equal(found, engine.explain_change(before[::-1], after.sample(frac=1), CHAIN, "y"))


def test_intervals_cover_and_the_unchanged_are_not_blamed():
    covered, wrongly = [], []
    for seed in range(8):
        world = change_world(seed, "mixed" if seed % 2 else "curved")
        found, truth = engine.explain_change(*world.samples(400, seed), world.graph, "y"), world.truth(30_000)
        covered += [covers(found, **{name: truth[name]}) for name in world.changed]
        wrongly += set(blamed(found)) - set(world.changed)
    assert sum(covered) >= 21 and len(wrongly) <= 1


def test_a_count_does_not_explode_where_its_causes_never_met():
    world = change_world(10, "mixed")
    found = engine.explain_change(*world.samples(2_000, 10), world.graph, "y")
    assert (found["value"] - world.truth()).abs().max() < 0.06 and (found["high"] - found["low"]).max() < 0.3


def test_a_wider_spread_counts_through_a_curve():
    random = np.random.default_rng(0)
    x = random.normal(size=(2, 2_000)) * [[1], [1.5]]
    before, after = (pd.DataFrame({"x": own, "y": own**2 + random.normal(size=2_000)}) for own in x)
    found = engine.explain_change(before, after, PAIR, "y")
    assert blamed(found) == ["x"] and covers(found, x=1.25)


def test_a_new_mix_of_categories_moves_a_chance():
    def customers(seed, shares):
        random = np.random.default_rng(seed)
        plan = random.choice(3, 3_000, p=shares)
        left = random.random(3_000) < np.array([0.1, 0.5, 0.2])[plan]
        return pd.DataFrame({"x": np.array(["basic", "trial", "gold"])[plan], "y": np.where(left, "yes", "no")})

    found = engine.explain_change(customers(0, [0.7, 0.1, 0.2]), customers(1, [0.4, 0.4, 0.2]), PAIR, "y")
    assert blamed(found) == ["x"] and covers(found, x=0.12) and found.loc["x", "low"] > 0.09


def test_an_event_of_an_outcome_with_categories():
    def votes(seed, lean):
        random = np.random.default_rng(seed)
        x = random.normal(size=1_500)
        other = random.choice(["red", "green"], 1_500)
        return pd.DataFrame({"x": x, "y": np.where(random.random(1_500) < expit(x + lean), "blue", other)})

    found = engine.explain_change(votes(0, 0), votes(1, 1), PAIR, engine.Event("y", "is", "blue"))
    assert blamed(found) == ["y"] and covers(found, y=0.1967)


def test_missing_values_that_follow_a_cause_blame_nobody():
    before, after = chain(0), chain(1, x=0.5)
    after.loc[(after["x"] > 1.5) & (after.index % 3 > 0), "m"] = np.nan
    before.loc[::5, "z"] = np.nan
    found = engine.explain_change(before, after, CHAIN, "y")
    assert blamed(found) == ["x"] and covers(found, x=1)


def test_weights_undo_a_change_in_who_was_sampled():
    before, after = chain(0).assign(w=1.0), chain(1, 3_000, y=1)
    after = after.assign(w=np.where(after["x"] < 1, 400.0, 100.0))[(after["x"] > 1) | (after.index % 4 == 0)]
    found = engine.explain_change(with_roles(before, weight="w"), with_roles(after, weight="w"), CHAIN, "y")
    assert blamed(found) == ["y"] and covers(found, y=1)
    change = np.average(after["y"], weights=after["w"]) - before["y"].mean()
    assert found["value"].sum() == pytest.approx(change)
    with pytest.raises(engine.InputError, match="first table has no values of “w”"):
        engine.explain_change(before.drop(columns="w"), with_roles(after, weight="w"), CHAIN, "y")


def stores(seed, first, shift=0.0):
    random, store = np.random.default_rng([seed, first]), np.arange(600) // 20
    x = random.normal(size=30)[store] + random.normal(size=600)
    y = x + shift + random.normal(size=30)[store] + random.normal(size=600)
    return with_roles(pd.DataFrame({"store": store + first, "x": x, "y": y}), unit="store")


def test_other_units_are_no_change_and_widen_the_interval():
    assert sum(len(blamed(engine.explain_change(stores(s, 0), stores(s, 30), PAIR, "y"))) for s in range(12)) <= 1
    found = engine.explain_change(stores(0, 0), stores(0, 30, 2), PAIR, "y")
    # Its standard error is the root of 2 × (1 + 1/20) / 30.
    assert covers(found, y=2) and found.loc["y", "high"] - found.loc["y", "low"] == pytest.approx(1.1, rel=0.35)
    with pytest.raises(engine.InputError, match="at least 5 independent groups"):
        engine.explain_change(stores(0, 0), stores(0, 30).take(np.arange(60)), PAIR, "y")


def test_an_unsure_edge_widens_the_parts_to_hold_either_way():
    """In truth m causes x, so its part is all of the change; the graph has the edge the wrong way round."""

    def sample(seed, shift):
        random = np.random.default_rng(seed)
        m = shift + random.normal(size=1_500)
        x = m + random.normal(size=1_500)
        return pd.DataFrame({"m": m, "x": x, "y": m + x + random.normal(size=1_500)})

    graph, samples = engine.Graph([("x", "m"), ("x", "y"), ("m", "y")]), (sample(0, 0), sample(1, 1))
    assert not covers(engine.explain_change(*samples, graph, "y"), x=0)
    assert covers(engine.explain_change(*samples, replace(graph, unsure=(("x", "m"),)), "y"), x=0, m=2)


def test_an_edge_that_a_search_missed_is_allowed_for():
    before, after = chain(0), chain(1, x=1)
    missed = engine.Graph([("m", "y"), ("z", "y")], nodes=["x"], searched=["x", "m", "y", "z"])
    assert covers(engine.explain_change(before, after, missed, "y"), x=2, m=0)


def test_a_hidden_cause_is_refused_only_where_it_matters():
    hidden = replace(CHAIN, confounded=[("m", "y")])
    assert blamed(engine.explain_change(chain(0, 400), chain(1, 400, x=1), hidden, "y")) == ["x"]
    samples = chain(0, 400), chain(1, 400, y=1)
    with pytest.raises(engine.NotIdentified, match="hidden common cause links “m” and “y”"):
        engine.explain_change(*samples, hidden, "y")
    assert (
        engine.explain_change(*samples, replace(CHAIN, possibly_confounded=[("m", "y")]), "y").loc["y", "high"]
        == np.inf
    )


def test_a_column_that_only_labels_the_samples_is_named():
    graph = replace(CHAIN, edges=[*CHAIN.edges, ("price", "y")])
    found = engine.explain_change(chain(0, 400).assign(price=10), chain(1, 400, y=1).assign(price=12), graph, "y")
    assert found.loc["price", "high"] == np.inf and "share no value of “price”" in found.attrs["cautions"][0]


def halves(seed, persistence=0.0, delayed=0.0, shift=0.0):
    random, later = np.random.default_rng(seed), np.arange(1_000) >= 500
    x = random.normal(size=1_000) + later
    y = x + delayed * np.roll(x, 1) + shift * later + lfilter([1], [1, -persistence], random.normal(size=1_000))
    table = with_roles(pd.DataFrame({"day": range(1_000), "x": x, "y": y}), time="day")
    return table.take(~later), table.take(later)


def test_errors_that_persist_are_no_change():
    found = [engine.explain_change(*halves(seed, 0.8), PAIR, "y") for seed in range(10)]
    assert sum("y" in blamed(one) for one in found) <= 1 and sum(covers(one, x=1) for one in found) >= 9
    assert blamed(engine.explain_change(*halves(0, 0.5, shift=1), PAIR, "y")) == ["x", "y"]


@pytest.mark.parametrize(
    ("options", "graph", "message"),
    [
        ({"delayed": 1}, PAIR, "“y” depends on earlier values of “x”"),
        ({}, replace(PAIR, lagged=[("y", "x", 1)]), "“x” depends on earlier values of “y”"),
        ({"persistence": 1}, PAIR, "“y” drifts too slowly"),
    ],
)
def test_a_series_that_rows_cannot_explain_is_refused(options, graph, message):
    with pytest.raises(engine.NotIdentified, match=message):
        engine.explain_change(*halves(0, **options), graph, "y")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda after: after.drop(columns="m"), "second table has no values of “m”"),
        (lambda after: after.assign(z=np.where(after["z"] > 0, "a", "b")), "numbers in the first table and text"),
        (lambda after: after[:6], "second sample has 6 rows"),
    ],
)
def test_samples_that_do_not_match_are_refused(spoil, message):
    with pytest.raises(engine.InputError, match=message):
        engine.explain_change(chain(0, 100), spoil(chain(1, 100)), CHAIN, "y")


def test_a_curve_along_a_date_is_drawn_over_dates():
    random = np.random.default_rng(0)
    days = random.integers(0, 900, (2, 300))
    before, after = (
        as_table(pd.DataFrame({"x": pd.to_datetime(own, unit="D"), "y": slope * own + random.normal(0, 50, 300)}))
        for slope, own in zip((1, 2), days, strict=True)
    )
    found = divide_change(before, after, PAIR, "y", 0)
    curve = change_answer(found, Condition("part", ("a",)), Condition("part", ("b",)), PAIR).charts[1]
    assert curve.layout.xaxis.type == "date" and pd.Timestamp(curve.data[0].x[-1]).year == 1972
