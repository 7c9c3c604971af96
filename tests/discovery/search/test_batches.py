"""Batches, against worlds whose graph and targets are known."""

import numpy as np
import pandas as pd
import pytest

import engine
from engine import Knowledge
from engine.topics.graph.batches import batches_answer
from tests.discovery.batch_simulator import experiments, in_batches, without_batch


def chain(act, batches=("plain", "trial"), rows=300):
    """Linear and Gaussian, so that only the batches can tell that a → b → c. `act` gives b in the last batch."""
    random = np.random.default_rng(0)
    batch = np.repeat(batches, rows)
    a, own, last = random.normal(size=(3, len(batch)))
    b = np.where(batch == batches[-1], act(a, own), a + own)
    return pd.DataFrame({"a": a, "b": b, "c": b + last, "batch": batch})


def randomised(a, own):
    return 1 + own


def listed(found):
    return [(change.batch, change.variable, change.how, change.told) for change in found.changes]


CHAIN = (("a", "b"), ("b", "c"), ("batch", "b"))


@pytest.mark.parametrize("told", [False, True])
@pytest.mark.parametrize("act", [randomised, lambda a, own: 0 * a + 2], ids=["randomised", "fixed"])
def test_an_experiment_settles_a_chain_that_observation_cannot(act, told):
    found = engine.discover(in_batches(chain(act)), Knowledge(targets={"trial": ["b"]} if told else {}))
    assert (found.graph.edges, found.possibly_confounded) == (CHAIN, ())
    # Unless the target is known, a trial that set both a and b would fit nearly as well with b → a.
    assert set(found.unsure) <= (set() if told else {("a", "b")})
    assert listed(found) == [("trial", "b", "set", told)]


@pytest.mark.parametrize("told", [False, True])
def test_a_variable_that_was_only_pushed_keeps_its_cause(told):
    table = in_batches(chain(lambda a, own: a + own + 1.5, ("one", "two", "three", "trial"), 200))
    found = engine.discover(table, Knowledge(targets={"trial": ["b"]} if told else {}))
    assert found.graph.edges == CHAIN
    assert listed(found) == [("trial", "b", "changed", told)]


def test_of_two_batches_neither_is_blamed_until_one_is_called_the_control():
    table = in_batches(chain(lambda a, own: a + own + 1.5))
    assert listed(engine.discover(table)) == [(None, "b", "changed", False)]
    assert listed(engine.discover(table, Knowledge(targets={"plain": []}))) == [("trial", "b", "changed", False)]


def test_batches_that_change_nothing_settle_nothing():
    found = engine.discover(in_batches(chain(lambda a, own: a + own, tuple("pqrs"), 150)))
    assert found.changes == ()
    assert len(found.unsure) == len(found.graph.edges) == 2


def test_the_role_is_never_assumed_but_targets_point_to_it():
    frame = chain(randomised, (1, 2))
    assert engine.discover(frame).changes is None
    assert in_batches(chain(randomised, tuple(range(30)), 20)).kinds["batch"] == "nominal"
    assert listed(engine.discover(frame, Knowledge(targets={2: "b"}))) == [("2", "b", "set", True)]


def test_missing_values_tiny_batches_and_a_two_level_target():
    frame = chain(randomised, rows=500).assign(b=lambda own: own.b > 0.5)
    frame["c"] = 2 * frame.b + np.random.default_rng(1).normal(size=len(frame))
    frame.loc[::17, "a"], frame.loc[::19, "batch"], frame.loc[[1, 2], "batch"] = np.nan, None, "pilot"
    found = engine.discover(in_batches(frame), Knowledge(targets={"pilot": ["c"]}))
    assert ("b", "c") in found.graph.edges
    assert ("a", "b") in found.graph.edges or ("b", "a") in found.unsure
    assert ("pilot", "c", "set", True) in listed(found)


def test_a_variable_set_in_every_batch_has_no_cause_but_the_batch():
    frame = chain(randomised, ("trial", "trial")).assign(batch=["first", "second"] * 300)
    found = engine.discover(in_batches(frame), Knowledge(targets={"first": ["b"], "second": ["b"]}))
    assert found.graph.parents("b") == ("batch",)


def test_a_target_that_still_follows_its_cause_is_reported():
    found = engine.discover(in_batches(chain(randomised)), Knowledge(targets={"plain": ["b"], "trial": ["b"]}))
    assert "you said that they were set: b in “plain”" in batches_answer(found).cautions[0]


def test_a_change_that_the_user_rules_out_is_not_drawn():
    found = engine.discover(in_batches(chain(randomised)), Knowledge(forbidden=[("batch", "b")]))
    assert ("batch", "b") not in found.graph.edges
    assert "b" not in {change.variable for change in found.changes}


def test_unknown_targets_in_a_random_world():
    table, truth, targets = experiments(100, columns=5, trials=5, rows=200)
    found = engine.discover(table)
    assert without_batch(found.graph).edges == truth.edges
    assert {change.variable for change in found.changes} == set().union(*targets.values())


def test_stability_counts_the_edges_from_the_batch():
    stable = engine.stability(in_batches(chain(randomised)), Knowledge(targets={"trial": ["b"]}), resamples=5)
    assert [stable.share(*edge) for edge in CHAIN] == [1, 1, 1]


@pytest.mark.parametrize(
    ("knowledge", "message"),
    [
        ({"targets": {"trail": ["b"]}}, "“trail” set, but “batch” holds only"),
        ({"targets": {"trial": ["nope"]}}, "no column “nope”"),
        ({"targets": {"trial": ["batch"]}}, "names the batch"),
        ({"targets": ["b"]}, "must be like"),
        ({"required": [("a", "batch")]}, "nothing causes the batch"),
    ],
)
def test_bad_knowledge_is_named(knowledge, message):
    with pytest.raises(engine.InputError, match=message):
        engine.discover(in_batches(chain(randomised)), Knowledge(**knowledge))


@pytest.mark.parametrize("targets", [{}, {"trial": ["b"]}])
def test_the_evidence_on_an_edge_uses_the_batches_as_the_search_does(targets):
    table = in_batches(chain(randomised, rows=1000))
    graph = engine.discover(table, Knowledge(targets=targets)).graph
    assert engine.edge_evidence(table, graph, "b", "c").direction > 10
    assert engine.edge_evidence(table, graph, "batch", "b").direction is None


def test_a_required_edge_from_the_batch_to_its_target_is_no_conflict():
    assert engine.discover(in_batches(chain(randomised)), Knowledge(required=[("batch", "b")])).conflicts == ()
