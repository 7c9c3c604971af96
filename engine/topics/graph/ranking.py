"""An exhaustive ranking, with one of its rows drawn, as an answer."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from ...discovery.exhaustive import REJECTED_BELOW, Judged
from ...discovery.families import Families
from ...graph.dag import Edge
from ...phrasing import counted, listing, p_value
from ...stats.independence import JOINT_ROWS, MOST_JOINT_VARIABLES
from ..common.answer import Answer
from ..common.graph_drawing import draw
from .summary import arrow, arrows, edges_text, size_of, story

Criterion = Literal["score", "independence", "bic"]
RANKING = "The ranking"
MOST_ROWS_SHOWN = 1_000

_METHODS = {
    "score": "Each variable is regressed on all before it in the order. The score is minus the summed log variances "
    "of what is left, so a higher score is a closer fit.",
    "independence": "Each variable is regressed on all before it in the order. In the right order, what is left of "
    "the variables is jointly independent, so a higher p-value is better.",
    "bic": "Each variable is regressed on its causes in the graph. The BIC is the log-likelihood less log(rows)/2 "
    "for each effective parameter, so higher is better, and an edge must earn its place.",
}


@dataclass(frozen=True, eq=False)
class Ranking:
    families: Families
    criterion: Criterion
    #: Best first, with the columns of `rank_orders` or of `rank_graphs`.
    table: pd.DataFrame
    row: int
    chosen: Judged
    #: For an order, the p-value of each of its edges before pruning.
    terms: Mapping[Edge, float]


def ranking_answer(ranking: Ranking) -> Answer:
    families, chosen = ranking.families, ranking.chosen
    noun = "graph" if ranking.criterion == "bic" else "order"
    place = f"{f'Number {ranking.row + 1:,}' if ranking.row else 'The best'} of {counted(len(ranking.table), noun)}"
    short = None if chosen.unsure else story(chosen.graph)
    told = f"says that {short}" if short else f"has {size_of(chosen.graph)}"
    noise, cautions = "is not" if chosen.p_value < REJECTED_BELOW else "looks like", []
    if chosen.p_value < REJECTED_BELOW:
        cautions.append(
            "So either the graph is wrong, or noise does not simply add to the effects. "
            "Do not trust its directions: try the search, which assumes less."
        )
    elif chosen.unsure:
        cautions.append(f"This ranking cannot tell the direction of {arrows(chosen.unsure)} (dashed).")
    if families.discrete:
        cautions.append(f"Additive noise is a poor model of columns with few values: {listing(families.discrete)}.")
    tables = {RANKING: _shown(ranking)}
    if ranking.terms:
        terms = [(arrow(edge), p, edge in chosen.graph.edges) for edge, p in ranking.terms.items()]
        tables["Edges of this order"] = pd.DataFrame(terms, columns=["Edge", "p-value", "Kept"])
    tested = f" Independence is tested on a random {JOINT_ROWS:,}." if families.rows_used > JOINT_ROWS else ""
    shown = f" The best {MOST_ROWS_SHOWN:,} are listed." if len(ranking.table) > MOST_ROWS_SHOWN else ""
    joint = "dHSIC" if len(families.names) <= MOST_JOINT_VARIABLES else "HSIC on each pair, with Holm's correction"
    return Answer(
        "Exhaustive ranking",
        f"{place}{', once pruned,' if ranking.terms else ''} {told}.",
        drawings=(draw(chosen.graph, unsure=chosen.unsure),),
        uncertainty=f"What this graph leaves unexplained {noise} independent noise ({p_value(chosen.p_value)}).",
        cautions=tuple(cautions),
        tables=tables,
        assumptions=(
            "Each variable is a sum of smooth curves of its causes, plus independent noise.",
            "Every common cause of two of these columns is itself among them.",
        ),
        rows_used=f"{counted(families.rows_used, 'complete row')}.{tested}{shown}",
        method=(_METHODS[ranking.criterion], f"Regressions are additive splines. Independence is tested by {joint}."),
        headline={"edges": edges_text(chosen.graph)},
    )


def _shown(ranking: Ranking) -> pd.DataFrame:
    table = ranking.table.head(MOST_ROWS_SHOWN)
    if ranking.criterion == "bic":
        columns = {"BIC": table["bic"], "Edges": table["graph"].map(edges_text)}
    else:
        columns = {"Score": table["score"], "p-value": table["p_value"], "Order": table["order"].map(" › ".join)}
    return pd.DataFrame({"Rank": range(1, len(table) + 1), **columns})
