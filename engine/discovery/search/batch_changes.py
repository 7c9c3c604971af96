"""What each batch changed, read off the graph that was found."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ...basics import Floats, Integers
from ...stats.invariance import change_p_value
from ...stats.rows import take
from ...table.column import Column, level_name
from .. import tuning
from .batches import Interventions
from .local_score import Scored, members
from .orders import Arrow, State
from .scores import Scores

_MOST_TESTED_ROWS = 4_000
_MOST_NAMED = 3


@dataclass(frozen=True)
class BatchChange:
    #: None where the batches differ and no usual one stands out to compare them with.
    batch: str | None
    variable: str
    #: "set" if the variable no longer follows its causes there. "changed" if it still does, or has none.
    how: Literal["set", "changed"]
    #: Whether the user said so.
    told: bool = False


def batch_arrows(scores: Scores, state: State) -> list[Arrow]:
    """From the batch to the variables that some batch set. They are no parents in the score, but edges all the same."""
    if (own := scores.interventions) is None:
        return []
    changed = (child for child, parents in enumerate(state.parents) if scores.is_set(child, parents))
    return [(own.place, child) for child in changed if own.reaches(child)]


def batch_changes(columns: Sequence[Column], scores: Scores, state: State) -> tuple[BatchChange, ...] | None:
    if (own := scores.interventions) is None:
        return None
    found = {
        change
        for child, family in enumerate(state.families)
        for change in _changes(columns, scores, own, child, family)
    }
    return tuple(sorted(found, key=lambda change: (change.batch is None, change.batch or "", change.variable)))


def _changes(
    columns: Sequence[Column], scores: Scores, own: Interventions, child: int, family: Scored
) -> Iterator[BatchChange]:
    name, labels = columns[child].name, [level_name(level) for level in own.batch.levels]
    causes, told, is_set = family.parents & ~(1 << own.place), own.told(child), own.setting(child, family.parents)
    plain = [batch for batch, targets in own.batch.targets.items() if name not in targets]
    usual, moved = [batch for batch in range(len(labels)) if not (is_set | told)[batch]], list[int]()
    if causes != family.parents:
        rows = ~np.isnan(family.logs) & np.isin(own.codes, usual)
        noise = np.full(scores.rows, np.nan)
        if rows.any():
            noise[rows] = scores.conditional_on(child, causes, rows).noise
        odd = _odd_batches([columns[place] for place in (child, *members(causes))], own.codes, noise, usual, plain)
        if odd is None or not (odd or told.any()):
            yield BatchChange(None, name, "changed")
        moved = odd or []
    # Of a variable without causes, only a majority or the user can say which batches are the usual ones.
    is_clear = causes or plain or len(usual) > max(is_set.sum() - told.sum(), 1)
    for batch in [*np.flatnonzero(is_set | told).tolist(), *moved]:
        how: Literal["set", "changed"] = "set" if is_set[batch] and (causes or told[batch]) else "changed"
        yield BatchChange(labels[batch] if is_clear or told[batch] else None, name, how, bool(told[batch]))


def _odd_batches(
    family: Sequence[Column], codes: Integers, noise: Floats, batches: list[int], plain: list[int]
) -> list[int] | None:
    """The few batches without which the mechanism is the same in all the rest, or None if there are no such few."""
    effect, *causes = take(family, slice(_MOST_TESTED_ROWS))
    known, odd = ~np.isnan(noise), list[int]()

    def oddness(batch: int) -> float:
        """What a normal distribution of its own gains for this batch's noise."""
        parts = noise[known & (codes == batch)], noise[known & (codes != batch) & ~np.isin(codes, odd)]
        return -sum(len(part) * np.log(part.var() + 1e-9) for part in parts if len(part))

    while len(rest := [batch for batch in batches if batch not in odd]) > 1:
        samples = np.where(np.isin(codes, rest), codes, np.nan)[:_MOST_TESTED_ROWS]
        if np.isnan(samples).all() or change_p_value(effect, causes, samples) > tuning.CHECK_LEVEL:
            return odd
        suspects = [batch for batch in rest if batch not in plain]
        if not suspects or len(odd) == _MOST_NAMED or (not plain and len(rest) - 1 <= len(odd) + 1):
            return None
        odd.append(max(suspects, key=oddness))
    return odd
