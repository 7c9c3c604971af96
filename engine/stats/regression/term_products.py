"""The cross-products of a changing set of terms, each computed once for as long as the weights stay."""

from collections.abc import Sequence

import numpy as np

from ...basics import Floats, Integers, Mask
from .terms import Design, Term

#: A term must be non-zero in this many rows, or it would only mark outliers.
_LEAST_SUPPORT = 8
_GLANCE = 400
#: The response and the constant come before the terms.
_LEADING = 2


class TermProducts:
    """Weighted least squares of a response on terms. Rows with the same inputs are one point of the design."""

    def __init__(self, design: Design, points: Integers) -> None:
        """`points` holds each row's place in the design."""
        self._design, self._points, self._counts = design, points, np.bincount(points)
        #: Times the root of the weights. The first rows are in use, and `_places` says whose each is.
        self._values = np.empty((_LEADING, len(self._counts)))

    def summed(self, values: Floats) -> Floats:
        """From one value a row to one a point."""
        return values if len(values) == len(self._counts) else np.bincount(self._points, values).astype(float)

    def aim(self, response: Floats, weights: Floats) -> None:
        """Start again. Both have one value a row."""
        self.weights = np.maximum(self.summed(weights), 1e-100)
        self._root, means = np.sqrt(self.weights), self.summed(weights * response) / self.weights
        self._values[:_LEADING] = self._root * means, self._root
        self._places: dict[Term, int] = {}
        self._products = self._values[:_LEADING] @ self._values[:_LEADING].T
        self._products[0, 0] += weights @ (response - means[self._points]) ** 2

    def of(self, terms: Sequence[Term]) -> tuple[Floats, Floats]:
        """The means of these terms and, last, the response, and their centred cross-products."""
        if new := [term for term in dict.fromkeys(terms) if term not in self._places]:
            self._keep_only(set(terms))
            self._add(new)
        places = np.array([*map(self._places.__getitem__, terms), 0])
        sums = self._products[1, places]
        means = sums / self._products[1, 1]
        products = self._products.take(places, 0).take(places, 1)
        products -= means[:, None] * sums
        return means, products

    def combined(self, terms: Sequence[Term], slopes: Floats) -> Floats:
        """For each row, the sum of these terms times their slopes. They must be among those last asked for."""
        spread = np.zeros(len(self._products))
        np.add.at(spread, [self._places[term] for term in terms], slopes)
        return (spread @ self._values[: len(spread)] / self._root)[self._points]

    def are_rare(self, terms: Sequence[Term]) -> Mask:
        """Of terms that were last asked for: whether nearly all rows have zero."""
        places = np.array([self._places[term] for term in terms])
        # The first few points settle it for most.
        rare = (self._values[places, :_GLANCE] != 0).sum(axis=1) < _LEAST_SUPPORT
        for doubtful in np.flatnonzero(rare):
            present = self._values[places[doubtful]] != 0
            rare[doubtful] = np.count_nonzero(present) < _LEAST_SUPPORT and self._counts @ present < _LEAST_SUPPORT
        return rare

    def _keep_only(self, terms: set[Term]) -> None:
        """The last terms move into the places that fall free, so few values are copied."""
        free = sorted((place for term, place in self._places.items() if term not in terms), reverse=True)
        self._places = {term: place for term, place in self._places.items() if term in terms}
        sources = np.arange(_LEADING + len(self._places))
        for term, place in self._places.items():
            if place >= len(sources):
                self._places[term] = target = free.pop()
                self._values[target], sources[target] = self._values[place], place
        self._products = self._products.take(sources, 0).take(sources, 1)

    def _add(self, terms: Sequence[Term]) -> None:
        start, end = len(self._products), len(self._products) + len(terms)
        if end > len(self._values):
            old, self._values = self._values[:start], np.empty((2 * end, len(self._counts)))
            self._values[:start] = old
        new = self._design(terms, self._root, self._values[start:end])
        across = new @ self._values[:start].T
        self._products = np.block([[self._products, across.T], [across, new @ new.T]])
        self._places.update(zip(terms, range(start, end), strict=True))
