"""One question has one number: every query on every route gives the same total, with its clusters and cautions."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from scipy.special import expit

import engine
from engine.analysis import Analysis
from engine.estimation.fitting import ROUTES
from engine.table.table import as_table
from engine.topics.effect.question import EffectQuestion
from tests.series.worlds import dated

SCHOOLS, PUPILS = 30, 50
ROWS = SCHOOLS * PUPILS
BY_SCHOOL = engine.Approach(cluster="school")
CHAIN = [("t", "m"), ("m", "y")]


def flips(random, chance):
    return 1 * (random.random(ROWS) < chance)


def by_school(values):
    return np.repeat(values, PUPILS)


@dataclass(frozen=True)
class Case:
    """`y` is yes or no, and each school has a treatment rate and an effect of its own."""

    method: str
    graph: engine.Graph

    def rows(self, unit=None):
        random = np.random.default_rng(0)
        hidden, lean, gain = random.normal(size=ROWS), *map(by_school, random.normal(size=(2, SCHOOLS)))
        w = flips(random, expit(hidden))
        z = flips(random, expit(2 * lean + w - 0.5))
        t = flips(random, expit(3 * z - 1.5 + 0.5 * hidden))
        m = flips(random, expit(-1 + t * (2 + 2 * gain)))
        y = flips(random, expit(-1 + m * (2 + 2 * gain) + hidden))
        frame = pd.DataFrame({"w": w, "z": z, "t": t, "m": m, "y": y, "school": by_school(np.arange(SCHOOLS))})
        return engine.prepare(frame, engine.Preparation(roles=engine.Roles(unit)))


CASES = [
    Case("adjustment", engine.Graph([*CHAIN, ("t", "y"), *((name, end) for name in "wz" for end in "tmy")])),
    Case("front door", engine.Graph(CHAIN, [("t", "y")])),
    Case("formula", engine.Graph([*CHAIN, ("w", "z"), ("z", "t")], [("w", "t"), ("w", "m")])),
    Case("instrument", engine.Graph([*CHAIN, ("z", "t")], [("t", "m"), ("t", "y")])),
]
by_route = pytest.mark.parametrize("case", CASES, ids=lambda case: case.method)


def interval(estimate):
    return estimate.value, estimate.low, estimate.high


def width(estimate):
    return estimate.high - estimate.low


def test_every_route_that_estimates_has_a_case():
    assert {case.method for case in CASES} == ROUTES.keys() - {"no path", "not identified"}


@by_route
@pytest.mark.parametrize("approach", [None, BY_SCHOOL], ids=["independent", "clustered"])
def test_totals_agree(case, approach):
    asked = case.rows(), case.graph, "t", "y"
    effect = engine.effect(*asked, approach=approach)
    assert effect.route.method == case.method
    report = engine.mediation(*asked, approach=approach)
    along = engine.path_effect(*asked, edges=[edge for edge in case.graph.edges if edge[0] in "tm"], approach=approach)
    assert report.total == along.total == effect
    assert interval(along) == interval(effect)
    assert [dose.mean for dose in engine.dose_response(*asked, approach=approach)] == list(effect.means[::-1])
    if report.natural_direct:
        assert report.natural_direct.value + report.total_indirect.value == pytest.approx(effect.value)
    risks = engine.causation(*asked, approach=approach).risks
    assert risks is None if case.method == "instrument" else risks[0] - risks[1] == pytest.approx(effect.value)


@by_route
def test_the_crude_figure_is_the_plain_difference(case):
    table = case.rows()
    means = table.frame.groupby("t").y.mean()
    crude = next(iter(engine.simpler_estimates(table, case.graph, "t", "y").values()))
    assert crude.value == pytest.approx(means[1] - means[0])
    (seen,) = [
        trace.y
        for trace in EffectQuestion()
        .dose(Analysis(graph=case.graph, treatment="t", outcome="y").study(table))
        .charts[0]
        .data
        if trace.name.startswith("As observed")
    ]
    assert seen == pytest.approx(means.tolist())


@by_route
def test_clusters_reach_every_query(case):
    def widths(approach, unit=None):
        asked = case.rows(unit), case.graph, "t", "y"
        report, both = engine.mediation(*asked, approach=approach), engine.causation(*asked, approach=approach).both
        found = [report.total, report.total_indirect, engine.path_effect(*asked, edges=CHAIN, approach=approach)]
        found += [engine.dose_response(*asked, approach=approach)[1].mean]
        return np.array([*(width(one) for one in found if one), both.high - both.upper])

    assert (widths(BY_SCHOOL) > 1.3 * widths(None)).all()
    assert widths(None, "school") == pytest.approx(widths(BY_SCHOOL))


@pytest.mark.parametrize("source", ["table", "typed", "fitted"])
def test_a_continuous_effect_has_one_number(source):
    model = engine.parse_model(
        "a = normal(0, 1)\nt = a + normal(0, 1)\nm = tanh(t) + normal(0, 1)\ny = t + m + 0.5*t*m + a + normal(0, 1)"
    )
    rows = engine.counterfactual(model, {}, {}).draws.head(600)
    data = {"table": rows, "typed": model, "fitted": engine.fit(rows, model.graph)}[source]
    asked = data, model.graph, "t", "y"
    report, along = engine.mediation(*asked), engine.path_effect(*asked, [["t", "m", "y"]])
    assert report.total == along.total == engine.effect(*asked)
    assert along.value == pytest.approx(report.natural_indirect.value)


def test_paths_through_a_front_door_are_not_confounded():
    hidden, *noise = np.random.default_rng(0).normal(size=(5, 20_000))
    t = 1 * (hidden + noise[0] > 0)
    rows = pd.DataFrame({"t": t, "a": 2 * t + noise[1], "b": t + noise[2]})
    rows["y"] = rows.a + rows.b + 3 * hidden + noise[3]
    graph = engine.Graph([("t", "a"), ("t", "b"), ("a", "y"), ("b", "y")], [("t", "y")])
    for paths, truth in (["tay"], 2), (["tby"], 1), (["tay", "tby"], 3):
        found = engine.path_effect(rows, graph, "t", "y", map(list, paths))
        assert found.value == pytest.approx(truth, abs=0.15)


def doubtful():
    """A search's graph in which z may be a confounder or a mediator, and the two give opposite signs."""
    z, *noise = np.random.default_rng(4).normal(size=(4, 2000))
    t = 1 * (z + noise[0] > 0)
    m = t + noise[1]
    frame = pd.DataFrame({"z": z, "t": t, "m": m, "y": 1 * (0.5 * (t + m) - 2 * z + noise[2] > 0.5)})
    edges = [*CHAIN, ("t", "y"), ("z", "t"), ("z", "y")]
    return frame, engine.Graph(edges, unsure=[("z", "t")], found=edges, searched=list(frame))


