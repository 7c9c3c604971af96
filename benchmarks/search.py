"""The graph search: accuracy, honesty and speed. Sections: families, wide, others, real, speed, peers.

The peers need lingam and causal-learn. Seeds from 1,000 up were not used in development.
"""

import resource
from importlib.util import find_spec

import numpy as np
import pandas as pd

from benchmarks.measure import REFERENCE_DATA, print_table, run_sections, timed
from engine import Graph, discover
from tests.discovery.graph_simulator import FAMILIES, f1, shd, simulate

FIRST_SEED = 1000


def cases(family, seeds, columns=10, rows=1000):
    return (simulate(family, columns, rows, FIRST_SEED + seed) for seed in range(seeds))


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
    rows = [averaged("gaussian", 10), averaged("discrete", 10), averaged("sensor", 3, columns=20, rows=3000)]
    print_table("Graph search on other systems", rows)
    noise = (np.random.default_rng(FIRST_SEED + seed).normal(size=(1000, 25)) for seed in range(20))
    edges = [len(discover(pd.DataFrame(values)).graph.edges) for values in noise]
    print_table("25 columns of noise, 20 seeds", [{"mean edges": np.mean(edges), "most edges": max(edges)}])


def real():
    rows = []
    for folder in sorted((REFERENCE_DATA / "graphs").glob("*")):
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


def peer_distance(peer, frame, truth):
    """An edge that PC or BOSS leaves undirected counts as one error, like a reversed one."""
    import lingam
    from causallearn.search.ConstraintBased.PC import pc
    from causallearn.search.PermutationBased.BOSS import boss
    from sklearn.ensemble import RandomForestRegressor

    values = frame.apply(lambda column: column if column.dtype.kind in "fi" else column.factorize()[0]).to_numpy(float)
    if peer == "PC":
        arrows = pc(values, show_progress=False).G.graph == -1
    elif peer == "BOSS":
        arrows = boss(values, verbose=False).graph == -1
    else:
        forest = RandomForestRegressor(20, min_samples_leaf=10, random_state=0)
        model = lingam.RESIT(forest) if peer == "RESIT" else lingam.DirectLiNGAM()
        arrows = model.fit(values).adjacency_matrix_.T != 0
    edges = {(frame.columns[cause], frame.columns[effect]) for cause, effect in np.argwhere(arrows)}
    return len({frozenset(edge) for edge in edges ^ set(truth.edges)})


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
    run_sections(families, wide, others, real, speed, peers)


if __name__ == "__main__":
    main()
