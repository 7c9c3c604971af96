"""The two worlds that an effect compares, in the data's own values."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from ..basics import Value
from ..errors import InputError
from ..phrasing import cell, listing, number, percent
from ..table.column import Column, spelled
from .events import is_amount
from .response import Response
from .sample import Group, Setting

Among = Literal["all", "treated", "untreated", "overlap"]
#: How far past the data a value may lie, as a share of their range, before it is refused and not just flagged.
_MOST_BEYOND = 0.25
#: A level is rare with fewer rows than a sixth of the table, held within these limits.
_LEAST_LEVEL_ROWS = 5, 15


@dataclass(frozen=True, eq=False)
class Worlds:
    first: Setting
    second: Setting
    group: Group
    cautions: tuple[str, ...] = ()


@dataclass(frozen=True)
class Contrast:
    """Set the treatments to `treated`, against `control`: one value for each treatment."""

    treated: tuple[Value, ...]
    control: tuple[Value, ...]
    among: Among = "all"

    def reads_amounts(self, treatments: Sequence[Column]) -> bool:
        """Numeric levels are compared arm by arm, unless a value lies between them or is rare."""
        least = np.clip(len(treatments[0].values) / 6, *_LEAST_LEVEL_ROWS)
        return any(
            is_amount(column) and np.count_nonzero(column.amounts(column.values) == value) < least
            for values in (self.treated, self.control)
            for column, value in zip(treatments, values, strict=True)
            if column.levels
        )

    def worlds(self, response: Response) -> Worlds:
        if self.among not in get_args(Among):
            raise InputError(f"“among” is one of {', '.join(get_args(Among))}, not {self.among!r}.")
        columns = response.sample.treatments
        first, second = (
            {column.name: column.encode(value) for column, value in zip(columns, values, strict=True)}
            for values in (self.treated, self.control)
        )
        if first == second:
            both = listing(map(cell, self.treated))
            raise InputError(
                f"The two values of {response.treatment_names} are the same: both {both}. Make them differ."
            )
        checked = (first, second) if response.reads_rows else ()
        cautions = [note for setting in checked for item in columns for note in _outside(item, setting[item.name])]
        for setting in checked if response.sample.has_arms else ():
            response.sample.arm(setting)
        group = Group(received={"treated": first, "untreated": second}.get(self.among))
        if self.among == "overlap":
            group = Group(response.common(first) & response.common(second))
        return Worlds(first, second, group, tuple(cautions))


@dataclass(frozen=True)
class Shifting:
    """Multiply each row's own value of the treatment by `times` and add `by`, against leaving it alone."""

    by: float = 0.0
    times: float = 1.0

    def reads_amounts(self, treatments: Sequence[Column]) -> bool:
        return any(column.levels for column in treatments)

    def worlds(self, response: Response) -> Worlds:
        (column,) = response.sample.treatments
        if column.levels:
            raise InputError(f"“{column.name}” is not numeric, so it cannot be shifted. Compare two of its values.")
        shifted = column.values * column.encode(self.times) + column.encode(self.by)
        if not response.reads_rows:
            return Worlds({column.name: shifted}, {}, Group())
        beyond = float(np.mean((shifted < column.values.min()) | (shifted > column.values.max())))
        sentence = f"This change takes {percent(beyond)} of the rows outside {_span(column)}"
        if beyond > 0.75:
            raise InputError(f"{sentence}. The data cannot tell what happens there; try a smaller change.")
        cautions = (f"{sentence}, where the model can only extend its trend.",) if beyond > 0.02 else ()
        return Worlds({column.name: shifted}, {}, Group(), cautions)


Manipulation = Contrast | Shifting


def named_contrast(
    treatment: object, treated: object, control: object, among: Among = "all"
) -> tuple[tuple[str, ...], Contrast]:
    """From arguments that are each one value or a list. One value serves for every treatment."""

    def listed(values: object, repeats: int) -> tuple:
        return tuple(values) if isinstance(values, list | tuple) else (values,) * repeats

    names = tuple(map(str, listed(treatment, 1)))
    contrast = Contrast(listed(treated, len(names)), listed(control, len(names)), among)
    if not len(contrast.treated) == len(contrast.control) == len(set(names)):
        raise InputError(f"Give one treated and one control value for each of {listing(names)}, and name each once.")
    return names, contrast


def _span(column: Column) -> str:
    low, high = (spelled(end, column.origin) for end in (column.values.min(), column.values.max()))
    return f"the data's range of “{column.name}” ({low} to {high})"


def _outside(column: Column, value: float) -> list[str]:
    if column.levels:
        if value not in column.values:
            raise InputError(f"No usable row has “{column.name}” = {cell(column.levels[int(value)])}.")
        return []
    beyond = max(column.values.min() - value, value - column.values.max()) / np.ptp(column.values)
    sentence = f"{number(value) if column.origin is None else spelled(value, column.origin)} is outside {_span(column)}"
    if beyond > _MOST_BEYOND:
        raise InputError(f"{sentence}. The data cannot tell what happens there; choose a value within it.")
    return [f"{sentence}, so the model only extends its trend."] if beyond > 0 else []


def default_contrast(column: Column) -> tuple[Value, Value]:
    """Treated and control: the two commonest categories, or rounded upper and lower quartiles."""
    values = column.values[np.isfinite(column.values)]
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) < 2:
        raise InputError(f"“{column.name}” does not vary, so there is nothing to compare.")
    low, high = np.quantile(values, [0.25, 0.75], method="nearest")
    if column.kind == "nominal" or (column.levels and low == high):
        low, high = np.sort(distinct[np.argsort(-counts, kind="stable")[:2]])
    elif low == high:
        low, high = np.quantile(distinct, 0.25, method="lower"), np.quantile(distinct, 0.75, method="higher")
    if column.levels:
        return column.levels[int(high)], column.levels[int(low)]
    digits = 1 - int(np.floor(np.log10(high - low)))
    return round(float(high), digits), round(float(low), digits)
