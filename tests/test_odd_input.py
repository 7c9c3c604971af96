"""Whatever the table or the text, a public function answers or refuses in words."""

import math
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import engine

REFUSALS = (engine.InputError, engine.NotIdentified)
GRAPH = engine.Graph([("z", "t"), ("z", "y"), ("t", "m"), ("m", "y"), ("t", "y")])

COLUMNS = {
    "normal": lambda random, rows: random.normal(size=rows),
    "heavy": lambda random, rows: random.standard_cauchy(rows) ** 3,
    "huge": lambda random, rows: random.normal(size=rows) * 1e150,
    "tiny": lambda random, rows: random.normal(size=rows) * 1e-150,
    "offset": lambda random, rows: 1e15 + random.integers(9, size=rows),
    "bit": lambda random, rows: random.integers(2, size=rows),
    "rare": lambda random, rows: (np.arange(rows) == 1).astype(int),
    "boolean": lambda random, rows: random.random(rows) < 0.5,
    "count": lambda random, rows: random.poisson(3, rows),
    "yes": lambda random, rows: random.choice(["yes", "no"], rows),
    "levels": lambda random, rows: random.choice(list("abcde"), rows),
    "identifier": lambda random, rows: [f"id {k}" for k in range(rows)],
    "mixed": lambda random, rows: random.choice(np.array([1, "a", 2.5, None, True], object), rows),
    "counter": lambda random, rows: np.arange(rows),
    "constant": lambda random, rows: np.ones(rows),
    "empty": lambda random, rows: np.full(rows, np.nan),
    "infinite": lambda random, rows: np.where(np.arange(rows) == 2, np.inf, random.normal(size=rows)),
    "date": lambda random, rows: pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(99, size=rows), "D"),
}
AMOUNTS = {"normal", "heavy", "count"}
ANSWERABLE = AMOUNTS | {"bit", "boolean", "yes"}


@st.composite
def odd_tables(draw):
    """Mostly ordinary columns, so that the odd ones get past the first checks."""
    random = np.random.default_rng(draw(st.integers(0, 999)))
    rows = draw(st.sampled_from([80, 30, 12, 5, 2, 0]))
    ordinary = {"z": "normal", "t": "bit", "m": "normal", "y": draw(st.sampled_from(["normal", "bit"]))}
    kinds = ordinary | draw(st.dictionaries(st.sampled_from("ztmy"), st.sampled_from(sorted(COLUMNS)), max_size=3))
    frame = pd.DataFrame({name: COLUMNS[kind](random, rows) for name, kind in kinds.items()})
    if copied := draw(st.booleans()):
        frame[draw(st.sampled_from("zmy"))] = frame["t"]
    frame = frame.mask(random.random(frame.shape) < draw(st.sampled_from([0, 0.1, 0.6])))
    frame.attrs = {"kinds": kinds, "copied": copied}
    return frame


def first_row(frame):
    return frame.iloc[0].to_dict() if len(frame) else {}


def is_estimate(estimate):
    return estimate is None or (math.isfinite(estimate.value) and estimate.low <= estimate.high)


def is_probability(bounds):
    return 0 <= bounds.lower <= bounds.upper <= 1


def direction_is_sound(frame):
    return 0 <= engine.direction(frame, "m", "y").probability <= 1


def counterfactual_is_sound(frame):
    draws = engine.counterfactual(engine.fit(frame, GRAPH), first_row(frame), {"t": 1}).draws
    return len(draws) > 0 and draws["y"].notna().all()


def duration_is_sound(frame):
    """`m` is the time."""
    frame = frame.assign(m=frame["m"].abs() if frame["m"].dtype.kind in "if" else frame["m"])
    frame["died"] = np.arange(len(frame)) % 4 > 0
    return is_estimate(engine.effect(frame, GRAPH, "t", engine.Duration("m", "died")))


def change_is_sound(frame):
    before, after = frame.iloc[::2], frame.iloc[1::2]
    # A change in every number, so that the simulation runs too.
    after = after.assign(**{name: after[name] + after[name].std() for name in "zm" if after[name].dtype.kind == "f"})
    found = engine.explain_change(before, after, GRAPH, "y")
    return np.isfinite(found["value"]).all() and (found["low"] <= found["high"]).all()


