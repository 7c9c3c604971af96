"""What would the series have been, had one of them been different for a time?"""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ...basics import Value
from ...errors import InputError
from ...estimation.events import is_amount
from ...model.series import fit_series
from ...phrasing import cell, counted, interval, number
from ...queries.counterfactual import Relative
from ...queries.series.counterfactual import MOST_ROWS, STEPS_AFTER, CounterfactualSeries, replayed, times_of
from ...queries.series.response import long_timeline
from ...table.column import Column
from ..common.answer import Answer
from ..common.charts import ACTUAL, SUPPOSED, band, chart, label
from ..common.study import Study
from .response import usual_change

_USUAL_STEPS = 21


def is_set(column: Column) -> bool:
    """Whether it is given one of its values, in place of being moved by an amount."""
    return bool(column.levels) and (len(column.levels) == 2 or not is_amount(column))


def time_text(time: Any) -> str:
    return str(time).removesuffix(" 00:00:00") if isinstance(time, pd.Timestamp) else cell(time)


@dataclass(frozen=True)
class ReplayQuestion:
    #: The first and the last step of the change, from 0. None for a stretch near the end.
    span: tuple[int, int] | None = None
    #: What is added to the treatment at each step, or for a category the value that it is given.
    by: float | None = None
    level: Value | None = None

    def resolved(self, study: Study) -> Self:
        line, column, steps = (
            long_timeline(study.table),
            study.table.column(study.focus[0]),
            times_of(study.table).index,
        )
        length = max(1, min(_USUAL_STEPS, len(steps) // 5, MOST_ROWS // line.unit_count - STEPS_AFTER))
        usual = int(steps[-2 * length]), int(steps[-length - 1])
        span = self.span if self.span and set(self.span) <= set(steps) else usual
        if not is_set(column):
            return replace(self, span=span, by=usual_change(column) if self.by is None else self.by, level=None)
        during = column.values[(line.steps >= span[0]) & (line.steps <= span[1]) & ~np.isnan(column.values)]
        rarest = column.levels[np.bincount(during.astype(int), minlength=len(column.levels)).argmin()]
        return replace(self, span=span, by=None, level=self.level if self.level in column.levels else rarest)

    def columns(self, study: Study) -> set[str]:
        return set()

    def _do(self, study: Study) -> dict[str, Any]:
        return {study.focus[0]: self.level if self.by is None else Relative(plus=self.by)}

    def answer(self, study: Study) -> Answer:
        asked, (treatment, outcome), line = self.resolved(study), study.focus, long_timeline(study.table)
        series = study.run.long("Fitting the model", fit_series, study.table, study.graph, study.seed)
        first, last = asked.span or (0, 0)
        found = study.run(replayed, study.table, series, asked._do(study), first, last, STEPS_AFTER, study.seed)
        if outcome not in found.totals:
            raise InputError(f"“{outcome}” holds categories, which make no curve. Choose another outcome.")
        total, steps = found.totals[outcome], counted(len(found.actual), line.step_name)
        by = asked.by or 0
        change = cell(asked.level) if asked.by is None else f"{number(abs(by))} {'lower' if by < 0 else 'higher'}"
        supposing = f"Had {treatment} been {change} from {time_text(found.actual.index[0])} to {time_text(found.end)}"
        whose = " for the average unit" * (line.unit_count > 1)
        if outcome not in study.graph.reached_in_time(treatment):
            claim = f"this graph would leave {outcome} as it was: no chain of arrows leads there."
        elif total.excludes_zero:
            claim = (
                f"{outcome} would have been {number(abs(total.value))} {'higher' if total.value > 0 else 'lower'}"
                f"{whose}, summed over the {steps} shown."
            )
        else:
            claim = f"{outcome} would not have been clearly different, summed over the {steps} shown."
        table = pd.concat({"actual": found.actual[outcome], "supposed": found.supposed[outcome]}, axis=1)
        return Answer(
            "The series",
            f"{supposing}, {claim}",
            charts=tuple(_chart(found, name) for name in (treatment, outcome) if name in found.totals),
            uncertainty=f"95% interval for the summed change: {interval(total.low, total.high)}.",
            cautions=found.cautions,
            assumptions=(
                f"Each {line.step_name} keeps its own shocks. After the change, {treatment} runs freely again.",
                "The graph is right, and each variable depends on its causes in the same way throughout.",
            ),
            rows_used=f"The model was fitted on {counted(total.rows_used, 'row')}.",
            tables={"The outcome, as it was and as it would have been": table.rename_axis("time").reset_index()},
            method=(
                "Each variable is modelled from its causes, its own past, trend and season. What the model leaves "
                "unexplained at each step is that step's shock. The steps are then replayed with the change. The band "
                "comes from replays with models that other samples might have given.",
            ),
            headline={"summed change": total.value},
        )

    def answers(self, study: Study) -> list[Answer]:
        return [self.answer(study)] if study.series else []

    def script(self, study: Study) -> list[str]:
        if not self.answers(study):
            return []
        asked, times = self.resolved(study), times_of(study.table)
        ends = [times.loc[[step]].tolist()[0] for step in asked.span or ()]
        start, end = (str(time) if isinstance(time, pd.Timestamp) else time for time in ends)
        value = repr(asked.level) if asked.by is None else f"engine.Relative(plus={asked.by!r})"
        do = f"{{{study.focus[0]!r}: {value}}}"
        return [
            f"series = engine.counterfactual_series(table, graph, {do}, {start!r}, {end!r}, seed=seed)",
            f"print(series.totals[{study.focus[1]!r}], series.supposed.to_string())",
        ]


def _chart(found: CounterfactualSeries, name: str) -> go.Figure:
    index = found.actual.index
    times = index.tolist() if index.dtype.kind in "iufM" else [label(time) for time in index]
    lines = [
        go.Scatter(x=times, y=frame[name], name=title, mode="lines", line={"color": colour})
        for frame, title, colour in (
            (found.actual, "As it was", ACTUAL),
            (found.supposed, "As it would have been", SUPPOSED),
        )
    ]
    doubt = band(times, found.low[name].tolist(), found.high[name].tolist(), SUPPOSED).update(showlegend=False)
    return chart(doubt, *lines, title=name)
