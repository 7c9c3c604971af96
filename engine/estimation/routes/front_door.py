"""The front door: how the treatment moves the mediators, then how they move the outcome at each row's own treatment."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...basics import Floats, Progress, no_progress
from ...errors import InputError
from ...phrasing import listing
from ...stats.regression.cross_fitting import search_terms
from ...stats.regression.least_squares import solver
from ...stats.regression.terms import Factor, Inputs, Term, involves, is_unordered, product
from ...table.column import Column
from ..estimate import Linearised
from ..response import Response
from ..route import has_too_many_levels
from ..sample import Group, Sample, Setting
from ..sampling import Plan, capped

_MOST_CELLS = 64
_ROWS_PER_TERM = 50


class ByFrontDoor(Response):
    """Each term of the outcome's regression is a part in the treatments times a part in the rest.

    The first keeps the row's own value, for it stands in for the hidden cause. The second is replaced by its
    regression on the treatments, read at the setting.
    """

    label = "Through the front door"

    def __init__(self, plan: Plan, sample: Sample, progress: Progress = no_progress) -> None:
        for factor in sample.factors:
            if has_too_many_levels(len(factor.levels), sample.rows):
                raise InputError(f"“{factor.name}” has too many categories for the front door. Group them first.")
        covariates = {column.name: column for column in (*sample.covariates, *sample.factors)}
        sample = replace(sample, covariates=tuple(covariates.values()), factors=())
        super().__init__(plan, capped(sample.with_outcomes()).renumbered())
        route, sample = self.route, self.sample
        causes = [*sample.treatments, *sample.covariates]
        self._inputs = Inputs([*causes, *sample.through])
        design = self._inputs.design
        terms = self._terms([*causes, *sample.through], [sample.outcome.values], [*route.treatments, *route.through])
        self._design = design(terms)
        self._solver = solver(self._design, sample.weights)
        self._slopes = self._solver @ sample.outcome.values
        self._moves = np.array([involves(term, route.through) for term in terms])
        moving = [term for term in terms if involves(term, route.through)]
        self._held = design(tuple(part for part in term if part.column in route.treatments) for term in moving)
        self._carried = design(tuple(part for part in term if part.column not in route.treatments) for term in moving)
        mediators = design(term for name in route.through for term in self._inputs.lines(name))
        carried = self._slopes[self._moves] @ self._carried
        self._cause_terms = self._terms(causes, [carried, *mediators[:4]], route.treatments)
        self._causes = design(self._cause_terms)
        self._cause_solver = solver(self._causes, sample.weights)
        self._responses = self._carried @ self._cause_solver.T
        self._require_overlap()

    def _terms(self, columns: Sequence[Column], targets: Sequence[Floats], focus: Sequence[str]) -> list[Term]:
        """One term a cell where there are few, which makes the estimate the textbook formula exactly."""
        inputs = Inputs(columns)
        if 0 < math.prod(len(column.levels) for column in columns) <= min(_MOST_CELLS, self.sample.rows // 20):
            return inputs.cell_terms()
        found = [term for target in targets for term in search_terms(inputs, target, focus)]
        return list(dict.fromkeys([*found, *self._insurance(inputs)[: self.sample.rows // _ROWS_PER_TERM]]))

    def _insurance(self, inputs: Inputs) -> list[Term]:
        """Terms that stay without evidence. Nothing corrects a slight misfit here, and a chance is never linear."""
        treatments = [term for name in self.route.treatments for term in inputs.lines(name)]
        mediators = [name for name in self.route.through if name in inputs.columns]
        names = [name for name in (*mediators, *self.route.treatments) if not is_unordered(inputs.columns[name])]
        bends: list[Term] = [(Factor(name, shape),) for shape in ("square", "bend") for name in names]
        moving = [term for name in mediators for term in inputs.lines(name)]
        moving += [bend for bend in bends if involves(bend, mediators)]
        return bends + [product(term, *line) for term in moving for line in treatments]

    def _require_overlap(self) -> None:
        left = self._carried - self._responses @ self._causes
        if not self._design.any(axis=1).all() or not (left.var(axis=1) > 1e-9 * self._carried.var(axis=1)).any():
            raise InputError(
                f"Some values of {listing(self.route.through)} never occur with some values of "
                f"{self.treatment_names}, so their effects cannot be told apart."
            )

    def mean(self, setting: Setting, group: Group) -> Linearised:
        sample, shares = self.sample, self.sample.shares(group)
        causes = self._inputs.design(self._cause_terms, setting)
        expected = self._design.copy()
        expected[self._moves] = self._held * (self._responses @ causes)
        errors = sample.outcome.values - self._slopes @ self._design
        from_outcome = (expected @ shares) @ self._solver * errors
        leverage = (self._held * shares) @ causes.T @ self._cause_solver
        from_mediators = self._slopes[self._moves] @ (leverage * (self._carried - self._responses @ self._causes))
        return sample.average(self._slopes @ expected, shares, from_outcome + from_mediators)

    @property
    def premises(self) -> tuple[str, ...]:
        mediators = listing(self.route.through)
        return (
            f"The whole effect of {self.treatment_names} on {self.route.outcome} runs through {mediators}.",
            f"The hidden common cause does not act on {mediators} directly.",
        )

    @property
    def description(self) -> tuple[str, ...]:
        given = f" Both steps adjust for {listing(self.route.covariates)}." if self.route.covariates else ""
        return (
            f"Front door: one regression gives the effect of {self.treatment_names} on {listing(self.route.through)}, "
            f"and a second gives the effect of that on {self.route.outcome}, with the treatment held fixed.{given}",
            "Curves and products enter where the data call for them. The interval carries the error of both steps.",
        )
