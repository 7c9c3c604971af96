from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import engine
from engine.analysis import Analysis
from engine.graph.diagram import Diagram
from engine.graph.doubt import OpenQuestion
from engine.table.table import as_table
from engine.topics.effect.verdict import verdict_answer
from engine.topics.graph.check import check_answer

from .doubt_worlds import CONTROL, EXPERIMENTS, TREATED, World


def system(effect=1.0, rows=2000):
    """z confounds t and y. Without adjustment, the slope is one more than the effect."""
    z, *noise = np.random.default_rng(0).normal(size=(3, rows))
    t = z + noise[0]
    return pd.DataFrame({"z": z, "t": t, "y": effect * t + 2 * z + noise[1]})


EDGES = [("z", "t"), ("z", "y"), ("t", "y")]
FOUND = engine.Graph(EDGES, unsure=EDGES, found=EDGES, searched=["z", "t", "y"])


def answers(frame, graph):
    analysis = Analysis(graph=graph, treatment="t", outcome="y")
    study = analysis.study(as_table(frame))
    what_if = replace(analysis.what_if, row=0, do={"t": 2.0}).resolved(study)
    return [
        analysis.effect.answers(study)[0],
        analysis.effect.dose(study),
        what_if.pearl(study),
        *analysis.causation.answers(study),
    ]


def test_the_interval_spans_the_rivals_and_answers_narrow_it_to_the_drawn_graphs():
    frame, graph, asked = system(), FOUND, []
    effect = engine.effect(frame, graph, "t", "y")
    assert (effect.value, effect.low, effect.high) == pytest.approx((1, 0, 2.07), abs=0.08)
    while question := effect.doubt and effect.doubt.question:
        asked.append(question.pair)
        graph = engine.answered(graph, question, min(question.pair, key="zty".index))
        effect = engine.effect(frame, graph, "t", "y")
    given = engine.effect(frame, FOUND.as_given(), "t", "y")
    assert sorted(asked) == [("t", "y"), ("t", "z")]
    assert (effect.low, effect.high, given.doubt) == (given.low, given.high, None)


def test_not_knowing_brings_the_next_question_and_narrows_nothing():
    frame, graph, asked = system(), FOUND, []
    start = effect = engine.effect(frame, graph, "t", "y")
    while question := effect.doubt.question:
        asked.append(question)
        effect = engine.effect(frame, graph := engine.answered(graph, question, None), "t", "y")
    assert len(set(asked)) == len(asked) == 2 and (effect.low, effect.high) == (start.low, start.high)


def test_the_headline_gives_both_readings():
    graph = replace(FOUND, unsure=[("t", "y")])
    effect, _, what_if, _ = answers(system(-1), graph)
    assert effect.sentence.startswith("Either setting t to") and "has no effect, or it lowers y by" in effect.sentence
    assert what_if.sentence.startswith("Either setting t to 2 has no effect, or it lowers y by")
    assert ("t", "y") in what_if.drawings[0].unsure


def test_an_edge_that_was_not_found_is_estimated_anyway():
    graph = replace(FOUND, edges=EDGES[:2], unsure=())
    effect = engine.effect(system(0.05), graph, "t", "y")
    assert effect.route.covariates == ("z",) and effect.low < 0.05 < effect.high and effect.value > 0
    assert not any(
        "does not change" in one.sentence or "still have" in one.sentence for one in answers(system(0), graph)
    )


def test_a_missed_edge_to_a_mediator_does_not_make_it_a_covariate():
    t, *noise = np.random.default_rng(1).normal(size=(3, 2000))
    frame = pd.DataFrame({"t": t, "m": 0.1 * t + noise[0], "y": 3 * (0.1 * t + noise[0]) + 0.1 * noise[1]})
    for edges in [("m", "y")], [("m", "y"), ("t", "y")]:
        effect = engine.effect(frame, engine.Graph(edges, nodes=list(frame), searched=list(frame)), "t", "y")
        assert effect.low < 0.3 < effect.high


def inquiry(frame, graph):
    analysis = Analysis(graph=graph, treatment="t", outcome="y")
    return analysis.effect.inquiry(analysis.study(as_table(frame)))


def findings(frame, graph):
    return " ".join(check.finding for check in verdict_answer(inquiry(frame, graph)).checks)


def test_a_reply_about_a_covariate_with_no_edge_to_the_treatment_narrows_the_interval_either_way():
    frame = system().assign(w=np.random.default_rng(1).normal(size=2000))
    graph = engine.Graph([("t", "y"), ("z", "y"), ("w", "y")], searched=list(frame))
    effect, question = engine.effect(frame, graph, "t", "y"), OpenQuestion("order", ("t", "z"))
    assert effect.low < 1 and effect.high > 2
    for first, truth in ("z", 1), ("t", 2):
        effect = engine.effect(frame, engine.answered(graph, question, first), "t", "y")
        assert (effect.low, effect.high) == pytest.approx((truth, truth), abs=0.15)