def test_a_graphs_doubt_reaches_every_result():
    frame, graph = doubtful()
    asked = frame, graph, "t", "y"
    effect, given = engine.effect(*asked), engine.effect(frame, graph.as_given(), "t", "y")
    crude = frame.y[frame.t == 1].mean() - frame.y[frame.t == 0].mean()
    assert effect.low < crude < 0 < given.low and interval(effect.on_best_graph) == interval(given)
    report, along = engine.mediation(*asked), engine.path_effect(*asked, [["t", "y"]])
    assert report.total == along.total == engine.unit_effects(*asked).attrs["overall"] == effect
    assert [dose.mean for dose in engine.dose_response(*asked)] == list(effect.means[::-1])
    assert engine.subgroup_effects(*asked).overall == effect
    assert report.natural_direct.low < 0 < report.natural_direct.on_best_graph.low
    assert report.natural_direct.value + report.total_indirect.value == pytest.approx(effect.value)
    assert engine.causation(*asked).both.low == 0 < engine.causation(frame, graph.as_given(), "t", "y").both.low
    model = engine.fit(frame, graph)
    assert engine.effect(model, graph, "t", "y").low < crude
    assert engine.unit_response(model, {"t": 0}, {"t": 1}, "y").effect.low < crude
    assert engine.counterfactual(model, {"t": 0}, {"t": 1}, target="y").effect.low < crude


