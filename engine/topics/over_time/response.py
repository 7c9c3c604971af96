"""How does the outcome respond, step by step, to a change?"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ...phrasing import cell, counted, interval, number
from ...queries.series.response import effect_over_time, has_response, long_timeline, most_steps
from ...table.column import Column
from ..common.answer import Answer
from ..common.charts import ESTIMATED, GREY, band, chart
from ..common.study import Study


def usual_change(column: Column) -> float:
    """A round amount of about half a standard deviation."""
    if column.levels or column.kind == "count":
        return 1.0
    return float(f"{np.nanstd(column.values) / 2 or 1:.1g}")


@dataclass(frozen=True)
class ResponseQuestion:
    #: None for a usual amount.
    by: float | None = None
    steps: int = 10
    lasting: bool = False

    @staticmethod
    def suits(study: Study) -> bool:
        return study.series is not None and has_response(study.series, study.table.column(study.focus[0]))

    def resolved(self, study: Study) -> Self:
        column = study.table.column(study.focus[0])
        by = usual_change(column) if self.by is None or len(column.levels) == 2 else self.by
        return replace(self, by=by, steps=min(max(self.steps, 1), most_steps(long_timeline(study.table))))

    def columns(self, study: Study) -> set[str]:
        return set()

    def answer(self, study: Study) -> Answer:
        asked, (treatment, outcome), step = self.resolved(study), study.focus, long_timeline(study.table).step_name
        arguments = study.table, study.graph, treatment, outcome, asked.by or 0, asked.steps, asked.lasting
        found = study.run.long("Following the change", effect_over_time, *arguments, seed=study.seed)
        return Answer(
            "Over time",
            f"{asked._doing(study.table.column(treatment), step)} {_claim(found, outcome, step, asked.lasting)}",
            charts=(_chart(found, outcome, step),),
            uncertainty=f"The band is a 95% interval for each {step} alone, so one in twenty may miss by chance.",
            cautions=found.attrs["cautions"],
            assumptions=found.attrs["assumptions"],
            rows_used=f"{counted(found.attrs['rows_used'], 'row')}, and one fewer for each later {step}.",
            tables={"The response at each step": found.reset_index()},
            method=(
                f"Local projections: the outcome at each later {step} is regressed on the treatment, given the past, "
                "trend, season and what the graph says to adjust for within the step.",
                "A lasting change adds up the responses to those pushes that keep the treatment where it was put."
                if asked.lasting
                else "The treatment's later values follow as they usually do, and what they cause is included.",
            ),
            headline={"first step": float(found["value"].iloc[0]), "last step": float(found["value"].iloc[-1])},
        )

    def _doing(self, column: Column, step: str) -> str:
        span = "and keeping it so" if self.lasting else f"for one {step}"
        if len(column.levels) == 2:
            return f"Setting {column.name} to {cell(column.levels[1])} rather than {cell(column.levels[0])} {span}"
        by = self.by or 0
        return f"{'Raising' if by > 0 else 'Lowering'} {column.name} by {number(abs(by))} {span}"

    def answers(self, study: Study) -> list[Answer]:
        return [self.answer(study)] if self.suits(study) else []

    def script(self, study: Study) -> list[str]:
        if not self.answers(study):
            return []
        asked = self.resolved(study)
        arguments = ", ".join(map(repr, (*study.focus, asked.by, asked.steps, asked.lasting)))
        return [f"print(engine.effect_over_time(table, graph, {arguments}, seed=seed).to_string())"]


def _claim(found: pd.DataFrame, outcome: str, step: str, lasting: bool) -> str:
    def when(later: int) -> str:
        return f"{counted(later, step)} later" if later else f"the same {step}"

    value, margin, last = found["value"], (found["high"] - found["low"]) / 2, len(found) - 1
    # Among many steps, one will clear its own margin by chance.
    clear = value.abs() > margin * np.sqrt(1 + np.log(len(found)) / 2.2)
    if not clear.any():
        return f"has no clear effect on {outcome} within {counted(last, step)}."
    shown = int(value.index[clear][-1] if lasting else value[clear].abs().to_frame().idxmax().iloc[0])
    size = interval(*sorted(found.loc[[shown], ["low", "high"]].abs().iloc[0]))
    moves = f"{'raises' if value[shown] > 0 else 'lowers'} {outcome} by {number(abs(value[shown]))} ({size})"
    return f"{moves}, {when(shown)}." if lasting else f"has its largest clear effect {when(shown)}: it {moves}."


def _chart(found: pd.DataFrame, outcome: str, step: str) -> go.Figure:
    steps = found.index.tolist()
    line = go.Scatter(x=steps, y=found["value"], mode="lines+markers", line={"color": ESTIMATED}, name="Effect")
    traces = band(steps, found["low"].tolist(), found["high"].tolist(), ESTIMATED), line
    figure = chart(*traces, x=f"{step.capitalize()}s after the change", y=f"Change in {outcome}")
    return figure.update_layout(showlegend=False).update_yaxes(rangemode="tozero", zeroline=True, zerolinecolor=GREY)
