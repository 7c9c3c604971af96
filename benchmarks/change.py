"""`explain_change` against DoWhy's `distribution_change`, and its intervals against the truth."""

import numpy as np
import pandas as pd

import engine
from tests.queries.change_worlds import KINDS, change_world

from .measure import print_table, run_sections, timed

ROWS = 2_000
#: The method was developed on seeds below this one.
FIRST_SEED = 1_000
PEER_TABLES, TABLES = 2, 40


def dowhy_shares(world, before, after):
    """With its defaults, but for the difference in means."""
    import networkx as nx
    from dowhy import gcm

    gcm.config.disable_progress_bars()
    gcm.config.set_default_n_jobs(1)
    gcm.util.general.set_random_seed(0)
    model = gcm.ProbabilisticCausalModel(nx.DiGraph(world.graph.edges))
    gcm.auto.assign_causal_mechanisms(model, before)
    means = {"difference_estimation_func": lambda old, new: new.mean() - old.mean()}
    return pd.Series(gcm.distribution_change(model, before, after, "y", **means))


def peer():
    from dowhy import gcm  # noqa: F401  Importing is not timed.

    engine.explain_change(*change_world(0).samples(ROWS, 0), change_world(0).graph, "y")
    rows = []
    for kind in KINDS:
        for seed in range(FIRST_SEED, FIRST_SEED + PEER_TABLES):
            world = change_world(seed, kind)
            samples, truth = world.samples(ROWS, seed), world.truth()
            ours, our_seconds = timed(lambda: engine.explain_change(*samples, world.graph, "y")["value"])  # noqa: B023
            theirs, their_seconds = timed(lambda: dowhy_shares(world, *samples))  # noqa: B023
            errors = ((found - truth).dropna().abs().mean() for found in (ours, theirs))
            names = "Table", "Error", "DoWhy's error", "Seconds", "DoWhy's seconds"
            rows.append(dict(zip(names, (f"{kind} {seed}", *errors, our_seconds, their_seconds), strict=True)))
    mean = pd.DataFrame(rows).mean(numeric_only=True)
    print_table("Mean absolute error of the seven shares, and CPU time", [*rows, {"Table": "Mean", **mean}])


def judged(world, seed, rows=ROWS):
    found, truth = engine.explain_change(*world.samples(rows, seed), world.graph, "y").drop("chance"), world.truth()
    found = found.assign(truth=truth, really=found.index.isin(world.changed))
    return found.assign(
        error=(found["value"] - truth).abs(), covers=found["truth"].between(found["low"], found["high"])
    )


def coverage():
    rows = []
    for kind, size in (*((kind, ROWS) for kind in KINDS), ("mixed", 300)):
        seeds = range(FIRST_SEED, FIRST_SEED + TABLES)
        found = pd.concat(judged(change_world(seed, kind), seed, size) for seed in seeds)
        changed, same = found[found["really"]], found[~found["really"]]
        rows.append(
            {
                "Tables": f"{kind}, 2 × {size:,} rows",
                "Error": found["error"].mean(),
                "Changes found": f"{changed['changed'].mean():.0%}",
                "Their coverage": f"{changed['covers'].mean():.0%}",
                "Unchanged blamed": f"{np.sum(same['changed'])} of {len(same)}",
            }
        )
    print_table("Three changed mechanisms of seven", rows)


if __name__ == "__main__":
    run_sections(peer, coverage)
