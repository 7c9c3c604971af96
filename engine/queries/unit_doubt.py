"""How far a graph's rivals move one unit's counterfactual, quickly enough to follow a slider.

A rival graph has no mechanisms of its own, so it speaks through the average effect of the same change.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ..basics import Floats
from ..errors import InputError
from ..estimation.doubting import Rivals, spanning
from ..estimation.estimate import Estimate, RivalEstimate
from ..estimation.model_rivals import model_rivals
from ..estimation.outcome import Outcome
from ..estimation.sample import Group, Setting
from ..graph.dag import Graph
from ..graph.doubt import Leeway
from ..graph.rivals import Rivalry
from ..model.mechanism import World
from ..model.model import Model, to_amounts

BEST_GRAPH_ALONE = (
    "This follows the arrows as they are drawn. Other graphs fit the data about as well, and may disagree."
)


def graph_cautions(graph: Graph, outcomes: Iterable[str]) -> list[str]:
    """For an answer that has no interval to widen."""
    return [BEST_GRAPH_ALONE] if graph.has_doubt and Leeway(graph).bears_on(set(outcomes)) else []


class UnitRivals:
    """The rivals of each variable's effect on an outcome, fitted when that variable is first changed."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._fitted: dict[tuple[str, Outcome], Rivals | None] = {}
        self._averages: dict[tuple[object, ...], Estimate] = {}

    def _of(self, name: str, outcome: Outcome) -> Rivals | None:
        if (name, outcome) not in self._fitted:
            self._fitted[name, outcome] = None
            # A treatment of very many categories has no average effect to give.
            with suppress(InputError):
                self._fitted[name, outcome] = model_rivals(self._model, [name], outcome, as_amounts=True)
        return self._fitted[name, outcome]

    def _setting(self, rivals: Rivals, draws: Floats) -> Setting:
        (column,) = rivals.sample.treatments
        if column.levels:
            return {column.name: float(np.bincount(draws.astype(int)).argmax())}
        return {column.name: float(to_amounts(self._model.columns[column.name], draws).mean())}

    def _average(self, rivals: Rivals, new: Setting, old: Setting) -> Estimate:
        """Remembered, since one slider stays where it is while another passes through all its values."""
        if (key := (rivals, *new.values(), *old.values())) not in self._averages:
            quick = rivals.quick(Group(), new, old)[0]
            base = quick.estimate(0) if quick else Estimate(0.0, 0.0, 0.0, 0)
            self._averages[key] = rivals.widened(base, Group(), new, old)
        return self._averages[key]

    def widened(self, own: Estimate, names: Iterable[str], actual: World, world: World, outcome: Outcome) -> Estimate:
        """`own` is the change in the outcome when these variables take their values in `world`."""
        changed = [name for name in names if name != outcome.name and np.any(world[name] != actual[name])]
        # One change is the whole of the unit's. Among several, or beside a typed equation, a rival gives only a shift.
        whole = len(changed) == 1 and self._model.rows.keys() == self._model.columns.keys()
        estimates: list[RivalEstimate] = []
        rivalries, below, above = list[Rivalry](), 0.0, 0.0
        for name in changed:
            if not (rivals := self._of(name, outcome)):
                continue
            asked = self._setting(rivals, world[name]), self._setting(rivals, actual[name])
            if whole:
                return rivals.widened(own, Group(), *asked)
            if (found := self._average(rivals, *asked)).doubt:
                base, offset = found.doubt.best, own.value - found.value
                rivalries.append(rivals.rivalry)
                own = replace(own, assumptions=tuple(dict.fromkeys([*own.assumptions, *found.assumptions])))
                below, above = below + base.low - found.low, above + found.high - base.high
                estimates += [one.moved(offset) for one in found.doubt.dissenting]
        if not rivalries:
            return own
        questions = tuple(question for one in rivalries for question in one.questions)
        joined = spanning(own, estimates, replace(rivalries[0], questions=questions))
        return replace(joined, low=min(joined.low, own.low - below), high=max(joined.high, own.high + above))
