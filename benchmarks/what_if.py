"""Counterfactuals against DoWhy gcm, and the time from slider to headline.

Sections: accuracy and speed (these need DoWhy), calibration, scale, missing, slider (this needs Chromium).
"""

import logging
import re
import resource
import statistics
import tempfile
import warnings
from dataclasses import replace
from functools import partial

import networkx as nx
import numpy as np
import pandas as pd

import engine
from engine.estimation.outcome import Outcome
from engine.export.snapshot import Snapshot
from engine.queries.unit_response import prepare_unit, respond
from engine.table.table import as_table
from engine.topics.what_if.question import WhatIfQuestion
from tests.model.worlds import World

from .measure import few, first, median_seconds, print_table, run_sections, timed

ROWS = few(5_000, 600)


def sample(world, rows, seed=0):
    return world.frame(world.values(world.noise(rows, np.random.default_rng([seed, rows]))))


def as_numbers(frame):
    """gcm cannot give counterfactuals through a category that has a cause, so it gets their codes."""
    codes = {"no": 0, "yes": 1, "north": 0, "east": 1, "south": 2}
    return frame.apply(lambda column: column if pd.api.types.is_numeric_dtype(column) else column.map(codes))


def fit_gcm(world, data):
    from dowhy import gcm

    gcm.config.disable_progress_bars()
    gcm.config.set_default_n_jobs(1)
    gcm.util.general.set_random_seed(0)
    model = gcm.InvertibleStructuralCausalModel(nx.DiGraph(world.edges))
    gcm.auto.assign_causal_mechanisms(model, data)
    gcm.fit(model, data)
    return model


def ask_gcm(model, units, value):
    from dowhy import gcm

    return gcm.counterfactual_samples(model, {"t": lambda _: value}, observed_data=units)["y"].to_numpy()


def rmse(errors):
    return float(np.sqrt(np.mean(np.square(errors))))


def accuracy():
    rows = []
    for seed in first(range(100, 108)):
        world = World(seed)
        data = sample(world, ROWS)
        units, values, truth, best = world.questions(few(150), seed)
        model = engine.fit(data, engine.Graph(world.edges))
        ours = [engine.counterfactual(model, units.iloc[k], {"t": v}).draws["y"].mean() for k, v in enumerate(values)]
        peer, coded = fit_gcm(world, as_numbers(data)), as_numbers(units.assign(do=values))
        theirs = np.concatenate([ask_gcm(peer, coded.iloc[[k], :-1], value) for k, value in enumerate(coded["do"])])
        rows.append(
            {
                "t, m, n": ", ".join(world.variables[name].kind for name in "tmn"),
                "floor": rmse(truth - best),
                "RMSE": rmse(truth - ours),
                "gcm RMSE": rmse(truth - theirs),
                # The distance from the best guess is sqrt(RMSE² − floor²), without that difference's sampling error.
                "above floor": rmse(best - ours),
                "gcm above floor": rmse(best - theirs),
                "ratio": rmse(best - ours) / rmse(best - theirs),
            }
        )
    rows.append({"t, m, n": "mean"} | pd.DataFrame(rows).mean(numeric_only=True).to_dict())
    print_table(f"Counterfactual error on simulated worlds of {ROWS:,} rows (target: a ratio of at most 0.5)", rows)


def speed():
    rows = []
    for seed in first(range(100, 106)):
        world = World(seed)
        data, graph = sample(world, ROWS), engine.Graph(world.edges)
        coded = as_numbers(data)
        model, peer = engine.fit(data, graph), fit_gcm(world, coded)
        other = int(np.argmax(data["t"] != data["t"][0]))
        fit, peer_fit = median_seconds(partial(engine.fit, data, graph)), timed(partial(fit_gcm, world, coded))[1]
        ours = partial(engine.counterfactual, model, data.iloc[0], {"t": data["t"][other]})
        theirs = partial(ask_gcm, peer, coded.iloc[[0]], coded["t"][other])
        # By turns, so that a busy spell slows both alike.
        query, peer_query = np.median(
            [(median_seconds(ours, 5), median_seconds(theirs, 5)) for _ in range(few(15))], axis=0
        )
        rows.append(
            {
                "t, m, n": ", ".join(world.variables[name].kind for name in "tmn"),
                "fit (s)": fit,
                "gcm (s)": peer_fit,
                "times faster (target 3)": peer_fit / fit,
                "one unit (ms)": 1000 * query,
                "gcm (ms)": 1000 * peer_query,
                "times faster (target 2)": peer_query / query,
            }
        )
    print_table(f"Fitting {ROWS:,} rows, and one unit's query", rows)


