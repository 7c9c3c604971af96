import engine
from engine.analysis import Analysis
from engine.table.table import as_table
from tests.topics.test_intake import programme

from .app import open_page, page_text
from .test_graph import press

UPLOAD = Analysis(guesses=False, page="intervene")


def test_a_column_moves_between_before_and_after():
    app = open_page("intervene", as_table(programme()), UPLOAD)
    app.multiselect("intake.after").set_value(["age", "hours"]).run()
    assert app.multiselect("intake.before").value == []
    press(app, "These were all fixed beforehand")
    graph = press(app, "Get the answer").graph
    assert graph.as_given() == engine.Graph([("skill", "treat"), ("skill", "outcome"), ("treat", "outcome")])
    assert not graph.has_doubt


def test_a_claim_of_randomness_that_the_data_dispute_is_shown_above_the_answer():
    app = open_page("intervene", as_table(programme(1)), UPLOAD)
    app.radio("intake.assignment").set_value("random").run()
    assert "does not look random" in page_text(app)
    press(app, "Get the answer")
    folded = "".join(element.proto.body for element in app.expander[0].get("html"))
    assert page_text(app).count("does not look random") == folded.count("does not look random") + 1


def test_odd_names_stay_text_in_the_form():
    frame = programme().rename(columns={"skill": "<b>x</b>", "hours": "![](h)"})
    app = open_page("intervene", as_table(frame), UPLOAD)
    assert "&lt;b&gt;x&lt;/b&gt; and ![](h)" in page_text(app)
