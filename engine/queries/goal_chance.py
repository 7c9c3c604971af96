"""The chance that one unit's outcome lies in a range, with the uncertainty of the fit in it."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import stdtr

from ..basics import NORMAL_95, Floats
from ..estimation.estimate import RivalEstimate
from .counterfactual import is_certain

if TYPE_CHECKING:
    from .unit_response import UnitResponse

#: A chance that rests on a fit or on draws is never quite 0 or 1.
_LEAST = 1e-9
#: The fit's uncertainty is judged from this many other models.
OTHER_MODELS = 30


@dataclass(frozen=True)
class GoalChance:
    #: On the best graph, and its standard error from the draws.
    value: float
    error: float
    #: The least and the most among the graphs that the data leave open.
    low: float
    high: float


def goal_chance(response: "UnitResponse", bounds: tuple[float, float]) -> GoalChance:
    """`bounds` are encoded values, both included. If the response measures a level's chance, they are that level."""
    outcome, refits = response.outcome, response.refits
    draws = response.world[outcome.name]
    fitted = len(refits) > 1 and not outcome.levels and not is_certain(refits.ravel())
    # Where values come in steps, as counts do, the other models are counted and not smoothed.
    stepped = fitted and np.isin(draws, refits).any()
    inside = _share(draws, bounds, float(refits.mean(axis=1).std(ddof=1)) if fitted and not stepped else 0.0)
    value, error = float(inside.mean()), response.simulation_error(inside)
    if stepped:
        shares = np.append(_share(refits, bounds).mean(axis=1), value)
        value, error = float(shares.mean()), max(error, float(shares.std()) / math.sqrt(len(shares)))
    if fitted or not (outcome.levels or is_certain(draws) or math.isinf(response.draws_worth[outcome.name])):
        value = min(max(value, _LEAST), 1 - _LEAST)
    rivals = response.effect.doubt.rivals if response.effect.doubt else ()
    chances = [value, *(one for rival in rivals for one in _under(rival, response, bounds, value))]
    return GoalChance(value, error, min(chances), max(chances))


def _under(rival: RivalEstimate, response: "UnitResponse", bounds: tuple[float, float], best: float) -> list[float]:
    """The chances that a rival graph allows. It moves the unit's draws by as much as it moves their average."""
    outcome, shift, spread = response.outcome, rival.value - response.change, (rival.high - rival.low) / (2 * NORMAL_95)
    if math.isinf(spread):
        return [0.0, 1.0]
    if outcome.is_chance:
        return [min(max(best + shift, 0.0), 1.0)]
    if rival.low == rival.high == 0:
        return [float(_share(response.actual[outcome.name], bounds).mean())]
    if outcome.levels or outcome.kind == "count":
        bounds = np.ceil(bounds[0]) - 0.5, np.floor(bounds[1]) + 0.5
    step = np.diff(outcome.scores(np.arange(len(outcome.levels), dtype=float))).mean() if outcome.levels else 1
    moved = response.world[outcome.name] + shift / step
    return [float(_share(moved, bounds, abs(spread / step)).mean())] if shift else []


def _share(draws: Floats, bounds: tuple[float, float], spread: float = 0.0) -> Floats:
    """Each draw's chance of being within the bounds, if its error has the distribution behind the 95% interval."""
    if spread == 0:
        return 1.0 * ((draws >= bounds[0]) & (draws <= bounds[1]))
    values = draws[:1] if is_certain(draws) else draws
    return np.subtract(*(stdtr(OTHER_MODELS - 1, (values - bound) / spread) for bound in bounds))
