"""One unit, worked out once and then asked about many changes, as sliders need.

Two uncertainties are kept apart. The unit's own is the spread of its draws. The model's is how far the average of
those draws moves between models that fit the data about equally well.
"""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import stdtrit

from ..basics import DEFAULT_SEED, Floats, Value
from ..errors import InputError, NotIdentified
from ..estimation.doubting import SPANS_RIVALS
from ..estimation.duration import refuse_duration
from ..estimation.estimate import Estimate
from ..estimation.outcome import Outcome
from ..model.abduction import abduct
from ..model.enumeration import Enumeration
from ..model.evidence import Evidence, encoded
from ..model.mechanism import World
from ..model.model import Model
from ..model.simulation import Change, Noise, Set, simulate, sweep
from .counterfactual import (
    assumptions,
    evidence_cautions,
    exactly_observed,
    identified_part,
    intervention,
    is_certain,
    outside_data,
    responding,
    supposed_world,
    unit_noise,
)
from .goal_chance import OTHER_MODELS, GoalChance, goal_chance
from .unit_doubt import UnitRivals

_DRAWS_PER_OTHER_MODEL, _DRAWS_PER_CURVE_POINT = 100, 500


@dataclass(frozen=True, eq=False)
class Unit:
    model: Model
    noise: Noise
    observed: frozenset[str]
    #: The same unit under each of the other plausible models. Empty for a typed model.
    others: tuple[tuple[Model, Noise], ...]
    rivals: UnitRivals
    enumeration: Enumeration | None = None

    @cached_property
    def open_terms(self) -> dict[str, int]:
        """How many of each variable's noise terms the evidence leaves open."""
        return {name: sum(not is_certain(term) for term in terms.T) for name, terms in self.noise.terms.items()}

    def unchanged(self, outcome: Outcome) -> "UnitResponse":
        return _response(self, [], self.noise.actual, self.refits(outcome.name), outcome)

    def refits(self, name: str) -> Floats:
        """A variable's draws with nothing changed, with a row for each of the other models."""
        return np.array([noise.actual[name] for _, noise in self.others])

    @property
    def draws_worth(self) -> float:
        """As many independent draws would give an average about as precise as these do."""
        if self.enumeration is None:
            return self.noise.effective_draws
        return max(len(self.noise), (2 * self.enumeration.error) ** -2) if self.enumeration.error else math.inf


@dataclass(frozen=True, eq=False)
class UnitResponse:
    world: World
    outcome: Outcome
    #: The outcome's score in each draw, without the change and with it.
    before: Floats
    after: Floats
    #: The 95% interval of the average of `after`, from the model's uncertainty and the graph's rivals.
    model_interval: tuple[float, float] | None
    #: The average change, with the same kind of interval and the graph's doubt.
    effect: Estimate
    assumptions: tuple[str, ...]
    cautions: tuple[str, ...]
    #: Like `Unit.draws_worth`, for each variable of `world`.
    draws_worth: Mapping[str, float] = field(repr=False)
    #: The outcome's encoded draws with the change, with a row for each of the other models.
    refits: Floats = field(repr=False)
    #: The world without the change.
    actual: World = field(repr=False)

    def chance_above(self, threshold: float) -> GoalChance:
        """That a numeric outcome is above a threshold, allowing for the uncertainty of the fit."""
        if self.outcome.is_chance:
            raise InputError(f"The answer for “{self.outcome.name}” is a chance already, so it takes no threshold.")
        levels = self.outcome.levels
        lowest = sum(float(level) <= threshold for level in levels) if levels else np.nextafter(threshold, np.inf)
        return goal_chance(self, (lowest, np.inf))

    def simulation_error(self, draws: Floats) -> float:
        """The standard error of the average of these draws of the outcome, from their being only so many."""
        return float(np.std(draws)) / math.sqrt(self.draws_worth[self.outcome.name])

    @property
    def change(self) -> float:
        return self.effect.value

    @property
    def change_margin(self) -> float:
        return max(self.effect.high - self.change, self.change - self.effect.low)


@dataclass(frozen=True, eq=False)
class ResponseCurve:
    name: str
    #: Encoded values of the variable, and at each the outcome's average and two 95% bands (lows, highs).
    at: Floats
    mean: Floats
    unit_band: Floats
    model_band: Floats


