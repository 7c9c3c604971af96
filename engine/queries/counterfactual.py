"""What would have happened to one unit, by Pearl's three steps: abduction, action, prediction."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from ..basics import DEFAULT_SEED
from ..errors import InputError, NotIdentified
from ..estimation.duration import refuse_duration
from ..estimation.estimate import Estimate
from ..estimation.outcome import Outcome
from ..model.abduction import DRAWS, abduct, observed_bounds
from ..model.confounding import unidentified, unmodelled_ties
from ..model.continuous import Continuous
from ..model.discrete import Count, Nominal, Ordered
from ..model.enumeration import Enumeration, enumerated
from ..model.equation import Equation
from ..model.evidence import Evidence, encoded, known_values
from ..model.mechanism import World
from ..model.model import Model
from ..model.simulation import Change, Noise, Scale, Set, Shift, simulate
from ..phrasing import number, quoted
from ..table.column import spelled
from .unit_doubt import UnitRivals, graph_cautions

#: With everything observed, only discrete variables' noise is left to draw, and it is stratified.
DRAWS_WHEN_COMPLETE = 1_000
_FEW_EFFECTIVE = 400
_DRAWS_CHECKED = 5
#: A value this share of its column's range from every row is outside the data.
_GAP_SHARE = 0.1


@dataclass(frozen=True)
class Relative:
    """In `do`: the value that the unit would have had, times `times`, plus `plus`."""

    plus: float = 0.0
    times: float = 1.0


@dataclass(frozen=True, eq=False)
class Counterfactual:
    #: Equally likely outcomes, in the data's own values. One row when all is observed and the answer is exact.
    draws: pd.DataFrame
    exact: bool
    effective_draws: float
    #: Variables left out of `draws`, because a hidden common cause leaves their response unknown.
    withheld: tuple[str, ...]
    assumptions: tuple[str, ...]
    cautions: tuple[str, ...]
    #: On a graph with doubt, the average change in `target` over its rivals. The draws are the best graph's.
    effect: Estimate | None
    _actual: Callable[[], pd.DataFrame] = field(repr=False)

    @cached_property
    def actual(self) -> pd.DataFrame:
        """The same draws without the change: the evidence, with its missing values filled in."""
        return self._actual()

    def probability_above(self, name: str, threshold: Any) -> float:
        if name not in self.draws:
            raise InputError(f"There is no answer for “{name}”.")
        try:
            return float((self.draws[name] > threshold).mean())
        except TypeError:
            raise InputError(f"The values of “{name}” cannot be compared with {threshold!r}.") from None


def counterfactual(
    model: Model,
    evidence: Evidence | None = None,
    do: Mapping[str, Any] | None = None,
    *,
    target: str | None = None,
    draws: int | None = None,
    seed: int = DEFAULT_SEED,
) -> Counterfactual:
    """What would have happened to one unit under a change.

    Args:
        model: From `fit` or `parse_model`.
        evidence: What is known of the unit: a row, or values and ranges by name.
        do: The change: by name, a value or a `Relative`.
        target: The variable that must be answered, or else all. Others are withheld if a hidden cause obscures them.
        draws: How many. By default 1,000 if all is observed (or one, if the answer is exact), and otherwise 4,000.
            A small discrete typed model gets as many more as make its chances exact.
        seed: Sets the draws.

    Returns:
        Equally likely `draws` of every variable, with the assumptions and cautions that go with them.
    """
    changes = intervention(model, do or {})
    known = known_values(evidence)
    observed = exactly_observed(model, known)
    complete = len(observed) == len(model.order)
    noise = unit_noise(model, known, seed)[0] if draws is None else abduct(model, known, draws, seed)
    world = supposed_world(model, noise, changes, target)
    exact = all(is_certain(values) for values in world.values())
    shown = slice(1 if exact and complete and draws is None else None)
    ignored = [name for name in known if name not in model.columns]
    effect = None
    if model.graph.has_doubt and target is not None:
        outcome = Outcome.of(model.columns[target])
        change = float(np.mean(outcome.scores(world[target]) - outcome.scores(noise.actual[target])))
        own = Estimate(change, change, change, model.rows_used)
        effect = UnitRivals(model).widened(own, map(str, do or {}), noise.actual, world, outcome)
    return Counterfactual(
        model.frame({name: values[shown] for name, values in world.items()}),
        exact,
        noise.effective_draws,
        tuple(name for name in model.order if name not in world),
        (
            *assumptions(model, responding(noise, world, do or {}), observed),
            *(effect.assumptions if effect else ()),
            *([f"Not in the model, and so not used: {quoted(ignored)}."] if ignored else []),
        ),
        (
            *(
                graph_cautions(model.graph, model.order if target is None else [target])
                if not effect or effect.is_disputed
                else []
            ),
            *evidence_cautions(model, noise, observed),
            *outside_data(model, noise, world, do or {}),
        ),
        effect,
        partial(model.frame, {name: values[shown] for name, values in noise.actual.items()}),
    )


def unit_noise(model: Model, evidence: Evidence | None, seed: int) -> tuple[Noise, Enumeration | None]:
    """The usual number of versions of one unit: enumerated where that is possible, and otherwise drawn."""
    draws = DRAWS_WHEN_COMPLETE if len(exactly_observed(model, evidence)) == len(model.order) else DRAWS
    found = enumerated(model, observed_bounds(model, evidence), draws, seed)
    return found.noise if found else abduct(model, evidence, draws, seed), found


def exactly_observed(model: Model, evidence: Evidence | None) -> set[str]:
    return {name for name, (low, high) in observed_bounds(model, evidence).items() if low == high}


def is_certain(values: np.ndarray) -> bool:
    return bool(np.ptp(values) <= 1e-9 * (1e-3 + np.abs(values[0])))


def intervention(model: Model, do: Mapping[str, Any]) -> list[Change]:
    """Values in the data's own spelling as changes. Refuses one that the variable cannot take."""
    if not isinstance(do, Mapping):
        raise InputError(f"Give the changes as values by name, such as {{'X': 2}}, not {do!r}.")
    model.graph.require(do)
    changes: list[Change] = []
    for name, value in do.items():
        column = model.columns[str(name)]
        if isinstance(value, Relative):
            changes += [Scale(column.name, value.times), Shift(column.name, value.plus)]
        else:
            changes.append(Set(column.name, encoded(column, value)))
    return changes


