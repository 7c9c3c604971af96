"""The verdicts on all pairs, as a heat map."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ...discovery.direction.all_pairs import AllPairs
from ...discovery.direction.verdict import Direction
from ...phrasing import counted, percent
from ..common.answer import Answer
from ..common.charts import label, pair_map
from .verdict import BACKWARD, FORWARD, TRACK_RECORD, arrows

_MOST_ANNOTATED = 14
# Solid, because Plotly picks each cell's text colour without regard to what shows through.
_PALE_GREY = "#C4C8CE"


def all_pairs_answer(found: AllPairs) -> Answer:
    verdicts = [result.verdict for result in found.results]
    named = verdicts.count("forward") + verdicts.count("backward")
    surest_first = sorted(found.results, key=lambda result: -abs(result.probability - 0.5))
    table = pd.DataFrame(
        [(r.x, r.y, _verdict(r), round(r.probability, 3), r.rows_used) for r in surest_first],
        columns=["First", "Second", "Verdict", "Probability of first → second", "Rows"],
    )
    sampled = f"a random {found.rows_used:,} of " if found.rows_used < found.rows_available else ""
    return Answer(
        title="Direction of all pairs",
        sentence=(
            f"Of {counted(len(verdicts), 'pair')}, the data point to a direction in {named}, cannot tell in "
            f"{verdicts.count('undecided')}, and show no link in {verdicts.count('independent')}."
        ),
        charts=(_verdict_map(found),),
        uncertainty=TRACK_RECORD,
        cautions=(
            "Each pair is judged alone, so an arrow may run through other columns or come from a common cause. "
            "The Graph page weighs all columns together.",
            *found.refusals,
        ),
        tables={"Every pair, surest first": table},
        rows_used=f"Based on {sampled}the table's {counted(found.rows_available, 'row')}, less incomplete ones.",
        headline={"pairs with a direction": named},
    )


def _verdict(result: Direction) -> str:
    return (arrows(result.x, result.y) | {"independent": "No link", "undecided": "Undecided"})[result.verdict]


def _verdict_map(found: AllPairs) -> go.Figure:
    size = len(found.columns)
    shares, marks, notes = (
        np.full((size, size), np.nan),
        np.full((size, size), "", object),
        np.full((size, size), "", object),
    )
    for result in found.results:
        x, y = found.columns.index(result.x), found.columns.index(result.y)
        for cell, share in (((x, y), result.probability), ((y, x), 1 - result.probability)):
            mark = "causes" if share > 0.5 else "effect of"
            marks[cell] = {"independent": "no link", "undecided": "?"}.get(result.verdict, mark)
            shares[cell] = share if marks[cell] == mark else 0.5
            arrow = f"{found.columns[cell[0]]} → {found.columns[cell[1]]}"
            notes[cell] = f"{label(_verdict(result))}<br>Probability of {label(arrow)}: {percent(share)}"
    return pair_map(
        found.columns,
        "Read from the row to the column",
        z=shares,
        text=marks.tolist(),
        texttemplate="%{text}" if size <= _MOST_ANNOTATED else "",
        hovertext=notes.tolist(),
        hoverinfo="text",
        colorscale=[[0, BACKWARD], [0.5, _PALE_GREY], [1, FORWARD]],
        colorbar={"tickvals": [0.02, 0.5, 0.98], "ticktext": ["row is the effect", "no verdict", "row is the cause"]},
    )
