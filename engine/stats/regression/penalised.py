"""The one fitter: Newton's method on a penalised likelihood, with smoothness chosen by restricted likelihood."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtri

from ...basics import Floats, Integers, Mask
from .families import Family, Likelihood, ScoreFamily, cross_products

#: Per row of a least-squares fit. Keeps copies and exact combinations of columns solvable, and changes nothing else.
RIDGE = 1e-9
#: A weak prior on features of unit variance, which keeps coefficients finite when they separate the classes.
SEPARATION_RIDGE = 0.02
_MOST_HALVINGS = 30


class Penalty(NamedTuple):
    """What is added to the information's diagonal: `fixed`, and `tuned`, which fits scale by one factor per group."""

    fixed: Floats
    tuned: Floats
    groups: Integers

    @classmethod
    def ridge(cls, fixed: Floats) -> "Penalty":
        return cls(fixed, np.zeros(len(fixed)), np.zeros(len(fixed), int))

    @classmethod
    def smoothing(cls, roughness: Sequence[Floats], ridge: float) -> "Penalty":
        """One group for each term, given the roughness of its features."""
        parts = [part / np.median(part[part > 0]) if part.any() else part for part in roughness]
        tuned = np.concatenate([np.zeros(0), *parts])
        return cls(np.full(len(tuned), ridge), tuned, np.repeat(np.arange(len(parts)), [len(part) for part in parts]))

    @property
    def total(self) -> Floats:
        return self.fixed + self.tuned

    def picked(self, places: Integers | Mask | slice) -> "Penalty":
        return Penalty(self.fixed[places], self.tuned[places], self.groups[places])


class PenalisedFit(NamedTuple):
    coefficients: Floats
    #: One entry per coefficient, with the smoothness that was chosen.
    penalty: Penalty
    #: The `inverse_root` of the penalised information.
    root: Floats
    #: Each coefficient's effective degrees of freedom.
    freedom: Floats
    #: Of least squares: minus half the residual sum of squares.
    log_likelihood: float
    #: Of the noise in least squares, and otherwise 1.
    variance: float

    @property
    def inverse(self) -> Floats:
        """Times `variance`, this is the Bayesian covariance of the coefficients."""
        return self.root.T @ self.root

    def retuned(self) -> Penalty:
        """The one smoothness selector: a Fellner-Schall update (Wood and Fasiolo 2017)."""
        fixed, tuned, groups = self.penalty
        used = np.bincount(groups, self.freedom * (tuned > 0)) + 1e-9
        factors = used / (np.bincount(groups, tuned * self.coefficients**2) / self.variance + 1e-12)
        return Penalty(fixed, tuned * np.minimum(np.maximum(factors, 1e-3), 1e3)[groups], groups)


def inverse_root(matrix: Floats, added: Floats | float = 0.0) -> Floats:
    """The inverse of the lower Cholesky factor, with `added` on the diagonal and a trace more against collinearity."""
    raised = matrix.copy()
    diagonal = raised.reshape(-1)[:: len(matrix) + 1]
    diagonal *= 1 + 1e-11
    diagonal += added
    if not len(matrix):
        return raised
    return dtrtri(dpotrf(raised.T, lower=1, overwrite_a=1)[0], lower=1, overwrite_c=1)[0]


def fit_penalised(
    family: Family,
    features: Floats,
    penalty: Penalty,
    weights: Floats | None = None,
    *,
    start: Floats | None = None,
    steps: int = 30,
    tolerance: float = 0.02,
) -> PenalisedFit:
    """`features` has one row per entry of the penalty, the constant first. `weights` has one entry per column."""
    return maximise(family.on(features, weights), penalty, start, steps, tolerance)


def maximise(
    likelihood: Likelihood, penalty: Penalty, start: Floats | None = None, steps: int = 30, tolerance: float = 0.02
) -> PenalisedFit:
    """Stops once a step moves neither the deviance nor any group's degrees of freedom by `tolerance`."""
    at, flat, layout, quadratic, rows = likelihood
    penalty, coefficients = penalty if layout is None else penalty.picked(layout), flat if start is None else start
    height, gradient, information = at(coefficients)
    tuning, factored = steps > 1 and penalty.tuned.any(), None
    previous: np.ndarray | float = np.inf
    for steps_left in reversed(range(steps)):
        if tuning or information is not factored:
            total, factored = penalty.total, information
            root = inverse_root(information, total)
            freedom = np.maximum(1 - total * np.einsum("ij,ij->j", root, root), 0)
        moved = coefficients - flat
        whitened = root @ (gradient - total * moved)
        step = whitened @ root
        for _ in range(_MOST_HALVINGS):
            trial = at(reached := coefficients + step)
            if quadratic or trial[0] - height >= total @ (step * (moved + step / 2)) - 1e-12 * abs(height):
                coefficients, (height, gradient, information) = reached, trial
                break
            step = step / 2
        variance = 1.0 if rows is None else -2 * height / max(rows - freedom.sum(), 1)
        fit = PenalisedFit(coefficients, penalty, root, freedom, height, variance)
        settled = quadratic or whitened @ whitened < tolerance
        if tuning and steps_left:
            by_group = np.bincount(penalty.groups, freedom)
            settled = settled and np.abs(by_group - previous).max() < tolerance
            previous, penalty = by_group, fit.retuned()
        if settled:
            break
    return fit


def smooth(xx: Floats, xy: Floats, yy: float, rows: int, roughness: Sequence[Floats]) -> PenalisedFit:
    """Least squares of centred y on centred X, from X'X, X'y and y'y. `roughness` has one array per term."""
    return maximise(cross_products(xx, xy, yy, rows - 1), Penalty.smoothing(roughness, RIDGE * rows))


class WorkingModel:
    """The least-squares problem that approximates a likelihood at a score. Term searches judge their candidates on it.

    The features come without the constant. `x` and `y` are centred, and multiplied by `root`, that of the weights.
    """

    def __init__(self, family: ScoreFamily, score: Floats, features: Floats, counts: Floats | None = None) -> None:
        residuals, weights = family.working(score)
        self.weights = weights if counts is None else weights * counts
        self.root, self._rows = np.sqrt(self.weights), None if family.known_noise else len(score) - 1
        self.response = score + residuals
        self._use(np.vstack([features, self.response]))
        self.ridge = 2 * SEPARATION_RIDGE if family.known_noise else RIDGE * len(score)

    def _use(self, stacked: Floats) -> None:
        #: Of the features and, last, the working response; so are the `products`.
        self.means = stacked @ self.weights / self.weights.sum()
        stacked -= self.means[:, None]
        stacked *= self.root
        self.x, self.y, self.products = stacked[:-1], stacked[-1], stacked @ stacked.T

    def absorb(self, left: Floats, freedom: int) -> None:
        """Fit what is `left` of the features and, last, the response, by other terms that took this much freedom."""
        self._use(left)
        self._rows = None if self._rows is None else self._rows - freedom

    def fit(self, penalty: Penalty, places: Integers | slice = slice(-1)) -> tuple[Floats, PenalisedFit]:
        """The constant and the slopes of these features, and the fit that found the slopes."""
        xx, xy, yy = self.products[places][:, places], self.products[-1, places], self.products[-1, -1]
        fit = maximise(cross_products(xx, xy, yy, self._rows), penalty)
        return np.append(self.means[-1] - self.means[places] @ fit.coefficients, fit.coefficients), fit
