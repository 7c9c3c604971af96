"""The phrases that all answers about an effect share."""

from ...basics import Mask, Value
from ...estimation.contrast import Manipulation, Shifting
from ...estimation.response import Response
from ...phrasing import cell, counted, listing, number, settings
from ...table.column import spelled
from ..common.firmness import GraphWording
from ..common.outcome_scale import OutcomeScale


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


def scale_of(response: Response) -> OutcomeScale:
    return OutcomeScale(response.sample.measure, response.sample.is_chance)


def graph_wording(response: Response, change: Manipulation) -> GraphWording:
    return scale_of(response).wording(action(response, change))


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
