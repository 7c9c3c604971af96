import pickle

import numpy as np
import pandas as pd
import pytest

import engine
from engine.estimation.events import Event
from engine.graph.dag import Graph
from tests.graph.exact_models import BinaryModel

from .mediation_cases import CASES, CONFOUNDED, EFFECTS, STUDIES, TRIANGLE, study_report, written_out

FOUR_PARTS = ("controlled_direct", "reference_interaction", "mediated_interaction", "natural_indirect")
INDUCED = Graph([*TRIANGLE.edges, ("t", "l"), ("l", "m"), ("l", "y")])
HOMEWORK = written_out(
    {
        (1, 1, 1): 60,
        (1, 1, 0): 15,
        (1, 0, 1): 10,
        (1, 0, 0): 15,
        (0, 1, 1): 12,
        (0, 1, 0): 28,
        (0, 0, 1): 12,
        (0, 0, 0): 48,
    },
    "tmy",
)


def values(report, *names):
    return [getattr(report, name).value for name in names]


def near(estimate, truth):
    """Within about three and a half standard errors, or exact."""
    return abs(estimate.value - truth) < max(0.9 * (estimate.high - estimate.low), 1e-12)


def noise(count, rows=2000):
    return np.random.default_rng(0).normal(size=(count, rows))


def test_homework_table_gives_the_exact_figures():
    report = engine.mediation(HOMEWORK, TRIANGLE, "t", "y", mediators=["m"], treated=1, control=0)
    assert values(report, "total", "natural_direct", "natural_indirect") == pytest.approx([0.46, 0.32, 0.035])
    assert values(report, "necessary_fraction", "sufficient_fraction") == pytest.approx([0.304348, 0.076087], abs=1e-6)
    assert values(report, *FOUR_PARTS, "eliminated") == pytest.approx([0.2, 0.12, 0.105, 0.035, 0.26])
    assert values(report, "controlled_indirect", "controlled_indirect_treated") == pytest.approx([0.1, 0.4])
    assert engine.mediation(HOMEWORK, TRIANGLE, "t", "y", held={"m": 1}).controlled_direct.value == pytest.approx(0.5)
    assert engine.mediation(HOMEWORK, TRIANGLE, "t", "y", ["m"], 0, 1).natural_indirect.value == pytest.approx(-0.14)
    assert pickle.loads(pickle.dumps(report)) == report


@pytest.mark.parametrize(
    ("treated", "control", "held", "expected"),
    [(1, 0, 0, [2, 0.5, 0.4, 2.4, 5.3, 3.3]), (3, 1, 2, [6, -0.2, 1.6, 5.6, 13, 7])],
)
def test_four_way_decomposition_from_equations_and_from_rows(treated, control, held, expected):
    model = engine.parse_model(
        "t = normal(1, 1)\nm = 1 + 0.8*t + normal(0, 1)\ny = 1 + 2*t + 3*m + 0.5*t*m + normal(0, 1)"
    )
    t, e = np.repeat(np.arange(5.0), 8), np.tile(np.arange(8) - 3.5, 5)
    m = 1 + 0.8 * t + e
    rows = pd.DataFrame({"t": t, "m": m, "y": 1 + 2 * t + 3 * m + 0.5 * t * m})
    for source in model, rows:
        report = engine.mediation(source, TRIANGLE, "t", "y", ["m"], treated, control, held={"m": held}, moved={"m": 5})
        assert values(report, *FOUR_PARTS, "total", "eliminated") == pytest.approx(expected, abs=0.01)
        assert report.controlled_indirect_treated.value == pytest.approx((3 + 0.5 * treated) * (5 - held))


