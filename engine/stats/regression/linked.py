"""Regression on given terms through an identity, logit or log link, with what its error depends on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from scipy.special import expit

from ...basics import Floats
from .families import Logistic, Poisson
from .penalised import SEPARATION_RIDGE, Penalty, fit_penalised
from .terms import Design, Inputs, Term

Link = Literal["identity", "logit", "log"]

_ALIASED = 1e-10
_ROWS_PER_TERM = 4


class TermSpace:
    """The span of some terms on the inputs' rows, in orthonormal coordinates.

    A `needed` term that adds nothing to the span is watched: see `at`. An `extra` one is dropped, as are those
    for which there are too few rows.
    """

    def __init__(self, inputs: Inputs, needed: Sequence[Term], extra: Sequence[Term] = ()) -> None:
        self._inputs = inputs
        rows = np.arange(len(next(iter(inputs.values.values()))))
        offered = list(dict.fromkeys([*needed, *extra]))
        design = Design(inputs.values, rows)(offered)
        gram = design @ design.T / len(rows)
        scales = np.sqrt(gram.diagonal())
        scales[scales == 0] = 1
        gram /= np.outer(scales, scales)
        kept: list[int] = []
        aliased: list[int] = []
        left = gram.copy()
        for place in range(len(offered)):
            if place < len(needed) and left[place, place] <= _ALIASED:
                aliased.append(place)
            elif place < len(needed) or (left[place, place] > 1e-6 and len(kept) < len(rows) / _ROWS_PER_TERM):
                kept.append(place)
                left -= np.outer(left[place], left[place]) / left[place, place]
        #: One for each coordinate, which holds what the term adds to those before it.
        self.terms = [offered[place] for place in kept]
        self._aliased = [offered[place] for place in aliased]
        self._whitening = np.linalg.inv(np.linalg.cholesky(gram[np.ix_(kept, kept)])).T / scales[kept, None]
        self.training = design[kept].T @ self._whitening
        self._aliases = self.training.T @ design[aliased].T / len(rows)

    def at(self, values: Mapping[str, Floats]) -> tuple[Floats, Floats]:
        """Coordinates of other rows, and how far each lies in the directions that training rows never vary in."""
        standardised = {name: self._inputs.standardised(name, values[name]) for name in self._inputs.columns}
        design = Design(standardised, np.arange(len(next(iter(values.values())))))
        coordinates = design(self.terms).T @ self._whitening
        return coordinates, design(self._aliased).T - coordinates @ self._aliases


def respond(link: Link, linear: Floats) -> tuple[Floats, Floats]:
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
    slopes: Floats
    #: The inverse of the information matrix.
    inverse: Floats

    @cached_property
    def influence(self) -> Floats:
        """How each row moves the coefficients. Its residual is the one it would have if it were left out."""
        pulls = self.design @ self.inverse
        leverage = self.slopes * np.einsum("ij,ij->i", pulls, self.design)
        return pulls * (self.residuals / (1 - np.minimum(leverage, 0.75)))[:, None]

    def shrinkage(self, places: list[int]) -> Floats:
        """The change in all coefficients when these move towards zero: the less, the surer they are as a group."""
        values, variances = self.coefficients[places], np.sum(self.influence[:, places] ** 2, axis=0)
        steps = -values / (1 + np.sum(values**2 / (variances + 1e-30)) / max(len(places), 1))
        return self.inverse[:, places] @ np.linalg.solve(self.inverse[np.ix_(places, places)], steps)


def fit_linked(design: Floats, target: Floats, link: Link) -> LinkedFit:
    """Quasi-likelihood on orthonormal columns, so a target may be a fraction.

    Under a logit or log link, the first column must be the constant. A log target should average about 1.
    """
    rows, width = design.shape
    if link == "identity":
        coefficients = target @ design / rows
        return LinkedFit(design, coefficients, target - design @ coefficients, np.ones(rows), np.eye(width) / rows)
    family = Logistic(target) if link == "logit" else Poisson(target)
    fit = fit_penalised(family, design.T, Penalty.ridge(np.full(width, SEPARATION_RIDGE)), tolerance=1e-10)
    mean, slopes = respond(link, design @ fit.coefficients)
    return LinkedFit(design, fit.coefficients, target - mean, slopes, fit.inverse)