def calibration():
    """How often the model's 95% interval holds the best possible guess."""
    covered = {500: [], ROWS: []}
    for seed in first(range(100, 112)):
        world = World(seed)
        units, values, _, best = world.questions(few(15), seed, versions=1_000)
        for size, hits in covered.items():
            model = engine.fit(sample(world, size), engine.Graph(world.edges))
            for k, value in enumerate(values):
                low, high = respond(prepare_unit(model, units.iloc[k]), {"t": value}, Outcome("y")).model_interval
                hits.append(low <= best[k] <= high)
    rows = [{"rows": size, "units": len(hits), "covered (%)": 100 * np.mean(hits)} for size, hits in covered.items()]
    print_table("Coverage of the model's 95% interval", rows)


def scale():
    world, rows = World(100), []
    graph = engine.Graph(world.edges)
    for size in first([10_000, 100_000, 1_000_000]):
        data = sample(world, size)
        table, unit = as_table(data), data.iloc[0]
        do = {"t": data["t"][int(np.argmax(data["t"] != unit["t"]))]}
        model, fit = timed(partial(engine.fit, table, graph))
        rows.append(
            {
                "rows": f"{size:,}",
                "fit (s)": fit,
                "closest worlds (s)": timed(partial(engine.closest_worlds, table, graph, unit, do, "y"))[1],
                "imaging (s)": timed(partial(engine.imaging, table, graph, do, "y"))[1],
                "all rows (s)": timed(partial(engine.counterfactual_rows, model, table, do))[1],
                "peak memory (MB)": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024,
            }
        )
    print_table("Large tables of six columns", rows)


_MODEL = """
age = normal(45, 12)
region = choice({"north": 0.3, "east": 0.3, "south": 0.4})
dose = 0.05*age + (region == "south") + normal(0, 1)
side_effect = bernoulli(sigmoid(dose - 3))
visits = poisson(exp(0.2*dose))
score = 3*tanh(dose - 2) + 0.02*age*dose - 2*side_effect + 0.3*visits + (0.5 + 0.2*abs(dose))*normal(0, 1)
"""
# From a move of the pointer to the end of the first frame that shows another headline.
_STOPWATCH = """() => {
  const headline = () => document.querySelector(".st-key-what-if-answer .ew-sentence")?.textContent;
  window.lap = new Promise(done => document.addEventListener("pointermove", ({timeStamp}) => {
    const before = headline();
    const look = () => headline() === before
      ? requestAnimationFrame(look) : setTimeout(() => done(performance.now() - timeStamp));
    requestAnimationFrame(look);
  }, {once: true, capture: true}));
}"""
_DELAY = """ms => {
  const send = WebSocket.prototype.send;
  WebSocket.prototype.send = function (message) { setTimeout(() => send.call(this, message), ms); };
}"""


