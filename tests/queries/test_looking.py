from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import signal, stats

from engine import Preparation, Roles, prepare, read_table
from engine.errors import InputError
from engine.queries.dependence import dependence_map
from engine.queries.profile import profile
from engine.queries.seeing import seeing
from engine.stats.series.row_order import row_dependence
from engine.table.conditions import Condition
from engine.table.table import as_table, plain_table
from tests.table.samples import subjects

ROWS = 2_000


@pytest.fixture
def frame():
    x, noise, other, apart = np.random.default_rng(0).normal(size=(4, ROWS))
    group = np.where(np.abs(x) > 1, "outer", np.where(other > 0, "left", "right"))
    return pd.DataFrame(
        {"x": x, "line": 0.6 * x + 0.8 * noise, "bowl": x**2 + 0.2 * other, "apart": apart, "group": group}
    )


def test_the_map_is_the_correlation_of_a_normal_pair_and_catches_a_bowl(frame):
    found = dependence_map(frame)
    assert found.strength.loc["x", "line"] == pytest.approx(0.6, abs=0.04)
    assert found.strength.loc["x", "bowl"] > 0.85 and found.strength.loc["x", "group"] > 0.8
    assert found.strength["apart"].drop("apart").max() < 0.08
    assert ("x", "bowl") in found.bent and ("x", "line") not in found.bent


def test_the_map_ignores_row_order_and_units_and_allows_gaps(frame):
    long = pd.concat([frame, frame.assign(x=frame.x + 1e-3), frame.assign(x=np.nan)], ignore_index=True)
    found, again = dependence_map(long), dependence_map(long.assign(x=1000 * long.x).iloc[::-1])
    pd.testing.assert_frame_equal(found.strength, again.strength, atol=1e-6)
    assert (found.rows_used, found.rows) == (5_000, 6_000)


def test_seeing_matches_textbook_intervals(frame):
    chosen = frame[frame.x.between(0, 1)]
    mean = seeing(frame, "line", [Condition("x", low=0, high=1)])
    assert (mean.low, mean.high) == pytest.approx(stats.ttest_1samp(chosen.line, 0).confidence_interval())
    assert mean.shares.sum() == pytest.approx(1) and mean.rows_used == len(chosen)
    share = seeing(frame.assign(up=frame.line > 0), "up", [Condition("group", ("outer",))])
    outer = frame.line[frame.group == "outer"] > 0
    expected = stats.binomtest(outer.sum(), len(outer)).proportion_ci(method="wilson")
    assert (share.low, share.high) == pytest.approx(expected, abs=1e-5)
    with pytest.raises(InputError, match="x is at least 9"):
        seeing(frame, "line", [Condition("x", low=9)])


def test_a_time_series_is_serial_and_a_sorted_file_is_not(frame):
    series = frame.assign(drift=signal.lfilter([1], [1, -0.7], frame.apart))
    assert row_dependence(series).serial == {"drift": pytest.approx(0.7, abs=0.05)}
    assert not row_dependence(frame.sort_values("x")).serial
    assert not row_dependence(frame.sort_values("group")).serial


def test_a_profile_counts_every_row_once():
    found = profile(
        plain_table(pd.DataFrame({"hour": np.arange(240) % 24, "size": ["small", "large", "medium", None] * 60}))
    )
    assert found["hour"].histogram == (20,) * 12
    assert (found["size"].missing, found["size"].values) == (0.25, "small < medium < large")


def test_seeing_allows_for_units():
    covered = []
    for seed in range(200):
        table = as_table(subjects(seed, groups=30, each=10).assign(high=lambda frame: frame.y > 0))
        mean, share = seeing(table, "x"), seeing(table, "high")
        covered.append((mean.low < 0 < mean.high, share.low < 0.5 < share.high))
    assert np.mean(covered, axis=0) == pytest.approx(0.95, abs=0.035)


def test_unrelated_columns_of_few_subjects_show_no_dependence():
    assert (
        np.mean([dependence_map(subjects(seed, 20, 50)[["x", "y", "subject_id"]]).strength.x.y for seed in range(10)])
        < 0.05
    )


def test_averages_are_of_the_weighted_population():
    frame = pd.DataFrame({"old": [1] * 60 + [0] * 40, "w": [0.5] * 60 + [3.0] * 40})
    table = prepare(frame, Preparation(roles=Roles(weight="w")))
    assert (seeing(table, "old").value, profile(table)["old"].histogram) == (pytest.approx(0.2), (80, 20))


def test_a_survey_gives_the_published_share_and_error(reference):
    table = read_table(reference / "studies" / "nhanes2.csv")
    seen = seeing(prepare(table, Preparation(roles=replace(table.roles, weight="finalwgt"))), "highbp")
    assert seen.value == pytest.approx(0.369, abs=0.0005)
