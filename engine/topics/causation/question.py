"""Was the treatment necessary for the outcome, or sufficient?"""

from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

from ...errors import InputError
from ...estimation.events import Event, default_event, relations
from ...queries.causation import causation
from ...queries.causation.probabilities import observed_table
from ...queries.causation.strata import Strata, Trial, count_trial, pooled
from ...table.table import Table
from ..common.answer import Answer
from ..common.comparison import source, spelled, study_approach
from ..common.study import Study
from ..common.study_model import source_in_script
from ..common.values import fits, study_column
from .answers import causation_answer


def earlier_columns(study: Study) -> list[str]:
    """The graph's variables that the treatment does not affect: those that can form groups."""
    later = {*study.focus, *study.graph.descendants(study.focus[0])}
    return [
        name for name in study.graph.order if name not in later and (study.loaded is None or name in study.loaded.kinds)
    ]


@dataclass(frozen=True)
class CausationQuestion:
    #: What counts as the cause and as the effect, in the treatment and the outcome.
    cause: Event | None = None
    effect: Event | None = None
    evidence: Literal["table", "experiment", "both"] = "table"
    #: An experiment's four counts, and the same by stratum where they were counted from a file.
    trial: Trial | None = None
    trial_by_stratum: dict[str, Trial] = field(default_factory=dict)
    covariates: tuple[str, ...] = ()
    subgroup: Event | None = None
    monotonic: bool = False

    def resolved(self, study: Study) -> Self:
        earlier = earlier_columns(study)
        treatment, outcome = study.focus
        group = self.subgroup
        return replace(
            self,
            cause=_fitting(study, treatment, self.cause),
            effect=_fitting(study, outcome, self.effect),
            covariates=tuple(name for name in self.covariates if name in earlier),
            subgroup=_fitting(study, group.column, group) if group and group.column in earlier else None,
        )

    def columns(self, study: Study) -> set[str]:
        return {study.approach.cluster} if study.approach.cluster else set()

    def events(self, study: Study) -> tuple[Event, Event]:
        return _fitting(study, study.focus[0], self.cause), _fitting(study, study.focus[1], self.effect)

    def _strata(self, study: Study) -> Strata:
        return study.run(Strata, study.run(observed_table, source(study), study.seed), sorted(self.covariates))

    def counted(self, study: Study, experiment: Table) -> dict[str, Any]:
        """The fields that hold this experiment. Only its counts are kept, so a link carries none of its rows."""
        asked = self.resolved(study)
        by_stratum = study.run(count_trial, experiment, *asked.events(study), asked._strata(study), asked.subgroup)
        return {"trial": pooled(by_stratum), "trial_by_stratum": by_stratum if asked.covariates else {}}

    def with_event(self, study: Study, role: Literal["cause", "effect", "subgroup"], event: Event | None) -> Self:
        """Counts are of one cause and effect. The other of two values turns them round; all else drops them."""
        asked, changes = self.resolved(study), dict[str, Any]({role: event})
        if event == getattr(asked, role):
            return self
        if role == "subgroup" or event is None or len(study_column(study, event.column).levels) != 2:
            return replace(self, **changes, trial=None, trial_by_stratum={})
        turned = Trial.arms_swapped if role == "cause" else Trial.of_the_opposite
        by_stratum = {label: turned(trial) for label, trial in self.trial_by_stratum.items()}
        return replace(self, **changes, trial=self.trial and turned(self.trial), trial_by_stratum=by_stratum)

    def _options(self, study: Study) -> dict[str, Any]:
        options: dict[str, Any] = {
            "covariates": self.covariates,
            "subgroup": self.subgroup,
            "monotonic": self.monotonic,
        }
        options["approach"] = study_approach(study)
        if self.evidence == "table":
            return options
        if self.trial is None:
            raise InputError("Type the experiment's four counts, or upload its rows.")
        if self.covariates and list(self.trial_by_stratum) != self._strata(study).labels:
            raise InputError(
                "Four counts cannot be split by covariates. Upload the experiment's rows, or remove the covariates."
            )
        return options | {"experiment": self.trial_by_stratum if self.covariates else self.trial}

    def answers(self, study: Study) -> list[Answer]:
        asked = self.resolved(study)
        data = None if asked.evidence == "experiment" else source(study)
        found = study.run(causation, data, study.graph, *asked.events(study), **asked._options(study), seed=study.seed)
        return [causation_answer(found)]

    def script(self, study: Study) -> list[str]:
        asked = self.resolved(study)
        data = "None" if asked.evidence == "experiment" else source_in_script(study)
        arguments = [
            *map(spelled, asked.events(study)),
            *(f"{name}={spelled(value)}" for name, value in asked._options(study).items()),
        ]
        return [
            f"causes = engine.causation({data}, graph, {', '.join(arguments)}, seed=seed)",
            'print("Necessity:", causes.necessity)',
            'print("Sufficiency:", causes.sufficiency)',
            'print("Both:", causes.both)',
        ]


def _fitting(study: Study, name: str, event: Event | None) -> Event:
    """The event if it can be said of this column, and otherwise the default."""
    column = study_column(study, name)
    if event and event.column == name and fits(column, event.value) and event.relation in relations(column):
        return event
    return study.run(default_event, column)
