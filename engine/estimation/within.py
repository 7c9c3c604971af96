"""Adjusting for a factor of many levels: rows are compared only with others of the same level."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..basics import Floats
from ..errors import InputError
from ..phrasing import listing, quoted
from ..stats.regression.cross_fitting import LEAST_FOR_CURVES, search_terms
from ..stats.regression.least_squares import inverse_gram, solver
from ..stats.regression.terms import Factor, Inputs, Term, involves, is_unordered, product
from ..stats.tensor import span
from ..stats.units import unit_sums
from .sample import LEFT_OUT, Group, Sample, Setting

_ROWS_PER_TERM = 30
_MOST_INSURED = 40
#: With fewer rows a level, its share of treated rows is too coarse to be worth a square without evidence.
_ROWS_FOR_SQUARE = 10
#: In 95% margins, which widen when a few levels carry a term.
_SURE = 1.6
#: A term that rests on fewer levels than this, in effect, describes those levels and not the treatment.
_LEAST_LEVELS = 12


class WithinFit:
    """A fixed-effects regression, which serves as an outcome model and gives its own weights.

    No folds are held out, since a level's few rows say little about each other; the terms are few and unshrunk.
    """

    terms: tuple[Term, ...] = ()
    curved: tuple[str, ...] = ()
    description = "a regression with an intercept for each level, and the curves and products that the data call for"

    def __init__(self, sample: Sample) -> None:
        self._sample, self._absorber = sample, sample.absorber
        self._names = [column.name for column in sample.treatments]
        self._lines = [term for name in self._names for term in sample.inputs.lines(name)]
        self._terms = sample.inputs.linear_terms()[1:]
        varying = self._absorber.within(sample.inputs.design(self._lines))
        factors = quoted(sample.absorbed)
        if not varying.any(axis=1).all():
            # It may vary well enough in the table, before rows with a missing value are left out.
            lost = [note for note in sample.notes if note.startswith(LEFT_OUT)]
            raise InputError(
                "".join(f"{note} In the rest, " for note in lost[:1])
                + f"{quoted(self._names)} does not vary among rows with the same {factors}, so their effects cannot be "
                f"told apart. If {factors} only groups the rows, take it out of the graph"
                + (". The interval will still allow for the unit." if sample.clustered else " and make it the unit.")
            )
        if span(varying.T).shape[1] < span(sample.inputs.design(self._lines).T).shape[1]:
            raise InputError(
                f"Rows with the same {factors} never link some values of {quoted(self._names)} to the others, so those "
                "cannot be compared. Keep only the rows with the values that you ask about."
            )
        #: The share of the rows whose level shows one treatment only.
        self.uncompared = float(sample.shares(Group()) @ (np.abs(varying).max(axis=0) < 1e-9))
        self._modifiers: Floats = np.zeros((0, sample.rows))
        if sample.rows >= LEAST_FOR_CURVES:
            self._terms = list(dict.fromkeys([*self._terms, *self._insurance(), *self._found()]))
            self._modifiers = self._usual_treatment(varying)
        if sample.timing.has_one_effect:
            self._terms = [term for term in self._terms if len(term) == 1 or not involves(term, self._names)]
        self._fit()
        self._prune()

    def _design(self, setting: Setting, modifiers: Floats) -> Floats:
        products = self._sample.inputs.design(self._lines, setting)[:, None] * modifiers
        return np.vstack([self._sample.inputs.design(self._terms, setting), *products])

    def _insurance(self) -> list[Term]:
        """Terms that stay without evidence: each covariate's bend and, between arms, its product with the treatment."""
        sample = self._sample
        columns = [column for column in sample.covariates if column.name not in sample.absorbed]
        terms: list[Term] = [(Factor(column.name, "square"),) for column in columns if not is_unordered(column)]
        lines = [term for column in columns for term in sample.inputs.lines(column.name)]
        terms += [product(arm, *line) for line in lines for arm in self._lines if sample.has_arms]
        return terms[: min(_MOST_INSURED, (sample.rows - sum(self._absorber.sizes)) // _ROWS_PER_TERM)]

    def _found(self) -> list[Term]:
        """Shapes that predict the outcome, or the treatment (Belloni et al. 2014), once the levels are removed."""
        sample = self._sample

        def search(inputs: Inputs, target: Floats, focus: Sequence[str]) -> list[Term]:
            design = sample.inputs.design(inputs.linear_terms()[1:])
            left = self._absorber.within(design)
            slopes = inverse_gram(left) @ left @ target
            return search_terms(inputs, target - self._absorber.fitted(target - slopes @ design), focus)[1:]

        found = search(sample.inputs, sample.outcome.values, self._names)
        for line in sample.inputs.design(self._lines[:3]) if sample.covariates else ():
            found += search(Inputs(sample.covariates), line, ())
        return found

    def _usual_treatment(self, varying: Floats) -> Floats:
        """Each level's mean treatment, and its square, may modify the effect (Arkhangelsky and Imbens 2024).

        Without them, the levels where the treatment varies most would count for more than their share.
        """
        if len(self._sample.factors) > 1 or len(varying) > 1 or self._sample.timing.terms is not None:
            return self._modifiers
        usual, information = self._absorber.fitted(self._sample.inputs.design(self._lines)[0]), varying[0] ** 2
        shown = usual[information > 1e-18]
        centred = np.clip(usual, shown.min(), shown.max()) - np.average(usual, weights=information)
        powers = np.array([centred, centred**2 - np.average(centred**2, weights=information)])
        return powers[: len(np.unique(shown.round(9))) - 1]

    def _fit(self) -> None:
        sample = self._sample
        self._actual = self._design({}, self._modifiers)
        self._left = left = self._absorber.within(self._actual)
        self._solver = solver(left, sample.weights)
        self._slopes = self._solver @ sample.outcome.values
        self._errors = self._absorber.within(sample.outcome.values) - self._slopes @ left
        #: Residuals are smaller than the noise by this factor, for the freedom that the fit took.
        self.inflation = math.sqrt(sample.rows / max(sample.rows - sample.levels_freedom - len(left), 1))

    def _prune(self) -> None:
        """An amount keeps one slope unless the data are sure of more: each level shows little of any curve."""
        sample, count = self._sample, len(self._terms)
        margins = [sample.linearised(0, own * self._errors).margin for own in self._solver]
        sure = np.abs(self._slopes) > _SURE * self.inflation * np.array(margins)
        # A long series shows a curve as well as independent rows do.
        levels = sample.factors[0].values.astype(int) if sample.timing.terms is None else np.arange(sample.rows)
        information = np.array([np.bincount(levels, own**2) for own in self._solver])
        sure &= information.sum(axis=1) ** 2 > _LEAST_LEVELS * np.sum(information**2, axis=1)
        needed = [sample.has_arms or term in self._lines or not involves(term, self._names) for term in self._terms]
        modifying = sure[count:] | (sample.has_arms and sample.rows >= _ROWS_FOR_SQUARE * self._absorber.sizes[0])
        modifying[:1] |= sample.has_arms or modifying.any()
        kept = sure[:count] | needed
        if not (kept.all() and modifying.all()):
            self._terms = [term for term, keep in zip(self._terms, kept, strict=True) if keep]
            self._modifiers = self._modifiers[modifying]
            self._fit()

    def predict(self, changes: Setting | None = None) -> Floats:
        moved = self._slopes @ (self._design(changes, self._modifiers) - self._actual) if changes else 0.0
        return self._sample.outcome.values - self._errors + moved

    pooled = predict

    def weights(self, setting: Setting, group: Group) -> Floats:
        """The smallest that give each level its share of the group, and balance every term."""
        sample, absorber, shares = self._sample, self._absorber, self._sample.shares(group)
        if sample.has_arms and setting:
            sample.arm(setting, group.within)
        inside = np.zeros((0, sample.rows)) if group.within is None else 1.0 * group.within[None]
        actual, wanted = (
            np.vstack([self._design(one, np.vstack([self._modifiers, inside])), inside]) for one in ({}, setting)
        )
        start, left = sample.weights * absorber.fitted(shares / sample.weights), absorber.within(actual)
        lacking = wanted @ shares - actual @ start
        return start + lacking @ solver(left, sample.weights)

    def unseen_error(self, weights: Floats) -> float:
        """The part of the standard error of `weights @ outcome` that the residuals cannot show.

        Where a few units carry an estimate, the fit follows their noise. They are taken to be as noisy as the others.
        """
        sample, roots = self._sample, np.sqrt(self._sample.weights)
        scaled = weights / roots
        followed = np.sum(unit_sums(span((self._left * roots).T) * scaled[:, None], sample.units) ** 2, axis=1)
        # Student's interval already allows for the leverage of an average unit.
        leverage = followed / (unit_sums(scaled**2, sample.units) + 1e-300) - 1 / sample.unit_count
        lost = np.maximum(leverage, 0) * unit_sums(weights**2, sample.units)
        return math.sqrt(lost.sum() * self._noise_variance(weights * (sample.units == lost.argmax())))

    def _noise_variance(self, weights: Floats) -> float:
        """Of a row under one unit's weights. In a panel, noise that lasts adds to it (Conley and Taber 2011)."""
        sample = self._sample
        variance = float(self._errors @ self._errors) / max(
            sample.rows - sum(self._absorber.sizes) - len(self._left), 1
        )
        if len(sample.factors) == 1 or not sample.clustered:
            return variance
        periods = pd.factorize(sample.factors[-1].values)[0]
        placebos = unit_sums(np.bincount(periods, weights)[periods] * self._errors, sample.units)
        return max(variance, float(np.mean(placebos**2) / (weights @ weights + 1e-300)))

    @property
    def premise(self) -> str:
        factors = listing(self._sample.absorbed)
        return (
            f"The effect is learned by comparing rows with the same {factors}. Where those never differ in "
            f"{listing(self._names)}, or differ by less than is asked, it is taken to carry over."
        )
