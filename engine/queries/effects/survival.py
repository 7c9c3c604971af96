"""Adjusted survival curves."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ...errors import NotIdentified
from ...estimation.contrast import Manipulation
from ...estimation.hazards import Survival
from ...estimation.response import Response
from ...estimation.routes.spells import FromSpells
from ...estimation.routes.weighted import Weighted
from ...estimation.sample import Group, Setting

_MOST_SPELL_POINTS = 100


def _weighted_curve(
    response: Weighted, survival: Survival, setting: Setting, group: Group
) -> Iterator[tuple[float, float]]:
    """The hazard model's curve, corrected at each time by the route's own weights: values and margins."""
    sample, observed = response.sample.with_outcomes(), response.sample.observed
    shares, weights = (
        response.sample.outcome_shares(group)[observed],
        response.outcome_weights(setting, group)[observed],
    )
    setting = {name: np.broadcast_to(values, len(observed))[observed] for name, values in setting.items()}
    supposed, actual = np.ones((2, sample.rows))
    for lasted, if_set, as_is in zip(survival.lasted(), *map(survival.event.lasting, (setting, {})), strict=True):
        supposed, actual = supposed * if_set, actual * as_is
        point = sample.average(supposed, shares, weights * (lasted - actual))
        yield point.value, point.margin


def trace_survival(response: Response, change: Manipulation) -> pd.DataFrame:
    """For a duration measured by its chance. Each curve ends at the chance that the response gives."""
    worlds, duration = change.worlds(response), response.sample.measure.duration
    assert duration and duration.horizon
    settings = {"treated": worlds.first, "control": worlds.second}
    if isinstance(response, FromSpells):
        traced = {name: dict(response.lasting(one, worlds.group, _MOST_SPELL_POINTS)) for name, one in settings.items()}
    elif isinstance(response, Weighted):
        survival = Survival(response.sample.with_outcomes(), duration.horizon)
        traced = {
            name: dict(zip(survival.ends, _weighted_curve(response, survival, one, worlds.group), strict=True))
            for name, one in settings.items()
        }
    else:
        raise NotIdentified("Survival curves need a set of variables to adjust for, and this estimate has none.")
    columns: dict[str, np.ndarray] = {}
    for name, points in traced.items():
        curve = np.clip(np.minimum.accumulate([value for value, _ in points.values()]), 0, 1)
        end = 1 - response.mean(settings[name], worlds.group).value
        # That chance has an outcome model of its own, so the two can differ a little.
        curve = 1 - (1 - curve) * ((1 - end) / (1 - curve[-1]) if curve[-1] < 1 else 1)
        margins = np.array([margin for _, margin in points.values()])
        columns |= {name: curve, f"{name} low": curve - margins, f"{name} high": curve + margins}
    frame = pd.DataFrame(columns, pd.Index(list(traced["treated"]), name=duration.column)).clip(0, 1)
    if frame.index[-1] < duration.horizon:
        frame.loc[duration.horizon] = frame.iloc[-1]
    if frame.index[0] > 0:
        frame.loc[0.0] = 1.0
    return frame.sort_index()
