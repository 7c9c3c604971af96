"""The search's last step: pairs that a hidden cause joins, instead of an edge or as well as one."""

from typing import NamedTuple

import numpy as np
from numpy.polynomial.legendre import legvander
from scipy.special import chdtrc

from ...basics import Floats
from ...stats.scaling import shares_below
from .. import tuning
from .by_units import dependent_across_units
from .confounded_edges import judged_beside_hidden_causes
from .lines import straight_noise, without_shared_noise
from .orders import Arrow, OrderSearch, State
from .pruning import without_fragile_edges
from .scores import Scores
from .stand_ins import without_stand_ins


class MixedGraph(NamedTuple):
    state: State
    hidden: set[Arrow]
    #: Edges that the hidden causes alone could have produced, or turned.
    doubtful: set[Arrow]


def with_hidden_causes(scores: Scores, search: OrderSearch, best: State, density: float) -> MixedGraph:
    """The graph to show, from the best one that has no hidden causes."""
    state, stand_ins = without_stand_ins(scores, search, best)
    state = without_fragile_edges(scores, search, state, density)
    numeric = [child for child in state.order if not scores.variables[child].levelled]
    lines = {child: line for child in numeric if (line := straight_noise(scores, child, state.families[child]))}
    noises = np.full((len(state.order), scores.rows), np.nan)
    for child, family in enumerate(state.families):
        if (known := ~np.isnan(family.logs)).any():
            noises[child, known] = scores.conditional(child, family.parents).noise
    if scores.interventions:  # Nothing causes the batch, hidden or not.
        noises[scores.interventions.place] = np.nan
    dependent, tied = _dependent(scores, noises), set[Arrow]()
    # A normal noise has normal parts (Cramér 1936), and those leave no dependence once lines are fitted.
    if len(lines) >= tuning.STRAIGHT_SHARE * len(numeric):
        skewed = {child for child, line in lines.items() if not line.is_normal}
        for child in skewed:
            noises[child] = lines[child].noise
        about_lines = {pair for pair in _dependent(scores, noises) if skewed.issuperset(pair)}
        fails = [edge in _both_ways(about_lines) for edge in state.edges() if skewed.issuperset(edge)]
        # A slight bend passes for a hidden cause only in a table where lines are the rule.
        if fails.count(True) - fails.count(False) <= tuning.MOST_BENT_EXCESS:
            dependent, tied = {pair for pair in dependent if not skewed.issuperset(pair)}, about_lines
    state, replaced = without_shared_noise(scores, search, state, lines, _both_ways(tied))
    hidden = dependent | tied | replaced | set(stand_ins)
    state, doubtful, vouched = judged_beside_hidden_causes(scores, search, state, _both_ways(tied))
    doubtful = {edge for edge in (doubtful | _both_ways(hidden)) - vouched if search.rules.may_turn(*edge)}
    return MixedGraph(state, hidden, doubtful)


def _both_ways(pairs: set[Arrow]) -> set[Arrow]:
    return pairs | {(second, first) for first, second in pairs}


def _dependent(scores: Scores, noises: Floats) -> set[Arrow]:
    """Pairs whose noises fail a smooth test of independence (Kallenberg and Ledwina 1999), corrected for all pairs."""
    degree = tuning.CONFOUNDING_DEGREE
    count, rows = len(noises), min(scores.rows, tuning.MOST_CONFOUNDING_ROWS)
    ranks, random = np.full((count, scores.rows), np.nan), np.random.default_rng(0)
    for child, known in enumerate(~np.isnan(noises)):
        if len(noise := noises[child, known]):
            # Where noise has a sharp edge, the least error of the fit would reorder the rows along it.
            blur = tuning.CONFOUNDING_BLUR * np.subtract(*np.quantile(noise, [0.75, 0.25]))
            ranks[child, known] = shares_below(noise + blur * random.standard_normal(len(noise)))
    present = np.isfinite(ranks[:, :rows]).astype(float)
    polynomials = legvander(2 * ranks[:, :rows] - 1, degree) * np.sqrt(2 * np.arange(degree + 1) + 1)
    shapes = np.nan_to_num(polynomials[..., 1:]).transpose(0, 2, 1)
    flat, shared = shapes.reshape(count * degree, -1), present @ present.T
    squares = ((flat @ flat.T) ** 2).reshape(count, degree, count, degree).transpose(0, 2, 1, 3)
    z_squares = squares.reshape(count, count, -1) / np.maximum(shared, 1)[..., None]
    # Dependence may be spread over many products of polynomials, or sit in one.
    spread, single = chdtrc(degree**2, z_squares.sum(axis=2)), degree**2 * chdtrc(1, z_squares.max(axis=2))
    p_values = 2 * np.minimum(spread, single)
    level = tuning.CONFOUNDING_LEVEL / (count * (count - 1) / 2)
    dependent = (p_values < level) & (shared >= tuning.FEWEST_CONFOUNDING_ROWS)
    pairs = [(first, second) for first, second in np.argwhere(np.triu(dependent, 1)).tolist()]
    return set(dependent_across_units(scores, noises, pairs, level))
