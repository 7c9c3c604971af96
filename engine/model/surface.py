"""A smooth function of several inputs: a sum of lines, curves, their products, and curves along ridges."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np
from scipy.interpolate import PPoly

from ..basics import Floats
from ..stats.basis import Basis
from ..stats.blocks import blocks
from .intercepts import Intercepts
from .mechanism import InputValues


class CurveRun(NamedTuple):
    """A run of one input's basis curves."""

    name: str
    start: int
    stop: int


#: The products of one curve from each factor. They share one smoothing parameter.
SurfaceTerm = tuple[CurveRun, ...]


def term_rows(term: SurfaceTerm, curves: Mapping[str, Floats]) -> Floats:
    """One row per product. `curves` has one row per basis curve, and may have one column to stand for all."""

    def products(left: Floats, right: Floats) -> Floats:
        return (left[:, None] * right).reshape(len(left) * len(right), -1)

    return reduce(products, (curves[name][start:stop] for name, start, stop in term))


@dataclass(frozen=True, eq=False)
class Ridge:
    """A weighted sum of the inputs' lines, which then serves as one more input."""

    lines: SurfaceTerm
    weights: Floats

    def along(self, curves: Mapping[str, Floats]) -> Floats:
        rows = (row for name, start, stop in self.lines for row in curves[name][start:stop])
        return reduce(np.add, (weight * row for weight, row in zip(self.weights, rows, strict=True)))


@dataclass(frozen=True, eq=False)
class Surface:
    bases: Mapping[str, Basis]
    terms: Sequence[SurfaceTerm]
    #: The intercept, then each term's in turn.
    coefficients: Floats
    #: Of those coefficients, then of the doubted terms'.
    covariance: Floats
    #: By the name under which each has a basis.
    ridges: Mapping[str, Ridge] = field(default_factory=dict)
    #: Terms that are taken to be zero, but might not be.
    doubted: Sequence[SurfaceTerm] = ()
    intercepts: Sequence[Intercepts] = ()

    def __call__(self, inputs: InputValues, count: int) -> Floats:
        # Draws of one unit follow each other and often share their inputs. One evaluation then serves a whole run.
        names, starts = {*self.used, *(own.name for own in self.intercepts)}, np.arange(count) == 0
        for name in names:
            starts[1:] |= inputs[name][1:] != inputs[name][:-1]
        if 2 * len(first := np.flatnonzero(starts)) >= count:
            return self._at(inputs, count)
        return self._at({name: inputs[name][first] for name in names}, len(first)).repeat(np.diff(first, append=count))

    def _at(self, inputs: InputValues, count: int) -> Floats:
        total = np.full(count, self.coefficients[0])
        for block in blocks(count):
            curves = {name: self._curves[name](_collapsed(inputs[name][block])).T for name in self.used}
            curves |= {name: self._curves[name](ridge.along(curves)).T for name, ridge in self.ridges.items()}
            place = 1
            for term in self.terms:
                rows = term_rows(term, curves)
                total[block] += self.coefficients[place : place + len(rows)] @ rows
                place += len(rows)
        return sum((own(inputs[own.name]) for own in self.intercepts), total)

    @cached_property
    def _curves(self) -> dict[str, PPoly]:
        """Each basis as far as the terms read it, which is often only its line."""
        runs = [run for term in (*self.terms, *(ridge.lines for ridge in self.ridges.values())) for run in term]
        stops = {name: max((run.stop for run in runs if run.name == name), default=1) for name in self.bases}
        return {
            name: PPoly.construct_fast(basis.curves.c[..., : stops[name]].copy(), basis.curves.x)
            for name, basis in self.bases.items()
        }

    def stretched(self, factor: float) -> "Surface":
        intercepts = [replace(own, heights=own.heights * factor) for own in self.intercepts]
        return replace(self, coefficients=self.coefficients * factor, intercepts=intercepts)

    def _reads(self, term: SurfaceTerm) -> tuple[str, ...]:
        return tuple(
            factor.name for factor in (self.ridges[term[0].name].lines if term[0].name in self.ridges else term)
        )

    @cached_property
    def used(self) -> list[str]:
        return sorted({name for term in self.terms for name in self._reads(term)})

    @property
    def curved(self) -> list[str]:
        return sorted(
            {factor.name for term in self.terms for factor in term if factor.start > 0}.difference(self.ridges)
        )

    @property
    def interactions(self) -> list[tuple[str, ...]]:
        return sorted({names for names in map(self._reads, self.terms) if len(names) > 1})

    @cached_property
    def _covariance_root(self) -> Floats:
        variances, directions = np.linalg.eigh(self.covariance)
        return directions * np.sqrt(np.maximum(variances, 0))

    def redrawn(self, random: np.random.Generator) -> "Surface":
        coefficients = self._covariance_root @ random.standard_normal(len(self.covariance))
        coefficients[: len(self.coefficients)] += self.coefficients
        terms, intercepts = [*self.terms, *self.doubted], [own.redrawn(random) for own in self.intercepts]
        return replace(self, terms=terms, coefficients=coefficients, doubted=(), intercepts=intercepts)


def _collapsed(values: Floats) -> Floats:
    """Draws of one unit mostly share their inputs, and then one evaluation serves them all."""
    return values[:1] if (values == values[0]).all() else values
