"""More than one number: the outcome's whole distribution, and its mean along the treatment."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from ...basics import Floats, Progress, Value, no_progress
from ...errors import InputError
from ...estimation.contrast import Contrast, Manipulation
from ...estimation.duration import refuse_duration
from ...estimation.estimate import Estimate
from ...estimation.response import Response
from ...estimation.sample import Group

_BINS = 24
_DOSES = 17


@dataclass(frozen=True, eq=False)
class Distributions:
    """The chance of each value, or of each bin, in the two worlds. The outer bins include the tails."""

    centres: Floats
    first: Floats
    second: Floats
    binned: bool


@dataclass(frozen=True)
class Dose:
    value: Value
    mean: Estimate


@dataclass(frozen=True)
class Swing:
    contrast: Contrast
    effect: Estimate


def distributions(response: Response, change: Manipulation) -> Distributions | None:
    worlds, sample = change.worlds(response), response.sample
    refuse_duration(sample.measure.duration, "The outcome's distribution")
    settings = worlds.first, worlds.second
    outcomes = sample.outcome.values[sample.observed]
    means = [response.mean(setting, worlds.group).value for setting in settings]
    if sample.is_chance:
        first, second = (np.clip([1 - mean, mean], 0, 1) for mean in means)
        return Distributions(np.array([0.0, 1.0]), first, second, False)
    centres = np.unique(outcomes)
    if binned := len(centres) > _BINS or response.is_simulated:
        # Cover the outcome's usual range, moved to each world's mean, but no impossible values.
        low, high = np.quantile(outcomes, [0.005, 0.995]) - outcomes.mean() + [min(means), max(means)]
        if not response.is_simulated:
            low, high = np.clip([low, high], outcomes.min(), outcomes.max())
        width = (high - low) / _BINS or 1.0
        if (outcomes % 1 == 0).all():
            width, low = np.ceil(width), np.floor(low)
            low += (width - 1) / 2
        centres = np.arange(low, high + width, width)
    below = [response.cumulative(setting, worlds.group, (centres[1:] + centres[:-1]) / 2) for setting in settings]
    if below[0] is None or below[1] is None:
        return None
    return Distributions(
        centres, np.diff(below[0], prepend=0, append=1), np.diff(below[1], prepend=0, append=1), binned
    )


def trace_doses(response: Response, progress: Progress = no_progress) -> list[Dose]:
    (column,) = response.sample.treatments
    points = np.unique(column.values)
    if not column.levels and len(points) > _DOSES:
        ends = np.quantile(column.values, [0.025, 0.975])
        low, high = ends if ends[0] < ends[1] else points[[0, -1]]
        digits = 1 - int(np.floor(np.log10((high - low) / 2)))
        points = np.unique(np.linspace(low, high, _DOSES).round(digits))
    doses: list[Dose] = []
    for point in points.tolist():
        progress(len(doses) / len(points))
        setting = {column.name: point}
        # A level with next to no rows is refused, and left off the curve.
        with suppress(InputError):
            mean = response.estimate(response.mean(setting, Group()), Group(), setting)
            doses.append(Dose(column.levels[int(point)] if column.levels else point, mean))
    if len(doses) < 2:
        raise InputError(f"Too few values of “{column.name}” have enough rows for a curve.")
    return doses


def widest_swing(response: Response, doses: Sequence[Dose]) -> Swing:
    """The effect between the two points of a curve that lie furthest apart on any graph."""

    def curves(dose: Dose) -> list[float]:
        mean = dose.mean
        others = mean.doubt.rivals if mean.doubt else ()
        return [mean.value, (mean.contradiction or mean).value, *(one.value for one in others)]

    heights = np.array([curves(dose) for dose in doses])
    steepest = heights[:, np.ptp(heights, axis=0).argmax()]
    first, last = sorted((int(steepest.argmin()), int(steepest.argmax()))) if np.ptp(steepest) else (0, -1)
    contrast, (column,) = Contrast((doses[last].value,), (doses[first].value,)), response.sample.treatments
    settings = [{column.name: column.encode(doses[place].value)} for place in (last, first)]
    return Swing(contrast, response.compare(settings[0], settings[1], Group()).estimate)
