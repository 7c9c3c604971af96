"""What it would take, and why a row is unusual, as answers."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ...phrasing import cell, listing, percent
from ...queries.attribution import Attribution
from ...queries.recourse import Option, Recourse
from ...queries.unit_response import Unit
from ..common.answer import Answer
from ..common.charts import ACTUAL, ESTIMATED, SUPPOSED, chart, label
from ..common.firmness import open_question
from .live_charts import date_ticks
from .wording import amount, as_set, axis_title, chance, measure, over_graphs, signed, summary

_MOST_PARTS = 10
#: An outcome in the middle of the population, between this share and its mirror, is not called unusual.
_ORDINARY = 0.1


def recourse_answer(found: Recourse, unit: Unit) -> Answer:
    goal, model, actual = f"{found.target} is {cell(found.goal)}", unit.model, unit.noise.actual

    def described(option: Option) -> str:
        return listing(
            f"{name} from {summary(model.columns[name], actual[name], unit.draws_worth)} to {as_set(value)}"
            for name, value in option.do.items()
        )

    def odds(option: Option) -> str:
        return chance(option.chance, option.checked.error)

    ways, best = [option for option in found.options if option.do], found.nearest or found.options[0]
    if ways:
        sentence = f"The smallest change found that reaches the goal ({goal}) moves {described(best)}."
        if best.effect.is_disputed and best.checked.low < found.confidence:
            sentence = (
                f"The data cannot tell what would reach the goal ({goal}), because the graphs that fit them disagree. "
                f"On the graph as drawn, the smallest change found moves {described(best)}."
            )
        fit = ", allowing for the uncertainty of the fit" * bool(model.rows and not model.columns[found.target].levels)
        works = "for certain" if best.chance == 1 else f"with a chance of {odds(best)}{fit}"
        uncertainty = f"Under the model it works {works}. {over_graphs(best.checked)}".strip()
    elif found.nearest is None:
        sentence, uncertainty = f"This unit already meets the goal ({goal}).", ""
    else:
        sentence = (
            f"No change within the range of the data was found that reaches the goal ({goal}) with a chance of "
            f"{percent(found.confidence)}."
        )
        nearest = f"The nearest moves {described(best)}, for a chance of {odds(best)}. {over_graphs(best.checked)}"
        uncertainty = f"{nearest.strip()} " * bool(best.do) + "Ease the goal, or let more variables change."
    names = [described(option) for option in ways]
    sizes = [option.size for option in ways]
    bars = go.Bar(x=sizes, y=list(map(label, names)), orientation="h", marker_color=SUPPOSED, name="")
    figure = chart(bars, x="size of the change (standard deviations)", height=100 + 40 * len(ways))
    table = pd.DataFrame({"Change": names, "Size": sizes, "Chance": list(map(odds, ways))})
    if any(over_graphs(option.checked) for option in ways):
        table["Least chance among the open graphs"] = [chance(option.checked.low, 0.01) for option in ways]
    return Answer(
        "What would it take?",
        sentence,
        charts=(figure.update_layout(yaxis_autorange="reversed"),) if len(ways) > 1 else (),
        uncertainty=uncertainty,
        cautions=found.cautions,
        question=open_question(best.effect),
        assumptions=found.assumptions,
        tables={"Ways to reach the goal": table} if len(ways) > 1 else {},
        method=(
            "Each changeable variable is tried alone, then in combination, within the range of the data. What lies "
            "downstream of a change follows it. A change's size is the standard deviations moved, summed over "
            "variables; another category counts as two. The search is random, so it may miss a smaller change.",
            "What it finds is rounded to values that the sliders can take, and moved on until those values give the "
            "chance needed.",
        ),
        headline={"size of the smallest change": sizes[0]} if ways else {},
    )


def attribution_answer(found: Attribution) -> Answer:
    outcome, gap = found.outcome, found.actual - found.typical
    parts = dict(list(found.parts.items())[:_MOST_PARTS])
    steps = [(f"{name} (its own noise)" if name == outcome.name else name, part) for name, part in parts.items()]
    if len(found.parts) > _MOST_PARTS:
        steps.append(("all the others", gap - sum(parts.values())))
    sentence = (
        f"For this unit {measure(outcome)} is {amount(outcome, found.actual, gap)}, against "
        f"{amount(outcome, found.typical, gap)} on average."
    )
    if outcome.position is not None and found.actual in (0, 1):
        level = cell(outcome.levels[outcome.position])
        sentence = (
            f"For this unit “{outcome.name}” is {'' if found.actual else 'not '}{level}; it is {level} for "
            f"{percent(found.typical)} of all units."
        )
    if parts:
        leader = max(parts, key=lambda name: parts[name] * gap)
        source = "its own noise: what its causes in the graph do not explain" if leader == outcome.name else leader
        sentence += f" The largest part of the difference ({signed(outcome, parts[leader])}) comes from {source}."
    rank = (
        ""
        if outcome.is_chance
        else f"It is higher than {percent(round(found.share_below, 2))} of units"
        + (", so it is not very unusual. " if _ORDINARY < found.share_below < 1 - _ORDINARY else ". ")
    )
    error = signed(outcome, float(f"{2 * max(found.standard_errors.values(), default=0):.1g}"))[1:]
    waterfall = go.Waterfall(
        orientation="h",
        base=found.typical,
        x=[part for _, part in steps],
        y=[label(name) for name, _ in steps],
        text=[signed(outcome, part) for _, part in steps],
        textposition="outside",
        cliponaxis=False,
        increasing={"marker": {"color": SUPPOSED}},
        decreasing={"marker": {"color": ESTIMATED}},
        connector={"line": {"color": ACTUAL, "width": 1}},
        hoverinfo="y+text",
    )
    figure = chart(waterfall, x=axis_title(outcome), height=130 + 34 * len(steps))
    for value, name in ((found.typical, "average"), (found.actual, "this unit")):
        line = {"color": ACTUAL, "dash": "dot", "width": 1}
        figure.add_shape(type="line", x0=value, x1=value, y0=0, y1=1, yref="paper", line=line)
        figure.add_annotation(x=value, y=1, yref="paper", yanchor="bottom", text=name, showarrow=False)
    figure.update_layout(
        yaxis={"autorange": "reversed", "type": "category"}, xaxis_tickformat=".0%" if outcome.is_chance else None
    )
    figure.update_xaxes(date_ticks(outcome.origin, found.typical + np.cumsum([0, *(part for _, part in steps)])))
    return Answer(
        "Why is this row unusual?",
        sentence,
        charts=(figure,),
        uncertainty=f"{rank}Simulation error moves a part by up to {error}. The model's own error is not counted.",
        assumptions=found.assumptions,
        method=(
            "A variable is credited only with what is new in it: how far it is from what its own causes predict. "
            "Starting from a random unit, this unit's noise is swapped in one variable at a time, and each step in "
            "the outcome is averaged over random orders (Shapley values). The parts add up to that difference.",
        ),
        headline={f"part due to {name}": part for name, part in parts.items()},
    )
