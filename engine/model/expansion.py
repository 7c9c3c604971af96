"""The inputs of one mechanism as basis curves, and the terms that can be made of them."""

import copy
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import combinations, product

import numpy as np

from ..basics import Floats
from ..stats.basis import basis_for, spline_basis
from ..table.column import Column
from .intercepts import absorbed_causes
from .surface import CurveRun, Ridge, SurfaceTerm

_WIDEST_PRODUCT = 64
_CURVES_EACH_WHEN_TWO = 6
#: With more inputs than these, only the strongest are tried in curved products, in plain ones, and in any three.
_CURVED_AMONG, _PAIRS_AMONG, _TRIPLES_AMONG = 6, 16, 4


class Expansion:
    """The rows must be shuffled and have no gaps."""

    def __init__(self, columns: Sequence[Column], weights: Floats | None = None) -> None:
        self.rows, self.units = len(columns[0].values), columns[0].units
        #: Sampling weights, which add up to the number of equal rows that they are worth.
        self.weights = None if weights is None else weights * weights.sum() / (weights @ weights)
        self.values, self.absorbed = {column.name: column.values for column in columns}, absorbed_causes(columns)
        # A period keeps its line, which carries the trend beyond the data.
        factors = [cause.column for cause in self.absorbed if cause.column.kind == "nominal"]
        columns = [column for column in columns if column not in factors]
        self._size = int(np.clip(self.rows ** (1 / 3), 2, 18))
        self.bases = {column.name: basis_for(column, self._size) for column in columns}
        #: One row per curve.
        self.curves = {
            column.name: np.ascontiguousarray(self.bases[column.name](column.values).T) for column in columns
        }
        #: In single precision, which halves the time to screen terms.
        self.rough_curves = {name: curves.astype(np.float32) for name, curves in self.curves.items()}
        #: What each input is to a linear model: its first curve, or all of a category's. A constant has none.
        self.lines = {
            column.name: CurveRun(column.name, 0, width if column.kind == "nominal" else 1)
            for column in columns
            if (width := self.bases[column.name].size)
        }
        self.ridges: dict[str, Ridge] = {}

    def with_ridge(self, ridge: Ridge) -> "Expansion":
        name = max(self.bases) + " ridge"  # sorts after every name, so it is none of them
        values, wider = ridge.along(self.curves), copy.copy(self)
        basis = spline_basis(values, self._size)
        wider.bases, wider.ridges = {**self.bases, name: basis}, {**self.ridges, name: ridge}
        wider.curves = {**self.curves, name: np.ascontiguousarray(basis(values).T)}
        return wider

    def bends(self, name: str, most: int = _WIDEST_PRODUCT) -> CurveRun:
        """The curves after the line. Empty for categories and two-valued inputs."""
        line = self.lines[name]
        return CurveRun(name, line.stop, min(self.bases[name].size, line.stop + most))

    def roughness(self, term: SurfaceTerm) -> Floats:
        parts = [self.bases[name].roughness[start:stop] for name, start, stop in term]
        if len(term) == 1 and not parts[0].any():
            return 0 * parts[0]
        return reduce(np.multiply.outer, [part / part[0] if part[0] else np.ones(1) for part in parts]).ravel()

    def simplest(self, strongest_first: Sequence[str]) -> Iterator[SurfaceTerm]:
        """Each of the strongest inputs' line and first bends, and the products of their lines in pairs."""
        leading = sorted(strongest_first[:_CURVED_AMONG])
        lines = [self.lines[name] for name in leading if self.lines[name].stop <= _CURVES_EACH_WHEN_TWO]
        bends = [bend for bend in (self.bends(name, 2) for name in leading) if bend.stop > bend.start]
        yield from (*combinations([*lines, *bends], 1), *combinations(lines, 2))

    def candidates(self, strongest_first: Sequence[str], present: Sequence[SurfaceTerm]) -> Iterator[SurfaceTerm]:
        """Lines, curves and products. A product of three is tried among the strongest, or to extend a present pair."""
        pairs = {frozenset(factor.name for factor in term) for term in present if len(term) == 2}
        leading = strongest_first[:_CURVED_AMONG]
        triples = [
            group
            for group in combinations(leading, 3)
            if group[2] in leading[:_TRIPLES_AMONG] or pairs.intersection(map(frozenset, combinations(group, 2)))
        ]
        for group in (*combinations(strongest_first, 1), *combinations(strongest_first[:_PAIRS_AMONG], 2), *triples):
            may_curve = len(group) == 1 or set(group) <= set(leading)
            for curved in product((False, True) if may_curve else (False,), repeat=len(group)):
                if term := self._term(dict(zip(sorted(group), curved, strict=True))):
                    yield term

    def _term(self, curved: dict[str, bool]) -> SurfaceTerm:
        """Empty if there is no such term, or if it would be too wide."""
        straight = [name for name, bent in curved.items() if not bent]
        room = _WIDEST_PRODUCT // int(np.prod([self.lines[name].stop for name in straight]))
        bent_count = len(curved) - len(straight)
        # Two curved inputs times a third is tried only where the third is a switch between such surfaces.
        if bent_count > 2 or (
            bent_count == 2 and any(self.bases[name].size > self.lines[name].stop for name in straight)
        ):
            return ()
        each = room if bent_count < 2 else min(int(room**0.5), _CURVES_EACH_WHEN_TWO)
        term = tuple(self.bends(name, each) if bent else self.lines[name] for name, bent in curved.items())
        return term if (room or len(term) == 1) and all(stop > start for _, start, stop in term) else ()
