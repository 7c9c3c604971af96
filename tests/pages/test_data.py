import html
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from engine.analysis import Analysis
from engine.examples import load_example
from engine.graph.dag import Graph
from engine.graph.knowledge import Knowledge
from engine.table.conditions import Condition
from engine.table.derived import Cut
from engine.table.preparation import Preparation, prepare
from engine.table.reading import read_table
from engine.table.roles import Roles
from engine.topics.what_if.question import Scenario, WhatIfQuestion
from tests.table.samples import as_csv, mixed, subjects

from .app import open_page, page_text

TABS = ["Columns", "Rows", "Dependence", "Seeing", "Prepare"]
TABLE = read_table(as_csv(mixed().assign(code=[-999, -999, *range(38)], key=[f"k{row}" for row in range(40)])).encode())
GRAPH = Graph([("age", "income")])


def on_tab(tab, table=TABLE, **fields):
    return open_page(
        "data", table, Analysis("visits.csv", table.fingerprint, graph=GRAPH, tabs={"data": tab}, **fields)
    )


def widget(elements, label):
    return next(element for element in elements if label in element.label)


def press(app, label):
    widget(app.button, label).click().run()
    assert not app.exception


def words(app):
    return html.unescape(page_text(app))


def analysis(app):
    return app.session_state["analysis"]


def paste(app, cells):
    app.text_area[0].set_value(cells)
    press(app, "Read these cells")


def test_pasted_cells_load_and_a_refusal_keeps_them():
    app = open_page("data")
    assert "Does quitting smoking add weight?" in words(app)
    paste(app, as_csv(mixed(), sep="\t"))
    assert "Pasted cells: 40 rows and 7 columns." in words(app)
    paste(app, "a\tb\n1\t2\n3\t4\n5\t6")
    assert "only 3 rows" in words(app) and "40 rows and 7 columns" in words(app)


def test_two_files_with_the_same_cells_each_get_their_own_notes():
    app = open_page("data")
    paste(app, "Visits in 2023\n" + as_csv(mixed()))
    first = analysis(app).fingerprint
    assert "line 1 above the data" in words(app)
    paste(app, as_csv(mixed(), sep=";", decimal=","))
    assert analysis(app).fingerprint == first
    assert "commas are decimal marks" in words(app) and "above the data" not in words(app)


def test_the_user_drops_first_and_last_lines():
    app = open_page("data")
    paste(app, as_csv(mixed()))
    widget(app.number_input, "under the names").set_value(1)
    widget(app.number_input, "at the end").set_value(2)
    press(app, "Read again")
    assert "37 rows" in words(app) and "lines 40 and 41 at the end, as you chose" in words(app)


def test_an_ambiguous_file_asks_and_is_read_again_without_losing_the_graph():
    app = open_page("data")
    paste(app, "x;y\n1,234;1\n2,500;5\n3,125;2\n4,750;9\n")
    assert "is ambiguous" in words(app)
    app.session_state["analysis"] = replace(analysis(app), graph=Graph([("x", "y")]))
    press(app, "Point: 1,234.5")
    assert app.session_state["source"].frame["x"].tolist() == [1234, 2500, 3125, 4750]
    assert "is ambiguous" not in words(app) and analysis(app).graph.edges == (("x", "y"),)


def test_a_what_if_stays_with_its_person_when_the_file_is_read_another_way():
    def read_again(elements, label, value):
        widget(getattr(app, elements), label).set_value(value)
        press(app, "Read again")
        return analysis(app).what_if

    app = open_page("data")
    paste(app, "x;y\n1,234;1\n2,500;5\n3,125;2\n4,750;9\n5,500;4\n6,250;7\n7,125;3\n8,500;8\n")
    asked = WhatIfQuestion(row=2, do={"x": 4.0}, pinned=(Scenario(5, None, {"x": 1.0}),))
    app.session_state["analysis"] = replace(analysis(app), graph=Graph([("x", "y")]), what_if=asked)
    assert read_again("selectbox", "Decimal mark", ".") == asked
    moved = read_again("number_input", "under the names", 1)
    assert (moved.row, moved.do, moved.pinned[0].row) == (1, {"x": 4.0}, 4)
    gone = read_again("number_input", "under the names", 3)
    assert (gone.row, gone.do, gone.pinned[0].row) == (None, None, 2)


