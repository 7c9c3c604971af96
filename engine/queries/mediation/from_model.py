"""The means of a mediation, simulated from a model."""

import numpy as np

from ...basics import Floats, Progress
from ...estimation.routes.simulated import Simulated
from ...graph.mediation_conditions import MediationDesign
from ...model.model import Model
from ...model.simulation import Noise, Set, evaluate, simulate
from ..parts import Total
from .result import Means, MediatorLevels


def simulated_means(
    response: Simulated, total: Total, design: MediationDesign, levels: MediatorLevels, progress: Progress
) -> Means:
    model = response.model
    affected, natural = model.graph.descendants(design.treatment), design.natural
    held = [[Set(name, model.columns[name].encode(value)) for name, value in level.items()] for level in levels]

    def outcomes(version: Model, noise: Noise) -> list[Floats]:
        arms = [response.changes(setting, len(noise)) for setting in (total.worlds.second, total.worlds.first)]
        units = noise
        if not natural:
            # Units with the same past, and another unit's luck from the treatment on.
            terms = {name: np.roll(term, 1, axis=0) if name in affected else term for name, term in noise.terms.items()}
            units = Noise(terms, evaluate(version, terms), len(noise))
        donors = [simulate(version, units, arm) for arm in arms]
        borrowed = [[Set(name, donor[name]) for name in design.mediators] for donor in donors]
        return [
            simulate(version, noise, [*arm, *mediators])[design.outcome]
            for kind in (borrowed, held)
            for arm in arms
            for mediators in kind
        ]

    means = response.means(outcomes, total.worlds.group, progress)
    pairs = [means[start : start + 2] for start in range(0, len(means), 2)]
    return Means(model.rows_used, response.description[0], pairs[:2], pairs[2:], notes=model.notes)
