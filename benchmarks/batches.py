"""The search with batches: `python -m benchmarks.batches [simulated] [other_worlds] [sachs]`. The peer is GIES."""

import numpy as np
import pandas as pd

import engine
from tests.discovery.batch_simulator import experiments, in_batches, without_batch
from tests.discovery.graph_simulator import f1, shd

from .measure import REFERENCE_DATA, few, print_table, run_sections, timed

#: Past the seeds that were looked at while tuning.
FRESH_SEED = 1_000
#: The protein that each reagent acts on, after Sachs and others 2005.
SACHS_TARGETS = {
    "b2camp": ["pka"],
    "cd3_cd28+aktinhib": ["akt"],
    "cd3_cd28+g0076": ["pkc"],
    "cd3_cd28+ly": ["pip3"],
    "cd3_cd28+psitect": ["pip2"],
    "cd3_cd28+u0126": ["mek"],
    "pma": ["pkc"],
}


def gies(table, targets):
    """One graph of the class that GIES finds, since the search also has to point every edge."""
    import gies

    names = [name for name in table.variables if name != "batch"]
    batches = dict(list(table.frame.groupby("batch", observed=True)))
    # It fits no intercepts, and a batch's mean moves with its target.
    samples = [(own[names] - own[names].mean()).to_numpy() for own in batches.values()]
    aims = [[names.index(name) for name in targets.get(batch, ())] for batch in batches]
    edges = np.argwhere(gies.utils.pdag_to_dag(gies.fit_bic(samples, aims)[0]))
    return engine.Graph([(names[cause], names[effect]) for cause, effect in edges])


def outcomes(table, truth, targets):
    aimed = {(batch, name) for batch, names in targets.items() for name in names}
    for method, told in (("Elsewise, known targets", targets), ("Elsewise, unknown targets", {})):
        found, seconds = timed(lambda told=told: engine.discover(table, engine.Knowledge(targets=told)))
        graph, changed = without_batch(found.graph), {(change.batch, change.variable) for change in found.changes}
        yield {
            "method": method,
            "SHD": shd(graph, truth),
            "F1": f1(graph, truth),
            "sure and wrong": len(set(graph.edges) - set(truth.edges) - set(found.unsure)),
            "targets found, %": 100 * len(changed & aimed) / len(aimed),
            "other changes": len(changed - aimed),
            "seconds": seconds,
        }
    graph, seconds = timed(lambda: gies(table, targets))
    yield {"method": "GIES, known targets", "SHD": shd(graph, truth), "F1": f1(graph, truth), "seconds": seconds}


def print_means(title, worlds):
    rows = pd.DataFrame(row for world in worlds for row in outcomes(*world))
    print_table(title, rows.groupby("method", sort=False, as_index=False).mean().to_dict("records"))


def simulated(count=20):
    worlds = (experiments(FRESH_SEED + seed) for seed in range(few(count, 1)))
    print_means(f"{count} linear Gaussian worlds of 10 columns: a plain batch and five trials, 300 rows each", worlds)


def other_worlds(count=5):
    for title, kind in (("Curved mechanisms", {"curved": True}), ("Targets that are only shifted", {"pushed": True})):
        print_means(title, (experiments(FRESH_SEED + seed, **kind) for seed in range(few(count, 1))))


def sachs():
    folder = REFERENCE_DATA / "graphs" / "sachs_experiments"
    truth = engine.Graph(list(pd.read_csv(folder / "edges.csv").itertuples(index=False, name=None)))
    print_means("Sachs, nine conditions", [(in_batches(pd.read_csv(folder / "data.csv")), truth, SACHS_TARGETS)])


def main():
    run_sections(simulated, other_worlds, sachs)


if __name__ == "__main__":
    main()
