"""A variable with few values given its parents: a table of shares, an ordered logit or a multinomial logit."""

from collections.abc import Sequence

import numpy as np
from scipy.special import gammaln

from ...basics import Floats, Integers, Mask
from ...stats.regression.families import Multinomial, Ordinal
from .. import tuning
from .conditional import Conditional
from .regressions import Solution, additive_design, logit_fit, score_evidence
from .variables import Variable


def levelled_conditional(
    child: Variable, parents: Sequence[Variable], rows: Mask | slice, marginal_cost: float
) -> Conditional:
    """Past `tuning.MOST_LEVELS`, the rarest levels count as one."""
    codes = np.minimum(child.codes[rows], tuning.MOST_LEVELS - 1)
    seen = np.bincount(codes) > 0
    codes, levels = (np.cumsum(seen) - 1)[codes], int(seen.sum())
    outcomes = (codes == np.arange(levels)[:, None]).astype(float)

    def model(shares: Floats, cost: float, solution: Solution | None = None) -> Conditional:
        own = np.maximum((shares * outcomes).sum(axis=0), 1e-12)
        below = (shares * (np.arange(levels)[:, None] < codes)).sum(axis=0)
        residuals = (outcomes - shares)[: 1 if levels == 2 else None]
        if child.ordered and levels > 2:
            residuals = np.vstack(
                [2 * below + own - 1, residuals[:: 1 if levels <= tuning.MOST_UNORDERED_LEVELS else 3]]
            )
        return Conditional(np.log(own), cost, residuals, below + child.draws[rows] * own, solution)

    models = []
    picked: Integers | slice = slice(None)
    place, counts = picked, np.ones(len(codes))
    if levels == 1 or all(parent.levelled for parent in parents):
        cells = np.zeros(len(codes), int)
        for parent in parents:
            cells = cells * parent.levels + parent.codes[rows]
            cells = (np.cumsum(np.bincount(cells) > 0) - 1)[cells]
        models.append(model(*_table(codes, levels, cells)))
        if not parents or (cells.max() + 1) * (levels - 1) * tuning.AMPLE_ROWS <= len(codes):
            return models[0]
        # Rows that are alike are fitted once, with their count as a weight.
        sizes = np.bincount(alike := cells * levels + codes)
        place, counts = (np.cumsum(sizes > 0) - 1)[alike], sizes[sizes > 0].astype(float)
        picked = np.empty(len(counts), int)
        picked[place] = np.arange(len(codes))
    fitted_rows = rows if isinstance(picked, slice) else np.arange(len(child.codes))[rows][picked]
    design = additive_design(parents, fitted_rows, tuning.MOST_LOGIT_CURVES)
    unordered = not child.ordered or levels == 2
    if not unordered:
        shares, solution = logit_fit(Ordinal(outcomes[:, picked]), design, counts)
        models.append(model(shares[:, place], solution.cost + marginal_cost, solution))
        unordered = levels <= tuning.MOST_UNORDERED_LEVELS and _misfits(outcomes - shares[:, place], parents, rows)
    if unordered:
        shares, solution = logit_fit(Multinomial(outcomes[:, picked]), design, counts)
        models.append(model(shares[:, place], solution.cost + marginal_cost, solution))
    return max(models, key=lambda model: model.evidence)


def _table(codes: Integers, levels: int, cells: Integers) -> tuple[Floats, float]:
    """Each row's shares, and the cost that leaves the exact Dirichlet-multinomial evidence."""
    counts = np.bincount(cells * levels + codes, minlength=(cells.max() + 1) * levels).reshape(-1, levels)
    totals, prior = counts.sum(axis=1, keepdims=True), tuning.CONCENTRATIONS[:, None, None]
    evidence = (gammaln(counts + prior) - gammaln(prior)).sum(axis=(1, 2))
    evidence -= (gammaln(totals + levels * prior) - gammaln(levels * prior)).sum(axis=(1, 2))
    concentration = tuning.CONCENTRATIONS[evidence.argmax()]
    shares = (counts + concentration) / (totals + levels * concentration)
    return shares.T[:, cells], (counts * np.log(shares)).sum() - np.logaddexp.reduce(evidence) + np.log(len(evidence))


def _misfits(residuals: Floats, parents: Sequence[Variable], rows: Mask | slice) -> bool:
    """Whether some level's share moves with a parent in a way that the order of the levels does not explain."""
    factors = np.array([parent.factors[:, rows] for parent in parents])
    z_squares = (factors @ residuals.T) ** 2 / (factors**2 @ residuals.T**2 + 1e-30)
    return (
        score_evidence(z_squares.transpose(0, 2, 1), 20 * 0.3 ** np.arange(tuning.FACTORS)).max() > tuning.OPTION_COST
    )
