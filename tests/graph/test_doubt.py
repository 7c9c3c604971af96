from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine import Graph, InputError, Knowledge, answered, identify, read_graph, to_dagitty, to_dot, to_edge_list
from engine.graph.diagram import Diagram
from engine.graph.doubt import Leeway, OpenQuestion
from engine.graph.rivals import rivalry, with_missed_edge

CHAIN = [("a", "b"), ("b", "c")]


def found(edges, unsure=None, nodes=(), **fields):
    names = set(nodes).union(*edges)
    return Graph(edges, (), names, edges if unsure is None else unsure, edges, names, **fields)


def first(graph, earlier, later):
    return answered(graph, OpenQuestion("order", tuple(sorted((earlier, later)))), earlier)


def test_an_answer_settles_its_edge_and_the_others_follow_without_a_new_collider():
    assert first(found(CHAIN), "a", "b").unsure == (("b", "c"),)
    turned = first(found(CHAIN), "c", "b")
    assert (turned.edges, turned.unsure) == ((("b", "a"), ("c", "b")), (("b", "a"),))


def test_an_answer_about_a_pair_without_an_edge_turns_the_path_between():
    graph = first(found(CHAIN), "c", "a")
    assert "c" not in graph.descendants("a") and len(graph.edges) == 2
    assert not Leeway(graph).is_possible(CHAIN)


@given(st.lists(st.permutations("abcdef"), min_size=4, max_size=9), st.permutations("abcdef"))
def test_answers_that_follow_one_order_all_hold_in_the_end(pairs, order):
    graph = found([tuple(sorted(pair[:2])) for pair in pairs], nodes=order)
    told = [tuple(sorted(pair[1:3], key=order.index)) for pair in pairs]
    skeleton = set(map(frozenset, graph.edges))
    for pair in told:
        graph = first(graph, *pair)
    assert set(map(frozenset, graph.edges)) == skeleton
    assert all(later not in graph.ancestors(earlier) for earlier, later in told)


def test_an_answer_against_a_sure_edge_or_off_the_list_is_refused():
    with pytest.raises(InputError, match="already has “a” before “c”"):
        first(found(CHAIN, unsure=()), "c", "a")
    with pytest.raises(InputError, match="The answer is"):
        answered(found(CHAIN), OpenQuestion("order", ("a", "b")), "yes")


def test_a_suspected_hidden_cause_is_confirmed_or_dropped():
    graph, question = found(CHAIN, possibly_confounded=[("b", "a")]), OpenQuestion("hidden cause", ("a", "b"))
    yes, no = (answered(graph, question, answer) for answer in question.options)
    assert (yes.confounded, yes.possibly_confounded, no.confounded, no.possibly_confounded) == (
        (("a", "b"),),
        (),
        (),
        (),
    )


def test_knowledge_rules_rivals_out():
    def covariates(graph):
        return {one.covariates for one in rivalry(identify(graph, "b", "c"), ("a",)).rivals if one.turned}

    assert covariates(found(CHAIN, unsure=CHAIN[:1])) == {()}
    for knowledge in Knowledge(tiers=[["a"], ["b"]]), Knowledge(no_cause=["a"]), Knowledge(forbidden=[("b", "a")]):
        assert covariates(found(CHAIN, unsure=CHAIN[:1], knowledge=knowledge)) == set()


def test_edits_are_assertions():
    diagram = Diagram(found([("a", "b")]))
    assert diagram.with_edge("b", "a").graph.found == ()
    assert with_missed_edge(identify(found([], nodes="ab"), "a", "b"))
    deleted = diagram.without_edge("a", "b")
    assert not with_missed_edge(identify(deleted.graph, "a", "b"))
    assert deleted.with_edge("a", "b").graph.knowledge.allows("a", "b")


def test_doubt_about_a_variable_goes_with_it():
    graph = replace(found(CHAIN, possibly_confounded=[("a", "c")]), knowledge=Knowledge(before=[("a", "c")]))
    assert graph.subgraph("b").subgraph("b").searched == ("b",)
    assert graph.subgraph(["b", "c"]) == found(CHAIN[1:])


def test_doubt_survives_text():
    odd = 'c"}\n// */'
    edges = [("a", "b"), ("b", odd)]
    graph = found(edges, edges[:1], "d", possibly_confounded=[("a", odd)], skipped=[("a", "b")])
    graph = replace(graph, found=edges[:1], knowledge=Knowledge(tiers=[["d"], ["a"]], required=edges[1:]))
    for write in to_dot, to_edge_list:
        assert read_graph(write(graph)).graph == graph
    assert read_graph(to_dagitty(graph)).graph == found(edges, edges[:1], "d")
    with pytest.raises(InputError, match="damaged"):
        read_graph('a -> b\n# elsewise: {"searched": 3}')
