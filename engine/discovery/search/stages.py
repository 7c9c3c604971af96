"""The whole search: thorough on a sample of the rows, then confirmed on all of them."""

import numpy as np

from ...basics import Progress
from ...stats.rows import take
from .. import tuning
from .batches import EFFORT, has_batch
from .budget import Budget
from .by_units import make_units_causes
from .close_calls import with_second_opinions
from .hints import Hints
from .orders import OrderSearch, State
from .orientation import EvidentDirections, Rules
from .problem import SearchProblem
from .scores import Scores


def best_state(problem: SearchProblem, progress: Progress) -> tuple[Scores, OrderSearch, State]:
    effort = EFFORT if has_batch(problem.columns) else 1
    budget, rules = Budget(problem.names, problem.rows, progress, effort), Rules.of(problem.knowledge, problem.names)
    make_units_causes(problem, rules)

    def search_on(rows: int) -> tuple[Scores, OrderSearch]:
        scores = Scores(take(problem.columns, slice(rows)), problem.density, problem.seed)
        return scores, OrderSearch(
            budget.charging(scores.local_score), Hints(scores), rules, EvidentDirections(scores), budget
        )

    fewest = min(np.sum(~np.isnan(column.values[: tuning.FIRST_ROWS])) for column in problem.columns)
    first, *later = _sample_sizes(problem.rows) if fewest >= tuning.FEWEST_ROWS else [problem.rows]
    scores, search = search_on(first)
    state, usual = search.greedy(), budget.allowance(tuning.TURNING_SHARE + tuning.MENDING_SHARE)
    state = search.improved(state)
    # What the first rows left unfinished, more rows would leave so too, at a higher cost.
    if later and not search.decided and budget.spent > usual:
        budget.length -= tuning.DENSE_CUT
    for rows in later:
        decided = search.plain_edges(state, budget.allowance(tuning.DOUBTING_SHARE))
        scores, search = search_on(rows)
        search.decided = decided
        state = search.settled(state.order, state.parents, budget.allowance(tuning.TURNING_SHARE * budget.length**2))
        state = search.polished(state, tuning.TURNING_SHARE * (budget.length - 1))
    return scores, search, with_second_opinions(problem, scores, search, state)


def _sample_sizes(rows: int) -> list[int]:
    if rows < 2 * tuning.FIRST_ROWS:
        return [rows]
    steps = int(np.ceil(np.log(rows / tuning.FIRST_ROWS) / np.log(tuning.MOST_GROWTH)))
    return np.geomspace(tuning.FIRST_ROWS, rows, steps + 1).round().astype(int).tolist()
