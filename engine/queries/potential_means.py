"""The outcome's mean under each of two values of a treatment, by whichever route the graph offers."""

from collections.abc import Sequence

import numpy as np

from ..basics import Mask
from ..estimation.multipliers import Draws
from ..estimation.nested import Stage
from ..estimation.stage_forms import Roles
from ..graph.identification import Identification
from .sample import Sample


def needed_columns(found: Identification) -> set[str]:
    return set(found.formula.variables) - {found.outcome} if found.formula else set(found.treatments)


def adjusted_means(
    sample: Sample,
    treatment: str,
    covariates: frozenset[str],
    arms: Sequence[float],
    groups: Sequence[Sequence[Mask | None]],
) -> list[list[Draws]]:
    """For each arm, the mean of its outcomes with all rows outside each of its groups counted as zero."""
    regression = sample.regression([Stage((treatment, *sorted(covariates)))], Roles(treatment, (), {treatment: arms}))
    return [
        [regression.mean([{treatment: arm}], sample.multipliers, among) for among in masks]
        for arm, masks in zip(arms, groups, strict=True)
    ]


def potential_means(sample: Sample, found: Identification, arms: Sequence[float]) -> list[Draws] | None:
    """None when the effect is not identified, or only by a formula in columns of many values."""
    (treatment,) = found.treatments
    if found.optimal_set is not None:
        return [means[0] for means in adjusted_means(sample, treatment, found.optimal_set, arms, [[None]] * len(arms))]
    if door := found.front_door:
        mediators, given = tuple(sorted(door.mediators)), tuple(sorted(door.given))
        stages = [
            Stage((treatment, *mediators, *given)),
            Stage((*mediators, *given), mediators),
            Stage((treatment, *given)),
        ]
        regression = sample.regression(stages, Roles(treatment, mediators, {treatment: arms}))
        return [regression.mean([{}, {}, {treatment: arm}], sample.multipliers) for arm in arms]
    if found.formula is None or (evaluated := sample.evaluated(found.formula)) is None:
        return None
    tables, levels = evaluated
    if not np.isin(arms, levels[treatment]).all():
        return None
    return [tables[:, np.searchsorted(levels[treatment], arm)] @ levels[found.outcome] for arm in arms]
