"""Paths along which association flows, and the sets that block them."""

import heapq
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Set
from dataclasses import dataclass
from itertools import chain, count, pairwise

import networkx as nx

from .dag import Edge, Graph

#: A variable, or the hidden cause of a pair.
Vertex = str | Edge
#: A node on a walk, and whether the walk entered it at an arrowhead.
WalkStep = tuple[Vertex, bool]

_MOST_PARTIAL_PATHS = 20_000


@dataclass(frozen=True)
class Path:
    """`links[i]`, one of → ← ↔, joins `nodes[i]` to the next."""

    nodes: tuple[str, ...]
    links: tuple[str, ...]

    @property
    def text(self) -> str:
        return self.nodes[0] + "".join(f" {link} {name}" for link, name in zip(self.links, self.nodes[1:], strict=True))

    @property
    def edges(self) -> tuple[Edge, ...]:
        joined = zip(pairwise(self.nodes), self.links, strict=True)
        return tuple((a, b) if link == "→" else (b, a) for (a, b), link in joined if link != "↔")

    @property
    def confounded(self) -> tuple[Edge, ...]:
        joined = zip(pairwise(self.nodes), self.links, strict=True)
        return tuple((min(pair), max(pair)) for pair, link in joined if link == "↔")

    @property
    def colliders(self) -> tuple[str, ...]:
        inner = zip(self.nodes[1:-1], pairwise(self.links), strict=True)
        return tuple(name for name, (before, after) in inner if before != "←" and after != "→")


@dataclass(frozen=True)
class OpenPaths:
    paths: tuple[Path, ...]
    #: False when there may be more.
    complete: bool


class Walks:
    """The walks from `starts` to `ends` in one graph, with each hidden cause as a node of its own."""

    def __init__(self, graph: Graph, starts: Set[str], ends: Set[str]) -> None:
        self.starts, self.ends = starts, ends
        nodes: list[Vertex] = [*graph.nodes, *graph.confounded]
        self.parents: dict[Vertex, list[Vertex]] = {node: [] for node in nodes}
        self.children: dict[Vertex, list[Vertex]] = {node: [] for node in nodes}
        hidden: list[tuple[Vertex, str]] = [(pair, name) for pair in graph.confounded for name in pair]
        for cause, effect in chain(graph.edges, hidden):
            self.parents[effect].append(cause)
            self.children[cause].append(effect)

    def ancestry(self, nodes: Iterable[Vertex]) -> set[Vertex]:
        """These nodes and their ancestors."""
        found = set(nodes)
        waiting = list(found)
        while waiting:
            new = [parent for parent in self.parents[waiting.pop()] if parent not in found]
            found.update(new)
            waiting += new
        return found

    def _onward(self, step: WalkStep, blocking: Collection[Vertex], opening: Collection[Vertex]) -> list[WalkStep]:
        node, at_head = step
        steps = [] if node in blocking else [(child, True) for child in self.children[node]]
        if node in opening if at_head else node not in blocking:
            steps += [(parent, False) for parent in self.parents[node]]
        return [step for step in steps if step[0] not in self.starts]

    def shortest(self, blocking: Collection[Vertex], opening: Collection[Vertex]) -> list[Vertex] | None:
        """A shortest walk with all its colliders in `opening` and no other node in `blocking`."""
        came_from: dict[WalkStep, WalkStep | None] = {(name, False): None for name in sorted(self.starts)}
        waiting = deque(came_from)
        while waiting:
            step = waiting.popleft()
            if step[0] in self.ends:
                walk = [step]
                while (before := came_from[walk[-1]]) is not None:
                    walk.append(before)
                return [node for node, _ in reversed(walk)]
            for following in self._onward(step, blocking, opening):
                if following not in came_from:
                    came_from[following] = step
                    waiting.append(following)
        return None

    def blocked_by(self, given: Collection[Vertex]) -> bool:
        return self.shortest(given, given) is None

    def open_paths(self, given: Collection[str], most: int) -> OpenPaths:
        """The paths that stay open given these, shortest first."""
        opening = self.ancestry(given)
        steps = [(node, at_head) for node in self.parents for at_head in (False, True)]
        onward = {step: [] if step[0] in self.ends else self._onward(step, given, opening) for step in steps}
        backward = nx.from_dict_of_lists(onward, nx.DiGraph).reverse(copy=False)
        layers = nx.bfs_layers(backward, [step for step in steps if step[0] in self.ends])
        remaining = {step: distance for distance, layer in enumerate(layers) for step in layer}
        # Among equals the latest goes first, so that the search runs down one path and not across all of them.
        latest = count(0, -1)
        firsts: list[WalkStep] = [(name, False) for name in sorted(self.starts)]
        heap: list[tuple[int, int, tuple[WalkStep, ...]]] = [(0, next(latest), (step,)) for step in firsts]
        heapq.heapify(heap)
        found: list[Path] = []
        for _ in range(_MOST_PARTIAL_PATHS):
            if not heap or len(found) > most:
                break
            partial = heapq.heappop(heap)[2]
            if partial[-1][0] in self.ends:
                found.append(_as_path(partial))
            visited = {node for node, _ in partial}
            for step in onward[partial[-1]]:
                if step in remaining and step[0] not in visited:
                    heapq.heappush(heap, (len(partial) + remaining[step], next(latest), (*partial, step)))
        return OpenPaths(tuple(found[:most]), not heap and len(found) <= most)