def test_a_graphs_doubt_reaches_every_headline():
    frame, graph = doubtful()
    analysis = Analysis(graph=graph, treatment="t", outcome="y")
    study = analysis.study(as_table(frame))
    answers = [
        analysis.effect.answers(study)[0],
        analysis.effect.dose(study),
        analysis.effect.variation(study),
        analysis.mediation.answers(study)[1],
        replace(analysis.paths, paths=(("t", "y"), ("t", "m", "y"))).along_chosen(study),
        *analysis.causation.answers(study),
        replace(analysis.what_if, unit={"t": 0}, do={"t": 1}).resolved(study).pearl(study),
    ]
    assert [one.title for one in answers if "depending on which columns came first" not in one.sentence] == []
    assert {one.question.pair for one in answers} == {("t", "z")}


def poorly_overlapping(kind):
    z, *noise = np.random.default_rng(1).normal(size=(4, 1000))
    t = 1.0 * ((np.abs(z) < 0.5) & (noise[0] > 0)) if kind == "band" else z + 0.1 * noise[0]
    return pd.DataFrame({"z": z, "t": t, "m": t + noise[1], "y": 2 * t + z + noise[1] + noise[2]})


@pytest.mark.parametrize("kind", ["band", "dose"])
def test_poor_overlap_reaches_every_result_and_headline(kind):
    frame, graph = poorly_overlapping(kind), engine.Graph([*CHAIN, ("t", "y"), ("z", "t"), ("z", "y")])
    asked = frame, graph, "t", "y"
    (caution,) = [one for one in engine.effect(*asked).cautions if "Overlap is poor" in one]
    report, split = engine.mediation(*asked), engine.subgroup_effects(*asked)
    for result in report, report.natural_indirect, engine.path_effect(*asked, edges=CHAIN), split.overall:
        assert caution in result.cautions
    assert np.isnan(split.p_value)
    analysis = Analysis(graph=graph, treatment="t", outcome="y")
    study = analysis.study(as_table(frame))
    answers = [
        analysis.effect.answers(study)[0],
        analysis.effect.dose(study),
        analysis.effect.variation(study),
        analysis.mediation.answers(study)[1],
        *analysis.paths.answers(study),
        *analysis.causation.answers(study),
    ]
    assert [answer.title for answer in answers if "no firm answer" not in answer.sentence] == []


def test_subgroups_beyond_the_data_get_no_firm_answer():
    z, first, second = np.random.default_rng(2).normal(size=(3, 1000))
    frame = pd.DataFrame({"z": z, "t": z + first, "y": (z + first) * (1 + z) + second})
    graph = engine.Graph([("z", "t"), ("z", "y"), ("t", "y")])
    study = Analysis(graph=graph, treatment="t", outcome="y").study(as_table(frame))
    assert "depends on z" in EffectQuestion().variation(study).sentence
    beyond = EffectQuestion(treated=frame.t.max() + 0.4).variation(study)
    assert ("no firm answer" in beyond.sentence, "depends" in beyond.sentence, beyond.uncertainty) == (True, False, "")


def test_a_useless_instrument_leaves_the_curve_unbounded():
    table = CASES[3].rows()
    table = replace(table, frame=table.frame.assign(z=np.arange(ROWS) % 2))
    assert not engine.effect(table, CASES[3].graph, "t", "y").is_bounded
    assert not any(dose.mean.is_bounded for dose in engine.dose_response(table, CASES[3].graph, "t", "y"))
    answer = EffectQuestion().dose(Analysis(graph=CASES[3].graph, treatment="t", outcome="y").study(table))
    assert (answer.sentence.startswith("The data cannot tell"), answer.charts) == (True, ())


def test_the_pages_cluster_reaches_the_other_tabs():
    case = CASES[0]
    analysis = Analysis(graph=case.graph, treatment="t", outcome="y", effect=EffectQuestion(cluster="school"))
    total = analysis.mediation.report(analysis.study(case.rows())).total
    assert total == engine.effect(case.rows(), case.graph, "t", "y", approach=BY_SCHOOL)


