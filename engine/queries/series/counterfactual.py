"""The series that would have happened: each step keeps its own shocks, and passes its changes on to the next."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from ...basics import DEFAULT_SEED, Floats, Integers, Progress, no_progress
from ...errors import InputError, NotIdentified
from ...estimation.estimate import Estimate
from ...graph.dag import Graph
from ...model.abduction import abduct_rows
from ...model.mechanism import World
from ...model.model import Model, to_amounts
from ...model.series import SeriesModel, fit_series
from ...model.simulation import Change, Feed, Set, SetSome, simulate
from ...phrasing import counted, listing, quoted
from ...table.table import Data, Table, as_table
from ..counterfactual import intervention
from .response import long_timeline

MOST_ROWS, _REFITS, STEPS_AFTER = 10_000, 20, 30
#: In standard deviations: a change this small is passed on no further.
_SETTLED = 1e-4


@dataclass(frozen=True, eq=False)
class CounterfactualSeries:
    """Each frame has a row for each time and a column for each variable that can be averaged, over any units."""

    actual: pd.DataFrame
    supposed: pd.DataFrame
    #: A 95% interval for `supposed`, from doubt about the fitted mechanisms.
    low: pd.DataFrame
    high: pd.DataFrame
    #: By variable, `supposed` less `actual`, summed over all the times.
    totals: Mapping[str, Estimate]
    #: The last time at which the change is held.
    end: Any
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
        The frames `actual`, `supposed`, `low` and `high`, and each variable's summed difference in `totals`.
    """
    table = as_table(data)
    long_timeline(table)
    first, last = steps_between(table, start, end)
    return replayed(table, fit_series(table, graph, seed, progress), do, first, last, after, seed)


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
        raise InputError(f"No row lies from {start} to {end}. The data run from {times.iloc[0]} to {times.iloc[-1]}.")
    return int(steps[0]), int(steps[-1])


def replayed(
    table: Table, series: SeriesModel, do: Mapping[str, Any], first: int, last: int, after: int, seed: int
) -> CounterfactualSeries:
    line, model, times = series.line, series.model, times_of(table)
    if not do or after < 0:
        raise InputError("Name at least one column to change, and follow it for 0 or more steps.")
    series.graph.require(do)
    reached = set(do).union(*map(series.graph.reached_in_time, do))
    if hidden := [pair for pair in series.graph.confounded if reached.issuperset(pair)]:
        raise NotIdentified(
            f"{quoted(hidden[0])} share a hidden cause, so the data cannot tell how a change passes on."
        )
    if fixed := sorted(set(do) & set(series.calendar)):
        raise InputError(f"“{fixed[0]}” is part of the calendar, so it could not have been otherwise.")
    rows = series.rows[(line.steps[series.rows] >= first) & (line.steps[series.rows] <= last + after)]
    if not 0 < len(rows) <= MOST_ROWS:
        raise InputError(f"That covers {counted(len(rows), 'complete row')}. Choose a range with 1 to {MOST_ROWS:,}.")
    held = {name: series.values[name] for name in do}
    for change in intervention(model, do):
        assert not isinstance(change, Feed)
        held[change.name] = change.apply(model.columns[change.name], held[change.name])
    held = {name: np.where(line.steps <= last, values, np.nan) for name, values in held.items()}
    names = [name for name in series.graph.order if model.columns[name].kind != "nominal"]
    steps, places = np.unique(line.steps[rows], return_inverse=True)

    def averaged(world: World) -> Floats:
        sums = [np.bincount(places, to_amounts(model.columns[name], world[name][rows])) for name in names]
        return np.transpose(sums / np.bincount(places))

    def frame(values: Floats) -> pd.DataFrame:
        return pd.DataFrame(values, pd.Index(times[steps], name=table.roles.time), names)

    world = _propagated(series, model, rows, held, seed)
    actual, supposed = averaged(series.values), averaged(world)
    refits = [
        averaged(_propagated(series, model.redrawn(seed + k), rows, held, seed + k)) for k in range(1, _REFITS + 1)
    ]
    critical = stdtrit(_REFITS - 1, 0.975)
    margins, total_margins = (critical * np.std(own, axis=0, ddof=1) for own in (refits, np.sum(refits, axis=1)))
    sums = zip(names, (supposed - actual).sum(axis=0).tolist(), total_margins.tolist(), strict=True)
    totals = {name: Estimate(value, value - margin, value + margin, model.rows_used) for name, value, margin in sums}
    low, high = frame(supposed - margins), frame(supposed + margins)
    cautions = _cautions(series, world, rows, do)
    return CounterfactualSeries(frame(actual), frame(supposed), low, high, totals, times.loc[:last].iloc[-1], cautions)


def _cautions(series: SeriesModel, world: World, rows: Integers, do: Mapping[str, Any]) -> tuple[str, ...]:
    cautions = []
    for name in do:
        low, high = series.model.ranges[name]
        if beyond := int(np.sum((world[name][rows] < low) | (world[name][rows] > high))):
            cautions.append(
                f"“{name}” is outside the data in {counted(beyond, 'row')}, where the model can only guess."
            )
    if series.graph.unsure:
        edges = listing((f"{cause} → {effect}" for cause, effect in series.graph.unsure), 4)
        cautions.append(
            f"The direction of {edges} is unsure. This follows it as drawn, and the band does not allow for that."
        )
    return tuple(cautions)


def _propagated(series: SeriesModel, model: Model, rows: Integers, held: World, seed: int) -> World:
    """All steps are simulated at once, and then again those whose past has moved, until none has."""
    noise, possible = abduct_rows(model, {name: own[rows] for name, own in series.values.items()}, 1, 1, seed)
    rows, world = rows[possible], {name: series.values[name].copy() for name in series.graph.nodes}
    used = {name: series.values[name][rows] for name in series.earlier}
    least = {name: _SETTLED * np.nanstd(series.values[name]) for name in series.earlier}
    moving = np.arange(len(rows))
    while len(moving):
        changes: list[Change] = [Set(name, values[moving]) for name, values in used.items()]
        changes += [SetSome(name, values[rows[moving]]) for name, values in held.items()]
        simulated = simulate(model, noise.take(moving), changes)
        for name, values in world.items():
            values[rows[moving]] = simulated[name]
        moved = np.zeros(len(rows), bool)
        for name, (source, positions) in series.earlier.items():
            now = np.where(positions[rows] < 0, used[name], world[source][positions[rows]])
            differs = np.abs(now - used[name]) > least[name]
            used[name], moved = np.where(differs, now, used[name]), moved | differs
        moving = np.flatnonzero(moved)
    return world
