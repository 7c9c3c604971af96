"""Difference in differences between a few groups, too few to learn their errors from one another.

The gap between two groups may be steady, drift or have a trend. Each is weighted by how well it forecasts every earlier
period from those before it, so the interval holds the doubt about which is right.
"""

from dataclasses import dataclass

import numpy as np

from ...basics import NORMAL_95, Floats, Integers
from ...errors import InputError
from ..estimate import Linearised
from .donors import Block, blocks_of
from .estimators import change_covariances
from .mixture import mixture_margin
from .panel import Forecast, Panel

_PRIORS = {"Steady difference": 0.55, "Drifting difference": 0.35, "Trending difference": 0.1}
#: The variances of the groups' shocks that are tried, beside that of the changes seen.
_SIZES = np.logspace(-3, 2.5, 23)


@dataclass(frozen=True, eq=False)
class _Shocks:
    """What may hit a whole group, beyond the sampling error of its mean."""

    #: Variograms, their sizes, and the chance of each with each.
    shapes: Floats
    sizes: Floats
    chances: Floats
    #: The sampling variance of a cell's mean.
    noise: float
    candidates: dict[str, tuple[float, float]]


def from_groups(panel: Panel) -> Forecast:
    blocks, values, rows = list(blocks_of(panel, 1)), panel.filled, panel.rows
    shocks = _shocks(panel, blocks)
    expected, compared, onwards = np.full(values.shape, np.nan), np.zeros(len(values), bool), []
    for block in blocks:
        onwards.append(onward := _onward(block, shocks))
        line = values[block.donors].mean(axis=0)
        gaps = values[block.units, block.history] - line[block.history]
        expected[block.units, block.first : block.end] = line[block.first : block.end] + gaps @ onward
        compared[block.donors] = True
        if block.first == block.start:
            expected[block.units, block.history] = line[block.history] + gaps @ onward[:, :1]

    def margin(units: Integers, periods: Integers, weights: Floats) -> float:
        given, contrast = np.zeros(values.shape), np.zeros(values.shape)
        given[units, periods] = weights
        for block, onward in zip(blocks, onwards, strict=True):
            own = np.zeros((len(block.units), values.shape[1]))
            own[:, block.first : block.end] = given[block.units, block.first : block.end]
            own[:, block.history] = -own[:, block.first : block.end] @ onward.T
            contrast[block.units] += own
            contrast[block.donors] -= own.sum(axis=0) / len(block.donors)
        influence = np.bincount(rows.clusters, contrast.ravel()[rows.cells] * rows.influence) * 1.0
        used = np.flatnonzero(contrast.any(axis=0))
        by_lag = np.bincount(np.abs(used[:, None] - used).ravel(), (contrast[:, used].T @ contrast[:, used]).ravel())
        variances = np.outer(-shocks.shapes[:, : len(by_lag)] @ by_lag / 2, shocks.sizes).clip(0)
        errors = np.sqrt(variances + (Linearised(0.0, influence).margin / NORMAL_95) ** 2)
        return mixture_margin(shocks.chances.ravel(), errors.ravel())

    return Forecast("groups", expected + panel.explained, margin, compared, shocks.candidates)


def _variograms(length: int, earlier: int) -> tuple[list[str], Floats]:
    """The variance of a change by the periods that it spans, with 1 as its mean over the earlier periods."""
    lags = np.arange(length + 1.0)
    steady, drifting, trending = _PRIORS
    found = [(steady, 1 - memory**lags) for memory in (0.0, 0.3, 0.6)]
    found += [(drifting, lags + noise * (lags > 0)) for noise in (0, 3)]
    found += [(trending, size * (lags / earlier) ** 2 + 1 - 0.3**lags) for size in (10, 100, 1_000)]
    shapes = np.array([shape for _, shape in found])
    means = np.average(shapes[:, :earlier], 1, earlier - lags[:earlier], keepdims=True)
    return [name for name, _ in found], shapes / means


def _shocks(panel: Panel, blocks: list[Block]) -> _Shocks:
    """From the longest stretch before a start. A single earlier period shows none."""
    block = max(blocks, key=lambda one: (len(one.units) + len(one.donors) - 1) * (one.start - 1))
    if block.start < 2:
        if (panel.counts[panel.untreated | panel.treated] < 2).any():
            raise InputError(
                "With so few units and periods, a change cannot be told from chance. "
                "Add earlier periods, more untreated units, or the rows behind each average."
            )
        return _Shocks(np.zeros((1, panel.values.shape[1] + 1)), np.zeros(1), np.ones((1, 1)), 0.0, {})
    past = panel.filled[np.append(block.units, block.donors), block.history]
    past = past - past.mean(axis=0)
    changes, (units, earlier) = (past[:, :-1] - past[:, -1:]).T, past.shape
    noise = float(
        np.bincount(panel.rows.cells, panel.rows.influence**2, panel.mass.size)[panel.untreated.ravel()].mean()
    )
    names, shapes = _variograms(panel.values.shape[1], earlier)
    sizes = _SIZES * (2 * past.var(axis=1).mean() + noise + (1e-12 * np.nanmax(np.abs(panel.values))) ** 2)
    among = change_covariances(_with_noise(shapes, sizes, noise), earlier - 1, 0)[0]
    logs, misfit = np.linalg.slogdet(among)[1], np.sum(changes * np.linalg.solve(among, changes), axis=(2, 3))
    evidence = -((units - 1) * logs + misfit) / 2
    chances = np.exp(evidence - evidence.max()) * [[_PRIORS[name] / names.count(name)] for name in names]
    chances /= chances.sum()
    # A unit's one-step error, at the likeliest size.
    losses = np.sqrt(np.exp(logs / (earlier - 1)) * misfit / (earlier - 1) / (units - 1))
    losses, kinds = losses[np.arange(len(names)), evidence.argmax(axis=1)], np.array(names)
    candidates = {name: (float(chances[kinds == name].sum()), float(losses[kinds == name].min())) for name in _PRIORS}
    return _Shocks(shapes, sizes, chances, noise, candidates)


def _with_noise(shapes: Floats, sizes: Floats, noise: float) -> Floats:
    return shapes[:, None] * sizes[:, None] + 2 * noise * (np.arange(shapes.shape[1]) > 0)


def _onward(block: Block, shocks: _Shocks) -> Floats:
    """Earlier periods by the block's own: how much each earlier gap counts in the forecast of a later one."""
    earlier = block.start - block.history.start - 1
    likely = shocks.chances > 1e-4 * shocks.chances.max()
    variograms = _with_noise(shocks.shapes, shocks.sizes, shocks.noise)[likely]
    among, cross = change_covariances(variograms, earlier, block.end - block.start)
    weights = np.average(np.linalg.solve(among, cross[..., block.first - block.start :]), 0, shocks.chances[likely])
    return np.vstack([weights, 1 - weights.sum(axis=0)])