def prepare_unit(model: Model, evidence: Evidence, seed: int = DEFAULT_SEED) -> Unit:
    observed, (noise, enumeration) = frozenset(exactly_observed(model, evidence)), unit_noise(model, evidence, seed)
    others = []
    for number in range(OTHER_MODELS if model.rows else 0):
        other = model.redrawn(seed + 1 + number)
        # Evidence that is barely possible under the fitted model can be out of reach of another.
        with suppress(InputError):
            others.append((other, abduct(other, evidence, _DRAWS_PER_OTHER_MODEL, seed)))
    return Unit(model, noise, observed, tuple(others), UnitRivals(model), enumeration)


def _margin(averages: Sequence[Floats] | Floats) -> Any:
    return stdtrit(len(averages) - 1, 0.975) * np.std(averages, axis=0, ddof=1) if len(averages) > 1 else 0.0


def _band(mean: Any, margin: Any, outcome: Outcome) -> Floats:
    band = np.array([mean - margin, mean + margin])
    return band.clip(0, 1) if outcome.is_chance else band


def _over_rivals(band: Floats, before: float, effect: Estimate, outcome: Outcome) -> Floats:
    if not effect.doubt or (effect.low, effect.high) == (effect.doubt.best.low, effect.doubt.best.high):
        return band
    wide = np.array([min(band[0], before + effect.low), max(band[1], before + effect.high)])
    return wide.clip(0, 1) if outcome.is_chance else wide


def respond(unit: Unit, do: Mapping[str, Any], outcome: Outcome) -> UnitResponse:
    changes = intervention(unit.model, do)
    world = supposed_world(unit.model, unit.noise, changes, outcome.name)
    refits = [simulate(other, own, changes)[outcome.name] for other, own in unit.others]
    return _response(unit, list(map(str, do)), world, np.array(refits), outcome)


