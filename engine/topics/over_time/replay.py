"""What would the series have been, had one of them been different for a time?"""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ...basics import Value
from ...errors import InputError
from ...estimation.estimate import Estimate
from ...estimation.events import is_amount
from ...phrasing import cell, counted, number
from ...queries.counterfactual import Relative
from ...queries.series.counterfactual import STEPS_AFTER, CounterfactualSeries, fit_readings, replayed, times_of
from ...queries.series.response import long_timeline
from ...table.column import Column
from ...table.table import Table
from ...table.timeline import period_name
from ..common.answer import Answer
from ..common.charts import ACTUAL, GREY, SUPPOSED, band, chart, label
from ..common.firmness import GraphWording, capitalised, open_question
from ..common.study import Study
from .wording import usual_change, wording

_USUAL_STEPS, _STEPS_BEFORE = 21, 14


def is_set(column: Column) -> bool:
    """Whether it is given one of its values, in place of being moved by an amount."""
    return bool(column.levels) and (len(column.levels) == 2 or not is_amount(column))


def steps_by_name(table: Table) -> dict[str, int]:
    """In order of time."""
    times = times_of(table)
    return dict(zip(map(period_name, times), times.index.tolist(), strict=True))


@dataclass(frozen=True)
class ReplayQuestion:
    #: The first and the last time of the change, as the page writes them. None for a stretch near the end.
    start: str | None = None
    end: str | None = None
    #: What is added to the treatment at each step, or for a category the value that it is given.
    by: float | None = None
    level: Value | None = None

    def resolved(self, study: Study) -> Self:
        column, steps = study.table.column(study.focus[0]), study.run(steps_by_name, study.table)
        names = list(steps)
        length = max(1, min(_USUAL_STEPS, len(names) // 5))
        start = self.start if self.start in steps else names[-2 * length]
        later = names[names.index(start) :]
        asked = replace(self, start=start, end=self.end if self.end in later else later[:length][-1])
        if not is_set(column):
            return replace(asked, by=usual_change(study) if self.by is None else self.by, level=None)
        (first, last), line = asked._span(study), long_timeline(study.table)
        during = column.values[(line.steps >= first) & (line.steps <= last) & ~np.isnan(column.values)]
        rarest = column.levels[np.bincount(during.astype(int), minlength=len(column.levels)).argmin()]
        return replace(asked, by=None, level=self.level if self.level in column.levels else rarest)

    def columns(self, study: Study) -> set[str]:
        return set()

    def _span(self, study: Study) -> tuple[int, int]:
        steps = study.run(steps_by_name, study.table)
        return steps[str(self.start)], steps[str(self.end)]

    def _do(self, study: Study) -> dict[str, Any]:
        return {study.focus[0]: self.level if self.by is None else Relative(plus=self.by)}

    def answer(self, study: Study, quickly: bool = False) -> Answer:
        """`quickly` leaves out the intervals, to keep up with a drag."""
        asked, (treatment, outcome), line = self.resolved(study), study.focus, long_timeline(study.table)
        step, span = line.step_name, asked._span(study)
        readings = study.run.long("Fitting the model", fit_readings, study.table, study.graph, (treatment,), study.seed)
        arguments = study.table, readings, asked._do(study), span, (_STEPS_BEFORE, STEPS_AFTER), study.seed
        found = replayed(*arguments, refits=0) if quickly else study.run.long("Replaying", replayed, *arguments)
        if outcome not in found.totals:
            raise InputError(f"“{outcome}” holds categories or the time, and makes no curve. Choose another outcome.")
        words = wording(asked._doing(treatment), study.table.column(outcome))
        during, total = found.during[outcome], found.totals[outcome]
        if outcome not in found.reached:
            sentence, uncertainty = _without_path(study), ""
        elif quickly:
            sentence = f"The best estimate is that {_would(words, during, step)}."
            uncertainty = "Let go of the slider for the interval."
        else:
            sentence = capitalised(words.claim(during) or _claim(words, during, step))
            uncertainty = _uncertainty(words, during, total, step)
        sides = {"actual": found.actual, "supposed": found.supposed, "95% low": found.low, "95% high": found.high}
        table = pd.DataFrame({name: frame[outcome] for name, frame in sides.items()})
        shaded = times_of(study.table)[list(span)].tolist()
        return Answer(
            "The series",
            sentence,
            charts=tuple(_chart(found, name, shaded) for name in (outcome, treatment) if name in found.totals),
            uncertainty=uncertainty,
            cautions=found.cautions,
            question=open_question(during, total),
            assumptions=(
                f"Each {step} keeps its own shocks. After the change, {treatment} runs freely again.",
                "No hidden cause is shared, and each variable depends on its causes in the same way throughout.",
                *("All units are changed, and the figures are for their average.",) * (line.unit_count > 1),
            ),
            rows_used=f"The model was fitted on {counted(total.rows_used, 'row')}.",
            tables={"The outcome, as it was and as it would have been": table.rename_axis("time").reset_index()},
            method=(
                "Each variable is modelled from its causes, its own past, trend and season. What the model leaves "
                "unexplained at each step is that step's shock. The steps are then replayed with the change. The band "
                "comes from replays with models that other samples might have given.",
            ),
            headline={"mean change": during.value, "summed change": total.value},
        )

    def _doing(self, treatment: str) -> str:
        when = f"from {self.start} to {self.end}" if self.start != self.end else f"at {self.start}"
        if self.by is None:
            return f"setting {treatment} to {cell(self.level)} {when}"
        return f"{'lowering' if self.by < 0 else 'raising'} {treatment} by {number(abs(self.by))} {when}"

    def answers(self, study: Study) -> list[Answer]:
        return [self.answer(study)]

    def script(self, study: Study) -> list[str]:
        asked, outcome = self.resolved(study), study.focus[1]
        ends = times_of(study.table)[list(asked._span(study))].tolist()
        start, end = (str(time) if isinstance(time, pd.Timestamp) else time for time in ends)
        value = repr(asked.level) if asked.by is None else f"engine.Relative(plus={asked.by!r})"
        do = f"{{{study.focus[0]!r}: {value}}}"
        return [
            f"series = engine.counterfactual_series(table, graph, {do}, {start!r}, {end!r}, seed=seed)",
            f"print(series.during.get({outcome!r}), series.totals.get({outcome!r}), series.supposed.to_string())",
        ]


def _without_path(study: Study) -> str:
    treatment, outcome = study.focus
    if {treatment, outcome} <= set(study.graph.searched):
        return f"The search found no chain of arrows from {treatment} to {outcome}, but it may have missed a weak one."
    return f"In this graph, no chain of arrows leads from {treatment} to {outcome}, so it would have stayed as it was."


def _would(words: GraphWording, during: Estimate, step: str) -> str:
    moved = f"{'lowered' if during.value < 0 else 'raised'} {words.measure}"
    return f"{words.doing} would have {moved} by {words.amount(abs(during.value))}{words.unit} in the average {step}"


def _claim(words: GraphWording, during: Estimate, step: str) -> str:
    if during.excludes_zero:
        return f"{_would(words, during, step)} of that time."
    if during.low == during.high:
        return f"{words.doing} would not have changed {words.measure} during that time."
    return f"the data cannot tell whether {words.doing} would have raised or lowered {words.measure} during that time."


def _uncertainty(words: GraphWording, during: Estimate, total: Estimate, step: str) -> str:
    sentences = [
        f"95% interval for the average {step}: {words.span(during.low, during.high)}.",
        words.best_alone(during),
    ]
    if not words.unit:
        summed = f"{words.amount(total.value)} ({words.span(total.low, total.high)})"
        sentences.append(f"Summed over all {step}s shown, the later ones too, the change is {summed}.")
    return " ".join(filter(None, sentences))


def _chart(found: CounterfactualSeries, name: str, shaded: list[Any]) -> go.Figure:
    index = found.actual.index
    times, (start, end) = (
        own if index.dtype.kind in "iufM" else [*map(label, own)] for own in (index.tolist(), shaded)
    )
    lines = [
        go.Scatter(x=times, y=frame[name], name=title, mode="lines", line={"color": colour})
        for frame, title, colour in (
            (found.supposed, "As it would have been", SUPPOSED),
            (found.actual, "As it was", ACTUAL),
        )
    ]
    doubt = band(times, found.low[name].tolist(), found.high[name].tolist(), SUPPOSED).update(showlegend=False)
    stretch = {"type": "rect", "x0": start, "x1": end, "y0": 0, "y1": 1, "yref": "paper", "layer": "below"}
    stretch |= {"fillcolor": GREY, "opacity": 0.12, "line": {"width": 0}}
    return chart(doubt, *lines, title=name).update_layout(shapes=[stretch])
