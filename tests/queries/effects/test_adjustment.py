import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, ndtr

import engine
from benchmarks.effect_simulations import binary_study, confounded_graph, dose_study
from engine.basics import no_progress
from engine.estimation.contrast import Contrast
from engine.estimation.fitting import respond
from engine.queries.effects.confounding import e_value, robustness_value

ON_OFF = Contrast((1,), (0,))


def varying(rows=3000, seed=0):
    """The effect is 1 + z, and the treated have higher z."""
    rng = np.random.default_rng(seed)
    z = rng.normal(size=rows)
    t = (rng.random(rows) < expit(z)) * 1
    return pd.DataFrame({"z": z, "t": t, "y": t * (1 + z) + z + rng.normal(size=rows)})


def effect(frame, *values, **options):
    return engine.effect(frame, confounded_graph(frame), "t", "y", *values, **options)


def fitted(frame, change=ON_OFF):
    return respond(frame, confounded_graph(frame), ["t"], "y", change, None, 0, no_progress)


def covers(found, truth):
    return found.low < truth < found.high


@pytest.mark.parametrize("design", range(3))
def test_nonlinear_confounding_is_removed(design):
    frame, effects = binary_study(design, 3000)
    assert effect(frame).value == pytest.approx(effects.mean(), abs=0.13)
    frame, response = dose_study(design, 3000)
    graph = confounded_graph(frame)
    added = engine.shift_effect(frame, graph, "t", "y", by=0.5)
    assert added.value == pytest.approx(np.mean(response(frame.t + 0.5) - response(frame.t)), abs=0.04)


def test_scaling_and_setting_an_amount():
    frame, response = dose_study(1, 3000)
    halved = engine.shift_effect(frame, confounded_graph(frame), "t", "y", times=0.5)
    assert halved.value == pytest.approx(np.mean(response(frame.t / 2) - response(frame.t)), abs=0.04)
    doses = engine.dose_response(frame, confounded_graph(frame), "t", "y")
    assert max(abs(dose.mean.value - response(dose.value).mean()) for dose in doses) < 0.25


def test_intervals_cover_in_small_samples():
    found = [effect(varying(50, seed)) for seed in range(100)]
    assert 0.9 <= np.mean([covers(estimate, 1) for estimate in found]) < 1


def test_effects_vary_by_row_and_the_treated_differ():
    frame = varying().set_axis(np.arange(3000)[::-1] + 10)
    effects = engine.unit_effects(frame, confounded_graph(frame), "t", "y")
    assert np.sqrt(np.mean((effects - 1 - frame.z) ** 2)) < 0.12
    treated = effect(frame, among="treated")
    assert covers(treated, 1 + frame.z[frame.t == 1].mean())
    assert treated.low > effect(frame).high


def test_subgroups_find_the_modifier():
    frame = varying().assign(other=np.random.default_rng(1).normal(size=3000))
    found = engine.subgroup_effects(frame, confounded_graph(frame), "t", "y")
    assert found.covariate.name == "z"
    assert found.p_value < 1e-6
    assert np.mean([abs(group.effect.value - 1 - group.centre) for group in found.groups]) < 0.2


def test_the_distribution_under_each_arm():
    frame = varying()
    spread = engine.outcome_distributions(frame, confounded_graph(frame), "t", "y")
    edges = (spread.centres[1:] + spread.centres[:-1]) / 2
    assert spread.first.cumsum()[:-1] == pytest.approx(ndtr((edges - 1) / np.sqrt(5)), abs=0.03)
    assert spread.second.cumsum()[:-1] == pytest.approx(ndtr(edges / np.sqrt(2)), abs=0.03)


def test_all_four_confounders_are_adjusted_for():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(1500, 4)), columns=list("abcd"))
    total = frame.sum(axis=1)
    frame["t"] = total + rng.normal(size=1500)
    found = effect(frame.assign(y=2 * frame.t + 3 * total + rng.normal(size=1500)))
    assert found.route.covariates == ("a", "b", "c", "d")
    assert found.value == pytest.approx(2, abs=0.08)


def test_outcomes_missing_more_among_the_treated_are_weighted_for():
    frame = varying(4000)
    lost = np.random.default_rng(1).random(4000) < frame.t * expit(frame.z)
    found = effect(frame.assign(y=frame.y.mask(lost)))
    assert found.value == pytest.approx(1 + frame.z.mean(), abs=0.12)
    assert found.rows_used == (~lost).sum()


