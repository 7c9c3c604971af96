"""The effect that travels along chosen paths only: they carry the treated value, and all others the control."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cache, partial

import numpy as np

from ..basics import DEFAULT_SEED, Floats, Progress, Value, no_progress
from ..errors import InputError, NotIdentified
from ..estimation.contrast import Contrast
from ..estimation.doubting import SPANS_RIVALS
from ..estimation.duration import refuse_spells
from ..estimation.effect import Effect
from ..estimation.estimate import Estimate, Linearised
from ..estimation.events import Subject, column_name, shown_value
from ..estimation.fitting import Source, as_source, column_of, fit_response, plan_for
from ..estimation.nested import NestedRegression, Stage
from ..estimation.response import Response
from ..estimation.route import Approach
from ..estimation.routes.simulated import DRAWS, Simulated
from ..estimation.sampling import widened
from ..estimation.stage_forms import Parts
from ..graph.adjustment import Adjustment
from ..graph.causal_paths import CausalPath, CausalPaths
from ..graph.dag import Edge, Graph
from ..graph.id_algorithm import without_unmeasured
from ..graph.identification import identify
from ..model.fitting import fit
from ..model.model import Model
from ..model.simulation import Feed, Noise, Set, simulate
from ..phrasing import quoted
from ..table.table import Data, Table
from .parts import Total, summary, unmeasured_nodes
from .rival_parts import LinearPaths, RivalParts

Choice = frozenset[CausalPath]


@dataclass(frozen=True, kw_only=True)
class PathEffect(Estimate):
    """A difference in `scale`. With a `witness`, no data could give it: only the model's form does."""

    paths: tuple[CausalPath, ...]
    witness: str | None
    #: Along all paths, exactly as `effect` gives it.
    total: Effect
    treated: Value
    control: Value
    scale: str
    is_probability: bool
    notes: tuple[str, ...]

    @property
    def identified(self) -> bool:
        return self.witness is None


#: By choice of paths: the effect, unless the rows cannot show it, and the notes on those rows.
_Found = dict[Choice, tuple[Estimate | None, tuple[str, ...]]]


def path_effect(
    data: Data | Model,
    graph: Graph,
    treatment: str,
    outcome: Subject,
    paths: Iterable[Sequence[str]] = (),
    edges: Iterable[Edge] = (),
    *,
    treated: Value = 1,
    control: Value = 0,
    approach: Approach | None = None,
    seed: int = DEFAULT_SEED,
    progress: Progress = no_progress,
) -> PathEffect:
    """The effect when the chosen paths carry the treated value, and all others the control.

    Args:
        data, graph, treatment, outcome, treated, control, approach, seed, progress: As for `effect`.
        paths: Each is a list of names from the treatment to the outcome.
        edges: Every path made wholly of these is chosen too.

    Returns:
        The effect along those paths, the `total` along all, and any recanting `witness`.
    """
    source, contrast = as_source(data), Contrast((treated,), (control,))
    refuse_spells(outcome, "An effect along paths")
    routes = measured_paths(source, graph, str(treatment), column_name(outcome))
    chosen = routes.chosen(paths, edges)
    response = fit_response(source, plan_for(source, graph, [routes.treatment], outcome, contrast, approach, seed))
    return follow_paths(source, response, contrast, graph, [chosen], progress)[0]


def measured_paths(source: Source, graph: Graph, treatment: str, outcome: str) -> CausalPaths:
    """Paths are told apart only by their measured variables."""
    unmeasured = unmeasured_nodes(source, graph)
    identify(graph, treatment, outcome, unmeasured)
    return CausalPaths(without_unmeasured(graph, unmeasured), treatment, outcome)


def follow_paths(
    source: Source,
    response: Response,
    contrast: Contrast,
    graph: Graph,
    choices: Sequence[Iterable[Sequence[str]]],
    progress: Progress = no_progress,
) -> list[PathEffect]:
    """One effect for each choice of paths, from shared fits."""
    routes = measured_paths(source, graph, response.route.treatments[0], response.route.outcome)
    chosen, total = [routes.chosen(paths, ()) for paths in choices], Total(response, contrast)
    assert total.effect is not None
    found: _Found = {
        choice: (total.effect, response.sample.account) for choice in chosen if len(choice) == routes.count
    }
    if some := [choice for choice in chosen if choice not in found]:
        if isinstance(source, Table):
            found |= _estimated(source, total, routes, some, progress)
        else:
            found |= _simulated(source, total, routes, some, progress)
        rivals = RivalParts(source, graph, total, routes.nodes)
        for choice in some:
            estimate, notes = found[choice]
            found[choice] = estimate and rivals.widened(estimate, partial(LinearPaths.along, paths=choice)), notes
    treatment, effects = column_of(source, routes.treatment), []
    for choice in chosen:
        estimate, notes = found[choice]
        if estimate is None:
            raise InputError(
                f"In these rows “{routes.treatment}” and the variables after it do not vary apart from each other and "
                "their causes, so the paths cannot be told apart."
            )
        effects.append(
            PathEffect(
                **{field.name: getattr(estimate, field.name) for field in fields(Estimate)},
                paths=tuple(sorted(choice, key=lambda path: (len(path), path))),
                witness=routes.witness(choice),
                total=total.effect,
                treated=shown_value(treatment, contrast.treated[0]),
                control=shown_value(treatment, contrast.control[0]),
                scale=response.plan.outcome.scale,
                is_probability=response.plan.outcome.is_chance,
                notes=notes,
            )
        )
    return effects


