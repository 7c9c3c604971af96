"""Survival curves as a chart."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ...estimation.duration import Duration
from ..common.charts import band, chart, label


def survival_chart(duration: Duration, curves: Mapping[str, tuple[pd.DataFrame, str, str]]) -> go.Figure:
    """By name, each curve's frame from `trace_survival`, its column there, and its colour."""
    traces = []
    for name, (frame, side, colour) in curves.items():
        steps = np.repeat(frame.index, 2)[1:]
        low, high = (np.repeat(frame[f"{side} {end}"].to_numpy(), 2)[:-1] for end in ("low", "high"))
        line = go.Scatter(
            x=frame.index, y=frame[side], name=label(name), mode="lines", line={"color": colour, "shape": "hv"}
        )
        traces += [band(steps, low, high, colour).update(showlegend=False), line]
    figure = chart(*traces, title="Survival curves, with 95% bands", x=duration.column, y="Still without the event")
    figure.layout.yaxis.tickformat = ".0%"
    return figure
