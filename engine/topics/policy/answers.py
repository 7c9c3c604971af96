"""What happened under a policy, beside what would have."""

from typing import Any

import pandas as pd
import plotly.graph_objects as go

from ...phrasing import cell, counted, listing, number
from ...queries.policy import PolicyEffect
from ..common.answer import Answer
from ..common.charts import ACTUAL, ESTIMATED, GREY, SUPPOSED, band, chart, label
from ..common.outcome_scale import OutcomeScale

#: With more periods than this, lines lose their markers and error bars become a band.
_MOST_MARKED = 30
_METHODS = {
    "donors": "The adopters' outcomes were forecast from untreated units. Each estimator was tried on those units, "
    "held out one at a time over the same periods, and is weighted by how well it predicted them. The interval comes "
    "from those errors, scaled to how much each adopter varied before the policy.",
    "groups": "Difference in differences: the treated groups' change since before the policy, minus the other groups' "
    "change. Given several earlier periods, a steady, a drifting and a trending difference are weighted by how "
    "well each predicted those periods. The interval comes from the rows within each group and period, and from any "
    "earlier ups and downs in that difference.",
    "series": "The outcome was forecast from its own past, with a trend, any seasons and any control series. Models "
    "with a steady trend, a drifting level and a drifting slope are weighted by how well each predicted every earlier "
    "period from those before it. The interval allows for the doubt about which is right.",
}


def effect_answer(treatment: str | None, effect: PolicyEffect) -> Answer:
    scale = OutcomeScale(effect.outcome)
    names = {"value": "Effect", "low": "95% low", "high": "95% high", "units": "Units", "period": "Period"}
    tables = {
        "The effect by period": effect.by_period.rename(columns=names).reset_index(names="Periods since the start")
    }
    if len(effect.estimators):
        tables["The estimators and their weights"] = effect.estimators.rename(columns=str.capitalize).reset_index(
            names="Estimator"
        )
    seasons = f"The forecast allows for a season of {listing(map(number, effect.seasons))} periods."
    logged = "The forecast was made in logarithms, since the outcome's ups and downs are in proportion to its level."
    units = f", from {counted(effect.adopters, 'unit')} with the policy"
    units += f" and {effect.comparisons:,} to compare with" * bool(effect.comparisons)
    return Answer(
        "Effect",
        _sentence(treatment, effect, scale),
        (_paths_chart(effect, scale), _periods_chart(effect, scale)),
        uncertainty=f"95% interval: {scale.span(effect)}.",
        cautions=effect.cautions,
        assumptions=effect.assumptions,
        rows_used=" ".join([f"Rows used: {effect.rows_used:,}{units * bool(effect.unit)}.", *effect.notes]),
        tables=tables,
        method=(_METHODS[effect.method], *[seasons] * bool(effect.seasons), *[logged] * effect.is_logged),
        headline={"effect": effect.value},
    )


def _sentence(treatment: str | None, effect: PolicyEffect, scale: OutcomeScale) -> str:
    policy = "the policy" if treatment is None else f"{treatment} = {cell(effect.level)}"
    where = f"In the {counted(effect.adopters, 'unit')} that had it"
    if len(effect.names) == effect.adopters:
        where = f"Where {listing(effect.unit)} is {' or '.join(effect.names)}"
    scope = where if effect.unit and (treatment or effect.comparisons) else f"From {effect.starts[0]} on"
    verb, amount, measure = (
        "raised" if effect.value > 0 else "lowered",
        scale.size(abs(effect.value)),
        scale.outcome.text,
    )
    if not effect.excludes_zero:
        return (
            f"The data cannot tell whether {policy} raised or lowered {measure}. "
            f"The best estimate is that it {verb} it by {amount}."
        )
    actual, expected = scale.level(effect.expected + effect.value), scale.level(effect.expected)
    return f"{scope}, {policy} {verb} {measure} by {amount} on average: {actual} instead of {expected}."


def _places(frame: pd.DataFrame) -> list[Any]:
    if "period" not in frame:
        return list(frame.index)
    return list(frame["period"]) if frame["period"].dtype.kind in "iufM" else [label(one) for one in frame["period"]]


def _over_time(
    effect: PolicyEffect, scale: OutcomeScale, frame: pd.DataFrame, title: str, *traces: go.Trace
) -> go.Figure:
    x = effect.time if "period" in frame else "Periods since each unit's start"
    figure = chart(*traces, title=title, x=x, y=scale.outcome.text, height=360)
    places = _places(frame)
    if isinstance(places[0], str):
        figure.layout.xaxis.update(type="category", categoryarray=places)
    elif len(places) <= 8:
        figure.layout.xaxis.tickvals = places
    return figure.update_layout(yaxis_tickformat=scale.ticks)


def _paths_chart(effect: PolicyEffect, scale: OutcomeScale) -> go.Figure:
    paths, later = effect.paths, effect.by_period
    # Long before the start, only a few late adopters remain, and the lines would follow them.
    paths = paths[(paths.index >= 0) | (2 * paths["units"] >= paths["units"].max())]
    places, mode = _places(paths), "lines" if len(paths) > _MOST_MARKED else "lines+markers"
    actual = paths["actual"][later.index]
    figure = _over_time(
        effect,
        scale,
        paths,
        "What happened, and what would have",
        band(_places(later), list(actual - later["high"]), list(actual - later["low"]), SUPPOSED).update(
            showlegend=False
        ),
        go.Scatter(x=places, y=paths["expected"], name="Without the policy", mode=mode, line={"color": SUPPOSED}),
        go.Scatter(x=places, y=paths["actual"], name="Actual", mode=mode, line={"color": ACTUAL}),
    )
    start = _places(later)[0]
    return figure.add_shape(
        type="line", x0=start, x1=start, y0=0, y1=1, yref="paper", line={"color": GREY, "dash": "dot"}
    )


def _periods_chart(effect: PolicyEffect, scale: OutcomeScale) -> go.Figure:
    found, places = effect.by_period, _places(effect.by_period)
    points = go.Scatter(x=places, y=found["value"], name="Effect", mode="lines", line={"color": ESTIMATED})
    if len(found) > _MOST_MARKED:
        traces = [band(places, list(found["low"]), list(found["high"]), ESTIMATED), points]
    else:
        bars = {"array": found["high"] - found["value"], "width": 0, "thickness": 2}
        traces = [points.update(mode="markers", error_y=bars, marker={"color": ESTIMATED, "size": 8})]
    figure = _over_time(effect, scale, found, "The effect by period, with 95% intervals", *traces)
    figure.layout.yaxis.update(title="Effect", rangemode="tozero", zeroline=True, zerolinecolor=GREY)
    return figure.update_layout(showlegend=False)
