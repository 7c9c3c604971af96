"""A hosted dashboard under load, on loopback. Sections: `sliders`, `uploads`."""

import json
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import numpy as np
import pandas as pd
import psutil
from streamlit.proto.WidgetStates_pb2 import WidgetState

from engine import Analysis
from engine.export.snapshot import Snapshot
from engine.table.table import as_table
from engine.topics.graph.question import GraphQuestion
from pages.sections.graph.changes import FIND
from tests.browser import driver
from tests.browser.sharing import own_analysis, stored
from tests.discovery.graph_simulator import simulate

from .measure import few, print_table, run_sections, small
from .visitor import Visitor

USERS, SECONDS, MOVES_IN_A_DRAG = few(10), few(40, 5), 4
UPLOADS, ROWS, COLUMNS = few(200), 10_000, 8


def _drag(visitor, slider, limits, seed, until):
    """Drag, let go, read for a second or two, and again. Gives each update's seconds, and whether it failed."""
    random, updates = np.random.default_rng(seed), []
    while time.monotonic() < until:
        move = len(updates) + 1
        settled = move % MOVES_IN_A_DRAG == 0
        state = {"id": move, "name": slider, "set": {slider: random.uniform(*limits)}, "settled": settled}
        component, fragment = visitor.find("bidi_component", 'component_name: "sliders"')
        before, start = visitor.html, time.monotonic()
        visitor.run(WidgetState(id=component.id, json_value=json.dumps({"move": state})), fragment=fragment)
        failed = visitor.failed or visitor.html == before or visitor.answered_at < start
        updates.append((visitor.answered_at - start, time.monotonic() - start, failed))
        if settled:
            time.sleep(random.uniform(1, 2))
    return updates


def _search(url, store, stop):
    """One search after another, each with a new seed so that none is cached."""
    table, searches = as_table(simulate("additive", columns=few(50, 20), rows=small(5_000))[0]), []
    while not stop.is_set():
        question = GraphQuestion(searched=True)
        analysis = Analysis(page="graph", tabs={"graph": FIND}, structure=question, seed=len(searches))
        with Visitor(url, "graph", f"link={stored(store, Snapshot(analysis, table)).token}") as visitor:
            start = time.monotonic()
            visitor.run()
            searches.append((time.monotonic() - start, visitor.failed or not visitor.saw("progress")))
    return searches


def sliders():
    snapshot, rows = own_analysis("greenhouse", page="what_if"), []
    slider = snapshot.analysis.treatment
    limits = snapshot.table.frame[slider].quantile([0.1, 0.9]).tolist()
    with ExitStack() as stack:
        store = stack.enter_context(tempfile.TemporaryDirectory())
        url = stack.enter_context(driver.serve(ELSEWISE_STORE=store)).url
        threads = stack.enter_context(ThreadPoolExecutor(USERS + 1))
        query = f"link={stored(store, snapshot).token}"
        visitors = [stack.enter_context(Visitor(url, "what_if", query)) for _ in range(USERS)]
        for visitor in visitors:
            visitor.run()
        stop, until = threading.Event(), time.monotonic() + SECONDS
        searcher = threads.submit(_search, url, store, stop)
        drags = [threads.submit(_drag, each, slider, limits, seed, until) for seed, each in enumerate(visitors)]
        try:
            updates = np.array([update for drag in drags for update in drag.result()])
        finally:
            stop.set()
        timings = {
            "Slider updates, to the answer": updates[:, [0, 2]],
            "The same, to the end of the run": updates[:, 1:],
            "Searches of 50 columns x 5,000 rows": searcher.result(),
        }
        for name, measured in timings.items():
            seconds, failures = np.array(measured).T
            rows.append(
                {
                    "What": name,
                    "Count": len(measured),
                    "Errors": int(failures.sum()),
                    "Median (s)": float(np.median(seconds)),
                    "95th percentile (s)": float(np.quantile(seconds, 0.95)),
                    "Within 1 s": f"{np.mean(seconds <= 1):.1%}",
                }
            )
    print_table(f"{USERS} users move sliders for {SECONDS} s while one searches", rows)
    assert not rows[0]["Errors"], "a slider's move failed, or left the answer as it was"


def _csv(seed):
    values = np.random.default_rng(seed).normal(size=(ROWS, COLUMNS)).round(4)
    return pd.DataFrame(values).add_prefix("x").to_csv(index=False).encode()


def _megabytes(server):
    process = psutil.Process(server.process.pid)
    return round(sum(each.memory_info().rss for each in (process, *process.children())) / 1e6)


def _memory(uploads_per_visit):
    row = {"Uploads per visit": uploads_per_visit, "Errors": 0}
    # Sessions are let go after seconds instead of minutes, as these users come and go that much faster.
    with driver.serve("--server.disconnectedSessionTTL=5") as server:
        for first in range(0, UPLOADS, uploads_per_visit):
            with Visitor(server.url) as visitor:
                visitor.run()
                for count in range(first + 1, first + uploads_per_visit + 1):
                    visitor.upload(f"file-{count}.csv", _csv(count))
                    row["Errors"] += visitor.failed or f"file-{count}.csv" not in visitor.html
                    if count % few(40) == 0:
                        row[f"MB after {count}"] = _megabytes(server)
    return row


def uploads():
    title = f"Memory of the server and its workers over {UPLOADS} uploads of {ROWS:,} rows x {COLUMNS} columns"
    print_table(title, [_memory(1), _memory(UPLOADS)])


def main():
    run_sections(sliders, uploads)


if __name__ == "__main__":
    main()
