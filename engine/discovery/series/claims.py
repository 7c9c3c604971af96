"""What a graph claims about series: that neither the present nor the past of a stranger tells anything more."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy.special import chdtrc

from ...graph.claims import IndependenceClaim
from ...graph.dag import Graph
from ...stats.series.past import Past


@dataclass(frozen=True)
class SeriesTest:
    claim: IndependenceClaim
    #: Corrected for the lags and curves that were tried.
    p_value: float
    strength: float
    #: Where the evidence against the claim is strongest.
    lag: int


class SeriesClaims:
    def __init__(self, past: Past) -> None:
        self._past, self._names = past, [column.name for column in past.columns]
        self._gains = cache(self._fitted_gains)

    def _fitted_gains(self, place: int, parents: tuple[str, ...], earlier: frozenset[str]) -> np.ndarray:
        past = self._past
        now, before = (np.isin(self._names, list(names))[past.sources] for names in (parents, earlier))
        chosen = past.select(place, now | (before & (past.lags > 0)), lenient=True)
        return past.search.gains(past.target(place), chosen, np.arange(len(past.blocks))) / past.inflation(place)

    def tests(self, graph: Graph) -> Iterator[SeriesTest]:
        """A variable with a hidden cause claims nothing, since that cause may have a past of its own."""
        past, hidden = self._past, {name for pair in graph.confounded for name in pair}
        for place in past.series:
            subject = self._names[place]
            if subject in hidden:
                continue
            parents, later = graph.parents(subject), graph.descendants(subject)
            earlier = frozenset({subject, *(cause for cause, effect, _ in graph.lagged if effect == subject)})
            gains = self._gains(place, parents, earlier)
            for source, other in enumerate(self._names):
                open_lags = np.where(past.lags > 0, other not in earlier, other not in later)
                blocks = np.flatnonzero((past.sources == source) & open_lags)
                if other in (subject, *parents) or not len(blocks):
                    continue
                p_values = chdtrc(past.search.widths[blocks], gains[blocks])
                best = blocks[np.lexsort([-gains[blocks], p_values])[0]]
                claim = IndependenceClaim(subject, other, tuple(sorted({*parents, *earlier} - {subject, other})), True)
                share = float(-np.expm1(-gains[best] / past.search.freedom))
                yield SeriesTest(claim, min(float(p_values.min()) * len(blocks), 1), share, int(past.lags[best]))


def with_edge_for(graph: Graph, failed: SeriesTest) -> Graph:
    edge = failed.claim.other, failed.claim.subject
    if failed.lag:
        return replace(graph, lagged=[*graph.lagged, (*edge, failed.lag)])
    return replace(graph, edges=[*graph.edges, edge])
