"""The forecast of one series from its own past: trend, seasons, control series, and errors that may wander.

The errors are a short-lived part plus a drifting level or slope. Each mix of them is weighted by how well it
forecasts every untreated period from the ones before, so the interval holds the doubt about which is right.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import numpy as np

from ...basics import Floats, Integers, Mask
from ...errors import InputError
from ...phrasing import counted
from ...stats.series.calendar import Calendar
from .mixture import mixture_margin
from .panel import Forecast, Panel

FEWEST_PERIODS = 8
_LOOK_BACK, _MOST_STEPS, _SPARE_PERIODS = 1_500, 20_000, 5
_MOST_HARMONICS, _LEAST_CYCLES, _COST_OF_A_TERM = 12, 1.5, 3.0
#: Logarithms are tried on a series whose top is so many times its bottom, and must lower the deviance by so much.
_LEAST_RANGE, _COST_OF_LOGARITHMS = 1.3, 6.0
#: The short-lived part: the correlation of neighbours, and the variance of any noise beside it.
_BRIEF = ((0.0, 0.0), (0.3, 0.0), (0.55, 0.0), (0.75, 0.0), (0.9, 0.0), (0.7, 1.0), (0.9, 2.0))
#: By name: the prior chance, and the variances that the level and the slope build up over the untreated periods.
_DRIFTS: dict[str, tuple[float, list[tuple[float, float]]]] = {
    "Steady trend": (0.6, [(0.0, 0.0)]),
    "Drifting level": (0.3, [(size, 0.0) for size in (1, 5, 25, 150, 3_000)]),
    "Drifting slope": (0.1, [(0.0, size) for size in (30, 300, 3e3, 3e4, 1e6)]),
}


@dataclass(frozen=True, eq=False)
class _Mixes:
    names: list[str]
    prior: Floats
    noise: Floats
    #: For the state of the short-lived part, the level and the slope: its step, and the variances added by one.
    step: Floats
    shocks: Floats


@dataclass(frozen=True, eq=False)
class _Extrapolation:
    #: At every step, before the start and after.
    line: Floats
    #: Half the width of the 95% interval for a sum over the steps from the start, by their weights.
    margin: Callable[[Floats], float]
    deviance: float
    candidates: dict[str, tuple[float, float]]
    seasons: tuple[float, ...]


def _mixes(periods: int) -> _Mixes:
    found = [
        (name, chance / len(sizes), memory, noise, level / periods, slope / periods**3)
        for name, (chance, sizes) in _DRIFTS.items()
        for (memory, noise), (level, slope) in product(_BRIEF, sizes)
    ]
    prior, memory, noise, level, slope = np.transpose([row[1:] for row in found])
    step = np.tile([[0.0, 0, 0], [0, 1, 1], [0, 0, 1]], (len(found), 1, 1))
    step[:, 0, 0] = memory
    return _Mixes([row[0] for row in found], prior, noise, step, np.transpose([1 - memory**2, level, slope]))


def _filtered(columns: Floats, seen: Mask, mixes: _Mixes) -> tuple[Floats, Floats, Floats, Floats]:
    """Kalman's filter over every column at once, for each mix.

    Gives the scaled one-step errors, their standard deviations, the next state and its variance.
    """
    count, added = len(mixes.names), mixes.shocks[:, None] * np.eye(3)
    state, spread = np.zeros((count, 3, columns.shape[1])), np.tile(np.diag([1.0, 0, 0]), (count, 1, 1))
    errors, spreads = np.zeros((count, *columns.shape)), np.ones((count, len(columns)))
    for period, row in enumerate(columns):
        if seen[period]:
            link = spread[:, 0] + spread[:, 1]
            variance = link[:, 0] + link[:, 1] + mixes.noise
            error, gain = row - state[:, 0] - state[:, 1], (link / variance[:, None])[:, :, None]
            state, spread = state + gain * error[:, None], spread - gain * link[:, None]
            errors[:, period], spreads[:, period] = error / np.sqrt(variance)[:, None], np.sqrt(variance)
        state, spread = mixes.step @ state, mixes.step @ spread @ mixes.step.mT + added
    return errors, spreads, state, spread


def _waves(cycles: tuple[float, ...], length: int, before: int) -> list[tuple[float, Floats]]:
    found: dict[float, tuple[float, Floats]] = {}
    for cycle in (cycle for cycle in cycles if 2 <= cycle <= before / _LEAST_CYCLES):
        count = min(int(cycle / 2), _MOST_HARMONICS)
        terms = Calendar(length, 0, ((cycle, count),)).terms(np.arange(length))
        for harmonic in range(1, count + 1):
            # Two cycles can share a wave, as 12 and 24 steps do.
            found.setdefault(round(harmonic / cycle, 6), (cycle, terms[2 * harmonic - 1 : 2 * harmonic + 1]))
    return list(found.values())


def _fit(grams: Floats, terms: list[int]) -> tuple[Floats, Floats, Floats]:
    """For each mix: the inverse cross-products, the coefficients and the squared error. The outcome is column 0."""
    inverse = np.linalg.inv(grams[:, terms][:, :, terms] + 1e-9 * np.eye(len(terms)))
    slopes = np.einsum("gij,gj->gi", inverse, grams[:, 0, terms])
    return inverse, slopes, (grams[:, 0, 0] - np.sum(slopes * grams[:, 0, terms], axis=1)).clip(1e-14)


def _series(panel: Panel, donors: Mask) -> tuple[Floats, Floats]:
    """The adopters' mean, and the control series. A unit that is absent in a period does not shift the mean."""
    mass = panel.mass[panel.adopters]
    shares = mass / np.where(mass.any(axis=0), mass.sum(axis=0), np.nan)
    own = np.concatenate([panel.values[None], panel.controls])[:, panel.adopters]
    levels = np.nanmean(np.where(panel.untreated[panel.adopters], own, np.nan), axis=2, keepdims=True)
    means = np.sum(np.nan_to_num(own - levels) * shares, axis=1) + np.average(levels, 1, mass.sum(axis=1))
    return means[0], np.vstack([means[1:], panel.filled[donors] + panel.explained[donors]])


