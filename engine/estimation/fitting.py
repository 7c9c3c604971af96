"""From a question to a plan, and from a plan to a fitted response."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TypeAlias

from ..basics import DEFAULT_SEED, Progress, no_progress
from ..errors import InputError, NotIdentified
from ..graph.dag import Graph
from ..graph.identification import Identification
from ..graph.rivals import rivalry, with_missed_edge
from ..model.model import Model
from ..phrasing import cell, listing
from ..table.column import Column
from ..table.missing_codes import without_codes
from ..table.table import Data, Table, as_table
from .contrast import Manipulation, Shifting
from .doubting import Rivals
from .duration import Duration, refuse_duration
from .events import Event, Subject, column_name
from .model_rivals import model_rivals
from .outcome import Outcome
from .response import Response
from .route import Approach, Route, choose_route, identify_in
from .routes.adjusted import Adjusted
from .routes.by_formula import ByFormula
from .routes.by_graph import NoPath, Unidentified
from .routes.front_door import ByFrontDoor
from .routes.instrument import Instrumented
from .routes.simulated import Simulated
from .routes.spells import fit_spells
from .sample import Sample
from .sampling import Plan, draw_sample

Source: TypeAlias = Table | Model

ROUTES: dict[str, type[Response]] = {
    "adjustment": Adjusted,
    "front door": ByFrontDoor,
    "formula": ByFormula,
    "instrument": Instrumented,
    "no path": NoPath,
    "not identified": Unidentified,
}


def as_source(data: Data | Model) -> Source:
    return data if isinstance(data, Model) else as_table(data)


def column_of(source: Source, name: str) -> Column:
    if isinstance(source, Table):
        return source.column(name)
    source.graph.require(name)
    return source.columns[name]


def plan_for(
    source: Source,
    graph: Graph,
    treatments: Sequence[str],
    outcome: Subject,
    change: Manipulation,
    approach: Approach | None = None,
    seed: int = DEFAULT_SEED,
    *,
    required: bool = True,
) -> Plan:
    """Unless the effect is `required`, one that is not identified is refused only when a mean is asked for."""
    approach, name = approach or Approach(), column_name(outcome)
    if approach.event is not None and not isinstance(outcome, Event | Duration):
        outcome = Event(name, "is", approach.event)
    if isinstance(source, Model):
        refuse_duration(outcome, "A model")
        found = identify_in(None, source.graph, treatments, name)
        route, rivals = Route("simulation", found.treatments, found.outcome), None
    else:
        found = identify_in(source, graph, treatments, name)
        try:
            route = _route(source, found, approach)
            rivals = rivalry(found, route.adjusted_for, partial(_stands, source, route, approach))
        except NotIdentified as error:
            if required:
                raise
            route, rivals = Route("not identified", found.treatments, found.outcome, obstacle=str(error)), None
    # A model takes only the legal values of a variable, unless each unit's own is changed.
    learns = isinstance(source, Table) or isinstance(change, Shifting)
    as_amounts = learns and change.reads_amounts([column_of(source, treatment) for treatment in route.treatments])
    measure = Outcome.asked(column_of(source, name), outcome)
    past = None
    if isinstance(source, Table) and not measure.duration:
        past = tuple(node for node in graph.nodes if source.roles.time and node in source.kinds)
    return Plan(route, measure, as_amounts, approach.cluster, seed, rivals, past)


def _route(table: Table, found: Identification, approach: Approach) -> Route:
    if missed := with_missed_edge(found):
        linked, safe = missed
        chosen = safe if approach.adjust_for is None else approach.adjust_for
        return choose_route(table, linked, replace(approach, adjust_for=chosen))
    return choose_route(table, found, approach)


def _stands(table: Table, route: Route, approach: Approach, rival: Identification) -> bool:
    with suppress(NotIdentified):
        return choose_route(table, rival, approach) == route
    return False


def fit_response(source: Source, plan: Plan, progress: Progress = no_progress) -> Response:
    """The slow step. Every question about one treatment and outcome is then quick."""
    if isinstance(source, Model):
        return Simulated(source, plan, model_rivals(source, plan.route.treatments, plan.outcome, plan.as_amounts))
    response = _fitted(source, plan, progress)
    if codes := source.likely_codes(
        name for name in (plan.route.outcome, *response.sample.columns) if name in source.kinds
    ):
        table, outcome = without_codes(source, codes), plan.outcome
        named = listing(f"{listing(map(cell, own))} in “{name}”" for name, own in codes.items())
        with suppress(InputError):
            if outcome.name in codes and not outcome.duration:
                outcome = Outcome.asked(table.column(outcome.name), outcome.event or outcome.name)
            response.without_codes = named, _fitted(table, replace(plan, outcome=outcome, rivalry=None))
    return response


def _fitted(source: Table, plan: Plan, progress: Progress = no_progress) -> Response:
    if plan.outcome.duration and plan.outcome.duration.start is not None:
        return fit_spells(source, plan)
    return response_on(source, plan, draw_sample(source, plan), progress)


def response_on(source: Table, plan: Plan, sample: Sample, progress: Progress = no_progress) -> Response:
    response = ROUTES[plan.route.method](plan, sample, progress)
    if plan.rivalry:
        response.rivals = Rivals(plan.rivalry, response.sample, source.column, plan.route.adjusted_for)
    return response


def respond(
    data: Data | Model,
    graph: Graph,
    treatments: Sequence[str],
    outcome: Subject,
    change: Manipulation,
    approach: Approach | None,
    seed: int,
    progress: Progress,
) -> Response:
    source = as_source(data)
    return fit_response(source, plan_for(source, graph, treatments, outcome, change, approach, seed), progress)
