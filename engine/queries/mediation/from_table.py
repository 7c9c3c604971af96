"""The means of a mediation, estimated from rows."""

import numpy as np

from ...basics import Floats, Progress
from ...estimation.multipliers import Draws
from ...estimation.nested import Stage
from ...estimation.stage_forms import Roles, numeric_parts
from ...graph.identification import identify
from ...graph.mediation_conditions import MediationDesign
from ...phrasing import percent
from ...table.column import Column
from ...table.table import Table
from ..potential_means import needed_columns, potential_means
from ..sample import POOR_OVERLAP, Sample, Scale, as_input
from .result import Levels, Means


def table_means(
    table: Table, design: MediationDesign, scale: Scale, levels: Levels, seed: int, progress: Progress
) -> Means:
    treatment, route = design.treatment, design.route
    total = identify(design.graph, treatment, design.outcome, design.unmeasured)
    by_regression = route.reaches_outcome and route.reaches_mediators
    names = {treatment, *design.mediators}
    if route.reaches_outcome:
        names |= route.covariates | route.later_confounders
    if not by_regression:
        names.update(*(formula.variables for formula in design.formulas(design.covariates) if formula))
    if not (by_regression and design.natural):
        names |= needed_columns(total)
    outcome = Column(design.outcome, "continuous", scale.amounts(scale.column.values))
    sample = Sample([as_input(table.column(name)) for name in sorted(names - {design.outcome})], outcome, seed)
    sample.require_variation([treatment, *sorted(design.mediators)])
    sample.pool_levels(sample.columns.keys() - {treatment, *design.mediators})
    progress(0.1)

    means = Means(
        sample.rows_used, notes=sample.notes, cautions=_overlap_cautions(sample, treatment, levels) + sample.few_cases()
    )
    if route.reaches_outcome:
        _regress(means, sample, design, levels, progress)
        means.cautions += sample.poor_overlap(treatment, route.covariates, levels.arms)
    if not by_regression:
        _apply_formulas(means, sample, design, levels)
    if design.natural and means.crossed:
        means.total = [means.crossed[arm][arm] for arm in (0, 1)]
    else:
        means.total = potential_means(sample, total, levels.arms) or []
    if (design.natural and not means.crossed) or (total.identified and not means.total):
        means.cautions.append(
            "Some effects that the graph identifies are missing here. They need a general formula, which is computed "
            "only when its columns have a few values each. Group the values of those columns to get them."
        )
    return means


def _regress(means: Means, sample: Sample, design: MediationDesign, levels: Levels, progress: Progress) -> None:
    treatment, route = design.treatment, design.route
    mediators, covariates = tuple(sorted(design.mediators)), tuple(sorted(route.covariates))
    later = tuple(sorted(route.later_confounders))
    stages = [Stage((treatment, *mediators, *later, *covariates))]
    if later or route.front_door:
        # Average over the confounders as they would be, apart from the mediators' own values.
        stages.append(Stage((*([] if route.front_door else [treatment]), *mediators, *covariates), mixed=mediators))
    depth, baseline = len(stages), Stage((treatment, *covariates))
    asked = {treatment: levels.arms} | {name: [level[name] for level in levels.mediators] for name in mediators}
    regression = sample.regression([*stages, baseline], Roles(treatment, mediators + later, asked))
    progress(0.6)

    def mean(arm: float, held: dict[str, float], *rest: dict[str, float]) -> Draws:
        setting = held if route.front_door else {treatment: arm, **held}
        return regression.mean([*[setting] * depth, *rest], sample.multipliers)

    means.controlled = [[mean(arm, held) for held in levels.mediators] for arm in levels.arms]
    if route.reaches_mediators:
        means.crossed = [[mean(arm, {}, {treatment: other}) for other in levels.arms] for arm in levels.arms]
    means.method = (
        f"The outcome's model is {regression.description}, which allows for interaction between treatment and "
        "mediators. Its predictions are regressed in turn on what comes before the mediators. Curves and products "
        "enter where the data support them. Intervals come from 2,000 replicates of a multiplier bootstrap."
    )
    progress(0.8)
    if design.natural and means.crossed:
        shift = _mediator_shift(sample, mediators, baseline, Roles(treatment, (), {treatment: levels.arms}))
        means.bias_slope = regression.residual_spread * shift


