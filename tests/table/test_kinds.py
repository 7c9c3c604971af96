import datetime
import decimal
import io

import numpy as np
import pandas as pd
import pytest

from engine.errors import InputError
from engine.table.table import Table, as_table

ROWS = 400


def draws():
    return np.random.default_rng(0)


def one(values, name="x"):
    return as_table(pd.DataFrame({name: values}))


def odd_frame():
    columns = {
        "float": [0.5, np.nan, 2.5, -1.0],
        "nullable": pd.array([1, None, 30, 400], "Int64"),
        "flag": pd.array([True, None, False, True], "boolean"),
        "object flag": [True, None, False, True],
        "decimal": [decimal.Decimal("1.5"), None, decimal.Decimal(2), decimal.Decimal(3)],
        "mixed": [1, "a", None, 2.5],
        "lists": [[1], [2], [1], [3]],
        "answer": ["yes", "no", None, "no"],
        "grade": pd.Categorical(["b", "a", "c", "a"], ["c", "b", "a", "unused"], ordered=True),
        "coded": pd.Categorical([1, 2, 3, 1]),
        "band": pd.cut([1, 5, 9, 2], [0, 3, 6, 10]),
        "day": [datetime.date(2020, 1, day) for day in (1, 2, 3, 5)],
        "moment": pd.date_range("2020", periods=4, tz="Europe/Paris", unit="s"),
        "wait": pd.to_timedelta([1, 2, 3, 36], unit="h"),
        "nothing": [None] * 4,
        "arrow": pd.array([1.5, None, 2.5, 3.5], "double[pyarrow]"),
        "single": np.array([1.5, 2, 3, 4], np.float32),
    }
    return pd.DataFrame(columns).set_axis(["r", "r", "s", "t"])


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        (draws().normal(size=ROWS), "continuous"),
        (draws().integers(0, 2, ROWS), "binary"),
        (draws().integers(1, 6, ROWS), "ordinal"),
        (draws().integers(0, 3, ROWS).astype(float), "ordinal"),
        (draws().poisson(1.2, ROWS), "count"),
        (draws().poisson(5, ROWS), "count"),
        (draws().integers(18, 90, ROWS), "continuous"),
        (draws().integers(2018, 2022, ROWS), "continuous"),
        (draws().lognormal(10, 1, ROWS).round() * draws().integers(0, 2, ROWS), "continuous"),
        (np.arange(ROWS), "continuous"),
        ([1, 2, 3, 4, 5, 3], "continuous"),
        (draws().choice(["red", "green", "blue"], ROWS), "nominal"),
        (draws().choice(["Low", "Medium", "High"], ROWS), "ordinal"),
        ([f"{value:.2f}" for value in draws().normal(size=ROWS)] + [" "], "continuous"),
        ([f"C-{row}" for row in range(ROWS)], "ignored"),
        ([f"the parcel came {row % 9} days late" for row in range(11)], "ignored"),
        ([3.5] * ROWS, "ignored"),
        ([np.nan] * ROWS, "ignored"),
    ],
)
def test_kinds_are_inferred_in_any_row_order(values, kind):
    assert one(values).kinds["x"] == one(list(values)[::-1]).kinds["x"] == kind


def test_numbers_are_identifiers_only_by_name():
    assert one(np.arange(ROWS), "customerID").kinds == {"customerID": "ignored"}
    assert one(np.arange(ROWS), "paid").kinds == {"paid": "continuous"}
    assert one(draws().normal(size=ROWS), "pipe ID").kinds == {"pipe ID": "continuous"}
    assert one(np.arange(ROWS) % 4, "store_id").kinds == {"store_id": "nominal"}


