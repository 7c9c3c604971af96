"""Finding a row to ask about: by conditions on columns, or as a point on a chart."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import plotly.graph_objects as go

from ...basics import DEFAULT_SEED, Floats, Integers
from ...model.evidence import bounds_of
from ...stats.rows import shuffled_rows
from ...table.column import Column
from ...table.table import Table
from ..common.charts import ESTIMATED, MOST_POINTS, SUPPOSED, chart
from .live_charts import level_labels


def matching_rows(table: Table, conditions: Mapping[str, Any]) -> Integers:
    """A condition is a list of levels, a number or range as evidence spells it, or text that other cells contain."""
    matches = np.ones(len(table.frame), bool)
    for name, condition in conditions.items():
        if not condition:
            continue
        if isinstance(condition, list):
            matches &= table.frame[name].isin(condition).to_numpy()
        elif table.kinds[name] in ("continuous", "count"):
            column = table.column(name)
            low, high = bounds_of(column, condition)
            matches &= (column.values >= low) & (column.values <= high)
        else:
            cells = table.frame[name].astype(str)
            matches &= cells.str.contains(condition, case=False, regex=False, na=False).to_numpy()
    return np.flatnonzero(matches)


def rows_chart(table: Table, x: str, y: str, chosen: int) -> go.Figure:
    """Each point carries its row number, counted from 1."""
    columns = [table.column(x), table.column(y)]
    rows = np.append(shuffled_rows(columns)[:MOST_POINTS], chosen)

    def spread(column: Column, axis: int) -> Floats:
        jitter = np.random.default_rng([DEFAULT_SEED, axis]).uniform(-0.3, 0.3, len(column.values))
        return column.values[rows] + jitter[rows] * bool(column.levels)

    across, up = (spread(column, axis) for axis, column in enumerate(columns))
    common = {"mode": "markers", "showlegend": False, "hovertemplate": "Row %{customdata}<extra></extra>"}
    points = [
        go.Scatter(
            x=across[part],
            y=up[part],
            customdata=(rows[part] + 1).tolist(),
            marker=marker,
            unselected={"marker": {"opacity": marker["opacity"]}},
            **common,
        )
        for part, marker in (
            (slice(-1), {"size": 7, "color": ESTIMATED, "opacity": 0.4}),
            (slice(-1, None), {"size": 15, "color": SUPPOSED, "opacity": 1}),
        )
    ]
    sampled = f" ({MOST_POINTS:,} rows, drawn at random)" if len(table.frame) > MOST_POINTS else ""
    figure = chart(*points, title=f"Click a point to choose its row{sampled}", x=x, y=y, height=300)
    for axis, column in zip((figure.layout.xaxis, figure.layout.yaxis), columns, strict=True):
        if column.levels:
            positions = np.arange(len(column.levels), dtype=float)
            axis.update(tickvals=positions, ticktext=level_labels(column, positions), zeroline=False)
    return figure
