"""The three tabs of Intervene that ask why, and the questions behind them."""

from dataclasses import replace

import msgspec
import pytest

import engine
from engine.analysis import Analysis
from engine.estimation.events import Event
from engine.examples import load_example
from engine.table.table import as_table
from engine.topics.causation.question import CausationQuestion
from engine.topics.mediation.question import MediationQuestion
from engine.topics.paths.question import PathsQuestion
from tests.queries.test_mediation import HOMEWORK

from .app import open_page, page_text

TWO_STEPS = "X = normal(0, 1)\nW = 2*X + normal(0, 1)\nM = 3*W + normal(0, 1)\nY = X + 5*W + 4*M + normal(0, 1)"


def typed(tab, **questions):
    graph = engine.parse_model(TWO_STEPS).graph
    analysis = Analysis(equations=TWO_STEPS, graph=graph, treatment="X", outcome="Y", tabs={"intervene": tab})
    return open_page("intervene", None, replace(analysis, **questions))


def test_framing_opens_on_its_mediation_and_the_held_level_is_kept():
    app = open_page("intervene", example="framing")
    assert "through “anxiety”" in page_text(app)
    assert page_text(app).count("met ✓") == 4
    (level,) = [box for box in (*app.number_input, *app.selectbox) if box.key == "mediation.held.anxiety"]
    level.set_value(4).run()
    assert app.session_state["analysis"].mediation.held == {"anxiety": 4}
    assert "Everyone held at anxiety = 4" in app.dataframe[0].value["Meaning"].tolist()


def test_lawsuit_opens_on_certain_necessity_and_follows_the_counts():
    app = open_page("intervene", example="lawsuit")
    assert "in 100% of cases" in page_text(app)
    app.number_input(key="causation.trial.control_cases").set_value(15).run()
    assert "the data cannot tell" in page_text(app)
    app.number_input(key="causation.trial.control_cases").set_value(2000).run()
    assert "2,000 cases among only 1,000" in page_text(app)


def test_a_typed_model_withholds_natural_effects_and_names_the_witness():
    app = typed("Why (mediation)", mediation=MediationQuestion(1, 0, mediators=("M",)))
    assert "withheld, because “X” causes “W”" in page_text(app)
    assert "Interventional indirect (pure)" in app.dataframe[0].value["Effect"].tolist()
    app = typed("Paths", paths=PathsQuestion(1, 0))
    assert "by 34." in page_text(app)
    app.multiselect(key="paths.paths").set_value([tuple("XWMY")]).run()
    assert "by 24." in page_text(app)
    assert "“W” is a recanting witness" in page_text(app)


def test_the_compared_values_follow_from_tab_to_tab():
    app = typed("Effect")
    app.number_input(key="effect.treated.X").set_value(3).run()
    app.number_input(key="effect.control.X").set_value(1).run()
    app.session_state["analysis"] = replace(app.session_state["analysis"], tabs={"intervene": "Paths"})
    assert "to 3 rather than 1 raises the average of “Y” by 68" in page_text(app.run())
    app.number_input(key="paths.treated.X").set_value(2).run()
    analysis = app.session_state["analysis"]
    assert (analysis.effect.treated, analysis.paths.treated) == (2, 2)
    assert "mediation" not in analysis.asked()


def test_an_experiments_counts_follow_the_events():
    table, analysis = load_example("framing")
    study, question = analysis.study(table), CausationQuestion(evidence="both", covariates=("gender",))
    question = replace(question, **question.counted(study, table))
    for role, event in zip(("cause", "effect"), question.events(study), strict=True):
        other = question.with_event(study, role, replace(event, value="no"))
        assert other.trial != question.trial
        assert other == replace(other, **other.counted(study, table))
    assert question.with_event(study, "subgroup", Event("age", "at least", 45)).trial is None


def test_a_typed_model_gets_thresholds():
    assert "“X” is at least 0" in page_text(typed("Was it the cause?"))


def test_users_text_stays_text():
    names = {"t": "<b>t</b>", "m": "$m$ `x`", "y": "![y](url)"}
    graph = engine.Graph([(names[cause], names[effect]) for cause, effect in ("tm", "ty", "my")])
    analysis = Analysis(graph=graph, treatment=names["t"], outcome=names["y"], tabs={"intervene": "Paths"})
    app = open_page("intervene", as_table(HOMEWORK.rename(columns=names)), analysis)
    assert "&lt;b&gt;t&lt;/b&gt;" in page_text(app)
    assert all("<b>t" not in chart.proto.spec.replace("\\u003c", "<") for chart in app.get("plotly_chart"))


def test_an_unsure_edge_on_the_way_is_asked_about():
    table, analysis = load_example("framing")
    study = replace(analysis, graph=replace(analysis.graph, unsure=[("anxiety", "wrote to Congress")])).study(table)
    for answer in analysis.mediation.answers(study)[1], analysis.paths.along_chosen(study):
        assert "depending on which columns came first" in answer.sentence
        assert answer.question.pair == ("anxiety", "wrote to Congress")


def test_a_second_file_is_kept_as_counts_by_stratum():
    table, analysis = load_example("framing")
    study, question = analysis.study(table), CausationQuestion(evidence="both", covariates=("gender",))
    question = replace(question, **question.counted(study, table))
    assert (question.trial.treated, question.trial.control, len(question.trial_by_stratum)) == (68, 197, 2)
    assert msgspec.json.decode(msgspec.json.encode(question), type=CausationQuestion) == question
    assert "within groups of “gender”" in " ".join(question.answers(study)[0].method)
    with pytest.raises(engine.InputError, match="cannot be split"):
        replace(question, covariates=("age",)).answers(study)


@pytest.mark.parametrize(
    ("example", "question", "figure"),
    [
        ("framing", MediationQuestion(held={"anxiety": 5}), "Controlled direct"),
        ("framing", PathsQuestion(choose_by="edges"), "Along the chosen paths"),
        ("framing", CausationQuestion(subgroup=Event("age", "at least", 45)), "Both (PNS), upper"),
        ("lawsuit", None, "Sufficient (PS), upper"),
    ],
)
def test_scripts_print_the_figures_of_the_page(example, question, figure, capsys):
    table, analysis = load_example(example)
    study, question = analysis.study(table), question or analysis.causation
    exec(
        "\n".join(question.script(study)), {"engine": engine, "table": table, "graph": study.graph, "seed": study.seed}
    )
    (shown,) = [answer.headline[figure] for answer in question.answers(study) if figure in answer.headline]
    assert repr(shown) in capsys.readouterr().out
