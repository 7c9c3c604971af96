"""A regression that grows its own curves, steps and products, in the manner of MARS (Friedman 1991)."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from ...basics import Floats, Integers, Mask
from .families import Logistic, as_least_squares, cross_products
from .penalised import RIDGE, PenalisedFit, Penalty, inverse_root, maximise
from .screening import Screen
from .term_products import TermProducts
from .terms import Design, Inputs, Term, involves

_MOST_NEWTON_STEPS = 8
_MOST_PARENTS = 32
_MOST_FACTORS = 3
_MOST_TERMS = 120
_SHORTLIST = 40
_ROWS_PER_LINE = 4
_ROWS_PER_TERM = 15
#: Keeps log odds finite when a term separates the classes.
_LOGIT_RIDGE = 0.1
#: The best of k useless terms saves a deviance of about 2 log k (Foster and George 1994).
_PRICE_OF_WIDTH = 2.0
#: A line that is shrunk to less than this share is idle.
_LEAST_FREEDOM = 0.05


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
        examples, points = screen.distinct(rows)
        self._tally = screen.on(examples)
        self._design = Design(inputs.values, examples)
        self._products = TermProducts(self._design, points)
        self._logistic = np.array_equal(np.unique(target), [0, 1])
        self._centre, self._spread = (
            (0.0, 1.0) if self._logistic else (float(target.mean()), float(target.std()) or 1.0)
        )
        self._target = (target - self._centre) / self._spread
        # Unequal weights are worth fewer rows, and a term must gain accordingly more.
        self._worth = np.ones(len(target)) if weights is None else weights * weights.sum() / (weights @ weights)
        #: Rows' worth of information: for a rare class, a few times its size.
        self._size = min(len(target), 4 * target.sum(), 4 * (1 - target).sum()) if self._logistic else len(target)
        self._fixed = [term for name in focus for term in inputs.lines(name)]
        self._lines = self._strongest(
            [term for name in inputs.columns if name not in focus for term in inputs.lines(name)], np.bincount(points)
        )
        self._found: list[Term] = []
        self._rounds = 0
        self._last_fit: tuple[list[Term], float, PenalisedFit] | None = None
        self._linear = np.full(len(target), Logistic(target).link(target.mean()) if self._logistic else 0.0)
        self._deviance, self._residuals, self._weights = self._working(self._linear)
        self._aim()
        self._settle()

    @property
    def terms(self) -> list[Term]:
        return [(), *self._fixed, *self._lines, *self._found]

    def _strongest(self, lines: list[Term], counts: Integers) -> list[Term]:
        design = self._design(lines)
        design -= (design @ counts / len(self._target))[:, None]
        strength = np.abs(design @ self._products.summed(self._target)) / (np.sqrt(design**2 @ counts) + 1e-12)
        order = np.argsort(-strength, kind="stable")[: len(self._target) // _ROWS_PER_LINE]
        return [lines[place] for place in order]

    def _aim(self) -> None:
        """Set up the least-squares problem that approximates the likelihood at the present fit."""
        self._products.aim(self._linear + self._residuals, self._weights)
        self._held_root: Floats | None = None

    def _problem(self, terms: list[Term]) -> tuple[Floats, Floats]:
        means, products = self._products.of(terms)
        ridge = _LOGIT_RIDGE / self._weights.sum() if self._logistic else 1e-9
        # The last part covers the rounding error of centring.
        products[np.diag_indices(len(means))] += (
            ridge * products.diagonal() + 1e-9 + 1e-13 * self._weights.sum() * means**2
        )
        return means, products

    def _advance(self, terms: list[Term], means: Floats, slopes: Floats) -> float:
        """One scoring step to these slopes: the whole fit, unless it is logistic. Returns the deviance saved."""
        step = means[-1] - means[:-1] @ slopes + self._products.combined(terms, slopes) - self._linear
        # A full step overshoots when one class is rare.
        while (saved := self._deviance - (reached := self._working(self._linear + step))[0]) < -1:
            step /= 2
        self._linear += step
        self._deviance, self._residuals, self._weights = reached
        if self._logistic:
            self._aim()
        return saved

    def _settle(self) -> tuple[Floats, Floats]:
        terms = self.terms[1:]
        for _ in range(_MOST_NEWTON_STEPS):
            means, products = self._problem(terms)
            if self._advance(terms, means, np.linalg.solve(products[:-1, :-1], products[-1, :-1])) < 2:
                break
        return means, products

    def _working(self, linear: Floats) -> tuple[float, Floats, Floats]:
        """The deviance, if it is logistic, and the residuals and weights of the least-squares problem there."""
        if not self._logistic:
            return 0.0, self._target - linear, self._worth
        logs, slope, information = Logistic(self._target).by_row(linear)
        residuals, weights = as_least_squares(slope, information)
        return -2 * float(self._worth @ logs), residuals, self._worth * weights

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
        if self._screen.excess and not self._rounds:
            self._drop_idle_lines()
        price += _PRICE_OF_WIDTH * self._screen.excess
        room = int(min(_MOST_TERMS, self._size // _ROWS_PER_TERM))
        for _ in range(rounds):
            residuals, weights = self._residuals, self._weights
            spare = max(len(residuals) - len(self.terms), 1)
            noise = (
                1.0 if self._logistic else max(float(np.sum((weights * residuals) ** 2) / weights.mean()) / spare, 1e-9)
            )
            parents = self._parents()
            self._rounds += 1
            proposed = list(
                self._screen.best(self._tally, parents, *self._pulls(parents), _SHORTLIST, price * noise / 2)
            )
            proposed += [near for term in self._found[-_SHORTLIST // 4 :] for near in self._screen.nudged(term)]
            present = set(self.terms)
            fresh = [term for term in dict.fromkeys(proposed) if term not in present]
            if not fresh or self._select(fresh, price, room) < price / 2:
                return

    def _pulls(self, parents: list[Term]) -> tuple[Floats, Floats]:
        """By point and parent: the parent times the weighted residual, and its weighted square. Rough is enough."""
        errors, weights = self._products.summed(self._weights * self._residuals), self._products.weights
        values = self._design(parents, out=np.empty((len(parents), len(weights)), np.float32)).T.copy()
        signal = values * errors.astype(np.float32)[:, None]
        values *= values
        values *= weights.astype(np.float32)[:, None]
        return signal, values

    def _drop_idle_lines(self) -> None:
        """Hundreds of them take time, and the rows' worth of as many terms. A line can come back as any term can."""
        freedom = self._shrunk()[1].freedom[len(self._fixed) :]
        self._lines = [line for line, own in zip(self._lines, freedom, strict=True) if own >= _LEAST_FREEDOM]
        self._held_root = None
        self._settle()

    def _select(self, fresh: list[Term], price: float, room: int) -> float:
        """Stepwise selection among the found and the fresh terms. Returns what it gained, net of prices."""
        offered, kept = self._found + fresh, self._fixed + self._lines
        held = len(kept)
        means, products = self._problem(kept + offered)
        if self._held_root is None:
            self._held_root = inverse_root(products[:held, :held])
        explained = self._held_root @ products[:held, held:]
        prices = np.where(
            self._products.are_rare(offered), np.inf, [price * self._complexity(term) for term in offered]
        )
        spare = None if self._logistic else len(self._target) - held - 1
        stepwise = _Sweeps(products[held:, held:] - explained.T @ explained, len(self._found), spare)
        gained = stepwise.improve(prices, room)
        chosen, slopes = np.flatnonzero(stepwise.chosen), stepwise.slopes
        self._found = [offered[place] for place in chosen]
        slopes = np.append((explained[:, -1] - explained[:, chosen] @ slopes) @ self._held_root, slopes)
        self._advance(kept + self._found, means[np.r_[:held, held + chosen, -1]], slopes)
        return gained

    def _complexity(self, term: Term) -> float:
        """A term picked from more alternatives must gain more."""
        free = [0.35 if factor.shape in ("line", "square", "is") else 0.6 for factor in term]
        return 0.4 + sum(free) - 0.35 * (len(term) > 1 and involves(term, self._focus))

    def _shrunk(self) -> tuple[float, PenalisedFit]:
        """The constant and the slopes of the present terms."""
        terms, rows = self.terms[1:], len(self._target)
        if self._last_fit is None or self._last_fit[0] != terms:
            means, products = self._settle() if self._logistic else self._problem(terms)
            problem = products[:-1, :-1], products[-1, :-1], products[-1, -1], None if self._logistic else rows - 1
            groups = np.maximum(np.arange(len(terms)) + 1 - len(self._fixed), 0)
            fit = maximise(
                cross_products(*problem), Penalty(np.full(len(terms), RIDGE * rows), 1.0 * (groups > 0), groups)
            )
            self._last_fit = terms, means[-1] - means[:-1] @ fit.coefficients, fit
        return self._last_fit[1:]

    def fit(self) -> Fit:
        """The present terms, each shrunk as far as the restricted likelihood asks."""
        terms, (constant, fit) = self.terms, self._shrunk()
        coefficients = np.append(self._centre + self._spread * constant, self._spread * fit.coefficients)
        used = np.flatnonzero(np.concatenate([[True], np.abs(fit.coefficients) > 1e-7]))
        return Fit(tuple(terms[place] for place in used), coefficients[used], self._logistic)


class _Sweeps:
    """Forward and backward selection by the sweep operator. The response is last; `spare` is None for unit noise."""

    def __init__(self, products: Floats, first: int, spare: int | None) -> None:
        """It starts with the `first` so many terms chosen."""
        self._floors, self._spare = 1e-6 * products.diagonal()[:-1], spare
        self.chosen: Mask = np.arange(len(products) - 1) < first
        root = inverse_root(products[:first, :first])
        explained = root @ products[:first, first:]
        slopes, left = root.T @ explained, products[first:, first:] - explained.T @ explained
        self._swept = np.block([[-root.T @ root, slopes], [slopes.T, left]])

    @property
    def slopes(self) -> Floats:
        """Of the chosen terms."""
        return self._swept[-1, :-1][self.chosen]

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
