"""Which column, if any, names a unit that several rows share."""

import itertools
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from ..basics import Integers
from .column import Kind, levels_of, value_counts
from .names import is_named_as_identifier, is_named_as_no_unit, is_named_as_part_of, is_named_as_unit, name_words
from .threads import each_column

#: With fewer groups, a unit is offered and never assumed.
FEWEST_UNITS = 20
_FEWEST_OFFERED = 5
_GLANCE_ROWS, _TESTED_ROWS, _TESTED_GROUPS, _TESTED_COLUMNS = 200, 10_000, 500, 12
_SERIAL_NUMBER = re.compile(r"([^\W\d_]*)[-_# ]?(\d+)")
_HASH = re.compile(r"(?i)[0-9a-f]{8}[-0-9a-f]*")


@dataclass(frozen=True)
class Grouping:
    unit: str | tuple[str, ...]
    groups: int
    #: Whether the groups are many and even enough to be taken for the unit without asking.
    is_sure: bool


def group_numbers(columns: Sequence[pd.Series]) -> Integers:
    """Each row's group, in the order of the values, or -1 where one is missing."""
    numbers = columns[0].factorize(sort=True)[0]
    for series in columns[1:]:
        own = series.factorize(sort=True)[0]
        joint = np.where((numbers < 0) | (own < 0), np.nan, numbers * (own.max() + 1.0) + own)
        numbers = pd.factorize(joint, sort=True)[0]
    return numbers


def likely_units(frame: pd.DataFrame, nominal: Sequence[str]) -> list[Grouping]:
    """The best first. Of pupils within schools that is the school, since allowing for it allows for both."""
    named = [name for name in nominal if is_named_as_unit(name) or is_named_as_identifier(name)]
    shaped = dict.fromkeys(name for name in nominal if name not in named)
    ranked = []
    columns = [_with_wholes(frame, name, named) for name in (*named, *shaped) if not is_named_as_no_unit(name)]
    sampled = list(_sampling_units(frame))
    for names in (*sampled, *columns):
        if names[0] in shaped and len(names) == 1 and not _has_shape_of_identifier(frame, names[0]):
            continue
        if not names[1:] and _hardly_repeats(frame[names[0]]):
            continue
        sizes = _sizes([frame[name] for name in names])
        if _FEWEST_OFFERED <= len(sizes) <= 0.9 * sizes.sum():
            # A country that most rows share is a category, however many rare ones there are beside it.
            even = sizes.sum() ** 2 / (sizes @ sizes) >= FEWEST_UNITS / 2
            sure = bool(len(sizes) >= FEWEST_UNITS and even and sizes.sum() >= 0.9 * len(frame))
            grouping = Grouping(tuple(names) if names[1:] else names[0], len(sizes), sure)
            ranked.append(((not sure, names not in sampled, names[0] in shaped, len(sizes), names), grouping))
    return [grouping for _, grouping in sorted(ranked, key=lambda item: item[0])]


def _sizes(columns: Sequence[pd.Series]) -> Integers:
    return np.bincount(group_numbers(columns) + 1)[1:] if columns[1:] else value_counts(columns[0])


def _with_wholes(frame: pd.DataFrame, name: str, named: Sequence[str]) -> list[str]:
    """Each state has a district 1, and those have nothing to do with each other."""
    wholes = [other for other in named if is_named_as_part_of(name, other)]
    return [*(one for one in wholes if frame.groupby(name, observed=True)[one].nunique().max() > 1), name]


def _hardly_repeats(series: pd.Series) -> bool:
    """Spares a pass over a long column. If one row in ten is a repeat, the sample holds about forty of them."""
    size = 20 * math.isqrt(len(series))
    return 2 * size < len(series) and series.sample(size, random_state=np.random.default_rng(0)).is_unique


def _sampling_units(frame: pd.DataFrame) -> Iterator[list[str]]:
    """Surveys number their primary sampling units afresh in each stratum."""
    words = {name: name_words(name) for name in frame.columns}
    strata = [name for name in words if re.search(r"strat(a|um| ?id)?\b|mvstra\b", words[name])]
    units = [name for name in words if re.search(r"psu( ?id)?\b", words[name])]
    if len(strata) == len(units) == 1:
        yield strata + units


