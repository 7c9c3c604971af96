"""Means of nested counterfactuals, by regressing each regression's predictions on fewer columns (Robins 1986).

E[Y(t, M(s))] takes two stages: regress Y on T, M and W, and predict with T = t; regress those predictions on T and
W, and predict with T = s. No stage models a mediator's distribution, so mediators can be many and of any kind.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..basics import Floats, Integers
from ..errors import InputError
from ..phrasing import counted, quoted
from ..stats.regression.absorbing import Absorber
from ..stats.regression.linked import LevelSpace, LinkedFit, Located, fit_linked, respond
from ..stats.regression.terms import Inputs
from .estimate import Linearised
from .multipliers import REPLICATES, Multipliers
from .sample import Group, Sample
from .stage_forms import Parts, StageForm, confounding_terms, later_form, outcome_form

#: One value for all rows, by column.
Held = Mapping[str, float]

_MOST_DONORS = 12
_MOST_MIXED_ROWS = 60_000
_LEAST_SPARE_ROWS = 3


@dataclass(frozen=True)
class Stage:
    """A regression on `inputs`. `mixed` inputs are taken from other rows, which cuts their ties to the rest."""

    inputs: tuple[str, ...]
    mixed: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class _Observations:
    values: dict[str, Floats]
    #: The row that each comes from.
    rows: Integers


@dataclass(frozen=True, eq=False)
class _StagePrediction:
    located: Located
    linear: Floats
    mean: Floats
    slopes: Floats


class NestedRegression:
    """Stages run from the outcome back. The target is the sample's outcome, unless another is given."""

    def __init__(
        self,
        sample: Sample,
        stages: Sequence[Stage],
        parts: Parts,
        multipliers: Multipliers,
        target: Floats | None = None,
    ) -> None:
        self._sample, self._parts, self._multipliers = sample, parts, multipliers
        absorbed = {*stages[0].inputs, *sample.timing.factors}
        self._factors = [column.values for column in sample.factors if column.name in absorbed]
        stages = [replace(stage, inputs=tuple(filter(sample.columns.__contains__, stage.inputs))) for stage in stages]
        self._columns = {name: sample.columns[name] for name in stages[0].inputs}
        self._weights = sample.weights / sample.weights.mean()
        target = sample.outcome.values if target is None else target
        self._everyone = _Observations(
            {name: one.values for name, one in self._columns.items()}, np.arange(sample.rows)
        )
        self._shifts: dict[LinkedFit, Floats] = {}
        known = np.flatnonzero(~np.isnan(target))
        self._origin, self._unit = _units(target[known])
        self._target = (target[known] - self._origin) / self._unit
        self._observations = [self._taken(known), *(self._mixed(stage.mixed) for stage in stages[1:])]
        self._fits: dict[tuple[tuple[tuple[str, float], ...], ...], LinkedFit] = {}

        inputs = self._inputs(stages[0], self._observations[0])
        _require_rows(inputs, len(known))
        confounding = confounding_terms([self._columns[name] for name in stages[0].inputs], parts)
        self._forms: list[StageForm] = [outcome_form(inputs, self._target, parts, confounding, bool(self._factors))]
        self._levelled: dict[int, LevelSpace] = {}
        for depth, stage in enumerate(stages[1:], 1):
            observations = self._observations[depth]
            arms = [[{parts.treatment: arm}] * depth for arm in parts.asked[parts.treatment]]
            targets = [self._predicted(settings, observations).linear for settings in arms]
            self._forms.append(
                later_form(self._inputs(stage, observations), targets, parts, self._forms[-1], confounding)
            )

    @property
    def description(self) -> str:
        """A phrase that names the outcome's model."""
        return self._forms[0].description

    @property
    def residual_spread(self) -> float:
        fit = self._fit([])
        rows, width = fit.design.shape
        return self._unit * math.sqrt(fit.residuals @ fit.residuals / max(1, rows - width))

    def _taken(self, rows: Integers) -> _Observations:
        return _Observations({name: values[rows] for name, values in self._everyone.values.items()}, rows)

    def _mixed(self, names: Sequence[str]) -> _Observations:
        """Each row is paired with every combination of these columns if there are few, else with a few other rows."""
        if not names:
            return self._everyone
        rows, values = self._everyone.rows, self._everyone.values
        _, distinct = np.unique([values[name] for name in names], axis=1, return_index=True)
        donors = distinct if len(distinct) <= _MOST_DONORS else rows
        copies = min(len(donors), _MOST_DONORS, max(1, _MOST_MIXED_ROWS // len(rows)))
        if donors is distinct and len(donors) * len(rows) <= 2 * _MOST_MIXED_ROWS:
            copies = len(donors)
        paired = np.concatenate([donors[(rows + 1 + copy) % len(donors)] for copy in range(copies)])
        repeated = self._taken(np.tile(rows, copies))
        return replace(repeated, values=repeated.values | {name: values[name][paired] for name in names})

    def _inputs(self, stage: Stage, observations: _Observations) -> Inputs:
        return Inputs([replace(self._columns[name], values=observations.values[name]) for name in stage.inputs])

    def _with_levels(self, depth: int) -> LevelSpace:
        if depth not in self._levelled:
            space, rows = self._forms[depth].space, self._observations[depth].rows
            past = self._sample.timing.subset(rows).terms
            absorber = Absorber([values[rows] for values in self._factors], self._weights[rows], past)
            self._levelled[depth] = LevelSpace(space, absorber.fitted(space.training.T).T)
        return self._levelled[depth]

    def _fit(self, earlier: Sequence[Held]) -> LinkedFit:
        """The stage that follows those with these settings."""
        key, depth = tuple(tuple(setting.items()) for setting in earlier), len(earlier)
        if key not in self._fits:
            target = self._predicted(earlier, self._observations[depth]).mean if earlier else self._target
            space = self._with_levels(depth) if self._factors else self._forms[depth].space
            weights = self._weights[self._observations[depth].rows]
            self._fits[key] = fit_linked(space.training, target, self._forms[depth].link, weights)
        return self._fits[key]

    def _predicted(self, settings: Sequence[Held], at: _Observations) -> _StagePrediction:
        form = self._forms[len(settings) - 1]
        changed = {name: np.full(len(at.rows), value) for name, value in settings[-1].items()}
        if self._factors:
            # With factors every row has an outcome, so each stage's observations begin with all the rows in order.
            space = self._with_levels(len(settings) - 1)
            located = space.at(at.values | changed, space.level_means[at.rows])
        else:
            located = form.space.at(at.values | changed)
        linear = located.to_coordinates @ self._fit(settings[:-1]).coefficients @ located.terms
        return _StagePrediction(located, linear, *respond(form.link, linear))

    def mean(self, settings: Sequence[Held]) -> Linearised:
        """With one setting for each of the first stages, the mean prediction of the last of them.

        It is NaN where the data never vary as the settings ask.
        """
        sample, shares = self._sample, self._sample.shares(Group())
        at, prediction = self._everyone, self._predicted(settings, self._everyone)
        mean = sample.average(self._origin + self._unit * prediction.mean, shares)
        # Work back through the stages, with the weight that each observation of the next has in the result.
        weights, following = self._unit * shares, None
        errors = []
        for depth in reversed(range(len(settings))):
            terms, to_coordinates, to_unspanned = prediction.located
            if np.abs(terms @ weights @ to_unspanned).max(initial=0) > 1e-6 * self._unit:
                return mean * np.nan
            fit, rows = self._fit(settings[:depth]), self._observations[depth].rows
            leverage = terms @ (weights * prediction.slopes) @ to_coordinates
            # Shrinking doubtful bends sharpens the estimate. The replicates keep them whole, so that intervals cover.
            shrinkage = float(fit.shrinkage(self._forms[depth].bends(self._parts)) @ leverage)
            remainder = np.append(0, np.full(REPLICATES, -shrinkage))
            if following is not None:
                if fit not in self._shifts:
                    self._shifts[fit] = self._multipliers.pooled(fit.influence, sample.units[rows])
                errors.append((self._shifts[fit], self._unexplained(prediction, following, weights / self._unit, at)))
            influence = np.bincount(rows, fit.influence @ leverage, sample.rows).astype(float, copy=False)
            mean += replace(sample.linearised(shrinkage, influence), remainder=remainder)
            if depth:
                weights, following = fit.weights * (fit.design @ (fit.inverse @ leverage)), fit
                at = self._observations[depth]
                prediction = self._predicted(settings[:depth], at)
        if not errors:
            return mean
        # An indirect effect is a product of two stages' estimates, so their errors multiply too.
        return replace(mean, remainder=mean.remainder + self._unit * self._multipliers.products(errors))

    def _unexplained(self, found: _StagePrediction, following: LinkedFit, weights: Floats, at: _Observations) -> Floats:
        """What the following stage leaves of the prediction's gradient in each coordinate, weighted and pooled."""
        terms, to_coordinates, _ = found.located
        units, design = self._sample.units[at.rows], following.design
        slopes = following.inverse @ (design.T * (following.weights * found.slopes) @ terms.T)
        gradient = self._multipliers.pooled((terms * (weights * found.slopes)).T, units)
        fitted = self._multipliers.pooled(design * (weights * following.slopes)[:, None], units) @ slopes
        return (gradient - fitted) @ to_coordinates


def _units(target: Floats) -> tuple[float, float]:
    """An origin and a unit that make two values 0 and 1, and give a target that is never negative a mean of 1."""
    low, high = float(target.min()), float(target.max())
    if np.isin(target, (low, high)).all():
        return low, high - low or 1.0
    return (0.0, float(target.mean())) if 0 <= low < high / 2 else (float(target.mean()), float(target.std()))


def _require_rows(inputs: Inputs, rows: int) -> None:
    needed = len(inputs.linear_terms()) + _LEAST_SPARE_ROWS
    if rows < needed:
        names = quoted(inputs.columns)
        raise InputError(
            f"Allowing for {names} takes at least {needed} complete rows, and there are {counted(rows, 'row')}."
        )
