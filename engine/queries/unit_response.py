"""One unit, worked out once and then asked about many changes, as sliders need.

Two uncertainties are kept apart. The unit's own is the spread of its draws. The model's is how far the average of
those draws moves between models that fit the data about equally well.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import stdtrit

from ..basics import DEFAULT_SEED, Floats, Value
from ..errors import InputError
from ..estimation.doubting import SPANS_RIVALS
from ..estimation.duration import refuse_duration
from ..estimation.estimate import Estimate
from ..estimation.outcome import Outcome
from ..model.abduction import DRAWS, abduct
from ..model.evidence import Evidence, encoded
from ..model.mechanism import World
from ..model.model import Model
from ..model.simulation import Change, Noise, Set, simulate
from .counterfactual import (
    DRAWS_WHEN_COMPLETE,
    assumptions,
    evidence_cautions,
    exactly_observed,
    intervention,
    outside_data,
    responding,
    supposed_world,
)
from .unit_doubt import UnitRivals

OTHER_MODELS = 30
_DRAWS_PER_OTHER_MODEL, _DRAWS_PER_CURVE_POINT = 100, 500


@dataclass(frozen=True, eq=False)
class Unit:
    model: Model
    noise: Noise
    observed: frozenset[str]
    #: The same unit under each of the other plausible models. Empty for a typed model.
    others: tuple[tuple[Model, Noise], ...]
    rivals: UnitRivals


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
    observed = frozenset(exactly_observed(model, evidence))
    noise = abduct(model, evidence, DRAWS_WHEN_COMPLETE if len(observed) == len(model.order) else DRAWS, seed)
    others = []
    for number in range(OTHER_MODELS if model.rows else 0):
        other = model.redrawn(seed + 1 + number)
        # Evidence that is barely possible under the fitted model can be out of reach of another.
        with suppress(InputError):
            others.append((other, abduct(other, evidence, _DRAWS_PER_OTHER_MODEL, seed)))
    return Unit(model, noise, observed, tuple(others), UnitRivals(model))


def _margin(averages: Sequence[Any]) -> Any:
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
    model, noise, name = unit.model, unit.noise, outcome.name
    changes = intervention(model, do)
    world = supposed_world(model, noise, changes, name)
    after = outcome.scores(world[name])
    afters = [outcome.scores(simulate(other, own, changes)[name]).mean() for other, own in unit.others]
    befores = [outcome.scores(own.actual[name]).mean() for _, own in unit.others]
    before = outcome.scores(noise.actual[name])
    change, margin = float(np.mean(after - before)), float(_margin(list(np.subtract(afters, befores))))
    own = Estimate(change, change - margin, change + margin, model.rows_used)
    effect = unit.rivals.widened(own, map(str, do), noise.actual, world, outcome)
    low, high = _over_rivals(_band(after.mean(), _margin(afters), outcome), before.mean(), effect, outcome)
    return UnitResponse(
        world,
        outcome,
        before,
        after,
        (float(low), float(high)) if unit.others else None,
        effect,
        (*assumptions(model, responding(noise, world, do), unit.observed), *[SPANS_RIVALS] * bool(effect.doubt)),
        (*evidence_cautions(model, noise, unit.observed), *outside_data(model, noise, world, do)),
    )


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
