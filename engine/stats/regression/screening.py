"""Which new terms look promising: every shape of every column, times each parent term, scored on histograms."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from ...basics import Floats, Integers, Mask
from .terms import SHAPES, Factor, Inputs, Term, is_unordered, product

_MIRRORS = {"above": "below", "rise": "fall"}
_CURVE_KNOTS = 7
_FAMILIES = (("line",), ("above", "is"), ("square",), ("cube", "bend", "bump", "rise"))
_FAMILY_OF = {shape: family for family, shapes in enumerate(_FAMILIES) for shape in shapes}
_FIRST_CURVE_FAMILY = 2
#: A step is found between bins, and then moved among this many places a bin, by these distances.
_PLACES_PER_BIN = 8
_MOVES = np.array([-8, -3, -1, 1, 3, 8])
#: Of more columns than the first, a round scores only the second so many, picked by a rougher score.
MANY_COLUMNS, _SCORED_COLUMNS = 64, 32
#: Rows with the same inputs are pooled if that leaves at most this share of them.
_MOST_DISTINCT = 0.9

#: Shapes, each with its knots.
_Shapes = list[tuple[str, Floats]]
_NO_KNOT: Floats = np.zeros(1)


def _cuts(ordered: Floats, bins: int) -> Floats:
    """Points between sorted values that make at most so many bins, of about equal size."""
    ends = np.flatnonzero(ordered[1:] != ordered[:-1])
    if len(ends) >= bins:
        picked = ends.searchsorted(np.arange(1, bins) * (len(ordered) - 1) // bins)
        ends = ends[picked[np.diff(picked, append=len(ends)) > 0]]
    return (ordered[ends] + ordered[ends + 1]) / 2


def _levels(values: Floats, bins: int) -> tuple[Integers, Floats, _Shapes]:
    """Each row's bin, each bin's value, and the shapes to try."""
    levels, place, counts = np.unique(values, return_inverse=True, return_counts=True)
    order = np.argsort(-counts, kind="stable")
    return np.minimum(np.argsort(order), bins - 1)[place], levels[order[:bins]], [("is", levels[order[: bins - 1]])]


def _ranges(values: Floats, bins: int) -> tuple[Integers, Floats, _Shapes]:
    cuts = _cuts(np.sort(values), bins)
    place, shapes = cuts.searchsorted(values), [("line", _NO_KNOT)]
    if len(cuts) > 1:
        knots = cuts[
            sorted({round(knot * (len(cuts) - 1) / (_CURVE_KNOTS + 1)) for knot in range(1, _CURVE_KNOTS + 1)})
        ]
        shapes += [("square", _NO_KNOT), ("cube", _NO_KNOT), ("bend", knots), ("bump", knots), ("rise", knots)]
    return place, np.bincount(place, values) / np.bincount(place), [*shapes, ("above", cuts)]


class Screen:
    """Built once on `rows`, in rising order, and shared by the folds."""

    def __init__(self, inputs: Inputs, rows: Integers) -> None:
        self._inputs, self._rows, self._names = inputs, rows, list(inputs.columns)
        self._positions = {name: position for position, name in enumerate(self._names)}
        self._bins = int(np.clip(len(rows) // 50, 12, 64))
        self._step_places: dict[str, Floats] = {}
        binned = [
            (_levels if is_unordered(column) else _ranges)(inputs.values[name][rows], self._bins)
            for name, column in inputs.columns.items()
        ]
        self._places = np.array([place for place, _, _ in binned], np.int32)
        self._shapes = [[shape for shape, knots in shapes for _ in range(len(knots))] for _, _, shapes in binned]
        # Padded to one array: column, factor, bin. A number's first factor is its line.
        self._heights = np.zeros((len(binned), max(1, *map(len, self._shapes)), self._bins), np.float32)
        self._families, self._knots = np.full(self._heights.shape[:2], -1), np.zeros(self._heights.shape[:2])
        for position, (_, centres, shapes) in enumerate(binned):
            start = 0
            for shape, knots in shapes:
                own = position, slice(start, start := start + len(knots))
                self._heights[*own, : len(centres)] = SHAPES[shape](centres, knots[:, None])
                self._families[own], self._knots[own] = _FAMILY_OF[shape], knots
        # Curves come before steps, and only they are scored beyond the line.
        self._curves = 1 + int((self._families >= _FIRST_CURVE_FAMILY).sum(axis=1).max())

    @cached_property
    def _kinds(self) -> Integers | None:
        """A code for each combination of the inputs, unless nearly every row has its own."""
        kinds = np.zeros(len(self._rows), int)
        for values in self._inputs.values.values():
            kinds, distinct = pd.factorize(kinds * len(kinds) + pd.factorize(values[self._rows])[0])
            if len(distinct) > _MOST_DISTINCT * len(kinds):
                return None
        return kinds

    def distinct(self, rows: Integers) -> tuple[Integers, Integers]:
        """One of these rows for each combination of the inputs, and the place of each row's among them."""
        if self._kinds is None:
            return rows, np.arange(len(rows))
        points, kinds = pd.factorize(self._kinds[self._rows.searchsorted(rows)])
        examples = np.empty(len(kinds), int)
        examples[points] = rows
        return examples, points

    @cached_property
    def _probes(self) -> tuple[Floats, Integers]:
        """A few uncorrelated curves of each column, by row and curve, and where each column's curves start."""
        counts = np.array([np.bincount(place, minlength=self._bins) for place in self._places])
        shares = counts / len(self._rows)
        ranks = 2 * shares.cumsum(axis=1) - shares - 1
        curves = np.stack([np.ones_like(ranks), self._heights[:, 0], ranks**2, ranks**3, ranks**4], axis=1)
        triangles = np.linalg.cholesky(curves * shares[:, None] @ curves.mT + 1e-10 * np.eye(curves.shape[1]))
        curves = np.linalg.solve(triangles, curves)[:, 1:].astype(np.float32)
        used = np.einsum("ijj->ij", triangles)[:, 1:] > 1e-3
        used[:, 0] = True
        values = [own[kept].take(place, axis=1) for own, kept, place in zip(curves, used, self._places, strict=True)]
        return np.ascontiguousarray(np.vstack(values).T), np.append(0, used.sum(axis=1).cumsum())

    def on(self, rows: Integers) -> "Tally":
        places = self._rows.searchsorted(rows)
        return Tally(self._places[:, places].T, self._bins, self._probes[0][places] if self.excess else None)

    def best(
        self, tally: "Tally", parents: Sequence[Term], signal: Floats, mass: Floats, count: int, least: float
    ) -> Iterator[Term]:
        """The best line, step, square and other curve for each column and parent compete for `count` places.

        By point and parent, `signal` is the parent times the weighted residual, and `mass` its weighted square.
        """
        taken = np.zeros((len(self._names), len(parents)), bool)
        for position, parent in enumerate(parents):
            taken[[self._positions[factor.column] for factor in parent], position] = True
        scored = np.arange(len(taken)) if tally.probes is None else self._promising(tally.probes, signal, mass, taken)
        gains = self._gains(scored, *tally.sums(scored, signal, mass)) * ~taken[scored, None]
        # Whatever wins a place belongs to one of the best so many pairs of a column and a parent.
        overall = gains.max(axis=1)
        columns, positions = np.unravel_index(np.sort(np.argsort(-overall, None, "stable")[:count]), overall.shape)
        of_family = self._families[scored[columns]] == np.arange(len(_FAMILIES))[:, None, None]
        by_family = gains[columns, :, positions] * of_family
        tops, winners = by_family.max(axis=2), by_family.argmax(axis=2)
        for flat in np.argsort(-tops, axis=None, kind="stable")[: min(count, int((tops > least).sum()))].tolist():
            family, pair = divmod(flat, len(columns))
            factor, parent = self._factor(scored[columns[pair]], winners[family, pair]), parents[positions[pair]]
            yield product(parent, factor)
            if parent:
                yield parent
                yield (factor,)
                if factor.shape in _MIRRORS:
                    yield product(parent, factor._replace(shape=_MIRRORS[factor.shape]))

    @property
    def excess(self) -> float:
        """The logarithm of how many times wider the table is than one that is searched in full, or else zero."""
        return max(math.log(len(self._names) / MANY_COLUMNS), 0)

    def _promising(self, probes: Floats, signal: Floats, mass: Floats, taken: Mask) -> Integers:
        """The columns whose probes, times some parent, best follow the residuals. One matrix product scores all."""
        total, starts = mass.sum(axis=0) + 1e-12, self._probes[1]
        gains = (probes.T @ (signal - mass * (signal.sum(axis=0) / total))) ** 2 / total
        # Each probe gains about the average by chance.
        scores = (np.add.reduceat(gains - gains.mean(), starts[:-1]) * ~taken).max(axis=1)
        return np.sort(np.argsort(-scores, kind="stable")[:_SCORED_COLUMNS])

    def _gains(self, columns: Integers, signal: Floats, mass: Floats) -> Floats:
        """By column, factor and parent: the drop in squared error, beyond the parent (and its line, for a curve)."""
        heights, curves = self._heights[columns], np.s_[:, : self._curves]
        total = mass.sum(axis=1, keepdims=True) + 1e-12
        signal = signal - mass * signal.sum(axis=1, keepdims=True) / total
        means, squares = heights @ mass, heights**2 @ mass
        spread = np.maximum(squares - means**2 / total, 0) + 1e-4 * squares + 1e-9
        along = heights @ signal
        gains = along**2 / spread
        shared = heights[curves] * heights[:, :1] @ mass - means[curves] * means[:, :1] / total
        slopes = shared / spread[:, :1]
        left = np.maximum(spread[curves] - slopes * shared, 1e-3 * spread[curves])
        beyond_line = (along[curves] - slopes * along[:, :1]) ** 2 / left
        np.copyto(gains[curves], beyond_line, where=self._families[columns][curves][:, :, None] >= _FIRST_CURVE_FAMILY)
        return gains

    def _factor(self, column: int, place: int) -> Factor:
        return Factor(self._names[column], self._shapes[column][place], float(self._knots[column, place]))

    def nudged(self, term: Term) -> Iterator[Term]:
        """The term with a step moved, or a factor made plainer or dropped, which the scores cannot suggest."""
        for position, factor in enumerate(term):
            variants = []
            if factor.shape in ("above", "below"):
                if (places := self._step_places.get(factor.column)) is None:
                    ordered = np.sort(self._inputs.values[factor.column][self._rows])
                    places = self._step_places[factor.column] = _cuts(ordered, self._bins * _PLACES_PER_BIN)
                nearby = places.take(places.searchsorted(factor.knot) + _MOVES, mode="clip")
                variants += [factor._replace(knot=knot) for knot in nearby.tolist()]
            if factor.is_curved:
                variants += [Factor(factor.column, "line"), Factor(factor.column, "square")]
            rest = term[:position] + term[position + 1 :]
            yield rest
            yield from (product(rest, variant) for variant in variants)


class Tally:
    """The bins of one search's points, by point and column, and their probes if the columns are many."""

    def __init__(self, places: Integers, bins: int, probes: Floats | None) -> None:
        self._places, self._bins, self.probes = np.ascontiguousarray(places), bins, probes

    def sums(self, columns: Integers, *values: Floats) -> list[Floats]:
        """Of each array by point and parent, the sums by column, bin and parent."""
        places = self._places.take(columns, axis=1) + np.arange(len(columns), dtype=np.int32) * self._bins
        starts = np.arange(0, places.size + 1, len(columns), dtype=np.int32)
        shape = len(columns) * self._bins, len(places)
        adding = sparse.csc_array((np.ones(places.size, np.float32), places.ravel(), starts), shape)
        return [(adding @ own).reshape(len(columns), self._bins, -1) for own in values]
