"""The series that would have happened: each step keeps its own shocks, and passes its changes on to the next."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from ...basics import DEFAULT_SEED, Floats, Integers, Progress, no_progress
from ...errors import InputError, NotIdentified
from ...estimation.doubting import spanning
from ...estimation.estimate import Estimate, RivalEstimate
from ...graph.dag import Graph
from ...graph.doubt import Leeway
from ...graph.rivals import Rival, Rivalry, open_questions
from ...model.abduction import abduct_rows
from ...model.mechanism import World
from ...model.model import Model, to_amounts
from ...model.series import SeriesModel, fit_series
from ...model.simulation import Change, Feed, Noise, Set, SetSome, simulate
from ...phrasing import counted, listing, quoted
from ...table.table import Data, Table, as_table
from ...table.timeline import period_name
from ..counterfactual import check_legal, intervention
from .response import long_timeline

STEPS_AFTER, REFITS = 30, 20
_MOST_STEPS, _MOST_ROWS, _MOST_GRAPHS = 2_000, 100_000, 8
#: In widths of the data's range: how far from its actual value a series may be taken.
_FARTHEST = 10
_RUNS_AWAY = (
    "Under this change the model's series run far away from the data, so it cannot tell what would have happened. "
    "Try a smaller change or a shorter range."
)

#: A model for the graph as drawn, and then for other ways to point its unsure edges.
Readings = Mapping[Rival, SeriesModel]


@dataclass(frozen=True, eq=False)
class CounterfactualSeries:
    """Each frame has a row for each time and a column for each variable that can be averaged, over any units."""

    actual: pd.DataFrame
    supposed: pd.DataFrame
    #: A 95% interval for `supposed`, from doubt about the fitted mechanisms and about the graph.
    low: pd.DataFrame
    high: pd.DataFrame
    #: By variable, `supposed` less `actual`: summed over all the times, and averaged over those of the change.
    totals: Mapping[str, Estimate]
    during: Mapping[str, Estimate]
    #: The variables that the change can reach.
    reached: frozenset[str]
    cautions: tuple[str, ...]


def counterfactual_series(
    data: Data,
    graph: Graph,
    do: Mapping[str, Any],
    start: Any,
    end: Any,
    *,
    after: int = STEPS_AFTER,
    seed: int = DEFAULT_SEED,
    progress: Progress = no_progress,
) -> CounterfactualSeries:
    """What every series would have been, had some been changed for a time.

    Args:
        data: A table with a time role. With several units, all are changed and their mean is reported.
        graph: Over the plain columns.
        do: By column, a value, or a `Relative` change to each step's actual value.
        start, end: The first and the last time at which that holds, as the time column has them.
        after: How many further steps to follow.
        seed, progress: For the fit; called with the share done.

    Returns:
        The frames `actual`, `supposed`, `low` and `high`, and each variable's difference, summed over them in
        `totals` and averaged from `start` to `end` in `during`.
    """
    table = as_table(data)
    long_timeline(table)
    first, last = steps_between(table, start, end)
    if not (isinstance(do, Mapping) and do and isinstance(after, int | np.integer) and after >= 0):
        raise InputError("Give at least one change by name, such as {'X': 2}, and follow it for 0 or more steps.")
    readings = fit_readings(table, graph, tuple(do), seed, lambda done: progress(done / 2))
    return replayed(
        table, readings, do, (first, last), (0, after), seed, progress=lambda done: progress((1 + done) / 2)
    )


def fit_readings(
    table: Table, graph: Graph, changed: tuple[str, ...], seed: int, progress: Progress = no_progress
) -> Readings:
    if fixed := [name for name in changed if name in (*table.roles.unit_columns, table.roles.time)]:
        raise InputError(f"“{fixed[0]}” says which row is which, so it could not have been otherwise.")
    leeway, readings = Leeway(graph), {}
    orders = list(islice(leeway.orders(graph.require(changed)), _MOST_GRAPHS)) or [()]
    for done, order in enumerate(orders):
        progress(done / len(orders))
        turned = tuple(edge for edge in order if edge not in graph.edges)
        own = replace(graph, edges=leeway.rival(order).edges)
        readings[Rival("adjust", order=frozenset(order), turned=turned)] = fit_series(table, own, seed)
    return readings


def times_of(table: Table) -> pd.Series:
    """By step."""
    line = long_timeline(table)
    return table.series(str(table.roles.time)).iloc[line.order].groupby(line.steps[line.order]).first()


def steps_between(table: Table, start: Any, end: Any) -> tuple[int, int]:
    times = times_of(table)
    try:
        if times.dtype.kind in "iufM":
            steps = times.index[
                times.between(*(map(pd.Timestamp, (start, end)) if times.dtype.kind == "M" else (start, end)))
            ]
        else:
            steps = times.index[times.tolist().index(start) : times.tolist().index(end) + 1]
    except (TypeError, ValueError) as error:
        raise InputError(
            f"The start and the end must be times such as {times.iloc[0]}, not {start!r}, {end!r}."
        ) from error
    if steps.empty:
        first, last = map(period_name, times.iloc[[0, -1]])
        raise InputError(f"No row lies from {start} to {end}. The data run from {first} to {last}.")
    return int(steps[0]), int(steps[-1])


def replayed(
    table: Table,
    readings: Readings,
    do: Mapping[str, Any],
    span: tuple[int, int],
    around: tuple[int, int],
    seed: int,
    refits: int = REFITS,
    progress: Progress = no_progress,
) -> CounterfactualSeries:
    """`span` holds the first and the last step of the change, and `around` how many to show before and after it.

    Without `refits`, only the graph as drawn is replayed, and every interval is a point.
    """
    (drawn, series), *rivals = readings.items()
    line, model, reached = series.line, series.model, _reached(readings, do)
    rows, cautions = _rows(series, span, around, seed)
    changing, held = rows[line.steps[rows] >= span[0]], _held(series, do, span[1])
    for name, values in held.items():
        check_legal(model, name, values[changing[line.steps[changing] <= span[1]]])
    names = [name for name in series.graph.order if model.columns[name].kind != "nominal"]
    steps, places = np.unique(line.steps[rows], return_inverse=True)
    # One row sums over all steps, and the other averages over those of the change.
    during = (steps >= span[0]) & (steps <= span[1])
    summaries = np.array([np.ones(len(steps)), during / during.sum()])

    def averaged(world: World) -> Floats:
        sums = [np.bincount(places, to_amounts(model.columns[name], world[name][rows])) for name in names]
        return np.transpose(sums / np.bincount(places))

    frame = partial(pd.DataFrame, index=pd.Index(times_of(table)[steps], name=table.roles.time), columns=names)

    cautions += _impossible_rows(table, series, changing, span[1], seed)
    world = _propagated(series, model, changing, held, seed)
    actual, supposed = averaged(series.values), [averaged(world)]
    margins, summary_margins = 0 * actual, 0 * summaries @ actual
    if refits:
        supposed += [averaged(_propagated(other, other.model, changing, held, seed)) for _, other in rivals]
        redrawn = np.full((refits, *actual.shape), np.nan)
        for k in range(refits):
            progress(k / refits)
            with suppress(InputError):
                redrawn[k] = averaged(_propagated(series, model.redrawn(seed + k + 1), changing, held, seed + k + 1))
        if 3 * np.isnan(redrawn[:, 0, 0]).sum() > refits:
            raise InputError(_RUNS_AWAY)
        margins, summary_margins = _margins(redrawn), _margins(summaries @ redrawn)
    rivalry = Rivalry(drawn, tuple(readings)[1:], open_questions(Leeway(series.graph), readings))

    def estimate(values: Floats, margin: float) -> Estimate:
        own, *others = ((value, value - margin, value + margin) for value in values.tolist())
        found = [RivalEstimate(rival, *one) for rival, one in zip(rivalry.rivals, others, strict=False)]
        best = Estimate(*own, model.rows_used)
        return spanning(best, found, rivalry) if found else best

    differences = summaries @ (np.array(supposed) - actual)
    totals, means = (
        {name: estimate(differences[:, k, j], float(summary_margins[k, j])) for j, name in enumerate(names)}
        for k in range(2)
    )
    low, high = frame(np.min(supposed, axis=0) - margins), frame(np.max(supposed, axis=0) + margins)
    cautions += _cautions(readings, world, changing, do, reached)
    return CounterfactualSeries(frame(actual), frame(supposed[0]), low, high, totals, means, reached, cautions)


def _margins(draws: Floats) -> Floats:
    """For 95%. A draw that ran away is NaN, and counts as the farthest of the others."""
    distances = np.abs(draws - np.nanmean(draws, axis=0))
    distances = np.where(np.isnan(distances), np.nanmax(distances, axis=0), distances)
    return stdtrit(len(draws) - 1, 0.975) * np.sqrt(np.sum(distances**2, axis=0) / (len(draws) - 1))


def _reached(readings: Readings, do: Mapping[str, Any]) -> frozenset[str]:
    """Refuses a change that cannot be followed."""
    series = next(iter(readings.values()))
    reached = frozenset(do).union(*(one.graph.reached_in_time(name) for one in readings.values() for name in do))
    if hidden := [pair for pair in series.graph.confounded if reached.issuperset(pair)]:
        raise NotIdentified(
            f"{quoted(hidden[0])} share a hidden cause, so the data cannot tell how a change passes on."
        )
    if fixed := sorted(set(do) & set(series.calendar)):
        raise InputError(f"“{fixed[0]}” is part of the calendar, so it could not have been otherwise.")
    return reached


def _rows(
    series: SeriesModel, span: tuple[int, int], around: tuple[int, int], seed: int
) -> tuple[Integers, tuple[str, ...]]:
    """Those to show, and a caution if they are of a sample of the units."""
    line, steps = series.line, series.line.steps[series.rows]
    if span[1] - span[0] + around[1] > _MOST_STEPS:
        raise InputError(f"At most {counted(_MOST_STEPS, line.step_name)} can be replayed. Choose a shorter range.")
    rows = series.rows[(steps >= span[0] - around[0]) & (steps <= span[1] + around[1])]
    units = np.unique(line.units[rows])
    most = max(_MOST_ROWS * len(units) // max(len(rows), 1), 1)
    rows = rows[np.isin(line.units[rows], np.random.default_rng(seed).permutation(units)[:most])]
    if not np.any((line.steps[rows] >= span[0]) & (line.steps[rows] <= span[1])):
        raise InputError("Every row in that range has a missing value. Choose another range.")
    return rows, (f"This follows a random {most:,} of the {len(units):,} units.",) * (most < len(units))


def _held(series: SeriesModel, do: Mapping[str, Any], last: int) -> World:
    """NaN once a variable runs freely again."""
    held = {name: series.values[name] for name in do}
    for change in intervention(series.model, do):
        assert not isinstance(change, Feed)
        held[change.name] = change.apply(series.model.columns[change.name], held[change.name])
    return {name: np.where(series.line.steps <= last, values, np.nan) for name, values in held.items()}


def _cautions(
    readings: Readings, world: World, rows: Integers, do: Mapping[str, Any], reached: frozenset[str]
) -> tuple[str, ...]:
    series, cautions = next(iter(readings.values())), []
    for name in do:
        low, high = series.model.ranges[name]
        moved = world[name][rows][world[name][rows] != series.values[name][rows]]
        if beyond := int(np.sum((moved < low) | (moved > high))):
            cautions.append(
                f"“{name}” is outside the data in {counted(beyond, 'row')}, where the model can only guess."
            )
    leeway = Leeway(series.graph)
    untried = [edge for edge in leeway.open_edges if edge[0] in reached]
    if any(islice(leeway.orders(do), _MOST_GRAPHS, None)):
        cautions.append(
            "There are too many ways to point the unsure edges to try them all, so the band may be too narrow."
        )
    elif len(readings) == 1 and untried:
        edges = listing(map(" → ".join, untried), 4)
        cautions.append(
            f"The direction of {edges} is unsure. This follows it as drawn, and the band does not allow for that."
        )
    return tuple(cautions)


def _abducted(series: SeriesModel, model: Model, rows: Integers, seed: int) -> tuple[Noise, Integers]:
    """The shocks of the rows that the model can have produced, and those rows."""
    noise, _, possible = abduct_rows(model, {name: own[rows] for name, own in series.values.items()}, 1, seed)
    return noise, rows[possible]


def _impossible_rows(table: Table, series: SeriesModel, rows: Integers, last: int, seed: int) -> tuple[str, ...]:
    """A caution about rows that have no shocks to replay. Refuses if the change would reach no row at all."""
    possible, steps = _abducted(series, series.model, rows, seed)[1], series.line.steps
    if len(possible) == len(rows):
        return ()
    if not np.any(steps[possible] <= last):
        raise InputError("The fitted model cannot produce the values of any row in that range. Choose another range.")
    kept = np.setdiff1d(rows, possible)
    when = listing(map(period_name, times_of(table)[np.unique(steps[kept])]), 4)
    return (
        f"The fitted model cannot produce the values of {counted(len(kept), 'row')} ({when}). Such a row keeps its "
        "actual values and does not pass the change on, so the replay may understate the effect.",
    )


def _propagated(series: SeriesModel, model: Model, rows: Integers, held: World, seed: int) -> World:
    """One step after another, with all units at once."""
    noise, rows = _abducted(series, model, rows, seed)
    world = {name: series.values[name].copy() for name in series.graph.nodes}
    farthest = {name: _FARTHEST * np.ptp(model.ranges[name]) for name in world}
    for _, places in sorted(pd.Series(rows).groupby(series.line.steps[rows]).indices.items()):
        now = rows[places]
        changes: list[Change] = [SetSome(name, values[now]) for name, values in held.items()]
        for name, (source, positions) in series.earlier.items():
            changes.append(
                Set(name, np.where(positions[now] < 0, series.values[name][now], world[source][positions[now]]))
            )
        simulated = simulate(model, noise.take(np.asarray(places)), changes)
        for name, values in world.items():
            if np.abs(simulated[name] - values[now]).max() > farthest[name]:
                raise InputError(_RUNS_AWAY)
            values[now] = simulated[name]
    return world
