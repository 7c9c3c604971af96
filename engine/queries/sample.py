"""The rows behind a mediation, path or causation question, and the draws that give its intervals."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..basics import Floats, Value
from ..errors import InputError
from ..estimation.estimate import Estimate
from ..estimation.events import Event, as_numbers
from ..estimation.multipliers import Draws, Multipliers, interval
from ..estimation.nested import NestedRegression, Stage
from ..estimation.stage_forms import Roles
from ..graph.formula import Formula
from ..phrasing import cell, counted, percent, quoted
from ..stats.regression.linked import TermSpace, fit_linked
from ..stats.regression.terms import Inputs
from ..stats.rows import shuffled_rows, take
from ..table.column import Column
from ..table.pooling import pool_rare_levels

_MOST_ROWS = 200_000
_MOST_CELLS = 20_000_000
_MOST_JOINT_CELLS = 2_048
_MOST_LEVELS = 12
_FEW_CASES = 20
_MOST_OVERLAP_ROWS = 5_000
#: A treatment is all but ruled out where its chance is under this share of its average.
_RARE = 0.04
#: The share of rows without a counterpart, past which an answer says so.
POOR_OVERLAP = 0.2


def as_input(column: Column) -> Column:
    """Ordered whole numbers are numbers, so a contrast or a level may lie between them."""
    return as_numbers(column) if column.kind in ("ordinal", "count") else column


@dataclass(frozen=True)
class Scale:
    """What is averaged: the outcome's own numbers, or whether an event holds."""

    column: Column
    event: Event | None

    @classmethod
    def of(cls, column: Column, outcome: str | Event) -> "Scale":
        if isinstance(outcome, Event):
            return cls(column, outcome)
        if column.kind == "nominal" and len(column.levels) > 2:
            example = f"Event({column.name!r}, 'is', {column.levels[0]!r})"
            raise InputError(
                f"“{column.name}” holds categories, which have no average. Ask about one, as in {example}."
            )
        yes_or_no = len(column.levels) == 2 and (column.has_text_levels or set(column.levels) == {0, 1})
        return cls(column, Event(column.name, "is", column.levels[1]) if yes_or_no else None)

    @property
    def text(self) -> str:
        if self.event:
            return f"the chance that {self.event.text}"
        return f"the average of “{self.column.name}”" + self.column.has_text_levels * ", in steps between its levels"

    def amounts(self, values: Floats) -> Floats:
        return self.event.holds(replace(self.column, values=values)) if self.event else self.column.amounts(values)


def contrast(column: Column, control: object, treated: object) -> tuple[float, float]:
    arms = as_input(column).encode(control), as_input(column).encode(treated)
    if arms[0] == arms[1]:
        raise InputError(f"The two values of “{column.name}” to compare are both {cell(treated)}. Make them differ.")
    return arms


def shown_value(column: Column, value: float) -> Value:
    """The data's own value for a number that `as_input(column)` encoded."""
    levels = as_input(column).levels
    return levels[int(value)] if levels else float(value)


def model_value(column: Column, value: float) -> float:
    """The same number as a model encodes it. Unlike a regression, a model takes only the column's legal values."""
    return column.encode(shown_value(column, value))


def summary(draws: Draws, rows: int, assumptions: tuple[str, ...] = ()) -> Estimate | None:
    return Estimate(float(draws[0]), *interval(draws), rows, assumptions) if np.isfinite(draws).all() else None


