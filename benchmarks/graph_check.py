"""The graph check's error rates, and the speed of the check, the exhaustive rankings and the drawing.

Sections: level, power, rankings, speed.
"""

from functools import partial

import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesRegressor

import engine
from engine.topics.common.graph_drawing import draw
from engine.topics.common.graph_svg import to_svg
from tests.discovery.graph_simulator import simulate

from .measure import REFERENCE_DATA, few, first, median_seconds, print_table, run_sections, small, timed

FAMILIES = ("additive", "linear", "location_scale", "interacting", "mixed")
FIRST_SEED = 5_000
#: An edge is strong if a forest that is denied its cause leaves this much more of the effect unexplained.
STRONG = 1.25


def cases(family, count, columns=10, rows=1000):
    return (simulate(family, columns, rows, seed) for seed in range(FIRST_SEED, FIRST_SEED + few(count)))


def level():
    rows = []
    for count, columns, size in first([(40, 10, 1000), (20, 10, 200), (6, 10, 5000), (6, 30, 1000)]):
        row = {"columns x rows": f"{columns} x {size:,}", "graphs a family": count}
        for family in FAMILIES:
            row[family] = sum(engine.check_graph(*case).rejected for case in cases(family, count, columns, size))
        rows.append(row | {"all": f"{sum(row[family] for family in FAMILIES) / count / len(FAMILIES):.1%}"})
    print_table("True graphs rejected, by a claim or by the residuals (target: at most 10%)", rows)


def unexplained(frame, effect, causes):
    target = pd.get_dummies(frame[[effect]], dtype=float).to_numpy()
    if not causes:
        return target.var(axis=0).sum()
    forest = ExtraTreesRegressor(25, min_samples_leaf=4, bootstrap=True, oob_score=True, random_state=0)
    forest.fit(pd.get_dummies(frame[list(causes)], dtype=float), target.squeeze())
    return np.mean((target - forest.oob_prediction_.reshape(target.shape)) ** 2, axis=0).sum()


def strong_edge(frame, graph, random):
    for cause, effect in (graph.edges[place] for place in random.permutation(len(graph.edges))):
        parents = graph.parents(effect)
        others = [name for name in parents if name != cause]
        if unexplained(frame, effect, others) > STRONG * unexplained(frame, effect, parents):
            return cause, effect
    raise AssertionError("the graph has no strong edge")


def power(count=30):
    rows, random = [], np.random.default_rng(0)
    for family in FAMILIES:
        outcomes = []
        for frame, graph in cases(family, count):
            edge = strong_edge(frame, graph, random)
            check = engine.check_graph(frame, graph.without_edges([edge]))
            named = [set(found.edge) for found in check.contradictions]
            outcomes.append((check.rejected, set(edge) in named, named[:1] == [set(edge)]))
        shares = [f"{share:.0%}" for share in np.mean(outcomes, axis=0)]
        rows.append({"family": family, **dict(zip(("rejected", "edge offered", "offered first"), shares, strict=True))})
    print_table(f"One strong edge removed, {count} graphs a family (target: found at least 90% of the time)", rows)


def rankings():
    frame = pd.read_csv(REFERENCE_DATA / "notebook" / "four_variables.csv")
    orders = engine.rank_orders(frame)
    found = {
        "score": engine.prune(frame, orders["order"][0]),
        "independence": engine.prune(frame, orders["order"][orders["p_value"].idxmax()]),
        "BIC": engine.rank_graphs(frame)["graph"][0],
        "search": engine.discover(frame).graph,
    }
    rows = [{"method": name, "edges": ", ".join(map(" -> ".join, graph.edges))} for name, graph in found.items()]
    print_table("Peters and Pfister's four variables (truth: W -> Z, X -> W, X -> Y, Y -> Z)", rows)


def speed():
    rows = []
    for name, columns, size, work in (
        ("24 orders", 4, 1000, lambda table, graph: engine.rank_orders(table)),
        ("720 orders", 6, 1000, lambda table, graph: engine.rank_orders(table)),
        ("720 orders", 6, 1_000_000, lambda table, graph: engine.rank_orders(table)),
        ("29,281 graphs", 5, 1000, lambda table, graph: engine.rank_graphs(table)),
        ("29,281 graphs", 5, 1_000_000, lambda table, graph: engine.rank_graphs(table)),
        ("check", 10, 1000, engine.check_graph),
        ("check", 6, 1_000_000, engine.check_graph),
        ("check", 50, 5000, engine.check_graph),
        ("layout and drawing", 50, 50, lambda table, graph: to_svg(draw(graph))),
        ("layout and drawing", 200, 50, lambda table, graph: to_svg(draw(graph))),
    ):
        case = simulate("linear", few(columns, 10), small(size), FIRST_SEED)
        call = partial(work, *case)
        seconds = timed(call)[1] if size > 1000 else median_seconds(call)
        rows.append({"work": name, "columns": columns, "rows": f"{size:,}", "CPU seconds": seconds})
    print_table("Speed", rows)


def main():
    run_sections(level, power, rankings, speed)


if __name__ == "__main__":
    main()
