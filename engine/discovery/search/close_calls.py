"""A second opinion on directions that the score leaves open."""

from dataclasses import replace

import pandas as pd

from ...errors import InputError
from ...table.roles import Roles
from ...table.table import plain_table
from .. import tuning
from ..direction.verdict import direction
from .local_score import members
from .orders import Arrow, OrderSearch, State
from .problem import SearchProblem
from .scores import Scores


def with_second_opinions(problem: SearchProblem, scores: Scores, search: OrderSearch, state: State) -> State:
    """Where an edge can turn with no other change and little loss, follow `direction`, which weighs more than fit.

    Such edges stay unsure. An exact tie is a line with normal noise, on which no method has an opinion.
    """
    for cause, effect in state.edges():
        shared = state.families[cause].parents
        if state.families[effect].parents != shared | 1 << cause:
            continue
        if any(scores.variables[end].levelled for end in (cause, effect)):
            continue
        turned = list(state.parents)
        turned[cause], turned[effect] = shared | 1 << effect, shared
        for rival in search.swaps(state, cause, effect):
            close = list(rival.parents) == turned and tuning.TOLERANCE < state.advantage(rival) < tuning.SHAPE_MARGIN[0]
            if close and _points_backward(problem, (cause, effect), shared):
                state = rival
                break
    return state


def _points_backward(problem: SearchProblem, edge: Arrow, shared: int) -> bool:
    columns = [problem.columns[place] for place in (*edge, *members(shared))]
    frame = pd.DataFrame({column.name: column.decode(column.values[: tuning.CLOSE_CALL_ROWS]) for column in columns})
    cause, effect, *given = frame.columns
    table = plain_table(frame)
    if (units := columns[0].units) is not None:
        unit = max(frame.columns) + " unit"  # sorts after every name, so it is none of them
        table = replace(table.changed({unit: units[: len(frame)]}, {unit: "ignored"}), roles=Roles(unit))
    try:
        return 1 - direction(table, cause, effect, given, seed=problem.seed).probability >= tuning.CLOSE_CALL_OPINION
    except InputError:  # too few rows for an opinion
        return False
