"""One column as a few orthonormal curves, smoothest first (the Demmler-Reinsch basis of a natural spline)."""

from dataclasses import dataclass

import numpy as np
from scipy.interpolate import PPoly

from ..basics import Floats
from ..table.column import Column
from .ranks import evenly_ranked

DEFAULT_SIZE = 8
_SPARE_KNOTS = 4
_MOST_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class Basis:
    """Call it on values to get one column per curve, with mean 0 and variance 1 on the values it was built on.

    A spline's first curve is the straight line, and all continue straight beyond the data. A constant
    column has no curves. Past 20,000 rows the curves are orthonormal on evenly spaced quantiles.
    """

    curves: PPoly
    #: The penalty on each curve's squared coefficient, up to a factor. Zero for the line.
    roughness: Floats

    @property
    def size(self) -> int:
        return len(self.roughness)

    def __call__(self, values: Floats) -> Floats:
        return self.curves(values)


def basis_for(column: Column, size: int = DEFAULT_SIZE) -> Basis:
    """Gaps are left out. A nominal column gets one curve per level but one, whatever `size` is."""
    values = column.values[~np.isnan(column.values)]
    return level_basis(values) if column.kind == "nominal" else spline_basis(values, size)


def level_basis(codes: Floats) -> Basis:
    levels, counts = np.unique(codes, return_counts=True)
    shares = counts / counts.sum()
    heights = _whitening(np.diag(shares) - np.outer(shares, shares))
    heights -= shares @ heights
    # One flat step per level; a level never seen falls on a zero step, so it gets the average.
    steps = np.zeros((1, int(levels[-1]) + 2, heights.shape[1]))
    steps[0, levels.astype(int)] = heights
    return Basis(PPoly(steps, np.arange(steps.shape[1] + 1) - 0.5), np.ones(heights.shape[1]))


def spline_basis(values: Floats, size: int = DEFAULT_SIZE) -> Basis:
    ordered = np.sort(values)
    if len(ordered) > _MOST_ROWS:
        ordered = evenly_ranked(ordered, _MOST_ROWS)
    knots = _knots(np.unique(ordered), size + _SPARE_KNOTS)
    if len(knots) < 2:
        return Basis(PPoly(np.zeros((1, 1, 0)), [0.0, 1.0]), np.zeros(0))
    cardinal = _cardinal(knots)
    design = cardinal(ordered)
    means = design.mean(axis=0)
    design -= means
    whiten = _whitening(design.T @ design / len(design))
    roughness, rotation = np.linalg.eigh(whiten.T @ _penalty(cardinal) @ whiten)
    heights = whiten @ rotation[:, :size]
    heights -= means @ heights
    heights *= np.where(heights[-1] < 0, -1, 1)
    roughness = np.concatenate([[0.0], np.maximum(roughness[1:size], 1e-9)])
    return Basis(_straight_beyond(cardinal.c @ heights, knots), roughness)


def _knots(distinct: Floats, count: int) -> Floats:
    """Quantiles of the distinct values, a little denser in the tails, where plain quantiles leave long gaps."""
    if len(distinct) > count:
        even = np.linspace(0, 1, count)
        levels = (even + (1 - np.cos(np.pi * even)) / 2) / 2
        distinct = distinct[np.unique((levels * (len(distinct) - 1)).round().astype(int))]
    # Values that differ by rounding error alone would make the spline singular.
    gaps = np.diff(distinct)
    if len(gaps) and gaps.min() > 1e-6 * gaps.max():
        return distinct
    return distinct[np.concatenate([[True], gaps > 1e-6 * np.median(gaps)])] if len(gaps) else distinct


def _cardinal(knots: Floats) -> PPoly:
    """For each knot, the natural cubic spline that is 1 there and 0 at the others. SciPy's is far slower to set up."""
    widths, heights = knots[1:] - knots[:-1], np.eye(len(knots))
    slopes, bends = (heights[1:] - heights[:-1]) / widths[:, None], np.zeros_like(heights)
    spans, inner = widths[:-1] + widths[1:], np.arange(len(knots) - 2)
    system = 2 * np.eye(len(inner))
    system[inner[1:], inner[:-1]], system[inner[:-1], inner[1:]] = widths[1:-1] / spans[1:], widths[1:-1] / spans[:-1]
    bends[1:-1] = np.linalg.solve(system, 6 * (slopes[1:] - slopes[:-1]) / spans[:, None])
    start, end, steps = bends[:-1], bends[1:], widths[:, None]
    pieces = [(end - start) / (6 * steps), start / 2, slopes - steps * (2 * start + end) / 6, heights[:-1]]
    return PPoly.construct_fast(np.array(pieces), knots)


def _whitening(covariance: Floats) -> Floats:
    """For curves that sum to one, whose covariance therefore has exactly one null direction."""
    variances, directions = np.linalg.eigh(covariance)
    return directions[:, 1:] / np.sqrt(np.maximum(variances[1:], 1e-14 * variances[-1]))


def _penalty(cardinal: PPoly) -> Floats:
    """Squared curvature, with each knot interval as the unit of length, so that skew does not distort it."""
    widths = np.diff(cardinal.x)[:, None]
    start = 2 * cardinal.c[1] * widths**2
    end = start + 6 * cardinal.c[0] * widths**3
    return (start.T @ start + end.T @ end + (start.T @ end + end.T @ start) / 2) / 3


def _straight_beyond(pieces: Floats, knots: Floats) -> PPoly:
    width, last = knots[-1] - knots[0], knots[-1] - knots[-2]
    heights = pieces[3, 0], np.array([last**3, last**2, last, 1]) @ pieces[:, -1]
    slopes = pieces[2, 0], np.array([3 * last**2, 2 * last, 1, 0]) @ pieces[:, -1]
    ends = np.zeros((4, 2, pieces.shape[2]))
    ends[2] = slopes
    ends[3] = heights[0] - width * slopes[0], heights[1]
    breaks = np.concatenate([[knots[0] - width], knots, [knots[-1] + width]])
    return PPoly.construct_fast(np.concatenate([ends[:, :1], pieces, ends[:, 1:]], axis=1), breaks)
