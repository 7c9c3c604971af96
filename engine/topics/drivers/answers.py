"""The ranking of drivers, beside the plain correlations."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import plotly.graph_objects as go

from ...estimation.contrast import Contrast
from ...phrasing import listing, number
from ...queries.drivers import Driver, Drivers
from ..common.answer import Answer
from ..common.bounded import drawable
from ..common.charts import ACTUAL, ESTIMATED, GREY, chart, error_bars, label
from ..common.firmness import capitalised, open_question
from ..common.outcome_scale import OutcomeScale

TITLE = "What drives it?"
_MOST_DRAWN = 20
#: A correlation that someone might take for a sign of an effect.
_NOTABLE = 0.2


def drawn(found: Drivers) -> list[Driver]:
    return [one for one in found.ranked if not one.refusal][:_MOST_DRAWN]


def drivers_answer(found: Drivers) -> Answer:
    scale, frame = OutcomeScale(found.outcome), found.frame().reset_index()
    names = {"variable": "Variable", "change": "Change", "value": "Effect", "low": "95% low", "high": "95% high"}
    names |= {"correlation": "Correlation", "note": "Note"}
    estimated = [one for one in found.ranked if not one.refusal]
    rows = sorted({one.effect.rows_used for one in estimated})
    return Answer(
        TITLE,
        _sentence(found, scale),
        (_chart(found, scale),) if estimated else (),
        uncertainty=" ".join(_beside(found, scale)),
        cautions=tuple(_cautions(found)),
        question=open_question(*(one.effect for one in estimated if one.effect.is_disputed)),
        assumptions=(
            "Each variable is changed alone, and what it causes follows. The effects overlap, so they do not add up.",
            "No common cause is missing from the graph. Open an effect to see all that it assumes, and to check it.",
        ),
        rows_used=f"Rows used: {' to '.join(f'{count:,}' for count in dict.fromkeys([rows[0], rows[-1]]))}."
        if rows
        else "",
        tables={"Every variable in figures": frame[list(names)].rename(columns=names)},
        method=(
            "A number is raised by one standard deviation in every row, and a count by the nearest whole number. "
            "If that would leave the data's range, two values as far apart are compared, around the mean. "
            "Ordered levels go from the lower quartile to the upper. Categories go from the common one with the lowest "
            "outcome to that with the highest, and their interval is widened for having been picked.",
            "Each figure is the Effect tab's own estimate of that change, with its 95% interval. An effect is called "
            "clear only if it still excludes zero after Bonferroni's correction for the number of variables.",
        ),
        headline={one.name: one.effect.value for one in estimated[:3]},
    )


def _action(driver: Driver) -> str:
    if isinstance(change := driver.change, Contrast):
        treated, control = map(driver.spelled, (*change.treated, *change.control))
        return f"setting {driver.name} to {treated} rather than {control}"
    return f"adding {driver.doing.removeprefix('+')} to {driver.name}"


def _sentence(found: Drivers, scale: OutcomeScale) -> str:
    when, measure = f"within the same {found.step}, " * bool(found.step), found.outcome.text
    if not found.clear:
        if all(one.refusal for one in found.ranked):
            return f"No variable's effect on {measure} can be estimated."
        if all(one.effect.low == one.effect.high == 0 for one in found.ranked):
            return capitalised(f"{when}nothing in this graph leads to {found.outcome.name}.")
        apart = ", but some effects cannot be estimated" * any(one.refusal for one in found.ranked)
        return capitalised(f"{when}the data show no clear effect of any one variable on {measure}{apart}.")
    top, *others = found.clear
    verb = "raises" if top.effect.value > 0 else "lowers"
    least, most = sorted((abs(top.effect.low), abs(top.effect.high)))
    size = scale.span(replace(top.effect, low=least, high=most))
    size = size if top.effect.is_disputed else scale.size(abs(top.effect.value))
    sentence = (
        f"{when}the {'largest' if others else 'only'} clear effect is that of {top.name}: {_action(top)} {verb} "
        f"{measure} by {size}."
    )
    following = f" Next come{'s' * (len(others) == 1)} {listing((one.name for one in others), 4)}." * bool(others)
    return capitalised(sentence) + following


def _beside(found: Drivers, scale: OutcomeScale) -> Iterator[str]:
    if found.clear:
        top, *others = found.clear
        yield f"95% interval: {scale.span(top.effect)}."
        least = min(abs(top.effect.low), abs(top.effect.high))
        if close := [one.name for one in others if max(abs(one.effect.low), abs(one.effect.high)) > least]:
            yield f"That of {listing(close, 4)} may be as large."
    idle = [
        one.name
        for one in found.ranked
        if one.effect.low == one.effect.high == 0
        and abs(one.correlation) > _NOTABLE
        and not (one.effect.contradiction or one.acts_later)
    ]
    if idle:
        yield f"Related to {found.outcome.name}, but with no effect on it in this graph: {listing(idle, 5)}."


def _cautions(found: Drivers) -> Iterator[str]:
    estimated = [one for one in found.ranked if not one.refusal]
    groups = {
        "The data contradict your graph, which gives no effect to {}.": lambda one: one.effect.contradiction,
        "For {}, the effect depends on what the graph leaves open.": (lambda one: one.effect.is_disputed),
        "There is no firm answer for {}: too few rows can be compared.": lambda one: one.effect.poor_overlap,
        "The graph lets {} act later too, which this leaves out. Open the effect to follow it over time.": (
            lambda one: one.acts_later
        ),
    }
    for sentence, applies in groups.items():
        if names := [one.name for one in estimated if applies(one)]:
            yield sentence.format(listing(names, 5))
    if refused := [one for one in found.ranked if one.refusal]:
        yield f"There is no estimate for {listing((one.name for one in refused), 5)}. {refused[0].refusal}"
    # What most effects are cautioned about is a matter of the table.
    counts = Counter(caution for one in estimated for caution in one.effect.cautions)
    cautioned = sum(one.effect.low < one.effect.high for one in estimated)
    yield from (caution for caution, count in counts.items() if count > max(cautioned / 2, 1))
    if found.clear:
        yield from (one for one in found.clear[0].effect.cautions if counts[one] <= max(cautioned / 2, 1))


def _chart(found: Drivers, scale: OutcomeScale) -> go.Figure:
    shown: Sequence[Driver] = drawn(found)
    places = list(range(len(shown)))
    effects = go.Scatter(
        x=[one.effect.value for one in shown],
        y=places,
        error_x=error_bars(drawable([one.effect for one in shown])) | {"color": GREY},
        text=[
            label(f"{capitalised(_action(one))}: {scale.size(one.effect.value)} ({scale.span(one.effect)})")
            for one in shown
        ],
        hoverinfo="text",
        mode="markers",
        marker={
            "color": ESTIMATED,
            "size": 13,
            "symbol": ["circle" if one in found.clear else "circle-open" for one in shown],
            "line": {"width": 2, "color": ESTIMATED},
        },
    )
    correlations = go.Bar(
        x=[one.correlation for one in shown],
        y=places,
        hovertext=[number(one.correlation, 2) for one in shown],
        hoverinfo="text",
        orientation="h",
        width=0.4,
        marker_color=ACTUAL,
        xaxis="x2",
    )
    title = "Effects with 95% intervals; filled where clear"
    if (count := sum(not one.refusal for one in found.ranked)) > len(shown):
        title += f" ({len(shown)} of {count})"
    figure = chart(effects, correlations, title=title, x="Effect", height=130 + 32 * len(shown))
    ticks = [label(f"{one.name}: {one.doing}" + " (no limit)" * math.isinf(one.effect.high)) for one in shown]
    zero = {"zeroline": True, "zerolinecolor": GREY, "fixedrange": True}
    return figure.update_layout(
        showlegend=False,
        margin_t=32,
        xaxis={"domain": [0, 0.72], "rangemode": "tozero", "tickformat": scale.ticks, **zero},
        xaxis2={
            "domain": [0.78, 1],
            "range": [-1, 1],
            "dtick": 1,
            "title": {"text": "Correlation"},
            "automargin": True,
            **zero,
        },
        yaxis={"tickvals": places, "ticktext": ticks, "range": [len(shown) - 0.5, -0.5], "zeroline": False}
        | {"fixedrange": True},
    )
