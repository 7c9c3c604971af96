"""Ranks, which no change of units alters."""

import numpy as np

from ..basics import Floats, Integers

_FEW_VALUES = 16


def mid_ranks(values: Floats) -> Floats:
    """For each value, how many are below it plus half of those equal to it. Gaps rank last, together."""
    distinct, counts = np.unique(values, return_counts=True)
    ranks = np.cumsum(counts) - counts / 2
    if len(distinct) <= _FEW_VALUES:
        return ranks[distinct.searchsorted(values)]
    # A missing value would keep NumPy from its fast sort.
    missing = np.isnan(values)
    present, placed = np.flatnonzero(~missing), np.full(len(values), ranks[-1])
    placed[present[np.argsort(values[present])]] = np.repeat(ranks, counts)[: len(present)]
    return placed


def evenly_ranked(ordered: Floats, most: int) -> Floats:
    """At most this many of the sorted values, at evenly spaced ranks, with both ends."""
    return ordered[np.linspace(0, len(ordered) - 1, min(most, len(ordered))).round().astype(int)]


def by_frequency(codes: np.ndarray, most: int) -> Integers:
    """New codes with the commonest level first, and the rarest pooled so that at most `most` are left."""
    _, first, place, counts = np.unique(codes, return_index=True, return_inverse=True, return_counts=True)
    return np.minimum(np.argsort(np.lexsort((first, -counts))), most - 1)[place]
