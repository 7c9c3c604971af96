"""Effects in a typed model, which needs no table and no identification: its equations say everything."""

from dataclasses import replace

import numpy as np

from ...basics import DEFAULT_SEED, Floats
from ...model.model import Model, from_amounts
from ...model.simulation import Set, draw_noise, simulate
from ...table.column import Column
from ..estimate import Linearised
from ..response import Response, average
from ..route import Approach, Route
from ..sample import Group, Sample, Setting, outcome_column, outcome_measure, treatment_column

DRAWS = 100_000


class Simulated(Response):
    def __init__(
        self, model: Model, route: Route, approach: Approach, as_amounts: bool, seed: int = DEFAULT_SEED
    ) -> None:
        self._model, self._approach = model, approach
        self._noise = draw_noise(model, DRAWS, seed)
        treatments = tuple(treatment_column(self._drawn(name), as_amounts) for name in route.treatments)
        outcome = self._drawn(route.outcome)
        measure = outcome_measure(outcome, approach)
        super().__init__(
            route, Sample(treatments, outcome_column(outcome, approach), (), (), None, np.arange(DRAWS), measure)
        )

    def _drawn(self, name: str) -> Column:
        return replace(self._model.columns[name], values=self._noise.actual[name])

    def _outcomes(self, setting: Setting) -> Floats:
        changes = []
        for column in self.sample.treatments:
            values = np.broadcast_to(setting.get(column.name, column.values), DRAWS)
            changes.append(
                Set(column.name, values if column.levels else from_amounts(self._drawn(column.name), values))
            )
        name = self.route.outcome
        world = simulate(self._model, self._noise, changes)
        return outcome_column(replace(self._drawn(name), values=world[name]), self._approach).values

    def mean(self, setting: Setting, group: Group) -> Linearised:
        return average(self._outcomes(setting), self.sample.shares(group))

    def cumulative(self, setting: Setting, group: Group, edges: Floats) -> Floats:
        places = np.searchsorted(edges, self._outcomes(setting))
        return np.bincount(places, self.sample.shares(group), len(edges) + 1).cumsum()[:-1]

    @property
    def assumptions(self) -> tuple[str, ...]:
        return ("The equations are right. The interval shows only the error of the simulation.",)

    @property
    def description(self) -> tuple[str, ...]:
        return (f"{DRAWS:,} units were drawn from the equations, and each was followed in both worlds.",)


def model_columns(model: Model, seed: int = DEFAULT_SEED) -> dict[str, Column]:
    """Each variable with some of its own values, from which to suggest a contrast."""
    world = draw_noise(model, 2_000, seed).actual
    return {name: replace(model.columns[name], values=values) for name, values in world.items()}
