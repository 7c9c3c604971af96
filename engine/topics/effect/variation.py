"""How the outcome varies with the dose, and how the effect varies between rows."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ...basics import Floats, Value
from ...estimation.contrast import Manipulation
from ...estimation.response import Response
from ...phrasing import cell, counted, p_value
from ...queries.effects.curves import Dose, Swing
from ...queries.effects.unit import Variation
from ...table.column import spelled
from ..common.answer import Answer
from ..common.charts import ACTUAL, ESTIMATED, band, chart, error_bars, label
from ..common.firmness import capitalised, headline, open_question
from .wording import action, graph_wording, rows_used, scale_of, within_step


def _set_to(response: Response, dose: Dose) -> Value:
    origin = response.sample.treatments[0].origin
    return dose.value if origin is None else spelled(dose.value, origin)


def dose_answer(response: Response, doses: Sequence[Dose], crude: Sequence[Dose], widest: Swing) -> Answer:
    name, measure, scale = response.treatment_names, response.sample.measure.text, scale_of(response)
    lowest, highest = min(doses, key=lambda dose: dose.mean.value), max(doses, key=lambda dose: dose.mean.value)
    least, most = (f"{scale.level(dose.mean.value)} (at {cell(_set_to(response, dose))})" for dose in (lowest, highest))
    sentence = headline(
        f"if every row had the same {name}, {measure} would range from {least} to {most}.",
        max(lowest.mean.unsupported, highest.mean.unsupported),
    )
    if not (bounded := all(dose.mean.is_bounded for dose in doses)):
        sentence = f"The data cannot tell how {measure} changes with {name}: the instrument is too weak."
    if lowest.mean.value == highest.mean.value:
        sentence = f"Whatever {name} is set to, {measure} stays at {scale.level(lowest.mean.value)}."
    if claim := graph_wording(response, widest.contrast).claim(widest.effect):
        sentence = headline(claim, widest.effect.unsupported * widest.effect.is_bounded)
    elif lowest.mean.value == highest.mean.value and widest.effect.low < widest.effect.high:
        sentence = f"The data show no clear change in {measure} with {name}."
    elif lowest.mean.value == highest.mean.value and widest.effect.doubt:
        sentence = f"The search found that {response.route.outcome} comes before {name}. If so, the curve is flat."
    cautions = [*response.cautions, *response.sample.cautions * response.learns]
    if bounded and lowest is not highest and lowest.mean.high >= highest.mean.low:
        cautions.append("The intervals at these two values overlap, so the curve may be flatter than it looks.")
    if any(dose.mean.poor_overlap for dose in doses):
        cautions.append("At the hollow points, many rows have nothing like them to compare with: the model fills in.")
    figures = [(_set_to(response, dose), dose.mean.value, dose.mean.low, dose.mean.high) for dose in doses]
    return Answer(
        "Dose-response",
        within_step(response, sentence),
        (_dose_chart(response, doses, crude),) * bounded,
        uncertainty="Each point has its own 95% interval." if bounded else "The 95% intervals have no bounds.",
        cautions=tuple(cautions),
        question=open_question(widest.effect),
        assumptions=response.assumptions,
        rows_used=rows_used(response),
        tables={"The curve in figures": pd.DataFrame(figures, columns=["Set to", "Mean", "95% low", "95% high"])},
        method=response.description,
        headline={"lowest mean": lowest.mean.value, "highest mean": highest.mean.value},
    )


def _dose_chart(response: Response, doses: Sequence[Dose], crude: Sequence[Dose]) -> go.Figure:
    arms = response.sample.has_arms

    def places(points: Sequence[Dose]) -> list[object]:
        return [label(cell(dose.value)) if arms else _set_to(response, dose) for dose in points]

    means = [dose.mean for dose in doses]
    curve = go.Scatter(
        x=places(doses),
        y=[mean.value for mean in means],
        error_y=error_bars(means) if arms else None,
        mode="markers" if arms else "lines+markers",
        marker={
            "size": 9,
            "symbol": ["circle-open" if dose.mean.poor_overlap else "circle" for dose in doses],
        },
        line_color=ESTIMATED,
        name="If set",
    )
    interval = band(
        places(doses), [mean.low for mean in means], [mean.high for mean in means], ESTIMATED, "95% interval"
    )
    seen = go.Scatter(
        x=places(crude),
        y=[dose.mean.value for dose in crude],
        mode="markers" if arms else "lines",
        line={"color": ACTUAL, "dash": "dash"},
        marker={"symbol": "diamond-open", "size": 11},
        name="As observed, with no adjustment",
    )
    traces = [interval] * (not arms) + [seen] * bool(crude) + [curve]
    across = "linear" if response.sample.treatments[0].origin is None else "date"
    figure = chart(*traces, x=response.treatment_names, y=response.sample.measure.text, height=380)
    figure.layout.update(xaxis_type="category" if arms else across, yaxis_tickformat=scale_of(response).ticks)
    if arms:
        figure.layout.xaxis.range = -0.5, len(doses) - 0.5
    return figure


def variation_answer(response: Response, change: Manipulation, variation: Variation, effects: Floats) -> Answer:
    name, groups, scale = variation.covariate.name, variation.groups, scale_of(response)
    least, most = min(groups, key=lambda group: group.effect.value), max(groups, key=lambda group: group.effect.value)
    subject = f"effect of {action(response, change)} on {response.sample.measure.text}"
    sentence = f"the data show no clear difference by {name} in the {subject}."
    disputed = graph_wording(response, change).claim(variation.overall)
    if disputed:
        sentence = f"who gains most cannot be told yet. {capitalised(disputed)}"
    elif variation.overall.poor_overlap:
        sentence = ""
    elif variation.p_value < 0.05:
        sentence = (
            f"the {subject} depends on {name}: it is {scale.size(most.effect.value)} where that is {most.name}, "
            f"and {scale.size(least.effect.value)} where it is {least.name}."
        )
    cautions = list(variation.overall.cautions)
    if variation.rows_left_out:
        cautions.append(f"Not shown: {counted(variation.rows_left_out, 'row')} in groups too small to estimate.")
    low, high = np.quantile(effects, [0.005, 0.995])
    margin = 0.02 * (max(abs(low), abs(high)) or 1)
    counts, edges = np.histogram(np.clip(effects, low, high), 30, (low - margin, high + margin))
    spread = chart(
        go.Bar(x=(edges[1:] + edges[:-1]) / 2, y=counts, marker_color=ESTIMATED),
        title="Expected effect for each row, given all that is adjusted for",
        x=scale.axis,
        y="Rows",
    )
    spread.layout.update(bargap=0.05, xaxis_tickformat=scale.ticks)
    by_group = {group.name: group.effect for group in groups}
    figures = [(group, item.rows_used, item.value, item.low, item.high) for group, item in by_group.items()]
    return Answer(
        "Who gains most",
        within_step(response, headline(sentence, variation.overall.unsupported)),
        (scale.forest(by_group, f"The effect by {name}, with 95% intervals", len(groups)), spread),
        uncertainty=(
            f"Test that the effect is the same in all these groups: {p_value(variation.p_value)}, allowing for any "
            "automatic choice of the variable. Trying many splits yourself turns up some differences by chance."
        )
        * (not np.isnan(variation.p_value)),
        question=open_question(variation.overall),
        cautions=tuple(cautions),
        assumptions=response.assumptions,
        rows_used=rows_used(response),
        tables={"By group": pd.DataFrame(figures, columns=["Group", "Rows", "Effect", "95% low", "95% high"])},
        method=(
            "Each group's effect is the main estimate, made on its rows. A row's own figure comes from the outcome "
            "model alone: it is the average for rows like it, and has no interval.",
            *response.description,
        ),
        headline={"greatest effect": most.effect.value, "least effect": least.effect.value},
    )