def _as_path(steps: tuple[WalkStep, ...]) -> Path:
    links = [
        "↔" if not isinstance(before, str) else "→" if at_head else "←"
        for (before, _), (node, at_head) in pairwise(steps)
        if isinstance(node, str)
    ]
    return Path(tuple(node for node, _ in steps if isinstance(node, str)), tuple(links))


class Separators:
    """The sets of `candidates` that block all of `walks`, as cuts of the moral graph (van der Zander et al. 2019)."""

    def __init__(self, walks: Walks, candidates: Set[str]) -> None:
        self._starts: set[Vertex] = set(walks.starts)
        self._ends: set[Vertex] = set(walks.ends)
        self._candidates = candidates
        self._neighbours: dict[Vertex, set[Vertex]] = {
            node: set() for node in walks.ancestry(self._starts | self._ends)
        }
        for node in self._neighbours:
            family = {node, *walks.parents[node]}
            for member in family:
                self._neighbours[member] |= family

    def _spread(self, seeds: Set[Vertex], walls: Set[str]) -> tuple[set[Vertex], frozenset[str]]:
        """All that the seeds reach without crossing a wall, and the walls that they touch."""
        inside, edge = set(seeds), set(seeds)
        touched: set[str] = set()
        while edge:
            edge = set().union(*(self._neighbours[node] for node in edge)) - inside
            touched.update(name for name in walls if name in edge)
            edge -= touched
            inside |= edge
        return inside, frozenset(touched)

    def around_ends(self) -> frozenset[str] | None:
        """Every candidate that borders the ends, or None if no set blocks the walks."""
        inside, border = self._spread(self._ends, self._candidates)
        return border if inside.isdisjoint(self._starts) else None

    def minimal(self) -> Iterator[frozenset[str]]:
        """Each minimal set once, from the ends towards the starts (Kloks and Kratsch 1998)."""
        border = self.around_ends()
        if border is None:
            return
        first = self._spread(self._starts, border)[1]
        seen, waiting = {first}, deque([first])
        yield first
        while waiting:
            current = waiting.popleft()
            for name in sorted(current):
                inside, beyond = self._spread({name}, self._candidates)
                if inside.isdisjoint(self._starts):
                    moved = self._spread(self._starts, (current | beyond) - {name})[1]
                    if moved not in seen:
                        seen.add(moved)
                        waiting.append(moved)
                        yield moved
