"""What the best graph does not show: directions that are guesses, and disputed knowledge."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...graph.dag import Edge
from ...graph.knowledge import Knowledge
from .. import tuning
from .batch_changes import batch_arrows
from .colliders import collider_evidence
from .local_score import as_bits, is_within_margin, lead, members
from .orders import Arrow, OrderSearch, State
from .orientation import Rules
from .scores import Scores


@dataclass(frozen=True)
class Conflict:
    """Knowledge about `edge` that the data dispute. The knowledge still holds in the graph."""

    edge: Edge
    text: str


def unsure_edges(scores: Scores, search: OrderSearch, best: State) -> set[Arrow]:
    """Edges that point the other way in a graph that fits about as well, found by chains of reversals."""
    edges = best.edges()
    turnable = {edge for edge in edges if search.rules.may_turn(*edge)}
    unsure = {edge for edge in turnable if _one_to_one(scores, *edge)}
    visits = dict.fromkeys(edges, 0)
    seen, queue = {best.parents}, deque((best, edge) for edge in search.easiest_first(best))
    shaped, untested = set[Arrow](), set[Arrow]()
    most_work = search.budget.allowance(tuning.DOUBTING_SHARE * search.budget.length)
    settled = {edge for edge in edges if search.is_evident(best, edge) or edge not in turnable}
    while queue and len(unsure | untested | shaped | settled) < len(edges):
        state, edge = queue.popleft()
        if edge not in visits or visits[edge] >= tuning.MOST_VISITS or edge in search.decided:
            continue
        if search.budget.spent > most_work and not search.is_evident(state, edge):
            untested.add(edge)
            continue
        rivals = list(search.swaps(state, *edge))
        # More edges cannot mend such a loss, so no chain of reversals is likely to.
        if state is best and all(_fits_worse(rival, best) for rival in rivals):
            shaped.add(edge)
        for rival in rivals:
            if rival.parents not in seen and edge in turnable and _fits_about_as_well(scores, rival, best):
                seen.add(rival.parents)
                visits[edge] += 1
                unsure |= {edge, *(other for other in edges if rival.has_edge(*other[::-1]))}
                queue.extend((rival, other) for other in rival.edges(as_bits(rival.differences(state))))
    unsure |= {
        edge for edge in untested & turnable - shaped if collider_evidence(scores, best, edge) < tuning.CLEAR_COLLIDER
    }
    if len(unsure) > tuning.MOST_UNSURE_SHARE * len(turnable):
        unsure |= {edge for edge in turnable - unsure if not _is_corroborated(scores, search, best, edge)}
    return unsure


def _is_corroborated(scores: Scores, search: OrderSearch, best: State, edge: Arrow) -> bool:
    """Where most directions are guesses, the few that win on the shapes of their noise often win by misfit."""
    cause, effect = (best.families[end] for end in edge)
    are_lines = all(
        one.cost <= scores.edge_cost * one.parents.bit_count() + tuning.TOLERANCE for one in (cause, effect)
    )
    is_set = any(scores.is_set(end, best.parents[end]) for end in edge)
    if are_lines or is_set or collider_evidence(scores, best, edge):
        return True
    rivals = replace(search, decided=set()).swaps(best, *edge)
    return all(best.advantage(rival) > tuning.BEYOND_MISFIT * scores.rows for rival in rivals)


def _one_to_one(scores: Scores, first: int, second: int) -> bool:
    """Without noise, either is a function of the other, and only rounding error would pick a direction."""
    rows = scores.rows_of(as_bits([first, second]))
    a, b = (codes - codes.mean() for codes in (scores.variables[place].codes[rows] for place in (first, second)))
    return bool(abs(a @ b) > tuning.EXACT_CORRELATION * np.sqrt((a @ a) * (b @ b)))


def _fits_worse(rival: State, best: State) -> bool:
    gain, error = lead(best.families, rival.families)
    return gain > max(tuning.SHAPE_MARGIN[0], tuning.SHAPE_MARGIN[1] * error)


def _fits_about_as_well(scores: Scores, rival: State, best: State) -> bool:
    """Whether the rival's loss is too small to vouch for the edges that it turns."""
    changed = rival.differences(best)
    ours, theirs = ([state.families[place] for place in changed] for state in (best, rival))
    denser = sum(a.parents.bit_count() - b.parents.bit_count() for a, b in zip(theirs, ours, strict=True)) > 0
    involved = as_bits([*changed, *(parent for family in ours + theirs for parent in members(family.parents))])
    # Tables of shares fit a graph's Markov equivalents equally well; only their priors would differ.
    if all(scores.variables[place].levelled for place in members(involved)) and _equivalent(rival, best):
        return True
    return is_within_margin(best.families, rival.families, tuning.EDGE_MARGIN if denser else tuning.SHAPE_MARGIN)


def _equivalent(first: State, second: State) -> bool:
    def pattern(state: State) -> tuple[set[frozenset[int]], set[tuple[int, int, int]]]:
        links = {frozenset(edge) for edge in state.edges()}
        colliders = {
            (a, b, child)
            for a, child in state.edges()
            for b in members(state.families[child].parents)
            if a < b and frozenset((a, b)) not in links
        }
        return links, colliders

    return pattern(first) == pattern(second)


def conflicts(
    scores: Scores, search: OrderSearch, state: State, knowledge: Knowledge, names: Sequence[str]
) -> list[Conflict]:
    """Carry on the search without the knowledge, and report where it clearly departs from it."""
    if not knowledge.names:
        return []
    search.budget.shows_graphs = False
    free = replace(search, rules=Rules.of(Knowledge(), names), decided=set())
    best = free.improved(free.settled(state.order, state.parents))
    unsure = unsure_edges(scores, free, best)
    found = []
    for first, second in best.edges():
        cause, effect = names[first], names[second]
        if (effect, cause) in knowledge.required:
            if (first, second) not in unsure:
                text = f"“{effect}” → “{cause}” is required, but the data point the other way."
                found.append(Conflict((effect, cause), text))
        elif objection := knowledge.objection(cause, effect):
            if (first, second) not in unsure:
                found.append(Conflict((cause, effect), f"The data suggest “{cause}” → “{effect}”, but {objection}."))
            elif not knowledge.allows(effect, cause):
                text = f"The data suggest a direct link between “{cause}” and “{effect}”, but both ways are ruled out."
                found.append(Conflict((cause, effect), text))
    for cause, effect in knowledge.required:
        first, second = names.index(cause), names.index(effect)
        if not best.joins(first, second) and (first, second) not in batch_arrows(scores, best):
            text = f"“{cause}” → “{effect}” is required, but the data show no direct link between them."
            found.append(Conflict((cause, effect), text))
    return sorted(found, key=lambda conflict: conflict.edge)
