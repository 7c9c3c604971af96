"""Trend and seasons, as polynomials and waves: a series that has them has the same ones at every lag."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.polynomial.legendre import legvander

from ...basics import Floats, Integers
from ...table.timeline import Timeline
from ..regression.absorbing import Absorber
from ..regression.least_squares import residuals
from .stepwise import Stepwise, as_blocks

_MOST_DEGREE, _STEPS_PER_DEGREE = 13, 50
#: A season of up to this many steps gets a level for each. A longer one is smooth.
_SHORT_CYCLE, _MOST_WAVES = 24, 6
_WORTH, _OWN_LAGS, _MOST_ROWS = 12.0, 3, 20_000
_PADDING, _WHITENING, _MOST_OTHER_CYCLES = 32, 0.5, 12
#: A column that changes less often than this has no past to be compared with.
_FEWEST_CHANGES = 10


@dataclass(frozen=True)
class Calendar:
    """A trend of some degree over `length` steps, and for each season its length and number of waves."""

    length: int
    degree: int = 1
    seasons: tuple[tuple[float, int], ...] = ()

    @property
    def slow_terms(self) -> int:
        """Those that can mimic the swings of a random walk."""
        return self.degree + sum(2 * count for cycle, count in self.seasons if cycle > _SHORT_CYCLE)

    def terms(self, steps: Integers) -> Floats:
        """One row for each, the constant first."""
        trend = legvander(2 * steps / self.length - 1, self.degree).T
        waves = (_wave(steps, cycle, k) for cycle, count in self.seasons for k in range(1, count + 1))
        return np.vstack([trend, *waves])


def _wave(steps: Integers, cycle: float, number: int) -> Floats:
    angles = 2 * np.pi * number / cycle * steps
    return np.array([np.cos(angles), np.sin(angles)][: 1 if 2 * number == cycle else 2])


def calendar_for(
    line: Timeline, series: Sequence[Floats], spared: Collection[float] = (), curved: bool = True
) -> Calendar:
    """What any of these series calls for, given its own past. The `spared` seasons are left in them."""
    cycles = [
        cycle for cycle in line.cycles if 2 <= cycle <= line.length / (1 if curved else 1.5) and cycle not in spared
    ]
    waves = [(c, k) for c in cycles for k in range(1, (int(c // 2) if c <= _SHORT_CYCLE else _MOST_WAVES) + 1)]
    usual = len(waves)
    waves += [(cycle, k) for cycle in _other_cycles(line, series) for k in (1, 2, 3) if 2 * k < cycle] * (
        curved and not spared
    )
    degrees = range(3, min(_MOST_DEGREE, 3 + line.length // _STEPS_PER_DEGREE) + 1, 2) if curved else range(0)
    rows = (
        line.order if len(line.order) <= _MOST_ROWS else np.random.default_rng(0).choice(line.order, _MOST_ROWS, False)
    )
    steps = line.steps[rows]
    trend = Calendar(line.length, _MOST_DEGREE).terms(steps)
    parts = [*(trend[degree - 1 : degree + 1] for degree in degrees), *(_wave(steps, *wave) for wave in waves)]
    if not parts or line.length < 20:
        return Calendar(line.length)
    candidates, blocks, count = np.vstack(parts), as_blocks(map(len, parts), 1), len(parts)
    # A season that was searched for must also pay for the search.
    costs = _WORTH + 2 * np.log(line.length) * (np.arange(count) >= len(degrees) + usual)
    earlier = [line.earlier(lag)[rows] for lag in range(1, _OWN_LAGS + 1)]
    chosen: set[int] = set()
    for values in series:
        past = np.array([np.where(places < 0, np.nan, values[places]) for places in earlier])
        # With many missing steps, a shorter past keeps more rows.
        past = past if np.isnan(past).any(axis=0).mean() < 0.5 else past[:1]
        known = ~np.isnan(past).any(axis=0) & ~np.isnan(values[rows])
        if known.sum() < 20:
            continue
        units = Absorber([line.units[rows][known].astype(float)], np.ones(known.sum()))
        base = units.within(np.vstack([trend[1], past])[:, known])
        left = residuals(base, units.within(np.vstack([values[rows], candidates])[:, known]))
        search = Stepwise(left @ left.T, blocks, known.sum() - len(base) - sum(units.sizes))
        chosen.update(search.select(0, np.ones(count, bool), costs, np.arange(count), np.zeros(count)))
    degree = max([1, *(degree for place, degree in enumerate(degrees) if place in chosen)])
    seasons = dict(wave for place, wave in enumerate(waves, len(degrees)) if place in chosen)
    short = [cycle for cycle in cycles if cycle <= _SHORT_CYCLE]
    whole = tuple((cycle, int(cycle // 2) if cycle in short else count) for cycle, count in seasons.items())
    return Calendar(line.length, degree, whole)


def _other_cycles(line: Timeline, series: Sequence[Floats]) -> list[float]:
    """Each series' strongest rhythm, where the calendar does not have it: a pay cycle, say, or a machine's."""
    steps, size = line.steps[line.order], _PADDING * line.length
    if line.length > _MOST_ROWS:
        return []
    frequencies, found = np.fft.rfftfreq(size), list[float]()
    usual = np.array([k / cycle for cycle in line.cycles for k in range(1, 1 + _MOST_WAVES)])
    for values in series:
        changes = (values - line.lagged(values, 1) * _WHITENING)[line.order]
        known = ~np.isnan(changes)
        if known.sum() < 20:
            continue
        left = residuals(Calendar(line.length, 3).terms(steps[known]), changes[known])
        power = np.abs(np.fft.rfft(np.bincount(steps[known], left), size)) * (frequencies * line.length > 2)
        peak = float(frequencies[power.argmax()])
        if peak and np.abs(usual - peak).min(initial=1) * line.length > 0.25:
            found.append(1 / peak)
    return sorted(set(found))[:_MOST_OTHER_CYCLES]


def _share_changed(line: Timeline, values: Floats, lag: int) -> float:
    differences = values - line.lagged(values, lag)
    known = differences[~np.isnan(differences)]
    return float(np.mean(known != 0)) if len(known) else np.nan


def seasons_named(line: Timeline, values: Floats) -> tuple[float, ...]:
    """Those that a column only spells out, as a weekday or a month does."""

    def repeats(cycle: float) -> bool:
        whole, part = (_share_changed(line, values, max(round(cycle * share), 1)) for share in (1, 0.4))
        return whole <= 0.1 * part and part > 0.05

    named = [cycle for cycle in line.cycles if 2 <= cycle < line.length and repeats(cycle)]
    return tuple(named[:1])


def is_clock(line: Timeline, values: Floats) -> bool:
    """Whether a column only counts time, as a day number or the year of a date does."""
    placed = line.order[~np.isnan(values[line.order])]
    by_time = values[placed[np.argsort(line.steps[placed], kind="stable")]]
    if not (np.diff(by_time) >= 0).all() or len(np.unique(by_time)) < 3:
        return False
    return len(np.unique(runs := np.unique(by_time, return_counts=True)[1][1:-1])) <= 1 + 2 * (runs.min() > 20)


def seldom_changes(line: Timeline, values: Floats) -> bool:
    """As a law does, or a programme that each unit joins once."""
    changes = np.nan_to_num(values - line.lagged(values, 1)) != 0
    return int(changes.sum()) < max(_FEWEST_CHANGES, 2 * len(np.unique(line.units[changes])) + 1)
