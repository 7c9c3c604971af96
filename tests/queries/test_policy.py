"""Policies, against closed forms, simulated truth, diff-diff and published studies."""

import pickle

import numpy as np
import pandas as pd
import pytest

import engine
from engine.estimation.policy import estimators

from .policy_worlds import POLICIES, groups, growing, long_table, panel, series


def figures(estimate):
    return estimate.value, estimate.low, estimate.high


def effect(table, **options):
    return engine.policy_effect(table, "law", "y", **options)


@pytest.mark.parametrize("name", POLICIES)
def test_intervals_hold_the_truth(name):
    worlds = [POLICIES[name](seed) for seed in range(10)]
    found = [(effect(table, controls=["rival"] * ("control" in name)), truth) for table, truth in worlds]
    assert sum(one.low < truth < one.high for one, truth in found) >= 8
    assert np.median([one.high - one.low for one, _ in found]) < 8


@pytest.mark.parametrize("starts", [[6], [6, 6, 6], [3, 5, 5, 8]])
@pytest.mark.parametrize("units", [5, 12])
def test_without_noise_each_period_is_exact(starts, units):
    rng = np.random.default_rng(0)
    begun = np.array(starts + [10] * (units - len(starts)))
    outcomes = rng.normal(size=(units, 1)) + rng.normal(size=10)
    table, truth = long_table(outcomes, begun, 1.0 + np.arange(10) - begun[:, None])
    found = effect(table.drop(index=[1, 43]))
    assert found.value == pytest.approx(truth)
    assert found.by_period["value"].to_numpy() == pytest.approx(1 + found.by_period.index)


def test_named_units_must_exist_and_may_be_all_of_them():
    table = pd.DataFrame([(state, year) for state in "abcdef" for year in range(2000, 2020)], columns=["state", "year"])
    table["y"] = np.random.default_rng(0).normal(size=len(table)) + 3 * (table["year"] >= 2015)

    def named(adopters):
        return figures(engine.policy_effect(table, adopters, "y", unit="state", time="year", start=2015))

    assert named(engine.Condition("state", tuple("abcdef"))) == named(None)
    with pytest.raises(engine.InputError, match="No row has “state” = B"):
        named(engine.Condition("state", ("a", "B")))


def test_two_groups_and_two_periods_give_the_textbook_figures():
    table, _ = groups(0)
    cells = table.groupby(["north", "period"])["y"]
    found = effect(table)
    assert found.value == pytest.approx(cells.mean() @ [1, -1, -1, 1])
    assert found.high - found.value == pytest.approx(1.96 * np.sqrt((cells.sem() ** 2).sum()), rel=0.02)
    with pytest.raises(engine.InputError):
        engine.policy_effect(table.drop(columns="law"), "north", "y")
    by_group = engine.policy_effect(table.drop(columns="law").rename(columns={"period": "post"}), "north", "y")
    assert figures(by_group) == pytest.approx(figures(found))
    worded = table.assign(period=table["period"].map({0: "before", 1: "after"}))
    assert figures(effect(worded)) == pytest.approx(figures(found))


def test_synthetic_weights_agree_with_diff_diff():
    from diff_diff import SyntheticDiD

    table, _ = panel(0, starts=[14] * 3)
    wide, treated = table["y"].to_numpy().reshape(30, 20), table.groupby("state")["law"].max().to_numpy(bool)
    own = estimators._synthetic(estimators.Paths(wide[treated, :14], wide[~treated, :14], wide[~treated, 14:]))
    table["group"] = np.repeat(1 * treated, 20)
    peer = SyntheticDiD(n_bootstrap=2).fit(table, "y", "group", "state", "year", post_periods=[*range(2004, 2010)])
    assert np.mean(wide[treated, 14:] - own.expected) == pytest.approx(peer.att, abs=0.03)


@pytest.mark.parametrize("world", [panel, groups, series])
def test_row_order_units_and_pickling_do_not_matter(world):
    table, _ = world(1)
    found = effect(table)
    other = effect(table.assign(y=1e6 + 1e3 * table["y"]).sample(frac=1, random_state=0))
    assert np.divide(figures(other), 1e3) == pytest.approx(figures(pickle.loads(pickle.dumps(found))), rel=1e-4)


def test_a_start_stands_for_the_treatment_column():
    table, _ = panel(0)
    marked = table.assign(law=table.groupby("state")["law"].transform("max"))
    assert figures(effect(marked, start=2004)) == pytest.approx(figures(effect(table)))
    with pytest.raises(engine.InputError, match="say when the policy began"):
        effect(marked)
    alone, _ = series(0)
    assert figures(engine.policy_effect(alone, None, "y", start="2018-06-15")) == pytest.approx(figures(effect(alone)))


