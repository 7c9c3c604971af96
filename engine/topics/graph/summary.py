"""The user's graph, and one of its edges, as answers."""

from collections.abc import Iterable, Sequence

import pandas as pd
import plotly.graph_objects as go

from ...discovery.search import EdgeEvidence
from ...graph.dag import Edge, Graph
from ...graph.diagram import Diagram
from ...graph.knowledge import Knowledge
from ...phrasing import counted, listing, p_value, percent
from ..common.answer import Answer
from ..common.charts import ACTUAL, OUTCOME, PALETTE, TREATMENT, band, chart, label, translucent
from ..common.graph_drawing import draw

#: A lead in log evidence that counts as clear.
CLEAR = 8.0


def arrow(edge: Edge) -> str:
    return f"{edge[0]} → {edge[1]}"


def arrows(edges: Iterable[Edge], most: int = 6) -> str:
    return listing(map(arrow, edges), most)


def lags_text(lags: Sequence[int], step: str) -> str:
    later = [str(lag) for lag in lags if lag]
    parts = [f"within the same {step}"] * (0 in lags)
    return " and ".join(parts + [f"{listing(later)} {step}{'s' * (later != ['1'])} later"] * bool(later))


def size_of(graph: Graph) -> str:
    return f"{counted(len(graph.arrows), 'edge')} among {counted(len(graph.nodes), 'variable')}"


def story(graph: Graph, step: str = "step") -> str | None:
    """What causes what, in words, if that is short enough for one sentence."""
    if graph.lagged:
        clauses = [f"{a} affects {b} {lags_text(graph.lags(a, b), step)}" for a, b in graph.arrows]
        return "; ".join(clauses) if len(clauses) <= 3 else None
    effects: dict[tuple[str, ...], list[str]] = {}
    for name in filter(graph.parents, graph.order):
        effects.setdefault(graph.parents(name), []).append(name)
    clauses = [
        f"{listing(causes)} {'affects' if len(causes) == 1 else 'affect'} {listing(own)}"
        for causes, own in effects.items()
    ]
    return "; ".join(clauses) if 0 < len(clauses) <= 3 and len(graph.edges) <= 6 else None


def set_by(knowledge: Knowledge, graph: Graph) -> list[Edge]:
    """The edges whose direction the user gave."""
    allowed = [edge for edge in graph.edges if knowledge.allows(*edge)]
    return [edge for edge in allowed if edge in knowledge.required or not knowledge.allows(*edge[::-1])]


def credit_sentences(knowledge: Knowledge, graph: Graph) -> list[str]:
    """Sentences on the edges and directions that did not come from the data."""
    required = [edge for edge in graph.edges if edge in knowledge.required]
    pointed = [edge for edge in set_by(knowledge, graph) if edge not in required]
    sentences = [f"You required {arrows(required, 4)}."] * bool(required)
    return sentences + [f"What you said sets the direction of {arrows(pointed, 4)}."] * bool(pointed)


def against_knowledge(conflicts: Sequence[str]) -> tuple[str, ...]:
    more = f" There are {len(conflicts) - 3:,} more such conflicts." * (len(conflicts) > 4)
    shown = " ".join(conflicts[:3] if more else conflicts)
    return (f"This goes against what you said. {shown}{more}",) * bool(conflicts)


def edges_text(graph: Graph) -> str:
    """All edges in one line, for a headline or a table."""
    return (
        ", ".join([*map(arrow, graph.edges), *(f"{a} → {b} (lag {lag})" for a, b, lag in graph.lagged)]) or "no edges"
    )


def graph_answer(diagram: Diagram, treatment: str | None, outcome: str | None) -> Answer:
    graph = diagram.graph
    sentence = f"The graph says that {told}." if (told := story(graph)) else f"The graph has {size_of(graph)}."
    if graph.confounded:
        sentence += f" It marks {counted(len(graph.confounded), 'hidden common cause')}."
    marks = {
        name: mark for name, mark in ((treatment, ("treatment", TREATMENT)), (outcome, ("outcome", OUTCOME))) if name
    }
    drawing = draw(
        graph,
        node_notes={name: note for name, (note, _) in marks.items()},
        node_colours={name: colour for name, (_, colour) in marks.items()},
        unsure=diagram.unsure,
        positions=diagram.positions,
    )
    return Answer("The graph", sentence, drawings=(drawing,))


def edge_answer(evidence: EdgeEvidence) -> Answer:
    cause, effect = evidence.cause, evidence.effect
    held = ", once its other causes are allowed for" if evidence.given else ""
    if evidence.p_value < 0.05:
        sentence = f"{cause} accounts for {percent(evidence.strength)} of the variation in {effect}{held}."
    else:
        sentence = f"The data show no clear link from {cause} to {effect}{held}."
    return Answer(
        f"The edge {arrow((cause, effect))}",
        sentence,
        charts=(_edge_chart(evidence),),
        uncertainty=f"Test of no link: {p_value(evidence.p_value)}. {_direction(evidence)}",
        rows_used=f"{counted(evidence.rows_used, 'row')}. The band is a 95% interval."
        + (" Other causes are held at their average." if evidence.given else ""),
        headline={"share explained": evidence.strength},
    )


def _direction(evidence: EdgeEvidence) -> str:
    if evidence.direction is None:
        return "Its reverse cannot be tried in this graph."
    if abs(evidence.direction) < CLEAR:
        return "This pair alone does not tell which way it points."
    return f"The data fit {'this direction' if evidence.direction > 0 else 'the reverse'} clearly better."


def _edge_chart(evidence: EdgeEvidence) -> go.Figure:
    def across(frame: pd.DataFrame) -> list[object]:
        return frame["x"].tolist() if numeric else [label(value) for value in frame["x"]]

    curve, points = evidence.curve, evidence.points
    numeric = pd.api.types.is_numeric_dtype(curve["x"]) and not pd.api.types.is_bool_dtype(curve["x"])
    dots = {"color": translucent(ACTUAL, 0.35), "size": 4}
    traces = [go.Scatter(x=across(points), y=points["y"], mode="markers", marker=dots, hoverinfo="skip")]
    for place, (series, own) in enumerate(curve.groupby("series", sort=False)):
        x, colour = across(own), PALETTE[place % len(PALETTE)]
        fitted = go.Scatter(x=x, y=own["fitted"], name=label(series), mode="lines", line={"color": colour})
        if numeric and len(own) > 2:
            traces.append(band(x, own["low"], own["high"].tolist(), colour))
        else:
            bars = {"array": own["high"] - own["fitted"], "arrayminus": own["fitted"] - own["low"], "color": colour}
            fitted.update(mode="markers", marker={"color": colour, "size": 9}, error_y=bars)
        traces.append(fitted)
    shares = points.empty
    figure = chart(*traces, x=evidence.cause, y=f"{evidence.effect} (share)" if shares else evidence.effect, height=270)
    figure.for_each_trace(lambda trace: trace.update(showlegend=shares and trace.name is not None))
    return figure if numeric else figure.update_xaxes(type="category", categoryarray=list(dict.fromkeys(across(curve))))
