from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from statsmodels.duration.hazard_regression import PHReg
from statsmodels.duration.survfunc import SurvfuncRight

import engine
from engine.estimation.contrast import Contrast
from engine.estimation.duration_signs import likely_duration
from engine.estimation.fitting import fit_response, plan_for
from engine.table.table import as_table

from . import trials
from .trials import GRAPH, HORIZON

TIME = engine.Duration("time", "died", HORIZON)
CHANCE, SPELLS = replace(TIME, measure="chance"), replace(TIME, start="start")
ALONE = engine.Graph([("t", "time")])


def cohort(rows=800, **options):
    return trials.cohort(np.random.default_rng(0), rows, **options)


def test_without_covariates_it_is_kaplan_meier_with_greenwoods_error():
    frame = cohort().assign(time=lambda rows: np.ceil(rows.time * 10) / 10)
    time, chance = (engine.effect(frame, ALONE, "t", outcome) for outcome in (TIME, CHANCE))
    curves = engine.survival_curves(frame, ALONE, "t", TIME)
    for place, (arm, name) in enumerate([(1, "treated"), (0, "control")]):
        fit = SurvfuncRight(frame.time[frame.t == arm], frame.died[frame.t == arm])
        early = fit.surv_times <= HORIZON
        times, lasting = fit.surv_times[early], fit.surv_prob[early]
        assert time.means[place].value == pytest.approx(np.diff([0, *times, HORIZON]) @ [1, *lasting])
        mean = chance.means[place]
        assert mean.value == pytest.approx(1 - lasting[-1])
        assert (mean.high - mean.low) / 3.92 == pytest.approx(fit.surv_prob_se[early][-1], rel=0.03)
        assert curves[name][times].to_numpy() == pytest.approx(lasting)


def test_without_censoring_it_is_the_effect_on_the_capped_time():
    frame = cohort().assign(died=1, capped=lambda rows: np.minimum(rows.time, HORIZON))
    capped = engine.effect(frame, engine.Graph([("t", "capped")]), "t", "capped")
    found = engine.effect(frame, ALONE, "t", TIME)
    assert (found.value, found.low) == pytest.approx((capped.value, capped.low))


@pytest.mark.parametrize("curved", [False, True])
@pytest.mark.parametrize("outcome", [TIME, CHANCE], ids=["time", "chance"])
def test_confounding_and_censoring_are_both_removed(outcome, curved):
    found = engine.effect(cohort(30_000, curved=curved), GRAPH, "t", outcome)
    assert found.high - found.low < 0.05
    assert found.value == pytest.approx(trials.true_effect(outcome.measure, curved), abs=found.high - found.value)


def test_the_curves_end_at_the_chances_and_enclose_the_mean_time():
    asked = cohort(), GRAPH, "t"
    curves = engine.survival_curves(*asked, TIME, among="treated")
    chances = [1 - mean.value for mean in engine.effect(*asked, CHANCE, among="treated").means]
    assert curves.loc[HORIZON, ["treated", "control"]].tolist() == pytest.approx(chances)
    area = np.trapezoid(curves.treated - curves.control, curves.index)
    assert area == pytest.approx(engine.effect(*asked, TIME, among="treated").value, abs=0.03)


def test_start_stop_rows_give_coxs_hazard_ratio_and_the_true_effect():
    frame = trials.spells(np.random.default_rng(0), 1500)
    table, contrast = as_table(frame), Contrast((1,), (0,))
    response = fit_response(table, plan_for(table, GRAPH, ["t"], SPELLS, contrast))
    # statsmodels counts a row as at risk at the instant it enters.
    fit = PHReg(frame.time, frame[["t", "a", "b"]], frame.died, frame.start + 1e-12).fit()
    ratio = response.hazard_ratio({"t": 1.0}, {"t": 0.0})
    assert np.log([ratio.value, ratio.low]) == pytest.approx([fit.params[0], fit.conf_int()[0, 0]], abs=0.01)
    found = engine.effect(frame, GRAPH, "t", SPELLS)
    assert found.low < trials.true_effect("time") < found.high
    assert engine.survival_curves(frame, GRAPH, "t", SPELLS).treated.is_monotonic_decreasing


def test_row_order_the_unit_of_time_and_the_events_spelling_do_not_matter():
    frame = cohort()
    other = frame[::-1].assign(time=lambda rows: 8 * rows.time, died=lambda rows: np.where(rows.died, "dead", "well"))
    found = engine.effect(other, GRAPH, "t", engine.Duration("time", "died", 8 * HORIZON, happened="dead"))
    assert found.low / 8 == pytest.approx(engine.effect(frame, GRAPH, "t", TIME).low)


