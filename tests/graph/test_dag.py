import pytest

from engine import Graph, InputError


def test_a_cycle_is_named():
    with pytest.raises(InputError, match="a → b → c → a"):
        Graph([("a", "b"), ("b", "c"), ("c", "a")])


def test_equal_whatever_the_order_of_edges():
    assert Graph([("b", "c"), ("a", "b")], [("c", "a")]) == Graph([["a", "b"], ["b", "c"]], [("a", "c")])


def test_a_hidden_cause_opens_a_path_and_an_intervention_cuts_it():
    graph = Graph([("a", "b"), ("b", "c")], confounded=[("b", "c")])
    assert not graph.separated("a", "c", given="b")
    assert graph.intervened("b").separated("a", "c", given="b")


def test_an_unknown_name_is_refused():
    with pytest.raises(InputError, match="“z” is not in the graph"):
        Graph([("a", "b")]).parents("z")


def test_an_edge_stays_unsure_for_as_long_as_it_is_in_the_graph():
    graph = Graph([("a", "b"), ("b", "c"), ("c", "d")], unsure=[("b", "a"), ("c", "d"), ("a", "d")])
    assert graph.unsure == (("a", "b"), ("c", "d"))
    assert graph != Graph(graph.edges)
    for edited in (graph.without_edges([("a", "b")]), graph.intervened("b"), graph.subgraph(["b", "c", "d"])):
        assert edited.unsure == (("c", "d"),)
