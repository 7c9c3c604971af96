"""The ID algorithm's formula, evaluated on a table of counts."""

import math

import numpy as np

from ...basics import Floats
from ...errors import InputError, NotIdentified
from ...graph.formula import Formula
from ...phrasing import listing
from ..estimate import Linearised
from ..response import Response, average
from ..route import Route
from ..sample import Group, Sample, Setting

_MOST_CELLS = 4_096
_NUDGE = 1e-4


class ByFormula(Response):
    """The outcome may be any number: each row counts partly at its least and partly at its greatest value."""

    def __init__(self, route: Route, sample: Sample, formula: Formula) -> None:
        super().__init__(route, sample)
        self._formula = formula
        columns = {column.name: column.values for column in (*sample.treatments, *sample.through)}
        self._levels = {name: np.unique(values) for name, values in columns.items()}
        shape = [2 if name == route.outcome else len(self._levels[name]) for name in formula.variables]
        if math.prod(shape) > _MOST_CELLS:
            raise InputError(f"{listing(columns)} have too many combinations of values. Group some of the values.")
        places = {name: np.searchsorted(self._levels[name], values) for name, values in columns.items()}
        outcome = sample.outcome.values
        self._ends = np.array([outcome.min(), outcome.max()])
        height = (outcome - outcome.min()) / np.ptp(outcome)
        self._parts = np.array([1 - height, height]) * sample.weights
        self._cells = np.array(
            [np.ravel_multi_index([places.get(name, end) for name in formula.variables], shape) for end in (0, 1)]
        )
        counts = np.bincount(self._cells.ravel(), self._parts.ravel(), math.prod(shape)).astype(float)
        self._means = self._evaluated(counts.reshape(shape))
        # A row's influence is the change in the answer for one more row like it.
        self._slopes = np.zeros((len(counts), *self._means.shape))
        for cell in np.flatnonzero(counts):
            nudged = counts.copy()
            nudged[cell] += _NUDGE
            self._slopes[cell] = (self._evaluated(nudged.reshape(shape)) - self._means) / _NUDGE

    def _evaluated(self, counts: Floats) -> Floats:
        return self._formula.evaluate(counts) @ self._ends

    def _overall(self, setting: Setting) -> Linearised:
        place = []
        for name in self.route.treatments:
            if np.ndim(setting.get(name, ())):
                raise NotIdentified("This graph gives the effect of setting the treatment, but not of shifting it.")
            if setting[name] not in self._levels[name]:
                raise InputError(f"No usable row has that value of “{name}”, and the formula cannot interpolate.")
            place.append(int(np.searchsorted(self._levels[name], setting[name])))
        value = float(self._means[*place])
        if math.isnan(value):
            raise InputError(
                f"The formula needs combinations of {listing([*self.route.treatments, *self.route.through])} "
                "that no row has. More rows, or fewer levels, would help."
            )
        return Linearised(value, (np.moveaxis(self._slopes, 0, -1)[*place][self._cells] * self._parts).sum(axis=0))

    def mean(self, setting: Setting, group: Group) -> Linearised:
        if group.received is None:
            return self._overall(setting)
        if [len(self._levels[name]) for name in self.route.treatments] != [2]:
            raise NotIdentified("This graph gives the effect for everyone, but not among the treated or the untreated.")
        sample = self.sample
        if group.received == setting:
            return super().mean(setting, group)
        # Those who had this setting would be as they are, so the rest of the overall mean is the others'.
        had = sample.received(setting)
        overall, own = self._overall(setting), sample.outcome.values * had
        shares = sample.shares(Group())
        value = float((overall.value - shares @ own) / (shares @ ~had))
        known = average(own + value * ~had, shares)
        return Linearised(value, (overall - known).influence / (shares @ ~had))

    @property
    def assumptions(self) -> tuple[str, ...]:
        return ("There are no hidden common causes beyond those in the graph.",)

    @property
    def description(self) -> tuple[str, ...]:
        return (f"The ID algorithm's formula, with each probability read from the data: {self._formula.text}",)
