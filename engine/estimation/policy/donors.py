"""The forecast where several units went without the policy, and its error from holding each of them out."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...basics import NORMAL_95, Floats, Integers
from ..estimate import Linearised
from .estimators import Blend, Paths, best_variogram, blend
from .panel import Forecast, Panel

FEWEST_DONORS = 3
_LOOK_BACK = 120
#: Synthetic weights are fitted too, up to this sum over the blocks of donors² × earlier periods.
_SYNTHETIC_WORK = 3_000_000
#: The share of the correction for unlike histories that is taken to be in doubt.
_DOUBT = 0.7
#: The same for a gap from the adopters' own trends, beyond so many standard errors of it.
_TREND_DOUBT, _CHANCE = 0.5, 1.2
_MANY_ADOPTERS = 8


@dataclass(frozen=True, eq=False)
class Block:
    """Units that began together, over periods in which they have the same donors."""

    units: Integers
    donors: Integers
    start: int
    first: int
    end: int

    @property
    def history(self) -> slice:
        return slice(max(0, self.start - _LOOK_BACK), self.start)


def blocks_of(panel: Panel, fewest: int) -> Iterator[Block]:
    """Units that adopt later are donors only while those that last longer are under half of all."""
    last, seen = panel.last_untreated, panel.untreated.argmax(axis=1)
    for start in np.unique(panel.starts[panel.adopters]).tolist():
        units, first = np.flatnonzero(panel.adopters & (panel.starts == start)), start
        final = np.flatnonzero(panel.treated[units].any(axis=0))[-1]
        while first <= final and len(left := np.sort(last[(last >= first) & (seen < start)])) >= fewest:
            through = min(final, left[-max(fewest, (len(left) + 1) // 2)])
            yield Block(units, np.flatnonzero((last >= through) & (seen < start)), start, first, through + 1)
            first = through + 1


def from_donors(panel: Panel) -> Forecast:
    blocks, values = list(blocks_of(panel, FEWEST_DONORS)), panel.filled
    widest = max(blocks, key=lambda block: len(block.donors) * block.end)
    window = values[widest.donors, max(0, widest.end - _LOOK_BACK) : widest.end]
    variogram = best_variogram(window, values.shape[1])
    with_synthetic = sum(len(block.donors) ** 2 * min(block.start, _LOOK_BACK) for block in blocks) <= _SYNTHETIC_WORK
    expected, compared, fits = np.full(values.shape, np.nan), np.zeros(len(values), bool), []
    for block in blocks:
        donors, history = values[block.donors], block.history
        paths = Paths(values[block.units, history], donors[:, history], donors[:, block.start : block.end])
        fits.append(fit := blend(paths, variogram, with_synthetic))
        expected[block.units, block.first : block.end] = fit.expected[:, block.first - block.start :]
        compared[block.donors] = True
        if block.first == block.start:
            line = fit.weights @ donors[:, : block.start + 1]
            expected[block.units, : block.start] = line[:-1] - line[-1] + fit.expected[:, :1]
    errors = _Errors(list(zip(blocks, fits, strict=True)), values.shape, panel.values - panel.explained - expected)
    sizes = np.array([len(block.units) * (block.end - block.first) for block in blocks])
    names = dict.fromkeys(name for fit in fits for name in fit.candidates)
    candidates = {}
    for name in names:
        shares, losses = np.transpose([fit.candidates.get(name, (0, np.nan)) for fit in fits])
        tried = ~np.isnan(losses)
        candidates[name] = float(np.average(shares, None, sizes)), float(np.average(losses[tried], None, sizes[tried]))
    main = fits[sizes.argmax()]
    gaps = main.errors.mean(axis=1) * np.sqrt(main.treated_volatility.mean() / main.donor_volatility)
    return Forecast("donors", expected + panel.explained, errors.margin, compared, candidates, gaps)


@dataclass(frozen=True, eq=False)
class _Errors:
    fits: list[tuple[Block, Blend]]
    shape: tuple[int, ...]
    gaps: Floats

    def margin(self, units: Integers, periods: Integers, weights: Floats) -> float:
        """The adopters' own luck, judged by the donors' held-out errors, and then the donors' luck."""
        count = self.shape[0]
        through_donors, typical, correction = np.zeros(count), np.zeros(count), 0.0
        cohorts: dict[int, list[tuple[Integers, Floats]]] = defaultdict(list)
        dissent = chance = 0.0
        for block, fit in self.fits:
            inside = (periods >= block.first) & (periods < block.end)
            inside[inside] = np.isin(units[inside], block.units, kind="table")
            if not inside.any():
                continue
            by_period = np.bincount(periods[inside] - block.start, weights[inside], block.end - block.start)
            shares = np.bincount(units[inside], weights[inside], count)[block.units] / weights[inside].sum()
            errors = fit.errors @ by_period
            through_donors[block.donors] += fit.weights * errors
            correction += float(fit.correction @ by_period)
            dissent += float(fit.dissent @ by_period)
            chance += np.var(fit.donor_dissent @ by_period) * (shares @ shares + 1 / len(errors))
            scaled = errors / np.sqrt(fit.donor_volatility) * math.sqrt(shares**2 @ fit.treated_volatility)
            typical[block.donors] += scaled
            cohorts[block.start].append((block.donors, scaled))
        own = max(sum(map(_variance, cohorts.values())), self._spread(units, periods, weights))
        # Few donors, or a few wild ones, leave the size of the errors itself in doubt.
        critical = Linearised(0.0, typical[typical != 0]).critical_value if np.count_nonzero(typical) > 1 else NORMAL_95
        # One unit's steep past is partly luck, and fades. A whole group's is not, and no held-out donor shows that.
        bias = math.hypot(_DOUBT * correction, _TREND_DOUBT * math.sqrt(max(0, dissent**2 - _CHANCE**2 * chance)))
        return math.hypot(critical * math.sqrt(own + through_donors @ through_donors), NORMAL_95 * bias)

    def _spread(self, units: Integers, periods: Integers, weights: Floats) -> float:
        """Many adopters show their own variance, which can be larger than their past suggests."""
        if (adopters := len(np.unique(units))) < _MANY_ADOPTERS:
            return 0.0
        gaps = self.gaps[units, periods]
        return float(np.sum(np.bincount(units, weights * (gaps - weights @ gaps)) ** 2) * adopters / (adopters - 1))


def _variance(blocks: list[tuple[Integers, Floats]]) -> float:
    """Of one cohort's error over its blocks. The last one's donors are in all, and give the correlations."""
    lasting, total = blocks[-1][0], 0.0
    for donors, errors in blocks:
        shared = errors[np.isin(donors, lasting)]
        total += shared / (np.linalg.norm(shared) or 1) * np.sqrt(np.mean(errors**2))
    return float(np.sum(np.square(total)))
