"""Who gains most: the expected effect for each row, and for groups of rows."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from ...basics import DEFAULT_SEED, Floats, Mask, Progress, Value, no_progress
from ...errors import InputError, NotIdentified
from ...estimation.contrast import Change, Worlds, reads_amounts
from ...estimation.estimate import NORMAL_95, Estimate
from ...estimation.response import Response
from ...estimation.route import Approach, Route, choose_route, identify_in
from ...estimation.routes.adjusted import Adjusted, outcome_model
from ...estimation.sample import draw_sample
from ...graph.dag import Graph
from ...phrasing import cell
from ...stats.regression.cross_fitting import CrossFit
from ...table.column import Column
from ...table.table import Data, Table, as_table
from .average import named_contrast

_MOST_GROUPS = 12
_LEAST_GROUP_ROWS = 20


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
    #: Of "the effect is the same in all these groups".
    p_value: float
    #: Rows in groups too small, or too one-sided, to estimate.
    rows_left_out: int


def unit_effects(
    data: Data,
    graph: Graph,
    treatment: str | Sequence[str],
    outcome: str,
    treated: Value | Sequence[Value] = 1,
    control: Value | Sequence[Value] = 0,
    *,
    approach: Approach | None = None,
    seed: int = DEFAULT_SEED,
    progress: Progress = no_progress,
) -> pd.Series:
    """For each row, the average effect among rows with its covariates. NaN for a row that was left out."""
    table = as_table(data)
    names, contrast = named_contrast(treatment, treated, control, "all")
    approach = approach or Approach()
    route = choose_route(table, identify_in(table, graph, names, outcome), approach)
    if route.method not in ("adjustment", "no path"):
        raise _needs_adjustment(route)
    # The outcome model alone is needed, and unlike the weights it can take every row.
    sample = draw_sample(table, route, approach, reads_amounts(contrast, table, names), seed)
    worlds = contrast.worlds(Response(route, sample))
    effects = np.full(len(table.frame), np.nan)
    effects[sample.positions] = (
        0 if route.method == "no path" else _gaps(outcome_model(route, sample, progress), worlds)
    )
    return pd.Series(effects, table.frame.index, name="effect")


def _gaps(model: CrossFit, worlds: Worlds) -> Floats:
    return model.pooled(worlds.first) - model.pooled(worlds.second)


def row_effects(response: Response, change: Change) -> Floats:
    """In the order of the response's sample."""
    return _gaps(_adjusted(response).model, change.worlds(response))


def ranked_rows(table: Table, response: Response, change: Change) -> pd.DataFrame:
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


def _needs_adjustment(route: Route) -> NotIdentified:
    return NotIdentified(
        "Effects for single rows and subgroups need a set of variables to adjust for, and this estimate takes "
        f"another route ({route.method})."
    )


def _adjusted(response: Response) -> Adjusted:
    if not isinstance(response, Adjusted):
        raise _needs_adjustment(response.route)
    return response


def variation(response: Response, change: Change, covariate: str | None = None) -> Variation:
    """The effect within each level, or each band of equal size, of one of the variables adjusted for.

    With none named, it is the one that seems to matter most, and the p-value allows for that search.
    """
    adjusted, worlds = _adjusted(response), change.worlds(response)
    sample = adjusted.sample
    offered = [column for column in sample.covariates if covariate in (None, column.name)]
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
                effect = adjusted.compare(worlds.first, worlds.second, replace(worlds.group, within=within)).difference
                groups.append(Subgroup(name, float(np.median(column.values[rows])), replace(effect, rows_used=size)))
    if len(groups) < 2:
        raise InputError(f"There are too few rows to compare the effect between values of “{column.name}”.")
    values = np.array([group.effect.value for group in groups])
    errors = np.array([group.effect.high - group.effect.value for group in groups]) / NORMAL_95
    precisions = 1 / (errors**2 + 1e-18 * np.abs(values).max() ** 2 + 1e-300)
    spread = precisions @ (values - np.average(values, weights=precisions)) ** 2
    left_out = int(members.sum()) - sum(group.effect.rows_used for group in groups)
    return Variation(column, tuple(groups), min(1.0, len(offered) * float(chdtrc(len(groups) - 1, spread))), left_out)


def _bands(column: Column, members: Mask) -> list[tuple[str, Mask]]:
    values = column.values
    distinct, counts = np.unique(values[members], return_counts=True)
    if column.levels or len(distinct) <= 5:
        commonest = np.sort(distinct[np.argsort(-counts, kind="stable")[:_MOST_GROUPS]])
        return [(cell(column.levels[int(at)] if column.levels else at), values == at) for at in commonest.tolist()]
    count = int(np.clip(members.sum() // 250, 2, 8))
    cuts = np.unique(np.quantile(values[members], np.arange(1, count) / count, method="lower"))
    bands = [(values > low) & (values <= high) for low, high in pairwise([-np.inf, *cuts, np.inf])]
    return [(f"{cell(values[rows].min())} to {cell(values[rows].max())}", rows) for rows in bands if rows.any()]


def _likeliest_modifier(response: Response, change: Change) -> Column:
    """The covariate whose bands explain most of the spread in the rows' effects."""
    effects = row_effects(response, change)
    effects = effects - effects.mean()
    everyone = np.ones(len(effects), bool)

    def explained(column: Column) -> float:
        return sum(effects[rows].sum() ** 2 / rows.sum() for _, rows in _bands(column, everyone))

    return max(response.sample.covariates, key=explained)
