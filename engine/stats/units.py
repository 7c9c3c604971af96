"""Rows that come in units, such as the visits of one patient: what they are worth, and tests that allow for them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.special import chdtrc, fdtrc

from ..basics import Floats, Integers
from ..table.column import Column
from ..table.table import Table

#: Merged units are as independent as their members, and beyond this many a test gains nothing but time.
_MOST_TESTED_UNITS = 250
#: Enough to fit a curve, and too few for any verdict.
_FEWEST_KEPT = 16
_ROWS_PER_PERIOD = 10


def units_of(table: Table) -> Integers | None:
    """None if every row is a unit of its own."""
    if (units := table.units()) is None:
        return None
    units = with_lone_rows(units)
    return units if units.max() + 1 < len(units) else None


def with_lone_rows(units: Integers) -> Integers:
    """A row whose unit is missing is a unit of its own."""
    return np.where(units < 0, units.max() + np.cumsum(units < 0), units)


def with_units(table: Table, columns: Sequence[Column]) -> list[Column]:
    units = units_of(table)
    return [replace(column, units=units) for column in columns]


def unit_sums(values: Floats, units: Integers) -> Floats:
    """Along the first axis, with one entry for each unit that has rows."""
    numbers = np.cumsum(np.bincount(units) > 0)[units] - 1
    return csr_array((np.ones(len(units)), (numbers, np.arange(len(units))))) @ values


def typical_size(units: Integers) -> float:
    """That of the average row's unit."""
    sizes = np.bincount(units)
    return float(sizes @ sizes / len(units))


def resemblance(values: Floats, units: Integers) -> float:
    """The correlation between two rows of one unit, from 0 to 1."""
    centred = values - values.mean()
    squares, pairs = centred @ centred, typical_size(units) - 1
    if not squares or not pairs:
        return 0.0
    return float(np.clip((np.sum(np.bincount(units, centred) ** 2) / squares - 1) / pairs, 0, 1))


def difference_p_value(values: Floats, units: Integers) -> float:
    """Of "the units have the same mean", by analysis of variance. They must be numbered without a break."""
    sizes = np.bincount(units)
    means = np.bincount(units, values) / sizes
    between, within = sizes @ (means - values.mean()) ** 2, np.sum((values - means[units]) ** 2)
    if not 1 < len(sizes) < len(units) or not between:
        return 1.0
    freedoms = len(sizes) - 1, len(units) - len(sizes)
    return float(fdtrc(*freedoms, between / freedoms[0] / max(within / freedoms[1], 1e-12 * between)))


def is_period(column: Column, factor: Column) -> bool:
    """In a panel, each level has each period once, and a period can have a shock of its own that no curve follows."""
    places, distinct = pd.factorize(column.values)
    is_shared = len(distinct) * _ROWS_PER_PERIOD <= len(places)
    return is_shared and pd.Index(factor.values * len(distinct) + places).is_unique


def design_effect(first: Floats, second: Floats, units: Integers | None) -> float:
    """How many times more the correlation of two unrelated columns varies than in independent rows (Moulton 1986)."""
    return (
        1.0 if units is None else 1 + (typical_size(units) - 1) * resemblance(first, units) * resemblance(second, units)
    )


def nearly_independent_rows(columns: Sequence[Column], units: Integers, excess: float) -> Integers:
    """Of shuffled, complete rows, the first few of each unit: as many as keep design effects within 1 + `excess`."""
    closest = max(resemblance(pd.Series(column.values).rank().to_numpy(), units) for column in columns) ** 2
    turns = pd.Series(units).groupby(units).cumcount().to_numpy()
    kept = np.argsort(turns, kind="stable")[: max(np.count_nonzero(turns * closest <= excess), _FEWEST_KEPT)]
    return np.sort(kept)


def product_sums(first: Floats, second: Floats, units: Integers) -> Floats:
    """For each unit, the sum over its rows of every product of one centred column from each matrix."""
    first, second = first - first.mean(axis=0), second - second.mean(axis=0)
    merged = pd.factorize(units)[0] % _MOST_TESTED_UNITS
    members = np.split(np.argsort(merged, kind="stable"), np.cumsum(np.bincount(merged))[:-1])
    return np.array([(first[rows].T @ second[rows]).ravel() for rows in members])


def agreement_p_value(sums: Floats) -> float:
    """Of "each unit's row of sums has mean zero", from how far different units agree.

    The law is that under random signs for the units, as a chi-squared with the same skew (Buckley and Eagleson 1988).
    """
    agreement = sums @ sums.T
    np.fill_diagonal(agreement, 0)
    if not (size := np.linalg.norm(agreement)):
        return 1.0
    agreement /= size
    freedom = 1 / max(np.sum(agreement @ agreement * agreement), 0.01) ** 2
    return float(chdtrc(freedom, max(freedom + agreement.sum() * np.sqrt(freedom), 0)))


def standard_error(influence: Floats, units: Integers | None) -> tuple[float, float]:
    """Of an estimate, from each row's part in its error; with the degrees of freedom that the units leave."""
    sizes = np.ones(len(influence)) if units is None else unit_sums(np.ones(len(units)), units)
    sums = influence if units is None else unit_sums(influence, units)
    variance = np.sum(sums**2 / (1 - sizes / sizes.sum()))
    return float(np.sqrt(variance)), float(max(sizes.sum() ** 2 / (sizes @ sizes) - 1, 1))
