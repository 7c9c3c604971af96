"""How does the outcome respond, step by step, to a change?"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ...phrasing import cell, counted, number
from ...queries.series.response import effect_over_time, has_response, long_timeline, most_steps
from ...table.column import Column
from ..common.answer import Answer
from ..common.charts import ESTIMATED, GREY, band, chart
from ..common.firmness import GraphWording
from ..common.study import Study
from .wording import usual_change, wording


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
        by = 1.0 if len(column.levels) == 2 else usual_change(study) if self.by is None else self.by
        return replace(self, by=by, steps=min(max(self.steps, 1), most_steps(long_timeline(study.table))))

    def columns(self, study: Study) -> set[str]:
        return set()

    def answer(self, study: Study) -> Answer:
        asked, (treatment, outcome), step = self.resolved(study), study.focus, long_timeline(study.table).step_name
        arguments = study.table, study.graph, treatment, outcome, asked.by or 0, asked.steps, asked.lasting
        found = study.run.long("Following the change", effect_over_time, *arguments, seed=study.seed)
        words = wording(asked._doing(study.table.column(treatment), step), study.table.column(outcome))
        return Answer(
            "Over time",
            _claim(found, words, step, asked.lasting),
            charts=(_chart(found, words.measure, step),),
            uncertainty=f"The band is a 95% interval for each {step} alone, so one in twenty may miss by chance.",
            cautions=found.attrs["cautions"],
            question=found.attrs["question"],
            assumptions=found.attrs["assumptions"],
            rows_used=f"Rows used: {found.attrs['rows_used']:,}, and slightly fewer for later {step}s.",
            tables={"The response at each step": pd.DataFrame(found.reset_index().to_dict("list"))},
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


def _claim(found: pd.DataFrame, words: GraphWording, step: str, lasting: bool) -> str:
    value, low, high = found[["value", "low", "high"]].to_numpy().T
    # Among many steps, one will clear its own margin by chance. A graph's rivals can widen one side alone.
    margin = np.where(value > 0, value - low, high - value) * np.sqrt(1 + np.log(len(found)) / 2.2)
    if not (clear := np.flatnonzero(np.abs(value) > margin)).size:
        within = counted(len(found) - 1, step)
        doing = words.doing[0].lower() + words.doing[1:]
        reason = ", because the answer depends on what the graph leaves open" * bool(len(found.attrs["disputed"]))
        return f"The data cannot tell whether {doing} raises or lowers {words.measure} within {within}{reason}."
    shown = int(clear[-1] if lasting else clear[np.abs(value[clear]).argmax()])
    when = f"{counted(shown, step)} later" if shown else f"in the same {step}"
    size = words.span(*sorted(np.abs([low[shown], high[shown]])))
    if shown in found.attrs["disputed"]:
        when += ", depending on what the graph leaves open"
    else:
        size = f"{words.amount(abs(value[shown]))}{words.unit} ({size})"
    moves = f"{words.doing} {'raises' if value[shown] > 0 else 'lowers'} {words.measure} by {size}, {when}."
    if lasting:
        return moves + " After that, the data cannot tell." * (shown < len(found) - 1)
    return f"{moves} That is its largest clear effect."


def _chart(found: pd.DataFrame, outcome: str, step: str) -> go.Figure:
    steps = found.index.tolist()
    line = go.Scatter(x=steps, y=found["value"], mode="lines+markers", line={"color": ESTIMATED}, name="Effect")
    traces = band(steps, found["low"].tolist(), found["high"].tolist(), ESTIMATED), line
    figure = chart(*traces, x=f"{step.capitalize()}s after the change", y=f"Change in {outcome}")
    return figure.update_layout(showlegend=False).update_yaxes(rangemode="tozero", zeroline=True, zerolinecolor=GREY)
