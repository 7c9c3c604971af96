"""Finds a `Surface` under a likelihood: which terms it needs, and how smooth each is."""

from collections.abc import Sequence

import numpy as np

from ..basics import Floats, Integers
from ..stats.regression.families import Poisson, ScoreFamily
from ..stats.regression.penalised import Penalty, WorkingModel, fit_penalised
from ..stats.units import unit_sums
from .expansion import Expansion
from .intercepts import Absorption, Intercepts
from .surface import CurveRun, Surface, SurfaceTerm, term_rows

_FOLDS, _LAST_STEPS = 5, 4
_ROUNDS, _SHORTLIST, _MOST_AT_ONCE = 6, 12, 8
_PRIOR_STRENGTHS = np.logspace(-0.5, 7, 16)[:, None]


class SurfaceSearch:
    """A fit in progress. Each call of `fit` or `search` is one scoring step, which is all that least squares needs."""

    def __init__(self, inputs: Expansion, level: Floats | float = 0.0, *, every_line: bool = True) -> None:
        self.inputs = inputs
        self._required: list[SurfaceTerm] = [(line,) for line in inputs.lines.values()] if every_line else []
        self._required += [(CurveRun(name, 1, inputs.bases[name].size),) for name in inputs.ridges]
        self._use(self._required)
        self._penalties: dict[SurfaceTerm, Floats] = {}
        self.fitted: Floats = np.zeros(inputs.rows) + level
        self._absorbed = inputs.absorbed if every_line else []
        self._absorption: Absorption | None = None
        self._intercepts: list[Intercepts] = []
        self._levels_freedom = 0.0

    def _use(self, terms: Sequence[SurfaceTerm]) -> None:
        self.terms = list(terms)
        blocks = [term_rows(term, self.inputs.curves) for term in terms]
        #: One row per coefficient, the intercept first.
        self.design = np.vstack([np.ones(self.inputs.rows), *blocks])
        self._term_of = np.repeat(np.arange(len(blocks)), [len(block) for block in blocks])

    def fit(self, family: ScoreFamily, around: Floats | None = None) -> None:
        """Refit the present terms. Smoothness is chosen anew only if one of them has none yet, as that is slow."""
        model = WorkingModel(family, self.fitted if around is None else around, self.design[1:], self.inputs.weights)
        if self._absorbed:
            is_logit = family.known_noise and not isinstance(family, Poisson)
            self._absorption = Absorption(self._absorbed, self.design[1:], model.weights, is_logit)
            model.absorb(self._left(np.vstack([self.design[1:], model.response])), self._absorption.freedom)
        if all(term in self._penalties for term in self.terms):
            penalty = Penalty.ridge(np.concatenate([np.zeros(0), *(self._penalties[term] for term in self.terms)]))
        else:
            penalty = Penalty.smoothing([self.inputs.roughness(term) for term in self.terms], model.ridge)
        self.coefficients, fit = model.fit(penalty)
        self.penalties = np.append(0.0, fit.penalty.total)
        self._penalties |= {term: self.penalties[1:][self._term_of == place] for place, term in enumerate(self.terms)}
        self._x, self._y, self._root = model.x, model.y, model.root
        self._inverse, self._variance = fit.inverse, fit.variance
        self._freedom = np.bincount(self._term_of, fit.freedom, len(self.terms))
        self.fitted = self.coefficients @ self.design
        self._residuals = self._y - fit.coefficients @ self._x
        if self._absorption:
            self._intercepts, self._levels_freedom = self._absorption.intercepts(
                model.response - self.fitted, fit.variance, family.known_noise
            )
            self.fitted = self.fitted + self.absorbed_part

    def _left(self, rows: Floats) -> Floats:
        return self._absorption.left(rows) if self._absorption else rows

    @property
    def absorbed_part(self) -> Floats | int:
        """Of the fitted values."""
        return sum(own.heights[cause.levels] for cause, own in zip(self._absorbed, self._intercepts, strict=True))

    def search(self, family: ScoreFamily) -> None:
        """Add the terms that the residuals call for, then keep the form that predicts held-out rows best."""
        self._penalties, around = {}, self.fitted
        self.fit(family, around)
        smoothed = self.terms
        for _ in range(_ROUNDS):
            wanted = self._promising()
            if not wanted:
                break
            self._penalties |= wanted
            self._use([*self._alive(), *wanted])
            self.fit(family, around)
        if self.terms is not smoothed:
            self._penalties = {}
            self.fit(family, around)
        kept, self.held_out_error = self._best_held_out()
        if kept != self.terms:
            self._use(kept)
            self.fit(family, around)

    def step(self, family: ScoreFamily, searching: bool) -> None:
        (self.search if searching else self.fit)(family)

    def converged(self, family: ScoreFamily) -> Surface:
        """The top of the penalised likelihood, on the terms and with the smoothness that were chosen."""
        if self._absorbed:
            for _ in range(_LAST_STEPS):
                self.fit(family)
            return self.surface()
        penalty = Penalty.ridge(np.maximum(self.penalties, 1e-6))
        self.coefficients = fit_penalised(
            family, self.design, penalty, self.inputs.weights, start=self.coefficients
        ).coefficients
        return self.surface()

    def _promising(self) -> dict[SurfaceTerm, Floats]:
        """With the penalties that suit each alone."""
        residuals = self._residuals
        if residuals @ residuals <= 1e-12 * (self._y @ self._y) or len(self.design) > self.inputs.rows / 4:
            return {}
        fresh = [term for term in self.inputs.candidates(self._strongest_first(), self.terms) if term not in self.terms]
        # Products are many, so each needs more evidence than a curve does.
        needed = {term: 1.5 + 0.7 * (len(term) > 1) * np.log(2 + len(fresh)) for term in fresh}
        pulls = (residuals * self._root / self._variance**0.5).astype(np.float32), (self._root**2).astype(np.float32)
        shortlist = sorted(fresh, key=lambda term: -self._rough_gain(term, *pulls))[:_SHORTLIST]
        judged = {term: self._gain(term) for term in shortlist}
        gains = {term: gain for term, (gain, _) in judged.items()}
        best = sorted(gains, key=lambda term: -gains[term])[:_MOST_AT_ONCE]
        return {term: judged[term][1] for term in best if gains[term] > max(needed[term], gains[best[0]] / 8)}

    def _strongest_first(self) -> list[str]:
        strength = dict.fromkeys(self.inputs.bases, 0.0)
        for position, term in enumerate(self.terms):
            own = self._term_of == position
            for factor in term:
                strength[factor.name] += np.sum((self.coefficients[1:][own] @ self._x[own]) ** 2)
        return sorted(self.inputs.lines, key=lambda name: -strength[name])

    def _rough_gain(self, term: SurfaceTerm, weighted_residuals: Floats, weights: Floats) -> float:
        """Twice the gain, as if the term's curves were unrelated to each other and to the present ones."""
        rows = term_rows(term, self.inputs.rough_curves)
        scores = (rows @ weighted_residuals).astype(float) ** 2 / (rows**2 @ weights + 1e-9)
        return float(np.max(np.cumsum(scores[np.argsort(self.inputs.roughness(term), kind="stable")] - 1)))

    def _gain(self, term: SurfaceTerm) -> tuple[float, Floats]:
        """The rise in log marginal likelihood from adding a term with its best penalties, and those penalties."""
        rows = self._left(term_rows(term, self.inputs.curves)) * self._root
        shared = rows @ self._x.T
        sums = rows @ self._root
        information = rows @ rows.T - np.outer(sums, sums) / (self._root @ self._root)
        information -= shared @ self._inverse @ shared.T
        prior = np.maximum(self.inputs.roughness(term), 1e-9) ** -0.5
        sizes, directions = np.linalg.eigh(information * np.outer(prior, prior))
        if sizes[-1] < 1e-7 * prior.max() ** 2 * (self._root @ self._root):
            return 0.0, prior
        scores = (directions.T @ (prior * (rows @ self._residuals))) ** 2 / self._variance
        spread = _PRIOR_STRENGTHS / sizes[-1]
        inflation = 1 + spread * np.maximum(sizes, 0)
        gains = np.sum(spread * scores / inflation - np.log(inflation), axis=1) / 2
        return float(gains.max()), 1 / (spread[gains.argmax()] * prior**2)

    def _alive(self) -> list[SurfaceTerm]:
        """Without the optional terms that smoothing has flattened."""
        used = zip(self.terms, self._freedom, strict=True)
        return [term for term, freedom in used if freedom > 0.5 or term in self._required]

    def _best_held_out(self) -> tuple[list[SurfaceTerm], float]:
        """Among the required terms alone, with curves, with products of two inputs, and with all."""
        forms = [[term for term in self._alive() if term in self._required or len(term) <= most] for most in range(4)]
        folds = [(self._x[:, fold::_FOLDS].copy(), self._y[fold::_FOLDS]) for fold in range(_FOLDS)]
        grams, moments = np.array([x @ x.T for x, _ in folds]), np.array([x @ y for x, y in folds])

        def held_out_error(form: Sequence[SurfaceTerm]) -> float:
            own = np.flatnonzero(np.isin(self._term_of, [self.terms.index(term) for term in form]))
            xx, xy = grams[:, own][:, :, own], moments[:, own, None]
            fits = np.linalg.solve(xx.sum(axis=0) - xx + np.diag(self.penalties[1:][own]), xy.sum(axis=0) - xy)
            return float(self._y @ self._y + np.sum(fits * (xx @ fits - 2 * xy)))

        errors = {form: held_out_error(form) for form in dict.fromkeys(map(tuple, forms))}
        best = min(errors, key=lambda form: errors[form])
        return list(best), errors[best]

    @property
    def freedom(self) -> float:
        return 1 + float(self._freedom.sum()) + self._levels_freedom

    def surface(self) -> Surface:
        """Its uncertainty also allows for the simplest terms that were left out, as the data cannot rule them out."""
        doubted = [term for term in self.inputs.simplest(self._strongest_first()) if term not in self.terms]
        if self._absorption:
            doubted = [term for term in doubted if not self._absorption.fixes(term_rows(term, self.inputs.curves))]
        design = self._left(np.vstack([self.design, *(term_rows(term, self.inputs.curves) for term in doubted)]))
        design = design * self._root
        information = design @ design.T
        # A doubted term's prior is a little wider than its standard error: much larger, and it would have shown.
        priors = np.concatenate([self.penalties, information.diagonal()[len(self.penalties) :] / 2 + 1e-6])
        covariance: Floats = self._variance * np.linalg.inv(information + np.diag(priors))
        if self.inputs.units is not None or self.inputs.weights is not None:
            covariance = _widened(covariance, design * self._residuals / self._variance, self.inputs.units)
        for cause, own in zip(self._absorbed, self._intercepts, strict=True):
            # To a cause that the levels fix, their intercepts are noise.
            if cause.fixes_a_cause:
                noise = self._residuals + self._root * own.heights[cause.levels]
                covariance = _widened(covariance, design * noise / self._variance, cause.levels)
        return Surface(
            self.inputs.bases, self.terms, self.coefficients, covariance, self.inputs.ridges, doubted, self._intercepts
        )


def _widened(covariance: Floats, slopes: Floats, units: Integers | None) -> Floats:
    """The sandwich covariance, from each row's slopes of the log-likelihood, in every direction where it is wider."""
    variances, directions = np.linalg.eigh(covariance)
    root = directions * np.sqrt(np.maximum(variances, 0))
    parts = (slopes.T if units is None else unit_sums(slopes.T, units)) @ root
    ratios, directions = np.linalg.eigh(parts.T @ parts * len(parts) / max(len(parts) - 2, 1))
    root = root @ directions * np.sqrt(np.maximum(ratios, 1))
    return root @ root.T
