"""What the questions about an effect and its parts share: the values compared, what is averaged, and the one fit."""

from dataclasses import MISSING, dataclass, fields, is_dataclass, replace
from typing import Any, Self

from ...basics import Value
from ...estimation.contrast import Contrast, Manipulation
from ...estimation.fitting import Source, fit_response, plan_for
from ...estimation.response import Response
from ...estimation.route import Approach, identify_in, open_methods
from ...estimation.sampling import Plan
from ...graph.identification import Identification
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
    def contrast(self) -> Contrast:
        return Contrast((1 if self.treated is None else self.treated,), (0 if self.control is None else self.control,))

    def columns(self, study: Study) -> set[str]:
        return {study.approach.cluster} if study.approach.cluster else set()

    def response(self, study: Study, required: bool = True) -> Response:
        approach = replace(study_approach(study), event=self.event)
        return fitted_response(study, planned(study, study.focus[:1], self.contrast, approach, required))

    def call(self, study: Study, function: str, further: str) -> str:
        """For a script: the public function on this comparison, with further arguments."""
        approach = spelled(replace(study_approach(study), event=self.event))
        return (
            f"engine.{function}({source_in_script(study)}, graph, {study.focus[0]!r}, {study.focus[1]!r}, {further}, "
            f"treated={self.treated!r}, control={self.control!r}, approach={approach}, seed=seed)"
        )


def source(study: Study) -> Source:
    return study_model(study) if study.loaded is None else study.loaded


def identification(study: Study, treatments: tuple[str, ...]) -> Identification:
    return study.run(identify_in, study.loaded, study.graph, treatments, study.focus[1])


def fitting_approach(study: Study, approach: Approach, treatments: tuple[str, ...]) -> Approach:
    """With the graph's own choice in place of each that no longer fits."""
    if study.loaded is None:
        return Approach(event=approach.event)
    found = identification(study, treatments)
    methods = open_methods(study.table, found)
    method = approach.method if approach.method in methods else next(iter(methods), None)
    instruments = [item.name for item in found.instruments] if method == "instrument" else []
    return Approach(
        method,
        approach.adjust_for if set(approach.adjust_for or ()) <= set(study.graph.nodes) else None,
        approach.instrument if approach.instrument in instruments else None,
        approach.cluster if approach.cluster in study.table.kinds else None,
        approach.event,
    )


def study_approach(study: Study) -> Approach:
    return fitting_approach(study, study.approach, study.focus[:1])


def planned(
    study: Study, treatments: tuple[str, ...], change: Manipulation, approach: Approach, required: bool = True
) -> Plan:
    asked = source(study), study.graph, treatments, study.focus[1], change, approach, study.seed
    return study.run(plan_for, *asked, required=required)


def fitted_response(study: Study, plan: Plan) -> Response:
    return study.run.long("Estimating the effect", fit_response, source(study), plan)


def spelled(value: Any) -> str:
    """The Python that builds this value, without arguments that have their default."""
    if is_dataclass(value):
        arguments = []
        for field in fields(value):
            default = field.default if field.default_factory is MISSING else field.default_factory()
            if (given := getattr(value, field.name)) != default:
                arguments.append(f"{field.name}={spelled(given)}")
        return f"engine.{type(value).__name__}({', '.join(arguments)})"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{spelled(key)}: {spelled(item)}" for key, item in value.items()) + "}"
    if isinstance(value, tuple):
        return f"({', '.join(map(spelled, value))}{',' * (len(value) == 1)})"
    return repr(value)