def test_a_missing_event_is_a_missing_outcome():
    frame = cohort().assign(died=lambda rows: rows.died.mask(np.arange(800) < 50))
    assert engine.effect(frame, GRAPH, "t", TIME).rows_used == 750
    assert len(engine.survival_curves(frame, GRAPH, "t", TIME)) > 50


def test_it_says_what_it_assumes_and_warns_of_a_plain_average():
    assert "t was settled when each row's clock started" in " ".join(
        engine.effect(cohort(), GRAPH, "t", TIME).assumptions
    )
    assert "Duration('time', event='died')" in engine.effect(cohort(), GRAPH, "t", "time").cautions[-1]


@pytest.mark.parametrize(
    ("changes", "outcome", "message"),
    [
        (
            {"time": lambda rows: rows.time.clip(upper=1), "died": lambda rows: rows.died * (rows.time < 1)},
            TIME,
            "beyond",
        ),
        ({"died": lambda rows: rows.died + 1}, TIME, "which value"),
        ({"died": np.arange(800) % 3}, TIME, "which value"),
        ({"time": lambda rows: rows.time - 0.5}, TIME, "negative"),
        ({"died": 0}, TIME, "No row has the event"),
        ({"start": 0.5}, SPELLS, "comes after"),
    ],
)
def test_refusals(changes, outcome, message):
    with pytest.raises(engine.InputError, match=message):
        engine.effect(cohort().assign(**changes), GRAPH, "t", outcome)


def test_queries_that_need_each_rows_own_time_say_so():
    frame = cohort(200)
    model, row = engine.fit(frame, GRAPH), frame.iloc[0].to_dict()
    for ask in (
        lambda: engine.causation(frame, GRAPH, "t", TIME),
        lambda: engine.outcome_distributions(frame, GRAPH, "t", TIME),
        lambda: engine.effect(model, GRAPH, "t", TIME),
        lambda: engine.unit_response(model, row, {"t": 1}, TIME),
        lambda: engine.attribution(model, row, TIME),
        lambda: engine.recourse(model, row, TIME, 1, ["t"]),
        lambda: engine.imaging(frame, GRAPH, {"t": 1}, TIME),
        lambda: engine.closest_worlds(frame, GRAPH, row, {"t": 1}, TIME),
        lambda: engine.counterfactual(model, row, {"t": 1}, target=TIME),
        lambda: engine.counterfactual_rows(model, frame, {"t": 1}, target=TIME),
        lambda: engine.effect_over_time(frame, GRAPH, "t", TIME),
        lambda: engine.policy_effect(frame, "t", TIME),
        lambda: engine.policy_checks(frame, "t", TIME),
        lambda: engine.cutoff_effect(frame, "a", TIME),
        lambda: engine.simpler_estimates(frame.assign(start=0), GRAPH, "t", SPELLS),
    ):
        with pytest.raises(engine.InputError, match="cannot take a duration"):
            ask()


def test_pairs_are_spotted_from_either_column():
    frame = cohort().rename(columns={"time": "dtime", "died": "death"})
    table = as_table(frame.assign(rtime=frame.dtime / 2, recur=frame.b)[["t", "rtime", "recur", "dtime", "death"]])
    assert likely_duration(table, "dtime") == likely_duration(table, "death") == engine.Duration("dtime", "death")
    assert (likely_duration(table, "rtime").event, likely_duration(table, "t")) == ("recur", None)


def test_an_event_that_everyone_had_equally_long_for_is_an_ordinary_outcome():
    weeks = np.minimum(np.arange(1, 101), 52)
    table = as_table(pd.DataFrame({"week": weeks[::-1], "arrest": weeks[::-1] < 52, "age": np.arange(100) % 37}))
    assert (likely_duration(table, "arrest"), likely_duration(table, "week").event) == (None, "arrest")


@pytest.mark.parametrize(
    ("name", "values", "happened"),
    [
        ("status", (0, 1), 1),
        ("status", (1, 2), 2),
        ("delta", (0, 1), 1),
        ("censored", (1, 0), 0),
        ("status", ("alive", "gone"), "gone"),
        ("status", ("well", "dead"), "dead"),
    ],
)
def test_where_the_times_do_not_tell_the_event_goes_by_convention(name, values, happened):
    times = np.arange(1.0, 101)
    # The few censored rows are short, so the longest times would point the wrong way.
    frame = pd.DataFrame({"time": times % 41 + times / 200, name: np.array(values)[1 * (times % 41 > 3)]})
    assert likely_duration(as_table(frame), "time").happened == happened


