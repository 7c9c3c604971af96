"""An interventional distribution written in observed probabilities: as data, as text and as numbers."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..basics import Floats
from ..errors import InputError

_MOST_CHARACTERS = 2_000


@dataclass(frozen=True, eq=False)
class Probability:
    of: frozenset[str]
    given: frozenset[str] = frozenset()

    @cached_property
    def free(self) -> frozenset[str]:
        return self.of | self.given


@dataclass(frozen=True, eq=False)
class Product:
    factors: tuple["FormulaTerm", ...]

    @cached_property
    def free(self) -> frozenset[str]:
        return frozenset().union(*(factor.free for factor in self.factors))


@dataclass(frozen=True, eq=False)
class Sum:
    over: frozenset[str]
    body: "FormulaTerm"

    @cached_property
    def free(self) -> frozenset[str]:
        return self.body.free - self.over


@dataclass(frozen=True, eq=False)
class Ratio:
    above: "FormulaTerm"
    below: "FormulaTerm"

    @cached_property
    def free(self) -> frozenset[str]:
        return self.above.free | self.below.free


FormulaTerm = Probability | Product | Sum | Ratio


def _factors(term: FormulaTerm) -> tuple[FormulaTerm, ...]:
    return term.factors if isinstance(term, Product) else (term,)


def product(terms: Iterable[FormulaTerm]) -> FormulaTerm:
    factors = tuple(factor for term in terms for factor in _factors(term))
    return factors[0] if len(factors) == 1 else Product(factors)


def ratio(above: FormulaTerm, below: FormulaTerm) -> FormulaTerm:
    """Shared factors cancel."""
    top, bottom = _factors(above), _factors(below)
    kept = product(factor for factor in top if factor not in bottom)
    divisors = [factor for factor in bottom if factor not in top]
    return Ratio(kept, product(divisors)) if divisors else kept


def summed(over: Set[str], term: FormulaTerm) -> FormulaTerm:
    """Probabilities that sum to one drop out, and factors that do not vary move in front of the sum."""
    over, factors = set(over), list(_factors(term))
    if isinstance(term, Sum):
        return summed(over | term.over, term.body)
    uses = Counter(name for factor in factors for name in factor.free)
    for factor in reversed(factors.copy()):
        if isinstance(factor, Probability) and factor.of <= over and all(uses[name] == 1 for name in factor.of):
            factors.remove(factor)
            uses.subtract(factor.free)
            over -= factor.of
    constant = [factor for factor in factors if over.isdisjoint(factor.free)]
    varying = [factor for factor in factors if not over.isdisjoint(factor.free)]
    return product([*constant, Sum(frozenset(over), product(varying))] if over else constant)


def _parts(term: FormulaTerm) -> tuple[FormulaTerm, ...]:
    if isinstance(term, Ratio):
        return term.above, term.below
    return (term.body,) if isinstance(term, Sum) else term.factors if isinstance(term, Product) else ()


def _words(term: FormulaTerm, primes: Mapping[str, int]) -> Iterator[str]:
    """A summed variable whose name is already in use gets a prime."""

    def names(variables: Set[str]) -> str:
        return ", ".join(name + "′" * primes[name] for name in sorted(variables))

    if isinstance(term, Probability):
        yield f"P({names(term.of)} | {names(term.given)})" if term.given else f"P({names(term.of)})"
    elif isinstance(term, Sum):
        primes = {**primes, **{name: primes.get(name, -1) + 1 for name in term.over}}
        yield f"Σ_{{{names(term.over)}}} "
        yield from _words(term.body, primes)
    else:
        parts = _parts(term) if isinstance(term, Ratio) else _parts(term)[::-1]
        for place, part in enumerate(parts):
            yield "" if place == 0 else " / " if isinstance(term, Ratio) else " "
            bare = isinstance(part, Probability)
            yield "" if bare else "["
            yield from _words(part, primes)
            yield "" if bare else "]"


@dataclass(frozen=True, eq=False)
class Formula:
    """P(outcomes | do(treatments)) equals `term`, at every value of any other variable that is free in it."""

    term: FormulaTerm
    treatments: tuple[str, ...]
    outcomes: tuple[str, ...]

    @cached_property
    def _terms(self) -> list[FormulaTerm]:
        """Each term once, parts before wholes. Terms share parts, so the tree can be far larger."""
        ordered: dict[FormulaTerm, None] = {}

        def visit(term: FormulaTerm) -> None:
            if term not in ordered:
                for part in _parts(term):
                    visit(part)
                ordered[term] = None

        visit(self.term)
        return list(ordered)

    @cached_property
    def variables(self) -> tuple[str, ...]:
        return tuple(sorted({*self.treatments, *self.outcomes}.union(*(term.free for term in self._terms))))

    @property
    def _arbitrary(self) -> list[str]:
        return sorted(self.term.free - {*self.treatments, *self.outcomes})

    @cached_property
    def text(self) -> str:
        text = f"P({', '.join(self.outcomes)} | do({', '.join(self.treatments)})) = "
        for word in _words(self.term, dict.fromkeys([*self.treatments, *self.term.free], 0)):
            text += word
            if len(text) > _MOST_CHARACTERS:
                return f"{text} … (the rest is too long to show)"
        return f"{text}, for any value of {', '.join(self._arbitrary)}" if self._arbitrary else text

    def evaluate(self, joint: Floats) -> Floats:
        """From counts or probabilities with one axis for each of `variables`, to axes (*treatments, *outcomes).

        A result is NaN where it rests on a combination of values that the table never holds.
        """
        joint = np.asarray(joint, dtype=float)
        if joint.ndim != len(self.variables) or not joint.sum() > 0:
            raise InputError(f"The table needs counts, with one axis for each of {', '.join(self.variables)}.")
        joint = joint / joint.sum()

        def axes(names: Iterable[str]) -> tuple[int, ...]:
            return tuple(map(self.variables.index, names))

        def marginal(names: Set[str]) -> Floats:
            return joint.sum(axis=axes(set(self.variables) - names), keepdims=True)

        values: dict[FormulaTerm, Floats] = {}
        with np.errstate(invalid="ignore", divide="ignore"):
            for term in self._terms:
                parts = [values[part] for part in _parts(term)]
                if isinstance(term, Probability):
                    values[term] = marginal(term.free) / marginal(term.given)
                elif isinstance(term, Sum):
                    values[term] = parts[0].sum(axis=axes(term.over), keepdims=True)
                elif isinstance(term, Ratio):
                    values[term] = parts[0] / parts[1]
                else:
                    # An undefined probability does no harm where another factor gives it no weight.
                    values[term] = np.where(math.prod(part != 0 for part in parts), math.prod(parts), 0.0)
            result, arbitrary = values[self.term], axes(self._arbitrary)
            defined = np.isfinite(result).all(axis=axes(self.outcomes), keepdims=True)
            weights = defined * marginal({*self._arbitrary, *self.treatments}) if arbitrary else defined * 1.0
            total = (np.where(defined, result, 0) * weights).sum(axis=arbitrary, keepdims=True)
            result = total / weights.sum(axis=arbitrary, keepdims=True)
        kept = axes([*self.treatments, *self.outcomes])
        shape = [joint.shape[axis] for axis in kept]
        result = np.moveaxis(result, kept, range(len(kept)))
        return np.broadcast_to(result.reshape(result.shape[: len(kept)]), shape).copy()
