"""Can I trust it? Overlap and balance, hidden confounders, and reruns."""

import numpy as np
import plotly.graph_objects as go

from ...estimation.contrast import Manipulation
from ...estimation.effect import Effect
from ...estimation.response import Response
from ...estimation.routes.adjusted import Adjusted
from ...phrasing import number, percent
from ...queries.effects.comparison import Overlap
from ...queries.effects.confounding import Sensitivity
from ...queries.effects.refutation import Reruns
from ..common.answer import Answer
from ..common.charts import ACTUAL, ESTIMATED, MOST_POINTS, RED, SUPPOSED, chart, label
from .wording import scale_of, world_names

BALANCED = 0.1
_MOST_COVARIATES = 20


def overlap_answer(response: Adjusted, change: Manipulation, effect: Effect, overlap: Overlap) -> Answer:
    worst = overlap.balance.loc[overlap.balance["after"].abs().idxmax()]
    gap = abs(worst["after"])
    if effect.poor_overlap:
        sentence = f"Overlap is poor: {percent(effect.unsupported)} of the rows have nothing like them to compare with."
    else:
        sentence = f"Overlap is good: {percent(1 - effect.unsupported)} of the rows have similar rows to compare with."
    if gap <= BALANCED:
        sentence += " After weighting, the compared rows are alike in all that is adjusted for."
    else:
        sentence += f" After weighting they still differ in {worst['covariate']}, which the model has to make up for."
    first, second = (f"{rows:,.0f}" for rows in overlap.effective_rows)
    return Answer(
        "Overlap and balance",
        sentence,
        (_overlap_chart(response, change, overlap), _balance_chart(overlap)),
        uncertainty=(
            "Weighting counts some rows more than others, so that the compared groups match. The largest difference "
            f"left is {'under 0.01' if gap < 0.01 else f'{gap:.2f}'} standard deviations (up to {BALANCED} is usually "
            f"thought small), and the groups carry as much information as {first} and {second} ordinary rows."
        ),
        method=(response.weighting, "Balance says nothing about variables that were not measured."),
    )


def _overlap_chart(response: Response, change: Manipulation, overlap: Overlap) -> go.Figure:
    name = response.route.treatments[0]
    if not overlap.between_arms:
        marker = {"color": ESTIMATED, "size": 4, "opacity": 0.5}
        dots = go.Scatter(x=overlap.first[:MOST_POINTS], y=overlap.second[:MOST_POINTS], mode="markers", marker=marker)
        sampled = f" ({MOST_POINTS:,} random rows)" * (len(overlap.first) > MOST_POINTS)
        return chart(
            dots, title=f"Do similar rows get different doses?{sampled}", x=f"Expected {name}", y=f"Actual {name}"
        )
    edges = np.linspace(0, 1, 26)
    names = [world.removeprefix("If ").removeprefix("Actual: ") for world in world_names(response, change)]
    bars = [
        go.Bar(
            x=edges[:-1] + 0.02,
            y=np.histogram(chances, edges)[0] / len(chances),
            name=label(arm),
            marker_color=colour,
            opacity=0.6,
        )
        for chances, arm, colour in ((overlap.second, names[1], ACTUAL), (overlap.first, names[0], SUPPOSED))
    ]
    figure = chart(*bars, title="Do the two groups overlap?", x=f"Modelled chance of {names[0]}", y="Share of group")
    figure.layout.update(barmode="overlay", bargap=0.05, xaxis_tickformat=".0%", yaxis_tickformat=".0%")
    return figure


def _balance_chart(overlap: Overlap) -> go.Figure:
    gaps = overlap.balance.set_index("covariate").abs()
    shown = gaps.iloc[np.argsort(gaps.max(axis=1).to_numpy())[-_MOST_COVARIATES:]]
    dots = [
        go.Scatter(
            x=shown[when],
            y=[label(name) for name in shown.index],
            mode="markers",
            marker={"color": colour, "symbol": symbol, "size": 9},
            name=f"{when.title()} weighting",
        )
        for when, colour, symbol in (("before", ACTUAL, "circle-open"), ("after", ESTIMATED, "circle"))
    ]
    title = "Are the compared rows alike?" + f" (the {len(shown)} least alike)" * (len(shown) < len(gaps))
    figure = chart(*dots, title=title, x="Difference, in standard deviations", height=max(320, 120 + 20 * len(shown)))
    limit = {"type": "line", "x0": BALANCED, "x1": BALANCED, "yref": "paper", "y0": 0, "y1": 1}
    figure.layout.update(yaxis_type="category", shapes=[{**limit, "line": {"color": ACTUAL, "dash": "dot"}}])
    return figure


