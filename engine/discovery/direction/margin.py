"""One variable in the forms that the noise models need, and the measures that they share."""

import zlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...basics import Floats, Integers
from ...stats.basis import spline_basis
from ...stats.scaling import standardised, untied_ranks

CURVES = 12
_FAR = 5.0
_BUMP_CENTRES = np.linspace(-4.2, 4.2, 15)


@dataclass(frozen=True, eq=False)
class Margin:
    """A variable as a cause or as an effect. Both arrays have mean 0 and variance near 1."""

    values: Floats
    #: With ties spread over the interval that they were rounded from, so that it has a density.
    untied: Floats
    #: Orthonormal smooth curves of `values`, one per column, and the penalty on each.
    curves: Floats
    roughness: Floats

    @cached_property
    def ranks(self) -> Integers:
        return untied_ranks(self.untied)

    @cached_property
    def entropy(self) -> float:
        return entropy(np.sort(self.untied))

    @cached_property
    def negentropy(self) -> float:
        return negentropy(standardised(self.untied))

    @cached_property
    def kernel(self) -> Floats:
        return bumps(self.values)


def margin_of(raw: Floats) -> Margin:
    values = standardised(_reined_in(standardised(upright(raw))))
    basis = spline_basis(values, min(CURVES, len(values) // 5))
    return Margin(values, _untied(values), basis(values), basis.roughness)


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


def entropy(ordered: Floats, reach: float = 0.5) -> float:
    """Differential entropy from the spacings of sorted values (Vasicek 1976), averaged over any leading axis."""
    rows = ordered.shape[-1]
    step = max(1, round(reach * rows**0.5))
    places = np.arange(rows)
    low, high = np.maximum(places - step, 0), np.minimum(places + step, rows - 1)
    return float(np.log((ordered[..., high] - ordered[..., low]) * (rows / (high - low)) + 1e-6).mean())


def upright(values: Floats) -> Floats:
    """With the longer tail pointing up."""
    scaled = standardised(values)
    return -values if (scaled * scaled) @ scaled < -1e-7 * len(values) else values


def negentropy(scaled: Floats) -> float:
    """Distance from a Gaussian by two robust moments (Hyvärinen 1998): cruder than `entropy`, and steadier."""
    size = np.abs(scaled)
    log_cosh = (size + np.log1p(np.exp(-2 * size))).mean() - np.log(2)
    return float(79.047 * (log_cosh - 0.37457) ** 2 + 7.4129 * (scaled * np.exp(-size * size / 2)).mean() ** 2)


def bumps(scaled: Floats) -> Floats:
    """A factor of a Gaussian kernel of fixed width: far cheaper than an exact one, for comparing many fits."""
    factor = np.exp(-2 * (np.clip(scaled, -4.5, 4.5) - _BUMP_CENTRES[:, None]) ** 2)
    return (factor / np.sqrt(np.einsum("ij,ij->j", factor, factor))).T
