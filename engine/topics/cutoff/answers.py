"""The jump at a cutoff, in words and in binned means."""

import pandas as pd
import plotly.graph_objects as go

from ...phrasing import cell, number
from ...queries.cutoff import CutoffEffect
from ..common.answer import Answer
from ..common.charts import ACTUAL, ESTIMATED, GREY, chart
from ..common.outcome_scale import OutcomeScale

_METHOD = (
    "A straight line is fitted on each side, with rows near the cutoff counting most. The jump between them is "
    "corrected for curvature, and its interval allows for that correction (Calonico, Cattaneo and Titiunik 2014). "
    "Unless you set it, the bandwidth is the one of least expected squared error."
)
_FUZZY = (
    "The jump in the outcome is divided by the jump in the treatment. The interval is Anderson and Rubin's, which "
    "holds even if that jump is small."
)


def at_cutoff(effect: CutoffEffect, figure: go.Figure) -> go.Figure:
    return figure.add_vline(effect.cutoff, line={"color": GREY, "dash": "dot"}).update_layout(showlegend=False)


def effect_answer(effect: CutoffEffect) -> Answer:
    scale, (below, above) = OutcomeScale(effect.outcome), effect.rows_near
    lines = [
        go.Scatter(x=ends["score"], y=ends["outcome"], mode="lines", line_color=ESTIMATED, hoverinfo="skip")
        for ends in (effect.lines[:2], effect.lines[2:])
    ]
    title = "Means in bins, and the linear fit on each side"
    figure = chart(_dots(effect.bins, "outcome"), *lines, title=title, x=effect.score, y=scale.outcome.text, height=360)
    charts = [at_cutoff(effect, figure.update_layout(yaxis_tickformat=scale.ticks))]
    if not effect.is_sharp:
        dots, name = _dots(effect.bins, "treatment"), f"{effect.treatment} (mean)"
        charts.append(at_cutoff(effect, chart(dots, title="Who got it", x=effect.score, y=name, height=360)))
    return Answer(
        "Effect",
        _sentence(effect, scale),
        tuple(charts),
        uncertainty=f"95% interval: {scale.span(effect)}." * effect.is_bounded,
        cautions=effect.cautions,
        assumptions=effect.assumptions,
        rows_used=f"Rows used: {effect.rows_used:,}. The fits rest on the {below:,} below and the {above:,} above "
        f"that lie within {number(effect.bandwidth)} of the cutoff. Rows exactly at it count as "
        f"{'above' if effect.includes_cutoff else 'below'}.",
        tables={"The means in bins": effect.bins.rename(columns=str.capitalize)},
        method=(_METHOD, *[_FUZZY] * (not effect.is_sharp)),
        headline={"effect": effect.value},
    )


def _dots(bins: pd.DataFrame, column: str) -> go.Scatter:
    rows = [f"{count:,} rows" for count in bins["rows"]]
    return go.Scatter(x=bins["score"], y=bins[column], text=rows, name="", mode="markers", marker_color=ACTUAL)


def _sentence(effect: CutoffEffect, scale: OutcomeScale) -> str:
    where, measure = f"Where {effect.score} is near {effect.cutoff:.10g}", scale.outcome.text
    if effect.treatment is None:
        doing = "being above the cutoff"
    elif effect.levels:
        doing = f"{effect.treatment} = {cell(effect.levels[1])} rather than {cell(effect.levels[0])}"
    else:
        doing = f"one more unit of {effect.treatment}"
    if not effect.is_bounded:
        return f"The data cannot tell how {doing} changes {measure}: the cutoff hardly changes who gets it."
    change = f"{'raises' if effect.value > 0 else 'lowers'} {{}} by {scale.size(abs(effect.value))}"
    if not effect.excludes_zero:
        doubt = f"the data cannot tell whether {doing} raises or lowers {measure}"
        return f"{where}, {doubt}. The best estimate is that it {change.format('it')}."
    whom = ", among those who follow the rule" * (not effect.is_sharp)
    return f"{where}, {doing} {change.format(measure)} on average{whom}."
