"""Cutoffs, against diff-diff and simulated truth."""

import numpy as np
import pandas as pd
import pytest

import engine
from engine.estimation.cutoff_rule import find_rule
from engine.table.table import as_table

from .policy_worlds import CUTOFFS, cutoff


def effect(table, treatment="aid", **options):
    return engine.cutoff_effect(table, "score", "y", 60, treatment, **options)


@pytest.mark.parametrize("name", CUTOFFS)
def test_intervals_hold_the_truth(name):
    found = [(effect(table), truth) for table, truth in map(CUTOFFS[name], range(10))]
    assert sum(one.low < truth < one.high for one, truth in found) >= 8


@pytest.mark.parametrize("fuzzy", [False, True])
def test_it_agrees_with_diff_diff(fuzzy):
    from diff_diff import RegressionDiscontinuity

    table, _ = cutoff(0, 4_000, fuzzy)
    peer = RegressionDiscontinuity(cutoff=60).fit(table, "y", "score", takeup="aid" if fuzzy else None)
    found = effect(table)
    assert found.bandwidth == pytest.approx(peer.h_left)
    assert found.value == pytest.approx(peer.att, rel=1e-2 if fuzzy else 1e-6)
    assert found.high - found.low == pytest.approx(np.ptp(peer.conf_int), rel=0.12)


def test_the_sign_follows_the_treatment_and_the_jump_does_not():
    table, _ = cutoff(0)
    below = effect(table.assign(aid=1 - table["aid"]))
    assert effect(table, None).value == pytest.approx(below.jump.value) == pytest.approx(-below.value)


def test_the_treatment_shows_which_side_holds_the_cutoff():
    score = np.repeat(np.arange(40, 81), 5)
    table = pd.DataFrame({"score": score, "aid": 1 * (score > 60), "row": np.linspace(0, 1, len(score))})
    found = effect(table.assign(y=0.1 * score + 2 * table["aid"]))
    assert found.is_sharp and not found.includes_cutoff
    assert found.value == pytest.approx(2)


def test_weights_count_as_repeated_rows_and_order_does_not_matter():
    table, _ = cutoff(0, step=0.5)
    table["w"] = 1 + (table["y"] > 0)
    weighted = engine.prepare(table, engine.Preparation(roles=engine.Roles(weight="w")))
    repeated = engine.prepare(table.loc[table.index.repeat(table["w"])], engine.Preparation(keep_copies=True))
    assert effect(weighted, bandwidth=10).value == pytest.approx(effect(repeated, bandwidth=10).value)
    assert effect(table.sample(frac=1, random_state=0)).low == pytest.approx(effect(table).low)


def test_a_treatment_that_ignores_the_cutoff_has_no_bounded_effect():
    table, _ = cutoff(0)
    found = effect(table.assign(aid=1 * (table["age"] > 20)))
    assert not found.is_bounded and "does not clearly jump" in found.cautions[0]


@pytest.mark.parametrize("step", [0, 1])
def test_the_checks_see_sorting_and_other_jumps(step):
    table, _ = cutoff(0, 5_000, step=step)
    clean = engine.cutoff_checks(table, "score", 60, "aid", ["age"])
    assert clean.density[1] > 0.05 and clean.other_jumps.loc["age", "p"] > 0.05
    nudged = table["score"].between(56, 59.99) & (table["age"] > 19.5)
    table = table.assign(score=table["score"] + 4 * nudged, aid=table["aid"] + nudged)
    found = engine.cutoff_checks(table, "score", 60, "aid", ["age"])
    assert found.density[0] > 1 and found.density[1] < 0.001 and found.other_jumps.loc["age", "p"] < 0.01


@pytest.mark.parametrize("options", [{}, {"step": 1}, {"fuzzy": True, "rows": 3_000}])
@pytest.mark.parametrize("seed", range(3))
def test_the_rule_is_found(options, seed):
    rule = find_rule(as_table(cutoff(seed, **options)[0]), "aid", ["age", "score"])
    assert (rule.score, rule.cutoff, rule.is_sharp) == ("score", 60, "fuzzy" not in options)


@pytest.mark.parametrize("steepness", [0, 1, 3, 6])
def test_a_smooth_choice_is_no_rule(steepness):
    for seed in range(10):
        rng = np.random.default_rng(seed)
        score = rng.normal(size=2_000).round(1 + seed % 3)
        table = pd.DataFrame({"score": score, "aid": 1 * (steepness * score > rng.logistic(size=2_000))})
        table["other"] = rng.normal(size=2_000)
        assert find_rule(as_table(table.sort_values("aid")), "aid", ["score"]) is None


def test_groups_with_scores_of_their_own_are_no_rule():
    rng = np.random.default_rng(0)
    person, taken = rng.integers(30, size=3_000), rng.integers(2, size=3_000)
    table = pd.DataFrame({"weight": rng.normal(70, 9, 30)[person], "man": person % 2})
    table = as_table(table.assign(taken=taken, apart=10 * taken + rng.random(3_000)))
    assert find_rule(table, "man", ["weight"]) is None and find_rule(table, "taken", ["apart"]) is None


@pytest.mark.parametrize(
    ("arguments", "message"),
    [({"cutoff": 200}, "Each side needs"), ({"cutoff": "x"}, "must be a number"), ({"bandwidth": 0.01}, "bandwidth")],
)
def test_refusals_say_why(arguments, message):
    with pytest.raises(engine.InputError, match=message):
        engine.cutoff_effect(cutoff(0)[0], "score", "y", **{"cutoff": 60} | arguments)


def test_the_published_study(reference):
    table = engine.read_table(reference / "studies/transfers.csv")
    found = engine.cutoff_effect(table, "Income_Centered", "Support", 0, "Participation")
    assert (found.value, found.low, found.high) == pytest.approx((-0.05, -0.19, 0.10), abs=0.03)


def test_an_adjusted_effect_names_the_cutoff_that_decided_the_treatment():
    graph = engine.Graph([("score", "aid"), ("score", "y"), ("aid", "y")])
    caution = engine.effect(cutoff(0)[0], graph, "aid", "y").cautions[-1]
    assert "aid is 1 above a cutoff of 60" in caution and "cutoff_effect" in caution
