"""The slope of a line whose two ends share a hidden cause, from noise that is not normal.

The cause's own noise moves the effect along the true slope, and the hidden cause moves it along another. The data show
both slopes, but not which is which (Hoyer, Shimizu, Kerminen and Palviainen 2008). They are the roots of a
quadratic whose coefficients cancel the third derivatives of the log characteristic function at every frequency, as
they do the cumulants in Schkoda, Robeva and Drton 2024. The generalised method of moments judges each pair of slopes.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import chdtri

from ..basics import Floats, Mask
from .normality import jarque_bera
from .regression.least_squares import residuals

#: Fewer rows cannot fill in the moments' covariance. More would be surer than the grid is fine, and reject any model.
_FEWEST_ROWS, MOST_ROWS = 300, 3_000
#: A column of fewer values is no sum of continuous noises.
_FEWEST_VALUES = 50
#: Frequencies, in standard deviations: two rings of five directions. Higher ones hold little but sampling error.
_FREQUENCIES = np.outer([0.5, 1.2 * np.exp(0.1j * np.pi)], np.exp(0.2j * np.pi * np.arange(5))).ravel()
#: Neighbouring frequencies say nearly the same, so their variances get this share added.
_RIDGE = 0.01
#: The angles of the slopes that are tried, between the cause and the rest of the effect, both standardised.
_STEP = np.pi / 51
_ANGLES = np.arange(-25, 26) * _STEP
_MOST_MISFIT = chdtri(2 * len(_FREQUENCIES) - 2, 0.05)
#: If the cause could be normal, every pair of slopes fits, and only chance would prefer one.
_NOT_NORMAL = chdtri(2, 0.001)
#: A slope is plausible within this much of the least misfit: chi-squared at 5%, for both slopes at once.
_PLAUSIBLE = chdtri(2, 0.05)


class Slope(NamedTuple):
    value: float
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class ConfoundedSlope:
    #: Of least squares, and the spread of what that leaves in units of the cause's.
    plain: float
    scale: float
    #: Hansen's statistic for each pair of `_ANGLES`.
    misfits: Floats

    @property
    def misfit(self) -> float:
        return float(self.misfits.min())

    @property
    def _plausible(self) -> Mask:
        return self.misfits <= self.misfit + _PLAUSIBLE

    def _at(self, angle: float) -> float:
        return float(self.plain + self.scale * np.tan(angle))

    @property
    def candidates(self) -> tuple[Slope, Slope] | None:
        """The lower slope and the higher. None if two lines do not fit, or if either slope could be anything."""
        if self.misfit > _MOST_MISFIT or self._plausible[[0, -1]].any():
            return None
        best = sorted(np.unravel_index(self.misfits.argmin(), self.misfits.shape))
        lower, higher = (
            Slope(*map(self._at, (_ANGLES[place], _ANGLES[own].min() - _STEP / 2, _ANGLES[own].max() + _STEP / 2)))
            for place, own in zip(best, np.nonzero(np.triu(self._plausible)), strict=True)
        )
        return lower, higher


def confounded_slope(cause: Floats, effect: Floats, given: Floats) -> ConfoundedSlope | None:
    """`given` has a row for the constant and for each term of the known causes. None if the columns will not do."""
    pair = np.array([cause, effect])[:, :MOST_ROWS]
    if pair.shape[1] < _FEWEST_ROWS or min(len(np.unique(one)) for one in pair) < _FEWEST_VALUES:
        return None
    cause, effect = residuals(given[:, :MOST_ROWS], pair)
    if cause.std() < 1e-6 * pair[0].std() or _looks_normal(cause / cause.std()):
        return None
    plain = cause @ effect / (cause @ cause)
    rest = effect - plain * cause
    if rest.std() < 1e-6 * pair[1].std():
        return None
    moments, covariance = _third_derivatives(cause / cause.std(), rest / rest.std())
    covariance *= 1 + _RIDGE * np.eye(moments.shape[1])[:, None]
    first, second = np.triu_indices(len(_ANGLES))
    a, b = _ANGLES[first], _ANGLES[second]
    quadratics = np.stack([np.sin(a) * np.sin(b), -np.sin(a + b), np.cos(a) * np.cos(b)], axis=1)
    left = quadratics @ moments
    variances = np.einsum("pa,pb,akbl->pkl", quadratics, quadratics, covariance, optimize=True)
    weighted = np.linalg.solve(variances, left[..., None])[..., 0]
    misfits = np.empty((len(_ANGLES), len(_ANGLES)))
    misfits[first, second] = misfits[second, first] = np.vecdot(left, weighted)
    return ConfoundedSlope(float(plain), float(rest.std() / cause.std()), misfits)


def _looks_normal(standardised: Floats) -> bool:
    skewness, kurtosis = (float(np.mean(standardised**power)) for power in (3, 4))
    return jarque_bera(len(standardised), skewness, kurtosis) < _NOT_NORMAL


def _third_derivatives(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """In xxx, xxy and xyy, with real and imaginary parts side by side; and their covariance.

    Each is a third cumulant of the rows, weighted by a wave of that frequency.
    """
    waves = np.exp(1j * (np.outer(_FREQUENCIES.real, x) + np.outer(_FREQUENCIES.imag, y)))
    waves /= waves.sum(axis=1, keepdims=True)

    def mean(values: np.ndarray) -> np.ndarray:
        return (waves * values).sum(axis=-1, keepdims=True)

    x, y = x - mean(x), y - mean(y)
    xx, xy, yy = mean(x * x), mean(x * y), mean(y * y)
    terms = np.array([x * (x * x - 3 * xx), x * (x * y - 2 * xy) - y * xx, y * (x * y - 2 * xy) - x * yy])
    moments = mean(terms)
    influence = waves * (terms - moments)
    moments, influence = (np.concatenate([one.real, one.imag], axis=1) for one in (moments[..., 0], influence))
    flat = influence.reshape(moments.size, -1)
    return moments, (flat @ flat.T).reshape(*moments.shape, *moments.shape)
