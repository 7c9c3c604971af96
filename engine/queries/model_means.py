"""Means of simulated outcomes, with their uncertainty."""

from collections.abc import Callable, Sequence

import numpy as np

from ..basics import Floats, Progress
from ..estimation.multipliers import Draws, Multipliers
from ..model.model import Model
from ..model.simulation import Noise, draw_noise

UNITS = 40_000
_REFITS = 120
_UNITS_PER_REFIT = 2_000

#: Each unit's outcome in each of several worlds.
Outcomes = Callable[[Model, Noise], Sequence[Floats]]


def model_means(model: Model, outcomes: Outcomes, seed: int, progress: Progress) -> list[Draws]:
    """A typed model has only the error of simulation. A fitted one is redrawn as if fitted on other rows."""
    worlds = outcomes(model, draw_noise(model, UNITS, seed))
    if not model.rows_used:
        multipliers = Multipliers(UNITS, seed)
        return [multipliers.mean(values) for values in worlds]
    means = [np.mean(worlds, axis=1)]
    for refit in range(1, _REFITS + 1):
        redrawn = model.redrawn(seed + refit)
        means.append(np.mean(outcomes(redrawn, draw_noise(redrawn, _UNITS_PER_REFIT, seed + refit)), axis=1))
        progress(refit / _REFITS)
    return list(np.transpose(means))


def model_note(model: Model) -> str:
    if model.rows_used:
        return "Intervals come from redrawing the fitted model, whose form they take as given."
    return f"{UNITS:,} units were simulated from the equations; intervals show only the error of simulation."
