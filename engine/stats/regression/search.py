"""A regression that grows its own curves, steps and products, in the manner of MARS (Friedman 1991)."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from ...basics import Floats, Integers, Mask
from .families import Gaussian, Logistic, ScoreFamily, WeightedLogistic
from .penalised import RIDGE, Penalty, WorkingModel
from .screening import Screen
from .terms import Design, Inputs, Term, involves

_MOST_NEWTON_STEPS = 8
_MOST_PARENTS = 32
_MOST_FACTORS = 3
_MOST_TERMS = 120
_SHORTLIST = 40
_ROWS_PER_LINE = 4
_ROWS_PER_TERM = 15
#: A term must be non-zero in this many rows, or it would only mark outliers.
_LEAST_SUPPORT = 8
#: Keeps log odds finite when a term separates the classes.
_LOGIT_RIDGE = 0.1


@dataclass(frozen=True, eq=False)
class Fit:
    """The first term is the constant."""

    terms: tuple[Term, ...]
    coefficients: Floats
    logistic: bool

    def predict(self, design: Design) -> Floats:
        linear = self.coefficients @ design(self.terms)
        return expit(linear) if self.logistic else linear


class TermSearch:
    """Starts as a linear model of `target` on the screen's rows `rows`. Terms of `focus` alone are never shrunk."""

    def __init__(
        self,
        inputs: Inputs,
        screen: Screen,
        rows: Integers,
        target: Floats,
        focus: Collection[str],
        weights: Floats | None = None,
    ) -> None:
        self._screen, self._focus = screen, focus
        self._tally = screen.tally(rows)
        self._design = Design(inputs.values, rows)
        self._logistic = np.array_equal(np.unique(target), [0, 1])
        self._centre, self._spread = (
            (0.0, 1.0) if self._logistic else (float(target.mean()), float(target.std()) or 1.0)
        )
        self._target = (target - self._centre) / self._spread
        self._family: ScoreFamily = Logistic(target) if self._logistic else Gaussian(self._target)
        if weights is not None:
            # Unequal weights are worth fewer rows, and a term must gain accordingly more.
            weights = weights * weights.sum() / (weights @ weights)
            self._family = (
                WeightedLogistic(target, weights=weights) if self._logistic else Gaussian(self._target, weights)
            )
        #: Rows' worth of information: for a rare class, a few times its size.
        self._size = min(len(target), 4 * target.sum(), 4 * (1 - target).sum()) if self._logistic else len(target)
        self._fixed = [term for name in focus for term in inputs.lines(name)]
        self._lines = self._strongest(
            [term for name in inputs.columns if name not in focus for term in inputs.lines(name)]
        )
        self._found: list[Term] = []
        self._rounds = 0
        self._linear = np.full(len(target), self._family.link(self._target.mean()))
        self._settle()

    @property
    def terms(self) -> list[Term]:
        return [(), *self._fixed, *self._lines, *self._found]

    def _strongest(self, lines: list[Term]) -> list[Term]:
        design = self._design(lines)
        design -= design.mean(axis=1, keepdims=True)
        strength = np.abs(design @ self._target) / (np.linalg.norm(design, axis=1) + 1e-12)
        order = np.argsort(-strength, kind="stable")[: len(self._target) // _ROWS_PER_LINE]
        return [lines[place] for place in order]

    def _working_model(self, design: Floats) -> WorkingModel:
        model = WorkingModel(self._family, self._linear, design)
        ridge = _LOGIT_RIDGE / model.weights.sum() if self._logistic else 1e-9
        model.products += np.diag(ridge * model.products.diagonal() + 1e-9)
        return model

    def _advance(self, design: Floats, model: WorkingModel, places: Integers) -> float:
        """One scoring step on these terms, which is the whole fit unless it is logistic. Returns the deviance saved."""
        coefficients = model.fit(Penalty.ridge(np.zeros(len(places))), places)[0]
        step = coefficients[0] + coefficients[1:] @ design[places] - self._linear
        before = self._deviance(self._linear)
        # A full step overshoots when one class is rare.
        while (saved := before - self._deviance(self._linear + step)) < -1:
            step /= 2
        self._linear += step
        return saved

    def _settle(self) -> WorkingModel:
        design = self._design(self.terms[1:])
        for _ in range(_MOST_NEWTON_STEPS):
            model = self._working_model(design)
            if self._advance(design, model, np.arange(len(design))) < 2:
                break
        return model

    def _deviance(self, linear: Floats) -> float:
        return -2 * float(self._family.by_row(linear)[0].sum()) if self._logistic else 0.0

    def _parents(self) -> list[Term]:
        """Terms to multiply by something new: the focus always, and the others in turn when there are many."""
        always = [(), *self._fixed]
        parts = [term[:place] + term[place + 1 :] for term in self._found for place in range(len(term))]
        others = [
            term
            for term in dict.fromkeys([*reversed(self._found), *reversed(parts), *self._lines])
            if term not in always and sum(factor.column not in self._focus for factor in term) < _MOST_FACTORS
        ]
        half = _MOST_PARENTS // 2
        turn = np.roll(np.arange(half, len(others)), -half * self._rounds)[:half]
        return always + others[:half] + [others[place] for place in turn]

    def grow(self, price: float, rounds: int) -> None:
        """Add terms that lower the deviance by more than `price` for each factor, and drop those that do not."""
        room = int(min(_MOST_TERMS, self._size // _ROWS_PER_TERM))
        for _ in range(rounds):
            residuals, weights = self._family.working(self._linear)
            spare = max(len(residuals) - len(self.terms), 1)
            noise = (
                1.0 if self._logistic else max(float(np.sum((weights * residuals) ** 2) / weights.mean()) / spare, 1e-9)
            )
            parents = self._parents()
            self._rounds += 1
            gains = self._screen.gains(self._tally, self._design(parents), residuals, weights)
            proposed = list(self._screen.best(gains, parents, _SHORTLIST, 0.5 * price * noise))
            proposed += [near for term in self._found[-_SHORTLIST // 4 :] for near in self._screen.nudged(term)]
            present = set(self.terms)
            fresh = [term for term in dict.fromkeys(proposed) if term not in present]
            if not fresh or self._select(fresh, price, room) < price / 2:
                return

    def _select(self, fresh: list[Term], price: float, room: int) -> float:
        """Stepwise selection among the found and the fresh terms. Returns what it gained, net of prices."""
        offered = self._found + fresh
        held = len(self._fixed) + len(self._lines)
        design = self._design(self.terms[1:] + fresh)
        model = self._working_model(design)
        products = model.products
        left = products[held:, held:] - products[held:, :held] @ np.linalg.solve(
            products[:held, :held], products[:held, held:]
        )
        prices = price * np.array([self._complexity(term) for term in offered])
        prices[np.count_nonzero(design[held:], axis=1) < _LEAST_SUPPORT] = np.inf
        stepwise = _Sweeps(left, None if self._logistic else len(self._target) - held - 1)
        for place in range(len(self._found)):
            stepwise.toggle(place)
        gained = stepwise.improve(prices, room)
        self._found = [term for term, chosen in zip(offered, stepwise.chosen, strict=True) if chosen]
        self._advance(design, model, np.append(np.arange(held), held + np.flatnonzero(stepwise.chosen)))
        return gained

    def _complexity(self, term: Term) -> float:
        """A term picked from more alternatives must gain more."""
        free = [0.35 if factor.shape in ("line", "square", "is") else 0.6 for factor in term]
        return 0.4 + sum(free) - 0.35 * (len(term) > 1 and involves(term, self._focus))

    def fit(self) -> Fit:
        """The present terms, each shrunk as far as the restricted likelihood asks."""
        terms, model = self.terms, self._settle()
        roughness = [np.zeros(len(self._fixed)), *np.ones((len(terms) - 1 - len(self._fixed), 1))]
        coefficients, fit = model.fit(Penalty.smoothing(roughness, RIDGE * len(self._target)))
        coefficients *= self._spread
        coefficients[0] += self._centre
        used = np.flatnonzero(np.concatenate([[True], np.abs(fit.coefficients) > 1e-7]))
        return Fit(tuple(terms[place] for place in used), coefficients[used], self._logistic)


class _Sweeps:
    """Forward and backward selection by the sweep operator. The response is last; `spare` is None for unit noise."""

    def __init__(self, products: Floats, spare: int | None) -> None:
        self._swept, self._spare = products, spare
        self._floors = 1e-6 * products.diagonal()[:-1]
        self.chosen: Mask = np.zeros(len(products) - 1, bool)

    def toggle(self, place: int) -> None:
        column, pivot = self._swept[place].copy(), self._swept[place, place]
        self._swept -= np.outer(column, column / pivot)
        self._swept[place] = self._swept[:, place] = column / abs(pivot)
        self._swept[place, place] = -1 / pivot
        self.chosen[place] ^= True

    def improve(self, prices: Floats, room: int) -> float:
        gained = 0.0
        for _ in range(2 * len(prices)):
            count = self.chosen.sum()
            noise = 1.0 if self._spare is None else max(self._swept[-1, -1] / max(self._spare - count, 1), 1e-9)
            pivots = self._swept.diagonal()[:-1]
            change = self._swept[-1, :-1] ** 2 / (np.abs(pivots) + 1e-300) / noise - prices
            dropping = np.where(self.chosen, -change, 0)
            adding = np.where(~self.chosen & (pivots > self._floors) & (count < room), change, 0)
            moves = dropping if dropping.max() > 0 else adding
            gain, places = (moves.max(), [moves.argmax()]) if moves.max() > 0 else self._best_swap(prices, noise)
            if gain <= 0:
                break
            gained += gain
            for place in places:
                self.toggle(int(place))
        return gained

    def _best_swap(self, prices: Floats, noise: float) -> tuple[float, list[int]]:
        """A term that came first can block a better one for the same job."""
        inside, outside = np.flatnonzero(self.chosen), np.flatnonzero(~self.chosen)
        if not len(inside) or not len(outside):
            return 0.0, []
        pivots, response, links = self._swept.diagonal(), self._swept[-1], self._swept[np.ix_(outside, inside)]
        spread = pivots[outside, None] - links**2 / pivots[inside]
        along = response[outside, None] - links * response[inside] / pivots[inside]
        added = np.divide(along**2, spread, out=np.zeros_like(spread), where=spread > self._floors[outside, None])
        gains = (added + response[inside] ** 2 / pivots[inside]) / noise - prices[outside, None] + prices[inside] - 0.5
        entering, leaving = np.unravel_index(gains.argmax(), gains.shape)
        return gains.max(), [int(inside[leaving]), int(outside[entering])]
