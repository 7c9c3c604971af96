"""The memoised score of a variable given a set of parents. Sets of variables are the bits of an integer."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ...basics import Floats, Integers, Mask
from ...stats.regression.penalised import inverse_root
from ...table.column import Column
from .conditional import Conditional
from .interactions import pair_evidence
from .levelled import levelled_conditional
from .numeric import numeric_conditional, numeric_marginal
from .penalised import score_evidence
from .variables import FACTORS, variable_for

FEWEST_ROWS = 10
_ROWS_PER_PARENT = 5
#: A score test understates the evidence, so a parent is tried when its test comes this close to paying.
_SLACK = 3.0
#: A parent whose own curve is worth this many times an edge's cost is not tried for removal.
_FIRM = 6.0
#: The same two for a quick choice of parents. Changes beyond these take half the time and seldom help.
_QUICK_SLACK = 0.5
_QUICK_FIRM = 2.0
_MOST_PAIRED_FACTORS = 150
_CHANCE_Z = 4.5
_NEAR_COPY = 0.98


def fewest_rows(parents: int) -> int:
    return max(FEWEST_ROWS, _ROWS_PER_PARENT * parents)


def members(bits: int) -> Iterator[int]:
    while bits:
        yield (bits & -bits).bit_length() - 1
        bits &= bits - 1


def as_bits(places: Iterable[int]) -> int:
    return sum(1 << int(place) for place in set(places))


@dataclass(frozen=True, eq=False)
class Family:
    """A variable's parents and how well they explain it."""

    parents: int
    #: Each row's log-likelihood; NaN where the variable or a parent has a gap.
    logs: Floats
    cost: float
    score: float
    #: Variables that might help as a further parent, most promising first.
    hints: tuple[int, ...]
    #: Parents that might not be needed.
    doubtful: tuple[int, ...]
    #: Those of both that are likely to be worth adding or removing.
    likely: int
    #: Parents that cannot be effects: those with a strong bend under additive noise, which no such model can match
    #: in reverse (Hoyer et al. 2009), and those that are uniform and independent of one another.
    evident: int = 0
    #: Parents whose own curve does not pay for them: they act on the spread or in products only.
    oblique: int = 0


