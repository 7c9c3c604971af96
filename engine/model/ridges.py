"""Curves of a weighted sum of inputs, such as tanh(a + b - c), which products of curves imitate badly.

The weights are found by projection pursuit, started from the linear fit and from the strongest bend.
"""

import numpy as np

from ..basics import Floats
from ..stats.basis import spline_basis
from ..stats.regression.families import Gaussian
from .expansion import Expansion
from .surface import Ridge, term_rows
from .surface_search import SurfaceSearch

_MOST_RIDGES, _STEPS, _MOST_LINES = 2, 5, 30
#: A ridge is looked for once this many product coefficients are in use.
_MANY_PRODUCTS = 8
#: Held-out error cannot see what finding the weights used up, so each is charged this many noise variances.
_COST_OF_A_WEIGHT = 6
#: A ridge gets a full search only if it alone does this share of what all the products do.
_RIVAL_SHARE = 0.8


def search_with_ridges(inputs: Expansion, response: Floats) -> SurfaceSearch:
    best = SurfaceSearch(inputs)
    best.search(Gaussian(response))
    for _ in range(_MOST_RIDGES):
        products = sum(np.prod([stop - start for _, start, stop in term]) for term in best.terms if len(term) > 1)
        ridge = _pursued(best, response - best.absorbed_part) if products >= _MANY_PRODUCTS else None
        if ridge is None:
            break
        trial = SurfaceSearch(best.inputs.with_ridge(ridge))
        trial.search(Gaussian(response))
        if trial.held_out_error * (1 + _COST_OF_A_WEIGHT * len(ridge.weights) / inputs.rows) >= best.held_out_error:
            break
        best = trial
    return best


def _least_squares(rows: Floats, response: Floats) -> tuple[Floats, Floats]:
    """The coefficients and the residuals."""
    coefficients = np.linalg.solve(rows @ rows.T + 1e-6 * len(response) * np.eye(len(rows)), rows @ response)
    return coefficients, response - coefficients @ rows


def _pursued(search: SurfaceSearch, response: Floats) -> Ridge | None:
    curves = search.inputs.curves
    interacting = sorted({factor.name for term in search.terms if len(term) > 1 for factor in term})
    factors = tuple(search.inputs.lines[name] for name in interacting)
    lines = np.vstack([term_rows((factor,), curves) for factor in factors])
    if len(lines) > _MOST_LINES:
        return None
    centred = response - response.mean()
    additive = np.vstack([term_rows(term, curves) for term in search.terms if len(term) == 1])
    unexplained = _least_squares(additive, centred)[1]
    bends, directions = np.linalg.eigh(lines * unexplained @ lines.T)
    starts = _least_squares(lines, centred)[0], directions[:, np.argmax(np.abs(bends))]
    weights, error = min((_refined(start, lines, additive, centred) for start in starts), key=lambda fit: fit[1])
    gain, gain_of_products = unexplained @ unexplained - error, unexplained @ unexplained - search.held_out_error
    return Ridge(factors, weights) if gain > _RIVAL_SHARE * gain_of_products else None


def _refined(weights: Floats, lines: Floats, background: Floats, response: Floats) -> tuple[Floats, float]:
    """Gauss-Newton steps. Returns the best weights met, with their squared error."""
    best = weights, np.inf
    for _ in range(_STEPS):
        weights = weights / (np.linalg.norm(weights) or 1.0)
        along = weights @ lines
        basis = spline_basis(along)
        if basis.size < 3:
            break
        design = np.vstack([basis(along).T[1:], background])
        coefficients, residuals = _least_squares(design, response)
        if residuals @ residuals < best[1]:
            best = weights, float(residuals @ residuals)
        slopes = basis.curves(along, 1)[:, 1:] @ coefficients[: basis.size - 1]
        step = _least_squares(np.vstack([slopes * lines, np.ones(len(along)), design]), residuals)[0][: len(lines)]
        step -= (step @ weights) * weights
        weights = weights + step / max(1.0, 2 * np.linalg.norm(step))
    return best
