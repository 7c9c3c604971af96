"""The additive-noise test (Hoyer and others 2009) and the likelihood score, on every row."""

from dataclasses import dataclass, replace

import numpy as np

from ...basics import DEFAULT_SEED, Floats
from ...stats.basis import DEFAULT_SIZE, Basis, basis_for
from ...stats.fine_curves import curve_count, fine_basis
from ...stats.independence import FEW_ROWS, Independence, independence
from ...stats.kernels import bandwidth, gaussian_factor, indicator_factor
from ...stats.scaling import centre_and_unit
from ...table.column import Column
from .. import tuning
from .discrete import is_tied
from .pair import Pair
from .reuse import Reuse
from .smoother import Smoother

#: A model is rejected below this p-value.
LEVEL = 0.05
_EXACT = 1e-12
_MANY_ROWS = 100_000
_FAR_BANDWIDTHS = 10
_REFITS = 5
_BEYOND_ONE_SPREAD = 0.32
#: Moves a p-value by less than a thousandth of itself.
_KERNEL_ERROR = 1e-6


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

    def __init__(self, cause: Column, effect: Column, reuse: Reuse | None = None) -> None:
        self._cause, self._effect = cause, effect
        self._basis, smoother = (reuse or Reuse(len(cause.values))).sorted(_fine_curves, cause)
        order = np.argsort(cause.values)
        y = _scaled(effect, effect.values)[order]
        fit = smoother.fit(y)
        sizes = np.abs(y - fit.fitted)
        # Wild rows bend a least-squares curve, which would pass for dependence. So draw them in, and fit again.
        is_wild = np.count_nonzero(tuning.WILD * sizes >= sizes.max()) < _BEYOND_ONE_SPREAD * len(y) and not is_tied(y)
        for _ in range(_REFITS * is_wild):
            residuals = y - fit.fitted
            middle, unit = centre_and_unit(residuals[:: 1 + len(y) // _MANY_ROWS])
            reach = tuning.DRAWN_IN * unit
            fit = smoother.fit(fit.fitted + np.clip(residuals, middle - reach, middle + reach))
        self._coefficients, residuals = fit.coefficients, y - fit.fitted
        #: An exact fit leaves zeros, not rounding error.
        self.scaled_residuals: Floats = np.empty(len(y))
        self.scaled_residuals[order] = residuals * (residuals.var() > _EXACT * y.var())

    def __call__(self, at: Floats) -> Floats:
        scaled = self._coefficients[0] + self._basis(_scaled(self._cause, at)) @ self._coefficients[1:]
        return scaled * _unit(self._effect) + self._effect.values.min()


def _fine_curves(cause: Column) -> tuple[Basis, Smoother]:
    x = _scaled(cause, cause.values)
    basis = fine_basis(replace(cause, values=x), curve_count(len(x)))
    return basis, Smoother.of(basis, x)


def _plain_curves(cause: Column, size: int) -> Smoother:
    x = _scaled(cause, cause.values)
    return Smoother.of(basis_for(replace(cause, values=x), size), x)


def variance_left(cause: Column, effect: Floats, reuse: Reuse, size: int = DEFAULT_SIZE) -> float:
    """By a spline of the cause with this many curves."""
    smoother = reuse.sorted(_plain_curves, cause, max(min(size, len(effect) // 4), 1))
    y = effect[np.argsort(cause.values)]
    residuals = y - smoother.fit(y).fitted
    return float(max(residuals @ residuals / (len(y) - 1), 1e-14 * y.var()))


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
    return gaussian_factor(values, _KERNEL_ERROR)


def likelihood_scores(pair: Pair, reuse: Reuse) -> dict[str, float]:
    x, y = (_scaled(column, column.values) for column in (pair.x, pair.y))
    alone_x, alone_y = x.var(ddof=1), y.var(ddof=1)
    variances = {
        "forward": alone_x * variance_left(pair.x, y, reuse),
        "backward": alone_y * variance_left(pair.y, x, reuse),
        "independent": alone_x * alone_y,
    }
    units = 2 * (np.log(_unit(pair.x)) + np.log(_unit(pair.y)))
    return {model: float(-np.log(product) - units) for model, product in variances.items()}


def additive_test(
    pair: Pair, permute: bool = False, seed: int = DEFAULT_SEED, reuse: Reuse | None = None
) -> AdditiveTest:
    reuse = reuse or Reuse(pair.rows)

    def test(cause: Column, effect: Column) -> Independence:
        residuals = Curve(cause, effect, reuse).scaled_residuals
        return independence([reuse.by_row(kernel_of, cause), _kernel(residuals)], permute, seed, cause.units)

    forward, backward = test(pair.x, pair.y), test(pair.y, pair.x)
    return AdditiveTest(
        forward.p_value,
        backward.p_value,
        forward.statistic,
        backward.statistic,
        likelihood_scores(pair, reuse),
        permuted=pair.x.units is None and (permute or pair.rows < FEW_ROWS),
        rows_tested=forward.rows_used,
    )
