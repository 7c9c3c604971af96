"""A duration's columns as one node."""

from collections.abc import Collection
from dataclasses import replace

from ...estimation.duration import Duration
from ...graph.dag import Graph


def with_one_node(graph: Graph, outcome: str, duration: Duration, dropped: Collection[str] = ()) -> Graph:
    """The outcome's node takes the time's name and the causes of the other column, which goes, as does any start.

    Edges that pointed from that other column are dropped, since a part of the outcome confounds nothing.
    """
    time, parts = duration.column, {duration.column, duration.event}
    gone = {*dropped, duration.start, *parts} - {outcome}
    later = graph.descendants(outcome) - parts

    def renamed(pairs: Collection[tuple[str, str]]) -> list[tuple[str, str]]:
        named = [(time if first in parts else first, time if second in parts else second) for first, second in pairs]
        return [(a, b) for a, b in named if a != b and gone.isdisjoint({a, b} - {time})]

    edges = [(a, b) for a, b in graph.edges if a not in gone and not (b in parts and a in later)]
    own = {edge for edge in graph.edges if gone.isdisjoint(edge)}
    kept = [time if name == outcome else name for name in graph.nodes if name not in gone]
    knowledge = graph.knowledge.about(set(graph.nodes) - gone)
    tiers = [[time if name == outcome else name for name in tier] for tier in knowledge.tiers]
    return Graph(
        renamed(edges),
        renamed(graph.confounded),
        kept,
        unsure=tuple(renamed([edge for edge in graph.unsure if edge in own])),
        found=renamed([edge for edge in graph.found if edge in own]),
        searched=[time if name == outcome else name for name in graph.searched if name not in gone],
        possibly_confounded=renamed(graph.possibly_confounded),
        knowledge=replace(knowledge.about(set(kept)), tiers=tiers),
        skipped=renamed(graph.skipped),
    )