@pytest.mark.parametrize("name", CASES)
def test_simulated_effects_are_recovered_and_the_parts_sum_to_the_total(name):
    report, truth = engine.mediation(CASES[name].rows(3000, 1), CONFOUNDED, "t", "y"), CASES[name].truth(50_000)
    assert [effect for effect in EFFECTS if not near(getattr(report, effect), truth[effect])] == []
    for parts in FOUR_PARTS, ("natural_direct", "total_indirect"), ("total_direct", "natural_indirect"):
        assert sum(values(report, *parts)) == pytest.approx(report.total.value)


def test_intervals_cover():
    case, covered = CASES["interaction"], []
    truth = case.truth()
    for seed in range(60):
        report = engine.mediation(case.rows(120, seed), CONFOUNDED, "t", "y")
        covered += [getattr(report, name).low <= truth[name] <= getattr(report, name).high for name in EFFECTS]
    assert 0.9 <= np.mean(covered) <= 0.99


def exact_rows(graph, seed):
    """Rows in nearly the exact proportions of a random binary model."""
    model = BinaryModel(graph, np.random.default_rng(seed))
    joint = model.joint(graph.nodes)
    return model, written_out({cell: round(40_000 * joint[cell]) for cell in np.ndindex(joint.shape)}, graph.nodes)


@pytest.mark.parametrize(
    "graph",
    [
        Graph([*TRIANGLE.edges, ("w", "t"), ("w", "m"), ("w", "y")]),
        Graph([("t", "m"), ("m", "y")], [("t", "y")]),
        Graph([("t", "z"), ("z", "m"), ("m", "y"), ("t", "y")], [("t", "m")]),
        Graph([("t", "z"), ("z", "y"), ("t", "m"), ("m", "y")], [("t", "y")]),
    ],
    ids=["confounder", "front door", "front door to the mediator", "front door to the outcome"],
)
def test_natural_effects_match_enumeration(graph):
    model, rows = exact_rows(graph, 3)
    given = ["w"] * ("w" in graph.nodes)
    spread = model.joint(["t", "m", *given], do=["t"]).reshape(2, 2, -1)
    joint = model.joint(["t", "m", *given, "y"], do=["t", "m"]).reshape(2, 2, -1, 2)
    truth = np.einsum("tmw,smw->ts", joint[..., 1] / joint.sum(axis=-1), spread)
    report = engine.mediation(rows, graph, "t", "y", ["m"])
    expected = np.array([truth[1, 1], truth[1, 0], truth[0, 1]]) - truth[0, 0]
    assert values(report, "total", "natural_direct", "natural_indirect") == pytest.approx(expected, abs=1e-3)


def test_a_confounder_caused_by_the_treatment_withholds_the_natural_effects():
    e = noise(4, 4000)
    t = 1.0 * (e[0] > 0)
    later = t + e[1]
    m = t + later + e[2]
    rows = pd.DataFrame({"t": t, "l": later, "m": m, "y": t + later + m + later * m + e[3]})
    model = engine.parse_model(
        "t = bernoulli(0.5)\nl = t + normal(0, 1)\nm = t + l + normal(0, 1)\ny = t + l + m + l*m + normal(0, 1)"
    )
    for source in rows, model:
        report = engine.mediation(source, INDUCED, "t", "y", ["m"], held={"m": 1})
        assert report.natural_direct is report.natural_indirect is report.necessary_fraction is None
        assert [condition.met for condition in report.design.conditions] == [False, False, True, True]
        assert report.design.conditions[0].reason.startswith("“t” causes “l”")
        truth = {"total": 6, "controlled_direct": 3, "interventional_direct": 2, "interventional_total_indirect": 4}
        assert [name for name, value in truth.items() if not near(getattr(report, name), value)] == []
    assert engine.mediation(rows, INDUCED, "t", "y", ["l", "m"]).natural_indirect is not None


