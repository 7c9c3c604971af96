"""Causes of many levels, absorbed as one intercept a level in time and memory linear in the rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..basics import Floats, Mask
from ..stats.regression.absorbing import Absorber
from ..stats.tensor import span
from ..stats.units import is_period, resemblance
from ..table.column import Column

_FEW_LEVELS, _MOST_MODELLED_LEVELS = 12, 300
_SLIGHT, _NEXT_TO_NONE = 0.02, 1e-4
_SWEEPS = 30
_ROWS_FOR_A_LOGIT = 15
#: On a logarithmic scale, for a level with no events: its intercept stays finite, and no redraw gives it many.
_FAINT_PRIOR, _LARGEST_LOG_ERROR = 1e-3, 0.5


@dataclass(frozen=True, eq=False)
class Intercepts:
    """What each value of one input adds to a surface."""

    name: str
    values: Floats
    heights: Floats
    errors: Floats
    is_nominal: bool

    def __call__(self, at: Floats) -> Floats:
        """A level that was never seen adds nothing, and a period between two others lies between them."""
        heights = np.interp(at, self.values, self.heights)
        return heights * np.isin(at, self.values) if self.is_nominal else heights

    def redrawn(self, random: np.random.Generator) -> "Intercepts":
        """The heights hold their error once already, so they are spread no wider."""
        drawn, centre = self.heights + self.errors * random.standard_normal(len(self.errors)), self.heights.mean()
        return replace(self, heights=centre + (drawn - centre) * self.heights.std() / (drawn.std() or 1))


class AbsorbedCause:
    def __init__(self, column: Column, inputs: Sequence[Column]) -> None:
        self.column = column
        self.values, self.levels = np.unique(column.values, return_inverse=True)
        others = [other.values for other in inputs if other is not column and np.ptp(other.values)]
        varying = [values for values in others if not self._fixes(values)]
        self.fixes_a_cause = len(varying) < len(others)
        #: If so, shrinking its levels towards their mean would hand part of their effect to that other cause.
        self.confounds = any(resemblance(values, self.levels) > _SLIGHT for values in varying)

    def _fixes(self, values: Floats) -> bool:
        means = np.bincount(self.levels, values) / np.bincount(self.levels)
        return bool(_is_constant(values - means[self.levels], values))


def _is_constant(within: Floats, values: Floats) -> Mask:
    return within.var(axis=-1) <= _NEXT_TO_NONE * values.var(axis=-1)


def absorbed_causes(inputs: Sequence[Column]) -> list[AbsorbedCause]:
    """Factors that go with another cause or are too wide to model, and with them a panel's period."""
    wide = [AbsorbedCause(one, inputs) for one in inputs if one.kind == "nominal" and len(one.levels) > _FEW_LEVELS]
    factors = [one for one in wide if one.confounds or len(one.values) > _MOST_MODELLED_LEVELS]
    periods = [
        AbsorbedCause(column, inputs)
        for column in inputs
        if column.kind not in ("nominal", "binary") and any(is_period(column, one.column) for one in factors)
    ]
    return factors + periods


class Absorption:
    """One scoring step's comparison of rows within levels.

    A term that the levels fix, such as a store's size, keeps what it explains between them.

    An intercept for every few rows would bias a logit's slopes (Neyman and Scott 1948). There the intercepts are
    `tied` to the levels' means of the other terms (Mundlak 1978), and the rest of each counts as noise.
    """

    def __init__(self, causes: Sequence[AbsorbedCause], features: Floats, weights: Floats, is_logit: bool) -> None:
        self._causes, self._weights, self._root = causes, weights, np.sqrt(weights)
        levels, ones = [cause.column.values for cause in causes], np.ones(len(weights))
        is_thin = len(weights) < _ROWS_FOR_A_LOGIT * max(len(cause.values) for cause in causes)
        self.tied = is_logit and is_thin and len(features) > 0
        self._absorber = Absorber(levels, ones if self.tied else weights)
        between = self._absorber.fitted(features) if len(features) else features
        self._spared = self._span(np.vstack([ones, between[_is_constant(features - between, features)]]))
        self._means = self._span(np.vstack([ones, between])) if self.tied else self._spared
        self.freedom = (self._means.shape[1] if self.tied else sum(self._absorber.sizes)) - self._spared.shape[1]

    def _span(self, terms: Floats) -> Floats:
        return span((terms * self._root).T)

    def _part(self, values: Floats, directions: Floats) -> Floats:
        return (values * self._root) @ directions @ directions.T / self._root

    def left(self, values: Floats) -> Floats:
        """What the intercepts leave. They come one row a term, and keep their means."""
        taken = self._part(values, self._means) if self.tied else self._absorber.fitted(values)
        return values - taken + self._part(values, self._spared)

    def fixes(self, values: Floats) -> bool:
        return bool(_is_constant(values - self._absorber.fitted(values), values).any())

    def intercepts(self, unexplained: Floats, variance: float, in_logs: bool) -> tuple[list[Intercepts], float]:
        """By backfitting, with their degrees of freedom. They are shrunk only where that confounds nothing."""
        rest = unexplained - self.left(unexplained)
        heights = [np.zeros(len(cause.values)) for cause in self._causes]
        masses = [np.bincount(cause.levels, self._weights) for cause in self._causes]
        for _ in range(_SWEEPS if len(heights) > 1 else 1):
            for cause, own, mass in zip(self._causes, heights, masses, strict=True):
                step = np.bincount(cause.levels, self._weights * rest) / mass
                own += step
                rest -= step[cause.levels]
        found, freedom = [], 0.0
        for cause, own, mass in zip(self._causes, heights, masses, strict=True):
            is_nominal = cause.column.kind == "nominal"
            spread = max((mass @ own**2 - variance * (len(own) - 1)) / mass.sum(), 1e-9 * variance)
            penalty = _FAINT_PRIOR * in_logs + (variance / spread if is_nominal and not cause.confounds else 0)
            penalty *= not self.tied
            kept, errors = mass / (mass + penalty), np.sqrt(variance / (mass + penalty))
            errors = np.minimum(errors, 0 if self.tied else _LARGEST_LOG_ERROR) if in_logs else errors
            found.append(Intercepts(cause.column.name, cause.values, own * kept, errors, is_nominal))
            freedom += kept.sum() - kept.mean()
        return found, self.freedom if self.tied else freedom
