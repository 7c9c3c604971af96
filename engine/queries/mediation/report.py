"""The total effect, split every standard way into what passes through the mediators and what does not."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ...basics import DEFAULT_SEED, Progress, Value, no_progress
from ...errors import InputError
from ...estimation.events import Event, column_name
from ...estimation.multipliers import Draws
from ...graph.dag import Graph, Names, name_set
from ...graph.identification import identify
from ...graph.mediation_conditions import MediationDesign, suggested_mediators
from ...model.model import Model
from ...phrasing import quoted
from ...table.column import Column
from ...table.table import Data, as_table
from ..sample import Scale, as_input, contrast, shown_value, summary
from .from_model import simulated_means
from .from_table import table_means
from .result import Levels, Means, Mediation, Sensitivity

_CORRELATIONS = np.linspace(-0.9, 0.9, 37).round(2)


def default_levels(column: Column) -> tuple[Value, Value]:
    """Where to hold a mediator and where to move it: its first and last level, or its median and upper quartile."""
    present = column.values[~np.isnan(column.values)]
    if len(present) == 0:
        raise InputError(f"“{column.name}” has no values.")
    if as_input(column).levels:
        return column.levels[0], column.levels[-1]
    values = column.amounts(present)
    median, upper = np.quantile(values, [0.5, 0.75], method="lower").tolist()
    if upper == median:
        upper = float(values[values > median].min() if values.max() > median else values.min())
    if (values % 1 == 0).all():
        return median, upper
    digits = 1 - int(np.floor(np.log10(abs(upper - median) or 1)))
    return round(median, digits) + 0.0, round(upper, digits) + 0.0


def mediation(
    data: Data | Model,
    graph: Graph,
    treatment: str,
    outcome: str | Event,
    mediators: Names | None = None,
    treated: Value = 1,
    control: Value = 0,
    *,
    held: Mapping[str, Value] | None = None,
    moved: Mapping[str, Value] | None = None,
    seed: int = DEFAULT_SEED,
    progress: Progress = no_progress,
) -> Mediation:
    """Several mediators are taken together; by default, all that the graph suggests.

    `held` sets mediators' levels for the controlled direct effect, and the controlled indirect effect moves them
    from there to `moved`.
    """
    source = data if isinstance(data, Model) else as_table(data)
    treatment, target = str(treatment), column_name(outcome)
    identify(graph, treatment, target)
    if isinstance(source, Model):
        source.graph.require(graph.nodes)
        column, unmeasured = source.columns.__getitem__, frozenset[str]()
    else:
        column, unmeasured = source.column, frozenset(graph.nodes).difference(source.kinds)
    names = (
        set(suggested_mediators(graph, treatment, target)) - unmeasured if mediators is None else name_set(mediators)
    )
    design = MediationDesign(graph, treatment, frozenset(names), target, unmeasured)
    columns = {name: column(name) for name in sorted(names)}
    if strays := {*(held or ()), *(moved or ())} - names:
        raise InputError(f"“{min(strays)}” is not one of the mediators, so it cannot be held at a level.")
    first, second = (
        {
            name: as_input(one).encode((chosen or {}).get(name, default_levels(one)[place]))
            for name, one in columns.items()
        }
        for place, chosen in enumerate([held, moved])
    )
    levels = Levels(contrast(column(treatment), control, treated), (first, second))
    scale = Scale.of(column(target), outcome)
    if isinstance(source, Model):
        means = simulated_means(source, design, scale, levels, seed, progress)
    else:
        means = table_means(source, design, scale, levels, seed, progress)

    assumptions = _assumptions(design, typed=not means.rows_used)
    parts, cautions = _estimates(means, design, assumptions)
    return Mediation(
        design,
        treated=shown_value(column(treatment), levels.arms[1]),
        control=shown_value(column(treatment), levels.arms[0]),
        held={name: shown_value(columns[name], value) for name, value in first.items()},
        moved={name: shown_value(columns[name], value) for name, value in second.items()},
        scale=scale.text,
        is_probability=scale.event is not None,
        rows_used=means.rows_used,
        assumptions=assumptions,
        cautions=(*means.cautions, *cautions),
        notes=tuple(means.notes),
        method=means.method,
        **parts,
    )


def _differences(means: Means, natural: bool) -> dict[str, Draws]:
    parts: dict[str, Draws] = {}
    if means.total:
        parts["total"] = means.total[1] - means.total[0]
    if means.controlled:
        (control_held, control_moved), (treated_held, treated_moved) = means.controlled
        parts["controlled_direct"] = treated_held - control_held
        parts["controlled_indirect"] = control_moved - control_held
        parts["controlled_indirect_treated"] = treated_moved - treated_held
        if means.total:
            parts["eliminated"] = parts["total"] - parts["controlled_direct"]
    if means.crossed:
        (neither, mediators_only), (treatment_only, both) = means.crossed
        pure, whole = ("natural_", "") if natural else ("interventional_",) * 2
        parts[f"{pure}direct"], parts[f"{pure}indirect"] = treatment_only - neither, mediators_only - neither
        parts[f"{whole}total_direct"], parts[f"{whole}total_indirect"] = both - mediators_only, both - treatment_only
        if natural:
            parts["reference_interaction"] = parts["natural_direct"] - parts["controlled_direct"]
            parts["mediated_interaction"] = parts["total_indirect"] - parts["natural_indirect"]
    return parts


def _estimates(means: Means, design: MediationDesign, assumptions: tuple[str, ...]) -> tuple[dict[str, Any], list[str]]:
    draws = _differences(means, design.natural)
    parts: dict[str, Any] = {name: summary(values, means.rows_used, assumptions) for name, values in draws.items()}
    cautions = []
    if None in parts.values():
        tied = quoted(sorted({design.treatment, *design.mediators}))
        reason = f"In these rows {tied} do not vary apart from each other and the covariates in the way that is asked"
        if not any(parts.values()):
            raise InputError(f"{reason}, so their effects cannot be told apart.")
        cautions.append(f"{reason}, so some effects are left out.")
    if parts.get("natural_indirect") and parts.get("total_indirect"):
        if parts["total"].excludes_zero:
            for name, part in ("necessary_fraction", "total_indirect"), ("sufficient_fraction", "natural_indirect"):
                parts[name] = summary(draws[part] / draws["total"], means.rows_used, assumptions)
        if means.bias_slope is not None and np.isfinite(means.bias_slope).all():
            parts["sensitivity"] = _sensitivity(draws["natural_indirect"], means.bias_slope, means.rows_used)
    return parts, cautions


def _sensitivity(indirect: Draws, slope: Draws, rows: int) -> Sensitivity:
    """Exact for linear models (Imai, Keele and Yamamoto 2010); otherwise for a cause that acts additively."""
    curve = [summary(indirect - slope * rho / np.sqrt(1 - rho**2), rows) for rho in _CORRELATIONS]
    tipping_point = np.sign(slope[0]) * indirect[0] / (np.hypot(indirect[0], slope[0]) or 1)
    return Sensitivity(tuple(_CORRELATIONS.tolist()), tuple(filter(None, curve)), float(tipping_point))


def _assumptions(design: MediationDesign, typed: bool) -> tuple[str, ...]:
    if typed:
        return ("The equations are right.",)
    treatment, mediators, outcome = (
        quoted([design.treatment]),
        quoted(sorted(design.mediators)),
        quoted([design.outcome]),
    )
    given = design.route.covariates | design.route.later_confounders
    beyond = f" Adjusted for: {quoted(sorted(given))}." if given else ""
    return (
        f"The graph is right, and the intervals take it as given.{beyond}",
        f"No common cause of {mediators} and {outcome} is missing from the graph. Randomising {treatment} does not "
        "ensure this.",
        "The mediators are measured without error, and rows are independent of each other.",
    )