def test_interventional_effects_are_exact_on_a_table():
    model, rows = exact_rows(INDUCED, 5)
    truth = model.joint("tmy", do="tm")[..., 1] @ model.joint("tm", do="t").T
    report = engine.mediation(rows, INDUCED, "t", "y", ["m"])
    expected = truth[1, 0] - truth[0, 0], truth[0, 1] - truth[0, 0]
    assert values(report, "interventional_direct", "interventional_indirect") == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    ("pair", "met", "given"),
    [
        (("m", "y"), [True, False, True, False], {"total"}),
        (("t", "m"), [True, True, False, True], {"controlled_direct"}),
        (("t", "y"), [True, True, True, False], set()),
    ],
)
def test_a_hidden_cause_leaves_only_what_is_identified(pair, met, given):
    report = engine.mediation(HOMEWORK, Graph(TRIANGLE.edges, [pair]), "t", "y", ["m"])
    assert [condition.met for condition in report.design.conditions] == met
    assert {name for name in (*EFFECTS, "controlled_direct", "interventional_direct") if getattr(report, name)} == given


def test_a_node_without_a_column_is_a_hidden_cause():
    report = engine.mediation(HOMEWORK, Graph([*TRIANGLE.edges, ("u", "m"), ("u", "y")]), "t", "y")
    assert report.natural_direct is None
    assert report.design.conditions[1].reason == "The path m ← u → y stays open."


def test_several_mediators_are_taken_together():
    d, first, second, third = noise(4)
    rows = pd.DataFrame({"d": d, "m1": d + first, "m2": 2 * d + second, "y": 4 * d + first + second + third})
    graph = Graph([("d", "m1"), ("d", "m2"), ("d", "y"), ("m1", "y"), ("m2", "y")])
    assert near(engine.mediation(rows, graph, "d", "y", ["m1", "m2"]).natural_indirect, 3)
    assert near(engine.mediation(rows, graph, "d", "y", ["m2"]).natural_indirect, 2)


def test_a_binary_outcome_is_reported_on_a_named_scale():
    rows = CASES["continuous treatment, binary outcome"].rows(300, 0)
    report = engine.mediation(rows.assign(y=rows.y.map({0: "no", 1: "yes"})), CONFOUNDED, "t", "y")
    assert (report.scale, report.is_probability) == ("the chance that “y” is yes", True)


def test_categories_and_a_level_seen_once():
    rows = HOMEWORK.replace({"t": {0: "none", 1: "tutor"}, "m": {0: "little", 1: "much"}, "y": {0: "fail", 1: "pass"}})
    rows.loc[len(rows)] = "tutor", "unheard of", "absent"
    rows.loc[len(rows)] = "video", "much", "pass"
    report = engine.mediation(rows, TRIANGLE, "t", Event("y", "is", "pass"), ["m"], "tutor", "none")
    assert values(report, "total", "natural_direct") == pytest.approx([0.453, 0.32], abs=0.005)
    with pytest.raises(engine.InputError, match="“y” holds categories"):
        engine.mediation(rows, TRIANGLE, "t", "y", ["m"], "tutor", "none")


def test_fractions_are_withheld_when_the_routes_cancel():
    t, first, second = noise(3)
    report = engine.mediation(pd.DataFrame({"t": t, "m": t + first, "y": first + second}), TRIANGLE, "t", "y")
    assert report.natural_indirect.excludes_zero
    assert report.necessary_fraction is report.sufficient_fraction is None


@pytest.mark.parametrize("slope", [1, -1])
def test_the_sensitivity_curve_gives_the_truth_at_the_true_correlation(slope):
    t, first, second = noise(3, 5000)
    m = slope * t + 2 * first
    rows = pd.DataFrame({"t": t, "m": m, "y": t + 0.5 * m + 3 * (0.6 * first + 0.8 * second)})
    report = engine.mediation(rows, TRIANGLE, "t", "y")
    curve = dict(zip(report.sensitivity.correlations, report.sensitivity.indirect, strict=True))
    assert not near(curve[0], 0.5 * slope)
    assert near(curve[0.6], 0.5 * slope)
    assert report.sensitivity.tipping_point == pytest.approx(2.8 / np.hypot(2.8, 2.4), abs=0.03)