@pytest.mark.parametrize(
    "levels",
    [
        ("no", "yes"),
        ("untreated", "treated"),
        ("placebo", "aspirin"),
        ("TAU", "BtheB"),
        ("Wait-list", "CBT"),
        ("standard of care", "new"),
        ("Non-smoker", "Current smoker"),
        ("low", "high"),
        ("female", "male"),
        ("never", "sometimes", "often", "always"),
        ("Strongly disagree", "Disagree", "Neutral", "Agree"),
        ("under 18", "18-64", "65+"),
        ("$5,000 to $9,999", "$10,000 to $19,999", "$20,000 or more"),
        ("mar", "apr", "may"),
    ],
)
def test_levels_come_in_their_natural_order(levels):
    assert one(sorted(levels) * 5).column("x").levels == levels
    assert one(pd.Categorical(sorted(levels) * 5)).column("x").levels == levels


@pytest.mark.parametrize(
    "levels",
    [
        ("1 - Low", "2", "3", "4 - High"),
        ("0 (none at all)", "1", "5", "9", "10 (worst)"),
        ("-2 = Against", "-1", "0", "1", "2 = For"),
        ("3. Low", "2. Medium", "1. High"),
        ("0", "1", "2", ">2"),
        ("<1", "1", "2", "10", "11+"),
        ("(0, 5]", "(5, 10]", "(10, 20]"),
    ],
)
def test_numbered_steps_are_ordinal(levels):
    column = one(sorted(levels) * 5).column("x")
    assert (column.kind, column.levels) == ("ordinal", levels)


@pytest.mark.parametrize(
    "levels",
    [("1 - North", "2 - South", "3 - East"), ("1 - Low", "2", "3 - High", "4 - Don't know"), ("1", "1, 2", "2, 3")],
)
def test_numbered_codes_are_nominal(levels):
    assert one(list(levels) * 5).kinds["x"] == "nominal"


def test_every_dtype_becomes_a_column_and_the_index_stays():
    table = as_table(odd_frame())
    assert list(table.frame.index) == ["r", "r", "s", "t"]
    assert all(table.column(name).values.dtype == float for name in table.kinds)
    np.testing.assert_array_equal(table.column("nullable").values, [1, np.nan, 30, 400])
    np.testing.assert_array_equal(table.column("object flag").values, [1, np.nan, 0, 1])
    np.testing.assert_array_equal(table.column("day").values, [0, 1, 2, 4])
    assert table.column("grade").levels == ("c", "b", "a")
    assert [table.kinds[name] for name in ("grade", "coded", "band")] == ["ordinal", "nominal", "ordinal"]


def test_names_become_unique_strings():
    table = as_table(pd.DataFrame(np.eye(5), columns=[0, "a", "a", "a (2)", ""]))
    assert list(table.kinds) == ["0", "a", "a (3)", "a (2)", "column 5"]


def test_unusable_columns_are_refused_only_when_named():
    table = as_table(pd.DataFrame({"ratio": [np.inf, *range(1999)], "key": [f"k{row}" for row in range(2000)]}))
    with pytest.raises(InputError, match="“ratio” holds an infinite value"):
        table.column("ratio")
    with pytest.raises(InputError, match="“key” has 2,000 different values"):
        table.column("key")


def test_the_fingerprint_survives_parquet():
    table = as_table(odd_frame())
    assert Table(pd.read_parquet(io.BytesIO(table.frame.to_parquet())), table.kinds) == table


def test_the_fingerprint_sees_names_kinds_level_order_and_each_cell():
    table = as_table(pd.DataFrame({"x": draws().normal(size=60_000), "g": ["a", "b", "c"] * 20_000}))
    frame, kinds = table.frame, table.kinds
    changed = [
        as_table(frame.rename(columns={"x": "y"})),
        Table(frame, {**kinds, "g": "ordinal"}),
        Table(frame.assign(g=frame["g"].cat.reorder_categories(["c", "b", "a"])), kinds),
        Table(frame.assign(x=frame["x"].mask(frame.index == 31_234, 0)), kinds),
        Table(frame.assign(g=frame["g"].mask(frame.index == 3, "b")), kinds),
    ]
    assert len({table, *changed}) == 6
