"""Find the causal graph of a table."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ...basics import DEFAULT_SEED, Progress, no_progress
from ...graph.dag import Edge, Graph, as_edges
from ...graph.edges import Link
from ...graph.knowledge import Knowledge
from ...stats.series.row_order import order_cautions
from ...stats.threads import one_thread
from ...table.table import Data, as_table
from ..series.graph import series_graph
from .batch_changes import BatchChange, batch_arrows, batch_changes
from .batches import disputable
from .hidden import with_hidden_causes
from .honesty import Conflict, conflicts, unsure_edges
from .orders import Arrow
from .problem import SetAside, pose
from .stages import best_state


@dataclass(frozen=True)
class Discovery:
    graph: Graph
    #: The edges whose direction the data cannot tell.
    unsure: tuple[Edge, ...]
    #: Pairs that show signs of a hidden common cause, which joins them instead of an edge or as well as one.
    possibly_confounded: tuple[Edge, ...]
    conflicts: tuple[Conflict, ...]
    set_aside: tuple[SetAside, ...]
    #: Sentences on gaps and subsampling.
    notes: tuple[str, ...]
    rows_used: int
    #: As (cause, effect, lag), a series' own past included. Without series, they are the edges, at lag 0.
    links: tuple[Link, ...] = ()
    #: With a batch, what each one changed. None without.
    changes: tuple[BatchChange, ...] | None = None


@one_thread()
def discover(
    data: Data,
    knowledge: Knowledge | None = None,
    columns: Sequence[str] | None = None,
    density: float = 0.0,
    seed: int = DEFAULT_SEED,
    progress: Progress = no_progress,
) -> Discovery:
    """Find the graph that explains the table best.

    Args:
        data: The table.
        knowledge: What the graph must respect.
        columns: The names to search. By default, all that are in use.
        density: From -2, for fewer edges, to 2, for more.
        seed: Picks the rows and breaks ties.
        progress: Called with the share that is done. It may raise, to cancel.

    Returns:
        The graph, its unsure edges, pairs that may share a hidden cause, and knowledge that the data dispute. For
        series, `links` gives each cause, effect and lag.
    """
    table = as_table(data)
    problem = pose(table, knowledge, columns, density, seed)
    if (line := table.timeline) is not None and line.is_long:
        dated = series_graph(table, line, problem, progress)
        progress(1.0)
        graph = dated.graph
        return Discovery(graph, graph.unsure, (), (), problem.set_aside, dated.notes, dated.rows_used, dated.links)
    scores, search, state = best_state(problem, progress)
    names = problem.names

    def named(pairs: Iterable[Arrow]) -> tuple[Edge, ...]:
        return as_edges((names[first], names[second]) for first, second in pairs)

    unsure = unsure_edges(scores, search, state)
    drawn, hidden, doubtful = with_hidden_causes(scores, search, state, problem.density)
    unsure |= doubtful
    edges = named([*drawn.edges(), *batch_arrows(scores, drawn)])
    graph = Graph(
        edges,
        nodes=names,
        unsure=named(unsure.intersection(drawn.edges())),
        found=[edge for edge in edges if edge not in problem.knowledge.required],
        searched=names,
        possibly_confounded=named(hidden),
        knowledge=problem.knowledge,
    )
    found = Discovery(
        graph=graph,
        unsure=graph.unsure,
        possibly_confounded=tuple(graph.possibly_confounded),
        conflicts=tuple(conflicts(scores, search, state, disputable(problem.knowledge, problem.columns), names)),
        set_aside=problem.set_aside,
        notes=problem.notes + order_cautions(table, names),
        rows_used=problem.rows,
        links=tuple((*edge, 0) for edge in edges),
        changes=batch_changes(problem.columns, scores, drawn),
    )
    progress(1.0)
    return found
