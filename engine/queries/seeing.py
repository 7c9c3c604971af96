"""The distribution of a column among the rows that meet some conditions. This is seeing, not doing."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from ..basics import NORMAL_95, Floats, Integers, Mask
from ..errors import InputError
from ..estimation.chances import wilson
from ..stats.bins import Bins
from ..stats.units import standard_error, unit_sums, units_of
from ..table.column import level_name
from ..table.conditions import Condition, rows_meeting
from ..table.table import Data, as_table

_BINS = 30


@dataclass(frozen=True, eq=False)
class Seen:
    column: str
    given: tuple[Condition, ...]
    #: The levels, or the centres of equal bins.
    places: tuple[str, ...] | Floats
    #: The share of rows at each place, by weight if there is one: among those that meet the conditions, and among all.
    shares: Floats
    overall_shares: Floats
    #: The level whose share `value` is, or None if it is a mean. `low` and `high` are its 95% interval.
    level: str | None
    value: float
    low: float
    high: float
    overall: float
    rows_used: int
    rows: int


def seeing(data: Data, column: str, given: Sequence[Condition] = ()) -> Seen:
    """Describe a column among the rows that meet some conditions.

    Args:
        data: The table.
        column: The column to describe.
        given: The conditions, all of which must hold.

    Returns:
        Its distribution, and its mean or one level's share with a 95% interval, beside those of all rows.
    """
    table = as_table(data)
    seen = table.column(column)
    weights, units = table.weights(), units_of(table)
    weights = np.ones(len(seen.values)) if weights is None else weights
    present = ~np.isnan(seen.values + weights)
    met = present & rows_meeting(table, given)
    everyone, chosen = seen.values[present], seen.values[met]
    if len(chosen) < 2:
        where = f" where {' and '.join(map(str, given))}" if given else ""
        raise InputError(f"Fewer than two rows have a value of “{column}”{where}. Widen the conditions.")
    bins = Bins(0, 1, len(seen.levels)) if seen.levels else Bins.over(everyone, _BINS)
    places = tuple(map(level_name, seen.levels)) or bins.centres
    parts, overall_parts = weights[met] / weights[met].sum(), weights[present] / weights[present].sum()
    shares, overall_shares = bins.counts(chosen, parts), bins.counts(everyone, overall_parts)
    # The rows of a single unit describe that unit.
    units = None if units is None or np.ptp(units[met]) == 0 else units[met]
    if seen.levels:
        # For two levels, "yes"; otherwise the level that the conditions move most.
        place = (
            len(shares) - 1
            if seen.kind == "binary"
            else int(np.argmax(np.abs(shares - overall_shares) + 1e-9 * shares))
        )
        level, value, overall = level_name(seen.levels[place]), min(shares[place], 1), overall_shares[place]
        low, high = np.clip(wilson(value, _effective_rows(chosen == place, parts, units)), 0, 1)
    else:
        level, value, overall = None, parts @ chosen, overall_parts @ everyone
        error, freedom = standard_error(parts * (chosen - value), units)
        low, high = value - stdtrit(freedom, 0.975) * error, value + stdtrit(freedom, 0.975) * error
    figures = float(value), float(low), float(high), float(overall)
    return Seen(seen.name, tuple(given), places, shares, overall_shares, level, *figures, len(chosen), len(everyone))


def _effective_rows(cases: Mask, parts: Floats, units: Integers | None) -> float:
    """As many independent rows of equal weight as would tell this share equally well (Korn and Graubard 1998)."""
    if units is None and np.ptp(parts) == 0:
        return len(cases)
    if cases.all() or not cases.any():
        return float(1 / np.sum((parts if units is None else unit_sums(parts, units)) ** 2))
    share = parts @ cases
    error, freedom = standard_error(parts * (cases - share), units)
    return float(
        np.clip(share * (1 - share) * (NORMAL_95 / (stdtrit(freedom, 0.975) * max(error, 1e-12))) ** 2, 1, len(cases))
    )
