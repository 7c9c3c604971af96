"""Mediation, paths and probabilities of causation: `python -m benchmarks.mediation [section ...]`."""

import tracemalloc

import numpy as np

import engine
from engine.estimation.multipliers import REPLICATES
from tests.graph.exact_models import random_graph
from tests.queries.mediation_cases import CASES, CONFOUNDED, EFFECTS, STUDIES, study_report

from .measure import REFERENCE_DATA, few, first, median_seconds, print_table, run_sections, small, timed


def published():
    rows = []
    for name, (_, low, high) in STUDIES.items():
        report = study_report(REFERENCE_DATA, name)
        indirect = report.natural_indirect
        rows.append(
            {
                "study": name,
                "pure indirect": indirect.value,
                "95% interval": f"{indirect.low:.3f} to {indirect.high:.3f}",
                "pure direct": report.natural_direct.value,
                "target": f"{low} to {high}",
            }
        )
    print_table("Mediation in published studies", rows)


def coverage(simulations=300, size=500):
    rows = []
    for position, (name, case) in enumerate(CASES.items()):
        truth = case.truth(small(1_000_000))
        reports = [
            engine.mediation(case.rows(size, (position, seed)), CONFOUNDED, "t", "y", seed=seed)
            for seed in range(few(simulations))
        ]
        row, biases = {"case": name}, []
        for effect in EFFECTS:
            estimates = [getattr(report, effect) for report in reports]
            row[effect.replace("_", " ")] = 100 * np.mean([one.low <= truth[effect] <= one.high for one in estimates])
            errors = np.array([one.value for one in estimates]) - truth[effect]
            biases.append(abs(errors.mean()) / errors.std())
        rows.append(row | {"worst bias / SD": max(biases)})
    print_table(f"Coverage of 95% intervals, in %, over {simulations} simulations of {size} rows", rows)


def speed():
    import statsmodels.api as sm
    from statsmodels.stats.mediation import Mediation

    data = CASES["interaction"].rows(1_000, 0)

    def peer():
        outcome, mediator = sm.OLS.from_formula("y ~ t * m + a + b", data), sm.OLS.from_formula("m ~ t + a + b", data)
        return (
            Mediation(outcome, mediator, "t", "m")
            .fit(n_rep=few(REPLICATES, 20))
            .summary()
            .loc["ACME (control)"]
            .tolist()[:3]
        )

    def ours():
        indirect = engine.mediation(data, CONFOUNDED, "t", "y", ["m"]).natural_indirect
        return indirect.value, indirect.low, indirect.high

    results = {
        "Elsewise, the full report": (ours(), median_seconds(ours)),
        "statsmodels, parametric draws": timed(peer),
    }
    least = min(seconds for _, seconds in results.values())
    rows = [
        {
            "tool": tool,
            "CPU s": seconds,
            "times slower": seconds / least,
            "pure indirect (true 2.4)": "{:.2f} ({:.2f} to {:.2f})".format(*found),
        }
        for tool, (found, seconds) in results.items()
    ]
    print_table(f"Mediation on 1,000 rows with {REPLICATES:,} replicates", rows)


def scale():
    events = engine.Event("t", "is", 1), engine.Event("y", "at least", 5)
    queries = {
        "mediation": lambda data: engine.mediation(data, CONFOUNDED, "t", "y"),
        "path effect": lambda data: engine.path_effect(data, CONFOUNDED, "t", "y", [["t", "m", "y"]]),
        "causation": lambda data: engine.causation(data, CONFOUNDED, *events, covariates="a"),
    }
    rows = []
    tracemalloc.start()
    for size in first([1_000, 10_000, 100_000, 1_000_000]):
        data = CASES["interaction"].rows(size, 0)
        for name, query in queries.items():
            tracemalloc.reset_peak()
            _, seconds = timed(lambda query=query, data=data: query(data))
            rows.append(
                {
                    "query": name,
                    "rows": f"{size:,}",
                    "CPU s": seconds,
                    "peak MB": tracemalloc.get_traced_memory()[1] / 1e6,
                }
            )
    tracemalloc.stop()
    print_table("Time and memory by rows", rows)


def identification():
    steps = {
        "identify": lambda found: found.identified,
        "minimal sets": lambda found: found.minimal_sets,
        "count": lambda found: found.adjustment.count(),
        "page": lambda found: found.adjustment.page(100, 20),
        "paths": lambda found: found.adjustment.biasing_paths(),
        "instruments": lambda found: found.instruments,
    }
    rows = []
    for density, hidden in (0.02, 0), (0.03, 0.01), (0.1, 0.003):
        graph = random_graph(np.random.default_rng(1), 200, density, hidden)
        outcome = max(graph.order, key=lambda name: len(graph.ancestors(name)))
        causes = sorted(graph.ancestors(outcome))
        central = max(causes, key=lambda name: min(len(graph.ancestors(name)), len(graph.descendants(name))))
        found = engine.identify(graph, central, outcome)
        seconds = {name: timed(lambda step=step, found=found: step(found))[1] for name, step in steps.items()}
        rows.append({"edges": len(graph.edges), "hidden causes": len(graph.confounded), **seconds})
    print_table("Identification on 200 variables, in CPU seconds", rows)


def main():
    run_sections(published, speed, scale, identification, coverage)


if __name__ == "__main__":
    main()
