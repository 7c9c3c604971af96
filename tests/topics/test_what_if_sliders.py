"""Previews against the answers that confirm them, and advice against the sliders that try it."""

import re
from dataclasses import replace

import numpy as np
import pytest

import engine
from engine.analysis import Analysis
from engine.model.dials import dial
from engine.model.evidence import own_spelling
from engine.topics.what_if.question import WhatIfQuestion
from engine.topics.what_if.sliders import controls, preview

from .test_what_if import Remembering, typed_study
from .what_if_tables import shop_table, staff_table

UNSURE = [("age", "ads"), ("ads", "spend"), ("ads", "visits")]


def study_of(table, graph, treatment, outcome):
    return Analysis(graph=graph, treatment=treatment, outcome=outcome).study(table, Remembering())


@pytest.fixture(scope="module")
def shop():
    return study_of(*shop_table(), "ads", "spend")


@pytest.fixture(scope="module")
def doubted_shop():
    table, graph = shop_table()
    return study_of(table, replace(graph, unsure=UNSURE), "ads", "spend")


@pytest.fixture(scope="module")
def staff():
    return study_of(*staff_table(), "hired", "salary")


def stops_of(study, question, name):
    unit = question.prepared_unit(study)
    return dial(unit.model, name, float(unit.noise.actual[name].mean())).stops


def assert_previews_agree(study, question, name):
    question = question.resolved(study)
    unit, outcome, stops = question.prepared_unit(study), question.outcome(study), stops_of(study, question, name)
    frames = preview(unit, question.changes, name, outcome, question.threshold(study))
    assert len(frames) == len(stops)
    for place in np.unique(np.linspace(0, len(stops) - 1, 6).astype(int)):
        moved = replace(question, do={name: own_spelling(unit.model.columns[name], stops[place]), **question.changes})
        frame, answer = frames[place], moved.pearl(study)
        assert (frame["sentence"], frame["cautions"]) == (answer.sentence, answer.cautions)
        assert frame["uncertainty"] in (answer.uncertainty, "Let go to see the interval.")
        assert frame["outcome"] == pytest.approx(answer.headline["counterfactual"], rel=1e-9)
        start = controls(unit, question.changes, question.response(study), None, outcome.name)
        for before, after in zip(
            start, controls(unit, moved.changes, moved.response(study), None, outcome.name), strict=True
        ):
            shown = frame["controls"].get(before["name"], before)
            assert (shown["note"], shown["follows"]) == (after["note"], pytest.approx(after["follows"]))
    return frames


@pytest.mark.parametrize(
    ("name", "others"), [("ads", {}), ("age", {"ads": 25.0}), ("plan", {"visits": 2.0, "age": 30.0})]
)
@pytest.mark.parametrize("study", ["shop", "doubted_shop"])
def test_a_preview_is_the_answer_that_confirms_it(study, name, others, request):
    question = WhatIfQuestion(row=1, do=others, thresholds={"spend": 100})
    frames = assert_previews_agree(request.getfixturevalue(study), question, name)
    assert (study, name) != ("doubted_shop", "ads") or "which columns came first" in frames[0]["sentence"]


def test_previews_of_a_chance_a_partly_known_unit_and_a_date(shop, staff):
    assert_previews_agree(study_of(*shop_table(), "ads", "churned"), WhatIfQuestion(row=2, do={}), "spend")
    assert_previews_agree(shop, WhatIfQuestion(unit={"age": 40, "spend": "> 100"}, do={}), "visits")
    assert_previews_agree(staff, WhatIfQuestion(do={"staff": 500.0}), "hired")


def test_a_stop_that_is_refused_has_no_preview():
    study = typed_study("x = uniform(1, 9); y = log(x - 0.99) + normal(0, 1)")
    question = WhatIfQuestion(unit={"x": 2, "y": 0}, do={}).resolved(study)
    frames = preview(question.prepared_unit(study), {}, "x", question.outcome(study), None)
    assert [frame is None for frame in frames] == (stops_of(study, question, "x") < 0.99).tolist()

    table, graph = shop_table()
    study = study_of(table, replace(graph, confounded=[("ads", "spend")]), "ads", "spend")
    question = WhatIfQuestion(row=0, do={}).resolved(study)
    assert not any(preview(question.prepared_unit(study), {}, "ads", question.outcome(study), None))


@pytest.mark.parametrize("row", range(3))
def test_advice_is_a_stop_of_the_slider_and_gives_the_promised_chance(shop, row):
    goal = round(shop.table.frame["spend"][row] + 20)
    question = WhatIfQuestion(row=row, goals={"spend": f"> {goal}"}, thresholds={"spend": goal}).resolved(shop)
    best = question.ways(shop).options[0]
    for name, value in best.do.items():
        assert value in stops_of(shop, question, name)
        assert f"to {value:g}" in question.what_it_takes(shop).sentence
    assert best.chance >= 0.8
    assert replace(question, do=best.do).pearl(shop).headline["chance above the threshold"] == pytest.approx(
        best.chance
    )


