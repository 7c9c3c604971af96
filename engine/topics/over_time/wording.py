"""What the two questions about series share."""

import numpy as np

from ...estimation.outcome import Outcome
from ...phrasing import number
from ...table.column import Column
from ..common.firmness import GraphWording


def usual_change(column: Column) -> float:
    """A round amount of about half a standard deviation."""
    amounts = column.amounts(column.values)
    size = float(f"{np.nanstd(amounts) / 2 or 1:.1g}")
    return size if np.any(amounts % 1 > 0) else max(size, 1.0)


def wording(doing: str, outcome: Column) -> GraphWording:
    measure = Outcome.asked(outcome, outcome.name)
    scale, unit = (100, " percentage points") if measure.is_chance else (1, "")
    return GraphWording(doing, measure.text, lambda value: number(scale * value), unit)
