"""Many penalised fits on the curves of one column, each for the price of two matrix products.

It chooses smoothness by restricted likelihood, as `stats.regression.penalised.smooth` does. With a single penalty, one
rotation makes the problem diagonal (Demmler and Reinsch 1975), so every candidate can be scored at once.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...basics import Floats
from ...stats.basis import Basis
from ...stats.blocks import blocks
from ...stats.regression.penalised import RIDGE, inverse_root

_CANDIDATES = np.linspace(0, 1, 80)[:, None]
#: The candidates run from this share of shrinkage on the roughest curve, to this share left of the smoothest.
_LEAST_SHRUNK, _LEAST_LEFT = 1e-7, 1e-3
_MOST_LEVERAGE = 0.7


class Smoothed(NamedTuple):
    fitted: Floats
    #: The constant's, then each curve's.
    coefficients: Floats
    #: The share that is kept of each rotated curve. Their sum is the effective degrees of freedom.
    kept: Floats


class Smoother:
    """`features` has the constant in its first row, then one curve for each entry of `roughness`."""

    def __init__(self, features: Floats, roughness: Floats, weights: Floats | None = None) -> None:
        self.features, self.roughness, self._weights = features, roughness, weights
        rows, penalty = features.shape[1], np.append(0, roughness)
        self._weighted = features if weights is None else features * weights
        root = inverse_root(self._weighted @ features.T, RIDGE * rows * (np.arange(len(penalty)) > 0))
        sizes, turn = np.linalg.eigh((root * penalty) @ root.T)
        self._rotation = turn.T @ root
        free = int((penalty == 0).sum())
        self._kept = np.ones((len(_CANDIDATES), len(penalty)))
        self._spare, self._complexity = max(rows - free, 1), np.zeros(len(_CANDIDATES))
        if free < len(penalty):
            sizes = np.maximum(sizes[free:], 1e-12 * sizes[-1])
            least, most = _LEAST_SHRUNK / sizes[-1], 1 / (_LEAST_LEFT * sizes[0])
            penalties = least * (most / least) ** _CANDIDATES * sizes
            self._kept[:, free:] = 1 / (1 + penalties)
            self._complexity = np.log1p(1 / penalties).sum(axis=1)

    @classmethod
    def of(cls, basis: Basis, values: Floats) -> "Smoother":
        features = np.ones((1 + basis.size, len(values)))
        for rows in blocks(len(values)):
            features[1:, rows] = basis(values[rows]).T
        return cls(features, basis.roughness)

    def weighted(self, weights: Floats) -> "Smoother":
        return Smoother(self.features, self.roughness, weights / weights.mean())

    def fit(self, target: Floats) -> Smoothed:
        mean = target.sum() / len(target)
        centred = target - mean
        parts = self._rotation @ (self._weighted @ centred)
        total = centred @ (centred if self._weights is None else self._weights * centred)
        left = np.maximum(total - self._kept @ parts**2, 1e-13 * total + 1e-300)
        kept = self._kept[(self._spare * np.log(left) + self._complexity).argmin()]
        coefficients = (kept * parts) @ self._rotation
        coefficients[0] += mean
        return Smoothed(coefficients @ self.features, coefficients, kept)

    def left_out(self, target: Floats, fit: Smoothed) -> Floats:
        """Each row's residual from the fit on all the others."""
        return (target - fit.fitted) / (1 - np.minimum(fit.kept @ self._leverages, _MOST_LEVERAGE))

    @cached_property
    def _leverages(self) -> Floats:
        squares = (self._rotation @ self.features) ** 2
        return squares if self._weights is None else squares * self._weights
