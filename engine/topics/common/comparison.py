"""What the questions about mediation and about paths share: two treatment values, and what to average."""

from dataclasses import dataclass, is_dataclass, replace
from typing import Self

from ...basics import Value
from ...estimation.events import Event
from ...model.model import Model
from ...table.table import Table
from .study import Study
from .study_model import source_in_script, study_model
from .values import fitting_event, fitting_pair


@dataclass(frozen=True)
class Comparison:
    treated: Value | None = None
    control: Value | None = None
    #: The outcome's level whose chance is asked about. None stands for its average.
    event: Value | None = None

    def with_comparison(self, study: Study) -> Self:
        treated, control = fitting_pair(study, study.focus[0], self.treated, self.control)
        return replace(self, treated=treated, control=control, event=fitting_event(study, self.event))

    @property
    def arms(self) -> tuple[Value, Value]:
        """Treated and control."""
        return 1 if self.treated is None else self.treated, 0 if self.control is None else self.control

    def outcome(self, study: Study) -> str | Event:
        return study.focus[1] if self.event is None else Event(study.focus[1], "is", self.event)

    def columns(self, study: Study) -> set[str]:
        return set()

    def leading_arguments(self, study: Study) -> str:
        """For a script: the data, the graph, the treatment and the outcome."""
        return f"{source_in_script(study)}, graph, {study.focus[0]!r}, {spelled(self.outcome(study))}"


def source(study: Study) -> Table | Model:
    return study_model(study) if study.loaded is None else study.loaded


def spelled(value: object) -> str:
    """As a script writes it."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {spelled(item)}" for key, item in value.items()) + "}"
    return f"engine.{value!r}" if is_dataclass(value) else repr(value)
