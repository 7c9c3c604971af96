"""The two cases that the graph settles before any row is read: no effect, and no answer."""

from ...errors import NotIdentified
from ..estimate import Linearised
from ..response import Response
from ..sample import Group, Setting


class NoPath(Response):
    label = "By the graph"
    has_estimate = learns = has_placebo = False
    description = ("The effect is zero by the graph alone. Nothing was estimated.",)

    def mean(self, setting: Setting, group: Group) -> Linearised:
        sample = self.sample
        return sample.average(sample.filled_outcomes, sample.outcome_shares(group))

    @property
    def premises(self) -> tuple[str, ...]:
        chain = f"chain of arrows leads from {self.treatment_names} to {self.route.outcome}"
        if self.reads_rows:
            return (f"If a {chain} after all, nothing that was not measured affects both.",)
        return (f"The graph is right that no {chain}.",)


class Unidentified(Response):
    """It holds the sample, for questions that can answer in part without the total effect."""

    label = "Not identified"
    premises = description = ()

    def mean(self, setting: Setting, group: Group) -> Linearised:
        raise NotIdentified(self.route.obstacle)
