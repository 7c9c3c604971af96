"""The graph of a table whose rows are series."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from ...basics import Progress
from ...errors import InputError
from ...graph.dag import Graph
from ...graph.edges import Edge, Link
from ...phrasing import counted, quoted
from ...stats.regression.least_squares import residuals
from ...stats.series.calendar import seasons_named
from ...stats.series.past import NEAR_LAGS, Past, on_one_scale
from ...table.table import Table
from ...table.timeline import Timeline
from .links import LinkSearch

if TYPE_CHECKING:
    from ..search.problem import SearchProblem

MOST_SERIES = 100
#: The likelihood-ratio statistic by which a calendar must explain a series. A random walk seldom reaches it.
_CALENDAR_SHOWS = 40.0


@dataclass(frozen=True)
class SeriesGraph:
    graph: Graph
    links: tuple[Link, ...]
    notes: tuple[str, ...]
    rows_used: int


def series_graph(table: Table, line: Timeline, problem: "SearchProblem", progress: Progress) -> SeriesGraph:
    names, knowledge = sorted(set(problem.names) - set(table.roles.unit_columns)), problem.knowledge
    if len(names) > MOST_SERIES:
        raise InputError(f"Over time, the search takes at most {MOST_SERIES} columns, not {len(names)}. Choose fewer.")
    past = Past(line, on_one_scale(line, map(table.column, names)), seed=problem.seed, density=problem.density)
    found = LinkSearch(past, knowledge, progress).links()
    # What comes first within a step can still follow the other's earlier values.
    across_steps = replace(knowledge, tiers=(), before=())
    links = {
        (a, b, lag) for a, b, lag in found.strengths if a == b or (across_steps if lag else knowledge).allows(a, b)
    }
    links |= {(*edge, 0) for edge in knowledge.required if edge not in {link[:2] for link in links}}
    edges = [link[:2] for link in links if not link[2]]
    caused = {effect for _, effect in knowledge.required}
    edges += [edge for edge in _calendar_edges(past) if knowledge.allows(*edge) and edge[0] not in caused]
    graph = Graph(
        edges,
        nodes=names,
        unsure=found.unsure,
        found=[edge for edge in edges if edge not in knowledge.required],
        searched=names,
        knowledge=knowledge,
        lagged=[link for link in links if link[2] and link[0] != link[1]],
    )
    return SeriesGraph(graph, tuple(sorted(links)), _notes(past, table), len(past.rows))


def _calendar_edges(past: Past) -> Iterator[Edge]:
    """A column such as the day or the month causes the series that have its trend or its season."""
    steps, whole = past.line.steps[past.rows], past.calendar
    for column in (column for column, is_calendar in zip(past.columns, past.is_calendar, strict=True) if is_calendar):
        named = seasons_named(past.line, column.values)
        others = tuple(season for season in whole.seasons if season[0] not in named)
        without = replace(whole, seasons=others) if named else replace(whole, degree=0, seasons=())
        for place in past.series:
            own = np.flatnonzero((past.sources == place) & past.is_line & (past.lags <= NEAR_LAGS))
            now, *before = past.units.within(past.terms(own, past.rows))
            designs = (np.vstack([*before, past.units.within(one.terms(steps))]) for one in (without, whole))
            fewer, more = (np.sum(residuals(design, now) ** 2) + 1e-12 for design in designs)
            if len(steps) * np.log(fewer / more) > _CALENDAR_SHOWS + 2 * len(whole.terms(steps[:1])):
                yield column.name, past.columns[place].name


def _notes(past: Past, table: Table) -> tuple[str, ...]:
    line = past.line
    levels = f"the level of each {quoted(table.roles.unit_columns)}, " * (line.unit_count > 1)
    notes = [
        f"The search looked back up to {counted(past.depth, line.step_name)}, and allowed for {levels}trend and "
        "season. Every series may also depend on its own past. Hidden common causes were not looked for."
    ]
    if outside := [column.name for place, column in enumerate(past.columns) if place not in past.series]:
        notes.append(f"Searched only as causes, since they are categories, dates or seldom change: {quoted(outside)}.")
    return tuple(notes)
