"""The search's graph, and the stability of its edges, as answers."""

from dataclasses import replace

import pandas as pd
import plotly.graph_objects as go

from ...discovery.search import Discovery, Stability
from ...graph.dag import Graph
from ...phrasing import counted, listing
from ...table.timeline import Timeline
from ..common.answer import Answer
from ..common.charts import BLUE, ORANGE, label, pair_map, translucent
from ..common.graph_drawing import draw
from .summary import arrow, arrows, credit_sentences, edges_text, set_by, size_of, story

#: An edge that comes back in fewer resamples than this is fragile.
_STABLE = 0.7
_MOST_CAUTIONS = 6
_TOGETHER = "The data and what you said together suggest that"


def _at_most(sentences: list[str], noun: str) -> list[str]:
    rest = len(sentences) - _MOST_CAUTIONS
    return sentences if rest <= 1 else [*sentences[:_MOST_CAUTIONS], f"There are {rest} more {noun}."]


def _credited(graph: Graph, told: str) -> str:
    """One direction that is known can settle others, so any knowledge shares the credit."""
    knowledge = graph.knowledge
    if set(graph.arrows) <= set(knowledge.required):
        return f"You said that {told}. The search added no edge."
    if not knowledge.required and len(set_by(knowledge, graph)) == len(graph.arrows):
        links, directions = ("links", "their directions") if graph.edges[1:] else ("a link", "its direction")
        return f"The data show {links}, and what you said gives {directions}: {told}."
    return f"{_TOGETHER if knowledge.names else 'The data suggest that'} {told}."


def search_answer(found: Discovery, stable: Stability | None = None, series: Timeline | None = None) -> Answer:
    graph = found.graph
    outcomes = graph.knowledge.no_effect
    if not graph.arrows and found.conflicts:
        sentence = "What you said rules out every link that the data show."
    elif not graph.arrows:
        sentence = f"The data show no link among these {counted(len(graph.nodes), 'variable')}."
    elif not found.unsure and (told := story(graph, series.step_name if series else "step")):
        sentence = _credited(graph, told)
    else:
        which = "any" if len(found.unsure) == len(graph.arrows) > 1 else f"{len(found.unsure):,}"
        unsure = f", and cannot tell which way {which} of the edges point" * bool(found.unsure)
        sentence = f"The search found {size_of(graph)}{unsure}."
        if len(outcomes) == 1 and outcomes[0] in graph.nodes and (causes := graph.parents(outcomes[0])):
            sentence = f"{_TOGETHER} {outcomes[0]} depends directly on {listing(causes, 10)}. {sentence}"
    cautions = _at_most([conflict.text for conflict in found.conflicts], "conflicts with what you know")
    if found.possibly_confounded:
        pairs = listing((f"{first} ↔ {second}" for first, second in found.possibly_confounded), 6)
        cautions.append(
            f"Some variables stay related once their causes are allowed for, and may share a hidden cause: {pairs}. "
            "Answers from this graph allow for that."
        )
    if found.unsure:
        cautions.append(
            f"To settle directions, {'' if outcomes else 'name your outcome, and '}say which columns came first under "
            "“What you already know”."
        )
    set_aside = _at_most([aside.reason for aside in found.set_aside], "columns set aside")
    shares = {edge: stable.share(*edge) for edge in graph.edges} if stable else {}
    drawing = draw(
        replace(graph, confounded=found.possibly_confounded),
        unsure=found.unsure,
        edge_notes={edge: f"{share:.0%}" for edge, share in shares.items()},
        edge_colours={edge: ORANGE for edge, share in shares.items() if share < _STABLE},
    )
    answer = Answer(
        "The search",
        sentence,
        drawings=(drawing,),
        uncertainty=_doubt(found),
        cautions=tuple(cautions),
        assumptions=(
            "Every common cause of two of these columns is itself among them"
            f"{', apart from the hidden causes drawn' if found.possibly_confounded else ''}.",
            "Nothing causes itself, even through others, and the rows, or their units, are independent cases.",
        ),
        rows_used=" ".join([f"{counted(found.rows_used, 'row')}.", *set_aside, *found.notes]),
        method=(
            "The search tries orders of the variables from causes to effects, and gives each variable the earlier "
            "ones that are worth their cost in predicting it. Curves, unequal spread, skewed noise and causes that "
            "interact all count as evidence of direction.",
            "An edge is unsure when a graph that fits about as well has it the other way.",
            "In a close call, the column with the greater variety of values is taken for the effect. Where two columns "
            "share noise that no edge explains, a hidden cause joins them, instead of an edge or as well as one.",
        ),
        headline={"edges": edges_text(graph)},
    )
    if series is None:
        return answer
    assumption = "Feedback takes at least one step, and the links stay the same throughout."
    method = (
        "Each series is given the earlier values, in linear or spline terms, that are worth their cost in predicting "
        "it once trend and season are allowed for. Those of the same step are tried in every order that could matter."
    )
    links = pd.DataFrame(found.links, columns=["Cause", "Effect", "Lag"])
    return replace(
        answer,
        assumptions=(answer.assumptions[0], assumption),
        method=(method, answer.method[1]),
        tables={"Every link, with each series' own past": links},
    )


