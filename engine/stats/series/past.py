"""Which earlier values, and which of the same step, explain each series once trend and season are allowed for."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import chdtri

from ...basics import Floats, Integers, Mask
from ...errors import InputError
from ...phrasing import quoted
from ...table.column import Column
from ...table.timeline import Timeline
from ..basis import basis_for
from ..regression.absorbing import Absorber
from ..regression.least_squares import inverse_gram
from .calendar import calendar_for, is_clock, seasons_named, seldom_changes
from .stepwise import WIDTH, Stepwise, as_blocks

#: Curves are tried up to the near lags, and straight lines up to the most.
NEAR_LAGS, MOST_LAGS = 3, 14
FEWEST_STEPS = 20
_MOST_ROWS, _MOST_CELLS, _MOST_TERMS = 20_000, 12_000_000, 2_500
_FEWEST_FOR_CURVES = 100
#: In likelihood-ratio statistics: for a line, the first three bends, the next three, and any lag past the near ones.
_LINE, _BENDS, _FINE_BENDS, _FAR = 5.4, 13.0, 17.0, 6.0
#: The false links to expect from straight lines at the near lags, and the most that one test may add to them.
_FALSE_LINKS, _LOOSEST = 0.05, 0.001
#: However many rows there are, a link must explain this share of what is left.
_LEAST_SHARE = 5e-4
#: The standard deviation of the units' log spreads.
_UNLIKE_SIZES = 0.25


class PastBlock(NamedTuple):
    """A few curves of one column at one lag."""

    source: int
    lag: int
    #: One row for each, and one value for each row of the table.
    curves: Floats
    cost: float


class Past:
    """Columns are known by their places. One that spells out the calendar has no blocks, and no past."""

    def __init__(
        self,
        line: Timeline,
        columns: Sequence[Column],
        spared: Iterable[float] = (),
        seed: int = 0,
        density: float = 0.0,
    ) -> None:
        self.line, self.columns, self._density = line, columns, density
        values = [column.values for column in columns]
        self.is_calendar = [bool(seasons_named(line, own)) or is_clock(line, own) for own in values]
        #: Those that their own past and others' can explain.
        self.series = [
            place
            for place, column in enumerate(columns)
            if not (self.is_calendar[place] or column.kind == "nominal" or seldom_changes(line, column.values))
        ]
        self.calendar = calendar_for(line, [values[place] for place in self.series], tuple(spared))
        per_column = max(_MOST_TERMS // len(columns), NEAR_LAGS + 1)
        self.depth = int(np.clip(len(line.order) // line.unit_count // 15, 1, min(MOST_LAGS, per_column - 1)))
        self._place_rows(seed)
        self.blocks = [block for place in range(len(columns)) for block in self._blocks_of(place, per_column)]
        self.sources = np.array([block.source for block in self.blocks], int)
        self.lags = np.array([block.lag for block in self.blocks], int)
        self.is_line = np.array([block.cost == _LINE for block in self.blocks], bool)
        self._costs = np.array([block.cost for block in self.blocks])
        self._links = np.unique(self.sources * (MOST_LAGS + 1) + self.lags, return_inverse=True)[1]
        self._cross_products()

    def _place_rows(self, seed: int) -> None:
        """A row needs its near lags, or just the first if that keeps far more. Others fall back on a later value."""
        line, count = self.line, len(self.line.steps)
        whole = (line.steps >= 0) & ~np.any([np.isnan(column.values) for column in self.columns], axis=0)
        self.earlier: list[Integers] = [np.arange(count)]
        has_past = [np.ones(count, bool)]
        for lag in range(1, self.depth + 1):
            places = line.earlier(lag)
            known = (places >= 0) & whole[places]
            self.earlier.append(np.where(known, places, self.earlier[-1]))
            has_past.append(has_past[-1] & known)
        near = min(NEAR_LAGS, self.depth)
        needed = max(lag for lag in range(1, near + 1) if 2 * has_past[lag].sum() >= has_past[1].sum())
        #: For each row of the table, whether it has enough of a past.
        self.has_past: Mask = has_past[needed]
        rows = line.order[(whole & self.has_past)[line.order]]
        if len(rows) < FEWEST_STEPS:
            raise InputError(
                f"Allowing for time takes at least {FEWEST_STEPS} rows that follow another and have all of "
                f"{quoted((column.name for column in self.columns), 6)}, and there are {len(rows)}. "
                "Leave out columns with many missing values, or say on the Data page that there is no time."
            )
        most = min(_MOST_ROWS, _MOST_CELLS // min(_MOST_TERMS, 60 * len(self.columns)))
        kept = np.sort(np.random.default_rng(seed).permutation(len(rows))[:most])
        #: Those that the choices are made on.
        self.rows: Integers = rows[kept]
        self.units = Absorber([line.units[self.rows].astype(float)], np.ones(len(self.rows)))
        self._trend = self.units.within(self.calendar.terms(line.steps[self.rows])[1:])
        self._untrend = inverse_gram(self._trend) @ self._trend

    def _blocks_of(self, place: int, most_terms: int) -> list[PastBlock]:
        column = self.columns[place]
        if self.is_calendar[place]:
            return []
        if column.kind == "nominal":
            levels = _curves(column)[: 4 * WIDTH]
            return [
                PastBlock(place, 0, levels[start : start + WIDTH], _BENDS) for start in range(0, len(levels), WIDTH)
            ]
        straight = np.nan_to_num((column.values - np.nanmean(column.values)) / (np.nanstd(column.values) or 1))[None]
        if place not in self.series:
            return [PastBlock(place, 0, straight, _LINE)]
        blocks = [PastBlock(place, lag, straight, _LINE) for lag in range(self.depth + 1)]
        if len(self.rows) < _FEWEST_FOR_CURVES:
            return blocks
        # A curve may act on a value as it is, or on its distance from trend and season.
        unusual = straight[0] - self.usual(straight[0])
        forms = [column]
        if np.var(unusual[self.rows]) < 0.9 * np.var(straight[0, self.rows]) and not column.levels:
            forms.append(Column(column.name, "continuous", np.where(np.isnan(column.values), np.nan, unusual)))
        curves, near = [_curves(form) for form in forms], range(min(NEAR_LAGS, self.depth) + 1)
        bends = [(own[k : k + WIDTH], cost) for k, cost in ((1, _BENDS), (1 + WIDTH, _FINE_BENDS)) for own in curves]
        room = (most_terms - len(blocks)) // (WIDTH * len(near))
        return blocks + [PastBlock(place, lag, own, cost) for own, cost in bends[:room] if len(own) for lag in near]

    def usual(self, values: Floats) -> Floats:
        """For every row of the table, what its unit, trend and season make of these values."""
        line, rows = self.line, self.rows
        seasonal = (self._untrend @ values[rows]) @ self.calendar.terms(line.steps)[1:]
        sums, counts = (
            np.bincount(line.units[rows], own, line.unit_count) for own in ((values - seasonal)[rows], None)
        )
        return seasonal + np.where(counts > 0, sums / counts.clip(1), sums.sum() / len(rows))[line.units]

    def terms(self, chosen: Iterable[int], rows: Integers | slice = slice(None)) -> Floats:
        """Of these blocks, one row each."""
        parts = [self.blocks[place].curves[:, self.earlier[self.lags[place]][rows]] for place in chosen]
        return np.vstack([np.zeros((0, len(self.earlier[0][rows]))), *parts])

    def _cross_products(self) -> None:
        left = self.units.within(self.terms(range(len(self.blocks)), self.rows))
        sizes = np.linalg.norm(left, axis=1)
        left -= (left @ self._untrend.T) @ self._trend
        left[np.linalg.norm(left, axis=1) < 1e-7 * sizes] = 0
        freedom = len(self.rows) - len(self._trend) - sum(self.units.sizes)
        self._left = left
        self.search = Stepwise(left @ left.T, as_blocks(len(block.curves) for block in self.blocks), freedom)

    def target(self, place: int) -> int:
        """Where a series' own values are among the terms."""
        return int(self.search.blocks[np.argmax(self.sources == place), 0])

    @cached_property
    def _persistence(self) -> Floats:
        """By column, its correlation with its last value, once trend and season are gone."""
        persistence = np.zeros(len(self.columns))
        for place in self.series:
            now, before = self._left[self.target(place) : self.target(place) + 2]
            persistence[place] = max(now @ before, 0) / (np.linalg.norm(now) * np.linalg.norm(before) + 1e-300)
        return persistence

    def inflation(self, place: int) -> Floats:
        """By block, how much chance swells its statistic: slow series have few swings, and the trend takes some."""
        joint = np.minimum(self._persistence[self.sources] * self._persistence[place], 1 - 1e-9)
        swings = len(self.line.order) * (1 - joint) / (1 + joint)
        return 1 + np.minimum(2 * (self.calendar.slow_terms + 2 + self.line.unit_count) / swings, 1)

    def entries(self, place: int, lenient: bool = False) -> Floats:
        """What a link costs beside its blocks. It grows with the number of links that could be found by chance."""
        tests = len(self.series) * max(len(self.columns) - 1, 1) * (NEAR_LAGS + 0.5)
        level = np.where(self.sources == place, _LOOSEST, min(_LOOSEST, _FALSE_LINKS / max(tests, 1)))
        entry = (
            np.maximum(chdtri(1, level * 5**self._density) * self.inflation(place), _LEAST_SHARE * len(self.rows))
            - _LINE
        )
        return entry * (not lenient) + _FAR * (self.lags > NEAR_LAGS)

    def allowed(self, place: int, same_step: Iterable[int] = ()) -> Mask:
        return (self.lags > 0) | np.isin(self.sources, [other for other in same_step if other != place])

    def select(self, place: int, allowed: Mask, start: Iterable[int] | None = None, lenient: bool = False) -> list[int]:
        """It starts from all near lines, since two lags may matter together and neither alone."""
        if start is None:
            lines = np.flatnonzero(self.is_line & (self.lags <= NEAR_LAGS) & allowed)
            start = lines if len(lines) <= min(len(self.rows) / 5, 50) else lines[self.sources[lines] == place]
        entries = self.entries(place, lenient)
        return self.search.select(self.target(place), allowed, self._costs, self._links, entries, start)

    def score(self, place: int, chosen: list[int]) -> float:
        """Twice the log-likelihood, less the costs."""
        firsts = np.array(chosen, int)[np.unique(self._links[chosen], return_index=True)[1]]
        costs = self._costs[chosen].sum() + self.entries(place)[firsts].sum()
        return float(-self.search.deviance(self.target(place), chosen) - costs)

    def residuals(self, place: int, chosen: Iterable[int]) -> Floats:
        """In `rows`, in standard deviations of the column."""
        places, slopes = self.search.slopes(self.target(place), chosen)
        return self._left[self.target(place)] - slopes @ self._left[places]

    def explained(self, place: int, chosen: Iterable[int]) -> Floats:
        """For every row of the table, the part of a series that these blocks account for, in the same units."""
        return self.search.slopes(self.target(place), chosen)[1] @ self.terms(chosen)


def on_one_scale(line: Timeline, columns: Iterable[Column]) -> list[Column]:
    """For finding links. Where units differ in size, the large ones would decide, and their seasons pass for links."""
    scaled = []
    for column in columns:
        by_unit = pd.Series(column.values).groupby(line.units)
        spreads = by_unit.std().where(lambda own: own > 0)
        if not column.levels and np.log(spreads).std(ddof=0) > _UNLIKE_SIZES:
            values = (column.values - by_unit.transform("mean").to_numpy()) / spreads.fillna(1)[line.units].to_numpy()
            column = column if is_clock(line, column.values) else Column(column.name, "continuous", values)
        scaled.append(column)
    return scaled


def _curves(column: Column) -> Floats:
    return np.nan_to_num(basis_for(column, 1 + 2 * WIDTH)(column.values).T)
