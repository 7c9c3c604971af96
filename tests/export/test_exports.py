import io
import json
import os
import re
import subprocess
import sys
import zipfile
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest

from engine import Analysis, Graph, __version__, load_example, parse_model
from engine.discovery.direction.playground import Recipe
from engine.export import saved_file
from engine.export.findings import findings
from engine.export.report import report
from engine.export.script import script
from engine.export.snapshot import FORMAT, Snapshot, figures_of, to_json
from engine.export.tables import tables
from engine.table.table import as_table
from engine.topics.change.question import ChangeQuestion
from engine.topics.common.study import Runner
from engine.topics.direction.question import DirectionQuestion
from engine.topics.direction.verdict import TRACK_RECORD
from engine.topics.effect.question import EffectQuestion
from engine.topics.graph.question import GraphQuestion
from engine.topics.registry import TOPICS
from engine.topics.what_if.question import WhatIfQuestion
from tests.conftest import ROOT
from tests.queries.test_doubt import EDGES, FOUND, system

from .make_fixture import AGE, ANSWERING, COURSE, FIXTURES, PRACTICE, every_question


@pytest.fixture(scope="module")
def snapshot():
    return every_question()


@pytest.fixture(scope="module")
def found(snapshot):
    return findings(snapshot)


def figures(found):
    return {(each.topic, answer.title): figures_of(answer) for each in found for answer in each.answers}


def test_every_question_that_was_asked_is_answered_and_no_other(snapshot, found):
    assert [(each.topic, each.refusal) for each in found] == [(title, "") for title in ANSWERING]
    only_one = replace(snapshot, analysis=Analysis(graph=snapshot.analysis.graph, page="direction"))
    assert [each.topic for each in findings(only_one)] == [TOPICS["direction"].title]


def test_a_question_that_cannot_be_answered_says_why(snapshot):
    refused = replace(snapshot, analysis=Analysis(page="intervene"))
    (finding,) = findings(refused)
    assert finding.refusal and finding.refusal in report(refused, [finding])


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += "" if self.lasttag == "script" else data


def test_the_report_holds_every_answer_as_text_and_loads_nothing(snapshot, found):
    page = Page(report(snapshot, found))
    answers = [answer for each in found for answer in each.answers]
    for expected in (snapshot.analysis.name, "Seed 11", f"Elsewise {__version__}", *snapshot.analysis.graph.nodes):
        assert expected in page.text
    assert all(part in page.text for answer in answers for part in (answer.sentence, *answer.assumptions))
    assert sum("data-chart" in attributes for _, attributes in page.tags) == sum(len(a.charts) for a in answers)
    # Each graph is laid out twice: for a desktop and for a phone.
    assert sum(tag == "svg" for tag, _ in page.tags) == 2 * (1 + sum(len(answer.drawings) for answer in answers))
    assert not [tag for tag, attributes in page.tags if tag in ("i", "img", "link") or "src" in attributes]


@pytest.mark.parametrize("example", ["offers", "churn", "scholarship"])
def test_the_report_of_a_study_design_opens_on_its_interval_and_verdict(example):
    table, analysis = load_example(example)
    snapshot = Snapshot(analysis).with_table(table)
    found = findings(snapshot)
    answers = next(each.answers for each in found if each.topic == TOPICS[analysis.design].title)
    header = Page(report(snapshot, found).rpartition("<header>")[2].partition("</header>")[0]).text
    assert answers[0].uncertainty in header
    assert next(answer.sentence for answer in answers if answer.checks) in header


def printed_numbers(source, capsys):
    exec(source, {})
    return [float(text) for text in re.findall(r"-?\d+\.?\d*(?:e-?\d+)?", capsys.readouterr().out)]


def assert_reproduced(found, printed):
    for finding in found:
        shown = [value for answer in finding.answers for value in answer.headline.values() if isinstance(value, float)]
        fractions = [value for value in shown if not value.is_integer()]
        assert not fractions or pytest.approx(fractions[0], rel=1e-6) in printed, finding.topic


