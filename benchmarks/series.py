"""Rows that follow one another in time. Sections: links, speed, unrelated, coverage, response, replay.

The peers need tigramite and lingam. Seeds from 1,000 up were not used in development.
"""

import warnings
from importlib.util import find_spec

import numpy as np

import engine
from benchmarks.measure import few, first, median_seconds, print_table, run_sections, timed
from tests.series.worlds import SHOP, Shop, f1, graph_of, linked_series, shops, unrelated_series

FIRST_SEED, LAGS, STEPS = 1000, 3, 6
KINDS, UNRELATED = ("linear", "curved", "seasonal"), ("persistent", "walks", "season")


def seeds(count):
    return range(FIRST_SEED, FIRST_SEED + few(count))


def pcmci(frame):
    from tigramite.data_processing import DataFrame
    from tigramite.independence_tests.parcorr import ParCorr
    from tigramite.pcmci import PCMCI

    values = frame.drop(columns="date")
    marks = PCMCI(DataFrame(values.to_numpy()), ParCorr()).run_pcmciplus(tau_max=LAGS, pc_alpha=0.01)["graph"]
    # An edge that it leaves without a direction counts once, pointing by the columns' order.
    return [
        (values.columns[a], values.columns[b], lag)
        for a, b, lag in np.argwhere(marks != "")
        if marks[a, b, lag] == "-->" or (marks[a, b, lag] != "<--" and a < b)
    ]


def varlingam(frame):
    from lingam import VARLiNGAM

    values = frame.drop(columns="date")
    with warnings.catch_warnings(action="ignore"):
        matrices = VARLiNGAM(lags=LAGS, criterion=None, prune=True).fit(values.to_numpy()).adjacency_matrices_
    return [(values.columns[a], values.columns[b], lag) for lag, b, a in np.argwhere(matrices)]


def links():
    methods = {"Elsewise": lambda frame: engine.discover(frame).links}
    methods |= {"PCMCI+": pcmci} if find_spec("tigramite") else {}
    methods |= {"VARLiNGAM": varlingam} if find_spec("lingam") else {}
    rows = []
    for name, method in methods.items():
        method(linked_series(0)[0])
        row, seconds = {"method": name}, []
        for kind in KINDS:
            worlds = [linked_series(seed, kind) for seed in seeds(15)]
            runs = [timed(lambda frame=frame, method=method: method(frame)) for frame, _ in worlds]
            row[f"F1, {kind}"] = np.mean([f1(found, true) for (found, _), (_, true) in zip(runs, worlds, strict=True)])
            seconds.append(np.median([took for _, took in runs]))
        rows.append(row | {f"CPU s, {kind}": took for kind, took in zip(KINDS, seconds, strict=True)})
    print_table("Links among 8 series of 800 steps, 15 seeds", rows)


def speed():
    rows = []
    for steps in first([1_000, 10_000, 100_000]):
        frame, true = linked_series(FIRST_SEED, "curved", steps=steps)
        seconds = median_seconds(lambda frame=frame: engine.discover(frame), 1)
        rows.append({"steps": steps, "CPU seconds": seconds, "F1": f1(engine.discover(frame).links, true)})
    print_table("The search as series grow", rows)


def unrelated():
    rows = []
    for kind in UNRELATED:
        frames = [unrelated_series(seed, kind) for seed in seeds(60)]
        false = [sum(cause != effect for cause, effect, _ in engine.discover(frame).links) for frame in frames]
        named = [engine.direction(frame, "v0", "v1").verdict in ("forward", "backward") for frame in frames]
        empty = engine.Graph(nodes=frames[0].columns[:-1])
        rejected = [engine.check_graph(frame, empty).rejected for frame in frames]
        shares = {"Direction names a cause": np.mean(named), "true graph rejected": np.mean(rejected)}
        rows.append({"series": kind, "false links": np.mean(false), **shares})
    print_table("Six unrelated series of 500 steps, 60 seeds", rows)
    worlds = [linked_series(seed, kind) for kind in KINDS for seed in seeds(20)]
    rejected = [engine.check_graph(frame, graph_of(true, frame.columns[:-1])).rejected for frame, true in worlds]
    print_table("The check on linked series, 60 worlds", [{"true graph rejected": np.mean(rejected)}])


def coverage():
    rows, pair = [], engine.Graph([("v0", "v1")])
    for kind in UNRELATED:
        found = (engine.shift_effect(unrelated_series(seed, kind, 2), pair, "v0", "v1") for seed in seeds(500))
        rows.append({"case": f"no effect, {kind}", "step 0": np.mean([not one.excludes_zero for one in found])})
    print_table("Coverage of 95% intervals, 500 steps, 500 seeds", rows)


def response():
    rows = []
    cases = [("one-off", False, 500, 1), ("lasting", True, 500, 1), ("one-off, 40 units of 36 steps", False, 60, 40)]
    for case, lasting, count, units in cases:
        true, tables = (
            Shop(0).response(STEPS, lasting),
            (shops(seed, units) if units > 1 else Shop(seed).run() for seed in seeds(count)),
        )
        found = (engine.effect_over_time(table, SHOP, "ads", "sales", 1, STEPS, lasting) for table in tables)
        shares = np.mean([(one["low"] <= true) & (true <= one["high"]) for one in found], axis=0)
        rows.append({"case": case, "seeds": count, **{f"step {k}": share for k, share in enumerate(shares)}})
    print_table("Coverage of 95% intervals for the response", rows)


def replay():
    errors, covered = [], []
    for seed in seeds(100):
        frame = Shop(seed).run()
        start, end = frame.date[[300, 320]]
        total = engine.counterfactual_series(frame, SHOP, {"ads": engine.Relative(plus=1)}, start, end).totals["sales"]
        supposed = Shop(seed).run(held=np.where(frame.date.between(start, end), frame.ads + 1, np.nan))
        true = (supposed.sales - frame.sales)[300:351].sum()
        errors.append(abs(total.value / true - 1))
        covered.append(total.low <= true <= total.high)
    print_table("The summed change in a replay, 100 seeds", [{"error": np.mean(errors), "covered": np.mean(covered)}])


if __name__ == "__main__":
    run_sections(links, speed, unrelated, coverage, response, replay)
