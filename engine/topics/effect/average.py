"""The average effect, and the outcome's distribution in both worlds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd
import plotly.graph_objects as go

from ...estimation.contrast import Manipulation, Shifting
from ...estimation.cutoff_rule import Rule
from ...estimation.effect import Effect
from ...estimation.estimate import Estimate
from ...estimation.response import Response
from ...phrasing import interval, listing, number, percent
from ...queries.effects.curves import Distributions
from ..common.answer import Answer
from ..common.charts import ACTUAL, SUPPOSED, chart, label, share_chart
from ..common.firmness import capitalised, headline, open_question
from .wording import action, assignment, graph_wording, rows_used, scale_of, within_step, world_names


@dataclass(frozen=True)
class EffectContext:
    """What is shown beside an effect."""

    others: Mapping[str, Estimate] = field(default_factory=dict)
    spread: Distributions | None = None
    #: How the rows that remain after trimming differ: covariate, their mean, the mean of all rows.
    set_apart: Sequence[tuple[str, float, float]] = ()
    #: The cutoff that explains why overlap fails.
    rule: Rule | None = None


def effect_answer(response: Response, change: Manipulation, effect: Effect, context: EffectContext) -> Answer:
    estimates = {response.label: effect, **context.others}
    title = "The effect and simpler estimates (95% intervals)" if context.others else "The effect, with 95% interval"
    charts = [scale_of(response).forest(estimates, title)]
    # The two worlds are the best graph's alone.
    spread = None if effect.is_disputed or effect.contradiction else context.spread
    if spread and not response.sample.is_chance:
        charts.append(_worlds_chart(response, change, spread))
    elif spread:
        charts.append(_chance_chart(response, change, effect))
    cautions = list(effect.cautions)
    if context.rule:
        cautions.append(f"{context.rule.text} Rows near that cutoff can still be compared.")
    elif effect.poor_overlap and not isinstance(change, Shifting):
        cautions.append("Try the effect among the treated, or among the rows where both values occur.")
    if context.set_apart:
        means = listing(f"{name} {number(own)} against {number(everyone)}" for name, own, everyone in context.set_apart)
        cautions.append(f"The rows that remain differ from the whole table. On average: {means}.")
    return Answer(
        "Effect",
        within_step(response, _sentence(response, change, effect)),
        tuple(charts),
        uncertainty=_uncertainty(response, change, effect, context.others),
        question=open_question(effect),
        cautions=tuple(cautions),
        assumptions=tuple(sentence for sentence in effect.assumptions if sentence not in effect.cautions),
        rows_used=rows_used(response),
        tables={"The estimates in figures": _table(response, change, effect, estimates)},
        method=response.description,
        headline={"effect": effect.value},
    )


def _population(response: Response, change: Manipulation, effect: Effect) -> str:
    if isinstance(change, Shifting) or change.among == "all":
        return ""
    rows = "units" if response.is_simulated else f"{effect.group_rows:,} rows"
    if change.among == "overlap":
        share = percent(effect.group_rows / response.sample.rows)
        return f"among the {rows} ({share}) that could well have had either value, "
    near = "with" if response.sample.has_arms else "at or nearest to"
    had = change.treated if change.among == "treated" else change.control
    return f"among the {rows} {near} {assignment(response, had)}, "


def _sentence(response: Response, change: Manipulation, effect: Effect) -> str:
    doing, measure = action(response, change), response.sample.measure.text
    population = _population(response, change, effect)
    if claim := graph_wording(response, change).claim(effect):
        return headline(claim, effect.unsupported * effect.is_bounded, population)
    if effect.low == effect.high == 0:
        if effect.doubt and not response.has_estimate:
            first = f"{response.route.outcome} comes before {response.treatment_names}"
            return f"The search found that {first}. If so, {doing} does not change {measure}."
        reason = ": in this graph, no chain of arrows leads from one to the other" * (not response.has_estimate)
        return capitalised(f"{doing} does not change {measure}{reason}.")
    if not effect.is_bounded:
        return f"The data cannot tell how {doing} changes {measure}: the instrument is too weak."
    verb, amount = "raises" if effect.value > 0 else "lowers", scale_of(response).size(abs(effect.value))
    if effect.poor_overlap:
        return headline(f"{doing} {verb} {measure} by {amount}.", effect.unsupported, population)
    if not effect.excludes_zero:
        return capitalised(
            f"{population}the data cannot tell whether {doing} raises or lowers {measure}. "
            + (
                f"The best estimate is that it {verb} it by {amount}."
                if effect.value
                else "Your graph has no such effect."
            )
        )
    after, before = (scale_of(response).level(mean.value) for mean in effect.means)
    return capitalised(f"{population}{doing} {verb} {measure} by {amount} on average: {after} instead of {before}.")


def _uncertainty(response: Response, change: Manipulation, effect: Effect, others: Mapping[str, Estimate]) -> str:
    has_interval = effect.is_bounded and (response.has_estimate or effect.low < effect.high)
    sentences = [f"95% interval: {scale_of(response).span(effect)}."] * has_interval
    sentences += filter(None, [graph_wording(response, change).best_alone(effect)])
    for name, ratio in (("Risk ratio", effect.risk_ratio), ("Odds ratio", effect.odds_ratio)):
        if ratio and response.has_estimate:
            sentences.append(f"{name} {number(ratio.value)} ({interval(ratio.low, ratio.high)}).")
    if others:
        crude = next(iter(others.values()))
        sentences.append(f"The crude difference, with no adjustment, is {scale_of(response).size(crude.value)}.")
    return " ".join(sentences)


def _table(response: Response, change: Manipulation, effect: Effect, estimates: Mapping[str, Estimate]) -> pd.DataFrame:
    means = {f"{name} (mean)": mean for name, mean in zip(world_names(response, change), effect.means, strict=True)}
    rows = {**estimates, **means, "Risk ratio": effect.risk_ratio, "Odds ratio": effect.odds_ratio}
    figures = [(name, item.value, item.low, item.high) for name, item in rows.items() if item]
    return pd.DataFrame(figures, columns=["What", "Estimate", "95% low", "95% high"])


def _colours(change: Manipulation) -> tuple[str, str]:
    return (ACTUAL, SUPPOSED) if not isinstance(change, Shifting) and change.among == "treated" else (SUPPOSED, ACTUAL)


def _worlds_chart(response: Response, change: Manipulation, spread: Distributions) -> go.Figure:
    (first, second), (first_colour, second_colour) = world_names(response, change), _colours(change)
    series = {second: (spread.second, second_colour), first: (spread.first, first_colour)}
    figure = share_chart(spread.centres, series, response.sample.measure.text, "The whole distribution")
    if spread.binned:
        figure.update_traces(opacity=0.6).update_layout(barmode="overlay", bargap=0.05)
    return figure


def _chance_chart(response: Response, change: Manipulation, effect: Effect) -> go.Figure:
    bars = go.Bar(
        x=[label(name) for name in world_names(response, change)][::-1],
        y=[min(max(mean.value, 0), 1) for mean in effect.means][::-1],
        text=[scale_of(response).level(mean.value) for mean in effect.means][::-1],
        marker_color=_colours(change)[::-1],
        hoverinfo="skip",
        width=0.5,
    )
    figure = chart(bars, title=capitalised(response.sample.measure.text))
    figure.layout.yaxis.tickformat = ".3~%"
    return figure
