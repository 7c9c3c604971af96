"""The shares that the bounds need, from observed rows, from an experiment, or from both."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...basics import Floats
from ...errors import InputError, NotIdentified
from ...estimation.contrast import Contrast
from ...estimation.estimate import Estimate, Linearised
from ...estimation.events import Event
from ...estimation.fitting import fit_response, plan_for
from ...estimation.multipliers import REPLICATES, Multipliers
from ...estimation.outcome import Outcome
from ...estimation.route import Approach, Route
from ...estimation.sample import Group
from ...estimation.sampling import Plan
from ...graph.identification import Identification
from ...graph.rivals import rivalry, with_missed_edge
from ...table.table import Table
from .bounds import Shares
from .strata import Strata, Trial


@dataclass(frozen=True)
class CausalClaim:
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
        self,
        table: Table,
        claim: CausalClaim,
        found: Identification,
        approach: Approach,
        random: np.random.Generator,
        seed: int,
    ) -> None:
        self._claim, self._random = claim, random
        name, strata = claim.cause.column, Strata(table, claim.covariates)
        places, cause = strata.of(table), table.column(name)
        x = claim.cause.holds(cause)
        if coarsened := len(cause.levels) != 2:
            table = table.changed({name: x}, {name: "binary"})
        if claim.subgroup:
            inside = claim.subgroup.holds(table.column(claim.subgroup.column)) == 1
            if not inside.any():
                raise InputError(f"There is no row where {claim.subgroup.text}.")
            table, places, x = table.take(inside), places[inside], x[inside]
        if not (x == 1).any() or not (x == 0).any():
            share = "every" if (x == 1).any() else "no"
            raise InputError(f"{claim.cause.text} in {share} usable row, so there is nothing to compare.")
        cause = table.column(name)
        treated, control = (cause.levels[int(cause.values[x == side][0])] for side in (1, 0))
        sides = Contrast((treated,), (control,))
        if coarsened or claim.conditioned:
            # A front door or a general formula holds only for everyone, and for a cause that was not coarsened.
            linked, safe = with_missed_edge(found) or (found, None)
            names = _adjustment_set(linked, claim.conditioned, safe) if linked.affects else None
            route = Route(
                "no path" if not linked.affects else "not identified" if names is None else "adjustment",
                (name,),
                found.outcome,
                tuple(sorted(names or claim.conditioned)),
            )
            rivals = None if route.method == "not identified" else rivalry(found, route.adjusted_for)
            outcome = Outcome.asked(table.column(found.outcome), claim.effect)
            plan = Plan(route, outcome, False, approach.cluster, seed, rivals)
        else:
            plan = plan_for(table, found.graph, [name], claim.effect, sides, approach, seed, required=False)
        self.response = fit_response(table, plan)
        self.sample = sample = self.response.sample
        self._settings = [{name: cause.encode(side)} for side in (treated, control)]
        self._multipliers, self._x = Multipliers(sample.unit_count, seed), x[sample.positions] == 1
        used, self._places = np.unique(places[sample.positions].astype(int), return_inverse=True)
        self.labels = [strata.labels[place] for place in used]
        cells = 4 * self._places + 2 * self._x + (sample.outcome.values == 1)
        shares = self._multipliers.totals(sample.outcome_shares(Group()), cells, 4 * len(used), sample)
        x_y_, x_y, xy_, xy = (self._uncertain(shares[cell::4]) for cell in range(4))
        self.shares = Shares(xy, x_y, xy_, x_y_, None)

    def _uncertain(self, shares: Floats) -> Floats:
        """A cell that happens to be empty is not surely empty: it gets the error of about one row."""
        noise = self._random.normal(0, 1.5 / self.sample.rows, shares.shape) * (shares[:, :1] < 0.5 / self.sample.rows)
        noise[:, 0] = 0
        return shares + noise

    def by_graph(self) -> tuple[Shares, Estimate | None]:
        """With the chances under intervention and their difference, if the graph gives them."""
        if not self.response.by_graph_alone:
            return self.shares, None
        given, kept = self._settings
        try:
            compared = self.response.compare(given, kept, Group())
        except NotIdentified:
            return self.shares, None
        if not self.response.has_estimate:
            return replace(self.shares, forced=(self.shares.y, self.shares.y)), compared.estimate
        if len(self.labels) == 1:
            forced = [self._multipliers.draws(mean)[None] for mean in (compared.first, compared.second)]
        else:
            for place, label in enumerate(self.labels):
                if np.bincount(self._x[self._places == place], minlength=2).min() == 0:
                    raise InputError(
                        f"The rows where {label} all fall on one side of “{self._claim.cause.column}”. Choose fewer "
                        "covariates."
                    )
            parts = map(self.response.adjusted("Groups").contributions, self._settings)
            forced = [self._multipliers.totals(own, self._places, len(self.labels), self.sample) for own in parts]
        seen = self.shares.xy, self.shares.x_y
        first, second = (own + self._uncertain(whole - own) for own, whole in zip(seen, forced, strict=True))
        return replace(self.shares, forced=(first, second)), compared.estimate

    def by_rivals(self, own: Shares, effect: Estimate) -> list[Shares]:
        """The same under each rival graph that reaches beyond the best one's interval."""
        if not (effect.doubt and self.response.rivals and own.forced):
            return []
        best, shares = effect.doubt.best, []
        means = [self.response.rivals.quick(Group(), setting)[1] for setting in self._settings]
        for one in effect.doubt.rivals:
            if not (best.holds(one.low) and best.holds(one.high)):
                first, second = (side.get(one.rival) for side in means)
                given, kept = own.forced
                forced = (self._moved(given, first), self._moved(kept, second)) if first and second else None
                shares.append(replace(own, forced=forced))
        return shares

    def _moved(self, forced: Floats, mean: Linearised) -> Floats:
        return forced + (self._multipliers.draws(mean) - forced.sum(axis=0)) * self.shares.everyone[:, :1]

    def with_trials(self, trials: Mapping[str, Trial]) -> Shares:
        if absent := [label for label in self.labels if label not in trials]:
            raise InputError(f"The experiment has no counts for {absent[0]}. Give its rows, or drop the covariates.")
        given, kept = _risks([trials[label] for label in self.labels], self._random)
        return replace(self.shares, forced=(given * self.shares.everyone, kept * self.shares.everyone))


def _adjustment_set(
    found: Identification, conditioned: frozenset[str], preferred: Sequence[str] | None
) -> frozenset[str] | None:
    """A valid set that holds these columns. One that the graph lacks is taken to be a harmless earlier trait."""
    graph, adjustment = found.graph, found.adjustment
    inside = conditioned.intersection(graph.nodes)
    first = found.optimal_set if preferred is None else frozenset(preferred)
    options = first, adjustment.candidates & graph.ancestors({*inside, *found.treatments, found.outcome})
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
