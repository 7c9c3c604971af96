"""How fast files load, against plain `pandas.read_csv`. Sections: large, limits."""

import io
import tempfile
import time
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.csv

import engine
from engine.table.table import as_table

from .measure import few, print_table, run_sections, small, timed

ROWS = small(1_000_000)
WIDE_CELLS = {
    "numbers": np.arange(1_000) / 8,
    "numbers and NA": [*map(str, np.arange(20) / 8), "NA"],
    "words": ["north", "south", "east", "west"],
    "dates": pd.date_range("2020", periods=1500).strftime("%d/%m/%Y"),
    "identifiers": [f"P{number}" for number in range(100_000)],
}


def measurements(rows, columns):
    return pd.DataFrame(np.random.default_rng(0).normal(50, 20, (rows, columns)).round(4)).add_prefix("x")


def mixed_kinds(rows):
    random = np.random.default_rng(0)
    frame = measurements(rows, 10)
    frame.iloc[::17, :3] = np.nan
    days = pd.date_range("2020", periods=1500).strftime("%Y-%m-%d").to_numpy()
    levels = [["yes", "no"], ["north", "south", "east", "west"], ["low", "medium", "high"], ["true", "false"], days]
    frame = frame.assign(**{f"n{place}": random.poisson(3 + 40 * place, rows) for place in range(5)})
    return frame.assign(**{f"c{place}": random.choice(own, rows) for place, own in enumerate(levels)})


def as_csv(frame):
    file = io.BytesIO()
    pyarrow.csv.write_csv(pa.table(frame), file, pyarrow.csv.WriteOptions(quoting_style="none"))
    return file.getvalue()


def best_seconds(*works):
    """CPU and clock, since both readers use several cores. Taking turns spreads other load evenly between them."""

    def seconds(work):
        start = time.perf_counter()
        return timed(work)[1], time.perf_counter() - start

    return np.min([[seconds(work) for work in works] for _ in range(few(7))], axis=0)


def compared(title, content, shape, **pandas_options):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        path.write_bytes(content)
        assert engine.read_table(path).frame.shape == shape
        plain, ours = best_seconds(
            lambda: pd.read_csv(path, **pandas_options).shape, lambda: engine.read_table(path).frame.shape
        )
    figures = {"read_csv (CPU s)": plain[0], "read_table (CPU s)": ours[0], "ratio": ours[0] / plain[0]}
    return {"file": title, "MB": len(content) / 1e6, **figures, "ratio by the clock": ours[1] / plain[1]}


def large():
    results = []
    for kinds, frame in (("numbers", measurements(ROWS, 20)), ("mixed kinds", mixed_kinds(ROWS))):
        content = as_csv(frame)
        continental = content.translate(bytes.maketrans(b",.", b";,"))
        results.append(compared(f"{kinds}, commas", content, frame.shape))
        results.append(compared(f"{kinds}, semicolons, decimal commas", continental, frame.shape, sep=";", decimal=","))
    print_table("A million rows of 20 columns", results)
    table, inferring = timed(lambda: as_table(frame))
    hashing = timed(lambda: table.fingerprint)[1]
    print_table("The same table of mixed kinds as a DataFrame", [{"kinds (s)": inferring, "fingerprint (s)": hashing}])


def refusal_seconds(content):
    def refused():
        try:
            engine.read_table(content)
        except engine.InputError:
            return
        raise AssertionError("the file was accepted")

    return timed(refused)[1]


def wide_seconds(values):
    content = as_csv(pd.DataFrame(np.random.default_rng(0).choice(values, (20, few(2_000, 50)))).add_prefix("x"))
    return min(timed(lambda: engine.read_table(content))[1] for _ in range(3))


def limits():
    shapes = (small(2_000_000), 14), (few(5_000, 50), 1_000), (20, 2_000)
    results = [
        compared("{:,} rows of {:,} columns".format(*shape), as_csv(measurements(*shape)), shape) for shape in shapes
    ]
    print_table("Long and wide tables", results)
    wide = [{"cells": kind, "CPU s": wide_seconds(values)} for kind, values in WIDE_CELLS.items()]
    print_table("20 rows of 2,000 columns", wide)
    workbook, sparse = openpyxl.Workbook(), io.BytesIO()
    workbook.active["A1"] = workbook.active["XFD1048576"] = 1
    workbook.save(sparse)
    files = {
        "a workbook with one cell in the far corner": sparse.getvalue(),
        "a Parquet file of 20 million rows": pd.DataFrame(
            np.zeros((20_000_000, 2), np.int8), columns=["a", "b"]
        ).to_parquet(),
        "a CSV of 6 million rows": b"1,2\n" * 6_000_000,
    }
    rows = [
        {"file": name, "kB": len(content) / 1e3, "refused in (s)": refusal_seconds(content)}
        for name, content in files.items()
    ]
    print_table("Past the limits", rows)


def main():
    run_sections(large, limits)


if __name__ == "__main__":
    main()
