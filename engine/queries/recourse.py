"""What would it take? The smallest change to a unit's changeable variables that brings its outcome to a goal."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

import numpy as np

from ..basics import DEFAULT_SEED, Floats, Progress, Value, no_progress
from ..errors import InputError, NotIdentified
from ..estimation.duration import refuse_duration
from ..estimation.estimate import Estimate
from ..estimation.outcome import Outcome
from ..model.abduction import abduct
from ..model.confounding import unidentified
from ..model.dials import dial, on_step
from ..model.evidence import Evidence, bounds_of, own_spelling
from ..model.mechanism import World
from ..model.model import Model
from ..model.simulation import Noise, Set, simulate
from .counterfactual import is_certain
from .goal_chance import GoalChance, goal_chance
from .unit_response import Unit, UnitResponse, prepare_unit, respond, respond_along

DEFAULT_CONFIDENCE = 0.8
_DRAWS, _CANDIDATES, _ROUNDS = 200, 40, 9
#: Every combination of this many of the most promising variables is tried, beside each one alone and all together.
_COMBINED = 4
_MOST_OPTIONS = 5
#: Advice is tried this many of a slider's steps beyond what the search found, a few at a time.
_FURTHER = np.arange(-2.0, 6), np.arange(6.0, 14), np.geomspace(14, 40, 8), np.geomspace(45, 250, 8)
#: A fit leaves nothing certain, so this stands for any higher confidence.
_SURE = 0.999


@dataclass(frozen=True)
class Option:
    #: Values in the data's own spelling, ready for `counterfactual`. Numbers are round, and whole if the data's are.
    do: dict[str, Value]
    #: The standard deviations moved, summed. Another category counts as two, like the flip of a fair coin.
    size: float
    #: The chance that the unit reaches the goal with exactly these values, allowing for the uncertainty of the fit.
    chance: float
    #: That chance with its simulation error, and its range over the graphs that the data leave open.
    checked: GoalChance = field(repr=False)
    #: The change in the outcome, with its interval and the graph's doubt.
    effect: Estimate = field(repr=False)


@dataclass(frozen=True)
class Recourse:
    target: str
    goal: Any
    confidence: float
    #: Ways that reach the goal, smallest first. An empty change means that the unit is already there.
    options: tuple[Option, ...]
    #: The way that came nearest, when none reaches the goal.
    nearest: Option | None
    assumptions: tuple[str, ...]
    cautions: tuple[str, ...]


def recourse(
    model: Model,
    evidence: Evidence,
    target: str,
    goal: Any,
    changeable: Sequence[str],
    *,
    confidence: float = DEFAULT_CONFIDENCE,
    seed: int = DEFAULT_SEED,
    progress: Progress = no_progress,
) -> Recourse:
    """The smallest changes, within the range of the data, that bring a unit's outcome to a goal.

    Args:
        model: From `fit` or `parse_model`.
        evidence: What is known of the unit: a row, or values and ranges by name.
        target: The outcome.
        goal: A level or a range, written as evidence is.
        changeable: The variables that may be changed.
        confidence: The chance of reaching the goal that an option must have.
        seed: Sets the draws and the search.
        progress: Called with the share that is done. It may raise, to cancel.

    Returns:
        Up to five `options`, smallest first; or, if none reaches the goal, the `nearest`.
    """
    refuse_duration(target, "Recourse")
    if not 0 < confidence <= 1:
        raise InputError(f"The confidence must be above 0 and at most 1, not {confidence!r}.")
    wanted, upstream = model.graph.require(changeable), model.upstream_of(target)
    levers = sorted(wanted & model.graph.ancestors(target))
    if not levers:
        raise InputError(f"None of the changeable variables affects “{target}”. Mark one of its causes as changeable.")
    reasons = {name: unidentified(model, [name]).get(target) for name in levers}
    levers = [name for name in levers if not reasons[name]]
    cautions = [f"“{name}” was left alone. {reason}" for name, reason in reasons.items() if reason]
    if not levers:
        raise NotIdentified(next(iter(reasons.values())))

    noise = abduct(model, evidence, _DRAWS, seed)
    search = _Search(upstream, noise, target, goal, confidence, np.random.default_rng(seed))
    found = [search.best(())]
    unit = prepare_unit(model, evidence, seed)
    adviser = _Adviser(unit, target, search.goal, confidence)
    advice = [adviser.at({}, respond(unit, {}, adviser.outcome))]
    if not adviser.accepts(advice[0]):
        # The search's few draws may flatter the unit as it is.
        search.confidence = max(confidence, min(found[0].chance + 0.02, 1))
        found += [search.best((name,)) for name in levers]
        ranked = [name for attempt in sorted(found[1:], key=lambda attempt: attempt.rank) for name in attempt.values]
        groups = [group for size in range(2, _COMBINED + 1) for group in combinations(ranked[:_COMBINED], size)]
        groups += [tuple(ranked)] * (len(ranked) > _COMBINED)
        for done, group in enumerate(groups):
            progress(done / len(groups))
            if target not in unidentified(model, group):
                found.append(search.best(group))

        found = sorted(found[1:], key=lambda attempt: attempt.rank)
        for attempt in found:
            reaching = [option for option in advice if adviser.accepts(option)]
            promising = attempt.chance >= confidence and not _has_a_part(attempt.values, attempt.rank[2], reaching)
            if attempt is found[0] or (promising and len(reaching) < _MOST_OPTIONS):
                progress(1.0)
                advice += adviser.near(attempt)

    reaching = sorted(filter(adviser.accepts, advice), key=lambda option: option.size)
    options = [option for option in reaching if not _has_a_part(option.do, option.size, reaching)]
    best = options[0] if options else max([*advice[1:], advice[0]], key=lambda option: round(option.chance, 3))
    response = respond(unit, best.do, adviser.outcome)
    return Recourse(
        target,
        goal,
        confidence,
        tuple(options),
        None if options else best,
        response.assumptions,
        (*cautions, *response.cautions),
    )


def _has_a_part(names: Collection[str], size: float, options: Sequence[Option]) -> bool:
    """A way is worth listing unless a part of it does about as well."""
    return any(set(part.do) < set(names) and part.size < 1.05 * size for part in options)


def _sizes(model: Model, noise: Noise, settings: World) -> Any:
    sizes = 0.0
    for name, values in settings.items():
        column, moves = model.columns[name], values[:, None] - noise.actual[name]
        spread = np.nanstd(column.values) or 1.0
        sizes += np.mean(2 * (moves != 0) if column.kind in ("nominal", "binary") else abs(moves) / spread, axis=1)
    return sizes


@dataclass(frozen=True)
class _Attempt:
    #: Encoded, and not yet rounded.
    values: dict[str, float]
    chance: float
    #: Smaller is better: the chance still missing, the distance to the goal while any is, then the size.
    rank: tuple[float, ...]


class _Adviser:
    """Turns what the search found into values that the sliders can take, and checks those as the sliders would."""

    def __init__(self, unit: Unit, target: str, goal: tuple[float, float], confidence: float) -> None:
        column = unit.model.columns[target]
        self._unit, self._goal, self._needed = unit, goal, min(confidence, _SURE if unit.others else 1) - 1e-12
        one_level = column.levels and goal[0] == goal[1]
        average = Outcome(target, column.levels, column.kind)
        self.outcome = Outcome.of(column, column.levels[int(goal[0])]) if one_level else average

    def accepts(self, option: Option) -> bool:
        return option.chance >= self._needed

    def at(self, values: Mapping[str, float], response: UnitResponse) -> Option:
        model, chance = self._unit.model, goal_chance(response, self._goal)
        do = {name: own_spelling(model.columns[name], value) for name, value in values.items()}
        size = np.sum(_sizes(model, self._unit.noise, {name: np.array([value]) for name, value in values.items()}))
        return Option(do, float(size), chance.value, chance, response.effect)

    def near(self, attempt: _Attempt) -> list[Option]:
        """The first values in the attempt's direction that reach the goal, or else the likeliest; if any are valid."""
        tried = []
        # A narrow goal can lie between two stops, and then finer values can still be typed.
        for further, fineness in *((steps, 1) for steps in _FURTHER), (_FURTHER[0], 10), (_FURTHER[0], 1_000):
            settings = self._line(attempt.values, further, fineness)
            for place, response in enumerate(respond_along(self._unit, {}, settings, self.outcome)):
                if response:
                    option = self.at({name: values[place] for name, values in settings.items()}, response)
                    if self.accepts(option):
                        return [option]
                    tried += [option] * (fineness == 1)
        found = _sizes(self._unit.model, self._unit.noise, {k: np.array([v]) for k, v in attempt.values.items()})[0]
        return sorted(tried, key=lambda option: (-round(option.chance, 3), abs(option.size - found)))[:1]

    def _line(self, values: Mapping[str, float], further: Floats, fineness: int) -> World:
        """Rounded points on the line from the unit through these values, within the data."""
        model, actual = self._unit.model, self._unit.noise.actual
        moves, steps = {}, {}
        for name, value in values.items():
            span = dial(model, name, float(actual[name].mean()))
            steps[name] = max(span.step / fineness, span.whole)
            moves[name] = (
                0.0 if model.columns[name].kind in ("nominal", "binary") else value - float(np.median(actual[name]))
            )
        longest = max(abs(moves[name]) / steps[name] for name in values) or 1.0
        line = []
        for name, step in steps.items():
            low, high = min(model.ranges[name][0], values[name]), max(model.ranges[name][1], values[name])
            places = np.round((values[name] + moves[name] * further / longest) / step)
            places = places.clip(np.ceil(low / step - 1e-9), np.floor(high / step + 1e-9))
            line.append([on_step(place * step, step) for place in places])
        return dict(zip(values, np.array(list(dict.fromkeys(zip(*line, strict=True)))).T, strict=True))


