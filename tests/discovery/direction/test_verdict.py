import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import engine
from benchmarks.direction import FRESH_SEED, R_SCORES
from training.direction_simulator import FAMILIES, simulate


def made(mechanism, rows=800, seed=0, cause="normal"):
    random = np.random.default_rng(seed)
    x = getattr(random, cause)(size=rows)
    return pd.DataFrame({"x": x, "y": mechanism(x, random)})


def curved(x, random):
    return x + x**3 + random.normal(size=len(x))


def ring():
    random = np.random.default_rng(0)
    turn = random.uniform(0, 2 * np.pi, 800)
    return pd.DataFrame({"x": np.cos(turn), "y": np.sin(turn)}) + random.normal(0, 0.05, (800, 2))


def lines(result):
    return {line.method: line for line in result.evidence}


def test_day_causes_temperature_with_the_scores_of_r(reference):
    result = engine.direction(pd.read_csv(reference / "notebook" / "temperature_1000.csv"), "day", "temperature")
    assert result.verdict == "forward"
    assert result.additive.scores == pytest.approx(R_SCORES, abs=0.03)
    assert result.additive.backward_p < 1e-100 < 0.001 < result.additive.forward_p < 0.05


@pytest.mark.parametrize(
    ("method", "cause", "mechanism"),
    [
        ("additive", "normal", curved),
        ("likelihood", "normal", curved),
        ("lingam", "uniform", lambda x, r: x + r.uniform(size=len(x))),
        ("scale_likelihood", "normal", lambda x, r: np.tanh(x) + 0.3 * np.exp(x / 2) * r.normal(size=len(x))),
        ("scale_independence", "normal", lambda x, r: np.tanh(x) + 0.3 * np.exp(x / 2) * r.normal(size=len(x))),
        ("post_nonlinear", "normal", lambda x, r: np.exp(np.tanh(2 * x) + 0.3 * r.normal(size=len(x)))),
        ("discrete", "poisson", lambda x, r: x % 3 + r.integers(0, 3, len(x))),
    ],
)
def test_each_method_finds_the_direction_where_its_assumptions_hold(method, cause, mechanism):
    result = engine.direction(made(mechanism, cause=cause), "x", "y")
    assert (lines(result)[method].lean, lines(result)[method].assumptions) == ("forward", "fits")
    assert result.verdict == "forward"


def test_noise_of_varying_spread_misleads_the_additive_test_but_not_the_verdict():
    result = engine.direction(made(lambda x, r: np.tanh(x + 0.5) * r.uniform(size=len(x))), "x", "y")
    assert result.additive.forward_statistic > result.additive.backward_statistic
    assert lines(result)["additive"].assumptions == "fails"
    assert lines(result)["quantile"].lean == "forward"
    assert result.verdict == "forward"


@settings(max_examples=24)
@given(st.sampled_from(list(FAMILIES)), st.integers(0, 1_000))
def test_swapping_units_and_row_order_change_nothing(family, seed):
    columns = simulate(family, FRESH_SEED + seed, rows=150)
    frame = pd.DataFrame({c.name: pd.Series(c.values).astype(str) if c.levels else c.values for c in columns})
    result, swapped = engine.direction(frame, "cause", "effect"), engine.direction(frame, "effect", "cause")
    assert swapped.probability == 1 - result.probability
    assert swapped.verdict == {"forward": "backward", "backward": "forward"}.get(result.verdict, result.verdict)
    assert swapped.additive.forward_p == pytest.approx(result.additive.backward_p)

    other = frame.sample(frac=1, random_state=seed).rename(columns={"cause": "z"})
    for name, factor in (("z", 1e6), ("effect", 1e-3)):
        if other[name].dtype == float:
            other[name] = factor * (other[name] + 32)
    moved = engine.direction(other, "z", "effect")
    assert moved.probability == pytest.approx(result.probability, abs=1e-6)
    assert moved.additive.forward_p == pytest.approx(result.additive.forward_p, abs=1e-6)


def test_turning_a_rounded_column_upside_down_changes_nothing():
    frame = made(lambda x, r: x + r.normal(size=len(x)) + x * x / 20, rows=200).round(1)
    flipped = engine.direction(frame.assign(x=-frame.x), "x", "y")
    assert flipped.probability == pytest.approx(engine.direction(frame, "x", "y").probability, abs=1e-6)


@pytest.mark.parametrize(("slope", "verdict"), [(1, "undecided"), (0, "independent")])
def test_it_abstains_where_there_is_nothing_to_find(slope, verdict):
    frames = (made(lambda x, r: slope * x + r.normal(size=len(x)), 150 + 40 * seed, seed) for seed in range(20))
    results = [engine.direction(frame, "x", "y") for frame in frames]
    expected = verdict, "linear_gaussian" if slope else None
    assert sum((r.verdict, r.reason) == expected and 0.4 < r.probability < 0.6 for r in results) >= 18


