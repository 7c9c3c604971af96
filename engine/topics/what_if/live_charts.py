"""The charts that follow the sliders."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ...basics import Floats
from ...phrasing import cell
from ...queries.counterfactual import is_certain
from ...queries.unit_response import ResponseCurve, Unit, UnitResponse
from ...table.column import Column, all_whole, date_text
from ..common.charts import ACTUAL, ESTIMATED, SUPPOSED, band, chart, label, translucent
from .wording import axis_title, chance, spelled

HEIGHT = 300
_BINS, _MOST_BARS = 40, 12


def with_fixed_margins(figure: go.Figure) -> go.Figure:
    """So that the plot stays where it is from one move to the next, and a finger on it scrolls the page."""
    up = figure.layout.yaxis
    left = 10 if up.visible is False else 100 if up.ticktext else 60
    axis = {"automargin": False, "fixedrange": True}
    margin = {"l": left, "b": 48, "t": 60, "autoexpand": False}
    return figure.update_layout(xaxis=axis, yaxis=axis, margin=margin)


def date_ticks(origin: pd.Timestamp | None, days: Floats) -> dict[str, Any]:
    """Settings for an axis that counts days from an origin; none without one."""
    if origin is None:
        return {}
    low, high = np.nanmin(days), np.nanmax(days)
    ticks = low + (high - low) * np.array([0.1, 0.5, 0.9])
    ticks = np.unique(ticks.round() if high - low > 3 or high == low else ticks)
    return {"tickvals": ticks, "ticktext": [date_text(origin, tick) for tick in ticks], "zeroline": False}


def level_labels(column: Column, values: Floats) -> list[str]:
    return [label(spelled(column, value)) for value in values]


def share_bars(column: Column, series: Mapping[str, tuple[Floats, Floats | None, str]], title: str) -> go.Figure:
    """Each series is its values, their weights and its colour."""
    every = np.concatenate([values for values, _, _ in series.values()])
    levels = np.arange(len(column.levels), dtype=float) if column.levels else np.unique(every)
    bars = [
        go.Bar(
            x=level_labels(column, levels),
            y=[np.average(values == level, weights=weights) for level in levels],
            name=name,
            marker_color=colour,
            texttemplate="%{y:.0%}",
            textposition="outside",
            cliponaxis=False,
        )
        for name, (values, weights, colour) in series.items()
    ]
    figure = chart(*bars, title=title, x=column.name, height=HEIGHT)
    return figure.update_layout(xaxis_type="category", yaxis={"tickformat": ".0%", "range": [0, 1.08]})


def has_few_values(column: Column, *draws: Floats) -> bool:
    """Whether bars suit it better than a histogram."""
    if column.levels:
        return True
    return len(np.unique(column.values[:500])) <= _MOST_BARS and len(np.unique(np.concatenate(draws))) <= 2 * _MOST_BARS


def _hill(values: Floats, name: str, colour: str, height: float, narrowest: float = 0.0) -> go.Scatter:
    """A histogram's outline, scaled to a fixed height. Bins at least `narrowest` wide keep a spike in sight."""
    low, high = np.nanquantile(values, [0.002, 0.998])
    whole = all_whole(values[:500]) and high - low < 2 * _BINS
    width = 1.0 if whole else max((high - low) / _BINS, narrowest) or 1.0
    bins = np.arange(low - width / 2, high + width, width)
    counts, edges = np.histogram(values, bins)
    return go.Scatter(
        x=np.repeat(edges, 2),
        y=np.concatenate([[0], np.repeat(counts, 2), [0]]) * height / max(counts.max(), 1),
        name=name,
        mode="none",
        fill="tozeroy",
        fillcolor=translucent(colour, 0.45 if narrowest else 0.2),
        hoverinfo="skip",
    )


def _pin(value: float, name: str, colour: str, height: float, span: tuple[float, float] | None = None) -> go.Scatter:
    error = {"array": [0, span[1] - value], "arrayminus": [0, value - span[0]], "color": ESTIMATED} if span else None
    return go.Scatter(
        x=[value, value],
        y=[0, height],
        name=name,
        mode="lines+markers",
        line={"color": colour, "width": 3},
        marker={"size": [0, 13], "opacity": 1, "line": {"width": 0}},
        error_x=error,
        hovertemplate="%{x:.4~g}",
    )


