"""The parts of a change as a waterfall, and how the changed mechanisms look before and after."""

from collections.abc import Iterator
from itertools import accumulate

import plotly.graph_objects as go

from ...estimation.estimate import Estimate
from ...graph.dag import Graph
from ...phrasing import cell, listing
from ...queries.change.explanation import CHANCE, ExplainedChange, Share
from ...queries.change.switching import TwoCurves
from ...table.column import moments
from ...table.conditions import Condition
from ..common.answer import Answer
from ..common.bounded import drawable
from ..common.charts import ACTUAL, BLUE, ESTIMATED, GREY, ORANGE, PURPLE, chart, error_bars, label, translucent
from ..common.firmness import capitalised, open_question
from ..common.outcome_scale import OutcomeScale

TITLE = "Why did it change?"
_MOST_CURVES = _MOST_NAMED = 3
_FAINT = translucent(GREY, 0.35)


def change_answer(found: ExplainedChange, before: Condition, after: Condition, graph: Graph) -> Answer:
    """`graph` still holds the column that splits the rows."""
    scale, change, names = OutcomeScale(found.outcome), found.change, (_named(before), _named(after))
    columns = {"variable": "Variable", "diagnosis": "Finding", "value": "Part", "low": "95% low", "high": "95% high"}
    columns["p_value"] = "p-value"
    curves = [share.curves for share in found.shares.values() if share.curves][:_MOST_CURVES]
    parts = [share.part for share in found.shares.values()]
    return Answer(
        TITLE,
        f"{_difference(found, scale, names)} {_blame(found, scale)}",
        (_waterfall(found, scale), *(_curves_chart(one, names) for one in curves)),
        uncertainty=" ".join(_uncertainty(found, scale)),
        cautions=(*_cautions(found), *change.cautions),
        question=open_question(*(part for part in parts if part.is_disputed)),
        assumptions=(*change.assumptions, *_about_splitter(before.column, graph, found.outcome.name)),
        rows_used=" ".join(
            [f"Rows used: {found.rows[0]:,} where {names[0]}, and {found.rows[1]:,} where {names[1]}.", *found.notes]
        ),
        tables={"Every variable in figures": found.frame().reset_index()[list(columns)].rename(columns=columns)},
        method=(
            "A variable's mechanism is how it follows from its causes. Each is tested for a change in level, slope and "
            "spread, with Holm's correction. Those that show none are fitted on both samples as one, and get no part.",
            "The others are switched from the first sample's form to the second's, one at a time and in every order. A "
            "variable's part is the average step that its switch makes in the outcome: its Shapley value.",
        ),
        headline={"change": change.value, CHANCE: found.chance.value},
    )


def _named(part: Condition) -> str:
    return f"{part.column} is {cell(part.low)}" if part.low is not None and part.low == part.high else str(part)


def _difference(found: ExplainedChange, scale: OutcomeScale, names: tuple[str, str]) -> str:
    measure = found.outcome.text if found.outcome.is_chance else f"the average of {found.outcome.text}"
    first, second = map(scale.level, found.means)
    size = f"{scale.size(abs(found.change.value))} {'higher' if found.change.value > 0 else 'lower'}"
    return capitalised(f"{measure} is {size} where {names[1]} ({second}) than where {names[0]} ({first}).")


def _clear(found: ExplainedChange) -> list[tuple[str, Share]]:
    return [(name, one) for name, one in found.shares.items() if one.changed and one.part.excludes_zero]


def _blame(found: ExplainedChange, scale: OutcomeScale) -> str:
    shares, clear = found.shares.values(), _clear(found)
    if not found.change.excludes_zero and not clear:
        return "Chance alone could explain that."
    if not clear:
        why = "that depends on what the graph leaves open" * any(one.part.is_disputed for one in shares)
        return f"The data cannot tell which variable is behind it{': ' * bool(why)}{why}."

    def clause(name: str, share: Share) -> str:
        signed = f"{'+' * (share.part.value > 0)}{scale.size(share.part.value)}"
        signed = scale.span(share.part) if share.part.is_disputed else signed
        if share.stands_for:
            return f"{name} responds differently or follows {listing(share.stands_for)} ({signed})"
        return f"{name}{share.diagnosis.removeprefix('it')} ({signed})"

    clauses = [clause(*one) for one in clear]
    parts = listing(clauses[:_MOST_NAMED]) + f", among {len(clauses)} clear parts" * (len(clauses) > _MOST_NAMED)
    return f"Behind that, {parts}." if found.change.excludes_zero else f"Chance alone could explain that, yet {parts}."


