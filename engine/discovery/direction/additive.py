"""The additive-noise test (Hoyer and others 2009) and the likelihood score, on every row."""

from dataclasses import dataclass, replace

import numpy as np

from ...basics import DEFAULT_SEED, Floats
from ...stats.additive import AdditiveRegression
from ...stats.fine_curves import curve_count, fine_basis
from ...stats.independence import FEW_ROWS, Independence, independence
from ...stats.kernels import bandwidth, gaussian_factor, indicator_factor
from ...stats.regression.penalised import smooth
from ...stats.scaling import centre_and_unit
from ...table.column import Column
from .. import tuning
from .discrete import is_tied
from .pair import Pair

#: A model is rejected below this p-value.
LEVEL = 0.05
_EXACT = 1e-12
_MANY_ROWS = 100_000
_FAR_BANDWIDTHS = 10
_REFITS = 5


@dataclass(frozen=True)
class AdditiveTest:
    """Forward is x → y. Each p-value is that of "the residual is independent of the input"."""

    forward_p: float
    backward_p: float
    #: Rows times HSIC. Unlike the p-values, these can still be compared when both models are firmly rejected.
    forward_statistic: float
    backward_statistic: float
    #: Minus the summed log residual variances, for "forward", "backward" and "independent". Higher is better.
    scores: dict[str, float]
    permuted: bool
    rows_tested: int


class Curve:
    """An effect fitted on its cause. It works in shares of each column's range, so that any units are safe.

    HSIC mistakes the least misfit for dependence, so this spline is finer than the scores', above all in the tails.
    """

    def __init__(self, cause: Column, effect: Column) -> None:
        self._cause, self._effect = cause, effect
        x, y = _scaled(cause, cause.values), _scaled(effect, effect.values)
        self._basis = fine_basis(replace(cause, values=x), curve_count(len(x)))
        design = self._basis(x)
        means, target = design.mean(axis=0), y
        design -= means
        gram = design.T @ design
        for refit in range(_REFITS + 1):
            centred = target - target.mean()
            fit = smooth(gram, centred @ design, centred @ centred, len(x), [self._basis.roughness])
            self._coefficients, self._intercept = fit.coefficients, target.mean() - means @ fit.coefficients
            residuals = y - target.mean() - design @ fit.coefficients
            middle, unit = centre_and_unit(residuals[:_MANY_ROWS])
            if not refit and (np.abs(residuals - middle).max() < tuning.WILD * unit or is_tied(y)):
                break
            # Wild rows bend a least-squares curve, which would pass for dependence. So draw them in, and fit again.
            target = (
                y - residuals + np.clip(residuals, middle - tuning.DRAWN_IN * unit, middle + tuning.DRAWN_IN * unit)
            )
        #: An exact fit leaves zeros, not rounding error.
        self.scaled_residuals: Floats = residuals * (residuals.var() > _EXACT * y.var())

    def __call__(self, at: Floats) -> Floats:
        scaled = self._intercept + self._basis(_scaled(self._cause, at)) @ self._coefficients
        return scaled * _unit(self._effect) + self._effect.values.min()


def _unit(column: Column) -> float:
    return 1.0 if column.kind == "nominal" else float(np.ptp(column.values)) or 1.0


def _scaled(column: Column, values: Floats) -> Floats:
    return (values - column.values.min()) / _unit(column)


def kernel_of(column: Column) -> Floats:
    return indicator_factor(column.values) if column.kind == "nominal" else _kernel(_scaled(column, column.values))


def _kernel(values: Floats) -> Floats:
    if len(values) > _MANY_ROWS:
        # Each far outlier costs the factor a column. Treating them as equal leaves the test valid.
        middle, reach = np.median(values), _FAR_BANDWIDTHS * bandwidth(values)
        values = np.clip(values, middle - reach, middle + reach)
    return gaussian_factor(values)


def likelihood_scores(pair: Pair) -> dict[str, float]:
    x, y = pair.x, pair.y
    regression = AdditiveRegression([replace(column, values=_scaled(column, column.values)) for column in (x, y)])

    def log_variance(effect: Column, *causes: Column) -> float:
        variance = regression.variance(effect.name, [cause.name for cause in causes])
        return float(np.log(variance) + 2 * np.log(_unit(effect)))

    return {
        "forward": -log_variance(x) - log_variance(y, x),
        "backward": -log_variance(y) - log_variance(x, y),
        "independent": -log_variance(x) - log_variance(y),
    }


def additive_test(pair: Pair, permute: bool = False, seed: int = DEFAULT_SEED) -> AdditiveTest:
    def test(cause: Column, effect: Column) -> Independence:
        residuals = Curve(cause, effect).scaled_residuals
        return independence([kernel_of(cause), _kernel(residuals)], permute, seed, cause.units)

    forward, backward = test(pair.x, pair.y), test(pair.y, pair.x)
    return AdditiveTest(
        forward.p_value,
        backward.p_value,
        forward.statistic,
        backward.statistic,
        likelihood_scores(pair),
        permuted=pair.x.units is None and (permute or pair.rows < FEW_ROWS),
        rows_tested=forward.rows_used,
    )
