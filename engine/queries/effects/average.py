"""The average effect of setting a treatment, or of changing each row's own value of it."""

from collections.abc import Sequence
from dataclasses import replace

from ...basics import DEFAULT_SEED, Progress, Value, no_progress
from ...estimation.contrast import Among, Shifting, named_contrast
from ...estimation.cutoff_rule import rule_behind
from ...estimation.duration_signs import unsettled_duration
from ...estimation.effect import Effect, summarise
from ...estimation.events import Subject
from ...estimation.fitting import as_source, respond
from ...estimation.route import Approach
from ...graph.dag import Graph
from ...model.model import Model
from ...table.table import Data, Table


def effect(
    data: Data | Model,
    graph: Graph,
    treatment: str | Sequence[str],
    outcome: Subject,
    treated: Value | Sequence[Value] = 1,
    control: Value | Sequence[Value] = 0,
    among: Among = "all",
    *,
    approach: Approach | None = None,
    seed: int = DEFAULT_SEED,
    progress: Progress = no_progress,
) -> Effect:
    """The mean outcome if the treatment were set to `treated`, minus that at `control`.

    Args:
        data: A table, or a model, which is simulated on its own graph.
        graph: Picks the method: adjustment, else the front door, else the ID formula, else an instrument.
        treatment, treated, control: The column and its two values, or a list of each to set several together.
        outcome: A column, an `Event` for its chance, or a `Duration`.
        among: "all", "treated", "untreated" or "overlap": whom the average is over.
        approach: Overrides the method, the covariates or the clusters.
        seed, progress: For the folds; called with the share done.

    Returns:
        The effect with its 95% interval, assumptions and cautions.
    """
    names, contrast = named_contrast(treatment, treated, control, among)
    source = as_source(data)
    found = summarise(respond(source, graph, names, outcome, contrast, approach, seed, progress), contrast)
    cautions = [*found.cautions, *unsettled_duration(source, outcome, names)]
    if isinstance(source, Table) and (rule := rule_behind(source, graph, found)):
        cautions.append(f"{rule.text} `cutoff_effect` compares the rows near that cutoff.")
    return replace(found, cautions=tuple(cautions))


def shift_effect(
    data: Data | Model,
    graph: Graph,
    treatment: str,
    outcome: Subject,
    by: float | None = None,
    times: float = 1.0,
    *,
    approach: Approach | None = None,
    seed: int = DEFAULT_SEED,
    progress: Progress = no_progress,
) -> Effect:
    """The change in the mean outcome if each row's own value of the treatment were changed.

    Args:
        data, graph, treatment, outcome, approach, seed, progress: As for `effect`.
        by, times: The treatment is multiplied by `times` and raised `by` so much. With neither, it is raised by 1.

    Returns:
        The effect, against leaving the treatment alone.
    """
    shift = Shifting(float(times == 1) if by is None else by, times)
    return summarise(respond(data, graph, [treatment], outcome, shift, approach, seed, progress), shift)