def supposed_world(model: Model, noise: Noise, changes: list[Change], target: str | None) -> World:
    """The world under the changes, without the variables whose response the graph does not identify."""
    refuse_duration(target, "A counterfactual")
    return identified_part(model, noise, simulate(model, noise, changes), changes, target)


def identified_part(model: Model, noise: Noise, world: World, changes: list[Change], target: str | None) -> World:
    """Raises `NotIdentified` if that leaves out the target or, without one, any variable."""
    needed = model.order if target is None else model.graph.require(target)
    named = {change.name for change in changes if isinstance(change, Set | Shift | Scale)}
    for name in named:
        check_legal(model, name, world[name])
    changed = {name for name in named if np.any(world[name] != noise.actual[name])}
    reasons = unidentified(model, changed, {change.name for change in changes if isinstance(change, Set)})
    for name in needed:
        if name in reasons:
            raise NotIdentified(reasons[name])
    return {name: values for name, values in world.items() if name not in reasons}


def check_legal(model: Model, name: str, values: np.ndarray) -> None:
    column = model.columns[name]
    legal = np.isfinite(values)
    if column.levels or column.kind == "count":
        legal &= (values % 1 == 0) & (values >= 0) & (values < (len(column.levels) or np.inf))
    if not legal.all():
        raise InputError(f"This change gives “{name}” a value that it cannot take.")


def responding(noise: Noise, world: World, do: Collection[str]) -> list[str]:
    """The variables that the change reaches. The simulator hands back the others' own arrays."""
    return [name for name, values in world.items() if values is not noise.actual[name] and name not in do]


def assumptions(model: Model, responders: Collection[str], observed: Collection[str]) -> list[str]:
    def of(*kinds: type) -> str:
        names = [name for name in responders if isinstance(model.mechanisms[name], kinds)]
        return quoted(names) if names else ""

    right = "The graph is right" + " as drawn, even where the data leave it open" * model.graph.has_doubt
    sentences = [
        f"{right}, and shows every hidden common cause." if model.rows else "The equations are right.",
        "Whatever else makes this unit what it is (its noise) would have stayed the same.",
    ]
    if names := of(Continuous):
        sentences.append(f"In {names}, the unit keeps its rank among units with the same causes.")
    if names := of(Ordered, Count):
        sentences.append(
            f"In {names}, one hidden score is read against thresholds, so a change that makes higher values likelier "
            "never lowers the unit's own (threshold noise). The data cannot test this."
        )
    if names := of(Nominal):
        sentences.append(
            f"In {names}, the unit only moves to a category whose odds rose against its own (Gumbel-max noise). "
            "The data cannot test this."
        )
    if model.rows and (names := of(Equation)):
        sentences.append(f"The typed equation is right for {names}.")
    if unknown := [name for name in model.order if name not in observed]:
        sentences.append(f"The unit is like others with the same evidence in what is not known: {quoted(unknown)}.")
    return sentences


def evidence_cautions(model: Model, noise: Noise, observed: Collection[str]) -> list[str]:
    cautions = []
    if noise.effective_draws < min(_FEW_EFFECTIVE, len(noise) / 2):
        cautions.append(
            f"The evidence is unlikely under the model: the answer rests on about {noise.effective_draws:.0f} "
            "effective draws, so it is rough."
        )
    if len(observed) < len(model.order) and (tied := unmodelled_ties(model)):
        cautions.append(
            f"What is not known about this unit was filled in without the hidden common cause of "
            f"{quoted(tied)}. Give every value to avoid this."
        )
    return cautions


def outside_data(model: Model, noise: Noise, world: World, do: Collection[str]) -> list[str]:
    """Cautions where a supposed world leaves the data that a model was fitted on."""
    cautions = []
    responders = responding(noise, world, do)
    for name in [*map(str, do), *responders] if model.rows else ():
        (low, high), value = model.ranges[name], float(np.mean(world[name]))
        origin = model.columns[name].origin
        at, start, end = (spelled(one, origin) for one in (value if origin is None else round(value), low, high))
        if not low - 1e-9 * abs(low) <= value <= high + 1e-9 * abs(high):
            cautions.append(
                f"“{name}” at {at} is outside the data, which runs from {start} to {end}. The model is guessing there."
            )
        elif name in do and not model.columns[name].levels:
            distance = float(np.nanmin(np.abs(model.columns[name].values - value)))
            if distance > max(_GAP_SHARE * (high - low), model.columns[name].kind == "count"):
                far = number(distance, 2) + " days" * (origin is not None)
                cautions.append(
                    f"“{name}” at {at} is between the data's values: no row is within {far} of it. The model is "
                    "guessing there."
                )
    some = slice(None, None, max(1, len(noise) // _DRAWS_CHECKED))
    for name in () if cautions else responders:
        inputs = model.mechanisms[name].inputs
        points = {source: (world if source in model.parents[name] else noise.actual)[source][some] for source in inputs}
        if name in model.supports and model.supports[name].share_outside(points) > 0.5:
            return [f"No row is close to this combination of {quoted(inputs)}, so the model is guessing “{name}”."]
    return cautions
