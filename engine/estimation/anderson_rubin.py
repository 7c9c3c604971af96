"""The slopes that leave the outcome unrelated to all the instruments: an interval that holds however weak they are."""

import math

import numpy as np
from numpy.polynomial import Polynomial
from scipy.special import chdtri

from ..basics import NORMAL_95, Floats


def one_instrument(outcome: Floats, dose: Floats, critical: float = NORMAL_95) -> tuple[float, float]:
    """From each unit's score: the instrument times the outcome, and times the treatment."""
    count = len(dose)
    scores = np.array([outcome, -dose])
    centred = scores - scores.mean(axis=1, keepdims=True)
    return _accepted(
        _quadratic(np.outer(*[scores.sum(axis=1)] * 2) - critical**2 * centred @ centred.T * count / (count - 1))
    )


def several_instruments(outcome: Floats, dose: Floats, inflation: float) -> tuple[float, float]:
    """The jackknife test of Mikusheva and Sun (2022), against a chi-square so that it holds for few instruments too.

    The scores have one row for each orthonormal instrument. `inflation` makes up for the freedom that controls took.
    """
    scores, count = (outcome, -dose), len(dose)
    lengths = [np.einsum("ki,ki->i", scores[first], scores[second]) for first, second in ((0, 0), (0, 1), (1, 1))]
    own = np.array(lengths) * [[1], [2], [1]]
    totals = np.array([part.sum(axis=1) for part in scores])
    statistic = _quadratic(totals @ totals.T) - inflation * Polynomial(own.sum(axis=1))
    mixed = outcome @ dose.T
    spread = np.array([outcome @ outcome.T, -mixed - mixed.T, dose @ dose.T]).reshape(3, -1)
    products = 2 * inflation**2 * (spread @ spread.T - own @ own.T)
    variance = Polynomial([np.trace(products[::-1], offset) for offset in range(-2, 3)])
    critical = (chdtri(count, 0.05) - count) / math.sqrt(2 * count)
    return _accepted(statistic**2 - critical**2 * variance, statistic)


def _quadratic(form: Floats) -> Polynomial:
    return Polynomial([form[0, 0], 2 * form[0, 1], form[1, 1]])


def _accepted(*tests: Polynomial) -> tuple[float, float]:
    """The span of the slopes at which any of these is negative; NaN if there are none."""
    roots = np.concatenate([test.roots() for test in tests])
    edges = np.array([-math.inf, *np.sort(roots.real[np.abs(roots.imag) < 1e-9]), math.inf])
    reach = 1 + 2 * np.abs(edges[1:-1]).max(initial=0)
    middles = np.convolve(np.clip(edges, -reach, reach), [0.5, 0.5], "valid")
    accepted = np.flatnonzero(np.any([test(middles) <= 0 for test in tests], axis=0))
    return (edges[accepted[0]], edges[accepted[-1] + 1]) if len(accepted) else (math.nan, math.nan)
