"""Regression on given terms through an identity, logit or log link, with what its error depends on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from scipy.linalg.lapack import dtrtri
from scipy.special import expit

from ...basics import Floats
from .families import Logistic, Poisson
from .penalised import SEPARATION_RIDGE, Penalty, fit_penalised
from .terms import Design, Inputs, Term

LinkFunction = Literal["identity", "logit", "log"]

_ALIASED = 1e-10
_ROWS_PER_TERM = 4


class Located(NamedTuple):
    """Rows in a space. Their coordinates are `terms.T @ to_coordinates`, which few uses need to multiply out."""

    terms: Floats
    to_coordinates: Floats
    #: Gives how far a row lies in the directions that training rows never vary in.
    to_unspanned: Floats


class TermSpace:
    """The span of some terms on the inputs' rows, in orthonormal coordinates.

    A `needed` term that adds nothing to the span is watched: see `at`. An `extra` one is dropped, as are those
    for which there are too few rows.
    """

    def __init__(self, inputs: Inputs, needed: Sequence[Term], extra: Sequence[Term] = ()) -> None:
        self._inputs = inputs
        offered = list(dict.fromkeys([*needed, *extra]))
        design = inputs.design(offered)
        rows = design.shape[1]
        gram = design @ design.T / rows
        scales = np.sqrt(gram.diagonal())
        scales[scales == 0] = 1
        gram /= np.outer(scales, scales)
        kept: list[int] = []
        aliased: list[int] = []
        # A Cholesky factor, by kept term and offered term, and what the kept terms leave of each.
        factor, left = np.zeros_like(gram), gram.diagonal().copy()
        for place in range(len(offered)):
            if place < len(needed) and left[place] <= _ALIASED:
                aliased.append(place)
            elif place < len(needed) or (left[place] > 1e-6 and len(kept) < rows / _ROWS_PER_TERM):
                earlier, row = factor[: len(kept), place:], factor[len(kept), place:]
                row[:] = (gram[place, place:] - earlier[:, 0] @ earlier) / np.sqrt(left[place])
                left[place:] -= row**2
                kept.append(place)
        #: One for each coordinate, which holds what the term adds to those before it.
        self.terms = [offered[place] for place in kept]
        self._aliased = [offered[place] for place in aliased]
        whitening = dtrtri(factor[: len(kept), kept])[0] / scales[kept, None]
        self.training = design[kept].T @ whitening
        aliases = self.training.T @ design[aliased].T / rows
        self._to_coordinates = np.vstack([whitening, np.zeros((len(aliased), len(kept)))])
        self._to_unspanned = np.vstack([-whitening @ aliases, np.eye(len(aliased))])

    def at(self, values: Mapping[str, Floats]) -> Located:
        standardised = {name: self._inputs.standardised(name, values[name]) for name in self._inputs.columns}
        return Located(Design(standardised)([*self.terms, *self._aliased]), self._to_coordinates, self._to_unspanned)


class LevelSpace:
    """A `TermSpace` with each term's mean in the row's level as further coordinates, which no setting moves.

    The terms' slopes are then those of a regression with an intercept for each level (Mundlak 1978).
    """

    def __init__(self, space: TermSpace, level_means: Floats) -> None:
        self._space, self.terms, own = space, space.terms, space.training
        self._shared = own.T @ level_means / len(own)
        left = level_means - own @ self._shared
        variances, directions = np.linalg.eigh(left.T @ left / len(own))
        new = variances > _ALIASED
        # A term that is constant within levels is its own mean. Moving it leaves the span.
        self._whitening, self._aliased = directions[:, new] / np.sqrt(variances[new]), directions[:, ~new]
        self.level_means, self.training = level_means, np.hstack([own, left @ self._whitening])

    def at(self, values: Mapping[str, Floats], level_means: Floats) -> Located:
        own = self._space.at(values)
        to_left = np.vstack([-own.to_coordinates @ self._shared, np.eye(level_means.shape[1])])
        below = (0, level_means.shape[1]), (0, 0)
        return Located(
            np.vstack([own.terms, level_means.T]),
            np.hstack([np.pad(own.to_coordinates, below), to_left @ self._whitening]),
            np.hstack([np.pad(own.to_unspanned, below), to_left @ self._aliased]),
        )


def respond(link: LinkFunction, linear: Floats) -> tuple[Floats, Floats]:
    """The mean, and its slope against the linear predictor."""
    if link == "identity":
        return linear, np.ones(len(linear))
    mean = expit(linear) if link == "logit" else np.exp(np.minimum(linear, 30))
    return mean, mean * (1 - mean) if link == "logit" else mean


@dataclass(frozen=True, eq=False)
class LinkedFit:
    design: Floats
    coefficients: Floats
    residuals: Floats
    #: Each row's slope of the mean, and its weight.
    slopes: Floats
    weights: Floats
    #: The inverse of the information matrix.
    inverse: Floats

    @cached_property
    def influence(self) -> Floats:
        """How each row moves the coefficients. Its residual is the one it would have if it were left out."""
        pulls = self.design @ self.inverse
        leverage = self.weights * self.slopes * np.einsum("ij,ij->i", pulls, self.design)
        return pulls * (self.weights * self.residuals / (1 - np.minimum(leverage, 0.75)))[:, None]

    def shrinkage(self, places: list[int]) -> Floats:
        """The change in all coefficients when these move towards zero: the less, the surer they are as a group."""
        values, variances = self.coefficients[places], np.sum(self.influence[:, places] ** 2, axis=0)
        steps = -values / (1 + np.sum(values**2 / (variances + 1e-30)) / max(len(places), 1))
        return self.inverse[:, places] @ np.linalg.solve(self.inverse[np.ix_(places, places)], steps)


def fit_linked(design: Floats, target: Floats, link: LinkFunction, weights: Floats) -> LinkedFit:
    """Quasi-likelihood on orthonormal columns, so a target may be a fraction. The weights should average 1.

    Under a logit or log link, the first column must be the constant. A log target should average about 1.
    """
    rows, width = design.shape
    if link == "identity":
        inverse = np.eye(width) / rows if np.ptp(weights) == 0 else np.linalg.inv((design.T * weights) @ design)
        coefficients = (weights * target) @ design @ inverse
        return LinkedFit(design, coefficients, target - design @ coefficients, np.ones(rows), weights, inverse)
    family = Logistic(target) if link == "logit" else Poisson(target)
    fit = fit_penalised(family, design.T, Penalty.ridge(np.full(width, SEPARATION_RIDGE)), weights, tolerance=1e-10)
    mean, slopes = respond(link, design @ fit.coefficients)
    return LinkedFit(design, fit.coefficients, target - mean, slopes, weights, fit.inverse)
