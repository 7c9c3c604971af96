"""Fits the discrete mechanisms. Terms and smoothness are found on each likelihood's working linear model."""

import numpy as np
from scipy.special import logit, logsumexp

from ..basics import Floats
from ..stats.regression.families import BetweenCuts, Logistic, Ordinal, Poisson
from ..stats.regression.penalised import Penalty, fit_penalised
from ..table.column import Column
from .discrete import Count, Nominal, Ordered
from .expansion import Expansion
from .surface import Surface
from .surface_search import SurfaceSearch

#: Scoring steps, and whether each searches for terms. The first steps settle the weights that a search relies on.
_SEARCHES = (False, False, True, False, True, False)
#: Fits that take turns between several parts need more.
_SEARCHES_BY_TURNS = (False, False, False, *_SEARCHES, False, False)


def fit_binary(column: Column, inputs: Expansion) -> Ordered:
    family, search = Logistic(column.values), SurfaceSearch(inputs, logit(column.values.mean()))
    for searching in _SEARCHES:
        search.step(family, searching)
    return Ordered(tuple(inputs.values), search.converged(family), np.zeros(1), np.zeros(0))


def fit_count(column: Column, inputs: Expansion) -> tuple[Count, float]:
    """With its degrees of freedom."""
    counts = column.values
    family, search = Poisson(counts), SurfaceSearch(inputs, np.log((counts + counts.mean()) / 2))
    for searching in _SEARCHES:
        search.step(family, searching)
        search.fitted = np.minimum(search.fitted, np.log(10 * counts.max()))
        family = Poisson(counts, _dispersion(counts, np.exp(search.fitted), family.dispersion))
    return Count(tuple(inputs.values), search.converged(family), family.dispersion, counts.max()), search.freedom


def _dispersion(counts: Floats, mean: Floats, previous: float) -> float:
    """By weighted moments; zero unless it is two standard errors above."""
    weights = (1 + previous * mean) ** -2
    information = weights @ mean**2
    estimate = float(weights @ ((counts - mean) ** 2 - counts) / information)
    return estimate if estimate > 2 * np.sqrt(2 / np.sum(mean**2)) else 0.0


def _level_counts(column: Column) -> Floats:
    """Half a row is added, so that a level missing from these rows keeps a small chance."""
    return np.bincount(column.values.astype(int), minlength=len(column.levels)) + 0.5


def fit_ordinal(column: Column, inputs: Expansion) -> Ordered:
    """Cumulative logits, by turns for the score and for the cuts."""
    counts, search = _level_counts(column), SurfaceSearch(inputs)
    cuts, levels = logit(np.cumsum(counts)[:-1] / counts.sum()), np.arange(len(counts))
    # A level that these rows lack gets half a row with the average score, which keeps its cuts apart.
    family = Ordinal(1.0 * (np.append(column.values, levels) == levels[:, None]))
    weights = np.append(np.ones(inputs.rows) if inputs.weights is None else inputs.weights, 0.5 * (counts < 1))
    for searching in _SEARCHES_BY_TURNS:
        search.step(BetweenCuts(column.values, cuts), searching)
        # The cuts move together with a stretch of the score; apart, they would creep to the answer.
        features = np.array([np.ones(len(weights)), np.pad(search.fitted, (0, len(levels)), "mean")])
        fit = fit_penalised(
            family, features, Penalty.ridge(np.full(2, 1e-3)), weights, start=np.append(cuts, 1), steps=1
        )
        cuts, stretch = fit.coefficients[:-1], fit.coefficients[-1]
        search.fitted = search.fitted * stretch
    surface = search.surface().stretched(stretch)
    return Ordered(tuple(inputs.values), surface, cuts, np.minimum(counts[1:-1] ** -0.5, 0.5))


def fit_nominal(column: Column, inputs: Expansion) -> Nominal:
    """Multinomial logits against the commonest level, one level at a time."""
    counts = _level_counts(column)
    reference = int(np.argmax(counts))
    searches = [SurfaceSearch(inputs, np.log(count / counts[reference])) for count in counts]
    scores = np.array([search.fitted for search in searches])
    # A level that these rows lack, like the reference, keeps its constant score.
    fitted = [level for level, count in enumerate(counts) if level != reference and count > 1]
    for searching in _SEARCHES_BY_TURNS:
        total = logsumexp(scores, axis=0)
        for level in fitted:
            others = total + np.log(np.maximum(-np.expm1(scores[level] - total), 1e-12))
            searches[level].step(Logistic(1.0 * (column.values == level), -others), searching)
            scores[level] = searches[level].fitted
            total = np.logaddexp(others, scores[level])
    surfaces = (
        search.surface() if level in fitted else Surface({}, (), scores[level, :1], np.zeros((1, 1)))
        for level, search in enumerate(searches)
    )
    return Nominal(tuple(inputs.values), tuple(surfaces))