def _uncertainty(found: ExplainedChange, scale: OutcomeScale) -> Iterator[str]:
    yield f"95% interval of the whole difference: {scale.span(found.change)}."
    for name, share in _clear(found)[:1]:
        yield f"That of the part of {name}: {scale.span(share.part)}."
    if any(share.diagnosis == "it responds differently" for _, share in _clear(found)):
        yield "“Responds differently” means that rows with the same causes differ between the two."
    own = found.shares[found.outcome.name]
    if own.diagnosis == "its inputs moved":
        yield f"The inputs of {found.outcome.name} moved, and there is no clear sign that it responds differently."


def _cautions(found: ExplainedChange) -> Iterator[str]:
    if disputed := [name for name, share in found.shares.items() if share.part.is_disputed]:
        yield f"The parts of {listing(disputed, 5)} depend on what the graph leaves open; their intervals span that."


def _about_splitter(name: str, graph: Graph, outcome: str) -> Iterator[str]:
    if name in graph.ancestors(outcome):
        yield f"“{name}” tells the samples apart, so what it does is counted under the variables that it affects."
    if name in graph.nodes and (causes := graph.parents(name)):
        yield f"The parts say how the groups differ, and not what “{name}” does: it depends on {listing(causes, 4)}."


def _waterfall(found: ExplainedChange, scale: OutcomeScale) -> go.Figure:
    rows: list[tuple[str, Estimate, str]] = [
        (name, one.part, BLUE if one.diagnosis == "it moved by itself" else PURPLE if one.changed else _FAINT)
        for name, one in found.shares.items()
        if one.changed or one.part.is_disputed
    ]
    rows.append(("Not explained" if found.chance.excludes_zero else CHANCE, found.chance, _FAINT))
    starts = [*accumulate((part.value for _, part, _ in rows[:-1]), initial=0.0), 0.0]
    rows.append(("Whole difference", found.change, ORANGE))
    parts, legend = (
        drawable([part for _, part, _ in rows]),
        {BLUE: "It moved by itself", PURPLE: "It responds differently"},
    )
    traces = []
    for colour in dict.fromkeys(colour for _, _, colour in rows):
        places = [place for place, row in enumerate(rows) if row[2] == colour]
        hovers = (f"{scale.size(rows[place][1].value)} ({scale.span(rows[place][1])})" for place in places)
        bars = {"x": [parts[place].value for place in places], "base": [starts[place] for place in places], "y": places}
        shown = {"name": legend.get(colour), "showlegend": colour in legend, "marker_color": colour, "width": 0.6}
        traces.append(go.Bar(**bars, **shown, orientation="h", hovertext=list(map(label, hovers)), hoverinfo="text"))
    ends = [start + part.value for start, part in zip(starts, parts, strict=True)]
    whiskers = {"error_x": error_bars(parts) | {"color": ACTUAL}, "marker": {"size": 1, "color": ACTUAL}}
    places = list(range(len(rows)))
    traces.append(go.Scatter(x=ends, y=places, **whiskers, mode="markers", hoverinfo="skip", showlegend=False))
    title, height = "The parts, with 95% intervals", max(320, 140 + 32 * len(rows))
    return chart(*traces, title=title, x=f"Difference in {found.outcome.text}", height=height).update_layout(
        barmode="overlay",
        xaxis={"tickformat": scale.ticks, "zeroline": True, "zerolinecolor": GREY},
        yaxis={"tickvals": places, "ticktext": [label(row[0]) for row in rows], "autorange": "reversed"}
        | {"zeroline": False},
    )


def _curves_chart(curves: TwoCurves, names: tuple[str, str]) -> go.Figure:
    cause, measure = curves.cause, curves.measure
    at = [label(cell(level)) for level in cause.decode(cause.values)] if cause.levels else cause.values
    at = at if cause.origin is None else moments(cause.origin, cause.values)
    mode = "markers" if cause.kind == "nominal" else "lines+markers" if cause.levels else "lines"
    lines = [
        go.Scatter(x=at, y=means, name=label(name), mode=mode, line={"color": colour}, marker={"size": 9})
        for name, means, colour in zip(names, (curves.before, curves.after), (ACTUAL, ESTIMATED), strict=True)
    ]
    figure = chart(*lines, title=f"How {measure.name} responds to {cause.name}", x=cause.name, y=measure.text)
    figure.layout.xaxis.type = "category" if cause.levels else "linear" if cause.origin is None else "date"
    return figure.update_layout(yaxis_tickformat=OutcomeScale(measure).ticks)
