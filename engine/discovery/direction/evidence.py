"""Each method's own opinion: which way it points, how strongly, and whether its assumptions fit."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import chdtrc

from ...stats.normality import jarque_bera
from .additive import LEVEL, AdditiveTest
from .combiner import trained_combiner
from .features import Features, log_dependence
from .pair import COARSE_VALUES

Lean = Literal["forward", "backward", "neither"]
Suitability = Literal["fits", "fails", "untestable", "inapplicable"]

_FAINT = 0.15
_STRICT_LEVEL = 0.001

#: By method: the model whose noise is tested, and the feature that is lower in the direction it points to.
METHODS = {
    "additive": ("additive", "dependence"),
    "likelihood": ("additive", "spread"),
    "lingam": ("linear", "steady_cost"),
    "scale_likelihood": ("student", "cost"),
    "scale_independence": ("student", "dependence"),
    "quantile": ("quantile", "loss"),
    "post_nonlinear": ("warped", "dependence"),
    "discrete": ("discrete", "dependence"),
}


@dataclass(frozen=True)
class MethodEvidence:
    #: A key of `METHODS`.
    method: str
    lean: Lean
    #: From 0 to 1: how much more often right than wrong such evidence is, on simulations that fit its assumptions.
    strength: float
    assumptions: Suitability


def contrast(method: str, forward: Features, backward: Features) -> float:
    """Positive for forward."""
    name = ".".join(METHODS[method])
    return (backward[name] - forward[name]) * np.exp(forward["cause.rows"] / 2)


def suitability(method: str, forward: Features, backward: Features) -> Suitability:
    """Assumptions fit if the model stands in either direction."""
    model = METHODS[method][0]
    coarse = any(
        way["cause.unordered"] or way["cause.distinct"] <= np.log(COARSE_VALUES) for way in (forward, backward)
    )
    applies = forward["discrete.applies"] if method == "discrete" else not coarse
    if not applies:
        return "inapplicable"
    if method == "quantile":
        return "untestable"
    passing = [way for way in (forward, backward) if way[f"{model}.p_value"] > LEVEL]
    if model in ("student", "warped"):
        # These flexible models can flatten the broad pattern that HSIC looks for, and leave a finer one.
        passing = [way for way in passing if way[f"{model}.fine_p_value"] > _STRICT_LEVEL]
    if method == "likelihood":
        passing = [way for way in passing if _looks_gaussian(way, "student")]
    if method == "lingam":
        passing = [way for way in passing if not (_looks_gaussian(way, model) and _looks_gaussian(way, "cause"))]
    return "fits" if passing else "fails"


def _looks_gaussian(way: Features, group: str) -> bool:
    """By the Jarque-Bera test, at a strict level since the noise is only estimated."""
    statistic = jarque_bera(np.exp(way["cause.rows"]), way[f"{group}.skew"], np.exp(way[f"{group}.kurtosis"]))
    return chdtrc(2, statistic) > _STRICT_LEVEL


def gather_evidence(forward: Features, backward: Features, additive: AdditiveTest) -> tuple[MethodEvidence, ...]:
    """The first two methods report the test and the scores of every row, as the page shows them."""
    forward = forward | _as_features(additive.forward_statistic, additive.forward_p, additive.scores["forward"])
    backward = backward | _as_features(additive.backward_statistic, additive.backward_p, additive.scores["backward"])
    found = []
    for method, (unit, slope) in trained_combiner().calibration.items():
        assumptions = suitability(method, forward, backward)
        log_odds = (
            0 if assumptions == "inapplicable" else slope * np.arcsinh(contrast(method, forward, backward) / unit)
        )
        strength = float(abs(np.tanh(log_odds / 2)))
        lean: Lean = "neither" if strength < _FAINT else "forward" if log_odds > 0 else "backward"
        found.append(MethodEvidence(method, lean, strength, assumptions))
    return tuple(found)


def _as_features(statistic: float, p_value: float, score: float) -> Features:
    dependence = float(log_dependence(statistic))
    return {"additive.dependence": dependence, "additive.p_value": p_value, "additive.spread": -score / 2}
