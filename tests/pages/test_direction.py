from dataclasses import replace

import numpy as np
import pandas as pd

from engine.examples import load_example
from engine.table.table import as_table

from .app import open_page, page_text


def test_the_example_opens_on_a_verdict_with_both_fits_and_all_scores():
    app = open_page("direction", example="altitude")
    assert "altitude (m) causing temperature (°C)" in page_text(app)
    evidence, scores = (element.value for element in app.dataframe)
    assert (len(evidence), len(scores), len(app.get("plotly_chart"))) == (7, 3, 5)


def test_a_second_opinion_follows_the_verdict():
    x, noise = np.random.default_rng(0).normal(size=(2, 300))
    text = page_text(open_page("direction", as_table(pd.DataFrame({"x": x, "y": x**3 + noise}))))
    assert text.index("x causing y") < text.index("agrees with the verdict: it accepts x → y")


def test_picking_the_other_column_swaps_the_pair():
    app = open_page("direction", example="altitude")
    app.selectbox("direction.x").select("temperature (°C)").run()
    question = app.session_state["analysis"].direction
    assert (question.x, question.y) == ("temperature (°C)", "altitude (m)")


def test_one_click_judges_every_pair():
    table, analysis = load_example("greenhouse")
    app = open_page("direction", table, replace(analysis, tabs={"direction": "All pairs"}))
    app.button[0].click().run()
    assert "Of 6 pairs" in page_text(app)


def test_the_playground_needs_no_table():
    app = open_page("direction")
    assert "X causing Y" in page_text(app)
    app.selectbox("direction.playground.noise").select("gaussian").run()
    assert "cannot tell" in page_text(app)


def test_adjusting_does_not_make_a_two_level_column_suit_the_methods():
    table, analysis = load_example("nhefs")
    app = open_page("direction", table, replace(analysis, direction=replace(analysis.direction, given=("age",))))
    assert set(app.dataframe[0].value["True of these data?"]) == {"No"}
    assert "says little here" in page_text(app)
    assert "textbook" not in page_text(app)


def test_a_missing_value_code_in_the_pair_is_flagged():
    x, noise = np.random.default_rng(0).normal(20, 2, (2, 200))
    table = as_table(pd.DataFrame({"x": np.where(np.arange(200) % 10, x, -999), "y": x + noise}))
    assert "-999 in “x” is likely a code" in page_text(open_page("direction", table))
