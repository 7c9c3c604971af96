"""An experiment's results in sentences, a table and charts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pandas as pd
import plotly.graph_objects as go

from ...basics import Value
from ...estimation.estimate import Estimate
from ...phrasing import cell, counted, listing, number, p_value
from ...queries.experiments.comparing import ArmEffect
from ..common.answer import Answer
from ..common.charts import interval_chart
from ..common.firmness import capitalised

_MOST_CHARTS, _MOST_NAMED = 4, 4


@dataclass(frozen=True)
class Result:
    """One outcome in one arm."""

    arm: str
    treated: Value
    control: Value
    effect: ArmEffect

    @property
    def measure(self) -> str:
        return self.effect.measure.text

    @property
    def arm_name(self) -> str:
        return f"{self.arm} = {cell(self.treated)}"

    @property
    def is_clear(self) -> bool:
        return self.effect.corrected.excludes_zero

    def figure(self, difference: float) -> str:
        return number(difference * (100 if self.effect.measure.is_chance else 1))

    @property
    def unit(self) -> str:
        return " percentage points" * self.effect.measure.is_chance

    def size(self, difference: float) -> str:
        return self.figure(difference) + self.unit

    def span(self, estimate: Estimate) -> str:
        return f"{self.figure(estimate.low)} to {self.size(estimate.high)}"

    def level(self, mean: Estimate) -> str:
        return f"{number(100 * mean.value)}%" if self.effect.measure.is_chance else number(mean.value)

    def moves(self, difference: float, what: str = "") -> str:
        return f"{'raises' if difference > 0 else 'lowers'} {what or self.measure} by {self.size(abs(difference))}"


def _signed(share: float) -> str:
    return f"{'+' * (share > 0)}{number(100 * share, 2)}%"


def _lift(lift: Estimate | None) -> str:
    return f"{_signed(lift.value)} ({_signed(lift.low)} to {_signed(lift.high)})" if lift else ""


def _one_sentence(result: Result) -> str:
    effect, doing = result.effect, f"setting {result.arm} to {cell(result.treated)} rather than {cell(result.control)}"
    if result.is_clear:
        after, before = map(result.level, effect.means)
        return capitalised(f"{doing} {result.moves(effect.value)} on average: {after} instead of {before}.")
    best = f" The best estimate is that it {result.moves(effect.value, 'it')}." * bool(effect.value)
    return f"The data cannot tell whether {doing} raises or lowers {result.measure}.{best}"


def _sentence(results: Sequence[Result]) -> str:
    if len(results) == 1:
        return _one_sentence(results[0])
    clear, against = [one for one in results if one.is_clear], f"{results[0].arm} = {cell(results[0].control)}"
    if not clear:
        none = "Neither comparison" if len(results) == 2 else f"None of the {len(results)} comparisons"
        return f"{none} with {against} shows a clear effect. That does not rule one out."
    shown = sorted(clear, key=lambda one: one.effect.p_value)[:_MOST_NAMED]
    clauses = [
        f"{arm} {listing(one.moves(one.effect.value) for one in shown if one.arm_name == arm)}"
        for arm in dict.fromkeys(one.arm_name for one in clear if one in shown)
    ]
    more, unclear = len(clear) - len(shown), len(results) - len(clear)
    return (
        f"Compared with {against}, {'; '.join(clauses)}."
        + f" The table has {counted(more, 'more clear effect')}." * bool(more)
        + f" In {counted(unclear, 'other comparison')}, the data cannot tell." * bool(unclear)
    )


def _uncertainty(results: Sequence[Result]) -> str:
    if len(results) > 1:
        return (
            f"Among {len(results)} comparisons, one could look clear by luck. So an effect counts as clear only if its "
            "corrected interval excludes zero; those intervals all hold together 95 times in 100."
        )
    (result,) = results
    effect = result.effect
    return (
        f"95% interval: {result.span(effect)}."
        + f" Relative lift: {_lift(effect.lift)}." * bool(effect.lift)
        + f" {missable(result)}" * (not result.is_clear)
    )


def missable(result: Result) -> str:
    return f"A study of this size would often miss a true effect of less than {result.size(result.effect.detectable)}."


def _table(results: Sequence[Result]) -> pd.DataFrame:
    """As text, since each row has a scale of its own."""
    rows = []
    for result in results:
        effect = result.effect
        row = {
            "Outcome": capitalised(result.measure)
            if effect.measure.event or effect.measure.duration
            else result.measure,
            "Arm": cell(result.treated),
            "Control": result.level(effect.means[1]),
            "Treated": result.level(effect.means[0]),
            "Difference": result.size(effect.value),
            "95% interval": result.span(effect),
            "Corrected interval": result.span(effect.corrected),
            "Lift": _lift(effect.lift),
            "Corrected p" if len(results) > 1 else "p": p_value(effect.p_value),
            "Detectable effect": result.size(effect.detectable),
        }
        rows.append({name: text.replace(" percentage points", " pts") for name, text in row.items()})
    frame = pd.DataFrame(rows)
    idle = ["Corrected interval"] * (len(rows) == 1) + ["Arm"] * (frame["Arm"].nunique() == 1)
    return frame.drop(columns=idle + ["Lift"] * (not any(frame["Lift"])))


def _charts(results: Sequence[Result]) -> Iterator[go.Figure]:
    measures = list(dict.fromkeys(result.measure for result in results))
    kind = "corrected" if len(results) > 1 else "95%"
    if len(measures) > _MOST_CHARTS and all(result.effect.lift for result in results):
        several = len(results) > len(measures)
        lifts = [
            (
                one.effect.measure.name + f", {one.arm_name}" * several,
                one.effect.lift or one.effect,
                _lift(one.effect.lift),
            )
            for one in sorted(results, key=lambda one: not one.is_clear)
        ]
        title = "Relative lift, with 95% intervals; blue is clear after correction"
        figure = interval_chart(lifts, title, "Change as a share of the control", sum(one.is_clear for one in results))
        yield figure.update_layout(xaxis_tickformat=".3~%")
        return
    for measure in measures[:_MOST_CHARTS]:
        own = [result for result in results if result.measure == measure]
        rows = [(one.arm_name, one.effect.corrected, one.span(one.effect.corrected)) for one in own]
        figure = interval_chart(rows, f"Effect on {measure}", f"Difference ({kind} interval)", len(rows))
        yield figure.update_layout(
            height=130 + 30 * len(rows), xaxis_tickformat=".3~%" * own[0].effect.measure.is_chance
        )


def _joined(sentences: Iterator[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(sentences))


def results_answer(results: Sequence[Result]) -> Answer:
    effects = [result.effect for result in results]
    cautions = _joined(caution for effect in effects for caution in effect.cautions)
    used = sorted({effect.rows_used for effect in effects})
    rows = f"Rows used: {used[-1]:,}" + f", or as few as {used[0]:,} where an outcome is missing" * (len(used) > 1)
    return Answer(
        "Effect",
        _sentence(results),
        tuple(_charts(results)),
        uncertainty=_uncertainty(results),
        cautions=cautions,
        assumptions=_joined(one for effect in effects for one in effect.assumptions if one not in cautions),
        rows_used=" ".join([f"{rows}.", *_joined(note for effect in effects for note in effect.notes)]),
        tables={"Every comparison": _table(results)},
        tables_open=True,
        method=(
            *_joined(paragraph for effect in effects for paragraph in effect.method),
            *["Intervals and p-values are corrected by Šidák's rule."] * (len(results) > 1),
            "The minimum detectable effect is the true effect that such a study finds four times in five. It misses "
            "smaller ones more often. “pts” are percentage points.",
        ),
        headline={f"{result.measure}, {result.arm_name}": result.effect.value for result in results},
    )


def compliers_answer(results: Sequence[Result], took: str) -> Answer:
    pairs = [(result, own) for result in results if (own := result.effect.compliers)]
    (first, effect), whom = pairs[0], f"compliers, for whom the arm decided “{took}”"
    doing = f"taking the treatment of {first.arm_name}"
    if not effect.is_bounded:
        sentence = f"The data cannot tell what {doing} does: the arm hardly changes {took}."
    elif effect.excludes_zero and first.is_clear:
        sentence = f"Among {whom}, {doing} {first.moves(effect.value)}."
    else:
        sentence = f"The data cannot tell whether {doing} raises or lowers {first.measure} among {whom}."
    rows = [
        (one.measure, cell(one.treated), one.size(one.effect.value), one.size(own.value), one.span(own))
        for one, own in pairs
    ]
    columns = ["Outcome", "Arm", "Effect of the assignment", "Effect among compliers", "Its 95% interval"]
    bars = [
        ("Of being assigned", first.effect, first.span(first.effect)),
        ("Among compliers", effect, first.span(effect)),
    ]
    figure = interval_chart(bars[::-1], f"Effect on {first.measure}", "With 95% intervals", 1)
    return Answer(
        "Among compliers",
        sentence,
        (figure.update_layout(height=190, xaxis_tickformat=".3~%" * first.effect.measure.is_chance),)
        * effect.is_bounded,
        uncertainty=f"95% interval: {first.span(effect)}." + " These intervals are not corrected." * (len(pairs) > 1),
        cautions=_joined(caution for _, own in pairs for caution in own.cautions),
        assumptions=(
            f"The arm matters only through {took}: merely being offered the treatment does nothing.",
            "Nobody does the opposite of their arm whichever it is.",
            "The answer is about compliers alone. Those who would always or never take it may respond differently.",
        ),
        tables={"Every effect among compliers": pd.DataFrame(rows, columns=columns)},
        tables_open=len(pairs) > 1,
        method=(
            "The effect of the assignment, divided by the share whose treatment it changed: two-stage least squares.",
        ),
        headline={f"{one.measure}, {one.arm_name}": own.value for one, own in pairs},
    )
