"""Regression terms: products of simple shapes, each of one column."""

import itertools
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ...basics import Floats
from ...table.column import Column

#: In standard deviations.
_FAR, _NEAR = 4.0, 0.1

#: Each takes standardised values (level positions, for "is") and a knot.
SHAPES: dict[str, Callable[[Floats, float | Floats], Floats]] = {
    "line": lambda z, _: z,
    "square": lambda z, _: z * np.clip(z, -_FAR, _FAR),
    "cube": lambda z, _: z * np.minimum(z * z, _FAR**2),
    "bend": lambda z, knot: np.tanh(1.5 * (z - knot)),
    "bump": lambda z, knot: np.exp(-((z - knot) ** 2)),
    "rise": lambda z, knot: np.maximum(z - knot, 0),
    "fall": lambda z, knot: np.maximum(knot - z, 0),
    "above": lambda z, knot: (z > knot) * 1.0,
    "below": lambda z, knot: (z <= knot) * 1.0,
    "is": lambda z, knot: (z == knot) * 1.0,
}


class Factor(NamedTuple):
    column: str
    shape: str
    knot: float = 0.0

    @property
    def is_curved(self) -> bool:
        return self.shape not in ("line", "is")


#: Sorted factors, of different columns. The empty term is the constant.
Term = tuple[Factor, ...]


def product(term: Term, *factors: Factor) -> Term:
    return tuple(sorted((*term, *factors)))


def nearly_same(first: Term, second: Term) -> bool:
    """Alike but for the exact places of their steps."""
    return len(first) == len(second) and all(
        one[:2] == other[:2] and abs(one.knot - other.knot) <= _NEAR * (one.shape in ("above", "below"))
        for one, other in zip(first, second, strict=True)
    )


def involves(term: Term, names: Collection[str]) -> bool:
    return any(factor.column in names for factor in term)


class Inputs:
    """Columns without gaps, standardised, on which terms are evaluated."""

    def __init__(self, columns: Sequence[Column]) -> None:
        self.columns = {column.name: column for column in columns}
        self._scales = {column.name: _scale(column) for column in columns}
        self.values = {column.name: self.standardised(column.name, column.values) for column in columns}
        self._lines: dict[str, list[Term]] = {}

    def standardised(self, name: str, values: Floats | float) -> Floats:
        centre, spread = self._scales[name]
        return (np.asarray(values) - centre) / spread

    def changed(self, changes: Mapping[str, Floats | float]) -> dict[str, Floats]:
        """Standardised values, with these columns replaced."""
        replaced = {
            name: np.broadcast_to(self.standardised(name, values), self.values[name].shape)
            for name, values in changes.items()
        }
        return self.values | replaced

    def design(self, terms: Iterable[Term], changes: Mapping[str, Floats | float] | None = None) -> Floats:
        """One row per term, on all rows, with these columns replaced."""
        return Design(self.changed(changes or {}))(terms)

    def lines(self, name: str) -> list[Term]:
        """The terms of a linear model: the column itself, or each level but the commonest."""
        if name not in self._lines:
            self._lines[name] = self._find_lines(name)
        return list(self._lines[name])

    def _find_lines(self, name: str) -> list[Term]:
        if not is_unordered(self.columns[name]):
            return [(Factor(name, "line"),)] if np.ptp(self.values[name]) else []
        levels, counts = np.unique(self.values[name], return_counts=True)
        return [(Factor(name, "is", level),) for level in np.delete(levels, counts.argmax()).tolist()]

    def linear_terms(self) -> list[Term]:
        """The constant, then every column's lines."""
        return [(), *(term for name in self.columns for term in self.lines(name))]

    def cell_terms(self) -> list[Term]:
        """One term for each combination of the columns' values."""
        levels = [[Factor(name, "is", at) for at in np.unique(values).tolist()] for name, values in self.values.items()]
        return [product(cell) for cell in itertools.product(*levels)]


def is_unordered(column: Column) -> bool:
    return column.kind in ("binary", "nominal")


def _scale(column: Column) -> tuple[float, float]:
    return (0.0, 1.0) if is_unordered(column) else (column.values.mean(), column.values.std() or 1.0)


class Design:
    """Terms evaluated on some rows. Call it to get one row per term."""

    def __init__(self, values: Mapping[str, Floats], rows: np.ndarray | slice = slice(None)) -> None:
        self._values, self._rows = values, rows
        self._size = len(next(iter(values.values()))[rows] if isinstance(rows, slice) else rows)
        self._columns: dict[str, Floats] = {}
        self._factors: dict[Factor, Floats] = {}

    def _factor(self, factor: Factor) -> Floats:
        if (found := self._factors.get(factor)) is None:
            name, shape, knot = factor
            if name not in self._columns:
                self._columns[name] = self._values[name][self._rows]
            found = self._factors[factor] = SHAPES[shape](self._columns[name], knot)
        return found

    def __call__(self, terms: Iterable[Term], scale: Floats | None = None, out: Floats | None = None) -> Floats:
        """Each term is multiplied by `scale`. On many rows, writing to `out` saves more than the arithmetic costs."""
        listed = list(terms)
        design = np.empty((len(listed), self._size)) if out is None else out
        for row, term in zip(design, listed, strict=True):
            parts = [*map(self._factor, term), *([] if scale is None else [scale])]
            if len(parts) < 2:
                row[:] = parts[0] if parts else 1
                continue
            np.multiply(parts[0], parts[1], out=row)
            for part in parts[2:]:
                row *= part
        return design