def test_an_example_shows_its_source_and_a_default_question():
    table, opened = load_example("nhefs")
    app = open_page("data", table, replace(opened, page="data", tabs={"data": "Seeing"}))
    crude = table.frame.groupby("quit smoking")["weight gain (kg)"].mean()["yes"]
    assert f"Where quit smoking is yes, weight gain (kg) averages {crude:.2f}" in words(app)
    assert "seeing, not doing" in words(app) and "Licence: MIT" in words(app)


def test_one_click_marks_a_missing_value_code():
    app = on_tab("Prepare")
    press(app, "Treat -999 as missing")
    assert analysis(app).preparation.missing_codes == {"code": (-999,)}
    assert "likely a code" not in words(app)
    press(app, "Undo")
    assert "likely a code" in words(app)


def test_picking_columns_leaves_out_the_rest_brings_back_an_identifier_and_keeps_the_graph():
    app = on_tab("Columns")
    widget(app.multiselect, "Use only").set_value(["age", "key"]).run()
    study = analysis(app).study(TABLE)
    assert study.table.variables == ("age", "key") and study.graph == GRAPH
    assert "“key” is an identifier, so it is set aside" not in words(app)


def test_steps_are_recorded_and_impossible_ones_change_nothing():
    app = on_tab("Prepare")
    widget(app.selectbox, "Column of numbers").select("change").run()
    press(app, "log(change)")
    assert "Nothing was changed" in words(app) and not analysis(app).preparation.logs
    for name in ("visit date", "age", "city"):
        widget(app.selectbox, "Filter by").select(name).run()
    press(app, "Keep these")
    widget(app.multiselect, "Columns to lag").set_value(["income"])
    press(app, "Add the lags")
    assert str(*analysis(app).preparation.filters) == "city is Zürich"
    assert analysis(app).knowledge.tiers == (("income (lag 1)",), ("income",)) and analysis(app).graph == GRAPH
    app.session_state["analysis"] = replace(analysis(app), graph=Graph([("income (lag 1)", "income")]))
    app.button(key="undo.1").click().run()
    assert "“income (lag 1)” is in your graph" in words(app)


@pytest.mark.parametrize("tab", TABS)
def test_each_tab_takes_odd_columns_and_shows_names_as_text(tab):
    random = np.random.default_rng(0)
    columns = {
        "<b>x</b>": random.normal(size=20),
        "empty": np.nan,
        "![](y)": ["<i>", "b"] * 10,
        "huge": 1e60 * random.random(20),
    }
    table = read_table(as_csv(pd.DataFrame(columns).assign(copy=columns["<b>x</b>"])).encode())
    text = page_text(on_tab(tab, table))
    assert "20 rows and 5 columns" in text and "<b>" not in text and "<i>" not in text and "ew-error" not in text


def type_and_press(app, box, value, button):
    """The value and the click arrive in one run, as when Enter is not pressed."""
    widget(app.number_input, box).set_value(value)
    press(app, button)


def test_a_button_applies_what_was_just_typed():
    app = on_tab("Prepare")
    widget(app.selectbox, "Filter by").select("age")
    widget(app.selectbox, "Column of numbers").select("age").run()
    widget(app.number_input, "at most").set_value(70)
    type_and_press(app, "at least", 30, "Keep these")
    type_and_press(app, "Threshold", 35, "≥")
    press(app, "Mark it as missing")
    assert "First type the number" in words(app)
    type_and_press(app, "means “missing”", 31, "Mark it as missing")
    made = analysis(app).preparation
    assert made.filters == (Condition("age", low=30, high=70),)
    assert (made.cuts, made.missing_codes) == ((Cut("age", 35),), {"age": (31,)})


def test_a_second_filter_counts_the_rows_that_will_be_left():
    app = on_tab("Prepare", preparation=Preparation(filters=(Condition("city", ("Zürich",)),)))
    widget(app.selectbox, "Filter by").select("age").run()
    widget(app.number_input, "at least").set_value(25).run()
    left = len(TABLE.frame.query("city == 'Zürich' and age >= 25"))
    assert left < len(TABLE.frame.query("age >= 25"))
    press(app, f"Keep these {left} rows")
    assert len(analysis(app).study(TABLE).table.frame) == left


