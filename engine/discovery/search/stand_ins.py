"""Sensors that stand in for the settings that they measure."""

import numpy as np

from .. import tuning
from .density import robust_spread
from .local_score import as_bits, is_within_margin, members
from .orders import Arrow, OrderSearch, State
from .scores import Scores


def without_stand_ins(scores: Scores, search: OrderSearch, state: State) -> tuple[State, list[Arrow]]:
    """Give each effect of a sensor to its settings, and return the pairs whose edge gave way.

    A sensor that the settings all but fix has next to no variation of its own, so its effect cannot be told from
    theirs. It still raises the score, as a ready-made formula of them that also carries the noise that sensors share.
    It stays a cause if it screens its settings off, and clearly does better than they do.
    """
    families, roots, dropped = list(state.families), state.roots, []
    settings = roots & (search.orientation.uniform | as_bits(np.flatnonzero([v.levelled for v in scores.variables])))
    sensors, before = 0, 0
    for child in state.order if roots & search.orientation.uniform else ():
        family, required = families[child], search.rules.required[child]
        if suspects := list(members(family.parents & sensors & ~required)):
            measured = {sensor: families[sensor].parents for sensor in suspects}
            start = family.parents | as_bits(setting for own in measured.values() for setting in members(own))
            rival = search.best_family(child, start, before & ~sensors, quick=True)
            screens = all((own & family.parents).bit_count() < 2 for own in measured.values())
            if not screens or is_within_margin([family], [rival], tuning.SHAPE_MARGIN):
                families[child] = rival
                dropped += [(sensor, child) for sensor in suspects if not screens]
        parents = families[child].parents
        if parents & search.orientation.uniform and not parents & ~settings and not scores.variables[child].levelled:
            errors_left = scores.conditional(child, parents).errors
            if errors_left is not None and robust_spread(errors_left) < tuning.SENSOR_NOISE:
                sensors |= 1 << child
        before |= 1 << child
    return State(state.order, families), dropped
