import numpy as np
import pandas as pd
import pytest
from scipy import stats

import engine

from . import trials


def trial(rows=400):
    return trials.trial(np.random.default_rng(0), rows)


@pytest.mark.parametrize("case", trials.EXPERIMENTS, ids=lambda case: case.__name__)
def test_intervals_cover(case):
    assert sum(case(np.random.default_rng(seed)).covered for seed in range(20)) >= 17


def test_the_plain_difference_is_welchs():
    frame = trial(2000)
    found = engine.experiment(frame, "arm", ["y"])["y"]
    welch = stats.ttest_ind(frame.y[frame.arm == 1], frame.y[frame.arm == 0], equal_var=False)
    assert (found.low, found.high) == pytest.approx(welch.confidence_interval(), abs=1e-3)
    assert found.detectable == pytest.approx(2.8 * found.value / welch.statistic, rel=0.01)
    assert found.lift is None


def test_a_baseline_narrows_the_interval_and_its_missing_values_cost_no_row():
    frame = trial()
    frame.loc[:40, "x0"] = np.nan
    plain, sharpened = (engine.experiment(frame, "arm", "y", before)["y"] for before in ([], ["x0", "x1"]))
    assert sharpened.high - sharpened.low < 0.8 * (plain.high - plain.low)
    assert sharpened.rows_used == 400


def test_every_arm_and_outcome_counts_in_the_correction():
    frame = trial(900).assign(arm=np.tile(["old", "new", "newer"], 300))
    alone = engine.experiment(frame, "arm", ["x0"], treated="new", control="old")["x0"]
    found = engine.experiment(frame, "arm", ["y", "x0"], treated=["new", "newer"], control="old")
    among = found["x0", "new"]
    assert len(found) == 4
    assert (among.low, alone.corrected.low) == pytest.approx((alone.low, alone.low))
    assert among.p_value == pytest.approx(1 - (1 - alone.p_value) ** 4)
    assert (among.corrected.high - among.value) / (among.high - among.value) == pytest.approx(2.491 / 1.96, rel=0.01)


def test_lift_is_the_ratio_of_the_means():
    frame = trial().assign(y=lambda rows: np.exp(rows.y / 3))
    means = frame.groupby("arm").y.mean()
    assert engine.experiment(frame, "arm", "y")["y"].lift.value == pytest.approx(means[1] / means[0] - 1)


def test_compliers_get_walds_ratio_whichever_way_the_column_is_coded():
    frame = trial(2000).assign(took=lambda rows: rows.arm * (rows.x2 > 0))
    gaps = frame.groupby("arm").mean().diff().iloc[1]
    for coded in frame, frame.assign(took=1 - frame.took):
        assert engine.experiment(coded, "arm", "y", took="took")["y"].compliers.value == pytest.approx(
            gaps.y / gaps.took
        )


def test_a_finer_name_for_the_arms_is_no_unit():
    frame = trial().assign(dose=lambda rows: rows.arm * (1 + np.arange(400) % 9))
    assert "Rows are independent." in engine.experiment(frame, "arm", "y")["y"].assumptions


def test_row_order_does_not_matter():
    frame = trial().assign(partly=lambda rows: rows.y.mask(rows.x2 > 1))
    first, second = (engine.experiment(rows, "arm", ["y", "partly"], ["x0"]) for rows in (frame, frame[::-1]))
    assert [one.low for one in first.values()] == pytest.approx([one.low for one in second.values()])


@pytest.mark.parametrize(
    ("asked", "message"),
    [(("arm", ["y"], ["y"]), "not two"), (("x0", ["y"]), "has no arms"), (("arm", []), "at least one outcome")],
)
def test_refusals(asked, message):
    with pytest.raises(engine.InputError, match=message):
        engine.experiment(trial(), *asked)


def test_actg175(reference):
    frame = pd.read_csv(reference / "studies" / "actg175.csv")
    found = engine.experiment(frame, "treat", ["cd420"])["cd420"]
    assert (found.value, found.low, found.high) == pytest.approx((46.8, 33.6, 60.1), abs=0.15)
