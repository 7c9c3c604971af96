"""What every route gives: the mean outcome of any group under any setting of the treatments."""

import math
from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, ClassVar, NamedTuple

import numpy as np

from ..basics import Floats, Mask, Progress, no_progress
from ..errors import InputError, NotIdentified
from ..phrasing import listing, percent
from .doubting import SPANS_RIVALS, Rivals
from .estimate import POOR_OVERLAP, Estimate, Linearised
from .sample import Group, Sample, Setting
from .sampling import Plan

if TYPE_CHECKING:
    from .routes.adjusted import Adjusted


class Difference(NamedTuple):
    first: Linearised
    second: Linearised
    estimate: Estimate


class Response(ABC):
    """A route writes `mean`, `label`, `premises` and `description`, and overrides any default that it betters."""

    #: False where the graph alone settles the answer.
    has_estimate: ClassVar[bool] = True
    #: Whether the answer is learned from rows, and so holds only for values like theirs.
    learns: ClassVar[bool] = True
    #: Whether dealing the treatment out at random should give zero.
    has_placebo: ClassVar[bool] = True
    #: False if it also assumes a form for the effect, such as one slope for all.
    by_graph_alone: ClassVar[bool] = True
    is_simulated: ClassVar[bool] = False
    #: Set by `fit_response` where the graph leaves something open.
    rivals: Rivals | None = None
    #: Set there too where a number may be a code for a missing value: a phrase for it, and the fit without it.
    without_codes: "tuple[str, Response] | None" = None

    def __init__(self, plan: Plan, sample: Sample, progress: Progress = no_progress) -> None:
        self.plan, self.route, self.sample = plan, plan.route, sample

    @abstractmethod
    def mean(self, setting: Setting, group: Group) -> Linearised: ...

    @property
    @abstractmethod
    def label(self) -> str:
        """Its name beside other estimates."""

    @property
    @abstractmethod
    def premises(self) -> tuple[str, ...]:
        """What this route assumes."""

    @property
    @abstractmethod
    def description(self) -> tuple[str, ...]: ...

    @property
    def cautions(self) -> tuple[str, ...]:
        return ()

    @property
    def adjustment(self) -> "Adjusted | None":
        """The outcome model and the weights that subgroups, balance and sensitivity need."""
        return None

    def adjusted(self, what: str) -> "Adjusted":
        if self.adjustment is None:
            raise NotIdentified(
                f"{what} need a set of variables to adjust for, and this estimate takes another route "
                f"({self.route.method})."
            )
        return self.adjustment

    def cumulative(self, setting: Setting, group: Group, edges: Floats) -> Floats | None:
        """The chance of an outcome at or below each edge, on the routes that give whole distributions."""
        return None

    def unsupported(self, setting: Setting) -> Mask:
        """The rows that have next to no counterpart under this setting."""
        return np.zeros(self.sample.rows, bool)

    def common(self, setting: Setting) -> Mask:
        """The rows that could well have had this setting."""
        raise InputError("Rows can be trimmed to the overlap only when the effect is found by adjustment.")

    def interval(self, found: Linearised, group: Group, *settings: Setting) -> tuple[float, float]:
        """Of the mean under one setting, or of the difference between two."""
        return found.interval()

    def estimate(self, found: Linearised, group: Group, *settings: Setting) -> Estimate:
        """One mean or the difference of two, with all that it rests on. This is the one check of overlap."""
        lacking = np.any([self.unsupported(one) for one in settings if one is not group.received], axis=0)
        unsupported = float(np.sum(self.sample.shares(group) * lacking))
        cautions = (*self.cautions, *self.sample.cautions * self.learns)
        if unsupported > POOR_OVERLAP:
            cautions += (
                f"Overlap is poor: for {percent(unsupported)} of the rows, hardly any similar row had the treatment "
                "being compared. For them the answer rests on the model alone, and the interval may be too narrow.",
            )
        low, high = self.interval(found, group, *settings)
        value = found.value
        if self.learns:
            # No mean lies beyond what the outcome can be. An interval without bounds stays so, which says more.
            least, most = self.sample.limits
            possible = (least, most) if len(settings) == 1 else (least - most, most - least)
            value, low, high = (
                one if math.isinf(one) else float(np.clip(one, *possible)) for one in (value, low, high)
            )
        own = Estimate(value, low, high, self.sample.rows_used, self.assumptions, cautions, unsupported)
        return self.over_rivals(own, group, *settings)

    def over_rivals(self, own: Estimate, group: Group, *settings: Setting) -> Estimate:
        return self.rivals.widened(own, group, *settings) if self.rivals else own

    def compare(self, first: Setting, second: Setting, group: Group) -> Difference:
        means = self.mean(first, group), self.mean(second, group)
        return Difference(*means, self.estimate(means[0] - means[1], group, first, second))

    @property
    def assumptions(self) -> tuple[str, ...]:
        if self.rivals and not self.rivals.rivalry.asserted:
            return (*self.premises, *self.sample.assumptions, SPANS_RIVALS)
        given = "The graph is taken as given: the interval does not allow for a wrong graph."
        return (*self.premises, *(*self.sample.assumptions, given) * self.learns)

    @property
    def reads_rows(self) -> bool:
        """Whether this answer or a rival's is learned from the sample's rows."""
        return self.learns or bool(self.plan.rivalry and self.plan.rivalry.rivals and not self.plan.rivalry.asserted)

    @property
    def treatment_names(self) -> str:
        return listing(self.route.treatments)
