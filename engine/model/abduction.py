"""From what was observed to the noise that can have produced it."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from ..basics import DEFAULT_SEED, Floats, Integers
from ..errors import InputError
from ..phrasing import quoted
from .equation import Equation
from .evidence import Evidence, bounds_of, known_values
from .inversion import Inversion
from .mechanism import Limits, Mechanism, World, within
from .model import Model
from .roots import Root, donor_rows
from .simulation import Noise, defined, draw_terms

DRAWS = 4_000
FEWEST_EFFECTIVE = 20
_MOST_DRAWS = 1_000_000
#: When weights are uneven, more draws are tried: up to this many, and this many values in all.
_MOST_TRIED, _MOST_CELLS = 400_000, 4_000_000
#: Solving an equation for a draw costs about a hundred evaluations.
_MOST_SOLVED = 40_000
#: Rows with enough draws each take turns among a few stratified sets of them.
_FEWEST_STRATIFIED, _SETS_OF_DRAWS = 100, 8


def observed_bounds(model: Model, evidence: Evidence | None) -> dict[str, tuple[float, float]]:
    """Missing values, and names that are not in the model, are left out."""
    known = known_values(evidence)
    return {name: bounds_of(model.columns[name], known[name]) for name in model.order if name in known}


def abduct(model: Model, evidence: Evidence | None, draws: int = DRAWS, seed: int = DEFAULT_SEED) -> Noise:
    """Equally likely versions of one unit, all of which agree with the evidence."""
    if not isinstance(draws, int | np.integer) or not 1 <= draws <= _MOST_DRAWS:
        raise InputError(f"The number of draws must be from 1 to {_MOST_DRAWS:,}, not {draws!r}.")
    bounds = {
        name: (np.array([low]), np.array([high])) for name, (low, high) in observed_bounds(model, evidence).items()
    }
    solving = solves_equations(model, (name for name, (low, high) in bounds.items() if low == high))
    most = max(draws, min(_MOST_SOLVED if solving else _MOST_TRIED, _MOST_CELLS // len(model.order), 1_000 * draws))
    tried = draws
    while True:
        noise, (weights,), culprit = _weighted(model, bounds, tried, seed)
        effective = float(weights.sum() ** 2 / max(weights @ weights, 1e-300))
        if effective >= 0.9 * draws or tried == most:
            break
        tried = min(most, int(1.2 * tried * draws / max(effective, draws / 20)))
    if effective == 0:
        raise InputError(
            f"The evidence on “{culprit}” is impossible under the model, given the rest, or so unlikely that none of "
            f"{tried:,} draws met it. Check the value, or give its equation a noise term."
        )
    if effective < min(FEWEST_EFFECTIVE, draws / 10):
        raise InputError(
            f"The evidence on {quoted(bounds)} is so unlikely under the model that "
            f"{tried:,} draws are worth only {effective:.0f}, too few for an answer. Check it, or widen a range."
        )
    kept = noise if tried == draws and weights.min() == 1 else noise.take(_resampled(weights, draws, seed))
    for name, values in kept.actual.items():
        defined(name, values)
    return replace(kept, effective_draws=min(effective, draws))


def abduct_rows(model: Model, rows: World, tried: int, seed: int = DEFAULT_SEED) -> tuple[Noise, Floats, Integers]:
    """`tried` versions of each possible row, their weights with a row for each, and which rows those are.

    Rows may differ in which values are missing, except for a model that `solves_equations`.
    """
    evidence = {name: (values, values) for name, values in rows.items() if not np.isnan(values).all()}
    noise, weights, _ = _weighted(model, evidence, tried, seed)
    possible = np.flatnonzero(weights.any(axis=1))
    if weights.all():
        return noise, weights, possible
    # An impossible draw may hold values that no mechanism can take, so the likeliest stands in for it, with no weight.
    weights = weights[possible]
    draws = np.where(weights > 0, np.arange(tried), weights.argmax(axis=1)[:, None]) + tried * possible[:, None]
    return noise.take(draws.ravel()), weights, possible


def solves_equations(model: Model, names: Iterable[str]) -> bool:
    """Whether exact values of these variables have to be solved for."""
    return any(isinstance(equation := model.mechanisms[name], Equation) and equation.smooth_sources for name in names)


def _resampled(weights: Floats, count: int, seed: int) -> Integers:
    """Systematic resampling."""
    totals = np.cumsum(weights)
    return np.searchsorted(
        totals / totals[-1], (np.arange(count) + np.random.default_rng(seed).uniform(0.01, 0.99)) / count
    )


def _fresh_terms(model: Model, units: int, each: int, seed: int) -> dict[str, Floats]:
    if each < _FEWEST_STRATIFIED:
        return draw_terms(model, units * each, seed)
    sets = [draw_terms(model, each, seed + turn) for turn in range(min(units, _SETS_OF_DRAWS))]
    turns = np.arange(units) % len(sets)
    stacks = {name: np.array([one[name] for one in sets]) for name in model.order}
    return {name: stack[turns].reshape(units * each, stack.shape[2]) for name, stack in stacks.items()}


def _partly_known(mechanism: Mechanism, world: World, known: Floats, noise: Floats) -> tuple[Floats, Floats]:
    """Values and log weights where some draws have a known value and the rest NaN. `noise` is changed in place."""
    values, weights = known.copy(), np.zeros(len(known))
    seen, unseen = np.flatnonzero(~np.isnan(known)), np.flatnonzero(np.isnan(known))
    inputs, others = ({name: world[name][draws] for name in mechanism.inputs} for draws in (seen, unseen))
    noise[seen], weights[seen] = mechanism.recover(inputs, (known[seen],) * 2, noise[seen])
    values[unseen] = mechanism.evaluate(others, noise[unseen])
    return values, weights


def _weighted(model: Model, evidence: Mapping[str, Limits], each: int, seed: int) -> tuple[Noise, Floats, str | None]:
    """`each` draws per unit; their weights, one row per unit; and the variable at which no draw was left, if any."""
    units = max((len(low) for low, _ in evidence.values()), default=1)
    partly = {name: np.repeat(low, each) for name, (low, _) in evidence.items() if np.isnan(low).any()}
    bounds = {
        name: (np.repeat(low, each), np.repeat(high, each))
        for name, (low, high) in evidence.items()
        if name not in partly
    }
    observed = {name: low for name, (low, high) in bounds.items() if low[0] == high[0]}
    terms, random = _fresh_terms(model, units, each, seed), np.random.default_rng([seed, 1])

    roots = {name: root for name, root in model.mechanisms.items() if isinstance(root, Root)}
    if roots.keys() & evidence and roots.keys() - observed:
        donors = donor_rows(roots, evidence, each, random)
        terms.update({name: root.column.values[donors, None] for name, root in roots.items()})

    with np.errstate(all="ignore"):
        inversion = Inversion(model, observed, terms, random)
        weights, densities = inversion.solve()
        culprit = inversion.failed
        world: World = {}
        for name in model.order:
            mechanism = model.mechanisms[name]
            if name in partly:
                world[name], weight = _partly_known(mechanism, world, partly[name], terms[name])
                weights += weight
                continue
            if name in bounds and name not in inversion.settled:
                terms[name], weight = mechanism.recover(world, bounds[name], terms[name])
                weights += weight
            world[name] = observed[name] if name in observed else mechanism.evaluate(world, terms[name])
            if name in bounds and name in inversion.settled:
                weights += within(world[name], bounds[name])
            if name in bounds and not np.isfinite(weights).any():
                culprit = culprit or name
        possible = np.isfinite(weights).reshape(units, each)
        densities = np.where(possible, densities.reshape(units, each), np.inf)
        logs = np.where(possible & (densities == densities.min(axis=1)[:, None]), weights.reshape(units, each), -np.inf)
        relative = np.nan_to_num(np.exp(logs - logs.max(axis=1)[:, None]))
    return Noise(terms, world, units * each), relative, culprit
