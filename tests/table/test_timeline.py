import numpy as np
import pandas as pd
import pytest

import engine
from engine.errors import InputError
from engine.table.table import as_table
from engine.table.timeline import timeline_of


def walk(rows, seed=0):
    return np.random.default_rng(seed).normal(size=rows).cumsum()


@pytest.mark.parametrize(
    ("frequency", "name"),
    [
        ("h", "hour"),
        ("D", "day"),
        ("B", "business day"),
        ("W", "week"),
        ("ME", "month"),
        ("QS", "quarter"),
        ("YE", "year"),
    ],
)
def test_shuffled_dates_with_missing_steps_are_numbered(frequency, name):
    kept = np.random.default_rng(0).permutation(np.delete(np.arange(90), [5, 6, 40]))
    table = as_table(
        pd.DataFrame({"when": pd.date_range("1950-01-02", periods=90, freq=frequency), "x": walk(90)}).iloc[kept]
    )
    assert table.roles == engine.Roles(time="when")
    assert table.timeline.step_name == name
    assert table.timeline.steps.tolist() == kept.tolist()
    before = table.timeline.lagged(1.0 * kept, 1)
    assert set(kept[np.isnan(before)]) == {0, 7, 41}
    assert set((kept - before)[~np.isnan(before)]) == {1}


@pytest.mark.parametrize(
    "times",
    [
        ["Q42010", "Q12011", "Q32011", "Q42011"],
        ["2010-Q4", "2011-Q1", "2011-Q3", "2011-Q4"],
        [201012, 201101, 201103, 201104],
        [20101231, 20110101, 20110103, 20110104],
        [1990, 1995, 2005, 2010],
        ["week 9", "week 10", "week 12", "week 13"],
    ],
)
def test_period_labels_are_numbered(times):
    assert timeline_of(pd.Series(times, name="period")).steps.tolist() == [0, 1, 3, 4]


def test_a_few_series_reveal_their_unit_and_never_borrow_each_others_past():
    days = pd.date_range("2024-01-01", periods=50)
    table = as_table(pd.DataFrame({"region": np.repeat(list("abc"), 50), "date": np.tile(days, 3), "x": walk(150)}))
    assert table.roles == engine.Roles("region", "date")
    assert np.flatnonzero(table.timeline.earlier(1) < 0).tolist() == [0, 50, 100]
    assert np.flatnonzero(table.timeline.earlier(-1) < 0).tolist() == [49, 99, 149]


def test_a_date_that_only_stamps_cases_is_no_time():
    rng = np.random.default_rng(0)
    cases = pd.DataFrame(rng.normal(size=(400, 4)), columns=list("abcd"))
    daily = pd.date_range("2020-01-01", periods=400)
    for hired in (daily, rng.choice(daily, 400)):
        assert as_table(cases.assign(hired=hired)).roles == engine.Roles()


def test_row_order_is_no_time():
    assert as_table(pd.DataFrame({"x": walk(200), "y": walk(200, 1)})).roles == engine.Roles()


def test_labels_without_an_order_cannot_be_the_time():
    frame = pd.DataFrame({"colour": ["red", "green", "blue"] * 10, "x": walk(30)})
    with pytest.raises(InputError, match="cannot be the time"):
        engine.prepare(frame, engine.Preparation(roles=engine.Roles(time="colour")))
