"""Fixed effects: removing every level's own mean, in time and memory linear in the rows."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.linalg import cg

from ...basics import Floats
from .least_squares import inverse_gram, residuals

#: What is left of a row of values, as a share of its length, when only rounding error is.
_NOTHING_LEFT = 1e-7


class Absorber:
    """A weighted regression on the levels of some factors, or with none on the constant. Values come one row a term.

    Any further `terms` are regressed on together with the levels.
    """

    def __init__(self, factors: Sequence[Floats], weights: Floats, terms: Floats | None = None) -> None:
        self.weights, rows = weights, len(weights)
        codes = [pd.factorize(values)[0] for values in factors] or [np.zeros(rows, int)]
        blocks = [sparse.csr_array((np.ones(rows), own, np.arange(rows + 1))) for own in codes]
        self._levels = sparse.hstack(blocks, format="csr")
        self._gram = self._levels.T @ (self._levels * weights[:, None])
        self._factors = len(codes)
        #: By factor, the degrees of freedom that it takes.
        self.sizes = [int(own.max()) + (place == 0) for place, own in enumerate(codes)]
        self._terms: Floats = np.zeros((0, rows))
        if terms is not None:
            left = self.within(terms)
            self._terms, self._solver = left, inverse_gram(left * np.sqrt(weights)) @ left * weights

    def fitted(self, values: Floats) -> Floats:
        sums, mass = np.atleast_2d(values * self.weights) @ self._levels, self._gram.diagonal()
        effects = sums / mass
        if self._factors > 1:
            scaling = sparse.diags_array(1 / mass)
            for own, total in zip(effects, sums, strict=True):
                own[:] = cg(self._gram, total, rtol=1e-11, maxiter=500, M=scaling)[0]
        levels = (self._levels @ effects.T).T.reshape(values.shape)
        return levels + (values @ self._solver.T) @ self._terms if len(self._terms) else levels

    def within(self, values: Floats) -> Floats:
        """What the levels leave, which is exactly zero where they explain everything."""
        left = values - self.fitted(values)
        lengths = [np.linalg.norm(part, axis=-1, keepdims=True) for part in (left, values)]
        return left * (lengths[0] > _NOTHING_LEFT * lengths[1])

    def residuals(self, design: Floats, targets: Floats) -> Floats:
        """What the levels and these terms together leave of the targets."""
        roots = np.sqrt(self.weights)
        return residuals(roots * self.within(design), roots * self.within(targets)) / roots
