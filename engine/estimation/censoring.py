"""Outcomes known only to lie below or above a limit, such as "<7.8"."""

from dataclasses import replace

import numpy as np
from scipy.special import erfcx

from ..basics import Floats, Integers
from ..phrasing import counted
from ..stats.regression.cross_fitting import LEAST_FOR_CURVES, search_terms
from ..stats.regression.least_squares import solver
from ..table.table import Table
from .sample import Sample

_MOST_STEPS = 40


def with_censored_filled(sample: Sample, sides: Integers) -> Sample:
    """`sides` is -1 for a row whose outcome is below the recorded limit, and 1 above.

    Each gets its expected value in a Tobit regression. No data check that model beyond the limit, so the intervals
    allow for those values to be off by as much as they lie from it.
    """
    if not sides.any() or sample.measure.is_chance:
        return sample
    known = np.flatnonzero(sample.observed)
    filled, limits = sample.outcome.values.copy(), sample.outcome.values
    filled[known] = _expected(sample.subset(known), sides[known])
    if np.nanmin(limits) > 0:
        filled = np.maximum(filled, 0)
    name, count = sample.outcome.name, counted(int(np.count_nonzero(sides)), "value")
    return replace(
        sample,
        outcome=replace(sample.outcome, values=filled),
        doubt=np.nan_to_num(np.abs(filled - limits)) / 2,
        notes=(*sample.notes, f"Known only as below or above a limit, and filled in: {count} of “{name}”."),
        assumptions=(*sample.assumptions, f"Beyond its limit, {name} is spread much as a normal distribution is."),
    )


def _expected(sample: Sample, sides: Integers) -> Floats:
    """By expectation and maximisation."""
    limits, cut = sample.outcome.values, sides != 0
    names = [column.name for column in sample.treatments]
    terms = search_terms(sample.inputs, limits, names) if sample.rows >= LEAST_FOR_CURVES else []
    # The limit itself bends the means, so a curve found so far may be none; with the values filled in it fades.
    terms = list(dict.fromkeys([*sample.inputs.linear_terms(), *terms]))[1:]
    absorber = sample.absorber
    design = absorber.within(sample.inputs.design(terms))
    solving, spare = solver(design, sample.weights), max(sample.rows - sum(absorber.sizes) - len(terms), 1)
    filled, hidden = limits.copy(), 0.0
    for _ in range(_MOST_STEPS):
        errors = absorber.within(filled) - solving @ filled @ design
        noise = np.sqrt((errors @ errors + hidden) / spare) or 1.0
        means = (filled - errors)[cut]
        distances = sides[cut] * (limits[cut] - means) / noise
        hazards = np.sqrt(2 / np.pi) / erfcx(distances / np.sqrt(2))
        hidden = noise**2 * np.sum(1 + distances * hazards - hazards**2)
        before, filled[cut] = filled[cut], means + sides[cut] * noise * hazards
        if np.abs(filled[cut] - before).max() < 1e-3 * noise:
            break
    return filled


def taken_as_exact(table: Table, outcome: str) -> tuple[str, ...]:
    """The caution of an estimator that does not fill censored outcomes in."""
    if (sides := table.censoring(outcome)) is None:
        return ()
    rows = counted(int(np.count_nonzero(sides)), "row")
    return (f"In {rows}, “{outcome}” is only a limit. It is taken as exact, which tends to understate an effect.",)
