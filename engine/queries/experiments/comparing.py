"""Each outcome in each arm against the control."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import stdtr, stdtrit

from ...basics import DEFAULT_SEED, Progress, Value, no_progress
from ...errors import InputError
from ...estimation.contrast import Contrast
from ...estimation.duration import Duration, refuse_spells
from ...estimation.duration_signs import unsettled_duration
from ...estimation.effect import Effect, as_effect, ratio_of, summarise
from ...estimation.estimate import Estimate, Linearised
from ...estimation.events import Subject, column_name
from ...estimation.fitting import fit_response
from ...estimation.outcome import Outcome
from ...estimation.response import Difference
from ...estimation.route import Route
from ...estimation.routes.randomised import Baseline, Randomised
from ...estimation.sample import Sample
from ...estimation.sampling import Plan, draw_sample, with_other_outcome
from ...phrasing import quoted
from ...table.table import Data, Table, as_table
from .layout import randomised_unit, with_baseline_filled

_POWER = 0.8


@dataclass(frozen=True, kw_only=True)
class ArmEffect(Effect):
    """`low` and `high` are this comparison's own interval, as for any effect."""

    measure: Outcome
    #: Sentences on the rows that were used, and on the method.
    notes: tuple[str, ...]
    method: tuple[str, ...]
    #: Widened so that the intervals of all the comparisons hold together, 95 times in 100.
    corrected: Estimate
    #: Corrected in the same way.
    p_value: float
    #: The treated mean over the control mean, less 1. None unless the outcome is an amount that is never negative.
    lift: Estimate | None
    #: The size of a true effect that this study would have missed one time in five. It misses smaller ones more often.
    detectable: float
    #: The effect of taking the treatment, among those who took it because of their arm.
    compliers: Effect | None = None


def responses(
    table: Table, arm: str, outcomes: Sequence[Subject], before: Sequence[str], unit: str | None, seed: int
) -> Iterator[Randomised]:
    """One for each outcome, from a table whose baseline is filled in."""
    shared: tuple[Sample, Baseline] | None = None
    for outcome in outcomes:
        refuse_spells(outcome, "An experiment")
        column = table.column(column_name(outcome))
        route = Route("adjustment", (arm,), column.name, tuple(before))
        plan = Plan(route, Outcome.asked(column, outcome), cluster=unit, seed=seed)
        if isinstance(outcome, Duration) or table.censoring(column.name) is not None or np.isnan(column.values).any():
            yield Randomised(plan, draw_sample(table, plan))
            continue
        if shared is None:
            sample = draw_sample(table, plan, shuffled=False)
            shared = sample, Baseline(sample)
        else:
            sample = with_other_outcome(shared[0], plan.outcome, column)
        yield Randomised(plan, sample, baseline=shared[1])


def _lift(sample: Sample, effect: Effect, first: Linearised, second: Linearised) -> Estimate | None:
    measure, ratio = sample.measure, effect.risk_ratio
    if not sample.is_chance and min(effect.means[0].value, effect.means[1].low) > 0:
        in_steps = any(isinstance(level, str) for level in measure.levels)
        if not in_steps and (measure.duration or np.nanmin(sample.outcome.values) >= 0):
            ratio = ratio_of(first, second, effect.rows_used)
    return ratio and Estimate(ratio.value - 1, ratio.low - 1, ratio.high - 1, ratio.rows_used)


def _compared(response: Randomised, contrast: Contrast, comparisons: int) -> ArmEffect:
    """Šidák's (1967) correction, which holds however the comparisons are correlated."""
    worlds = contrast.worlds(response)
    first, second = (response.mean(setting, worlds.group) for setting in (worlds.first, worlds.second))
    difference = first - second
    found = response.estimate(difference, worlds.group, worlds.first, worlds.second)
    effect, freedom = as_effect(response, worlds, Difference(first, second, found)), difference.freedom
    alone, together, power = stdtrit(freedom, [0.975, (1 + 0.95 ** (1 / comparisons)) / 2, _POWER]).tolist()
    # Standard errors on either side, which differ where events are few.
    below, above = (effect.value - effect.low) / alone, (effect.high - effect.value) / alone
    towards_zero = below if effect.value > 0 else above
    p_value = 2 * stdtr(freedom, -abs(effect.value) / towards_zero) if towards_zero else float(not effect.value)
    return ArmEffect(
        **vars(effect),
        measure=response.sample.measure,
        notes=response.sample.account,
        method=response.description,
        corrected=Estimate(
            effect.value, effect.value - together * below, effect.value + together * above, effect.rows_used
        ),
        p_value=-math.expm1(comparisons * math.log1p(-p_value)) if p_value < 1 else 1.0,
        lift=_lift(response.sample, effect, first, second),
        detectable=(together + power) * max(below, above),
    )


