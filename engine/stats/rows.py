"""A random order of the rows that depends on their content alone, for folds and subsamples."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from pandas.util import hash_array

from ..basics import DEFAULT_SEED, Floats, Integers, Mask
from ..table.column import Column
from .ranks import mid_ranks


def _rank_hashes(values: Floats) -> Integers:
    return hash_array((2 * mid_ranks(values)).astype(np.int64))


def _stable_order(keys: Integers) -> Integers:
    """Of 64-bit hashes. Sorting them with each position in the low bits is quick, and leaves little to put right."""
    low = np.uint64((1 << len(keys).bit_length()) - 1)
    order = (np.sort(keys & ~low | np.arange(len(keys), dtype=np.uint64)) & low).astype(int)
    return order[np.argsort(keys[order], kind="stable")]


def shuffled_rows(columns: Sequence[Column], seed: int = DEFAULT_SEED) -> Integers:
    """Row positions in an order that survives reordering rows or columns, renaming columns and changing units.

    Any leading part is a random subsample. Gaps are allowed.
    """
    ranks = [_rank_hashes(column.values) for column in sorted(columns, key=lambda column: column.name)]
    if columns[0].units is not None:
        ranks.append(hash_array(columns[0].units))
    content = np.sum(ranks, axis=0)
    key = np.zeros_like(content)
    salts: set[int] = set()
    for rank in ranks:
        # A salt drawn from the column's content tells the row (1, 2) from (2, 1) without using names.
        salt = int(hash_array(hash_array(rank) + content).sum() >> 1)
        while salt in salts:
            salt += 1
        salts.add(salt)
        key += hash_array(rank + np.uint64(salt))
    return _stable_order(key)[np.random.default_rng(seed).permutation(len(key))]


def take(columns: Sequence[Column], rows: Integers | slice) -> list[Column]:
    units = next((column.units[rows] for column in columns if column.units is not None), None)
    return [replace(column, values=column.values[rows], units=units) for column in columns]


def without_gaps(columns: Sequence[Column]) -> Mask:
    return ~np.any([np.isnan(column.values) for column in columns], axis=0)


def complete_rows(columns: Sequence[Column], seed: int = DEFAULT_SEED) -> list[Column]:
    """The rows without a gap in these columns, shuffled."""
    complete = take(columns, np.flatnonzero(without_gaps(columns)))
    return take(complete, shuffled_rows(complete, seed))