SOUND = {
    "drivers": lambda frame: (engine.drivers(frame, GRAPH, "y").eval("low <= high")).all(),
    "explain_change": change_is_sound,
    "direction": direction_is_sound,
    "rank_orders": lambda frame: engine.rank_orders(frame)["score"].is_monotonic_decreasing,
    "rank_graphs": lambda frame: engine.rank_graphs(frame)["bic"].notna().all(),
    "discover": lambda frame: set(engine.discover(frame).graph.nodes) <= set(frame),
    "check_graph": lambda frame: engine.check_graph(frame, GRAPH).rows_used <= len(frame),
    "effect": lambda frame: is_estimate(engine.effect(frame, GRAPH, "t", "y")),
    "effect_on_treated": lambda frame: is_estimate(engine.effect(frame, GRAPH, "t", "y", among="treated")),
    "shift_effect": lambda frame: is_estimate(engine.shift_effect(frame, GRAPH, "m", "y", by=0.1)),
    "experiment": lambda frame: is_estimate(engine.experiment(frame, "t", ["y", "m"], ["z"])["m"].corrected),
    "duration": duration_is_sound,
    "unit_effects": lambda frame: len(engine.unit_effects(frame, GRAPH, "t", "y")) == len(frame),
    "mediation": lambda frame: is_estimate(engine.mediation(frame, GRAPH, "t", "y", mediators=["m"]).total),
    "causation": lambda frame: is_probability(engine.causation(frame, GRAPH, "t", "y").both),
    "counterfactual": counterfactual_is_sound,
    "unit_response": lambda frame: math.isfinite(
        engine.unit_response(engine.fit(frame, GRAPH), first_row(frame), {"t": 1}, "y").change
    ),
    "closest_worlds": lambda frame: math.isfinite(
        engine.closest_worlds(frame, GRAPH, unit=first_row(frame), do={"t": 1}, target="y").mean
    ),
}


def must_be_answered(frame):
    """Enough complete rows of ordinary columns, each of which varies apart from the others."""
    complete = frame.dropna()
    if len(complete) < 25 or set(frame.attrs["kinds"].values()) - ANSWERABLE or frame.attrs["copied"]:
        return False
    yes_or_no = frame.attrs["kinds"]["t"] in ("bit", "boolean", "yes")
    return yes_or_no and frame.attrs["kinds"]["m"] in AMOUNTS and complete["t"].value_counts().min() >= 5


#: What some calls need beside that.
NEEDS = {
    "duration": lambda frame: frame.attrs["kinds"]["m"] == "normal",
    "causation": lambda frame: frame["y"].nunique() == 2,
    "closest_worlds": lambda frame: frame.iloc[0].notna().all(),
}


@pytest.mark.parametrize("function", SOUND)
@given(frame=odd_tables())
def test_odd_tables(function, frame):
    answerable = must_be_answered(frame) and NEEDS.get(function, lambda frame: True)(frame)
    with suppress(*() if answerable else REFUSALS):
        assert SOUND[function](frame)


@pytest.mark.parametrize("function", SOUND)
@pytest.mark.parametrize("kind", sorted(ANSWERABLE))
def test_every_ordinary_kind_of_column_is_answered(function, kind):
    random = np.random.default_rng(0)
    kinds = {"z": kind, "t": "yes", "m": "normal", "y": "bit" if function == "causation" else kind}
    assert SOUND[function](pd.DataFrame({name: COLUMNS[own](random, 60) for name, own in kinds.items()}))


def odd_text(*pieces):
    return st.one_of(st.text(max_size=40), st.lists(st.sampled_from(pieces), max_size=14).map("".join))


@given(
    odd_text(
        *("X", "Y", "`a b`", "`", " = ", "\nY = ", "X = ", "normal(0, 1)", "normal(", "(", ")", "+", "**", "/", ","),
        *("0", "-1", "1e999", "'a'", " if ", " else ", "<", "[", "]", "{", "}", ":", ".", "lambda", "\0"),
    )
)
def test_odd_equations(text):
    with suppress(*REFUSALS):
        model = engine.parse_model(text)
        assert set(engine.counterfactual(model, {}, {}).draws) == set(model.graph.nodes)


@given(odd_text("dag {", "digraph {", "}", "a", "b", '"', " -> ", " <-> ", " <- ", ";", "\n", ",", "[", "]", "=", "\\"))
def test_odd_graph_text(text):
    with suppress(*REFUSALS):
        graph = engine.read_graph(text).graph
        assert engine.read_graph(engine.to_dot(graph)).graph == graph