def test_the_end_of_a_study_outranks_convention():
    times = np.minimum(np.random.default_rng(0).exponential(size=300), 1.2)
    assert likely_duration(as_table(pd.DataFrame({"time": times, "status": 1 * (times == 1.2)})), "time").happened == 0


def test_names_that_only_hold_a_word_for_time_or_start_are_passed_over():
    frame = cohort().assign(start_dose=lambda rows: rows.time / 2)
    assert likely_duration(as_table(frame), "time").start is None
    assert likely_duration(as_table(frame.rename(columns={"time": "day_charge"})), "died") is None


@pytest.mark.parametrize("name", ["durat", "survt", "stay"])
def test_a_censored_time_is_spotted_under_a_clipped_or_unknown_name(name):
    rng = np.random.default_rng(0)
    times, ends = rng.exponential(80, 400), rng.uniform(70, 81, 400)
    frame = pd.DataFrame({name: np.minimum(times, ends), "pay": rng.gamma(2, size=400), "size": rng.gamma(2, size=400)})
    table = as_table(frame.assign(male=np.arange(400) % 2, cens=1 * (times > ends)))
    assert likely_duration(table, name) == engine.Duration(name, "cens", happened=0)
    assert likely_duration(table, "pay") is None


def test_several_endings_count_together_or_apart():
    frame = cohort()
    kinds = frame.assign(status=frame.died * (1 + np.arange(800) % 2)).drop(columns="died")
    together = replace(likely_duration(as_table(kinds), "time"), horizon=HORIZON)
    found, apart = (engine.effect(kinds, ALONE, "t", one) for one in (together, replace(together, happened=2)))
    assert found.value == pytest.approx(engine.effect(frame, ALONE, "t", TIME).value)
    assert apart.value == pytest.approx(engine.effect(kinds.assign(died=kinds.status == 2), ALONE, "t", TIME).value)
    assert ["a world without it" in " ".join(one.assumptions) for one in (found, apart)] == [False, True]


def test_only_a_units_first_event_counts():
    frame = trials.spells(np.random.default_rng(0))
    again = frame[frame.died == 1].assign(start=lambda rows: rows.time, time=lambda rows: rows.time + 0.1)
    found, once = (engine.effect(rows, GRAPH, "t", SPELLS) for rows in (pd.concat([frame, again]), frame))
    assert (found.value, found.low) == pytest.approx((once.value, once.low))


def settled_horizon(frame, *before):
    (found,) = engine.experiment(frame, "t", engine.Duration("time", "died"), before).values()
    return found.measure.duration.horizon, found.cautions


def test_an_arm_whose_events_all_came_early_does_not_cut_the_horizon_short():
    frame = pd.DataFrame(
        {"t": np.repeat([0, 1], 21), "time": [*np.arange(1, 22) / 3, *np.arange(1, 22) * 8], "died": 1}
    )
    assert settled_horizon(frame) == (150, ())


def test_the_default_horizon_is_one_that_late_entrants_reached():
    random = np.random.default_rng(0)
    year, event = random.uniform(0, 8, 1000), random.exponential(10, 1000)
    frame = pd.DataFrame({"t": np.arange(1000) % 2, "year": year, "time": np.minimum(event, 10 - year)})
    frame["died"] = event < 10 - year
    assert settled_horizon(frame)[0] > 8
    horizon, cautions = settled_horizon(frame, "year")
    assert 2 <= horizon < 4 and not cautions


def test_a_running_total_is_no_predictor_of_censoring():
    frame = cohort().assign(paid=lambda rows: rows.time * np.random.default_rng(1).uniform(20, 30, 800))
    through = engine.Graph([*GRAPH.edges, ("t", "paid"), ("paid", "time")])
    found, without = (engine.effect(frame, graph, "t", TIME) for graph in (through, GRAPH))
    assert found.value == pytest.approx(without.value, abs=0.01)
    adjusted = engine.effect(frame, engine.Graph([*GRAPH.edges, ("paid", "t"), ("paid", "time")]), "t", TIME)
    assert "growing in step with time: paid" in " ".join(adjusted.cautions)


def test_published_figures(reference):
    """As lifelines 0.30 gives them."""
    frame = pd.read_csv(reference / "studies" / "gbsg.csv")
    found = engine.experiment(frame, "hormon", outcome := engine.Duration("rfstime", "status", 1825))[outcome]
    assert [mean.value for mean in found.means] == pytest.approx([1413.42, 1264.12], abs=1)
