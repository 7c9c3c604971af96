"""One variable in the forms that the noise models need, and the measures that they share."""

import zlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...basics import Floats, Integers
from ...stats.basis import spline_basis
from ...stats.scaling import standardised, untied_ranks
from .smoother import Smoother

CURVES = 12
_SCALE_CURVES = 8
_FAR = 5.0
_BUMP_REACH, _BUMP_STEPS = 4.5, 100
_BUMP_GRID = np.linspace(-_BUMP_REACH, _BUMP_REACH, round(2 * _BUMP_REACH * _BUMP_STEPS) + 1)
_BUMPS = np.exp(-2 * (_BUMP_GRID[:, None] - np.linspace(-4.2, 4.2, 15)) ** 2)
_BUMPS = (_BUMPS / np.linalg.norm(_BUMPS, axis=1, keepdims=True)).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Margin:
    """A variable as a cause or as an effect, in rising order. Both arrays have mean 0 and variance near 1."""

    values: Floats
    #: With ties spread over the interval that they were rounded from, so that it has a density.
    untied: Floats
    #: Fits on orthonormal curves of `values`.
    smoother: Smoother

    @cached_property
    def scale_smoother(self) -> Smoother:
        return Smoother(self.smoother.features[: 1 + _SCALE_CURVES], self.smoother.roughness[:_SCALE_CURVES])

    @cached_property
    def entropy(self) -> float:
        return float(entropy(self.untied))

    @cached_property
    def negentropy(self) -> float:
        return float(negentropy(standardised(self.untied)))

    @cached_property
    def skew(self) -> float:
        return float(self.values**2 @ self.values / len(self.values))

    @cached_property
    def kernel(self) -> Floats:
        """Centred, with one row for each bump."""
        factor = bumps(self.values)
        return (factor - factor.mean(axis=0, dtype=float).astype(np.float32)).T.copy()

    @cached_property
    def kernel_covariance(self) -> Floats:
        return self.kernel @ self.kernel.T / len(self.values)


def margin_of(ordered: Floats) -> tuple[Margin, Integers]:
    """Of sorted values; and the place of each in it, since spreading ties changes their order."""
    values = standardised(_reined_in(standardised(ordered)))
    basis = spline_basis(values, min(CURVES, len(values) // 5))
    untied = _untied(values)
    order = np.argsort(untied)
    return Margin(values[order], untied[order], Smoother.of(basis, values[order])), untied_ranks(untied)


def _reined_in(values: Floats) -> Floats:
    """Far outliers are drawn in, keeping their order, so that a few rows cannot decide."""
    low, middle, high = np.quantile(values, [0.04, 0.5, 0.96])
    scaled = (values - middle) / ((high - low) / 3.5 or 1.0)
    return np.clip(scaled, -_FAR, _FAR) + np.sign(scaled) * np.log1p(np.log1p(np.maximum(np.abs(scaled) - _FAR, 0)))


def _untied(values: Floats) -> Floats:
    distinct, place, counts = np.unique(values, return_inverse=True, return_counts=True)
    gaps = np.diff(distinct)
    nearest = np.minimum(np.append(gaps, gaps[-1]), np.append(gaps[0], gaps))
    # A floor or ceiling has close neighbours, and would otherwise stay a spike.
    widths = np.where(counts > 1, np.maximum(nearest, counts / len(values) / 2), 0)
    # Seeded by content: the same draws whichever of the two columns this is, and in any units.
    random = np.random.default_rng(zlib.crc32(place.astype(np.int64).tobytes()))
    return values + widths[place] * random.uniform(-0.5, 0.5, len(values))


def entropy(ordered: Floats, reach: float = 0.5) -> Floats:
    """Differential entropy from the spacings of sorted values (Vasicek 1976), along the last axis."""
    rows = ordered.shape[-1]
    step = max(1, round(reach * rows**0.5))
    places = np.arange(rows)
    low, high = np.maximum(places - step, 0), np.minimum(places + step, rows - 1)
    spacings = ordered.take(high, axis=-1) - ordered.take(low, axis=-1)
    return np.log(spacings * (rows / (high - low)) + 1e-6).sum(axis=-1) / rows


def upright(values: Floats) -> Floats:
    """With the longer tail pointing up."""
    scaled = standardised(values)
    return -values if (scaled * scaled) @ scaled < -1e-7 * len(values) else values


def negentropy(scaled: Floats) -> Floats:
    """Distance from a Gaussian by two robust moments (Hyvärinen 1998): cruder than `entropy`, and steadier."""
    rows = scaled.shape[-1]
    even, odd = log_cosh(scaled).sum(axis=-1) / rows, np.vecdot(scaled, np.exp(scaled * scaled / -2)) / rows
    return 79.047 * (even - 0.37457) ** 2 + 7.4129 * odd**2


def log_cosh(values: Floats) -> Floats:
    size = np.abs(values)
    return size + np.log(0.5 + 0.5 * np.exp(-2 * size))


def bumps(scaled: Floats) -> Floats:
    """A factor of a Gaussian kernel of fixed width, along a new last axis: far cheaper than an exact one."""
    return _BUMPS.take(((scaled + _BUMP_REACH) * _BUMP_STEPS + 0.51).astype(int), axis=0, mode="clip")