class Scores:
    """`choices` is the number of variables that parents are picked from, if these columns are not all of them."""

    def __init__(self, columns: Sequence[Column], density: float, seed: int, choices: int = 0) -> None:
        random = np.random.default_rng(seed)
        self.variables = [variable_for(column, random) for column in columns]
        self.rows = len(columns[0].values)
        self.has_gaps = not all(variable.present.all() for variable in self.variables)
        # A line costs half the log of the rows, and an edge the log of the number of parents to choose from.
        line = np.log(self.rows) / 2
        self.edge_cost = float((line + np.log(max(len(columns), choices, 5))) * 1.7**-density)
        self._price = self.edge_cost - line
        self._factors = np.concatenate([variable.factors for variable in self.variables], dtype=np.float32)
        self._correlations = (self._factors @ self._factors.T).astype(float) / self.rows
        self._families: dict[tuple[int, int], Family] = {}
        #: The effort spent so far, in units of one small model on a thousand rows.
        self.work = 0.0
        self._marginals = [self.conditional(child, 0) for child in range(len(columns))]
        #: Numeric variables whose values are spread evenly, as the settings of an experiment are.
        self.uniform = as_bits(
            place
            for place, marginal in enumerate(self._marginals)
            if not self.variables[place].levelled and np.ptp(marginal.logs) == 0
        )

    def rows_of(self, bits: int) -> Mask | slice:
        if not self.has_gaps:
            return slice(None)
        return np.all([self.variables[place].present for place in members(bits)], axis=0)

    def conditional(self, child: int, parents: int) -> Conditional:
        variable, given = self.variables[child], [self.variables[place] for place in members(parents)]
        rows = self.rows_of(parents | 1 << child)
        if variable.levelled:
            return levelled_conditional(variable, given, rows, self._marginals[child].cost if parents else 0)
        if not parents:
            return numeric_marginal(variable)
        marginal = self._marginals[child]
        logs = marginal.logs[rows[variable.present]] if isinstance(rows, np.ndarray) else marginal.logs
        return numeric_conditional(variable, given, rows, (logs, marginal.cost))

    def family(self, child: int, parents: int) -> Family:
        if (child, parents) not in self._families:
            self._families[child, parents] = self._fitted(child, parents)
        return self._families[child, parents]

    def advantage(self, new: Sequence[Family], old: Sequence[Family]) -> float:
        """How much better `new` explains the same variables, on the rows that both can be judged on."""
        if not self.has_gaps:
            return sum(family.score for family in new) - sum(family.score for family in old)
        saved = sum(family.cost for family in old) - sum(family.cost for family in new)
        return lead(new, old)[0] + saved

    def _fitted(self, child: int, parents: int) -> Family:
        given, rows = list(members(parents)), self.rows_of(parents | 1 << child)
        logs = np.full(self.rows, np.nan, np.float32)
        if given and len(logs[rows]) < fewest_rows(len(given)):
            return Family(parents, logs, 1e9 * len(given), -1e9 * len(given), (), tuple(given), parents)
        model = self.conditional(child, parents)
        logs[rows] = model.logs
        size = len(model.solution.coefficients) if model.solution else 0
        steps = 3 if size and self.variables[child].levelled else 1
        self.work += steps * (0.5 + self.rows / 2_000 * (1 + len(given) / 2 + (size / 25) ** 2))
        cost = model.cost + self._price * len(given)
        promise = self._promise(model.residuals, given, rows)
        promise[[child, *given]] = -np.inf
        hints = np.argsort(-promise)[: np.sum(promise > self._price - _SLACK)].tolist()
        worth = {parent: model.solution.worth(i) if model.solution else (0, 0) for i, parent in enumerate(given)}
        firm = _FIRM * self.edge_cost
        doubtful = tuple(parent for parent in sorted(given, key=worth.__getitem__) if worth[parent][0] < firm)
        bent = [parent for parent in given if worth[parent][1] > firm and not self.variables[parent].levelled]
        score, evident = model.logs.sum() - cost, as_bits(bent) if model.additive else 0
        if not self.uniform >> child & 1:
            evident |= self._independent(parents & self.uniform)
        oblique = as_bits(parent for parent in given if model.solution and worth[parent][0] < self.edge_cost)
        likely = as_bits(hint for hint in hints if promise[hint] > self._price - _QUICK_SLACK)
        likely |= as_bits(parent for parent in given if worth[parent][0] < _QUICK_FIRM * self.edge_cost)
        return Family(parents, logs, cost, score, tuple(hints), doubtful, likely, evident, oblique)

    def _independent(self, bits: int) -> int:
        """These variables, if there are several and no two are related; otherwise none."""
        own = _factor_places(list(members(bits)))
        between = self._correlations[own][:, own] * (own[:, None] // FACTORS != own // FACTORS)
        return bits if bits.bit_count() > 1 and self.rows * np.max(between**2) < _CHANCE_Z**2 else 0

    def _promise(self, residuals: Floats, given: list[int], rows: Mask | slice) -> Floats:
        """From score tests, the evidence for each variable as one more parent: alone, or in a product with one."""
        own = _factor_places(given)
        root = inverse_root(self._correlations[own][:, own], 1e-6)
        overlaps = root @ self._correlations[own]
        novelty = self._correlations.diagonal() - (overlaps**2).sum(axis=0)
        residuals = residuals - residuals.mean(axis=1, keepdims=True)
        carriers = self._factors[own[own % FACTORS < 2]][:, rows]
        tested = np.zeros((len(residuals) + len(carriers), self.rows), np.float32)
        tested[:, rows] = np.concatenate([residuals, residuals[0] * carriers])
        sums = (tested @ self._factors.T).astype(float)
        # Less what the parents' own factors show, or a near copy of a parent would promise whatever they misfit.
        sums[: len(residuals)] -= sums[: len(residuals), own] @ root.T @ overlaps
        z_squares = sums**2 / (np.einsum("ij,ij->i", tested, tested)[:, None] + 1e-30)
        z_squares[0] /= np.maximum(novelty, 1e-5)
        z_squares = z_squares.reshape(len(tested), -1, FACTORS)
        curved = score_evidence(z_squares, 60 * 0.5 ** np.arange(FACTORS)).max(axis=0)
        return np.maximum(curved, (z_squares[0, :, 0] - np.log(self.rows)) / 2)

    def near_copy(self, variable: int) -> int:
        """The variable most like this one, if either could pass for the other as a parent; or none."""
        likeness = np.abs(self._correlations[FACTORS * variable, ::FACTORS])
        likeness[variable] = 0
        return as_bits([int(likeness.argmax())]) if likeness.max() > _NEAR_COPY else 0

    def joint_hint(self, child: int, parents: int, allowed: int) -> int:
        """Two variables whose product explains what is left, though neither may tell anything alone; or none."""
        others = list(members(allowed & ~parents))
        if len(others) < 2:
            return 0
        rows = self.rows_of(parents | 1 << child)
        size = max(1, _MOST_PAIRED_FACTORS // len(others))
        factors = self._factors.reshape(-1, FACTORS, self.rows)[others, :size][..., rows]
        residuals = self.conditional(child, parents).residuals[0]
        evidence = np.triu(pair_evidence(factors, residuals - residuals.mean()), 1)
        first, second = np.unravel_index(evidence.argmax(), evidence.shape)
        return as_bits([others[first], others[second]]) if evidence.max() > 2 * self.edge_cost else 0


def _factor_places(variables: list[int]) -> Integers:
    return (FACTORS * np.array(variables, int)[:, None] + np.arange(FACTORS)).ravel()


def lead(new: Sequence[Family], old: Sequence[Family]) -> tuple[float, float]:
    """The gain in log-likelihood on the rows that both have, and its standard error (Vuong 1989)."""
    gains = np.zeros(len(new[0].logs))
    for ours, theirs in zip(new, old, strict=True):
        if ours is not theirs:
            gains += ours.logs - theirs.logs
    gains = gains[~np.isnan(gains)]
    return (float(gains.sum()), float(gains.std() * np.sqrt(len(gains)))) if len(gains) else (0.0, np.inf)