def from_own_past(panel: Panel) -> Forecast:
    start, final = panel.starts[panel.adopters].min(), np.flatnonzero(panel.treated.any(axis=0))[-1]
    donors = (panel.last_untreated >= final) & (panel.untreated.argmax(axis=1) < start)
    outcome, controls = _series(panel, donors)
    steps = panel.layout.steps - max(0, panel.layout.steps[start] - _LOOK_BACK)
    kept = np.flatnonzero((steps >= 0) & (np.arange(len(steps)) <= final))
    before, length = int(steps[start]), int(steps[final]) + 1
    if length > _MOST_STEPS:
        raise InputError(f"The series runs for over {_MOST_STEPS:,} steps. Sum it over longer periods first.")
    measured = np.full((1 + len(controls), length), np.nan)
    measured[:, steps[kept]] = np.vstack([outcome, controls])[:, kept]
    seen = ~np.isnan(measured[:, :before]).any(axis=0)
    count, needed = int(seen.sum()), max(FEWEST_PERIODS, 2 + len(controls) + _SPARE_PERIODS)
    if count < needed:
        raise InputError(
            f"The table has {counted(count, 'usable period')} before the policy. Forecasting from them takes at least "
            f"{needed}. Add earlier periods, or units that went without it."
        )
    found, past = _project(measured, seen, panel.layout.line.cycles), measured[0, :before][seen]
    is_logged = bool(0 < _LEAST_RANGE * past.min() < past.max())
    if is_logged:
        logged = _project_logarithms(measured, seen, panel.layout.line.cycles)
        is_logged = logged.deviance + _COST_OF_LOGARITHMS < found.deviance
        found = logged if is_logged else found

    def margin(units: Integers, periods: Integers, weights: Floats) -> float:
        return found.margin(np.bincount(steps[periods] - before, weights).astype(float))

    expected, cells = np.full(panel.values.shape, np.nan), np.ix_(np.flatnonzero(panel.adopters), kept)
    expected[cells] = panel.values[cells] - (outcome[kept] - found.line[steps[kept]])
    return Forecast("series", expected, margin, donors, found.candidates, seasons=found.seasons, is_logged=is_logged)


def _project_logarithms(measured: Floats, seen: Mask, cycles: tuple[float, ...]) -> _Extrapolation:
    """For growth, seasons and noise that are in proportion to the level. The result is in the outcome's own units."""
    before, logged = len(seen), measured.copy()
    logged[0, :before][~seen] = logged[0, before:] = 1
    positive = np.nanmin(logged, axis=1) > 0
    logged[positive] = np.log(logged[positive])
    found, past = _project(logged, seen, cycles), logged[0, :before][seen]
    # The mean lies above the median by half the variance.
    line = np.exp(found.line + min(loss for _, loss in found.candidates.values()) ** 2 / 2)
    return _Extrapolation(
        line,
        lambda by_step: found.margin(by_step * np.nan_to_num(line[before : before + len(by_step)])),
        found.deviance + 2 * float(past.sum()),
        {name: (share, loss * float(np.exp(past.mean()))) for name, (share, loss) in found.candidates.items()},
        found.seasons,
    )


