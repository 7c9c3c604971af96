"""How strong a hidden confounder would have to be to explain an effect away."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...basics import Floats
from ...estimation.contrast import Manipulation
from ...estimation.effect import summarise
from ...estimation.response import Response
from ...estimation.routes.adjusted import Adjusted
from ...stats.regression.terms import Design, Factor, Inputs, is_unordered

_BENCHMARK_ROWS = 20_000
#: VanderWeele and Ding's (2017) conversion from a standardised difference to a log risk ratio.
_LOG_RATIO_PER_SD = 0.91


@dataclass(frozen=True, eq=False)
class Sensitivity:
    """Each figure comes twice: to bring the estimate to zero, and to bring the interval's nearer end to zero."""

    e_values: tuple[float, float]
    robustness_values: tuple[float, float]
    #: The effect as a multiple of the bias that `_bias_factor` scales.
    relative_effect: float
    #: By measured covariate, strongest first: its partial R² with the `treatment` and the `outcome`; the most that a
    #: hidden one as strong could have (`hidden treatment`, `hidden outcome`); the `bias` that it could then cause;
    #: and whether that `erases` the effect, by bringing its interval to zero.
    benchmarks: pd.DataFrame


def e_value(ratio: float) -> float:
    """VanderWeele and Ding (2017)."""
    ratio = max(ratio, 1 / ratio)
    return ratio + math.sqrt(ratio * (ratio - 1))


def robustness_value(relative_effect: float) -> float:
    """Cinelli and Hazlett (2020): the equal partial R² with both ends at which the bias reaches the effect."""
    return 2 / (1 + math.sqrt(1 + 4 / relative_effect**2)) if relative_effect else 0.0


def hidden_twin(with_treatment: Floats, with_outcome: Floats) -> tuple[Floats, Floats]:
    """Cinelli and Hazlett's (2020) bounds on the partial R² of a hidden confounder as strong as a measured one.

    They exceed the measured one's own, which is taken against a residual that still holds the hidden one.
    """
    treatment = np.minimum(with_treatment / (1 - with_treatment + 1e-12), 1 - 1e-9)
    return treatment, np.minimum((1 + treatment) / (1 - treatment) * with_outcome / (1 - with_outcome + 1e-12), 1)


def _bias_factor(with_treatment: Floats, with_outcome: Floats) -> Floats:
    return np.sqrt(with_outcome * with_treatment / np.maximum(1 - with_treatment, 1e-9))


def hidden_confounding(fitted: Response, change: Manipulation) -> Sensitivity:
    """The bias bound is that of Chernozhukov et al. (2022), which for a linear model is Cinelli and Hazlett's."""
    response = fitted.adjusted("Sensitivity figures")
    sample, worlds, effect = response.sample, change.worlds(response), summarise(response, change)
    weights = response.weights(worlds.first, worlds.group) - response.weights(worlds.second, worlds.group)
    scale = response.noise * math.sqrt(sample.rows * weights @ weights) + 1e-12 * abs(effect.value) + 1e-300
    sizes = abs(effect.value), min(abs(effect.low), abs(effect.high)) if effect.excludes_zero else 0.0
    if ratio := effect.risk_ratio:
        ratios = [ratio.value, ratio.low if ratio.low > 1 else min(ratio.high, 1)]
    else:
        ratios = [math.exp(min(_LOG_RATIO_PER_SD * size / np.nanstd(sample.outcome.values), 100)) for size in sizes]
    treatment = sample.received(worlds.first) * 1.0 if sample.has_arms else sample.treatments[0].values
    benchmarks = _benchmarks(response, treatment)
    measured = benchmarks[["treatment", "outcome"]].to_numpy().T
    hidden = hidden_twin(*measured)
    benchmarks["hidden treatment"], benchmarks["hidden outcome"] = hidden
    benchmarks["bias"] = scale * _bias_factor(*hidden)
    # The benchmark is an estimate too, and is given the benefit of one standard error.
    generous = np.minimum(np.sqrt(measured) + (1 - measured) / math.sqrt(min(sample.rows, _BENCHMARK_ROWS)), 1) ** 2
    benchmarks["erases"] = scale * _bias_factor(*hidden_twin(*generous)) >= sizes[1]
    return Sensitivity(
        (e_value(ratios[0]), e_value(ratios[1])),
        (robustness_value(sizes[0] / scale), robustness_value(sizes[1] / scale)),
        sizes[0] / scale,
        benchmarks.sort_values("bias", ascending=False, ignore_index=True),
    )


def _benchmarks(response: Adjusted, treatment: Floats) -> pd.DataFrame:
    """The share of what the other covariates leave unexplained that each one explains, as a line and a square."""
    sample = response.sample
    rows = np.flatnonzero(sample.observed)[:_BENCHMARK_ROWS]
    inputs = Inputs(sample.covariates)
    terms = inputs.linear_terms()[1:]
    terms += [(Factor(column.name, "square"),) for column in sample.covariates if not is_unordered(column)]
    owners = np.array([term[0].column for term in terms], object)
    design, absorber, roots = (
        Design(inputs.values, rows)(terms),
        sample.subset(rows).absorber,
        np.sqrt(sample.weights[rows] / sample.weights[rows].mean()),
    )

    def shares(target: Floats, held: Floats) -> list[float]:
        left, target = (roots * absorber.residuals(held, part) for part in (design, target))
        inverse = np.linalg.inv(left @ left.T + 1e-8 * len(rows) * np.eye(len(left)))
        slopes = inverse @ left @ target
        unexplained = np.sum((target - slopes @ left) ** 2)
        parts = (owners == name for name in inputs.columns)
        gains = [slopes[own] @ np.linalg.solve(inverse[np.ix_(own, own)], slopes[own]) for own in parts]
        return [gain / (gain + unexplained + 1e-300) for gain in gains]

    return pd.DataFrame(
        {
            "covariate": list(inputs.columns),
            "treatment": np.array(shares(treatment[rows], design[:0]), float),
            "outcome": np.array(shares(sample.outcome.values[rows], treatment[None, rows]), float),
        }
    )
