"""Weights that make the rows stand in for a group under a setting.

Both kinds end in the same step: the least change that makes a set of functions balance exactly. Starting from no
weights, that is the Riesz representer of Chernozhukov, Newey and Singh (2022).
"""

from collections.abc import Sequence
from functools import cached_property, reduce

import numpy as np

from ..basics import Floats, Mask, Progress, no_progress
from ..stats.basis import Basis, level_basis, spline_basis
from ..stats.blocks import blocks
from ..stats.regression.cross_fitting import CrossFit, cross_fit
from ..stats.regression.least_squares import generalised_inverse
from ..stats.regression.screening import MANY_COLUMNS
from ..stats.regression.terms import Design, Term, involves
from ..stats.scaling import standardised
from .sample import Group, Sample, Setting

#: A row counts as unsupported, or as in the overlap, by its chance of an arm as a share of that arm's size.
_UNSUPPORTED, _OVERLAP = 0.05, 0.2
_MOST_CURVES, _FEW_CURVES = 12, 4
_ROWS_PER_CURVE = 25
_MOST_TERMS, _MOST_CELLS = 120, 20_000_000
_MOST_TERMS_IF_WIDE = 600


def _balanced_terms(sample: Sample, terms: Sequence[Term]) -> list[Term]:
    """As many as there is room for, those of the treatments first."""
    names = [column.name for column in sample.treatments]
    room = min(_MOST_TERMS, sample.rows_used // 10)
    if len(sample.covariates) > MANY_COLUMNS:
        # Both models shrink weak confounders away, and the biases of hundreds of them add up.
        terms = [*terms, *(term for column in sample.covariates for term in sample.inputs.lines(column.name))]
        room = min(_MOST_TERMS_IF_WIDE, sample.rows_used // 5)
    ordered = sorted(dict.fromkeys(terms), key=lambda term: not involves(term, names))
    return ordered[: min(room, _MOST_CELLS // sample.rows)]


class _Balance:
    """Balances some terms and some curves of the covariates, whose values and products serve every aim."""

    def __init__(self, sample: Sample, terms: Sequence[Term], curves: Sequence[Floats]) -> None:
        self._sample, names = sample, [column.name for column in sample.treatments]
        kept = _balanced_terms(sample, terms)
        #: These come first.
        self._moving = [term for term in kept if involves(term, names)]
        self._values = np.empty((len(kept) + sum(map(len, curves)), sample.rows))
        self._products = np.zeros((len(self._values), len(self._values)))
        for rows in blocks(sample.rows):
            values = self._values[:, rows]
            Design(sample.inputs.values, rows)(kept, out=values[: len(kept)])
            values[len(kept) :] = np.vstack([values[:0], *(own[:, rows] for own in curves)])
            values = values * np.sqrt(sample.weights[rows])
            self._products += values @ values.T

    def __call__(self, start: Floats, actual: Floats, wanted: Floats, aim: tuple[Setting, Group]) -> Floats:
        """`start`, changed so that all these and some further functions average what they would under the aim.

        The further ones come as their `actual` values and their `wanted` averages.
        """
        sample, shares, moving = self._sample, self._sample.shares(aim[1]), len(self._moving)
        changed = sample.inputs.changed(aim[0])
        moved = sum(Design(changed, rows)(self._moving) @ shares[rows] for rows in blocks(sample.rows))
        lacking = [
            moved - self._values[:moving] @ start,
            self._values[moving:] @ (shares - start),
            wanted - actual @ start,
        ]
        further = np.zeros((len(actual), len(self._values) + len(actual)))
        for rows in blocks(sample.rows):
            weighted = actual[:, rows] * sample.weights[rows]
            further += np.hstack([weighted @ self._values[:, rows].T, weighted @ actual[:, rows].T])
        products = np.block([[self._products, further[:, : len(self._values)].T], [further]])
        first, second = np.split(np.concatenate(lacking) @ generalised_inverse(products), [len(self._values)])
        return start + (first @ self._values + second @ actual) * sample.weights


def _covariate_curves(sample: Sample, outcome: CrossFit, treatments: Sequence[CrossFit]) -> list[Floats]:
    """Splines of the covariates that the models bend in: what both miss of a curve would otherwise be bias."""
    bent = {name for model in treatments for name in model.curved}
    names = [column.name for column in sample.covariates if column.name in outcome.curved]
    room = min(_MOST_TERMS // 2, sample.rows_used // _ROWS_PER_CURVE, _MOST_CELLS // 2 // sample.rows)
    curves = []
    for name in names:
        size = min(_MOST_CURVES if name in bent else _FEW_CURVES, room // len(names))
        if size > 2:
            curves.append(spline_basis(sample.inputs.values[name], size)(sample.inputs.values[name]).T)
    return curves


class ArmWeights:
    """For treatments with levels: inverse probability weights, balanced. An arm's model is fitted when first needed."""

    description = (
        "Each row is weighted by the inverse of its modelled chance of the treatment it had. Extreme weights are "
        "capped, and all are then tuned to balance the models' terms exactly."
    )

    def __init__(self, sample: Sample, outcome: CrossFit, progress: Progress = no_progress) -> None:
        self._sample, self._outcome = sample, outcome
        self._models: dict[tuple[float, ...], tuple[Floats, CrossFit]] = {}
        #: For the model that was last used.
        self._balance: dict[CrossFit, _Balance] = {}
        self._for_everyone: dict[tuple[float, ...], Floats] = {}
        if [len(column.levels) for column in sample.treatments] == [2]:
            chance, model = self._model({sample.treatments[0].name: 1.0}, progress)
            self._models[0.0,] = 1 - chance, model

    def _arm(self, setting: Setting) -> tuple[float, ...]:
        return tuple(float(setting[column.name]) for column in self._sample.treatments)

    def _model(self, setting: Setting, progress: Progress = no_progress) -> tuple[Floats, CrossFit]:
        sample, key = self._sample, self._arm(setting)
        if key not in self._models:
            model = cross_fit(
                sample.covariates, sample.received(setting) * 1.0, sample.folds, (), progress, sample.design_weights
            )
            self._models[key] = np.clip(model.predict(), 0, 1), model
        return self._models[key]

    def chance(self, setting: Setting) -> Floats:
        """The propensity score: each row's held-out chance of this arm."""
        return self._model(setting)[0]

    def _size(self, setting: Setting) -> float:
        received, weights = self._sample.received(setting), self._sample.design_weights
        return (
            np.count_nonzero(received) / len(received)
            if weights is None
            else float(np.average(received, weights=weights))
        )

    def _floor(self, setting: Setting, strict: bool) -> float:
        """The bound of Gruber et al. (2022), or a stricter one; either is lowered in proportion for a small arm."""
        rows = self._sample.rows
        bound = min(0.1, 5 / np.sqrt(rows) / (1 if strict else np.log(rows)))
        return bound * min(1.0, 2 * self._size(setting))

    def _inverse_chance(self, setting: Setting, group: Group, strict: bool) -> Floats:
        weights = self._sample.arm(setting, group.within) * self._sample.weights
        if group.received != setting:
            weights /= np.maximum(self.chance(setting), self._floor(setting, strict))
            if group.received is not None:
                weights *= self.chance(group.received) + 1e-12
        return weights / weights.sum()

    def plain(self, setting: Setting, group: Group) -> Floats:
        """For an estimate that owes nothing to the outcome model."""
        return self._inverse_chance(setting, group, strict=False)

    def __call__(self, setting: Setting, group: Group) -> Floats:
        if group.within is not None or group.received is not None:
            return self._tuned(setting, group)
        if (arm := self._arm(setting)) not in self._for_everyone:
            self._for_everyone[arm] = self._tuned(setting, group)
            if len(self._for_everyone) > 1:
                # It is many times the size of the table, and most questions need it no more.
                self._balance = {}
        return self._for_everyone[arm]

    def _tuned(self, setting: Setting, group: Group) -> Floats:
        sample = self._sample
        start = self._inverse_chance(setting, group, strict=True)
        chance, model = self._model(setting)
        if (balance := self._balance.get(model)) is None:
            curves = _covariate_curves(sample, self._outcome, [model])
            balance = _Balance(sample, [*self._outcome.terms, *model.terms], curves)
            self._balance = {model: balance}
        scores = [
            np.ones(sample.rows),
            *[chance] * bool(model.terms),
            *([] if group.within is None else [group.within]),
        ]
        # Each score is balanced among all rows, and again among those of this arm.
        actual = np.array(scores * 2)
        wanted = actual @ sample.shares(group)
        actual[len(scores) :] *= sample.received(setting)
        weights = balance(start, actual, wanted, (setting, group))
        # Where the arms do not overlap, exact balance takes weights that are worth less than a single row.
        return weights if weights @ weights <= 1 else start

    def out_of_reach(self, setting: Setting) -> Floats:
        """How much of each row, from 0 to 1, no weight of a sane size can represent."""
        return np.maximum(1 - self.chance(setting) / self._floor(setting, strict=False), 0)

    def unsupported(self, setting: Setting) -> Mask:
        return self.chance(setting) < _UNSUPPORTED * self._size(setting)

    def common(self, setting: Setting) -> Mask:
        """For two equal arms, this is the rule of Crump et al. (2009): a chance of at least 0.1."""
        return self.chance(setting) >= _OVERLAP * self._size(setting)


class DoseWeights:
    """For amounts: balancing alone, which needs no model of the treatment's density."""

    description = (
        "The weights are the smallest that balance curves of the treatment, its expected value given the "
        "covariates, their products, and the terms of the outcome model."
    )

    def __init__(self, sample: Sample, outcome: CrossFit, progress: Progress = no_progress) -> None:
        self._sample = sample
        self._outcome = outcome
        models = {
            column.name: cross_fit(sample.covariates, column.values, sample.folds, (), progress, sample.design_weights)
            for column in sample.treatments
        }
        self.expected = {name: model.predict() for name, model in models.items()}
        self._models = list(models.values())
        self._indices = [
            np.clip(standardised(values), -5, 5)
            for values in self.expected.values()
            if sample.covariates and np.ptp(values) > 0
        ]
        self._bases = {column.name: self._basis(column.name, outcome) for column in sample.treatments}

    def _basis(self, name: str, outcome: CrossFit) -> Basis:
        """More curves than the outcome shows a need for, so that what is left out is small beside the noise."""
        sample = self._sample
        column, standard = sample.inputs.columns[name], sample.inputs.values[name]
        if column.levels:
            return level_basis(column.values)
        most = int(np.clip(sample.rows // 30, 1, _MOST_CURVES // len(sample.treatments)))
        curves = spline_basis(standard, most)(standard)[sample.observed]
        residuals = (sample.outcome.values - outcome.predict())[sample.observed]
        own_part = (sample.outcome.values - outcome.predict({name: float(np.median(column.values))}))[sample.observed]
        gains = (own_part @ curves) ** 2 / len(curves) / (residuals.var() + 1e-12 * own_part.var() + 1e-300)
        needed = 1 + int(np.argmax(np.cumsum(gains - 4)))
        return spline_basis(standard, min(most, needed + 1 + needed // 2))

    @cached_property
    def _balance(self) -> _Balance:
        return _Balance(self._sample, self._outcome.terms, _covariate_curves(self._sample, self._outcome, self._models))

    def _functions(self, setting: Setting, group: Group) -> Floats:
        rows = self._sample.rows
        ones = np.ones((1, rows))
        values = self._sample.inputs.changed(setting)
        curves = [np.vstack([ones, basis(values[name]).T]) for name, basis in self._bases.items()]
        joint = reduce(lambda first, second: (first[:, None] * second).reshape(-1, rows), curves)
        leading = np.vstack([ones, *(part[1:3] for part in curves)])
        parts = [joint]
        for index in self._indices:
            parts += [leading * index, index[None] ** 2] if rows >= 100 else [index[None]]
        if group.within is not None:
            parts.append(np.vstack([leading, *self._indices]) * group.within)
        return np.vstack(parts)

    def __call__(self, setting: Setting, group: Group) -> Floats:
        wanted = self._functions(setting, group) @ self._sample.shares(group)
        return self._balance(np.zeros(self._sample.rows), self._functions({}, group), wanted, (setting, group))

    plain = __call__

    def _beyond(self, setting: Setting, tail: float) -> Floats:
        """How far this setting is past all but a `tail` of similar rows, in units of their spread."""
        beyond = np.zeros(self._sample.rows)
        for name, values in setting.items():
            actual, expected = self._sample.inputs.columns[name].values, self.expected[name]
            low, high = np.quantile(actual - expected, [tail, 1 - tail])
            allowed = np.clip(np.clip(values, expected + low, expected + high), actual.min(), actual.max())
            beyond = np.maximum(beyond, np.abs(values - allowed) / (np.std(actual - expected) + 1e-9 * actual.std()))
        return beyond

    def out_of_reach(self, setting: Setting) -> Floats:
        return np.minimum(self._beyond(setting, 0), 1)

    def unsupported(self, setting: Setting) -> Mask:
        return self._beyond(setting, 0.001) > 0

    def common(self, setting: Setting) -> Mask:
        return self._beyond(setting, 0.025) == 0
