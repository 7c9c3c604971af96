"""The ID algorithm's formulas, evaluated on a table of counts."""

import math
from collections.abc import Callable, Collection

import numpy as np

from ..basics import Floats
from ..errors import InputError
from ..graph.formula import Formula
from ..phrasing import listing
from .estimate import Linearised
from .route import MOST_FORMULA_LEVELS
from .sample import Sample

_MOST_CELLS = 4_096
_NUDGE = 1e-4


class Counts:
    """The outcome may be any number: each row counts partly at its least and partly at its greatest value."""

    def __init__(self, sample: Sample, names: Collection[str]) -> None:
        self._sample = sample = sample.with_outcomes()
        outcome = sample.outcome.values
        #: The outcome's two values, by which a table of their chances becomes a mean.
        self.ends = np.array([outcome.min(), outcome.max()])
        self._names = sorted({*names, sample.outcome.name})
        columns = {one.name: one.values for one in (*sample.columns.values(), *sample.factors) if one.name in names}
        self.levels = {name: np.unique(values) for name, values in columns.items()}
        self._shape = [len(self.levels.get(name, self.ends)) for name in self._names]
        if math.prod(self._shape) > _MOST_CELLS or max(self._shape) > MOST_FORMULA_LEVELS:
            raise InputError(f"{listing(columns)} have too many combinations of values. Group some of the values.")
        places = {name: np.searchsorted(self.levels[name], values) for name, values in columns.items()}
        height = (outcome - outcome.min()) / np.ptp(outcome)
        self._parts = np.array([1 - height, height]) * sample.weights
        self._cells = np.array(
            [np.ravel_multi_index([places.get(name, end) for name in self._names], self._shape) for end in (0, 1)]
        )

    def place(self, name: str, value: float) -> int:
        if value not in self.levels[name]:
            raise InputError(f"No usable row has that value of “{name}”, and the formula cannot interpolate.")
        return int(np.searchsorted(self.levels[name], value))

    def evaluate(self, formula: Formula, counts: Floats) -> Floats:
        others = tuple(axis for axis, name in enumerate(self._names) if name not in formula.variables)
        return formula.evaluate(counts.sum(axis=others))

    def derivatives(self, function: Callable[[Floats], Floats]) -> Floats:
        """The function of the counts, and after it how it changes for one more row in each cell."""
        counts = np.bincount(self._cells.ravel(), self._parts.ravel(), math.prod(self._shape)).astype(float)
        values = function(counts.reshape(self._shape))
        slopes = np.zeros((len(counts), *values.shape))
        for cell in np.flatnonzero(counts):
            nudged = counts.copy()
            nudged[cell] += _NUDGE
            slopes[cell] = (function(nudged.reshape(self._shape)) - values) / _NUDGE
        return np.moveaxis(np.concatenate([values[None], slopes]), 0, -1)

    def linearised(self, derivatives: Floats) -> Linearised:
        """From one entry of `derivatives`."""
        return self._sample.linearised(derivatives[0], (derivatives[1:][self._cells] * self._parts).sum(axis=0))