def test_a_what_if_stays_with_its_person_when_filters_change():
    older = Preparation(filters=(Condition("age", low=40),))
    rows = prepare(TABLE, older).frame
    youngest, oldest = int(rows["age"].argmin()), int(rows["age"].argmax())
    question = WhatIfQuestion(row=youngest, do={"age": 50}, pinned=(Scenario(youngest), Scenario(oldest)))
    app = on_tab("Prepare", preparation=older, what_if=question)
    press(app, "Undo")
    first, last = rows.index[[youngest, oldest]]
    assert (first, last) != (youngest, oldest)
    assert analysis(app).what_if == replace(question, row=first, pinned=(Scenario(first), Scenario(last)))

    widget(app.selectbox, "Filter by").select("age").run()
    type_and_press(app, "at least", rows["age"].min() + 1, "Keep these")
    moved = analysis(app).what_if
    assert (moved.row, moved.do) == (None, None)
    assert moved.pinned[0].unit == rows.loc[first, ["age", "income"]].to_dict()
    assert analysis(app).study(TABLE).table.frame.index[moved.pinned[1].row] == last


def test_a_log_is_offered_to_the_graph_and_undoing_it_puts_the_original_back():
    app = on_tab("Prepare", treatment="age", outcome="income", knowledge=Knowledge(no_effect=["income"]))
    before = analysis(app)
    widget(app.selectbox, "Column of numbers").select("income").run()
    press(app, "log(income)")
    offer = "Your graph still uses “income”"
    assert offer in words(app) and offer in words(open_page("graph", TABLE, analysis(app)))
    press(app, "in the graph")
    after = analysis(app)
    assert after.graph == Graph([("age", "log(income)")]) and offer not in words(app)
    assert (after.outcome, after.knowledge.no_effect) == ("log(income)", ("log(income)",))
    press(app, "Undo")
    assert analysis(app) == before


def test_a_change_of_kind_or_order_can_be_undone():
    app = on_tab("Prepare", preparation=Preparation(kinds={"city": "ordinal"}, orders={"city": ("Zürich",)}))
    assert "The kind of “city” is changed to ordinal" in words(app)
    press(app, "Undo")
    assert analysis(app).study(TABLE).table.kinds["city"] == TABLE.kinds["city"]
    press(app, "Undo")
    assert analysis(app).preparation == Preparation()


def test_one_click_changes_the_roles_and_a_weight_is_only_offered():
    app = on_tab("Prepare", read_table(as_csv(subjects(0).assign(finalwgt=np.arange(400) + 0.5)).encode()))
    assert "same “subject_id” belong together (80 groups)" in words(app) and "may be a sampling weight" in words(app)
    press(app, "Use as the weight")
    assert analysis(app).preparation.roles == Roles("subject_id", weight="finalwgt")
    press(app, "They are independent")
    assert "taken to be independent" in words(app) and "80 groups by “subject_id”" in words(app)
    press(app, "Use as the unit")
    widget(app.multiselect, "Unit").set_value([]).run()
    assert analysis(app).preparation.roles == Roles(weight="finalwgt")
    press(app, "Undo")
    assert analysis(app).preparation.roles is None


def test_copies_can_be_brought_back_and_a_wild_cell_taken_out():
    frame = subjects(0)[["x", "y"]]
    app = on_tab("Prepare", read_table(as_csv(pd.concat([frame.mask(frame == frame.x[7], 54321)] * 2)).encode()))
    assert "400 of the 800 rows are kept" in words(app) and "In “x”, 54321 lies far" in words(app)
    press(app, "Treat as missing")
    press(app, "Count every row")
    assert "800 rows and" in words(app) and "lies far" not in words(app)


@pytest.mark.parametrize("page", ["intervene", "direction", "what_if"])
@pytest.mark.parametrize("choice", ["Treat -200 as missing", "-200 is a real value"])
def test_an_impossible_code_is_settled_where_the_question_is_asked(page, choice):
    frame = subjects(0)[["x", "y"]].abs()
    table = read_table(as_csv(frame.assign(y=frame.y.mask(frame.index < 9, -200))).encode())
    app = open_page(page, table, Analysis("coded.csv", table.fingerprint, graph=Graph([("x", "y")])))
    assert "no answer until you say what -200 in “y” means" in words(app) and "ew-sentence" not in page_text(app)
    press(app, choice)
    assert "no answer until" not in words(app) and "likely a code" not in words(app)
