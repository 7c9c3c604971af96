"""Ways to write an effect as a function of its cause and of noise. Each gives back the noise that it implies.

Residuals are leave-one-out, so that a flexible fit gains nothing by passing through lone points. The effect's
values come in the order of the cause's.
"""

from dataclasses import dataclass

import numpy as np

from ...basics import Floats
from .margin import Margin
from .smoother import Smoother

_TAIL_FREEDOM = 5
_SMALLEST_SCALE = 1e-3


@dataclass(frozen=True, eq=False)
class NoiseFit:
    """effect = centre + scale × noise, to first order."""

    centre: Floats
    scale: Floats
    noise: Floats
    #: Effective degrees of freedom of the curve.
    freedom: float


def _curve(smoother: Smoother, target: Floats) -> tuple[Floats, Floats, float]:
    """The penalised fit, its leave-one-out residuals and its degrees of freedom."""
    fit = smoother.fit(target)
    return fit.fitted, smoother.left_out(target, fit), float(fit.kept.sum() - 1)


def linear(cause: Margin, effect: Floats) -> NoiseFit:
    centre = cause.values * (cause.values @ effect) / (cause.values @ cause.values)
    return NoiseFit(centre, np.ones(len(centre)), effect - centre, 1.0)


def additive(cause: Margin, effect: Floats) -> NoiseFit:
    centre, residuals, freedom = _curve(cause.smoother, effect)
    return NoiseFit(centre, np.ones(len(effect)), residuals, freedom)


def absolute_scale(cause: Margin, start: NoiseFit) -> NoiseFit:
    """The additive fit, with a second curve for the mean absolute residual (Strobl and Lasko 2023)."""
    size = np.abs(start.noise)
    scale = cause.scale_smoother.fit(size).fitted
    scale = np.maximum(scale, 0.15 * size.mean() + _SMALLEST_SCALE)
    return NoiseFit(start.centre, scale, start.noise / scale, start.freedom)


def student_scale(cause: Margin, effect: Floats, start: NoiseFit) -> NoiseFit:
    """Centre and log scale fitted together under Student's t noise (Tran and others 2024), by Fisher scoring."""
    fit = start
    for _ in range(2):
        trust = (_TAIL_FREEDOM + 1) / (_TAIL_FREEDOM + fit.noise**2)
        step = (trust * fit.noise**2 - 1) * (_TAIL_FREEDOM + 3) / (2 * _TAIL_FREEDOM)
        scale = np.exp(cause.scale_smoother.fit(np.log(fit.scale) + step).fitted) + _SMALLEST_SCALE
        centre, residuals, freedom = _curve(cause.smoother.weighted(trust / scale**2), effect)
        fit = NoiseFit(centre, scale, residuals / scale, freedom)
    return fit


def post_nonlinear(cause: Margin, shapes: Floats, slopes: Floats) -> NoiseFit:
    """h(effect) = f(cause) + Gaussian noise, with h rising, by maximum likelihood (Zhang and Hyvärinen 2009).

    h is a mix of `shapes`, curves of the effect of which the first row is the line; `slopes` are their derivatives.
    """
    size, rows = shapes.shape
    explained = cause.smoother.features @ shapes.T / rows
    left = shapes @ shapes.T / rows - explained.T @ explained + 1e-6 * np.eye(size)
    mix = np.eye(size)[0] / np.sqrt(left[0, 0])
    # Newton's method on a convex loss, with steps cut short so that h keeps rising.
    for _ in range(6):
        relative = slopes / (mix @ slopes)
        gradient = relative.sum(axis=1) / rows - left @ mix
        step = np.linalg.solve(left + relative @ relative.T / rows, gradient)
        mix = mix + step / max(1.0, -(step @ relative).min() / 0.7)
        if step @ gradient < 1e-4:
            break
    centre, residuals, freedom = _curve(cause.smoother, mix @ shapes)
    return NoiseFit(centre, 1 / (mix @ slopes), residuals, freedom)
