from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import engine
from engine.analysis import Analysis
from engine.export.findings import findings
from engine.export.saved_file import load, save
from engine.export.snapshot import Snapshot, to_json
from engine.export.trimming import trimmed
from engine.graph.doubt import OpenQuestion
from engine.table.table import as_table
from engine.topics.intake.question import IntakeQuestion

EFFECT = 3.0


def programme(choosing=0.0, rows=1500):
    """Skill may sway who is treated. Of the effect of 3, 2 goes through hours."""
    rng = np.random.default_rng(1)
    age, skill, first, second = rng.normal(size=(4, rows))
    treat = 1 * (choosing * (skill + age) + rng.logistic(size=rows) > 0)
    hours = 2 * treat + first
    outcome = treat + hours + 2 * skill + age + second
    return pd.DataFrame({"age": 40 + 8 * age, "skill": skill, "treat": treat, "hours": hours, "outcome": outcome})


def filled(data, **answers):
    study = Analysis().study(as_table(data))
    return IntakeQuestion(**answers).resolved(study), study


def estimate(data, **answers):
    question, study = filled(data, **answers)
    ends = {"treatment": question.treatment, "outcome": question.outcome}
    analysis = Analysis(graph=question.graph(study), assigned={question.treatment: question.assignment}, **ends)
    return analysis.effect.inquiry(analysis.study(study.table)).estimate()


def with_columns(*names):
    noise = np.random.default_rng(0).normal(size=(200, len(names)))
    return programme(rows=200)[["treat", "outcome"]].join(pd.DataFrame(noise, columns=names))


def test_suggestions_come_with_their_grounds():
    question, study = filled(programme())
    assert question == IntakeQuestion("outcome", "treat", "choice", ("age",), ())
    assert all(question.grounds(study)[field] for field in ("outcome", "treatment", "assignment", "before"))
    assert "Timing not known: skill and hours." in question.consequence(study)
    assert "before" not in replace(question, before=("skill",)).grounds(study)


def test_without_grounds_nothing_is_suggested():
    question, study = filled(programme().set_axis(["x1", "x2", "x3", "x4", "x5"], axis=1))
    assert question == IntakeQuestion("", "", "choice", (), ())
    with pytest.raises(engine.InputError, match="Choose the outcome"):
        question.knowledge(study)


def test_the_last_of_a_series_is_suggested_as_the_outcome():
    def suggested(*names):
        return filled(with_columns(*names).drop(columns="outcome"))[0].outcome

    assert (suggested("pay78", "pay9"), suggested("Bridge 1", "Bridge 2")) == ("pay78", "")


def test_only_names_that_settle_the_timing_count():
    earlier = ("Age (years)", "is_male", "year of birth", "region", "baselineBMI", "pre_score", "Prewt")
    later = ("post_score", "bmi_follow_up", "died", "Postwt")
    unknown = ("birth_weight", "gestational age", "age_at_death", "white_cells", "pre_tax_pay", "pay", "post_code")
    unknown += ("pressure", "postage")
    question, study = filled(with_columns(*earlier, *later, *unknown), outcome="outcome")
    assert (question.before, question.after, tuple(question.untimed(study))) == (earlier, later, unknown)


def test_a_baseline_does_not_come_before_what_is_fixed_at_birth():
    assert filled(with_columns("sex", "race", "baseline_pay", "region"), treatment="sex")[0].before == ("race",)


def test_other_forms_of_the_treatment_and_the_outcome_are_left_out():
    frame = programme().assign(side=lambda rows: rows.treat.map({0: "b", 1: "a"}), big=lambda rows: 1.1**rows.outcome)
    assert filled(frame)[0].after == ("side", "big")
    finer = 2 * programme().treat + np.arange(1500) % 2
    assert filled(programme().assign(arms=finer, school=finer))[0].after == ("arms",)


def test_a_change_since_the_last_period_is_left_out_and_an_earlier_value_is_not():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"city": np.repeat(np.arange(60), 3), "year": np.tile([2001, 2002, 2003], 60)})
    frame = frame.assign(share=rng.normal(size=180), rent=rng.normal(size=180))
    by_city = frame.groupby("city")
    frame = frame.assign(cshare=by_city.share.diff(), crent=by_city.rent.diff(), old=by_city.share.shift())
    assert filled(frame.sample(frac=1, random_state=0), treatment="share", outcome="rent")[0].after == (
        "cshare",
        "crent",
    )


def test_a_column_with_one_value_for_each_unit_is_left_out_or_else_blamed():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"city": np.repeat(np.arange(60), 2), "year": np.tile([1980, 1990], 60)})
    frame[["treat", "outcome", "growth"]] = rng.normal(size=(120, 3))
    frame.loc[frame.year == 1980, "growth"] = np.nan
    assert filled(frame)[0].after == ("growth",)
    with pytest.raises(engine.InputError, match="60 rows with no value for “growth”"):
        estimate(frame, before=("city", "year", "growth"))


def test_a_reply_turns_only_the_edge_that_it_is_about():
    question, study = filled(programme(1))
    graph = question.graph(study)
    after = engine.answered(graph, OpenQuestion("order", ("skill", "treat")), "skill")
    assert set(after.edges) ^ set(graph.edges) == {("skill", "treat"), ("treat", "skill")}


