"""From the form to a policy's or a cutoff's answer, and on into its exports."""

from dataclasses import replace

import pytest

import engine
from engine.export import saved_file
from engine.export.findings import findings
from engine.export.report import report
from engine.export.script import script
from engine.export.snapshot import Snapshot
from engine.phrasing import number
from engine.topics.intake.question import IntakeQuestion
from tests.queries.policy_worlds import cutoff, groups, panel, series

from .app import open_page, page_text


def sent(frame, treatment, outcome="y", **answers):
    table = engine.prepare(frame, engine.Preparation())
    analysis = engine.Analysis(page="intervene", guesses=False, intake=IntakeQuestion(outcome, treatment, **answers))
    app = open_page("intervene", table, analysis)
    app.button(key="intake.send").click().run()
    assert not app.exception
    return app


def verdict_of(app):
    analysis = replace(app.session_state["analysis"], tabs={"intervene": "Can I trust it?"})
    return page_text(open_page("intervene", app.session_state["source"], analysis))


@pytest.mark.parametrize("world", [panel, groups, series])
def test_a_policy_is_reached_without_choosing_it(world):
    table, _ = world(3)
    app = sent(table, "law")
    assert app.session_state["analysis"].design == "policy"
    assert number(engine.policy_effect(table, "law", "y").high) in page_text(app)
    assert "Placebo dates" in verdict_of(app)


def test_the_units_that_got_a_policy_can_be_named_on_the_page_and_reach_its_script(tmp_path):
    table, _ = panel(3)
    (unit, time), first = (
        engine.prepare(table, engine.Preparation()).roles.columns,
        table[table.law == 1].to_dict("records")[0],
    )
    app = sent(table.drop(columns="law"), "", assignment="policy")
    app.multiselect(key="policy.adopters").select(str(first[unit])).run()
    app.selectbox(key="policy.start").select(str(first[time])).run()
    marked = engine.policy_effect(table, "law", "y")
    assert f"Where {unit} is {first[unit]}, the policy raised y by {number(marked.value)}" in page_text(app)
    snapshot, names = Snapshot(app.session_state["analysis"]).with_table(app.session_state["source"]), {}
    (path := tmp_path / "saved.elsewise").write_bytes(saved_file.save(snapshot))
    exec(script(engine.read_saved(path), str(path)), names)
    assert names["policy"].value == pytest.approx(marked.value)


def test_a_policy_without_a_column_asks_for_its_date():
    table, _ = series(0)
    app = sent(table.drop(columns="law"), "", assignment="policy")
    assert "Say when the policy began" in page_text(app)
    assert "Check this estimate" not in [button.label for button in app.button]
    app.selectbox(key="policy.start").select("2018-07-01").run()
    assert "From 2018-07-01 on, the policy raised y by" in page_text(app)


@pytest.mark.parametrize("fuzzy", [False, True])
def test_a_cutoff_is_reached_without_choosing_it(fuzzy):
    app = sent(cutoff(0, 3_000, fuzzy)[0], "aid")
    assert "Where score is near 60, aid = 1 rather than 0 raises y by 1." in page_text(app)
    assert "Rows do not clearly bunch" in verdict_of(app)


def test_failed_overlap_names_the_cutoff_and_offers_it():
    app = sent(cutoff(0)[0], "aid", assignment="choice", before=("score", "age"))
    assert "aid is 1 above a cutoff of 60" in page_text(app) and "a cutoff of 60" in verdict_of(app)
    next(button for button in app.button if button.label == "Estimate the effect at the cutoff").click().run()
    assert "Where score is near 60" in page_text(app)


def test_the_cutoff_is_named_before_the_timing_of_its_score_is_known():
    app = sent(cutoff(0)[0], "aid", assignment="choice", before=("age",))
    assert "aid is 1 above a cutoff of 60" in page_text(app)
    assert "Estimate the effect at the cutoff" in [button.label for button in app.button]


@pytest.mark.parametrize(("name", "truth"), [("delivery", 54), ("scholarship", 6)])
def test_the_examples_find_their_truth_in_a_saved_file_its_report_and_its_script(name, truth, tmp_path):
    table, analysis = engine.load_example(name)
    (path := tmp_path / "saved.elsewise").write_bytes(saved_file.save(Snapshot(analysis, table)))
    opened, study, names = engine.read_saved(path), analysis.study(table), {}
    found = getattr(analysis, analysis.design).resolved(study).estimate(study)
    exec(script(opened, str(path)), names)
    assert found.low < truth < found.high
    assert f"by {number(found.value)} on average" in report(opened, findings(opened))
    assert [one.value for one in names.values() if isinstance(one, engine.Estimate)] == [found.value]
