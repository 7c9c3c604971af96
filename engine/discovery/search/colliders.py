"""Evidence for a direction that needs no fit, and no faith in the shape of a noise: unrelated causes of one effect."""

import numpy as np

from ...basics import Floats
from .. import tuning
from .local_score import members
from .orders import Arrow, State
from .scores import Scores, factor_places


def collider_evidence(scores: Scores, state: State, edge: Arrow) -> float:
    """In standard errors, the strongest link that the reverse edge implies and that the data lack; or zero.

    If the effect caused this parent, it would pass on to it what its other parents did.
    """
    cause, effect = edge

    def z_values(first: int, second: int) -> Floats:
        return scores.correlations[np.ix_(factor_places(1 << first), factor_places(1 << second))] * scores.rows**0.5

    strongest = 0.0
    for other in members(state.families[effect].parents & ~(1 << cause)):
        if state.joins(cause, other):
            continue
        implied = z_values(cause, effect) @ z_values(effect, other) / scores.rows**0.5
        size = float(np.linalg.norm(implied))
        if abs(np.sum(implied * z_values(cause, other))) < size * max(tuning.UNRELATED_Z, size / 2):
            strongest = max(strongest, size)
    return strongest
