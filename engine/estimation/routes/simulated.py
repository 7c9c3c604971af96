"""Effects in a model, which needs no table and no identification: its mechanisms say everything."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from ...basics import DEFAULT_SEED, Floats, Progress, no_progress
from ...errors import NotIdentified
from ...model.confounding import unidentified
from ...model.model import Model, from_amounts
from ...model.simulation import Noise, Set, draw_noise, evaluate, simulate
from ...table.column import Column
from ..doubting import Rivals
from ..estimate import Estimate, Linearised
from ..multipliers import REPLICATES
from ..response import Response
from ..sample import Group, Setting
from ..sampling import Plan, whole_sample

DRAWS = 100_000
_REFITS = 120
#: A refit moves the mean less with more rows, so it takes more units to show by how much.
_UNITS_PER_REFIT = 500, 2_000

#: The outcome's variable, for each unit, in each of several worlds.
WorldOutcomes = Callable[[Model, Noise], Sequence[Floats]]


class Simulated(Response):
    label = "By simulation"
    learns = has_placebo = False
    is_simulated = True

    def __init__(self, model: Model, plan: Plan, rivals: Rivals | None = None, draws: int = DRAWS) -> None:
        if reason := unidentified(model, plan.route.treatments).get(plan.route.outcome):
            raise NotIdentified(reason)
        self.model, self.rivals = model, rivals
        self._noise = draw_noise(model, draws, plan.seed)
        self._refit_units = int(np.clip(model.rows_used // 2, *_UNITS_PER_REFIT))
        super().__init__(plan, replace(whole_sample(plan, _drawn(model, self._noise)), notes=model.notes))

    def changes(self, setting: Setting, units: int) -> list[Set]:
        """The setting as the simulator takes it, for the first so many units."""
        changes = []
        for column in self.sample.treatments:
            values = np.broadcast_to(setting.get(column.name, column.values), len(self._noise))[:units]
            own = self.model.columns[column.name]
            changes += [Set(column.name, values if column.levels else from_amounts(own, values))] * bool(setting)
        return changes

    def _outcomes(self, setting: Setting) -> WorldOutcomes:
        return lambda model, noise: [simulate(model, noise, self.changes(setting, len(noise)))[self.route.outcome]]

    def means(self, outcomes: WorldOutcomes, group: Group, progress: Progress = no_progress) -> list[Linearised]:
        """A typed model has only the error of simulation. A fitted one is redrawn as if fitted on other rows."""
        shares, scores = self.sample.shares(group), self.plan.outcome.scores
        worlds = np.array([scores(values) for values in outcomes(self.model, self._noise)])
        means = [self.sample.average(values, shares) for values in worlds]
        if not self.model.rows_used:
            return means
        moves, few = [], shares[: self._refit_units]
        for redrawn, noise in self._refits:
            again = np.array([scores(values) for values in outcomes(redrawn, noise)])
            moves.append((again - worlds[:, : len(few)]) @ few / (few.sum() or 1))
            progress(len(moves) / _REFITS)
        # The population itself is known only as well as the rows behind the model show it.
        stretch = np.sqrt(max(len(self._noise) / self.model.rows_used, 1))
        return [
            Linearised(mean.value, stretch * mean.influence, remainder=np.append(0, np.resize(own, REPLICATES)))
            for mean, own in zip(means, np.transpose(moves), strict=True)
        ]

    @cached_property
    def _refits(self) -> list[tuple[Model, Noise]]:
        terms = self._noise.take(np.arange(self._refit_units)).terms
        models = [self.model.redrawn(self.plan.seed + refit) for refit in range(1, _REFITS + 1)]
        return [(model, Noise(terms, evaluate(model, terms), self._refit_units)) for model in models]

    def mean(self, setting: Setting, group: Group) -> Linearised:
        return self.means(self._outcomes(setting), group)[0]

    def over_rivals(self, own: Estimate, group: Group, *settings: Setting) -> Estimate:
        """The rivals are estimated on the model's rows, so what is set for each drawn unit is carried over to them."""

        if not (rivals := self.rivals):
            return own

        def for_rows(name: str, values: Floats | float) -> Floats | float:
            drawn, own = self.sample.columns[name].values, rivals.sample.columns[name].values
            return np.polyval(np.polyfit(drawn, values, 1), own) if np.ndim(values) else values

        carried = ({name: for_rows(name, values) for name, values in setting.items()} for setting in settings)
        return rivals.widened(own, Group(received=group.received), *carried)

    def cumulative(self, setting: Setting, group: Group, edges: Floats) -> Floats:
        places = np.searchsorted(edges, self.plan.outcome.scores(self._outcomes(setting)(self.model, self._noise)[0]))
        return np.bincount(places, self.sample.shares(group), len(edges) + 1).cumsum()[:-1]

    @property
    def description(self) -> tuple[str, ...]:
        return (f"{len(self._noise):,} units were drawn from the model, and each was followed in every world.",)

    @property
    def premises(self) -> tuple[str, ...]:
        if self.model.rows_used:
            return ("The graph and the fitted model's form are right. The interval comes from redrawing the model.",)
        return ("The equations are right. The interval shows only the error of the simulation.",)


def _drawn(model: Model, noise: Noise) -> dict[str, Column]:
    return {name: replace(model.columns[name], values=values) for name, values in noise.actual.items()}


def model_columns(model: Model, seed: int = DEFAULT_SEED) -> dict[str, Column]:
    """Each variable with some of its own values, from which to suggest a contrast."""
    return _drawn(model, draw_noise(model, 2_000, seed))
