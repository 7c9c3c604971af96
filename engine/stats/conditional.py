"""A nonlinear test of conditional independence, for columns of any kind.

Curves of both variables are regressed on a tensor-product spline of the conditioning set, and what is left must be
uncorrelated: the generalised covariance measure of Shah and Peters (2020), on several curves at once.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, ndtri

from ..basics import Floats, Integers, Mask
from ..table.column import Column
from .additive import cauchy_combinations
from .basis import level_basis, spline_basis
from .ranks import by_frequency
from .regression.families import Spread
from .regression.penalised import Penalty, fit_penalised
from .rows import without_gaps
from .scaling import standardised, uniform_ranks
from .tensor import Projection, tensor_design
from .units import unit_sums

_EXACT = 1e-10
_TRIMMED = 0.015
_MOST_BUMPS = 14
#: The partial correlation that misfit alone can leave. It adds to the sampling error, and counts only with many rows.
_MISFIT = 0.01
_SPREAD_CURVES = 7
_MOST_TERMS = 250
_ROWS_PER_TERM = 5
_PROBE_CURVES = 6
_MOST_PROBED_LEVELS = 8
#: So many variables are tested at once: enough to spare the calls, and few enough to stay in the cache.
_BATCH = 24


@dataclass(frozen=True)
class Dependence:
    p_value: float
    #: The largest share of what the conditioning set leaves unexplained that the other variable explains.
    strength: float


def _common_levels(codes: Floats) -> Floats:
    """Contrasts of the most frequent levels, with the rest as one."""
    merged = by_frequency(codes, _MOST_PROBED_LEVELS).astype(float)
    return level_basis(merged)(merged)


def probe(column: Column) -> Floats:
    """The curves through which a column is seen when it is the other variable: smoothest first, zero in its gaps."""
    present = ~np.isnan(column.values)
    if column.kind == "nominal":
        curves = _common_levels(column.values[present])
    else:
        # Halfway between ranks and their normal scores: tails count, and no outlier decides alone.
        ranks = uniform_ranks(column.values[present])
        scores = ndtri(ranks) + 3 * ranks
        curves = spline_basis(scores, _PROBE_CURVES)(scores)
    filled = np.zeros((len(present), curves.shape[1]), order="F")
    filled[present] = curves
    return filled


def _orthonormal(residuals: Floats) -> tuple[Floats, Integers]:
    """Of a stack of variables, each with a row for each curve: the curves, and how many of them count.

    They keep their order, but each that the conditioning set and the earlier curves determine goes last.
    """
    size, rows = residuals.shape[1:]
    triangles = np.linalg.cholesky(residuals @ residuals.mT + 1e-10 * rows * np.eye(size))
    determined = np.einsum("ijj->ij", triangles) ** 2 <= 1e-6 * rows
    order = np.argsort(determined, axis=1, kind="stable")[:, :, None]
    return np.take_along_axis(np.linalg.inv(triangles), order, axis=1) @ residuals, size - determined.sum(axis=1)


def usable_rows(subject: Column, given: Sequence[Column]) -> Mask:
    """Rows without a gap, less those in the far tails of a given column.

    Splines fit worst there, and two misfits would pass for dependence. Choosing rows by what is given biases nothing.
    """
    usable = without_gaps([subject, *given])
    for column in (column for column in given if not column.levels and usable.any()):
        low, high = np.nanquantile(column.values, [_TRIMMED, 1 - _TRIMMED], method="nearest")
        usable &= (low <= column.values) & (column.values <= high)
    return usable


def _bumps(values: Floats, count: int) -> Floats:
    """Evenly spaced, for the stretches of a skewed column where the spline's knots, at quantiles, are far apart."""
    places = (values - values.min()) / (np.ptp(values) or 1) * count
    return np.exp(-((places[:, None] - np.arange(count) - 0.5) ** 2))


