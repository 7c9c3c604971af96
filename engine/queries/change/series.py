"""With a time role: what counts as independent, and which series cannot be explained row by row."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ...basics import Floats
from ...errors import NotIdentified
from ...graph.dag import Graph
from ...phrasing import counted
from ...stats.conditional import Conditioned
from ...stats.rows import take, without_gaps
from ...stats.scaling import standardised
from ...table.column import Column
from ...table.table import Table
from ...table.timeline import Timeline
from .linear import LinearShares
from .samples import FEWEST_UNITS, TwoSamples

_MANY_UNITS, _FEWEST_STEPS = 20, 25
#: A stretch of time lasts this many times as long as a disturbance does, or neighbouring ones would not be independent.
_LIFETIMES = 6
_TESTED_LAGS, _CLEAR_LEVEL = (1, 2, 3, 7), 0.01


def in_stretches(samples: TwoSamples, tables: Sequence[Table], graph: Graph) -> tuple[TwoSamples, tuple[str, ...]]:
    """With stretches of time as the units, unless there are many units; and what that assumes.

    `tables` are the two samples whole, and `graph` holds the outcome and its causes.
    """
    time = samples.table.roles.time
    if time is None or any(table.frame[time].nunique() < 2 for table in tables):
        return samples, ()
    lines = [replace(table, roles=samples.table.roles).timeline for table in tables]
    line = samples.table.timeline
    assert line is not None
    past = _EarlierRows(samples, [own for own in lines if own])
    assumptions = ["Trend and season are not removed: they count as a change in the variable that follows them."]
    is_one_series = line.unit_count == 1 or samples.units is None
    if line.unit_count < _MANY_UNITS and (line.length >= _FEWEST_STEPS or (is_one_series and past.is_regular)):
        length = _stretch(samples, past, graph, line)
        samples = replace(samples, units=pd.factorize(line.steps // length)[0])
        assumptions.append(f"Different stretches of {counted(length, line.step_name)} are independent.")
    if past.is_long:
        _refuse_delays(samples, past, graph)
    return samples, (*assumptions, f"Causes act within the same {line.step_name}.")


def refuse_lagged(graph: Graph, outcome: str) -> None:
    for cause, effect, _ in graph.lagged:
        if effect == outcome or outcome in graph.reached_in_time(effect):
            raise _delayed(cause, effect)


def _delayed(cause: str, effect: str) -> NotIdentified:
    return NotIdentified(
        f"“{effect}” depends on earlier values of “{cause}”. This answer compares rows one by one, and would blame the "
        "wrong variable. Ask for the effect over time instead."
    )


class _EarlierRows:
    """Each row's earlier rows, within its own sample."""

    def __init__(self, samples: TwoSamples, lines: Sequence[Timeline]) -> None:
        self._positions, self._lines = samples.positions, lines
        self.is_regular, self.is_long = all(line.is_regular for line in lines), any(line.is_long for line in lines)
        self.shortest = min(line.length for line in lines)

    def lagged(self, values: Floats, lag: int) -> Floats:
        whole = np.full(sum(len(line.steps) for line in self._lines), np.nan)
        whole[self._positions] = values
        parts = np.split(whole, [len(self._lines[0].steps)])
        return np.concatenate([line.lagged(own, lag) for line, own in zip(self._lines, parts, strict=True)])[
            self._positions
        ]


def _stretch(samples: TwoSamples, past: _EarlierRows, graph: Graph, line: Timeline) -> int:
    """In steps. A variable without causes may wander as it likes: where it was is a fact, and no fit rests on it."""
    longest = max(past.shortest // FEWEST_UNITS, 1)
    length, linear = np.sqrt(line.length) / 1.5 if line.length >= _FEWEST_STEPS else 1.0, LinearShares(samples)
    for name in graph.order if past.is_regular else ():
        noise = linear.mechanism(name, graph.parents(name)).noise[:, 0]
        persistence = min(np.nansum(noise * past.lagged(noise, 1)) / (noise @ noise or 1), 0.999)
        needed = _LIFETIMES * persistence / (1 - persistence)
        if needed > 2 * longest and graph.parents(name):
            raise NotIdentified(
                f"Beyond what its causes explain, “{name}” drifts too slowly for periods of this length: the data "
                "cannot tell a change from its usual wandering. Compare longer periods."
            )
        length = max(length, needed)
    return int(min(round(length), longest))


def _refuse_delays(samples: TwoSamples, past: _EarlierRows, graph: Graph) -> None:
    side = Column("", "binary", 1.0 * samples.is_after, (0, 1))
    for effect in filter(graph.parents, graph.order):
        columns = [samples.columns[effect], side, *(samples.columns[name] for name in graph.parents(effect))]
        rows = np.flatnonzero(without_gaps(columns))
        subject, *given = take(columns, rows)
        conditioned = Conditioned(subject, given)
        for cause in (column for column in columns[2:] if column.kind != "nominal"):
            values = np.full(len(side.values), np.nan)
            values[rows] = standardised(cause.values[rows])
            earlier = np.array([past.lagged(values, lag) for lag in _TESTED_LAGS])
            # A row without a past stands in for it, which tells the test nothing.
            p_value = conditioned.test(np.where(np.isnan(earlier), values, earlier).T[rows]).p_value
            if p_value * len(graph.edges) < _CLEAR_LEVEL:
                raise _delayed(cause.name, effect)
