"""The rivals of a fitted model's graph, estimated on the rows that the model keeps."""

from collections.abc import Sequence

import numpy as np

from ..graph.identification import identify
from ..graph.rivals import rivalry
from ..model.model import Model
from .doubting import Rivals
from .outcome import Outcome
from .route import Route
from .sampling import Plan, whole_sample

#: Few enough to follow a slider.
_MOST_VALUES = 40_000
_FEWEST_ROWS = 10


def model_rivals(model: Model, treatments: Sequence[str], outcome: Outcome, as_amounts: bool = False) -> Rivals | None:
    if outcome.name not in model.rows:
        return None
    found = identify(model.graph, treatments, outcome.name)
    names = found.optimal_set if found.affects else None
    covariates = None if names is None else tuple(sorted(names))
    # The model has answered, so a rival that needs what the graph itself needs is no rival.
    rivals = rivalry(found, covariates, lambda other: other.graph == model.graph.as_given())
    if rivals is None:
        return None
    route = Route("simulation", found.treatments, found.outcome)
    sample = whole_sample(Plan(route, outcome, as_amounts), dict(model.columns))
    usable = sample.observed & ~np.any([np.isnan(column.values) for column in sample.treatments], axis=0)
    if usable.sum() < _FEWEST_ROWS:
        return None
    return Rivals(rivals, sample.subset(np.flatnonzero(usable)), model.columns.__getitem__, covariates, _MOST_VALUES)