def test_only_the_needed_columns_drop_rows():
    frame = varying(300)
    graph = confounded_graph(frame)
    frame = frame.assign(unrelated=np.nan, z=frame.z.mask(frame.index < 7))
    assert engine.effect(frame, graph, "t", "y").rows_used == 293
    assert engine.unit_effects(frame, graph, "t", "y").isna().tolist() == [True] * 7 + [False] * 293


def test_several_levels_text_and_rare_categories():
    rng = np.random.default_rng(0)
    site = rng.choice(["north", "south", "west"], 1500)
    site[:2] = "isle", "moor"
    t = np.where(rng.random(1500) < 0.2 + 0.4 * (site == "north"), "b", rng.choice(["a", "c"], 1500))
    y = rng.poisson(2 + 3 * (site == "north") + 2 * (t == "b") + (t == "c"))
    frame = pd.DataFrame({"site": site, "t": t, "y": y})
    assert covers(effect(frame, "b", "a"), 2)
    assert covers(effect(frame, "c", "b"), -1)


def test_whole_number_treatments_can_be_shifted_by_a_fraction():
    rng = np.random.default_rng(0)
    z = rng.normal(size=2000)
    t = rng.binomial(4, expit(z)) * 2
    frame = pd.DataFrame({"z": z, "t": t, "y": 1.5 * t + 2 * z + rng.normal(size=2000)})
    assert engine.shift_effect(frame, confounded_graph(frame), "t", "y", by=0.5).value == pytest.approx(0.75, abs=0.03)
    assert effect(frame, 6, 2).value == pytest.approx(6, abs=0.25)
    assert effect(frame, 3, 2).value == pytest.approx(1.5, abs=0.1)


@pytest.mark.parametrize("amount", [False, True])
def test_two_variables_set_together(amount):
    rng = np.random.default_rng(0)
    z = rng.normal(size=3000)
    t = (rng.random(3000) < expit(z)) * 1
    u = z + rng.normal(size=3000) if amount else (rng.random(3000) < expit(t - z)) * 1
    frame = pd.DataFrame({"z": z, "t": t, "u": u, "y": t + 2 * u + 3 * t * u + z + rng.normal(size=3000)})
    graph = engine.Graph([("z", "t"), ("z", "u"), ("t", "u"), ("z", "y"), ("t", "y"), ("u", "y")])
    assert engine.effect(frame, graph, ["t", "u"], "y", [1, 1], [0, 0]).value == pytest.approx(6, abs=0.2)
    assert engine.effect(frame, graph, ["t", "u"], "y", [1, 1], [0, 1]).value == pytest.approx(4, abs=0.2)


def test_copies_of_a_row_add_nothing_once_clustered():
    frame = varying(300)
    graph = confounded_graph(frame)
    repeated = pd.concat([frame.assign(person=[f"p{row}" for row in range(300)])] * 6)
    clustered = engine.effect(repeated, graph, "t", "y", approach=engine.Approach(cluster="person"))
    once = effect(frame)
    assert clustered.high - clustered.low == pytest.approx(once.high - once.low, rel=0.3)


def test_poor_overlap_is_flagged_and_can_be_trimmed():
    frame = varying()
    frame = frame[(frame.z > -0.5) | (frame.t == 0)]
    everyone, trimmed = effect(frame), effect(frame, among="overlap")
    assert everyone.poor_overlap
    assert any("Overlap is poor" in sentence for sentence in everyone.assumptions)
    assert not trimmed.poor_overlap
    assert covers(trimmed, 1 + frame.z[frame.z > -0.5].mean())


def test_a_treatment_that_a_covariate_fixes_has_no_effect_that_the_interval_vouches_for():
    rng = np.random.default_rng(0)
    z = rng.normal(size=2000)
    frame = pd.DataFrame({"z": z, "t": (z > 0) * 1, "y": 10 * (z > 0) + rng.normal(size=2000)})
    found = effect(frame.assign(z=np.digitize(z, [-0.7, 0, 0.7]).astype(str)))
    assert found.poor_overlap
    assert not found.excludes_zero


def test_no_ratio_is_given_for_a_chance_that_cannot_be_told_from_zero():
    rng = np.random.default_rng(0)
    t, z = rng.normal(size=(2, 200))
    frame = pd.DataFrame({"z": z, "t": t + z, "y": (t + z < -0.5) * 1})
    for treated in (0.0, 0.5, 1.0):
        found = effect(frame, treated, -1.0)
        assert found.high < -0.5
        assert found.risk_ratio is None or found.risk_ratio.high < 1


