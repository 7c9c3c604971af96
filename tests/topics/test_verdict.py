import html
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import engine
from engine.analysis import Analysis
from engine.export.findings import findings
from engine.export.report import report
from engine.export.snapshot import Snapshot
from engine.table.table import as_table
from engine.topics.common.checklist import VERDICTS
from engine.topics.effect.question import EffectQuestion
from engine.topics.effect.verdict import verdict_answer
from tests.topics.test_effect import CASES, study

TRIAL = engine.Graph([("t", "y"), ("z", "y")])


def world(choosing=0.0, effect=2.0, rows=1000):
    rng = np.random.default_rng(0)
    z = rng.normal(size=rows)
    t = 1 * (choosing * z + rng.logistic(size=rows) > 0)
    return pd.DataFrame({"z": z, "t": t, "y": effect * t + z + rng.normal(size=rows)})


def grades(asked, thorough=False):
    verdict = verdict_answer(EffectQuestion().inquiry(asked), thorough)
    return {check.title: check.grade for check in verdict.checks}


@pytest.mark.parametrize("case", [case for case in CASES if case != "typed"])
def test_every_route_has_a_verdict_no_kinder_than_its_worst_check_or_its_cautions(case):
    asked, question = CASES[case]
    inquiry = question.inquiry(asked)
    verdict = verdict_answer(inquiry, thorough=True)
    given = {check.grade for check in verdict.checks}
    assert verdict.sentence == next(VERDICTS[grade] for grade in VERDICTS if grade in given)
    assert given != {"passed"}, "nobody said that the treatment was random"
    assert not inquiry.estimate().cautions or given & {"caution", "failed"}


def test_only_an_experiment_passes_outright():
    assert set(grades(study(world(), TRIAL, assigned={"t": "random"}), True).values()) == {"passed"}
    assert grades(study(world(0.5)))["Hidden confounders"] == "assumed"
    assert grades(study(world(0.5), assigned={"t": "random"}))["Hidden confounders"] == "assumed"


@pytest.mark.parametrize(
    ("asked", "title", "grade"),
    [
        (study(world(1), TRIAL, assigned={"t": "random"}), "Random assignment", "failed"),
        (study(world(30)), "Overlap", "failed"),
        (study(world(1, effect=0.3)), "Hidden confounders", "caution"),
        (study(world(), engine.Graph([("t", "y")])), "Hidden confounders", "caution"),
        (study(world(effect=0)), "Precision", "caution"),
        (study(world().assign(y=lambda rows: rows.y.mask(rows.index % 4 == 0))), "Missing values", "caution"),
        (study(world(1), TRIAL), "Fit of the graph", "caution"),
        (study(world(1), engine.Graph([*TRIAL.edges, ("t", "z")], unsure=[("t", "z")])), "The graph", "caution"),
        (study(world(), engine.Graph([("z", "y")], nodes=["t"])), "The graph", "failed"),
        (CASES["useless instrument"][0], "Precision", "failed"),
    ],
)
def test_each_weakness_is_named(asked, title, grade):
    assert grades(asked, thorough=True)[title] == grade


def test_the_report_opens_with_the_question_the_answer_and_the_verdict():
    analysis = Analysis(graph=TRIAL, treatment="t", outcome="y", assigned={"t": "random"}, visited=("data", "effect"))
    snapshot = Snapshot(replace(analysis, name="trial.csv"), as_table(world()))
    header = re.search("<header>.*</header>", report(snapshot, findings(snapshot)).split("<body>")[1], re.S)[0]
    lines = [line.strip() for line in html.unescape(re.sub("<.*?>", "", header)).splitlines() if line.strip()]
    assert lines[1] == "What does t do to y?"
    assert lines[2].startswith("Setting t to 1 rather than 0 raises y by")
    assert lines[3].startswith("95% interval:")
    assert lines[4] == VERDICTS["passed"]


def test_rows_without_an_absorbed_factor_count_as_lost():
    frame = world().assign(store=[f"S{row % 101}" if row % 4 else None for row in range(1000)])
    graph = engine.Graph([("t", "y"), ("store", "t"), ("store", "y")])
    assert grades(study(frame, graph))["Missing values"] == "caution"
