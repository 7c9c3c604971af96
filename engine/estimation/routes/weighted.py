"""What the routes share that weigh each arm's own outcomes."""

import math
from abc import abstractmethod

import numpy as np

from ...basics import NORMAL_95, Floats
from ..chances import score_interval
from ..estimate import Linearised
from ..response import Response
from ..sample import FEW_CASES, Group, Setting


class Weighted(Response):
    @abstractmethod
    def outcome_weights(self, setting: Setting, group: Group) -> Floats:
        """Each row's weight in the mean under this setting, and 0 where its outcome is missing."""

    def interval(self, found: Linearised, group: Group, *settings: Setting) -> tuple[float, float]:
        sample, inside = self.sample, True if group.within is None else group.within
        if not (sample.is_chance and sample.has_arms and all(settings)):
            return found.interval()
        arms = [sample.received(setting) & sample.observed & inside for setting in settings]
        if min(np.count_nonzero(arm & side) for arm in arms for side in (sample.cases, ~sample.cases)) >= FEW_CASES:
            return found.interval()
        means = [self.mean(setting, group) for setting in settings]
        rows = [1 / float(np.sum(self.outcome_weights(setting, group) ** 2)) for setting in settings]
        errors = [
            mean.margin / NORMAL_95 if sample.clustered else math.hypot(mean.error, mean.allowance) for mean in means
        ]
        return score_interval(means, rows, errors)