def test_order_and_units_do_not_matter():
    frame = binary_study(0, 400)[0]
    found = effect(frame)
    other = effect(
        frame.sample(frac=1, random_state=1).iloc[:, ::-1].assign(a=lambda f: 1000 * f.a, y=lambda f: f.y * 1e6)
    )
    assert (other.value, other.high) == pytest.approx((1e6 * found.value, 1e6 * found.high), rel=1e-4)
    assert pickle.loads(pickle.dumps(found)) == effect(frame)


def test_constant_and_copied_covariates_change_little():
    frame = varying(1000)
    assert effect(frame.assign(one=1.0, copy=frame.z, word="a")).value == pytest.approx(effect(frame).value, abs=0.03)


@pytest.mark.parametrize(
    ("change", "values", "message"),
    [
        ({}, (7, 0), "“t” cannot be 7"),
        ({}, (1, 1), "are the same"),
        ({}, (1, 0, "some"), "“among”"),
        ({"t": lambda f: f.z + f.t}, (50, 0), "outside the data's range of “t”"),
        ({"t": 1}, (1, 0), "“t”"),
        ({"t": lambda f: (f.index < 2) * 1}, (1, 0), "only 2 usable rows"),
        ({"y": 3.0}, (1, 0), "“y” has the same value"),
        ({"z": np.nan}, (1, 0), "“z”"),
        ({"y": lambda f: np.array(["a", "b", "c"])[f.index % 3]}, (1, 0), "categories"),
        ({"z": lambda f: "id" + f.index.astype(str)}, (1, 0), "“z”"),
    ],
)
def test_bad_input_is_named(change, values, message):
    with pytest.raises(engine.InputError, match=message):
        effect(varying(100).assign(**change), *values)


def test_shifts_that_make_no_sense_are_refused():
    frame = varying(100)
    graph = confounded_graph(frame)
    with pytest.raises(engine.InputError, match="cannot be shifted"):
        engine.shift_effect(frame, graph, "t", "y")
    with pytest.raises(engine.InputError, match="outside"):
        engine.shift_effect(frame, graph, "z", "y", by=100)
    assert "outside" in engine.shift_effect(frame, graph, "z", "y", by=2).cautions[0]


def test_sensitivity_formulas_match_published_values():
    assert e_value(3.9) == pytest.approx(7.26, abs=0.005)
    # Cinelli and Hazlett's Darfur study: t = 4.18 on 783 degrees of freedom.
    assert robustness_value(4.18 / np.sqrt(783)) == pytest.approx(0.139, abs=0.001)


def test_the_benchmark_is_the_bias_from_a_hidden_twin():
    z, hidden, first, second = np.random.default_rng(0).normal(size=(4, 5000))
    frame = pd.DataFrame({"z": z, "t": z + hidden + first, "y": z + hidden + second})
    asked = frame, confounded_graph(frame), "t", "y"
    (twin,) = engine.sensitivity(*asked, by=0.1).benchmarks.to_dict("records")
    # The partial R² of z is 1/3 with t and 1/10 with y; that of the twin, given z, is 1/2 and 1/3.
    assert [twin[name] for name in ("treatment", "outcome")] == pytest.approx([1 / 3, 1 / 10], abs=0.02)
    assert [twin[f"hidden {name}"] for name in ("treatment", "outcome")] == pytest.approx([1 / 2, 1 / 3], abs=0.05)
    assert twin["bias"] == pytest.approx(0.05, rel=0.12)
    assert twin["erases"]
    real = engine.sensitivity(frame.assign(y=frame.y + 2 * frame.t), *asked[1:], by=0.1)
    assert not real.benchmarks.erases[0]


def test_weighting_balances_and_the_simpler_estimates_differ_as_they_should():
    frame = varying()
    naive, _, weighting = engine.simpler_estimates(frame, confounded_graph(frame), "t", "y").values()
    assert naive.value == pytest.approx(frame.y[frame.t == 1].mean() - frame.y[frame.t == 0].mean())
    assert covers(weighting, 1)
    balance = engine.overlap(frame, confounded_graph(frame), "t", "y").balance
    assert balance.before[0] > 0.7
    assert abs(balance.after[0]) < 0.1


def test_placebo_and_halves():
    frame = varying(1000)
    found = engine.placebo_and_halves(frame, confounded_graph(frame), "t", "y")
    assert covers(found.placebo, 0)
    assert found.halves_agree
    assert [half.rows_used for half in found.halves] == [500, 500]
