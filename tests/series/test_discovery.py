from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import engine
from engine.topics.direction.verdict import verdict_sentence
from tests.series.worlds import Shop, dated, f1, graph_of, linked_series, unrelated_series


def between(links):
    return {link for link in links if link[0] != link[1]}


@pytest.mark.parametrize("kind", ["linear", "curved", "seasonal"])
def test_links_are_found_with_their_lags(kind):
    worlds = [linked_series(seed, kind) for seed in range(4)]
    assert np.mean([f1(engine.discover(frame).links, true) for frame, true in worlds]) >= 0.95


@pytest.mark.parametrize("kind", ["persistent", "walks", "season"])
def test_unrelated_series_stay_unlinked(kind):
    frames = [unrelated_series(seed, kind) for seed in range(20)]
    assert np.mean([len(between(engine.discover(frame).links)) for frame in frames]) <= 0.3
    verdicts = [engine.direction(frame, "v0", "v1").verdict for frame in frames]
    assert np.mean(np.isin(verdicts, ["forward", "backward"])) <= 0.05


def test_row_order_and_missing_days_change_little():
    frame, true = linked_series(0)
    assert engine.discover(frame.sample(frac=1, random_state=0)).links == engine.discover(frame).links
    assert f1(engine.discover(frame.sample(frac=0.9, random_state=0)).links, true) >= 0.9


def test_feedback_is_drawn_with_one_node_for_each_column():
    graph = engine.discover(Shop(0, steps=4000).run()).graph
    assert graph.nodes == ("ads", "demand", "sales")
    assert (graph.lags("ads", "sales"), graph.lags("sales", "ads")) == ((0, 2), (1,))
    assert engine.read_graph(engine.to_dot(graph)).graph == graph


def test_many_units_with_levels_of_their_own_share_one_graph():
    shops = [Shop(seed, steps=60).run().assign(store=f"s{seed}") for seed in range(25)]
    for level, shop in enumerate(shops):
        shop["staff"] = level + np.random.default_rng(level).normal(size=60)
        shop["rent"] = level + np.random.default_rng(100 + level).normal(size=60)
    links = between(engine.discover(pd.concat(shops)).links)
    assert ("ads", "sales", 2) in links
    assert not any({"staff", "rent"} & set(link) for link in links)


def test_units_of_different_sizes_make_no_links():
    rng, months = np.random.default_rng(0), np.arange(72)
    usual = 10 + 2 * np.sin(2 * np.pi * months / 12) + months / 30
    sized = np.exp(rng.normal(size=(20, 1, 1))) * (usual + rng.normal(size=(20, 3, 72)))
    frame = pd.concat(
        dated(dict(zip("abc", own, strict=True)), "MS").assign(store=f"s{k}") for k, own in enumerate(sized)
    )
    assert not between(engine.discover(frame).links)
    assert not engine.check_graph(frame, engine.Graph(nodes=["a", "b", "c"])).rejected


def test_what_comes_first_within_a_day_can_follow_the_day_before():
    knowledge = engine.Knowledge(tiers=[["demand"], ["ads"], ["sales"]])
    assert ("sales", "ads", 1) in engine.discover(Shop(0, steps=4000).run(), knowledge=knowledge).links


def test_a_law_is_not_called_unrelated_to_what_it_moved():
    law = 1 * (np.arange(200) > 150)
    frame = dated({"law": law, "y": 2 * law + np.random.default_rng(0).normal(size=200)})
    with pytest.raises(engine.InputError, match="too seldom"):
        engine.direction(frame, "law", "y")


@pytest.mark.parametrize("form", ["%Y %b", "%B %Y", None])
def test_a_short_series_is_known_by_its_months(form):
    frame = unrelated_series(0, "persistent", 2, 40).drop(columns="date")
    months = pd.date_range("2002-01-01", periods=40, freq="MS").strftime(form) if form else 2002 + np.arange(40) / 12
    line = engine.prepare(frame.assign(month=months), engine.Preparation()).timeline
    assert (line.step_name, line.steps.tolist()) == ("month", list(range(40)))


def test_a_distant_lag_is_found_and_named():
    x, noise = np.random.default_rng(0).normal(size=(2, 600))
    frame = dated({"x": x, "y": 0.5 * np.roll(x, 9) + noise})
    assert engine.discover(frame).links == (("x", "y", 9),)
    found = engine.direction(frame, "y", "x")
    assert found.verdict == "backward"
    assert "x leads y by 9 days" in verdict_sentence(found)


def test_feedback_has_no_one_direction():
    assert engine.direction(Shop(0, steps=4000).run(), "ads", "sales", ["demand"]).reason == "feedback"


def test_the_day_still_causes_the_temperature():
    day = np.arange(1, 366)
    frame = pd.DataFrame({"day": day, "heat": 9 * np.sin(day / 116) + np.random.default_rng(0).uniform(-2, 2, 365)})
    assert engine.direction(frame, "day", "heat").verdict == "forward"
    assert engine.discover(frame).graph.edges == (("day", "heat"),)


def test_the_check_passes_true_graphs_and_finds_a_missing_lag():
    worlds = [linked_series(seed, "seasonal") for seed in range(10)]
    graphs = [graph_of(true, frame.columns[:-1]) for frame, true in worlds]
    assert sum(engine.check_graph(world[0], graph).rejected for world, graph in zip(worlds, graphs, strict=True)) <= 1
    lost, *kept = graphs[0].lagged
    check = engine.check_graph(worlds[0][0], replace(graphs[0], lagged=kept))
    assert [(*found.edge, found.lag) for found in check.contradictions] == [lost]


def test_a_shared_rhythm_that_the_calendar_lacks_makes_no_link():
    frame = unrelated_series(0, "season", 4)
    frame.iloc[:, :4] += 3 * np.sin(2 * np.pi * np.arange(500) / 30)[:, None]
    assert not between(engine.discover(frame).links)