def _mediator_shift(sample: Sample, mediators: tuple[str, ...], baseline: Stage, roles: Roles) -> Draws:
    """How far the treatment moves the mediator, in standard deviations of its noise.

    Of several mediators, it is the combination that moves furthest, which is where a hidden cause does most harm.
    """

    def shift(values: Floats) -> Draws:
        regression = sample.regression([baseline], roles, values - values.mean())
        control, treated = (
            regression.mean([{roles.treatment: arm}], sample.multipliers) for arm in roles.asked[roles.treatment]
        )
        return (treated - control) / max(regression.residual_spread, 1e-9 * values.std())

    parts = np.array([part for name in mediators for part in numeric_parts(sample.columns[name])])
    if len(parts) == 1:
        return shift(parts[0])
    treatment = sample.columns[roles.treatment]
    towards = 1.0 * (treatment.values == roles.asked[roles.treatment][1]) if treatment.levels else treatment.values
    covariates = [part for name in baseline.inputs[1:] for part in numeric_parts(sample.columns[name])]
    design = np.column_stack([*parts, *covariates])
    design = (design - design.mean(axis=0)) / np.maximum(design.std(axis=0), 1e-300)
    # Regressing the treatment on the mediators gives that combination (Fisher's discriminant).
    draws = shift(design[:, : len(parts)] @ np.linalg.lstsq(design, towards)[0][: len(parts)])
    return draws * np.sign(draws[0])


def _apply_formulas(means: Means, sample: Sample, design: MediationDesign, levels: Levels) -> None:
    """Pearl's mediation formula, with each of its two parts from the ID algorithm."""
    first, second = design.formulas(design.covariates)
    mediators = sorted(design.mediators)
    if second is None or (evaluated := sample.evaluated(second)) is None:
        return
    joint, values = evaluated
    settings = [[(design.treatment, arm)] for arm in levels.arms] + [
        [(name, held[name]) for name in mediators] for held in levels.mediators
    ]
    if not all(value in values[name] for setting in settings for name, value in setting):
        return
    places = [[int(np.searchsorted(values[name], value)) for name, value in setting] for setting in settings]
    arms = [place[0] for place in places[:2]]
    weighted = joint @ values[design.outcome]
    if not means.controlled:
        means.controlled = [[_total(_at(weighted, [arm, *place])) for place in places[2:]] for arm in arms]
        means.method = "The ID algorithm's formulas were applied to the table of counts, with a Bayesian bootstrap."
    if first is not None and (evaluated := sample.evaluated(first)) is not None:
        spread = evaluated[0]
        with np.errstate(invalid="ignore"):
            response = weighted / joint.sum(axis=-1)
        means.crossed = [
            [_total(np.where(spread[:, s] == 0, 0, response[:, t] * spread[:, s])) for s in arms] for t in arms
        ]


def _at(tables: Floats, places: list[int]) -> Floats:
    for place in places:
        tables = tables[:, place]
    return tables


def _total(tables: Floats) -> Draws:
    return tables.reshape(len(tables), -1).sum(axis=1)


def _overlap_cautions(sample: Sample, treatment: str, levels: Levels) -> list[str]:
    cautions = sample.outside_data(treatment, levels.arms)
    groups = [sample.columns[treatment].values == arm for arm in levels.arms]
    for name in levels.mediators[0]:
        cautions += sample.outside_data(name, [level[name] for level in levels.mediators])
        column = sample.columns[name]
        if sample.columns[treatment].levels and all(group.any() for group in groups):
            arms = [column.values[group] for group in groups]
            beyond = max(
                np.mean(~np.isin(one, other) if column.levels else (one < other.min()) | (one > other.max()))
                for one, other in (arms, arms[::-1])
            )
            if beyond > POOR_OVERLAP:
                cautions.append(
                    f"{percent(float(beyond))} of one group have values of “{name}” that the other group never has. "
                    "The split into direct and indirect effects extrapolates there, and rests on the model's form."
                )
    return cautions
