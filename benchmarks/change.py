"""`explain_change` and `drivers` against DoWhy's gcm, and their intervals against the truth."""

from functools import partial

import numpy as np
import pandas as pd

import engine
from tests.queries.change_worlds import KINDS, change_world

from .measure import few, first, print_table, run_sections, timed

ROWS = few(2_000, 300)
#: The methods were developed on seeds below this one.
FIRST_SEED = 1_000
PEER_TABLES = first([*((kind, FIRST_SEED) for kind in KINDS), (KINDS[0], FIRST_SEED + 1)])
TABLES, DRIVER_TABLES = few(30, 1), few(8, 1)


def dowhy_model(world, rows):
    """With its own choice of mechanisms, on one core."""
    import networkx as nx
    from dowhy import gcm

    gcm.config.disable_progress_bars()
    gcm.config.set_default_n_jobs(1)
    gcm.util.general.set_random_seed(0)
    model = gcm.ProbabilisticCausalModel(nx.DiGraph(world.graph.edges))
    gcm.auto.assign_causal_mechanisms(model, rows)
    return model


def dowhy_shares(world, before, after):
    from dowhy import gcm

    means = {"difference_estimation_func": lambda old, new: new.mean() - old.mean()}
    return pd.Series(gcm.distribution_change(dowhy_model(world, before), before, after, "y", **means))


def compared(title, measured):
    """Each of `measured` is a table's name, the truth, and our and DoWhy's results with their seconds."""
    names, rows = ("Table", "Error", "DoWhy's error", "Seconds", "DoWhy's seconds"), []
    for table, truth, *runs in measured:
        errors = ((found - truth).dropna().abs().mean() for found, _ in runs)
        rows.append(dict(zip(names, (table, *errors, *(seconds for _, seconds in runs)), strict=True)))
    print_table(title, [*rows, {"Table": "Mean", **pd.DataFrame(rows).mean(numeric_only=True)}])


def shares_against_dowhy():
    from dowhy import gcm  # noqa: F401  Importing is not timed.

    def measured(kind, seed):
        world = change_world(seed, kind)
        samples = world.samples(ROWS, seed)
        ours = timed(lambda: engine.explain_change(*samples, world.graph, "y")["value"])
        return kind, world.truth(), ours, timed(partial(dowhy_shares, world, *samples))

    engine.explain_change(*change_world(0).samples(200, 0), change_world(0).graph, "y")
    compared("The seven shares of a change", [measured(*table) for table in PEER_TABLES])


def judged_shares(world, seed, rows=ROWS):
    found = engine.explain_change(*world.samples(rows, seed), world.graph, "y").drop("chance")
    return found.assign(truth=world.truth(), really=found.index.isin(world.changed))


def coverage(found):
    return f"{found['truth'].between(found['low'], found['high']).mean():.0%}"


def shares_coverage():
    rows = []
    for kind, size in (*((kind, ROWS) for kind in KINDS), ("mixed", 300)):
        seeds = range(FIRST_SEED, FIRST_SEED + TABLES)
        found = pd.concat(judged_shares(change_world(seed, kind), seed, size) for seed in seeds)
        changed, same = found[found["really"]], found[~found["really"]]
        rows.append(
            {
                "Tables": f"{kind}, 2 × {size:,} rows",
                "Error": (found["value"] - found["truth"]).abs().mean(),
                "Changes found": f"{changed['changed'].mean():.0%}",
                "Their coverage": coverage(changed),
                "Unchanged blamed": f"{np.sum(same['changed'])} of {len(same)}",
            }
        )
    print_table("Three changed mechanisms of seven", rows)


def effects(found, mean_under):
    """Of the changes that `drivers` tried, in any model that gives the mean of `y` under an intervention."""

    def effect(row):
        if row.treated is None:
            return mean_under({row.Index: lambda own: own + row.by}) - mean_under({row.Index: lambda own: own})
        means = [mean_under({row.Index: lambda own, to=to: 0 * own + to}) for to in (row.treated, row.control)]
        return means[0] - means[1]

    return pd.Series(map(effect, found.itertuples()), found.index)


def true_effects(world, found):
    return effects(found, lambda do: world.draw((), 50_000, 0, do)["y"].mean())


def dowhy_effects(world, rows, found):
    from dowhy import gcm

    model = dowhy_model(world, rows)
    gcm.fit(model, rows)

    def mean_under(do):
        gcm.util.general.set_random_seed(0)
        return gcm.interventional_samples(model, do, num_samples_to_draw=5_000)["y"].mean()

    return effects(found, mean_under)


def drivers_against_dowhy():
    from dowhy import gcm  # noqa: F401

    def measured(kind, seed):
        world = change_world(seed, kind)
        rows = world.draw((), ROWS, seed)
        found, seconds = timed(lambda: engine.drivers(rows, world.graph, "y"))
        theirs = timed(partial(dowhy_effects, world, rows, found))
        return kind, true_effects(world, found), (found["value"], seconds), theirs

    engine.drivers(change_world(0).draw((), 200, 0), change_world(0).graph, "y")
    compared("The six drivers' effects", [measured(*table) for table in PEER_TABLES])


def drivers_coverage():
    parts = []
    for kind in KINDS:
        for seed in range(FIRST_SEED, FIRST_SEED + DRIVER_TABLES):
            world = change_world(seed, kind)
            found = engine.drivers(world.draw((), ROWS, seed), world.graph, "y")
            parts.append(found.assign(truth=true_effects(world, found)))
    print_table("The drivers' intervals", [{"Effects": sum(map(len, parts)), "Coverage": coverage(pd.concat(parts))}])


if __name__ == "__main__":
    run_sections(shares_against_dowhy, shares_coverage, drivers_against_dowhy, drivers_coverage)
