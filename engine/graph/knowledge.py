"""What the user knows before the search runs."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations, product

from ..errors import InputError
from .dag import Edge, Graph, as_edges, name_set


@dataclass(frozen=True)
class Knowledge:
    """What the search must respect. Statements that contradict one another are refused.

    Args:
        tiers: Groups of names, earliest first. Nothing causes a variable in an earlier tier, even through others.
        required, forbidden: Edges, as pairs of a cause and its effect, that the graph must and must not have.
        no_cause: Variables that have no cause in the table.
        no_effect: Variables that cause nothing in it.
    """

    tiers: Sequence[Sequence[str]] = ()
    required: Sequence[Edge] = ()
    forbidden: Sequence[Edge] = ()
    no_cause: Sequence[str] = ()
    no_effect: Sequence[str] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "tiers", tuple(tuple(sorted(name_set(tier))) for tier in self.tiers))
        object.__setattr__(self, "required", as_edges(self.required))
        object.__setattr__(self, "forbidden", as_edges(self.forbidden))
        object.__setattr__(self, "no_cause", tuple(sorted(name_set(self.no_cause))))
        object.__setattr__(self, "no_effect", tuple(sorted(name_set(self.no_effect))))
        for name, count in Counter(name for tier in self.tiers for name in tier).items():
            if count > 1:
                raise InputError(f"“{name}” is in more than one tier. Keep it in one.")
        for cause, effect in self.required:
            if objection := self.objection(cause, effect):
                raise InputError(f"“{cause}” → “{effect}” is required, but {objection}. Remove one of the two.")
        required = Graph(self.required)
        for earlier, later in self.precedences():
            if later in required.nodes and earlier in required.descendants(later):
                raise InputError(f"Required edges lead from “{later}” to “{earlier}”, which is in an earlier tier.")
        # Required edges and tiers can still close a cycle together.
        Graph([*self.required, *self.precedences()])

    @property
    def names(self) -> set[str]:
        return set().union(*self.tiers, *self.required, *self.forbidden, self.no_cause, self.no_effect)

    def precedences(self) -> list[Edge]:
        """Every pair of an earlier and a later variable."""
        return [pair for tiers in combinations(self.tiers, 2) for pair in product(*tiers)]

    def objection(self, cause: str, effect: str) -> str | None:
        """Why this edge is ruled out, as a clause."""
        if (cause, effect) in self.forbidden:
            return "that edge is forbidden"
        if effect in self.no_cause:
            return f"“{effect}” is said to have no cause here"
        if cause in self.no_effect:
            return f"“{cause}” is said to cause nothing here"
        if any(effect in earlier and cause in later for earlier, later in combinations(self.tiers, 2)):
            return f"“{effect}” is in an earlier tier than “{cause}”"
        return None

    def allows(self, cause: str, effect: str) -> bool:
        return self.objection(cause, effect) is None

    def about(self, names: Iterable[str]) -> "Knowledge":
        """The statements that involve only these variables."""
        kept = set(names)
        return Knowledge(
            [sorted(kept.intersection(tier)) for tier in self.tiers],
            [edge for edge in self.required if kept.issuperset(edge)],
            [edge for edge in self.forbidden if kept.issuperset(edge)],
            sorted(kept.intersection(self.no_cause)),
            sorted(kept.intersection(self.no_effect)),
        )
