from dataclasses import replace

import msgspec
import numpy as np
import pandas as pd
import pytest

import engine
from engine.discovery.direction.playground import Recipe
from engine.discovery.tuning import CONFIDENT
from engine.table.table import as_table
from engine.topics.common.study import Study
from engine.topics.direction.question import DirectionQuestion

HOSTILE = "<b>$x$</b> 'q'"


@pytest.fixture
def study():
    x, noise, other = np.random.default_rng(0).uniform(-1, 1, (3, 400))
    kind = np.where(other > 0.5, "<i>a</i>", np.where(other > 0, "b", "c"))
    return Study(as_table(pd.DataFrame({"kind": kind, HOSTILE: x, "y": x**3 + 0.2 * noise, "other": other})))


def test_the_pair_defaults_to_the_focus_and_then_to_measurements(study):
    def pair(question, **focus):
        resolved = question.resolved(replace(study, **focus))
        return resolved.x, resolved.y, resolved.given

    assert pair(DirectionQuestion()) == (HOSTILE, "y", ())
    assert pair(DirectionQuestion(), treatment="kind", outcome="other") == ("kind", "other", ())
    assert pair(DirectionQuestion(x="y"), treatment="kind", outcome="other") == ("y", "other", ())
    assert pair(DirectionQuestion("gone", "y", ("y", "gone", "kind"))) == (HOSTILE, "y", ("kind",))


def test_the_question_survives_json():
    question = DirectionQuestion("a", "b", ("c",), True, ("a", "c"), True, Recipe(noise="skewed"))
    assert msgspec.json.decode(msgspec.json.encode(question), type=DirectionQuestion) == question


def test_answers_name_the_cause_and_keep_users_text_out_of_markup(study):
    question = DirectionQuestion("y", HOSTILE, all_pairs=True)
    verdict, additive, heat_map = question.answers(study)
    assert verdict.sentence == f"The data point to {HOSTILE} causing y, and not the reverse."
    assert "real pairs" in verdict.uncertainty
    assert "hidden common cause" in verdict.cautions[0]
    assert additive.sentence.startswith(f"The additive-noise test accepts {HOSTILE} → y")
    assert question.columns(study) == set(study.table.kinds)
    others = question.growth(study), DirectionQuestion("kind", HOSTILE).additive(study)
    assert "only categories" in others[1].sentence
    assert "only categories" in DirectionQuestion("kind", "y").growth(study).cautions[0]
    for figure in (figure for answer in (verdict, additive, heat_map, *others) for figure in answer.charts):
        drawn = str(figure.to_dict())
        assert "<b>$" not in drawn
        assert "<i>" not in drawn


def test_the_heat_map_reads_from_row_to_column(study):
    cells = DirectionQuestion(compared=(HOSTILE, "y", "other")).every_pair(study).charts[0].data[0]
    assert list(cells.text[0]) == ["", "causes", "no link"]
    assert cells.z[0][1] == 1 - cells.z[1][0] > CONFIDENT


def test_the_script_prints_the_pages_numbers(study, capsys):
    question = DirectionQuestion(HOSTILE, "y", ("other",), compared=("y", "other"), all_pairs=True)
    exec("\n".join(question.script(study)), {"engine": engine, "table": study.table, "seed": study.seed})
    printed = capsys.readouterr().out
    assert f"forward {question.verdict(study).headline['probability']}" in printed
    assert "y other independent" in printed
