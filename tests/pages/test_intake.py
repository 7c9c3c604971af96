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
    assert "This may not be a fair comparison." in page_text(app)
    assert "was assigned at random, yet it goes with age" in page_text(app)


def test_a_likely_sampling_weight_is_offered_with_the_form():
    app = open_page("intervene", as_table(programme().assign(finalwgt=lambda rows: 50 + rows.skill**2)), UPLOAD)
    press(app, "Use as the weight")
    press(app, "Get the answer")
    assert "Each row counts as much as its “finalwgt” says." in page_text(app)


def test_odd_names_stay_text_in_the_form():
    frame = programme().rename(columns={"skill": "<b>x</b>", "hours": "![](h)"})
    app = open_page("intervene", as_table(frame), UPLOAD)
    assert "&lt;b&gt;x&lt;/b&gt; and ![](h)" in page_text(app)
