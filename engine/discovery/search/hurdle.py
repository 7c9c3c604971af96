"""A numeric variable whose rows pile up at one end, as at zero or at a ceiling (Cragg 1971).

A mean and a spread cannot say which rows land on the pile, while a density without parents has no trouble with it.
Such a variable would therefore pass for a cause.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...basics import Mask
from .conditional import Conditional
from .levelled import levelled_conditional
from .local_score import fewest_rows
from .numeric import numeric_conditional, numeric_marginal
from .variables import Pile, Variable


class Hurdle:
    """A logit for whether a row is on the pile, and the numeric model for the other rows."""

    def __init__(self, pile: Pile) -> None:
        self._on, self._rest = pile
        self._on_cost = levelled_conditional(self._on, [], self._on.present, 0).cost
        self._alone = numeric_marginal(self._rest, self._rest.present)

    def conditional(self, parents: Sequence[Variable], rows: Mask | slice) -> Conditional:
        off = np.zeros_like(self._rest.present)
        off[rows] = self._rest.present[rows]
        whether = levelled_conditional(self._on, parents, rows, self._on_cost if parents else 0)
        size, own = self._size(parents, off), off[rows]
        logs, residuals = whether.logs.copy(), np.zeros((len(size.residuals), len(own)))
        logs[own] += size.logs
        residuals[:, own] = size.residuals
        # Rows on the pile have no noise of their own, so each draws one from the others'.
        noise = (size if own.any() else self._alone).noise_at(self._on.draws[rows])
        noise[own] = size.noise
        return Conditional(
            logs, whether.cost + size.cost, np.vstack([residuals, whether.residuals]), noise, size.solution
        )

    def _size(self, parents: Sequence[Variable], off: Mask) -> Conditional:
        alone, own = self._alone, off[self._rest.present]
        if off.sum() < fewest_rows(len(parents)):
            return replace(alone, logs=alone.logs[own], residuals=alone.residuals[:, own], noise=alone.noise[own])
        if parents:
            return numeric_conditional(self._rest, parents, off, (alone.logs[own], alone.cost))
        return numeric_marginal(self._rest, off)
