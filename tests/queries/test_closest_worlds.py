import numpy as np
import pandas as pd
import pytest

import engine
from engine.estimation.outcome import Outcome
from engine.queries.imaging import imaging
from engine.queries.similarity import most_related
from engine.table.table import as_table

CONFOUNDED = engine.Graph([("sex", "drug"), ("sex", "recovered"), ("drug", "recovered")])
GRAPH = engine.Graph([("z", "t"), ("z", "y"), ("t", "m"), ("m", "y"), ("w", "y"), ("i", "t")])


@pytest.fixture(scope="module")
def simpson():
    counts = [("man", 1, 81, 87), ("man", 0, 234, 270), ("woman", 1, 192, 263), ("woman", 0, 55, 80)]
    rows = [(sex, drug, int(k < well)) for sex, drug, well, size in counts for k in range(size)]
    return pd.DataFrame(rows, columns=["sex", "drug", "recovered"])


@pytest.fixture(scope="module")
def data():
    z, w, i, *noise = np.random.default_rng(0).normal(size=(6, 6_000))
    t = 1 * (z + i + noise[0] > 0)
    m = 2 * t + noise[1] / 4
    return pd.DataFrame({"z": z, "w": w, "i": i, "t": t, "m": m, "y": m + 2 * z + w + noise[2] / 4})


def test_imaging_on_history_is_intervention_and_not_conditioning(simpson):
    found = imaging(simpson, CONFOUNDED, {"drug": 1}, "recovered")
    assert (found.mean, found.conditioned) == pytest.approx((0.832546, 0.78), abs=1e-6)
    assert imaging(simpson, CONFOUNDED, {"drug": 0}, "recovered").mean == pytest.approx(0.778875, abs=1e-6)
    assert found.shares.sum() == pytest.approx(1)
    assert found.shares[simpson["drug"] == 0].sum() == 0
    assert imaging(simpson, CONFOUNDED, {"drug": 1}, "recovered", columns=[]).mean == pytest.approx(0.78)


def test_imaging_removes_continuous_confounding_and_states_its_sample(data):
    found = imaging(data, GRAPH, {"t": 1}, "y")
    assert found.mean == pytest.approx(2, abs=0.12)
    assert found.conditioned > 2.8
    assert "drawn at random" in found.notes[0]


def test_all_rows_that_tie_are_neighbours(simpson):
    found = engine.closest_worlds(simpson, CONFOUNDED, {"sex": "man", "drug": 0}, {"drug": 1}, "recovered")
    assert (len(found.neighbours), found.mean, found.change) == pytest.approx((87, 81 / 87, 81 / 87 - 234 / 270))


def test_similarity_by_hand():
    rows = pd.DataFrame(
        {"a": [0, 0, 1, 1], "b": list("pqpr"), "x": [0.0, 1.5, 0.5, 90.0], "t": [1, 1, 1, 0], "y": [1.5, 2.5, 4.5, 0.1]}
    )
    graph = engine.Graph([(name, "y") for name in "abxt"])
    jaccard = np.array([1, 1 / 3, 1 / 3])
    for x in (0, -900):
        distance = (rows["x"][:3] - x) / rows["x"].std(ddof=0)
        numeric = np.exp(-distance) ** min(1, np.log(0.01) / -distance.max())
        expected = (2 * jaccard + numeric) / 3
        found = engine.closest_worlds(rows, graph, {"a": 0, "b": "p", "x": x}, {"t": 1}, "y")
        assert found.neighbours["similarity"].sort_index().tolist() == pytest.approx(expected.tolist())
        assert found.mean == pytest.approx(np.average(rows["y"][:3], weights=expected))
        assert found.supposed.any_close == (x == 0)


def test_the_change_matches_the_truth_though_the_level_lacks_the_units_noise(data):
    found = engine.closest_worlds(data, GRAPH, {"z": 0, "w": 0.5, "t": 0, "y": 9}, {"t": 1}, "y")
    assert (found.columns, len(found.neighbours), found.cautions) == (("w", "z"), 60, ())
    assert found.mean == pytest.approx(2.5, abs=0.2)
    assert not found.disagrees_with(2)
    assert found.disagrees_with(1)
    shuffled = engine.closest_worlds(data.sample(frac=1), GRAPH, {"z": 0, "w": 0.5}, {"t": 1}, "y")
    assert shuffled.neighbours.index.tolist() == found.neighbours.index.tolist()


def test_a_number_is_supposed_within_a_band(data):
    found = engine.closest_worlds(data, GRAPH, data.iloc[0], {"z": 1}, "y", band=0.1, k=5)
    assert found.neighbours["z"].between(0.89, 1.11).all()
    assert len(found.neighbours) == 5


def test_doubtful_comparisons_are_cautioned(data):
    def cautions(unit, **options):
        return " ".join(engine.closest_worlds(data, GRAPH, unit, {"t": 1}, "y", **options).cautions)

    assert "really close" in cautions({"z": -9, "w": 0})
    assert "not compared on “z”" in cautions({"w": 0})
    assert "can mislead" in cautions(data.iloc[0], columns=["m"])


def test_the_most_related_columns_exclude_what_the_change_affects(data):
    assert most_related(as_table(data), GRAPH, ["t"], Outcome("y"), 2) == ("z", "w")


@pytest.mark.parametrize(
    ("do", "options", "message"),
    [
        ({"z": 40}, {}, "Widen the band"),
        ({}, {}, "at least one"),
        ({"y": 1}, {}, "is the outcome"),
        ({"t": 1}, {"k": 0}, "from 1 up"),
        ({"t": 1}, {"columns": ["y"]}, "cannot be compared on “y”"),
    ],
)
def test_bad_questions(data, do, options, message):
    with pytest.raises(engine.InputError, match=message):
        engine.closest_worlds(data, GRAPH, data.iloc[0], do, "y", **options)


def test_a_hidden_cause_leaves_nothing_to_compare_on(data):
    with pytest.raises(engine.NotIdentified):
        engine.closest_worlds(data, engine.Graph([("t", "y")], [("t", "y")]), data.iloc[0], {"t": 1}, "y")
