"""Stepwise least squares over small blocks of terms, from their cross-products alone."""

from collections.abc import Iterable

import numpy as np

from ...basics import Floats, Integers, Mask

#: The most terms in a block.
WIDTH = 3
_RIDGE = 1e-8
_MOST_STEPS = 300


class Stepwise:
    """`blocks` has a row of places in `gram` for each block, padded with -1. `freedom` is the rows' own.

    Gains and losses are likelihood-ratio statistics.
    """

    def __init__(self, gram: Floats, blocks: Integers, freedom: int) -> None:
        norms = np.sqrt(np.maximum(gram.diagonal(), 1e-300))
        self._norms, self.blocks, self.freedom = norms, blocks, freedom
        # Place -1 is a term of zeros.
        self._gram = np.pad(gram / norms / norms[:, None], (0, 1))
        self._own = self._gram[blocks[:, :, None], blocks[:, None, :]] + _RIDGE * np.eye(WIDTH)
        self.widths = np.count_nonzero(blocks >= 0, axis=1)

    def _fit(self, target: int, chosen: Iterable[int]) -> tuple[Integers, Floats, Floats, float]:
        """The places, the inverse of their cross-products, the slopes, and the share of the target that is left."""
        places = self.blocks[list(chosen)].ravel()
        places = places[places >= 0]
        inverse = np.linalg.inv(self._gram[places[:, None], places] + _RIDGE * np.eye(len(places)))
        slopes = inverse @ self._gram[places, target]
        return places, inverse, slopes, max(1 - slopes @ self._gram[places, target], 1e-12)

    def slopes(self, target: int, chosen: Iterable[int]) -> tuple[Integers, Floats]:
        places, _, slopes, _ = self._fit(target, chosen)
        return places, slopes * self._norms[target] / self._norms[places]

    def deviance(self, target: int, chosen: Iterable[int]) -> float:
        return float(self.freedom * np.log(self._fit(target, chosen)[3]))

    def gains(self, target: int, chosen: Iterable[int], offered: Integers) -> Floats:
        """From adding each of the offered blocks."""
        places, inverse, slopes, left = self._fit(target, chosen)
        blocks = self.blocks[offered]
        shared = self._gram[places][:, blocks].transpose(1, 2, 0)
        products = self._gram[target, blocks] - shared @ slopes
        fresh = self._own[offered] - (shared @ inverse) @ shared.transpose(0, 2, 1)
        explained = np.sum(products * np.linalg.solve(fresh, products[..., None])[..., 0], axis=1)
        return -max(self.freedom - len(places) - 2, 0) * np.log1p(-np.clip(explained / left, 0, 1 - 1e-12))

    def losses(self, target: int, chosen: list[int]) -> Floats:
        """From dropping each of the chosen blocks."""
        places, inverse, slopes, left = self._fit(target, chosen)
        used = self.blocks[chosen] >= 0
        local = (np.cumsum(used) - 1).reshape(used.shape)
        variances = np.where(
            used[:, :, None] & used[:, None], inverse[local[:, :, None], local[:, None]], np.eye(WIDTH)
        )
        own = slopes[local] * used
        lost = np.sum(own * np.linalg.solve(variances, own[..., None])[..., 0], axis=1)
        return max(self.freedom - len(places) - 1, 0) * np.log1p(np.maximum(lost, 0) / left)

    def select(
        self, target: int, allowed: Mask, costs: Floats, groups: Integers, entries: Floats, start: Iterable[int] = ()
    ) -> list[int]:
        """The blocks that are worth their `costs`. The first of each of the `groups` also pays its entry."""
        chosen, offered = [block for block in start if allowed[block]], np.flatnonzero(allowed)
        seen = set()
        for _ in range(_MOST_STEPS):
            counts = np.bincount(groups[chosen], minlength=len(groups) + 1)
            if chosen:
                worth = self.losses(target, chosen) - costs[chosen] - entries[chosen] * (counts[groups[chosen]] == 1)
                if worth.min() < 0:
                    del chosen[int(worth.argmin())]
                    continue
            if not len(offered) or frozenset(chosen) in seen or 2 * self.widths[chosen].sum() > self.freedom:
                break
            seen.add(frozenset(chosen))
            worth = (
                self.gains(target, chosen, offered) - costs[offered] - entries[offered] * (counts[groups[offered]] == 0)
            )
            if worth.max() <= 0:
                break
            chosen.append(int(offered[worth.argmax()]))
        return sorted(chosen)


def as_blocks(widths: Iterable[int], first: int = 0) -> Integers:
    """For terms that lie one block after another."""
    sizes = np.fromiter(widths, int)
    places = first + (np.cumsum(sizes) - sizes)[:, None] + np.arange(WIDTH)
    return np.where(np.arange(WIDTH) < sizes[:, None], places, -1)
