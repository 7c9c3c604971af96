"""The effect that travels along chosen paths only: they carry the treated value, and all others the control."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from ..basics import DEFAULT_SEED, Floats, Progress, Value, no_progress
from ..errors import InputError, NotIdentified
from ..estimation.estimate import Estimate
from ..estimation.events import Event, column_name
from ..estimation.multipliers import Draws
from ..estimation.nested import Stage
from ..estimation.stage_forms import Roles
from ..graph.adjustment import Adjustment
from ..graph.causal_paths import CausalPath, CausalPaths
from ..graph.dag import Edge, Graph
from ..graph.id_algorithm import without_unmeasured
from ..graph.identification import identify
from ..model.confounding import unidentified
from ..model.fitting import fit
from ..model.model import Model
from ..model.simulation import Feed, Noise, Set, simulate
from ..phrasing import quoted
from ..table.column import Column
from ..table.table import Data, Table, as_table
from .model_means import model_means, model_note
from .sample import Sample, Scale, as_input, contrast, model_value, shown_value, summary

Choice = frozenset[CausalPath]


@dataclass(frozen=True, kw_only=True)
class PathEffect(Estimate):
    """A difference in `scale`. With a `witness`, no data could give it: only the model's form does."""

    paths: tuple[CausalPath, ...]
    witness: str | None
    #: Along all paths, by the same method.
    total: Estimate
    treated: Value
    control: Value
    scale: str
    is_probability: bool
    cautions: tuple[str, ...]
    notes: tuple[str, ...]

    @property
    def identified(self) -> bool:
        return self.witness is None


@dataclass(frozen=True, eq=False)
class _Question:
    routes: CausalPaths
    scale: Scale
    arms: tuple[float, float]
    seed: int
    progress: Progress


@dataclass(frozen=True, eq=False)
class _Effects:
    total: Draws
    by_choice: Mapping[Choice, Draws]
    rows_used: int
    notes: tuple[str, ...]
    cautions: tuple[str, ...] = ()


def path_effect(
    data: Data | Model,
    graph: Graph,
    treatment: str,
    outcome: str | Event,
    paths: Iterable[Sequence[str]] = (),
    edges: Iterable[Edge] = (),
    *,
    treated: Value = 1,
    control: Value = 0,
    seed: int = DEFAULT_SEED,
    progress: Progress = no_progress,
) -> PathEffect:
    """Along `paths`, each a list of names from treatment to outcome, and every path made wholly of `edges`."""
    chosen = CausalPaths(measured_graph(data, graph, treatment, outcome), str(treatment), column_name(outcome)).chosen(
        paths, edges
    )
    return path_effects(
        data, graph, treatment, outcome, [chosen], treated=treated, control=control, seed=seed, progress=progress
    )[0]


def measured_graph(data: Data | Model, graph: Graph, treatment: str, outcome: str | Event) -> Graph:
    """Paths are told apart only by their measured variables."""
    if isinstance(data, Model):
        data.graph.require(graph.nodes)
    unmeasured = set() if isinstance(data, Model) else set(graph.nodes).difference(as_table(data).kinds)
    identify(graph, treatment, column_name(outcome), unmeasured)
    return without_unmeasured(graph, unmeasured)


def path_effects(
    data: Data | Model,
    graph: Graph,
    treatment: str,
    outcome: str | Event,
    choices: Sequence[Iterable[Sequence[str]]],
    *,
    treated: Value = 1,
    control: Value = 0,
    seed: int = DEFAULT_SEED,
    progress: Progress = no_progress,
) -> list[PathEffect]:
    """One effect for each choice of paths, from shared fits."""
    source = data if isinstance(data, Model) else as_table(data)
    column = source.columns.__getitem__ if isinstance(source, Model) else source.column
    routes = CausalPaths(measured_graph(source, graph, treatment, outcome), str(treatment), column_name(outcome))
    scale, cause = Scale.of(column(routes.outcome), outcome), column(routes.treatment)
    question = _Question(routes, scale, contrast(cause, control, treated), seed, progress)
    chosen = [routes.chosen(paths, ()) for paths in choices]
    witnesses = {choice: routes.witness(choice) for choice in chosen}
    if isinstance(source, Model):
        found = [_simulated(source, question, chosen)]
    else:
        found = _estimated(source, question, witnesses)

    def result(choice: Choice) -> PathEffect:
        effects = next(effects for effects in found if choice in effects.by_choice)
        assumptions = _assumptions(effects.rows_used, witnesses[choice])
        estimate, total = (
            summary(draws, effects.rows_used, assumptions) for draws in (effects.by_choice[choice], effects.total)
        )
        if estimate is None or total is None:
            raise InputError(
                f"In these rows “{treatment}” and the variables after it do not vary apart from each other and their "
                "causes, so the paths cannot be told apart."
            )
        return PathEffect(
            **vars(estimate),
            paths=tuple(sorted(choice, key=lambda path: (len(path), path))),
            witness=witnesses[choice],
            total=total,
            treated=shown_value(cause, question.arms[1]),
            control=shown_value(cause, question.arms[0]),
            scale=scale.text,
            is_probability=scale.event is not None,
            cautions=effects.cautions,
            notes=effects.notes,
        )

    return [result(choice) for choice in chosen]


