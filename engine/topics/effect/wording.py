"""The phrases that all answers about an effect share."""

from collections.abc import Mapping

import plotly.graph_objects as go

from ...basics import Mask, Value
from ...estimation.contrast import Manipulation, Shifting
from ...estimation.estimate import Estimate
from ...estimation.response import Response
from ...phrasing import cell, counted, listing, number, percent, settings
from ...table.column import spelled
from ..common.charts import interval_chart
from ..common.firmness import GraphWording


def _spelled(response: Response, values: tuple[Value, ...]) -> dict[str, str]:
    columns = response.sample.columns
    return {
        name: spelled(value, columns[name].origin)
        for name, value in zip(response.route.treatments, values, strict=True)
    }


def assignment(response: Response, values: tuple[Value, ...]) -> str:
    return settings(_spelled(response, values))


def action(response: Response, change: Manipulation) -> str:
    """As in "setting dose to 2 rather than 1"."""
    if isinstance(change, Shifting):
        by = number(abs(change.by)) + " days" * (response.sample.treatments[0].origin is not None)
        verb = f"adding {by} to" if change.by >= 0 else f"taking {by} from"
        own = f"each row's own {response.treatment_names}"
        return f"{verb} {own}" if change.times == 1 else f"multiplying {own} by {number(change.times)}"
    treated, control = _spelled(response, change.treated), _spelled(response, change.control)
    return "setting " + listing(
        f"{name} to {treated[name]}" + f" rather than {control[name]}" * bool(first != second)
        for name, first, second in zip(treated, change.treated, change.control, strict=True)
    )


def within_step(response: Response, sentence: str) -> str:
    """Says so, if the effect is that within one step of a series."""
    step = response.sample.timing.within
    return f"Within the same {step}, {sentence[0].lower()}{sentence[1:]}" if step else sentence


def world_names(response: Response, change: Manipulation) -> tuple[str, str]:
    if isinstance(change, Shifting):
        return "After the change", "As it is"
    first, second = assignment(response, change.treated), assignment(response, change.control)
    return (
        f"{'Actual:' if change.among == 'treated' else 'If'} {first}",
        f"{'Actual:' if change.among == 'untreated' else 'If'} {second}",
    )


def size(response: Response, difference: float) -> str:
    """A difference in the outcome's units."""
    return f"{number(100 * difference)} percentage points" if response.sample.is_chance else number(difference)


def graph_wording(response: Response, change: Manipulation) -> GraphWording:
    scale, unit = (100, " percentage points") if response.sample.is_chance else (1, "")
    return GraphWording(action(response, change), response.sample.measure.text, lambda one: number(scale * one), unit)


def level(response: Response, mean: float) -> str:
    return percent(min(max(mean, 0), 1)) if response.sample.is_chance else number(mean)


def span(response: Response, estimate: Estimate) -> str:
    """A narrow interval gets more digits, so that its ends differ."""
    width = estimate.high - estimate.low
    digits = 3 + sum(abs(estimate.value) > times * width > 0 for times in (10, 100))
    scale, unit = (100, " percentage points") if response.sample.is_chance else (1, "")
    return f"{number(scale * estimate.low, digits)} to {number(scale * estimate.high, digits)}{unit}"


def rows_used(response: Response) -> str:
    sample = response.sample
    if response.is_simulated:
        return f"Simulated: {sample.rows:,} units."
    column = sample.treatments[0]
    arms = {f"{column.name} = {cell(value)}": column.values == place for place, value in enumerate(column.levels)}

    def by_arm(rows: Mask) -> str:
        return f" ({listing(f'{int((arm & rows).sum()):,} with {name}' for name, arm in arms.items())})" if arms else ""

    sentences = [f"Rows used: {int(sample.observed.sum()):,}{by_arm(sample.observed)}."]
    if missing := int((~sample.observed).sum()):
        sentences.append(
            f"{response.route.outcome} is missing in {counted(missing, 'more row')}{by_arm(~sample.observed)}; "
            "similar rows are weighted up to stand in for them."
        )
    return " ".join([*sentences, *sample.notes])


def effect_axis(response: Response) -> str:
    return f"Effect on {response.sample.measure.text}"


def forest(response: Response, estimates: Mapping[str, Estimate], title: str, marked: int = 1) -> go.Figure:
    rows = [(name, one, f"{size(response, one.value)} ({span(response, one)})") for name, one in estimates.items()]
    figure = interval_chart(rows, title, effect_axis(response), marked)
    figure.layout.xaxis.tickformat = tick_format(response)
    return figure


def tick_format(response: Response) -> str:
    return ".3~%" if response.sample.is_chance else ""
