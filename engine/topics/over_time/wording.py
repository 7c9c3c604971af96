"""What the two questions about series share."""

import numpy as np

from ...estimation.outcome import Outcome
from ...queries.series.response import long_timeline
from ...table.column import Column, all_whole
from ..common.firmness import GraphWording
from ..common.outcome_scale import OutcomeScale
from ..common.study import Study


def usual_change(study: Study) -> float:
    """A round amount by which the treatment typically moves from one step to the next."""
    column = study.table.column(study.focus[0])
    amounts = column.amounts(column.values)
    moves = np.abs(amounts - long_timeline(study.table).lagged(amounts, 1))
    size = float(f"{np.median(moves[moves > 0]):.1g}") if np.any(moves > 0) else 1.0
    return max(size, 1.0) if all_whole(amounts) else size


def wording(doing: str, outcome: Column) -> GraphWording:
    return OutcomeScale(Outcome.asked(outcome, outcome.name)).wording(doing)
