import re
from dataclasses import replace

import pytest

from engine.analysis import Analysis
from engine.examples import load_example
from engine.topics.what_if.question import WhatIfQuestion
from pages.common import display
from pages.sections.what_if import previews
from tests.topics.what_if_tables import staff_table

from .app import open_page, page_text


def labelled(widgets, label):
    return next(widget for widget in widgets if label in widget.label)


def press(app, label):
    labelled(app.button, label).click().run()
    assert not app.exception, app.exception[0].stack_trace


def test_a_student_types_a_model_and_generates_data():
    app = open_page("what_if")
    starter = app.text_area[0].value
    app.text_area[0].set_value("X = normal(0, 1)\nY = 2*Z")
    press(app, "Use this model")
    assert "Line 2, column 7" in page_text(app)
    assert app.code[0].value == "Y = 2*Z\n      ▲"

    app.text_area[0].set_value(starter)
    press(app, "Use this model")
    assert "exam would have been 1.9 instead of 1.5" in page_text(app)
    assert ("homework", "exam") in app.session_state["analysis"].graph.edges

    labelled(app.text_input, "exam").set_value("tall").run()
    assert "cannot be &#x27;tall&#x27;" in page_text(app)
    labelled(app.text_input, "exam").set_value("< 2").run()
    assert "95% of them would land" in page_text(app)

    press(app, "Generate a dataset")
    assert len(app.session_state["source"].frame) == 1_000
    assert app.session_state["analysis"].what_if.generated_by == starter
    assert "closest rows" in page_text(app)


def test_previews_wait_while_another_user_gets_one(monkeypatch):
    sent, others = [], ["another user"]
    monkeypatch.setattr(previews, "send_preview", lambda name, *_: sent.append(name))
    monkeypatch.setattr(previews, "_being_served", others)
    app = open_page("what_if", example="homework")
    assert "Had homework been 2 instead of 1," in page_text(app)
    assert not app.exception and not sent

    others.clear()
    app.run()
    assert "homework" in sent and not others


def test_rows_pins_and_resets():
    app = open_page("what_if", example="homework")
    press(app, "Pin")
    labelled(app.number_input, "Row").set_value(2).run()
    assert "instead of −1.79" in page_text(app)
    press(app, "Reset all")
    assert "With nothing changed" in page_text(app)
    press(app, "Open 1")
    assert "Had homework been 2 instead of 1," in page_text(app)
    press(app, "all rows")
    assert "Download all 1,000 rows" in [button.label for button in app.button]


def test_a_filter_finds_a_row():
    app = open_page("what_if", example="homework")
    app.session_state["way to a row"] = "Filter"
    labelled(app.run().multiselect, "Filter on").set_value(["homework"]).run()
    labelled(app.text_input, "homework").set_value("-1.795 to -1.785").run()
    labelled(app.selectbox, "Matching row").set_value(2).run()
    assert "instead of −1.79," in page_text(app)


@pytest.mark.parametrize(
    ("tab", "words"),
    [
        ("What would it take?", "The smallest change"),
        ("Why is it unusual?", "largest part of the difference"),
        ("The model", "held-out rows"),
    ],
)
def test_the_other_tabs(tab, words):
    table, analysis = load_example("homework")
    assert words in page_text(open_page("what_if", table, replace(analysis, tabs={"what_if": tab})))


def test_equations_that_no_longer_fit_can_be_removed():
    table, analysis = load_example("homework")
    app = open_page("what_if", table, replace(analysis, equations="gone = 1", tabs={"what_if": "The model"}))
    assert "“gone” is not in the graph" in page_text(app)
    app.text_area[0].set_value("")
    press(app, "Use these equations")
    assert "held-out rows" in page_text(app)


def test_a_hidden_cause_is_explained():
    table, analysis = load_example("lawsuit")
    assert "hidden common cause" in page_text(open_page("what_if", table, replace(analysis, what_if=WhatIfQuestion())))


def test_bounds_stand_in_where_a_hidden_cause_rules_out_an_answer():
    assert "was necessary for that outcome" in page_text(open_page("what_if", example="lawsuit"))
    assert "was necessary" not in page_text(open_page("what_if", example="homework"))


def test_buttons_take_what_was_typed_without_enter():
    app = open_page("what_if", example="homework")
    labelled(app.number_input, "Row").set_value(17)
    press(app, "Pin")
    press(app, "Pin")
    assert [pin.row for pin in app.session_state["analysis"].what_if.pinned] == [16]

    app = open_page("what_if")
    press(app, "Use this model")
    labelled(app.text_input, "exam").set_value("3")
    labelled(app.text_input, "homework").set_value("4").run()
    assert app.session_state["analysis"].what_if.unit == {"encouragement": 0.5, "homework": "4", "exam": "3"}
    app.text_area[0].set_value("X = normal(0, 1)\nY = X + normal(0, 1)")
    labelled(app.number_input, "Rows to generate").set_value(50)
    press(app, "Generate a dataset")
    assert app.session_state["source"].frame.shape == (50, 2)


def test_a_filter_with_one_match_opens_that_row_and_names_it():
    table, graph = staff_table()
    app = open_page("what_if", table, Analysis(graph=graph, treatment="staff", outcome="salary"))
    app.session_state["way to a row"] = "Filter"
    labelled(app.run().multiselect, "Filter on").set_value(["name"]).run()
    labelled(app.text_input, "name").set_value("P277").run()
    assert "Row 278 (name P277)" in page_text(app)
    labelled(app.number_input, "Row").set_value(3).run()
    assert "Row 3 (name P2)" in page_text(app)


def test_a_threshold_is_typed_as_printed_and_can_be_emptied():
    app = open_page("what_if", example="homework")
    for typed, shown in ("−1", "above −1:"), ("1,000", "above 1000:"), ("much", "cannot end at"):
        assert shown in page_text(labelled(app.text_input, "Chance above").set_value(typed).run())
    labelled(app.text_input, "Chance above").set_value("").run()
    assert app.session_state["analysis"].what_if.thresholds == {}


def test_advice_shows_its_promised_chance_on_the_sliders():
    table, analysis = load_example("homework")
    app = open_page("what_if", table, replace(analysis, tabs={"what_if": "What would it take?"}))
    labelled(app.text_input, "Goal").set_value("> 2").run()
    (promised,) = re.findall(r"with a chance of (.*?%)", page_text(app))
    press(app, "Try it")
    assert f"above 2: {promised}" in page_text(app)


def test_the_download_of_all_rows_says_which_row_is_which(monkeypatch):
    table, graph = staff_table()
    downloads = {}
    monkeypatch.setattr(display, "download", lambda frame, key, *_: downloads.update({key: frame}))
    analysis = Analysis(graph=graph, outcome="salary", what_if=WhatIfQuestion(do={"hired": "2020-01-01"}))
    press(open_page("what_if", table, analysis), "all rows")
    rows = downloads["every row"]
    assert rows.iloc[4, :2].to_dict() == {"row number": 5, "name": "P4"}
    assert str(rows["hired (what if)"].iloc[4].date()) == "2020-01-01"
