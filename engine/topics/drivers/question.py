"""Which variables would move the outcome most?"""

from dataclasses import dataclass
from typing import Self

from ...estimation.contrast import Shifting
from ...estimation.route import Approach
from ...queries.drivers import Driver, Drivers, rank_drivers
from ..common.answer import Answer
from ..common.comparison import source, spelled
from ..common.study import Study
from ..common.study_model import source_in_script
from ..common.values import fitting_event
from ..effect.question import EffectQuestion
from .answers import drivers_answer


@dataclass(frozen=True)
class DriversQuestion:
    """It has no choices of its own: it follows those of the effect that a click opens."""

    def resolved(self, study: Study) -> Self:
        return self

    def approach(self, study: Study) -> Approach:
        cluster = study.approach.cluster
        known = study.loaded is not None and cluster in study.loaded.kinds
        return Approach(cluster=cluster if known else None, event=fitting_event(study, study.approach.event))

    def columns(self, study: Study) -> set[str]:
        return set(filter(None, [self.approach(study).cluster]))

    def ranking(self, study: Study) -> Drivers:
        asked = source(study), study.graph, study.focus[1], self.approach(study), study.seed
        return study.run.long("Estimating each effect", rank_drivers, *asked)

    def effect_of(self, study: Study, driver: Driver) -> EffectQuestion:
        """The question whose answer is this driver's figure."""
        change, approach = driver.change, self.approach(study)
        if isinstance(change, Shifting):
            return EffectQuestion("add", by=change.by, cluster=approach.cluster, event=approach.event)
        levels = (*change.treated, *change.control) if change else (None, None)
        return EffectQuestion("set", levels[0], levels[1], cluster=approach.cluster, event=approach.event)

    def answers(self, study: Study) -> list[Answer]:
        return [drivers_answer(self.ranking(study))]

    def script(self, study: Study) -> list[str]:
        arguments = f"{source_in_script(study)}, graph, {study.focus[1]!r}, approach={spelled(self.approach(study))}"
        return [f"print(engine.drivers({arguments}, seed=seed).to_csv())"]
