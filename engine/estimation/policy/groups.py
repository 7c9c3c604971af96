"""Difference in differences between a few groups, too few to learn their errors from one another."""

import math

import numpy as np
from scipy.special import stdtrit

from ...basics import Floats, Integers
from ...errors import InputError
from ..estimate import Linearised
from .donors import blocks_of
from .panel import Forecast, Panel

_MOST_MEMORY = 0.9


def from_groups(panel: Panel) -> Forecast:
    blocks, values, rows = list(blocks_of(panel, 1)), panel.filled, panel.rows
    expected, compared = np.full(values.shape, np.nan), np.zeros(len(values), bool)
    for block in blocks:
        line = values[block.donors, : block.end].mean(axis=0)
        offsets = (values[block.units, : block.start] - line[: block.start]).mean(axis=1, keepdims=True)
        shown = slice(block.first if block.first > block.start else 0, block.end)
        expected[block.units, shown], compared[block.donors] = offsets + line[shown], True
    shocks, memory, freedom = _shocks(panel)

    def margin(units: Integers, periods: Integers, weights: Floats) -> float:
        given, contrast = np.zeros(values.shape), np.zeros(values.shape)
        given[units, periods] = weights
        for block in blocks:
            own = np.zeros((len(block.units), values.shape[1]))
            own[:, block.first : block.end] = given[block.units, block.first : block.end]
            own[:, : block.start] = -own.sum(axis=1, keepdims=True) / block.start
            contrast[block.units] += own
            contrast[block.donors] -= own.sum(axis=0) / len(block.donors)
        sampling = Linearised(
            0.0, np.bincount(rows.clusters, contrast.ravel()[rows.cells] * rows.influence) * 1.0
        ).margin
        lags = np.arange(values.shape[1])
        variance = shocks * np.sum(contrast @ memory ** np.abs(lags[:, None] - lags) * contrast)
        return math.hypot(sampling, stdtrit(max(freedom, 1), 0.975) * math.sqrt(variance))

    return Forecast("groups", expected + panel.explained, margin, compared, {})


def _shocks(panel: Panel) -> tuple[float, float, int]:
    """The variance of a cell beyond its sampling error, its correlation with the next, and the degrees of freedom."""
    seen, left = panel.untreated, np.nan_to_num(panel.two_way[1])
    freedom = int(seen.sum() - seen.any(axis=0).sum() - seen.any(axis=1).sum() + 1)
    if freedom < 1:
        if (panel.counts[seen | panel.treated] < 2).any():
            raise InputError(
                "With so few units and periods, a change cannot be told from chance. "
                "Add earlier periods, more untreated units, or the rows behind each average."
            )
        return 0.0, 0.0, 0
    sampling = np.bincount(panel.rows.cells, panel.rows.influence**2, seen.size)[seen.ravel()].mean()
    squares, length = np.sum(left**2), seen.sum() / seen.any(axis=1).sum()
    # Removing each unit's mean biases the correlation downward, by about (1 + 3 × it) / periods.
    seeming = np.sum(left[:, 1:] * left[:, :-1]) / (squares or 1)
    memory = float(np.clip(seeming + (1 + 3 * seeming) / length, 0, _MOST_MEMORY))
    return max(0.0, squares / freedom - sampling), memory, freedom
