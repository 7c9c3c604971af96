"""Two-stage least squares, jackknifed where the instrument has several terms, with a check on its strength."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...basics import Floats, Progress, no_progress
from ...errors import InputError
from ...phrasing import listing, number
from ...stats.regression.cross_fitting import search_terms
from ...stats.regression.least_squares import residuals
from ...stats.regression.terms import Factor, Inputs, Term, is_unordered
from ...stats.tensor import span
from ...stats.units import unit_sums
from ..anderson_rubin import one_instrument, several_instruments
from ..estimate import Linearised
from ..response import Response
from ..sample import Group, Sample, Setting
from ..sampling import Plan, capped

#: Staiger and Stock's (1997) rule of thumb for the first-stage F statistic.
WEAK = 10.0
#: In standard errors.
_SURE = 3.0
#: The share of a first stage that the clusters may each settle for themselves.
_MOST_OWN = 0.5


class _Partialled(NamedTuple):
    """What the controls leave of each, times the root of the row's weight."""

    dose: Floats
    outcome: Floats
    #: The instrument's square, and an orthonormal basis of its terms.
    bend: Floats
    basis: Floats
    #: The part of the treatment that the instrument moves.
    fitted: Floats
    controls: int


class Instrumented(Response):
    label = "By the instrument"
    # With the treatment dealt out at random, the instrument would have nothing to move.
    has_placebo = False
    by_graph_alone = False

    def __init__(self, plan: Plan, sample: Sample, progress: Progress = no_progress) -> None:
        sample = sample.with_outcomes()
        super().__init__(plan, (sample if sample.has_arms else capped(sample)).renumbered())
        (self._treatment,) = self.sample.treatments
        if self._treatment.kind == "nominal" and len(self._treatment.levels) > 2:
            raise InputError(f"“{self._treatment.name}” has several categories, and one instrument gives one slope.")
        left = self._partialled()
        basis, dose, fitted = left.basis, left.dose, left.fitted
        self._count, sample = len(basis), self._first_stage_sample(left)
        inflation = sample.rows / max(sample.rows - left.controls - sample.levels_freedom - 1, 1)
        outcome_scores, dose_scores, misfits = (
            unit_sums((basis * values).T, sample.units).T for values in (left.outcome, dose, dose - fitted)
        )
        moved = fitted
        if self._count > 1:
            # A unit's own treatment is left out of its first stage, or its confounding would pass for the instrument's.
            moved = fitted - inflation * np.einsum("ki,ki->i", basis, dose_scores[:, sample.units])
        solving = moved / (moved @ dose)
        self.slope = float(solving @ left.outcome)
        errors = left.outcome - self.slope * dose
        self._influence = math.sqrt(inflation) * solving * errors
        #: The standard deviation that filled-in outcomes add to the slope.
        self._filled_in = 0.0 if sample.doubt is None else abs(float(solving * np.sqrt(sample.weights) @ sample.doubt))
        #: The first-stage F statistic, robust to unequal variances and to clusters.
        self.strength = float(fitted @ dose / (inflation * np.sum(misfits**2) + 1e-12 * dose @ dose / sample.rows))
        self._plausible = self._anderson_rubin(outcome_scores, dose_scores, inflation)
        self._has_one_slope = is_unordered(sample.through[0]) or self._leaves_no_bend(left, errors)

    def _partialled(self) -> _Partialled:
        sample, (name,) = self.sample, self.route.through
        design, roots = sample.inputs.design, np.sqrt(sample.weights)
        offered = design(self._instrument_terms())
        controls = design(self._control_terms(offered))
        stacked = np.vstack([self._amount({}), sample.outcome.values, design([(Factor(name, "square"),)]), offered])
        left = roots * sample.absorber.residuals(controls, stacked)
        basis = span(left[3:].T, (roots * offered).T).T
        dose, outcome, bend = left[:3]
        if np.sum((basis @ dose) ** 2) <= 1e-12 * sample.weights.sum() * self._amount({}).var():
            raise InputError(f"The instrument “{name}” does not move “{self._treatment.name}” in these rows.")
        return _Partialled(dose, outcome, bend, basis, basis @ dose @ basis, len(controls))

    def _first_stage_sample(self, left: _Partialled) -> Sample:
        """With single rows as units where clusters have terms of their own, as when each judge sits in one court.

        Other clusters then say nothing about a cluster's first stage, and its misfits cancel however weak it is.
        """
        sample = self.sample
        own = np.sum(unit_sums((left.basis * left.fitted).T, sample.units) ** 2) / (left.fitted @ left.fitted)
        return replace(sample, clustered=False).renumbered() if len(left.basis) > 1 and own > _MOST_OWN else sample

    def _leaves_no_bend(self, left: _Partialled, errors: Floats) -> bool:
        """With one slope, what it leaves of the outcome is unrelated to every curve of the instrument."""
        bend = residuals(left.fitted[None], left.bend)
        checks = bend * errors - (bend @ left.dose) * self._influence
        spread = np.linalg.norm(unit_sums(checks, self.sample.units))
        return bool(bend @ bend < 1e-9 * self.sample.weights.sum() or abs(checks.sum()) <= _SURE * spread)

    def _anderson_rubin(self, outcome: Floats, dose: Floats, inflation: float) -> tuple[float, float]:
        """Where the instruments disagree so much that no slope fits them all, the usual interval."""
        scales = np.linalg.norm(outcome) or 1.0, np.linalg.norm(dose)
        outcome, dose = outcome / scales[0], dose / scales[1]
        usual = self.sample.linearised(self.slope, self._influence)
        if self._count == 1:
            ends = one_instrument(outcome[0], dose[0], usual.critical_value * math.sqrt(inflation))
        else:
            ends = several_instruments(outcome, dose, inflation)
        low, high = np.array(ends) * scales[0] / scales[1]
        if self._count > 1 and np.isfinite(high - low):
            # Nearly such a disagreement leaves a sliver, which shows no precision.
            low, high = min(low, usual.interval()[0]), max(high, usual.interval()[1])
        return usual.interval() if math.isnan(low) else (min(low, self.slope), max(high, self.slope))

    def _instrument_terms(self) -> list[Term]:
        """Its line, and any curve along which it moves the treatment."""
        sample, (name,) = self.sample, self.route.through
        lines = sample.inputs.lines(name)
        if is_unordered(sample.through[0]):
            return lines
        found = search_terms(Inputs([*sample.through, *sample.covariates]), self._amount({}), [name])
        return lines + [term for term in found if len(term) == 1 and term[0].column == name and term[0].is_curved]

    def _control_terms(self, offered: Floats) -> list[Term]:
        """Every covariate's line, and any curve or product that predicts both the instrument and the outcome."""
        sample = self.sample
        if not sample.covariates:
            return []
        inputs = Inputs(sample.covariates)
        design = inputs.design
        lines = inputs.linear_terms()[1:]
        curves = [term for row in offered[:1] for term in search_terms(inputs, row)[1:] if term not in lines]
        left = sample.absorber.residuals(design(lines), np.vstack([sample.outcome.values, design(curves)]))
        scores = left[1:] * left[0]
        matters = np.abs(scores.sum(axis=1)) > _SURE * np.linalg.norm(scores, axis=1)
        return lines + curves if matters.any() else lines

    def _amount(self, setting: Setting) -> Floats:
        column = self._treatment
        return column.amounts(np.broadcast_to(setting.get(column.name, column.values), self.sample.rows))

    def mean(self, setting: Setting, group: Group) -> Linearised:
        shares, change = self.sample.shares(group), self._amount(setting) - self._amount({})
        outcomes = self.sample.outcome.values + self.slope * change
        return self.sample.average(outcomes, shares, (shares @ change) * self._influence)

    def interval(self, found: Linearised, group: Group, *settings: Setting) -> tuple[float, float]:
        first, second = (*settings, {})[:2]
        change = float(self.sample.shares(group) @ (self._amount(first) - self._amount(second)))
        found = replace(found, allowance=abs(change) * self._filled_in)
        if self.strength >= WEAK or not change:
            return found.interval()
        rest = (found - self.sample.linearised(0, change * self._influence)).margin
        below, above = sorted(change * (slope - self.slope) for slope in self._plausible)
        return found.value - math.hypot(below, rest), found.value + math.hypot(above, rest)

    @property
    def premises(self) -> tuple[str, ...]:
        instrument, treatment, outcome = self.route.through[0], self.treatment_names, self.route.outcome
        given = f", given {listing(self.route.covariates)}" if self.route.covariates else ""
        return (
            f"{instrument} acts on {outcome} only through {treatment}, and shares no cause with it{given}.",
            f"Beyond the graph: each unit of {treatment} has the same effect in every row. If not, this is the average "
            f"effect among the rows whose {treatment} the instrument changes, provided it moves them all one way.",
        )

    @property
    def cautions(self) -> tuple[str, ...]:
        if self.strength >= WEAK and self._has_one_slope:
            return ()
        if self.strength >= WEAK:
            return (
                f"The data reject one slope for all rows: the effect of {self.treatment_names} curves or varies, "
                f"or {self.route.through[0]} reaches {self.route.outcome} another way. At best this is an average "
                "slope, which may be far from the effect of this change.",
            )
        return (
            f"{self.route.through[0]} is a weak instrument (F = {number(self.strength)}, under {number(WEAK)}): it "
            f"barely moves {self.treatment_names}. Trust the interval, which allows for that, not the single number.",
        )

    @property
    def description(self) -> tuple[str, ...]:
        low, high = self._plausible
        return (
            f"Two-stage least squares: it uses the part of {self.treatment_names} that {self.route.through[0]} moves."
            + f" The instrument has {self._count} terms, so each unit's first stage is fitted without it."
            * (self._count > 1),
            f"The instrument's strength is F = {number(self.strength)}; under {number(WEAK)} counts as weak. The slope "
            f"is {number(self.slope)}, and its Anderson-Rubin interval, which holds at any strength, is "
            f"{number(low)} to {number(high)}.",
        )
