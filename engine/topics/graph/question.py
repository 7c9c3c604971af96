"""What causes what: the user's graph, the search, the exhaustive rankings and the check."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

from ...discovery import exhaustive
from ...discovery.check import check_graph
from ...discovery.families import MOST_COLUMNS, fit_families
from ...discovery.search import Discovery, Stability, discover, edge_evidence, stability
from ...errors import InputError
from ...graph.dag import Edge, Graph
from ...graph.diagram import Diagram
from ...graph.knowledge import Knowledge
from ...table.column import LEVELLED_KINDS
from ..common.answer import Answer
from ..common.study import Study
from .batches import batches_answer
from .check import Fault, check_answer, faults, new_conflicts, within
from .ranking import Criterion, Ranking, obeying_graphs, obeying_orders, ranking_answer
from .script import CHECK, edge_lines, ranking_lines, search_lines
from .search import search_answer, stability_answer
from .summary import CLEAR, against_knowledge, edge_answer, graph_answer


def rankable(study: Study) -> list[str]:
    """The columns that the exhaustive rankings can take."""
    return [name for name in study.table.variables if study.table.kinds[name] != "nominal"]


def said(study: Study) -> Knowledge:
    """What the user has said about the columns in use."""
    names = study.table.variables
    return study.knowledge.about(names).completed(names)


def likely_focus(study: Study, named: str | None = None) -> tuple[str | None, str | None]:
    """The named outcome, or else the last column with a cause. A cause with few values is likely to be a choice."""
    graph, kinds = study.graph, study.table.kinds
    likeliest = *filter(None, [named]), *study.knowledge.no_effect, *reversed(list(kinds))
    outcome = next((name for name in likeliest if any(name == effect for _, effect in graph.arrows)), None)
    causes = [name for name in kinds if (name, outcome) in graph.arrows]
    return min(causes, key=lambda name: kinds[name] not in LEVELLED_KINDS, default=None), outcome


def _edge_in(graph: Graph, edge: Edge | None) -> Edge | None:
    """An edge stays chosen when it is reversed."""
    return next((own for own in ((edge, edge[::-1]) if edge else ()) if own in graph.arrows), None)


@dataclass(frozen=True)
class GraphQuestion:
    #: Where the user has put the nodes, in pixels. Empty for the automatic layout.
    positions: dict[str, tuple[float, float]] = field(default_factory=dict)
    #: The edge of the user's graph whose evidence is shown.
    edge: tuple[str, str] | None = None

    searched: bool = False
    #: Empty for every variable.
    search_columns: tuple[str, ...] = ()
    density: float = 0.0
    #: Zero until stability is asked for.
    resamples: int = 0
    #: The edge of the search's graph whose evidence is shown.
    found_edge: tuple[str, str] | None = None

    ranked: bool = False
    #: None for as many as the ranking takes.
    ranking_columns: tuple[str, ...] | None = None
    criterion: Criterion = "score"
    pruning_level: float = exhaustive.DEFAULT_LEVEL
    #: The row that is drawn, from zero.
    ranking_row: int = 0

    checked: bool = False

    @property
    def most_ranked(self) -> int:
        return exhaustive.MOST_GRAPH_COLUMNS if self.criterion == "bic" else MOST_COLUMNS

    def resolved(self, study: Study) -> "GraphQuestion":
        if study.loaded is None:
            return GraphQuestion(self.positions)
        candidates = rankable(study)
        if self.ranking_columns is None:
            smooth = [name for name in candidates if study.table.kinds[name] not in LEVELLED_KINDS]
            chosen = smooth if len(smooth) > 1 else candidates
        else:
            chosen = [name for name in self.ranking_columns if name in candidates]
        return replace(
            self,
            edge=_edge_in(study.graph, self.edge),
            resamples=0 if study.series else self.resamples,
            search_columns=tuple(name for name in self.search_columns if name in study.table.variables),
            ranking_columns=tuple(chosen[: self.most_ranked]),
        )

    def columns(self, study: Study) -> set[str]:
        if study.loaded is None:
            return set()
        question = self.resolved(study)
        searched, ranked = question.search_columns or study.table.variables, question.ranking_columns or ()
        return {*(searched if self.searched else ()), *(ranked if self.ranked else ())}

    def diagram(self, study: Study) -> Diagram:
        return Diagram(study.graph, positions=self.positions)

    def summary(self, study: Study) -> Answer:
        answer = graph_answer(self.diagram(study), study.treatment, study.outcome)
        conflicts = said(study).about(study.graph.nodes).conflicts(study.graph.edges) if study.loaded else []
        return replace(answer, cautions=against_knowledge(conflicts))

    def _search_arguments(self, study: Study) -> dict:
        return {
            "knowledge": study.knowledge.about(study.table.variables),
            "columns": self.search_columns or None,
            "density": self.density,
            "seed": study.seed,
        }

    def discovery(self, study: Study) -> Discovery:
        return study.run.long("Searching for the graph", discover, study.table, **self._search_arguments(study))

    def stability(self, study: Study) -> Stability | None:
        if not self.resamples:
            return None
        arguments = {**self._search_arguments(study), "resamples": self.resamples}
        return study.run.long("Searching again on resampled rows", stability, study.table, **arguments)

    def ranking(self, study: Study) -> Ranking:
        families = study.run.long(
            "Fitting every regression", fit_families, study.table, self.ranking_columns, study.seed
        )
        if self.criterion == "bic":
            table = study.run(exhaustive.graph_table, families)
        else:
            table = study.run.long("Testing every order", exhaustive.order_table, families)
        if self.criterion == "independence":
            table = table.sort_values("p_value", ascending=False, kind="stable", ignore_index=True)
        knowledge, total = said(study).about(families.names), len(table)
        if knowledge.names:
            if self.criterion == "bic":
                places = study.run(obeying_graphs, families, knowledge)
            else:
                places = study.run(obeying_orders, families, tuple(table["order"]), self.pruning_level, knowledge)
            # If none agrees, the answer names the conflict.
            table = table.iloc[places] if places else table
        row = self.ranking_row if 0 <= self.ranking_row < len(table) else 0
        if self.criterion == "bic":
            graph, terms = table["graph"].iloc[row], {}
        else:
            graph = exhaustive.pruned(families, table["order"].iloc[row], self.pruning_level)
            terms = exhaustive.term_p_values(families, table["order"].iloc[row])
        chosen = study.run(exhaustive.judged, families, graph)
        return Ranking(families, self.criterion, table, row, chosen, terms, knowledge, total - len(table))

    def check(self, study: Study) -> tuple[Answer, list[Fault]]:
        checked = study.run.long("Checking the graph", check_graph, study.table, study.graph, study.seed)
        found = [within(fault, study.graph, said(study)) for fault in faults(checked, study.graph, study.focus)]
        return check_answer(checked, self.diagram(study), found, study.focus), found

    def _search_answers(self, study: Study) -> Iterator[Answer]:
        found, stable = self.discovery(study), self.stability(study)
        yield search_answer(found, stable, study.series)
        yield from filter(None, [batches_answer(found)])
        if stable:
            yield stability_answer(found, stable)
        if shown := evidence(study, found.graph, self.found_edge):
            yield replace(shown, title=f"{shown.title}, as the search found it")

    def answers(self, study: Study) -> list[Answer]:
        """A part that cannot be answered says why, and does not cost the report the others."""
        parts: dict[str, tuple[object, Callable[[], list[Answer | None]]]] = {
            "The edge": (self.edge, lambda: [evidence(study, study.graph, self.edge)]),
            "The check": (self.checked and study.graph.arrows, lambda: [self.check(study)[0]]),
            "The search": (self.searched, lambda: list(self._search_answers(study))),
            "Exhaustive ranking": (self.ranked and not study.series, lambda: [ranking_answer(self.ranking(study))]),
        }
        answers: list[Answer] = []
        for title, (asked, answer) in parts.items():
            try:
                answers += filter(None, answer() if asked else [])
            except InputError as error:
                answers.append(Answer(title, error.on_a_page))
        return answers

    def script(self, study: Study) -> list[str]:
        """Without the parts that cannot be answered, which would stop the script."""
        lines: list[str] = []
        with suppress(InputError):
            if evidence(study, study.graph, self.edge):
                lines += edge_lines("graph", _edge_in(study.graph, self.edge))
        with suppress(InputError):
            if self.checked and study.graph.arrows and self.check(study):
                lines += CHECK
        with suppress(InputError):
            if self.searched and list(self._search_answers(study)):
                lines += search_lines(self.search_columns, self.density, self.resamples)
                lines += ["print(*found.changes, sep='\\n')"] * bool(self.discovery(study).changes)
                edge = _edge_in(self.discovery(study).graph, self.found_edge)
                lines += ["print(*found.links)"] if study.series else edge_lines("found.graph", edge)
        with suppress(InputError):
            if self.ranked and not study.series:
                lines += ranking_lines(self.ranking(study), self.ranking_columns, self.pruning_level)
        return lines


def mended(study: Study, diagram: Diagram, edge: Edge) -> Diagram:
    """With this edge, which is unsure unless the graph, what the user said or the data settle its direction."""
    sure = diagram.with_edge(*edge)
    if edge[::-1] in diagram.graph.edges or edge[1] in diagram.graph.descendants(edge[0]):
        return sure
    if new_conflicts(said(study), diagram.graph, diagram.with_edge(*edge[::-1]).graph):
        return sure
    lead = None if study.series else study.run(edge_evidence, study.table, sure.graph, *edge, study.seed).direction
    return sure if lead is not None and lead >= CLEAR else diagram.with_edge(*edge, unsure=True)


def evidence(study: Study, graph: Graph, edge: Edge | None) -> Answer | None:
    """The curve and the evidence of this edge, if the graph has it and the rows are not series."""
    if (own := _edge_in(graph, edge)) not in graph.edges or own is None or study.series:
        return None
    return edge_answer(study.run(edge_evidence, study.table, graph, *own, study.seed))
