"""Effects as they read in the outcome's units: a chance moves by percentage points."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import plotly.graph_objects as go

from ...basics import Value
from ...estimation.estimate import Estimate
from ...estimation.events import Event
from ...estimation.outcome import Outcome
from ...phrasing import number, percent
from ...table.column import date_text
from .charts import interval_chart
from .checklist import Check
from .firmness import GraphWording
from .study import Study
from .values import study_column


def chosen_level(study: Study, outcome: str, level: Value | None) -> Value | None:
    """The category whose chance is asked about, for an outcome that has no average."""
    column = study_column(study, outcome)
    if column.kind != "nominal" or len(column.levels) <= 2:
        return None
    return level if level in column.levels else column.levels[0]


def subject(outcome: str, level: Value | None) -> str | Event:
    return outcome if level is None else Event(outcome, "is", level)


@dataclass(frozen=True)
class OutcomeScale:
    outcome: Outcome
    #: True where only the rows show that the outcome is 0 or 1.
    zero_or_one: bool = False

    @property
    def _is_chance(self) -> bool:
        return self.zero_or_one or self.outcome.is_chance

    @property
    def _unit(self) -> str:
        return " percentage points" if self._is_chance else " days" * (self.outcome.origin is not None)

    def _figure(self, difference: float, digits: int = 3) -> str:
        return number(difference * (100 if self._is_chance else 1), digits)

    @property
    def ticks(self) -> str:
        return ".3~%" if self._is_chance else ""

    @property
    def axis(self) -> str:
        return f"Effect on {self.outcome.text}"

    def size(self, difference: float, digits: int = 3) -> str:
        return self._figure(difference, digits) + self._unit

    def level(self, mean: float) -> str:
        if self._is_chance:
            return percent(min(max(mean, 0), 1))
        return number(mean) if self.outcome.origin is None else date_text(self.outcome.origin, np.round(mean))

    def span(self, estimate: Estimate) -> str:
        """A narrow interval gets more digits, so that its ends differ."""
        digits = 3 + sum(abs(estimate.value) > times * (estimate.high - estimate.low) > 0 for times in (10, 100))
        return f"{self._figure(estimate.low, digits)} to {self.size(estimate.high, digits)}"

    def wording(self, doing: str) -> GraphWording:
        return GraphWording(doing, self.outcome.text, self._figure, self._unit)

    def forest(self, estimates: Mapping[str, Estimate], title: str, marked: int = 1) -> go.Figure:
        """The first `marked` stand out."""
        rows = [(name, one, f"{self.size(one.value)} ({self.span(one)})") for name, one in estimates.items()]
        return interval_chart(rows, title, self.axis, marked).update_layout(xaxis_tickformat=self.ticks)

    def precision(self, effect: Estimate) -> Check:
        if not effect.is_bounded:
            return Check("Precision", "failed", "The data put no limit on the size of the effect.")
        interval = f"The 95% interval, {self.span(effect)},"
        if effect.excludes_zero:
            return Check("Precision", "passed", f"{interval} excludes zero.")
        return Check("Precision", "caution", f"{interval} includes zero, so there may be no effect.")
