"""The effect of changing each row's own value of a treatment."""

from ...basics import DEFAULT_SEED, Progress, no_progress
from ...estimation.contrast import Shift
from ...estimation.route import Approach
from ...graph.dag import Graph
from ...model.model import Model
from ...table.table import Data
from .average import Effect, respond, summarise


def shift_effect(
    data: Data | Model,
    graph: Graph,
    treatment: str,
    outcome: str,
    by: float | None = None,
    times: float = 1.0,
    *,
    approach: Approach | None = None,
    seed: int = DEFAULT_SEED,
    progress: Progress = no_progress,
) -> Effect:
    """The change in the mean outcome if each row's treatment were multiplied by `times` and raised `by` so much.

    With neither given, it is raised by 1.
    """
    shift = Shift(float(times == 1) if by is None else by, times)
    return summarise(respond(data, graph, ([treatment], outcome), shift, approach, seed, progress), shift)
