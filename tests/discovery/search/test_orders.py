"""The search over orders, given a score that has no data behind it."""

from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest

from engine.discovery.search.budget import Budget
from engine.discovery.search.hints import ParentChanges
from engine.discovery.search.local_score import Scored, members
from engine.discovery.search.orders import OrderSearch
from engine.discovery.search.orientation import Rules
from engine.graph.knowledge import Knowledge

NAMES = "abcd"
EDGES = {(3, 1), (2, 1), (1, 0)}


@pytest.mark.parametrize("order", [[0, 1, 2, 3], [1, 0, 3, 2], [3, 0, 1, 2]])
def test_an_exact_gaussian_score_leads_to_the_true_graph_from_a_wrong_order(order):
    weights = np.zeros((4, 4))
    weights[tuple(zip(*EDGES, strict=True))] = 0.8
    mixing = np.linalg.inv(np.eye(4) - weights)
    covariance = mixing.T @ mixing

    @cache
    def local_score(child, parents):
        family = [child, *members(parents)]
        logs = np.full(1000, np.log(np.linalg.inv(covariance[np.ix_(family, family)])[0, 0]) / 2)
        return Scored(parents, logs, 3.0 * parents.bit_count(), logs.sum() - 3 * parents.bit_count())

    everything = SimpleNamespace(
        changes=lambda child, parents: ParentChanges(tuple(members(15 & ~parents)), tuple(members(parents)), 15),
        pair=lambda *_: 0,
        near_copy=lambda _: 0,
    )
    nothing_evident = SimpleNamespace(evident=lambda *_: 0, leanings=np.zeros((4, 4)))
    search = OrderSearch(local_score, everything, Rules.of(Knowledge(), NAMES), nothing_evident, Budget(NAMES))
    assert set(search.improved(search.settled(order, [15] * 4)).edges()) == EDGES
