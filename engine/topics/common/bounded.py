"""Intervals on a chart, where some have no bounds."""

import math
from collections.abc import Sequence
from dataclasses import replace

from ...estimation.estimate import Estimate


def drawable(estimates: Sequence[Estimate]) -> list[Estimate]:
    """An interval without bounds runs past all the others. Left as it is, it would not be drawn, and look exact."""
    ends = (abs(end) for one in estimates for end in (one.value, one.low, one.high) if math.isfinite(end))
    far = 1.15 * max(ends, default=0) or 1
    return [replace(one, low=max(one.low, -far), high=min(one.high, far)) for one in estimates]
