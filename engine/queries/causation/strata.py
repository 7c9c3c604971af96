"""Groups of rows by their covariates, and an experiment's counts within them."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass
from numbers import Real

import numpy as np

from ...basics import Floats
from ...errors import InputError
from ...estimation.events import Event
from ...phrasing import cell, quoted
from ...table.column import Column
from ...table.table import Data, Table, as_table

_MOST_STRATA = 32
_MOST_OWN_LEVELS = 8


@dataclass(frozen=True)
class Trial:
    """A randomised experiment: in each arm, how many had the effect, and out of how many."""

    treated_cases: int
    treated: int
    control_cases: int
    control: int

    def arms_swapped(self) -> "Trial":
        return Trial(self.control_cases, self.control, self.treated_cases, self.treated)

    def of_the_opposite(self) -> "Trial":
        """With those who did not have the effect as the cases."""
        return Trial(self.treated - self.treated_cases, self.treated, self.control - self.control_cases, self.control)

    def check(self) -> None:
        if not all(
            isinstance(count, Real) and float(count) >= 0 and float(count).is_integer() for count in astuple(self)
        ):
            raise InputError(f"An experiment's counts are whole numbers of zero or more, not {astuple(self)}.")
        for arm, cases, size in (
            ("treated", self.treated_cases, self.treated),
            ("control", self.control_cases, self.control),
        ):
            if size == 0:
                raise InputError(f"The experiment has nobody in its {arm} arm.")
            if cases > size:
                raise InputError(f"The experiment's {arm} arm has {cases:,} cases among only {size:,}.")


def pooled(trials: Mapping[str, Trial]) -> Trial:
    return Trial(*map(sum, zip(*map(astuple, trials.values()), strict=True)))


class Strata:
    """Each combination of the covariates' values, with numbers cut into a few ranges of equal size."""

    def __init__(self, table: Table, covariates: Sequence[str]) -> None:
        ranges = max(2, 5 - len(covariates))
        self._groups = {name: _groups(table.column(name), ranges) for name in covariates}
        if math.prod(map(len, self._groups.values())) > _MOST_STRATA:
            raise InputError(
                f"{quoted(covariates)} would make more than {_MOST_STRATA} groups. Choose fewer covariates."
            )
        labels = ([label for label, _ in groups] for groups in self._groups.values())
        self.labels = [", ".join(parts) for parts in itertools.product(*labels)]

    def of(self, table: Table) -> Floats:
        """Each row's place in `labels`, or NaN."""
        strata = np.zeros(len(table.frame))
        for name, groups in self._groups.items():
            column = table.column(name)
            place = np.full(len(strata), np.nan)
            for position, (_, event) in enumerate(groups):
                if event.relation != "is" or not column.levels or event.value in column.levels:
                    place[event.holds(column) == 1] = position
            strata = strata * len(groups) + place
        return strata


def _groups(column: Column, ranges: int) -> list[tuple[str, Event]]:
    """A row belongs to the last group whose event holds."""
    if column.levels and (column.has_text_levels or len(column.levels) <= _MOST_OWN_LEVELS):
        return [(f"{column.name} = {cell(level)}", Event(column.name, "is", level)) for level in column.levels]
    values = column.amounts(column.values[~np.isnan(column.values)])
    if len(values) == 0:
        raise InputError(f"“{column.name}” has no values.")
    starts = np.unique(np.quantile(values, np.arange(1, ranges) / ranges, method="higher")).tolist()
    lowest = (f"{column.name} < {starts[0]!r}", Event(column.name, "at most", starts[0]))
    return [lowest, *((f"{column.name} from {start!r}", Event(column.name, "at least", start)) for start in starts)]


def count_trial(
    experiment: Data, cause: Event, effect: Event, strata: Strata, subgroup: Event | None
) -> dict[str, Trial]:
    """An experiment's rows as counts, by stratum."""
    table = as_table(experiment)
    try:
        x, y = (event.holds(table.column(event.column)) for event in (cause, effect))
        places = strata.of(table)
        inside = np.isfinite(x + y) & (subgroup is None or subgroup.holds(table.column(subgroup.column)) == 1)
    except InputError as error:
        raise InputError(f"In the experiment's table: {error}") from error

    def counts(rows: np.ndarray) -> Trial:
        return Trial(*(int(part) for arm in (1, 0) for part in (y[rows & (x == arm)].sum(), (rows & (x == arm)).sum())))

    return {label: counts(inside & (places == place)) for place, label in enumerate(strata.labels)}
