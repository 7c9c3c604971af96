"""The Intervene page's further answers about an effect, as calls. Each makes the same fit as `effect`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypedDict, Unpack

import pandas as pd

from ...basics import DEFAULT_SEED, Progress, Value, no_progress
from ...errors import InputError
from ...estimation.contrast import Among, Manipulation, Shifting, named_contrast
from ...estimation.duration import Duration
from ...estimation.estimate import Estimate
from ...estimation.events import Subject
from ...estimation.fitting import respond
from ...estimation.response import Response
from ...estimation.route import Approach
from ...graph.dag import Graph
from ...model.model import Model
from ...table.table import Data
from . import comparison, confounding, curves, refutation, survival, unit

Treatments = str | Sequence[str]


class EffectOptions(TypedDict, total=False):
    """The further arguments of `effect`, or those of `shift_effect`."""

    treated: Value | Sequence[Value]
    control: Value | Sequence[Value]
    among: Among
    by: float
    times: float
    approach: Approach | None
    seed: int
    progress: Progress


def _fitted(
    data: Data | Model, graph: Graph, treatment: Treatments, outcome: Subject, options: EffectOptions
) -> tuple[Response, Manipulation]:
    if unknown := options.keys() - EffectOptions.__optional_keys__:
        raise TypeError(f"Unexpected keyword argument {min(unknown)!r}.")
    names, contrast = named_contrast(
        treatment, options.get("treated", 1), options.get("control", 0), options.get("among", "all")
    )
    shifts = options.keys() & {"by", "times"}
    change = Shifting(options.get("by", 0.0), options.get("times", 1.0)) if shifts else contrast
    fitting = options.get("approach"), options.get("seed", DEFAULT_SEED), options.get("progress", no_progress)
    return respond(data, graph, names, outcome, change, *fitting), change


def dose_response(
    data: Data | Model, graph: Graph, treatment: str, outcome: Subject, **options: Unpack[EffectOptions]
) -> list[curves.Dose]:
    """The mean outcome if everyone had each level, or each of some values within the middle 95% of the data.

    Args:
        data, graph, treatment, outcome, options: As for `effect`.

    Returns:
        Each point's `value` of the treatment, and the outcome's `mean` there as an `Estimate`.
    """
    return curves.trace_doses(_fitted(data, graph, treatment, outcome, options)[0])


def outcome_distributions(
    data: Data | Model, graph: Graph, treatment: Treatments, outcome: Subject, **options: Unpack[EffectOptions]
) -> curves.Distributions | None:
    """The outcome's whole distribution in the two worlds that an effect compares.

    Args:
        data, graph, treatment, outcome, options: As for `effect` or `shift_effect`.

    Returns:
        The `centres` of bins, with their chances in the `first` and `second` world. None if the route gives only means.
    """
    return curves.distributions(*_fitted(data, graph, treatment, outcome, options))


def survival_curves(
    data: Data, graph: Graph, treatment: Treatments, outcome: Duration, **options: Unpack[EffectOptions]
) -> pd.DataFrame:
    """The chance of lasting without the event until each time, in the two worlds that an effect compares.

    Args:
        data, graph, treatment, outcome, options: As for `effect` or `shift_effect`.

    Returns:
        Indexed by time: `treated` and `control`, each with a 95% interval such as `treated low` to `treated high`.
    """
    if not isinstance(outcome, Duration):
        raise InputError("Survival curves need a `Duration` as the outcome.")
    return survival.trace_survival(*_fitted(data, graph, treatment, replace(outcome, measure="chance"), options))


def subgroup_effects(
    data: Data,
    graph: Graph,
    treatment: Treatments,
    outcome: Subject,
    split_by: str | None = None,
    **options: Unpack[EffectOptions],
) -> unit.Variation:
    """The effect within each level, or each band of equal size, of a variable that the treatment does not affect.

    Args:
        data, graph, treatment, outcome, options: As for `effect` or `shift_effect`.
        split_by: The variable; by default, the covariate that seems to matter most.

    Returns:
        The `groups`, each with its `name` and `effect`, and the `p_value` of one effect in all of them.
    """
    response, change = _fitted(data, graph, treatment, outcome, options)
    if response.adjustment and split_by not in (None, *response.route.covariates):
        covariates = (*response.route.covariates, str(split_by))
        options["approach"] = replace(options.get("approach") or Approach(), adjust_for=covariates)
        response = _fitted(data, graph, treatment, outcome, options)[0]
    return unit.variation(response, change, split_by)


def sensitivity(
    data: Data, graph: Graph, treatment: Treatments, outcome: Subject, **options: Unpack[EffectOptions]
) -> confounding.Sensitivity:
    """How strong a hidden confounder would have to be to explain the effect away.

    Args:
        data, graph, treatment, outcome, options: As for `effect` or `shift_effect`.

    Returns:
        The `robustness_values` and `e_values`, and `benchmarks` against each measured covariate.
    """
    return confounding.hidden_confounding(*_fitted(data, graph, treatment, outcome, options))


def overlap(
    data: Data, graph: Graph, treatment: Treatments, outcome: Subject, **options: Unpack[EffectOptions]
) -> comparison.Overlap:
    """How alike the compared rows are.

    Args:
        data, graph, treatment, outcome, options: As for `effect` or `shift_effect`.

    Returns:
        The propensity scores by arm, the `balance` before and after weighting, and the `effective_rows`.
    """
    return comparison.compared_rows(*_fitted(data, graph, treatment, outcome, options))


def simpler_estimates(
    data: Data, graph: Graph, treatment: Treatments, outcome: Subject, **options: Unpack[EffectOptions]
) -> dict[str, Estimate]:
    """What simpler estimators make of the same question.

    Args:
        data, graph, treatment, outcome, options: As for `effect` or `shift_effect`.

    Returns:
        By name, the crude difference and, where there is adjustment, linear regression and weighting alone.
    """
    response, change = _fitted(data, graph, treatment, outcome, options)
    return comparison.other_estimates(response, comparison.unadjusted(response), change)


def placebo_and_halves(
    data: Data, graph: Graph, treatment: Treatments, outcome: Subject, **options: Unpack[EffectOptions]
) -> refutation.Reruns:
    """The whole estimate again, with the treatment dealt out at random and on two halves of the rows.

    Args:
        data, graph, treatment, outcome, options: As for `effect` or `shift_effect`.

    Returns:
        The `placebo`, which should be near zero, and the `halves`, which should agree.
    """
    return refutation.reruns(*_fitted(data, graph, treatment, outcome, options))
