"""What to ask before looking for a direction: is there a link at all, and could any method orient it?"""

from dataclasses import replace

import numpy as np
from scipy.special import chdtrc, ndtr

from ...basics import DEFAULT_SEED
from ...stats.additive import AdditiveRegression, cauchy_combination
from ...stats.independence import independence
from ...stats.ranks import mid_ranks
from ...stats.scaling import standardised
from ...table.column import Column
from .additive import kernel_of
from .discrete import is_tied
from .margin import CURVES
from .pair import Pair


def link_p_value(pair: Pair, seed: int = DEFAULT_SEED) -> float:
    """Of "the columns are independent", on ranks. HSIC finds any link in the end; curves find faint ones sooner."""
    # A fixed order, so that swapping the columns changes nothing even where the test permutes.
    x, y = (
        column if column.kind == "nominal" else replace(column, values=mid_ranks(column.values))
        for column in sorted((pair.x, pair.y), key=lambda column: column.name)
    )
    p_values, fine = [independence([kernel_of(x), kernel_of(y)], seed=seed, units=x.units).p_value], 1.0
    regression = AdditiveRegression([x, y])
    for cause, effect in ((x, y), (y, x)):
        if effect.kind != "nominal":
            p_values.append(regression.term_p_values(effect.name, [cause.name])[cause.name])
        # Rows of one unit are neighbours in both columns, link or no link.
        if x.units is None and not (is_tied(effect.values) or is_tied(cause.values)):
            fine = min(fine, ndtr((_left_by_neighbours(cause, effect) - 1) * pair.rows**0.5))
    # Von Neumann's ratio catches rapid waves. They are rare, so it gets a very small part of the level.
    return float(min(cauchy_combination(np.sort(p_values)), 1_000 * fine))


def is_one_to_one(pair: Pair) -> bool:
    """Each column fixes the other, in the same or in reverse order, so that there is no noise to learn from."""
    x, y = mid_ranks(pair.x.values), mid_ranks(pair.y.values)
    return np.array_equal(x, y) or np.array_equal(x, pair.rows - y)


def is_too_fine(cause: Column, effect: Column) -> bool:
    """Neighbouring rows predict the effect far better than a curve, so that the models gave this way no fair trial."""
    points = mid_ranks(cause.values) + 1j * mid_ranks(effect.values)
    # Distinct points only, since a repeated row is its own best neighbour.
    points = points[np.sort(np.unique(points, return_index=True)[1])]
    x, y = Column("x", "continuous", points.real), Column("y", "continuous", standardised(points.imag))
    return AdditiveRegression([x, y], CURVES).variance("y", ["x"]) > 2 * _left_by_neighbours(x, y) + 0.05


def _left_by_neighbours(cause: Column, effect: Column) -> float:
    """The share of the effect's variance that shows between rows next to each other in the cause."""
    return float(np.mean(np.diff(standardised(effect.values)[np.argsort(cause.values, kind="stable")]) ** 2) / 2)


def gaussian_p_values(pair: Pair) -> list[float]:
    """Mardia's (1970) tests of skewness and kurtosis, of "the pair is jointly Gaussian"."""
    x, y, rows = standardised(pair.x.values), standardised(pair.y.values), pair.rows
    u, v = standardised(x + y), standardised(x - y)
    skewness = np.mean(u**3) ** 2 + np.mean(v**3) ** 2 + 3 * (np.mean(u * u * v) ** 2 + np.mean(u * v * v) ** 2)
    kurtosis = np.mean((u * u + v * v) ** 2) - 8 * (rows - 1) / (rows + 1)
    return [float(chdtrc(4, rows * skewness / 6)), float(chdtrc(1, rows * kurtosis**2 / 64))]
