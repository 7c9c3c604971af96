"""The ID algorithm's formula, evaluated on a table of counts."""

import math

import numpy as np

from ...basics import Progress, no_progress
from ...errors import InputError, NotIdentified
from ...phrasing import listing
from ..counts import Counts
from ..estimate import Linearised
from ..response import Response
from ..sample import Group, Sample, Setting
from ..sampling import Plan


class ByFormula(Response):
    label = "By the ID formula"
    premises = ("There are no hidden common causes beyond those in the graph.",)

    def __init__(self, plan: Plan, sample: Sample, progress: Progress = no_progress) -> None:
        super().__init__(plan, sample.with_outcomes())
        formula = plan.route.formula
        assert formula is not None
        self._text, self._counts = formula.text, Counts(sample, formula.variables)
        self._means = self._counts.derivatives(lambda table: self._counts.evaluate(formula, table) @ self._counts.ends)

    def _overall(self, setting: Setting) -> Linearised:
        place = []
        for name in self.route.treatments:
            if np.ndim(setting.get(name, ())):
                raise NotIdentified("This graph gives the effect of setting the treatment, but not of shifting it.")
            place.append(self._counts.place(name, float(setting[name])))
        mean = self._counts.linearised(self._means[*place])
        if math.isnan(mean.value):
            raise InputError(
                f"The formula needs combinations of {listing([*self.route.treatments, *self.route.through])} "
                "that no row has. More rows, or fewer levels, would help."
            )
        return mean

    def mean(self, setting: Setting, group: Group) -> Linearised:
        if group.received is None:
            return self._overall(setting)
        if [len(self._counts.levels[name]) for name in self.route.treatments] != [2]:
            raise NotIdentified("This graph gives the effect for everyone, but not among the treated or the untreated.")
        sample = self.sample
        if group.received == setting:
            return sample.average(sample.outcome.values, sample.shares(group))
        # Those who had this setting would be as they are, so the rest of the overall mean is the others'.
        had = sample.received(setting)
        overall, own = self._overall(setting), sample.outcome.values * had
        shares = sample.shares(Group())
        value = float((overall.value - shares @ own) / (shares @ ~had))
        known = sample.average(own + value * ~had, shares)
        return Linearised(value, (overall - known).influence / (shares @ ~had))

    @property
    def description(self) -> tuple[str, ...]:
        return (f"The ID algorithm's formula, with each probability read from the data: {self._text}",)
