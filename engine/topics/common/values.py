"""The values that a question may name in a column, and those that it starts from."""

from ...basics import Value
from ...estimation.contrast import default_contrast
from ...estimation.routes.simulated import model_columns
from ...table.column import Column
from ...table.table import Table
from .study import Study
from .study_model import study_model


def study_column(study: Study, name: str) -> Column:
    """With a typed model, the values are simulated."""
    if study.loaded is None:
        return study.run(model_columns, study_model(study), study.seed)[name]
    return study.run(Table.column, study.table, name)


def fits(column: Column, value: Value | None) -> bool:
    return value in column.levels if column.levels else isinstance(value, int | float)


def fitting(column: Column, value: Value | None, default: Value) -> Value:
    return value if value is not None and fits(column, value) else default


def fitting_pair(study: Study, name: str, treated: Value | None, control: Value | None) -> tuple[Value, Value]:
    column = study_column(study, name)
    usual_treated, usual_control = study.run(default_contrast, column)
    return fitting(column, treated, usual_treated), fitting(column, control, usual_control)


def fitting_event(study: Study, level: Value | None) -> Value | None:
    """The outcome's level whose chance is asked about. None stands for its average, which categories lack."""
    outcome = study_column(study, study.focus[1])
    if level in outcome.levels:
        return level
    return outcome.levels[0] if outcome.kind == "nominal" and len(outcome.levels) > 2 else None
