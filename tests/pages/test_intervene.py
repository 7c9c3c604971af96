import re
from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pytest

import engine
from benchmarks.effect_simulations import confounded_graph
from engine.analysis import Analysis
from engine.examples import load_example
from engine.table.table import as_table
from tests.pages.app import open_page, page_text
from tests.queries.effects.test_adjustment import varying
from tests.queries.test_doubt import FOUND, system
from tests.topics.test_effect import EQUATIONS


def on_tab(tab, example):
    table, analysis = load_example(example)
    return open_page("intervene", table, replace(analysis, tabs={"intervene": tab}))


def test_the_effect_stands_beside_the_crude_difference():
    app = on_tab("Effect", "nhefs")
    assert "raises weight gain (kg) by 3." in page_text(app)
    assert "no adjustment, is 2.54" in page_text(app)
    app.selectbox("effect.among").set_value("treated").run()
    assert "Among the 403 rows" in page_text(app)


def test_a_shift_is_kept_in_the_analysis():
    app = on_tab("Effect", "homework")
    app.selectbox("effect.change").set_value("add").run()
    app.number_input("effect.by").set_value(0.5).run()
    assert "Adding 0.5 to each row" in page_text(app)
    assert app.session_state["analysis"].effect.by == 0.5


def test_an_unidentified_effect_says_what_would_help():
    shown = page_text(on_tab("Effect", "lawsuit"))
    assert "does not identify" in shown
    assert "Measuring" in shown
    assert "crude difference" not in shown


def test_a_set_with_a_mediator_is_explained():
    app = on_tab("What to adjust for", "framing")
    app.multiselect("effect.adjust_for").select("anxiety").run()
    assert "would give a biased answer" in page_text(app)
    assert "mediator" in page_text(app)


def test_the_checks_say_what_was_tested():
    app = on_tab("Can I trust it?", "homework")
    assert "E-value" in page_text(app)
    assert page_text(app).index("ew-checklist") < page_text(app).index("E-value")
    assert not any(fold.proto.expanded for fold in app.expander)
    next(button for button in app.button if button.label == "Run the slower checks").click().run()
    assert "does not say that the real treatment has no effect" in page_text(app)


def test_a_typed_model_is_simulated():
    analysis = Analysis(graph=engine.parse_model(EQUATIONS).graph, equations=EQUATIONS, treatment="t", outcome="y")
    app = open_page("intervene", None, analysis)
    app.selectbox("effect.change").set_value("add").run()
    assert "raises y by 2 on average" in page_text(app)


@pytest.mark.parametrize("tab", ["Effect", "Dose-response", "Who gains most", "What to adjust for", "Can I trust it?"])
def test_odd_names_stay_text(tab):
    names = {"z": "<b>x</b>", "t": "![](a->b)", "y": "R&D $1$"}
    frame = varying(300).rename(columns=names)
    graph = confounded_graph(frame, names["t"], names["y"])
    analysis = Analysis(graph=graph, treatment=names["t"], outcome=names["y"], tabs={"intervene": tab})
    app = open_page("intervene", as_table(frame), analysis)
    assert "R&amp;D $1$" in page_text(app)
    assert "<b>x" not in page_text(app)
    assert not any(
        "b>x" in chart.proto.spec or "\\u003cb\\u003ex" in chart.proto.spec for chart in app.get("plotly_chart")
    )


def test_the_page_says_that_it_does_not_use_replacement_equations():
    table, analysis = load_example("homework")
    app = open_page("intervene", table, replace(analysis, equations="homework = normal(0, 1)"))
    assert "apply only on the What-if page" in page_text(app)


@pytest.mark.parametrize("page", ["intervene", "what_if"])
def test_questions_about_the_graph_are_answered_skipped_and_taken_back(page):
    app = open_page(page, as_table(system()), Analysis(graph=FOUND, treatment="t", outcome="y"))

    def press(label):
        next(button for button in app.button if button.label == label).click().run()
        return app.session_state["analysis"].graph

    assert "Which was fixed first: t or y?" in page_text(app)
    assert press("I don't know").skipped == (("t", "y"),)
    assert "Which was fixed first: t or z?" in page_text(app)
    assert ("z", "t") not in press("` z ` came first").unsure
    assert not any("came first" in button.label for button in app.button)
    press("Take it back")
    assert press("Take it back") == FOUND


def test_a_date_that_is_the_treatment_is_shown_and_picked_as_a_date():
    random = np.random.default_rng(0)
    days = random.integers(0, 3000, 400)
    frame = pd.DataFrame({"hired": pd.Timestamp("2010-01-01") + pd.to_timedelta(days, "D")})
    frame["pay"] = days / 100 + random.normal(size=400)
    table = engine.prepare(frame, engine.Preparation(roles=engine.Roles()))
    app = open_page(
        "intervene", table, Analysis(graph=engine.Graph([("hired", "pay")]), treatment="hired", outcome="pay")
    )
    app.date_input[0].set_value(date(2015, 1, 1)).run()
    app.date_input[1].set_value(date(2012, 4, 6)).run()
    assert re.search(r"hired to 2015-01-01 rather than 2012-04-06 raises pay by (9\.[5-9]|10)", page_text(app))