def _project(measured: Floats, seen: Mask, cycles: tuple[float, ...]) -> _Extrapolation:
    """From the outcome and then the controls, by step. `seen` covers the steps before the start."""
    before, count, length = len(seen), int(seen.sum()), measured.shape[1]
    past = measured[:, :before][:, seen]
    centres, scales = past.mean(axis=1, keepdims=True), past.std(axis=1, keepdims=True)
    # A control that never moved before the policy cannot show what it does to the outcome.
    measured = (measured - centres) / np.where(scales > 0, scales, np.inf)
    waves = _waves(cycles, length, before)
    columns = np.vstack([measured, np.ones(length), np.arange(length) / before, *(pair for _, pair in waves)]).T
    mixes = _mixes(before)
    misses, sizes, state, spread = _filtered(columns[:before], seen, mixes)
    grams, logs = misses.mT @ misses, 2 * np.log(sizes).sum(axis=1) / count

    def deviance(terms: list[int]) -> float:
        penalty = _COST_OF_A_TERM * len(terms) * count / (count - len(terms) - 1)
        return float(count * np.min(logs + np.log(_fit(grams, terms)[2]))) + penalty

    terms = list(range(1, len(measured) + 2))
    seasons: set[float] = set()
    places = np.split(np.arange(terms[-1] + 1, columns.shape[1]), np.cumsum([len(pair) for _, pair in waves]))
    # Twice, since a faint season shows only once the strong ones are out.
    for (cycle, _), own in 2 * list(zip(waves, places, strict=False)):
        wider = [*terms, *own]
        if own[0] not in terms and len(wider) + _SPARE_PERIODS <= count and deviance(wider) < deviance(terms):
            terms, seasons = wider, seasons | {cycle}

    inverse, slopes, squares = _fit(grams, terms)
    freedom = count - len(terms)
    evidence = (np.linalg.slogdet(inverse)[1] - count * logs - freedom * np.log(squares)) / 2
    chances = mixes.prior * np.exp(evidence - evidence.max())
    chances /= chances.sum()
    ahead = np.arange(length - before)
    reach = np.stack(np.broadcast_arrays(mixes.step[:, 0, :1] ** ahead, 1.0, ahead), axis=2)
    left = state[:, :, 0] - np.einsum("gsk,gk->gs", state[:, :, terms], slopes)
    lines = slopes @ columns[:, terms].T
    # Before the start, the line is each period's forecast from those before it.
    lines[:, :before] = measured[0, :before] - sizes * (
        misses[:, :, 0] - np.einsum("gtk,gk->gt", misses[:, :, terms], slopes)
    )
    lines[:, before:] += np.einsum("ghs,gs->gh", reach, left)
    line, shifts = chances @ lines, (lines - chances @ lines)[:, before:]

    def margin(by_step: Floats) -> float:
        used = np.flatnonzero(by_step)
        loads = reach[:, used[0] :: -1] * by_step[-1] if len(used) == 1 else _loads(by_step, mixes)
        design = by_step[used] @ columns[before + used][:, terms] - np.einsum(
            "gs,gsk->gk", loads[:, 0], state[:, :, terms]
        )
        variance = np.einsum("gs,gst,gt->g", loads[:, 0], spread, loads[:, 0]) + mixes.noise * (by_step @ by_step)
        variance += np.einsum("ghs,gs->g", loads[:, 1:] ** 2, mixes.shocks)
        variance += np.einsum("gi,gij,gj->g", design, inverse, design)
        errors, offsets = np.sqrt(variance * squares / freedom), shifts[:, used] @ by_step[used]
        return float(scales[0, 0]) * mixture_margin(chances, errors, offsets, freedom)

    losses, names = scales[0, 0] * np.sqrt(np.exp(logs) * squares / freedom), np.array(mixes.names)
    candidates = {name: (float(chances[names == name].sum()), float(losses[names == name].min())) for name in _DRIFTS}
    misfit = deviance(terms) + 2 * count * float(np.log(scales[0, 0] or 1))
    return _Extrapolation(centres[0] + scales[0] * line, margin, misfit, candidates, tuple(sorted(seasons)))


def _loads(by_step: Floats, mixes: _Mixes) -> Floats:
    """How much the state at each step counts, through all the periods from then on."""
    loads = np.zeros((len(mixes.names), len(by_step) + 1, 3))
    for step in reversed(range(len(by_step))):
        loads[:, step] = np.einsum("gs,gst->gt", loads[:, step + 1], mixes.step) + by_step[step] * np.array([1, 1, 0])
    return loads[:, :-1]
