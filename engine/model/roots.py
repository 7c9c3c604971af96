"""Variables without a cause in the graph. They are resampled as whole rows, so their dependence survives."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..basics import Floats, Integers
from ..errors import InputError
from ..phrasing import quoted
from ..stats.population import representative_rows
from ..stats.rows import take
from ..table.column import Column
from .mechanism import InputValues, Limits, within

_MOST_DISTANCES = 50_000_000
_MOST_INDICATORS = 100


@dataclass(frozen=True, eq=False)
class Root:
    """Its noise is its value. All roots of a model hold the same rows, without gaps."""

    column: Column
    inputs: tuple[str, ...] = ()

    def draw(self, random: np.random.Generator, count: int) -> Floats:
        values = self.column.values
        return np.resize(values[random.choice(len(values), min(count, len(values)), replace=False)], (count, 1))

    def evaluate(self, inputs: InputValues, noise: Floats) -> Floats:
        return noise[:, 0]

    def recover(self, inputs: InputValues, bounds: Limits, noise: Floats) -> tuple[Floats, Floats]:
        values = np.where(bounds[0] == bounds[1], bounds[0], noise[:, 0])
        return values[:, None], within(values, bounds)

    def redrawn(self, random: np.random.Generator) -> "Root":
        rows, units = len(self.column.values), self.column.units
        if units is None:
            return Root(take([self.column], random.integers(rows, size=rows))[0])
        distinct, own = np.unique(units, return_inverse=True)
        times = np.bincount(random.integers(len(distinct), size=len(distinct)), minlength=len(distinct))
        return Root(take([self.column], random.permutation(np.arange(rows).repeat(times[own])))[0])


def as_population(columns: Sequence[Column], weights: Floats, count: int, seed: int) -> list[Column]:
    """Rows repeated in proportion to their weights. The copies of a row stay one unit."""
    units = np.arange(len(weights)) if columns[0].units is None else columns[0].units
    finest_first = sorted(columns, key=lambda column: -len(np.unique(column.values)))
    rows = representative_rows(weights, np.lexsort([column.values for column in finest_first]), count)
    return take([replace(column, units=units) for column in columns], np.random.default_rng(seed).permutation(rows))


def commonest_levels(column: Column) -> Integers:
    """Those that get an indicator when rows are compared. One for each of thousands would fill the memory."""
    counts = np.bincount(column.values[~np.isnan(column.values)].astype(int), minlength=len(column.levels))
    return np.sort(np.argsort(-counts, kind="stable")[:_MOST_INDICATORS])


def _standardised(column: Column) -> Floats:
    """One row per coordinate, with gaps at the mean: the number itself, or an indicator per level."""
    values = column.values
    raw = values[None] if column.kind != "nominal" else 1.0 * (values == commonest_levels(column)[:, None])
    raw = np.where(np.isnan(values), np.nan, raw)
    return np.nan_to_num((raw - np.nanmean(raw, axis=1, keepdims=True)) / (np.nanstd(raw, axis=1)[:, None] + 1e-300))


def gaps_filled(columns: Sequence[Column]) -> list[Column]:
    """Each gap takes the value of the row whose prediction from the other columns is nearest."""
    coordinates = {column.name: _standardised(column) for column in columns}
    filled = []
    for column in columns:
        values, gap = column.values.copy(), np.isnan(column.values)
        if gap.any():
            others = np.vstack(
                [np.ones(len(gap)), *(rows for name, rows in coordinates.items() if name != column.name)]
            )
            predicted = np.linalg.lstsq(others.T[~gap], values[~gap])[0] @ others
            # Rows are shuffled, so a stable order breaks ties at random.
            order = np.argsort(predicted.round(9), kind="stable")
            present = np.flatnonzero(~gap[order])
            nearest = np.searchsorted(present, np.flatnonzero(gap[order])).clip(max=len(present) - 1)
            values[order[gap[order]]] = values[order[present[nearest]]]
        filled.append(replace(column, values=values))
    return filled


def donor_rows(
    roots: Mapping[str, Root], evidence: Mapping[str, Limits], each: int, random: np.random.Generator
) -> Integers:
    """For each unit, `each` rows like it in the roots that were observed, to supply those that were not (NaN)."""
    ranges = {name: bounds for name, bounds in evidence.items() if name in roots and bounds[0][0] < bounds[1][0]}
    exact = {name: bounds[0] for name, bounds in evidence.items() if name in roots and name not in ranges}
    units = len(next(iter(evidence.values()))[0])
    rows = np.arange(len(next(iter(roots.values())).column.values))
    for name, (low, high) in ranges.items():
        rows = rows[within(roots[name].column.values[rows], (low[:1], high[:1])) == 0]
    if len(rows) == 0:
        raise InputError(f"No row of the data has {quoted(ranges)} in the range given.")
    rows = rows[: max(500, _MOST_DISTANCES // units)]

    # An observed root counts for as much as it says about the unobserved ones.
    unknown = {name: np.isnan(exact[name]) if name in exact else np.ones(units, bool) for name in roots}
    coordinates = {name: _standardised(root.column) for name, root in roots.items()}
    relevance = np.zeros((units, len(exact)))
    for name, lacking in unknown.items():
        if lacking.any():
            products = (coordinates[other] @ coordinates[name].T / coordinates[name].shape[1] for other in exact)
            relevance[lacking] = np.maximum(relevance[lacking], [1e-3 + np.max(one**2) for one in products])
    known = np.reshape([roots[name].column.values[rows] for name in exact], (len(exact), len(rows)))
    own = np.reshape([*exact.values()], (len(exact), units)).T
    levelled = np.array([bool(roots[name].column.levels) for name in exact], bool)
    spreads = np.where(levelled, 0.25, np.where(np.ptp(known, axis=1) > 0, known.var(axis=1), 1.0))
    relevance, own = np.where(np.isnan(own), 0, relevance) / spreads, np.nan_to_num(own)
    nearest = min(len(rows) - 1, int(len(rows) ** 0.65))
    donors = np.zeros((units, each), int)
    for unit in np.flatnonzero(np.any([*unknown.values()], axis=0)):
        apart = (known - own[unit, :, None]) ** 2
        apart[levelled] = apart[levelled] > 0
        distance = np.sum(relevance[unit, :, None] * apart, axis=0)
        close = rows[distance <= np.partition(distance, nearest)[nearest]]
        donors[unit] = random.permutation(close)[np.arange(each) % len(close)]
    return donors.ravel()
