"""What to ask before looking for a direction: is there a link at all, and could any method orient it?"""

import numpy as np
from scipy.special import chdtrc, ndtr

from ...basics import DEFAULT_SEED
from ...stats.additive import AdditiveRegression, cauchy_combination
from ...stats.basis import basis_for
from ...stats.independence import independence
from ...stats.scaling import standardised
from ...table.column import Column
from .additive import kernel_of, variance_left
from .discrete import is_tied
from .margin import CURVES
from .pair import Pair
from .reuse import Reuse

#: Below this, HSIC alone settles that there is a link. It is corrected for the tests that could have been tried.
_BEYOND_DOUBT, _TESTS = 1e-8, 3


def link_p_value(pair: Pair, seed: int = DEFAULT_SEED, reuse: Reuse | None = None) -> float:
    """Of "the columns are independent", on ranks. HSIC finds any link in the end; curves find faint ones sooner."""
    reuse = reuse or Reuse(pair.rows)
    # A fixed order, so that swapping the columns changes nothing even where the test permutes.
    ends = (own if own.kind == "nominal" else ranks for own, ranks in zip((pair.x, pair.y), pair.ranked, strict=True))
    x, y = sorted(ends, key=lambda column: column.name)
    kernels = [reuse.by_row(kernel_of, column) for column in (x, y)]
    p_values, fine = [independence(kernels, seed=seed, units=x.units).p_value], 1.0
    if p_values[0] < _BEYOND_DOUBT:
        return _TESTS * p_values[0]
    regression = AdditiveRegression([x, y], basis=lambda column, size: reuse.sorted(basis_for, column, size))
    # Rows of one unit are neighbours in both columns, link or no link.
    has_neighbours = x.units is None and not (is_tied(x.values) or is_tied(y.values))
    for cause, effect in ((x, y), (y, x)):
        if effect.kind != "nominal":
            p_values.append(regression.term_p_values(effect.name, [cause.name])[cause.name])
        if has_neighbours:
            fine = min(fine, ndtr((_left_by_neighbours(cause, effect) - 1) * pair.rows**0.5))
    # Von Neumann's ratio catches rapid waves. They are rare, so it gets a very small part of the level.
    return float(min(cauchy_combination(np.sort(p_values)), 1_000 * fine))


def is_one_to_one(pair: Pair) -> bool:
    """Each column fixes the other, in the same or in reverse order, so that there is no noise to learn from."""
    x, y = (column.values for column in pair.ranked)
    return np.array_equal(x, y) or np.array_equal(x, pair.rows - y)


def is_too_fine(cause: Column, effect: Column, reuse: Reuse) -> bool:
    """Neighbouring rows predict the effect far better than a curve, so that the models gave this way no fair trial.

    Both columns are given as ranks.
    """
    x, y = cause.values, effect.values
    # Distinct points only, since a repeated row is its own best neighbour.
    if len(np.unique(x)) < len(x):
        kept = np.sort(np.unique(x + 1j * y, return_index=True)[1])
        x, y = x[kept], y[kept]
    cause, effect = Column("x", "continuous", x), Column("y", "continuous", standardised(y))
    enough = 2 * _left_by_neighbours(cause, effect) + 0.05
    left_by_line = 1 - (standardised(x) @ effect.values / len(x)) ** 2
    return bool(left_by_line > enough and variance_left(cause, effect.values, reuse, CURVES) > enough)


def _left_by_neighbours(cause: Column, effect: Column) -> float:
    """The share of the effect's variance that shows between rows next to each other in the cause."""
    return float(np.mean(np.diff(standardised(effect.values)[np.argsort(cause.values, kind="stable")]) ** 2) / 2)


def gaussian_p_values(pair: Pair) -> list[float]:
    """Mardia's (1970) tests of skewness and kurtosis, of "the pair is jointly Gaussian"."""
    x, y, rows = standardised(pair.x.values), standardised(pair.y.values), pair.rows
    u, v = standardised(x + y), standardised(x - y)
    uu, vv = u * u, v * v
    skewness = ((uu @ u) ** 2 + (vv @ v) ** 2 + 3 * ((uu @ v) ** 2 + (vv @ u) ** 2)) / rows**2
    kurtosis = (uu + vv) @ (uu + vv) / rows - 8 * (rows - 1) / (rows + 1)
    return [float(chdtrc(4, rows * skewness / 6)), float(chdtrc(1, rows * kurtosis**2 / 64))]
