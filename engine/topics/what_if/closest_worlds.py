"""Lewis's closest worlds and imaging, as answers."""

import numpy as np
import plotly.graph_objects as go

from ...basics import DEFAULT_SEED
from ...phrasing import counted, listing
from ...queries.closest_worlds import ClosestWorlds
from ...queries.imaging import Imaging
from ...queries.unit_response import UnitResponse
from ...table.column import Column
from ...table.table import Table
from ..common.answer import Answer
from ..common.charts import ACTUAL, ESTIMATED, MOST_POINTS, SUPPOSED, chart
from .live_charts import HEIGHT, date_ticks, has_few_values, share_bars
from .row_picking import with_row_labels
from .wording import amount, axis_title, measure, signed, spelled

_MOST_LISTED = 1_000


def _compared(columns: tuple[str, ...]) -> str:
    if not columns:
        return "No column is compared, so all rows in which the supposition holds are equally close."
    return f"Rows that are alike in {listing(columns)} differ in no other cause of both the change and the outcome."


def _over_graphs(change: float, margin: float, pearl: UnitResponse) -> str:
    """The neighbours' interval, joined to those of the rival graphs where these widen the model's."""
    effect, own = pearl.effect, pearl.effect.on_best_graph
    if (effect.low, effect.high) == (own.low, own.high):
        return ""
    if not effect.is_bounded:
        return " Some of the graphs that the data leave open put no limit on the change."
    low, high = (
        signed(pearl.outcome, end) for end in (min(change - margin, effect.low), max(change + margin, effect.high))
    )
    return f" Over the graphs that the data leave open, the change is anywhere from {low} to {high}."


def closest_answer(found: ClosestWorlds, table: Table, pearl: UnitResponse | None) -> Answer:
    outcome, near, column = found.outcome, found.supposed, table.column(found.outcome.name)
    sentence = (
        f"Among the {counted(len(near.rows), 'closest row')} in which {listing(map(str, found.suppositions))}, "
        f"{measure(outcome)} {'is' if outcome.is_chance else 'averages'} {amount(outcome, found.mean)}"
    )
    if len(near.rows) == 1:
        where = listing(map(str, found.suppositions))
        sentence = f"In the one closest row in which {where}, {outcome.name} is {spelled(column, near.values[0])}"
    headline, cautions = {"closest worlds' mean": found.mean}, list(found.cautions)
    comparison = "No other row has the unit's actual values, or they are not known, so there is no change to compare."
    if found.actual and not np.isfinite(found.change_margin):
        comparison = (
            "One row cannot show how much such rows differ, so there is no change to compare. Use more neighbours."
        )
    elif found.actual and found.change is not None:
        sentence += f", against {amount(outcome, found.actual.mean)} among the closest that match the unit as it is"
        margin = signed(outcome, found.change_margin)[1:]
        comparison = f"That is a change of {signed(outcome, found.change)}, give or take {margin}."
        whose = " for such a unit whose outcome is not known" if column.levels else ""
        if pearl and found.disagrees_with(pearl.change, pearl.change_margin):
            cautions.append(
                f"The two methods disagree: the model gives a change of {signed(outcome, pearl.change)}{whose}. "
                "The neighbours may not be close enough, the model may fit badly here, or the unit's noise may matter."
            )
        elif pearl and pearl.effect.is_disputed:
            comparison += (
                " Both methods follow the graph as drawn, so they cannot check each other where graphs disagree."
            )
        elif pearl:
            comparison += f" The model's change{whose}, {signed(outcome, pearl.change)}, agrees with it."
        if pearl:
            comparison += _over_graphs(found.change, found.change_margin, pearl)
    charts = [_neighbours_chart(found, column)]
    if pearl and found.change is not None and np.isfinite(found.change_margin + pearl.change_margin):
        charts.append(_changes_chart(found, pearl))
    caption = "The neighbours" + (f" (the first {_MOST_LISTED:,})" if len(near.rows) > _MOST_LISTED else "")
    listed = found.neighbours.iloc[:_MOST_LISTED]
    shown = "similarity", *(one.name for one in found.suppositions), outcome.name, *found.columns
    listed = with_row_labels(table, listed[list(dict.fromkeys(shown))], near.rows[:_MOST_LISTED])
    return Answer(
        "Closest worlds",
        sentence + ".",
        charts=tuple(charts),
        uncertainty=comparison,
        cautions=tuple(cautions),
        assumptions=(_compared(found.columns),),
        rows_used=f"Chosen from the {counted(near.candidates, 'row')} in which the change is true. Ties are all kept.",
        tables={caption: listed},
        tables_open=True,
        method=(
            "Lewis's method needs no fitted model. Of the rows in which the supposition holds, it takes those most "
            "like the unit, and weights their outcomes by similarity: Jaccard's for categories, and exp(−distance) "
            "for standardised numbers, rescaled so that the smallest is at least 0.01.",
            "Neighbours do not carry this unit's own noise, so their average need not match Pearl's answer. "
            "The two predicted changes should.",
        ),
        headline=headline,
    )