def test_a_trial_with_visits_finds_its_treatment_and_its_baseline():
    frame = with_columns("drug", "bdi.pre", "bdi.2m", "pre_treatment_weight", "preop_iron").iloc[:, ::-1]
    question = filled(frame, outcome="bdi.2m")[0]
    assert (question.treatment, question.before) == ("treat", ("pre_treatment_weight", "bdi.pre"))


def test_the_graph_that_the_form_drew_is_not_called_the_best():
    question, study = filled(programme(1))
    analysis = Analysis(graph=question.graph(study), treatment="treat", outcome="outcome")
    said = analysis.effect.answers(analysis.study(study.table))[0].uncertainty
    assert "The graph as drawn, which adjusts for age, gives" in said


def test_random_is_suggested_only_by_a_name_that_the_data_do_not_dispute():
    assert filled(programme())[0].assignment == "choice"
    assert filled(programme().rename(columns={"treat": "arm"}))[0].assignment == "random"
    question, study = filled(programme(1).rename(columns={"treat": "arm"}))
    assert question.assignment == "choice"
    assert "arm goes with age" in replace(question, assignment="random").objection(study)


def test_an_experiment_never_adjusts_for_what_may_have_come_later():
    found = estimate(programme(), assignment="random")
    assert found.route.covariates == ("age",)
    assert found.low < EFFECT < found.high


def test_with_unknown_timings_the_interval_holds_the_truth_and_asks_about_them():
    """Neither adjusting for both skill and hours nor for neither gives the truth."""
    found = estimate(programme(1))
    assert found.on_best_graph.low > EFFECT
    assert found.low < EFFECT < found.high < np.inf
    assert found.doubt.question.pair in (("skill", "treat"), ("hours", "treat"))


def test_a_link_between_earlier_columns_is_not_taken_for_zero():
    question, study = filled(programme().eval("skill = skill + age"), assignment="random", before=("age", "skill"))
    found = engine.shift_effect(study.table, question.graph(study), "age", "skill", by=1)
    assert found.low < 1 < found.high


def test_stated_timings_give_a_narrow_interval_round_the_truth():
    found = estimate(programme(1), before=("age", "skill"), after=("hours",))
    assert found.low < EFFECT < found.high < found.low + 1


def test_the_graph_is_sure_only_of_what_was_said():
    question, study = filled(programme(1), after=("hours",))
    graph = question.graph(study)
    assert "hours" not in graph.nodes
    assert set(graph.unsure) == {("treat", "skill"), ("skill", "outcome")}
    assert not graph.found and not graph.knowledge.allows("treat", "age")


def test_without_a_treatment_the_outcome_causes_nothing():
    question, study = filled(programme(), treatment="")
    assert question.knowledge(study) == engine.Knowledge(tiers=[["age"]], no_effect=["outcome"])


def test_the_form_travels_in_a_link():
    question, study = filled(programme(), assignment="random")
    analysis = Analysis(intake=question, assigned={"treat": "random"}, guesses=False, graph=question.graph(study))
    snapshot = Snapshot(analysis).with_table(study.table)
    assert load(save(snapshot)).analysis == snapshot.analysis


def test_an_upload_answers_only_what_was_asked():
    table, graph = as_table(programme(rows=200)), engine.Graph([("treat", "outcome")])
    upload = Analysis(graph=graph, guesses=False, page="intervene", visited=("effect", "what_if"))
    assert findings(Snapshot(upload, table)) == []
    asked = upload.refocused("treat", "outcome")
    assert len(findings(Snapshot(asked, table))) == 2
    assert asked.what_if.resolved(asked.study(table)).do == {}


@pytest.mark.parametrize("assignment", [None, "random"])
@pytest.mark.parametrize(
    ("file", "outcome", "treatment"),
    [
        ("effects/nsw_experiment", None, None),
        ("effects/jobs2", None, None),
        ("effects/framing", "cong_mesg", None),
        ("studies/actg175", None, None),
        ("studies/actg175", "cd420", None),
        ("studies/rossi", "arrest", "fin"),
    ],
)
def test_the_interval_holds_a_real_experiments_own_difference(reference, file, outcome, treatment, assignment):
    table = engine.read_table(reference / f"{file}.csv")
    found = estimate(table, outcome=outcome, treatment=treatment, assignment=assignment)
    control, treated = table.frame.groupby(found.route.treatments[0], observed=True)[found.route.outcome].mean()
    assert found.is_bounded and found.low < treated - control < found.high


def test_a_column_that_only_the_form_names_can_be_kept_out_of_a_link():
    question, study = filled(programme(), after=("hours",))
    analysis = Analysis(intake=question, graph=question.graph(study), treatment="treat", outcome="outcome")
    shared = trimmed(Snapshot(replace(analysis, withheld=("hours",)), study.table)).snapshot
    assert b"hours" not in to_json(shared)
    assert shared.analysis.intake == replace(question, after=())


def test_a_unit_counts_as_earlier_only_if_its_own_rows_can_be_compared():
    def before(shops):
        table = replace(as_table(programme().assign(shop=shops)), roles=engine.Roles(unit="shop"))
        return filled(table)[0].before

    shops = np.arange(1500) % 20
    assert before([f"s{shop}" for shop in shops]) == ("age", "shop")
    assert before([f"s{shop}" for shop in 2 * shops + programme().treat]) == ("age",)
