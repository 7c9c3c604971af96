"""Which mechanisms changed, and each one's Shapley value (Budhathoki, Janzing, Blöbaum and Ng 2021)."""

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from ...basics import DEFAULT_SEED, Progress, no_progress
from ...errors import InputError, NotIdentified
from ...estimation.doubting import SPANS_RIVALS
from ...estimation.duration import refuse_duration
from ...estimation.estimate import Estimate
from ...estimation.events import Subject, column_name
from ...estimation.outcome import Outcome
from ...graph.dag import Graph
from ...graph.edges import Edge
from ...phrasing import quoted
from ...stats.independence import holm
from ...stats.invariance import change_p_value
from ...stats.series.row_order import order_cautions
from ...table.stacking import stacked
from ...table.table import Data, Table, as_table
from .linear import LinearShares, RivalShares
from .samples import FEWEST_UNITS, TwoSamples, two_samples
from .series import in_stretches, refuse_lagged
from .switching import Switchboard, TwoCurves

CHANCE = "chance"
#: The chance that any mechanism that did not change is taken to have.
_LEVEL = 0.05
#: About what a cause gives that moved by two and a half standard deviations.
_POOR_SEPARATION = 0.6

Diagnosis = Literal[
    "it moved by itself",
    "it responds differently",
    "its inputs moved",
    "no change found",
    "it does not reach the outcome",
    "it only tells the samples apart",
]


@dataclass(frozen=True, eq=False)
class Share:
    part: Estimate
    diagnosis: Diagnosis
    #: Of "its mechanism is the same", corrected for the number of mechanisms. NaN if it was not tested.
    p_value: float = math.nan
    curves: TwoCurves | None = None
    #: Its causes that only tell the samples apart, and whose effect on it is therefore in its part.
    stands_for: tuple[str, ...] = ()

    @property
    def changed(self) -> bool:
        return self.p_value < _LEVEL


@dataclass(frozen=True, eq=False)
class ExplainedChange:
    outcome: Outcome
    #: The outcome's mean in each sample, and the second less the first.
    means: tuple[float, float]
    change: Estimate
    #: By variable, largest first, and what they leave of the change.
    shares: dict[str, Share]
    chance: Estimate
    rows: tuple[int, int]
    notes: tuple[str, ...]

    def frame(self) -> pd.DataFrame:
        parts = [*self.shares.values(), Share(self.chance, "no change found")]
        frame = pd.DataFrame(
            [(one.part.value, one.part.low, one.part.high, one.changed, one.p_value, one.diagnosis) for one in parts],
            pd.Index([*(name + " (column)" * (name == CHANCE) for name in self.shares), CHANCE], name="variable"),
            ["value", "low", "high", "changed", "p_value", "diagnosis"],
        )
        frame.loc[CHANCE, "diagnosis"] = "the remainder"
        change = self.change
        frame.attrs = {"means": self.means, "rows": self.rows, "notes": self.notes}
        frame.attrs |= {"assumptions": change.assumptions, "cautions": change.cautions}
        return frame


def explain_change(
    before: Data,
    after: Data,
    graph: Graph,
    outcome: Subject,
    *,
    seed: int = DEFAULT_SEED,
    progress: Progress = no_progress,
) -> pd.DataFrame:
    """Divide the change in the outcome's mean among the variables whose own mechanism changed.

    Args:
        before, after: Two periods or groups, with the same columns.
        graph: Which variables cause which, in both.
        outcome: A column, or an `Event` for its chance.
        seed, progress: For the folds and the draws; called with the share done.

    Returns:
        By variable, largest first: its part (`value`), a 95% interval (`low`, `high`), whether its mechanism `changed`,
        that test's `p_value` and a `diagnosis` in words. A last row, `chance`, makes the values add up to the change.
        `attrs` holds the two `means`, the `rows` used, `notes`, `assumptions` and `cautions`.
    """
    return divide_change(as_table(before), as_table(after), graph, outcome, seed, progress).frame()


class Comparable(NamedTuple):
    both: Table
    samples: TwoSamples
    #: Without the variables that only tell the samples apart; `upstream` is the outcome and its causes.
    graph: Graph
    upstream: Graph
    #: For each such variable that is a cause, those whose parts take in its effect.
    absorbing: dict[str, list[str]]
    premises: tuple[str, ...]


