"""The worked cases are from Pearl, Glymour and Jewell (2016), chapter 4, or follow from closed forms."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.interpolate import PPoly
from scipy.special import logit

import engine
from engine.graph.dag import Graph
from engine.model.discrete import Nominal, Ordered
from engine.model.model import Model
from engine.model.parsing import with_equations
from engine.model.roots import Root
from engine.model.surface import CurveRun, Surface
from engine.queries.counterfactual import Relative
from engine.stats.basis import Basis
from engine.table.column import Column
from tests.model.worlds import World

JOE = "X = normal(0, 1); H = 0.5*X + normal(0, 1); Y = 0.7*X + 0.4*H + normal(0, 1)"
JOE_WITH_NAMED_NOISE = "U_X = normal(); U_H = normal(); U_Y = normal(); X = U_X; H = .5*X + U_H; Y = .7*X + .4*H + U_Y"


def outcomes(text, evidence, do, draws=None):
    return engine.counterfactual(engine.parse_model(text), evidence, do, draws=draws).draws["Y"]


@pytest.mark.parametrize(
    ("do", "expected"), [({"H": 2}, 1.9), ({"X": 0}, 1.05), ({"X": 1}, 1.95), ({"X": 0, "H": 0}, 0.75)]
)
def test_joe(do, expected):
    assert outcomes(JOE, {"X": 0.5, "H": 1, "Y": 1.5}, do).tolist() == pytest.approx([expected], abs=1e-10)
    assert outcomes(JOE_WITH_NAMED_NOISE, {"X": 0.5, "H": 1, "Y": 1.5}, do).to_numpy() == pytest.approx(expected)


def test_joes_noise():
    found = engine.counterfactual(engine.parse_model(JOE_WITH_NAMED_NOISE), {"X": 0.5, "H": 1, "Y": 1.5})
    assert found.exact
    assert pickle.loads(pickle.dumps(found)).actual.loc[0, ["U_X", "U_H", "U_Y"]].tolist() == pytest.approx(
        [0.5, 0.75, 0.75]
    )


@pytest.mark.parametrize("text", [JOE, JOE_WITH_NAMED_NOISE])
def test_an_exact_outcome_alone(text):
    drawn = outcomes(text, {"Y": 1.5}, {"H": 2})
    assert len(drawn) == 4_000
    assert (drawn.mean(), drawn.var()) == pytest.approx((2.041117, 0.141320), abs=0.012)


@pytest.mark.parametrize(
    ("evidence", "do", "expected"),
    [
        ({}, {"H": 2}, 0.8),
        ({"Y": "< 2"}, {}, -0.219824),
        ({"Y": "< 2"}, {"H": 2}, 0.618115),
        ({"Y": "< 2"}, {"H": Relative(times=2)}, -0.257763),
        ({"H": (None, 0)}, {"X": 1}, 0.614540),
    ],
)
def test_partial_evidence(evidence, do, expected):
    assert outcomes(JOE, evidence, do, 100_000).mean() == pytest.approx(expected, abs=0.008)


def test_a_finite_model():
    model = engine.parse_model("U = choice({1: 1/2, 2: 1/3, 3: 1/6}); X = U; Y = X + U")
    for u in (1, 2, 3):
        for x in (1, 2, 3):
            assert engine.counterfactual(model, {"X": u}, {"X": x}).draws["Y"].unique() == [x + u]
        assert engine.counterfactual(model, {"U": u}, {"Y": 7}).draws["X"].unique() == [u]
    y1, y2 = (engine.counterfactual(model, {}, {"X": x}).draws["Y"] for x in (1, 2))
    assert (y2 == 3).mean() == pytest.approx(1 / 2, abs=0.002)
    assert ((y2 > 3) & (y1 < 4)).mean() == pytest.approx(1 / 3, abs=0.002)
    found = engine.counterfactual(model, {"Y": "> 2"}, {"X": 3})
    assert (found.draws["Y"] > found.actual["Y"]).mean() == pytest.approx(2 / 3, abs=0.02)
    assert found.probability_above("Y", 5) == pytest.approx(1 / 3, abs=0.02)


def test_the_effect_on_the_treated():
    def on_the_treated(text):
        return np.mean(outcomes(text, {"X": 1}, {"X": 1}) - outcomes(text, {"X": 1}, {"X": 0}))

    assert on_the_treated(JOE) == pytest.approx(0.9)
    interacting = "H = normal(); X = 2*H + normal(); Y = 0.5*X + 0.3*H + 1.5*X*H + normal()"
    assert on_the_treated(interacting) - 0.5 == pytest.approx(1.5 * 2 / (1 + 2**2), abs=0.02)


def test_adding_to_each_units_own_value():
    text = "Z = bernoulli(0.5); U = bernoulli(0.5); X = Z + U; Y = X^2 * Z"
    assert np.mean(outcomes(text, {}, {"X": Relative(plus=1)}) - outcomes(text, {}, {})) == pytest.approx(2, abs=0.05)


def switching(p, q, kind):
    """T = 0 gives the classes probabilities p, and T = 1 gives q."""

    def line(start, end):
        basis = {"T": Basis(PPoly([[[1.0]], [[0.0]]], [0, 1]), np.zeros(1))}
        return Surface(basis, [(CurveRun("T", 0, 1),)], np.array([start, end - start]), np.zeros((2, 2)))

    cuts = logit(np.cumsum(p)[:-1])
    if kind == "nominal":
        mechanism = Nominal(("T",), tuple(map(line, np.log(p), np.log(q))))
    else:
        mechanism = Ordered(("T",), line(0, cuts[0] - logit(q[0])), cuts, np.zeros(len(p) - 2))
    t = Column("T", "binary", np.array([0.0, 1.0]), (0, 1))
    y = Column("Y", kind, np.arange(len(p), dtype=float), tuple(range(len(p))))
    return Model(Graph([("T", "Y")]), {"T": t, "Y": y}, {"T": Root(t), "Y": mechanism})


@pytest.mark.parametrize(
    ("p", "q", "seen", "kind", "expected", "named"),
    [
        ((0.5, 0.3, 0.2), (0.2, 0.3, 0.5), 1, "ordinal", (0, 0, 1), "threshold"),
        ((0.5, 0.3, 0.2), (0.2, 0.3, 0.5), 1, "nominal", (0, 10 / 13, 3 / 13), "Gumbel-max"),
        ((0.7, 0.3), (0.4, 0.6), 0, "binary", (4 / 7, 3 / 7), "threshold"),
        ((0.7, 0.3), (0.4, 0.6), 0, "nominal", (4 / 7, 3 / 7), "Gumbel-max"),
    ],
)
def test_categorical_noise(p, q, seen, kind, expected, named):
    found = engine.counterfactual(switching(p, q, kind), {"T": 0, "Y": seen}, {"T": 1}, draws=40_000)
    assert np.bincount(found.draws["Y"], minlength=len(p)) / 40_000 == pytest.approx(expected, abs=0.006)
    assert named in " ".join(found.assumptions)


@pytest.fixture(scope="module")
def fitted():
    worlds = [World(seed) for seed in (0, 4, 11)]
    frames = [world.frame(world.values(world.noise(500, np.random.default_rng(0)))) for world in worlds]
    return [(frame, engine.fit(frame, Graph(world.edges))) for world, frame in zip(worlds, frames, strict=True)]


@given(
    st.integers(0, 2),
    st.integers(0, 499),
    st.integers(0, 499),
    st.sampled_from("abtmn"),
    st.sets(st.sampled_from("abtmny"), max_size=2),
)
def test_what_must_hold_for_any_unit_and_change(fitted, which, row, other, name, gaps):
    data, model = fitted[which]
    unit = data.iloc[row].drop(list(gaps - {name}))
    same = engine.counterfactual(model, unit, {name: unit[name]}, draws=20)
    pd.testing.assert_frame_equal(same.draws, same.actual, check_exact=True)
    assert (same.draws[unit.index] == unit).all(axis=None)

    changed = engine.counterfactual(model, unit, {name: data[name][other]}, draws=20).draws
    untouched = list(set(model.order) - model.graph.descendants(name) - {name})
    pd.testing.assert_frame_equal(changed[untouched], same.draws[untouched], check_exact=True)
    for variable, column in model.columns.items():
        assert [column.encode(value) for value in changed[variable]]


def test_a_row_with_gaps_and_other_columns_is_evidence(fitted):
    data, model = fitted[0]
    row = data.iloc[[0]].assign(m=np.nan, customer="A-17")
    found = engine.counterfactual(model, row, {"t": "yes"})
    assert len(found.draws) == 4_000
    assert found.actual["m"].nunique() > 1
    assert "“customer”" in found.assumptions[-1]
    assert set(found.draws["b"]) == {data["b"][0]}


def test_a_binary_variable_stays_binary():
    random = np.random.default_rng(0)
    x = random.normal(size=500)
    b = 1 * (x + random.logistic(size=500) > 0)
    model = engine.fit(
        pd.DataFrame({"X": x, "B": b, "Y": b + random.normal(size=500)}), Graph([("X", "B"), ("B", "Y")])
    )
    assert set(engine.counterfactual(model, {"X": 0, "B": 0}, {"X": Relative(plus=50)}).draws["B"]) == {1}
    for do in ({"B": 7}, {"B": Relative(plus=1)}, {"X": "tall"}, {"X": np.nan}, {"Q": 1}):
        with pytest.raises(engine.InputError, match=f"“{next(iter(do))}”"):
            engine.counterfactual(model, {"X": 0}, do)


@pytest.mark.parametrize(
    ("edges", "hidden", "change", "target", "answered"),
    [
        ("ty", "ty", "t", "y", False),
        ("ty", "ty", "y", "t", True),
        ("zt zy ty", "zy", "t", "y", True),
        ("zt zy ty", "zy", "z", "y", False),
        ("zt zy ty", "zy", "z", "t", True),
        ("zt ty", "zt", "t", "y", True),
        ("zt ty", "zy", "t", "y", True),
        ("tm my", "ty", "t", "y", True),
        ("tm my", "my", "t", "y", False),
        ("tm my", "tm", "t", "y", False),
        ("tm ty", "my", "t", "y", True),
        ("zy ty", "tz zy", "t", "y", False),
    ],
)
def test_a_hidden_cause_is_refused_only_where_it_matters(edges, hidden, change, target, answered):
    graph = Graph(list(map(tuple, edges.split())), list(map(tuple, hidden.split())))
    lines = [f"{first}{second} = normal()" for first, second in graph.confounded]
    for name in graph.order:
        causes = [*graph.parents(name), *("".join(pair) for pair in graph.confounded if name in pair)]
        lines.append(f"{name} = {' + '.join(['normal()', *causes])}")
    truth = engine.parse_model(";".join(lines))
    data = engine.counterfactual(truth).draws
    model, unit, do = engine.fit(data, graph), data.iloc[0], {change: data[change][0] + 1}
    if answered:
        expected = engine.counterfactual(truth, unit, do).draws[target][0]
        assert engine.counterfactual(model, unit, do, target=target).draws[target][0] == pytest.approx(
            expected, abs=0.2
        )
    else:
        with pytest.raises(engine.NotIdentified, match="hidden common cause"):
            engine.counterfactual(model, unit, do)
        assert engine.counterfactual(model, unit, {change: unit[change]}).exact
        assert target in engine.counterfactual(model, unit, do, target=change).withheld


def test_an_equation_answers_what_a_hidden_cause_left_open():
    data = engine.counterfactual(engine.parse_model(JOE), draws=100).draws
    model = with_equations(engine.fit(data, Graph([("H", "Y")], [("H", "Y")])), "Y = 0.4*H + normal(0, 1)")
    assert engine.counterfactual(model, {"H": 1, "Y": 1.5}, {"H": 2}).draws["Y"][0] == pytest.approx(1.9)
