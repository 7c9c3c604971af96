"""A graph with its colours and notes. A page draws a small one from DOT; the editor and the report use SVG."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import graphviz

from ...graph.dag import Edge, Graph
from .charts import GREY

_FONT = {"fontname": "Helvetica", "fontsize": "11"}
#: From so many variables with the very same arrows, one box stands for them all.
_FEWEST_FOLDED = 21


def _literal(text: str) -> str:
    # Graphviz reads entities such as &lt; even in a quoted label.
    return graphviz.escape(text.replace("&", "&amp;"))


def _stroke(colour: str | None) -> dict[str, str]:
    return {"color": colour or GREY, "penwidth": "2.4" if colour else "1"}


@dataclass(frozen=True)
class Drawing:
    """Unsure edges are dashed; a hidden common cause is a dotted arc with two heads. Notes are plain text."""

    graph: Graph
    node_colours: Mapping[str, str]
    node_notes: Mapping[str, str]
    edge_colours: Mapping[Edge, str]
    edge_notes: Mapping[Edge, str]
    unsure: Collection[Edge]
    #: Where the user put nodes. Only the SVG follows it.
    positions: Mapping[str, tuple[float, float]]
    folds: bool = True
    #: Whether the SVG is laid out for a phone.
    narrow: bool = False
    #: The nodes that stand for several variables, with how many.
    boxes: Mapping[str, int] = field(default_factory=dict)

    @cached_property
    def folded(self) -> "Drawing":
        """As it is drawn: of many variables that have the same arrows and the same marks, the first stands for all."""
        if not self.folds or len(self.graph.nodes) < _FEWEST_FOLDED:
            return self
        links = defaultdict(set)
        for edge in self.graph.arrows:
            marks = self.edge_colours.get(edge), self.note_on(edge), edge in self.unsure
            links[edge[0]].add(("to", edge[1], marks))
            links[edge[1]].add(("from", edge[0], marks))
        alike = defaultdict(list)
        for name in sorted(set(links).difference(*self.graph.confounded)):
            alike[frozenset(links[name]), self.node_colours.get(name), self.node_notes.get(name)].append(name)
        groups = [names for names in alike.values() if len(names) >= _FEWEST_FOLDED]
        graph = self.graph.subgraph(set(self.graph.nodes).difference(*(names[1:] for names in groups)))
        return replace(self, graph=graph, folds=False, boxes={names[0]: len(names) for names in groups})

    def label(self, name: str) -> str:
        return f"{name} and {self.boxes[name] - 1:,} more" if name in self.boxes else name

    def hidden_cause_colour(self, pair: Edge) -> str | None:
        """A colour given for a pair that also has an edge belongs to the edge."""
        return None if pair in self.graph.arrows else self.edge_colours.get(pair) or self.edge_colours.get(pair[::-1])

    def note_on(self, edge: Edge) -> str:
        lags = self.graph.lags(*edge)
        timing = f"lag{'s' * (len(lags) > 1)} {', '.join(map(str, lags))}" * any(lags)
        return " ".join(filter(None, [timing, self.edge_notes.get(edge, "")]))

    @property
    def dot(self) -> str:
        return self.folded._dot()

    def _dot(self) -> str:
        dot = graphviz.Digraph(
            graph_attr={"rankdir": "LR", "bgcolor": "transparent", "nodesep": "0.2", "ranksep": "0.45"},
            node_attr={
                **_FONT,
                "shape": "box",
                "style": "rounded,filled",
                "fillcolor": "#F4F6F8",
                "fontcolor": "#1B1F24",
                "height": "0.35",
            },
            edge_attr={**_FONT, "fontcolor": GREY, "arrowsize": "0.7"},
        )
        ids = {name: f"n{position}" for position, name in enumerate(self.graph.order)}
        for name, node_id in ids.items():
            lines = [self.label(name), *([self.node_notes[name]] if name in self.node_notes else [])]
            dot.node(node_id, graphviz.nohtml("\\n".join(map(_literal, lines))), **_stroke(self.node_colours.get(name)))
        for edge in self.graph.arrows:
            style = "dashed" if edge in self.unsure else "solid"
            note = _literal(self.note_on(edge))
            dot.edge(ids[edge[0]], ids[edge[1]], note, style=style, **_stroke(self.edge_colours.get(edge)))
        for pair in self.graph.confounded:
            stroke = _stroke(self.hidden_cause_colour(pair))
            dot.edge(ids[pair[0]], ids[pair[1]], dir="both", style="dotted", constraint="false", **stroke)
        return dot.source


def draw(
    graph: Graph,
    *,
    node_colours: Mapping[str, str] | None = None,
    node_notes: Mapping[str, str] | None = None,
    edge_colours: Mapping[Edge, str] | None = None,
    edge_notes: Mapping[Edge, str] | None = None,
    unsure: Collection[Edge] = (),
    positions: Mapping[str, tuple[float, float]] | None = None,
) -> Drawing:
    marks = node_colours or {}, node_notes or {}, edge_colours or {}, edge_notes or {}
    return Drawing(graph, *marks, {*graph.unsure, *unsure}, positions or {})
