"""The one simulator: units, given by their noise, under an intervention."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

import numpy as np

from ..basics import DEFAULT_SEED, Floats, Integers
from ..errors import InputError
from ..stats.blocks import blocks
from ..table.column import Column
from .mechanism import World
from .model import Model, from_amounts, to_amounts

_SWEPT_AT_ONCE = 100_000


@dataclass(frozen=True, eq=False)
class Noise:
    """Units of equal weight: each variable's noise, and the world that it gives with no intervention."""

    terms: dict[str, Floats]
    actual: World
    #: How many independent draws the units are worth.
    effective_draws: float

    def __len__(self) -> int:
        return len(next(iter(self.actual.values())))

    def take(self, rows: Integers) -> "Noise":
        return Noise(
            {name: term[rows] for name, term in self.terms.items()},
            {name: values[rows] for name, values in self.actual.items()},
            min(self.effective_draws, len(rows)),
        )


@dataclass(frozen=True, eq=False)
class Set:
    """One value for all units, or one each, such as their values in another world."""

    name: str
    value: float | Floats

    def apply(self, column: Column, natural: Floats) -> Floats:
        return np.broadcast_to(self.value, natural.shape).astype(float)


@dataclass(frozen=True, eq=False)
class SetSome:
    """A value for each unit, or NaN for one that keeps the value it would have had."""

    name: str
    values: Floats

    def apply(self, column: Column, natural: Floats) -> Floats:
        return np.where(np.isnan(self.values), natural, self.values)


@dataclass(frozen=True, eq=False)
class Shift:
    """Add to the value that each unit would have had, in the data's units."""

    name: str
    by: float | Floats

    def apply(self, column: Column, natural: Floats) -> Floats:
        return from_amounts(column, _amounts(column, natural) + self.by)


@dataclass(frozen=True, eq=False)
class Scale:
    name: str
    by: float | Floats

    def apply(self, column: Column, natural: Floats) -> Floats:
        return from_amounts(column, _amounts(column, natural) * self.by)


@dataclass(frozen=True, eq=False)
class Feed:
    """Override one edge: `effect` alone sees `cause` at this value."""

    cause: str
    effect: str
    value: float | Floats


Change = Set | SetSome | Shift | Scale | Feed


def _amounts(column: Column, values: Floats) -> Floats:
    if column.has_text_levels or column.kind == "nominal":
        raise InputError(f"“{column.name}” holds categories, so it can be set but not shifted or scaled.")
    return to_amounts(column, values)


def draw_terms(model: Model, count: int, seed: int) -> dict[str, Floats]:
    return {name: model.mechanisms[name].draw(model.random(name, seed), count) for name in model.order}


def draw_noise(model: Model, count: int, seed: int = DEFAULT_SEED) -> Noise:
    """Units from the whole population."""
    terms = draw_terms(model, count, seed)
    return Noise(terms, evaluate(model, terms), count)


def evaluate(model: Model, terms: dict[str, Floats]) -> World:
    """The world that this noise gives with no intervention."""
    world: World = {}
    for name in model.order:
        world[name] = defined(name, model.mechanisms[name].evaluate(world, terms[name]))
    return world


def simulate(model: Model, noise: Noise, intervention: Iterable[Change] = ()) -> World:
    """The same units under the intervention. A value whose inputs are all as they were stays exactly as it was."""
    changes = list(intervention)
    feeds = {(change.cause, change.effect): change.value for change in changes if isinstance(change, Feed)}
    direct = [change for change in changes if not isinstance(change, Feed)]
    model.graph.require(change.name for change in direct)
    if absent := sorted(set(feeds).difference(model.graph.edges)):
        raise InputError(f"The graph has no edge from “{absent[0][0]}” to “{absent[0][1]}”.")
    held = {change.name for change in direct if isinstance(change, Set)}

    world = dict(noise.actual)
    for name in model.order:
        if name not in held:
            parents = {
                parent: np.broadcast_to(feeds[parent, name], len(noise)) if (parent, name) in feeds else world[parent]
                for parent in model.parents[name]
            }
            world[name] = _response(model, noise, name, parents)
        for change in direct:
            if change.name == name:
                world[name] = change.apply(model.columns[name], world[name])
    return world


def sweep(model: Model, noise: Noise, world: World, settings: World, following: Collection[str]) -> World:
    """What `simulate` gives as some variables of a world are set to each of many values in turn.

    The result holds these and the `following` variables that they reach, with a row for each setting. A variable that
    is the same in all units is worked out once, and has a single column.
    """
    swept = {name: values[:, None] for name, values in settings.items()}
    points = len(next(iter(swept.values())))
    for name in model.order:
        if name in settings or name not in following or swept.keys().isdisjoint(model.parents[name]):
            continue
        parents = {parent: swept.get(parent, world[parent][None]) for parent in model.parents[name]}
        actual = {other: noise.actual[other] for other in (name, *parents, *model.mechanisms[name].inputs)}
        term = noise.terms[name]
        alike = all((one == one[:, :1]).all() for one in (term.T, np.array([*actual.values()]), *parents.values()))
        units, responses = 1 if alike else len(noise), []
        size = max(1, _SWEPT_AT_ONCE // (units * max(1, term.shape[1])))
        for block in blocks(points, size):
            count = min(size, points - block.start)
            repeated = Noise({name: term}, actual, units).take(np.tile(np.arange(units), count))
            inputs = {
                parent: np.broadcast_to(values[:, :units], (points, units))[block].ravel()
                for parent, values in parents.items()
            }
            responses.append(_response(model, repeated, name, inputs).reshape(count, units))
        swept[name] = np.vstack(responses)
    return swept


def _response(model: Model, noise: Noise, name: str, parents: World) -> Floats:
    moved = [values != noise.actual[parent] for parent, values in parents.items() if values is not noise.actual[parent]]
    if not np.any(moved):
        return noise.actual[name]
    # Inputs that are not parents stand in for a hidden cause, which no intervention moves.
    values = model.mechanisms[name].evaluate({**noise.actual, **parents}, noise.terms[name])
    return defined(name, np.where(np.any(moved, axis=0), values, noise.actual[name]))


def defined(name: str, values: Floats) -> Floats:
    if not np.isfinite(values).all():
        raise InputError(
            f"“{name}” has no value it can take for some of these inputs. Look for a division by zero, the log or "
            "root of a negative number, an overflow, a probability outside 0 to 1, or a value that is not one of "
            "its levels."
        )
    return values