class _Search:
    """Random search in a box that shrinks around the best point so far. It needs no slopes, so levels work too."""

    def __init__(
        self, model: Model, noise: Noise, target: str, goal: Any, confidence: float, random: np.random.Generator
    ) -> None:
        self._model, self._target, self.confidence, self._random = model, target, confidence, random
        self.goal = bounds_of(model.columns[target], goal)
        if self.goal[0] == self.goal[1] and model.columns[target].kind == "continuous":
            raise InputError(f"“{target}” is a number, so the goal must be a range, such as “> {goal}”.")
        varying = not all(is_certain(column) for name in model.order for column in noise.terms[name].T)
        self._noise = noise if varying else noise.take(np.zeros(1, int))

    def best(self, names: tuple[str, ...]) -> _Attempt:
        low, high = np.array([self._model.ranges[name] for name in names]).reshape(-1, 2).T
        whole = np.array([dial(self._model, name, self._model.ranges[name][0]).whole for name in names], bool)
        start = np.array([np.median(self._noise.actual[name]) for name in names])
        # A unit that is outside the data may stay where it is.
        low, high = np.minimum(low, start), np.maximum(high, start)
        best, reach = start, high - low
        for _ in range(_ROUNDS if names else 1):
            strata = self._random.permuted(np.tile(np.linspace(-1, 1, _CANDIDATES), (len(names), 1)), axis=1).T
            towards_start = start + np.linspace(0.5, 1, 6)[:, None] * (best - start)
            points = np.vstack([towards_start, best + strata * np.maximum(reach, whole)])
            points = np.where(whole, points.round(), points).clip(low, high)
            chances, ranks = self._judged(names, points)
            winner = np.lexsort(ranks[::-1])[0]
            best, reach = points[winner], reach * (0.55 if len(names) > 1 else 0.15)
        return _Attempt(dict(zip(names, best, strict=True)), float(chances[winner]), tuple(ranks[:, winner]))

    def _judged(self, names: tuple[str, ...], points: Floats) -> tuple[Floats, Floats]:
        draws = len(self._noise)
        repeated = self._noise.take(np.tile(np.arange(draws), len(points)))
        changes = [Set(name, np.repeat(values, draws)) for name, values in zip(names, points.T, strict=True)]
        outcome = simulate(self._model, repeated, changes)[self._target].reshape(len(points), draws)
        distance = np.abs(outcome - outcome.clip(*self.goal))
        chances = np.mean(distance == 0, axis=1)
        sizes = np.zeros(len(points)) + _sizes(self._model, self._noise, dict(zip(names, points.T, strict=True)))
        missing = np.maximum(self.confidence - chances, 0)
        return chances, np.array([missing, (missing > 0) * distance.mean(axis=1), sizes])