def _basis(total: Total, rows: int, witness: str | None) -> Estimate:
    if not rows:
        return total.basis(rows, total.response.assumptions, ())
    form = f"The fitted model has the right form: “{witness}” has the same noise under both treatment values."
    graph = "The graph is right, with no common cause missing, and the interval takes it as given."
    graph = SPANS_RIVALS if total.effect and total.effect.doubt else graph
    return total.basis(rows, [graph, *total.response.sample.assumptions, *([form] if witness else [])], ())


def _estimated(table: Table, total: Total, routes: CausalPaths, choices: list[Choice], progress: Progress) -> _Found:
    """By regression where the graph identifies the effect, and otherwise from a fitted model."""
    graph = routes.graph
    for choice in choices:
        if tied := routes.tied_children(choice, graph.intervened(routes.treatment).ancestors(routes.outcome)):
            raise NotIdentified(
                f"A hidden common cause ties {quoted(sorted(tied))} together, so the paths through them cannot be told "
                "apart. Choose all of those paths or none, or measure that cause."
            )
    if obstacle := identify(graph, routes.treatment, routes.outcome).obstacle:
        raise NotIdentified(obstacle.message)
    found: _Found = {}
    if (
        covariates := Adjustment(graph, frozenset({routes.treatment}), frozenset(routes.nodes)).optimal_set
    ) is not None:
        direct = [one for one in choices if not (routes.witness(one) or routes.tied_children(one, covariates))]
        found = _regressed(table, total, routes, direct, sorted(covariates)) if direct else {}
    progress(0.5)
    if rest := [choice for choice in choices if choice not in found]:
        relevant = graph.subgraph(graph.ancestors(routes.outcome) | {routes.outcome})
        found |= _simulated(fit(table, relevant, seed=total.response.plan.seed), total, routes, rest, progress)
    return found


def _regressed(table: Table, total: Total, routes: CausalPaths, choices: list[Choice], earlier: list[str]) -> _Found:
    """The edge g-formula (Shpitser and Tchetgen Tchetgen 2016), one regression for each run of variables."""
    treatment, between = routes.treatment, routes.nodes[:-1]
    sample = widened(total.response.sample, table, [treatment, *between], earlier)
    arms = [sample.columns[treatment].encode(value) for value in (*total.contrast.control, *total.contrast.treated)]
    blocks = routes.blocks(earlier)[::-1]
    stages = [Stage((treatment, *between[: routes.nodes.index(names[0])], *earlier)) for _, names in blocks]
    regression = NestedRegression(sample, stages, Parts(treatment, between, {treatment: arms}), total.multipliers)

    def mean(entered: set[str]) -> Linearised:
        return regression.mean([{treatment: arms[children <= entered]} for children, _ in blocks])

    base, found = mean(set()), {}
    whole = mean(set(routes.nodes)) - base
    for choice in choices:
        part = mean({path[1] for path in choice}) - base
        draws = total.multipliers.draws(part + total.reconciling(part, whole)[0])
        found[choice] = summary(draws, _basis(total, sample.rows_used, None)), sample.account
    return found


def _simulated(model: Model, total: Total, routes: CausalPaths, choices: list[Choice], progress: Progress) -> _Found:
    if not isinstance(response := total.response, Simulated):
        # Twenty draws for each row keep the simulation's error far below that of the rows.
        response = Simulated(model, response.plan, draws=int(np.clip(20 * model.rows_used, DRAWS / 5, DRAWS)))
    worlds = total.contrast.worlds(response)

    def outcomes(version: Model, noise: Noise) -> list[Floats]:
        base, whole = (
            simulate(version, noise, response.changes(one, len(noise))) for one in (worlds.second, worlds.first)
        )

        @cache
        def reached(arriving: Choice) -> Floats:
            """The variable where these paths end, when they alone carry the treated value."""
            name = next(iter(arriving))[-1]
            if name == routes.treatment:
                return whole[name]
            # Only edges are fed, so whatever stands in for a hidden cause keeps its actual value.
            carried = {
                one: frozenset(path[:-1] for path in arriving if path[-2] == one) for one in version.parents[name]
            }
            feeds = [Feed(one, name, reached(paths) if paths else base[one]) for one, paths in carried.items()]
            others = [Set(other, noise.actual[other]) for other in routes.nodes if other != name]
            return simulate(version, noise, [*feeds, *others])[name]

        return [base[routes.outcome], whole[routes.outcome], *map(reached, choices)]

    base, whole, *means = response.means(outcomes, worlds.group, progress)
    assert total.difference is not None
    # Refitting knows nothing of clusters or of poor overlap, so a part is widened as its total would be.
    stretch = max(1.0, total.difference.margin / ((whole - base).margin or np.inf))
    found: _Found = {}
    for choice, mean in zip(choices, means, strict=True):
        part = mean - base
        margin, basis = stretch * part.margin, _basis(total, model.rows_used, routes.witness(choice))
        found[choice] = replace(basis, value=part.value, low=part.value - margin, high=part.value + margin), model.notes
    return found
