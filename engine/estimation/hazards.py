"""A censored time as one number per row, whose mean is right if either of two hazard models is.

This is the doubly robust transformation of Rubin and van der Laan (2007). Every route can then average it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import ROUND_DOWN, Context
from functools import cached_property
from itertools import accumulate

import numpy as np

from ..basics import Floats, Integers, Mask
from ..errors import InputError
from ..phrasing import cell, counted, listing, percent
from ..stats.ranks import evenly_ranked
from ..stats.regression.cox import LARGEST_SCORE, Cox, risks
from ..stats.regression.cross_fitting import LEAST_FOR_CURVES, MOST_TRAINING_ROWS, search_terms
from ..stats.regression.penalised import SEPARATION_RIDGE, Penalty, fit_penalised
from ..stats.regression.terms import Design, Inputs, Term, product
from ..table.column import Column
from .duration import Duration, grows_with_follow_up
from .sample import FEW_CASES, Sample, Setting

_MOST_PERIODS = 100
#: No row stands for more than twenty.
_LEAST_CHANCE_FOLLOWED = 0.05
#: At the default horizon, censoring alone would leave this share of each arm, and this many rows or half the arm.
_STILL_FOLLOWED, _LEAST_AT_RISK = 0.2, 10
_LEAST_ENDINGS = 10
_MOST_PRODUCTS = 40
_MUCH_UNSEEN = 0.1


def arms_of(treatments: Sequence[Column]) -> Integers:
    """Each row's combination of levels. An amount makes no arms."""
    arms = np.zeros(len(treatments[0].values), int)
    for column in treatments:
        arms = arms * len(column.levels) + column.values.astype(int) if column.levels else arms
    return arms


def _reach(times: Floats, ended: Floats) -> float:
    """How long an arm was well followed, by the reverse Kaplan-Meier curve. A row that had the event is not lost."""
    order = np.lexsort([-ended, times])
    followed = np.cumprod(1 - (1 - ended[order]) / np.arange(len(times), 0, -1))
    thin = followed < max(_STILL_FOLLOWED, min(_LEAST_AT_RISK / len(times), 0.5))
    return float(times[order][thin][0]) if thin.any() else np.inf


def usual_horizon(times: Floats, ended: Floats, arms: Integers) -> float:
    """As far as every arm was well followed, and a tenth of some arm lasted."""
    members = [arms == arm for arm in np.unique(arms)]
    lasted = max(np.quantile(times[own], 0.9, method="lower") for own in members)
    reach = min(lasted, *(_reach(times[own], ended[own]) for own in members))
    if not (reach := reach or np.median(times) or times.max()):
        raise InputError("Every time is zero, so no row was followed.")
    return _rounded_down(float(reach))


def _rounded_down(time: float) -> float:
    return float(Context(prec=2, rounding=ROUND_DOWN).create_decimal(str(time)))


class _Hazard:
    """Proportional hazards, with a baseline for each arm. Without covariates, it is Kaplan and Meier's estimate."""

    def __init__(self, inputs: Inputs, sample: Sample, spans: Integers, ended: Mask, periods: int) -> None:
        self._inputs, self._sample, self._periods = inputs, sample, periods
        first = arms_of(sample.treatments) * periods
        strata = int(np.prod([len(column.levels) or 1 for column in sample.treatments]))
        cox = Cox(first, first + spans, ended, strata * periods)
        self._terms: list[Term] = []
        self._slopes: Floats = np.zeros(0)
        weights = sample.weights / sample.weights.mean()
        if ended.sum() >= _LEAST_ENDINGS:
            self._learn(cox, weights)
        exposure, rows = cox.exposure(weights * self._risks({})), cox.exposure(weights)
        self._baseline = -np.log1p(-np.minimum(cox.endings(weights) / rows, 1 - 1e-12)) * rows / exposure

    def _learn(self, cox: Cox, weights: Floats) -> None:
        """Lines, and their shrunken differences between arms; then any curve that their residuals show."""
        rows = np.arange(min(len(weights), MOST_TRAINING_ROWS))
        cox, weights = replace(cox, first=cox.first[rows], end=cox.end[rows], ended=cox.ended[rows]), weights[rows]
        design, names = Design(self._inputs.values, rows), [column.name for column in self._sample.treatments]
        arms = [column.name for column in self._sample.treatments if column.levels]
        lines = [term for name in self._inputs.columns if name not in arms for term in self._inputs.lines(name)]
        if not lines:
            return
        others = [term for term in lines if term[0].column not in names]
        products = [product(term, *own) for name in names for own in self._inputs.lines(name) for term in others]
        products = products if len(products) <= _MOST_PRODUCTS else []

        def fit(found: list[Term]) -> Floats:
            groups = [group for group in (lines, products, found) if group]
            self._terms = [term for group in groups for term in group]
            features = design(self._terms)
            penalty = Penalty.smoothing([np.ones(len(group)) for group in groups], SEPARATION_RIDGE)
            self._slopes = fit_penalised(cox, features, penalty, weights, steps=12, tolerance=0.1).coefficients
            # A date of entry fixes the time of censoring, so its slope has no bound, and clipping would tie the rows.
            self._slopes *= LARGEST_SCORE / max(np.quantile(np.abs(self._slopes @ features), 0.95), LARGEST_SCORE)
            return risks(self._slopes @ features)

        own = fit([])
        if cox.ended.sum() >= LEAST_FOR_CURVES:
            residuals = cox.ended - own * cox.accrued(cox.endings(weights) / cox.exposure(weights * own))
            terms = search_terms(self._inputs, residuals, names)
            if found := [one for one in terms if one not in self._terms and any(f.column not in arms for f in one)]:
                fit(found)

    def _risks(self, setting: Setting) -> Floats:
        design = Design(self._inputs.changed(setting), np.arange(self._sample.rows))
        score = sum((slope * design([term])[0] for slope, term in zip(self._slopes, self._terms, strict=True)), 0.0)
        return risks(score + np.zeros(self._sample.rows))

    def lasting(self, setting: Setting) -> Iterator[Floats]:
        """Period by period, each row's chance of getting through it."""
        rows, own = self._sample.rows, self._risks(setting)
        set_to = [
            replace(c, values=np.broadcast_to(setting.get(c.name, c.values), rows)) for c in self._sample.treatments
        ]
        arms = arms_of(set_to)
        for baseline in self._baseline.reshape(-1, self._periods).T:
            yield np.exp(-baseline[arms] * own)


