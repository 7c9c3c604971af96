"""From the form to a series' answers, and on into its exports."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import engine
from engine.export import saved_file
from engine.export.findings import findings
from engine.export.script import script
from engine.export.snapshot import Snapshot
from engine.topics.intake.question import IntakeQuestion
from tests.pages.app import open_page, page_text
from tests.series.worlds import Shop, unrelated_series


def asking(frame, treatment, outcome, **answers):
    analysis = engine.Analysis(page="intervene", guesses=False, intake=IntakeQuestion(outcome, treatment, **answers))
    return open_page("intervene", engine.prepare(frame, engine.Preparation()), analysis)


def test_a_series_opens_on_its_response_and_has_no_tab_for_separate_cases():
    app = asking(Shop(0).run(), "ads", "sales", before=("demand",))
    app.button(key="intake.send").click().run()
    labels = [tab.label for tab in app.tabs]
    assert app.button_group(key="views.Effect").options[:2] == ["Over time", "Same day"]
    assert {"How it works", "Was it the cause?"}.isdisjoint(labels)
    assert "2 days later" in page_text(app)
    app.selectbox(key="over_time.lasting").select(True).run()
    assert "and keeping it so raises sales" in page_text(app)


@pytest.mark.parametrize(("reply", "time"), [("No", None), ("Yes", "row number")])
def test_either_reply_settles_the_order_of_rows_and_neither_is_suggested(reply, time):
    app = asking(unrelated_series(0, "persistent", 2).drop(columns="date"), "v0", "v1")
    assert all(button.proto.type != "primary" for button in app.button)
    next(button for button in app.button if button.label.startswith(reply)).click().run()
    app.button(key="intake.send").click().run()
    assert app.session_state["analysis"].preparation.roles == engine.Roles(time=time)
    assert ("The data cannot tell whether raising v0" if time else "Rows are independent") in page_text(app)


def test_the_replay_reaches_the_saved_file_the_report_and_the_script(tmp_path, capsys):
    table, analysis = engine.load_example("adverts")
    app = open_page("what_if", table, replace(analysis, page="what_if", visited=("over_time", "paths")))
    app.selectbox(key="replay.start").select("2025-03-01").run()
    assert "from 2025-03-01 to 2025-03-21 would have raised orders" in page_text(app)
    snapshot, path = Snapshot(app.session_state["analysis"], table), tmp_path / "a.elsewise"
    path.write_bytes(saved_file.save(snapshot))
    response, replay = (finding.answers[0] for finding in findings(engine.read_saved(path)))
    assert replay.sentence in page_text(app)
    # The true response peaks at 14.6.
    assert response.tables["The response at each step"].set_index("step").loc[2, "value"] == pytest.approx(14.6, abs=2)
    exec(script(snapshot, path), {})
    assert str(replay.headline["mean change"]) in capsys.readouterr().out


@pytest.mark.parametrize("delay", [0, 1])
def test_a_change_is_offered_only_where_causes_act_within_a_step(delay):
    ads, noise = np.random.default_rng(0).normal(size=(2, 400))
    days = pd.date_range("2024-01-01", periods=400)
    app = asking(pd.DataFrame({"date": days, "ads": ads, "sales": np.roll(ads, delay) + noise}), "ads", "sales")
    app.button(key="intake.send").click().run()
    assert ("Why did it change?" in [tab.label for tab in app.tabs]) == (delay == 0)


def test_rows_in_the_order_of_the_file_are_compared_by_ranges():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 2)), columns=["ads", "sales"])
    analysis = engine.Analysis(
        preparation=engine.Preparation(roles=engine.Roles(time="row number")),
        graph=engine.Graph([("ads", "sales")]),
        tabs={"intervene": "Why did it change?"},
    )
    app = open_page("intervene", engine.prepare(frame, engine.Preparation()), analysis)
    assert "row number is from 201 to 400" in page_text(app)
