"""Tian and Pearl's (2000) bounds, summed over strata (Mueller, Li and Pearl 2022), with sampling intervals.

x is the cause, y the effect, and an underscore negates. Arrays have axes (stratum, draw).
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import ndtri

from ...basics import Floats
from ...estimation.estimate import Estimate
from ...estimation.multipliers import Draws

#: A term this many standard errors from the best could be the best in the population.
_CONTENDING = 2.0


@dataclass(frozen=True)
class Bounds:
    """The probability lies from `lower` to `upper`. `low` and `high` widen that for sampling error (95%)."""

    lower: float
    upper: float
    low: float
    high: float
    #: Only under monotonicity.
    point: Estimate | None = None


@dataclass(frozen=True, eq=False)
class Shares:
    """Shares of the whole population that are in each stratum and meet each description."""

    xy: Floats
    x_y: Floats
    xy_: Floats
    x_y_: Floats
    #: Would have the effect if given the cause, and if kept from it. None if neither graph nor experiment tells.
    forced: tuple[Floats, Floats] | None

    @cached_property
    def y(self) -> Floats:
        return self.xy + self.x_y

    @cached_property
    def everyone(self) -> Floats:
        return self.y + self.xy_ + self.x_y_

    def margins(self) -> list[Floats]:
        """Each is at least zero if experiment and observation describe one population."""
        if self.forced is None:
            return []
        given, kept = self.forced
        return [given - self.xy, self.everyone - self.xy_ - given, kept - self.x_y, self.everyone - self.x_y_ - kept]

    def monotone_numerators(self) -> list[Draws]:
        """P(x, y) PN and P(x_, y_) PS when the cause never prevents the effect, in which case neither is negative."""
        return (
            []
            if self.forced is None
            else [(self.y - self.forced[1]).sum(axis=0), (self.forced[0] - self.y).sum(axis=0)]
        )


def _largest(terms: list[Floats], base: Draws) -> tuple[float, float]:
    """The sum over strata of the largest term, over `base`, and how far too high chance could have put it.

    Resampling the maximum itself would be too bold where terms tie, so every term that contends is allowed its error.
    """
    stacked = np.array(terms)
    values = stacked[:, :, :1]
    best = values.argmax(axis=0)[None]
    total = float(values.max(axis=0).sum() / base[0])
    errors = stacked - values
    gaps = errors - np.take_along_axis(errors, best, axis=0)
    contending = values.max(axis=0) - values <= _CONTENDING * gaps.std(axis=2, keepdims=True)
    excess = np.where(contending, errors, -np.inf).max(axis=0).sum(axis=0) - total * (base - base[0])
    return total, max(0.0, float(np.quantile(excess[1:], 0.975) / base[0]))


def _between(lows: list[Floats], highs: list[Floats], base: Draws) -> Bounds:
    if base[0] <= 0:
        return Bounds(0.0, 1.0, 0.0, 1.0)
    (lower, below), (negated, above) = _largest(lows, base), _largest([-term for term in highs], base)
    # Rounding error must not turn a certainty into 99.99…%.
    limits = np.clip([lower, -negated, lower - below, above - negated], 0, 1).round(12) + 0.0
    return Bounds(*limits.tolist())


def _reconciled(forced: Floats, least: Floats, most: Floats) -> Floats:
    """Moves an estimate that chance has put outside what the observations allow, and its draws with it."""
    return forced + np.clip(forced[:, :1], least[:, :1], most[:, :1]) - forced[:, :1]


def all_bounds(shares: Shares) -> tuple[Bounds, Bounds, Bounds]:
    """Necessity, sufficiency and both."""
    xy, x_y, xy_, x_y_, y, everyone = shares.xy, shares.x_y, shares.xy_, shares.x_y_, shares.y, shares.everyone
    zero, agreeing = np.zeros_like(xy), xy + x_y_
    if shares.forced is None:
        unknown = Bounds(0.0, 1.0, 0.0, 1.0)
        return unknown, unknown, _between([zero], [agreeing], everyone.sum(axis=0))
    given = _reconciled(shares.forced[0], xy, everyone - xy_)
    kept = _reconciled(shares.forced[1], x_y, everyone - x_y_)
    return (
        _between([zero, y - kept], [xy, everyone - kept - x_y_], xy.sum(axis=0)),
        _between([zero, given - y], [x_y_, given - xy], x_y_.sum(axis=0)),
        _between(
            [zero, given - kept, y - kept, given - y],
            [given, everyone - kept, agreeing, given - kept + xy_ + x_y],
            everyone.sum(axis=0),
        ),
    )


def spanned(own: Bounds, rival: Bounds) -> Bounds:
    """With intervals that hold a rival graph's as well."""
    other = rival.point or rival
    point = own.point and replace(own.point, low=min(own.point.low, other.low), high=max(own.point.high, other.high))
    return replace(own, low=min(own.low, rival.low), high=max(own.high, rival.high), point=point)


def with_monotone_points(bounds: list[Bounds], shares: Shares, rows: int, assumptions: tuple[str, ...]) -> list[Bounds]:
    """Necessity, sufficiency and both, when the cause never prevents the effect."""

    def pointed(limits: Bounds, numerator: Draws, base: Floats) -> Bounds:
        total = base.sum(axis=0)
        if total[0] <= 0:
            return limits
        raw = numerator[0] / total[0]
        low, high = np.clip(raw + np.quantile((numerator - raw * total)[1:] / total[0], [0.025, 0.975]), 0, 1).tolist()
        # Chance can put it just outside the bounds.
        value = round(float(np.clip(raw, limits.lower, limits.upper)), 12)
        return replace(limits, point=Estimate(value, min(low, value), max(high, value), rows, assumptions))

    needed, enough = shares.monotone_numerators()
    return list(map(pointed, bounds, (needed, enough, needed + enough), (shares.xy, shares.x_y_, shares.everyone)))


def surely_negative(quantities: list[Floats]) -> bool:
    """Whether any of these is further below zero than chance explains, at the 5% level over all of them."""
    draws = np.concatenate([np.atleast_2d(quantity) for quantity in quantities])
    return bool(np.any(draws[:, 0] < ndtri(0.05 / len(draws)) * draws.std(axis=1) - 1e-12))
