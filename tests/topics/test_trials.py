"""The experiment and the duration, from a question to its sentences, report and script."""

import re
from dataclasses import replace

import numpy as np
import pytest

import engine
from engine.analysis import Analysis
from engine.export import saved_file
from engine.export.findings import findings
from engine.export.script import script
from engine.export.snapshot import Snapshot
from engine.export.trimming import needed_columns
from engine.table.table import as_table
from engine.topics.common.design import Opening
from engine.topics.cutoff.question import CutoffQuestion
from engine.topics.duration.question import DurationQuestion
from engine.topics.experiment.question import ExperimentQuestion
from engine.topics.intake.question import IntakeQuestion
from tests.pages.app import open_page, page_text
from tests.queries import trials


def random():
    return np.random.default_rng(0)


def experiment_on(frame, **fields):
    study = Analysis().study(as_table(frame))
    return ExperimentQuestion(**{"arm": "arm", "outcomes": ("y",)} | fields).resolved(study), study


def grades(question, study):
    return {check.title: check.grade for check in question.checks(study)}


def test_the_example_finds_its_three_true_effects_and_no_other():
    table, analysis = engine.load_example("offers")
    study = analysis.study(table)
    results = analysis.experiment.resolved(study).results(study)
    clear = {(one.effect.measure.name, one.treated): one.effect.compliers for one in results if one.is_clear}
    assert clear.keys() == {("spend ($)", "coupon"), ("spend ($)", "free shipping"), ("came back", "free shipping")}
    assert clear["spend ($)", "coupon"].low < 8 < clear["spend ($)", "coupon"].high


@pytest.mark.parametrize(
    ("treated", "planned", "grade"),
    [
        (10_000, None, "passed"),
        (9_400, None, "failed"),
        (2_500, None, "assumed"),
        (2_500, 80, "passed"),
        (2_500, 75, "failed"),
    ],
)
def test_the_split(treated, planned, grade):
    frame = trials.trial(random(), 10_000 + treated).assign(arm=lambda rows: 1 * (rows.index < treated))
    question, study = experiment_on(frame, control_percent=planned)
    assert grades(question, study)["The split"] == grade
    assert question.effect(study).sentence.startswith("This may not be a fair") == (grade == "failed")


def test_arms_of_three_sizes_can_be_planned():
    frame = trials.trial(random(), 6000).assign(arm=np.repeat([0, 1, 2], [3000, 2000, 1000]))
    assert grades(*experiment_on(frame, control_percent=50))["The split"] == "assumed"


def test_values_that_repeat_in_the_large_arm_by_luck_are_no_unit():
    frame = trials.trial(random(), 2000).assign(arm=1 * (np.arange(2000) < 60))
    assert experiment_on(frame.assign(income=np.arange(2000) - (np.arange(2000) > 1974) * 30))[0].unit is None


def test_imbalance_and_uneven_loss_are_found():
    frame = trials.trial(random(), 2000)
    frame = frame.assign(x2=frame.x2 + frame.arm / 2, y=frame.y.mask((frame.arm == 1) & (frame.x1 > 1.5)))
    found = grades(*experiment_on(frame, before=("x0", "x2")))
    assert (found["Random assignment"], found["Missing outcomes"]) == ("failed", "caution")


def test_sites_that_differ_by_chance_are_no_imbalance():
    sites = np.repeat(np.arange(30), 100)
    frame = trials.trial(random(), 3000).assign(place=sites, arm=sites % 2)
    question, study = experiment_on(frame.assign(x0=frame.x0 + 3 * random().normal(size=30)[sites]), before=("x0",))
    found = grades(question, study)
    assert (found["The unit"], found["Random assignment"]) == ("passed", "passed")


def test_the_control_is_known_by_its_name():
    frame = trials.trial(random()).assign(arm=lambda rows: np.where(rows.arm, "aspirin", "placebo"))
    assert experiment_on(frame)[0].control == "placebo"


def timed(frame, outcome="time", graph=trials.GRAPH, **fields):
    return as_table(frame), Analysis(graph=graph, treatment="t", outcome=outcome, page="intervene", **fields)


def test_no_page_or_report_gives_a_number_until_the_duration_is_settled():
    table, analysis = timed(trials.cohort(random()), visited=("what_if",))
    (finding,) = findings(Snapshot(analysis, table))
    assert "may be part of a time until an event" in finding.refusal
    assert "cannot take a duration" in page_text(open_page("what_if", table, analysis))
    app = open_page("intervene", table, analysis)
    assert "95%" not in page_text(app)
    next(button for button in app.button if "ordinary outcome" in button.label).click().run()
    assert "raises time by" in page_text(app) or "raises or lowers time" in page_text(app)


def test_a_cutoff_gives_no_number_for_a_likely_duration():
    frame = trials.cohort(random()).assign(t=lambda rows: 1 * (rows.a > 0))
    table, analysis = as_table(frame), Analysis(page="intervene", design="cutoff", cutoff=CutoffQuestion("t", "time"))
    assert not findings(Snapshot(analysis, table))
    app = open_page("intervene", table, analysis)
    assert "cannot take a duration" in page_text(app) and "95%" not in page_text(app)
    next(button for button in app.button if "ordinary outcome" in button.label).click().run()
    assert "95%" in page_text(app)


