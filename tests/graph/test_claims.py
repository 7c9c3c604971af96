from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

from engine.graph.claims import ImpliedClaims
from engine.graph.dag import Graph
from engine.graph.diagram import study_graph
from engine.graph.threats import threats

NAMES = "abcde"
pairs = st.lists(st.sampled_from(list(combinations(NAMES, 2))), max_size=5)


@given(pairs, pairs)
def test_claims_hold_in_the_graph_and_cover_every_pair_that_some_set_separates(edges, confounded):
    graph = Graph(edges, confounded, list(NAMES))
    for pair in combinations(NAMES, 2):
        claims, others = ImpliedClaims(graph).about(*pair), set(NAMES) - set(pair)
        assert all(graph.separated(claim.subject, claim.other, claim.given) for claim in claims)
        sets = (given for size in range(4) for given in combinations(others, size))
        assert bool(claims) == any(graph.separated(*pair, given) for given in sets)


def test_a_link_between_confounders_is_no_threat_and_one_to_the_outcome_is():
    graph = study_graph("t", "y", ["a", "b"]).without_edges([("b", "y")])
    assert threats(graph, "t", "y", [("a", "b"), ("b", "y")]) == {("b", "y")}


def test_a_link_that_could_turn_an_adjusted_variable_into_a_mediator_is_a_threat():
    graph = Graph([("t", "y"), ("b", "y")], [("a", "t")])
    assert threats(graph, "t", "y", [("a", "b"), ("b", "t")]) == {("b", "t")}


def test_a_link_that_gives_the_treatment_its_only_path_is_a_threat():
    assert threats(Graph([("z", "t"), ("z", "y")]), "t", "y", [("t", "y")]) == {("t", "y")}
