"""Checks that repeat the whole estimate: on a treatment that cannot matter, and on halves of the rows."""

from dataclasses import dataclass, replace

import numpy as np

from ...basics import Progress, no_progress
from ...estimation.contrast import Manipulation
from ...estimation.effect import summarise
from ...estimation.estimate import Estimate
from ...estimation.response import Response
from ...estimation.sample import Sample
from ...estimation.sampling import checked
from ...stats.rows import take


@dataclass(frozen=True)
class Reruns:
    #: With the treatment dealt out at random. None where that would show nothing, as with an instrument.
    placebo: Estimate | None
    halves: tuple[Estimate, Estimate]

    @property
    def halves_agree(self) -> bool:
        first, second = self.halves
        return bool(abs(first.value - second.value) <= np.hypot(first.high - first.low, second.high - second.low) / 2)


def reruns(response: Response, change: Manipulation, progress: Progress = no_progress) -> Reruns:
    sample = response.sample

    def estimate(rows: Sample, step: int) -> Estimate:
        again = type(response)(response.plan, checked(rows.renumbered()), lambda done: progress((step + done) / 3))
        return summarise(again, change)

    first, second = (estimate(sample.subset(np.flatnonzero(sample.units % 2 == half)), half) for half in (0, 1))
    if not response.has_placebo:
        return Reruns(None, (first, second))
    dealt = take(sample.treatments, np.random.default_rng([response.plan.seed, 1]).permutation(sample.rows))
    return Reruns(estimate(replace(sample, treatments=tuple(dealt)), 2), (first, second))
