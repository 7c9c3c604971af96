"""Quick estimates under rival graphs: spline regressions that share one matrix of cross-products."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import combinations, pairwise

import numpy as np

from ..basics import Floats, Mask
from ..stats.basis import Basis, level_basis, spline_basis
from ..stats.confounded_slope import MOST_ROWS, Slope, confounded_slope
from ..stats.regression.least_squares import generalised_inverse, residuals
from ..stats.rows import take
from ..table.column import Column
from .estimate import Linearised
from .sample import Group, Sample, Setting

Covariates = tuple[str, ...]

MOST_VALUES = 400_000
_FEWEST_ROWS, _ROWS_PER_TERM = 2_000, 12
_MOST_LEVELS = 60
_TREATMENT_CURVES, _COVARIATE_CURVES = 6, 5
#: The share of a setting that may lie outside what the rows can show.
_TOLERANCE = 1e-4
_PRODUCT_PENALTY = 1e-4


class RivalFits:
    """The mean outcome under any setting, adjusted for each of several sets of covariates.

    The outcome is a sum of curves, with a product of the treatment and each covariate where the rows allow it. What
    a time role adjusts for is taken out of the outcome and of every term, since it holds under any graph.
    """

    def __init__(
        self, sample: Sample, column: Callable[[str], Column], sets: Sequence[Covariates], most_values: int
    ) -> None:
        names = sorted(set().union(*sets))
        self._rows = np.flatnonzero(sample.observed)[: max(_FEWEST_ROWS, most_values // (len(names) + 1))]
        self._whole, self._sample, self._sets = sample, sample.subset(self._rows), sets
        room = max(1, len(self._rows) // _ROWS_PER_TERM // (len(names) + 1))
        size, self._interacting = min(max(room - 1, 1), _COVARIATE_CURVES), int(room > 3)
        self._blocks = [
            _curves(replace(one, values=one.values[self._sample.positions]), size) for one in map(column, names)
        ]
        self._bases = [self._basis(one, min(room, _TREATMENT_CURVES)) for one in self._sample.treatments]
        self._design, self._outcomes = self._terms({}), self._sample.outcome.values
        #: The parts of the terms and of the outcome that time accounts for.
        self._timed: tuple[Floats | float, Floats | float] = 0.0, 0.0
        self._timed_freedom = 0
        if sample.timing.factors:
            within = self._sample.absorber.within
            design, outcomes = np.vstack([self._design[:1], within(self._design[1:])]), within(self._outcomes)
            self._timed = self._design - design, self._outcomes - outcomes
            self._design, self._outcomes, self._timed_freedom = design, outcomes, self._sample.levels_freedom
        widths = [len(block) + self._interacting for block in self._blocks]
        ends = np.cumsum([len(self._design) - sum(widths), *widths])
        spans = {name: np.arange(*span) for name, span in zip(names, pairwise(ends), strict=True)}
        self._places = [np.concatenate([np.arange(ends[0]), *map(spans.__getitem__, one)]) for one in sets]
        self._products = ends[1:] - 1 if self._interacting else ends[:0]
        self._solved: dict[bytes, tuple[Floats, list[Floats], Floats]] = {}

    def _basis(self, treatment: Column, most: int) -> Basis:
        """One curve more than the outcome shows a need for, with no covariates or with all, unless a line will do."""
        if treatment.levels:
            return level_basis(treatment.values)
        curves, needed = spline_basis(treatment.values, most)(treatment.values).T, 1
        for others in [], self._blocks:
            left = residuals(
                np.vstack([np.ones(len(self._rows)), *others]), np.vstack([curves, self._sample.outcome.values])
            )
            gains = np.linalg.qr(left.T).R[:, -1] ** 2
            noise = gains[-1] / len(self._rows) + 1e-12 * gains.sum() + 1e-300
            needed = max(needed, 1 + int(np.argmax(np.cumsum([0, *(gains[1:-1] / noise - 4)]))))
        return spline_basis(treatment.values, min(most, needed + (needed > 1)))

    def _terms(self, setting: Setting) -> Floats:
        curves, rows = [], len(self._rows)
        for column, basis in zip(self._sample.treatments, self._bases, strict=True):
            values = np.atleast_1d(setting.get(column.name, column.values))
            values = values[self._rows] if column.name in setting and len(values) > 1 else values
            curves.append(np.broadcast_to(basis(values).T, (basis.size, rows)))
        products = [first[:1] * second[:1] for first, second in combinations(curves, 2)]
        own = np.vstack([np.ones(rows), *curves, *products])
        leading = own[min(1, len(own) - 1)]
        return np.vstack([own, *(part for one in self._blocks for part in (one, leading * one[: self._interacting]))])

    def _solution(self, within: Mask, weights: Floats) -> tuple[Floats, list[Floats], Floats]:
        """The cross-products of these rows, and each set's inverse of them and its coefficients."""
        if (key := np.packbits(within).tobytes()) not in self._solved:
            weighted = self._design * weights
            gram, moments = weighted @ self._design.T, weighted @ self._outcomes
            # A product that the rows cannot show is taken to be zero.
            gram[self._products, self._products] += _PRODUCT_PENALTY * weights.sum()
            inverses = [generalised_inverse(gram[np.ix_(places, places)]) for places in self._places]
            self._solved[key] = gram, inverses, self._applied(inverses, moments)
        return self._solved[key]

    def _applied(self, inverses: Sequence[Floats], vector: Floats) -> Floats:
        applied = np.zeros((len(inverses), len(vector)))
        for row, places, inverse in zip(applied, self._places, inverses, strict=True):
            row[places] = inverse @ vector[places]
        return applied

    def means(self, setting: Setting, group: Group) -> dict[Covariates, Linearised | None]:
        """None where the rows never vary enough to show it."""
        sample, means = self._sample, dict[Covariates, Linearised | None].fromkeys(self._sets)
        shares = self._whole.outcome_shares(group)[self._rows]
        if not shares.any():
            return means
        within = np.ones(sample.rows, bool) if group.within is None else group.within[self._rows]
        shares, weights = shares / shares.sum(), within * sample.weights * sample.recorded
        gram, inverses, coefficients = self._solution(within, weights)
        supposed = self._terms(setting) - self._timed[0]
        aim = supposed @ shares
        directions, predicted = self._applied(inverses, aim), coefficients @ supposed + self._timed[1]
        corrections = (directions @ self._design) * weights * (self._outcomes - coefficients @ self._design)
        for place, (names, own) in enumerate(zip(self._sets, self._places, strict=True)):
            spare = (
                within.sum() - within.mean() * self._timed_freedom - np.sum(inverses[place] * gram[np.ix_(own, own)])
            )
            missed = np.linalg.norm((gram @ directions[place] - aim)[own]) / np.linalg.norm(aim[own])
            if spare > 2 and missed <= _TOLERANCE:
                means[names] = sample.average(
                    predicted[place], shares, corrections[place] * np.sqrt(within.sum() / spare)
                )
        return means


