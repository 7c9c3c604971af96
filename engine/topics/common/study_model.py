"""The structural model that a study stands for."""

from ...model.fitting import fit
from ...model.model import Model
from ...model.parsing import parse_model, with_equations
from .study import Study


def fitted_model(study: Study) -> Model:
    """Before any equation replaces a mechanism."""
    return study.run.long("Fitting the model", fit, study.table, study.graph, seed=study.seed)


def study_model(study: Study) -> Model:
    """Typed when there is no table; otherwise fitted, with the study's equations in place of their mechanisms."""
    if study.loaded is None and study.equations:
        return study.run(parse_model, study.equations)
    model = fitted_model(study)
    return study.run(with_equations, model, study.equations) if study.equations else model


def source_in_script(study: Study) -> str:
    """How a script names what an intervention is worked out from."""
    return "engine.parse_model(equations)" if study.loaded is None else "table"
