import re
from dataclasses import dataclass, field, replace
from functools import partial

import msgspec
import numpy as np
import pandas as pd
import pytest

import engine
from engine.analysis import Analysis
from engine.examples import load_example
from engine.table.table import as_table
from engine.topics.common.study import Runner
from engine.topics.what_if.defaults import STARTER, STARTER_UNIT
from engine.topics.what_if.question import Scenario, WhatIfQuestion
from pages.common.results import Results

EVERYTHING = WhatIfQuestion(
    pinned=(Scenario(row=3), Scenario(row=10**9)), extras=("imaging", "recourse", "attribution", "mechanism")
)


@dataclass(frozen=True)
class Remembering(Runner):
    results: Results = field(default_factory=Results)

    def __call__(self, function, /, *args, **kwargs):
        return self.results.of(partial(function, *args, **kwargs))

    def long(self, label, function, /, *args, **kwargs):
        return self(function, *args, **kwargs)


def typed_study(equations, **choices):
    return Analysis(graph=engine.parse_model(equations).graph, equations=equations, **choices).study(
        None, Remembering()
    )


@pytest.mark.parametrize("example", ["nhefs", "homework", "greenhouse", "altitude", "framing"])
def test_an_example_opens_on_a_change_that_does_something(example):
    table, analysis = load_example(example)
    study = analysis.study(table, Remembering())
    answer = analysis.what_if.resolved(study).pearl(study)
    assert answer.sentence.startswith(f"Had {study.treatment} been")
    assert abs(answer.headline["change"]) > 0.05 * np.nanstd(table.column(study.outcome).values)
    assert answer.cautions == ()


def test_the_starter_is_joe():
    study = typed_study(STARTER)
    answer = WhatIfQuestion(unit=STARTER_UNIT).resolved(study).pearl(study)
    assert answer.sentence == "Had homework been 2 instead of 1, exam would have been 1.9 instead of 1.5 (+0.4)."
    assert answer.drawings[0].node_notes == {"encouragement": "0.5", "homework": "1 → 2", "exam": "1.5 → 1.9"}


def test_a_threshold_gives_a_chance():
    study = typed_study("X = normal(0, 1); Y = X + normal(0, 1)")
    answer = WhatIfQuestion(unit={}, do={"X": 1}, thresholds={"Y": 1}).resolved(study).pearl(study)
    assert "above 1: 50%" in answer.uncertainty


def test_choices_that_no_longer_fit_are_dropped():
    study = typed_study("B = bernoulli(0.5); Twice = 2*B; Y = Twice + normal(0, 1)")
    stale = WhatIfQuestion(unit={"gone": 1}, do={"gone": 1, "B": 7, "Y": 0}, curve="gone", changeable=("Y",))
    question = stale.resolved(study)
    assert (set(question.unit), question.do, question.changeable) == ({"B", "Y"}, {}, ())
    assert question.pearl(study).sentence.startswith("With nothing changed")


@pytest.fixture(scope="module")
def awkward():
    model = engine.parse_model("""
        `<b>x</b>` = normal(0, 1)
        `a->b` = choice(["<i>", "$1", "=1+1"])
        `0` = poisson(exp(`<b>x</b>` / 2))
        `it's` = "<i>" if `0` + normal(0, 1) > 2 else `a->b`
        similarity = `0` + (`it's` == "$1") + normal(0, 1)
    """)
    frame = engine.counterfactual(model, draws=300).draws
    return as_table(frame.mask(np.random.default_rng(0).uniform(size=frame.shape) < 0.03)), model.graph


@pytest.mark.parametrize(("treatment", "outcome"), [("<b>x</b>", "similarity"), ("a->b", "it's"), ("<b>x</b>", "0")])
def test_every_answer_and_the_script_with_awkward_names(awkward, treatment, outcome, capsys):
    table, graph = awkward
    study = Analysis(graph=graph, treatment=treatment, outcome=outcome).study(table, Remembering())
    question = EVERYTHING.resolved(study)
    assert msgspec.json.decode(msgspec.json.encode(question), type=WhatIfQuestion) == question
    answers = {answer.title: answer for answer in question.answers(study)}
    assert len(answers) == 7
    assert "no longer in the table" in answers["Pinned scenarios"].cautions[0]
    for figure in (figure for answer in answers.values() for figure in answer.charts):
        assert "<b>" not in str(figure.to_dict()) and "<i>" not in str(figure.to_dict())

    exec("\n".join(question.script(study)), {"engine": engine, "table": table, "graph": graph, "seed": study.seed})
    printed = dict(line.split(": ", 1) for line in capsys.readouterr().out.splitlines())
    assert float(printed["What if"]) == pytest.approx(answers["What if"].headline["counterfactual"])
    assert float(printed["Closest worlds"]) == answers["Closest worlds"].headline["closest worlds' mean"]
    assert float(printed["Imaging"]) == answers["Imaging"].headline["imaging mean"]


def test_the_methods_are_said_to_disagree_when_a_typed_equation_is_wrong():
    x, noise = np.random.default_rng(0).normal(size=(2, 1_000))
    table, analysis = as_table(pd.DataFrame({"x": x, "y": 2 * x + noise})), Analysis(graph=engine.Graph([("x", "y")]))
    question = WhatIfQuestion(unit={"x": 0, "y": 3}, do={"x": 1})
    for equations, disagree in (("", False), ("y = -x + normal(0, 1)", True)):
        study = replace(analysis, equations=equations).study(table, Remembering())
        assert ("disagree" in " ".join(question.resolved(study).lewis(study).cautions)) == disagree


def test_a_known_level_does_not_make_the_methods_disagree():
    truth = engine.parse_model("t = bernoulli(0.5); y = bernoulli(0.4 - 0.3*t)")
    study = Analysis(graph=truth.graph).study(as_table(engine.counterfactual(truth).draws), Remembering())
    question = WhatIfQuestion(unit={"t": 0, "y": 1}, do={"t": 1}).resolved(study)
    assert question.pearl(study).headline["change"] == pytest.approx(-0.75, abs=0.05)
    assert "agrees with it" in question.lewis(study).uncertainty


@pytest.mark.parametrize(
    ("example", "unit"), [("homework", None), ("homework", {"homework": 1.0, "exam": "> 1"}), ("framing", None)]
)
def test_the_script_prints_every_number_of_the_answers(example, unit, capsys):
    table, analysis = load_example(example)
    study = analysis.study(table, Remembering())
    pins = Scenario(row=3, do=analysis.what_if.resolved(study).do), Scenario(row=10**9)
    question = replace(EVERYTHING, unit=unit, pinned=pins, thresholds={study.outcome: 2.0}).resolved(study)
    names = {"engine": engine, "table": study.table, "graph": study.graph, "seed": study.seed}
    exec("\n".join(question.script(study)), names)
    printed = np.abs(np.array(re.findall(r"-?\d+\.?\d*(?:e-?\d+)?", capsys.readouterr().out), float))
    answers = question.answers(study)
    assert len(answers) == 7
    for answer in answers:
        tabled = answer.tables.get("Scenarios", pd.DataFrame()).select_dtypes("floating").to_numpy().ravel()
        for exact in (*answer.headline.values(), *tabled):
            assert np.isclose(printed, abs(exact)).any(), (answer.title, exact)
        for decimals in re.findall(r"(?<!up to )(?<!< )\b\d+\.\d+", f"{answer.sentence} {answer.uncertainty}"):
            distance = np.abs(np.append(printed, 100 * printed) - float(decimals)).min()
            assert distance <= 0.51 * 10.0 ** -len(decimals.partition(".")[2]), (answer.title, decimals)
