"""All that an equation can call. Each distribution is a function of standard normal noise and its parameters."""

from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

import numpy as np
from scipy import special

from ..basics import Floats, Integers, Mask
from .discrete import count_quantile


class Word(NamedTuple):
    function: Callable[..., Floats]
    #: How it is written, for error messages.
    usage: str
    #: The numbers of arguments that it takes.
    takes: tuple[int, ...] | range
    #: Its values come in steps, so no noise can be solved for through it.
    stepped: bool = False
    #: It gives 0 or 1.
    yes_no: bool = False
    #: It takes a noise term of its own, before its arguments.
    random: bool = False
    #: For a distribution of finitely many values: from its arguments, the quantiles at which its value steps.
    steps: Callable[..., Floats] | None = None


#: By a number's binary exponent, from -1,073 up, the power of ten that brings about twelve digits before the point.
_SHIFTS = 10.0 ** np.clip(12 - np.ceil(np.arange(-1_073, 1_025) * np.log10(2)), 0, 22)
#: More than any enumeration takes.
_MOST_STEPS = 100_000
_ROUNDING_ERROR = 4 * np.finfo(float).eps


def _as_decimal(result: Floats, size: Floats) -> Floats:
    """A result that misses a short decimal by the rounding error of numbers of this size is that decimal.

    So 0.1 + 0.2 is 0.3 for every comparison, `floor` and piece of evidence that reads it.
    """
    shift = _SHIFTS[np.frexp(size)[1] + 1_073]
    short = np.rint(result * shift) / shift
    return np.where(np.abs(short - result) <= _ROUNDING_ERROR * size, short, result)


def _of_sum(function: Callable[..., Floats]) -> Callable[..., Floats]:
    return lambda left, right: _as_decimal(function(left, right), np.abs(left) + np.abs(right))


def _of_product(function: Callable[..., Floats]) -> Callable[..., Floats]:
    return lambda left, right: _as_decimal(result := function(left, right), np.abs(result))


def _remainder(left: Floats, right: Floats) -> Floats:
    quotient = _of_product(np.divide)(left, right)
    return _as_decimal(np.where(quotient % 1 == 0, 0.0, np.mod(left, right)), np.abs(left))


def _where_valid(valid: Mask, values: Floats | Mask) -> Floats:
    return np.where(valid, values, np.nan)


def _test(function: Callable[..., Mask], usage: str, takes: int = 2) -> Word:
    def undefined_stays_so(*values: Floats) -> Floats:
        return _where_valid(~np.isnan(sum(values)), function(*values))

    return Word(undefined_stays_so, usage, (takes,), stepped=True, yes_no=True)


def _equal(left: Floats, right: Floats) -> Mask:
    return np.isclose(left, right, rtol=1e-12, atol=1e-12)


def _conditional(condition: Floats, yes: Floats, no: Floats) -> Floats:
    return _where_valid(~np.isnan(condition), np.where(condition != 0, yes, no))


def _scaled(standard: Callable[[Floats], Floats]) -> Callable[..., Floats]:
    return lambda noise, centre=0.0, scale=1.0: _where_valid(scale >= 0, centre + scale * standard(noise))


def _uniform(noise: Floats, low: Floats | float = 0.0, high: Floats | float = 1.0) -> Floats:
    return np.where(low <= high, low + (high - low) * special.ndtr(noise), np.nan)


def _bernoulli(noise: Floats, chance: Floats) -> Floats:
    return _where_valid((chance >= 0) & (chance <= 1), noise > -special.ndtri(chance))


def _poisson(noise: Floats, mean: Floats) -> Floats:
    valid = (mean >= 0) & (mean < 1e12)
    rate = np.broadcast_to(np.where(valid, mean, 0), noise.shape)
    counts = count_quantile(
        lambda count, rows: special.gammainc(count + 1, rate[rows]), noise, rate + noise * rate**0.5
    )
    return _where_valid(valid, counts)


def _binomial(noise: Floats, trials: Floats, chance: Floats) -> Floats:
    valid = (trials >= 0) & (trials < 1e12) & (trials % 1 == 0) & (chance >= 0) & (chance <= 1)
    n, p = (np.broadcast_to(np.where(valid, value, 0), noise.shape) for value in (trials, chance))

    def above(count: Floats, rows: Integers) -> Floats:
        return np.where(count < n[rows], special.betainc(count + 1, np.maximum(n[rows] - count, 1), p[rows]), 0)

    return _where_valid(valid, count_quantile(above, noise, n * p + noise * np.sqrt(n * p * (1 - p))))