def confounded_slopes(sample: Sample, causes: Sequence[Column]) -> tuple[Slope, Slope] | None:
    """The two slopes that a hidden cause leaves open, given the treatment's other causes. For plain rows only."""
    if sample.has_arms or sample.clustered or sample.surveyed or sample.factors or sample.limits != (-np.inf, np.inf):
        return None
    rows = np.flatnonzero(sample.observed)[:MOST_ROWS]
    lines = [_curves(one, 1) for one in take(causes, sample.positions[rows])]
    cause, effect = sample.treatments[0].values[rows], sample.outcome.values[rows]
    found = confounded_slope(cause, effect, np.vstack([np.ones(len(rows)), *lines]))
    return found.candidates if found else None


def _curves(column: Column, size: int) -> Floats:
    """One row for each curve. A missing value counts as average, with a term of its own; rare levels count as one."""
    present = ~np.isnan(column.values)
    values, curves = column.values[present], np.zeros((0, len(present)))
    if len(values) and np.ptp(values):
        if column.kind == "nominal":
            levels, counts = np.unique(values, return_counts=True)
            common = levels[np.argsort(-counts, kind="stable")[:_MOST_LEVELS]]
            values = np.where(np.isin(values, common), values + 1, 0)
        basis = level_basis(values) if column.kind == "nominal" else spline_basis(values, size)
        curves = np.zeros((basis.size, len(present)))
        curves[:, present] = basis(values).T
    return curves if present.all() and len(curves) else np.vstack([curves, ~present])