def test_either_reading_holds_the_answer_that_follows_once_the_treatment_is_said_to_come_first():
    edges = [("y", "t"), ("z", "y")]
    graph = engine.Graph(edges, unsure=edges, searched=["z", "t", "y"])
    effect = engine.effect(system(), graph, "t", "y")
    assert any(one.holds(1) for one in effect.doubt.rivals)
    assert "The graph is right" not in findings(system(), graph) + " ".join(effect.assumptions)


def test_the_search_is_not_credited_with_an_order_that_the_user_gave():
    graph = engine.answered(FOUND, OpenQuestion("order", ("t", "y")), "y")
    assert engine.effect(system(), graph, "t", "y").doubt is None
    assert "search" not in inquiry(system(), graph).effect().sentence
    found = engine.Graph([("y", "t")], found=[("y", "t")], searched=["t", "y"])
    assert inquiry(system(), found).effect().sentence.startswith("The search found that y comes before t.")


def test_the_range_of_the_rivals_counts_those_that_agree_with_the_best_graph():
    z, *noise = np.random.default_rng(8).normal(size=(3, 200))
    frame = pd.DataFrame({"z": z, "t": z + noise[0], "y": z + noise[0] + 0.2 * z + 3 * noise[1]})
    asked = inquiry(frame, FOUND)
    values = [one.value for one in asked.estimate().doubt.rivals]
    assert max(values) > asked.estimate().value
    assert asked.trust()[0].sentence.endswith(f"runs from 0 to {max(values):.3g}.")


def test_the_verdict_on_hidden_confounders_speaks_of_the_whole_interval():
    assert "erase" not in findings(system(), FOUND)
    outward = [("t", "z"), ("z", "y"), ("t", "y")]
    assert "The graph as drawn adjusts for nothing" in findings(system(), engine.Graph(outward, unsure=outward[:1]))
    assert "Nothing is adjusted for" in findings(system(), engine.Graph(outward))


def test_a_suspected_hidden_cause_lifts_the_bounds_and_refuses_nothing():
    graph = replace(FOUND, unsure=(), possibly_confounded=[("t", "y")])
    effect = engine.effect(system(), graph, "t", "y")
    assert (effect.low, effect.high, effect.doubt.question.kind) == (-np.inf, np.inf, "hidden cause")
    assert all("t and y may share a hidden cause" in one.sentence for one in answers(system(), graph))
    assert engine.effect(system(), engine.answered(graph, effect.doubt.question, "no"), "t", "y").is_bounded
    assert engine.effect(system(), replace(graph, possibly_confounded=[("z", "y")]), "t", "y").is_bounded


def test_skewed_noise_bounds_an_effect_beside_a_suspected_hidden_cause():
    z, hidden, *noise = np.random.default_rng(0).exponential(size=(4, 2000))
    t = z + hidden + noise[0]
    frame = pd.DataFrame({"z": z, "t": t, "y": t + z + 2 * hidden + noise[1]})
    graph = replace(FOUND, unsure=(), possibly_confounded=[("t", "y")])
    effect = engine.effect(frame, graph, "t", "y", 3, 2)
    # Least squares is halfway between the true slope and the hidden cause's.
    assert effect.value == pytest.approx(2, abs=0.15)
    assert [one.value for one in effect.doubt.rivals if one.rival.slope] == pytest.approx([1, 3], abs=0.2)
    assert 0.5 < effect.low < 1 and 3 < effect.high < 3.5
    assert any("straight lines" in one for one in effect.assumptions)
    mean = effect.means[0]
    assert mean.low < frame.y.mean() + 3 - t.mean() < mean.high and mean.is_bounded
    assert "depending on whether there is a hidden cause" in answers(frame, graph)[0].sentence
    model = engine.fit(frame, graph)
    for do in {"t": 3}, {"t": 3, "z": 2}:
        for ask in engine.unit_response, lambda *asked: engine.counterfactual(*asked[:3], target="y"):
            assert any("straight lines" in one for one in ask(model, frame.iloc[0], do, "y").assumptions)


def test_doubt_that_cannot_bear_on_the_question_changes_nothing():
    frame = system().assign(a=lambda rows: rows.y + rows.z, b=lambda rows: rows.t**2)
    graph = engine.Graph([*EDGES, ("y", "a"), ("a", "b")], unsure=[("a", "b")])
    assert engine.effect(frame, graph, "t", "y") == engine.effect(frame, graph.as_given(), "t", "y")


def test_an_instrument_stands_in_rivals_that_keep_it():
    z, w, hidden, *noise = np.random.default_rng(2).normal(size=(5, 2000))
    frame = pd.DataFrame({"z": z, "w": w, "t": z + hidden + noise[0]})
    frame["y"] = frame.t + hidden + w + noise[1]
    graph = engine.Graph([("z", "t"), ("t", "y"), ("w", "y")], [("t", "y")], unsure=[("w", "y")])
    assert engine.effect(frame, graph, "t", "y").is_bounded
    assert not engine.effect(frame, replace(graph, unsure=[("z", "t")]), "t", "y").is_bounded


