from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import engine
from engine.estimation.contrast import Contrast
from engine.estimation.fitting import plan_for
from engine.estimation.multipliers import Multipliers
from engine.estimation.routes.simulated import Simulated
from engine.graph.causal_paths import CausalPaths
from engine.graph.dag import Graph
from engine.queries.path_effects import path_effect
from engine.table.table import as_table
from engine.topics.common.study import Study
from engine.topics.paths.question import PathsQuestion, study_paths

from .mediation_cases import written_out
from .test_mediation import exact_rows, near

TWO_STEPS = "X = normal(0, 1)\nW = 2*X + normal(0, 1)\nM = 3*W + normal(0, 1)\nY = X + 5*W + 4*M + normal(0, 1)"
PARALLEL = Graph([("d", "a"), ("d", "b"), ("d", "y"), ("a", "y"), ("b", "y")])


def along(source, graph, *paths):
    return path_effect(source, graph, paths[0][0], paths[0][-1], [list(path) for path in paths])


def test_one_mediator():
    model = engine.parse_model("X = normal(0, 1)\nW = 2*X + normal(0, 1)\nY = X + 5*W + normal(0, 1)")
    effects = along(model, model.graph, "XWY"), along(model, model.graph, "XY")
    assert [(effect.value, effect.identified) for effect in effects] == [
        (pytest.approx(10), True),
        (pytest.approx(1), True),
    ]


def test_a_witness_is_named_and_only_the_model_gives_the_number():
    model = engine.parse_model(TWO_STEPS)
    x, first, second, third = np.random.default_rng(0).normal(size=(4, 3000))
    w = 2 * x + first
    rows = pd.DataFrame({"X": x, "W": w, "M": 3 * w + second, "Y": x + 17 * w + 4 * second + third})
    for source, tolerance in (model, 1e-9), (rows, 0.06):
        together, alone = along(source, model.graph, "XWY", "XWMY"), along(source, model.graph, "XWMY")
        assert (together.value, together.total.value, alone.value) == pytest.approx((34, 35, 24), rel=tolerance)
        assert (together.witness, alone.witness) == (None, "W")
    assert "right form" in alone.assumptions[-1]
    by_edges = path_effect(model, model.graph, "X", "Y", edges=[("X", "W"), ("W", "M"), ("M", "Y")])
    assert (by_edges.paths, by_edges.value) == ((tuple("XWMY"),), pytest.approx(24))


@pytest.mark.parametrize(("witness", "expected"), [("U + 0*X", 0), ("abs(U - X)", 1)])
def test_models_that_agree_in_every_experiment_differ_along_a_recanted_path(witness, expected):
    model = engine.parse_model(f"X = bernoulli(0.5)\nU = bernoulli(0.5)\nW = {witness}\nM = W\nY = abs(M - W)")
    effect = along(model, model.graph, "XWMY")
    assert (effect.value, effect.witness) == (pytest.approx(expected), "W")


def test_paths_that_no_set_of_edges_describes():
    model = engine.parse_model("X = normal(0, 1)\nA = 2*X\nW = X + A\nM = 3*W\nY = 5*W + 4*M + normal(0, 1)")
    assert along(model, model.graph, "XWY", "XAWMY").value == pytest.approx(5 + 24)


def test_parallel_mediators_by_path():
    d, first, second, third = np.random.default_rng(0).normal(size=(4, 2000))
    rows = pd.DataFrame({"d": d, "a": d + first, "b": 2 * d + second, "y": 4 * d + first + second + third})
    effects = [along(rows, PARALLEL, path) for path in ("day", "dby", "dy")]
    assert all(near(effect, truth) for effect, truth in zip(effects, (1, 2, 1), strict=True))
    assert max(effect.high - effect.low for effect in effects) < 0.7