def test_outcomes_missing_by_mediator_do_not_bias():
    rows = CASES["interaction"].rows(3000, 2)
    rows.loc[(rows.m > 2) & (rows.index % 4 > 0), "y"] = np.nan
    report = engine.mediation(rows, CONFOUNDED, "t", "y")
    assert near(report.natural_indirect, 2.4)
    assert report.rows_used == rows.y.count()
    assert "without “y”" in report.notes[0]


def test_extrapolation_is_flagged():
    rows = CASES["interaction"].rows(400, 0)
    assert engine.mediation(rows, CONFOUNDED, "t", "y").cautions == ()
    assert (
        "“m” that the other group never has"
        in engine.mediation(rows.assign(m=rows.m + 6 * rows.t), CONFOUNDED, "t", "y").cautions[0]
    )
    assert (
        "hardly any similar row"
        in engine.mediation(rows.assign(a=rows.a + 5 * rows.t), CONFOUNDED, "t", "y").cautions[0]
    )
    assert "only 8 rows" in engine.mediation(rows.assign(y=rows.index % 50 == 0), CONFOUNDED, "t", "y").cautions[0]
    assert "at 50 is extrapolated" in engine.mediation(rows, CONFOUNDED, "t", "y", held={"m": 50}).cautions[0]


def test_row_order_and_units_do_not_matter():
    rows = CASES["curved mediator"].rows(300, 0)
    first = engine.mediation(rows, CONFOUNDED, "t", "y").natural_indirect
    second = engine.mediation(rows[::-1].assign(m=rows.m * 1e6, y=rows.y / 1e6), CONFOUNDED, "t", "y").natural_indirect
    assert (second.value * 1e6, second.low * 1e6) == pytest.approx((first.value, first.low))


def test_a_fitted_model_agrees_with_the_rows():
    case = CASES["interaction"]
    report = engine.mediation(engine.fit(case.rows(2000, 0), CONFOUNDED), CONFOUNDED, "t", "y")
    assert near(report.natural_indirect, 2.4)
    assert 0.3 < report.natural_indirect.high - report.natural_indirect.low < 1


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda rows: rows, {"mediators": ["a"]}, "“a” is not a mediator"),
        (lambda rows: rows, {"mediators": []}, "no mediator"),
        (lambda rows: rows, {"treated": 7}, "cannot be 7"),
        (lambda rows: rows, {"treated": 0}, "both 0"),
        (lambda rows: rows, {"held": {"a": 1}}, "“a” is not one of the mediators"),
        (lambda rows: rows.assign(m=1.0), {}, "“m” has the same value"),
        (lambda rows: rows.assign(m=np.nan), {}, "“m”"),
        (lambda rows: rows.assign(y=np.nan), {}, "No row has"),
        (lambda rows: rows.head(5), {}, "at least"),
        (lambda rows: rows.drop(columns="y"), {}, "“y”"),
    ],
)
def test_bad_input_is_named(change, options, message):
    with pytest.raises(engine.InputError, match=message):
        engine.mediation(change(CASES["interaction"].rows(50, 0)), CONFOUNDED, "t", "y", **options)


def test_a_mediator_that_copies_the_treatment_gives_no_split():
    rows = CASES["interaction"].rows(200, 0)
    report = engine.mediation(rows.assign(m=2 * rows.t), CONFOUNDED, "t", "y")
    assert report.total is not None
    assert report.natural_direct is report.natural_indirect is None
    tied = engine.mediation(rows.assign(a=rows.t, m=rows.t), CONFOUNDED, "t", "y")
    assert (tied.total.poor_overlap, tied.natural_direct, tied.controlled_direct) == (True, None, None)


@pytest.mark.parametrize("name", STUDIES)
def test_published_studies(reference, name):
    _, low, high = STUDIES[name]
    assert low <= study_report(reference, name).natural_indirect.value <= high
