import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linprog

import engine
from engine.estimation.events import Event
from engine.graph.dag import Graph
from engine.queries.causation.strata import Trial

from .mediation_cases import written_out

PLAIN, BOW = Graph([("x", "y")]), Graph([("x", "y")], [("x", "y")])
ADJUSTED = Graph([("x", "y"), ("z", "x"), ("z", "y")])
EXOGENOUS = written_out({(1, 1): 800, (1, 0): 200, (0, 1): 300, (0, 0): 700}, "xy")
SELF_SELECTED = written_out({(1, 1): 2, (1, 0): 998, (0, 1): 28, (0, 0): 972}, "xy")
LAWSUIT = Trial(16, 1000, 14, 1000)


def parts(found):
    return found.necessity, found.sufficiency, found.both


def limits(found):
    return [limit for bounds in parts(found) for limit in (bounds.lower, bounds.upper)]


def test_exogenous_case_from_rows_or_from_counts():
    for found in (
        engine.causation(EXOGENOUS, PLAIN, "x", "y"),
        engine.causation(None, BOW, "x", "y", experiment=(800, 1000, 300, 1000)),
    ):
        assert limits(found) == pytest.approx([0.625, 0.875, 5 / 7, 1, 0.5, 0.7])
        assert all(bounds.point is None for bounds in parts(found))
        assert 0.55 < found.necessity.low < 0.62


def test_monotonicity_gives_the_lower_bounds():
    found = engine.causation(EXOGENOUS, PLAIN, "x", "y", monotonic=True)
    assert [bounds.point.value for bounds in parts(found)] == pytest.approx([0.625, 5 / 7, 0.5])
    assert found.both.point.high - found.both.point.low == pytest.approx(3.92 * np.sqrt(0.37 / 1000), rel=0.1)


def test_lawsuit_from_counts_or_from_a_second_table():
    rows = written_out({(1, 1): 16, (1, 0): 984, (0, 1): 14, (0, 0): 986}, "xy")
    for experiment in LAWSUIT, rows:
        found = engine.causation(SELF_SELECTED, BOW, "x", "y", experiment=experiment)
        assert limits(found) == pytest.approx([1, 1, 1 / 486, 15 / 486, 0.002, 0.016])
        assert (found.contradictions, found.necessity.low) == ((), 0)


def test_an_experiment_can_refute_the_graph():
    found = engine.causation(SELF_SELECTED, PLAIN, "x", "y", experiment=LAWSUIT)
    assert found.necessity.lower == 1
    assert "disagrees with what the graph" in found.contradictions[0]


def test_without_identification_the_bounds_are_wide():
    found = engine.causation(EXOGENOUS, BOW, "x", "y", monotonic=True)
    assert limits(found) == pytest.approx([0, 1, 0, 1, 0, 0.75])
    assert found.necessity.point is None
    assert limits(engine.causation(EXOGENOUS, Graph([("y", "x")]), "x", "y")) == [0] * 6


def test_data_that_contradict_monotonicity_or_each_other():
    found = engine.causation(EXOGENOUS, PLAIN, "x", Event("y", "is", 0), monotonic=True)
    assert found.necessity.point is None
    assert "contradict monotonicity" in found.contradictions[0]
    with pytest.raises(engine.InputError, match="contradict each other"):
        engine.causation(EXOGENOUS, BOW, "x", "y", experiment=(10, 1000, 300, 1000))
    slight = engine.causation(EXOGENOUS, BOW, "x", "y", experiment=(39, 100, 30, 100))
    assert "no more than chance" in slight.cautions[0]
    assert all(bounds.lower <= bounds.upper for bounds in parts(slight))


def population(rng, confounded):
    """Whole people, each with a stratum, a choice and both outcomes."""
    if confounded:
        counts = rng.integers(1, 40, (2, 2, 2, 2))
    else:
        counts = rng.integers(1, 6, (2, 2, 1, 1)) * rng.integers(2, 20, (2, 1, 2, 2))
    people = written_out({cell: counts[cell] for cell in np.ndindex(counts.shape)}, ["z", "x", "y0", "y1"])
    return people.assign(y=np.where(people.x, people.y1, people.y0))


def true_values(people):
    helped = (people.y1 == 1) & (people.y0 == 0)
    return (
        helped[(people.x == 1) & (people.y == 1)].mean(),
        helped[(people.x == 0) & (people.y == 0)].mean(),
        helped.mean(),
    )


