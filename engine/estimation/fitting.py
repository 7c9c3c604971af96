"""From a table and a route to a fitted response."""

from dataclasses import replace

import numpy as np

from ..basics import DEFAULT_SEED, Progress, no_progress
from ..table.table import Table
from .response import Response
from .route import Approach, Route
from .routes.adjusted import Adjusted
from .routes.by_formula import ByFormula
from .routes.front_door import FrontDoor
from .routes.instrument import Instrumented
from .sample import MOST_ROWS, Sample, draw_sample


def fit_response(
    table: Table,
    route: Route,
    approach: Approach,
    as_amounts: bool,
    seed: int = DEFAULT_SEED,
    progress: Progress = no_progress,
) -> Response:
    """The slow step. Every question about one treatment and outcome is then quick."""
    sample = draw_sample(table, route, approach, as_amounts, seed)
    if sample.rows > MOST_ROWS and (not sample.has_arms or route.method == "front door"):
        notes = (*sample.notes, f"These are a random sample of the {sample.rows:,} usable rows.")
        sample = replace(sample.subset(np.arange(MOST_ROWS)), notes=notes)
    return fit_sample(route, sample, progress)


def fit_sample(route: Route, sample: Sample, progress: Progress = no_progress) -> Response:
    if route.method == "adjustment":
        return Adjusted(route, sample, progress)
    if route.method == "front door":
        return FrontDoor(route, sample)
    if route.method == "instrument":
        return Instrumented(route, sample)
    return ByFormula(route, sample, route.formula) if route.formula else Response(route, sample)