def respond_along(
    unit: Unit, do: Mapping[str, Any], settings: World, outcome: Outcome
) -> Iterator[UnitResponse | None]:
    """What `respond` gives as some variables take each of these encoded values, beside the other changes.

    None stands for a refusal.
    """
    model, noise, points = unit.model, unit.noise, len(next(iter(settings.values())))
    rest = intervention(model, {name: value for name, value in do.items() if name not in settings})
    following = set(model.order).difference(do)
    upstream = following & {outcome.name, *model.graph.ancestors(outcome.name)}

    def refit(other: Model, own: Noise) -> Floats:
        world = simulate(other, own, rest)
        swept = world | sweep(other, own, world, settings, upstream)
        return np.broadcast_to(swept[outcome.name], (points, len(own)))

    try:
        start = simulate(model, noise, rest)
        swept, refits = sweep(model, noise, start, settings, following), np.array([refit(*one) for one in unit.others])
    except InputError:
        # An equation may be undefined for only some of the values.
        for half in (slice(points // 2), slice(points // 2, None)) if points > 1 else ():
            yield from respond_along(unit, do, {name: values[half] for name, values in settings.items()}, outcome)
        yield from [None] * (points == 1)
        return
    for place in range(points):
        world = start | {name: np.broadcast_to(values[place], len(noise)) for name, values in swept.items()}
        for name in (name for name in model.order if name in swept and name not in settings):
            if all(np.array_equal(world[parent], noise.actual[parent]) for parent in model.parents[name]):
                world[name] = noise.actual[name]
        changes = [*rest, *(Set(name, values[place]) for name, values in settings.items())]
        try:
            world = identified_part(model, noise, world, changes, outcome.name)
        except (InputError, NotIdentified):
            yield None
        else:
            yield _response(unit, [*{**do, **settings}], world, refits[:, place] if unit.others else refits, outcome)


def _response(unit: Unit, do: Sequence[str], world: World, refits: Floats, outcome: Outcome) -> UnitResponse:
    model, noise, name, do = unit.model, unit.noise, outcome.name, sorted(do, key=unit.model.order.index)
    before, after = outcome.scores(noise.actual[name]), outcome.scores(world[name])
    afters, befores = (_averages(draws, outcome) for draws in (refits, unit.refits(name)))
    change, margin = float(np.mean(after - before)), float(_margin(afters - befores))
    own = Estimate(change, change - margin, change + margin, model.rows_used)
    effect = unit.rivals.widened(own, do, noise.actual, world, outcome)
    low, high = _over_rivals(_band(after.mean(), _margin(afters), outcome), before.mean(), effect, outcome)
    responders = responding(noise, world, do)
    return UnitResponse(
        world,
        outcome,
        before,
        after,
        (float(low), float(high)) if unit.others else None,
        effect,
        (*assumptions(model, responders, unit.observed), *[SPANS_RIVALS] * bool(effect.doubt), *effect.assumptions),
        (*evidence_cautions(model, noise, unit.observed), *outside_data(model, noise, world, do)),
        _draws_worth(unit, do, world, responders),
        refits,
        noise.actual,
    )


def _averages(refits: Floats, outcome: Outcome) -> Floats:
    return outcome.scores(refits.ravel()).reshape(refits.shape).mean(axis=1) if len(refits) else refits


def _draws_worth(unit: Unit, do: Collection[str], world: World, responders: Sequence[str]) -> dict[str, float]:
    model, count = unit.model, len(unit.noise)
    worth = dict.fromkeys(world, unit.draws_worth)
    if unit.enumeration and not all(np.isin(world[name], unit.enumeration.values[name]).all() for name in do):
        worth |= dict.fromkeys(responders, count)
    if len(unit.observed) == len(model.order):
        # Fitted mechanisms recover their noise in strata, so with one open term the error is that of a single draw.
        sources: dict[str, set[str]] = {}
        for name in responders:
            inherited = (sources.get(parent, ()) for parent in model.parents[name])
            sources[name] = ({name} if unit.open_terms[name] else set()).union(*inherited)
            if sum(unit.open_terms[one] if one in model.rows else 2 for one in sources[name]) == 1:
                worth[name] = count**2
    return worth


def unit_response(
    model: Model, evidence: Evidence, do: Mapping[str, Any], target: str, *, level: Any = None, seed: int = DEFAULT_SEED
) -> UnitResponse:
    """One unit's counterfactual outcome, with the uncertainty that the fit of the model leaves.

    Args:
        model: From `fit`, `parse_model` or `with_equations`.
        evidence: What is known about the unit: values or ranges by name, or a row.
        do: The changes, by name.
        target: The outcome.
        level: For a category, the level whose chance is wanted. By default the last.
        seed: For the draws.

    Returns:
        The outcome's draws `before` and `after` the change (for a chance, 0 or 1), and their mean `change`.
        `model_interval` is the 95% interval of the mean of `after`, or None for a typed model, and `change_margin`
        is how far that of `change` reaches. Both span the rivals of a graph with doubt, which `effect.doubt` lists.
        `chance_above(threshold).value` has the fit's uncertainty in it.
    """
    refuse_duration(target, "A counterfactual")
    model.graph.require(target)
    return respond(prepare_unit(model, evidence, seed), do, Outcome.of(model.columns[target], level))


def _spread_out(noise: Noise, draws: int) -> np.ndarray:
    """Positions of at most this many draws, from all over."""
    return np.linspace(0, len(noise) - 1, min(draws, len(noise))).astype(int)


def response_curve(
    unit: Unit, name: str, values: Sequence[Value], do: Mapping[str, Any], outcome: Outcome
) -> ResponseCurve:
    """The outcome as one variable takes each of these values, with the other changes in place."""
    at = np.array([encoded(unit.model.columns[name], value) for value in values])
    rest = intervention(unit.model, {other: value for other, value in do.items() if other != name})

    def repeated(noise: Noise) -> tuple[Noise, list[Change]]:
        rows = _spread_out(noise, _DRAWS_PER_CURVE_POINT)
        return noise.take(np.tile(rows, len(at))), [*rest, Set(name, np.repeat(at, len(rows)))]

    def scores(world: World) -> Floats:
        return outcome.scores(world[outcome.name]).reshape(len(at), -1)

    own = scores(supposed_world(unit.model, *repeated(unit.noise), outcome.name))
    margin = _margin([scores(simulate(other, *repeated(noise))).mean(axis=1) for other, noise in unit.others])
    mean = own.mean(axis=1)
    band, actual = _band(mean, margin, outcome), unit.noise.actual
    if unit.model.graph.has_doubt:
        before, changed = outcome.scores(actual[outcome.name]).mean(), [*(set(do) - {name}), name]
        world = simulate(unit.model, unit.noise, rest)
        for place, value in enumerate(at):
            change = Estimate(mean[place] - before, band[0, place] - before, band[1, place] - before, 0)
            effect = unit.rivals.widened(change, sorted(changed), actual, {**world, name: np.array([value])}, outcome)
            band[:, place] = _over_rivals(band[:, place], before, effect, outcome)
    return ResponseCurve(name, at, mean, np.quantile(own, [0.025, 0.975], axis=1), band)
