"""The rows and columns that one question needs, shuffled."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ..basics import Floats, Integers, Mask
from ..errors import InputError
from ..phrasing import cell, counted, listing, quoted
from ..stats.regression.cross_fitting import FOLDS, cross_fit
from ..stats.regression.terms import Inputs
from ..stats.rows import shuffled_rows, take
from ..table.column import Column
from ..table.table import Table
from .route import Approach, Route, has_too_many_levels

#: For the estimators that hold a design matrix. Adjustment between arms reads every row.
MOST_ROWS = 200_000
#: No row stands for more than twenty.
LEAST_CHANCE_RECORDED = 0.05
_LEAST_ROWS = 10
_LEAST_ARM_ROWS = 3
_LEAST_CLUSTERS = FOLDS
_MOST_ARMS = 30
_MOST_NEAREST = 4_000

#: Encoded values by treatment: one for all rows, or one each. Treatments that are left out keep their own values.
Setting = Mapping[str, Floats | float]


@dataclass(frozen=True, eq=False)
class Group:
    """Whom an average is over: the rows that are `within` a subgroup, and that `received` a treatment."""

    within: Mask | None = None
    received: Setting | None = None


@dataclass(frozen=True, eq=False)
class Sample:
    """A treatment has levels if it is compared arm by arm, and none if it is read as an amount.

    The outcome holds the numbers to average. Only it can have gaps.
    """

    treatments: tuple[Column, ...]
    outcome: Column
    covariates: tuple[Column, ...]
    through: tuple[Column, ...]
    clusters: Integers | None
    #: Where each row is in the table.
    positions: Integers
    #: What the outcome's mean is, in words.
    measure: str
    #: Sentences on the rows that were left out.
    notes: tuple[str, ...] = ()
    #: How many rows each stands for, itself included, when others were left out for gaps.
    stands_for: Floats | None = None

    @property
    def rows(self) -> int:
        return len(self.positions)

    @property
    def weights(self) -> Floats:
        return np.ones(self.rows) if self.stands_for is None else self.stands_for

    @cached_property
    def observed(self) -> Mask:
        return ~np.isnan(self.outcome.values)

    @cached_property
    def inputs(self) -> Inputs:
        """What terms are made of. As a nominal column, each arm of a treatment gets a term of its own."""
        arms = [replace(column, kind="nominal") if column.levels else column for column in self.treatments]
        return Inputs([*arms, *self.covariates, *self.through])

    @property
    def has_arms(self) -> bool:
        return all(column.levels for column in self.treatments)

    @cached_property
    def is_chance(self) -> bool:
        """Whether the outcome is 0 or 1, so that its mean is a probability."""
        return bool(np.isin(self.outcome.values[self.observed], (0, 1)).all())

    @cached_property
    def folds(self) -> Integers:
        """Clusters stay whole. Without them, every fold gets its share of each arm."""
        if self.clusters is not None:
            return self.clusters % FOLDS
        order = np.lexsort([self.observed, *(column.values for column in self.treatments if column.levels)])
        return np.argsort(order) % FOLDS

    def received(self, setting: Setting) -> Mask:
        """The rows that had this treatment. For an amount that few had exactly, those nearest to it."""
        rows = np.ones(self.rows, bool)
        nearest = min(1 / 7, _MOST_NEAREST / self.rows) ** (1 / len(self.treatments))
        for column in self.treatments:
            distance = np.abs(column.values - setting[column.name])
            exact = bool(column.levels) or (distance == 0).sum() >= 30
            rows &= distance <= (0 if exact else np.quantile(distance, nearest, method="higher"))
        return rows

    def arm(self, setting: Setting, within: Mask | None = None) -> Mask:
        """The rows with an outcome that had these levels. Refuses an arm with next to none."""
        rows = self.received(setting) & self.observed & (True if within is None else within)
        if rows.sum() < _LEAST_ARM_ROWS:
            arm = listing(f"“{item.name}” = {cell(item.levels[int(setting[item.name])])}" for item in self.treatments)
            raise InputError(
                f"The table has only {counted(int(rows.sum()), 'usable row')} with {arm}: too few to compare."
            )
        return rows

    def shares(self, group: Group) -> Floats:
        """Each row's share in the group's average."""
        members = np.ones(self.rows, bool) if group.received is None else self.received(group.received)
        if group.within is not None:
            members &= group.within
        if not members.any():
            raise InputError("No row belongs to the group that this question is about.")
        return members * self.weights / (members @ self.weights)

    def subset(self, rows: Integers) -> "Sample":
        return Sample(
            tuple(take(self.treatments, rows)),
            take([self.outcome], rows)[0],
            tuple(take(self.covariates, rows)),
            tuple(take(self.through, rows)),
            None if self.clusters is None else pd.factorize(self.clusters[rows])[0],
            self.positions[rows],
            self.measure,
            self.notes,
            None if self.stands_for is None else self.stands_for[rows],
        )


def draw_sample(table: Table, route: Route, approach: Approach, as_amounts: bool, seed: int) -> Sample:
    """With `as_amounts`, treatments with several numeric levels are read as amounts."""
    whole = Sample(
        tuple(treatment_column(table.column(name), as_amounts) for name in route.treatments),
        outcome_column(table.column(route.outcome), approach),
        tuple(table.column(name) for name in route.covariates),
        tuple(table.column(name) for name in route.through),
        None,
        np.arange(len(table.frame)),
        outcome_measure(table.column(route.outcome), approach),
    )
    needed = [*whole.treatments, *whole.covariates, *whole.through]
    if approach.cluster is not None:
        name = table.column(approach.cluster).name
        codes = pd.factorize(table.frame[name], sort=True)[0]
        needed.append(Column(name, "continuous", np.where(codes < 0, np.nan, codes)))
        whole = replace(whole, clusters=codes)
    if route.method != "adjustment":
        needed.append(whole.outcome)
    gaps = {column.name: ~np.isfinite(column.values) for column in needed}
    gappy = quoted(name for name, gap in gaps.items() if gap.any())
    complete = ~np.any(list(gaps.values()), axis=0)
    kept = np.flatnonzero(complete)
    if (usable := int(whole.observed[kept].sum())) < _LEAST_ROWS:
        names = quoted(dict.fromkeys([whole.outcome.name, *gaps]))
        raise InputError(f"Only {counted(usable, 'row')} hold all of {names}. An effect needs at least {_LEAST_ROWS}.")
    notes = []
    if len(kept) < whole.rows:
        notes.append(f"Left out: {counted(whole.rows - len(kept), 'row')} with a gap in {gappy}.")
    kept = kept[shuffled_rows(take([*needed, whole.outcome], kept), seed)]
    sample = checked(replace(whole, notes=tuple(notes)).subset(kept))
    causes = [
        column for column in (*whole.treatments, *whole.covariates, *whole.through) if not gaps[column.name].any()
    ]
    if whole.rows - len(kept) < _LEAST_ROWS or not causes:
        return sample
    chances = _chances_complete(causes, complete, shuffled_rows([*needed, whole.outcome], seed))
    note = f"Rows like them in {quoted(column.name for column in causes)} count for more."
    return replace(sample, stands_for=1 / chances[kept], notes=(*notes, note))


def _chances_complete(causes: Sequence[Column], complete: Mask, order: Integers) -> Floats:
    """The outcome is never among the causes: were it not the true reason for the gaps, it would distort every fit."""
    model = cross_fit(take(causes, order), 1.0 * complete[order], np.arange(len(order)) % FOLDS)
    return np.maximum(model.predict(), LEAST_CHANCE_RECORDED)[np.argsort(order)]


def is_amount(column: Column) -> bool:
    """Whether values between the recorded ones mean anything."""
    return column.kind != "nominal" and len(column.levels) != 2 and not column.has_text_levels


def treatment_column(column: Column, as_amounts: bool) -> Column:
    if not column.levels or (as_amounts and is_amount(column)):
        return Column(column.name, "continuous", column.amounts(column.values))
    if len(column.levels) > _MOST_ARMS:
        raise InputError(f"“{column.name}” has {len(column.levels):,} values. Group them into at most {_MOST_ARMS}.")
    return column


def outcome_column(column: Column, approach: Approach) -> Column:
    """The numbers to average."""
    if approach.event is not None:
        happened = column.values == column.encode(approach.event)
        return Column(column.name, "continuous", np.where(np.isnan(column.values), np.nan, happened))
    if column.kind == "nominal" and len(column.levels) > 2:
        raise InputError(
            f"“{column.name}” holds categories, which have no average. Name the one whose chance to estimate, "
            f"as in Approach(event={column.levels[0]!r})."
        )
    amounts = column.amounts(column.values)
    return Column(column.name, "continuous", np.where(np.isfinite(amounts), amounts, np.nan))


def outcome_measure(column: Column, approach: Approach) -> str:
    if approach.event is not None:
        return f"the chance that {column.name} is {cell(approach.event)}"
    if len(column.levels) == 2 and (column.has_text_levels or column.levels == (0, 1)):
        return f"the chance that {column.name} is {cell(column.levels[1])}"
    if column.has_text_levels:
        return f"{column.name} (in steps from {column.levels[0]} to {column.levels[-1]})"
    return column.name


def checked(sample: Sample) -> Sample:
    for column in (*sample.treatments, sample.outcome):
        if len(np.unique(column.values[sample.observed])) < 2:
            raise InputError(f"“{column.name}” has the same value in every usable row, so there is nothing to compare.")
    for column in (*sample.covariates, *sample.through):
        levels = len(np.unique(column.values)) if column.kind == "nominal" else 0
        if has_too_many_levels(levels, sample.rows):
            raise InputError(f"“{column.name}” has {levels:,} categories, too many to adjust for. Group them first.")
    if sample.clusters is not None and sample.clusters.max() + 1 < _LEAST_CLUSTERS:
        raise InputError(
            f"An interval needs at least {_LEAST_CLUSTERS} clusters; there are {sample.clusters.max() + 1}."
        )
    return sample
