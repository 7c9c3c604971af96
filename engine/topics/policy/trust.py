"""The checks on a policy's effect: earlier trends, and made-up dates and units."""

from collections.abc import Iterator

import plotly.graph_objects as go

from ...phrasing import counted, percent
from ...queries.policy import PolicyChecks, PolicyEffect
from ..common.answer import Answer
from ..common.charts import ACTUAL, ESTIMATED, MOST_POINTS, chart
from ..common.checklist import Check
from ..common.outcome_scale import OutcomeScale

#: Several dates are tried, so one must lie this many half-widths from zero to count.
_BEYOND_CHANCE = 1.25
#: A made-up effect of this share of the real one could account for it.
_TELLING, _RARE = 0.5, 0.1


def checks(effect: PolicyEffect, found: PolicyChecks) -> Iterator[Check]:
    yield from (Check("The estimate", "caution", caution) for caution in effect.cautions)
    yield OutcomeScale(effect.outcome).precision(effect)
    yield from _earlier_trends(effect, found)
    yield _placebo_dates(effect, found)
    yield from _placebo_units(effect, found)
    finding = "The data cannot tell the policy from anything else that began with it, in the same places."
    yield Check("Other changes", "assumed", finding)


def _earlier_trends(effect: PolicyEffect, found: PolicyChecks) -> Iterator[Check]:
    title, measure = "Earlier trends", effect.outcome.text
    if (trend := found.earlier_trend) is None:
        if effect.comparisons:
            yield Check(title, "assumed", "There are too few earlier periods to tell whether the units moved alike.")
        return
    if not trend.excludes_zero:
        yield Check(title, "passed", f"Before the policy, {measure} had no clearly different trend in the adopters.")
        return
    gap = OutcomeScale(effect.outcome).size(abs(trend.value))
    finding = (
        f"Before the policy, the adopters were already {'gaining on' if trend.value > 0 else 'losing to'} the rest"
    )
    guide = "untreated units with a like past" if effect.method == "donors" else "the earlier periods"
    allowed = f"The estimate allows for that, but only as far as {guide} show how it goes on."
    yield Check(title, "caution", f"{finding} in {measure}, by {gap} a period. {allowed}")


def _placebo_dates(effect: PolicyEffect, found: PolicyChecks) -> Check:
    title, dates = "Placebo dates", found.placebo_dates
    if not dates:
        return Check(title, "assumed", "There are too few earlier periods to try the method on a made-up date.")
    clear = {back: one for back, one in dates.items() if abs(one.value) > _BEYOND_CHANCE * (one.high - one.value)}
    if not clear:
        tried = counted(len(dates), "earlier date")
        return Check(title, "passed", f"A made-up policy shows no more effect than chance allows, at {tried}.")
    back, worst = max(clear.items(), key=lambda item: abs(item[1].value))
    return Check(
        title,
        "failed" if abs(worst.value) > _TELLING * abs(effect.value) else "caution",
        f"A made-up policy {counted(back, 'period')} before the real one seems to have an effect of "
        f"{OutcomeScale(effect.outcome).size(worst.value)}. Either people acted early, or the forecast is wrong.",
    )


def _placebo_units(effect: PolicyEffect, found: PolicyChecks) -> Iterator[Check]:
    if found.as_large is None:
        return
    whom = "an untreated unit" if effect.adopters == 1 else f"{effect.adopters:,} untreated units"
    finding = f"Given to {whom}, a made-up policy shows an effect this large {percent(found.as_large)} of the time."
    yield Check("Placebo units", "passed" if found.as_large <= _RARE else "caution", finding)


def details(effect: PolicyEffect, found: PolicyChecks) -> list[Answer]:
    scale, answers = OutcomeScale(effect.outcome), []
    if found.placebo_dates:
        made_up = {f"{counted(back, 'period')} earlier": one for back, one in found.placebo_dates.items()}
        figure = scale.forest({"The real start": effect, **made_up}, "The real effect (blue) beside made-up ones")
        method = "The same method is run on earlier dates, without the periods in which the policy was really in force."
        answers.append(Answer("Placebo dates", _placebo_dates(effect, found).finding, (figure,), method=(method,)))
    if found.placebo_units is not None:
        gaps = sorted(found.placebo_units)
        bars = go.Histogram(x=gaps[:: 1 + len(gaps) // MOST_POINTS], nbinsx=30, marker_color=ACTUAL)
        title = "Made-up effects in single untreated units, and the real one (blue)"
        figure = chart(bars, title=title, x=f"Effect on {effect.outcome.text}", y="Units")
        figure.add_vline(effect.value, line_color=ESTIMATED).update_layout(xaxis_tickformat=scale.ticks)
        method = (
            "Each untreated unit is forecast from the others. Its error is scaled by how much it varied before the "
            "policy, beside the adopters."
        )
        answers.append(
            Answer("Placebo units", next(_placebo_units(effect, found)).finding, (figure,), method=(method,))
        )
    return answers
