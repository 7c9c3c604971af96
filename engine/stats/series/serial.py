"""Intervals where errors persist from one step to the next."""

import numpy as np
from scipy.signal import lfilter

from ...basics import Floats, Integers
from ..regression.least_squares import generalised_inverse

_MOST_BLOCKS = 200
#: From errors that alternate a little to a random walk, closest where the variance changes fastest.
_CORRELATIONS = 1 - np.linspace(0.03, 1.2, 40) ** 2


def time_blocks(steps: Integers) -> Integers:
    """Each row's stretch of time. Stretches are so long that they hardly depend on each other (Bester et al. 2011)."""
    distinct, places = np.unique(steps, return_inverse=True)
    count = min(round(1.5 * np.sqrt(len(distinct))), _MOST_BLOCKS)
    return places * count // len(distinct)


def serial_variance(design: Floats, target: Floats, weights: Floats, steps: Integers, units: Integers) -> float:
    """Of `weights @ target`, where the target is a sum of the design's rows and of AR(1) errors within each unit.

    Residuals understate how much errors persist, so this averages over every correlation by its restricted likelihood.
    """
    order = np.lexsort([steps, units])
    stacked, weights, steps, units = np.vstack([design, target])[:, order], weights[order], steps[order], units[order]
    starts = np.diff(units, prepend=-1) != 0
    distances = np.diff(steps, prepend=0).clip(1)
    rank = np.linalg.matrix_rank(design)
    freedom = max(len(target) - rank, 5)
    logs, variances = [], []
    for correlation in _CORRELATIONS:
        carried = np.where(starts, 0, correlation**distances)
        fresh = np.sqrt(1 - carried**2)
        whitened = (stacked - carried * np.roll(stacked, 1, axis=1)) / fresh
        gram = whitened @ whitened.T
        left = max(gram[-1, -1] - gram[-1, :-1] @ generalised_inverse(gram[:-1, :-1]) @ gram[-1, :-1], 1e-300)
        volume = np.log(np.linalg.eigvalsh(gram[:-1, :-1])[::-1][:rank].clip(1e-300)).sum()
        # Near a random walk the likelihood is flat, and the prior decides: it is that of Berger and Yang (1994).
        logs.append(-np.log(fresh).sum() - volume / 2 - freedom / 2 * np.log(left) - np.log1p(correlation) / 2)
        variances.append(left / (freedom - 2) * _spread(weights, steps, units, correlation))
    return float(np.average(variances, weights=np.exp(np.array(logs) - max(logs))))


def _spread(weights: Floats, steps: Integers, units: Integers, correlation: float) -> float:
    """The variance of a weighted sum of AR(1) errors, each of variance 1."""
    grid = np.zeros((units.max() + 1, np.ptp(steps) + 1))
    np.add.at(grid, (units, steps - steps.min()), weights)
    return float(np.sum(grid * (2 * lfilter([1], [1, -correlation], grid) - grid)))
