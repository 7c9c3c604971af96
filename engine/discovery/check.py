"""Does a graph fit the data? Tests the independences that it implies, and finds the edges that would mend it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import groupby

import numpy as np

from ..basics import DEFAULT_SEED, Mask, Progress, no_progress
from ..errors import InputError
from ..graph.claims import ImpliedClaims, IndependenceClaim
from ..graph.dag import Edge, Graph
from ..stats.conditional import Conditioned, probe, usable_rows
from ..stats.independence import FEW_ROWS, holm
from ..stats.rows import shuffled_rows, take
from ..stats.series.past import Past, on_one_scale
from ..stats.units import with_units
from ..table.column import Column
from ..table.table import Data, as_table
from . import tuning
from .residual_check import ResidualCheck, check_residuals
from .series.claims import SeriesClaims, SeriesTest, with_edge_for

MOST_ROWS = 5_000
_MOST_MENDS = 60


@dataclass(frozen=True)
class TestedClaim:
    claim: IndependenceClaim
    #: Corrected by Holm's method for all the claims tested.
    p_value: float
    #: The share of the subject's remaining variation that the other variable explains.
    strength: float
    rows_used: int


@dataclass(frozen=True)
class Contradiction:
    tested: TestedClaim
    #: An edge that mends it. Its opposite would too, unless that closes a cycle.
    edge: Edge
    #: Neither variable has a cause in the graph, so the graph may just not have meant to say how they relate.
    between_roots: bool
    #: How many steps of time the edge takes.
    lag: int = 0


@dataclass(frozen=True)
class GraphCheck:
    #: Least believable first.
    claims: tuple[TestedClaim, ...]
    #: Strongest first, and only those that the mends before them leave unexplained.
    contradictions: tuple[Contradiction, ...]
    #: False if the list of contradictions was cut short.
    complete: bool
    #: Claims with too few complete rows for what they hold fixed.
    untested: int
    #: Of the graph with its contradictions mended, so that no fault is reported twice.
    residuals: ResidualCheck
    rows_used: int
    rows_in_table: int

    @property
    def rejected(self) -> bool:
        return bool(self.contradictions) or self.residuals.rejected


class _Tester:
    """Each claim is tested on the rows that are complete for it, so that scattered gaps cost little."""

    def __init__(self, columns: Mapping[str, Column]) -> None:
        self._columns = columns
        self._probe = cache(lambda name: probe(columns[name]))
        self._known = {name: ~np.isnan(column.values) for name, column in columns.items()}
        self._conditioned = lru_cache(8)(self._condition)

    def _condition(self, subject: str, given: tuple[str, ...]) -> tuple[Conditioned | None, Mask]:
        columns = [self._columns[name] for name in (subject, *given)]
        present = usable_rows(columns[0], columns[1:])
        if present.sum() < FEW_ROWS:
            return None, present
        first, *others = take(columns, np.flatnonzero(present))
        return Conditioned(first, others), present

    def __call__(self, claims: Iterable[IndependenceClaim]) -> Iterator[TestedClaim]:
        """Those that can be tested, with p-values not yet corrected. A run of claims on one subject shares its work."""
        for condition, run in groupby(claims, lambda claim: (claim.subject, claim.given)):
            conditioned, present = self._conditioned(*condition)
            if conditioned is None or not conditioned.testable:
                continue
            rows = {claim: int(np.count_nonzero(present & self._known[claim.other])) for claim in run}
            enough = [claim for claim, count in rows.items() if count >= FEW_ROWS]
            tests = conditioned.tests([self._probe(claim.other) for claim in enough], np.flatnonzero(present))
            for claim, found in zip(enough, tests, strict=True):
                yield TestedClaim(claim, found.p_value, found.strength, rows[claim])


def check_graph(data: Data, graph: Graph, seed: int = DEFAULT_SEED, progress: Progress = no_progress) -> GraphCheck:
    """Test a graph against the data, on at most 5,000 random rows.

    Args:
        data: The table.
        graph: The graph on trial.
        seed: Picks the rows.
        progress: Called with the share that is done. It may raise, to cancel.

    Returns:
        Each claim's test, the contradictions with edges that mend them, the test of the residuals, and `rejected`.
    """
    table = as_table(data)
    if len(graph.nodes) < 2:
        raise InputError("A graph needs at least two variables before it can be checked.")
    if (line := table.timeline) is not None and line.is_long:
        return _check_series(Past(line, on_one_scale(line, map(table.column, graph.nodes)), seed=seed), graph, progress)
    whole = with_units(table, [table.column(name) for name in graph.nodes])
    if len(table.frame) < FEW_ROWS:
        raise InputError(f"Checking a graph takes at least {FEW_ROWS} rows, and there are {len(table.frame)}.")
    columns = {column.name: column for column in take(whole, shuffled_rows(whole, seed)[:MOST_ROWS])}
    test, claims = _Tester(columns), sorted(ImpliedClaims(graph).all(), key=lambda claim: (claim.subject, claim.given))
    raw = []
    for done, tested in enumerate(test(claims)):
        progress(0.6 * done / len(claims))
        raw.append(tested)
    results = _corrected(raw)
    failed = sorted(
        (tested for tested in results if tested.p_value < tuning.CHECK_LEVEL), key=lambda tested: -tested.strength
    )
    threshold = tuning.CHECK_LEVEL / max(len(raw) - len(failed), 1)
    contradictions, mended = _contradictions(graph, failed, test, threshold, lambda done: progress(0.6 + 0.15 * done))
    reported = {frozenset(found.edge) for found in contradictions}
    return GraphCheck(
        tuple(sorted(results, key=_credibility)),
        tuple(contradictions[:_MOST_MENDS]),
        len(contradictions) <= _MOST_MENDS,
        len(claims) - len(raw),
        check_residuals(columns, mended, reported, lambda done: progress(0.75 + 0.25 * done)),
        min(len(table.frame), MOST_ROWS),
        len(table.frame),
    )


def _corrected(raw: Sequence[TestedClaim]) -> list[TestedClaim]:
    p_values = holm([tested.p_value for tested in raw]).tolist()
    return [replace(tested, p_value=p_value) for tested, p_value in zip(raw, p_values, strict=True)]


def _credibility(tested: TestedClaim | SeriesTest) -> tuple[float, float]:
    return tested.p_value, -tested.strength


def _check_series(past: Past, graph: Graph, progress: Progress) -> GraphCheck:
    """The strongest failure is mended first, and the rest are tested again."""
    claims, rows, found = SeriesClaims(past), len(past.rows), list[Contradiction]()
    tests = first = list(claims.tests(graph))
    while tests and len(found) <= _MOST_MENDS:
        progress(len(found) / (_MOST_MENDS + 1))
        worst = min(tests, key=_credibility)
        if (p_value := worst.p_value * len(first)) >= tuning.CHECK_LEVEL:
            break
        edge = worst.claim.other, worst.claim.subject
        found.append(Contradiction(TestedClaim(worst.claim, p_value, worst.strength, rows), edge, False, worst.lag))
        graph = with_edge_for(graph, worst)
        tests = list(claims.tests(graph))
    results = _corrected([TestedClaim(test.claim, test.p_value, test.strength, rows) for test in first])
    ranked = tuple(sorted(results, key=_credibility))
    unchecked, total = ResidualCheck(None, (), ()), len(past.line.steps)
    return GraphCheck(ranked, tuple(found[:_MOST_MENDS]), len(found) <= _MOST_MENDS, 0, unchecked, rows, total)


def _contradictions(
    graph: Graph, failed: Sequence[TestedClaim], test: _Tester, threshold: float, progress: Progress
) -> tuple[list[Contradiction], Graph]:
    """One missing edge breaks many claims. So mend the strongest, and keep only what still fails after that."""
    found: list[Contradiction] = []
    mended, claims = graph, ImpliedClaims(graph)
    for done, tested in enumerate(failed):
        progress(done / len(failed))
        pair = tested.claim.other, tested.claim.subject
        if not any(again.p_value < threshold for again in test(claims.about(*pair))):
            continue
        edge = pair[::-1] if pair[0] in mended.descendants(pair[1]) else pair
        between_roots = not any(map(graph.parents, pair))
        found.append(Contradiction(tested, edge, between_roots))
        if len(found) > _MOST_MENDS:
            break
        if between_roots:
            mended = replace(mended, confounded=[*mended.confounded, pair])
        else:
            mended = replace(mended, edges=[*mended.edges, edge])
        claims = ImpliedClaims(mended)
    return found, mended
