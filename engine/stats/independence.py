"""HSIC tests of independence (Pfister, Bühlmann, Schölkopf and Peters 2018), on factors from `kernels`."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import TypeVar

import numpy as np
from scipy.special import gammaincc

from ..basics import DEFAULT_SEED, Floats, Integers
from ..errors import InputError
from .units import agreement_p_value, product_sums

#: Below this the gamma approximation is off, and permuting is quick.
FEW_ROWS = 30
#: Work that is quadratic in the rows uses the first rows only, so pass them shuffled.
JOINT_ROWS = 1_000
PERMUTATION_ROWS = 500
PERMUTATIONS = 199
#: The gamma approximation over-rejects on more variables than this.
MOST_JOINT_VARIABLES = 4

_Tested = TypeVar("_Tested")


@dataclass(frozen=True)
class Independence:
    #: Rows times HSIC.
    statistic: float
    p_value: float
    rows_used: int


def tested_groups(variables: Sequence[_Tested]) -> list[tuple[_Tested, ...]]:
    """Whose independence to test, for that of them all: a few together, and more in pairs."""
    return list(combinations(variables, len(variables) if len(variables) <= MOST_JOINT_VARIABLES else 2))


def independence(
    factors: Sequence[Floats], permute: bool = False, seed: int = DEFAULT_SEED, units: Integers | None = None
) -> Independence:
    """Test that these variables are jointly independent, by the method that suits their number and rows."""
    if units is not None:
        return unit_test(factors, units)
    if permute or len(factors[0]) < FEW_ROWS:
        return permutation_test(factors, seed=seed)
    tests = [gamma_test(group) for group in tested_groups(factors)]
    worst = min(tests, key=lambda test: (test.p_value, -test.statistic))
    return Independence(worst.statistic, float(holm([test.p_value for test in tests]).min()), worst.rows_used)


def unit_test(factors: Sequence[Floats], units: Integers) -> Independence:
    """HSIC of each pair, with the law that it has when only whole units are independent."""
    sums = [product_sums(first, second, units) for first, second in combinations(factors, 2)]
    statistic = max(np.sum(own.sum(axis=0) ** 2) for own in sums) / len(units)
    return Independence(float(statistic), float(holm([agreement_p_value(own) for own in sums]).min()), len(units))


def gamma_test(factors: Sequence[Floats]) -> Independence:
    """HSIC of two variables in linear time, or dHSIC of more on the first `JOINT_ROWS` rows."""
    d = len(factors)
    if d > 2:
        factors = [factor[:JOINT_ROWS] for factor in factors]
    n = len(factors[0])
    if n < 4 * d - 2:
        raise InputError(f"Testing {d} columns for independence takes at least {4 * d - 2} rows, and there are {n}.")
    row_means = np.array([factor @ factor.mean(axis=0) for factor in factors])
    a = row_means.mean(axis=1)
    b = np.array([np.sum((factor.T @ factor) ** 2) for factor in factors]) / n**2
    c = np.mean(row_means**2, axis=1)
    statistic = max(n * (_mean_product(factors) + a.prod() - 2 * row_means.prod(axis=0).mean()), 0.0)

    rho = c / a**2
    null_mean = (1 - np.sum(a.prod() / a) + (d - 1) * a.prod()) / n
    spread = b.prod() + 2 * c.prod() * (d - 1 - np.sum(b / c))
    spread += a.prod() ** 2 * ((d - 1 - rho.sum()) ** 2 + np.sum(b / a**2 - rho**2))
    falling = n - np.arange(4 * d - 2, dtype=float)
    null_variance = 2 * spread * falling[2 * d :].prod() / falling[: 2 * d].prod()
    if spread < 1e-14 or null_mean <= 0:  # a constant is independent of everything
        return Independence(0.0, 1.0, n)
    p_value = gammaincc(null_mean**2 / null_variance, statistic * null_mean / (n * null_variance))
    return Independence(float(statistic), float(p_value), n)


def _mean_product(factors: Sequence[Floats]) -> float:
    """The mean entry of the kernels' elementwise product."""
    n = len(factors[0])
    if len(factors) == 2:
        return float(np.sum((factors[0].T @ factors[1]) ** 2) / n**2)
    product = factors[0] @ factors[0].T
    for factor in factors[1:]:
        product *= factor @ factor.T
    return float(product.mean())


def permutation_test(
    factors: Sequence[Floats], permutations: int = PERMUTATIONS, seed: int = DEFAULT_SEED
) -> Independence:
    """hyppo's dHSIC against its permutation distribution, on the first `PERMUTATION_ROWS` rows."""
    from hyppo.d_variate import dHsic  # takes 1.5 s and 250 MB

    first, *others = (factor[:PERMUTATION_ROWS] @ factor[:PERMUTATION_ROWS].T for factor in factors)
    n = len(first)
    statistic = dHsic(compute_kernel=None).statistic
    observed = statistic(first, *others)
    # hyppo's own loop draws from NumPy's global generator, which would give another p-value on each run.
    random = np.random.default_rng(seed)

    def shuffled(kernel: Floats) -> Floats:
        order = random.permutation(n)
        return kernel[order][:, order]

    as_large = sum(statistic(first, *map(shuffled, others)) >= observed - 1e-12 for _ in range(permutations))
    return Independence(float(n * observed), float((1 + as_large) / (1 + permutations)), n)


def holm(p_values: Sequence[float] | Floats) -> Floats:
    """P-values corrected for testing them all."""
    order = np.argsort(p_values)
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return np.minimum(corrected, 1)