@pytest.mark.parametrize(
    ("frame", "reason"),
    [
        (made(curved, rows=12), "few_rows"),
        (made(lambda x, r: x), "one_to_one"),
        (made(lambda x, r: np.exp(-x)), "one_to_one"),
        (made(lambda x, r: x + r.normal(size=len(x))) > 0, "few_values"),
        (ring(), "no_model_fits"),
    ],
)
def test_undecided_says_why(frame, reason):
    result = engine.direction(frame, "x", "y")
    assert (result.verdict, result.reason) == ("undecided", reason)


def test_confidence_falls_on_data_unlike_the_simulations():
    cross = made(lambda x, r: x * r.choice([-1, 1], len(x)) + 0.05 * r.normal(size=len(x)))
    result = engine.direction(cross, "x", "y")
    assert result.familiarity < 0.8
    assert result.verdict == "undecided"
    assert engine.direction(made(curved), "x", "y").familiarity == 1


@pytest.mark.parametrize("wiggle", [lambda x: 19 * x % 1, lambda x: np.sin(80 * x)])
def test_a_curve_too_fine_for_the_models_is_never_called_backward(wiggle):
    frame = made(lambda x, r: wiggle(x) + 0.05 * r.normal(size=len(x)), cause="uniform")
    assert engine.direction(frame, "x", "y").verdict in ("forward", "undecided")


def test_adjusting_removes_a_common_cause_and_keeps_a_real_link():
    random = np.random.default_rng(0)
    z, u, v = random.uniform(-1, 1, (3, 1_000))
    frame = pd.DataFrame({"z": z, "x": 3 * z + u, "bystander": 4 * z**2 + v, "y": 4 * z**2 + u + v})
    assert engine.direction(frame, "x", "bystander").verdict != "independent"
    assert engine.direction(frame, "x", "bystander", given=["z"]).verdict == "independent"
    assert engine.direction(frame, "x", "y", given=["z"]).verdict == "forward"


def test_methods_for_measurements_stand_aside_for_a_two_level_column():
    result = engine.direction(made(lambda x, r: x + r.normal(size=len(x)) > 0), "x", "y")
    assert [line.method for line in result.evidence if line.assumptions != "inapplicable"] == ["discrete"]
    assert result.verdict in ("forward", "undecided")


def test_names_of_categories_do_not_matter():
    random = np.random.default_rng(0)
    group = random.integers(0, 4, 600)
    y = np.array([0, 7, 3, 12])[group] + random.uniform(0, 2, 600)
    first, second = (pd.DataFrame({"x": np.array(list(names))[group], "y": y}) for names in ("abcd", "cadb"))
    result = engine.direction(first, "x", "y")
    assert result.verdict == "forward"
    assert result.probability == engine.direction(second, "x", "y").probability
    assert [line.method for line in result.evidence if line.assumptions != "inapplicable"] == ["discrete"]


def test_a_large_table_is_tested_whole_and_its_subsample_is_stated():
    frame = made(curved, rows=12_000)
    frame.loc[:9, "y"] = np.nan
    result = pickle.loads(pickle.dumps(engine.direction(frame, "x", "y")))
    assert (result.rows_used, result.additive.rows_tested, result.rows_sampled) == (11_990, 11_990, 10_000)
    assert result.rows_left_out == 10
    assert result.additive.scores["independent"] == pytest.approx(-np.log(frame.dropna().var()).sum())


def test_a_rare_value_survives_the_subsample():
    frame = made(lambda x, r: np.arange(len(x)) == 0, rows=20_000)
    assert engine.direction(frame, "x", "y").verdict in ("independent", "undecided")


def test_permutation_on_request():
    permuted, gamma = (engine.direction(made(curved, 200), "x", "y", permute=asked).additive for asked in (True, False))
    assert (permuted.permuted, gamma.permuted) == (True, False)
    assert permuted.backward_p == 1 / 200
    assert permuted.forward_p == pytest.approx(gamma.forward_p, abs=0.08)


@pytest.mark.parametrize("factor", [1e-200, 1e30])
def test_extreme_units(factor):
    frame = made(curved, rows=200)
    extreme = engine.direction(frame.assign(y=frame.y * factor), "x", "y")
    assert extreme.probability == pytest.approx(engine.direction(frame, "x", "y").probability)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        (("x", "x"), "two different"),
        (("x", "nope"), "no column “nope”"),
        (("x", "constant"), "“constant” has the same value"),
        (("x", "empty"), "“empty”"),
        (("x", "name"), "“name”"),
        (("x", "y", ["x"]), "“x” is one of the two"),
        (("x", "y", ["copy"]), "“x” is fixed by “copy”"),
        (("x", "colour", ["y"]), "“colour” holds unordered"),
    ],
)
def test_bad_input_names_the_column(columns, message):
    frame = made(curved, rows=120)
    frame = frame.assign(constant=1, empty=np.nan, copy=frame.x, colour=["red", "green", "blue"] * 40)
    with pytest.raises(engine.InputError, match=message):
        engine.direction(frame.assign(name=[f"row {row}" for row in range(120)]), *columns)
