"""One column in each form that the search needs, all of them free of its units."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.polynomial.legendre import legvander
from scipy.special import ndtri

from ...basics import Floats, Integers, Mask
from ...stats.fine_curves import fine_basis
from ...stats.ranks import by_frequency
from ...stats.scaling import centre_and_unit, shares_below, uniform_ranks
from ...table.column import Column
from .. import tuning


@dataclass(frozen=True, eq=False)
class Variable:
    """Arrays have the rows on their last axis, and hold zero at gaps."""

    present: Mask
    ordered: bool
    #: Position among the distinct values.
    codes: Integers
    levels: int
    #: Standardised values, with ties spread over the interval that was rounded to them.
    response: Floats
    #: The ranks of `response`, as normal quantiles.
    normal_scores: Floats
    #: Uniform between 0 and 1, for turning the level of a row into a noise.
    draws: Floats
    curves: Floats
    roughness: Floats
    factors: Floats
    pile: "Pile | None" = None

    @property
    def levelled(self) -> bool:
        return not self.ordered or self.levels <= tuning.MOST_LEVELS


class Pile(NamedTuple):
    """Whether a row has the value at which rows pile up, and the variable on the other rows."""

    on: Variable
    rest: Variable


def variable_for(column: Column, random: np.random.Generator) -> Variable:
    whole = _plain_variable(column, random)
    if whole.levelled:
        return whole
    counts = np.bincount(whole.codes[whole.present])
    end, beside = (0, counts[1:4]) if counts[0] >= counts[-1] else (len(counts) - 1, counts[-4:-1])
    if counts[end] < max(tuning.PILE_SHARE * counts.sum(), tuning.PILE_HEIGHT * beside.mean(), tuning.FEWEST_ROWS):
        return whole
    is_on = whole.present & (whole.codes == end)
    on = Column(column.name, "binary", np.where(whole.present, is_on, np.nan), (0, 1))
    rest = replace(column, values=np.where(is_on, np.nan, column.values))
    return replace(whole, pile=Pile(_plain_variable(on, random), _plain_variable(rest, random)))


def _plain_variable(column: Column, random: np.random.Generator) -> Variable:
    present = ~np.isnan(column.values)
    ordered = column.kind != "nominal"
    values = column.values[present]
    values = _in_spreads(values) if ordered else by_frequency(values, tuning.MOST_NOMINAL_LEVELS).astype(float)
    distinct, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    size = int(np.clip(1.4 * len(values) ** (1 / 3), 1, tuning.MOST_CURVES))
    basis = fine_basis(replace(column, values=values), size)
    curves = basis(values).T
    gaps = np.diff(distinct, prepend=-np.inf, append=np.inf)
    widths = np.where(counts > 1, np.minimum(gaps[:-1], gaps[1:]), 0) if len(distinct) > 1 else np.zeros(1)
    response = values + widths[codes] * random.uniform(-0.5, 0.5, len(values))
    shares = shares_below(response)
    factors = _factors(values, uniform_ranks(values)) if ordered else curves[::-1]

    def spread(array: np.ndarray) -> np.ndarray:
        whole = np.zeros((*array.shape[:-1], len(present)), array.dtype)
        whole[..., present] = array
        return whole

    return Variable(
        present=present,
        ordered=ordered,
        codes=spread(codes),
        levels=len(distinct),
        response=spread(response),
        normal_scores=spread(ndtri(shares)),
        draws=spread(shares * 7919 % 1),
        curves=spread(curves),
        roughness=basis.roughness / np.min(basis.roughness[basis.roughness > 0], initial=np.inf),
        factors=spread(np.vstack([factors, np.zeros((tuning.FACTORS, len(values)))])[: tuning.FACTORS]),
    )


def _in_spreads(values: Floats) -> Floats:
    centre, unit = centre_and_unit(values)
    return np.clip((values - centre) / unit, -1e6, 1e6)


def _factors(values: Floats, ranks: Floats) -> Floats:
    """The line, then Legendre polynomials of the rank, made orthonormal."""
    count = min(tuning.FACTORS, len(np.unique(ranks)) - 1)
    shapes = legvander(2 * ranks - 1, max(count, 1))
    shapes[:, 1] = np.clip(values, -8, 8)
    orthonormal, triangle = np.linalg.qr(shapes)
    return (orthonormal * np.sign(triangle.diagonal())).T[1 : count + 1] * np.sqrt(len(values))
