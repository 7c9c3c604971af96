"""The checks on a cutoff: sorting, jumps in other columns, and the bandwidth."""

from collections.abc import Iterator

import plotly.graph_objects as go

from ...estimation.estimate import Estimate
from ...phrasing import counted, interval, listing, number, p_value
from ...queries.cutoff import CutoffChecks, CutoffEffect
from ..common.answer import Answer
from ..common.charts import ACTUAL, chart
from ..common.checklist import Check
from ..common.outcome_scale import OutcomeScale
from .answers import at_cutoff

_LIKELY, _CLEAR = 0.05, 0.001


def checks(effect: CutoffEffect, found: CutoffChecks) -> Iterator[Check]:
    yield from (Check("The estimate", "caution", caution) for caution in effect.cautions)
    yield OutcomeScale(effect.outcome).precision(effect)
    yield from (_sorting(effect, found), _other_columns(found), _bandwidth(effect))
    if not effect.is_sharp and (stage := effect.first_stage) and stage.excludes_zero:
        size = f"{number(stage.value)} ({interval(stage.low, stage.high)})"
        yield Check("The rule", "passed", f"The mean of {effect.treatment} jumps at the cutoff by {size}.")
    yield Check("Other rules", "assumed", "The data cannot show whether anything else is decided by the same cutoff.")


def _sorting(effect: CutoffEffect, found: CutoffChecks) -> Check:
    if found.density is None:
        return Check("Sorting", "assumed", "There are too few rows near the cutoff to tell whether they bunch.")
    ratio, p = found.density
    if p >= _LIKELY:
        return Check("Sorting", "passed", f"Rows do not clearly bunch on either side of the cutoff ({p_value(p)}).")
    return Check(
        "Sorting",
        "failed" if p < _CLEAR else "caution",
        f"Rows bunch just {'above' if ratio > 1 else 'below'} the cutoff ({p_value(p)}). If people steered their "
        f"{effect.score}, those on the two sides are not alike.",
    )


def _other_columns(found: CutoffChecks) -> Check:
    title, jumps = "Other columns", found.other_jumps
    if jumps.empty:
        return Check(title, "assumed", "No other column can show whether the rows on the two sides are alike.")
    if len(moved := jumps.index[jumps["p"] < _LIKELY]):
        finding = f"There is also a jump in {listing(moved, 4)}. Unless the treatment caused it, the two sides differ."
        return Check(title, "caution", finding)
    return Check(title, "passed", f"No clear jump was found in {counted(len(jumps), 'other column')}.")


def _bandwidth(effect: CutoffEffect) -> Check:
    """Narrow windows are noisy and the widest is biased, so each is judged with its own interval, up to double."""
    rows, size = effect.by_bandwidth.loc[: 2.01 * effect.bandwidth], OutcomeScale(effect.outcome).size
    least, most = size(rows["value"].min()), size(rows["value"].max())
    widths = f"{number(rows.index[0])} to {number(rows.index[-1])}"
    finding = f"At bandwidths from {widths}, the effect runs from {least} to {most}"
    if ((rows["low"] > effect.high) | (rows["high"] < effect.low)).any():
        return Check("Bandwidth", "caution", f"{finding}, which is more than chance explains.")
    if effect.excludes_zero and (rows["value"] * effect.value < 0).any():
        return Check("Bandwidth", "caution", f"{finding}, so its sign depends on the choice.")
    return Check("Bandwidth", "passed", f"{finding}, and each interval overlaps the chosen one.")


def details(effect: CutoffEffect, found: CutoffChecks) -> list[Answer]:
    others = {
        f"Within {number(width)}": Estimate(value, low, high, 0)
        for width, value, low, high in effect.by_bandwidth.itertuples()
        if width != effect.bandwidth
    }
    estimates = {f"Within {number(effect.bandwidth)} (chosen)": effect, **others}
    bounded = {name: one for name, one in estimates.items() if one.is_bounded or one is effect}
    forest = OutcomeScale(effect.outcome).forest(bounded, "The effect by bandwidth, with 95% intervals")
    bars = go.Bar(x=effect.bins["score"], y=effect.bins["rows"], marker_color=ACTUAL)
    counts = at_cutoff(effect, chart(bars, title="Rows in each bin", x=effect.score, y="Rows"))
    method = "The density on each side is estimated as in Cattaneo, Jansson and Ma (2020), and the two are compared."
    answers = [
        Answer("Bandwidth", _bandwidth(effect).finding, (forest,)),
        Answer("Sorting", _sorting(effect, found).finding, (counts,), method=(method,)),
    ]
    if len(found.other_jumps):
        names = {"value": "Jump", "low": "95% low", "high": "95% high", "p": "Corrected p-value"}
        tables = {"The jump in each column": found.other_jumps.rename(columns=names).reset_index(names="Column")}
        answers.append(Answer("Other columns", _other_columns(found).finding, tables=tables, tables_open=True))
    return answers
