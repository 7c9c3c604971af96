"""How often each edge comes back when the search is repeated on resampled rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ...basics import DEFAULT_SEED, Floats, Progress, no_progress
from ...errors import InputError
from ...graph.dag import Edge
from ...graph.knowledge import Knowledge
from ...stats.parallel import parallel_map
from ...stats.rows import take
from ...stats.threads import one_thread
from ...table.table import Data
from .problem import SearchProblem, pose
from .pruning import pruned
from .stages import best_state

MOST_RESAMPLES = 1_000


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


def stability(
    data: Data,
    knowledge: Knowledge | None = None,
    columns: Sequence[str] | None = None,
    density: float = 0.0,
    resamples: int = 30,
    seed: int = DEFAULT_SEED,
    progress: Progress = no_progress,
) -> Stability:
    """Repeat `discover` on random halves of the rows, or of the units if the table has them.

    Halves are as variable as drawing with replacement, whose repeated rows would invent edges.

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
    names = sorted(problem.names)
    counts = np.zeros((len(names), len(names)))
    for edges in parallel_map(partial(_resampled_edges, problem), range(resamples), progress):
        for cause, effect in edges:
            counts[names.index(cause), names.index(effect)] += 1
    return Stability(tuple(names), counts / resamples, resamples, problem.rows)


@one_thread()
def _resampled_edges(problem: SearchProblem, resample: int) -> list[Edge]:
    random = np.random.default_rng([problem.seed, resample])
    rows = random.permutation(problem.rows)[: (problem.rows + 1) // 2]
    if (units := problem.columns[0].units) is not None:
        distinct = random.permutation(np.unique(units))
        rows = np.flatnonzero(np.isin(units, distinct[: (len(distinct) + 1) // 2]))
    half = take(problem.columns, rows)
    # Columns are shuffled too, so that a direction which is a coin toss falls both ways.
    columns = [half[place] for place in random.permutation(len(half)) if not np.isnan(half[place].values).all()]
    resampled = replace(problem, columns=columns)
    if not columns:
        return []
    edges = pruned(resampled, *best_state(resampled, no_progress))[0].edges()
    return [(resampled.names[cause], resampled.names[effect]) for cause, effect in edges]
