"""Edges beside a hidden cause: which of them are there, and which only make up for it."""

from typing import NamedTuple

import networkx as nx
import numpy as np

from ...stats.confounded_slope import Slope, confounded_slope
from ...stats.regression.least_squares import inverse_gram, residuals
from .. import tuning
from .local_score import as_bits, members
from .orders import Arrow, OrderSearch, State
from .scores import Scores


class SiftedEdges(NamedTuple):
    state: State
    doubtful: set[Arrow]
    #: Edges that point the right way even with the hidden cause.
    vouched: set[Arrow]


def judged_beside_hidden_causes(scores: Scores, search: OrderSearch, state: State, tied: set[Arrow]) -> SiftedEdges:
    """The `tied` pairs share a hidden cause, and their noises about lines are not normal.

    An edge between such a pair takes a wrong slope from least squares, and edges from the first's causes into the
    second then make up for that. They stand if they are needed under both slopes that the data allow.
    """
    families, doubtful, vouched = list(state.families), set[Arrow](), set[Arrow]()
    drawn = nx.DiGraph(state.edges())
    for cause, effect in sorted(tied.intersection(state.edges())):
        parents = families[effect].parents
        common = parents & families[cause].parents
        at_stake = common | 1 << cause
        is_direct = parents >> cause & 1 and not parents & as_bits(nx.descendants(drawn, cause))
        may_turn = is_direct and search.rules.may_turn(cause, effect)
        if is_direct and (evidence := _slope_evidence(scores, cause, effect, parents | families[cause].parents)):
            may_turn = may_turn and not evidence.points_forward
            lower, higher = (needless & at_stake for needless in evidence.needless)
            # The slope that needs fewer edges is taken to be the true one, since otherwise two paths cancel.
            dropped = 0 if lower and higher else (lower | higher) & ~search.rules.required[effect]
            families[effect] = search.local_score(effect, parents & ~dropped)
            if dropped >> cause & 1:
                continue
            if not may_turn:
                at_stake = lower | higher
                vouched |= set() if at_stake >> cause & 1 else {(cause, effect)}
        doubtful |= {(parent, effect) for parent in members(at_stake)}
        if may_turn:
            doubtful |= {(parent, cause) for parent in members(common)}
    return SiftedEdges(State(state.order, families), doubtful, vouched)


class _SlopeEvidence(NamedTuple):
    #: Under each of the two slopes, the effect's parents that may have no part in it.
    needless: list[int]
    points_forward: bool


def _slope_evidence(scores: Scores, cause: int, effect: int, parents: int) -> _SlopeEvidence | None:
    others = list(members(parents & ~(1 << cause)))
    if not all(scores.variables[place].ordered for place in others):
        return None
    values = np.array([scores.variables[place].response for place in (cause, effect, *others)])
    first, second, *given = values[:, scores.rows_of(parents | 1 << effect)]
    design = np.array([np.ones(len(first)), *given])
    forward, backward = confounded_slope(first, second, design), confounded_slope(second, first, design)
    if not (forward and backward and forward.candidates):
        return None
    inverse = inverse_gram(design)

    def needless(slope: Slope) -> int:
        rest = second - np.outer([slope.low, slope.high], first)
        errors = np.sqrt(np.outer(residuals(design, rest).var(axis=1), inverse.diagonal()))
        z = (rest @ design.T @ inverse / errors)[:, 1:]
        may_be_zero = (z.min(axis=0) < tuning.NEEDLESS_Z) & (z.max(axis=0) > -tuning.NEEDLESS_Z)
        return as_bits(np.array(others, int)[may_be_zero]) | (slope.low <= 0 <= slope.high) << cause

    lead = backward.misfit - forward.misfit
    return _SlopeEvidence([*map(needless, forward.candidates)], lead > tuning.CONFOUNDED_DIRECTION_LEAD)
