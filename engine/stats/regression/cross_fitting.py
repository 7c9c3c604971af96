"""Predictions for each row from models that never saw it (Chernozhukov et al. 2018)."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Protocol, TypeVar

import numpy as np
from scipy.optimize import nnls

from ...basics import Floats, Integers, Progress, no_progress
from ...table.column import Column
from ..blocks import blocks
from .screening import Screen
from .search import Fit, TermSearch
from .terms import Design, Inputs, Term, nearly_same

FOLDS = 5
MOST_TRAINING_ROWS = 40_000
LEAST_PER_CELL = 5
#: Below this many rows, only the linear model is tried.
LEAST_FOR_CURVES = 60
#: The deviance that a new term must save, and the most rounds of search. Log odds gain little from a long search.
_STRICT, _LENIENT, _LOGISTIC = (12.0, 10), (7.0, 2), (10.0, 4)
#: A kurtosis; the normal distribution's is 3.
_LONG_TAILS = 5.0
_MODELS = (
    "a linear model",
    "a stepwise regression on curves, steps and interactions",
    "the same with a lower entry threshold",
    "the same on a log-like scale",
)

Changes = Mapping[str, Floats | float]
_Vote = TypeVar("_Vote")


class CrossFit(Protocol):
    @property
    def description(self) -> str:
        """A phrase that names the model."""

    @property
    def terms(self) -> tuple[Term, ...]:
        """The terms that most folds agree on."""

    @property
    def curved(self) -> tuple[str, ...]:
        """The inputs in which most folds find some curve or step, though not always the same one."""

    def predict(self, changes: Changes | None = None) -> Floats:
        """Each row's held-out prediction, with these inputs replaced."""

    def pooled(self, changes: Changes | None = None) -> Floats:
        """The mean of all folds' predictions: closer to the truth, but not held out."""


def cross_fit(
    inputs: Sequence[Column],
    target: Floats,
    folds: Integers,
    focus: Collection[str] = (),
    progress: Progress = no_progress,
    weights: Floats | None = None,
) -> CrossFit:
    """Rows must be shuffled, and inputs without missing values. Rows where `target` is NaN are only predicted.

    A 0/1 target is fitted on the logit scale. Columns in `focus` are never shrunk, and always tried in products.
    """
    known = np.flatnonzero(~np.isnan(target))
    weights = None if weights is None or np.ptp(weights) == 0 else weights
    cell_count = math.prod(len(column.levels) for column in inputs)
    if 0 < cell_count <= len(target):
        cells = _CellMeans(inputs, target, known, weights)
        filled = cells.counts.min() >= LEAST_PER_CELL and cells.counts.mean() >= 4 * LEAST_PER_CELL
        if filled or all(column.name in focus for column in inputs):
            return cells
    return _FoldedMix(Inputs(inputs), target, folds, focus, progress, weights)


def training_screen(inputs: Inputs, rows: int) -> Screen:
    """For several calls of `search_terms` on the same inputs, of this many rows."""
    return Screen(inputs, np.arange(min(rows, MOST_TRAINING_ROWS)))


def search_terms(
    inputs: Inputs, target: Floats, focus: Collection[str] = (), screen: Screen | None = None
) -> list[Term]:
    """The terms of one strict search on all training rows, the constant first."""
    rows = np.arange(min(len(target), MOST_TRAINING_ROWS))
    search = TermSearch(inputs, screen or training_screen(inputs, len(target)), rows, target[rows], focus)
    search.grow(*_STRICT)
    return search.terms


class _CellMeans:
    """Exact where every combination of levels is well filled. It has too little freedom to need folds."""

    description = "the average within each combination of levels"
    terms: tuple[Term, ...] = ()
    curved: tuple[str, ...] = ()

    def __init__(self, inputs: Sequence[Column], target: Floats, known: Integers, weights: Floats | None) -> None:
        self._inputs, self._rows = inputs, len(target)
        cells = self._cells({})[known]
        self.counts = np.bincount(cells, minlength=math.prod(len(column.levels) for column in inputs))
        shares = np.ones(len(known)) if weights is None else weights[known]
        sums, mass = (np.bincount(cells, part, len(self.counts)) for part in (shares * target[known], shares))
        self._means = sums / np.where(mass > 0, mass, 1)

    def _cells(self, changes: Changes) -> Integers:
        cells = np.zeros(self._rows)
        for column in self._inputs:
            cells = cells * len(column.levels) + changes.get(column.name, column.values)
        return cells.astype(int)

    def predict(self, changes: Changes | None = None) -> Floats:
        return self._means[self._cells(changes or {})]

    pooled = predict


class _Stretched:
    """A fit to the inverse hyperbolic sine of a long-tailed target, on which causes that multiply add up."""

    def __init__(self, fit: Fit, design: Design, target: Floats) -> None:
        self._fit, self.terms = fit, fit.terms
        squashed = fit.predict(design)
        self._range = squashed.min(), squashed.max()
        self._slopes = np.linalg.lstsq(self._curves(squashed), target)[0]

    def _curves(self, squashed: Floats) -> Floats:
        capped = np.clip(squashed, *self._range)
        return np.column_stack([np.ones(len(squashed)), squashed, np.sinh(capped)])

    def predict(self, design: Design) -> Floats:
        return self._curves(self._fit.predict(design)) @ self._slopes


