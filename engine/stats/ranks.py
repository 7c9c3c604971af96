"""Ranks, which no change of units alters."""

import numpy as np

from ..basics import Floats, Integers


def mid_ranks(values: Floats) -> Floats:
    """For each value, how many are below it plus half of those equal to it. Gaps rank last, together."""
    _, place, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - counts / 2)[place]


def evenly_ranked(ordered: Floats, most: int) -> Floats:
    """At most this many of the sorted values, at evenly spaced ranks, with both ends."""
    return ordered[np.linspace(0, len(ordered) - 1, min(most, len(ordered))).round().astype(int)]


def by_frequency(codes: np.ndarray, most: int) -> Integers:
    """New codes with the commonest level first, and the rarest pooled so that at most `most` are left."""
    _, first, place, counts = np.unique(codes, return_index=True, return_inverse=True, return_counts=True)
    return np.minimum(np.argsort(np.lexsort((first, -counts))), most - 1)[place]
