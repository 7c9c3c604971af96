"""The outcome's mean in each unit and period, and what every way of forecasting it gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...basics import Floats, Integers, Mask
from ...errors import InputError
from ...stats.regression.absorbing import Absorber
from ...stats.regression.least_squares import solver
from ...table.column import Column
from ...table.table import Table
from ..outcome import Outcome
from .layout import Layout

_MOST_CONTROL_LEVELS = 60


@dataclass(frozen=True, eq=False)
class Rows:
    """The usable rows, for the sampling error of a cell's mean."""

    cells: Integers
    #: Each row's share of its cell, times its distance from the cell's mean.
    influence: Floats
    clusters: Integers


@dataclass(frozen=True, eq=False)
class Panel:
    """Arrays are units by periods, with NaN where a cell has no usable row."""

    layout: Layout
    values: Floats
    #: The total weight of each cell's rows, and their number.
    mass: Floats
    counts: Integers
    starts: Integers
    #: The cell means of each control, and the part of the outcome that they explain where there are other units.
    controls: Floats
    explained: Floats
    rows: Rows

    @cached_property
    def since(self) -> Integers:
        """Periods since each unit's start."""
        return np.arange(self.values.shape[1]) - self.starts[:, None]

    @cached_property
    def untreated(self) -> Mask:
        return (self.mass > 0) & (self.since < 0)

    @cached_property
    def treated(self) -> Mask:
        """Of the units that were also seen before."""
        return (self.mass > 0) & (self.since >= 0) & self.untreated.any(axis=1, keepdims=True)

    @cached_property
    def adopters(self) -> Mask:
        return np.asarray(self.treated.any(axis=1))

    @cached_property
    def last_untreated(self) -> Integers:
        return np.where(self.untreated, np.arange(self.values.shape[1]), -1).max(axis=1)

    @cached_property
    def two_way(self) -> tuple[Floats, Floats]:
        """The period effects, and what they and the unit effects leave of each untreated cell."""
        units, periods = np.nonzero(self.untreated)
        adjusted = (self.values - self.explained)[self.untreated]
        left = np.full(self.values.shape, np.nan)
        left[units, periods] = Absorber([1.0 * units, 1.0 * periods], np.ones(len(units))).within(adjusted)
        fitted = self.values - self.explained - left
        # Any two periods differ by the same amount in every unit that has both.
        effects, reached = np.zeros(self.values.shape[1]), np.where(self.untreated[:, 0], fitted[:, 0], np.nan)
        for period in range(1, len(effects)):
            changes = (fitted[:, period] - reached)[self.untreated[:, period] & ~np.isnan(reached)]
            effects[period] = changes[0] if len(changes) else effects[period - 1]
            reached = np.where(self.untreated[:, period], fitted[:, period] - effects[period], reached)
        return effects, left

    @cached_property
    def filled(self) -> Floats:
        """Untreated outcomes, less what the controls explain. A missing one follows its neighbours and its period."""
        filled = np.where(self.untreated, self.values - self.explained, np.nan)
        periods = np.arange(filled.shape[1])
        needed = periods <= np.where(self.adopters, self.starts - 1, self.last_untreated)[:, None]
        for unit in np.flatnonzero((needed & ~self.untreated).any(axis=1)):
            seen, common = self.untreated[unit], self.two_way[0]
            line = common + np.interp(periods, periods[seen], (filled[unit] - common)[seen])
            filled[unit] = np.where(needed[unit], line, np.nan)
        return filled

    def backdated(self, periods: int) -> "Panel":
        """As if the policy had begun this much earlier, without the cells in which it was really in force."""
        mass = np.where(self.since < 0, self.mass, 0)
        starts = np.where(self.adopters, self.starts - periods, self.starts)
        return replace(self, values=np.where(mass > 0, self.values, np.nan), mass=mass, starts=starts)


@dataclass(frozen=True, eq=False)
class Forecast:
    method: str
    #: For the adopters, before the policy and under it; NaN where nothing is left to compare with.
    expected: Floats
    #: Half the width of the 95% interval for a weighted sum of cells' gaps, from their units, periods and weights.
    margin: Callable[[Integers, Integers, Floats], float]
    #: Which units it learnt from.
    compared: Mask
    #: By estimator: its weight, and its root mean squared error on held-out outcomes.
    candidates: dict[str, tuple[float, float]]
    #: The mean gap of each untreated unit when it is held out, scaled to the adopters' volatility.
    placebo_gaps: Floats | None = None
    seasons: tuple[float, ...] = ()
    is_logged: bool = False


def panel_of(table: Table, layout: Layout, outcome: Outcome, controls: Sequence[str]) -> Panel:
    scores = outcome.scored(table.column(outcome.name).values).values
    terms = np.array([term for name in controls for term in _terms(table.column(name))]).reshape(-1, len(scores))
    weights = np.ones(len(scores)) if (own := table.weights()) is None else own
    in_force = np.arange(layout.shape[1]) < layout.ends[:, None]
    usable = (layout.cells >= 0) & in_force.ravel()[layout.cells] & ~np.isnan(scores + weights + terms.sum(axis=0))
    cells, scores, terms, weights = layout.cells[usable], scores[usable], terms[:, usable], weights[usable]
    if not usable.any() or not np.ptp(scores):
        raise InputError(f"“{outcome.name}” does not vary in the usable rows, so there is nothing to compare.")
    counts, mass = (np.bincount(cells, own, in_force.size) for own in (None, weights))

    def means(values: Floats) -> Floats:
        return np.bincount(cells, weights * values, mass.size) / np.where(mass > 0, mass, np.nan)

    units, periods = np.divmod(cells, layout.shape[1])
    before, explained = periods < layout.starts[units], np.zeros(len(cells))
    if len(terms) and (before & (periods >= layout.starts[layout.adopters].min())).any():
        within = Absorber([units[before], periods[before]], weights[before]).within(terms[:, before])
        explained = solver(within, weights[before]) @ scores[before] @ terms
    spread = (scores - explained - means(scores - explained)[cells]) * np.sqrt(counts / (counts - 1).clip(1))[cells]
    clusters = table.units() if table.roles.unit_columns != layout.unit else None
    alone = np.arange(len(cells))
    clusters = alone if clusters is None else np.where(clusters[usable] < 0, -1 - alone, clusters[usable])
    return Panel(
        layout,
        means(scores).reshape(layout.shape),
        mass.reshape(layout.shape).astype(float),
        counts.reshape(layout.shape),
        layout.starts,
        np.array([means(term) for term in terms]).reshape(-1, *layout.shape),
        np.nan_to_num(means(explained)).reshape(layout.shape),
        Rows(cells, weights / mass[cells] * spread, np.unique(clusters, return_inverse=True)[1]),
    )


def _terms(column: Column) -> list[Floats]:
    if column.kind != "nominal":
        return [column.amounts(column.values)]
    if len(column.levels) > _MOST_CONTROL_LEVELS:
        raise InputError(f"“{column.name}” has {len(column.levels):,} categories, too many for a control.")
    return [np.where(np.isnan(column.values), np.nan, column.values == level) for level in range(1, len(column.levels))]
