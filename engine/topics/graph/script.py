"""The lines of a script that print each part of the Graph page."""

from ...graph.dag import Edge
from .ranking import MOST_ROWS_SHOWN, Ranking

CHECK = [
    "check = engine.check_graph(table, graph, seed=seed)",
    "print('Contradicted:', [found.edge for found in check.contradictions], check.residuals, check.rows_used)",
    "print(*check.claims, sep='\\n')",
]


def edge_lines(graph: str, edge: Edge | None) -> list[str]:
    """`graph` is the script's name for the graph that has this edge."""
    if edge is None:
        return []
    return [
        f"edge = engine.edge_evidence(table, {graph}, {edge[0]!r}, {edge[1]!r}, seed=seed)",
        "print(edge.cause, '->', edge.effect, 'share explained:', edge.strength, 'p:', edge.p_value, edge.rows_used)",
    ]


def search_lines(columns: tuple[str, ...], density: float, resamples: int) -> list[str]:
    arguments = f"table, knowledge.about(table.variables), {columns or None!r}, {density!r}"
    lines = [
        f"found = engine.discover({arguments}, seed=seed)",
        "print(found.graph.edges, 'unsure:', found.unsure, 'hidden:', found.possibly_confounded, found.rows_used)",
    ]
    if resamples:
        lines += [
            f"stable = engine.stability({arguments}, resamples={resamples!r}, seed=seed)",
            "for pair in [(cause, effect) for cause in stable.names for effect in stable.names]:",
            "    if stable.share(*pair) or pair in found.graph.edges:",
            "        print(pair, 'this way:', stable.share(*pair), 'either way:', stable.linked(*pair))",
        ]
    return lines


def ranking_lines(ranking: Ranking, columns: tuple[str, ...] | None, level: float) -> list[str]:
    last = ranking.table.index[:MOST_ROWS_SHOWN][-1]
    each_row = f"for ranked in ranking.head({last + 1}).itertuples():"
    if ranking.criterion == "bic":
        lines = [
            f"ranking = engine.rank_graphs(table, {columns!r}, seed=seed)",
            each_row,
            "    print('BIC:', ranked.bic, ranked.graph.edges)",
            f"chosen = ranking['graph'].iloc[{ranking.place}]",
        ]
    else:
        by = "score" if ranking.criterion == "score" else "p_value"
        lines = [
            f"ranking = engine.rank_orders(table, {columns!r}, seed=seed)",
            f"ranking = ranking.sort_values({by!r}, ascending=False, kind='stable')",
            each_row,
            "    print('Score:', ranked.score, 'p:', ranked.p_value, ranked.order)",
            f"order = ranking['order'].iloc[{ranking.place}]",
            "print(engine.edge_p_values(table, order, seed=seed))",
            f"chosen = engine.prune(table, order, {level!r}, seed=seed)",
        ]
    return [
        *lines,
        "judged = engine.judge_graph(table, chosen, seed=seed)",
        "print('Chosen:', chosen.edges, 'p:', judged.p_value, 'unsure:', judged.unsure, judged.disputed)",
    ]
