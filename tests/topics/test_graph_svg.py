import re
from dataclasses import replace
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest

from engine.graph.dag import Graph
from engine.graph.diagram import study_graph
from engine.graph.routing import points_on
from engine.topics.common.graph_drawing import draw
from engine.topics.common.graph_svg import node_positions, to_svg
from tests.discovery.graph_simulator import simulate


def shapes(drawing, kind):
    return [group for group in ElementTree.fromstring(to_svg(drawing)) if kind in group.get("class").split()]


def numbers(text):
    return np.array(re.findall(r"-?\d+\.?\d*", text), float)


@pytest.mark.parametrize("seed", range(3))
def test_fifty_nodes_stay_legible(seed):
    drawing = draw(simulate("linear", 50, 30, seed)[1])
    nodes = shapes(drawing, "node")
    centres = np.array([numbers(node.get("transform")) for node in nodes])
    halves = np.array([[-float(node.find("{*}rect").get(axis)) for axis in "xy"] for node in nodes])
    assert all((np.abs(centres[a] - centres[b]) > halves[a] + halves[b]).any() for a, b in combinations(range(50), 2))
    curves = [numbers(edge.find("{*}path").get("d")).reshape(4, 2) for edge in shapes(drawing, "edge")]
    points = points_on(np.array(curves), np.linspace(0, 1, 100))
    through_a_node = (np.abs(points[:, :, None] - centres) < halves - 4).all(axis=-1).any(axis=(1, 2))
    assert through_a_node.mean() <= 0.05
    # In the editor's largest frame, 14 px text must not shrink below 10 px.
    assert (np.ptp(centres, axis=0) < np.array([1150, 730]) * 1.4).all()


def test_every_edge_runs_the_same_way():
    graph = simulate("linear", 20, 30, 0)[1]
    at = node_positions(draw(graph))
    steps = np.array([np.subtract(at[effect], at[cause]) for cause, effect in graph.edges])
    assert (steps > 0).all(axis=0).any()


def test_placed_nodes_stay_and_a_new_one_goes_below():
    at = node_positions(draw(Graph([("a", "b")], nodes=["c"]), positions={"a": (300, 40), "b": (0, 0)}))
    assert (at["a"], at["b"]) == ((300, 40), (0, 0))
    assert at["c"][1] > 80


def test_names_stay_text():
    names = ["<script>x</script>", 'a"b&c', "{0}", "体重"]
    graph = Graph([(names[0], names[1])], [(names[2], names[3])], ["bell\x07"])
    assert {node.find("{*}text").text for node in shapes(draw(graph), "node")} == {*names, "bell"}


def test_nodes_on_one_spot_and_no_nodes_at_all_still_draw():
    assert "nan" not in to_svg(draw(Graph([("a", "b")], [("a", "b")]), positions={"a": (0, 0), "b": (0, 0)}))
    assert shapes(draw(Graph()), "node") == []


def test_many_variables_with_the_same_arrows_are_one_box():
    covariates = [f"c{place:02}" for place in range(40)]
    graph = study_graph("t", "y", covariates)
    drawing = draw(replace(graph, confounded=[("c07", "y")]), node_colours={"c03": "red"})
    titles = {group[0].text for group in shapes(drawing, "node")}
    assert titles == {"c00 and 37 more", "c03", "c07", "t", "y"}
    assert "c00 and 37 more" in drawing.dot
    assert len(shapes(replace(drawing, folds=False), "node")) == 42


def test_a_chain_runs_down_a_phone_and_across_a_desktop():
    drawing = draw(Graph([("sunlight", "leaf area"), ("leaf area", "flowers"), ("flowers", "harvest")]))
    widths = [int(re.search(r' width="(\d+)"', to_svg(replace(drawing, narrow=one)))[1]) for one in (True, False)]
    assert widths[0] < 330 < widths[1]
