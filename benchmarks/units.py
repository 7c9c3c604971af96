"""False alarms and power of Direction, the search and the checks when rows come in units."""

import pandas as pd

import engine
from tests.table.samples import subjects

from .measure import few

TWO_EDGES = engine.Graph([("w", "x"), ("y", "z")])
SEEDS = few(200)


def findings(table: engine.Table) -> dict[str, bool]:
    verdict, found = engine.direction(table, "x", "y"), engine.discover(table)
    return {
        "link at 5%": verdict.link_p < 0.05,
        "curve at 5%": engine.edge_p_values(table, ["x", "y"])["x", "y"] < 0.05,
        "x → y named": verdict.verdict == "forward",
        "any edge": bool(found.graph.edges),
        "hidden cause": bool(found.possibly_confounded),
        "edge ranked first": bool(engine.rank_graphs(table, ["x", "y"]).graph[0].edges),
        "graph rejected": engine.check_graph(table, TWO_EDGES).rejected,
    }


def main() -> None:
    cases = {
        "unrelated": (lambda x: 0 * x, None),
        "unrelated, as independent rows": (lambda x: 0 * x, engine.Roles()),
        "0.3 x": (lambda x: 0.3 * x, None),
        "0.3 x³": (lambda x: 0.3 * x**3, None),
    }
    shares = {}
    for groups, each in ((80, 5), (25, 40)):
        for name, (effect, roles) in cases.items():
            frames = (subjects(1_000 + seed, groups, each) for seed in range(SEEDS))
            frames = (frame.assign(y=frame.y + effect(frame.x)) for frame in frames)
            tables = (engine.prepare(frame, engine.Preparation(roles=roles)) for frame in frames)
            shares[f"{groups} × {each}, {name}"] = pd.DataFrame(map(findings, tables)).mean()
    print((100 * pd.DataFrame(shares).T).to_string(float_format="%.1f"))


if __name__ == "__main__":
    main()