def _dragged(page, outcome):
    """The laps of three drags, the CPU time of the page's thread in each, and how far each last preview was off."""
    from tests.browser import driver

    def busy():
        return next(
            one["value"] for one in tools.send("Performance.getMetrics")["metrics"] if one["name"] == "ThreadTime"
        )

    tools = page.context.new_cdp_session(page)
    tools.send("Performance.enable")
    box, laps, work, misses = page.get_by_role("slider", name="dose").bounding_box(), [], [], []
    answer = page.locator(".st-key-what-if-answer .ew-sentence")
    for start, end in (0.2, 0.8), (0.75, 0.3), (0.35, 0.65):
        page.wait_for_function("window.elsewisePreviews?.get('dose')?.frames.length")
        page.mouse.move(box["x"] + start * box["width"], box["y"] + box["height"] / 2)
        page.mouse.down()
        for share in np.linspace(start, end, 16)[1:]:
            page.evaluate(_STOPWATCH)
            before = busy()
            page.mouse.move(box["x"] + share * box["width"], box["y"] + box["height"] / 2)
            laps.append(page.evaluate("window.lap"))
            work.append(1000 * (busy() - before))
        previewed = answer.inner_text()
        page.mouse.up()
        page.locator('.st-key-live[data-sliders=""]').wait_for()
        driver.settle(page)
        numbers = [re.findall(r"-?[\d.]*\d", text.replace("−", "-")) for text in (previewed, answer.inner_text())]
        misses.append(np.abs(np.subtract(*np.array(numbers, float))).max() / outcome.std())
    return laps, work, misses


def slider():
    from tests.browser import driver
    from tests.browser.sharing import stored

    truth, rows = engine.parse_model(_MODEL), []
    doubted = replace(truth.graph, unsure=[("age", "dose"), ("dose", "visits")])
    cases = (1_000, 0, truth.graph), (100_000, 0, truth.graph), (100_000, 150, truth.graph), (100_000, 150, doubted)
    with (
        tempfile.TemporaryDirectory() as store,
        driver.serve(ELSEWISE_STORE=store) as server,
        driver.chromium() as browser,
    ):
        for size, delay, graph in first(cases):
            table = as_table(engine.counterfactual(truth, draws=size).draws)
            question = WhatIfQuestion(do={"dose": 2.0, "age": 50.0}, curve="dose")
            analysis = engine.Analysis(graph=graph, treatment="dose", outcome="score", what_if=question, page="what_if")
            page = driver.visit(browser, f"{server.url}/what_if?link={stored(store, Snapshot(analysis, table)).token}")
            page.evaluate(_DELAY, delay)
            laps, work, misses = _dragged(page, table.frame["score"])
            rows.append(
                {
                    "rows": f"{size:,}",
                    "added delay (ms)": delay,
                    "graph": "with doubt" if graph.has_doubt else "drawn",
                    "median (ms)": statistics.median(laps),
                    "slowest (ms)": float(max(laps)),
                    "page's CPU for a move (ms)": statistics.median(work),
                    "preview's error (% of sd)": 100 * max(misses),
                }
            )
            page.context.close()
    print_table("From a move of the pointer to the headline (targets: a median of 33 ms, an error of 1%)", rows)


_WIDER_MODEL = """
a = normal(); b = normal(); c = choice(["p", "q", "r"]); d = bernoulli(sigmoid(a)); t = a + 0.5*b*b + normal()
e = tanh(t) + d + normal(); n = poisson(exp(0.3*t)); h = sin(b) + (c == "q") + normal(); m = 0.5*t + 0.3*a*t + normal()
k = bernoulli(sigmoid(m)); y = m + e + 0.3*n + h + k + normal(); z = y + normal()
"""


def missing():
    truth, rows = engine.parse_model(_WIDER_MODEL), []
    for size, share in (2_000, 0.19), (5_000, 0.13):
        data = engine.counterfactual(truth, draws=size, seed=7).draws
        model, data = engine.fit(data, truth.graph), data.mask(np.random.default_rng(7).random(data.shape) < share)
        seconds = timed(partial(engine.counterfactual_rows, model, data, {"t": 1.0}))[1]
        rows.append({"rows": f"{size:,}", "patterns": len(data.isna().drop_duplicates()), "seconds": seconds})
    print_table("All rows, with missing values in 12 columns (target: 2 s)", rows)


def main():
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    run_sections(accuracy, speed, calibration, scale, missing, slider)


if __name__ == "__main__":
    main()
