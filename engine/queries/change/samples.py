"""The two samples as one set of rows, with what counts as independent among them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ...basics import Floats, Integers, Mask
from ...errors import InputError
from ...estimation.estimate import Linearised
from ...model.fitting import MOST_ROWS
from ...phrasing import counted, quoted
from ...stats.rows import shuffled_rows
from ...stats.units import unit_sums, units_of
from ...table.column import Column
from ...table.table import Table
from ...table.wild_values import wild_cells

FEWEST_UNITS = 5
_FEWEST_ROWS = 10


@dataclass(frozen=True, eq=False)
class TwoSamples:
    #: Shuffled, and with no more rows than a model is fitted on.
    table: Table
    #: Each row's position among those of the first sample and then the second.
    positions: Integers
    is_after: Mask
    #: Within each sample, they add up to the number of equal rows that they are worth.
    weights: Floats
    #: None if the rows are independent.
    units: Integers | None
    names: tuple[str, ...]

    @cached_property
    def columns(self) -> dict[str, Column]:
        """Without the cells that are likely typing errors, as a model is fitted."""
        columns = map(self.table.column, self.names)
        return {
            one.name: replace(one, values=np.where(wild_cells(one), np.nan, one.values), units=self.units)
            for one in columns
        }

    @property
    def sides(self) -> tuple[Mask, Mask]:
        return ~self.is_after, self.is_after

    @property
    def sampling_weights(self) -> Floats | None:
        return self.weights if self.table.roles.weight else None

    @property
    def fewest_units(self) -> int:
        units = np.arange(len(self.weights)) if self.units is None else self.units
        return min(len(np.unique(units[side])) for side in self.sides)

    def linearised(self, value: float, influence: Floats) -> Linearised:
        return Linearised(value, influence if self.units is None else unit_sums(influence, self.units))

    def means(self, values: Floats) -> list[Linearised]:
        """Before and after."""
        found = []
        for side in self.sides:
            shares = self.weights * (side & ~np.isnan(values))
            shares, filled = shares / shares.sum(), np.nan_to_num(values)
            found.append(self.linearised(float(shares @ filled), shares * (filled - shares @ filled)))
        return found

    def gives_away(self, name: str) -> bool:
        """Whether a column only labels the samples, so that no comparison within one shows what it does between."""
        column = self.columns[name]
        before, after = (np.unique(column.values[side & ~np.isnan(column.values)]) for side in self.sides)
        if column.kind == "nominal" or len(before) == len(after) == 1:
            return not np.isin(before, after).any()
        is_time = name == self.table.roles.time or column.origin is not None
        return is_time and bool(before[-1] < after[0] or after[-1] < before[0])

    def require_rows(self, names: Sequence[str]) -> None:
        complete = ~np.any([np.isnan(self.columns[name].values) for name in names], axis=0)
        for place, side in zip(("first", "second"), self.sides, strict=True):
            if (count := int(np.sum(complete & side))) < _FEWEST_ROWS:
                raise InputError(
                    f"The {place} sample has {counted(count, 'row')} with {quoted(names)}, and a comparison needs "
                    f"{_FEWEST_ROWS}."
                )


def two_samples(both: Table, first_rows: int, names: Sequence[str], seed: int) -> TwoSamples:
    """`both` holds the first sample's rows, and then the second's."""
    is_after, units = np.arange(len(both.frame)) >= first_rows, units_of(both)
    weights = both.weights() if both.roles.weight else None
    weights = np.ones(len(is_after)) if weights is None else weights
    keys = [replace(both.column(name), units=units) for name in names]
    order = shuffled_rows([*keys, Column("", "continuous", weights), Column(" ", "continuous", 1.0 * is_after)], seed)
    order = order[~np.isnan(weights[order])]
    rows = order[pd.Series(order).groupby(is_after[order]).cumcount().to_numpy() < MOST_ROWS // 2]
    samples = TwoSamples(both.take(rows), rows, is_after[rows], weights[rows], None, tuple(names))
    for name in names:
        samples.require_rows([name])
    for side in samples.sides:
        own = samples.weights[side]
        samples.weights[side] = own * own.sum() / (own @ own)
    # Two single units, such as two stores, are what the question is about, and no sample of units.
    if units is None or not any(np.ptp(units[rows][side]) for side in samples.sides):
        return samples
    return replace(samples, units=pd.factorize(units[rows])[0])
