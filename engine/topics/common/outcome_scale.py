"""Effects as they read in the outcome's units: a chance moves by percentage points."""

from collections.abc import Mapping
from dataclasses import dataclass

import plotly.graph_objects as go

from ...basics import Value
from ...estimation.estimate import Estimate
from ...estimation.events import Event
from ...estimation.outcome import Outcome
from ...phrasing import number, percent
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

    @property
    def ticks(self) -> str:
        return ".3~%" if self.outcome.is_chance else ""

    def size(self, difference: float, digits: int = 3) -> str:
        is_chance = self.outcome.is_chance
        return f"{number(100 * difference, digits)} percentage points" if is_chance else number(difference, digits)

    def level(self, mean: float) -> str:
        return percent(min(max(mean, 0), 1)) if self.outcome.is_chance else number(mean)

    def span(self, estimate: Estimate) -> str:
        """A narrow interval gets more digits, so that its ends differ."""
        digits = 3 + sum(abs(estimate.value) > times * (estimate.high - estimate.low) > 0 for times in (10, 100))
        low = number(estimate.low * (100 if self.outcome.is_chance else 1), digits)
        return f"{low} to {self.size(estimate.high, digits)}"

    def wording(self, doing: str) -> GraphWording:
        days = " days" * (self.outcome.origin is not None)
        scale, unit = (100, " percentage points") if self.outcome.is_chance else (1, days)
        return GraphWording(doing, self.outcome.text, lambda difference: number(scale * difference), unit)

    def forest(self, estimates: Mapping[str, Estimate], title: str) -> go.Figure:
        """The first stands out."""
        rows = [(name, one, f"{self.size(one.value)} ({self.span(one)})") for name, one in estimates.items()]
        figure = interval_chart(rows, title, f"Effect on {self.outcome.text}", 1)
        return figure.update_layout(xaxis_tickformat=self.ticks)

    def precision(self, effect: Estimate) -> Check:
        if not effect.is_bounded:
            return Check("Precision", "failed", "The data put no limit on the size of the effect.")
        interval = f"The 95% interval, {self.span(effect)},"
        if effect.excludes_zero:
            return Check("Precision", "passed", f"{interval} excludes zero.")
        return Check("Precision", "caution", f"{interval} includes zero, so there may be no effect.")
