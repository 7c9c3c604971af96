"""What every route gives: the mean outcome of any group under any setting of the treatments."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..basics import Floats
from ..phrasing import listing
from .estimate import Estimate, Linearised
from .route import Route
from .sample import Group, Sample, Setting


class Comparison(NamedTuple):
    first: Linearised
    second: Linearised
    difference: Estimate


@dataclass(eq=False)
class Response:
    """This base class is the route of a treatment with no path to the outcome: no setting changes anything."""

    route: Route
    sample: Sample

    @property
    def treatment_names(self) -> str:
        return listing(self.route.treatments)

    @property
    def is_simulated(self) -> bool:
        return self.route.method == "simulation"

    def mean(self, setting: Setting, group: Group) -> Linearised:
        return average(self.sample.outcome.values, self.sample.shares(group))

    def compare(self, first: Setting, second: Setting, group: Group) -> Comparison:
        means = self.mean(first, group), self.mean(second, group)
        return Comparison(*means, (means[0] - means[1]).estimate(self.sample.clusters))

    def cumulative(self, setting: Setting, group: Group, edges: Floats) -> Floats | None:
        """The chance of an outcome at or below each edge, on the routes that give whole distributions."""
        return None

    @property
    def assumptions(self) -> tuple[str, ...]:
        return (
            f"The graph is right that no chain of arrows leads from {self.treatment_names} to {self.route.outcome}.",
        )

    @property
    def cautions(self) -> tuple[str, ...]:
        return ()

    @property
    def description(self) -> tuple[str, ...]:
        return ("The effect is zero by the graph alone. Nothing was estimated.",)


def average(values: Floats, shares: Floats, correction: Floats | float = 0.0) -> Linearised:
    """The mean of `values` by `shares`, plus the sum of each row's `correction`."""
    mean = float(shares @ values)
    return Linearised(mean + float(np.sum(correction)), shares * (values - mean) + correction)
