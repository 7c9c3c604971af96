"""Finding a row to ask about, by conditions on columns or as a point on a chart, and saying which it is."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ...basics import DEFAULT_SEED, Floats, Integers
from ...model.evidence import bounds_of
from ...phrasing import cell
from ...stats.rows import shuffled_rows
from ...table.column import Column
from ...table.kinds import reason_to_set_aside
from ...table.roles import ROW_NUMBER
from ...table.table import Table
from ..common.charts import ESTIMATED, MOST_POINTS, SUPPOSED, chart
from .live_charts import date_ticks, level_labels

_ROWS_GLANCED, _MOST_NAMED = 2_000, 2


def id_columns(table: Table) -> list[str]:
    """Those that say which row is which: identifiers, then the unit and the time."""
    set_aside = (name for name, kind in table.kinds.items() if kind == "ignored")
    ids = [
        name for name in set_aside if reason_to_set_aside(table.frame[name].iloc[:_ROWS_GLANCED]) == "is an identifier"
    ]
    roles = *table.roles.unit_columns, table.roles.time
    return [name for name in dict.fromkeys([*ids, *roles]) if name is not None and name in table.kinds]


def row_name(table: Table, row: int) -> str:
    cells = {name: table.frame[name].iloc[row] for name in id_columns(table)[:_MOST_NAMED] if name != ROW_NUMBER}
    ids = [f"{name} {cell(value).removesuffix(' 00:00:00')}" for name, value in cells.items() if not pd.isna(value)]
    return f"Row {row + 1:,}" + f" ({', '.join(ids)})" * bool(ids)


def with_row_labels(table: Table, results: pd.DataFrame, rows: Integers) -> pd.DataFrame:
    """Results for the rows at these positions, led by their numbers on the page and their id columns."""
    ids = table.frame[id_columns(table)].iloc[rows].set_axis(results.index)
    labelled = pd.concat([ids, results.drop(columns=ids.columns, errors="ignore")], axis=1)
    title = ROW_NUMBER
    while title in labelled:
        title += "_"
    labelled.insert(0, title, rows + 1)
    return labelled


def matching_rows(table: Table, conditions: Mapping[str, Any]) -> Integers:
    """A condition is a list of levels, a number or range as evidence spells it, or text that other cells contain."""
    matches = np.ones(len(table.frame), bool)
    for name, condition in conditions.items():
        if not condition:
            continue
        if isinstance(condition, list):
            matches &= table.frame[name].isin(condition).to_numpy()
        elif table.kinds[name] in ("continuous", "count") or _is_date_range(table, name, condition):
            column = table.column(name)
            low, high = bounds_of(column, condition)
            matches &= (column.values >= low) & (column.values <= high)
        else:
            cells = table.frame[name].astype(str)
            matches &= cells.str.contains(condition, case=False, regex=False, na=False).to_numpy()
    return np.flatnonzero(matches)


def _is_date_range(table: Table, name: str, condition: str) -> bool:
    """Any other text is looked for in the date, so that "2022-10" finds a month."""
    return table.kinds[name] == "date" and bool(re.search(r"[<>≤≥]| to ", condition))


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
        axis.update(date_ticks(column.origin, column.values))
        if column.levels:
            positions = np.arange(len(column.levels), dtype=float)
            axis.update(tickvals=positions, ticktext=level_labels(column, positions), zeroline=False)
    return figure