class Survival:
    """The hazards of the event and of censoring up to a horizon, in a sample whose every row has its `follow_up`."""

    def __init__(self, sample: Sample, horizon: float, further: Sequence[Column] = ()) -> None:
        self._sample, self.horizon = sample, horizon
        self._times, ended = sample.follow_up[0].values, sample.follow_up[1].values == 1
        self.ended = ended & (self._times <= horizon)
        seen = np.append(self._times[self._times < horizon], horizon)
        #: Where each period ends. The first holds only the earliest time.
        self.ends = np.unique(seen)
        if len(self.ends) > _MOST_PERIODS:
            self.ends = np.unique([*evenly_ranked(np.sort(seen), _MOST_PERIODS // 2), *np.linspace(0, horizon, 26)])
        periods = len(self.ends)
        # A row that is censored within a period counts as at risk in it if it saw more than half: the actuarial rule.
        middles = np.append(self.ends[0], (self.ends[1:] + self.ends[:-1]) / 2)
        self._spans = np.where(
            self.ended, np.searchsorted(self.ends, self._times) + 1, np.searchsorted(middles, self._times, "right")
        )
        self.censored = ~self.ended & (self._spans < periods)
        inputs = Inputs([*sample.inputs.columns.values(), *further])
        self.event = _Hazard(inputs, sample, self._spans, self.ended, periods)
        # Its periods are the boundaries before those of the event, so a row that ends in a period had passed its start.
        self._censoring = _Hazard(
            inputs, sample, np.minimum(self._spans + self.censored, periods), self.censored, periods
        )

    def _steps(self) -> Iterator[tuple[Floats, Floats]]:
        """After each period, by row: the stand-in for having lasted, and the weight of an event in it."""
        lasted, followed = np.ones((2, self._sample.rows))
        for period, (through, stays) in enumerate(
            zip(self.event.lasting({}), self._censoring.lasting({}), strict=True)
        ):
            followed = followed * stays
            weights = (self._spans > period) / np.maximum(followed, _LEAST_CHANCE_FOLLOWED)
            events = weights * (self.ended & (self._spans == period + 1))
            lasted = lasted * through + weights * (1 - through) - events
            yield lasted, events

    def lasted(self) -> Iterator[Floats]:
        return (lasted for lasted, _ in self._steps())

    @cached_property
    def unseen(self) -> Floats:
        """By period, the share of the rows whose like are hardly ever followed so long."""
        followed = accumulate(self._censoring.lasting({}), np.multiply)
        return np.array([np.mean(chances < _LEAST_CHANCE_FOLLOWED) for chances in followed])

    def stand_ins(self) -> tuple[Floats, Floats]:
        """For the time up to the horizon, and for the event by then."""
        periods, times = self._spans[self.ended] - 1, self._times[self.ended]
        counts = np.bincount(periods, minlength=len(self.ends))
        typical = np.bincount(periods, times, len(self.ends)) / np.maximum(counts, 1)
        before: Floats = np.ones(self._sample.rows)
        total = self.horizon * before
        for time, (lasted, events) in zip(typical, self._steps(), strict=True):
            total += events * (self._times - time) - (before - lasted) * (self.horizon - time)
            before = lasted
        return total, 1 - before


def _check_follow_up(sample: Sample, duration: Duration, horizon: float) -> Iterator[str]:
    """Refuses a horizon that an arm never reached, and yields cautions."""
    times, ended = (column.values for column in sample.follow_up[:2])
    events = int(np.sum(ended * (times <= horizon)))
    if not events:
        raise InputError(f"No row has the event ({duration.event}) by {cell(horizon)}. Choose a later horizon.")
    if events < FEW_CASES and duration.measure == "time":
        yield f"The event is seen in only {counted(events, 'row')} up to the horizon: expect rough figures."
    totals = [c.name for c in sample.covariates if c.kind != "nominal" and grows_with_follow_up(c.values, times, ended)]
    if totals and duration.start is None:
        yield (
            f"Adjusted for, yet growing in step with {duration.column}: {listing(totals)}. A column that was filled in "
            "after the start biases the answer."
        )
    arms = arms_of(sample.treatments) * (duration.start is None)
    for arm in np.unique(arms):
        own, row = arms == arm, int(np.argmax(arms == arm))
        named = [f"{c.name} = {cell(c.levels[int(c.values[row])])}" for c in sample.treatments if c.levels]
        whose = f" with {listing(named)}" * bool(named and duration.start is None)
        last, left = times[own].max(), int(np.sum(times[own] >= horizon))
        if last < horizon and not ended[own & (times == last)].all():
            raise InputError(
                f"No row{whose} was followed beyond {duration.column} {cell(float(last))}, so the data cannot tell "
                f"what happens by {cell(horizon)}. Choose an earlier horizon."
            )
        if left < _LEAST_AT_RISK and horizon > _reach(times[own], ended[own]):
            yield f"Still followed at the horizon: only {counted(left, 'row')}{whose}. An earlier one is safer."


def _with_horizon(sample: Sample, duration: Duration, horizon: float) -> Sample:
    duration = replace(duration, horizon=horizon)
    warnings = (*sample.warnings, *_check_follow_up(sample.with_outcomes(), duration, horizon))
    return replace(sample, measure=replace(sample.measure, duration=duration), warnings=warnings)


def with_duration_scored(sample: Sample, duration: Duration, on_the_way: Sequence[Column]) -> Sample:
    """With the horizon settled and, unless the rows are spells, a stand-in for each outcome."""
    known = np.flatnonzero(sample.observed)
    seen = sample.subset(known)
    times, ended = (column.values for column in seen.follow_up[:2])
    arms = arms_of(seen.treatments) * (duration.start is None)
    horizon = float(duration.horizon or usual_horizon(times, ended, arms))
    settled = _with_horizon(sample, duration, horizon)
    if duration.start is not None:
        return settled
    further = [replace(column, values=column.values[known]) for column in on_the_way]
    # A running total would give the time of censoring away.
    further = [column for column in further if not grows_with_follow_up(column.values, times, ended)]
    survival = Survival(seen, horizon, further)
    if duration.horizon is None and survival.unseen[-1] > _MUCH_UNSEEN:
        # Some kinds of row, such as those that entered late, are followed less long than their arm.
        earlier = _rounded_down(survival.ends[survival.unseen <= _MUCH_UNSEEN / 2].max(initial=0))
        if earlier > times[ended == 1].min():
            settled, survival = _with_horizon(sample, duration, earlier), Survival(seen, earlier, further)
    sample, warnings, (time, chance) = settled, settled.warnings, survival.stand_ins()
    values = sample.outcome.values.copy()
    # Rounding gives back exact zeros and ones where nothing is censored.
    values[known] = time if duration.measure == "time" else np.round(chance, 9)
    if survival.unseen[-1] > _MUCH_UNSEEN:
        warnings += (
            f"For {percent(survival.unseen[-1])} of the rows, hardly any similar row was followed to the horizon. "
            "Their later course rests on the model alone, and an earlier horizon is safer.",
        )
    treatments, alike = listing(c.name for c in sample.treatments), listing([*seen.columns, *(c.name for c in further)])
    return replace(
        sample,
        outcome=replace(sample.outcome, values=values),
        warnings=warnings,
        notes=(
            *sample.notes,
            f"Up to the horizon, {int(survival.ended.sum()):,} had the event, and {int(survival.censored.sum()):,} "
            "were censored: last seen without it.",
        ),
        assumptions=(
            *sample.assumptions,
            f"{treatments} was settled when each row's clock started. Had it begun later, only rows that lasted could "
            "have got it, and it would look better than it is.",
            f"Censored rows went on like those that stayed under observation and match them in {alike}.",
        ),
    )
