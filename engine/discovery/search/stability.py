"""How often each edge comes back when the search is repeated on resampled rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ...basics import DEFAULT_SEED, Floats, Progress, no_progress
from ...errors import InputError
from ...graph.knowledge import Knowledge
from ...stats.parallel import parallel_map
from ...stats.threads import one_thread
from ...table.table import Data
from .. import tuning
from .batch_changes import batch_arrows
from .budget import Budget
from .hidden import MixedGraph, with_hidden_causes
from .local_score import Scored, members
from .orders import Arrow, OrderSearch, State
from .orientation import Rules
from .problem import SearchProblem, pose
from .pruning import without_fragile_edges
from .scores import Scores
from .stages import best_state

MOST_RESAMPLES = 1_000
#: Its share of the progress.
_FIRST_SEARCH = 0.2


@dataclass(frozen=True, eq=False)
class Stability:
    names: tuple[str, ...]
    #: The share of resamples with the edge, by the places of its cause and its effect in `names`.
    shares: Floats
    resamples: int
    #: Each resample is a random half of these.
    rows_used: int

    def share(self, cause: str, effect: str) -> float:
        """Zero for a column that was not searched."""
        if cause not in self.names or effect not in self.names:
            return 0.0
        return float(self.shares[self.names.index(cause), self.names.index(effect)])

    def linked(self, first: str, second: str) -> float:
        return self.share(first, second) + self.share(second, first)


@one_thread()
def stability(
    data: Data,
    knowledge: Knowledge | None = None,
    columns: Sequence[str] | None = None,
    density: float = 0.0,
    resamples: int = 30,
    seed: int = DEFAULT_SEED,
    progress: Progress = no_progress,
) -> Stability:
    """Search again from the best graph, on random halves of the rows, or of the units if the table has them.

    A half counts twice, which varies as much as drawing with replacement. Each model is fitted once, on all rows, and
    judged by the log-likelihood of the half (Kishino, Miyata and Hasegawa 1990).

    Args:
        data: The table.
        knowledge, columns, density: As for `discover`.
        resamples: From 1 to 1,000.
        seed: Picks the halves.
        progress: Called with the share that is done. It may raise, to cancel.

    Returns:
        The share of the resamples in which each edge was found.
    """
    if not 1 <= resamples <= MOST_RESAMPLES:
        raise InputError(f"The number of resamples runs from 1 to {MOST_RESAMPLES:,}, so it cannot be {resamples!r}.")
    problem = pose(data, knowledge, columns, density, seed)
    scores, search, state = best_state(problem, lambda done: progress(done * _FIRST_SEARCH))
    drawn = with_hidden_causes(scores, search, state, problem.density)
    # The models are shared, and the budget and the caller's progress are not.
    first = replace(
        search,
        local_score=scores.local_score,
        budget=Budget(problem.names, problem.rows),
        rules=_keeping(search.rules, state, drawn),
    )
    again = partial(_resampled_edges, problem, scores, first, drawn.state)
    names, counts = sorted(problem.names), np.zeros((len(problem.names),) * 2)
    for edges in parallel_map(again, range(resamples), lambda done: progress(1 - (1 - done) * (1 - _FIRST_SEARCH))):
        for edge in edges:
            counts[tuple(names.index(problem.names[end]) for end in edge)] += 1
    return Stability(tuple(names), counts / resamples, resamples, problem.rows)


def _keeping(rules: Rules, best: State, drawn: MixedGraph) -> Rules:
    """The hidden causes hold in every resample: no edge may take the place of one."""
    allowed, parents, roots = list(rules.allowed), drawn.state.parents, drawn.state.roots
    for pair in drawn.hidden:
        for other, child in (pair, pair[::-1]):
            if drawn.state.joins(*pair):
                allowed[child] &= parents[child] | ~best.parents[child]
            else:
                allowed[child] &= ~(1 << other)
                if best.has_edge(other, child):
                    allowed[child] &= parents[child] | roots & ~best.parents[child]
    return replace(rules, allowed=allowed)


@one_thread()
def _resampled_edges(
    problem: SearchProblem, scores: Scores, first: OrderSearch, start: State, resample: int
) -> set[Arrow]:
    random, count = np.random.default_rng([problem.seed, resample]), len(start.order)
    units = np.arange(scores.rows) if scores.units is None else np.unique(scores.units, return_inverse=True)[1]
    counts = (2.0 * ((random.permutation(units.max() + 1) + random.integers(2)) % 2))[units]
    # So that a direction which is a coin toss falls both ways.
    nudges = random.normal(0, tuning.NUDGE, (count, count))

    def local_score(child: int, parents: int) -> Scored:
        return scores.local_score(child, parents).resampled(counts, nudges[child, list(members(parents))].sum())

    budget = Budget(problem.names)
    search = replace(first, local_score=budget.charging(local_score), budget=budget)
    share = tuning.TURNING_SHARE * first.budget.length
    state = search.polished(search.settled(start.order, start.parents, budget.allowance(share)), share)
    state = without_fragile_edges(scores, search, state, problem.density)
    return {*state.edges(), *batch_arrows(scores, state)}