def _squashed(target: Floats, known: Integers) -> Floats | None:
    """None unless the tails are long."""
    values = target[known]
    low, centre, high = np.quantile(values, [0.1, 0.5, 0.9])
    if low == high or np.mean(((values - values.mean()) / values.std()) ** 4) < _LONG_TAILS:
        return None
    return np.arcsinh(2 * (target - centre) / (high - low))


@dataclass(frozen=True, eq=False)
class _Fold:
    held_out: Integers
    fits: list[Fit | _Stretched]

    @property
    def strict_terms(self) -> tuple[Term, ...]:
        return self.fits[:2][-1].terms


def _agreed(ballots: Sequence[Iterable[_Vote]]) -> tuple[_Vote, ...]:
    """What is on more than half of the ballots."""
    votes = Counter(vote for ballot in ballots for vote in dict.fromkeys(ballot))
    return tuple(vote for vote, count in votes.items() if 2 * count > len(ballots))


class _FoldedMix:
    """A linear model and two searches in each fold, mixed in the shares that predict held-out rows best."""

    def __init__(
        self,
        inputs: Inputs,
        target: Floats,
        folds: Integers,
        focus: Collection[str],
        progress: Progress,
        weights: Floats | None,
    ) -> None:
        self._inputs, self._rows = inputs, len(target)
        known = np.flatnonzero(~np.isnan(target))[:MOST_TRAINING_ROWS]
        low, high = target[known].min(), target[known].max()
        # A product of two outlying values must not run away with an average.
        self._bounds = 2 * low - high, 2 * high - low
        screen = Screen(inputs, known)
        logistic = np.array_equal(np.unique(target[known]), [0, 1])
        stages = [] if len(known) < LEAST_FOR_CURVES else [_LOGISTIC] if logistic else [_STRICT, _LENIENT]
        squashed = _squashed(target, known) if len(stages) > 1 else None
        self._folds: list[_Fold] = []
        numbers = np.flatnonzero(np.bincount(folds))
        for fold in numbers:
            training = known[folds[known] != fold]
            counted = None if weights is None else weights[training]
            search = TermSearch(inputs, screen, training, target[training], focus, counted)
            fits: list[Fit | _Stretched] = [search.fit()]
            for stage in stages:
                search.grow(*stage)
                fits.append(search.fit())
            if squashed is not None:
                search = TermSearch(inputs, screen, training, squashed[training], focus, counted)
                search.grow(*_STRICT)
                fits.append(_Stretched(search.fit(), Design(inputs.values, training), target[training]))
            self._folds.append(_Fold(np.flatnonzero(folds == fold), fits))
            progress(len(self._folds) / len(numbers))
        self._shares = self._best_shares(target, [known[folds[known] == fold] for fold in numbers])

    def _best_shares(self, target: Floats, held_out: Sequence[Integers]) -> Floats:
        errors = []
        for fold, rows in zip(self._folds, held_out, strict=True):
            design = Design(self._inputs.values, rows)
            errors.append([np.clip(fit.predict(design), *self._bounds) - target[rows] for fit in fold.fits])
        stacked = np.hstack(errors).T
        stacked /= np.linalg.norm(stacked, axis=0).min() or 1
        # Non-negative least squares with one more equation gives the best shares that sum to one.
        shares, _ = nnls(np.vstack([stacked, np.ones(stacked.shape[1])]), np.append(np.zeros(len(stacked)), 1))
        return shares / shares.sum()

    @property
    def description(self) -> str:
        parts = [f"{name} ({share:.0%})" for name, share in zip(_MODELS, self._shares, strict=False) if share >= 0.005]
        return "a blend chosen by held-out fit: " + "; ".join(parts)

    @cached_property
    def terms(self) -> tuple[Term, ...]:
        by_shapes: defaultdict[tuple[tuple[str, str], ...], list[Term]] = defaultdict(list)

        def first_like(term: Term) -> Term:
            (alike := by_shapes[tuple(factor[:2] for factor in term)]).append(term)
            return next(other for other in alike if nearly_same(term, other))

        return _agreed([map(first_like, filter(None, fold.strict_terms)) for fold in self._folds])

    @cached_property
    def curved(self) -> tuple[str, ...]:
        factors = [chain(*fold.strict_terms) for fold in self._folds]
        return _agreed([(factor.column for factor in own if factor.is_curved) for own in factors])

    def _predicted(self, fold: _Fold, values: Mapping[str, Floats], rows: Integers) -> Floats:
        total = np.zeros(len(rows))
        for block in blocks(len(rows)):
            design = Design(values, rows[block])
            for share, fit in zip(self._shares, fold.fits, strict=True):
                if share > 0:
                    total[block] += share * np.clip(fit.predict(design), *self._bounds)
        return total

    def predict(self, changes: Changes | None = None) -> Floats:
        values, predictions = self._inputs.changed(changes or {}), np.empty(self._rows)
        for fold in self._folds:
            predictions[fold.held_out] = self._predicted(fold, values, fold.held_out)
        return predictions

    def pooled(self, changes: Changes | None = None) -> Floats:
        values = self._inputs.changed(changes or {})
        return np.mean([self._predicted(fold, values, np.arange(self._rows)) for fold in self._folds], axis=0)
