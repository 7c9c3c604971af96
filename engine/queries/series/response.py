"""The response to a change, step by step, by local projections (Jordà 2005): each later outcome is an effect."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from numbers import Real
from operator import add

import numpy as np
import pandas as pd
from scipy.linalg import solve_triangular, toeplitz

from ...basics import DEFAULT_SEED, Floats, Integers, Progress, no_progress
from ...errors import InputError, NotIdentified
from ...estimation.contrast import Contrast, Manipulation, Shifting
from ...estimation.duration import refuse_duration
from ...estimation.effect import as_effect
from ...estimation.estimate import Estimate, Linearised
from ...estimation.events import is_amount
from ...estimation.fitting import fit_response, plan_for, response_on
from ...estimation.response import Response
from ...estimation.route import Approach
from ...estimation.sampling import draw_sample
from ...graph.dag import Edge, Graph
from ...phrasing import counted
from ...stats.regression.absorbing import Absorber
from ...stats.series.calendar import is_clock, seasons_named, seldom_changes
from ...stats.tensor import span
from ...table.column import Column
from ...table.names import unused_name
from ...table.table import Data, Table, as_table
from ...table.timeline import FEWEST_LONG_STEPS, Timeline

MOST_STEPS = 60


def long_timeline(table: Table) -> Timeline:
    if table.timeline is None:
        raise InputError("This question needs a time. Name its column on the Data page, or with Roles(time=…).")
    if not table.timeline.is_long:
        raise InputError(
            f"This question needs series of at least {FEWEST_LONG_STEPS} steps, with one row to a step. If several "
            f"rows share a “{table.roles.time}”, make what tells them apart the unit."
        )
    return table.timeline


def has_response(line: Timeline, column: Column) -> bool:
    """Whether it changes freely enough for its effect at one step to be told from that at the next."""
    values, is_category = column.values, len(column.levels) > 2 and not is_amount(column)
    return not (is_category or is_clock(line, values) or seasons_named(line, values) or seldom_changes(line, values))


def most_steps(line: Timeline) -> int:
    return min(MOST_STEPS, len(line.order) // line.unit_count // 3)


@dataclass(frozen=True, eq=False)
class _Step:
    estimate: Estimate
    #: With its influence by the units that all steps share.
    shared: Linearised

    def raised(self, by: Linearised) -> "_Step":
        shared, old = self.shared + by, self.estimate
        wider = max(shared.margin - self.shared.margin, 0)
        low, high = old.low + by.value - wider, old.high + by.value + wider
        return _Step(replace(old, value=old.value + by.value, low=low, high=high), shared)


def _step(response: Response, change: Manipulation, units: Integers) -> _Step:
    worlds, sample = change.worlds(response), response.sample
    difference = response.compare(worlds.first, worlds.second, worlds.group)
    found, labels = difference.first - difference.second, np.zeros(sample.unit_count, int)
    labels[sample.units] = units[sample.positions]
    shared = replace(found, influence=1.0 * np.bincount(labels, found.influence, units.max() + 1))
    return _Step(as_effect(response, worlds, difference), shared)


def effect_over_time(
    data: Data,
    graph: Graph,
    treatment: str,
    outcome: str,
    by: float = 1,
    steps: int = 10,
    lasting: bool = False,
    *,
    seed: int = DEFAULT_SEED,
    progress: Progress = no_progress,
) -> pd.DataFrame:
    """The change in the mean outcome at each step after the treatment is raised.

    Args:
        data: A table with a time role.
        graph: Over the plain columns. It decides what to adjust for within a step; the past is always adjusted for.
        treatment, outcome: The two columns.
        by: How much the treatment is raised. One of two values goes from the first to the second, or with -1 back.
        steps: The last step to report.
        lasting: Hold the treatment `by` above what it would have been, at every step. Otherwise it is raised once,
            and its later values follow as they usually do.
        seed, progress: For the folds; called with the share done.

    Returns:
        `value`, `low` and `high` (95%), indexed by step from 0. `attrs` holds `assumptions`, `cautions`, `rows_used`,
        the steps that are `disputed` among the graph's rivals, and the `question` that would narrow them most.
    """
    refuse_duration(outcome, "An effect over time")
    table = as_table(data)
    line, column = long_timeline(table), table.column(treatment)
    if not isinstance(steps, int | np.integer) or not 0 <= steps <= most_steps(line):
        raise InputError(f"These series can be followed for 0 to {counted(most_steps(line), 'step')}, not {steps!r}.")
    if not has_response(line, column):
        raise InputError(
            f"“{treatment}” seldom changes, follows the calendar or has several categories, so it has no response "
            "step by step. Ask for its effect as a whole."
        )
    is_switch = len(column.levels) == 2
    if not (isinstance(by, Real) and 0 < abs(by) < np.inf) or (is_switch and by not in (1, -1)):
        raise InputError(
            f"“{treatment}” can be changed by {'1 or -1' if is_switch else 'any number but 0'}, not {by!r}."
        )
    off, on = column.levels[:: int(by)] if is_switch else (0, 0)
    change: Manipulation = Contrast((on,), (off,)) if is_switch else Shifting(by)

    plan = plan_for(table, graph, [treatment], outcome, change, None, seed)
    outcomes = plan.outcome.scored(table.column(outcome).values).values
    later = _LaterSteps(table, graph, treatment, outcome, change, plan.past, seed)
    found = [_step(fit_response(table, plan), change, later.units)]
    own = [Linearised(1.0, 0 * found[0].shared.influence)]
    amounts = column.values if is_switch else column.amounts(column.values)
    for step in range(1, steps + 1):
        progress(step / (steps + 1))
        found.append(later.of(line.lagged(outcomes, -step)).raised(later.leaked([one.shared for one in found])))
        own += [later.of(line.lagged(amounts, -step)).shared * (1 / by) + later.leaked(own)] if lasting else []
    estimates = [one.estimate for one in found]
    limits = _held(found, own) if lasting else [(one.value, one.low, one.high) for one in estimates]
    frame = pd.DataFrame(limits, pd.RangeIndex(steps + 1, name="step"), ["value", "low", "high"])
    cautions = estimates[0].cautions
    assumptions = tuple(one for one in estimates[-1].assumptions if one not in estimates[-1].cautions)
    question = next((one.doubt.question for one in estimates if one.doubt and one.doubt.question), None)
    frame.attrs.update(assumptions=assumptions, cautions=cautions, rows_used=estimates[0].rows_used, question=question)
    disputed = np.array([one.is_disputed for one in estimates])
    frame.attrs["disputed"] = np.flatnonzero(disputed.cumsum() if lasting else disputed).tolist()
    return frame


class _LaterSteps:
    """Any variable of this step may affect a later one, and any hidden cause of the outcome may too."""

    def __init__(
        self,
        table: Table,
        graph: Graph,
        treatment: str,
        outcome: str,
        change: Manipulation,
        past: tuple[str, ...] | None,
        seed: int,
    ) -> None:
        name = unused_name(f"later {outcome}", {*table.kinds, *graph.nodes})

        def extended(pairs: Sequence[Edge]) -> list[Edge]:
            return [*pairs, *((end, name) for pair in pairs for end in pair)]

        wider = replace(
            graph,
            edges=[*graph.edges, *((node, name) for node in graph.nodes)],
            confounded=extended(graph.confounded),
            possibly_confounded=extended(graph.possibly_confounded),
        )
        self._table = table.changed({name: table.column(outcome).values}, {name: "continuous"})
        try:
            plan = plan_for(self._table, wider, [treatment], name, change, Approach("adjustment"), seed)
        except NotIdentified as error:
            raise NotIdentified(
                f"A hidden cause of “{treatment}” may also act at later steps, so its response over time cannot be "
                "told from the data. Measure that cause, and add it to the graph."
            ) from error
        self._plan, self._change = replace(plan, past=past), change
        self._sample = draw_sample(self._table, self._plan)
        #: For each row of the table. Rows outside the sample share the last.
        self.units = np.full(len(table.frame), self._sample.unit_count)
        self.units[self._sample.positions] = self._sample.units
        self._line, sample = long_timeline(table), self._sample
        units = Absorber([1.0 * self._line.units[sample.positions]], np.ones(sample.rows))
        terms = np.zeros((0, sample.rows)) if sample.timing.terms is None else sample.timing.terms
        self._levels, basis = units.sizes[0], span(units.within(terms).T)
        # With a last row of zeros, for steps that the data do not have.
        self._basis = np.zeros((len(table.frame) + 1, basis.shape[1]))
        self._basis[sample.positions] = basis
        self._leverages: list[float] = []

    def leaked(self, earlier: Sequence[Linearised]) -> Linearised:
        """What the next step's estimate lacks, given those before it (after Herbst and Johannsen).

        Levels, trend and past are fitted on later rows too, and so take a little of the response to later changes.
        That is only the leading term, so half as much again is left in doubt.
        """
        for lag in range(len(self._leverages) + 1, len(earlier) + 1):
            self._leverages.append(self._levels + np.vdot(self._basis[:-1], self._basis[self._line.earlier(lag)]))
        spare = max(self._sample.rows - self._levels * (1 + len(earlier)) - self._basis.shape[1], 1)
        found = reduce(add, (one * (own / spare) for one, own in zip(reversed(earlier), self._leverages, strict=False)))
        return replace(found, allowance=math.hypot(found.allowance, found.value / 2))

    def of(self, values: Floats) -> _Step:
        sample = self._sample
        outcome = replace(sample.outcome, values=values[sample.positions])
        sample = replace(sample, outcome=outcome, recorded=np.ones(sample.rows))
        sample = sample.subset(np.flatnonzero(sample.observed))
        return _step(response_on(self._table, self._plan, sample), self._change, self.units)


def _held(outcome: list[_Step], own: list[Linearised]) -> list[tuple[float, float, float]]:
    """The sum of the responses to those pushes, one at each step, that keep the treatment where it was put."""

    def lagged(values: list[float]) -> Floats:
        return np.tril(toeplitz(values))

    carry, responses = lagged([one.value for one in own]), lagged([one.shared.value for one in outcome])
    pushes = solve_triangular(carry, np.ones(len(own)), lower=True)
    spread = lagged(list(pushes))
    # The delta method: the pushes are estimates too.
    through_pushes = -responses @ solve_triangular(carry, spread, lower=True)
    influence = spread @ [one.shared.influence for one in outcome] + through_pushes @ [one.influence for one in own]
    allowances = np.abs(spread) @ [one.shared.allowance for one in outcome]
    # What rival graphs add to each side of each step's interval is carried along.
    widths = np.array(
        [(one.estimate.value - one.estimate.low, one.estimate.high - one.estimate.value) for one in outcome]
    )
    beyond = np.maximum(widths - [[one.shared.margin] for one in outcome], 0)
    is_open = np.isinf(beyond).any(axis=1).cumsum() > 0
    beyond[is_open] = 0
    beyond = spread.clip(min=0) @ beyond - spread.clip(max=0) @ beyond[:, ::-1]
    beyond[is_open] = np.inf
    sums = map(Linearised, responses @ pushes, influence, allowances)
    limits = [
        (one.value, one.value - one.margin - below, one.value + one.margin + above)
        for one, (below, above) in zip(sums, beyond, strict=True)
    ]
    return [(outcome[0].estimate.value, outcome[0].estimate.low, outcome[0].estimate.high), *limits[1:]]
