"""The additive-noise test in pictures: both fits, both residual plots, and the p-values as rows are added."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ...basics import Floats
from ...discovery.direction.additive import LEVEL
from ...discovery.direction.pair import is_coarse
from ...discovery.direction.pictures import Growth, Picture
from ...discovery.direction.verdict import Direction
from ...phrasing import counted, listing, number, p_value, percent
from ...table.column import Column
from ..common.answer import Answer
from ..common.charts import ACTUAL, GREY, chart, label, translucent
from .verdict import BACKWARD, FORWARD, arrows, is_blurred

#: One HSIC statistic must be this many times the other for the difference to be worth a mention.
_CLEARLY_LARGER = 1.5
_SMALLEST_P = 1e-30


def additive_answer(result: Direction, forward: Picture, backward: Picture) -> Answer:
    test, named = result.additive, arrows(result.x, result.y)
    scores = pd.DataFrame(
        {
            "Model": [*named.values(), "No link"],
            "Likelihood score (higher is better)": np.round(list(test.scores.values()), 3),
            "p-value of independent residuals": [_exact(test.forward_p), _exact(test.backward_p), ""],
            "Dependence (rows × HSIC)": [number(test.forward_statistic), number(test.backward_statistic), ""],
        }
    )
    coarse = [column.name for column in (forward.cause, backward.cause) if is_coarse(column)]
    if is_blurred(result) and not coarse:
        coarse = ["one of these columns"]
    shown = len(forward.residuals)
    rows = [f"The charts show a random {shown:,} of the {result.rows_used:,} rows."] * (shown < result.rows_used)
    if test.permuted:
        rows.append(f"The p-values are from a permutation test on {counted(test.rows_tested, 'row')}.")
    return Answer(
        title="The additive-noise test",
        sentence=_says_little(coarse) if coarse else _additive_sentence(result),
        uncertainty=(
            "Each column is fitted on the other. What the curve misses is the residual: in the true direction it "
            "forms an even band. A small p-value says that the band has a pattern, which rejects that direction."
        ),
        charts=(
            _fit_chart(forward, FORWARD),
            _fit_chart(backward, BACKWARD),
            *residual_charts(result, forward, backward),
        ),
        tables={"Scores and p-values": scores},
        rows_used=" ".join(rows),
        method=(
            "The curves are penalised splines. HSIC, a kernel statistic that detects any kind of dependence, tests "
            "each residual against its input.",
            "The likelihood score is minus the sum of the log variances of a model's two noise terms: the cause "
            "itself, and the effect's residual from a spline of eight terms.",
        ),
        headline={"forward p-value": test.forward_p, "backward p-value": test.backward_p},
    )


def _says_little(coarse: Sequence[str]) -> str:
    return (
        f"The additive-noise test says little here: {listing(coarse)} {'has' if len(coarse) == 1 else 'have'} only "
        "categories or a few values, so a curve leaves a pattern even in the true direction."
    )


def _exact(p: float) -> str:
    return "under 1e−300" if p < 1e-300 else number(p, 2)


def _additive_sentence(result: Direction) -> str:
    test, named = result.additive, arrows(result.x, result.y)
    (low, high_p, better), (high, low_p, worse) = sorted(
        [
            (test.forward_statistic, test.forward_p, named["forward"]),
            (test.backward_statistic, test.backward_p, named["backward"]),
        ],
        key=lambda side: (side[1] < LEVEL, side[0]),
    )
    if low_p >= LEVEL:
        return "The additive-noise test accepts both directions, so it cannot choose."
    if high_p >= LEVEL:
        return (
            f"The additive-noise test accepts {better} ({p_value(high_p)}) and rejects the reverse ({p_value(low_p)})."
        )
    if high < _CLEARLY_LARGER * low:
        return "The additive-noise test rejects both directions about equally, so it cannot choose."
    return (
        "The additive-noise test rejects both directions, as enough rows always do, "
        f"but the evidence against {worse} is {number(high / low, 2)} times as strong."
    )


def scatter(x: Floats, y: Floats, colour: str = ACTUAL) -> go.Scatter:
    marker = {"color": translucent(colour, 0.45), "size": 4 if len(x) > 300 else 6}
    return go.Scatter(x=x, y=y, mode="markers", marker=marker, showlegend=False, hoverinfo="x+y")


def _ticks(column: Column) -> dict[str, object]:
    return (
        {"tickvals": list(range(len(column.levels))), "ticktext": list(map(label, column.levels))}
        if column.levels
        else {}
    )


def _fit_chart(picture: Picture, colour: str) -> go.Figure:
    cause, effect = picture.cause, picture.effect
    mode = "markers" if cause.kind == "nominal" else "lines"
    curve = go.Scatter(
        x=picture.grid,
        y=picture.curve,
        mode=mode,
        line={"color": colour, "width": 3},
        marker={"color": colour, "size": 11},
        showlegend=False,
        hoverinfo="x+y",
    )
    figure = chart(
        scatter(cause.values, effect.values),
        curve,
        title=f"{cause.name} → {effect.name}",
        x=cause.name,
        y=effect.name,
        height=280,
    )
    return figure.update_layout(xaxis=_ticks(cause), yaxis=_ticks(effect), margin_t=32)


def residual_charts(result: Direction, forward: Picture, backward: Picture) -> tuple[go.Figure, go.Figure]:
    def residuals(picture: Picture, p: float, colour: str) -> go.Figure:
        cause = picture.cause
        title = f"Residuals: {'a pattern is left' if p < LEVEL else 'no pattern found'} ({p_value(p)})"
        points = scatter(cause.values, picture.residuals, colour)
        figure = chart(points, title=title, x=cause.name, y=f"residual of {picture.effect.name}", height=280)
        return figure.update_layout(xaxis=_ticks(cause), margin_t=32)

    return residuals(forward, result.additive.forward_p, FORWARD), residuals(
        backward, result.additive.backward_p, BACKWARD
    )


def growth_answer(growth: Growth) -> Answer:
    named = arrows(growth.x, growth.y)
    sides = (
        (named["forward"], growth.forward_p, FORWARD, "circle"),
        (named["backward"], growth.backward_p, BACKWARD, "diamond"),
    )
    traces = [
        go.Scatter(
            x=growth.sizes,
            y=np.maximum(p, _SMALLEST_P),
            name=label(name),
            line={"color": colour},
            marker={"symbol": symbol, "size": 8},
        )
        for name, p, colour, symbol in sides
    ]
    level = go.Scatter(
        x=[growth.sizes[0], growth.sizes[-1]],
        y=[LEVEL, LEVEL],
        name=f"rejected below {LEVEL}",
        mode="lines",
        line={"color": GREY, "dash": "dot"},
    )
    figure = chart(*traces, level, x="rows", y="p-value of independent residuals", height=400)
    figure.update_layout(
        xaxis={"type": "log", "tickvals": growth.sizes, "tickformat": ","},
        yaxis={"type": "log", "exponentformat": "power"},
    )
    fates = [f"{name} {_fate(growth.sizes, p)}" for name, p, _, _ in sides]
    return Answer(
        title="Evidence against sample size",
        sentence=f"Any model is rejected in the end, but the wrong direction much sooner. Here {', and '.join(fates)}.",
        uncertainty="No model is exactly right, so judge by which line falls first and faster, not by a p-value alone.",
        cautions=(_says_little(growth.coarse),) if growth.coarse else (),
        charts=(figure,),
        assumptions=("The true direction is close to a curve plus even noise. If not, either line may fall first.",),
        rows_used=f"Rows are added in random order, up to {growth.sizes[-1]:,} (of {growth.rows_available:,}).",
        method=(
            f"Both curves are refitted at each size. A direction is rejected once it stays below {percent(LEVEL)}. "
            f"Smaller p-values than {number(_SMALLEST_P, 1)} are drawn at that value.",
        ),
    )


def _fate(sizes: tuple[int, ...], p_values: tuple[float, ...]) -> str:
    standing = max((place for place, p in enumerate(p_values) if p >= LEVEL), default=-1)
    if standing == len(sizes) - 1:
        return f"still stands at {sizes[-1]:,} rows"
    return f"is rejected from {sizes[standing + 1]:,} rows on"