def _doubt(found: Discovery) -> str:
    if not found.graph.arrows:
        return "Weak links may be missed. Ask for more edges, or draw the graph from what you know."
    graph, knowledge = found.graph, found.graph.knowledge
    sentences = credit_sentences(knowledge, graph)
    if found.unsure:
        sentences.append(f"The search cannot tell the direction of the dashed edges: {arrows(found.unsure, 4)}.")
    elif len(set_by(knowledge, graph)) < len(graph.edges):
        start = "Given what you said, the" if knowledge.names else "The"
        which = "every other edge" if sentences else "every edge"
        sentences.append(f"{start} data favour the direction of {which}, if the assumptions below hold.")
    return " ".join(sentences)


def stability_answer(found: Discovery, stable: Stability) -> Answer:
    edges = found.graph.edges
    fragile = [edge for edge in edges if stable.share(*edge) < _STABLE]
    linked = sum(stable.linked(*edge) >= _STABLE for edge in edges)
    missed = [
        (cause, effect)
        for cause in stable.names
        for effect in stable.names
        if stable.share(cause, effect) >= 0.5 and not {(cause, effect), (effect, cause)} & set(edges)
    ]
    remarks = [f"Fragile (orange): {arrows(fragile)}."] if fragile else []
    remarks += [f"Not in the graph, yet in at least half of the resamples: {arrows(missed)}."] if missed else []
    rows = [
        (*edge, edge in edges, round(stable.share(*edge), 3), round(stable.linked(*edge), 3))
        for edge in sorted([*edges, *missed], key=lambda edge: -stable.share(*edge))
    ]
    headings = ["Cause", "Effect", "In the graph", "Share this way", "Share either way"]
    return Answer(
        "Stability",
        f"{linked} of {counted(len(edges), 'link')} came back in at least {_STABLE:.0%} of "
        f"{counted(stable.resamples, 'resample')}, and {len(edges) - len(fragile)} did so pointing the same way.",
        charts=(_stability_map(stable, [name for name in found.graph.order if name in stable.names]),),
        uncertainty=" ".join(remarks),
        tables={"How often each edge came back": pd.DataFrame(rows, columns=headings)},
        rows_used=f"Each resample is a random half of {counted(stable.rows_used, 'row')}, counted twice. Models are "
        "fitted once, and judged again on each half. A stable edge can still be wrong.",
        headline={"fragile edges": len(fragile)},
    )


def _stability_map(stable: Stability, order: list[str]) -> go.Figure:
    return pair_map(
        order,
        "How often the row came back as a cause of the column",
        z=[[None if cause == effect else stable.share(cause, effect) for effect in order] for cause in order],
        colorscale=[translucent(BLUE, 0.05), translucent(BLUE, 1)],
        colorbar_tickformat=".0%",
        hovertext=[[label(arrow((cause, effect))) for effect in order] for cause in order],
        hovertemplate="%{hovertext}: %{z:.0%}<extra></extra>",
    )
