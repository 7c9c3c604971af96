"""Intervals for chances that rest on few events, where the usual ones shrink to nothing."""

import math
from collections.abc import Sequence

from ..basics import NORMAL_95
from .estimate import Linearised


def wilson(chance: float, rows: float) -> tuple[float, float]:
    """Wilson's (1927) 95% score interval."""
    prior = NORMAL_95**2 / rows
    centre = (chance + prior / 2) / (1 + prior)
    margin = math.sqrt(prior * chance * (1 - chance) + prior**2 / 4) / (1 + prior)
    return centre - margin, centre + margin


def score_interval(means: Sequence[Linearised], rows: Sequence[float], errors: Sequence[float]) -> tuple[float, float]:
    """For one chance, or by Newcombe's (1998) rule for the first of two less the second.

    Each counts as the share of so many `rows`, or of fewer if its standard error says so.
    """
    reaches = []
    for mean, most, error in zip(means, rows, errors, strict=True):
        variance = mean.value * (1 - mean.value)
        low, high = wilson(mean.value, min(most, variance / error**2) if variance > 1e-9 and error else most)
        reaches.append((mean.value - low, high - mean.value))
    if len(means) == 1:
        return means[0].value - reaches[0][0], means[0].value + reaches[0][1]
    first, second = means
    correlation = float(first.influence @ second.influence) / (first.error * second.error + 1e-12)
    below, above = (
        math.sqrt(max(one**2 + other**2 - 2 * correlation * one * other, 0))
        for one, other in zip(reaches[0], reaches[1][::-1], strict=True)
    )
    return first.value - second.value - below, first.value - second.value + above
