"""The average effect of a change, from any fitted response. Every other query's total is this one."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ..errors import InputError
from ..phrasing import interval, number
from .contrast import Manipulation, Worlds
from .estimate import Estimate, Linearised
from .response import Difference, Response
from .route import Route


@dataclass(frozen=True, kw_only=True)
class Effect(Estimate):
    route: Route
    #: The mean outcome in each of the two worlds: treated (or shifted) first.
    means: tuple[Estimate, Estimate]
    #: For a 0/1 outcome.
    risk_ratio: Estimate | None = None
    odds_ratio: Estimate | None = None
    #: The rows that the average is over.
    group_rows: int = 0
    #: With likely codes for missing values counted as missing, if that makes a difference.
    without_codes: Estimate | None = None


def summarise(response: Response, change: Manipulation) -> Effect:
    worlds = change.worlds(response)
    effect = as_effect(response, worlds, response.compare(worlds.first, worlds.second, worlds.group))
    return with_other_reading(effect, response, change)


def with_other_reading(effect: Effect, response: Response, change: Manipulation) -> Effect:
    """Where a likely code for a missing value moves the estimate by over half a standard error, both are given."""
    if response.without_codes is None:
        return effect
    codes, again = response.without_codes
    try:
        other = summarise(again, change)
    except InputError:
        return effect
    if abs(other.value - effect.value) <= (other.high - other.low) / 8:
        return effect
    caution = (
        f"{codes} may be a code for a missing value. Counted as a number, as here, the effect is "
        f"{number(effect.value)}; counted as missing, it is {number(other.value)} ({interval(other.low, other.high)})."
    )
    cautions, assumptions = (caution, *effect.cautions), (*effect.assumptions, caution)
    return replace(effect, without_codes=other, cautions=cautions, assumptions=assumptions)


def ratio_of(first: Linearised, second: Linearised, rows: int) -> Estimate:
    """Of two positive means, with an interval that is symmetric in the logarithm."""
    logged = first.mapped(math.log, 1 / first.value) - second.mapped(math.log, 1 / second.value)
    value, low, high = np.exp(np.minimum([logged.value, *logged.interval()], 700)).tolist()
    return Estimate(value, low, high, rows)


def _odds(risk: Linearised) -> Linearised:
    return risk.mapped(lambda chance: chance / (1 - chance), 1 / (1 - risk.value) ** 2)


def _has_logarithm(chance: Linearised) -> bool:
    """A chance that is far closer to 0 or 1 than its own error gives a ratio's interval no meaning."""
    return 0 < chance.value < 1 and chance.margin < 5 * min(chance.value, 1 - chance.value)


def as_effect(response: Response, worlds: Worlds, difference: Difference) -> Effect:
    sample, (first, second, found) = response.sample, difference
    has_ratios = sample.is_chance and not response.cautions and all(map(_has_logarithm, (first, second)))
    # A ratio's interval is the best graph's alone.
    has_ratios &= found.on_best_graph.low == found.low and found.on_best_graph.high == found.high
    cautions = (*worlds.cautions, *found.cautions)
    return Effect(
        **vars(replace(found, assumptions=(*found.assumptions, *cautions), cautions=cautions)),
        route=response.route,
        means=(
            response.estimate(first, worlds.group, worlds.first),
            response.estimate(second, worlds.group, worlds.second),
        ),
        risk_ratio=ratio_of(first, second, found.rows_used) if has_ratios else None,
        odds_ratio=ratio_of(_odds(first), _odds(second), found.rows_used) if has_ratios else None,
        group_rows=int(np.count_nonzero(sample.shares(worlds.group))),
    )