def _has_shape_of_identifier(frame: pd.DataFrame, name: str) -> bool:
    """Text such as P0 to P1000, hashes, or numbers without an order."""
    if (series := frame[name]).dtype.kind in "iuf":
        return numbers_groups(frame, name)
    cells, stride = series.array, max(1, len(frame) // _GLANCE_ROWS)
    if isinstance(cells, pd.Categorical):
        levels = levels_of(cells)
        glance = [str(levels[code]) for code in set(cells.codes[::stride].tolist()) if code >= 0]
    else:
        glance = list(map(str, cells[::stride].dropna()))
    prefixes = {found[1] if (found := _SERIAL_NUMBER.fullmatch(text)) else None for text in glance}
    is_serial = len(prefixes) == 1 and None not in prefixes and not is_named_as_no_unit(*prefixes)
    return is_serial or all(map(_HASH.fullmatch, glance))


def numbered_groups(frame: pd.DataFrame, kinds: Mapping[str, Kind]) -> list[str]:
    """Columns that were taken for amounts, but only number groups."""
    amounts = [name for name, dtype in frame.dtypes.items() if dtype.kind == "i" and kinds[name] == "continuous"]
    found = each_column(lambda name: not is_named_as_no_unit(name) and numbers_groups(frame, name), amounts, len(frame))
    return list(itertools.compress(amounts, found))


def numbers_groups(frame: pd.DataFrame, name: str) -> bool:
    """Whether its values run 1, 2, 3, …, and another column jumps about from one to the next.

    Neighbouring ages or doses have similar rows. Neighbouring subjects are no more alike than any two.
    """
    values = frame[name].to_numpy()
    if values.dtype.kind != "i" or not len(values) or values.min() < 0:
        return False
    lowest = values.min()
    if not FEWEST_UNITS <= values.max() - lowest + 1 <= len(values) / 2:
        return False
    sizes = np.bincount(values - lowest)
    if np.mean(sizes > 0) < 0.9 or sizes.std() > sizes.mean() or _thins_out(sizes, lowest):
        return False
    rows = np.flatnonzero(values < lowest + _TESTED_GROUPS)
    rows = rows[:: max(1, len(rows) // _TESTED_ROWS)]
    groups = pd.factorize(values[rows], sort=True)[0]
    others = sorted(other for other, dtype in frame.dtypes.items() if other != name and dtype.kind in "iuf")
    return any(_jumps_between(groups, frame[other].iloc[rows]) for other in others[:_TESTED_COLUMNS])


def _thins_out(sizes: Integers, lowest: int) -> bool:
    """A measurement's extremes are rare, but the first and last subjects have as many rows as the others."""
    eighth = len(sizes) // 8
    ends, middle = sizes[:eighth].mean() * sizes[-eighth:].mean(), sizes[2 * eighth : -2 * eighth].mean() ** 2
    # Numbers that start where counting does get the benefit of the doubt.
    return bool(ends < middle / (10 if lowest <= 1 else 3))


def _jumps_between(groups: Integers, series: pd.Series) -> bool:
    ranks = series.rank(pct=True).fillna(0.5).to_numpy()
    sizes = np.bincount(groups)
    means = np.bincount(groups, ranks) / sizes
    freedom = len(groups) - len(sizes)
    if freedom < FEWEST_UNITS or np.ptp(means) < 1e-9:
        return False
    within = np.sum((ranks - means[groups]) ** 2) / freedom
    steps = np.diff(means) ** 2
    is_rough = np.median(steps) > 0.4 * means.var()
    ratio = np.mean(steps / (1 / sizes[1:] + 1 / sizes[:-1])) / max(within, 1e-12)
    # Successive steps share a mean, which costs a third of their degrees of freedom.
    return bool(is_rough and ratio > 2 and fdtrc(len(steps) * 2 / 3, freedom, ratio) < 1e-6)
