"""Graphs in the notation of causal-learn, Tetrad, DAGitty and DoWhy."""

from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import engine
from engine.graph.dag import Graph
from engine.graph.formats import read_graph

AB, BA = ("a", "b"), ("b", "a")
FORWARD, BACKWARD, HIDDEN = Graph([AB]), Graph([BA]), Graph(confounded=[AB])
UNSURE, UNSURE_BACKWARD = Graph([AB], unsure=[AB]), Graph([BA], unsure=[BA])


def test_a_graph_from_causal_learn_gives_the_true_effect():
    text = """digraph { fontsize=18; dpi=200;
        0 [label=z]; 1 [label=t]; 2 [label=y];
        edge [dir=both, arrowtail=none, arrowhead=normal]; 0 -> 1; 0 -> 2; 1 -> 2; }"""
    z, t, y = np.random.default_rng(0).normal(size=(3, 2000))
    t = (z + t > 0).astype(int)
    data = pd.DataFrame({"z": z, "t": t, "y": 2 * t + z + y})
    assert engine.effect(data, read_graph(text).graph, "t", "y").value == pytest.approx(2, abs=0.2)


@pytest.mark.parametrize(
    ("attributes", "tetrad", "graph"),
    [
        ("dir=both, arrowtail=none, arrowhead=normal", "-->", FORWARD),
        ("arrowtail=none, arrowhead=normal", "-->", FORWARD),
        ("dir=both, arrowtail=normal, arrowhead=none", "<--", BACKWARD),
        ("dir=both, arrowtail=normal, arrowhead=normal", "<->", HIDDEN),
        ("arrowtail=none, arrowhead=none", "---", UNSURE),
        ("dir=both, arrowtail=odot, arrowhead=normal", "o->", UNSURE),
        ("dir=both, arrowtail=normal, arrowhead=odot", "<-o", UNSURE_BACKWARD),
        ("dir=both, arrowtail=odot, arrowhead=odot", "o-o", UNSURE),
    ],
)
def test_every_pair_of_ends(attributes, tetrad, graph):
    assert read_graph(f'digraph g {{\n "a" -> "b" [{attributes}]; \n}}').graph == graph
    assert read_graph(f"Graph Nodes:\na;b\n\nGraph Edges:\n1. a {tetrad} b\n").graph == graph
    assert read_graph(f"1. a {tetrad} b").graph == graph


def test_tetrad_text_with_its_log_latents_properties_and_scores():
    read = read_graph(
        "Search took 2 s\r\n\r\nGraph Nodes:\r\na;b;(L1);c d;alone\r\n\r\nGraph Edges:\r\n1. a --> b dd nl\r\n"
        "2. L1 --> b\r\n3. L1 --> c d [L1 --> c d]:0.9000;[no edge]:0.1000;\r\n\r\nGraph Attributes:\r\nBIC: -1.5\r\n"
        "\r\nAmbiguous triples (i.e. list of triples for which there is ambiguous data):\r\n<a, b, L1>\r\n"
    )
    assert read.graph == Graph([AB], [("b", "c d")], ["alone"])


@pytest.mark.parametrize(
    ("text", "graph"),
    [
        ("pdag { a -- b }", UNSURE),
        ("pdag { a -> b }", FORWARD),
        ("graph { a -- b }", UNSURE),
        ("pag { a @-> b }", UNSURE),
        ("pag { a <-@ b }", UNSURE_BACKWARD),
        ("pag { a @-@ b }", UNSURE),
        ("mag { a <-> b }", HIDDEN),
        ("mag { a -> b }", UNSURE),
    ],
)
def test_dagitty_kinds(text, graph):
    assert read_graph(text).graph == graph


@pytest.mark.parametrize(
    ("rest", "visible"),
    [("c -> a", True), ("c <-> a", True), ("b <- c -> a", False), ("d -> c <-> a c -> b", True), ("b -> c", False)],
)
def test_an_edge_of_an_ancestral_graph_is_sure_only_if_it_is_visible(rest, visible):
    assert (AB not in read_graph(f"mag {{ a -> b {rest} }}").unsure) == visible


