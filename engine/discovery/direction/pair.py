"""Two columns made ready for every method: complete, shuffled, numeric, and adjusted if the user asks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...basics import DEFAULT_SEED, Integers
from ...errors import InputError
from ...phrasing import counted, quoted
from ...stats.additive import AdditiveRegression
from ...stats.ranks import mid_ranks
from ...stats.rows import shuffled_rows, take
from ...stats.units import nearly_independent_rows, with_units
from ...table.column import Column
from ...table.table import Table
from ..series.leads import Lead, series_pair
from .margin import upright

FEWEST_ROWS = 8
MOST_CATEGORIES, _MOST_GIVEN_CATEGORIES = 50, 300
MOST_GIVEN = 30
#: A column with this few values is no curve plus continuous noise, even once other columns are taken out of it.
COARSE_VALUES = 4


@dataclass(frozen=True, eq=False)
class Pair:
    """Any leading rows are a random subsample. Values are amounts, or positions in `levels` where those are kept."""

    x: Column
    y: Column
    #: A column of few values was adjusted, so that the link can be tested but its direction cannot.
    blurred: bool = False
    #: For series, whose values are then what is new at each step. Empty if neither comes first.
    leads: tuple[Lead, ...] | None = None

    @property
    def rows(self) -> int:
        return len(self.x.values)

    @cached_property
    def ranked(self) -> tuple[Column, Column]:
        x, y = (replace(column, values=mid_ranks(column.values)) for column in (self.x, self.y))
        return x, y

    def head(self, rows: int) -> "Pair":
        """A random subsample. If a column would be constant in it, it gains the first row that differs."""
        return self if rows >= self.rows else self._part(np.arange(rows))

    def thinned(self, excess: float) -> "Pair":
        """So few rows of each unit that a method for independent rows overstates a variance by at most `excess`."""
        return (
            self
            if self.x.units is None
            else self._part(nearly_independent_rows([self.x, self.y], self.x.units, excess))
        )

    def _part(self, rows: Integers) -> "Pair":
        differing = [np.argmax(column.values != column.values[0]) for column in (self.x, self.y)]
        x, y = take([self.x, self.y], np.union1d(rows, differing))
        return replace(self, x=x, y=y)


def as_names(given: Sequence[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)


def read_pair(table: Table, x: str, y: str, given: Sequence[str] = (), seed: int = DEFAULT_SEED) -> Pair:
    return pair_in(table, [table.column(name) for name in (x, y, *dict.fromkeys(as_names(given)))], seed)


def pair_in(table: Table, columns: Sequence[Column], seed: int) -> Pair:
    """`pair_of` these columns of the table, with its units and its time."""
    names = [column.name for column in columns]
    if names[0] == names[1]:
        raise InputError(f"Choose two different columns: both are “{names[0]}”.")
    for name in set(names[:2]) & set(names[2:]):
        raise InputError(f"“{name}” is one of the two columns, so it cannot also be adjusted for.")
    if len(names) - 2 > MOST_GIVEN:
        raise InputError(f"At most {MOST_GIVEN} columns can be adjusted for, and {len(names) - 2} were given.")
    if (line := table.timeline) is not None and line.is_long and (series := series_pair(line, columns, seed)):
        blurred = any(is_coarse(column) for column in _complete(columns)[:2])
        return replace(pair_of(series.innovations, seed), blurred=blurred, leads=series.leads)
    return pair_of(with_units(table, columns), seed)


def pair_of(columns: Sequence[Column], seed: int = DEFAULT_SEED) -> Pair:
    """The first two columns are the pair, and any others are adjusted for."""
    x, y, *given = _complete(columns)
    x, y = _ordered(x, y), _ordered(y, x)
    # Turning a column upside down is a change of units too, so it must not change the shuffle.
    rows = shuffled_rows([replace(column, values=upright(column.values)) for column in (x, y, *given)], seed)
    x, y, *given = take([x, y, *given], rows)
    if not given:
        return Pair(x, y)
    blurred = any(is_coarse(column) for column in (x, y))
    return Pair(_adjusted(x, given), _adjusted(y, given), blurred)


def is_coarse(column: Column) -> bool:
    return column.kind == "nominal" or len(np.unique(column.values)) <= COARSE_VALUES


def _complete(columns: Sequence[Column]) -> list[Column]:
    present = np.all([np.isfinite(column.values) for column in columns], axis=0)
    if present.sum() < FEWEST_ROWS:
        names = quoted(column.name for column in columns)
        raise InputError(
            f"{names} are filled in together in {counted(int(present.sum()), 'row')}. "
            f"Finding a direction takes at least {FEWEST_ROWS}."
        )
    # Adjusting for a column takes one coefficient a level, and comparing with it a kernel.
    limits = [MOST_CATEGORIES] * 2 + [_MOST_GIVEN_CATEGORIES] * (len(columns) - 2)
    complete = list(map(_numeric, take(columns, np.flatnonzero(present)), limits))
    for column in complete[:2]:
        if column.values.min() == column.values.max():
            raise InputError(f"“{column.name}” has the same value in every usable row, so it shows no link.")
    return complete


def _numeric(column: Column, most: int) -> Column:
    if column.kind != "nominal":
        return (
            column
            if column.has_text_levels
            else Column(column.name, "continuous", column.amounts(column.values), units=column.units)
        )
    used, codes = np.unique(column.values, return_inverse=True)
    if len(used) > most:
        raise InputError(
            f"“{column.name}” has {len(used):,} categories, and the limit is {most}. "
            "Group them, or choose another column."
        )
    return replace(column, values=codes.astype(float), levels=tuple(column.levels[int(code)] for code in used))


def _ordered(column: Column, other: Column) -> Column:
    """Categories in the order that follows the other column most closely, so that their names do not matter."""
    if column.kind != "nominal":
        return column
    codes = column.values.astype(int)
    sizes = np.bincount(codes)
    if other.kind == "nominal":
        # The first axis of a correspondence analysis.
        counts = np.zeros((len(sizes), int(other.values.max()) + 1))
        np.add.at(counts, (codes, other.values.astype(int)), 1)
        expected = np.outer(sizes, counts.sum(axis=0)) / len(codes)
        scores = np.linalg.svd((counts - expected) / np.sqrt(expected))[0][:, 0] / np.sqrt(sizes)
    else:
        scores = np.bincount(codes, mid_ranks(other.values)) / sizes
    order = np.lexsort([sizes, scores.round(9)])
    return replace(column, values=np.argsort(order)[codes].astype(float), levels=tuple(column.levels[k] for k in order))


def _adjusted(column: Column, given: Sequence[Column]) -> Column:
    if column.kind == "nominal":
        raise InputError(f"“{column.name}” holds unordered categories, so other columns cannot be subtracted from it.")
    names = [other.name for other in given]
    left = AdditiveRegression([column, *given]).residuals(column.name, names)
    if left.std() < 1e-5 * column.values.std():
        raise InputError(f"“{column.name}” is fixed by {quoted(names)}: nothing is left of it.")
    return Column(column.name, "continuous", left + column.values.mean(), units=column.units)
