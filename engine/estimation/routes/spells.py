"""A treatment that can start during follow-up: Cox's model on start-stop rows, averaged over those who entered."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from ...basics import Floats, Mask, Progress, no_progress
from ...errors import InputError
from ...graph.rivals import Rival
from ...phrasing import counted, listing
from ...stats.ranks import evenly_ranked
from ...stats.regression.cox import Cox, risks
from ...stats.regression.penalised import SEPARATION_RIDGE, Penalty, fit_penalised
from ...stats.regression.terms import Design, involves
from ...table.table import Table
from ..doubting import SPANS_RIVALS, spanning
from ..duration import Duration
from ..duration_signs import endings
from ..estimate import Estimate, Linearised, RivalEstimate
from ..response import Response
from ..sample import Group, Sample, Setting
from ..sampling import Plan, draw_sample

_MOST_STEPS = 200
_SURE = 3.0


class FromSpells(Response):
    label = "From start-stop rows"
    has_placebo = False
    by_graph_alone = False

    def __init__(self, plan: Plan, sample: Sample, progress: Progress = no_progress) -> None:
        super().__init__(plan, sample.with_outcomes().renumbered())
        sample, duration = self.sample, sample.measure.duration
        if sample.factors:
            raise InputError(f"With start-stop rows, {listing(sample.absorbed)} has too many categories to adjust for.")
        #: By set of covariates, the fits of the graph's rivals.
        self.others: dict[tuple[str, ...], FromSpells] = {}
        assert duration and duration.horizon
        self._measure, self._horizon = duration.measure, duration.horizon
        stop, ended, start = (column.values for column in sample.follow_up)
        self._times = np.unique(stop[ended == 1])
        end = np.searchsorted(self._times, stop, "right")
        # A row that ends as it starts was at risk for that instant.
        first = np.minimum(np.searchsorted(self._times, start, "right"), end - ended.astype(int))
        self._cox = cox = Cox(first, end, ended == 1, len(self._times))
        self._terms = sample.inputs.linear_terms()[1:]
        self._weights = weights = sample.weights / sample.weights.mean()
        features = self._features({})
        fit = fit_penalised(
            cox, features, Penalty.ridge(np.full(len(features), SEPARATION_RIDGE)), weights, tolerance=1e-6
        )
        self._slopes, self._risks = fit.coefficients, risks(fit.coefficients @ features)
        self._exposure = cox.exposure(weights * self._risks)
        self._hazards = cox.endings(weights) / self._exposure
        self._means = cox.risk_set_means(features, weights * self._risks)
        scores = features * self._residuals(np.ones(cox.periods)) - np.array([*map(self._residuals, self._means)])
        self._slope_influence = fit.inverse @ scores
        self._entering = self._first_rows(start, stop, ended)
        #: The ends of the steps in which the curve is traced, as counts of event times.
        self._steps = evenly_ranked(np.flatnonzero(self._times <= self._horizon) + 1.0, _MOST_STEPS).astype(int)
        self._is_proportional = self._has_steady_ratio(features)

    def _features(self, setting: Setting) -> Floats:
        return Design(self.sample.inputs.changed(setting), np.arange(self.sample.rows))(self._terms)

    def _residuals(self, by_period: Floats) -> Floats:
        """Each row's events less those expected, each counted by its period's number."""
        cox = self._cox
        own = cox.ended * by_period[cox.end - 1]
        return self._weights * (own - self._risks * cox.accrued(by_period * self._hazards))

    def _first_rows(self, start: Floats, stop: Floats, ended: Floats) -> Mask:
        if not self.sample.clustered:
            return (start == start.min()) | ~np.isin(start, stop[ended == 0])
        earliest = np.full(self.sample.unit_count, np.inf)
        np.minimum.at(earliest, self.sample.units, start)
        return start == earliest[self.sample.units]

    def _has_steady_ratio(self, features: Floats) -> bool:
        """Whether the treatment's Schoenfeld residuals show no trend in the order of the events."""
        periods = self._cox.end[self._cox.ended] - 1
        own = [involves(term, self.route.treatments) for term in self._terms]
        trends = (features[:, self._cox.ended] - self._means[:, periods])[own] * (periods - periods.mean())
        return bool((np.abs(trends.sum(axis=1)) <= _SURE * np.linalg.norm(trends, axis=1)).all())

    def _summed(self, setting: Setting, group: Group, counts: Floats) -> Linearised:
        """The sum of the chances of lasting through each step, each counted so much."""
        if group.received is not None or any(map(np.ndim, setting.values())):
            raise InputError("In start-stop rows, a unit has no one treatment. Compare two values, among all rows.")
        sample, features = self.sample, self._features(setting)
        shares = sample.shares(Group(self._entering & (True if group.within is None else group.within)))
        own, cumulative = risks(self._slopes @ features), np.cumsum(self._hazards)
        values, by_score, by_hazard = np.zeros(sample.rows), np.zeros(sample.rows), np.zeros(self._cox.periods)
        for step, count in zip(self._steps[counts != 0] - 1, counts[counts != 0], strict=True):
            lasting = count * np.exp(-cumulative[step] * own)
            values += lasting
            by_score -= lasting * own * cumulative[step]
            by_hazard[: step + 1] -= shares @ (lasting * own)
        gradient = features @ (shares * by_score) - self._means @ (by_hazard * self._hazards)
        errors = self._residuals(by_hazard / self._exposure) + gradient @ self._slope_influence
        return sample.average(values, shares) + sample.linearised(0, errors)

    def lasting(self, setting: Setting, group: Group, most: int) -> Iterator[tuple[float, tuple[float, float]]]:
        """At each of some times, the chance of lasting and its margin."""
        for step in evenly_ranked(1.0 * self._steps, most).astype(int):
            point = self._summed(setting, group, 1.0 * (self._steps == step))
            yield float(self._times[step - 1]), (point.value, point.margin)

    def mean(self, setting: Setting, group: Group) -> Linearised:
        if self._measure == "chance":
            lasted = self._summed(setting, group, 1.0 * (self._steps == self._steps[-1]))
            return lasted.mapped(lambda chance: 1 - chance, -1)
        starts = np.append(0, self._steps[:-1])
        falls = np.add.reduceat(self._times[: self._steps[-1]], starts) / (self._steps - starts)
        later = self._summed(setting, group, np.diff(falls, append=self._horizon))
        return replace(later, value=later.value + falls[0])

    def over_rivals(self, own: Estimate, group: Group, *settings: Setting) -> Estimate:
        def under(rival: Rival) -> RivalEstimate:
            if rival.verdict == "no effect" and settings[1:]:
                return RivalEstimate(rival, 0.0, 0.0, 0.0)
            if rival.verdict != "adjust":
                return RivalEstimate(rival, own.value, -math.inf, math.inf)
            first, *second = (self.others.get(rival.covariates, self).mean(setting, group) for setting in settings)
            found = first - second[0] if second else first
            return RivalEstimate(rival, found.value, *found.interval())

        rivalry = self.plan.rivalry
        return spanning(own, [*map(under, rivalry.rivals)], rivalry) if rivalry else own

    @property
    def assumptions(self) -> tuple[str, ...]:
        return (*self.premises, *self.sample.assumptions, SPANS_RIVALS) if self.plan.rivalry else super().assumptions

    def hazard_ratio(self, first: Setting, second: Setting) -> Estimate:
        change = (self._features(first) - self._features(second)).mean(axis=1)
        logged = self.sample.linearised(change @ self._slopes, change @ self._slope_influence)
        low, high = np.exp(np.minimum(logged.interval(), 700)).tolist()
        return Estimate(math.exp(logged.value), low, high, self.sample.rows_used)

    @property
    def premises(self) -> tuple[str, ...]:
        treatments, covariates = self.treatment_names, self.route.covariates
        alike = f" that match in {listing(covariates, 12)}" * bool(covariates)
        return (
            f"At any time, among rows still at risk{alike}, those who got {treatments} were otherwise like those who "
            "had not. The same goes for those who were censored.",
            f"From when it starts, {treatments} multiplies the rate of the event by one factor. The answer compares "
            "having it from the start with never having it.",
            "A unit's rows end with its first event.",
            *[f"{treatments} does not change {listing(covariates, 12)}."] * bool(covariates),
        )

    @property
    def cautions(self) -> tuple[str, ...]:
        drift = (
            f"The data show that {self.treatment_names} acts differently early and late, so this is a rough average."
        )
        return () if self._is_proportional else (drift,)

    @property
    def description(self) -> tuple[str, ...]:
        return (
            "Cox's proportional hazards model, in which a unit counts as treated only from when its treatment starts. "
            "Its survival curves are averaged over each unit's first row. It is not doubly robust: it needs the model "
            "to be right.",
        )


