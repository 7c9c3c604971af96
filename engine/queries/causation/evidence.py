"""The shares that the bounds need, from observed rows, from an experiment, or from both."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...basics import Floats
from ...errors import InputError
from ...estimation.events import Event
from ...estimation.multipliers import REPLICATES
from ...graph.identification import Identification
from ...phrasing import counted
from ...table.column import Column
from ...table.table import Table
from ..potential_means import adjusted_means, needed_columns, potential_means
from ..sample import Sample, as_input
from .bounds import Shares
from .strata import Strata, Trial

#: The name of the column of strata. A table's own names are never empty.
_STRATUM = ""


@dataclass(frozen=True)
class Claim:
    """That `cause` brings about `effect`, within `subgroup`."""

    cause: Event
    effect: Event
    covariates: tuple[str, ...] = ()
    subgroup: Event | None = None

    @property
    def conditioned(self) -> frozenset[str]:
        return frozenset([*self.covariates, *([self.subgroup.column] if self.subgroup else [])])


class Observed:
    """The table's rows, as whether each has the cause and the effect."""

    def __init__(
        self, table: Table, claim: Claim, found: Identification, random: np.random.Generator, seed: int
    ) -> None:
        self._claim, self._found, self._random = claim, found, random
        self._adjusted = _adjustment_set(found, claim.conditioned)
        # A front door or a general formula holds only for everyone, and for a cause that was not coarsened.
        self._whole_population = not claim.conditioned and len(table.column(claim.cause.column).levels) == 2
        strata = Strata(table, claim.covariates)
        x, y = (
            Column(one.column, "binary", one.holds(table.column(one.column)), (0, 1))
            for one in (claim.cause, claim.effect)
        )
        names = (needed_columns(found) if self._adjusted is None else self._adjusted) - {x.name}
        inputs = [x, *(as_input(table.column(name)) for name in sorted(names))]
        places = Column(_STRATUM, "nominal", strata.of(table), tuple(strata.labels))
        inside = (
            claim.subgroup.holds(table.column(claim.subgroup.column)) == 1
            if claim.subgroup
            else np.ones(len(x.values), bool)
        )
        if not inside.any():
            raise InputError(
                f"There is no row where {claim.subgroup.text}." if claim.subgroup else "The table has no rows."
            )
        inside &= ~np.isnan(y.values)
        *chosen, outcome = (replace(column, values=column.values[inside]) for column in (*inputs, places, y))
        self.sample = Sample(chosen, outcome, seed)
        if gaps := int(np.isnan(y.values).sum()):
            self.sample.notes.append(f"Left out for a gap in “{y.name}”: {counted(gaps, 'row')}.")
        self.sample.pool_levels(names)
        self._x = self.sample.columns[x.name].values == 1
        if self._x.all() or not self._x.any():
            raise InputError(
                f"{claim.cause.text} in {'every' if self._x.any() else 'no'} usable row, so there is nothing to "
                "compare."
            )
        used, self._places = np.unique(self.sample.columns[_STRATUM].values.astype(int), return_inverse=True)
        self.labels = [strata.labels[place] for place in used]
        cells = 4 * self._places + 2 * self._x + (self.sample.outcome.values == 1)
        shares = self.sample.multipliers.counts(cells, 4 * len(used)).T / self.sample.size
        x_y_, x_y, xy_, xy = (self._uncertain(shares[cell::4]) for cell in range(4))
        self.shares = Shares(xy, x_y, xy_, x_y_, None)

    def _uncertain(self, shares: Floats) -> Floats:
        """A cell that happens to be empty is not surely empty: it gets the error of about one row."""
        noise = self._random.normal(0, 1.5 / self.sample.size, shares.shape) * (shares[:, :1] < 0.5 / self.sample.size)
        noise[:, 0] = 0
        return shares + noise

    def overlap_cautions(self) -> list[str]:
        return self.sample.poor_overlap(self._claim.cause.column, self._adjusted or (), (0, 1))

    def by_graph(self) -> Shares:
        """With the chances under intervention, if the graph gives them."""
        forced: tuple[Floats, Floats]
        if self._adjusted is not None:
            for place, label in enumerate(self.labels):
                if len(set(self._x[self._places == place])) < 2:
                    raise InputError(
                        f"The rows where {label} all fall on one side of “{self._claim.cause.column}”. Choose fewer "
                        "covariates."
                    )
            # Each row shows one of its two outcomes, so only the other is predicted.
            groups = [
                [(self._places == place) & side for place in range(len(self.labels))] for side in (~self._x, self._x)
            ]
            given, kept = (
                np.array(means)
                for means in adjusted_means(self.sample, self._claim.cause.column, self._adjusted, (1, 0), groups)
            )
            forced = self.shares.xy + self._uncertain(given), self.shares.x_y + self._uncertain(kept)
        elif self._whole_population and (means := potential_means(self.sample, self._found, (1, 0))):
            forced = means[0][None], means[1][None]
        else:
            return self.shares
        return replace(self.shares, forced=forced) if np.isfinite(forced).all() else self.shares

    def with_trials(self, trials: Mapping[str, Trial]) -> Shares:
        if absent := [label for label in self.labels if label not in trials]:
            raise InputError(f"The experiment has no counts for {absent[0]}. Give its rows, or drop the covariates.")
        given, kept = _risks([trials[label] for label in self.labels], self._random)
        return replace(self.shares, forced=(given * self.shares.everyone, kept * self.shares.everyone))


def _adjustment_set(found: Identification, conditioned: frozenset[str]) -> frozenset[str] | None:
    """A valid set that holds these columns. One that the graph lacks is taken to be a harmless earlier trait."""
    graph, adjustment = found.graph, found.adjustment
    inside = conditioned.intersection(graph.nodes)
    options = found.optimal_set, adjustment.candidates & graph.ancestors({*inside, *found.treatments, found.outcome})
    return next(
        (names | conditioned for names in options if names is not None and adjustment.is_valid(names | inside)), None
    )


def _risks(trials: Sequence[Trial], random: np.random.Generator) -> Floats:
    """By arm, stratum and draw. The error is that of two more cases and two more without, so that it is never zero."""
    for trial in trials:
        trial.check()
    cases = np.array([[trial.treated_cases for trial in trials], [trial.control_cases for trial in trials]], float)
    sizes = np.array([[trial.treated for trial in trials], [trial.control for trial in trials]], float)
    smoothed = (cases + 2) / (sizes + 4)
    noise = random.standard_normal((*cases.shape, 1 + REPLICATES))
    noise[..., 0] = 0
    return (cases / sizes)[..., None] + np.sqrt(smoothed * (1 - smoothed) / sizes)[..., None] * noise


def trial_shares(trials: Mapping[str, Trial], random: np.random.Generator) -> Shares:
    """An experiment alone describes its own participants, whose treatment nothing but chance decided."""
    filled = [trial for trial in trials.values() if trial.treated or trial.control] or list(trials.values())
    given, kept = _risks(filled, random)
    sizes = np.array([[[trial.treated], [trial.control]] for trial in filled])
    treated, control = np.moveaxis(sizes / sizes.sum(), 1, 0)
    forced = (treated + control) * given, (treated + control) * kept
    return Shares(treated * given, control * kept, treated * (1 - given), control * (1 - kept), forced)