def comparable(before: Table, after: Table, graph: Graph, target: str, seed: int) -> Comparable:
    """The quick first half of `divide_change`. It refuses samples whose rows cannot be compared one by one."""
    needed = graph.ancestors(target) | {target}
    refuse_lagged(graph, target)
    both = stacked(before, after, needed)
    # Rival graphs can bring in other variables, if both samples have enough of them.
    others = set(graph.nodes if graph.has_doubt else ()).intersection(before.kinds, after.kinds) - needed
    others = {
        name for name in others if min(both.frame[name][: len(before.frame)].count(), after.frame[name].count()) >= 10
    }
    samples = two_samples(both, len(before.frame), graph.ordered(needed | others), seed)
    labels = [name for name in samples.names if name != target and samples.gives_away(name)]
    absorbing = {name: graph.ordered(needed.intersection(graph.children(name))) for name in labels if name in needed}
    graph = graph.subgraph(set(samples.names) - set(labels))
    upstream = graph.subgraph(graph.ancestors(target) | {target})
    for name in upstream.order:
        samples.require_rows([name, *upstream.parents(name)])
    samples, premises = in_stretches(samples, (before, after), upstream)
    _require_comparable(samples, target)
    return Comparable(both, samples, graph, upstream, absorbing, premises)


def divide_change(
    before: Table, after: Table, graph: Graph, outcome: Subject, seed: int, progress: Progress = no_progress
) -> ExplainedChange:
    refuse_duration(outcome, "Explaining a change")
    target, listed = column_name(outcome), graph.nodes
    both, samples, graph, upstream, absorbing, premises = comparable(before, after, graph, target, seed)
    measure = Outcome.asked(samples.columns[target], outcome)
    shares, strained = _shares(samples, graph, upstream, measure, seed, progress)
    rows = tuple(int(side.sum()) for side in samples.sides)
    unknown, nothing = Estimate(0.0, -math.inf, math.inf, sum(rows)), Estimate(0.0, 0.0, 0.0, sum(rows))
    for name, share in shares.items():
        shares[name] = replace(share, stands_for=tuple(label for label in absorbing if name in absorbing[label]))
    shares |= {name: Share(unknown, "it only tells the samples apart") for name in absorbing}
    shares |= {name: Share(nothing, "it does not reach the outcome") for name in listed if name not in shares}

    means = _observed_means(both, len(before.frame), outcome)
    first, second = samples.means(measure.scores(samples.table.column(target).values))
    change = replace(second - first, value=means[1] - means[0])
    chance = replace(change, value=change.value - sum(one.part.value for one in shares.values())).estimate(sum(rows))
    cautions = [*_cautions(absorbing, strained, chance, shares.values()), *order_cautions(before, upstream.order)]
    assumptions = *_assumptions(samples, upstream, bool(premises), graph.has_doubt), *premises
    return ExplainedChange(
        measure,
        means,
        replace(change.estimate(sum(rows)), assumptions=assumptions, cautions=tuple(dict.fromkeys(cautions))),
        dict(sorted(shares.items(), key=lambda item: (-abs(item[1].part.value), item[0]))),
        chance,
        (rows[0], rows[1]),
        tuple(_notes(samples, both, upstream.order)),
    )


def _require_comparable(samples: TwoSamples, target: str) -> None:
    if np.nanmin(values := samples.columns[target].values) == np.nanmax(values):
        raise InputError(f"“{target}” has the same value in every row, so there is no change to explain.")
    if samples.fewest_units < FEWEST_UNITS:
        raise InputError(
            f"Telling a change from chance takes at least {FEWEST_UNITS} independent groups of rows by "
            f"{quoted(samples.table.roles.unit_columns or [samples.table.roles.time])} in each sample, and one has "
            f"{samples.fewest_units}."
        )


