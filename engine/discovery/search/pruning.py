"""Edges that raise the score and still should not be drawn."""

from dataclasses import replace

import numpy as np

from ...stats.rows import take
from ...table.column import Column
from .. import tuning
from .hints import Hints
from .local_score import Scored, advantage, as_bits, lead, members
from .orders import Arrow, OrderSearch, State
from .orientation import Rules
from .problem import SearchProblem
from .scores import Scores


def pruned(problem: SearchProblem, scores: Scores, search: OrderSearch, state: State) -> tuple[State, list[Arrow]]:
    """The graph to show, and the pairs whose edge gave way to a hidden common cause."""
    return without_shared_noise(problem, scores, search, without_fragile_edges(scores, search, state, problem.density))


def without_fragile_edges(scores: Scores, search: OrderSearch, state: State, density: float) -> State:
    """Drop edges whose evidence is small beside its error, as when they only patch a few ill-fitted rows."""
    families = list(state.families)
    for child in state.order:
        for parent in search.hints.changes(child, state.families[child].parents).doubtful:
            family = families[child]
            smaller = search.local_score(child, family.parents & ~(1 << parent) | search.rules.required[child])
            # A parent whose own curve does not pay for it acts on the spread or in products only.
            oblique = scores.worth(child, family.parents).curves.get(parent, 1) < 1
            errors = tuning.OBLIQUE_STANDARD_ERRORS if oblique else tuning.STANDARD_ERRORS
            if advantage([family], [smaller]) < errors * (1 - density / 2) * lead([family], [smaller])[1]:
                families[child] = smaller
    return State(state.order, families)


def without_shared_noise(
    problem: SearchProblem, scores: Scores, search: OrderSearch, state: State
) -> tuple[State, list[Arrow]]:
    """Drop, and return, edges between siblings that stand in for a hidden common cause.

    A true cause passes on what its own parents did to it. A sibling that shares a hidden cause passes on its
    noise only, so its residual explains the child better than its value does (Drton and Richardson 2004).
    """
    families, hidden = list(state.families), []
    most_work = search.budget.allowance(tuning.MENDING_SHARE * search.budget.length)
    for child in state.order:
        parents = families[child].parents
        siblings = [
            parent
            for parent in members(parents & ~search.rules.required[child] & ~search.orientation.evident(child, parents))
            if families[parent].parents & parents and not scores.variables[parent].levelled
        ]
        if siblings and search.budget.spent < most_work:
            kept, shared = _explained_by_noise(problem, scores, search, families, child, siblings)
            families[child] = scores.local_score(child, kept)
            hidden += [(sibling, child) for sibling in shared]
    return State(state.order, families), hidden


def _explained_by_noise(
    problem: SearchProblem, scores: Scores, search: OrderSearch, families: list[Scored], child: int, siblings: list[int]
) -> tuple[int, list[int]]:
    """The child's parents, and the siblings whose residual serves it better than their value."""
    pool = families[child].parents
    for sibling in siblings:
        pool |= families[sibling].parents & search.rules.allowed[child]
    places = [child, *members(pool)]
    columns = [problem.columns[place] for place in places]
    for sibling in siblings:
        family, residuals = families[sibling], np.full(problem.rows, np.nan)
        residuals[~np.isnan(family.logs)] = scores.conditional(sibling, family.parents).errors
        columns.append(Column("", "continuous", residuals))

    def local(bits: int) -> int:
        return as_bits(places.index(place) for place in members(bits & pool))

    narrow = Scores(take(columns, slice(tuning.SIBLING_ROWS)), problem.density, problem.seed, len(families))
    rules = Rules([-2], [local(search.rules.required[child])], [0])
    choice = replace(search, local_score=search.budget.charging(narrow.local_score), hints=Hints(narrow), rules=rules)
    best, shared = narrow.local_score(0, local(families[child].parents)), list[int]()
    for group in [siblings, *([sibling] for sibling in siblings if len(siblings) > 1)]:
        if shared == siblings:
            break
        swapped = [*shared, *group]
        noises = as_bits(len(places) + siblings.index(sibling) for sibling in swapped)
        causes = as_bits(cause for sibling in group for cause in members(families[sibling].parents))
        weak = as_bits(
            cause for sibling in group for cause in search.hints.changes(sibling, families[sibling].parents).doubtful
        )
        allowed = local(pool & ~as_bits(swapped)) | noises
        trial = choice.best_family(0, best.parents | local(causes & ~weak) | noises, allowed)
        # With all of a sibling's causes among the parents, its value and its residual say the same. With none,
        # two paths that happen to cancel explain the fit as well.
        sources = [local(families[sibling].parents) for sibling in group]
        testable = all(source & ~trial.parents and source & trial.parents for source in sources)
        if testable and advantage([trial], [best]) > 0:
            best, shared = trial, swapped
    return as_bits(places[place] for place in members(best.parents) if place < len(places)), shared
