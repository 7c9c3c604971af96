"""Rows that come in batches, each of which may set some variables and leaves the other mechanisms alone.

The batch is a variable without causes, whose edges are changes that the other causes survive (Mooij, Magliacane and
Claassen 2020). Where a batch sets a variable, its rows there have a distribution of their own and say nothing about its
causes (Cooper and Yoo 1999). Which batches do so is chosen with the parents, by the same score (Eaton and Murphy 2007).
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ...basics import Floats, Integers, Mask
from ...errors import InputError
from ...graph.knowledge import Knowledge
from ...phrasing import quoted
from ...stats.scaling import shares_below, standardised
from ...table.column import Column, level_name
from ...table.table import Table
from .conditional import Conditional

#: A smaller batch is taken to set a variable only if the user says so.
_FEWEST_ROWS = 15
_ROUNDS = 4
_IMPOSSIBLE = 1e9
#: Times the usual price of a change, in a batch whose targets are known: for one of them, and for any other variable.
_EXPECTED, _UNEXPECTED = 0.5, 2.5
#: Times the usual work. A wrong edge can hide behind a change, so there are more dead ends to leave.
EFFORT = 3

#: The model of a variable given its parents, on these rows.
FitOnRows = Callable[[int, int, Mask], Conditional]


@dataclass(frozen=True, eq=False)
class Batch(Column):
    """The column that names the batch. It carries what the user said through every sample of the rows."""

    #: By the position of a batch among the levels, the names of what it set.
    targets: Mapping[int, Sequence[str]] = field(default_factory=dict)
    #: The variables that, by what the user said, the batch does not cause.
    shielded: frozenset[str] = frozenset()


def has_batch(columns: Sequence[Column]) -> bool:
    return any(isinstance(column, Batch) for column in columns)


def batch_of(table: Table, knowledge: Knowledge) -> Batch | None:
    """Without a batch role, targets point to the one column that holds all their batches."""
    name, told = table.roles.batch, knowledge.targets
    if name is None and told:
        holders = [name for name, own in table.frame.items() if set(told) <= set(map(level_name, own.unique()[:1_000]))]
        if len(holders) != 1:
            raise InputError(
                f"You said what {quoted(told, 3)} set, but not which column names the batch. Give it the batch role."
            )
        name = str(holders[0])
    if (line := table.timeline) is not None and line.is_long:
        if told:
            raise InputError("The search over time cannot use what a batch set. Remove that, or the time role.")
        return None
    if name is None:
        return None
    column = Column.from_series(name, table.series(name), "nominal")
    places = {level_name(level): place for place, level in enumerate(column.levels)}
    for batch, targets in told.items():
        if batch not in places:
            raise InputError(f"You said what “{batch}” set, but “{name}” holds only {quoted(places, 8)}.")
        if name in targets:
            raise InputError(f"“{name}” names the batch, so “{batch}” cannot have set it.")
    if causes := [cause for cause, effect in knowledge.required if effect == name]:
        raise InputError(f"“{causes[0]}” → “{name}” is required, but nothing causes the batch. Remove one of the two.")
    aims = {places[batch]: targets for batch, targets in told.items()}
    shielded = frozenset(other for other in table.kinds if not knowledge.allows(name, other))
    return Batch(name, "nominal", column.values, column.levels, targets=aims, shielded=shielded)


def disputable(knowledge: Knowledge, columns: Sequence[Column]) -> Knowledge:
    """Without what concerns the batches alone, which a search free of knowledge cannot test."""
    batches = {column.name for column in columns if isinstance(column, Batch)}
    return replace(knowledge, targets={}, no_cause=sorted(set(knowledge.no_cause) - batches))


class Interventions:
    """Chooses, for each family, the batches that set its child."""

    def __init__(self, columns: Sequence[Column], fit: FitOnRows) -> None:
        self.place, self.batch = next((place, own) for place, own in enumerate(columns) if isinstance(own, Batch))
        self._columns, self._fit, self._count = columns, fit, len(self.batch.levels) + 1
        #: Rows whose batch is missing come last, and are taken to have had nothing set.
        self.codes: Integers = np.nan_to_num(self.batch.values, nan=self._count - 1).astype(int)
        # A mean and a spread, and the choice of this batch and this variable among all.
        self._price = np.log(len(self.codes) / self._count) + np.log(self._count * len(columns))
        self._alone: dict[int, tuple[Conditional, Floats]] = {}
        self._chosen: dict[tuple[int, int], Mask] = {}

    def told(self, child: int) -> Mask:
        """Like every mask here, it has one entry for each batch."""
        return np.array([self._columns[child].name in self.batch.targets.get(own, ()) for own in range(self._count)])

    def reaches(self, child: int) -> bool:
        return self._columns[child].name not in self.batch.shielded

    def setting(self, child: int, parents: int) -> Mask:
        """Of a family that has been scored."""
        return self._chosen.get((child, parents), np.zeros(self._count, bool))

    def conditional(self, child: int, parents: int, complete: Mask | slice) -> Conditional:
        rows = np.zeros(len(self.codes), bool)
        rows[complete] = True
        if child == self.place:
            model = self._fit(child, 0, rows)
            return replace(model, cost=_IMPOSSIBLE) if parents else model
        if (child, parents) in self._chosen:
            return self._joined(child, parents, rows, self._chosen[child, parents])
        codes, told = self.codes[rows], self.told(child)
        sizes = np.bincount(codes, minlength=self._count)
        # Even a batch whose targets are known: an experiment can do more than was meant.
        possible = told | (sizes >= _FEWEST_ROWS) & (np.arange(self._count) < self._count - 1) & self.reaches(child)
        # With the batch as a parent, what the user called a target may have been pushed and still follow its causes.
        chosen = told & (not parents >> self.place & 1)
        if sizes[~chosen].sum() < _FEWEST_ROWS and parents:
            return replace(self._joined(child, 0, rows, chosen), cost=_IMPOSSIBLE)
        best = self._joined(child, parents, rows, chosen)
        alone, costs = self._by_batch(child)
        for _ in range(_ROUNDS):
            gains = np.bincount(codes, alone.logs[rows] - best.logs, self._count) - costs + self._price / 2
            gains[chosen | ~possible] = 0
            # A batch that was set spoils the shared fit for the others too, so the worst go first.
            trial = chosen | (gains > max(gains.max() / 2, 0))
            if sizes[~trial].sum() < max(_FEWEST_ROWS, sizes.max() / 2):
                trial = chosen | (gains == gains.max())
            if gains.max() <= 0 or sizes[~trial].sum() < _FEWEST_ROWS * max(parents.bit_count(), 1):
                break
            if (model := self._joined(child, parents, rows, trial)).evidence <= best.evidence:
                break
            best, chosen = model, trial
        self._chosen[child, parents] = chosen
        return best

    def _joined(self, child: int, parents: int, rows: Mask, chosen: Mask) -> Conditional:
        """One model for the batches that are not chosen, and its own distribution for each that is."""
        is_set = chosen[self.codes]
        if not (rows & is_set).any():
            return self._fit(child, parents, rows)
        alone, costs = self._by_batch(child)
        usual, cost = ~is_set[rows], costs[chosen].sum()
        if not usual.any():
            return Conditional(alone.logs[rows], cost, np.zeros((1, len(usual))), alone.noise[rows])
        shared = self._fit(child, parents, rows & ~is_set)
        # Chosen batches keep a residual, since a parent that is still missing may be all that sets them apart.
        residuals = shared.residuals - shared.residuals.mean(axis=1, keepdims=True)
        sizes = residuals[0].std() * (np.arange(len(residuals)) == 0)

        def whole(own: Floats, others: Floats) -> Floats:
            others[..., usual] = own
            return others

        return replace(
            shared,
            logs=whole(shared.logs, alone.logs[rows]),
            cost=shared.cost + cost,
            residuals=whole(residuals, np.outer(sizes, alone.residuals[0, rows])),
            # The same noises in the order of each batch's own, so that their distribution does not tell the batch.
            noise=whole(shared.noise, shared.noise_at(alone.noise[rows])),
            errors=None if shared.errors is None else whole(shared.errors, np.zeros(len(usual))),
        )

    def _by_batch(self, child: int) -> tuple[Conditional, Floats]:
        """On every row, by each batch's own distribution, with the noise as a share; and what each batch costs."""
        if child not in self._alone:
            (logs, residuals, shares), costs = np.zeros((3, len(self.codes))), np.zeros(self._count)
            present, told = ~np.isnan(self._columns[child].values), self.told(child)
            for batch in np.unique(self.codes[present]):
                rows = present & (self.codes == batch)
                model = self._fit(child, 0, rows)
                logs[rows], shares[rows] = model.logs, shares_below(model.noise)
                residuals[rows] = standardised(model.residuals[0])
                surprise = _EXPECTED if told[batch] else _UNEXPECTED if batch in self.batch.targets else 1
                costs[batch] = model.cost + self._price * surprise
            self._alone[child] = Conditional(logs, 0, residuals[None], shares), costs
        return self._alone[child]
