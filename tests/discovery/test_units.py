"""80 subjects with 5 rows each, or 25 with 40: tests keep their level, and find what is there."""

import numpy as np
import pandas as pd
import pytest

import engine
from engine import Graph, Preparation, Roles
from tests.table.samples import subjects

TWO_EDGES = Graph([("w", "x"), ("y", "z")])


def alarms(data):
    verdict, found = engine.direction(data, "x", "y"), engine.discover(data)
    return {
        "link": verdict.link_p < 0.05,
        "term": engine.edge_p_values(data, ["x", "y"])["x", "y"] < 0.05,
        "edge": bool(found.graph.edges),
        "hidden cause": bool(found.possibly_confounded),
        "ranking": bool(engine.rank_graphs(data, ["x", "y"]).graph[0].edges),
        "check": engine.check_graph(data, TWO_EDGES).rejected,
    }


@pytest.mark.parametrize(("groups", "each"), [(80, 5), (25, 40)])
def test_unrelated_columns_raise_few_alarms(groups, each):
    assert pd.DataFrame(alarms(subjects(seed, groups, each)) for seed in range(30)).mean().max() <= 0.14


def test_the_same_rows_taken_for_independent_raise_many():
    tables = (engine.prepare(subjects(seed, 25, 40), Preparation(roles=Roles())) for seed in range(8))
    assert pd.DataFrame(map(alarms, tables)).mean().mean() > 0.5


def test_a_real_link_is_found_and_directed():
    for seed in range(5):
        frame = subjects(seed).assign(y=lambda frame: frame.y + 0.3 * frame.x**3)
        assert engine.direction(frame, "x", "y").verdict == "forward"
        assert engine.all_directions(frame, ["x", "y"]).results[0].rows_sampled < len(frame)
        assert ("x", "y") in engine.discover(frame).graph.edges
        assert engine.rank_graphs(frame, ["x", "y"]).graph[0].edges == (("x", "y"),)
        assert engine.check_graph(frame, TWO_EDGES).rejected


def test_the_order_of_the_rows_does_not_matter():
    frame = subjects(0).assign(y=lambda frame: frame.y + frame.x**2).round()
    first, second = (engine.direction(rows, "x", "y") for rows in (frame, frame.sample(frac=1, random_state=0)))
    assert (first.link_p, first.probability) == pytest.approx((second.link_p, second.probability))


def test_a_unit_that_is_searched_is_a_cause_of_what_differs_by_it():
    frame = subjects(0, 100, 20).assign(store=lambda frame: "S" + frame.subject_id.astype(str))
    frame = frame.assign(y=frame.y + frame.x)[["store", "x", "y"]]
    found = engine.discover(frame)
    assert found.graph.parents("store") == () and len(found.graph.edges) == 3
    assert "commonest values of “store”" in " ".join(found.notes)
    assert "that is a common cause" in " ".join(engine.discover(subjects(0)).notes)


def test_the_band_of_an_edge_allows_for_units():
    def holds_zero(seed):
        curve = engine.edge_evidence(subjects(seed, 40, 10), Graph([("x", "y")]), "x", "y").curve
        return np.mean((curve.low < 0) & (curve.high > 0))

    assert np.mean(list(map(holds_zero, range(40)))) > 0.88


def test_two_units_give_no_verdict_and_no_crash():
    table = engine.prepare(subjects(0, 2, 100).assign(x=np.arange(200) // 100), Preparation(roles=Roles("subject_id")))
    assert {result.verdict for result in engine.all_directions(table).results} <= {"undecided", "independent"}


def test_a_parent_that_the_unit_fixes_is_no_obstacle():
    frame = subjects(0, 60, 6).assign(y=lambda frame: frame.y + frame.x, size=lambda frame: np.sqrt(frame.subject_id))
    graph = Graph([("x", "y"), ("size", "y"), ("subject_id", "y")])
    assert engine.edge_evidence(frame, graph, "x", "y").p_value < 1e-6
