"""The one visual language of all charts."""

import html
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import plotly.graph_objects as go
from numpy.typing import ArrayLike

from ...estimation.estimate import Estimate

# Okabe and Ito's palette: distinct for colour-blind readers, and legible on light and dark backgrounds.
BLUE, ORANGE, GREEN, PURPLE, SKY, RED = "#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00"
GREY = "#8A8F98"
PALETTE = (BLUE, ORANGE, GREEN, PURPLE, SKY, RED, GREY)

#: What was observed, what the model estimates, and what would have been.
ACTUAL, ESTIMATED, SUPPOSED = GREY, BLUE, ORANGE

#: The two ends of a question, in every drawing of a graph.
TREATMENT, OUTCOME = ORANGE, BLUE

#: A chart of a larger table is sampled or binned, and says so.
MOST_POINTS = 2_000
_LONGEST_TICK = 28


def label(text: object) -> str:
    """Users' text for any place in a figure. Plotly reads tags, `$…$` and `%{…}`."""
    return html.escape(str(text), quote=False).replace("$", "&#36;").replace("%{", "%&#123;")


def _wrapped(text: str) -> str:
    return "<br>".join(map(label, textwrap.wrap(text, _LONGEST_TICK, break_long_words=False)))


def translucent(colour: str, opacity: float = 0.2) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def chart(*traces: go.Trace, title: str = "", x: str = "", y: str = "", height: int = 320) -> go.Figure:
    """A figure in the house style. The three texts are plain, and are escaped here."""
    layout = {
        # Plotly's default template takes longer to copy than most of our figures take to build.
        "template": {},
        "title": {
            "text": label(title),
            "font": {"size": 14},
            "x": 0,
            "y": 1,
            "yanchor": "top",
            "pad": {"t": 8},
        },
        "xaxis": {"title": {"text": label(x)}, "automargin": True},
        "yaxis": {"title": {"text": label(y)}, "automargin": True},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        "margin": {"l": 10, "r": 10, "b": 10, "t": 56 if title else 28},
        "colorway": PALETTE,
        "height": height,
    }
    return go.Figure(list(traces), layout)


def band(at: Any, low: Any, high: Any, colour: str, name: str | None = None) -> go.Scatter:
    """The area between two curves."""
    outline = {"x": [*at, *reversed(at)], "y": [*low, *reversed(high)]}
    return go.Scatter(**outline, name=name, mode="none", fill="toself", fillcolor=translucent(colour), hoverinfo="skip")


def error_bars(estimates: Sequence[Estimate]) -> dict[str, object]:
    return {
        "array": [estimate.high - estimate.value for estimate in estimates],
        "arrayminus": [estimate.value - estimate.low for estimate in estimates],
        "width": 0,
        "thickness": 2,
    }


def interval_chart(rows: Sequence[tuple[str, Estimate, str]], title: str, x: str, marked: int) -> go.Figure:
    """Each row is a name, an effect and its hover text, top to bottom. The first `marked` stand out."""
    traces = [
        go.Scatter(
            x=[estimate.value for _, estimate, _ in part],
            y=[label(name) for name, _, _ in part],
            error_x=error_bars([estimate for _, estimate, _ in part]),
            text=[label(hover) for _, _, hover in part],
            hoverinfo="text",
            mode="markers",
            marker={"color": colour, "size": 10},
            showlegend=False,
        )
        for part, colour in ((rows[:marked], ESTIMATED), (rows[marked:], ACTUAL))
    ]
    # On a phone, long names would leave no room for the intervals, and the axis title would be cut off.
    wrapped = {label(name): _wrapped(name) for name, _, _ in rows if len(name) > _LONGEST_TICK}
    row_height = 26 + 16 * max((name.count("<br>") for name in wrapped.values()), default=0)
    figure = chart(*traces, title=title, x=x, height=max(320, 120 + row_height * len(rows)))
    figure.layout.yaxis.update(type="category", autorange="reversed", labelalias=wrapped)
    figure.layout.xaxis.update(title_text=_wrapped(x), rangemode="tozero", zeroline=True, zerolinecolor=GREY)
    return figure


def share_chart(places: ArrayLike, series: Mapping[str, tuple[ArrayLike, str]], x: str, title: str = "") -> go.Figure:
    """Distributions over the same places. Each series is its shares and its colour."""
    bars = [
        go.Bar(x=places, y=shares, name=label(name), marker_color=colour) for name, (shares, colour) in series.items()
    ]
    figure = chart(*bars, title=title, x=x, y="Share of rows")
    figure.layout.yaxis.tickformat = ".0%"
    return figure


def pair_map(names: Sequence[str], title: str = "", **cells: Any) -> go.Figure:
    """A heat map with a cell for each ordered pair of these names. `cells` are the options of `go.Heatmap`."""
    heat = go.Heatmap(zmin=0, zmax=1, xgap=2, ygap=2, hoverongaps=False, colorbar_thickness=12, **cells)
    ticks = [label(name if len(name) <= _LONGEST_TICK else name[: _LONGEST_TICK - 1] + "…") for name in names]
    axis = {"tickvals": list(range(len(names))), "ticktext": ticks, "showgrid": False, "zeroline": False}
    figure = chart(heat, title=title, height=min(240 + 28 * len(names), 900))
    return figure.update_layout(xaxis=axis, yaxis={**axis, "autorange": "reversed"}, margin_t=32)