def test_the_script_prints_the_same_numbers(snapshot, found, tmp_path, capsys):
    saved = tmp_path / "it's saved.elsewise"
    saved.write_bytes(saved_file.save(snapshot))
    assert_reproduced(found, printed_numbers(script(snapshot, str(saved)), capsys))


def numbers_shown(answer):
    """Each figure of an answer that has decimals or is a percentage, with half a unit of its last digit."""
    cells = [str(cell) for table in answer.tables.values() for cell in table.to_numpy().ravel()]
    words = " ".join([answer.sentence, answer.uncertainty.replace(TRACK_RECORD, ""), *cells])
    words = re.sub(r"95% interval|(<|over|least|short of the) [\d.]+%?", "", words)
    for digits, exponent, percent in re.findall(r"(-?\d+\.\d+|\d+(?=%))(e-?\d+)?(%)?", words.replace("−", "-")):
        scale = float(f"1{exponent}") / (100 if percent else 1)
        yield float(digits) * scale, max(0.51 * scale / 10 ** len(digits.partition(".")[2]), 1e-9 * abs(float(digits)))


@pytest.mark.parametrize("criterion", ["independence", "bic"])
def test_the_script_prints_every_figure_on_data_direction_and_graph(snapshot, criterion, tmp_path, capsys):
    columns = AGE, COURSE, PRACTICE
    structure = GraphQuestion({}, (AGE, PRACTICE), True, columns, 0.0, 4, (COURSE, PRACTICE), True, columns, criterion)
    analysis = replace(
        snapshot.analysis,
        page="data",
        visited=(),
        what_if=WhatIfQuestion(),
        change=ChangeQuestion(),
        direction=DirectionQuestion(
            AGE, PRACTICE, compared=columns, all_pairs=True, playground=Recipe("wave", rows=80)
        ),
        structure=replace(structure, ranking_row=1, checked=True),
    )
    work, run = replace(snapshot, analysis=analysis), Runner()
    (saved := tmp_path / "a.elsewise").write_bytes(saved_file.save(work))
    answers = [answer for finding in findings(work, run) for answer in finding.answers]
    printed = np.array(printed_numbers(script(work, str(saved), run), capsys))
    printed = np.concatenate([printed, 1 - printed])  # A probability is shown for the likelier direction.
    shown = [(answer.title, *figure) for answer in answers for figure in numbers_shown(answer)]
    assert len(answers) == 12 and len(shown) > 30
    assert [(title, value) for title, value, slack in shown if np.abs(printed - value).min() > slack] == []


def shown_and_printed(frame, analysis, folder, capsys):
    work = Snapshot(analysis).with_table(as_table(frame))
    (saved := folder / "a.elsewise").write_bytes(saved_file.save(work))
    return findings(work)[0].answers, np.array(printed_numbers(script(work, str(saved)), capsys))


def test_the_script_prints_the_figures_of_the_cautions_on_the_rows(tmp_path, capsys):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 2)), columns=["a", "b"]).ewm(2).mean()
    frame.loc[7, "b"] = 4321.5
    (overview,), printed = shown_and_printed(frame, Analysis(), tmp_path, capsys)
    shown = [float(figure) for figure in re.findall(r"\d+\.\d+", " ".join(overview.cautions))]
    assert len(shown) == 2 and all(np.abs(printed - figure).min() <= 0.005 for figure in shown)


@pytest.mark.parametrize("graph", [FOUND, Graph(EDGES[:2])])
def test_the_script_prints_the_rival_graphs_and_what_contradicts_a_drawn_one(graph, tmp_path, capsys):
    analysis = Analysis(graph=graph, treatment="t", outcome="y", page="intervene")
    answers, printed = shown_and_printed(
        system(), replace(analysis, effect=EffectQuestion(extras=("trust",))), tmp_path, capsys
    )
    shown = [one for answer in answers if answer.title in ("Effect", "Rival graphs") for one in numbers_shown(answer)]
    assert len(shown) > 10 and [value for value, slack in shown if np.abs(printed - value).min() > slack] == []