def test_the_edge_formula_is_exact_on_a_table():
    graph = Graph([*PARALLEL.edges, ("a", "b")])
    model, rows = exact_rows(graph, 1)
    a, b, y = model.joint("da", do="d"), model.joint("dab", do="da"), model.joint("daby", do="dab")[..., 1]
    truth = np.einsum("ia,jab,kab->ijk", a, b, y)
    assert along(rows, graph, "dby").value == pytest.approx(truth[0, 1, 0] - truth[0, 0, 0], abs=1e-3)
    assert along(rows, graph, "day", "daby", "dy").value == pytest.approx(truth[1, 0, 1] - truth[0, 0, 0], abs=1e-3)


def test_mediators_that_share_a_hidden_cause_go_together():
    graph = Graph(PARALLEL.edges, [("a", "b")])
    model, rows = exact_rows(graph, 2)
    spread, y = model.joint("dab", do="d"), model.joint("daby", do="dab")[..., 1]
    assert along(rows, graph, "day", "dby").value == pytest.approx(np.sum((spread[1] - spread[0]) * y[0]), abs=1e-3)
    with pytest.raises(engine.NotIdentified, match="ties “a” and “b”"):
        along(rows, graph, "day")


@pytest.mark.parametrize(
    "choice", [{}, {"paths": [["d", "a"]]}, {"paths": ["day"]}, {"edges": [("d", "a")]}, {"edges": [("a", "d")]}]
)
def test_a_choice_that_is_no_path_is_refused(choice):
    with pytest.raises(engine.InputError, match="from “d” to “y”"):
        path_effect(written_out({(0, 0, 0, 0): 9, (1, 1, 1, 1): 9}, "daby"), PARALLEL, "d", "y", **choice)


def test_paths_are_counted_without_listing_them():
    names = [f"v{k:02}" for k in range(40)]
    routes = CausalPaths(Graph([(a, b) for a in names for b in names if a < b]), names[0], names[-1])
    assert routes.count == 2**38
    assert next(routes.shortest_first()) == (names[0], names[-1])
    with pytest.raises(engine.InputError, match="more than 2,000 paths"):
        routes.chosen((), routes.edges)


@pytest.mark.parametrize("seed", range(5))
def test_every_path_is_listed_once_with_the_shortest_first(seed):
    pairs, random = combinations("abcdefghi", 2), np.random.default_rng(seed)
    graph = Graph([pair for pair in pairs if random.random() < 0.6] + [("a", "i")])
    listed = list(CausalPaths(graph, "a", "i").shortest_first())
    expected = map(tuple, nx.all_simple_paths(nx.DiGraph(graph.edges), "a", "i"))
    assert listed == sorted(expected, key=lambda path: (len(path), path))


def test_the_default_choice_in_a_dense_graph_has_no_witness():
    names = [f"v{place:02}" for place in range(14)]
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 14)), columns=names)
    study = Study(as_table(frame), Graph(list(combinations(names, 2))), treatment=names[0], outcome=names[-1])
    paths = PathsQuestion().resolved(study).paths
    assert len(paths) > 1
    assert study_paths(study).witness(paths) is None


def test_a_simulation_says_how_many_units_it_drew():
    model = engine.parse_model(TWO_STEPS)
    plan = plan_for(model, model.graph, ["X"], "Y", Contrast((1,), (0,)))
    assert Simulated(model, plan, draws=2_500).description[0].startswith("2,500 units")


@pytest.mark.parametrize("width", [2, 30])
def test_the_replicates_of_a_product_of_errors_have_its_mean(width):
    random, multipliers = np.random.default_rng(0), Multipliers(40, seed=0)
    first = random.normal(size=(40, width))
    first -= first.mean(axis=0)
    found = multipliers.products([(first, 2 * first), (first, first)])
    assert found[0] == 0
    # The weights of a Bayesian bootstrap on n units give a centred sum n / (n + 1) of its sum of squares as variance.
    assert found[1:].mean() == pytest.approx(3 * np.sum(first**2) * 40 / 41, rel=0.08)