def distribution_chart(unit: Unit, response: UnitResponse, curve: ResponseCurve | None) -> go.Figure:
    column = unit.model.columns[response.outcome.name]
    before, after = unit.noise.actual[column.name], response.world[column.name]
    title = "The outcome for this unit"
    if has_few_values(column, before.round(9), after.round(9)):
        series = {"Actual": (before.round(9), None, ACTUAL), "What if": (after.round(9), None, SUPPOSED)}
        figure = share_bars(column, series, title)
        for bars, worth in zip(figure.data, (unit.draws_worth, response.draws_worth[column.name]), strict=True):
            shares = [chance(share, np.sqrt(share * (1 - share) / worth)).removeprefix("about ") for share in bars.y]
            bars.update(text=shares, texttemplate="%{text}", hoverinfo="x+text")
        return figure
    traces = [_hill(column.values, "All rows" if unit.model.rows else "All units", ACTUAL, 0.6)]
    narrowest = np.ptp(unit.model.ranges[column.name]) / (2 * _BINS)
    for values, name, colour in ((before, "Actual", ACTUAL), (after, "What if", SUPPOSED)):
        if not is_certain(values):
            traces.append(_hill(values, name, colour, 0.8, narrowest).update(showlegend=False))
    traces += [
        _pin(float(before.mean()), "Actual", ACTUAL, 0.86),
        _pin(float(after.mean()), "What if", SUPPOSED, 1, response.model_interval),
    ]
    figure = chart(*traces, title=title, x=column.name, height=HEIGHT)
    # Room for wherever the slider can take the marker.
    reach = {} if curve is None else {"autorangeoptions": {"include": [curve.mean.min(), curve.mean.max()]}}
    figure.update_xaxes(reach | date_ticks(column.origin, column.values))
    return figure.update_layout(yaxis={"visible": False, "range": [0, 1.1]}, legend_traceorder="normal")


def curve_chart(unit: Unit, response: UnitResponse, curve: ResponseCurve) -> go.Figure:
    column, outcome = unit.model.columns[curve.name], response.outcome
    traces = []
    if column.levels:
        error = {"array": curve.model_band[1] - curve.mean, "arrayminus": curve.mean - curve.model_band[0]}
        line = {"mode": "markers", "marker": {"size": 8, "color": ESTIMATED}, "error_y": error if unit.others else None}
    else:
        line = {"mode": "lines", "line": {"color": ESTIMATED, "width": 2.5}}
        if not outcome.is_chance and not np.allclose(*curve.unit_band):
            traces.append(band(curve.at, curve.unit_band[0], curve.unit_band[1], SUPPOSED, "Unit, 95%"))
        if unit.others and np.isfinite(curve.model_band).all():
            name = "Open graphs, 95%" if unit.model.graph.has_doubt else "Model, 95%"
            traces.append(band(curve.at, curve.model_band[0], curve.model_band[1], ESTIMATED, name))
    traces.append(go.Scatter(x=curve.at, y=curve.mean, name="", showlegend=False, **line))
    for world, scores, name, colour in (
        (unit.noise.actual, response.before, "Actual", ACTUAL),
        (response.world, response.after, "What if", SUPPOSED),
    ):
        at = world[curve.name]
        if is_certain(at) or not column.levels:
            point = {"marker": {"size": 14, "color": colour}, "showlegend": False}
            traces.append(go.Scatter(x=[at.mean()], y=[scores.mean()], name=name, **point))
    figure = chart(*traces, title="How this unit responds", x=curve.name, y=axis_title(outcome), height=HEIGHT)
    across: dict[str, object] = {"zeroline": False} | date_ticks(column.origin, curve.at)
    if column.levels:
        ticks = [label(cell(level)) for level in column.levels]
        across = {**across, "tickvals": curve.at, "ticktext": ticks, "range": [-0.5, len(ticks) - 0.5]}
    up = {"tickformat": ".0%", "range": [-0.05, 1.05]} if outcome.is_chance else date_ticks(outcome.origin, curve.mean)
    return figure.update_layout(xaxis=across, yaxis=up)