def test_the_script_refuses_another_table_or_another_preparation(snapshot, tmp_path):
    saved, looking = tmp_path / "a.elsewise", Analysis(preparation=snapshot.analysis.preparation)
    source = script(replace(snapshot, analysis=looking), str(saved))
    fewer_rows = snapshot.with_table(replace(snapshot.table, frame=snapshot.table.frame.iloc[1:]))
    for other in (fewer_rows, replace(snapshot, analysis=Analysis()), Snapshot(Analysis())):
        saved.write_bytes(saved_file.save(other))
        with pytest.raises(SystemExit, match="not the saved analysis that this script was made with"):
            exec(source, {})


def test_the_script_says_how_to_install_and_writes_any_character_when_redirected(snapshot, tmp_path):
    frame = snapshot.table.frame[[AGE, PRACTICE]].set_axis(["a → b", "CO₂"], axis=1)
    work = Snapshot(Analysis()).with_table(as_table(frame))
    (tmp_path / "a.elsewise").write_bytes(saved_file.save(work))
    (tmp_path / "a.py").write_text(script(work, "a.elsewise"), encoding="utf-8")

    def run(*flags):
        settings = {**os.environ, "PYTHONIOENCODING": "cp1252", "PYTHONPATH": str(ROOT)}
        return subprocess.run([sys.executable, *flags, "a.py"], cwd=tmp_path, env=settings, capture_output=True)

    assert run("-I", "-S").stderr.startswith(b"Install Elsewise")
    assert "a → b" in run().stdout.decode()


def test_a_typed_model_exports_without_a_table(capsys):
    equations = "X = normal(0, 1)\nH = 0.5*X + normal(0, 1)"
    analysis = Analysis(equations=equations, graph=parse_model(equations).graph, page="what_if", visited=("data",))
    typed = saved_file.load(saved_file.save(Snapshot(analysis)))
    (finding,) = findings(typed)
    assert equations in Page(report(typed, [finding])).text
    assert_reproduced([finding], printed_numbers(script(typed, "no file is needed"), capsys))


def test_the_tables_hold_every_figure_under_safe_names(found):
    files = tables(found)
    assert all(re.fullmatch(r"\d\d-[\w-]+\.csv", name) for name in files)
    assert len(files) == 1 + sum(len(answer.tables) for each in found for answer in each.answers)
    listed = pd.read_csv(io.BytesIO(files["00-figures.csv"]))
    assert len(listed) == sum(map(len, figures(found).values()))
    assert not listed["figure"].str.startswith("=").any()


def test_a_figure_that_has_changed_is_reported(snapshot, found):
    answer = found[-1].answers[0]
    name = next(iter(answer.headline))
    alone = Analysis(**{key: getattr(snapshot.analysis, key) for key in ("graph", "page", "what_if")})
    old = Snapshot(alone, snapshot.table, {"what_if": {answer.title: {name: 123.0}}}, "0.0.1")
    assert findings(old)[0].answers[0].cautions[0].startswith(f"{name}: 123 when it was shared (Elsewise 0.0.1)")


def lost_fields(stored, current, path=""):
    if not isinstance(stored, dict):
        return [] if stored == current else [path]
    return [lost for key in stored for lost in lost_fields(stored[key], current.get(key, ...), f"{path}.{key}")]


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_the_fixture_of_every_format_opens_and_answers(version):
    path = FIXTURES / f"format-{version}.elsewise"
    opened = saved_file.read_saved(path)
    later = [TOPICS[name].title for name in ("drivers", "change") if version == 1]
    assert [each.topic for each in findings(opened) if each.answers] == [one for one in ANSWERING if one not in later]
    if version == FORMAT:
        with zipfile.ZipFile(path) as archive:
            stored = json.loads(archive.read("analysis.json"))
        # A field that is renamed would be ignored, and an old link would quietly ask another question.
        assert lost_fields(stored, json.loads(to_json(opened))) == []
