"""The graph search: accuracy, honesty and speed. `python -m benchmarks.search [section ...]`.

The peers need lingam and causal-learn. Seeds from 2,000 up were not used in development.
"""

import resource
from contextlib import redirect_stdout
from functools import partial
from importlib.util import find_spec

import numpy as np
import pandas as pd

from benchmarks.measure import REFERENCE_DATA, few, first, print_table, run_sections, small, timed
from engine import Graph, Preparation, Roles, discover, prepare, stability
from tests.discovery.graph_simulator import FAMILIES, f1, shd, simulate
from tests.queries.doubt_worlds import World
from training.real import OrderedTable, labelled_tables, reference_tables

FIRST_SEED = 2000
#: Reference tables with a model-labelled order, from which the direction combiner has learned nothing.
UNTRAINED = {
    "studies/gbsg": "age; meno; size grade nodes pgr er; hormon; rfstime",
    "studies/rotterdam": "year age; meno; size grade nodes pgr er; hormon chemo; rtime",
    "effects/card": "age black fatheduc motheduc; south66 smsa66 nearc4; IQ KWW; educ; lwage",
    "effects/framing": "age gender; educ; income; tone eth; emo p_harm; immigr cong_mesg",
    "effects/nsw_experiment": "age black hispanic; education; re74; re75; treat; re78",
}


def cases(family, seeds, columns=10, rows=1000):
    return (simulate(family, few(columns, 8), small(rows), FIRST_SEED + seed) for seed in range(few(seeds, 1)))


def measured(frame, truth):
    found, seconds = timed(lambda: discover(frame))
    sure = set(found.graph.edges) - set(found.unsure)
    return {
        "SHD": shd(found.graph, truth),
        "F1": f1(found.graph, truth),
        "unsure edges": len(found.unsure),
        "sure but reversed": sum(edge[::-1] in truth.edges for edge in sure),
        "CPU seconds": seconds,
    }


def averaged(family, seeds, columns=10, rows=1000):
    means = pd.DataFrame(measured(*case) for case in cases(family, seeds, columns, rows)).mean()
    return {"family": family, "columns": columns, "rows": rows, "seeds": seeds, **means}


def families():
    print_table("Graph search on five families", [averaged(family, 20) for family in FAMILIES[:5]])


def wide():
    print_table("Graph search at 20 columns", [averaged(family, 5, columns=20) for family in FAMILIES[:4]])


def others():
    rows = [averaged("gaussian", 10), averaged("discrete", 10), averaged("sensor", 5, columns=20, rows=3000)]
    print_table("Graph search on other systems", rows)
    noise = (np.random.default_rng(FIRST_SEED + seed).normal(size=(1000, 25)) for seed in range(few(20)))
    edges = [len(discover(pd.DataFrame(values)).graph.edges) for values in noise]
    print_table("25 columns of noise, 20 seeds", [{"mean edges": np.mean(edges), "most edges": max(edges)}])


def as_numbers(frame):
    return frame.apply(lambda column: column if column.dtype.kind in "fi" else column.factorize()[0]).to_numpy(float)


def hidden_pairs(method, frame):
    """The pairs said to share a hidden cause, and the edges said to be sure."""
    if method == "Elsewise":
        found = discover(frame)
        return found.possibly_confounded, set(found.graph.edges) - set(found.unsure)
    import lingam
    from causallearn.search.ConstraintBased.FCI import fci

    if method == "RCD":
        weights = lingam.RCD().fit(as_numbers(frame)).adjacency_matrix_.T
        marked = np.isnan(weights), np.nan_to_num(weights) != 0
    else:
        with redirect_stdout(None):
            ends = fci(as_numbers(frame), show_progress=False)[0].graph
        marked = (ends == 1) & (ends.T == 1), (ends == -1) & (ends.T == 1)
    return [{(frame.columns[first], frame.columns[second]) for first, second in np.argwhere(one)} for one in marked]


def hidden():
    runs = [("Elsewise", "skewed", 2, 30), ("Elsewise", "skewed", 0, 15), ("Elsewise", "gaussian", 2, 15)]
    if find_spec("lingam"):
        runs += [(method, "skewed", 2, seeds) for method, seeds in [("FCI", 30), ("Elsewise", 3), ("RCD", 3)]]
    rows = []
    for method, family, causes, seeds in runs:
        counts = []
        for world in (World(family, causes, FIRST_SEED + seed) for seed in range(few(seeds, 1))):
            (pairs, sure), seconds = timed(partial(hidden_pairs, method, world.frame))
            found, true = set(map(frozenset, pairs)), set(map(frozenset, world.graph.confounded))
            counts.append([*map(len, (found & true, found, true, sure - set(world.graph.edges), sure)), seconds])
        right, found, true, wrong, sure, seconds = np.mean(counts, axis=0)
        rows.append(
            {
                "method": method,
                "noise": family,
                "hidden causes": causes,
                "seeds": seeds,
                "pairs named": found,
                "F1 of the pairs": 2 * right / (found + true) if true else "",
                "sure edges": sure,
                "of them wrong": f"{wrong / sure:.1%}",
                "CPU seconds": seconds,
            }
        )
    print_table("Hidden causes among 8 columns of 1,000 rows", rows)


