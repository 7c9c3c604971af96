"""Cells such as <7.8 or 90+, which say only that a value lies beyond a limit."""

import re

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..basics import Floats
from ..phrasing import counted
from .column import levels_of
from .files.numbers import parse_numbers
from .files.patterns import matching

#: By row: -1 below the limit that the cell holds, +1 above it, and 0 measured.
Sides = NDArray[np.int8]

_BELOW, _ABOVE = r"(<=?|≤) ?", r"(>=?|≥) ?"
_WITH_LIMITS = re.compile(r"[-+<>=≤≥ 0-9.eE]*(?<!-)")
_FEW_LEVELS = 10
_GLANCE_ROWS = 200


def limits_in(cells: pd.Series, decimal: str = ".") -> tuple[Floats, Sides]:
    """NaN and 0 where a cell names no limit."""
    sides = matching(cells, rf"{_ABOVE}.+|.*\d\+").astype(np.int8) - matching(cells, f"{_BELOW}[^+]+")
    limits = np.full(len(cells), np.nan)
    if sides.any():
        limits[sides != 0] = parse_numbers(
            cells[sides != 0].str.replace(rf"^{_BELOW}|^{_ABOVE}|\+$", "", regex=True), decimal
        )
    return limits, np.where(np.isnan(limits), 0, sides).astype(np.int8)


def are_measurements(numbers: Floats) -> bool:
    """Beside 0, 1 and 2, a cell such as >2 is one more level."""
    distinct = pd.unique(numbers[~np.isnan(numbers)])
    return len(distinct) > _FEW_LEVELS or (len(distinct) > _FEW_LEVELS / 2 and bool((distinct % 0.5).any()))


def censored_numbers(series: pd.Series) -> tuple[Floats, Sides] | None:
    """For a column of text that holds measurements and limits and nothing else."""
    if series.dtype.kind != "O":
        return None
    stored = series.array
    glance = levels_of(stored) if isinstance(stored, pd.Categorical) else stored[:_GLANCE_ROWS].dropna()
    if not all(_WITH_LIMITS.fullmatch(str(cell)) for cell in glance):
        return None
    if len(glance) <= _FEW_LEVELS / 2 and isinstance(stored, pd.Categorical):
        return None
    codes, distinct = series.factorize()
    cells = pd.Series(distinct.astype("str")).str.strip()
    limits, sides = limits_in(cells)
    if not sides.any():
        return None
    numbers = parse_numbers(cells, ".")
    if not are_measurements(numbers) or (np.isnan(numbers) & (sides == 0) & (cells != "")).any():
        return None
    # A missing cell has the code -1.
    return np.append(np.where(sides, limits, numbers), np.nan)[codes], np.append(sides, np.int8(0))[codes]


def censoring_note(values: pd.Series, sides: Sides) -> str:
    parts = []
    for side, word in ((-1, "below"), (1, "above")):
        if len(limits := values[sides == side]):
            limit = f"{limits.iloc[0]:g}" if limits.nunique() == 1 else "a limit"
            parts.append(f"{counted(len(limits), 'value')} known only to be {word} {limit}")
    return f"“{values.name}” is censored: it has {' and '.join(parts)}. Each such cell holds its limit."
