"""Positions for a graph's nodes, in layers from causes to effects (Sugiyama, Tagawa and Toda 1981)."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import pairwise
from random import Random
from typing import NamedTuple

import numpy as np

from .dag import Graph
from .diagram import Point

#: The width and height of each node, in pixels.
Sizes = Mapping[str, Point]
#: A node, or the place where a long edge crosses a layer.
Slot = Hashable


class Viewport(NamedTuple):
    """The screen that a drawing is meant for. Each pair is for x and y, in pixels."""

    size: Point
    least_between_layers: Point


DESKTOP, PHONE = Viewport((900, 560), (70, 46)), Viewport((330, 730), (28, 46))
_GAP = 16
_EDGE_LANE = 12
_SWEEPS = 8
_EFFORT = 1_200


def layout(graph: Graph, sizes: Sizes, fixed: Mapping[str, Point], screen: Viewport = DESKTOP) -> dict[str, Point]:
    """The centre of each node. With none fixed, the graph runs rightward, or downward if that fits a screen better."""
    placed = {name: fixed[name] for name in graph.nodes if name in fixed}
    if not placed and graph.arrows:
        layers = _Layers(_without_loops(graph))
        both = (layers.positions(sizes, axis, screen) for axis in (0, 1))
        placed = min(both, key=lambda at: _shrinkage(at, sizes, screen))
    placed |= _in_rows_below(placed, [name for name in graph.nodes if name not in placed], sizes, screen)
    return {name: (round(x), round(y)) for name, (x, y) in placed.items()}


def _without_loops(graph: Graph) -> Graph:
    """With those lagged edges that can run forward too."""
    for cause, effect, _ in graph.lagged:
        if cause not in graph.descendants(effect):
            graph = Graph([*graph.edges, (cause, effect)], graph.confounded, graph.nodes)
    return graph


def _bounds(positions: Mapping[str, Point], sizes: Sizes) -> tuple[np.ndarray, np.ndarray]:
    centres, halves = np.array(list(positions.values())), np.array([sizes[name] for name in positions]) / 2
    return (centres - halves).min(axis=0), (centres + halves).max(axis=0)


def _shrinkage(positions: Mapping[str, Point], sizes: Sizes, screen: Viewport) -> float:
    low, high = _bounds(positions, sizes)
    return max(1.1, *((high - low) / screen.size))


def _in_rows_below(
    placed: Mapping[str, Point], loose: Sequence[str], sizes: Sizes, screen: Viewport
) -> dict[str, Point]:
    if not loose:
        return {}
    low, high = _bounds(placed, sizes) if placed else (np.zeros(2), np.zeros(2))
    cell = np.max([sizes[name] for name in loose], axis=0) + (
        screen.least_between_layers[0] if len(loose) <= 16 else _GAP
    )
    shape = screen.size[0] / screen.size[1]
    columns = max(int((high[0] - low[0]) / cell[0]), round(np.sqrt(shape * len(loose) * cell[1] / cell[0])), 2)
    return {
        name: (low[0] + cell[0] * (place % columns + 0.5), high[1] + cell[1] * (place // columns + 0.5) + _GAP / 2)
        for place, name in enumerate(loose)
    }


def _depths(graph: Graph) -> dict[str, int]:
    """Each linked node's layer: after its causes, then moved towards the side where it has more edges."""
    parents = {name: graph.parents(name) for name in graph.order}
    children = {name: graph.children(name) for name in graph.order}
    depths: dict[str, int] = {}
    for name in graph.order:
        if parents[name] or children[name]:
            depths[name] = 1 + max((depths[parent] for parent in parents[name]), default=-1)
    for name in reversed(depths):
        if len(children[name]) > len(parents[name]):
            depths[name] = min(depths[child] for child in children[name]) - 1
    return depths