def test_a_control_series_sharpens_the_answer_and_seasons_are_found():
    table, _ = series(0, market=1)
    alone, helped = effect(table), effect(table, controls=["rival"])
    assert helped.high - helped.low < 0.7 * (alone.high - alone.low)
    assert helped.seasons == (12,)


def test_a_series_that_grows_by_a_percentage_is_forecast_in_logarithms():
    found = effect(growing(0)[0])
    assert found.is_logged and found.high - found.low < 5
    assert not effect(series(0)[0]).is_logged


def test_the_line_before_the_start_follows_a_drifting_series():
    earlier = effect(series(0, drift=3)[0]).paths.loc[:-1]
    assert (earlier["actual"] - earlier["expected"]).std() == pytest.approx(3.2, rel=0.25)


def test_two_groups_that_were_already_parting_are_not_taken_as_parallel():
    table, truth = groups(0, rows=20_000, periods=9)
    table["y"] += 0.5 * table["north"] * table["period"]
    found = effect(table)
    # Plain difference in differences is off by 2.25.
    assert found.value == pytest.approx(truth, abs=0.4) and found.low < truth < found.high
    assert engine.policy_checks(table, "law", "y").earlier_trend.value == pytest.approx(0.5, abs=0.05)


def test_earlier_trends_are_checked_when_every_unit_adopts():
    table, _ = panel(0, units=24, starts=[8, 14] * 12, trends=0)
    early = table.groupby("state")["law"].transform("sum") == 12
    steep = engine.policy_checks(table.assign(y=table["y"] + early * (table["year"] - 1990)), "law", "y")
    assert steep.earlier_trend.value == pytest.approx(1, abs=0.2)


def test_a_control_in_a_panel_takes_its_part_out():
    table, _ = panel(0, starts=[14] * 5, trends=0)
    table["price"] = np.random.default_rng(0).normal(size=len(table)) + 2 * table["law"]
    moved = table.assign(y=table["y"] + 3 * table["price"])
    assert effect(moved, controls=["price"]).value == pytest.approx(effect(table).value, abs=0.3)


def test_rows_that_cannot_be_used_are_named():
    table, _ = panel(0, starts=[0, 14, 14])
    table.loc[(table["year"] == 2009) & (table.groupby("state")["law"].transform("mean") < 1), "law"] = 0
    found = effect(table)
    assert found.notes == (
        "Left out: 2 rows from after the policy was withdrawn and 20 rows of units never seen without the policy.",
    )
    assert found.rows_used == len(table) - 22


def test_the_checks_see_an_early_effect_and_a_steep_trend():
    table, _ = panel(0, starts=[14] * 5, trends=0)
    clean = engine.policy_checks(table, "law", "y")
    assert not clean.earlier_trend.excludes_zero and clean.as_large < 0.05
    assert not clean.placebo_dates[2].excludes_zero
    adopter = table.groupby("state")["law"].transform("max")
    early = engine.policy_checks(table.assign(y=table["y"] + 5 * adopter * (table["year"] >= 2002)), "law", "y")
    assert early.placebo_dates[2].low > 2
    steep = engine.policy_checks(table.assign(y=table["y"] + 0.5 * adopter * table["year"]), "law", "y")
    assert steep.earlier_trend.value == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: table.assign(law=np.random.default_rng(0).integers(2, size=len(table))), "on and off"),
        (lambda table: table.assign(law=table["y"] + 1), "two values"),
        (lambda table: table.drop(columns="year"), "which is the time"),
        (lambda table: table.assign(y=1.0), "does not vary"),
        (lambda table: table.assign(y=table["y"].mask(table["law"] == 1)), "before the policy and under it"),
        (lambda table: table[table["year"] > 2000].assign(law=lambda own: 1 * (own["year"] > 2003)), "at least 8"),
    ],
)
def test_refusals_say_why(change, message):
    with pytest.raises(engine.InputError, match=message):
        effect(change(panel(0)[0]))


def test_four_averages_cannot_be_told_from_chance():
    table = pd.DataFrame({"state": [*"aabb"], "year": [1, 2, 1, 2], "law": [0, 0, 0, 1], "y": [1.1, 2.2, 1.5, 4.0]})
    with pytest.raises(engine.InputError, match="cannot be told from chance"):
        effect(table)


@pytest.mark.parametrize(
    ("name", "treatment", "outcome", "published"),
    [
        ("castle", "post", "l_homicide", 0.069),
        ("organ_donors", "policy", "Rate", -0.022),
        ("prop99", "treated", "PacksPerCapita", -15.6),
        ("injury", "raised", "ldurat", 0.19),
    ],
)
def test_published_studies(reference, name, treatment, outcome, published):
    found = engine.policy_effect(engine.read_table(reference / f"studies/{name}.csv"), treatment, outcome)
    assert found.value == pytest.approx(published, abs=(found.high - found.low) / 8)