def test_advice_says_when_the_graphs_disagree(doubted_shop):
    goal = round(doubted_shop.table.frame["spend"][0] + 20)
    question = WhatIfQuestion(row=0, goals={"spend": f"> {goal}"}, changeable=("ads",)).resolved(doubted_shop)
    answer = question.what_it_takes(doubted_shop)
    assert answer.sentence.startswith("The data cannot tell") and answer.question
    assert question.ways(doubted_shop).options[0].checked.low == 0


def test_the_neighbours_change_spans_the_open_graphs(doubted_shop):
    answer = WhatIfQuestion(row=0, do={"ads": 35.0}).resolved(doubted_shop).lewis(doubted_shop)
    assert "anywhere from +0 to" in answer.uncertainty and "agrees" not in answer.uncertainty


def test_a_chance_has_the_uncertainty_of_the_fit_in_it(staff):
    response = WhatIfQuestion(row=0, do={"staff": 800.0}).resolved(staff).response(staff)
    low, high = response.model_interval
    chances = [response.chance_above(limit).value for limit in (low, response.after.mean(), high)]
    assert chances == pytest.approx([0.975, 0.5, 0.025])


def test_the_chance_that_a_count_is_above_its_own_value_is_not_smoothed():
    study = study_of(*shop_table(), "ads", "visits")
    question = WhatIfQuestion(row=0, do={"ads": study.table.frame["ads"][0] + 0.01}).resolved(study)
    assert question.response(study).chance_above(study.table.frame["visits"][0]).value < 0.02


def test_advice_for_whole_numbers_is_whole(staff):
    goal = f"> {staff.table.frame['salary'][0] + 1_234.5}"
    advice = WhatIfQuestion(row=0, goals={"salary": goal}, changeable=("staff",)).resolved(staff).ways(staff)
    assert advice.options[0].do["staff"] % 1 == 0
    model = engine.parse_model("n = choice([1, 2, 3, 4]); y = n + normal(0, 1)")
    assert engine.recourse(model, {"n": 1, "y": 0}, "y", "> 1.5", ["n"]).options[0].do == {"n": 3}


def test_a_goal_between_two_stops_gets_a_finer_value():
    model = engine.parse_model("x = normal(0, 1); y = x + normal(0, 1)")
    (option,) = engine.recourse(model, {"x": 0, "y": 0}, "y", "1.012 to 1.018", ["x"]).options
    assert option.do == {"x": 1.015}


def test_dates_are_shown_and_typed_as_dates(staff):
    question = WhatIfQuestion(unit={"hired": "2020-02-19", "staff": "1,000"}, do={"hired": "5 March 2016"})
    assert "Had hired been 2016-03-05 instead of 2020-02-19" in question.resolved(staff).pearl(staff).sentence
    unit = replace(question, unit={"hired": "2020-01-01 to 2020-12-31"}).resolved(staff).prepared_unit(staff)
    assert "is about 2020-0" in controls(unit, {}, None, "hired", "salary")[0]["note"]
    for unclear in "05/10/2022", "2022":
        with pytest.raises(engine.InputError, match="holds dates"):
            replace(question, unit={"hired": unclear}).resolved(staff).pearl(staff)

    study = study_of(*staff_table(), "hired", "left")
    question = WhatIfQuestion(row=0, extras=("recourse", "attribution", "imaging")).resolved(study)
    assert question.pearl(study).sentence.count(f"{study.table.frame['left'][0]:%Y-%m-%d}") == 1
    assert all(re.search(r"20\d\d-\d\d-\d\d", answer.sentence) for answer in question.answers(study))


def test_neighbours_are_named_and_one_is_not_compared(staff):
    question = WhatIfQuestion(row=0, do={"staff": 500.0}).resolved(staff)
    listed = question.lewis(staff).tables["The neighbours"]
    assert listed["name"].tolist() == [f"P{number - 1}" for number in listed["row number"]]
    alone = replace(question, neighbours=1).lewis(staff)
    assert alone.sentence.startswith("In the one closest row") and "no change to compare" in alone.uncertainty
    assert not re.search("∞|agree", " ".join([alone.uncertainty, *alone.cautions]))


def test_only_digits_that_the_draws_support_are_shown():
    equations = "x = bernoulli(0.5); y = bernoulli(0.7 if x else 0.2)"
    question = WhatIfQuestion(unit={"x": 1, "y": 1, "z": 0}, do={"x": 0})
    exact, drawn = (typed_study(text, outcome="y") for text in (equations, equations + "; z = normal()"))
    assert "exactly 2/7" in question.resolved(exact).pearl(exact).uncertainty
    assert "would have been about 30%" in question.resolved(drawn).pearl(drawn).sentence
