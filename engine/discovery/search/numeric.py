"""A numeric variable given its parents: a mean, a spread and noise of any shape."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...basics import Floats, Mask
from ...stats.regression.families import Spread
from ...stats.regression.penalised import Penalty, fit_penalised
from ...stats.scaling import shares_below
from .. import tuning
from .conditional import Conditional
from .density import log_density, marginal_log_density, normal_log_density, robust_spread
from .interactions import with_interactions
from .regressions import Solution, additive_design, least_squares, occam_cost, score_evidence
from .variables import Variable

#: What `log_density` gives. It is slow, so a caller that has it passes it on.
_Density = tuple[Floats, float]


def numeric_marginal(child: Variable, rows: Mask | slice) -> Conditional:
    values, scores = child.response[rows], child.normal_scores[rows]
    return Conditional(*marginal_log_density(values), _generalised(scores, 1.0), scores)


def numeric_conditional(
    child: Variable, parents: Sequence[Variable], rows: Mask | slice, marginal: tuple[Floats, float]
) -> Conditional:
    """On the variable's own scale, or on that of its normal scores, where skew and heaps of ties are gone."""
    factors = np.array([parent.factors[:, rows] for parent in parents])
    response, scores = child.response[rows], child.normal_scores[rows]
    weights = _robust_weights(response / 3)
    design = additive_design(parents, rows, tuning.MOST_CURVES)
    plain = least_squares(design, response, weights)
    marginal_logs, marginal_cost = marginal
    logs, shape_cost = log_density(response - plain.coefficients @ plain.design.features)
    plain_evidence = logs.sum() - shape_cost - plain.cost
    models, lead, slack = [], -np.inf, tuning.SCALE_SLACK * len(response)
    # A scale that starts far behind is not refined.
    if marginal_cost:
        jacobian = marginal_logs - normal_log_density(scores)
        ranked, cost = least_squares(design, scores, None, 3), marginal_cost + tuning.OPTION_COST
        lead = ranked.evidence - len(scores) / 2 * (np.log(2 * np.pi) + 1) + jacobian.sum() - cost - plain_evidence
        if lead > 0:
            model = _refined(ranked, factors, scores, None)
            models.append(replace(model, logs=model.logs + jacobian, cost=model.cost + cost))
    if lead < slack:
        model = _refined(plain, factors, response, weights, (logs, shape_cost))
        models.append(replace(model, additive=model.evidence < plain_evidence + tuning.NEARLY_ADDITIVE * len(response)))
    return max(models, key=lambda model: model.evidence)


def _refined(
    start: Solution, factors: Floats, response: Floats, weights: Floats | None, density: _Density | None = None
) -> Conditional:
    """Add interactions, then refit with weights for as long as unequal spread or outliers make that pay."""
    solution = with_interactions(start, factors, response, weights) if len(factors) > 1 else start
    best, weights = _with_noise(solution, factors, response, density if solution is start else None)
    for _ in range(tuning.MOST_REWEIGHTINGS):
        if weights is None:
            break
        solution = least_squares(solution.design, response, weights, steps=2)
        model, weights = _with_noise(solution, factors, response)
        gain = model.evidence - best.evidence
        best = model if gain > 0 else best
        if gain < tuning.WORTH_A_REFIT * len(response):
            break
    return best


def _with_noise(
    solution: Solution, factors: Floats, response: Floats, density: _Density | None = None
) -> tuple[Conditional, Floats | None]:
    """The model with this mean, and the weights for a better mean if equal ones will not do."""
    fitted = solution.coefficients @ solution.design.features
    noise = response - fitted
    logs, cost = density or log_density(noise)
    precision: Floats | float = 1.0
    if len(factors) > 1:
        factors = np.concatenate([factors, _level_factors(fitted)[None]])
    if unequal := _log_spread(noise, factors):
        log_spread, spread_cost = unequal
        scaled = noise * np.exp(-log_spread)
        scaled_logs, shape_cost = log_density(scaled)
        if scaled_logs.sum() - log_spread.sum() - shape_cost - spread_cost > logs.sum() - cost:
            noise, logs, cost = scaled, scaled_logs - log_spread, shape_cost + spread_cost
            precision = np.exp(-2 * log_spread)
    noise = noise / robust_spread(noise)
    weights = _robust_weights(noise) if cost else None
    if isinstance(precision, np.ndarray):
        weights = precision if weights is None else weights * precision
    residuals = _generalised(noise, precision)
    return Conditional(logs, cost + solution.cost, residuals, noise, solution, errors=response - fitted), weights


def _robust_weights(standardised: Floats) -> Floats | None:
    squares = standardised**2
    return (
        tuning.OUTLYING**2 / np.maximum(squares, tuning.OUTLYING**2)
        if squares.max() > (1.5 * tuning.OUTLYING) ** 2
        else None
    )


def _generalised(noise: Floats, precision: Floats | float) -> Floats:
    bounded = np.minimum(np.maximum(noise, -tuning.OUTLYING), tuning.OUTLYING)
    if not isinstance(precision, np.ndarray):
        return np.array([bounded, np.abs(bounded)])
    # Unweighted too: the weights hide a cause that does not act on the most precise rows.
    return np.array([bounded * np.sqrt(precision), np.abs(bounded), bounded])


def _level_factors(fitted: Floats) -> Floats:
    """Factors of the fitted mean, for noise that grows with the signal."""
    shares = shares_below(fitted)
    line = 2 * shares - 1
    factors = np.zeros((tuning.FACTORS, len(fitted)))
    factors[0] = 0.55 * np.log(shares / (1 - shares))
    factors[1] = 3.35 * line**2 - 1.12
    factors[2] = line * (6.6 * line**2 - 4.6)
    return factors


def _log_spread(residuals: Floats, factors: Floats) -> tuple[Floats, float] | None:
    """A log-linear fit of the absolute residuals on the variables that a score test picks, and its cost."""
    rows = len(residuals)
    sizes = np.abs(residuals) / robust_spread(residuals)
    working = np.minimum(sizes, 4)
    typical = working.sum() / rows + 1e-12
    working = working / typical - 1
    dispersion = working @ working / rows + 1e-12
    z_squares = (factors @ working) ** 2 / (rows * dispersion)
    evidence = score_evidence(z_squares, tuning.SPREAD_PRIOR * rows / dispersion)
    if evidence.max() < 0:
        return None
    picked = factors[evidence >= max(0, evidence.max() / 50)]
    features = np.concatenate([np.ones((1, rows)), picked.reshape(-1, rows)])
    variance = min(dispersion, 0.7)
    penalty = Penalty.ridge(variance * np.concatenate([[1e-6], *[1 / tuning.SPREAD_PRIOR] * len(picked)]))
    fit = fit_penalised(
        Spread(sizes / typical, tuning.LARGEST_RESIDUAL),
        features,
        penalty,
        start=np.zeros(len(features)),
        steps=tuning.SPREAD_STEPS,
        tolerance=1.0,
    )
    return np.minimum(np.maximum(fit.coefficients @ features, -8), 8), occam_cost(fit, 1, variance) + tuning.OPTION_COST
