"""The probabilities of necessity, of sufficiency and of both, in the data's own words."""

import pandas as pd
import plotly.graph_objects as go

from ...phrasing import percent, quoted
from ...queries.causation.bounds import Bounds
from ...queries.causation.probabilities import Causation
from ..common.answer import Answer
from ..common.charts import BLUE, ORANGE, chart, translucent
from ..common.firmness import depending, headline, open_question, without_limit

_NAMES = "Necessary (PN)", "Sufficient (PS)", "Both (PNS)"
#: Sampling error that moves a bound by more than this is worth a caution.
_SHAKY = 0.25


def _range(lower: float, upper: float) -> str:
    return percent(lower) if percent(lower) == percent(upper) else f"{percent(lower)} to {percent(upper)}"


def _share(bounds: Bounds) -> str:
    monotone = f" ({percent(bounds.point.value)} under monotonicity)" if bounds.point else ""
    return _range(bounds.lower, bounds.upper) + monotone


def causation_answer(found: Causation) -> Answer:
    claim, (no_cause, no_effect) = found.claim, found.opposites
    cause, effect = claim.cause.text, claim.effect.text
    parts = dict(zip(_NAMES, (found.necessity, found.sufficiency, found.both), strict=True))
    necessity, treatment = found.necessity, quoted([claim.cause.column])
    where = f"among those for whom {claim.subgroup.text}: where" if claim.subgroup else "where"
    if (necessity.lower, necessity.upper, necessity.point) == (0, 1, None):
        verdict = f"the data cannot tell whether {treatment} was necessary for that outcome"
    else:
        verdict = f"{treatment} was necessary for that outcome in {_share(necessity)} of cases"
    doubt = found.effect.doubt if found.effect and found.effect.is_disputed else None
    if doubt and (reason := without_limit(doubt)):
        verdict = f"the data cannot tell whether {treatment} was necessary for that outcome: {reason}"
    elif doubt:
        share = _range(necessity.low, necessity.high)
        verdict = f"{treatment} was necessary for that outcome in {share} of cases, {depending(doubt)}"
    sentence = headline(f"{where} {cause} and {effect}, {verdict}.", found.unsupported)
    if found.effect and found.effect.contradiction:
        sentence = (
            f"The data contradict your graph. It has no chain of arrows from {treatment} to "
            f"“{claim.effect.column}”, yet the two are clearly related. An edge or a hidden common cause is missing."
        )
    uncertainty = (
        f"Necessary means that it would not have happened otherwise. Where {no_cause} and {no_effect}, changing "
        f"{treatment} would be sufficient to bring it about in {_share(found.sufficiency)} of cases. For "
        f"{_share(found.both)} of {'this subgroup' if claim.subgroup else 'everyone'} it is both: {effect} if and only "
        f"if {cause}." + " These two figures are for the graph as drawn." * bool(doubt)
    )
    cautions = [*found.contradictions, *found.cautions]
    if found.source == "no path":
        cautions.append(
            f"The graph has no path from “{claim.cause.column}” to “{claim.effect.column}”, so these zeros come "
            "from the graph and not from the data."
        )
    if found.source == "observation":
        cautions.append("The counts of an experiment would narrow these ranges.")
    if not doubt and max(necessity.lower - necessity.low, necessity.high - necessity.upper) > _SHAKY:
        cautions.append(
            "These figures take the counts at face value. Allowing for sampling error, necessity could be anywhere "
            f"from {_range(necessity.low, necessity.high)}."
        )
    return Answer(
        "Was it the cause?",
        sentence,
        (_ranges_chart(parts, bool(doubt)),),
        uncertainty=uncertainty,
        cautions=tuple(cautions),
        question=open_question(found.effect),
        assumptions=necessity.point.assumptions if necessity.point else found.assumptions,
        rows_used=_evidence(found),
        tables={"Probabilities of causation": pd.DataFrame([_row(name, bounds) for name, bounds in parts.items()])},
        method=_method(found),
        headline={
            f"{name}, {end}": getattr(bounds, end) for name, bounds in parts.items() for end in ("lower", "upper")
        },
    )


def _row(name: str, bounds: Bounds) -> dict[str, str | float]:
    row = {"At least": bounds.lower, "At most": bounds.upper, "95% low": bounds.low, "95% high": bounds.high}
    if point := bounds.point:
        row |= {"If monotonic": point.value, "Its 95% low": point.low, "Its 95% high": point.high}
    return {"Probability": name, **{column: round(value, 4) for column, value in row.items()}}


def _evidence(found: Causation) -> str:
    sentences = [f"Rows used: {found.rows_used:,}."] if found.rows_used else []
    if trial := found.trial:
        sentences.append(
            f"In the experiment, {trial.treated_cases:,} of {trial.treated:,} treated and {trial.control_cases:,} of "
            f"{trial.control:,} controls had the outcome."
        )
    return " ".join([*sentences, *found.notes])


def _method(found: Causation) -> tuple[str, ...]:
    paragraphs = [
        "Nobody is seen both with and without the cause, so even unlimited data give only a range: the bounds of Tian "
        "and Pearl. They combine how often each pair of values is observed with the chance of the outcome under "
        "intervention."
    ]
    if found.risks:
        origin = "adjustment by the graph" if found.source in ("graph", "no path") else "the experiment"
        paragraphs.append(
            f"By {origin}, that chance is {percent(found.risks[0])} with the cause and {percent(found.risks[1])} "
            "without it."
        )
    if found.claim.covariates:
        paragraphs.append(
            f"The bounds were found within groups of {quoted(found.claim.covariates)}, and then averaged."
        )
    paragraphs.append(
        "The 95% interval widens each bound by its sampling error, from 2,000 replicates, so that it holds the "
        "whole range."
    )
    return tuple(paragraphs)


def _ranges_chart(parts: dict[str, Bounds], disputed: bool) -> go.Figure:
    def band(name: str, ends: list[tuple[float, float]], colour: str, outline: int) -> go.Bar:
        return go.Bar(
            y=list(parts),
            base=[low for low, _ in ends],
            x=[high - low for low, high in ends],
            name=name,
            orientation="h",
            width=0.5,
            marker={"color": colour, "line": {"color": colour, "width": outline}},
            hovertext=[_range(*pair) for pair in ends],
            hoverinfo="text",
        )

    wide = f"With sampling error{' and rival graphs' * disputed} (95%)"
    traces = [
        band(wide, [(one.low, one.high) for one in parts.values()], translucent(BLUE, 0.25), 0),
        # The outline keeps a range of no width in view.
        band("Bounds", [(one.lower, one.upper) for one in parts.values()], BLUE, 4),
    ]
    if points := {name: bounds.point.value for name, bounds in parts.items() if bounds.point}:
        marker = {"color": ORANGE, "size": 13, "symbol": "diamond"}
        traces.append(
            go.Scatter(
                x=list(points.values()),
                y=list(points),
                name="If monotonic",
                mode="markers",
                marker=marker,
                hoverinfo="x",
            )
        )
    figure = chart(*traces, x="Probability", height=240)
    figure.layout.update(barmode="overlay")
    figure.layout.xaxis.update(range=[-0.01, 1.01], tickformat=".0%")
    figure.layout.yaxis.update(autorange="reversed")
    return figure
