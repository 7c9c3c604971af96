"""Whether each variable's own noise is independent of all the others', as it is when the arrows point the right way."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import combinations

import numpy as np
from scipy.special import chdtrc

from ..basics import Floats, Integers, Mask, Progress
from ..graph.dag import Edge, Graph
from ..stats.conditional import own_noise
from ..stats.independence import gamma_test, holm, tested_groups, unit_test
from ..stats.kernels import gaussian_factor, indicator_factor
from ..stats.rows import take, without_gaps
from ..stats.scaling import uniform_ranks
from ..table.column import Column
from . import tuning


@dataclass(frozen=True)
class DependentPair:
    #: Cause first, where the graph has an edge between them.
    pair: Edge
    p_value: float
    #: With that edge the other way, the two residuals look independent.
    mended_by_reversing: bool


@dataclass(frozen=True)
class ResidualCheck:
    #: Of joint independence, corrected for the tests made. None if there was nothing to test.
    p_value: float | None
    #: Without the pairs that a contradicted claim already names.
    dependent: tuple[DependentPair, ...]
    #: Variables whose noise cannot be recovered: discrete ones, and those with a hidden cause or few rows.
    left_out: tuple[str, ...]

    @property
    def rejected(self) -> bool:
        return self.p_value is not None and self.p_value < tuning.CHECK_LEVEL


@dataclass(frozen=True, eq=False)
class _NoiseKernel:
    present: Mask
    #: Of the kernel, after a column of ones; zero in the rows that are not present.
    factor: Floats
    #: The sums of the centred kernel's eigenvalues, of their squares and of their cubes.
    power_sums: Floats
    units: Integers | None


def _noise(columns: Mapping[str, Column], name: str, parents: Sequence[str]) -> _NoiseKernel | None:
    family = [columns[member] for member in (name, *parents)]
    present = without_gaps(family)
    child, *causes = take(family, np.flatnonzero(present))
    rows = len(child.values)
    if rows < tuning.FEWEST_RESIDUAL_ROWS + 10 * len(causes):
        return None
    if causes and (child.levels or np.unique(child.values, return_counts=True)[1].max() > tuning.MOST_TIED * rows):
        return None
    if child.kind == "nominal":
        factor = indicator_factor(child.values)
    else:
        factor = gaussian_factor(uniform_ranks(own_noise(child, causes).round(8) if causes else child.values), 1e-4)
    filled = np.zeros((len(present), 1 + factor.shape[1]))
    filled[present, 0], filled[present, 1:] = 1, factor
    eigenvalues = np.linalg.eigvalsh(np.atleast_2d(np.cov(factor.T, bias=True)))
    return _NoiseKernel(present, filled, np.sum(eigenvalues[:, None] ** (1, 2, 3), axis=0), family[0].units)


def _p_value(noises: Sequence[_NoiseKernel]) -> float:
    if (units := noises[0].units) is None and len(noises) == 2:
        return _pair_p_values(noises)[0, 1]
    shared = reduce(np.logical_and, (noise.present for noise in noises))
    if shared.sum() < tuning.FEWEST_RESIDUAL_ROWS or np.prod([noise.power_sums[0] for noise in noises]) < 1e-12:
        return 1.0
    factors = [noise.factor[shared, 1:] for noise in noises]
    return (gamma_test(factors) if units is None else unit_test(factors, units[shared])).p_value


def _pair_p_values(noises: Sequence[_NoiseKernel]) -> dict[tuple[int, int], float]:
    """There may be many thousands of pairs. One product gives each its sums over its shared rows, and so its HSIC."""
    factors, power_sums = np.hstack([noise.factor for noise in noises]), np.array([one.power_sums for one in noises])
    widths, found = np.array([noise.factor.shape[1] for noise in noises]), dict[tuple[int, int], float]()
    for first, noise in enumerate(noises[:-1]):
        later = widths[first + 1 :]
        sums, starts = noise.factor.T @ factors[:, -later.sum() :], later.cumsum() - later
        rows, (mean, squares, cubes) = np.maximum(sums[0, starts], 1), (power_sums[first + 1 :] * noise.power_sums).T
        centred = sums - np.repeat(sums[:, starts] / rows, later, axis=1) * sums[0]
        statistics = np.add.reduceat((centred**2).sum(axis=0), starts) / rows
        p_values, tested = np.ones(len(later)), (rows >= tuning.FEWEST_RESIDUAL_ROWS) & (mean >= 1e-12)
        # The gamma's tail is too light for testing so many, so match the skew too (Buckley and Eagleson 1988).
        freedom = squares[tested] ** 3 / cubes[tested] ** 2
        matched = freedom + (statistics - mean)[tested] * np.sqrt(freedom / squares[tested])
        p_values[tested] = chdtrc(freedom, np.maximum(matched, 0))
        found |= {(first, second): p_value for second, p_value in enumerate(p_values.tolist(), first + 1)}
    return found


def _mended_by_reversing(columns: Mapping[str, Column], graph: Graph, edge: Edge) -> bool:
    cause, effect = edge
    without = graph.without_edges([edge])
    if edge not in graph.edges or effect in without.descendants(cause):
        return False
    first = _noise(columns, cause, [*without.parents(cause), effect])
    second = _noise(columns, effect, without.parents(effect))
    return first is not None and second is not None and _p_value([first, second]) > tuning.CHECK_LEVEL


def check_residuals(
    columns: Mapping[str, Column], graph: Graph, reported: Collection[frozenset[str]], progress: Progress
) -> ResidualCheck:
    """`columns` are shuffled. Two variables without causes are no pair here: they are free to be related."""
    columns = dict(zip(columns, take(list(columns.values()), slice(tuning.MOST_RESIDUAL_ROWS)), strict=True))
    confounded, noises = set().union(*graph.confounded), {}
    for done, name in enumerate(graph.order):
        progress(0.5 * done / len(graph.order))
        parents = graph.parents(name)
        if not (parents and name in confounded) and (noise := _noise(columns, name, parents)):
            noises[name] = noise
    roots = {name for name in noises if not graph.parents(name)}
    # Pairs are tested in any case, to say where the dependence lies.
    offered = dict.fromkeys([*combinations(noises, 2), *tested_groups(list(noises))])
    groups = [group for group in offered if len(group) > 1 and len(roots.intersection(group)) <= 1]
    names, kernels, raw = list(noises), list(noises.values()), []
    pairs = _pair_p_values(kernels) if groups and kernels[0].units is None else {}
    known: dict[tuple[str, ...], float] = {(names[first], names[second]): one for (first, second), one in pairs.items()}
    for done, group in enumerate(groups):
        progress(0.5 + 0.5 * done / len(groups))
        raw.append(known[group] if group in known else _p_value([noises[name] for name in group]))
    tests = sorted(zip(holm(raw).tolist(), groups, strict=True))
    dependent = [
        DependentPair((group[0], group[1]), p_value, _mended_by_reversing(columns, graph, (group[0], group[1])))
        for p_value, group in tests
        if p_value < tuning.CHECK_LEVEL and len(group) == 2 and frozenset(group) not in reported
    ]
    left_out = tuple(name for name in graph.order if name not in noises)
    return ResidualCheck(tests[0][0] if tests else None, tuple(dependent), left_out)
