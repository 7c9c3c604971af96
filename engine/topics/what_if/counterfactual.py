"""One unit's counterfactual, and pinned scenarios, as answers."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ...basics import Value
from ...phrasing import counted, listing, settings
from ...queries.counterfactual import is_certain
from ...queries.goal_chance import OTHER_MODELS
from ...queries.unit_doubt import BEST_GRAPH_ALONE
from ...queries.unit_response import ResponseCurve, Unit, UnitResponse
from ...table.column import date_text, moments
from ..common.answer import Answer
from ..common.charts import ACTUAL, ESTIMATED, SUPPOSED, chart, label
from ..common.firmness import GraphWording, capitalised, open_question
from ..common.graph_drawing import Drawing, draw
from ..common.outcome_scale import OutcomeScale
from .live_charts import curve_chart, date_ticks, distribution_chart
from .wording import amount, as_set, axis_title, chance, measure, over_graphs, signed, spelled, summary

_MOST_NODES = 15


def what_if_answer(
    unit: Unit,
    do: Mapping[str, Value],
    response: UnitResponse,
    curve: ResponseCurve | None,
    threshold: float | None,
    who: str,
) -> Answer:
    model = unit.model
    headline = {"counterfactual": float(response.after.mean()), "change": response.change}
    if threshold is not None:
        headline["chance above the threshold"] = response.chance_above(threshold).value
    fitted = [f"Fitted on {counted(model.rows_used, 'row')}.", *model.notes] if model.rows else []
    return Answer(
        "What if",
        sentence(unit, do, response),
        charts=(distribution_chart(unit, response, curve), *([curve_chart(unit, response, curve)] if curve else [])),
        drawings=(_drawing(unit, do, response),),
        uncertainty=uncertainty(unit, response, threshold),
        cautions=response.cautions,
        question=open_question(response.effect),
        assumptions=response.assumptions,
        rows_used=" ".join([f"{who}."] * bool(who) + fitted),
        method=_method(unit, response),
        headline=headline,
    )


def _method(unit: Unit, response: UnitResponse) -> tuple[str, ...]:
    paragraphs = [
        "Pearl's three steps. First, work out each variable's noise (all that its causes in the graph do not explain) "
        "from what is known about the unit. Second, set the changed variables. Third, recompute what lies downstream "
        "with the same noise. "
        + (
            "Every way in which the noise can fall is counted, with its probability."
            if unit.enumeration
            else f"Noise that is left open is drawn {len(unit.noise):,} times, and digits that would change with other "
            "draws are left off."
        )
    ]
    if unit.model.rows:
        paragraphs.append(
            f"The model's uncertainty comes from repeating this under {OTHER_MODELS} other models of the same form, "
            "drawn from the fit's sampling distribution. It does not cover a wrong graph or a wrong form."
        )
    if response.effect.doubt:
        paragraphs.append(
            "The interval is then widened to the graphs that the data leave open, by the average effect that each of "
            "them gives the same change."
        )
    if len(unit.model.order) > _MOST_NODES:
        paragraphs.append("The drawing shows only the variables on the way from the change to the outcome.")
    return tuple(paragraphs)


def sentence(unit: Unit, do: Mapping[str, Value], response: UnitResponse) -> str:
    outcome, columns, actual = response.outcome, unit.model.columns, unit.noise.actual
    # In one order, whichever slider was moved last.
    known, do = is_certain(actual[outcome.name]), {name: do[name] for name in sorted(do, key=unit.model.order.index)}

    def value(scores: np.ndarray) -> str:
        hedge = "" if outcome.is_chance or is_certain(scores) else "about "
        return hedge + amount(outcome, float(scores.mean()), response.change, response.simulation_error(scores))

    fact = summary(columns[outcome.name], actual[outcome.name], unit.draws_worth)
    if not do:
        now = f"{outcome.name} is {fact}" if known else f"{measure(outcome)} is {value(response.before)}"
        return f"With nothing changed, {now}."
    supposed = listing(
        f"{name} been {as_set(new)}"
        + (f" instead of {spelled(columns[name], actual[name][0])}" if _was_otherwise(unit, response, name) else "")
        for name, new in do.items()
    )
    wording, effect = _graph_wording(do, response), response.effect
    if claim := wording.claim(effect):
        return capitalised(claim)
    if effect.doubt and effect.value == 0 and effect.low < effect.high:
        return (
            f"Had {supposed}, the data show no clear change in {measure(outcome)}: anything from "
            f"{wording.span(effect.low, effect.high)} is possible."
        )
    if np.array_equal(response.world[outcome.name], actual[outcome.name]):
        stayed = f"{outcome.name} would still have been {fact}" if known else f"{outcome.name} would have been the same"
        return f"Had {supposed}, {stayed}."
    ending = f"; in fact it was {fact}" if outcome.is_chance and known else f" instead of {value(response.before)}"
    change = signed(outcome, response.change, response.simulation_error(response.after - response.before))
    difference = "" if outcome.is_chance and known else f" ({change})"
    return f"Had {supposed}, {measure(outcome)} would have been {value(response.after)}{ending}{difference}."


def _graph_wording(do: Mapping[str, Value], response: UnitResponse) -> GraphWording:
    doing = "setting " + listing(f"{name} to {as_set(value)}" for name, value in do.items())
    return replace(OutcomeScale(response.outcome).wording(doing), measure=measure(response.outcome))


def _was_otherwise(unit: Unit, response: UnitResponse, name: str) -> bool:
    actual = unit.noise.actual[name]
    return is_certain(actual) and actual[0] != response.world[name][0]


def uncertainty(unit: Unit, response: UnitResponse, threshold: float | None) -> str:
    sentences, outcome = _doubts(unit, response), response.outcome
    if threshold is not None:
        after, before = (one.chance_above(threshold) for one in (response, unit.unchanged(outcome)))
        limit = as_set(float(threshold)) if outcome.origin is None else date_text(outcome.origin, threshold)
        sentences += [
            f"The chance that {outcome.name} is {'above' if outcome.origin is None else 'after'} {limit}: "
            f"{chance(after.value, after.error)} ({chance(before.value, before.error)} without the change).",
            over_graphs(after),
        ]
    return " ".join(filter(None, sentences))


def _doubts(unit: Unit, response: UnitResponse) -> list[str]:
    """The doubt that the fit leaves, and the doubt that would remain even if the model were exact."""
    doubts, fitted = [], response.model_interval if unit.model.rows else None
    if response.effect.is_disputed:
        error = response.simulation_error(response.after)
        after = amount(response.outcome, float(response.after.mean()), response.change, error)
        best = f"By the graph as drawn, {measure(response.outcome)} would be {after}."
        return [
            best,
            *(
                [f"95% interval, over all the graphs: {_span(response, *fitted)}."]
                if fitted and response.effect.is_bounded
                else []
            ),
        ]
    if fitted is not None and not is_certain(np.array(fitted)):
        source = "the fit of the model" + " and the graphs left open" * bool(response.effect.doubt)
        doubts.append(f"95% interval, from {source}: {_span(response, *fitted)}.")
    if is_certain(response.after):
        return doubts or [f"This is exact{', if the graph is right' if unit.model.rows else ' under your equations'}."]
    if response.outcome.is_chance:
        if response.simulation_error(response.after) == 0:
            exact = Fraction(int(response.after.sum()), len(response.after))
            doubts.append(f"Under your equations it is exactly {exact}.")
        return [*doubts, "The answer is a chance, because units with the same known values can turn out differently."]
    # A quantile this far out is less sure than the average.
    error = 3 * float(response.after.std()) / math.sqrt(unit.draws_worth)
    low, high = np.quantile(response.after, [0.025, 0.975], method="inverted_cdf")
    repeats = all(np.sum(response.after == end) > len(response.after) / 100 for end in (low, high))
    spread = _span(response, low, high, 0 if repeats else error)
    return [*doubts, f"Units with the same known values still differ: 95% of them would land from {spread}."]


def _span(response: UnitResponse, low: float, high: float, error: float = 0.0) -> str:
    return " to ".join(amount(response.outcome, end, high - low, error) for end in (low, high))


def _drawing(unit: Unit, do: Mapping[str, Value], response: UnitResponse) -> Drawing:
    """A large graph is cut down to the ways from the changes to the outcome."""
    graph, actual, target = unit.model.graph, unit.noise.actual, response.outcome.name
    if len(graph.nodes) > _MOST_NODES:
        graph = graph.subgraph({*do, *(graph.descendants(do) & graph.ancestors(target)), target})
    notes, moved = {}, set()
    for name in graph.nodes:
        column = unit.model.columns[name]
        notes[name] = summary(column, actual[name], unit.draws_worth)
        if name not in response.world:
            notes[name] += " → unknown"
        elif not np.array_equal(response.world[name], actual[name]):
            notes[name] += f" → {summary(column, response.world[name], response.draws_worth[name])}"
            moved.add(name)
    return draw(
        graph,
        node_notes=notes,
        node_colours=dict.fromkeys(moved, ESTIMATED) | dict.fromkeys(do, SUPPOSED),
        edge_colours={edge: ESTIMATED for edge in graph.edges if edge[0] in moved and edge[1] not in do},
    )


def scenarios_answer(scenarios: Sequence[tuple[str, Mapping[str, Value], UnitResponse | str]]) -> Answer:
    """Each scenario is its unit's name, its changes, and its response or the reason that there is none."""
    answered = [
        (place, who, do, response)
        for place, (who, do, response) in enumerate(scenarios, 1)
        if isinstance(response, UnitResponse)
    ]
    refusals = tuple(
        f"Scenario {k}: {reason}" for k, (*_, reason) in enumerate(scenarios, 1) if isinstance(reason, str)
    )
    if not answered:
        return Answer("Pinned scenarios", "No pinned scenario has an answer under this model.", cautions=refusals)
    outcome = answered[0][3].outcome
    table = pd.DataFrame(
        {
            "Scenario": place,
            "Unit": who,
            "Change": settings(do),
            "Actual": response.before.mean(),
            "What if": response.after.mean(),
            "Difference": response.change,
            "Model's margin (95%)": response.change_margin,
        }
        for place, who, do, response in answered
    )
    names = [label(f"{place}. {who}: {settings(do)}") for place, who, do, _ in answered]
    margins = {"array": table["Model's margin (95%)"], "color": ESTIMATED}
    figure = chart(
        go.Scatter(x=table["Actual"], y=names, name="Actual", mode="markers", marker={"size": 12, "color": ACTUAL}),
        go.Scatter(
            x=table["What if"],
            y=names,
            name="What if",
            mode="markers",
            marker={"size": 12, "color": SUPPOSED},
            error_x=margins,
        ),
        x=axis_title(outcome),
        height=110 + 36 * len(names),
    ).update_layout(yaxis_autorange="reversed", xaxis_tickformat=".0%" if outcome.is_chance else None)
    figure.update_xaxes(date_ticks(outcome.origin, table[["Actual", "What if"]].to_numpy()))
    best = table.loc[table["What if"].idxmax()].copy()
    if outcome.origin is not None:
        table = table.assign(**{name: moments(outcome.origin, table[name].round()) for name in ("Actual", "What if")})
    return Answer(
        "Pinned scenarios",
        "Pin another scenario to compare it with this one."
        if len(table) == 1
        else f"Scenario {best['Scenario']} puts {measure(outcome)} highest: {amount(outcome, best['What if'])}.",
        charts=(figure,),
        cautions=refusals + (BEST_GRAPH_ALONE,) * any(response.effect.is_disputed for *_, response in answered),
        tables={"Scenarios": table},
        tables_open=True,
        headline={f"scenario {place}": float(response.after.mean()) for place, _, _, response in answered},
    )
