from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from engine.analysis import Analysis
from engine.examples import load_example
from engine.graph.dag import Graph
from engine.table.table import as_table
from engine.topics.effect.question import EffectQuestion
from pages.sections.graph.changes import CHECK, DRAW, FIND, RANK

from .app import open_page, page_text


def open_tab(tab, table, analysis):
    return open_page("graph", table, replace(analysis, tabs={"graph": tab}))


def press(app, label):
    next(button for button in app.button if label in button.label).click().run()
    assert not app.exception, app.exception[0].stack_trace
    return app.session_state["analysis"]


@pytest.fixture
def chain():
    return as_table(pd.DataFrame(np.random.default_rng(0).normal(size=(400, 3)).cumsum(axis=1), columns=list("abc")))


@pytest.mark.parametrize("tab", [FIND, RANK])
def test_adopting_brings_the_unsure_edges_and_opens_the_editor(chain, tab):
    app = open_tab(tab, chain, Analysis())
    assert "cannot tell the direction" in page_text(app)
    analysis = press(app, "Adopt this graph")
    assert {frozenset(edge) for edge in analysis.graph.edges} == {frozenset("ab"), frozenset("bc")}
    assert analysis.graph.unsure == analysis.graph.edges
    assert analysis.tabs["graph"] == DRAW


def test_knowledge_steers_the_search_and_a_contradiction_is_refused(chain):
    app = open_tab(FIND, chain, Analysis())
    app.multiselect("knowledge.no_cause").set_value(["c"]).run()
    app.selectbox("knowledge.cause").set_value("a")
    app.selectbox("knowledge.effect").set_value("c").run()
    assert press(app, "Require this edge").knowledge.required == ()
    assert "is required, but “c” is said to have no cause" in page_text(app)
    assert press(app, "Adopt this graph").graph.as_given() == Graph([("c", "b"), ("b", "a")])


def test_a_variable_moves_between_tiers(chain):
    app = open_tab(FIND, chain, Analysis())
    app.multiselect("knowledge.tier 0").set_value(["a", "b"]).run()
    app.multiselect("knowledge.tier 1").set_value(["b"]).run()
    assert app.session_state["analysis"].knowledge.tiers == (("a",), ("b",))
    assert press(app, "All the others came later").knowledge.tiers == (("a",), ("b",), ("c",))


def test_the_check_offers_the_missing_edge_and_the_mend_can_be_undone():
    table, analysis = load_example("greenhouse")
    broken = analysis.graph.without_edges([("leaf area (cm²)", "harvest (kg)")])
    app = open_tab(CHECK, table, replace(analysis, graph=broken))
    assert "could change the effect of sunlight (h) on harvest (kg)" in page_text(app)
    mended = press(app, "Add ` leaf area").graph
    assert mended == analysis.graph
    assert "found nothing that contradicts this graph." in page_text(app)
    assert press(app, "Undo the last change").graph == broken


def test_related_confounders_are_reported_as_harmless():
    app = open_tab(CHECK, *load_example("nhefs"))
    assert "does not change the effect of quit smoking on weight gain (kg)" in page_text(app)
    assert ("age", "years smoked") in press(app, "Mark them").graph.confounded
    assert "found nothing that contradicts this graph." in page_text(app)


def test_the_builder_makes_the_nineteen_edges_in_one_step():
    table, analysis = load_example("nhefs")
    app = open_tab(CHECK, table, Analysis())
    app.selectbox("builder.treatment").set_value(analysis.treatment).run()
    app.selectbox("builder.outcome").set_value(analysis.outcome).run()
    app.multiselect("builder.confounders").set_value(analysis.graph.parents(analysis.treatment)).run()
    built = press(app, "Build this graph")
    assert (built.graph, built.treatment, built.outcome) == (analysis.graph, analysis.treatment, analysis.outcome)


def test_the_offer_searches_on_the_spot(chain):
    assert len(press(open_tab(CHECK, chain, Analysis()), "Search and use the result").graph.edges) == 2


def test_a_bad_import_keeps_the_graph_and_a_good_one_replaces_it(chain):
    app = open_tab(DRAW, chain, Analysis(graph=Graph([("a", "b")])))
    app.text_area[0].set_value("dag { b -> c -> d }")
    assert press(app, "Preview").graph == Graph([("a", "b")])
    assert "no column “d”" in page_text(app)
    app.text_area[0].set_value("dag { b -> c <-> a }")
    assert press(app, "Preview").graph == Graph([("a", "b")])
    assert "1 edge among 3 variables, with 1 hidden common cause" in page_text(app)
    assert press(app, "Import this graph").graph == Graph([("b", "c")], [("a", "c")])


def test_an_import_sets_the_question_and_keeps_unsure_edges_and_both_are_exported(chain):
    app = open_tab(DRAW, chain, Analysis(graph=Graph([("b", "c")]), treatment="b", outcome="c"))
    app.text_area[0].set_value("pdag { a [exposure] b [outcome] a -- b -> c }").run()
    analysis = press(app, "Import this graph")
    assert (analysis.treatment, analysis.outcome) == ("a", "b")
    assert analysis.graph.unsure == (("a", "b"),)
    assert '"a" [exposure]' in app.code[0].value


def test_undoing_an_import_brings_back_the_question_that_it_replaced(chain):
    before = Analysis(graph=Graph([("b", "c")]), treatment="b", outcome="c", effect=EffectQuestion(treated=2.0))
    app = open_tab(DRAW, chain, before)
    app.text_area[0].set_value("dag { a [exposure] b [outcome] a -> b -> c }").run()
    assert press(app, "Import this graph").effect != before.effect
    app.session_state["analysis"] = replace(app.session_state["analysis"], tabs={"graph": CHECK})
    undone = press(app.run(), "Undo the last change")
    assert (undone.graph, undone.treatment, undone.outcome, undone.effect) == (before.graph, "b", "c", before.effect)


def test_a_typed_model_is_shown_but_not_edited():
    model = Analysis(equations="X = normal(0, 1)\nY = X + normal(0, 1)", graph=Graph([("X", "Y")]))
    app = open_page("graph", None, model)
    assert "X affects Y" in page_text(app)
    assert not app.tabs
