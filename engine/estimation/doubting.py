"""Widening an estimate to hold over a graph's rivals, and choosing the question that would narrow it most."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from ..graph.doubt import OpenQuestion
from ..graph.rivals import Rival, Rivalry
from ..stats.conditional import Conditioned, probe, usable_rows
from ..stats.confounded_slope import Slope
from ..stats.rows import take
from ..table.column import Column
from .estimate import Doubt, Estimate, Linearised, RivalEstimate
from .rival_fits import MOST_VALUES, Covariates, RivalFits, confounded_slopes
from .sample import Group, Sample, Setting

#: A question is worth asking if the rivals disagree, or make the interval this much wider.
_WORTH_ASKING = 1.25
#: A rival's regression is rough, and its covariates were picked on the same rows, so its margin is about a 99% one.
_STRETCH = 1.3
#: "No path" is clearly contradicted by an estimate past this many margins (p < 0.001) and standard deviations.
_CLEAR_MARGINS, _CLEAR_SIZE = 1.7, 0.02
_CLEAR_LEVEL, _FEWEST_TESTED_ROWS, _MOST_TESTED_ROWS = 0.001, 20, 10_000
SPANS_RIVALS = (
    "The interval spans the graphs that the data leave open. It trusts the edges that are not marked unsure, and "
    "allows for hidden causes only where the data show signs of one."
)
_TWO_SLOPES = (
    "Where a hidden cause is suspected, the limits assume that it is the only one, that it and the treatment act along "
    "straight lines, and that neither is normally distributed. The data do not contradict that."
)
_INCOMPLETE = (
    "Too many columns could have come before or after the treatment to try every order, so the interval may be too "
    "narrow. It helps to say which came first."
)

#: The quick estimate on the graph's own covariates, and each rival's. None where there is no telling.
_Quick = tuple[Linearised | None, dict[Rival, Linearised | None]]


class Rivals:
    """The rivals of one estimate, which adjusts for `covariates`, or for None if it takes another route."""

    def __init__(
        self,
        rivalry: Rivalry,
        sample: Sample,
        column: Callable[[str], Column],
        covariates: Covariates | None,
        most_values: int = MOST_VALUES,
    ) -> None:
        self.rivalry, self.sample, self._covariates = rivalry, sample, covariates
        self._all_pointed = not any(rival.turned for rival in rivalry.rivals)
        sets = [rival.covariates for rival in rivalry.rivals if rival.verdict == "adjust"]
        self._column, self._slopes = column, dict[Covariates, tuple[Slope, Slope] | None]()
        sets += [] if covariates is None else [covariates]
        self._fits = RivalFits(sample, column, list(dict.fromkeys(sets)), most_values) if sets else None
        tested = (*(one.name for one in sample.treatments), sample.measure.name, *sets[0]) if rivalry.asserted else ()
        self._tested = take([column(name) for name in tested], sample.positions[:_MOST_TESTED_ROWS])

    def quick(self, group: Group, setting: Setting, baseline: Setting | None = None) -> _Quick:
        """Of the mean under a setting, or of its difference from that under the baseline."""
        fitted = self._fits.means(setting, group) if self._fits else {}
        unchanged = self._without_effect(group, baseline)
        if baseline is not None:
            others = self._fits.means(baseline, group) if self._fits else {}
            fitted = {names: one and (other := others[names]) and one - other for names, one in fitted.items()}

        def under(rival: Rival) -> Linearised | None:
            return {"adjust": fitted.get(rival.covariates), "no effect": unchanged}.get(rival.verdict)

        own = None if self._covariates is None else fitted[self._covariates]
        return own, {rival: under(rival) for rival in self.rivalry.rivals}

    def _without_effect(self, group: Group, baseline: Setting | None) -> Linearised:
        """The group's mean as it is, or no difference from a baseline."""
        mean = self.sample.average(self.sample.filled_outcomes, self.sample.outcome_shares(group))
        return mean if baseline is None else mean * 0.0

    def widened(self, own: Estimate, group: Group, *settings: Setting) -> Estimate:
        quick, found = self.quick(group, *settings)
        if self.rivalry.asserted:
            return replace(own, contradiction=self._contradiction(found, own))
        estimates = [
            estimate
            for rival, one in found.items()
            for estimate in self._bounded(rival, group, *settings) or [self._judged(rival, one, quick, own)]
        ]
        if any(one.rival.slope for one in estimates):
            own = replace(own, assumptions=(*own.assumptions, _TWO_SLOPES))
        return spanning(own, estimates, self.rivalry)

    def _bounded(
        self, rival: Rival, group: Group, setting: Setting, baseline: Setting | None = None
    ) -> list[RivalEstimate]:
        """Under a hidden cause that no adjustment allows for: one estimate for each slope that fits, if any does."""
        sample = self.sample
        if rival.verdict != "confounded":
            return []
        if rival.covariates not in self._slopes:
            self._slopes[rival.covariates] = confounded_slopes(sample, [*map(self._column, rival.covariates)])
        if not (slopes := self._slopes[rival.covariates]):
            return []
        (treatment,), shares = sample.treatments, sample.outcome_shares(group)
        new, old = (one.get(treatment.name, treatment.values) for one in (setting, baseline or {}))
        step = float(np.sum(shares * (new - old)))
        start = self._without_effect(group, baseline)
        estimates = []
        for one, slope in zip([replace(rival, slope="lower"), replace(rival, slope="higher")], slopes, strict=True):
            value = start.value + step * slope.value
            ends = [value + _STRETCH * step * (end - slope.value) for end in (slope.low, slope.high)]
            low, high = min(ends) - start.margin, max(ends) + start.margin
            estimates.append(RivalEstimate(one, value, low, high))
        return estimates

    def _judged(self, rival: Rival, found: Linearised | None, quick: Linearised | None, own: Estimate) -> RivalEstimate:
        if rival.verdict == "adjust" and rival.covariates == self._covariates:
            return RivalEstimate(rival, own.value, own.low, own.high)
        if found is None:
            return RivalEstimate(rival, own.value, -math.inf, math.inf)
        # Once no edge is left to turn, a rival only guards against edges that were missed. Unless the rows show that
        # it matters, it adds its estimate but not its noise, which is far greater for adjusting less well.
        if rival.verdict == "adjust" and quick and self._all_pointed and not (rival.hidden or own.poor_overlap):
            shift = found - quick
            if abs(shift.value) <= shift.margin:
                value = own.value + shift.value
                return RivalEstimate(rival, value, min(own.low, value), max(own.high, value))
        margin = found.margin * (_STRETCH if rival.verdict == "adjust" else 1)
        return RivalEstimate(rival, found.value, found.value - margin, found.value + margin)

    def _contradiction(self, found: dict[Rival, Linearised | None], own: Estimate) -> RivalEstimate | None:
        ((rival, one),) = found.items()
        least = _CLEAR_SIZE * np.nanstd(self.sample.outcome.values)
        if one is None or abs(one.value - own.value) <= max(_CLEAR_MARGINS * one.margin, least):
            return None
        return RivalEstimate(rival, one.value, *one.interval()) if self._fails_graph_check else None

    @cached_property
    def _fails_graph_check(self) -> bool:
        """Whatever the quick regression misfits of the common causes looks like an effect, and not to this test."""
        count = len(self.sample.treatments)
        treatments, (outcome, *given) = self._tested[:count], self._tested[count:]
        for treatment in treatments:
            rows = np.flatnonzero(usable_rows(treatment, given) & ~np.isnan(outcome.values))
            subject, other, *causes = take([treatment, outcome, *given], rows)
            conditioned = Conditioned(subject, causes) if len(rows) >= _FEWEST_TESTED_ROWS else None
            if conditioned and conditioned.testable and conditioned.test(probe(other)).p_value < _CLEAR_LEVEL:
                return True
        return False


