"""The search over causal orders. Each variable takes its best parents among those before it."""

import heapq
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from math import inf

import networkx as nx
import numpy as np

from .. import tuning
from .budget import Budget
from .hints import Hints
from .local_score import LocalScore, Scored, advantage, as_bits, lead, members
from .orientation import EvidentDirections, Rules

#: An edge, by the places of its cause and its effect.
Arrow = tuple[int, int]


@dataclass(frozen=True, eq=False)
class State:
    order: list[int]
    families: list[Scored]

    @property
    def parents(self) -> tuple[int, ...]:
        return tuple(family.parents for family in self.families)

    @property
    def roots(self) -> int:
        return as_bits(place for place, family in enumerate(self.families) if not family.parents)

    def edges(self, touching: int = -1) -> list[Arrow]:
        return [
            (parent, child)
            for child, family in enumerate(self.families)
            for parent in members(family.parents if touching >> child & 1 else family.parents & touching)
        ]

    def has_edge(self, parent: int, child: int) -> bool:
        return bool(self.families[child].parents >> parent & 1)

    def joins(self, first: int, second: int) -> bool:
        return self.has_edge(first, second) or self.has_edge(second, first)

    def differences(self, other: "State") -> list[int]:
        return [place for place, family in enumerate(self.families) if family is not other.families[place]]

    def advantage(self, other: "State") -> float:
        return advantage(self.families, other.families)


