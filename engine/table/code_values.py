"""Numbers such as -200 or 999 that probably stand for "missing"."""

import re

import numpy as np

from ..basics import Floats
from ..errors import InputError
from .column import level_name

_NINES = re.compile(r"-?(9{2,}|9+[78]|8{3,}|7{3,})|-9|-9{2,}\.9+")
_ROUND_NEGATIVE = re.compile(r"-([1-9]0*|77|88|128|3276[78])")
_FEWEST_OTHERS = 8
_TOP_OF_A_SCALE = 10
_NEARLY_AS_LARGE = 0.9


class UnsettledCode(InputError):
    """A column that a question needs holds a number that it cannot hold."""

    def __init__(self, column: str, codes: tuple[float, ...]) -> None:
        super().__init__(column, codes)
        self.column, self.codes = column, codes

    @property
    def on_a_page(self) -> str:
        numbers = " and ".join(map(level_name, self.codes))
        return f"There is no answer until you say what {numbers} in “{self.column}” means."

    def __str__(self) -> str:
        given = f"{{{self.column!r}: ({', '.join(map(level_name, self.codes))},)}}"
        return (
            f"“{self.column}” holds {' and '.join(map(level_name, self.codes))}, which does not fit its other values "
            f"and is most likely a code for a missing value. If it is, pass the table through engine.prepare with "
            f"Preparation(missing_codes={given}). If it is a real value, use Preparation(real_values={given})."
        )


def impossible_codes(values: Floats) -> list[float]:
    """A repeated code far below a column without negative values, or far above a short scale."""
    impossible = []
    if codes := codes_in(values):
        rest = values[~np.isin(values, codes) & ~np.isnan(values)]
        is_scale = rest.max() <= _TOP_OF_A_SCALE and rest.min() >= 0 and not (rest % 1).any()
        for code in codes:
            if np.count_nonzero(values == code) > 1 and (code < 0 <= rest.min() or (is_scale and code > 90)):
                impossible.append(code)
    return impossible


def codes_in(values: Floats) -> list[float]:
    """A conventional number at either end of the range, far from the rest. Surveys use several, such as 98 and 99."""
    codes: list[float] = []
    for sign in (-1, 1):
        rest, candidates = values, list[float]()
        while len(candidates) < 3 and len(rest) > _FEWEST_OTHERS:
            edge = float((np.fmax if sign > 0 else np.fmin).reduce(rest))
            if not (_NINES.fullmatch(level_name(edge)) or _ROUND_NEGATIVE.fullmatch(level_name(edge))):
                break
            candidates.append(edge)
            rest = rest[(rest != edge) & ~np.isnan(rest)]
            if len(rest) >= _FEWEST_OTHERS and _stands_apart(edge, rest, repeats=int((values == edge).sum())):
                codes += candidates
                break
    return codes


def _stands_apart(code: float, rest: Floats, repeats: int) -> bool:
    low, high = rest.min(), rest.max()
    gap = low - code if code < low else code - high
    # The year 99 follows 92 and 95.
    if code > high > _NEARLY_AS_LARGE * code > 0:
        return False
    # Doses of -10, 0, 10 and 20 are evenly spaced.
    if low == high or (gap < high - low + 1 and gap <= np.diff(np.unique(rest[:1000]), append=np.inf).min()):
        return False
    # A repeated negative among otherwise positive values needs no wide gap, but -1, 0, 1, 2 is just a scale.
    if (
        code < 0 <= low
        and repeats >= 3
        and (code <= -9 or (repeats > 3 * (rest <= low - code).sum() / 2 and high > 10))
    ):
        return True
    return bool(gap > (high - low) * (0.5 if repeats > 1 else 3) and abs(code) >= 9)
