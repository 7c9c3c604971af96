"""The range and the step of each variable's slider."""

import math
from dataclasses import dataclass

import numpy as np

from ..basics import Floats, Value
from ..table.column import all_whole
from .model import Model

_STEPS, _MARGIN, _CURVE_POINTS = 150, 0.15, 31


@dataclass(frozen=True)
class Dial:
    low: float
    high: float
    step: float
    #: The variable holds only whole numbers.
    whole: bool = False

    @property
    def stops(self) -> Floats:
        places = range(round((self.high - self.low) / self.step) + 1)
        return np.array([on_step(self.low + place * self.step, self.step) for place in places])


def round_size(size: float) -> float:
    """The nearest of 1, 2 or 5 times a power of ten."""
    power = 10.0 ** math.floor(math.log10(size))
    return min((factor * power for factor in (1, 2, 5, 10)), key=lambda near: abs(math.log(near / size)))


def on_step(value: float, step: float) -> float:
    return float(f"{round(value / step) * step:.12g}")


def dial(model: Model, name: str, actual: float) -> Dial:
    """The data's range and the unit's own value, and a little beyond, but not below zero if the data never is."""
    column = model.columns[name]
    if column.levels:
        return Dial(0, len(column.levels) - 1, 1, whole=True)
    low, high = min(model.ranges[name][0], actual), max(model.ranges[name][1], actual)
    width = (high - low) or 4 * max(1.0, abs(low))
    step = round_size(width / _STEPS)
    whole = column.kind == "count" or (high > low and all_whole(column.values))
    step = max(step, 1.0) if whole else step
    start, end = max(low - _MARGIN * width, 0 if low >= 0 else -math.inf), high + _MARGIN * width + step
    return Dial(on_step(start, step), on_step(end, step), step, whole)


def curve_values(model: Model, name: str, actual: float) -> tuple[Value, ...]:
    """Where to work out a response curve: every level, or points across the slider and the unit's own."""
    column = model.columns[name]
    if column.levels:
        return column.levels
    span = dial(model, name, actual)
    points = np.append(np.linspace(span.low, span.high, _CURVE_POINTS), actual)
    return tuple(np.unique(points.round() if column.kind == "count" else points).tolist())
