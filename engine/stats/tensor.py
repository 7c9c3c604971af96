"""Least squares on splines of some columns and on their products, which follows causes that interact."""

from collections.abc import Sequence
from functools import reduce
from itertools import combinations, product
from math import prod

import numpy as np

from ..basics import Floats
from ..table.column import Column
from .basis import basis_for

_CURVES = 14
_PRODUCT_CURVES = 5
_MOST_COLUMNS_IN_THREES = 8


def tensor_design(columns: Sequence[Column], rows: int, most: int, curves: int = _CURVES) -> Floats:
    """A constant, then the `most` simplest of each column's curves and their products in twos and threes."""
    bases = [basis_for(column, curves)(column.values) for column in columns]
    # A product's cost is that of its factors multiplied. The levels of a nominal column are all equally simple.
    costs = [
        [2 if column.kind == "nominal" else 2 + k for k in range(basis.shape[1])]
        for column, basis in zip(columns, bases, strict=True)
    ]
    terms: list[tuple[float, tuple[tuple[int, int], ...]]] = [
        (cost / 3, ((place, k),)) for place, own in enumerate(costs) for k, cost in enumerate(own)
    ]
    for size, depth in ((2, _PRODUCT_CURVES), (3, 2 if len(columns) <= _MOST_COLUMNS_IN_THREES else 0)):
        factors = [[(place, k) for k in range(min(len(own), depth))] for place, own in enumerate(costs)]
        terms += [
            (prod(costs[place][k] for place, k in term), term)
            for group in combinations(factors, size)
            for term in product(*group)
        ]
    # Terms of one cost are kept or dropped together, so the order of the columns does not matter.
    limit = sorted(cost for cost, _ in terms)[most] if len(terms) > most else np.inf
    kept = [reduce(np.multiply, (bases[place][:, k] for place, k in term)) for cost, term in terms if cost < limit]
    return np.array([np.ones(rows), *kept]).T


def span(design: Floats, whole: Floats | None = None) -> Floats:
    """Orthonormal columns that span those of a design, which need not be independent.

    If its columns are what a fit left of those of `whole`, they count only where that is more than rounding error.
    """
    design = design / np.maximum(np.linalg.norm(design if whole is None else whole, axis=0), 1e-6)
    variances, directions = np.linalg.eigh(design.T @ design)
    kept = variances > 1e-11 * variances.max(initial=1)
    return design @ (directions[:, kept] / np.sqrt(variances[kept]))


class Projection:
    def __init__(self, design: Floats) -> None:
        self._basis = span(design)
        self.spare = len(design) - self._basis.shape[1]
        #: The share of each row's noise variance that stays in its residual.
        self.retained = np.maximum(1 - np.vecdot(self._basis, self._basis), 1e-3)

    def residuals(self, values: Floats) -> Floats:
        # Transposed, the result has the memory order of a stack of curves, which spares a slow copy.
        fitted = values.T @ self._basis @ self._basis.T
        return np.subtract(values.T, fitted, out=fitted).T

    def noise(self, values: Floats) -> Floats:
        """Residuals, each scaled up by what the fit took from it."""
        return self.residuals(values) / np.sqrt(self.retained)