def _choice(noise: Floats, *table: Floats) -> Floats:
    """The table is the values, then as many probabilities."""
    values, chances = np.split(np.array(np.broadcast_arrays(noise, *table)[1:]), 2)
    totals = np.cumsum(chances, axis=0)
    picked = np.sum(special.ndtr(noise) * totals[-1] > totals[:-1], axis=0)
    valid = (chances >= 0).all(axis=0) & (np.abs(totals[-1] - 1) < 0.011)
    return _where_valid(valid, values[picked, np.arange(len(noise))])


def _binomial_steps(trials: Floats, chance: Floats) -> Floats:
    return special.bdtr(np.arange(min(int(trials), _MOST_STEPS)), int(trials), chance)


def _choice_steps(*table: Floats) -> Floats:
    return np.cumsum(chances := table[len(table) // 2 :]) / np.sum(chances)


def _noise(function: Callable[..., Floats], usage: str, *takes: int, stepped: bool = False) -> Word:
    return Word(function, usage, takes, stepped, random=True)


_normal = _scaled(lambda noise: noise)
_ONE_ARGUMENT = {
    "negative": np.negative,
    "abs": np.abs,
    "exp": np.exp,
    "log": np.log,
    "log2": np.log2,
    "log10": np.log10,
    "sqrt": np.sqrt,
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "tanh": np.tanh,
    "sigmoid": special.expit,
    "logit": special.logit,
}
_ARITHMETIC = {
    "+": _of_sum(np.add),
    "-": _of_sum(np.subtract),
    "*": _of_product(np.multiply),
    "/": _of_product(np.divide),
    "%": _remainder,
    "^": _of_product(np.power),
}
_STEPS: dict[str, Callable[..., Floats]] = {"floor": np.floor, "ceil": np.ceil, "round": np.round, "sign": np.sign}
_TESTS: dict[str, Callable[..., Mask]] = {
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "==": _equal,
    "!=": lambda left, right: ~_equal(left, right),
    "and": np.logical_and,
    "or": np.logical_or,
}

WORDS: dict[str, Word] = {
    **{sign: Word(function, f"a {sign} b", (2,)) for sign, function in _ARITHMETIC.items()},
    **{name: Word(function, f"{name}(x)", (1,)) for name, function in _ONE_ARGUMENT.items()},
    **{name: Word(function, f"{name}(x)", (1,), stepped=True) for name, function in _STEPS.items()},
    **{sign: _test(function, f"a {sign} b") for sign, function in _TESTS.items()},
    "not": _test(np.logical_not, "not a", 1),
    "xor": _test(np.logical_xor, "xor(a, b)"),
    "if": Word(_conditional, "if(condition, a, b)", (3,)),
    "min": Word(lambda *values: reduce(np.minimum, values), "min(a, b, …)", range(2, 100)),
    "max": Word(lambda *values: reduce(np.maximum, values), "max(a, b, …)", range(2, 100)),
    "clip": Word(np.clip, "clip(x, low, high)", (3,)),
    "normal": _noise(_normal, "normal(mean, sd)", 0, 2),
    "lognormal": _noise(lambda *given: np.exp(_normal(*given)), "lognormal(mean of log, sd of log)", 0, 2),
    "uniform": _noise(_uniform, "uniform(low, high)", 0, 2),
    "logistic": _noise(_scaled(lambda z: special.log_ndtr(z) - special.log_ndtr(-z)), "logistic(centre, scale)", 0, 2),
    "laplace": _noise(
        _scaled(lambda z: -np.sign(z) * (np.log(2) + special.log_ndtr(-np.abs(z)))), "laplace(centre, scale)", 0, 2
    ),
    "exponential": _noise(
        lambda z, mean: _where_valid(mean >= 0, -mean * special.log_ndtr(-z)), "exponential(mean)", 1
    ),
    "student_t": _noise(
        lambda z, freedom: -np.sign(z) * special.stdtrit(freedom, special.ndtr(-np.abs(z))), "student_t(degrees)", 1
    ),
    "gamma": _noise(
        lambda z, shape, scale: _where_valid(scale >= 0, scale * special.gammainccinv(shape, special.ndtr(-z))),
        "gamma(shape, scale)",
        2,
    ),
    "beta": _noise(lambda z, a, b: special.betaincinv(a, b, special.ndtr(z)), "beta(a, b)", 2),
    "bernoulli": Word(
        _bernoulli,
        "bernoulli(probability)",
        (1,),
        stepped=True,
        yes_no=True,
        random=True,
        steps=lambda chance: 1 - chance,
    ),
    "poisson": _noise(_poisson, "poisson(mean)", 1, stepped=True),
    "binomial": Word(
        _binomial, "binomial(trials, probability)", (2,), stepped=True, random=True, steps=_binomial_steps
    ),
    "choice": Word(
        _choice, "choice({value: probability, …})", range(2, 1_000, 2), stepped=True, random=True, steps=_choice_steps
    ),
}
