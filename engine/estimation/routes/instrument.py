"""Two-stage least squares, with a check on the instrument's strength."""

import math

import numpy as np

from ...basics import Floats, Progress, no_progress
from ...errors import InputError
from ...phrasing import listing, number
from ...stats.regression.cross_fitting import search_terms
from ...stats.regression.least_squares import residuals
from ...stats.regression.terms import Design, Factor, Inputs, Term, is_unordered
from ..estimate import NORMAL_95, Linearised
from ..response import Response
from ..sample import Group, Sample, Setting
from ..sampling import Plan, capped

#: Staiger and Stock's (1997) rule of thumb for the first-stage F statistic.
WEAK = 10.0
#: In standard errors.
_SURE = 3.0


class Instrumented(Response):
    label = "By the instrument"
    # With the treatment dealt out at random, the instrument would have nothing to move.
    has_placebo = False
    by_graph_alone = False

    def __init__(self, plan: Plan, sample: Sample, progress: Progress = no_progress) -> None:
        sample = sample.with_outcomes()
        super().__init__(plan, (sample if sample.has_arms else capped(sample)).renumbered())
        route, sample = self.route, self.sample
        (self._treatment,) = sample.treatments
        if self._treatment.kind == "nominal" and len(self._treatment.levels) > 2:
            raise InputError(f"“{self._treatment.name}” has several categories, and one instrument gives one slope.")
        design = Design(sample.inputs.values, np.arange(sample.rows))
        offered = design(self._instrument_terms())
        roots = np.sqrt(sample.weights)
        offered, controls = roots * offered, roots * design(self._control_terms(offered))
        dose, outcome = residuals(controls, roots * np.array([self._amount({}), sample.outcome.values]))
        # The part of the treatment that the instrument moves.
        moved = dose - residuals(residuals(controls, offered), dose) if len(offered) else 0 * dose
        if moved @ dose <= 1e-12 * sample.rows * self._amount({}).var():
            raise InputError(
                f"The instrument “{route.through[0]}” does not move “{self._treatment.name}” in these rows."
            )
        self.slope = float(moved @ outcome / (moved @ dose))
        scale = math.sqrt(sample.rows / max(sample.rows - len(controls) - len(offered), 1)) / (moved @ dose)
        self._influence = scale * moved * (outcome - self.slope * dose)
        errors = np.array([np.bincount(sample.units, row) for row in (self._influence, scale * moved * (dose - moved))])
        self._covariance = errors @ errors.T
        #: The first-stage F statistic, robust to unequal variances and to clusters.
        self.strength = float(1 / (self._covariance[1, 1] + 1e-12) / len(offered))
        # With one slope, what it leaves of the outcome is unrelated to every curve of the instrument.
        bend = residuals(np.vstack([controls, moved]), roots * design([(Factor(route.through[0], "square"),)])[0])
        scores = bend * (outcome - self.slope * dose) - (bend @ dose) * self._influence
        spread = np.linalg.norm(np.bincount(sample.units, scores))
        self._has_one_slope = bend @ bend < 1e-9 * sample.rows or abs(scores.sum()) <= _SURE * spread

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
            return [()]
        inputs = Inputs(sample.covariates)
        design = Design(inputs.values, np.arange(sample.rows))
        lines = inputs.linear_terms()
        curves = [term for row in offered[:1] for term in search_terms(inputs, row) if term not in lines]
        left = residuals(design(lines), np.vstack([sample.outcome.values, design(curves)]))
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
        if self.strength >= WEAK or not change:
            return found.interval()
        rest = (found - self.sample.linearised(0, change * self._influence)).margin
        below, above = sorted(change * (slope - self.slope) for slope in self._anderson_rubin())
        return found.value - math.hypot(below, rest), found.value + math.hypot(above, rest)

    def _anderson_rubin(self) -> tuple[float, float]:
        """The slopes that leave the outcome unrelated to the instrument: valid however weak it is."""
        (own, shared), (_, first_stage) = NORMAL_95**2 * self._covariance
        if first_stage >= 1:
            return -math.inf, math.inf
        reach = math.sqrt(shared**2 + (1 - first_stage) * own)
        return self.slope - (shared + reach) / (1 - first_stage), self.slope - (shared - reach) / (1 - first_stage)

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
                f"The data reject one slope for all rows: either the effect of {self.treatment_names} bends or varies, "
                f"or {self.route.through[0]} reaches {self.route.outcome} another way. At best this is an average "
                "slope, which may be far from the effect of this change.",
            )
        return (
            f"{self.route.through[0]} is a weak instrument (F = {number(self.strength)}, under {number(WEAK)}): it "
            f"barely moves {self.treatment_names}. Trust the interval, which allows for that, not the single number.",
        )

    @property
    def description(self) -> tuple[str, ...]:
        low, high = self._anderson_rubin()
        return (
            f"Two-stage least squares: it uses the part of {self.treatment_names} that {self.route.through[0]} moves.",
            f"The instrument's strength is F = {number(self.strength)}; under {number(WEAK)} counts as weak. The slope "
            f"is {number(self.slope)}, and its Anderson-Rubin interval, which holds at any strength, is "
            f"{number(low)} to {number(high)}.",
        )
