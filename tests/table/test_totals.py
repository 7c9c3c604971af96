"""Rows that summarise the others are told by their arithmetic, in any language."""

import numpy as np
import pandas as pd
import pytest

from engine.errors import InputError
from engine.table.reading import read_table

from .samples import as_csv, as_workbook, mixed

FRAME = mixed(60).sort_values("city")[["city", "age", "income", "change"]]
CLEAN = read_table(as_csv(FRAME).encode())


def summary(label, *statistics, of=FRAME):
    figures = {name: round(of[name].agg(how), 2) for name, how in zip(FRAME.columns[1:], statistics, strict=True)}
    return pd.DataFrame([{"city": label, **figures}])


SUMS, MEANS = summary("Yhteensä", *["sum"] * 3), summary("Keskiarvo", *["mean"] * 3)
SOURCE = pd.DataFrame({"city": ["Lähde: HR"]})
GROUPS = [part for city, rows in FRAME.groupby("city") for part in (rows, summary(f"{city} Σ", *["sum"] * 3, of=rows))]
LAYOUTS = {
    "totals": [FRAME, SUMS],
    "means": [FRAME, MEANS],
    "totals, then a source": [FRAME, SUMS, SOURCE],
    "totals, then means": [FRAME, SUMS, MEANS],
    "means, then spreads": [FRAME, MEANS, summary("Hajonta", *["std"] * 3)],
    "a pivot": [FRAME, summary("Kaikki", "mean", "sum", "mean")],
    "no label": [FRAME, SUMS.assign(city=None)],
    "on top": [SUMS, FRAME],
    "totals and means on top": [SUMS, MEANS, FRAME],
    "at both ends": [SUMS, FRAME, SUMS],
    "subtotals": [*GROUPS, SUMS],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_summaries_are_left_out(layout):
    frame = pd.concat(LAYOUTS[layout])
    for content in (as_csv(frame).encode(), as_csv(frame, sep=";", decimal=",").encode(), as_workbook({"a": frame})):
        table = read_table(content)
        assert table == CLEAN
        assert "totals or means" in " ".join(table.notes)


@pytest.mark.parametrize("name", ["on_top", "pivot", "then_means", "then_source"])
def test_spreadsheets_with_totals_equal_the_clean_one(reference, name):
    faults = reference.parent / "faults"
    assert read_table(faults / f"totals_{name}.csv") == read_table(faults / "totals_clean.csv")


def test_no_row_of_an_ordinary_small_table_is_taken_for_a_summary():
    random = np.random.default_rng(0)
    for rows in random.integers(6, 30, 100):
        columns = {
            "name": [f"firm {row}" for row in range(rows)],
            "score": random.integers(1, 6, rows),
            "claims": random.poisson(0.4, rows),
            "growth": random.normal(0, 1, rows).round(1),
            "staff": random.lognormal(2, 1.5, rows).round(),
        }
        assert len(read_table(as_csv(pd.DataFrame(columns)).encode()).frame) == rows


def test_the_user_says_how_many_lines_to_drop():
    odd = summary("Zürich", "min", "max", "median")
    table = read_table((as_csv(pd.concat([odd, FRAME, odd, SOURCE])) + "\n").encode(), drop_first=1, drop_last=2)
    assert table == CLEAN
    assert "lines 63 and 64 at the end, as you chose" in " ".join(table.notes)
    assert read_table(pd.concat([odd, FRAME]).to_parquet(index=False), drop_first=1).frame.shape == FRAME.shape
    assert len(read_table(as_csv(pd.concat([SUMS, FRAME, SUMS])).encode(), drop_first=0, drop_last=0).frame) == 62
    with pytest.raises(InputError, match="Dropping 61 lines leaves none"):
        read_table(as_csv(FRAME).encode(), drop_last=61)
