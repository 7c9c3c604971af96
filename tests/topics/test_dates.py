"""A column of dates is counted in days inside, and no sentence or table may show that count."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import engine
from engine.topics.causation.question import CausationQuestion
from engine.topics.common.study import Study
from engine.topics.effect.question import EffectQuestion
from engine.topics.mediation.question import MediationQuestion
from engine.topics.paths.question import PathsQuestion

DATE = r"201\d-\d\d-\d\d"


@pytest.fixture(scope="module")
def study():
    random = np.random.default_rng(0)
    hired = random.integers(0, 2000, 400)
    promoted = hired + random.integers(0, 900, 400)
    dates = {"hired": hired, "promoted": promoted}
    frame = pd.DataFrame(
        {name: pd.Timestamp("2010-01-01") + pd.to_timedelta(days, "D") for name, days in dates.items()}
    )
    frame["pay"] = (hired + promoted) / 1000 + random.normal(size=400)
    graph = engine.Graph([("hired", "promoted"), ("promoted", "pay"), ("hired", "pay")])
    return Study(
        engine.prepare(frame, engine.Preparation(roles=engine.Roles())), graph, treatment="hired", outcome="pay"
    )


@pytest.mark.parametrize("question", [MediationQuestion(), PathsQuestion()])
def test_the_values_compared_are_dates(study, question):
    assert any(re.search(f"to {DATE} rather than {DATE}", answer.sentence) for answer in question.answers(study))


def test_a_mediator_is_held_at_a_date(study):
    meanings = MediationQuestion().answers(study)[1].tables["Direct and indirect effects"]["Meaning"]
    assert meanings.str.fullmatch(f"Everyone held at promoted = {DATE}").any()


@pytest.mark.parametrize("focus", [("hired", "pay"), ("hired", "promoted")])
def test_a_threshold_is_a_date(study, focus):
    sentence = CausationQuestion().answers(replace(study, outcome=focus[1]))[0].sentence
    assert len(set(re.findall(f"“(\\w+)” is at least {DATE}", sentence))) == 2 - ("pay" in focus)


def test_the_dose_response_runs_over_dates(study):
    answer = EffectQuestion().resolved(study).inquiry(study).dose()
    assert len(re.findall(rf"\(at {DATE}\)", answer.sentence)) == 2
    assert answer.tables["The curve in figures"]["Set to"].str.match(DATE).all()


def test_an_outcome_that_is_a_date_moves_by_days(study):
    asked = replace(study, outcome="promoted")
    sentence = EffectQuestion().resolved(asked).inquiry(asked).effect().sentence
    assert re.search(rf"by [\d,]+ days on average: {DATE} instead of {DATE}", sentence)


def test_a_date_beyond_the_data_is_refused_in_dates(study):
    with pytest.raises(engine.InputError, match=f"^2040-01-01 is outside .*{DATE} to {DATE}"):
        engine.effect(study.table, study.graph, "hired", "pay", "2040-01-01", "2012-01-01")
