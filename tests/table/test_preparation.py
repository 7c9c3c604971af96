import msgspec
import numpy as np
import pandas as pd
import pytest

from engine.errors import InputError
from engine.graph.knowledge import Knowledge
from engine.table.conditions import Condition
from engine.table.derived import Cut, Lags, Log
from engine.table.missing_codes import likely_missing_codes
from engine.table.preparation import Preparation, prepare
from engine.table.table import as_table
from engine.topics.data.lag_tiers import with_lag_tiers

from .samples import mixed

TABLE = as_table(mixed())
FRAME = TABLE.frame


def test_no_preparation_changes_nothing():
    assert prepare(TABLE, Preparation()) is TABLE


def test_every_step_replays_from_json_and_leaves_the_source_alone():
    preparation = Preparation(
        missing_codes={"age": (float(FRAME["age"].max()),)},
        kinds={"city": "ordinal"},
        orders={"city": ("Zürich", "New York, NY", "São Paulo")},
        filters=(Condition("smoker", ("yes",)), Condition("visit date", high="2023-12-01"), Condition("age", low=20.0)),
        logs=(Log("income"),),
        cuts=(Cut("change", 0.0),),
        left_out=("city",),
    )
    table = prepare(TABLE, msgspec.json.decode(msgspec.json.encode(preparation), type=Preparation))
    kept = FRAME[
        (FRAME.smoker == "yes") & (FRAME["visit date"] <= "2023-12-01") & FRAME.age.between(20, FRAME.age.max() - 1)
    ]
    assert list(table.frame.index) == list(kept.index)
    np.testing.assert_allclose(np.exp(table.column("log(income)").values), kept.income)
    np.testing.assert_array_equal(
        table.column("change ≥ 0").values, (kept.change >= 0).where(kept.change.notna()).astype(float)
    )
    assert table.kinds["smoker"] == table.kinds["city"] == "ignored"
    assert (table.column("city").kind, table.column("city").levels[0]) == ("ordinal", "Zürich")
    assert f"Kept: the {len(kept)} of 40 rows where smoker is yes and" in " ".join(table.notes)
    assert as_table(mixed()) == as_table(FRAME)


def test_kinds_convert_text_and_dates_with_a_note():
    frame = pd.DataFrame({"dose": ["1,5", "2,5", "none given", "4"], "day": pd.date_range("2024-01-01", periods=4)})
    table = prepare(frame, Preparation(kinds={"dose": "continuous", "day": "continuous"}))
    np.testing.assert_array_equal(table.frame, [[1.5, 0], [2.5, 1], [np.nan, 2], [4, 3]])
    assert "“none given”" in table.notes[1] and "days since 2024-01-01" in table.notes[0]


@pytest.mark.parametrize(
    ("preparation", "cause"),
    [
        (Preparation(kinds={"age": "binary"}), "“age” cannot be binary"),
        (Preparation(kinds={"change": "count"}), "“change” cannot be a count"),
        (Preparation(kinds={"city": "continuous"}), "“city” holds no numbers"),
        (Preparation(kinds={"city": "date"}), "“city” holds no dates"),
        (Preparation(kinds={"height": "count"}), "no column “height”"),
        (Preparation(logs=(Log("change"),)), "“log.change.” is undefined"),
        (Preparation(cuts=(Cut("age", 200),)), "same in every row"),
        (Preparation(filters=(Condition("age", low=200),)), "leaves 0 rows"),
        (Preparation(filters=(Condition("city", low=1),)), "cannot be checked"),
        (Preparation(lags=Lags(("income",), time="member")), "order is unclear"),
    ],
)
def test_an_impossible_step_is_refused(preparation, cause):
    with pytest.raises(InputError, match=cause):
        prepare(TABLE, preparation)


def test_lags_follow_time_within_subjects_in_any_row_order_and_before_filters():
    panel = pd.DataFrame({"who": list("aaaabbbb"), "t": [1, 2, 3, 4] * 2, "y": np.arange(8) + 0.5}).sample(
        frac=1, random_state=0
    )
    lags = Lags(("y",), 2, "t", "who")
    lagged = prepare(panel, Preparation(filters=(Condition("t", low=2),), lags=lags)).frame.sort_index()
    np.testing.assert_array_equal(lagged["y (lag 1)"], [0.5, 1.5, 2.5, 4.5, 5.5, 6.5])
    np.testing.assert_array_equal(lagged["y (lag 2)"], [np.nan, 0.5, 1.5, np.nan, 4.5, 5.5])


def test_lags_become_tiers_and_leave_the_users_own():
    lags = Lags(("x", "y"), 2)
    tiered = with_lag_tiers(Knowledge(), Lags(), lags)
    assert tiered.tiers == (("x (lag 2)", "y (lag 2)"), ("x (lag 1)", "y (lag 1)"), ("x", "y"))
    assert with_lag_tiers(tiered, lags, Lags()) == Knowledge()
    own = with_lag_tiers(Knowledge([["x"], ["z"]]), Lags(), Lags(("x", "y")))
    assert own.tiers == (("x (lag 1)", "y (lag 1)"), ("x",), ("y", "z"))


def test_rare_levels_are_pooled_only_on_request():
    frame = pd.DataFrame({"x": ["a", "b", "c"] * 200 + ["d", "e"]})
    assert prepare(frame, Preparation(pool_rare=True)).column("x").levels == ("a", "b", "c", "(other)")
    assert len(prepare(frame, Preparation()).column("x").levels) == 5


def test_missing_value_codes_are_told_from_real_values():
    random = np.random.default_rng(0)
    some = random.random(500) < 0.1
    columns = {
        "sensor": np.where(some, -200, random.gamma(2, 900, 500).round()),
        "survey": np.where(some, random.choice([98, 99], 500), random.integers(1, 6, 500)),
        "days": np.where(some, -1, random.integers(0, 400, 500)),
        "age": random.integers(0, 100, 500),
        "score": random.integers(-9, 10, 500),
        "trend": random.integers(-1, 4, 500),
        "price": np.minimum(random.lognormal(5, 1, 500).round(), 999),
    }
    expected = {-200: ["sensor"], 99: ["survey"], 98: ["survey"], -1: ["days"]}
    assert likely_missing_codes(as_table(pd.DataFrame(columns))) == expected
