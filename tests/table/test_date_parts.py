from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import engine
from engine.analysis import Analysis
from engine.export import saved_file
from engine.export.snapshot import Snapshot
from engine.table.conditions import Condition
from engine.table.examination import with_roles
from engine.table.stacking import stacked
from engine.table.table import as_table, plain_table

MONTHS = pd.date_range("1995-07", periods=120, freq="MS")


def walks(rows, seed=0):
    x, noise = np.random.default_rng(seed).normal(size=(2, rows)).cumsum(axis=1)
    return {"x": x, "y": x + noise}


def monthly(dates=MONTHS):
    return pd.DataFrame({"year": dates.year, "month": dates.month, **walks(len(dates))})


@pytest.mark.parametrize(
    ("frequency", "step", "parts"),
    [
        ("MS", "month", {"Year": "%Y", "Month": "%m"}),
        ("MS", "month", {"yr": "%y", "mon": "%b"}),
        ("MS", "month", {"calendar_year": "%Y", "month_name": "%B"}),
        ("QS", "quarter", {"year": "%Y", "qtr": lambda dates: dates.quarter}),
        ("QS", "quarter", {"year": "%Y", "quarter": lambda dates: "Q" + dates.quarter.astype(str)}),
        ("W-MON", "week", {"year": "%G", "week": "%V"}),
        ("D", "day", {"year": "%Y", "month": "%m", "day_of_month": "%d"}),
        ("B", "business day", {"year": "%Y", "month": "%m", "day": "%d"}),
        ("h", "hour", {"year": "%Y", "month": "%m", "day": "%d", "hour": "%H"}),
    ],
)
def test_the_parts_of_a_date_become_the_time(frequency, step, parts):
    dates = pd.date_range("1998-12-28", periods=120, freq=frequency)
    columns = {name: how(dates) if callable(how) else dates.strftime(how) for name, how in parts.items()}
    frame = pd.DataFrame({**columns, **walks(120)}).sample(frac=1, random_state=0)
    table, name = engine.read_table(frame.to_csv(index=False).encode()), "-".join(parts)
    assert table.roles == engine.Roles(time=name) and table.timeline.step_name == step
    assert table.frame[name].tolist() == dates[frame.index].tolist()
    assert table.variables == ("x", "y")
    assert any(note.startswith(f"The date “{name}” is made from") for note in table.notes)
    assert f"“{list(parts)[1]}” is part of the date “{name}”, so it is set aside." in table.notes


def test_the_answer_is_that_of_one_column_of_dates():
    graph, dated = engine.Graph([("x", "y")]), pd.DataFrame({"date": MONTHS, **walks(120)})
    apart, whole = (engine.effect(data, graph, "x", "y", treated=1, control=0) for data in (monthly(), dated))
    assert (apart.value, apart.low, apart.high) == pytest.approx((whole.value, whole.low, whole.high))


@pytest.mark.parametrize("periods", [12, 48])
def test_a_panel_runs_across_the_new_year(periods):
    table = as_table(pd.concat(monthly(MONTHS[:periods]).assign(store=n, **walks(periods, n)) for n in range(25)))
    assert table.roles == engine.Roles("store", "year-month")
    assert table.timeline.steps.tolist() == [*range(periods)] * 25


def test_a_row_without_a_month_has_no_date():
    frame = monthly().astype({"month": float})
    frame.loc[5, "month"] = np.nan
    assert as_table(frame).frame["year-month"].isna().tolist() == [row == 5 for row in range(120)]


@pytest.mark.parametrize("rows", [30, 600])
@pytest.mark.parametrize("names", [("year", "month"), ("birth_year", "birth_month")])
def test_dates_of_birth_make_no_series(rows, names):
    days = np.random.default_rng(0).integers(0, 15_000, rows)
    born = pd.Timestamp("1950") + pd.to_timedelta(days, "D")
    frame = pd.DataFrame({names[0]: born.year, names[1]: born.month, "age": 70 - days / 365})
    table = as_table(frame.assign(household_id=np.arange(rows) // 2))
    assert table.roles.time is None and list(table.kinds) == [*frame, "household_id"]
    assert set(names) < set(table.variables)


@pytest.mark.parametrize(
    "frame",
    [
        monthly().assign(month=lambda own: own["month"] + 5),
        monthly().assign(year=MONTHS.year + (MONTHS.month > 9)).rename(columns={"year": "fiscal_year"}),
        monthly().sample(2000, replace=True, random_state=0).assign(**walks(2000)),
        monthly().assign(t=range(120)),
        monthly().assign(date=MONTHS),
        monthly(pd.date_range("1900", periods=60, freq="YS")).assign(month=np.arange(60) % 3 + 1),
    ],
    ids=["no months", "a fiscal year", "many cases a month", "a period number", "a date", "yearly"],
)
def test_other_tables_keep_their_columns(frame):
    assert list(as_table(frame).kinds) == list(frame)


def test_stored_analyses_keep_their_roles():
    earlier = with_roles(plain_table(monthly()), None)
    filtered = engine.Preparation(filters=(Condition("x", low=-1e9),))
    for table, time in ((earlier, None), (as_table(monthly()), "year-month")):
        analysis = replace(Analysis(preparation=filtered), fingerprint=table.fingerprint)
        opened = saved_file.load(saved_file.save(Snapshot(analysis, table)))
        assert opened.table == table and engine.prepare(opened.table, filtered).roles == engine.Roles(time=time)


def test_a_short_second_file_is_dated_as_the_first():
    both = stacked(as_table(monthly(MONTHS[:115])), as_table(monthly(MONTHS[115:])), ["y"])
    assert both.roles.time == "year-month" and both.frame["year-month"].tolist() == MONTHS.tolist()
