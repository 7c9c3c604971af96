"""An exhaustive ranking, with one of its rows drawn, as an answer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import pandas as pd

from ...discovery.exhaustive import REJECTED_BELOW, Judged, graph_table, pruned
from ...discovery.families import Families
from ...graph.dag import Edge, Graph
from ...graph.knowledge import Knowledge
from ...phrasing import counted, listing, p_value
from ...stats.independence import JOINT_ROWS, MOST_JOINT_VARIABLES
from ..common.answer import Answer
from ..common.charts import ORANGE
from ..common.graph_drawing import draw
from .summary import against_knowledge, arrow, arrows, credit_sentences, edges_text, set_by, size_of, story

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
    #: Best first, with the columns of `rank_orders` or of `rank_graphs`, and indexed by the place there.
    table: pd.DataFrame
    row: int
    chosen: Judged
    #: For an order, the p-value of each of its edges before pruning.
    terms: Mapping[Edge, float]
    knowledge: Knowledge = field(default_factory=Knowledge)
    #: How many rows were dropped for going against the knowledge.
    ruled_out: int = 0

    @property
    def place(self) -> int:
        return int(self.table.index[self.row])

    @property
    def unsure(self) -> list[Edge]:
        """Those that neither the data nor the user can point."""
        given = {*set_by(self.knowledge, self.chosen.graph), *self.chosen.disputed}
        return [edge for edge in self.chosen.unsure if edge not in given]

    @property
    def graph(self) -> Graph:
        """The chosen graph with its doubt. An edge that the data would turn round is not settled either."""
        graph = self.chosen.graph
        doubted = set(self.chosen.unsure).difference(set_by(self.knowledge, graph))
        found = [edge for edge in graph.edges if edge not in self.knowledge.required]
        return replace(graph, unsure=tuple(doubted), found=found, searched=graph.nodes, knowledge=self.knowledge)


def obeying_graphs(families: Families, knowledge: Knowledge) -> list[int]:
    """The places, in the ranking of all graphs, of those that agree with the knowledge."""
    return [place for place, graph in enumerate(graph_table(families)["graph"]) if not knowledge.conflicts(graph.edges)]


def obeying_orders(
    families: Families, orders: Sequence[tuple[str, ...]], level: float, knowledge: Knowledge
) -> list[int]:
    """The places of the orders that agree with the knowledge, and whose pruned graphs do too."""
    return [
        place
        for place, order in enumerate(orders)
        if all(order.index(earlier) < order.index(later) for earlier, later in knowledge.precedences())
        and not knowledge.conflicts(pruned(families, order, level).edges)
    ]


def ranking_answer(ranking: Ranking) -> Answer:
    families, chosen = ranking.families, ranking.chosen
    noun = "graph" if ranking.criterion == "bic" else "order"
    place = f"{f'Number {ranking.row + 1:,}' if ranking.row else 'The best'} of {counted(len(ranking.table), noun)}"
    place += " that your knowledge allows" * bool(ranking.ruled_out)
    short = None if ranking.unsure else story(chosen.graph)
    told = f"says that {short}" if short else f"has {size_of(chosen.graph)}"
    noise, cautions = "is not" if chosen.p_value < REJECTED_BELOW else "looks like", []
    if chosen.p_value < REJECTED_BELOW:
        cautions.append(
            "So either the graph is wrong, or noise does not simply add to the effects. "
            "Do not trust its directions: try the search, which assumes less."
        )
    elif ranking.unsure:
        cautions.append(f"This ranking cannot tell the direction of {arrows(ranking.unsure)} (dashed).")
    if chosen.disputed:
        cautions.append(f"The data clearly favour the reverse of {arrows(chosen.disputed)} (orange).")
    if conflicts := against_knowledge(ranking.knowledge.conflicts(chosen.graph.edges)):
        cautions.append(f"{conflicts[0]} No {noun} in this ranking agrees with all that you said.")
    if families.discrete:
        cautions.append(f"Additive noise is a poor model of columns with few values: {listing(families.discrete)}.")
    tables = {RANKING: _shown(ranking)}
    if ranking.terms:
        terms = [(arrow(edge), p, edge in chosen.graph.edges) for edge, p in ranking.terms.items()]
        tables["Edges of this order"] = pd.DataFrame(terms, columns=["Edge", "p-value", "Kept"])
    tested = f" Independence is tested on a random {JOINT_ROWS:,}." if families.rows_used > JOINT_ROWS else ""
    shown = f" The best {MOST_ROWS_SHOWN:,} are listed." if len(ranking.table) > MOST_ROWS_SHOWN else ""
    joint = "dHSIC" if len(families.names) <= MOST_JOINT_VARIABLES else "HSIC on each pair, with Holm's correction"
    fit = f"What this graph leaves unexplained {noise} independent noise ({p_value(chosen.p_value)})."
    return Answer(
        "Exhaustive ranking",
        f"{place}{', once pruned,' if ranking.terms else ''} {told}.",
        drawings=(draw(chosen.graph, unsure=ranking.unsure, edge_colours=dict.fromkeys(chosen.disputed, ORANGE)),),
        uncertainty=" ".join([*credit_sentences(ranking.knowledge, chosen.graph), fit]),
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
