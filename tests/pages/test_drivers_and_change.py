"""The two tabs of Intervene that need no treatment, and how the page groups its views."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import engine
from engine.analysis import Analysis
from engine.export import saved_file
from engine.export.findings import findings
from engine.export.report import report
from engine.export.snapshot import Snapshot
from engine.table.table import as_table
from engine.topics.change.question import ChangeQuestion
from engine.topics.change.two_files import with_file_as_cause, with_second_file
from tests.queries.test_change import CHAIN, chain
from tests.queries.test_drivers import GRAPH, shop

from .app import open_page, page_text

CHANGE = {"intervene": "Why did it change?"}


def exploring(graph, **choices):
    return Analysis("sales.csv", graph=graph, outcome="y", guesses=False, page="intervene", **choices)


def years():
    parts = [chain(0, 400).assign(year=2023), chain(1, 400, x=1).assign(year=2024)]
    return as_table(pd.concat(parts, ignore_index=True).assign(team=np.resize(["red", "blue"], 800)))


def test_an_outcome_alone_opens_on_its_drivers_and_a_click_opens_the_same_number():
    app = open_page("intervene", as_table(shop(500)), exploring(GRAPH))
    assert [tab.label for tab in app.tabs] == ["What drives it?", "Why did it change?"]
    step, size = re.search(r"that of x: adding ([\d.]+) to x lowers y by ([\d.]+)\.", page_text(app)).groups()
    assert "no effect on it in this graph: idle and later" in page_text(app)
    assert list(app.session_state["analysis"].asked()) == ["drivers"]
    app.button(key="drivers.x").click().run()
    assert f"Adding {step} to each row&#x27;s own x lowers y by {size} on average" in page_text(app)
    assert len(app.tabs) == 5


@pytest.mark.parametrize(
    ("stored", "tab"),
    [("Who gains most", "Effect"), ("What to adjust for", "Can I trust it?"), ("Paths", "How it works")],
)
def test_a_link_to_a_view_opens_it_within_its_tab(stored, tab):
    analysis = Analysis(graph=GRAPH, treatment="z", outcome="y", tabs={"intervene": stored})
    app = open_page("intervene", as_table(shop(200)), analysis)
    assert (app.session_state["tabs.intervene"], app.session_state[f"views.{tab}"]) == (tab, stored)


def test_views_that_do_not_apply_are_not_offered():
    app = open_page("intervene", as_table(shop(200)), Analysis(graph=GRAPH, treatment="offer", outcome="y"))
    assert "How it works" not in [tab.label for tab in app.tabs]
    assert app.pills[0].options == ["On average", "Who gains most"]


def test_the_periods_are_suggested_and_groups_can_be_chosen():
    app = open_page("intervene", years(), exploring(CHAIN, tabs=CHANGE))
    assert re.search(r"higher where year is 2024 .* Behind that, x moved by itself \(\+[12]\.", page_text(app))
    assert "The inputs of y moved" in page_text(app)
    app.multiselect(key="change.before.year.binary").select("2024").run()
    assert "share 400 of their rows" in page_text(app)
    app.selectbox(key="change.by").set_value("team").run()
    assert "Chance alone could explain that." in page_text(app)


def test_a_link_a_report_and_a_script_give_the_same_figures(capsys):
    table, analysis = years(), exploring(CHAIN, visited=("drivers", "change"))
    snapshot = saved_file.load(saved_file.save(Snapshot(analysis).with_table(table)))
    study = snapshot.analysis.study(snapshot.table)
    answers = [finding.answers[0] for finding in findings(snapshot)]
    assert [answer.title for answer in answers] == ["What drives it?", "Why did it change?"]
    assert "<title>What drives y?" in report(snapshot, [])
    for answer, question in zip(answers, snapshot.analysis.asked().values(), strict=True):
        exec("\n".join(question.script(study)), {"engine": engine, "table": study.table, "graph": CHAIN, "seed": 0})
        assert repr(float(list(answer.headline.values())[-1])) in capsys.readouterr().out


def test_a_second_file_joins_the_table_and_confounds_no_effect():
    first, analysis = as_table(chain(0, 500)), exploring(CHAIN)
    second = as_table(chain(1, 500, x=2, y=3).drop(columns="later").assign(extra=1.5))
    both = with_second_file(first, second, ("sales.csv", "sales.csv"), analysis.study(first))
    graph = with_file_as_cause(analysis.study(both))
    assert {"x", "y"} <= set(graph.children("file"))
    effect = engine.shift_effect(both, graph, "x", "y", by=0.5)
    assert effect.low < 1 < effect.high
    (answer,) = ChangeQuestion().answers(replace(analysis, graph=graph).study(both))
    assert "where file is sales.csv (2)" in answer.sentence and "y responds differently (+" in answer.sentence