def _neighbours_chart(found: ClosestWorlds, column: Column) -> go.Figure:
    groups = {"At the actual values": (found.actual, ACTUAL), "What if": (found.supposed, SUPPOSED)}
    series = {name: (near, colour) for name, (near, colour) in groups.items() if near}
    title = "The outcome among the neighbours"
    if has_few_values(column, *(near.values for near, _ in series.values())):
        return share_bars(column, {name: (near.values, near.weights, c) for name, (near, c) in series.items()}, title)
    most, traces = MOST_POINTS // 2, []
    for height, (name, (near, colour)) in enumerate(series.items()):
        similarity = near.similarity[:most]
        jitter = np.random.default_rng(DEFAULT_SEED).uniform(-0.25, 0.25, len(similarity))
        marker = {"color": colour, "size": 4 + 7 * similarity, "opacity": 0.55, "line": {"width": 0}}
        hover = {"customdata": similarity, "hovertemplate": "%{x}, similarity %{customdata:.2f}"}
        traces.append(
            go.Scatter(x=near.values[:most], y=height + jitter, name=name, mode="markers", marker=marker, **hover)
        )
        line = {"color": colour, "width": 4}
        traces.append(
            go.Scatter(x=[near.mean] * 2, y=[height - 0.4, height + 0.4], name="average", mode="lines", line=line)
        )
    cut = f" (the closest {most:,})" if any(len(near.rows) > most for near, _ in series.values()) else ""
    figure = chart(*traces, title=f"{title}{cut}; larger is closer", x=column.name, height=HEIGHT)
    up = {"tickvals": list(range(len(series))), "ticktext": list(series), "autorange": "reversed", "zeroline": False}
    return figure.update_layout(showlegend=False, xaxis=date_ticks(column.origin, found.supposed.values), yaxis=up)


def _changes_chart(found: ClosestWorlds, pearl: UnitResponse) -> go.Figure:
    points = go.Scatter(
        x=[pearl.change, found.change],
        y=["The model (Pearl)", "Closest worlds (Lewis)"],
        mode="markers",
        marker={"size": 13, "color": [ESTIMATED, SUPPOSED]},
        error_x={"array": [pearl.change_margin, found.change_margin], "color": ACTUAL},
        name="",
    )
    x = f"change in {axis_title(found.outcome)}"
    figure = chart(points, title="The predicted change, with 95% intervals", x=x, height=HEIGHT)
    across = {"rangemode": "tozero", "zeroline": True, "tickformat": ".0%" if found.outcome.is_chance else None}
    return figure.update_layout(xaxis=across, yaxis_range=[1.7, -0.7])


def imaging_answer(found: Imaging) -> Answer:
    outcome, supposed = found.outcome, listing(map(str, found.suppositions))
    bars = go.Bar(
        x=[found.actual, found.conditioned, found.mean],
        y=["As it is", "Rows where it already holds", "Everyone moved (imaging)"],
        orientation="h",
        marker_color=[ACTUAL, ESTIMATED, SUPPOSED],
        text=[amount(outcome, value) for value in (found.actual, found.conditioned, found.mean)],
        name="",
    )
    figure = chart(bars, x=axis_title(outcome), height=200)
    figure.update_xaxes(date_ticks(outcome.origin, np.array([0, found.actual, found.mean])))
    low, high = found.mean - 2 * found.standard_error, found.mean + 2 * found.standard_error
    low, high = (max(low, 0), min(high, 1)) if outcome.is_chance else (low, high)
    return Answer(
        "Imaging",
        f"If everyone moved to the closest world in which {supposed}, {measure(outcome)} would "
        f"{'be' if outcome.is_chance else 'average'} {amount(outcome, found.mean)} instead of "
        f"{amount(outcome, found.actual)}.",
        charts=(
            figure.update_layout(yaxis_autorange="reversed", xaxis_tickformat=".0%" if outcome.is_chance else None),
        ),
        uncertainty=(
            f"Chance alone could put it between {amount(outcome, low)} and {amount(outcome, high)}. Looking only at "
            f"rows where the supposition already holds gives {amount(outcome, found.conditioned)}."
        ),
        cautions=found.cautions,
        assumptions=(_compared(found.columns),),
        rows_used=" ".join([f"{counted(found.rows_used, 'row')} used.", *found.notes]),
        method=(
            "Each row hands its share of the population to the most similar rows in which the supposition holds. "
            "Conditioning instead drops the other rows, and so changes who is in the population.",
        ),
        headline={"imaging mean": found.mean},
    )
