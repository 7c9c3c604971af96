"""The Graph page says which edges and directions are the user's, and keeps to them."""

import numpy as np
import pandas as pd
import pytest

import engine
from engine import Graph, Knowledge
from engine.analysis import Analysis
from engine.graph.diagram import Diagram
from engine.table.table import as_table
from engine.topics.graph.question import GraphQuestion, mended
from engine.topics.graph.ranking import ranking_answer

NOISE = np.random.default_rng(0).normal(size=(600, 3))
#: Straight lines with Gaussian noise hide their direction, and a parabola shows it.
CHAIN = as_table(pd.DataFrame(NOISE.cumsum(axis=1), columns=list("abc")))
PAIR = as_table(CHAIN.frame[["a", "b"]])
BENT = as_table(pd.DataFrame({"a": NOISE[:, 0], "b": NOISE[:, 0] ** 2 + 0.5 * NOISE[:, 1]}))
NEITHER_WAY = Knowledge(forbidden=[("a", "b"), ("b", "a")])


def asked(table, knowledge=None, graph=None, **fields):
    study = Analysis(knowledge=knowledge or Knowledge(), graph=graph or Graph()).study(table)
    return GraphQuestion(**fields).resolved(study), study


@pytest.mark.parametrize(
    ("knowledge", "sentence", "credit"),
    [
        (Knowledge([["b"]]), "what you said gives its direction: b affects a", "sets the direction of b → a."),
        (Knowledge(required=[("a", "b")]), "You said that a affects b.", "You required a → b."),
        (NEITHER_WAY, "What you said rules out every link", ""),
    ],
)
def test_the_search_credits_what_the_user_said(knowledge, sentence, credit):
    question, study = asked(PAIR, knowledge, searched=True)
    (answer,) = question.answers(study)
    assert sentence in answer.sentence and credit in answer.uncertainty
    assert "data suggest" not in answer.sentence and "data favour" not in answer.uncertainty


@pytest.mark.parametrize(("tiers", "edges"), [([["c"]], ["cb", "ba"]), ([["a"]], ["ab", "bc"])])
def test_a_tier_alone_comes_before_all_the_others(tiers, edges):
    found = engine.discover(CHAIN, Knowledge(tiers))
    assert (set(found.graph.edges), found.unsure) == (set(map(tuple, edges)), ())


def test_only_a_tier_alone_is_completed():
    assert Knowledge([[], ["b"]]).completed("abc").tiers == (("a", "c"), ("b",))
    assert Knowledge([["a"], ["b"]]).completed("abc").tiers == (("a",), ("b",))
    assert engine.discover(CHAIN, Knowledge([["a"], ["c"]]), ["a", "b"]).unsure


@pytest.mark.parametrize("criterion", ["score", "independence", "bic"])
@pytest.mark.parametrize("knowledge", [Knowledge([["c"]]), Knowledge(forbidden=[("a", "b"), ("b", "c")])])
def test_the_ranking_and_its_script_keep_to_what_was_said(criterion, knowledge):
    question, study = asked(CHAIN, knowledge, ranked=True, criterion=criterion)
    ranking = question.ranking(study)
    assert ("c", "b") in ranking.graph.edges and ("b", "c") not in ranking.graph.edges
    assert len(ranking.table) + ranking.ruled_out == (25 if criterion == "bic" else 6) > len(ranking.table)
    assert ("c", "b") not in ranking.graph.unsure
    assert "that your knowledge allows" in ranking_answer(ranking).sentence
    names = {"engine": engine, "table": CHAIN, "seed": study.seed}
    exec("\n".join(question.script(study)), names)
    assert names["chosen"].edges == ranking.graph.edges


def test_a_ranking_that_cannot_obey_names_the_conflict():
    question, study = asked(PAIR, NEITHER_WAY)
    assert "that edge is forbidden. No order" in ranking_answer(question.ranking(study)).cautions[-1]


def test_a_lower_ranking_says_that_the_data_favour_the_reverse():
    question, study = asked(BENT, ranking_row=1)
    ranking = question.ranking(study)
    assert (ranking.chosen.disputed, ranking.unsure) == ((("b", "a"),), [])
    assert "The data clearly favour the reverse of b → a (orange)." in ranking_answer(ranking).cautions


def test_mends_keep_to_what_was_said():
    def fault(knowledge):
        question, study = asked(CHAIN, knowledge, Graph([("b", "c")], nodes=["a"]))
        return next(fault for fault in question.check(study)[1] if set(fault.pair) == {"a", "b"})

    assert len(fault(None).edges) == 2
    assert fault(Knowledge([["b"]])).edges == (("b", "a"),)
    assert fault(NEITHER_WAY).edges == () and "that edge is forbidden" in fault(NEITHER_WAY).sentence


@pytest.mark.parametrize(
    ("table", "knowledge", "edge", "unsure"),
    [
        (BENT, None, "ab", False),
        (BENT, None, "ba", True),
        (PAIR, None, "ab", True),
        (PAIR, Knowledge([["a"]]), "ab", False),
    ],
)
def test_a_mend_is_unsure_only_if_nothing_settles_it(table, knowledge, edge, unsure):
    diagram = mended(asked(table, knowledge)[1], Diagram(Graph(nodes=["a", "b"])), tuple(edge))
    assert bool(diagram.graph.unsure) == unsure


def test_a_graph_that_goes_against_a_tier_through_another_variable_says_so():
    question, study = asked(CHAIN, Knowledge([["c"], ["a"]]), Graph([("a", "b"), ("b", "c")]))
    assert "Arrows lead from “a” to “c”" in question.summary(study).cautions[0]
