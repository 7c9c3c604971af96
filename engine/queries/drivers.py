"""What drives an outcome? The effect of a realistic change in each other variable, exactly as `effect` gives it."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import ndtri

from ..basics import DEFAULT_SEED, NORMAL_95, Floats, Progress, Value, no_progress
from ..errors import InputError, NotIdentified
from ..estimation.contrast import Contrast, Manipulation, Shifting, default_contrast
from ..estimation.duration import Duration
from ..estimation.effect import summarise
from ..estimation.estimate import Estimate
from ..estimation.events import Event, Subject, column_name
from ..estimation.fitting import Source, as_source, column_of, respond
from ..estimation.outcome import Outcome
from ..estimation.response import Response
from ..estimation.route import Approach
from ..estimation.routes.simulated import model_columns
from ..estimation.sample import Group
from ..graph.dag import Graph
from ..model.model import Model
from ..phrasing import cell
from ..table.code_values import UnsettledCode
from ..table.column import Column, all_whole, spelled
from ..table.table import Data, Table
from ..table.wild_values import wild_cells

#: A category is compared only if it has this many rows, and this share of an average category's.
_FEWEST_ROWS, _LEAST_SHARE = 15, 0.2
#: If a rise would take more of the rows past the largest value, two values about the mean are compared instead.
_MOST_BEYOND = 0.05


@dataclass(frozen=True, eq=False)
class Driver:
    name: str
    #: None if it does not vary.
    change: Manipulation | None
    #: NaN, with no bounds, where there is a `refusal`.
    effect: Estimate
    #: With the outcome. For categories, among the rows at the two that are compared.
    correlation: float = math.nan
    refusal: str = ""
    #: In a series: the step that the effect falls within, and whether the graph lets more of it follow.
    step: str = ""
    acts_later: bool = False
    #: For a date, that from which the `change` counts days.
    origin: pd.Timestamp | None = None

    def spelled(self, value: Value) -> str:
        return spelled(value, self.origin)

    @property
    def doing(self) -> str:
        """As in "+2.5" and "no → yes"."""
        if isinstance(self.change, Contrast):
            return f"{self.spelled(self.change.control[0])} → {self.spelled(self.change.treated[0])}"
        return f"+{cell(self.change.by)}" + " days" * (self.origin is not None) if self.change else ""

    @property
    def note(self) -> str:
        later = [f"This is the effect within the same {self.step or 'step'}; more may follow."] * self.acts_later
        denied = ["The data contradict the graph, which gives it no effect."] * bool(self.effect.contradiction)
        return self.refusal or " ".join([*denied, *self.effect.cautions, *later])


@dataclass(frozen=True, eq=False)
class Drivers:
    outcome: Outcome
    #: Largest in size first.
    ranked: tuple[Driver, ...]

    @property
    def step(self) -> str:
        return next((one.step or "step" for one in self.ranked if one.step or one.acts_later), "")

    @cached_property
    def clear(self) -> tuple[Driver, ...]:
        """Those whose effect stands in every rival graph, and is not just the luckiest of many."""
        tested = [one for one in self.ranked if one.effect.low < one.effect.high and not one.refusal]
        return tuple(
            one for one in tested if _among(one.effect, len(tested)).excludes_zero and not one.effect.poor_overlap
        )

    def frame(self) -> pd.DataFrame:
        def row(one: Driver) -> tuple:
            change, effect = one.change, one.effect
            levels = (*change.treated, *change.control) if isinstance(change, Contrast) else (None, None)
            by = change.by if isinstance(change, Shifting) else math.nan
            figures = effect.value, effect.low, effect.high, one.correlation
            return *figures, one in self.clear, one.doing, by, *levels, one.note

        columns = ["value", "low", "high", "correlation", "clear", "change", "by", "treated", "control", "note"]
        index = pd.Index([one.name for one in self.ranked], name="variable")
        frame = pd.DataFrame([row(one) for one in self.ranked], index, columns, object)
        return frame.astype(dict.fromkeys([*columns[:4], "by"], float) | {"clear": bool, "change": str, "note": str})


def drivers(
    data: Data | Model,
    graph: Graph,
    outcome: Subject,
    *,
    approach: Approach | None = None,
    seed: int = DEFAULT_SEED,
    progress: Progress = no_progress,
) -> pd.DataFrame:
    """Rank the graph's other variables by what a realistic change in each would do to the outcome.

    A number rises by one standard deviation, and a variable with levels switches between two of them.

    Args:
        data, graph, outcome, seed, progress: As for `effect`.
        approach: Its `cluster` and `event` apply to every effect.

    Returns:
        By variable, largest in size first: the effect (`value`), its 95% interval (`low`, `high`), the plain
        `correlation`, whether the effect is `clear` among so many, the `change` in words and a `note` of any cautions.
        The change is also given as `by`, for `shift_effect`, or as `treated` and `control`, for `effect`; for a date,
        these count days from its first. An effect that cannot be estimated is NaN, and its note says why.
    """
    return rank_drivers(as_source(data), graph, outcome, approach or Approach(), seed, progress).frame()


def rank_drivers(
    source: Source, graph: Graph, outcome: Subject, approach: Approach, seed: int, progress: Progress = no_progress
) -> Drivers:
    graph, target = source.graph if isinstance(source, Model) else graph, column_name(outcome)
    graph.require(target)
    own = {target, outcome.event, outcome.start} if isinstance(outcome, Duration) else {target}
    # A row's unit and time say which row it is, and nobody can change them.
    own |= set() if isinstance(source, Model) else {*source.roles.unit_columns, source.roles.time}
    names = [name for name in graph.order if name not in own and (isinstance(source, Model) or name in source.kinds)]
    if not names:
        raise InputError(f"The graph has no other variable than “{target}”. Add those that may drive it.")
    if approach.event is not None and isinstance(outcome, str):
        outcome = Event(target, "is", approach.event)
    trials, found = _Trials(source, graph, outcome, approach.cluster, seed), list[Driver]()
    for name in names:
        progress(len(found) / len(names))
        found.append(trials.driver(name))
    found.sort(key=lambda one: (bool(one.refusal), -abs(np.nan_to_num(one.effect.value)), one.name))
    return Drivers(trials.measure, tuple(found))


class _Trials:
    def __init__(self, source: Source, graph: Graph, outcome: Subject, cluster: str | None, seed: int) -> None:
        self._source, self._graph, self._outcome = source, graph, outcome
        self._approach, self._seed = Approach(cluster=cluster), seed
        self._simulated = model_columns(source, seed) if isinstance(source, Model) else {}
        column = self._column(column_name(outcome))
        default_contrast(column)  # It refuses a column that does not vary.
        self.measure = Outcome.asked(column, outcome)
        # Censored times have no plain correlation.
        self._scores = self.measure.scores(column.values) * (math.nan if self.measure.duration else 1)
        weights = source.weights() if isinstance(source, Table) else None
        self._weights = np.ones(len(column.values)) if weights is None else np.nan_to_num(weights)

    def _column(self, name: str) -> Column:
        return self._simulated.get(name) or column_of(self._source, name)

    def driver(self, name: str) -> Driver:
        found = Driver(name, None, Estimate(math.nan, -math.inf, math.inf, 0))
        try:
            column = self._column(name)
            change = self._usual_change(column)
            levels, found = _common_levels(column), replace(found, change=change, origin=column.origin)
            if len(levels) <= 2:
                found = replace(found, correlation=self._correlation(column, change))
            asked = self._source, self._graph, [name], self._outcome, change, self._approach, self._seed
            response, pairs = respond(*asked, no_progress), 1
            if len(levels) > 2 and response.has_estimate:
                change, pairs = _widest_switch(response, levels), math.comb(len(levels), 2)
            effect, step = _among(summarise(response, change), pairs), response.sample.timing.within
        except UnsettledCode:
            raise
        except (InputError, NotIdentified) as error:
            return replace(found, refusal=error.on_a_page)
        later = bool(step or self._graph.lagged) and self.measure.name in self._graph.reached_in_time(name)
        correlation = self._correlation(column, change)
        return replace(found, change=change, effect=effect, correlation=correlation, step=step or "", acts_later=later)

    def _usual_change(self, column: Column) -> Manipulation:
        treated, control = default_contrast(column)
        if column.levels:
            return Contrast((treated,), (control,))
        values = np.where(wild_cells(column), np.nan, column.values)
        spread = math.sqrt(self._covariance(values, values)[0, 0])
        if not spread:
            raise InputError(f"“{column.name}” varies in too few rows to compare.")
        decimals = 0 if column.kind == "count" else 2 - math.floor(math.log10(spread))
        step, values = round(spread, decimals) or 1.0, values[~np.isnan(values)]
        if np.mean(values + step > values.max()) <= _MOST_BEYOND:
            return Shifting(step)
        decimals = 0 if all_whole(values) else decimals
        low = round(float(max(values.min(), min(values.mean() - step / 2, values.max() - step))), decimals)
        return Contrast((round(low + step, decimals),), (low,))

    def _covariance(self, first: Floats, second: Floats) -> Floats:
        rows = ~np.isnan(first + second) & (self._weights > 0)
        return np.cov(first[rows], second[rows], aweights=self._weights[rows]) if rows.sum() > 2 else np.zeros((2, 2))

    def _correlation(self, column: Column, change: Manipulation) -> float:
        values = column.amounts(column.values)
        if isinstance(change, Contrast) and column.kind in ("nominal", "binary"):
            at = [column.values == column.encode(level) for level in (*change.control, *change.treated)]
            values = np.select(at, [0.0, 1.0], np.nan)
        covariance = self._covariance(values, self._scores)
        return float(covariance[0, 1] / spread) if (spread := np.prod(np.sqrt(covariance.diagonal()))) else math.nan


def _common_levels(column: Column) -> list[Value]:
    if column.kind != "nominal":
        return []
    counts = np.bincount(column.values[~np.isnan(column.values)].astype(int), minlength=len(column.levels))
    least = max(_FEWEST_ROWS, _LEAST_SHARE * counts.mean())
    return [level for level, count in zip(column.levels, counts, strict=True) if count >= least]


def _widest_switch(response: Response, levels: list[Value]) -> Contrast:
    (column,) = response.sample.treatments
    order = np.argsort([response.mean({column.name: column.encode(level)}, Group()).value for level in levels])
    return Contrast((levels[order[-1]],), (levels[order[0]],))


def _among(effect: Estimate, count: int) -> Estimate:
    """With an interval that holds for this many at once (Bonferroni), as it must for one that is picked from them."""
    own = effect.on_best_graph
    if count == 1 or not own.is_bounded:
        return effect
    more = (own.high - own.low) / 2 * (-ndtri(0.025 / count) / NORMAL_95 - 1)
    return replace(effect, low=float(effect.low - more), high=float(effect.high + more))
