"""The inputs that are hardest for each feature: dense graphs, long chains and hundreds of covariates."""

from itertools import combinations

import numpy as np
import pandas as pd

import engine
from engine.graph.diagram import Diagram
from engine.table.table import as_table
from engine.topics.common.graph_svg import to_svg
from engine.topics.common.study import Study
from engine.topics.graph.summary import graph_answer
from engine.topics.paths.question import PathsQuestion

from .effect_simulations import confounded_graph, wide_study
from .measure import print_table, timed


def _simulated(graph, rows, seed=0):
    rng, columns = np.random.default_rng(seed), {}
    for name in graph.order:
        parents = graph.parents(name)
        parts = [rng.uniform(0.5, 1) * (columns[one] + np.sin(columns[one]) / 2) for one in parents]
        values = sum(parts) / np.sqrt(len(parents) or 1) + rng.normal(size=rows)
        columns[name] = values / values.std()
    return pd.DataFrame(columns)


def default_paths():
    names = [f"v{place:02}" for place in range(30)]
    pairs = list(combinations(names, 2))
    graph = engine.Graph([pairs[place] for place in np.random.default_rng(0).choice(len(pairs), 200, replace=False)])
    study = Study(as_table(_simulated(graph, 1000)), graph, treatment=names[0], outcome=names[-1])
    return lambda: PathsQuestion().along_chosen(study)


def check_chain():
    graph = engine.Graph([(f"v{place:03}", f"v{place + 1:03}") for place in range(199)])
    frame = _simulated(graph, 1000)
    return lambda: engine.check_graph(frame, graph)


def _many_covariates():
    frame = wide_study(0, 2000, 300)[0]
    frame["m"] = frame.t + frame.x0 + np.random.default_rng(0).normal(size=len(frame))
    frame["y"] += frame.m
    graph = confounded_graph(frame.drop(columns="m"))
    return frame, engine.Graph([*graph.edges, *((name, "m") for name in graph.parents("y")), ("m", "y")])


def draw_covariates():
    graph = _many_covariates()[1]
    return lambda: to_svg(graph_answer(Diagram(graph), "t", "y").drawings[0])


def effect_with_covariates():
    frame, graph = _many_covariates()
    return lambda: engine.effect(frame, graph, "t", "y")


def mediation_with_covariates():
    frame, graph = _many_covariates()
    return lambda: engine.mediation(frame, graph, "t", "y", mediators=["m"])


CASES = {
    "The default choice under Paths; 30 nodes, 200 edges, 1,000 rows": default_paths,
    "Checking a chain of 200; 1,000 rows": check_chain,
    "Drawing a study's graph with 300 covariates": draw_covariates,
    "An effect; 300 covariates, 2,000 rows": effect_with_covariates,
    "Mediation, on the same table": mediation_with_covariates,
}


def main():
    print_table("Demanding inputs", [{"Case": name, "Seconds": timed(case())[1]} for name, case in CASES.items()])


if __name__ == "__main__":
    main()
