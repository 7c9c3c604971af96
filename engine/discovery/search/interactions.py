"""Products of parents, added to a regression where its residuals ask for them."""

from itertools import combinations

import numpy as np

from ...basics import Floats
from .. import tuning
from .regressions import Solution, least_squares, score_evidence

_DEGREES = np.add.outer(np.arange(tuning.FACTORS), np.arange(tuning.FACTORS)).ravel()
_ROUGHNESS = tuning.PRODUCT_DECAY**_DEGREES
_SIGNAL = 20 / _ROUGHNESS
_HIGHER_FACTORS = 3


def _product_z_squares(first: Floats, second: Floats, residuals: Floats) -> Floats:
    """The score test of each feature in `first` times each in `second`. It holds under unequal spread."""
    weighted = first * residuals
    return (weighted @ second.T) ** 2 / (weighted**2 @ (second**2).T + 1e-30)


def pair_evidence(factors: Floats, residuals: Floats) -> Floats:
    """For each two of these variables, the evidence that they interact."""
    count, size, rows = factors.shape
    flat = factors.reshape(count * size, rows).astype(np.float32)
    z_squares = _product_z_squares(flat, flat, (residuals / (residuals.std() + 1e-30)).astype(np.float32))
    z_squares = z_squares.reshape(count, size, count, size).transpose(0, 2, 1, 3).reshape(count, count, -1)
    return score_evidence(z_squares, _SIGNAL.reshape(tuning.FACTORS, tuning.FACTORS)[:size, :size].ravel())


def with_interactions(solution: Solution, factors: Floats, response: Floats, weights: Floats | None) -> Solution:
    """Add pairs of parents; then, as in MARS, what has been fitted times one more parent."""
    first_group = solution.design.penalty.groups.max() + 1
    for _ in range(tuning.PRODUCT_ROUNDS):
        design = solution.design
        fitted = solution.coefficients @ design.features
        residuals = (response - fitted) * (1 if weights is None else weights)
        evidence = pair_evidence(factors, residuals)
        pairs = [pair for pair in combinations(range(len(factors)), 2) if evidence[pair] > 0]
        pairs = sorted(pairs, key=lambda pair: -evidence[pair])[: tuning.PAIRS_PER_ROUND]
        blocks = [_pair_products(factors[a], factors[b], evidence[a, b]) for a, b in pairs]
        if len(factors) > 2 and design.penalty.groups.max() >= first_group:
            parts = (
                design.penalty.groups == np.arange(first_group, design.penalty.groups.max() + 1)[:, None]
            ) * solution.coefficients
            blocks += _higher_products(np.vstack([fitted, parts @ design.features]), factors, residuals)
        blocks = [(features[features.any(axis=1)], roughness[features.any(axis=1)]) for features, roughness in blocks]
        most = min(len(response) / tuning.ROWS_PER_FEATURE, tuning.MOST_FEATURES)
        room = min(most - len(design.features), tuning.PRODUCTS_PER_ROUND)
        blocks = blocks[: np.count_nonzero(np.cumsum([len(features) for features, _ in blocks]) <= room)]
        if not blocks:
            break
        richer = least_squares(design.extended(blocks), response, weights, steps=3)
        if richer.evidence < solution.evidence + tuning.OPTION_COST:
            break
        gain, solution = richer.evidence - solution.evidence, richer
        if gain < tuning.WORTH_A_ROUND * len(response):
            break
    return solution


def _pair_products(first: Floats, second: Floats, evidence: float) -> tuple[Floats, Floats]:
    highest = 2 * tuning.FACTORS if evidence > tuning.STRONG_INTERACTION else tuning.FACTORS - 2
    kept = np.flatnonzero(highest >= _DEGREES)
    return first[kept // tuning.FACTORS] * second[kept % tuning.FACTORS], _ROUGHNESS[kept]


def _higher_products(parts: Floats, factors: Floats, residuals: Floats) -> list[tuple[Floats, Floats]]:
    parts = (parts - parts.mean(axis=1, keepdims=True)) / (parts.std(axis=1, keepdims=True) + 1e-30)
    low = factors[:, :_HIGHER_FACTORS]
    z_squares = _product_z_squares(parts, low.reshape(-1, len(residuals)), residuals)
    evidence = score_evidence(z_squares.reshape(len(parts), len(low), -1), _SIGNAL[:_HIGHER_FACTORS])
    strongest = np.argsort(-evidence, axis=None)[
        : min(2 * tuning.PAIRS_PER_ROUND, np.sum(evidence > tuning.OPTION_COST))
    ]
    return [
        (parts[part] * low[parent], _ROUGHNESS[:_HIGHER_FACTORS])
        for part, parent in zip(*np.unravel_index(strongest, evidence.shape), strict=True)
    ]