def _shares(
    samples: TwoSamples, graph: Graph, upstream: Graph, measure: Outcome, seed: int, progress: Progress
) -> tuple[dict[str, Share], list[str]]:
    """Of every variable in the graph, and those whose causes hardly overlap between the samples."""
    columns, sides, raw = samples.columns, 1.0 * samples.is_after, list[float]()
    for name in upstream.order:
        progress(0.3 * len(raw) / len(upstream.order))
        causes = [columns[parent] for parent in upstream.parents(name)]
        raw.append(change_p_value(columns[name], causes, sides, samples.sampling_weights, seed))
    p_values = dict(zip(upstream.order, holm(raw).tolist(), strict=True))
    changed = {name for name, p_value in p_values.items() if p_value < _LEVEL}
    for pair in _upset_by(upstream.confounded, upstream, changed):
        raise NotIdentified(
            f"A hidden common cause links {quoted(pair)}, so the data cannot tell whose change it is. Measure that "
            "cause and add it to the graph."
        )
    simulated, curves = {}, {}
    if changed:
        board = Switchboard(samples, upstream, changed, seed)
        simulated, curves = board.shares(measure, lambda done: progress(0.5 + 0.4 * done)), board.curves(measure)

    linear = LinearShares(samples, measure)
    quick, pooled = (linear.shares(upstream, measure.name, names) for names in ((), p_values.keys() - changed))
    strained = [name for name in quick if linear.mechanism(name, upstream.parents(name)).separation > _POOR_SEPARATION]
    rivals = RivalShares(linear, graph, measure.name, _upset_by(upstream.possibly_confounded, upstream, changed))
    shares = {}
    for name in graph.order:
        value = low = high = correction = 0.0
        diagnosis: Diagnosis = "it does not reach the outcome"
        if name in changed:
            value, margin = simulated[name]
            # Pooling hands this variable any later change that was missed, most of all where samples hardly overlap.
            unpooled = value + quick[name].value - pooled[name].value
            unseen = (quick[other].margin for other in strained if other in upstream.descendants(name) - changed)
            margin, correction = math.hypot(margin, *unseen), value - quick[name].value
            low, high = min(value - margin, unpooled), max(value + margin, unpooled)
            diagnosis = "it responds differently" if upstream.parents(name) else "it moved by itself"
        elif name in quick:
            low, high = min(0.0, quick[name].interval()[0]), max(0.0, quick[name].interval()[1])
            diagnosis = "its inputs moved" if upstream.ancestors(name) & changed else "no change found"
        part = rivals.widened(name, Estimate(value, low, high, len(sides)), correction)
        shares[name] = Share(part, diagnosis, p_values.get(name, math.nan), curves.get(name))
    return shares, strained


def _upset_by(pairs: Iterable[Edge], graph: Graph, changed: Collection[str]) -> dict[Edge, set[str]]:
    """For each hidden cause that makes a variable seem to respond differently, the parts that it leaves unknown."""
    return {
        pair: {*pair, *graph.ancestors(pair).intersection(changed)}
        for pair in pairs
        if any(name in changed and graph.parents(name) for name in pair)
    }


def _observed_means(both: Table, first_rows: int, outcome: Subject) -> tuple[float, float]:
    column, weights = both.column(column_name(outcome)), both.weights()
    scores = Outcome.asked(column, outcome).scores(column.values)
    weights = np.nan_to_num(1.0 if weights is None else weights) * ~np.isnan(scores)
    first, second = (
        float(np.average(np.nan_to_num(scores[rows]), weights=weights[rows]))
        for rows in (slice(first_rows), slice(first_rows, None))
    )
    return first, second


def _cautions(
    absorbing: dict[str, list[str]], strained: list[str], chance: Estimate, shares: Iterable[Share]
) -> Iterable[str]:
    for name, children in absorbing.items():
        yield f"The samples share no value of “{name}”, so whatever it did is counted under {quoted(children)}."
    if strained:
        yield (
            f"The causes of {quoted(strained)} hardly overlap between the samples. Whether its inputs moved or it "
            "responds differently then rests on extending a curve."
        )
    if chance.excludes_zero:
        yield (
            "The remainder is larger than chance explains. Some changes may be too small to find one by one, or the "
            "rows with missing values or outliers may differ from the others."
        )
    yield from (caution for share in shares for caution in share.part.cautions)


def _assumptions(samples: TwoSamples, upstream: Graph, is_timed: bool, has_doubt: bool) -> Iterable[str]:
    yield (
        "The same graph holds in both samples. A cause that it lacks shows up as a change in the variables that it "
        "affects."
    )
    yield SPANS_RIVALS if has_doubt else "The graph is taken as given: the intervals do not allow for a wrong graph."
    if (unit := samples.table.roles.unit_columns) and samples.units is not None and not is_timed:
        yield f"The groups of rows by {quoted(unit)} are independent."
    elif not is_timed:
        yield "Rows are independent."
    if gapped := [name for name in upstream.order if samples.table.frame[name].hasnans]:
        yield f"Rows with no value for {quoted(gapped)} are like those that match them in its causes."


def _notes(samples: TwoSamples, both: Table, names: Collection[str]) -> Iterable[str]:
    if len(samples.weights) < len(both.frame):
        yield f"The two means are of all {len(both.frame):,} rows."
    if both.roles.weight:
        yield f"Each row counts as much as its “{both.roles.weight}” says."
    if any(samples.table.frame[name].hasnans for name in names):
        yield "Each mechanism uses the rows that have all it needs."
    if wild := [
        name for name in names if np.sum(~np.isnan(samples.columns[name].values)) < samples.table.frame[name].count()
    ]:
        yield f"In {quoted(wild)}, values far from all the others were left out of the parts as likely typing errors."
    if censored := [name for name in names if both.censoring(name) is not None]:
        yield f"Censored values of {quoted(censored)} count as their limit."
