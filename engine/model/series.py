"""A model of one step of some series, whose roots are the earlier values and what the calendar leads one to expect."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ..basics import DEFAULT_SEED, Floats, Integers, Progress, no_progress
from ..errors import InputError
from ..graph.dag import Graph
from ..stats.rows import without_gaps
from ..stats.series.past import Past
from ..table.names import unused_name
from ..table.roles import Roles
from ..table.table import Table
from ..table.timeline import Timeline
from .fitting import fit
from .mechanism import World
from .model import Model


@dataclass(frozen=True, eq=False)
class SeriesModel:
    #: With the lags that the data chose.
    graph: Graph
    line: Timeline
    model: Model
    #: Of the model's variables, for every row of the table.
    values: World
    #: The positions of the complete rows, in order of time within each unit.
    rows: Integers
    #: For each variable that is an earlier value: its series, and for each row the row that it is read from, or -1.
    earlier: Mapping[str, tuple[str, Integers]]
    #: The variables that only spell out the time.
    calendar: tuple[str, ...]


def fit_series(table: Table, graph: Graph, seed: int = DEFAULT_SEED, progress: Progress = no_progress) -> SeriesModel:
    """The data choose the lags of each series' own past and of drawn edges, and all lags if the graph names none."""
    # Each unit's level is part of what is expected, so the unit need not be a variable.
    line, graph = table.timeline, graph.subgraph(set(graph.nodes) - set(table.roles.unit_columns))
    if line is None or not graph.nodes:
        raise InputError("A model of series needs a time, and a graph with variables.")
    past = Past(line, [table.column(name) for name in graph.nodes], seed=seed)
    values = {column.name: column.values for column in past.columns}
    rows = line.order[without_gaps(past.columns)[line.order]]
    edges, earlier, exact = list(graph.edges), {}, dict[str, Floats]()
    chosen_lags = list(graph.lagged)
    for place in past.series:
        name, chosen = graph.nodes[place], _inputs(past, graph, place)
        expected = unused_name(f"expected {name}", table.kinds)
        own = values[name] / (np.nanstd(values[name]) or 1) - past.explained(place, chosen)
        values[expected] = exact[expected] = past.usual(own)
        edges.append((expected, name))
        links = {(graph.nodes[past.sources[block]], int(past.lags[block])) for block in chosen if past.lags[block]}
        chosen_lags += [(source, name, lag) for source, lag in links if source != name]
        for source, lag in links | {(cause, lag) for cause, effect, lag in graph.lagged if effect == name}:
            lagged, positions = unused_name(f"{source} {lag} before", table.kinds), _latest(line, rows, lag)
            earlier[lagged], exact[lagged] = (source, positions), line.lagged(values[source], lag)
            values[lagged] = np.where(positions < 0, values[source], values[source][positions])
            edges.append((lagged, name))
    wide = replace(table.changed(exact, dict.fromkeys(exact, "continuous")), roles=Roles(weight=table.roles.weight))
    model = fit(wide, Graph(edges, graph.confounded, graph.nodes), seed=seed, progress=progress)
    calendar = tuple(name for name, is_calendar in zip(graph.nodes, past.is_calendar, strict=True) if is_calendar)
    return SeriesModel(replace(graph, lagged=chosen_lags), line, model, values, rows, earlier, calendar)


def _inputs(past: Past, graph: Graph, place: int) -> list[int]:
    name = graph.nodes[place]
    stated = np.array([past.lags[k] in graph.lags(graph.nodes[source], name) for k, source in enumerate(past.sources)])
    drawn = [other in graph.parents(name) and (other, name) not in graph.found for other in graph.nodes]
    free = (np.array(drawn)[past.sources] | (past.sources == place)) & (past.lags > 0)
    if not (graph.lagged or graph.found):
        free[past.select(place, stated | (past.lags > 0))] = True
    chosen = past.select(place, stated | free, lenient=True)
    return sorted({*chosen, *np.flatnonzero(stated & past.is_line).tolist()})


def _latest(line: Timeline, rows: Integers, lag: int) -> Integers:
    """The last of these rows that is at least `lag` steps before each, so that a change carries over missing steps."""
    keys = line.units[rows] * line.length + line.steps[rows]
    found = np.searchsorted(keys, keys - lag, side="right") - 1
    positions = np.full(len(line.steps), -1)
    positions[rows] = np.where((found >= 0) & (line.units[rows[found]] == line.units[rows]), rows[found], -1)
    return positions
