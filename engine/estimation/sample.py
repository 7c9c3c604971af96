"""The rows and columns that one question needs, shuffled, with how they are weighted and grouped."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ..basics import Floats, Integers, Mask
from ..errors import InputError
from ..phrasing import cell, counted, listing
from ..stats.regression.absorbing import Absorber
from ..stats.regression.cross_fitting import FOLDS
from ..stats.regression.terms import Inputs
from ..stats.rows import take
from ..table.column import Column
from .estimate import Linearised
from .outcome import Outcome

_LEAST_ARM_ROWS = 3
_MOST_NEAREST = 4_000
FEW_CASES = 20
_PILE = 0.02

#: Encoded values by treatment: one for all rows, or one each. Treatments that are left out keep their own values.
Setting = Mapping[str, Floats | float]
#: How the note on rows with a missing input begins.
LEFT_OUT = "Left out:"


@dataclass(frozen=True, eq=False)
class Group:
    """Whom an average is over: the rows that are `within` a subgroup, and that `received` a treatment."""

    within: Mask | None = None
    received: Setting | None = None


@dataclass(frozen=True, eq=False)
class Timing:
    """What a time role adds to every question about a sample."""

    #: The factors that stay, whatever the covariates are.
    factors: tuple[str, ...] = ()
    #: Of the past and the calendar, one row each. They are absorbed with the factors.
    terms: Floats | None = None
    #: How much wider an interval is than the sample's units show, for errors that persist between them.
    widening: float = 1.0
    #: What is taken to be independent, if not the table's units.
    premise: str = ""
    #: The treatment has too few spells to show how its effect varies with the covariates.
    has_one_effect: bool = False
    #: The name of a step, if the effect is that within one.
    within: str = ""

    def subset(self, rows: Integers) -> "Timing":
        return self if self.terms is None else replace(self, terms=self.terms[:, rows])


@dataclass(frozen=True, eq=False)
class Sample:
    """A treatment has levels if it is compared arm by arm, and none if it is read as an amount.

    The outcome holds the numbers to average. Only it can have missing values.
    """

    treatments: tuple[Column, ...]
    outcome: Column
    covariates: tuple[Column, ...]
    through: tuple[Column, ...]
    measure: Outcome
    #: Where each row is in the table.
    positions: Integers
    #: Each row's independent unit, from 0 to `unit_count`: its cluster, or else the row itself.
    units: Integers
    unit_count: int
    #: How many rows each stands for, itself included.
    weights: Floats
    #: The further factor by which a row's outcome stands for those that are missing; 0 where its own is.
    recorded: Floats
    clustered: bool = False
    #: Whether the weights come from the table's design, and not only from missing values.
    surveyed: bool = False
    #: Covariates of many levels, which get an intercept for each level in place of terms.
    factors: tuple[Column, ...] = ()
    timing: Timing = field(default_factory=Timing)
    #: The standard deviation of an error, shared by all rows, in each outcome that was filled in.
    doubt: Floats | None = None
    #: Of a duration: as in `Duration.follow_up`.
    follow_up: tuple[Column, ...] = ()
    warnings: tuple[str, ...] = ()
    #: Sentences on the rows that were left out, and on what that assumes.
    notes: tuple[str, ...] = ()
    assumptions: tuple[str, ...] = ()

    @property
    def rows(self) -> int:
        return len(self.positions)

    @cached_property
    def observed(self) -> Mask:
        return ~np.isnan(self.outcome.values)

    @cached_property
    def rows_used(self) -> int:
        return int(self.observed.sum())

    @cached_property
    def columns(self) -> dict[str, Column]:
        """All but the outcome and the factors."""
        return {column.name: column for column in (*self.treatments, *self.covariates, *self.through)}

    @cached_property
    def inputs(self) -> Inputs:
        """What terms are made of. As a nominal column, each arm of a treatment gets a term of its own."""
        arms = [replace(column, kind="nominal") if column.levels else column for column in self.treatments]
        return Inputs([*arms, *self.covariates, *self.through])

    @property
    def design_weights(self) -> Floats | None:
        """For models. Weights that only make up for missing inputs leave a regression on the inputs as it is."""
        return self.weights if self.surveyed else None

    @property
    def absorbed(self) -> list[str]:
        return [column.name for column in self.factors]

    @cached_property
    def absorber(self) -> Absorber:
        return Absorber([column.values for column in self.factors], self.weights, self.timing.terms)

    def lies_within_clusters(self, column: Column) -> bool:
        """Whether each of its levels belongs to one cluster."""
        places = pd.factorize(column.values)[0]
        cluster = np.zeros(places.max() + 1, int)
        cluster[places] = self.units
        return self.clustered and bool((cluster[places] == self.units).all())

    @property
    def levels_freedom(self) -> int:
        """The degrees of freedom that the factors take. A level within a cluster takes none from the clusters."""
        sizes = zip(self.factors, self.absorber.sizes, strict=False)
        terms = 0 if self.timing.terms is None else len(self.timing.terms)
        return terms + sum(size for column, size in sizes if not self.lies_within_clusters(column))

    @cached_property
    def limits(self) -> tuple[float, float]:
        """What the outcome can be: its ends where rows pile up at them."""
        if self.is_chance:
            return 0.0, 1.0
        if duration := self.measure.duration:
            return 0.0, duration.horizon or np.inf
        values = self.outcome.values[self.observed]
        low, high = float(values.min()), float(values.max())
        piled = [np.count_nonzero(values == end) >= max(_PILE * len(values), 5) for end in (low, high)]
        return low if piled[0] else -np.inf, high if piled[1] else np.inf

    @property
    def has_arms(self) -> bool:
        return all(column.levels for column in self.treatments)

    @cached_property
    def is_chance(self) -> bool:
        """Whether the outcome is 0 or 1, so that its mean is a probability."""
        if self.measure.is_chance or self.measure.duration:
            return self.measure.is_chance
        return bool(np.isin(self.outcome.values[self.observed], (0, 1)).all())

    @cached_property
    def cases(self) -> Mask:
        """For a chance, the rows in which it was seen to come true."""
        if (duration := self.measure.duration) and self.follow_up:
            return (self.follow_up[1].values == 1) & (self.follow_up[0].values <= (duration.horizon or np.inf))
        return self.outcome.values == 1

    @cached_property
    def cautions(self) -> tuple[str, ...]:
        cases = int(np.count_nonzero(self.cases))
        name = self.measure.duration.event if self.measure.duration else self.outcome.name
        rarer = min(cases, self.rows_used - cases) if self.is_chance else FEW_CASES
        caution = f"The rarer value of “{name}” is seen in only {counted(rarer, 'row')}: expect rough figures."
        return self.warnings + (caution,) * (rarer < FEW_CASES)

    @property
    def account(self) -> tuple[str, ...]:
        """The notes, after one on any rows without an outcome."""
        lacking = counted(self.rows - self.rows_used, "more row")
        note = f"For {lacking} without “{self.outcome.name}”, it was predicted from rows like them."
        return (note,) * (self.rows_used < self.rows) + self.notes

    @cached_property
    def folds(self) -> Integers:
        """Clusters stay whole. Without them, every fold gets its share of each arm."""
        if self.clustered:
            return self.units % FOLDS
        order = np.lexsort(
            [self.observed, *(column.values.astype(np.int16) for column in self.treatments if column.levels)]
        )
        folds = np.empty(self.rows, int)
        folds[order] = np.arange(self.rows) % FOLDS
        return folds

    def received(self, setting: Setting) -> Mask:
        """The rows that had this treatment. For an amount that few had exactly, those nearest to it."""
        rows = np.ones(self.rows, bool)
        nearest = min(1 / 7, _MOST_NEAREST / self.rows) ** (1 / len(self.treatments))
        for column in self.treatments:
            exact = column.values == setting[column.name]
            if not column.levels and exact.sum() < 30:
                distance = np.abs(column.values - setting[column.name])
                exact = distance <= np.quantile(distance, nearest, method="higher")
            rows &= exact
        return rows

    def arm(self, setting: Setting, within: Mask | None = None) -> Mask:
        """The rows that had these levels. Refuses an arm with next to no outcomes."""
        rows = self.received(setting) & (True if within is None else within)
        if (usable := np.count_nonzero(rows & self.observed)) < _LEAST_ARM_ROWS:
            arm = listing(f"“{item.name}” = {cell(item.levels[int(setting[item.name])])}" for item in self.treatments)
            raise InputError(f"The table has only {counted(int(usable), 'usable row')} with {arm}: too few to compare.")
        return rows

    def shares(self, group: Group) -> Floats:
        """Each row's share in the group's average."""
        if group.received is None and group.within is None:
            return self._shares_of_everyone
        members = np.ones(self.rows, bool) if group.received is None else self.received(group.received)
        if group.within is not None:
            members &= group.within
        if not members.any():
            raise InputError("No row belongs to the group that this question is about.")
        shares = members * self.weights
        return shares / shares.sum()

    @cached_property
    def _shares_of_everyone(self) -> Floats:
        shares = self.weights / self.weights.sum()
        shares.flags.writeable = False
        return shares

    def outcome_shares(self, group: Group) -> Floats:
        """The same for an average of `filled_outcomes`, in which rows with an outcome stand for the others."""
        shares = self.shares(group) * self.recorded
        return shares / (shares.sum() or 1)

    @cached_property
    def filled_outcomes(self) -> Floats:
        """With zero for a missing one."""
        return np.nan_to_num(self.outcome.values)

    def linearised(self, value: float | Floats, influence: Floats) -> Linearised:
        """From each row's influence. Every estimate passes through here, so none can ignore the clusters."""
        return Linearised(float(value), self.timing.widening * np.bincount(self.units, influence, self.unit_count))

    def average(self, values: Floats, shares: Floats | None = None, correction: Floats | float = 0.0) -> Linearised:
        """The mean of `values` by `shares`, by default everyone's, plus the sum of each row's `correction`."""
        shares = self.shares(Group()) if shares is None else shares
        mean = shares @ values
        return self.linearised(mean + np.sum(correction), shares * (values - mean) + correction)

    def subset(self, rows: Integers) -> "Sample":
        """The rows keep their units, so that estimates from a sample and from its subset can be combined."""
        return replace(
            self,
            treatments=tuple(take(self.treatments, rows)),
            outcome=take([self.outcome], rows)[0],
            covariates=tuple(take(self.covariates, rows)),
            through=tuple(take(self.through, rows)),
            factors=tuple(take(self.factors, rows)),
            follow_up=tuple(take(self.follow_up, rows)),
            timing=self.timing.subset(rows),
            doubt=None if self.doubt is None else self.doubt[rows],
            **{name: getattr(self, name)[rows] for name in ("positions", "units", "weights", "recorded")},
        )

    def renumbered(self) -> "Sample":
        """As a sample in its own right."""
        units = pd.factorize(self.units)[0] if self.clustered else np.arange(self.rows)
        return replace(self, units=units, unit_count=int(units.max()) + 1)

    def with_outcomes(self) -> "Sample":
        """Only the rows that have one, weighted to stand for the rest."""
        weighted = replace(self, weights=self.weights * self.recorded, recorded=np.ones(self.rows))
        return self if self.observed.all() else weighted.subset(np.flatnonzero(self.observed))
