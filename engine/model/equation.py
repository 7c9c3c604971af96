"""A typed equation as a mechanism."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from ..basics import Floats
from ..table.column import Column
from .mechanism import InputValues, Limits, normal_noise, within
from .model import from_amounts, to_amounts
from .vocabulary import WORDS


@dataclass(frozen=True)
class Call:
    word: str
    arguments: tuple["Expression", ...]
    #: Which of the equation's noise terms a distribution reads.
    term: int | None = None


#: A string is the name of a variable. Text values have become their positions among the levels.
Expression = Call | str | float


@dataclass(frozen=True, eq=False)
class Equation:
    expression: Expression
    noise_terms: int
    #: The variable itself and those that it reads, for their levels.
    column: Column
    sources: Mapping[str, Column]

    @property
    def inputs(self) -> tuple[str, ...]:
        return tuple(self.sources)

    def draw(self, random: np.random.Generator, count: int) -> Floats:
        return normal_noise(random, count, self.noise_terms)

    def evaluate(self, inputs: InputValues, noise: Floats) -> Floats:
        """NaN where the result is undefined, or is not a value that the variable can take."""
        amounts = {name: to_amounts(column, inputs[name]) for name, column in self.sources.items()}
        with np.errstate(all="ignore"):
            values = np.broadcast_to(_value(self.expression, amounts, noise), len(noise)).astype(float)
            if not self.column.levels:
                return values
            places = from_amounts(self.column, values)
            nearest = np.clip(np.round(places), 0, len(self.column.levels) - 1)
            return np.where(np.abs(places - nearest) < 1e-9, nearest, np.nan)

    def recover(self, inputs: InputValues, bounds: Limits, noise: Floats) -> tuple[Floats, Floats]:
        """By rejection. An exact value of a continuous variable is solved for instead; see `inversion`."""
        return noise, within(self.evaluate(inputs, noise), bounds)

    def redrawn(self, random: np.random.Generator) -> "Equation":
        return self

    @property
    def distributions(self) -> list[Call]:
        """One for each noise term, in order, so each comes after those in its arguments."""
        found = {call.term: call for call in _calls(self.expression)}
        return [found[term] for term in range(self.noise_terms)]

    def arguments(self, call: Call, inputs: InputValues, noise: Floats) -> Floats:
        """Those of one of its calls, with a row for each unit."""
        amounts = {name: to_amounts(column, inputs[name]) for name, column in self.sources.items()}
        with np.errstate(all="ignore"):
            return np.column_stack(
                [np.broadcast_to(_value(part, amounts, noise), len(noise)) for part in call.arguments]
            )

    @property
    def smooth_sources(self) -> set[str | int]:
        """The variables and the noise terms that can move the value continuously."""
        return set() if self.column.levels else _smooth_sources(self.expression)


def _calls(expression: Expression) -> Iterator[Call]:
    if isinstance(expression, Call):
        yield expression
        for part in expression.arguments:
            yield from _calls(part)


def _value(expression: Expression, amounts: InputValues, noise: Floats) -> Floats:
    if isinstance(expression, str):
        return amounts[expression]
    if not isinstance(expression, Call):
        return np.asarray(expression)
    own = [] if expression.term is None else [noise[:, expression.term]]
    return WORDS[expression.word].function(*own, *(_value(part, amounts, noise) for part in expression.arguments))


def _smooth_sources(expression: Expression) -> set[str | int]:
    if not isinstance(expression, Call):
        return {expression} if isinstance(expression, str) else set()
    if branches := outcomes(expression):
        return set().union(*map(_smooth_sources, branches))
    if WORDS[expression.word].stepped:
        return set()
    own: set[str | int] = set() if expression.term is None else {expression.term}
    return own.union(*map(_smooth_sources, expression.arguments))


def outcomes(call: Call) -> tuple[Expression, ...]:
    """The expressions among which a conditional or a table picks; none for any other call."""
    if call.word == "choice":
        return call.arguments[: len(call.arguments) // 2]
    return call.arguments[1:] if call.word == "if" else ()
