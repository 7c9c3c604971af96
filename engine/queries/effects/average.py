"""The average effect of setting a treatment."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ...basics import DEFAULT_SEED, Progress, Value, no_progress
from ...errors import InputError
from ...estimation.contrast import Among, Change, Contrast, Shift, Worlds, reads_amounts
from ...estimation.estimate import Estimate, Linearised
from ...estimation.fitting import fit_response
from ...estimation.response import Response
from ...estimation.route import Approach, Route, choose_route, identify_in
from ...estimation.routes.adjusted import Adjusted
from ...estimation.routes.simulated import Simulated
from ...graph.dag import Graph
from ...model.model import Model
from ...phrasing import counted, listing, percent
from ...table.table import Data, as_table

#: Overlap is poor when more than this share of the rows has next to no counterpart under the other treatment.
POOR_OVERLAP = 0.1


@dataclass(frozen=True, kw_only=True)
class Effect(Estimate):
    route: Route
    #: The mean outcome in each of the two worlds: treated (or shifted) first.
    means: tuple[Estimate, Estimate]
    #: For a 0/1 outcome.
    risk_ratio: Estimate | None = None
    odds_ratio: Estimate | None = None
    #: The rows that the average is over, and the share of them that the data have next to no counterpart for.
    group_rows: int = 0
    unsupported: float = 0.0
    cautions: tuple[str, ...] = ()

    @property
    def poor_overlap(self) -> bool:
        return self.unsupported > POOR_OVERLAP


def effect(
    data: Data | Model,
    graph: Graph,
    treatment: str | Sequence[str],
    outcome: str,
    treated: Value | Sequence[Value] = 1,
    control: Value | Sequence[Value] = 0,
    among: Among = "all",
    *,
    approach: Approach | None = None,
    seed: int = DEFAULT_SEED,
    progress: Progress = no_progress,
) -> Effect:
    """The mean outcome if the treatment were set to `treated`, minus that at `control`.

    Several treatments are set together by giving a list for each of the three. The graph picks the method:
    adjustment, else the front door, else the ID formula, else an instrument, else `NotIdentified`. A model in
    place of the data is simulated, on its own graph.
    """
    names, contrast = named_contrast(treatment, treated, control, among)
    return summarise(respond(data, graph, (names, outcome), contrast, approach, seed, progress), contrast)


def named_contrast(
    treatment: object, treated: object, control: object, among: Among
) -> tuple[tuple[str, ...], Contrast]:
    """From arguments that are each one value or a list. One value serves for every treatment."""

    def listed(values: object, repeats: int) -> tuple:
        return tuple(values) if isinstance(values, list | tuple) else (values,) * repeats

    names = tuple(map(str, listed(treatment, 1)))
    contrast = Contrast(listed(treated, len(names)), listed(control, len(names)), among)
    if not len(contrast.treated) == len(contrast.control) == len(set(names)):
        raise InputError(f"Give one treated and one control value for each of {listing(names)}, and name each once.")
    return names, contrast


def respond(
    data: Data | Model,
    graph: Graph,
    ends: tuple[Sequence[str], str],
    change: Change,
    approach: Approach | None,
    seed: int,
    progress: Progress,
) -> Response:
    """The response of the outcome to the treatments, which are the two `ends`, fitted to answer `change`."""
    approach = approach or Approach()
    if isinstance(data, Model):
        found = identify_in(None, data.graph, *ends)
        return Simulated(
            data, Route("simulation", found.treatments, found.outcome), approach, isinstance(change, Shift), seed
        )
    table = as_table(data)
    route = choose_route(table, identify_in(table, graph, *ends), approach)
    return fit_response(table, route, approach, reads_amounts(change, table, route.treatments), seed, progress)


def summarise(response: Response, change: Change) -> Effect:
    sample, worlds = response.sample, change.worlds(response)
    first, second, difference = response.compare(worlds.first, worlds.second, worlds.group)
    unsupported = _unsupported(response, worlds)
    cautions = (*worlds.cautions, *response.cautions)
    if unsupported > POOR_OVERLAP:
        cautions += (
            f"Overlap is poor: for {percent(unsupported)} of the rows, hardly any similar row had the treatment "
            "being compared. For them the answer rests on the model alone, and the interval may be too narrow.",
        )
    has_ratios = sample.is_chance and not response.cautions and all(0 < mean.value < 1 for mean in (first, second))

    def ratio(scale: Callable[[Linearised], Linearised]) -> Estimate | None:
        if not has_ratios:
            return None
        logged = (scale(first) - scale(second)).estimate(sample.clusters)
        value, low, high = np.exp(np.minimum([logged.value, logged.low, logged.high], 700)).tolist()
        return Estimate(value, low, high, sample.rows)

    return Effect(
        difference.value,
        difference.low,
        difference.high,
        int(sample.observed.sum()),
        (*response.assumptions, *_sampling_assumptions(response), *cautions),
        route=response.route,
        means=(first.estimate(sample.clusters), second.estimate(sample.clusters)),
        risk_ratio=ratio(lambda risk: risk.mapped(math.log, 1 / risk.value)),
        odds_ratio=ratio(lambda risk: risk.mapped(lambda p: math.log(p / (1 - p)), 1 / (risk.value - risk.value**2))),
        group_rows=int(np.count_nonzero(sample.shares(worlds.group))),
        unsupported=unsupported,
        cautions=cautions,
    )


def _unsupported(response: Response, worlds: Worlds) -> float:
    if not isinstance(response, Adjusted):
        return 0.0
    supposed = [setting for setting in (worlds.first, worlds.second) if setting is not worlds.group.received]
    lacking = np.any([response.weights.unsupported(setting) for setting in supposed], axis=0)
    return float(response.sample.shares(worlds.group) @ lacking)


def _sampling_assumptions(response: Response) -> list[str]:
    if response.route.method in ("simulation", "no path"):
        return []
    clusters = response.sample.clusters
    units = "Rows are" if clusters is None else f"The {counted(int(clusters.max()) + 1, 'cluster')} are"
    sentences = [
        f"{units} independent, and the graph is taken as given: the interval does not allow for a wrong graph."
    ]
    if response.sample.stands_for is not None:
        sentences.append("Rows left out for a gap are like the complete rows that match them in the other columns.")
    return sentences
