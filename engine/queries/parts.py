"""What mediation and paths share: the total effect, and the parts of it that regressions give."""

import math
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

import numpy as np

from ..basics import NORMAL_95
from ..errors import NotIdentified
from ..estimation.contrast import Contrast
from ..estimation.effect import Effect, as_effect, with_other_reading
from ..estimation.estimate import Estimate, Linearised
from ..estimation.fitting import Source
from ..estimation.multipliers import Draws, Multipliers, interval
from ..estimation.response import Response
from ..graph.dag import Graph
from ..table.table import Table


class Total:
    """The total effect, exactly as `effect` gives it. Where it is not identified, the two fields are None."""

    def __init__(self, response: Response, contrast: Contrast) -> None:
        self.response, self.contrast, self.worlds = response, contrast, contrast.worlds(response)
        self.effect: Effect | None = None
        self.difference: Linearised | None = None
        try:
            compared = response.compare(self.worlds.first, self.worlds.second, self.worlds.group)
        except NotIdentified:
            self.cautions = (*self.worlds.cautions, *response.sample.cautions)
        else:
            self.effect = with_other_reading(as_effect(response, self.worlds, compared), response, contrast)
            self.difference = compared.first - compared.second
            self.cautions, found = self.effect.cautions, self.effect.on_best_graph
            # With few events the total's interval is wider than its rows suggest, and so must its parts' be.
            reach, margin = max(found.high - found.value, found.value - found.low), self.difference.margin
            if found.is_bounded and reach > margin * (1 + 1e-6):
                allowance = math.hypot(self.difference.allowance, math.sqrt(reach**2 - margin**2) / NORMAL_95)
                self.difference = replace(self.difference, allowance=allowance)

    @cached_property
    def multipliers(self) -> Multipliers:
        return Multipliers(self.response.sample.unit_count, self.response.plan.seed)

    def reconciling(self, part: Linearised, whole: Linearised) -> tuple[Linearised, Linearised]:
        """What to add to a part of `whole`, and to the rest, so that the two add up to the total.

        The surer of the two gives way less, so a part that is known to be small stays small.
        """
        errors = np.array([part.error, (whole - part).error])
        assert self.difference is not None
        variances = (errors / errors.max()) ** 2 if errors.any() else np.ones(2)
        first, second = ((self.difference - whole) * share for share in variances / variances.sum())
        return first, second

    def basis(self, rows: int, assumptions: Iterable[str], cautions: Iterable[str]) -> Estimate:
        """What every part rests on: all that the total does, and this."""
        unsupported = self.effect.unsupported if self.effect else 0.0
        return Estimate(np.nan, np.nan, np.nan, rows, tuple(assumptions), (*self.cautions, *cautions), unsupported)


def unmeasured_nodes(source: Source, graph: Graph) -> frozenset[str]:
    if isinstance(source, Table):
        return frozenset(graph.nodes).difference(source.kinds)
    source.graph.require(graph.nodes)
    return frozenset()


def summary(draws: Draws, basis: Estimate) -> Estimate | None:
    if not np.isfinite(draws).all():
        return None
    low, high = interval(draws)
    return replace(basis, value=float(draws[0]), low=low, high=high)
