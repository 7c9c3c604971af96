"""Every feature through Python and the command line, from 200 to a million rows and from 2 to 200 columns."""

import multiprocessing
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import engine
from engine.analysis import Analysis
from engine.export.saved_file import save
from engine.export.snapshot import Snapshot
from tests.conftest import ROOT

from .measure import first, print_table, run_sections, timed

ROWS = first([200, 10_000, 100_000, 1_000_000])
COLUMNS = first([2, 20, 200])
GRAPH = engine.Graph(
    [
        *[(cause, effect) for cause in ("age", "region") for effect in ("offer", "spend")],
        *[("offer", "minutes"), ("minutes", "spend"), ("offer", "spend"), ("spend", "renewed")],
    ]
)
UNIT = {"age": 40.0, "region": "north", "offer": "no", "minutes": 10.0, "spend": 30.0, "renewed": 0}
CONTRAST = {"treated": "yes", "control": "no"}

FEATURES = {
    "direction": lambda table: engine.direction(table, "minutes", "spend"),
    "rank_orders": lambda table: engine.rank_orders(table.frame[["age", "minutes", "spend"]]),
    "rank_graphs": lambda table: engine.rank_graphs(table.frame[["age", "minutes", "spend"]]),
    "discover": lambda table: engine.discover(table),
    "check_graph": lambda table: engine.check_graph(table, GRAPH),
    "dependence_map": lambda table: engine.dependence_map(table),
    "effect": lambda table: engine.effect(table, GRAPH, "offer", "spend", **CONTRAST),
    "shift_effect": lambda table: engine.shift_effect(table, GRAPH, "minutes", "spend", by=1.0),
    "unit_effects": lambda table: engine.unit_effects(table, GRAPH, "offer", "spend", **CONTRAST),
    "mediation": lambda table: engine.mediation(table, GRAPH, "offer", "spend", mediators=["minutes"], **CONTRAST),
    "causation": lambda table: engine.causation(table, GRAPH, "offer", "renewed"),
    "fit and counterfactual": lambda table: engine.counterfactual(engine.fit(table, GRAPH), UNIT, {"offer": "yes"}),
    "closest_worlds": lambda table: engine.closest_worlds(table, GRAPH, unit=UNIT, do={"offer": "yes"}, target="spend"),
}


def customers(rows, extra_columns=0):
    """Six columns of mixed kinds with 2% gaps in two, then a chain of further numbers."""
    random = np.random.default_rng(rows + extra_columns)
    age, region = random.uniform(18, 80, rows), random.integers(4, size=rows)
    offer = random.logistic(size=rows) < (age - 50) / 25 + 0.3 * region - 0.4
    minutes = 10 + 3 * offer + random.gumbel(0, 2, rows)
    spend = (
        8 * np.log(age) + region + offer * (1 + 0.1 * minutes) + 4 * np.tanh(minutes / 4 - 3) + random.normal(size=rows)
    )
    columns = {
        "age": np.where(random.random(rows) < 0.02, np.nan, age),
        "region": np.array(["north", "south", "east", "west"])[region],
        "offer": np.where(offer, "yes", "no"),
        "minutes": minutes,
        "spend": np.where(random.random(rows) < 0.02, np.nan, spend),
        "renewed": (random.logistic(size=rows) < (spend - 34) / 3).astype(int),
    }
    link = age / 20
    for k in range(extra_columns):
        link = columns[f"sensor {k}"] = np.sin(link) + 0.5 * link + random.laplace(0, 0.5, rows)
    return pd.DataFrame(columns).round(4)


def _measured(feature, path):
    table = engine.read_table(path)
    seconds = timed(lambda: FEATURES[feature](table))[1]
    return f"{seconds:.2f} s, {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.1f} GB"


def _forked(feature, path):
    """In a process of its own, for its peak memory; forked, so that imports are not timed."""
    with multiprocessing.get_context("fork").Pool(1) as pool:
        return pool.apply(_measured, (feature, path))


def python():
    scratch = tempfile.TemporaryDirectory()
    folder = Path(scratch.name)
    paths = {f"{rows:,} rows": folder / f"{rows}.parquet" for rows in ROWS}
    for rows, path in zip(ROWS, paths.values(), strict=True):
        customers(rows).to_parquet(path)
    for feature in FEATURES:
        _measured(feature, paths["200 rows"])
    results = [{"Six columns": name} | {size: _forked(name, path) for size, path in paths.items()} for name in FEATURES]
    print_table("Python: CPU time and peak memory by rows", results)


def _command_seconds(*arguments):
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "engine", *map(str, arguments)], cwd=ROOT, check=True, capture_output=True)
    return time.perf_counter() - start


def command_line():
    scratch = tempfile.TemporaryDirectory()
    folder = Path(scratch.name)
    results = []
    for rows, columns in [*((rows, 6) for rows in ROWS), *((1_000, columns) for columns in COLUMNS)]:
        frame, path = customers(rows, max(columns - 6, 0)), folder / "table.csv"
        (frame[["minutes", "spend"]] if columns == 2 else frame).to_csv(path, index=False)
        table, saved = engine.read_table(path), folder / "saved.elsewise"
        graph = GRAPH.subgraph(set(GRAPH.nodes) & set(table.kinds))
        analysis = Analysis(fingerprint=table.fingerprint, graph=graph, outcome="spend", page="intervene")
        saved.write_bytes(save(Snapshot(analysis, table)))
        results.append(
            {
                "Table": f"{rows:,} × {columns}",
                "direction": _command_seconds("direction", path, "minutes", "spend"),
                "discover": _command_seconds("discover", path),
                "report": _command_seconds("report", saved, "-o", folder / "report.html"),
            }
        )
    print_table("Command line: seconds on the clock, with start-up and reading", results)


def main():
    run_sections(python, command_line)


if __name__ == "__main__":
    main()