def _among_compliers(table: Table, plan: Plan, contrast: Contrast, took: str) -> Effect:
    """The arm is an instrument for what was taken."""
    (name,), column = plan.route.treatments, table.column(took)
    if len(column.levels) != 2:
        raise InputError(f"“{took}” must say whether each row took the treatment, with two values.")
    arm = table.column(name)
    places = [arm.encode(value) for value in (*contrast.treated, *contrast.control)]
    shares = [np.nanmean(column.values[arm.values == place]) for place in places]
    # Whichever value the treated arm has more of is what its treatment looks like.
    taken, untaken = column.levels[::-1] if shares[0] >= shares[1] else column.levels
    route = Route("instrument", (took,), plan.route.outcome, plan.route.covariates, (name,))
    response = fit_response(table.take(np.isin(arm.values, places)), replace(plan, route=route))
    return summarise(response, Contrast((taken,), (untaken,)))


def _listed(values: object) -> list:
    return list(dict.fromkeys(values)) if isinstance(values, list | tuple) else [values]


def experiment(
    data: Data,
    arm: str,
    outcomes: Subject | Sequence[Subject],
    before: Sequence[str] = (),
    treated: Value | Sequence[Value] = 1,
    control: Value = 0,
    *,
    unit: str | None = None,
    took: str | None = None,
    seed: int = DEFAULT_SEED,
    progress: Progress = no_progress,
) -> dict[Any, ArmEffect]:
    """The effect of being assigned to an arm at random, on each of several outcomes.

    Args:
        data: The table.
        arm, treated, control: The column that was randomised, and the values to compare. `treated` may be a list.
        outcomes: Columns, `Event`s or `Duration`s.
        before: Columns that were fixed before the assignment. They narrow the intervals.
        unit: The column that names what was randomised, such as a school. By default, the coarsest column whose groups
            each got one arm, or else the table's unit.
        took: A two-valued column that says who really took the treatment, for the effect among compliers.
        seed, progress: For the models of missing outcomes; called with the share done.

    Returns:
        By outcome as it was given, or by (outcome, arm) if `treated` is a list, an `Effect` with these further fields:
        `lift`, the `corrected` interval and `p_value`, the `detectable` size, and the effect among `compliers`.
    """
    table, subjects, arms, before = as_table(data), _listed(outcomes), _listed(treated), _listed(before)
    names = list(dict.fromkeys(map(column_name, subjects)))
    if not subjects or not arms:
        raise InputError("Name at least one outcome, and one arm to compare with the control.")
    events = dict.fromkeys(one.event for one in subjects if isinstance(one, Duration) and one.event not in names)
    parts = [arm, *names, *events, *before, *[took] * (took is not None)]
    if twice := dict.fromkeys(name for name in parts if parts.count(name) > 1):
        raise InputError(f"A column is the arm, an outcome, a baseline or what was taken, not two: {quoted(twice)}.")
    if not table.column(arm).levels:
        raise InputError(f"“{arm}” is continuous, and has no arms. Group them, or ask for its effect on a graph.")
    unit = unit or randomised_unit(table, arm, [*names, *events])
    filled, before = with_baseline_filled(table, sorted(name for name in before if name != unit))
    found = {}
    for place, (subject, response) in enumerate(
        zip(subjects, responses(filled, arm, subjects, before, unit, seed), strict=True)
    ):
        for value in arms:
            contrast = Contrast((value,), (control,))
            effect = _compared(response, contrast, len(subjects) * len(arms))
            plan = replace(response.plan, outcome=response.sample.measure)
            found[(subject, value) if isinstance(treated, list | tuple) else subject] = replace(
                effect,
                cautions=(*effect.cautions, *unsettled_duration(table, subject, [arm])),
                compliers=None if took is None else _among_compliers(filled, plan, contrast, took),
            )
        progress((place + 1) / len(subjects))
    return found
