"""What the answers about mediation and about paths share."""

from collections.abc import Mapping
from dataclasses import dataclass

import plotly.graph_objects as go

from ...estimation.estimate import Estimate
from ...phrasing import cell, number
from ...queries.mediation.result import Mediation
from ...queries.path_effects import PathEffect
from ..common.charts import interval_chart
from ..common.firmness import GraphWording


@dataclass(frozen=True)
class PartsWording:
    result: Mediation | PathEffect
    treatment: str

    @property
    def action(self) -> str:
        return f"setting “{self.treatment}” to {cell(self.result.treated)} rather than {cell(self.result.control)}"

    @property
    def unknown(self) -> str:
        return f"The data cannot tell how {self.action} changes {self.result.scale}: the instrument is too weak."

    def doubted(self, where: str = "") -> GraphWording:
        return GraphWording(self.action, self.result.scale + where, self.amount, self.unit)

    @property
    def unit(self) -> str:
        return " percentage points" * self.result.is_probability

    def scaled(self, value: float) -> float:
        """Rounding error is not an effect."""
        total = self.result.total
        negligible = total is not None and total.is_bounded and abs(value) < 1e-9 * (abs(total.low) + abs(total.high))
        return 0.0 if negligible else value * (100 if self.result.is_probability else 1)

    def rounded(self, value: float) -> float:
        """Percentage points keep one decimal, so that parts add up as they are read. A small part keeps two."""
        scaled, total = self.scaled(value), self.result.total
        largest = max(abs(scaled), abs(self.scaled(total.value)) if total else 0)
        if self.result.is_probability and largest >= 0.5:
            return round(scaled, 1 if abs(scaled) >= 0.5 else 2)
        return float(f"{scaled:.3g}")

    def amount(self, value: float) -> str:
        return number(self.rounded(value))

    def span(self, estimate: Estimate) -> str:
        return f"{self.amount(estimate.low)} to {self.amount(estimate.high)}"

    def change(self, estimate: Estimate) -> str:
        """A direction is claimed only when the interval supports it."""
        if not estimate.excludes_zero:
            return f"changes {self.result.scale} by an estimated {self.amount(estimate.value)}{self.unit}"
        verb = "raises" if estimate.value > 0 else "lowers"
        return f"{verb} {self.result.scale} by {self.amount(abs(estimate.value))}{self.unit}"

    @property
    def axis(self) -> str:
        return "Effect, in percentage points" if self.result.is_probability else f"Effect on {self.result.scale}"

    @property
    def rows_used(self) -> str:
        rows = [f"Rows used: {self.result.rows_used:,}."] if self.result.rows_used else []
        return " ".join([*rows, *self.result.notes])

    def columns(self, estimate: Estimate) -> dict[str, float]:
        names = "Estimate" + " (points)" * self.result.is_probability, "95% low", "95% high"
        values = estimate.value, estimate.low, estimate.high
        return {name: self.rounded(value) for name, value in zip(names, values, strict=True)}

    def bars(self, estimates: Mapping[str, Estimate], title: str) -> go.Figure:
        """Effects with their intervals, top to bottom."""
        rows = [
            (
                name,
                Estimate(self.scaled(one.value), self.scaled(one.low), self.scaled(one.high), 0),
                f"{self.amount(one.value)} ({self.span(one)})",
            )
            for name, one in estimates.items()
        ]
        return interval_chart(rows, title, self.axis, len(rows))
