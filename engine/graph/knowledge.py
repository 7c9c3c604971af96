"""What the user knows before the search runs."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations, product

import networkx as nx

from ..errors import InputError
from ..table.column import level_name
from .edges import Edge, as_edges, name_set, without_cycle


@dataclass(frozen=True)
class Knowledge:
    """What the search must respect. Statements that contradict one another are refused.

    Args:
        tiers: Groups of names, earliest first. Nothing causes a variable in an earlier tier, even through others.
            A tier that stands alone comes before all other variables, or after them if an empty tier precedes it.
        required, forbidden: Edges, as pairs of a cause and its effect, that the graph must and must not have.
        no_cause: Variables that have no cause in the table.
        no_effect: Variables that cause nothing in it.
        before: Pairs of an earlier and a later variable, for an order that is known only in part.
        targets: For a batch, by its value in the batch column, the variables that it set. An empty list marks a batch
            in which nothing was done. The search finds any other changes itself.
    """

    tiers: Sequence[Sequence[str]] = ()
    required: Sequence[Edge] = ()
    forbidden: Sequence[Edge] = ()
    no_cause: Sequence[str] = ()
    no_effect: Sequence[str] = ()
    before: Sequence[Edge] = ()
    targets: Mapping[str, Sequence[str]] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "tiers", tuple(tuple(sorted(name_set(tier))) for tier in self.tiers))
        object.__setattr__(self, "required", as_edges(self.required))
        object.__setattr__(self, "forbidden", as_edges(self.forbidden))
        object.__setattr__(self, "no_cause", tuple(sorted(name_set(self.no_cause))))
        object.__setattr__(self, "no_effect", tuple(sorted(name_set(self.no_effect))))
        object.__setattr__(self, "before", as_edges(self.before))
        if not isinstance(self.targets, Mapping):
            raise InputError(f"The targets must be like {{'trial 1': ['dose']}}, not {self.targets!r}.")
        targets = {level_name(batch): tuple(sorted(name_set(names))) for batch, names in self.targets.items()}
        object.__setattr__(self, "targets", dict(sorted(targets.items())))
        for name, count in Counter(name for tier in self.tiers for name in tier).items():
            if count > 1:
                raise InputError(f"“{name}” is in more than one tier. Keep it in one.")
        for cause, effect in self.required:
            if objection := self.objection(cause, effect):
                raise InputError(f"“{cause}” → “{effect}” is required, but {objection}. Remove one of the two.")
        required = without_cycle(nx.DiGraph(self.required))
        for earlier, later in self.precedences():
            if later in required and earlier in nx.descendants(required, later):
                raise InputError(f"Required edges lead from “{later}” to “{earlier}”, which is in an earlier tier.")
        # Required edges and tiers can still close a cycle together.
        without_cycle(nx.DiGraph([*self.required, *self.precedences()]))

    @property
    def names(self) -> set[str]:
        pairs = *self.required, *self.forbidden, *self.before
        return set().union(*self.tiers, *pairs, self.no_cause, self.no_effect, *self.targets.values())

    def precedences(self) -> list[Edge]:
        """Every pair of an earlier and a later variable."""
        return [*(pair for tiers in combinations(self.tiers, 2) for pair in product(*tiers)), *self.before]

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
        if (effect, cause) in self.before:
            return f"“{effect}” is said to come before “{cause}”"
        return None

    def allows(self, cause: str, effect: str) -> bool:
        return self.objection(cause, effect) is None

    def conflicts(self, edges: Sequence[Edge]) -> list[str]:
        """A sentence for each statement that a graph with these edges goes against."""
        found = [f"“{a}” → “{b}” is ruled out: {why}." for a, b in edges if (why := self.objection(a, b))]
        found += [f"“{a}” → “{b}” is required." for a, b in self.required if (a, b) not in edges]
        if not found and (precedences := self.precedences()):
            directed = nx.DiGraph(edges)
            reached = {name: nx.descendants(directed, name) for name in directed}
            found = [
                f"Arrows lead from “{later}” to “{earlier}”, which is said to come before it."
                for earlier, later in precedences
                if earlier in reached.get(later, ())
            ]
        return found

    def completed(self, names: Iterable[str]) -> "Knowledge":
        """A tier that stands alone would say nothing, so it gets the rest of these variables as its counterpart."""
        filled = [tier for tier in self.tiers if tier]
        if len(filled) != 1:
            return self
        rest = sorted(set(names).difference(*filled))
        return replace(self, tiers=[*filled, rest] if self.tiers[0] else [rest, *filled])

    def about(self, names: Iterable[str]) -> "Knowledge":
        """The statements that involve only these variables."""
        kept = set(names)
        return Knowledge(
            [sorted(kept.intersection(tier)) for tier in self.tiers],
            [edge for edge in self.required if kept.issuperset(edge)],
            [edge for edge in self.forbidden if kept.issuperset(edge)],
            sorted(kept.intersection(self.no_cause)),
            sorted(kept.intersection(self.no_effect)),
            [pair for pair in self.before if kept.issuperset(pair)],
            {batch: sorted(kept.intersection(names)) for batch, names in self.targets.items()},
        )