class _Layers:
    """The slots of each layer, in an order with few crossings."""

    def __init__(self, graph: Graph) -> None:
        depths = _depths(graph)
        self.layers: list[list[Slot]] = [[] for _ in range(max(depths.values()) + 1)]
        self.before: dict[Slot, list[Slot]] = defaultdict(list)
        self.after: dict[Slot, list[Slot]] = defaultdict(list)
        for name, depth in depths.items():
            self.layers[depth].append(name)
        for cause, effect in graph.edges:
            crossed = [(cause, effect, depth) for depth in range(depths[cause] + 1, depths[effect])]
            for slot in crossed:
                self.layers[slot[2]].append(slot)
            for first, second in pairwise([cause, *crossed, effect]):
                self.after[first].append(second)
                self.before[second].append(first)
        self.layers = min(self._orderings(), key=self._crossings)

    def _orderings(self) -> Iterator[list[list[Slot]]]:
        """Sweeps back and forth, then again from shuffled starts, for as many as a quick layout allows."""
        random = Random(0)
        for _ in range(np.clip(_EFFORT // sum(map(len, self.layers)), 1, 10)):
            yield from (self._swept(forward=sweep % 2 == 0) for sweep in range(_SWEEPS))
            for layer in self.layers:
                random.shuffle(layer)

    def _swept(self, forward: bool) -> list[list[Slot]]:
        """Sorts each layer by the mean place of its neighbours in the layer just passed."""
        neighbours = self.before if forward else self.after
        places: dict[Slot, float] = {}
        for layer in self.layers[:: 1 if forward else -1]:
            wanted = {
                slot: sum(places[other] for other in neighbours[slot]) / len(neighbours[slot])
                if neighbours[slot]
                else (place + 0.5) / len(layer)
                for place, slot in enumerate(layer)
            }
            layer.sort(key=wanted.__getitem__)
            places |= {slot: (place + 0.5) / len(layer) for place, slot in enumerate(layer)}
        return [layer.copy() for layer in self.layers]

    def _crossings(self, layers: list[list[Slot]]) -> int:
        count = 0
        for first, second in pairwise(layers):
            places = {slot: place for place, slot in enumerate(second)}
            ends = np.array([end for slot in first for end in sorted(places[other] for other in self.after[slot])])
            count += int(np.triu(ends[:, None] > ends).sum())
        return count

    def positions(self, sizes: Sizes, axis: int, screen: Viewport) -> dict[str, Point]:
        """`axis` is the one along which the layers follow each other: 0 for x, 1 for y."""
        across = self._across({name: size[1 - axis] + _GAP for name, size in sizes.items()})
        breadth = np.ptp(list(across.values()))
        stretch = np.clip(screen.size[1 - axis] / 2 / max(breadth, 1), 1, 2)
        across = {slot: stretch * at for slot, at in across.items()}
        rows = [[slot for slot in layer if isinstance(slot, str)] for layer in self.layers]
        thicknesses = [max((sizes[name][axis] for name in names), default=0) for names in rows]
        # Layers move apart until the drawing has the screen's shape, since edges are easier to follow in the open.
        length = breadth * screen.size[axis] / screen.size[1 - axis]
        gap = np.clip((length - sum(thicknesses)) / (len(rows) - 1), screen.least_between_layers[axis], 170)
        positions: dict[str, Point] = {}
        start = 0.0
        for names, thickness in zip(rows, thicknesses, strict=True):
            along = start + thickness / 2
            positions |= {name: (along, across[name]) if axis == 0 else (across[name], along) for name in names}
            start += thickness + gap
        return positions

    def _across(self, room: Mapping[Slot, float]) -> dict[Slot, float]:
        """Pulls each slot towards its neighbours, as near as the order and the room that each takes allow."""
        from scipy.optimize import isotonic_regression

        packed = []
        for layer in self.layers:
            rooms = np.array([room.get(slot, _EDGE_LANE) for slot in layer])
            packed.append(np.cumsum(rooms) - rooms / 2 - rooms.sum() / 2)
        across = {
            slot: at
            for layer, ats in zip(self.layers, packed, strict=True)
            for slot, at in zip(layer, ats, strict=True)
        }
        widest = max(offsets[-1] for offsets in packed)
        for _ in range(_SWEEPS):
            for layer, offsets in zip(self.layers, packed, strict=True):
                neighbours = [self.before[slot] + self.after[slot] for slot in layer]
                wanted = np.array([sum(map(across.__getitem__, others)) / len(others) for others in neighbours])
                slack = max(widest, 120) - offsets[-1]
                shifts = isotonic_regression(wanted - offsets, weights=list(map(len, neighbours))).x
                across |= zip(layer, (offsets + shifts.clip(-slack, slack)).tolist(), strict=True)
        return across
