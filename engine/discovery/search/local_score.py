"""All that the search knows of the data: how well some parents explain a variable.

Sets of variables are the bits of an integer.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...basics import Floats, Integers
from ...stats.units import unit_sums
from .. import tuning


def members(bits: int) -> Iterator[int]:
    while bits:
        yield (bits & -bits).bit_length() - 1
        bits &= bits - 1


def as_bits(places: Iterable[int]) -> int:
    return sum(1 << int(place) for place in set(places))


def fewest_rows(parents: int) -> int:
    return max(tuning.FEWEST_ROWS, tuning.ROWS_PER_PARENT * parents)


@dataclass(frozen=True, eq=False)
class Scored:
    """A family, which is a variable with its parents, and its score: the log-likelihood less the cost."""

    parents: int
    #: Each row's log-likelihood; NaN where the variable or a parent has a gap.
    logs: Floats
    cost: float
    score: float
    #: The table has gaps, so two scores may rest on different rows.
    partial: bool = False
    units: Integers | None = None
    #: What the fit took. See `budget.work_of`.
    work: float = 0.0
    #: How often each row counts, in a resample.
    counts: Floats | None = None

    def resampled(self, counts: Floats, nudge: float) -> "Scored":
        """The same fit, judged on resampled rows and with a nudge to its cost."""
        gain = float(np.nansum(self.logs * (counts - 1)))
        return replace(self, cost=self.cost + nudge, score=self.score + gain - nudge, counts=counts)


#: From a variable and its parents. Asked again, it must return the same object.
LocalScore = Callable[[int, int], Scored]


def advantage(new: Sequence[Scored], old: Sequence[Scored]) -> float:
    """How much better `new` explains the same variables, on the rows that both can be judged on."""
    if not new[0].partial:
        return sum(family.score for family in new) - sum(family.score for family in old)
    return lead(new, old)[0] + sum(family.cost for family in old) - sum(family.cost for family in new)


def is_within_margin(new: Sequence[Scored], old: Sequence[Scored], margin: tuple[float, float]) -> bool:
    """Whether the advantage of `new` falls short of a margin in log evidence, or of one in its own standard errors."""
    least, errors = margin
    return advantage(new, old) < max(least, errors * lead(new, old)[1])


def lead(new: Sequence[Scored], old: Sequence[Scored]) -> tuple[float, float]:
    """The gain in log-likelihood on the rows that both have, and its standard error (Vuong 1989)."""
    gains = np.zeros(len(new[0].logs))
    for ours, theirs in zip(new, old, strict=True):
        if ours is not theirs:
            gains += ours.logs - theirs.logs
    known = ~np.isnan(gains)
    gains, counts, units = gains[known], new[0].counts, new[0].units
    if not len(gains):
        return 0.0, np.inf
    spread = gains - gains.sum() / len(gains)
    error = np.linalg.norm(spread if units is None else unit_sums(spread, units[known]))
    return float(gains.sum() if counts is None else gains @ counts[known]), float(error)