def spanning(own: Estimate, rivals: Sequence[RivalEstimate], rivalry: Rivalry) -> Estimate:
    every = [RivalEstimate(rivalry.own, own.value, own.low, own.high), *rivals]
    low, high = min(one.low for one in every), max(one.high for one in every)
    doubt = Doubt(every[0], tuple(rivals))
    if doubt.dissenting or high - low > _WORTH_ASKING * (own.high - own.low):
        doubt = replace(doubt, question=_best_question(every, rivalry.questions))
    cautions = own.cautions if rivalry.complete else tuple(dict.fromkeys([*own.cautions, _INCOMPLETE]))
    return replace(own, low=low, high=high, cautions=cautions, doubt=doubt)


def _best_question(estimates: Sequence[RivalEstimate], questions: Sequence[OpenQuestion]) -> OpenQuestion | None:
    """The one that leaves the least doubt, going mostly by its less helpful answer.

    The spread of the intervals counts as well as their span, so that a question which narrows the span only together
    with another is still seen to help.
    """
    far = 10 * max((abs(end) for one in estimates for end in (one.low, one.high) if math.isfinite(end)), default=0) or 1

    def doubt(left: Sequence[RivalEstimate]) -> float:
        limits = np.clip([(one.low, one.high) for one in left], -far, far)
        return float(np.ptp(limits) + limits.std(axis=0).sum())

    def remaining(question: OpenQuestion) -> float:
        sides = [[one for one in estimates if one.rival.survives(question, answer)] for answer in question.options]
        left = [doubt(side) for side in sides if side] or [math.inf]
        return 0.9 * max(left) + 0.1 * min(left) if min(left) < 0.9 * doubt(estimates) else math.inf

    best = min(questions, key=remaining, default=None)
    return best if best and math.isfinite(remaining(best)) else None
