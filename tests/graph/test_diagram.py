import pytest

from engine.errors import InputError
from engine.graph.dag import Graph
from engine.graph.diagram import Diagram, study_graph

CHAIN = Diagram(Graph([("a", "b"), ("b", "c")]), (("a", "b"), ("b", "c")), {"a": (0, 0), "b": (100, 0)})


def test_a_cycle_is_refused_and_named():
    with pytest.raises(InputError, match="the cycle c → a → b → c"):
        CHAIN.with_edge("c", "a")
    with pytest.raises(InputError, match="the cycle c → a → b → c"):
        CHAIN.with_edge("a", "c").with_edge("c", "a")
    with pytest.raises(InputError, match="cannot cause itself"):
        CHAIN.with_edge("a", "a")


def test_an_edge_that_the_user_reverses_confirms_or_deletes_is_no_longer_unsure():
    assert CHAIN.with_edge("b", "a").graph == Graph([("b", "a"), ("b", "c")], unsure=[("b", "c")])
    for edited in (CHAIN.with_edge("b", "a"), CHAIN.with_edge("a", "b"), CHAIN.without_edge("a", "b")):
        assert edited.unsure == edited.graph.unsure == (("b", "c"),)
    assert ("a", "c") in CHAIN.with_edge("a", "c", unsure=True).unsure


def test_a_removed_node_takes_all_that_is_its_own():
    assert CHAIN.with_hidden_causes([("b", "c")]).without_node("b") == Diagram(
        Graph(nodes=["a", "c"]), (), {"a": (0, 0)}
    )


def test_a_hidden_cause_is_removed_from_either_end():
    assert CHAIN.with_hidden_causes([("a", "c")]).without_hidden_cause("c", "a") == CHAIN


def test_the_study_graph():
    edges = {("z", "t"), ("z", "m"), ("z", "y"), ("t", "m"), ("t", "y"), ("m", "y")}
    assert set(study_graph("t", "y", ["z"], ["m"]).edges) == edges
    with pytest.raises(InputError, match="“t” has two roles"):
        study_graph("t", "y", ["t"])
