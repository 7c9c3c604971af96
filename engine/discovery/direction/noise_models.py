"""Ways to write an effect as a function of its cause and of noise. Each gives back the noise that it implies.

Residuals are leave-one-out, so that a flexible fit gains nothing by passing through lone points.
"""

from dataclasses import dataclass

import numpy as np

from ...basics import Floats
from ...stats.regression.families import Gaussian
from ...stats.regression.penalised import RIDGE, Penalty, fit_penalised
from .margin import Margin

_TAIL_FREEDOM = 5
_SCALE_CURVES = 8
_SMALLEST_SCALE = 1e-3


@dataclass(frozen=True, eq=False)
class NoiseFit:
    """effect = centre + scale × noise, to first order."""

    centre: Floats
    scale: Floats
    noise: Floats
    #: Effective degrees of freedom of the curve.
    freedom: float


def _curve(cause: Margin, target: Floats, weights: Floats, size: int | None = None) -> tuple[Floats, Floats, float]:
    """The penalised fit, its leave-one-out residuals and its degrees of freedom."""
    weights, features = weights / weights.mean(), np.vstack([np.ones(len(target)), cause.curves.T[:size]])
    penalty = Penalty.smoothing([np.zeros(1), cause.roughness[:size]], RIDGE * len(target))
    fit = fit_penalised(Gaussian(target), features, penalty, weights)
    fitted, leverage = fit.coefficients @ features, weights * np.sum((fit.root @ features) ** 2, axis=0)
    return fitted, (target - fitted) / (1 - np.minimum(leverage, 0.7)), float(fit.freedom[1:].sum())


def linear(cause: Margin, effect: Margin) -> NoiseFit:
    centre = cause.values * (cause.values @ effect.values) / (cause.values @ cause.values)
    return NoiseFit(centre, np.ones(len(centre)), effect.untied - centre, 1.0)


def additive(cause: Margin, effect: Margin) -> NoiseFit:
    ones = np.ones(len(cause.values))
    centre, residuals, freedom = _curve(cause, effect.untied, ones)
    return NoiseFit(centre, ones, residuals, freedom)


def absolute_scale(cause: Margin, start: NoiseFit) -> NoiseFit:
    """The additive fit, with a second curve for the mean absolute residual (Strobl and Lasko 2023)."""
    size = np.abs(start.noise)
    scale = _curve(cause, size, start.scale, _SCALE_CURVES)[0]
    scale = np.maximum(scale, 0.15 * size.mean() + _SMALLEST_SCALE)
    return NoiseFit(start.centre, scale, start.noise / scale, start.freedom)


def student_scale(cause: Margin, effect: Margin, start: NoiseFit) -> NoiseFit:
    """Centre and log scale fitted together under Student's t noise (Tran and others 2024), by Fisher scoring."""
    fit, ones = start, np.ones(len(start.noise))
    for _ in range(2):
        trust = (_TAIL_FREEDOM + 1) / (_TAIL_FREEDOM + fit.noise**2)
        step = (trust * fit.noise**2 - 1) * (_TAIL_FREEDOM + 3) / (2 * _TAIL_FREEDOM)
        scale = np.exp(_curve(cause, np.log(fit.scale) + step, ones, _SCALE_CURVES)[0]) + _SMALLEST_SCALE
        centre, residuals, freedom = _curve(cause, effect.untied, trust / scale**2)
        fit = NoiseFit(centre, scale, residuals / scale, freedom)
    return fit


def post_nonlinear(cause: Margin, shapes: Floats, slopes: Floats) -> NoiseFit:
    """h(effect) = f(cause) + Gaussian noise, with h rising, by maximum likelihood (Zhang and Hyvärinen 2009).

    h is a mix of `shapes`, curves of the effect of which the first is the line; `slopes` are their derivatives.
    """
    rows = len(shapes)
    explained = cause.curves.T @ shapes / rows
    left = shapes.T @ shapes / rows - explained.T @ explained + 1e-6 * np.eye(shapes.shape[1])
    mix = np.eye(len(left))[0] / np.sqrt(left[0, 0])
    # Newton's method on a convex loss, with steps cut short so that h keeps rising.
    for _ in range(6):
        relative = slopes.T / (slopes @ mix)
        step = np.linalg.solve(left + relative @ relative.T / rows, relative.mean(axis=1) - left @ mix)
        mix = mix + step / max(1.0, -(step @ relative).min() / 0.7)
    centre, residuals, freedom = _curve(cause, shapes @ mix, np.ones(rows))
    return NoiseFit(centre, 1 / (slopes @ mix), residuals, freedom)