def test_shifts_and_joint_settings_span_the_rivals():
    frame = system().assign(u=np.random.default_rng(3).normal(size=2000))
    graph = engine.Graph([*EDGES, ("u", "y")], unsure=[("z", "t")])
    for source in frame, engine.fit(frame, graph):
        for effect in engine.shift_effect(source, graph, "t", "y"), engine.effect(source, graph, ["t", "u"], "y"):
            assert (effect.low, effect.high) == pytest.approx((0.93, 2.08), abs=0.15)
    moved = engine.unit_response(source, {"z": 0, "t": 0, "u": 0, "y": 0}, {"t": 1, "u": 1}, "y").effect
    assert (moved.value, moved.high) == pytest.approx((1, 2.1), abs=0.2)


def test_a_drawn_no_path_is_taken_as_given_and_disputed_first_if_the_data_clearly_differ():
    graph = engine.Graph(EDGES[:2])
    effect = engine.effect(system(), graph, "t", "y")
    assert (effect.low, effect.high) == (0, 0) and effect.contradiction.holds(1)
    assert all(one.sentence.startswith("The data contradict your graph") for one in answers(system(), graph))
    assert not any("contradict" in one.sentence for one in answers(system(0), graph)[:3])


@pytest.mark.parametrize("family", ["gaussian", "skewed"])
def test_intervals_from_a_found_graph_cover(family):
    held = []
    for seed in range(3):
        world = World(family, seed=seed + 500, columns=6)
        graph = engine.discover(world.frame).graph
        for treatment, outcome in world.related_pairs()[::2]:
            effect = engine.effect(world.frame, graph, treatment, outcome, TREATED, CONTROL)
            held.append(effect.low - 1e-9 <= world.effects(treatment)[outcome] <= effect.high + 1e-9)
    assert np.mean(held) >= 0.88


@pytest.mark.parametrize(("name", "treatment", "outcome"), EXPERIMENTS)
def test_a_found_graph_holds_an_experiments_own_difference(reference, name, treatment, outcome):
    table = engine.prepare(engine.read_table(reference / f"{name}.csv"), engine.Preparation())
    means = table.frame.groupby(treatment, observed=True)[outcome].mean()
    effect = engine.effect(table, engine.discover(table).graph, treatment, outcome, *means.index[::-1])
    assert effect.low < means.iloc[1] - means.iloc[0] < effect.high


def test_a_check_that_passes_does_not_vouch_for_a_missing_edge():
    graph = replace(FOUND, edges=EDGES[:2])
    answer = check_answer(engine.check_graph(system(0), graph), Diagram(graph), [], ("t", "y"))
    assert "does not show that t has no effect on y" in answer.cautions[0] and "same rows" in answer.cautions[1]


def test_the_parts_of_an_effect_hold_over_a_turned_edge_on_the_way():
    t, *noise = np.random.default_rng(5).normal(size=(3, 4000))
    frame = pd.DataFrame({"t": t, "m": 2 * t + noise[0], "y": t + 3 * (2 * t + noise[0]) + noise[1]})
    edges = [("t", "m"), ("m", "y"), ("t", "y")]
    graph = engine.Graph(edges, unsure=[("m", "y")])
    report, along = engine.mediation(frame, graph, "t", "y"), engine.path_effect(frame, graph, "t", "y", [list("tmy")])
    # If y comes before m, all 7 of the effect are direct.
    assert (report.natural_direct.low, report.natural_direct.high) == pytest.approx((1, 7), abs=0.3)
    for indirect in report.natural_indirect, along:
        assert (indirect.low, indirect.value) == pytest.approx((0, 6), abs=0.2)
    assert not report.total.is_disputed and report.necessary_fraction is None
    tied = engine.mediation(frame, engine.Graph(edges, possibly_confounded=[("m", "y")]), "t", "y")
    assert tied.total.is_bounded and not tied.natural_direct.is_bounded


def test_a_treatment_of_categories_has_rival_parts_too():
    random = np.random.default_rng(6)
    t = random.choice(list("abc"), 3000)
    m = 2 * (t == "c") + random.normal(size=3000)
    frame = pd.DataFrame({"t": t, "m": m, "y": (t == "c") + 3 * m + random.normal(size=3000)})
    graph = engine.Graph([("t", "m"), ("m", "y"), ("t", "y")], unsure=[("m", "y")])
    direct = engine.mediation(frame, graph, "t", "y", treated="c", control="a").natural_direct
    assert (direct.low, direct.high) == pytest.approx((1, 7), abs=0.4)


def test_common_causes_that_interact_do_not_contradict_a_right_graph():
    a, b, *noise = np.random.default_rng(7).normal(size=(4, 3000))
    frame = pd.DataFrame({"a": a, "b": b, "t": a * b + noise[0], "y": a * b + noise[1]})
    graph = engine.Graph([(cause, effect) for cause in "ab" for effect in "ty"])
    assert engine.effect(frame, graph, "t", "y").contradiction is None