@pytest.mark.parametrize("confounded", [False, True])
def test_bounds_hold_the_truth_and_covariates_only_tighten_them(confounded):
    rng, tightened = np.random.default_rng(0), 0
    for _ in range(10):
        people = population(rng, confounded)
        trial = pd.concat([people.assign(x=1, y=people.y1), people.assign(x=0, y=people.y0)]) if confounded else None
        graph = Graph(ADJUSTED.edges, [("x", "y")] * confounded)
        plain, tight, group = (
            engine.causation(people, graph, "x", "y", experiment=trial, **options)
            for options in ({}, {"covariates": ["z"]}, {"subgroup": Event("z", "is", 1)})
        )
        for wide, narrow, truth in zip(parts(plain), parts(tight), true_values(people), strict=True):
            chain = [wide.low, wide.lower, narrow.lower, truth, narrow.upper, wide.upper, wide.high]
            assert (np.diff(chain) > -1e-9).all()
            tightened += narrow.upper - narrow.lower < wide.upper - wide.lower - 0.01
        for bounds, truth in zip(parts(group), true_values(people[people.z == 1]), strict=True):
            assert bounds.lower - 1e-9 <= truth <= bounds.upper + 1e-9
    assert tightened > 3


def test_bounds_equal_those_of_a_linear_programme():
    rng = np.random.default_rng(1)
    x, y0, y1 = np.array(list(np.ndindex(2, 2, 2))).T
    y, helped = np.where(x, y1, y0), y1 > y0
    for _ in range(10):
        people = population(rng, confounded=True)
        shares = people.groupby(["x", "y0", "y1"]).size().to_numpy() / len(people)
        known = np.array([y0, y1, *((x == a) & (y == b) for a, b in np.ndindex(2, 2))])
        goals = [helped * within / (within @ shares) for within in (x * y, (1 - x) * (1 - y), np.ones(8))]
        expected = [
            sign * linprog(sign * goal, A_eq=known, b_eq=known @ shares).fun for goal in goals for sign in (1, -1)
        ]
        trial = people.y1.sum(), len(people), people.y0.sum(), len(people)
        assert limits(engine.causation(people, BOW, "x", "y", experiment=trial)) == pytest.approx(expected, abs=1e-7)


def test_intervals_cover_even_where_every_stratum_is_a_tie():
    rng, covered = np.random.default_rng(0), []
    for _ in range(30):
        rows = pd.DataFrame(
            {"z": rng.integers(6, size=400), "x": rng.integers(2, size=400), "y": rng.integers(2, size=400)}
        )
        both = engine.causation(rows, ADJUSTED, "x", "y", covariates="z").both
        covered.append(both.low == 0 and both.high >= 0.5)
    assert np.mean(covered) >= 0.9


def test_front_door():
    counts = {
        (1, 1, 1): 57,
        (1, 1, 0): 323,
        (1, 0, 1): 2,
        (1, 0, 0): 18,
        (0, 1, 1): 19,
        (0, 1, 0): 1,
        (0, 0, 1): 342,
        (0, 0, 0): 38,
    }
    found = engine.causation(written_out(counts, "xmy"), Graph([("x", "m"), ("m", "y")], [("x", "y")]), "x", "y")
    assert found.risks == pytest.approx((0.5475, 0.5025))


def test_thresholds_with_a_continuous_confounder():
    z, first, second = np.random.default_rng(0).normal(size=(3, 6000))
    x = z + first
    rows = pd.DataFrame({"z": z, "x": x, "y": (x >= 0) + z + second})
    with pytest.raises(engine.InputError, match="“x” has more than two values"):
        engine.causation(rows, ADJUSTED, "x", "y")
    found = engine.causation(
        rows, ADJUSTED, Event("x", "at least", 0), Event("y", "at least", 1), covariates="z", monotonic=True
    )
    people = pd.DataFrame({"x": x >= 0, "y": rows.y >= 1, "y0": z + second >= 1, "y1": z + second >= 0})
    assert [bounds.point.value for bounds in parts(found)] == pytest.approx(true_values(people), abs=0.05)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"experiment": (5, 4, 1, 4)}, "5 cases among only 4"),
        ({"experiment": (0, 0, 1, 4)}, "nobody in its treated arm"),
        ({"experiment": (1.5, 4, 1, 4)}, "whole numbers"),
        ({"experiment": (1, 4)}, "four counts"),
        ({"experiment": EXOGENOUS[["x"]]}, "In the experiment's table: There is no column “y”"),
        ({"covariates": "y"}, "“y” cannot define groups"),
        ({"subgroup": Event("z", "at least", 99)}, "no row where"),
        ({"covariates": "z", "experiment": LAWSUIT}, "no counts for z"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(engine.InputError, match=message):
        engine.causation(EXOGENOUS.assign(z=EXOGENOUS.index % 2), ADJUSTED, "x", "y", **options)
