"""Which changes of parents are worth scoring, from score tests that cost far less than a fit."""

from typing import NamedTuple

import numpy as np

from ...basics import Floats
from ...stats.regression.penalised import inverse_root
from .. import tuning
from .interactions import pair_evidence
from .local_score import as_bits, members
from .regressions import score_evidence
from .scores import Scores, factor_places


class ParentChanges(NamedTuple):
    #: Variables that might help as a further parent, most promising first.
    added: tuple[int, ...]
    #: Parents that might not be needed.
    doubtful: tuple[int, ...]
    #: Those of both that are likely to be worth adding or removing.
    likely: int


class Hints:
    def __init__(self, scores: Scores) -> None:
        self._scores = scores
        self._known: dict[tuple[int, int], ParentChanges] = {}
        self._pairs: dict[tuple[int, int, int], int] = {}

    def changes(self, child: int, parents: int) -> ParentChanges:
        if (child, parents) not in self._known:
            self._known[child, parents] = self._changes(child, parents)
        return self._known[child, parents]

    def _changes(self, child: int, parents: int) -> ParentChanges:
        scores, given = self._scores, list(members(parents))
        if not scores.can_fit(child, parents):
            return ParentChanges((), tuple(given), parents)
        promise = self._promise(child, parents) - scores.price
        promise[[child, *given]] = -np.inf
        added = np.argsort(-promise)[: np.sum(promise > -tuning.HINT_SLACK)].tolist()
        worth = dict.fromkeys(given, 0.0) | scores.worth(child, parents).curves
        doubtful = [parent for parent in sorted(given, key=worth.__getitem__) if worth[parent] < tuning.FIRM_WORTH]
        likely = as_bits(hint for hint in added if promise[hint] > -tuning.QUICK_HINT_SLACK)
        likely |= as_bits(parent for parent in given if worth[parent] < tuning.QUICK_FIRM_WORTH)
        return ParentChanges(tuple(added), tuple(doubtful), likely)

    def _promise(self, child: int, parents: int) -> Floats:
        """The evidence for each variable as one more parent: alone, or in a product with one."""
        scores, own = self._scores, factor_places(parents)
        rows, residuals = scores.rows_of(parents | 1 << child), scores.residuals(child, parents)
        overlaps = (root := inverse_root(scores.correlations[own][:, own], 1e-6)) @ scores.correlations[own]
        novelty = scores.correlations.diagonal() - (overlaps**2).sum(axis=0)
        carriers = scores.factors[own[own % tuning.FACTORS < 2]][:, rows]
        tested = np.zeros((len(residuals) + len(carriers), scores.rows), np.float32)
        tested[:, rows] = np.concatenate([residuals, residuals[0] * carriers])
        sums = (tested @ scores.factors.T).astype(float)
        # Less what the parents' own factors show, or a near copy of a parent would promise whatever they misfit.
        sums[: len(residuals)] -= sums[: len(residuals), own] @ root.T @ overlaps
        z_squares = sums**2 / (np.einsum("ij,ij->i", tested, tested)[:, None] + 1e-30)
        z_squares[0] /= np.maximum(novelty, 1e-5)
        z_squares = z_squares.reshape(len(tested), -1, tuning.FACTORS)
        curved = score_evidence(z_squares, tuning.PARENT_SIGNAL).max(axis=0)
        return np.maximum(curved, (z_squares[0, :, 0] - np.log(scores.rows)) / 2)

    def near_copy(self, variable: int) -> int:
        """The variable most like this one, if either could pass for the other as a parent; or none."""
        likeness = np.abs(self._scores.correlations[tuning.FACTORS * variable, :: tuning.FACTORS])
        likeness[variable] = 0
        return as_bits([int(likeness.argmax())]) if likeness.max() > tuning.NEAR_COPY else 0

    def pair(self, child: int, parents: int, allowed: int) -> int:
        """Two variables whose product explains what is left, though neither may tell anything alone; or none."""
        if (key := (child, parents, allowed & ~parents)) not in self._pairs:
            self._pairs[key] = self._pair(child, parents, list(members(allowed & ~parents)))
        return self._pairs[key]

    def _pair(self, child: int, parents: int, others: list[int]) -> int:
        scores = self._scores
        if len(others) < 2 or not scores.can_fit(child, parents):
            return 0
        size, rows = max(1, tuning.MOST_PAIRED_FACTORS // len(others)), scores.rows_of(parents | 1 << child)
        factors = scores.factors.reshape(-1, tuning.FACTORS, scores.rows)[others, :size][..., rows]
        evidence = np.triu(pair_evidence(factors, scores.residuals(child, parents)[0]), 1)
        first, second = np.unravel_index(evidence.argmax(), evidence.shape)
        return as_bits([others[first], others[second]]) if evidence.max() > 2 * scores.edge_cost else 0
