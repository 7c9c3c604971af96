"""The total effect, split every standard way into what passes through the mediators and what does not."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ...basics import DEFAULT_SEED, Progress, Value, no_progress
from ...errors import InputError
from ...estimation.contrast import Contrast
from ...estimation.doubting import SPANS_RIVALS
from ...estimation.duration import refuse_spells
from ...estimation.estimate import Estimate, Linearised
from ...estimation.events import Subject, as_input, column_name, shown_value
from ...estimation.fitting import Source, as_source, column_of, fit_response, plan_for
from ...estimation.multipliers import Draws
from ...estimation.response import Response
from ...estimation.route import Approach
from ...estimation.routes.simulated import Simulated
from ...graph.dag import Graph, Names, name_set
from ...graph.identification import identify
from ...graph.mediation_conditions import MediationDesign, suggested_mediators
from ...model.model import Model
from ...phrasing import quoted
from ...table.column import Column
from ...table.table import Data, as_table
from ..parts import Total, summary, unmeasured_nodes
from ..rival_parts import Part, RivalParts
from .from_model import simulated_means
from .from_table import table_means
from .result import IndirectSensitivity, Means, Mediation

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
    outcome: Subject,
    mediators: Names | None = None,
    treated: Value = 1,
    control: Value = 0,
    *,
    held: Mapping[str, Value] | None = None,
    moved: Mapping[str, Value] | None = None,
    approach: Approach | None = None,
    seed: int = DEFAULT_SEED,
    progress: Progress = no_progress,
) -> Mediation:
    """The total effect, split into what passes through the mediators and what does not.

    Args:
        data, graph, treatment, outcome, treated, control, approach, seed, progress: As for `effect`.
        mediators: Taken together; by default, all that the graph suggests.
        held: By mediator, its level in the controlled direct effect.
        moved: Where the controlled indirect effect moves it from there.

    Returns:
        Every standard part as an `Estimate`, or None where it is not identified. The total is that of `effect`.
    """
    source, contrast = as_source(data), Contrast((treated,), (control,))
    refuse_spells(outcome, "Mediation")
    design = mediation_design(source, graph, str(treatment), column_name(outcome), mediators)
    plan = plan_for(source, graph, [design.treatment], outcome, contrast, approach, seed, required=False)
    response = fit_response(source, plan, lambda done: progress(done / 2))
    return split_effect(source, response, contrast, design, held, moved, lambda done: progress((1 + done) / 2))


def mediation_design(
    source: Source, graph: Graph, treatment: str, outcome: str, names: Names | None
) -> MediationDesign:
    identify(graph, treatment, outcome)
    unmeasured = unmeasured_nodes(source, graph)
    suggested = set(suggested_mediators(graph, treatment, outcome)) - unmeasured
    return MediationDesign(
        graph, treatment, frozenset(suggested if names is None else name_set(names)), outcome, unmeasured
    )


def split_effect(
    source: Source,
    response: Response,
    contrast: Contrast,
    design: MediationDesign,
    held: Mapping[str, Value] | None,
    moved: Mapping[str, Value] | None,
    progress: Progress = no_progress,
) -> Mediation:
    columns = {name: column_of(source, name) for name in sorted(design.mediators)}
    if strays := {*(held or ()), *(moved or ())} - design.mediators:
        raise InputError(f"“{min(strays)}” is not one of the mediators, so it cannot be held at a level.")
    held, moved = (
        {name: shown_value(one, (chosen or {}).get(name, default_levels(one)[place])) for name, one in columns.items()}
        for place, chosen in enumerate([held, moved])
    )
    total = Total(response, contrast)
    if isinstance(response, Simulated):
        means = simulated_means(response, total, design, (held, moved), progress)
    else:
        means = table_means(as_table(source), total, design, (held, moved), progress)
    draws = {name: total.multipliers.draws(part) for name, part in _differences(means, total, design.natural).items()}
    assumptions = (*_assumptions(design, typed=not means.rows_used), *response.sample.assumptions)
    basis = total.basis(means.rows_used, assumptions, [*means.cautions, *_undetermined(draws, total, design)])
    parts: dict[str, Any] = {name: summary(values, basis) for name, values in draws.items()}
    rivals = RivalParts(source, design.graph, total, design.mediators)
    parts = {name: part and rivals.widened(part, _linear_part(name, design.mediators)) for name, part in parts.items()}
    if parts.get("natural_indirect") and parts.get("total_indirect") and total.effect:
        if total.effect.excludes_zero and not (total.effect.is_disputed or parts["total_indirect"].is_disputed):
            for name, part in ("necessary_fraction", "total_indirect"), ("sufficient_fraction", "natural_indirect"):
                parts[name] = summary(draws[part] / (draws["natural_direct"] + draws["total_indirect"]), basis)
        if means.bias_slope is not None and np.isfinite(means.bias_slope.value):
            slope = total.multipliers.draws(means.bias_slope)
            parts["sensitivity"] = _sensitivity(draws["natural_indirect"], slope, basis)
    treatment = column_of(source, design.treatment)
    return Mediation(
        design,
        treated=shown_value(treatment, contrast.treated[0]),
        control=shown_value(treatment, contrast.control[0]),
        held=held,
        moved=moved,
        scale=response.plan.outcome.scale,
        is_probability=response.plan.outcome.is_chance,
        rows_used=means.rows_used,
        assumptions=assumptions,
        cautions=basis.cautions,
        notes=means.notes,
        method=means.method,
        total=total.effect,
        **parts,
    )


def _differences(means: Means, total: Total, natural: bool) -> dict[str, Linearised]:
    parts: dict[str, Linearised] = {}
    if means.controlled:
        (control_held, control_moved), (treated_held, treated_moved) = means.controlled
        parts["controlled_direct"] = treated_held - control_held
        parts["controlled_indirect"] = control_moved - control_held
        parts["controlled_indirect_treated"] = treated_moved - treated_held
    if means.crossed:
        (neither, mediators_only), (treatment_only, both) = means.crossed
        pure, whole = ("natural_", "") if natural else ("interventional_",) * 2
        parts[f"{pure}direct"], parts[f"{pure}indirect"] = treatment_only - neither, mediators_only - neither
        parts[f"{whole}total_direct"], parts[f"{whole}total_indirect"] = both - mediators_only, both - treatment_only
        if natural:
            parts["reference_interaction"] = parts["natural_direct"] - parts["controlled_direct"]
            parts["mediated_interaction"] = parts["total_indirect"] - parts["natural_indirect"]
        if natural and total.effect and np.isfinite(parts["natural_indirect"].value + both.value):
            indirect, direct = total.reconciling(parts["natural_indirect"], both - neither)
            for name in "natural_indirect", "total_indirect", "natural_direct", "total_direct", "controlled_direct":
                parts[name] += indirect if name.endswith("indirect") else direct
    if means.controlled and total.difference and total.response.by_graph_alone:
        parts["eliminated"] = total.difference - parts["controlled_direct"]
    return parts


def _linear_part(name: str, mediators: frozenset[str]) -> Part:
    """What stands for this part where every relation is a line."""
    if "interaction" in name or name.startswith("controlled_indirect"):
        return lambda paths: paths.through(mediators) and 0.0
    if name.endswith("_direct"):
        return lambda paths: paths.avoiding(mediators)
    return lambda paths: paths.through(mediators)


def _undetermined(draws: dict[str, Draws], total: Total, design: MediationDesign) -> list[str]:
    """A caution, or a refusal, about parts that the rows never vary enough to show."""
    known = [np.isfinite(values).all() for values in draws.values()]
    if all(known):
        return []
    tied = quoted(sorted({design.treatment, *design.mediators}))
    reason = f"In these rows {tied} do not vary apart from each other and the covariates in the way that is asked"
    if not any(known) and not total.effect:
        raise InputError(f"{reason}, so their effects cannot be told apart.")
    return [f"{reason}, so some effects are left out."]


def _sensitivity(indirect: Draws, slope: Draws, basis: Estimate) -> IndirectSensitivity:
    """Exact for linear models (Imai, Keele and Yamamoto 2010); otherwise for a cause that acts additively."""
    curve = [summary(indirect - slope * rho / np.sqrt(1 - rho**2), basis) for rho in _CORRELATIONS]
    tipping_point = np.sign(slope[0]) * indirect[0] / (np.hypot(indirect[0], slope[0]) or 1)
    return IndirectSensitivity(tuple(_CORRELATIONS.tolist()), tuple(filter(None, curve)), float(tipping_point))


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
        (SPANS_RIVALS if design.graph.has_doubt else "The graph is right, and the intervals take it as given.")
        + beyond,
        f"No common cause of {mediators} and {outcome} is missing from the graph. Randomising {treatment} does not "
        "ensure this.",
        "The mediators are measured without error.",
    )
