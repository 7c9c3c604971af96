"""Straight-line models. Curves and unequal spread soak up the signs of a hidden cause, and lines leave them in view."""

from collections.abc import Mapping
from functools import reduce
from operator import or_
from typing import NamedTuple

import numpy as np

from ...basics import Floats
from .. import tuning
from .density import log_density
from .local_score import Scored, as_bits, members
from .orders import Arrow, OrderSearch, State
from .scores import Scores


class Straight(NamedTuple):
    noise: Floats
    is_normal: bool


class _Line(NamedTuple):
    parents: int
    #: The variables whose noise it has a term for.
    shared: int
    #: The variable less its parents' part, with NaN where one of them is missing.
    noise: Floats
    #: The log evidence under normal noise, less a cost for each term.
    score: float


class _Lines:
    """Least squares of one variable on parents and on others' noises, always on the rows where `known` are present."""

    def __init__(self, scores: Scores, child: int, known: int, noises: Mapping[int, Floats]) -> None:
        self._scores, self._child, self._noises = scores, child, noises
        self._rows = scores.rows_of(known | 1 << child)

    def fit(self, parents: int, shared: int = 0) -> _Line:
        scores, given = self._scores, [self._scores.variables[parent] for parent in members(parents)]
        causes = np.vstack([np.ones(scores.rows), *(one.response if one.ordered else one.curves for one in given)])
        x = np.vstack([causes, *(np.nan_to_num(self._noises[other]) for other in members(shared))])[:, self._rows]
        response = scores.variables[self._child].response
        y = response[self._rows]
        slopes = np.linalg.lstsq(x @ x.T, x @ y)[0]
        variance = np.sum((y - slopes @ x) ** 2) / max(len(y), 1) + 1e-12
        noise, own = np.full(scores.rows, np.nan), scores.rows_of(parents | 1 << self._child)
        noise[own] = (response - slopes[: len(causes)] @ causes)[own]
        cost = tuning.LINE_COST * (len(given) + shared.bit_count())
        return _Line(parents, shared, noise, float(-len(y) / 2 * np.log(variance) - cost))

    def best(self, parents: int, shared: int, optional: int) -> _Line:
        """With each of the `optional` parents added or removed, where that pays."""
        line = self.fit(parents, shared)
        for parent in members(optional):
            line = max(line, self.fit(line.parents ^ 1 << parent, shared), key=lambda one: one.score)
        return line


def straight_noise(scores: Scores, child: int, family: Scored) -> Straight | None:
    """The noise about a line, unless the search's model gains more on it than a hidden cause could explain."""
    if (
        scores.is_set(child, family.parents)
        or scores.variables[child].pile
        or not scores.can_fit(child, family.parents)
    ):
        return None
    noise = _Lines(scores, child, family.parents, {}).fit(family.parents).noise
    logs, shape_cost = log_density(noise[~np.isnan(noise)])
    score = logs.sum() - shape_cost - scores.edge_cost * family.parents.bit_count()
    curved = family.parents and family.score - score > tuning.NEARLY_STRAIGHT * len(logs)
    return None if curved else Straight(noise, not shape_cost)


def without_shared_noise(
    scores: Scores, search: OrderSearch, state: State, straight: Mapping[int, Straight], tied: set[Arrow]
) -> tuple[State, set[Arrow]]:
    """Drop the edges that only make up for a hidden cause, and return the pairs that share one.

    A true cause passes on what its own causes did to it. A variable that shares a hidden cause passes on its noise,
    which then explains the child as well with fewer edges (Drton et al. 2009). The `tied` pairs are known to
    share one. For others, two paths that happen to cancel would fit as well, so they need a common cause that stays.
    """
    families, hidden = list(state.families), set[Arrow]()
    noises = {child: line.noise for child, line in straight.items()}

    def causes(group: int) -> int:
        return reduce(or_, (families[place].parents for place in members(group)), 0)

    for child in (child for child in state.order if child in straight):
        parents, required = families[child].parents, search.rules.required[child]
        open_parents = parents & ~required & ~search.orientation.evident(child, parents)
        known = as_bits(parent for parent in members(open_parents) if (parent, child) in tied)
        siblings = as_bits(
            parent
            for parent in members(open_parents & ~known)
            if parent in straight and straight[parent].is_normal and (causes(1 << parent) & parents).bit_count() > 1
        )
        lines = _Lines(scores, child, parents | causes(known | siblings), noises)
        best = lines.fit(parents)
        for group in [known | siblings, *(1 << parent for parent in members(known | siblings))]:
            if not causes(group) or group & (best.shared | ~best.parents):
                continue
            shared, optional = best.shared | group, causes(group) & best.parents & ~required & ~group
            trials = [lines.best(best.parents & ~group, shared, optional)]
            if not group & siblings:
                trials.append(lines.best(best.parents & ~optional, shared, optional))
            trial = max(trials, key=lambda line: line.score)
            testable = all(
                causes(1 << other) & ~trial.parents and (known >> other & 1 or causes(1 << other) & trial.parents)
                for other in members(group)
            )
            if testable and trial.score > best.score + (tuning.LINE_COST / 2 if group & siblings else tuning.TOLERANCE):
                best = trial
        if best.shared:
            families[child], noises[child] = search.local_score(child, best.parents), best.noise
            hidden |= {(other, child) for other in members(best.shared)}
    return State(state.order, families), hidden
