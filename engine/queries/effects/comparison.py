"""Simpler estimates of the same effect, and how alike the compared rows are before and after weighting."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ...basics import Floats
from ...estimation.contrast import Contrast, Manipulation, Worlds
from ...estimation.duration import refuse_spells
from ...estimation.effect import summarise
from ...estimation.estimate import Estimate, Linearised
from ...estimation.response import Response
from ...estimation.routes.adjusted import Adjusted
from ...estimation.sample import Group, Setting
from ...estimation.sampling import MOST_ROWS
from ...estimation.weights import ArmWeights
from ...phrasing import cell
from ...stats.regression.least_squares import solver
from ...stats.regression.terms import Design
from ...stats.scaling import standardised

_MOST_LEVELS_SHOWN = 60


@dataclass(frozen=True, eq=False)
class Overlap:
    """Between arms: each row's chance of the first arm, by its own arm. Otherwise: expected and actual amounts."""

    first: Floats
    second: Floats
    between_arms: bool
    #: Standardised differences between the two worlds' rows: covariate, before, after.
    balance: pd.DataFrame
    #: How many equally weighted rows each world's weights are worth.
    effective_rows: tuple[float, float]


def unadjusted(response: Response) -> Adjusted:
    """The association, as if nothing confounded it. Only for showing beside an effect."""
    sample = response.sample
    refuse_spells(sample.measure.duration, "A crude comparison")
    weights = sample.weights if sample.surveyed else np.ones(sample.rows)
    plain = replace(sample, covariates=(), through=(), factors=(), weights=weights, recorded=1.0 * sample.observed)
    route = replace(response.route, covariates=(), through=())
    return Adjusted(replace(response.plan, route=route), plain.with_outcomes())


def other_estimates(response: Response, crude: Adjusted, change: Manipulation) -> dict[str, Estimate]:
    worlds = change.worlds(response)
    everyone = replace(change, among="all") if isinstance(change, Contrast) else change
    estimates: dict[str, Estimate] = {"Crude, with no adjustment": summarise(crude, everyone)}
    if (adjusted := response.adjustment) and response.route.covariates:
        estimates["Linear regression"] = _linear(adjusted, worlds)
    if adjusted and adjusted.sample.covariates and not adjusted.sample.factors:
        weighted = _weighted(adjusted, worlds.first, worlds.group) - _weighted(adjusted, worlds.second, worlds.group)
        estimates["Weighting alone"] = weighted.estimate(adjusted.sample.rows_used)
    return estimates


def _linear(response: Adjusted, worlds: Worlds) -> Estimate:
    rows = np.flatnonzero(response.sample.observed)[:MOST_ROWS]
    sample, inputs = response.sample.subset(rows), response.sample.inputs
    terms = inputs.linear_terms()[1:]
    design, outcome = map(sample.absorber.within, (Design(inputs.values, rows)(terms), sample.outcome.values))
    first, second = (
        Design(inputs.changed(one), rows)(terms) @ sample.shares(Group()) for one in (worlds.first, worlds.second)
    )
    solving = solver(design, sample.weights)
    weights, spare = (first - second) @ solving, max(len(rows) - len(terms) - sample.levels_freedom - 1, 1)
    errors = (outcome - solving @ outcome @ design) * np.sqrt(len(rows) / spare)
    return sample.linearised(weights @ outcome, weights * errors).estimate(len(rows))


def _weighted(response: Adjusted, setting: Setting, group: Group) -> Linearised:
    weights = response.assignment.plain(setting, group) * response.sample.recorded
    return response.sample.average(response.sample.filled_outcomes, weights / weights.sum())


def compared_rows(fitted: Response, change: Manipulation) -> Overlap:
    response = fitted.adjusted("Overlap and balance")
    sample, worlds = response.sample, change.worlds(response)
    crude = Adjusted(response.plan, replace(sample, covariates=(), factors=()))
    settings = worlds.first, worlds.second
    weights = [response.weights(setting, worlds.group) for setting in settings]
    plain = crude.weights(worlds.first, Group()) - crude.weights(worlds.second, Group())
    rows = []
    for column in (*sample.covariates, *sample.factors):
        levels = enumerate(column.levels[:_MOST_LEVELS_SHOWN]) if column.kind == "nominal" else ()
        parts = ((f"{column.name}: {cell(level)}", column.values == place) for place, level in levels)
        for name, values in parts if levels else [(column.name, column.values)]:
            standard = standardised(values)
            rows.append((name, plain @ standard, (weights[0] - weights[1]) @ standard))
    balance = pd.DataFrame(rows, columns=["covariate", "before", "after"])
    effective = float(1 / (weights[0] @ weights[0])), float(1 / (weights[1] @ weights[1]))
    if isinstance(response.assignment, ArmWeights):
        chance = response.assignment.chance(worlds.first)
        return Overlap(
            chance[sample.received(worlds.first)], chance[sample.received(worlds.second)], True, balance, effective
        )
    treatment = sample.treatments[0]
    return Overlap(response.assignment.expected[treatment.name], treatment.values, False, balance, effective)


def set_apart(response: Response, change: Manipulation) -> list[tuple[str, float, float]]:
    """Up to three numeric covariates on which the group differs most from all rows: name, group mean, overall mean."""
    shares, everyone = map(response.sample.shares, (change.worlds(response).group, Group()))
    found = []
    for column in response.sample.covariates:
        if column.kind != "nominal" and not column.has_text_levels:
            values = column.amounts(column.values)
            gap = abs((shares - everyone) @ values) / (values.std() or 1)
            found.append((gap, (column.name, float(shares @ values), float(everyone @ values))))
    return [means for gap, means in sorted(found, reverse=True)[:3] if gap > 0.05]