def _after_first_event(table: Table, duration: Duration) -> Mask:
    """The rows that follow an event of their own unit. A group whose rows overlap in time is not one unit."""
    if (units := table.units()) is None:
        return np.zeros(len(table.frame), bool)
    stop, ended, start = (column.values for column in duration.follow_up(table))
    rows = pd.DataFrame({"unit": units, "start": start, "stop": stop, "ended": ended}).sort_values(["start", "stop"])
    earlier = rows.groupby("unit")[["stop", "ended"]].shift()
    overlaps = (earlier["stop"] > rows["start"]).groupby(rows["unit"]).transform("any")
    had_it = (earlier["ended"] == 1).groupby(rows["unit"]).cummax()
    return (had_it & ~overlaps & (rows["unit"] >= 0)).sort_index().to_numpy()


def fit_spells(table: Table, plan: Plan) -> FromSpells:
    if plan.route.method != "adjustment":
        raise InputError("Start-stop rows need a graph with a path to the time, in which adjustment finds the effect.")
    duration = plan.outcome.duration
    assert duration
    later = _after_first_event(table, duration)
    table = table.take(~later)
    if later.any() and duration.endings[1:]:
        # One kind of event may only ever have come second.
        left = tuple(value for value in duration.endings if value in endings(table, duration.event))
        plan = replace(plan, outcome=replace(plan.outcome, duration=replace(duration, happened=left)))
    note = f"Only a unit's first event counts, which leaves out {counted(int(later.sum()), 'later row')}."
    sample = draw_sample(table, plan)
    response = FromSpells(plan, replace(sample, notes=(*sample.notes, *[note] * bool(later.any()))))
    sets = {rival.covariates for rival in plan.rivalry.rivals if rival.verdict == "adjust"} if plan.rivalry else set()
    for names in sets - {plan.route.covariates}:
        other = replace(
            plan, route=replace(plan.route, covariates=names), outcome=response.sample.measure, rivalry=None
        )
        response.others[names] = FromSpells(other, draw_sample(table, other))
    return response
