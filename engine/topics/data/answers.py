"""What a table holds, in sentences and charts."""

import numpy as np
import plotly.graph_objects as go

from ...phrasing import counted, listing, number, percent, quoted
from ...queries.dependence import DependenceMap
from ...queries.seeing import Seen
from ...stats.series.row_order import RowDependence
from ...table.table import Table
from ..common.answer import Answer
from ..common.charts import ACTUAL, BLUE, SKY, label, pair_map, share_chart, translucent

_FEW_ROWS = 30
_FIGURES_UP_TO = 14
_NOTICEABLE = 0.15


def size_sentence(table: Table) -> str:
    used = sum(kind != "ignored" for kind in table.kinds.values())
    in_use = "" if used == len(table.kinds) else f", {used:,} of them in use"
    return f"{counted(len(table.frame), 'row')} and {counted(len(table.kinds), 'column')}{in_use}."


def roles_sentence(table: Table) -> str:
    roles, units = table.roles, table.units()
    sentence = "Rows are taken to be independent."
    if units is not None:
        groups = counted(int(units.max()) + 1, "group")
        sentence = (
            f"Rows with the same {quoted(roles.unit_columns)} belong together ({groups}), and intervals allow for that."
        )
    if (line := table.timeline) is not None:
        allowed = "the past, trend and season" if line.is_long else "that"
        dated = f"Rows follow one another by “{roles.time}”, over {counted(line.length, line.step_name)}"
        sentence = f"{sentence} {dated}." if units is not None else f"{dated}, and answers allow for {allowed}."
    weight = f" Each counts by its “{roles.weight}”." if roles.weight else ""
    return sentence + weight + (f" “{roles.batch}” names the batch." if roles.batch else "")


def row_cautions(found: RowDependence) -> tuple[str, ...]:
    cautions = []
    if found.rows < _FEW_ROWS:
        cautions.append(f"With only {counted(found.rows, 'row')}, expect most answers to be “the data cannot tell”.")
    if found.serial:
        cautions.append(
            f"Each row resembles the one before it in {quoted(found.serial, 4)} "
            f"(correlation up to {number(max(found.serial.values()), 2)}). That is harmless if the file is only "
            "sorted. If the rows are a time series, or come in groups such as households, intervals will be too "
            "narrow until you name their time or unit under Change."
        )
    return tuple(cautions)


def dependence_answer(found: DependenceMap) -> Answer:
    strength = found.strength
    pairs = strength.where(np.tri(len(strength), k=-1, dtype=bool).T).stack().dropna()
    if pairs.empty or pairs.max() < _NOTICEABLE:
        sentence = "No two columns go together noticeably."
    else:
        sentence = f"{listing(pairs.idxmax())} go together most closely: {pairs.max():.2f} on a scale from 0 to 1."
    cautions = []
    if found.bent:
        bent = listing(
            (f"{first} with {second}" for first, second in sorted(found.bent, key=lambda pair: -pairs[pair])), 4
        )
        cautions.append(f"An ordinary correlation would miss much of the pairs marked ∿: {bent}.")
    if found.columns > len(strength):
        cautions.append(f"These are the first {len(strength)} of the {found.columns:,} columns in use.")
    sampled = f"A random {found.rows_used:,} of the" if found.rows_used < found.rows else "All"
    return Answer(
        "Dependence",
        sentence,
        charts=(_dependence_map(found),),
        uncertainty="Going together is not causing: two columns may only share a cause.",
        cautions=tuple(cautions),
        rows_used=f"{sampled} {counted(found.rows, 'row')}; each pair uses those that have both values.",
        method=(
            "Each figure is a maximal correlation: the highest correlation between any smooth curve of one column's "
            "ranks and any of the other's, or between their levels. It catches U shapes, rings and changes in spread. "
            "What unrelated columns would reach by chance is taken off.",
        ),
    )


def _dependence_map(found: DependenceMap) -> go.Figure:
    names = list(found.strength)
    size = len(names)
    values = found.strength.to_numpy().round(2)
    np.fill_diagonal(values, np.nan)
    bent = {*found.bent, *(pair[::-1] for pair in found.bent)}
    marks = [
        [
            (f"{value:.2f}" if size <= _FIGURES_UP_TO and value >= 0 else "") + " ∿" * ((first, second) in bent)
            for second, value in zip(names, row, strict=True)
        ]
        for first, row in zip(names, values, strict=True)
    ]
    return pair_map(
        names,
        z=values,
        text=marks,
        texttemplate="%{text}",
        hovertext=[[label(f"{first} and {second}") for second in names] for first in names],
        hovertemplate="%{hovertext}: %{z}<extra></extra>",
        colorscale=[[0, "#F4F6F8"], [0.6, SKY], [1, "#2F8FCB"]],
        textfont={"color": "#1B1F24"},
    )


def seeing_answer(seen: Seen, assumptions: tuple[str, ...] = ()) -> Answer:
    shown = number if seen.level is None else percent
    claim = f"averages {shown(seen.value)}" if seen.level is None else f"is {seen.level} in {shown(seen.value)} of rows"
    if seen.given:
        where = " and ".join(map(str, seen.given))
        sentence = f"Where {where}, {seen.column} {claim}, against {shown(seen.overall)} overall."
    else:
        sentence = f"Overall, {seen.column} {claim}."
    return Answer(
        "Seeing, not doing",
        sentence,
        charts=(_seen_chart(seen),),
        uncertainty=f"95% interval: {shown(seen.low)} to {shown(seen.high)}.",
        assumptions=assumptions,
        cautions=(
            "This is seeing, not doing: it describes rows that happen to have these values, and they may differ in "
            "other ways too. For what would happen if you set a value, go to Intervene.",
        ),
        rows_used=f"{seen.rows_used:,} of the {counted(seen.rows, 'row')} that have a value of {seen.column}.",
        headline={f"{seen.column}, as seen": seen.value},
    )


def _seen_chart(seen: Seen) -> go.Figure:
    levelled = isinstance(seen.places, tuple)
    places = list(map(label, seen.places)) if levelled else seen.places
    series = {"All rows": (seen.overall_shares, translucent(ACTUAL, 0.6))}
    if seen.given:
        series["Rows that meet the conditions"] = seen.shares, BLUE
    return share_chart(places, series, seen.column).update_layout(xaxis_type="category" if levelled else "linear")