def colliders(graph):
    pairs = ((name, pair) for name in graph.nodes for pair in combinations(sorted(graph.parents(name)), 2))
    return {(a, name, b) for name, (a, b) in pairs if not {(a, b), (b, a)} & set(graph.edges)}


@pytest.mark.parametrize("seed", range(40))
def test_undirected_edges_are_pointed_within_the_equivalence_class(seed):
    random = np.random.default_rng(seed)
    truth = Graph([pair for pair in combinations(random.permutation(list("abcdefg")), 2) if random.random() < 0.4])
    fixed = {(parent, name) for a, name, b in colliders(truth) for parent in (a, b)}
    lines = [" -> ".join(edge) if edge in fixed else " -- ".join(sorted(edge)) for edge in truth.edges]
    graph = read_graph("\n".join(lines)).graph
    assert colliders(graph) == colliders(truth)
    assert (len(graph.edges), set(graph.edges) - set(graph.unsure)) == (len(truth.edges), fixed)


def test_undirected_edges_that_must_make_a_collider_are_still_read():
    assert len(read_graph("a -- b -- c -- d -- a").unsure) == 4


@pytest.mark.parametrize("flag", ["u", "l", "latent", "unobserved", 'observed="no"', "latent=true"])
def test_a_latent_variable_is_not_adjusted_for(flag):
    assert read_graph(f"dag {{ z [{flag}] a <- z -> b a -> b }}", ["a", "b", "z"]).graph == Graph([AB], [AB])


@pytest.mark.parametrize(("exposure", "outcome"), [("exposure", "outcome"), ("e", "o"), ("source", "target")])
def test_exposure_and_outcome_are_the_question(exposure, outcome):
    read = read_graph(f"dag {{ a [{exposure}] b [{outcome}] a -> b -> c }}")
    assert (read.treatment, read.outcome, read.notes) == ("a", "b", ())


def test_two_exposures_are_left_to_the_user():
    read = read_graph("dag { a [e] b [e] c [o] { a b } -> c }")
    assert (read.treatment, read.outcome) == (None, "c")
    assert "“a” and “b”" in read.notes[0]


def test_a_label_does_not_rename_a_column():
    text = 'digraph { a [label="Age\\nin years"]; n1 [label=b]; a -> n1 }'
    assert read_graph(text, ["a", "b"]).graph == FORWARD
    assert read_graph('digraph { 0 [label="1"] 1 [label="0"] 0 -> 1 }', ["0", "1"]).graph == Graph([("1", "0")])


def test_node_defaults_hold_for_the_nodes_that_follow():
    assert read_graph('digraph { a; b; { node [observed="no"] u -> a, b } c }').graph == Graph((), [AB], ["c"])


@pytest.mark.parametrize(
    "text",
    [
        'graph[directed 1node[ id "é" label "é"]node[ id "wage-gap" label "wage-gap"]'
        'edge[source "é" target "wage-gap"]]',
        "\n".join(nx.generate_gml(nx.DiGraph([("é", "wage-gap")]))),
        'Creator "igraph"\nVersion 1\ngraph\n[ directed 1 node [ id 0 name "é" ] node [ id 1 name "wage-gap" ]\n'
        "edge [ source 0 target 1 ] ]",
        'library(dagitty)\ng <- dagitty( "dag {\n é -> wage-gap\n}" )\n',
        'dagitty::dagitty(x = "\n  dag { é -> \\"wage-gap\\" }")',
        'graph = """digraph { é->wage-gap; }"""',
        "é -> wage-gap",
    ],
)
def test_gml_code_and_hyphens(text):
    assert read_graph(text).graph == Graph([("é", "wage-gap")])


def test_gml_with_an_unobserved_node_or_without_directions():
    drawn = nx.DiGraph([("U", "a"), ("U", "b")])
    drawn.nodes["U"].update(observed="no")
    assert read_graph("\n".join(nx.generate_gml(drawn))).graph == HIDDEN
    assert read_graph("\n".join(nx.generate_gml(nx.Graph([AB])))).graph == UNSURE
