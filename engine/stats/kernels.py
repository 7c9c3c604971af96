"""Kernel matrices of one variable, held as thin factors F with K = F F'."""

import numpy as np

from ..basics import Floats
from .blocks import blocks
from .ranks import evenly_ranked

_BANDWIDTH_ROWS = 1_000
_PIVOT_ROWS = 2_000
_MOST_PIVOTS = 96
_BLOCK_ROWS = 2_048


def bandwidth(values: Floats) -> float:
    """The median distance between rows over √2, as in R's dHSIC.

    Where over half of all pairs tie, R uses 0.001, which depends on units; this uses the untied pairs.
    """
    ordered = np.sort(values)
    if len(ordered) > _BANDWIDTH_ROWS:
        ordered = evenly_ranked(ordered, _BANDWIDTH_ROWS)
    ordered = ordered - ordered[len(ordered) // 2]
    rows = len(ordered)
    pairs = rows * (rows - 1) // 2
    following = np.arange(1, rows + 1)

    def reach(distance: float) -> np.ndarray:
        return ordered.searchsorted(ordered + distance, "right")

    below = reach(0)
    tied = int((below - following).sum())
    if tied == pairs:
        return 1.0
    wanted = pairs // 2 if tied <= pairs // 2 else (pairs + tied) // 2
    # Bisect until few pairs are left between the bounds, then select among those.
    low, high = 0.0, 2 * (ordered[-1] - ordered[0])
    above = np.full(rows, rows)
    # The answer is usually near the distance between these quantiles.
    guesses = [ordered[int(rows * (0.5 + half))] - ordered[int(rows * (0.5 - half))] for half in (0.17, 0.23)]
    while (above - below).sum() > 8 * rows and high - low > 1e-9 * high:
        guesses = [guess for guess in guesses if low < guess < high]
        middle = guesses[0] if guesses else (low + high) / 2
        ends = reach(middle)
        if (ends - following).sum() > wanted:
            high, above = middle, ends
        else:
            low, below = middle, ends
    counts = above - below
    first = np.repeat(np.arange(rows), counts)
    second = np.arange(counts.sum()) + np.repeat(below - np.cumsum(counts) + counts, counts)
    place = wanted - (below - following).sum()
    return float(np.partition(ordered[second] - ordered[first], place)[place] / np.sqrt(2))


def gaussian_factor(values: Floats, tolerance: float = 1e-8) -> Floats:
    """A pivoted Cholesky factor of the Gaussian kernel, exact to `tolerance` in each entry.

    It has 12 to 30 columns on ordinary data. Each far outlier needs a column of its own, up to 96 in all.
    """
    ordered = np.sort(values)
    middle, width = ordered[len(ordered) // 2], np.sqrt(2) * bandwidth(ordered)
    scaled, distinct = (values - middle) / width, np.unique((ordered - middle) / width)
    if len(distinct) <= _PIVOT_ROWS:
        return _pivoted_cholesky(distinct, tolerance)[0][np.searchsorted(distinct, scaled)]
    # Quantiles cover the bulk, and the values nearest to an even grid cover the tails.
    grid = np.searchsorted(distinct, np.linspace(distinct[0], distinct[-1], _PIVOT_ROWS // 4)[:-1])
    candidates = np.union1d(evenly_ranked(distinct, _PIVOT_ROWS), distinct[grid])
    factor, pivots = _pivoted_cholesky(candidates, tolerance)
    # Not SciPy's triangular solver: its own pool of BLAS threads would fight NumPy's for the cores.
    mix = np.linalg.inv(factor[pivots].T)
    centres, whole = candidates[pivots, None], np.empty((len(scaled), len(pivots)))
    for block in blocks(len(scaled), _BLOCK_ROWS):
        gaps = centres - scaled[block]
        gaps *= -gaps
        np.matmul(np.exp(gaps, out=gaps).T, mix, out=whole[block])
    return whole


def _pivoted_cholesky(points: Floats, tolerance: float) -> tuple[Floats, list[int]]:
    columns = np.empty((_MOST_PIVOTS, len(points)))
    excess = np.full(len(points), 1 - tolerance)
    # Favouring the middle leaves only lone outliers unexplained when the columns run out.
    priority = 1 / (1 + points**2)
    pivots: list[int] = []
    for rank, column in enumerate(columns):
        pivot = int((excess * priority).argmax())
        if excess[pivot] <= 0:
            break
        gaps = points - points[pivot]
        np.exp(-gaps * gaps, out=column)
        column -= columns[:rank, pivot] @ columns[:rank]
        column *= (excess[pivot] + tolerance) ** -0.5
        excess -= column * column
        pivots.append(pivot)
    return columns[: len(pivots)].T, pivots


def indicator_factor(codes: Floats) -> Floats:
    """The kernel of a discrete variable: 1 where two rows are equal."""
    return (codes[:, None] == np.unique(codes)).astype(float)