@dataclass(eq=False)
class OrderSearch:
    """Only the local score judges. The others say what to try, what not to, and for how long."""

    local_score: LocalScore
    hints: Hints
    rules: Rules
    orientation: EvidentDirections
    budget: Budget
    #: Edges whose direction is so plain that turning them is no longer tried.
    decided: set[Arrow] = field(default_factory=set)

    def plain_edges(self, state: State, most_work: float) -> set[Arrow]:
        """Edges that cannot be turned without a large loss of fit, however many edges are added to mend it."""

        def far_worse(other: State) -> bool:
            gain, error = lead(state.families, other.families)
            return min(gain, state.advantage(other)) > max(tuning.PLAIN_LEAD, 3 * error)

        tested = (edge for edge in self.easiest_first(state) if self.budget.spent < most_work)
        return self.decided | {edge for edge in tested if all(map(far_worse, self.swaps(state, *edge)))}

    def easiest_first(self, state: State) -> list[Arrow]:
        """The edges, with those that a test may soonest vouch for first: expected ones, whose turning moves least."""
        places, leanings = np.argsort(state.order), self.orientation.leanings
        return sorted(state.edges(), key=lambda edge: (-np.rint(leanings[edge]), places[edge[1]] - places[edge[0]]))

    def leaning(self, new: State, old: State) -> float:
        """From -1 to 1: how far the edges that `new` turns were expected to point its way."""
        turned = [edge for edge in new.edges(as_bits(new.differences(old))) if old.has_edge(*edge[::-1])]
        return max(-1.0, min(sum(self.orientation.leanings[edge] for edge in turned), 1.0))

    def preferred(self, new: State, old: State) -> bool:
        """No model fits a real table exactly, so a lead within its error counts for less than what was expected."""
        gain = new.advantage(old)
        if leaning := self.leaning(new, old):
            gain += leaning * tuning.LEANING_ERRORS * lead(new.families, old.families)[1]
        return gain > tuning.TOLERANCE

    def best_family(self, child: int, start: int, before: int, quick: bool = False) -> Scored:
        """From `start`, add and remove one parent at a time while that helps."""
        allowed, required = before & self.rules.allowed[child], self.rules.required[child]
        best = self.local_score(child, start & allowed | required)
        seen = {best.parents}
        while True:
            self.budget.tick()
            changes = self.hints.changes(child, best.parents)
            tried = allowed & changes.likely if quick else allowed
            added = [hint for hint in changes.added if tried >> hint & 1][: tuning.HINTS_TRIED]
            for changed in (*added, *(parent for parent in changes.doubtful if tried >> parent & 1)):
                parents = best.parents ^ 1 << changed | required
                if parents not in seen:
                    seen.add(parents)
                    family = self.local_score(child, parents)
                    if advantage([family], [best]) > tuning.TOLERANCE:
                        best = family
                        break
            else:
                return best

    def greedy(self) -> State:
        """Add the best edge that closes no cycle, again and again, as CAM does.

        Edges into uniform variables, and those that point the unexpected way, wait till last.
        """
        count = len(self.rules.allowed)
        families = [self.local_score(child, self.rules.required[child]) for child in range(count)]
        graph = nx.DiGraph((first, child) for child in range(count) for first in members(self.rules.earlier[child]))
        graph.add_nodes_from(range(count))
        offers: list[tuple[int, float, int, int]] = []

        def offer(child: int) -> None:
            self.budget.tick()
            family, allowed = families[child], self.rules.allowed[child] & ~as_bits(nx.descendants(graph, child))
            hints = self.hints.changes(child, family.parents).added
            against = as_bits(np.flatnonzero(self.orientation.leanings[:, child] < -tuning.LEAST_LEANING))

            def paying(additions: list[int]) -> Iterator[tuple[int, float, int, int]]:
                for added in filter(None, additions):
                    gain = advantage([self.local_score(child, family.parents | added)], [family])
                    if gain > tuning.TOLERANCE:
                        wait = (self.orientation.uniform >> child & 1) + bool(added & against)
                        yield wait, -round(gain / added.bit_count(), 2), child, added

            gains: list[tuple[int, float, int, int]] = []
            for tried in (allowed & ~against, allowed & against):
                singles = [1 << hint for hint in hints if tried >> hint & 1][: tuning.HINTS_TRIED]
                gains = gains or list(islice(paying(singles), 1))
            if not (gains and family.parents):
                gains += paying([self.hints.pair(child, family.parents, allowed)])
            if gains:
                heapq.heappush(offers, min(gains))

        for child in range(count):
            offer(child)
        while offers:
            *_, child, added = heapq.heappop(offers)
            if not added & as_bits(nx.descendants(graph, child)):
                graph.add_edges_from((parent, child) for parent in members(added))
                families[child] = self.local_score(child, families[child].parents | added)
                self.budget.reached(State([], families).edges())
            offer(child)
        return self.settled(list(nx.lexicographical_topological_sort(graph)), [family.parents for family in families])

    def settled(self, order: list[int], parents: Sequence[int], most_work: float = inf) -> State:
        """Every variable's best parents in this order, starting from these. Once the work is spent, they stand."""
        families, before = {}, 0
        for child in order:
            in_time = self.budget.spent < most_work
            families[child] = (
                self.best_family(child, parents[child], before) if in_time else self.local_score(child, parents[child])
            )
            before |= 1 << child
        return State(order, [families[child] for child in range(len(order))])

    def improved(self, state: State) -> State:
        """Escapes get the work that the other steps leave, so a dense graph makes none."""
        most_work = self.budget.allowance(tuning.ESCAPING_SHARE)
        state = self.descended(state, most_work=self.budget.allowance(tuning.TURNING_SHARE))
        mending = self.budget.allowance(tuning.MENDING_SHARE)
        state = self.descended(self.reconsidered(state, mending), most_work=mending)
        if self.budget.spent > mending:
            return state
        self.decided = self.plain_edges(state, most_work)
        return self.escaped(state, most_work)

    def polished(self, state: State, share: float) -> State:
        """For a graph that was found on other rows: turn edges, then escape, within this share of the usual work."""
        most_work = self.budget.allowance(share)
        return self.escaped(self.descended(state, most_work=most_work), most_work)

    def reconsidered(self, state: State, most_work: float) -> State:
        """Try what single steps cannot reach: parents chosen afresh, two that matter only together, a near copy."""
        for child in range(len(state.order)):
            if self.budget.spent > most_work:
                break
            family = state.families[child]
            below = as_bits(self._carried(state, state.order[state.order.index(child) :], forward=True))
            order = sorted(state.order, key=lambda place: below >> place & 1)
            before = as_bits(state.order) & ~below
            pair = self.hints.pair(child, family.parents, before & self.rules.allowed[child])
            exchanged = [
                family.parents & ~(1 << parent) | 1 << twin
                for parent in members(family.parents)
                for twin in members(self.hints.near_copy(parent) & before & ~family.parents)
            ]
            for start in (0, family.parents | pair, *exchanged):
                other = self.best_family(child, start, before)
                if advantage([other], [state.families[child]]) > tuning.TOLERANCE:
                    state = State(order, [*state.families[:child], other, *state.families[child + 1 :]])
        return state

    def _carried(self, state: State, window: list[int], forward: bool) -> list[int]:
        """The window's first variable with its descendants there; or, backward, its last with its ancestors."""
        needs = {place: state.families[place].parents | self.rules.earlier[place] for place in window}
        bits = 1 << window[0 if forward else -1]
        for place in window if forward else reversed(window):
            if forward and needs[place] & bits:
                bits |= 1 << place
            elif not forward and bits >> place & 1:
                bits |= needs[place]
        return [place for place in window if bits >> place & 1]

    def is_evident(self, state: State, edge: Arrow) -> bool:
        return edge in self.decided or bool(
            self.orientation.evident(edge[1], state.families[edge[1]].parents) >> edge[0] & 1
        )

    def swaps(self, state: State, first: int, second: int) -> Iterator[State]:
        """Ways to put `second` before `first`: with its ancestors (GRaSP's tuck), or `first` with its descendants."""
        if self.is_evident(state, (first, second)):
            return
        start, end = state.order.index(first), state.order.index(second) + 1
        window = state.order[start:end]
        ahead = self._carried(state, window[1:], forward=False)
        behind = self._carried(state, window[:-1], forward=True)
        yield from self._rearranged(state, start, ahead + [place for place in window if place not in ahead])
        if set(ahead) & set(behind):
            yield from self._rearranged(state, start, [place for place in window if place not in behind] + behind)

    def _rearranged(self, state: State, start: int, window: list[int]) -> Iterator[State]:
        """The state with this stretch of the order replaced, unless knowledge forbids it."""
        end = start + len(window)
        head = as_bits(state.order[:start])
        old, new = _predecessors(state.order[start:end], head), _predecessors(window, head)
        if any(self.rules.earlier[child] & ~new[child] for child in window):
            return
        families = list(state.families)
        for child in window:
            parents = families[child].parents
            if parents & ~new[child] or self.hints.changes(child, parents).likely & new[child] & ~old[child]:
                families[child] = self.best_family(child, parents, new[child], quick=True)
        yield State([*state.order[:start], *window, *state.order[end:]], families)

    def descended(self, state: State, touching: int = -1, kept: Arrow | None = None, most_work: float = inf) -> State:
        """Reverse edges while that helps, first those `touching` these variables. The `kept` pair stays in order."""
        queue = deque(sorted(state.edges(touching), key=lambda edge: -self.orientation.leanings[edge])[::-1])
        seen = {state.parents}
        while queue and self.budget.spent < most_work:
            edge = queue.popleft()
            if edge == kept or not state.has_edge(*edge):
                continue
            for other in self.swaps(state, *edge):
                if kept and other.order.index(kept[0]) > other.order.index(kept[1]):
                    continue
                if self.preferred(other, state) and other.parents not in seen:
                    queue.extend(edge for edge in other.edges(as_bits(other.differences(state))) if edge not in queue)
                    state = other
                    seen.add(state.parents)
                    if not kept:
                        self.budget.reached(state.edges())
                    break
        return state

    def escaped(self, state: State, most_work: float) -> State:
        """Force each edge round, cheapest first, and see whether mending the rest ends up better."""
        seen = {state.parents}
        while self.budget.spent < most_work:
            start = state
            tested = (edge for edge in state.edges() if self.budget.spent < most_work)
            losses = [(round(state.advantage(other), 2), edge) for edge in tested for other in self.swaps(state, *edge)]
            for edge in dict.fromkeys(edge for _, edge in sorted(losses)):
                if self.budget.spent > most_work:
                    return state
                for forced in self.swaps(state, *edge) if state.has_edge(*edge) else ():
                    other = self.descended(forced, as_bits(forced.differences(state)), edge[::-1], most_work)
                    if self.preferred(other, state) and other.parents not in seen:
                        state = self.descended(other, as_bits(other.differences(state)), None, most_work)
                        seen |= {other.parents, state.parents}
                        break
            if state is start:
                break
        return state


def _predecessors(window: list[int], head: int) -> dict[int, int]:
    before = {}
    for place in window:
        before[place] = head
        head |= 1 << place
    return before
