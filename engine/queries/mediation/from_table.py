"""The means of a mediation, estimated from rows."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np

from ...basics import Floats, Progress
from ...errors import InputError
from ...estimation.counts import Counts
from ...estimation.estimate import Linearised
from ...estimation.multipliers import Multipliers
from ...estimation.nested import NestedRegression, Stage
from ...estimation.sample import Sample
from ...estimation.sampling import widened
from ...estimation.stage_forms import Parts, Searches, numeric_parts
from ...graph.mediation_conditions import MediationDesign
from ...phrasing import percent
from ...table.column import spelled
from ...table.table import Table
from ..parts import Total
from .result import Means, MediatorLevels

#: The share of an arm whose mediators the other arm never has, past which an answer says so.
_UNMATCHED = 0.2


@dataclass(frozen=True, eq=False)
class _Asked:
    sample: Sample
    multipliers: Multipliers
    design: MediationDesign
    #: Encoded: control and treated, and then held and moved.
    arms: list[float]
    levels: list[dict[str, float]]


def table_means(
    table: Table, total: Total, design: MediationDesign, levels: MediatorLevels, progress: Progress
) -> Means:
    treatment, route = design.treatment, design.route
    by_regression = route.reaches_outcome and route.reaches_mediators
    names = {treatment, *design.mediators}
    if route.reaches_outcome:
        names |= route.covariates | route.later_confounders
    if not by_regression:
        names.update(*(formula.variables for formula in design.formulas(design.covariates) if formula))
    sample = widened(total.response.sample, table, {treatment, *design.mediators}, names - {design.outcome})
    arms = [sample.columns[treatment].encode(value) for value in (*total.contrast.control, *total.contrast.treated)]
    encoded = [{name: sample.columns[name].encode(value) for name, value in level.items()} for level in levels]
    asked = _Asked(sample, total.multipliers, design, arms, encoded)
    progress(0.1)

    means = Means(sample.rows_used, notes=sample.account, cautions=_mediator_cautions(asked))
    if route.reaches_outcome:
        _regress(means, asked, progress)
    if not by_regression:
        # Too many values for a table of counts, or a level that no row has.
        with suppress(InputError):
            _apply_formulas(means, asked)
    if design.natural and not means.crossed:
        means.cautions.append(
            "Some effects that the graph identifies are missing here. They need a general formula, which is computed "
            "only when its columns have a few values each. Group the values of those columns to get them."
        )
    return means


def _regress(means: Means, asked: _Asked, progress: Progress) -> None:
    design, arms = asked.design, asked.arms
    treatment, route = design.treatment, design.route
    mediators, covariates = tuple(sorted(design.mediators)), tuple(sorted(route.covariates))
    later = tuple(sorted(route.later_confounders))
    stages = [Stage((treatment, *mediators, *later, *covariates))]
    if later or route.front_door:
        # Average over the confounders as they would be, apart from the mediators' own values.
        stages.append(Stage((*([] if route.front_door else [treatment]), *mediators, *covariates), mixed=mediators))
    depth, baseline = len(stages), Stage((treatment, *covariates))
    values = {treatment: arms} | {name: [level[name] for level in asked.levels] for name in mediators}
    parts = Parts(treatment, mediators + later, values)
    regression = NestedRegression(asked.sample, [*stages, baseline], parts, asked.multipliers)
    progress(0.6)

    def mean(arm: float, held: dict[str, float], *rest: dict[str, float]) -> Linearised:
        setting = held if route.front_door else {treatment: arm, **held}
        return regression.mean([*[setting] * depth, *rest])

    means.controlled = [[mean(arm, held) for held in asked.levels] for arm in arms]
    if route.reaches_mediators:
        means.crossed = [[mean(arm, {}, {treatment: other}) for other in arms] for arm in arms]
    means.method = (
        f"The outcome's model is {regression.description}, which allows for interaction between treatment and "
        "mediators. Its predictions are regressed in turn on what comes before the mediators. Curves and products "
        "enter where the data support them. Intervals come from 2,000 replicates of a multiplier bootstrap."
    )
    progress(0.8)
    if design.natural and means.crossed:
        means.bias_slope = _mediator_shift(asked, baseline, parts.searches) * regression.residual_spread


def _mediator_shift(asked: _Asked, baseline: Stage, searches: Searches) -> Linearised:
    """How far the treatment moves the mediator, in standard deviations of its noise.

    Of several mediators, it is the combination that moves furthest, which is where a hidden cause does most harm.
    """
    sample, arms, name = asked.sample, asked.arms, asked.design.treatment

    def shift(values: Floats) -> Linearised:
        centred = values - values.mean()
        regression = NestedRegression(
            sample, [baseline], Parts(name, (), {name: arms}, searches), asked.multipliers, centred
        )
        control, treated = (regression.mean([{name: arm}]) for arm in arms)
        return (treated - control) * (1 / max(regression.residual_spread, 1e-9 * values.std()))

    parts = np.array([part for one in sorted(asked.design.mediators) for part in numeric_parts(sample.columns[one])])
    if len(parts) == 1:
        return shift(parts[0])
    treatment = sample.columns[name]
    towards = 1.0 * (treatment.values == arms[1]) if treatment.levels else treatment.values
    covariates = [
        part for one in baseline.inputs[1:] if one in sample.columns for part in numeric_parts(sample.columns[one])
    ]
    design = sample.absorber.within(np.array([*parts, *covariates])).T
    design = design / np.maximum(design.std(axis=0), 1e-300)
    # Regressing the treatment on the mediators gives that combination (Fisher's discriminant).
    found = shift(design[:, : len(parts)] @ np.linalg.lstsq(design, towards)[0][: len(parts)])
    return found * np.sign(found.value)


def _apply_formulas(means: Means, asked: _Asked) -> None:
    """Pearl's mediation formula, with each of its two parts from the ID algorithm."""
    design = asked.design
    first, second = design.formulas(design.covariates)
    if second is None:
        return
    counts = Counts(asked.sample, {*second.variables, *(first.variables if first else ())})
    arms = [counts.place(design.treatment, arm) for arm in asked.arms]
    held = [[counts.place(name, level[name]) for name in sorted(level)] for level in asked.levels]

    def all_means(table: Floats) -> Floats:
        joint = counts.evaluate(second, table)
        weighted = joint @ counts.ends
        found = [[[weighted[arm, *place].sum() for place in held] for arm in arms]]
        if first is not None:
            spread = counts.evaluate(first, table)
            with np.errstate(invalid="ignore"):
                response = weighted / joint.sum(axis=-1)
            found.append([[np.where(spread[s] == 0, 0, response[t] * spread[s]).sum() for s in arms] for t in arms])
        return np.array(found)

    controlled, *crossed = (
        [list(map(counts.linearised, pair)) for pair in kind] for kind in counts.derivatives(all_means)
    )
    if not means.controlled:
        means.controlled = controlled
        means.method = "The ID algorithm's formulas were applied to the table of counts."
    means.crossed = crossed[0] if crossed else []


def _mediator_cautions(asked: _Asked) -> list[str]:
    cautions, treatment = [], asked.sample.columns[asked.design.treatment]
    groups = [treatment.values == arm for arm in asked.arms]
    for name in asked.levels[0]:
        column = asked.sample.columns[name]
        low, high, shown = column.values.min(), column.values.max(), partial(spelled, origin=column.origin)
        cautions += [
            f"“{name}” runs from {shown(low)} to {shown(high)} in the data, so its effect at {shown(level[name])} is "
            "extrapolated."
            for level in asked.levels
            if not column.levels and not low <= level[name] <= high
        ]
        if treatment.levels and all(group.any() for group in groups):
            arms = [column.values[group] for group in groups]
            beyond = max(
                np.mean(~np.isin(one, other) if column.levels else (one < other.min()) | (one > other.max()))
                for one, other in (arms, arms[::-1])
            )
            if beyond > _UNMATCHED:
                cautions.append(
                    f"{percent(float(beyond))} of one group have values of “{name}” that the other group never has. "
                    "The split into direct and indirect effects extrapolates there, and rests on the model's form."
                )
    return cautions