def _mean_design(subject: Column, given: Sequence[Column]) -> Floats:
    rows = len(subject.values)
    splines = tensor_design(given, rows, min(rows // _ROWS_PER_TERM, _MOST_TERMS))
    count = min(rows // (40 * max(len(given), 1)), _MOST_BUMPS)
    return np.hstack([splines, *(_bumps(column.values, count) for column in given if not column.levels)])


def own_noise(subject: Column, given: Sequence[Column]) -> Floats:
    """What is left of a numeric column once its mean and its spread are fitted on these columns."""
    values, design = standardised(subject.values), _mean_design(subject, given)
    noise = Projection(design).noise(values)
    if noise.var() < _EXACT:
        return np.zeros(len(values))
    features = tensor_design(given, len(values), min(len(values) // 25, 60), _SPREAD_CURVES).T
    penalty, spread = Penalty.ridge(np.ones(len(features))), np.ones(len(values))
    for refit in (True, True, False):
        sizes = Spread(np.abs(noise) + 0.3 * np.abs(noise).mean())
        change = np.exp(fit_penalised(sizes, features, penalty, steps=2).coefficients @ features)
        noise, spread = noise / change, spread * change
        if refit:
            noise = Projection(design / spread[:, None]).noise(values / spread)
    return noise


def _aspects(subject: Column, projection: Projection) -> list[Floats]:
    """What is tested of the subject: its level and, where it has more than two values, its spread."""
    if subject.kind == "nominal":
        return [_common_levels(subject.values)]
    if subject.levels:
        return np.hsplit(spline_basis(subject.values, 2)(subject.values), [1])
    noise = projection.noise(standardised(subject.values))
    if noise.var() < _EXACT:
        return []
    # Rounding keeps ties tied, whatever the units.
    scores = ndtri(uniform_ranks(noise.round(8)))[:, None]
    return [scores, np.abs(scores)]


class Conditioned:
    """One subject given some columns, ready to be tested against many others. None of these may have gaps."""

    def __init__(self, subject: Column, given: Sequence[Column]) -> None:
        design = _mean_design(subject, given)
        #: False when the rows are too few for even the simplest curve of each given column.
        self.testable = design.shape[1] > 1 or all(np.ptp(column.values) == 0 for column in given)
        self._projection = Projection(design)
        self._units = subject.units
        self._misfit = _MISFIT if given else 0.0
        aspects = (_orthonormal(self._residuals([aspect])) for aspect in _aspects(subject, self._projection))
        self._aspects = [curves[0, :count] for curves, (count,) in aspects if count]

    def test(self, other: Floats) -> Dependence:
        """`other` is a `probe` on the same rows."""
        return self.tests([other])[0]

    def tests(self, others: Sequence[Floats], rows: Integers | None = None) -> list[Dependence]:
        """Of probes on the same rows, or on more rows, of which these are the subject's."""
        found = [Dependence(1.0, 0.0)] * len(others)
        for start in range(0, len(others) if self._aspects else 0, _BATCH):
            curves, counts = _orthonormal(self._residuals(others[start : start + _BATCH], rows))
            for count in set(counts) - {0}:
                places = np.flatnonzero(counts == count)
                alike = (curves if len(places) == len(curves) else curves[places])[:, :count]
                sums = [alike @ aspect.T for aspect in self._aspects]
                p_values = np.hstack([self._p_values(alike, *one) for one in zip(self._aspects, sums, strict=True)])
                strengths = np.max([np.linalg.matrix_norm(own, ord=2) for own in sums], axis=0) ** 2
                combined = cauchy_combinations(p_values).tolist()
                for place, p_value, strength in zip(places.tolist(), combined, strengths.tolist(), strict=True):
                    found[start + place] = Dependence(p_value, strength)
        return found

    def _residuals(self, variables: Sequence[Floats], rows: Integers | None = None) -> Floats:
        """By variable, curve and row. Zeros fill up for a variable with fewer curves."""
        rows = np.arange(len(variables[0])) if rows is None else rows
        stack = np.empty((len(variables), max(one.shape[1] for one in variables), len(rows)))
        for own, variable in zip(stack, variables, strict=True):
            variable.T.take(rows, axis=1, out=own[: variable.shape[1]], mode="clip")
            own[variable.shape[1] :] = 0
        return self._projection.residuals(stack.reshape(-1, len(rows)).T).T.reshape(stack.shape)

    def _p_values(self, curves: Floats, aspect: Floats, sums: Floats) -> Floats:
        """For each variable: by its smoothest curve, the smoothest three and all. `sums` are their products."""
        variables, count, rows = curves.shape
        # The rows' own variance allows for unequal spread, but runs low when few rows carry it, as with rare events.
        # So no direction is given less variance than it would have under equal spread.
        parts = (curves[:, :, None] * (aspect / np.sqrt(self._projection.retained))).reshape(-1, rows)
        parts = parts if self._units is None else unit_sums(parts.T, self._units).T
        parts = parts.reshape(variables, count * len(aspect), -1)
        variances, directions = np.linalg.eigh(parts @ parts.mT)
        variances = np.maximum(variances, 1 / self._projection.spare) + self._misfit**2
        triangles = np.linalg.cholesky(directions * variances[:, None] @ directions.mT)
        statistics = np.cumsum(np.linalg.solve(triangles, sums.reshape(variables, -1, 1))[:, :, 0] ** 2, axis=1)
        sizes = len(aspect) * np.unique(np.minimum([1, 3, count], count))
        return np.minimum(chdtrc(sizes, statistics[:, sizes - 1]), 0.99)
