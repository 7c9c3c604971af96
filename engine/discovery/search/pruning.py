"""Edges that raise the score and still should not be drawn."""

from .. import tuning
from .local_score import advantage, lead
from .orders import OrderSearch, State
from .scores import Scores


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