def sensitivity_answer(response: Response, effect: Effect, found: Sensitivity) -> Answer:
    to_zero, to_doubt = found.robustness_values
    sentence = (
        f"To bring the effect to zero, a hidden confounder would have to explain {percent(to_zero)} of what is still "
        f"unexplained in both {response.treatment_names} and {response.route.outcome} (the robustness value)."
    )
    details = [
        "A hidden confounder is a cause of both that was not measured.",
        f"At {percent(to_doubt)} the interval would reach zero."
        if effect.excludes_zero
        else "The interval already includes zero.",
    ]
    if len(found.benchmarks):
        name, with_treatment, with_outcome, *_, bias, erases = found.benchmarks.iloc[0]
        verdict = f": {'enough' if erases else 'too little'} to erase the effect" * effect.excludes_zero
        details.append(
            f"The strongest variable adjusted for, {name}, explains {percent(with_treatment)} and "
            f"{percent(with_outcome)}. A hidden one as strong could move the estimate by "
            f"{scale_of(response).size(bias)}{verdict}."
        )
    details.append(
        f"The E-value is {number(found.e_values[0])} ({number(found.e_values[1])} for the interval): a hidden "
        "confounder tied to both by risk ratios that large could explain the effect away, and a weaker one could not."
    )
    return Answer(
        "Sensitivity to a hidden confounder",
        sentence,
        (_tipping_chart(response, found),),
        uncertainty=" ".join(details),
        method=(
            "The robustness value follows Cinelli and Hazlett (2020). Measured covariates are scored by partial R² in "
            "a regression on each one and its square, and a hidden one as strong by their formal bounds. It is "
            "enough if it could bring the interval to zero. The E-value follows VanderWeele and Ding (2017); for an "
            "outcome that is not yes or no, it rests on their approximate conversion to a risk ratio.",
        ),
        headline={"robustness value": to_zero, "E-value": found.e_values[0]},
    )


def _tipping_chart(response: Response, found: Sensitivity) -> go.Figure:
    marks = found.benchmarks
    reach = min(
        1.0, 1.15 * max(2 * found.robustness_values[0], 0.02, *marks["hidden treatment"], *marks["hidden outcome"])
    )
    across = np.linspace(reach / 400, reach, 200)
    tipping = go.Scatter(
        x=across,
        y=np.minimum(found.relative_effect**2 * (1 - across) / across, 2),
        mode="lines",
        line_color=RED,
        name="Beyond this line, the effect could be zero",
        hoverinfo="skip",
    )
    names = [label(name) for name in marks["covariate"]]
    dots = go.Scatter(
        x=marks["hidden treatment"],
        y=marks["hidden outcome"],
        mode="markers+text",
        text=names[:1],
        hovertext=names,
        textposition="middle right",
        marker={"color": ESTIMATED, "size": 9},
        name="A hidden confounder as strong as each variable",
        cliponaxis=False,
    )
    x, y = f"Share explained of {response.treatment_names}", f"Share explained of {response.route.outcome}"
    figure = chart(tipping, dots, x=x, y=y)
    axis = {"range": [0, reach], "tickformat": ".3~%"}
    figure.layout.update(xaxis=axis, yaxis=axis)
    return figure


def reruns_answer(response: Response, effect: Effect, reruns: Reruns) -> Answer:
    first, second = reruns.halves
    scale = scale_of(response)
    estimates = {"All rows": effect, "One random half": first, "The other half": second}
    sentence = f"Two random halves of the rows give {scale.size(first.value)} and {scale.size(second.value)}, " + (
        "which agree within their error." if reruns.halves_agree else "which differ by more than their error."
    )
    meaning = "The halves test whether a few rows drive the answer."
    if placebo := reruns.placebo:
        estimates["Placebo treatment"] = placebo
        sentence += (
            f" A placebo, {response.treatment_names} dealt out at random, gives {scale.size(placebo.value)}: "
            + ("further from zero than it should be." if placebo.excludes_zero else "about zero, as it should.")
        )
        meaning += (
            f" The placebo ({scale.span(placebo)}) tests whether the method finds an effect where there is none; "
            "it does not say that the real treatment has no effect."
        )
    failed = not reruns.halves_agree or (placebo is not None and placebo.excludes_zero)
    caution = "Each check fails one time in twenty by chance. Otherwise, look for outliers or poor overlap."
    return Answer(
        "Placebo and subset checks",
        sentence,
        (scale.forest(estimates, "The same estimate, repeated"),),
        uncertainty=f"{meaning} Neither can detect a hidden confounder.",
        cautions=(caution,) * failed,
    )