def _assumptions(rows_used: int, witness: str | None) -> tuple[str, ...]:
    if not rows_used:
        return ("The equations are right.",)
    form = f"The fitted model has the right form: “{witness}” has the same noise under both treatment values."
    return (
        "The graph is right, with no common cause missing, and the interval takes it as given.",
        *([form] if witness else []),
    )


def _estimated(table: Table, question: _Question, witnesses: dict[Choice, str | None]) -> list[_Effects]:
    """By regression where the graph identifies the effect, and otherwise from a fitted model."""
    routes, graph = question.routes, question.routes.graph
    adjustment = Adjustment(graph, frozenset({routes.treatment}), frozenset(routes.nodes))
    covariates = adjustment.optimal_set
    for choice in witnesses:
        if tied := routes.tied_children(choice, graph.intervened(routes.treatment).ancestors(routes.outcome)):
            raise NotIdentified(
                f"A hidden common cause ties {quoted(sorted(tied))} together, so the paths through them cannot be told "
                "apart. Choose all of those paths or none, or measure that cause."
            )
    if obstacle := identify(graph, routes.treatment, routes.outcome).obstacle:
        raise NotIdentified(obstacle.message)
    found, direct = [], []
    if covariates is not None:
        direct = [one for one, witness in witnesses.items() if not (witness or routes.tied_children(one, covariates))]
        found += [_regressed(table, question, direct, covariates)] if direct else []
    if rest := [choice for choice in witnesses if choice not in direct]:
        relevant = graph.subgraph(graph.ancestors(routes.outcome) | {routes.outcome})
        found.append(_simulated(fit(table, relevant, seed=question.seed), question, rest))
    return found


def _regressed(table: Table, question: _Question, choices: list[Choice], covariates: frozenset[str]) -> _Effects:
    """The edge g-formula (Shpitser and Tchetgen Tchetgen 2016), one regression for each run of variables."""
    routes, arms = question.routes, question.arms
    treatment, between, earlier = routes.treatment, routes.nodes[:-1], sorted(covariates)
    outcome = Column(routes.outcome, "continuous", question.scale.amounts(question.scale.column.values))
    sample = Sample([as_input(table.column(name)) for name in (treatment, *between, *earlier)], outcome, question.seed)
    sample.require_variation([treatment])
    sample.pool_levels([*between, *earlier])
    blocks = routes.blocks(covariates)[::-1]
    stages = [Stage((treatment, *between[: routes.nodes.index(names[0])], *earlier)) for _, names in blocks]
    regression = sample.regression(stages, Roles(treatment, between, {treatment: arms}))
    question.progress(0.5)

    def mean(entered: set[str]) -> Draws:
        return regression.mean([{treatment: arms[children <= entered]} for children, _ in blocks], sample.multipliers)

    base = mean(set())
    effects = {choice: mean({path[1] for path in choice}) - base for choice in choices}
    cautions = (
        *sample.outside_data(treatment, arms),
        *sample.poor_overlap(treatment, covariates, arms),
        *sample.few_cases(),
    )
    return _Effects(mean(set(routes.nodes)) - base, effects, sample.rows_used, tuple(sample.notes), cautions)


def _simulated(model: Model, question: _Question, choices: list[Choice]) -> _Effects:
    routes = question.routes
    if reason := unidentified(model, [routes.treatment]).get(routes.outcome):
        raise NotIdentified(reason)
    control, treated = (model_value(model.columns[routes.treatment], arm) for arm in question.arms)

    def outcomes(version: Model, noise: Noise) -> list[Floats]:
        base = replace(noise, actual=simulate(version, noise, [Set(routes.treatment, control)]))

        @cache
        def reached(arriving: Choice) -> Floats:
            """The variable where these paths end, when they alone carry the treated value."""
            name = next(iter(arriving))[-1]
            if name == routes.treatment:
                return np.full(len(noise), treated)
            parents = {path[-2] for path in arriving}
            feeds = [
                Feed(one, name, reached(frozenset(path[:-1] for path in arriving if path[-2] == one)))
                for one in parents
            ]
            later = [Set(other, base.actual[other]) for other in routes.nodes if other != name]
            return simulate(version, base, [*feeds, *later])[name]

        whole = simulate(version, base, [Set(routes.treatment, treated)])[routes.outcome]
        return [
            question.scale.amounts(values) for values in (base.actual[routes.outcome], whole, *map(reached, choices))
        ]

    base, whole, *means = model_means(model, outcomes, question.seed, question.progress)
    effects = {choice: mean - base for choice, mean in zip(choices, means, strict=True)}
    return _Effects(whole - base, effects, model.rows_used, (*model.notes, model_note(model)))
