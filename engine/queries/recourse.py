"""What would it take? The smallest change to a unit's changeable variables that brings its outcome to a goal."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from ..basics import DEFAULT_SEED, Floats, Progress, Value, no_progress
from ..errors import InputError, NotIdentified
from ..estimation.duration import refuse_duration
from ..model.abduction import abduct
from ..model.confounding import unidentified
from ..model.evidence import Evidence, bounds_of, own_spelling
from ..model.model import Model
from ..model.simulation import Noise, Set, simulate
from .counterfactual import assumptions, exactly_observed, is_certain, outside_data, responding

DEFAULT_CONFIDENCE = 0.8
_DRAWS, _CANDIDATES, _ROUNDS = 200, 40, 9
#: Every combination of this many of the most promising variables is tried, beside each one alone and all together.
_COMBINED = 4
_MOST_OPTIONS = 5


@dataclass(frozen=True)
class Option:
    #: Values in the data's own spelling, ready for `counterfactual`.
    do: dict[str, Value]
    #: The standard deviations moved, summed. Another category counts as two, like the flip of a fair coin.
    size: float
    #: The chance that the unit reaches the goal.
    chance: float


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
    if found[0].option.chance < confidence:
        found += [search.best((name,)) for name in levers]
        ranked = [name for attempt in sorted(found[1:], key=lambda attempt: attempt.rank) for name in attempt.names]
        groups = [group for size in range(2, _COMBINED + 1) for group in combinations(ranked[:_COMBINED], size)]
        groups += [tuple(ranked)] * (len(ranked) > _COMBINED)
        for done, group in enumerate(groups):
            progress(done / len(groups))
            if target not in unidentified(model, group):
                found.append(search.best(group))

    found.sort(key=lambda attempt: attempt.rank)
    reaching = [attempt.option for attempt in found if attempt.option.chance >= confidence]
    # A way is worth listing unless a part of it does about as well.
    options = [
        option
        for option in reaching
        if not any(set(part.do) < set(option.do) and part.size < 1.05 * option.size for part in reaching)
    ]
    best = options[0] if options else found[0].option
    world = simulate(model, noise, [Set(name, model.columns[name].encode(value)) for name, value in best.do.items()])
    return Recourse(
        target,
        goal,
        confidence,
        tuple(options[:_MOST_OPTIONS]),
        None if options else best,
        tuple(assumptions(model, responding(noise, world, best.do), exactly_observed(model, evidence))),
        (*cautions, *outside_data(model, noise, world, best.do)),
    )


@dataclass(frozen=True)
class _Attempt:
    names: tuple[str, ...]
    option: Option
    #: Smaller is better: the chance still missing, the distance to the goal while any is, then the size.
    rank: tuple[float, ...]


class _Search:
    """Random search in a box that shrinks around the best point so far. It needs no slopes, so levels work too."""

    def __init__(
        self, model: Model, noise: Noise, target: str, goal: Any, confidence: float, random: np.random.Generator
    ) -> None:
        self._model, self._target, self._confidence, self._random = model, target, confidence, random
        self._goal = bounds_of(model.columns[target], goal)
        if self._goal[0] == self._goal[1] and model.columns[target].kind == "continuous":
            raise InputError(f"“{target}” is a number, so the goal must be a range, such as “> {goal}”.")
        varying = not all(is_certain(column) for name in model.order for column in noise.terms[name].T)
        self._noise = noise if varying else noise.take(np.zeros(1, int))

    def best(self, names: tuple[str, ...]) -> _Attempt:
        columns = [self._model.columns[name] for name in names]
        low, high = np.array([self._model.ranges[name] for name in names]).reshape(-1, 2).T
        whole = np.array([bool(column.levels) or column.kind == "count" for column in columns], bool)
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
        do = {column.name: own_spelling(column, value) for column, value in zip(columns, best, strict=True)}
        return _Attempt(names, Option(do, float(ranks[2, winner]), float(chances[winner])), tuple(ranks[:, winner]))

    def _judged(self, names: tuple[str, ...], points: Floats) -> tuple[Floats, Floats]:
        draws = len(self._noise)
        repeated = self._noise.take(np.tile(np.arange(draws), len(points)))
        changes = [Set(name, np.repeat(values, draws)) for name, values in zip(names, points.T, strict=True)]
        outcome = simulate(self._model, repeated, changes)[self._target].reshape(len(points), draws)
        distance = np.abs(outcome - outcome.clip(*self._goal))
        chances = np.mean(distance == 0, axis=1)
        sizes = np.zeros(len(points))
        for name, values in zip(names, points.T, strict=True):
            column, moves = self._model.columns[name], values[:, None] - self._noise.actual[name]
            spread = np.nanstd(column.values) or 1.0
            sizes += np.mean(2 * (moves != 0) if column.kind in ("nominal", "binary") else abs(moves) / spread, axis=1)
        missing = np.maximum(self._confidence - chances, 0)
        return chances, np.array([missing, (missing > 0) * distance.mean(axis=1), sizes])
