"""Which way an effect will be estimated, decided before any number is computed."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from ..basics import Value
from ..errors import InputError, NotIdentified
from ..graph.adjustment import Adjustment
from ..graph.dag import Graph, name_set
from ..graph.doubt import Leeway
from ..graph.formula import Formula
from ..graph.identification import Identification, identify
from ..phrasing import listing, quoted
from ..table.table import Table

Method = Literal["adjustment", "front door", "formula", "instrument"]
MOST_FORMULA_LEVELS = 12
_MOST_LEVELS = 300
#: A covariate with a greater share of missing values is done without, where the graph allows.
_MOST_MISSING = 0.2


@dataclass(frozen=True)
class Approach:
    """Choices about how to estimate. The graph decides whatever is left as None."""

    method: Method | None = None
    #: In place of the optimal set. Refused unless the graph says that it is valid.
    adjust_for: tuple[str, ...] | None = None
    instrument: str | None = None
    #: A column that names the person or site whose rows are not independent.
    cluster: str | None = None
    #: Estimate the chance that the outcome takes this value, in place of its mean.
    event: Value | None = None


@dataclass(frozen=True)
class Route:
    method: Method | Literal["no path", "not identified", "simulation"]
    treatments: tuple[str, ...]
    outcome: str
    covariates: tuple[str, ...] = ()
    #: The mediators of a front door, the instrument, or the other variables of a formula.
    through: tuple[str, ...] = ()
    formula: Formula | None = field(default=None, compare=False)
    #: Members of the optimal set that were done without, for their many missing values or categories.
    passed_over: tuple[str, ...] = field(default=(), compare=False)
    #: The measured variables on the way from the treatments to the outcome.
    mediators: tuple[str, ...] = ()
    #: Why there is no route, if there is none.
    obstacle: str = ""

    @property
    def adjusted_for(self) -> tuple[str, ...] | None:
        """None on any other route than adjustment."""
        return self.covariates if self.method == "adjustment" else None


def identify_in(table: Table | None, graph: Graph, treatments: Sequence[str], outcome: str) -> Identification:
    """A node without a column counts as unmeasured."""
    if table is None:
        return identify(graph, treatments, outcome)
    for name in (*treatments, outcome):
        table.column(name)
    return identify(graph, treatments, outcome, [name for name in graph.nodes if name not in table.kinds])


def open_methods(table: Table, found: Identification) -> list[Method]:
    """Those that the graph and the data allow, the one with the fewest assumptions first."""
    methods: list[Method] = ["adjustment"] if found.optimal_set is not None else []
    if found.front_door:
        methods.append("front door")
    if found.method == "formula" and not _too_fine(table, found):
        methods.append("formula")
    if found.instruments:
        methods.append("instrument")
    return methods


def choose_route(table: Table, found: Identification, approach: Approach) -> Route:
    ends = found.treatments, found.outcome
    if not found.affects:
        return Route("no path", *ends)
    method = _method(table, found, approach)
    if method == "adjustment":
        mediators = tuple(
            sorted(set(found.adjustment.causal_nodes) - {*found.treatments, found.outcome} - found.unmeasured)
        )
        if approach.adjust_for is not None:
            return Route(method, *ends, _chosen_covariates(found, approach.adjust_for), mediators=mediators)
        adjustment = _without_later(found)
        covariates = _usable_covariates(table, adjustment)
        passed_over = tuple(sorted(set(adjustment.optimal_set or ()) - covariates))
        return Route(method, *ends, tuple(sorted(covariates)), passed_over=passed_over, mediators=mediators)
    if method == "front door" and (door := found.front_door):
        return Route(method, *ends, tuple(sorted(door.given)), tuple(sorted(door.mediators)))
    if method == "formula" and found.formula:
        others = tuple(name for name in found.formula.variables if name not in (*found.treatments, found.outcome))
        return Route(method, *ends, through=others, formula=found.formula)
    offered = [item for item in found.instruments if approach.instrument in (None, item.name)]
    if not offered:
        names = quoted(item.name for item in found.instruments)
        raise NotIdentified(f"“{approach.instrument}” is not an instrument in this graph, which offers {names}.")
    best = max(offered, key=lambda item: _association(table, item.name, found.treatments[0]))
    return Route("instrument", *ends, tuple(sorted(best.given)), (best.name,))


def _method(table: Table, found: Identification, approach: Approach) -> Method:
    wanted = approach.method or ("instrument" if approach.instrument else None)
    if wanted in (None, "adjustment") and (found.optimal_set is not None or approach.adjust_for is not None):
        return "adjustment"
    methods = open_methods(table, found)
    if not methods and found.obstacle:
        raise NotIdentified(found.obstacle.message)
    if found.method == "formula" and "formula" not in methods and (not methods or wanted == "formula"):
        raise NotIdentified(
            "The graph identifies this effect, but only by a formula that needs variables with few values, and "
            f"{quoted(_too_fine(table, found))} can take many. Group the values into bands."
        )
    if wanted and wanted not in methods:
        raise NotIdentified(f"This graph does not allow the method “{wanted}”. It allows: {', '.join(methods)}.")
    return wanted or methods[0]


def has_too_many_levels(levels: int, rows: int) -> bool:
    return levels > min(_MOST_LEVELS, rows // 2)


def _without_later(found: Identification) -> Adjustment:
    """What is said to come after the treatment may lie on a path that the search missed."""
    if later := Leeway(found.graph).unlinked_after(found.treatments):
        narrower = replace(found.adjustment, unmeasured=found.adjustment.unmeasured | later)
        if narrower.optimal_set is not None:
            return narrower
    return found.adjustment


def _usable_covariates(table: Table, adjustment: Adjustment) -> frozenset[str]:
    """The optimal set, with each member that would cost many rows dropped or replaced if a valid set remains."""

    def rows_lost(name: str) -> float:
        series = table.frame[name]
        unusable = table.kind_in_use(name) == "nominal" and has_too_many_levels(series.nunique(), len(series))
        return 1.0 if unusable else series.isna().mean()

    best = adjustment.optimal_set or frozenset()
    for loss, name in sorted(((rows_lost(name), name) for name in best), reverse=True):
        if loss > _MOST_MISSING:
            without = replace(adjustment, unmeasured=adjustment.unmeasured | {name})
            other = without.optimal_set
            if other is not None and all(rows_lost(added) <= _MOST_MISSING for added in other - best):
                adjustment, best = without, other
    return best


def _chosen_covariates(found: Identification, chosen: Sequence[str]) -> tuple[str, ...]:
    names = name_set(chosen)
    check = found.adjustment.check(names)
    if not check.valid:
        reasons = " ".join(problem.sentence for problem in check.problems)
        raise NotIdentified(f"Adjusting for {listing(sorted(names))} would give a biased answer. {reasons}")
    return tuple(sorted(names))


def _too_fine(table: Table, found: Identification) -> list[str]:
    names = found.formula.variables if found.formula else ()
    return [name for name in names if name != found.outcome and table.frame[name].nunique() > MOST_FORMULA_LEVELS]


def _association(table: Table, first: str, second: str) -> float:
    pair = np.array([table.column(name).values for name in (first, second)])
    pair = pair[:, np.isfinite(pair).all(axis=0)]
    if pair.size == 0:
        raise InputError(f"No row has values for both “{first}” and “{second}”.")
    return abs(np.corrcoef(pair)[0, 1]) if np.ptp(pair, axis=1).all() else 0.0
