from dataclasses import replace

import msgspec
import numpy as np
import pytest

import engine
from benchmarks.effect_simulations import confounded_graph
from engine.analysis import Analysis
from engine.table.table import as_table
from engine.topics.effect.question import AlsoSet, EffectQuestion
from tests.queries.effects.test_adjustment import varying
from tests.queries.effects.test_hidden_causes import INSTRUMENT, instrumented
from tests.queries.effects.test_textbook import FRONT_DOOR, NAPKIN, napkin, simpson, tar

EVERYTHING = ("dose", "variation", "trust", "reruns")
EQUATIONS = "z = normal(0, 1)\nt = z + normal(0, 1)\ny = 2*t + z + normal(0, 1)"


def study(frame, graph=None, **fields):
    analysis = Analysis(graph=graph or confounded_graph(frame), treatment="t", outcome="y", **fields)
    return analysis.study(None if frame is None else as_table(frame))


CASES = {
    "arms": (study(varying(400)), EffectQuestion(among="treated")),
    "trimmed": (study(varying(400)), EffectQuestion(among="overlap")),
    "chance": (study(simpson()), EffectQuestion()),
    "added": (study(instrumented(1, rows=400)), EffectQuestion(change="add", by=0.5)),
    "together": (study(instrumented(1, rows=400)), EffectQuestion(also_set=(AlsoSet("z"),))),
    "category": (study(varying(400).assign(y=np.resize(["a", "b", "c"], 400))), EffectQuestion(event="b")),
    "front door": (study(tar(), FRONT_DOOR), EffectQuestion()),
    "formula": (study(napkin(), NAPKIN), EffectQuestion()),
    "instrument": (study(instrumented(1), INSTRUMENT), EffectQuestion(change="scale")),
    "useless instrument": (study(instrumented(0), INSTRUMENT), EffectQuestion()),
    "no path": (study(varying(400), engine.Graph([("y", "t")])), EffectQuestion()),
    "typed": (study(None, engine.parse_model(EQUATIONS).graph, equations=EQUATIONS), EffectQuestion(treated=30)),
}


@pytest.mark.parametrize("case", CASES)
def test_the_script_prints_the_reports_number(case):
    asked, question = CASES[case]
    answers = replace(question, extras=EVERYTHING).answers(asked)
    names = {"engine": engine, "table": asked.loaded, "graph": asked.graph, "equations": asked.equations, "seed": 0}
    exec("\n".join(question.script(asked)), names)
    assert names["effect"].value == answers[0].headline["effect"]
    assert len({answer.title for answer in answers}) == len(answers) > 1
    resolved = question.resolved(asked)
    assert msgspec.json.decode(msgspec.json.encode(resolved), type=EffectQuestion) == resolved


@pytest.mark.parametrize("case", ["arms", "added", "instrument"])
def test_the_script_prints_every_figure_in_the_reports_tables(case, capsys):
    asked, question = CASES[case]
    question = replace(question, extras=EVERYTHING)
    exec("\n".join(question.script(asked)), {"engine": engine, "table": asked.loaded, "graph": asked.graph, "seed": 0})
    printed, answers = capsys.readouterr().out, question.answers(asked)
    tables = [table.select_dtypes(float) for answer in answers for table in answer.tables.values()]
    figures = [value for table in tables for value in table.to_numpy().ravel().tolist()]
    figures += [value for answer in answers for value in answer.headline.values() if isinstance(value, float)]
    assert len(figures) > 15
    assert [value for value in figures if repr(float(value)).removesuffix(".0") not in printed] == []


def test_choices_that_no_longer_fit_are_replaced():
    stale = EffectQuestion("add", "high", 7, method="instrument", cluster="gone", also_set=(AlsoSet("gone"),))
    question = stale.resolved(study(varying(100)))
    assert (question.change, question.treated, question.control) == ("set", 1, 0)
    assert (question.method, question.cluster, question.also_set) == ("adjustment", None, ())


def test_rows_are_counted_by_arm():
    frame = varying(400)
    lost = (frame.t == 1) & (frame.index < 100)
    rows = EffectQuestion().inquiry(study(frame.assign(y=frame.y.mask(lost)))).effect().rows_used
    assert f"{frame.t.sum() - lost.sum()} with t = 1" in rows
    assert f"missing in {lost.sum()} more rows" in rows


def test_poor_overlap_changes_the_headline_and_trimming_names_who_remains():
    asked = study(varying(1500).query("z > -0.3 or t == 0"))
    assert "no firm answer" in EffectQuestion().inquiry(asked).effect().sentence
    trimmed = EffectQuestion(among="overlap").inquiry(asked).effect()
    assert "could well have had either" in trimmed.sentence
    assert "On average: z" in trimmed.cautions[-1]


def test_an_unsure_edge_shows_the_estimate_both_ways():
    graph = replace(confounded_graph(simpson()), unsure=[("sex", "t")])
    inquiry = EffectQuestion().inquiry(study(simpson(), graph))
    assert inquiry.effect().question.text == "Which was fixed first: sex or t?"
    assert "from −4.57 percentage points to 5.37 percentage points" in inquiry.trust()[0].sentence
