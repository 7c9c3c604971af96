"""Bounds on the probabilities of causation, and their values if the cause never prevents the effect."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias

import numpy as np

from ...basics import DEFAULT_SEED
from ...errors import InputError
from ...estimation.doubting import SPANS_RIVALS
from ...estimation.duration import refuse_duration
from ...estimation.estimate import POOR_OVERLAP, Estimate
from ...estimation.events import Event, default_event
from ...estimation.route import Approach
from ...graph.dag import Graph, Names, name_set
from ...graph.identification import Identification, identify
from ...graph.rivals import with_missed_edge
from ...model.model import Model
from ...model.simulation import draw_noise
from ...phrasing import percent
from ...table.table import Data, Table, as_table, plain_table
from .bounds import Bounds, Shares, all_bounds, spanned, surely_negative, with_monotone_points
from .evidence import CausalClaim, Observed, trial_shares
from .strata import Strata, Trial, count_trial, pooled

#: Four counts, such counts for each stratum, or the experiment's rows.
Experiment: TypeAlias = Trial | Sequence[int] | Mapping[str, Trial] | Data
_UNITS = 40_000
EvidenceSource = Literal["graph", "experiment", "both", "observation", "no path"]


@dataclass(frozen=True)
class Causation:
    #: Of those with the cause and the effect, the share who would have had no effect without the cause (PN).
    necessity: Bounds
    #: Of those with neither, the share who would have had the effect with the cause (PS).
    sufficiency: Bounds
    #: Of everyone, the share who would have the effect with the cause and not without it (PNS).
    both: Bounds
    claim: CausalClaim
    #: How the cause and the effect read when they do not hold.
    opposites: tuple[str, str]
    #: What told the chance of the effect under intervention. With "observation", nothing did.
    source: EvidenceSource
    #: That chance, with the cause and without.
    risks: tuple[float, float] | None
    rows_used: int
    trial: Trial | None
    assumptions: tuple[str, ...]
    #: Where the data contradict monotonicity, the graph or each other.
    contradictions: tuple[str, ...]
    cautions: tuple[str, ...]
    notes: tuple[str, ...]
    #: The share of the rows that the data have next to no counterpart for.
    unsupported: float = 0.0
    #: The cause's average effect, where the graph gave it. Its doubt is in each of the bounds' `low` and `high`.
    effect: Estimate | None = None

    @property
    def poor_overlap(self) -> bool:
        return self.unsupported > POOR_OVERLAP


@dataclass(eq=False)
class _Grounds:
    shares: Shares
    source: EvidenceSource
    rows: int = 0
    trial: Trial | None = None
    contradictions: list[str] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)
    notes: tuple[str, ...] = ()
    assumptions: tuple[str, ...] = ()
    unsupported: float = 0.0
    effect: Estimate | None = None
    rivals: list[Shares] = field(default_factory=list)


def causation(
    data: Data | Model | None,
    graph: Graph,
    treatment: str | Event,
    outcome: str | Event,
    *,
    experiment: Experiment | None = None,
    covariates: Names = (),
    subgroup: Event | None = None,
    monotonic: bool = False,
    approach: Approach | None = None,
    seed: int = DEFAULT_SEED,
) -> Causation:
    """How likely the cause was necessary for the effect, sufficient, or both.

    Args:
        data, graph, approach, seed: As for `effect`. With `data=None`, the experiment is used alone.
        treatment, outcome: A column of two values stands for its second ("yes", 1); any other needs an `Event`.
        experiment: A `Trial`, or the rows of a randomised experiment.
        covariates: The bounds are found within groups of these, which tightens them.
        subgroup: Limits the question to the rows where this holds.
        monotonic: Assumes that the cause never prevents the effect, which gives point values.

    Returns:
        Bounds on `necessity`, `sufficiency` and `both`, with any `contradictions` in the evidence.
    """
    refuse_duration(outcome, "A probability of causation")
    table = None if data is None else observed_table(data, seed)
    rows = as_table(experiment) if isinstance(experiment, Data) else None
    described = table or rows
    claim = CausalClaim(
        _event(described, treatment),
        _event(described, outcome),
        tuple(sorted(name_set(covariates))),
        subgroup and _event(described, subgroup),
    )
    found = identify(
        graph, claim.cause.column, claim.effect.column, set(graph.nodes).difference(table.kinds) if table else ()
    )
    if later := claim.conditioned & {*found.treatments, found.outcome, *graph.descendants(found.treatments)}:
        raise InputError(f"“{min(later)}” cannot define groups here: it must be settled before “{claim.cause.column}”.")
    trials = None if experiment is None else _trials(rows or experiment, described, claim)
    random = np.random.default_rng([seed, 1])
    if table is not None:
        evidence = _weighed(Observed(table, claim, found, approach or Approach(), random, seed), found, trials)
    elif trials is None:
        raise InputError("Give observed data, an experiment, or both.")
    else:
        evidence = _Grounds(trial_shares(trials, random), "experiment", trial=pooled(trials))

    assumptions = _assumptions(claim, evidence.source, graph, described) + evidence.assumptions
    bounds = [Bounds(0.0, 0.0, 0.0, 0.0)] * 3 if evidence.source == "no path" else list(all_bounds(evidence.shares))
    if monotonic:
        bounds = _with_points(bounds, evidence, claim, assumptions)
    for rival in evidence.rivals:
        others = list(all_bounds(rival))
        pointed = with_monotone_points(others, rival, evidence.rows, ()) if monotonic and rival.forced else others
        bounds = list(map(spanned, bounds, pointed))
    cause, effect = (
        event.opposite_text(described.column(event.column) if described else None)
        for event in (claim.cause, claim.effect)
    )
    necessity, sufficiency, both = bounds
    return Causation(
        necessity,
        sufficiency,
        both,
        claim=claim,
        opposites=(cause, effect),
        source=evidence.source,
        risks=_risks(evidence.shares),
        rows_used=evidence.rows,
        trial=evidence.trial,
        assumptions=assumptions,
        contradictions=tuple(evidence.contradictions),
        cautions=tuple(evidence.cautions),
        notes=evidence.notes,
        unsupported=evidence.unsupported,
        effect=evidence.effect,
    )


def observed_table(data: Data | Model, seed: int) -> Table:
    """A model stands for the rows that it would produce."""
    return plain_table(data.frame(draw_noise(data, _UNITS, seed).actual)) if isinstance(data, Model) else as_table(data)


def _event(table: Table | None, subject: str | Event) -> Event:
    if isinstance(subject, Event):
        is_date = table is not None and table.kinds.get(subject.column) == "date"
        return subject.as_written(table.column(subject.column)) if table and is_date else subject
    if table is None:
        return Event(str(subject), "is", 1)
    column = table.column(subject)
    event = default_event(column)
    if len(np.unique(column.values[~np.isnan(column.values)])) > 2:
        raise InputError(f"“{column.name}” has more than two values. Give a threshold or a level, as in {event!r}.")
    return event


def _trials(experiment: Experiment, table: Table | None, claim: CausalClaim) -> Mapping[str, Trial]:
    if isinstance(experiment, Table):
        return count_trial(
            experiment, claim.cause, claim.effect, Strata(table or experiment, claim.covariates), claim.subgroup
        )
    if isinstance(experiment, Mapping):
        return experiment
    if isinstance(experiment, Trial):
        return {"": experiment}
    if len(experiment) != 4:
        raise InputError("An experiment takes four counts: treated cases, treated, control cases and controls.")
    return {"": Trial(*experiment)}


def _risks(shares: Shares) -> tuple[float, float] | None:
    if shares.forced is None:
        return None
    given, kept = (float(np.clip(forced[:, 0].sum(), 0, 1)) for forced in shares.forced)
    return given, kept


def _weighed(observed: Observed, found: Identification, trials: Mapping[str, Trial] | None) -> _Grounds:
    """An experiment outranks the graph, which is then checked against it."""
    (by_graph, effect), sample = observed.by_graph(), observed.sample
    evidence = _Grounds(by_graph, "graph", sample.rows_used, notes=sample.account, assumptions=sample.assumptions)
    if trials is None and effect:
        evidence.effect, evidence.rivals = effect, observed.by_rivals(by_graph, effect)
    if trials is not None:
        evidence.shares, evidence.source, evidence.trial = observed.with_trials(trials), "both", pooled(trials)
        if by_graph.forced and evidence.shares.forced:
            gaps = np.subtract(by_graph.forced, evidence.shares.forced).sum(axis=1)
            if surely_negative([gaps, -gaps]):
                evidence.contradictions.append(
                    "The experiment disagrees with what the graph makes of the table. The graph may lack a common "
                    "cause of treatment and outcome. These bounds rest on the experiment."
                )
    elif not (found.affects or with_missed_edge(found)):
        return replace(evidence, source="no path")
    elif effect is None:
        evidence.source = "observation"
        evidence.cautions.append(
            found.obstacle.message
            if found.obstacle
            else "The graph identifies the effect, but it cannot be estimated for these columns and groups."
        )
    else:
        evidence.cautions, evidence.unsupported = list(effect.cautions), effect.unsupported
    margins = evidence.shares.margins()
    other = "The experiment" if trials is not None else "The effect that the graph implies"
    if margins and surely_negative(margins):
        raise InputError(
            f"{other} and the table contradict each other: no one population could give both. Everyone seen with an "
            "outcome under a treatment would have it if assigned that treatment, yet the experiment's rate falls "
            "outside what that allows. Check the counts, or use one source alone."
        )
    if margins and np.min(margins, axis=(0, 1))[0] < -1e-9:
        evidence.cautions.append(
            f"{other} and the table disagree, by no more than chance explains. The nearest rates that fit both were "
            "used."
        )
    return evidence


def _with_points(
    bounds: list[Bounds], evidence: _Grounds, claim: CausalClaim, assumptions: tuple[str, ...]
) -> list[Bounds]:
    shares = evidence.shares
    if evidence.source == "no path":
        return bounds
    if shares.forced is None:
        evidence.cautions.append(
            "Monotonicity gives a single value only together with an experiment or an identified effect."
        )
        return bounds
    if surely_negative([shares.y - shares.forced[1], shares.forced[0] - shares.y, *shares.monotone_numerators()]):
        given, kept = map(percent, _risks(shares) or ())
        evidence.contradictions.append(
            f"The data contradict monotonicity, so no single values are given. It requires the chance that "
            f"{claim.effect.text} to be lowest without the cause ({kept}), highest with it ({given}) and in between as "
            f"observed ({percent(shares.y[:, 0].sum())}), in every group as well."
        )
        return bounds
    if min(draws[0] for draws in shares.monotone_numerators()) < -1e-9:
        evidence.cautions.append("The data lean against monotonicity, by no more than chance explains.")
    monotone = (*assumptions, "Monotonicity, for the single values: the cause never prevents the outcome for anyone.")
    return with_monotone_points(bounds, shares, evidence.rows, monotone)


def _assumptions(claim: CausalClaim, source: EvidenceSource, graph: Graph, table: Table | None) -> tuple[str, ...]:
    stated = {
        "graph": ["The graph is right, with no common cause of treatment and outcome missing."],
        "no path": ["The graph is right."],
        "experiment": [
            "The experiment was randomised. The answer is about people like its participants, treated by chance."
        ],
        "both": [
            "The experiment was randomised, and its participants come from the same population as the table's rows."
        ],
        "observation": [],
    }[source]
    if graph.has_doubt and source in ("graph", "no path"):
        stated = [SPANS_RIVALS]
    if claim.subgroup and source in ("experiment", "both"):
        stated.append(f"The experiment's counts are of those for whom {claim.subgroup.text}.")
    if outside := sorted(claim.conditioned.difference(graph.nodes)):
        stated += [
            f"“{name}”, which is not in the graph, is settled before the treatment and opens no path."
            for name in outside
        ]
    if table is not None and len(table.column(claim.cause.column).levels) != 2:
        stated.append(
            f"Moving “{claim.cause.column}” to the other side gives it a value typical of similar rows there."
        )
    return tuple(stated)