class Sample:
    """Shuffled rows with every input present. A row without its outcome still shows how the inputs are spread."""

    def __init__(self, inputs: Sequence[Column], outcome: Column, seed: int) -> None:
        present = np.flatnonzero(~np.any([np.isnan(column.values) for column in inputs], axis=0))
        everything = take([*inputs, outcome], present)
        if np.isnan(everything[-1].values).all():
            raise InputError(f"No row has a value for all of {quoted(column.name for column in everything)}.")
        width = sum(len(column.levels) or 1 for column in inputs)
        rows = shuffled_rows(everything, seed)[: min(_MOST_ROWS, _MOST_CELLS // width)]
        *chosen, self.outcome = take(everything, rows)
        self.columns = {column.name: column for column in chosen}
        self.size, self.rows_used = len(rows), int(np.isfinite(self.outcome.values).sum())
        self.multipliers = Multipliers(self.size, seed)
        self.notes: list[str] = []
        if dropped := len(outcome.values) - len(present):
            gappy = quoted(column.name for column in inputs if np.isnan(column.values).any())
            self.notes.append(f"Left out for a gap in {gappy}: {counted(dropped, 'row')}.")
        if len(rows) < len(present):
            self.notes.append(f"A random {len(rows):,} of {len(present):,} rows were used.")
        if self.rows_used < self.size:
            lacking = counted(self.size - self.rows_used, "more row")
            self.notes.append(f"For {lacking} without “{outcome.name}”, it was predicted from rows like them.")

    def require_variation(self, names: Iterable[str]) -> None:
        known = ~np.isnan(self.outcome.values)
        for column in [*(self.columns[name] for name in names), self.outcome]:
            if np.ptp(column.values[known]) == 0:
                raise InputError(
                    f"“{column.name}” is the same in all {counted(self.rows_used, 'usable row')}, so nothing can be "
                    "learned about it."
                )

    def pool_levels(self, names: Iterable[str]) -> None:
        for name in sorted(names):
            self.columns[name], note = pool_rare_levels(self.columns[name])
            self.notes += [note] if note else []

    def regression(self, stages: Sequence[Stage], roles: Roles, target: Floats | None = None) -> NestedRegression:
        columns = [self.columns[name] for name in stages[0].inputs]
        return NestedRegression(columns, self.outcome.values if target is None else target, stages, roles)

    def evaluated(self, formula: Formula) -> tuple[Draws, dict[str, Floats]] | None:
        """The formula's table by replicate, and each variable's values. None unless all have few values."""
        columns = [self.columns.get(name, self.outcome) for name in formula.variables]
        known = ~np.isnan(self.outcome.values)
        levels = {column.name: np.unique(column.values[known]) for column in columns}
        shape = [len(values) for values in levels.values()]
        if max(shape) > _MOST_LEVELS or np.prod(shape, dtype=float) > _MOST_JOINT_CELLS:
            return None
        places = [np.searchsorted(levels[column.name], column.values) * known for column in columns]
        size = int(np.prod(shape))
        counts = self.multipliers.counts(np.where(known, np.ravel_multi_index(places, shape, "clip"), size), size + 1)
        return np.array([formula.evaluate(joint.reshape(shape)) for joint in counts[:, :size]]), levels

    def outside_data(self, name: str, values: Iterable[float]) -> list[str]:
        """Cautions about numbers beyond those observed."""
        column = self.columns[name]
        low, high = column.values.min(), column.values.max()
        return [
            f"“{name}” runs from {cell(low)} to {cell(high)} in the data, so its effect at {cell(value)} is "
            "extrapolated."
            for value in values
            if not column.levels and not low <= value <= high
        ]

    def few_cases(self) -> list[str]:
        """A caution when the outcome has two values and one of them is rare."""
        _, counts = np.unique(self.outcome.values[~np.isnan(self.outcome.values)], return_counts=True)
        caution = (
            f"The rarer value of “{self.outcome.name}” is seen in only {counted(int(counts.min()), 'row')}, "
            "so the intervals may be too narrow."
        )
        return [caution] if len(counts) == 2 and counts.min() < _FEW_CASES else []

    def poor_overlap(self, treatment: str, covariates: Collection[str], arms: Sequence[float]) -> list[str]:
        """A caution when the covariates all but rule out one of the two treatments for many rows."""
        if not covariates or not self.columns[treatment].levels:
            return []
        inputs = Inputs(take([self.columns[name] for name in sorted(covariates)], slice(_MOST_OVERLAP_ROWS)))
        design = TermSpace(inputs, inputs.linear_terms()).training
        rare = np.zeros(len(design), bool)
        for arm in arms:
            received = 1.0 * (self.columns[treatment].values[: len(design)] == arm)
            rare |= received - fit_linked(design, received, "logit").residuals < _RARE * received.mean()
        caution = (
            f"For {percent(rare.mean())} of the rows, almost no similar row had the other value of “{treatment}”. "
            "The answer extrapolates there, and rests on the model's form."
        )
        return [caution] if rare.mean() > POOR_OVERLAP else []
