"""Which new terms look promising: every shape of every column, times each parent term, scored on histograms."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse

from ...basics import Floats, Integers
from .terms import SHAPES, Factor, Inputs, Term, is_unordered, product

_MIRRORS = {"above": "below", "rise": "fall"}
_CURVE_KNOTS = 7
_FAMILIES = (("line",), ("above", "is"), ("square",), ("cube", "bend", "bump", "rise"))
_FIRST_CURVE_FAMILY = 2
#: A step is found between bins, and then moved among this many places a bin, by these distances.
_PLACES_PER_BIN = 8
_MOVES = np.array([-8, -3, -1, 1, 3, 8])


def _cuts(values: Floats, bins: int) -> Floats:
    """Points between values that make at most so many bins, of about equal size."""
    ordered, distinct = np.sort(values), np.unique(values)
    tops = distinct[:-1]
    if len(distinct) > bins:
        tops = np.intersect1d(tops, ordered[np.arange(1, bins) * (len(values) - 1) // bins])
    return (tops + distinct[np.searchsorted(distinct, tops) + 1]) / 2


class Screen:
    """Built once on `rows`, in rising order, and shared by the folds."""

    def __init__(self, inputs: Inputs, rows: Integers) -> None:
        self._names, self._rows = list(inputs.columns), rows
        self._bins = int(np.clip(len(rows) // 50, 12, 64))
        self._step_places: dict[str, Floats] = {}
        self._factors: list[list[Factor]] = []
        places, heights = [], []
        for position, (name, column) in enumerate(inputs.columns.items()):
            values = inputs.values[name][rows]
            place, centres, factors = self._levels(name, values) if is_unordered(column) else self._ranges(name, values)
            places.append(place + position * self._bins)
            heights.append([SHAPES[factor.shape](centres, factor.knot) for factor in factors])
            self._factors.append(factors)
        self._places = np.column_stack(places).astype(np.int32)
        # Padded to one array: column, factor, bin. A number's first factor is its line.
        self._heights = np.zeros((len(heights), max(1, *map(len, heights)), self._bins), np.float32)
        self._families = np.full(self._heights.shape[:2], -1)
        family_of = {shape: family for family, shapes in enumerate(_FAMILIES) for shape in shapes}
        for position, (curves, factors) in enumerate(zip(heights, self._factors, strict=True)):
            if curves:
                self._heights[position, : len(curves), : len(curves[0])] = curves
                self._families[position, : len(curves)] = [family_of[factor.shape] for factor in factors]
        # Curves come before steps, and only they are scored beyond the line.
        self._curves = 1 + int((self._families >= _FIRST_CURVE_FAMILY).sum(axis=1).max())
        self._by_line = self._heights[:, : self._curves] * self._heights[:, :1]
        self._squares = self._heights**2

    def _levels(self, name: str, values: Floats) -> tuple[Integers, Floats, list[Factor]]:
        levels, place, counts = np.unique(values, return_inverse=True, return_counts=True)
        order = np.argsort(-counts, kind="stable")
        factors = [Factor(name, "is", level) for level in levels[order[: self._bins - 1]].tolist()]
        return np.minimum(np.argsort(order), self._bins - 1)[place], levels[order[: self._bins]], factors

    def _ranges(self, name: str, values: Floats) -> tuple[Integers, Floats, list[Factor]]:
        cuts = _cuts(values, self._bins)
        self._step_places[name] = _cuts(values, self._bins * _PLACES_PER_BIN)
        place = np.searchsorted(cuts, values)
        factors = [Factor(name, "line")]
        if len(cuts) > 1:
            knots = np.unique(cuts[np.linspace(0, len(cuts) - 1, _CURVE_KNOTS + 2).round().astype(int)[1:-1]]).tolist()
            factors += [Factor(name, "square"), Factor(name, "cube")]
            factors += [Factor(name, shape, knot) for shape in ("bend", "bump", "rise") for knot in knots]
        factors += [Factor(name, "above", cut) for cut in cuts.tolist()]
        return place, np.bincount(place, values) / np.bincount(place), factors

    def tally(self, rows: Integers) -> sparse.csc_array:
        """Multiplying by this sums the given rows into each column's bins."""
        places = self._places[np.searchsorted(self._rows, rows)]
        starts = np.arange(0, places.size + 1, places.shape[1], dtype=np.int32)
        shape = len(self._names) * self._bins, len(places)
        return sparse.csc_array((np.ones(places.size, np.float32), places.ravel(), starts), shape)

    def gains(self, tally: sparse.csc_array, parents: Floats, residuals: Floats, weights: Floats) -> Floats:
        """By column, factor and parent: the drop in squared error, beyond the parent (and its line, for a curve)."""
        weighted = parents * weights
        sums = tally @ np.vstack([weighted * residuals, weighted * parents]).T.astype(np.float32, order="C")
        signal, mass = np.split(sums.reshape(len(self._names), self._bins, -1), 2, axis=2)
        total = mass.sum(axis=1, keepdims=True) + 1e-12
        signal = signal - mass * signal.sum(axis=1, keepdims=True) / total
        means, squares = self._heights @ mass, self._squares @ mass
        spread = np.maximum(squares - means**2 / total, 0) + 1e-4 * squares + 1e-9
        along = self._heights @ signal
        gains = along**2 / spread
        curves = np.s_[:, : self._curves]
        shared = self._by_line @ mass - means[curves] * means[:, :1] / total
        slopes = shared / spread[:, :1]
        left = np.maximum(spread[curves] - slopes * shared, 1e-3 * spread[curves])
        beyond_line = (along[curves] - slopes * along[:, :1]) ** 2 / left
        np.copyto(gains[curves], beyond_line, where=self._families[curves][:, :, None] >= _FIRST_CURVE_FAMILY)
        return gains

    def best(self, gains: Floats, parents: Sequence[Term], count: int, least: float) -> Iterator[Term]:
        """The best line, step, square and other curve for each column and parent compete for `count` places."""
        for position, parent in enumerate(parents):
            gains[[self._names.index(factor.column) for factor in parent], :, position] = 0
        # Whatever wins a place belongs to one of the best so many pairs of a column and a parent.
        overall = gains.max(axis=1)
        columns, positions = np.unravel_index(np.sort(np.argsort(-overall, None, "stable")[:count]), overall.shape)
        of_family = self._families[columns] == np.arange(len(_FAMILIES))[:, None, None]
        by_family = gains[columns, :, positions] * of_family
        tops = by_family.max(axis=2)
        for flat in np.argsort(-tops, axis=None, kind="stable")[: min(count, int((tops > least).sum()))]:
            family, pair = divmod(int(flat), len(columns))
            factor, parent = self._factors[columns[pair]][by_family[family, pair].argmax()], parents[positions[pair]]
            yield product(parent, factor)
            if parent:
                yield parent
                yield (factor,)
                if factor.shape in _MIRRORS:
                    yield product(parent, factor._replace(shape=_MIRRORS[factor.shape]))

    def nudged(self, term: Term) -> Iterator[Term]:
        """The term with a step moved, or a factor made plainer or dropped, which the scores cannot suggest."""
        for position, factor in enumerate(term):
            variants = []
            if factor.shape in ("above", "below"):
                places = self._step_places[factor.column]
                nearby = places.take(places.searchsorted(factor.knot) + _MOVES, mode="clip")
                variants += [factor._replace(knot=knot) for knot in nearby.tolist()]
            if factor.is_curved:
                variants += [Factor(factor.column, "line"), Factor(factor.column, "square")]
            rest = term[:position] + term[position + 1 :]
            yield rest
            yield from (product(rest, variant) for variant in variants)
