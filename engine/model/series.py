"""A model of one step of some series, whose roots are their earlier values."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ..basics import DEFAULT_SEED, Floats, Integers, Progress, no_progress
from ..errors import InputError
from ..graph.dag import Graph
from ..stats.basis import basis_for
from ..stats.regression.absorbing import Absorber
from ..stats.regression.least_squares import solver
from ..stats.rows import take, without_gaps
from ..stats.series.past import Past
from ..stats.units import unit_sums
from ..table.column import Column
from ..table.names import unused_name
from ..table.roles import Roles
from ..table.table import Table
from ..table.timeline import Timeline
from .confounding import regression_inputs
from .continuous import Continuous, NoiseShape
from .fitting import fit
from .mechanism import World
from .model import Model
from .surface import CurveRun, Surface

_CURVES = 6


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
    # Each unit's level and the trend are allowed for anyway, so the unit and the time need not be variables.
    line, graph = table.timeline, graph.subgraph(set(graph.nodes) - {*table.roles.unit_columns, table.roles.time})
    if line is None or not graph.nodes:
        raise InputError("A model of series needs a time, and a graph with variables.")
    past = Past(line, [table.column(name) for name in graph.nodes], seed=seed)
    values = {column.name: column.values for column in past.columns}
    rows = line.order[without_gaps(past.columns)[line.order]]
    edges, earlier, exact = list(graph.edges), {}, dict[str, Floats]()
    chosen_lags, bent = list(graph.lagged), dict[str, set[str]]()
    for place in past.series:
        name, chosen = graph.nodes[place], _inputs(past, graph, place)
        links = {(graph.nodes[past.sources[block]], int(past.lags[block])): past.is_line[block] for block in chosen}
        links = {(cause, lag): True for cause, effect, lag in graph.lagged if effect == name} | links
        inputs = {
            link: unused_name(f"{link[0]} {link[1]} before", table.kinds) if link[1] else link[0] for link in links
        }
        for (source, lag), lagged in inputs.items():
            if lag:
                positions = _latest(line, rows, lag)
                earlier[lagged], exact[lagged] = (source, positions), line.lagged(values[source], lag)
                values[lagged] = np.where(positions < 0, values[source], values[source][positions])
                edges.append((lagged, name))
                chosen_lags += [(source, name, lag)] * (source != name)
        if past.columns[place].levels:
            expected = unused_name(f"expected {name}", table.kinds)
            own = values[name] / (np.nanstd(values[name]) or 1) - past.explained(place, chosen)
            values[expected] = exact[expected] = past.usual(own)
            edges.append((expected, name))
        else:
            bent[name] = {inputs[link] for link, is_line in links.items() if not is_line}
    wide = replace(table.changed(exact, dict.fromkeys(exact, "continuous")), roles=Roles(weight=table.roles.weight))
    whole = Graph(edges, graph.confounded, graph.nodes)
    model = fit(wide, whole.without_edges(edge for edge in edges if edge[1] in bent), seed=seed, progress=progress)
    mechanisms, counts = dict(model.mechanisms), dict(model.rows)
    for name in bent:
        causes = [wide.column(other) for other in regression_inputs(whole, name)]
        known = [positions[past.rows] >= 0 for lagged, (_, positions) in earlier.items() if (lagged, name) in edges]
        fitted = past.rows[np.all([np.ones(len(past.rows), bool), *known], axis=0)]
        causes = [replace(column, values=values[column.name]) for column in causes]
        mechanisms[name], counts[name] = _additive(past, wide.column(name), causes, bent[name], fitted), len(fitted)
    model = replace(model, graph=whole, mechanisms=mechanisms, rows=counts)
    calendar = tuple(name for name, is_calendar in zip(graph.nodes, past.is_calendar, strict=True) if is_calendar)
    return SeriesModel(replace(graph, lagged=chosen_lags), line, model, values, rows, earlier, calendar)


def _additive(past: Past, effect: Column, causes: list[Column], bent: set[str], rows: Integers) -> Continuous:
    """A sum of lines and of curves in the `bent` causes. The unit's level, trend and season stay in the noise.

    A richer form, with products of lags or a spread that follows them, overfits real series.
    """
    line, outcome = past.line, effect.values[rows]
    bases = {one.name: basis_for(one, _CURVES if one.name in bent else 1) for one in take(causes, rows)}
    design = np.vstack([np.zeros((0, len(rows))), *(bases[one.name](one.values[rows]).T for one in causes)])
    # A season too faint to be found would pass for persistence, which a replay multiplies. So each gets a wave.
    seasons = {cycle: 1 for cycle in line.cycles if 2 <= cycle <= line.length} | dict(past.calendar.seasons)
    calendar = replace(past.calendar, seasons=tuple(seasons.items())).terms(line.steps[rows])
    absorber = Absorber([1.0 * line.units[rows]], np.ones(len(rows)), calendar[1:])
    left, target = absorber.within(design), absorber.within(outcome)
    weights = solver(left, np.ones(len(rows)))
    slopes = weights @ target
    # Units share each step's shocks.
    influence = unit_sums((weights * (target - slopes @ left)).T, line.steps[rows])
    freedom = len(rows) - len(left) - len(calendar) - sum(absorber.sizes)
    covariance = np.pad(influence.T @ influence * len(rows) / max(freedom, 1), (1, 0))
    terms = [(CurveRun(name, 0, basis.size),) for name, basis in bases.items() if basis.size]
    mean, spread = (
        Surface(bases, terms, np.append(0.0, slopes), covariance),
        Surface({}, [], np.zeros(1), np.zeros((1, 1))),
    )
    is_count, shape = effect.kind == "count", NoiseShape.of(outcome - slopes @ design)
    floor = 0.0 if np.nanmin(effect.values) >= 0 else -np.inf
    return Continuous(tuple(bases), mean, spread, (0.0, 0.0), shape, whole=is_count, floor=floor)


def _inputs(past: Past, graph: Graph, place: int) -> list[int]:
    name = graph.nodes[place]
    stated = np.array([past.lags[k] in graph.lags(graph.nodes[source], name) for k, source in enumerate(past.sources)])
    drawn = [other in graph.parents(name) and (other, name) not in graph.found for other in graph.nodes]
    free = (np.array(drawn)[past.sources] | (past.sources == place)) & (past.lags > 0)
    if not (graph.lagged or graph.found):
        free[past.select(place, stated | (past.lags > 0))] = True
    # A curve of a series' own past is steeper than 1 somewhere, and would blow a change up there.
    chosen = past.select(place, (stated | free) & (past.is_line | (past.sources != place)), lenient=True)
    return sorted({*chosen, *np.flatnonzero(stated & past.is_line).tolist()})


def _latest(line: Timeline, rows: Integers, lag: int) -> Integers:
    """The last of these rows that is at least `lag` steps before each, so that a change carries over missing steps."""
    keys = line.units[rows] * line.length + line.steps[rows]
    found = np.searchsorted(keys, keys - lag, side="right") - 1
    positions = np.full(len(line.steps), -1)
    positions[rows] = np.where((found >= 0) & (line.units[rows[found]] == line.units[rows]), rows[found], -1)
    return positions
