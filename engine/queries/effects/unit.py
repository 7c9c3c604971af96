"""Who gains most: the expected effect for each row, and for groups of rows."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from ...basics import DEFAULT_SEED, NORMAL_95, Floats, Mask, Progress, Value, no_progress
from ...errors import InputError
from ...estimation.contrast import Manipulation, Worlds, named_contrast
from ...estimation.duration import refuse_spells
from ...estimation.effect import Effect, as_effect, summarise
from ...estimation.estimate import Estimate
from ...estimation.events import Subject
from ...estimation.fitting import fit_response, plan_for
from ...estimation.response import Response
from ...estimation.route import Approach
from ...estimation.routes.adjusted import outcome_model
from ...estimation.routes.by_graph import Unidentified
from ...estimation.sampling import draw_sample
from ...graph.dag import Graph
from ...stats.regression.cross_fitting import CrossFit
from ...table.column import Column, spelled
from ...table.table import Data, Table, as_table

_MOST_GROUPS = 12
_LEAST_GROUP_ROWS = 20
_NEEDING = "Effects for single rows and subgroups"


@dataclass(frozen=True)
class Subgroup:
    name: str
    #: The median of the covariate in this group.
    centre: float
    effect: Estimate


@dataclass(frozen=True, eq=False)
class Variation:
    covariate: Column
    groups: tuple[Subgroup, ...]
    #: Of "the effect is the same in all these groups". NaN under poor overlap, or if rival graphs disagree.
    p_value: float
    #: Rows in groups too small, or too one-sided, to estimate.
    rows_left_out: int
    #: For all groups together. Its cautions hold for each of them.
    overall: Effect


def unit_effects(
    data: Data,
    graph: Graph,
    treatment: str | Sequence[str],
    outcome: Subject,
    treated: Value | Sequence[Value] = 1,
    control: Value | Sequence[Value] = 0,
    *,
    approach: Approach | None = None,
    seed: int = DEFAULT_SEED,
    progress: Progress = no_progress,
) -> pd.Series:
    """For each row, the average effect among rows with its covariates.

    Args:
        data, graph, treatment, outcome, treated, control, approach, seed, progress: As for `effect`.

    Returns:
        The effects on the table's own index, with NaN for a row that was left out. They have no intervals, and are
        those of the best graph. If that has doubt, `attrs["overall"]` is the average effect over its rivals.
    """
    table, (names, contrast) = as_table(data), named_contrast(treatment, treated, control)
    refuse_spells(outcome, "An effect for each row")
    plan = plan_for(table, graph, names, outcome, contrast, approach, seed)
    # The outcome model alone is needed, and unlike the weights it can take every row.
    sample = draw_sample(table, plan)
    sample = sample.with_outcomes() if sample.factors else sample
    effects = np.full(len(table.frame), np.nan)
    if plan.route.method == "adjustment":
        effects[sample.positions] = _differences(
            outcome_model(sample, progress), contrast.worlds(Unidentified(plan, sample))
        )
    elif plan.route.method == "no path":
        effects[sample.positions] = 0
    else:
        Unidentified(plan, sample).adjusted(_NEEDING)
    series = pd.Series(effects, table.frame.index, name="effect")
    if graph.has_doubt:
        series.attrs["overall"] = summarise(fit_response(table, plan), contrast)
    return series


def _differences(model: CrossFit, worlds: Worlds) -> Floats:
    return model.pooled(worlds.first) - model.pooled(worlds.second)


def row_effects(response: Response, change: Manipulation) -> Floats:
    """In the order of the response's sample."""
    return _differences(response.adjusted(_NEEDING).model, change.worlds(response))


def ranked_rows(table: Table, response: Response, change: Manipulation) -> pd.DataFrame:
    """Each row's number in the table and its expected effect, the greatest first, with its covariates."""
    effects, route = row_effects(response, change), response.route
    order = np.argsort(-effects, kind="stable")
    positions = response.sample.positions[order]
    frame = table.frame.iloc[positions][[*route.treatments, *route.covariates]].reset_index(drop=True)
    for name, values in (("expected effect", effects[order]), ("row", positions + 1)):
        while name in frame:
            name += " "
        frame.insert(0, name, values)
    return frame


def variation(response: Response, change: Manipulation, covariate: str | None = None) -> Variation:
    """The effect within each level, or each band of equal size, of one of the variables adjusted for.

    With none named, it is the one that seems to matter most, and the p-value allows for that search.
    """
    adjusted, worlds = response.adjusted(_NEEDING), change.worlds(response)
    sample = adjusted.sample
    named = [column for column in (*sample.covariates, *sample.factors) if column.name == covariate][:1]
    offered = named if covariate else list(sample.covariates)
    if not offered:
        raise InputError("The effect can only be split by a variable that is adjusted for, and there is none.")
    column = offered[0] if len(offered) == 1 else _likeliest_modifier(adjusted, change)
    members = sample.shares(worlds.group) > 0
    groups = []
    for name, rows in _bands(column, members):
        within = rows if worlds.group.within is None else rows & worlds.group.within
        size = int((rows & members).sum())
        if size >= _LEAST_GROUP_ROWS:
            # A group with next to no rows in one arm is refused, and counted as left out.
            with suppress(InputError):
                own = replace(worlds, group=replace(worlds.group, within=within))
                effect = as_effect(adjusted, own, adjusted.compare(own.first, own.second, own.group))
                groups.append(Subgroup(name, float(np.median(column.values[rows])), replace(effect, rows_used=size)))
    if len(groups) < 2:
        raise InputError(f"There are too few rows to compare the effect between values of “{column.name}”.")
    values = np.array([group.effect.value for group in groups])
    errors = (np.array([group.effect.on_best_graph.high for group in groups]) - values) / NORMAL_95
    precisions = 1 / (errors**2 + 1e-18 * np.abs(values).max() ** 2 + 1e-300)
    spread = precisions @ (values - np.average(values, weights=precisions)) ** 2
    left_out = int(members.sum()) - sum(group.effect.rows_used for group in groups)
    overall = summarise(response, change)
    p_value = (
        np.nan
        if overall.poor_overlap or overall.is_disputed
        else min(1.0, len(offered) * float(chdtrc(len(groups) - 1, spread)))
    )
    return Variation(column, tuple(groups), p_value, left_out, overall)


def _bands(column: Column, members: Mask) -> list[tuple[str, Mask]]:
    values, shown = column.values, partial(spelled, origin=column.origin)
    distinct, counts = np.unique(values[members], return_counts=True)
    if column.levels or len(distinct) <= 5:
        commonest = np.sort(distinct[np.argsort(-counts, kind="stable")[:_MOST_GROUPS]])
        return [(shown(column.levels[int(at)] if column.levels else at), values == at) for at in commonest.tolist()]
    count = int(np.clip(members.sum() // 250, 2, 8))
    cuts = np.unique(np.quantile(values[members], np.arange(1, count) / count, method="lower"))
    bands = [(values > low) & (values <= high) for low, high in pairwise([-np.inf, *cuts, np.inf])]
    return [(f"{shown(values[rows].min())} to {shown(values[rows].max())}", rows) for rows in bands if rows.any()]


def _likeliest_modifier(response: Response, change: Manipulation) -> Column:
    """The covariate whose bands explain most of the spread in the rows' effects."""
    effects = row_effects(response, change)
    effects = effects - effects.mean()
    everyone = np.ones(len(effects), bool)

    def explained(column: Column) -> float:
        return sum(effects[rows].sum() ** 2 / rows.sum() for _, rows in _bands(column, everyone))

    return max(response.sample.covariates, key=explained)
