"""What each slider shows, and the answer at each of its stops, worked out ahead of a drag."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ...basics import Floats, Value
from ...estimation.outcome import Outcome
from ...model.dials import Dial, dial
from ...model.evidence import encoded, own_spelling
from ...phrasing import cell
from ...queries.counterfactual import is_certain
from ...queries.unit_response import Unit, UnitResponse, respond_along
from ...table.column import Column
from .counterfactual import sentence, uncertainty
from .wording import summary

_BARS = 36
#: A slider is not previewed if that would take more values of variables than this, or more notes on other sliders.
_MOST_VALUES, _MOST_NOTES = 12_000_000, 8_000
_LET_GO = "Let go to see the interval."


def controls(
    unit: Unit, do: Mapping[str, Value], response: UnitResponse | None, treatment: str | None, target: str
) -> list[dict[str, Any]]:
    """The treatment first, then the outcome's other causes; the rest are folded away."""
    model, causes = unit.model, unit.model.graph.ancestors(target)
    names = sorted(set(model.order) - {target}, key=lambda k: (k not in causes, k != treatment, model.order.index(k)))
    found = []
    for name in names:
        column, actual = model.columns[name], unit.noise.actual[name]
        control = {
            "name": name,
            "actual": _typical(column, actual) if is_certain(actual) or not column.levels else None,
            "value": encoded(column, do[name]) if name in do else None,
            "folded": bool(causes) and name not in causes,
        }
        found.append(control | _state(unit, name, summary(column, actual, unit.draws_worth), do, response))
    return found


def _state(unit: Unit, name: str, was: str, do: Collection[str], response: UnitResponse | None) -> dict[str, Any]:
    """Where other changes take a variable, and the note beside it."""
    column, draws = unit.model.columns[name], response.world.get(name) if response else None
    if response is None or draws is None or name in do or np.array_equal(draws, unit.noise.actual[name]):
        return {"follows": None, "note": f"{'was' if name in do else 'is'} {was}"}
    becomes = summary(column, draws, response.draws_worth[name])
    return {"follows": float(f"{_typical(column, draws):.9g}"), "note": f"was {was}, becomes {becomes}"}


def _typical(column: Column, draws: Floats) -> float:
    return float(np.bincount(draws.astype(int)).argmax() if column.levels else draws.mean())


def _dial(unit: Unit, name: str) -> Dial:
    return dial(unit.model, name, float(unit.noise.actual[name].mean()))


def track(unit: Unit, name: str) -> dict[str, Any]:
    """A control's levels, or a slider's range with the histogram of the data that is drawn along it."""
    column, span = unit.model.columns[name], _dial(unit, name)
    ends = {"low": span.low, "high": span.high, "step": span.step}
    if column.levels:
        return ends | {"levels": [cell(level) for level in column.levels]}
    counts = np.histogram(column.values, _BARS, (span.low, span.high))[0]
    bars = np.sqrt(counts / max(counts.max(), 1)).round(2).tolist()
    return ends | {"bars": bars, "origin": column.origin and column.origin.isoformat(timespec="seconds")}


def preview(
    unit: Unit, others: Mapping[str, Value], name: str, outcome: Outcome, threshold: float | None
) -> list[dict[str, Any] | None]:
    """One frame for each stop of a slider, with the other changes in place; none if that is too much work.

    A frame comes from the same code as the answer that confirms it. None stands for a stop that is refused.
    """
    model, stops = unit.model, _dial(unit, name).stops
    reached = {name, *model.graph.descendants(name)}.difference(others)
    drawn = sum(unit.open_terms[one] for one in model.order) > 0
    if len(stops) * len(reached) > min(_MOST_NOTES, _MOST_VALUES / (len(unit.noise) if drawn else 1)):
        return []
    # The other models cost little if the unit is certain. Otherwise they are left out, unless the sentence needs them.
    upstream = {outcome.name, *model.graph.ancestors(outcome.name)}
    certain = not any(unit.open_terms[one] for one in upstream & reached - {name})
    certain &= all(is_certain(unit.noise.actual[one]) for one in upstream)
    in_full = certain or model.graph.has_doubt or not unit.others
    asked = unit if in_full else replace(unit, others=())
    was = {one: summary(model.columns[one], unit.noise.actual[one], unit.draws_worth) for one in reached}
    levels = len(model.columns[outcome.name].levels)

    def frame(stop: float, response: UnitResponse) -> dict[str, Any]:
        do = {**others, name: own_spelling(model.columns[name], stop)}
        draws = response.world[outcome.name]
        return {
            "sentence": sentence(asked, do, response),
            "uncertainty": uncertainty(asked, response, threshold) if in_full else _LET_GO,
            "cautions": response.cautions,
            "outcome": float(response.after.mean()),
            "shares": (np.bincount(draws.astype(int), minlength=levels) / len(draws)).tolist() if levels else None,
            "controls": {one: _state(unit, one, was[one], do, response) for one in reached - {outcome.name}},
        }

    responses = respond_along(asked, others, {name: stops}, outcome)
    return [frame(stop, response) if response else None for stop, response in zip(stops, responses, strict=True)]
