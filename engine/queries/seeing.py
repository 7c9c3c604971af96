"""The distribution of a column among the rows that meet some conditions. This is seeing, not doing."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from ..basics import Floats
from ..errors import InputError
from ..stats.bins import Bins
from ..table.column import level_name
from ..table.conditions import Condition, rows_meeting
from ..table.table import Data, as_table

_BINS, _Z = 30, 1.96


@dataclass(frozen=True, eq=False)
class Seen:
    column: str
    given: tuple[Condition, ...]
    #: The levels, or the centres of equal bins.
    places: tuple[str, ...] | Floats
    #: The share of rows at each place: among those that meet the conditions, and among all.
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
    present = ~np.isnan(seen.values)
    everyone, chosen = seen.values[present], seen.values[present & rows_meeting(table, given)]
    if len(chosen) < 2:
        where = f" where {' and '.join(map(str, given))}" if given else ""
        raise InputError(f"Fewer than two rows have a value of “{column}”{where}. Widen the conditions.")
    bins = Bins(0, 1, len(seen.levels)) if seen.levels else Bins.over(everyone, _BINS)
    places = tuple(map(level_name, seen.levels)) or bins.centres
    shares, overall_shares = bins.counts(chosen) / len(chosen), bins.counts(everyone) / len(everyone)
    if seen.levels:
        # For two levels, "yes"; otherwise the level that the conditions move most.
        place = -1 if seen.kind == "binary" else int(np.argmax(np.abs(shares - overall_shares) + 1e-9 * shares))
        level, value, overall = level_name(seen.levels[place]), shares[place], overall_shares[place]
        low, high = _wilson(value, len(chosen))
    else:
        level, value, overall = None, chosen.mean(), everyone.mean()
        margin = stdtrit(len(chosen) - 1, 0.975) * chosen.std(ddof=1) / np.sqrt(len(chosen))
        low, high = value - margin, value + margin
    figures = float(value), float(low), float(high), float(overall)
    return Seen(seen.name, tuple(given), places, shares, overall_shares, level, *figures, len(chosen), len(everyone))


def _wilson(share: float, rows: int) -> tuple[float, float]:
    centre = (share * rows + _Z**2 / 2) / (rows + _Z**2)
    margin = _Z * np.sqrt(rows * share * (1 - share) + _Z**2 / 4) / (rows + _Z**2)
    return max(centre - margin, 0), min(centre + margin, 1)
