"""Counterfactuals against DoWhy gcm, and the time from slider to chart.

Sections: accuracy and speed (these need DoWhy), calibration, scale, slider (this needs Chromium).
"""

import logging
import resource
import statistics
import warnings
from functools import partial

import networkx as nx
import numpy as np
import pandas as pd

import engine
from engine.estimation.outcome import Outcome
from engine.queries.unit_response import prepare_unit, respond
from engine.table.table import as_table
from tests.model.worlds import World

from .measure import median_seconds, print_table, run_sections, timed

ROWS = 5_000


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
    for seed in range(100, 108):
        world = World(seed)
        data = sample(world, ROWS)
        units, values, truth, best = world.questions(150, seed)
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
    for seed in range(100, 106):
        world = World(seed)
        data, graph = sample(world, ROWS), engine.Graph(world.edges)
        coded = as_numbers(data)
        model, peer = engine.fit(data, graph), fit_gcm(world, coded)
        other = int(np.argmax(data["t"] != data["t"][0]))
        fit, peer_fit = median_seconds(partial(engine.fit, data, graph)), timed(partial(fit_gcm, world, coded))[1]
        ours = partial(engine.counterfactual, model, data.iloc[0], {"t": data["t"][other]})
        theirs = partial(ask_gcm, peer, coded.iloc[[0]], coded["t"][other])
        # By turns, so that a busy spell slows both alike.
        query, peer_query = np.median([(median_seconds(ours, 5), median_seconds(theirs, 5)) for _ in range(15)], axis=0)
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
    for seed in range(100, 112):
        world = World(seed)
        units, values, _, best = world.questions(15, seed, versions=1_000)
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
    for size in (10_000, 100_000, 1_000_000):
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
# From the slider's input event to the first frame after both charts hold new data.
_STOPWATCH = """slider => {
  const drawn = () => [...document.querySelectorAll('[class*="st-key-what-if-"] .js-plotly-plot')]
    .map(plot => JSON.stringify(plot._fullData?.at(-1).x));
  window.lap = null;
  slider.addEventListener("input", () => {
    const [start, before] = [performance.now(), drawn()];
    const look = () => drawn().length === 2 && drawn().every((now, k) => now !== before[k])
      ? requestAnimationFrame(() => window.lap = performance.now() - start) : setTimeout(look, 4);
    look();
  }, {once: true});
}"""


def slider():
    from tests.browser import driver

    rows = []
    with driver.serve() as server, driver.chromium() as browser:
        for size in (1_000, 100_000):
            page = driver.visit(browser, f"{server.url}/what_if")
            page.get_by_role("textbox", name="Equations").fill(_MODEL)
            driver.click(page, "Use this model")
            page.get_by_role("spinbutton", name="Rows to generate").fill(str(size))
            driver.click(page, "Generate a dataset")
            page.get_by_text("A second opinion").wait_for()
            driver.click(page, "Reset all")
            thumb = page.get_by_role("slider", name="dose")
            box, laps = thumb.bounding_box(), []
            page.mouse.move(box["x"] + 0.2 * box["width"], box["y"] + box["height"] / 2)
            page.mouse.down()
            driver.settle(page)
            for share in np.linspace(0.22, 0.8, 30):
                thumb.evaluate(_STOPWATCH)
                page.mouse.move(box["x"] + share * box["width"], box["y"] + box["height"] / 2)
                laps.append(page.wait_for_function("window.lap", polling=200).json_value())
            rows.append({"rows": f"{size:,}", "median (ms)": statistics.median(laps), "slowest (ms)": max(laps)})
            page.context.close()
    print_table("From slider to both charts, during a drag (target: a median of 200 ms)", rows)


def main():
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    run_sections(accuracy, speed, calibration, scale, slider)


if __name__ == "__main__":
    main()