def test_row_order_does_not_matter_where_rows_tie():
    random = np.random.default_rng(3)
    z = random.integers(12, size=300) / 4
    t = 1 * (random.random(300) < expit(z - 1.5))
    m = t + random.normal(size=300)
    frame = pd.DataFrame({"z": z, "t": t, "m": m, "y": 1 * (m + z + random.normal(size=300) > 2)})
    graph = engine.Graph([*CHAIN, ("t", "y"), ("z", "t"), ("z", "y")])
    first, second = (engine.mediation(rows, graph, "t", "y").natural_direct for rows in (frame, frame[::-1]))
    assert interval(first) == pytest.approx(interval(second), rel=1e-9)


def with_duration(table):
    """`y` becomes a time, which is censored sooner among the treated."""
    random, frame = np.random.default_rng(4), table.frame
    event, leaving = random.exponential(1 + frame.y), random.exponential(4 - frame.t)
    columns = {"y": np.minimum(event, leaving), "died": 1 * (event < leaving)}
    return table.changed(columns, {"y": "continuous", "died": "binary"})


@by_route
@pytest.mark.parametrize("measure", ["time", "chance"])
def test_a_duration_has_one_number_on_every_route(case, measure):
    asked = with_duration(case.rows()), case.graph, "t", engine.Duration("y", "died", 2, measure)
    effect = engine.effect(*asked)
    assert effect.route.method == case.method
    report = engine.mediation(*asked)
    assert report.total == engine.path_effect(*asked, edges=CHAIN).total == effect
    assert [dose.mean for dose in engine.dose_response(*asked)] == list(effect.means[::-1])
    if report.natural_direct:
        assert report.natural_direct.value + report.total_indirect.value == pytest.approx(effect.value)
        assert abs(report.natural_direct.value) <= width(report.natural_direct)


@pytest.mark.parametrize("unit", [None, "school"])
@pytest.mark.parametrize("outcome", ["m", "rare", "partly", engine.Duration("y", "died", 2)], ids=str)
def test_an_experiment_without_a_baseline_is_the_effect(outcome, unit):
    table = with_duration(CASES[0].rows(unit))
    more = {"rare": 1 * (np.arange(ROWS) % 97 == 0), "partly": table.frame.y.mask(table.frame.z == 1)}
    table = table.changed(more, {"rare": "binary", "partly": "continuous"})
    effect = engine.effect(table, engine.Graph([("t", getattr(outcome, "column", outcome))]), "t", outcome)
    assert interval(engine.experiment(table, "t", ["w", outcome])[outcome]) == pytest.approx(interval(effect))


def test_time_reaches_every_query():
    """A shared trend and each series' own past would triple the direct effect."""
    shocks, trend = np.random.default_rng(0).normal(size=(4, 1500)), np.linspace(-3, 3, 1500)
    t = 1 * (lfilter([1], [1, -0.6], shocks[0]) + trend / 2 > 0)
    m = lfilter([1], [1, -0.6], t + trend + shocks[1])
    y = lfilter([1], [1, -0.6], 0.5 * t + 0.5 * m + trend + shocks[2])
    frame = dated({"t": t, "m": m, "y": y, "high": 1 * (y + shocks[3] > 0)})
    graph = engine.Graph([*CHAIN, ("t", "y"), ("y", "high")])
    asked = frame, graph, "t", "y"
    effect, report, along = engine.effect(*asked), engine.mediation(*asked), engine.path_effect(*asked, edges=CHAIN)
    assert report.total == along.total == effect
    assert effect.value == pytest.approx(1, abs=0.2)
    assert [report.natural_direct.value, along.value] == pytest.approx([0.5, 0.5], abs=0.2)
    treated, untreated = engine.causation(frame, graph, "t", "high").risks
    assert treated - untreated == pytest.approx(engine.effect(frame, graph, "t", "high").value)
    assert treated - untreated < 0.15