@pytest.mark.parametrize(("button", "shown"), [("at the start", "raises the time until"), ("later", "cannot answer")])
def test_a_late_start_is_refused_without_start_stop_rows(button, shown):
    app = open_page("intervene", *timed(trials.cohort(random())))
    next(one for one in app.button if one.label.endswith(button)).click().run()
    assert shown in page_text(app)


def test_either_column_as_the_outcome_gives_the_number_of_the_time():
    frame, duration = trials.cohort(random()), engine.Duration("time", "died")
    study = Analysis().study(as_table(frame))
    for outcome in "time", "died":
        graph = IntakeQuestion(outcome, "t", "choice", ("a", "b"), ()).resolved(study).graph(study)
        table, analysis = timed(frame, outcome, graph, duration=DurationQuestion(duration, ("t", "at the start")))
        answer = findings(Snapshot(analysis, table))[0].answers[0]
        assert answer.headline["effect"] == pytest.approx(engine.effect(frame, trials.GRAPH, "t", duration).value)


def test_start_stop_rows_span_a_column_of_unknown_timing():
    frame = trials.spells(random(), 2000)
    study, duration = Analysis().study(as_table(frame)), engine.Duration("time", "died", 2, start="start")
    graph = IntakeQuestion("time", "t", "choice", ("b",), ()).resolved(study).graph(study)
    table, analysis = timed(frame, graph=graph, duration=DurationQuestion(duration, ("t", "later")))
    study = analysis.study(table)
    found = analysis.duration.resolved(study).inquiry(study).estimate()
    for names in "b", "ab":
        own = engine.Graph([("t", "time"), *((name, end) for name in names for end in ("t", "time"))])
        assert found.low < engine.effect(frame, own, "t", duration).value < found.high


def test_the_form_puts_what_was_recorded_during_follow_up_afterwards():
    frame = trials.cohort(random())
    frame = frame.assign(paid=frame.time * (20 + frame.b), rtime=frame.time * 0.9, recur=1 * (frame.a > 0))
    study = Analysis().study(as_table(frame.rename(columns={"died": "status", "b": "heart_failure"})))
    assert IntakeQuestion("time", "t", "choice").resolved(study).after == ("status", "paid", "rtime", "recur")


def test_an_experiment_never_reads_start_stop_rows_as_whole_times():
    question, study = experiment_on(trials.spells(random()), arm="b", outcomes=("time",))
    assert question.begun(study, Opening("b", "time")) is None
    with pytest.raises(engine.InputError, match="Start-stop rows"):
        replace(question, durations=question.unsettled(study)[1:]).results(study)


def test_an_experiment_takes_a_duration_of_any_name():
    frame = trials.cohort(random()).rename(columns={"time": "y", "died": "gone"})
    analysis = Analysis(page="intervene", design="experiment", experiment=ExperimentQuestion("t", ("y",)))
    app = open_page("intervene", as_table(frame), analysis)
    app.selectbox(key="experiment.timed").select("y").run()
    assert "95%" not in page_text(app)
    next(button for button in app.button if button.label.startswith("Yes")).click().run()
    assert "the time until “gone = 1”" in page_text(app)


def test_several_endings_travel_in_a_saved_file(tmp_path):
    frame = trials.cohort(random()).assign(died=lambda rows: rows.died * (1 + rows.b))
    asked = DurationQuestion(engine.Duration("time", "died", happened=(1, 2)), ("t", "at the start"))
    table, analysis = timed(frame, duration=asked)
    (tmp_path / "saved.elsewise").write_bytes(saved_file.save(Snapshot(analysis).with_table(table)))
    assert engine.read_saved(tmp_path / "saved.elsewise").analysis.duration == asked


def test_a_treatment_that_only_survivors_got_is_suspected():
    last = trials.spells(random(), 1500).groupby("id").last().drop(columns="start")
    table, analysis = timed(last, duration=DurationQuestion(engine.Duration("time", "died"), ("t", "at the start")))
    study = analysis.study(table)
    assert grades(analysis.duration.resolved(study), study)["Start of treatment"] == "caution"


def with_durations():
    asked = ExperimentQuestion("t", ("time", "died"), ("a",), durations=(engine.Duration("time", "died", 2),))
    return as_table(trials.cohort(random())), Analysis(page="intervene", design="experiment", experiment=asked)


@pytest.mark.parametrize("name", ["offers", "churn", "durations in an experiment"])
def test_the_script_prints_the_reports_figures(name, tmp_path, monkeypatch, capsys):
    table, analysis = with_durations() if " " in name else engine.load_example(name)
    snapshot = Snapshot(replace(analysis, example=None)).with_table(table)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "saved.elsewise").write_bytes(saved_file.save(snapshot))
    opened = engine.read_saved("saved.elsewise")
    (finding,) = findings(opened)
    exec(script(opened, "saved.elsewise"), {})
    printed = np.array(re.findall(r"-?\d+\.\d+(?:e-\d+)?", capsys.readouterr().out), float)
    figures = [figure for answer in finding.answers[:3] for figure in answer.headline.values()]
    assert len(figures) >= 2 and all(np.isclose(printed, figure).any() for figure in figures)


def test_a_shared_duration_keeps_its_event():
    table, analysis = engine.load_example("churn")
    assert "churned" in needed_columns(analysis, analysis.study(table))
