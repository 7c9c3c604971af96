"""A jump at a cutoff: local lines on each side, corrected for curvature (Calonico, Cattaneo and Titiunik 2014).

diff-diff chooses the bandwidths. The fit is made here because its own knows neither clusters nor weights.
"""

import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..basics import Floats, Integers, Mask
from ..errors import InputError
from ..stats.regression.least_squares import solver
from .estimate import Linearised

#: On each side, and within any bandwidth.
FEWEST_VALUES, FEWEST_ROWS = 4, 15
_MOST_TUNING_ROWS = 20_000
_FEWEST_CLUSTERS = 5


@dataclass(frozen=True, eq=False)
class CutoffRows:
    """Rows in order of their distance above the cutoff, which is negative below it."""

    distance: Floats
    above: Mask
    weights: Floats
    clusters: Integers
    #: Where each is in the table.
    positions: Integers

    def subset(self, rows: Mask | Integers) -> "CutoffRows":
        return CutoffRows(*(part[rows] for part in vars(self).values()))

    @property
    def sides(self) -> tuple[Mask, Mask]:
        return ~self.above, self.above

    @property
    def is_enough(self) -> bool:
        sides = (self.distance[side] for side in self.sides)
        return all(len(own) >= FEWEST_ROWS and np.count_nonzero(np.diff(own)) + 1 >= FEWEST_VALUES for own in sides)

    @property
    def least_bandwidth(self) -> float:
        reaches = [np.sort(np.abs(self.distance[side])) for side in self.sides]
        return 1.1 * max(max(own[FEWEST_ROWS - 1], np.unique(own)[FEWEST_VALUES - 1]) for own in reaches)


@dataclass(frozen=True)
class Bandwidths:
    #: For the lines, and for the curvature that corrects them.
    main: float
    pilot: float

    def times(self, factor: float) -> "Bandwidths":
        return Bandwidths(self.main * factor, self.pilot * factor)


@dataclass(frozen=True, eq=False)
class Jump:
    size: Linearised
    #: The corrected limit from below and from above, and the slope on each side.
    limits: tuple[float, float]
    slopes: tuple[float, float]
    rows: tuple[int, int]


def best_bandwidths(rows: CutoffRows, values: Floats, takeup: Floats | None = None) -> Bandwidths:
    """Those of least mean squared error. A large table is thinned, and they are scaled back at their known rates."""
    from diff_diff import RegressionDiscontinuity

    kept = np.arange(len(values))
    if len(values) > _MOST_TUNING_ROWS:
        kept = np.sort(np.random.default_rng(0).choice(kept, _MOST_TUNING_ROWS, replace=False))
    reach = float(np.abs(rows.distance).max())
    # diff-diff counts a row at the cutoff as above it.
    places = np.where(rows.above, rows.distance, np.minimum(rows.distance, -1e-12 * reach)) / reach
    frame = pd.DataFrame({"x": places, "y": values / (values.std() or 1), "t": 0 if takeup is None else takeup})
    try:
        with warnings.catch_warnings(action="ignore"):
            fit = RegressionDiscontinuity().fit(frame.iloc[kept], "y", "x", takeup=None if takeup is None else "t")
        found = np.array([fit.h_left, fit.b_left]) * (len(kept) / len(values)) ** np.array([1 / 5, 1 / 7])
    except (ValueError, TypeError, ArithmeticError):
        # Values without noise, or at few distinct scores, have no best bandwidth, or a complex one.
        found = np.zeros(2)
    return Bandwidths(*np.maximum(np.nan_to_num(found) * reach, rows.least_bandwidth).tolist())


def jump(rows: CutoffRows, values: Floats, bandwidths: Bandwidths) -> Jump:
    """Above minus below."""
    near = np.abs(rows.distance) < max(bandwidths.main, bandwidths.pilot)
    rows, values = rows.subset(near), values[near]
    clusters, distinct = pd.factorize(rows.clusters)
    if len(distinct) < _FEWEST_CLUSTERS:
        raise InputError(f"An interval needs at least {_FEWEST_CLUSTERS} clusters near the cutoff.")
    influence, limits, slopes, counts = np.zeros(len(values)), [], [], []
    for sign, side in zip((-1, 1), rows.sides, strict=True):
        places, own = rows.distance[side] / bandwidths.main, values[side]
        powers = places ** np.arange(3)[:, None]
        line = solver(powers[:2], rows.weights[side] * (1 - np.abs(places)).clip(0))
        curve = solver(powers, rows.weights[side] * (1 - np.abs(rows.distance[side]) / bandwidths.pilot).clip(0))
        shares = line[0] - line[0] @ powers[2] * curve[2]
        leverage = np.sum(powers * curve, axis=0).clip(max=0.9)
        influence[side] = sign * shares * (own - curve @ own @ powers) / (1 - leverage)
        limits.append(float(shares @ own))
        slopes.append(float(line[1] @ own / bandwidths.main))
        counts.append(int(np.sum(np.abs(places) < 1)))
    size = Linearised(limits[1] - limits[0], np.bincount(clusters, influence).astype(float))
    return Jump(size, (limits[0], limits[1]), (slopes[0], slopes[1]), (counts[0], counts[1]))


def density_jump(rows: CutoffRows) -> tuple[float, float] | None:
    """How dense the rows are just above, over just below, and the p-value of Cattaneo, Jansson and Ma (2020)."""
    from diff_diff import RDDensityTest

    # A cluster that shares one score is one draw of it.
    frame = pd.DataFrame({"x": rows.distance, "above": rows.above, "cluster": rows.clusters}).drop_duplicates()
    if len(values := np.unique(frame["x"])) <= len(frame) / 2:
        # Rounded scores are spread over their step, so that a pile at the cutoff is no jump in itself.
        step = np.median(np.diff(values))
        edge = (frame["x"][frame["above"]].min() + frame["x"][~frame["above"]].max()) / 2
        frame["x"] += step * np.random.default_rng(0).uniform(-0.5, 0.5, len(frame)) - edge
    frame["x"] /= frame["x"].std()
    try:
        with warnings.catch_warnings(action="ignore"):
            found = RDDensityTest().fit(frame, "x")
    except (ValueError, ArithmeticError):
        return None
    ratio = found.f_right / found.f_left if found.f_left > 0 else np.inf
    return (float(ratio), float(found.p_value)) if np.isfinite(found.p_value) else None