def in_order(table):
    """Counts of the edges between tiers. The search is told nothing of the order, and takes rows as independent."""
    frame, tier = table.frame[:2000], table.tiers
    found, seconds = timed(partial(discover, prepare(frame, Preparation(roles=Roles()))))
    agrees = {(a, b): tier[a] < tier[b] for a, b in found.graph.edges if tier[a] != tier[b]}
    sure = [right for edge, right in agrees.items() if edge not in found.unsure]
    row = {"table": table.name, "columns": len(tier), "rows": len(frame), "CPU seconds": seconds}
    row |= {"edges": len(agrees), "in order": sum(agrees.values()), "sure": len(sure), "sure and in order": sum(sure)}
    if find_spec("lingam"):
        peer_edges("PC", frame.dropna().iloc[:, :2])  # so that imports are not timed
        edges, seconds = timed(partial(peer_edges, "PC", frame.dropna()))
        theirs = [tier[a] < tier[b] for a, b in edges if tier[a] != tier[b] and (b, a) not in edges]
        row |= {"PC's seconds": seconds, "PC's edges": len(theirs), "PC's in order": sum(theirs)}
    return row


def ordered():
    if REFERENCE_DATA.exists():
        untrained = (
            OrderedTable.of(name, pd.read_csv(REFERENCE_DATA / f"{name}.csv"), tiers)
            for name, tiers in UNTRAINED.items()
        )
        tables = first([*reference_tables(), *untrained])
        print_table("Real tables with a known order in time", [*map(in_order, tables)])


def labelled():
    rows = pd.DataFrame(map(in_order, first(labelled_tables()))).drop(columns=["columns", "rows"])
    print_table("Real tables with a model-labelled order", rows.to_dict("records"))
    print_table("In all", [dict(rows.sum(numeric_only=True))])


def real():
    rows = []
    for folder in first(sorted((REFERENCE_DATA / "graphs").glob("*"))):
        truth = Graph(pd.read_csv(folder / "edges.csv").to_numpy().tolist())
        rows.append(
            {"set": folder.name, "edges": len(truth.edges), **measured(pd.read_csv(folder / "data.csv"), truth)}
        )
    if rows:
        print_table("Graph search on reference sets", rows)


def speed():
    rows = [averaged("additive", 3, columns=50, rows=5000)]
    if find_spec("lingam"):
        peer_distance("DirectLiNGAM", *simulate("linear", columns=4, rows=50))  # so that imports are not timed
        frame, truth = next(cases("additive", 1, columns=50, rows=5000))
        distance, seconds = timed(lambda: peer_distance("DirectLiNGAM", frame, truth))
        rows.append({"family": "additive, by DirectLiNGAM", "columns": 50, "SHD": distance, "CPU seconds": seconds})
    rows.append(averaged("additive", 1, columns=200, rows=5000))
    print_table("Graph search on wide tables", rows)
    print(f"\nPeak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.2f} GB")


def resampling():
    rows = [
        {
            "family": family,
            "CPU seconds": np.mean(
                [timed(partial(stability, frame, resamples=few(30)))[1] for frame, _ in cases(family, 2)]
            ),
        }
        for family in (*FAMILIES[:5], "gaussian")
    ]
    print_table("Stability, 30 resamples of 10 columns and 1,000 rows", rows)


def peer_distance(peer, frame, truth):
    """An edge that PC or BOSS leaves undirected counts as one error, like a reversed one."""
    return len({frozenset(edge) for edge in peer_edges(peer, frame) ^ set(truth.edges)})


def peer_edges(peer, frame):
    import lingam
    from causallearn.search.ConstraintBased.PC import pc
    from causallearn.search.PermutationBased.BOSS import boss
    from sklearn.ensemble import RandomForestRegressor

    values = as_numbers(frame)
    if peer == "PC":
        arrows = pc(values, show_progress=False).G.graph == -1
    elif peer == "BOSS":
        arrows = boss(values, verbose=False).graph == -1
    else:
        forest = RandomForestRegressor(20, min_samples_leaf=10, random_state=0)
        model = lingam.RESIT(forest) if peer == "RESIT" else lingam.DirectLiNGAM()
        arrows = model.fit(values).adjacency_matrix_.T != 0
    return {(frame.columns[cause], frame.columns[effect]) for cause, effect in np.argwhere(arrows)}


def peers():
    if not find_spec("lingam"):
        print("\nThe graph search's peers are not installed.")
        return
    rows = []
    for peer, seeds in {"DirectLiNGAM": 10, "PC": 10, "BOSS": 10, "RESIT": 1}.items():
        row = {"method": peer, "seeds": seeds}
        for family in FAMILIES[:5]:
            row[family] = np.mean([peer_distance(peer, *case) for case in cases(family, seeds)])
        rows.append(row)
    print_table("Mean SHD of the peers at 10 columns", rows)


def main():
    run_sections(families, wide, others, hidden, ordered, labelled, real, speed, resampling, peers)


if __name__ == "__main__":
    main()
