import pytest
from scipy import stats

import engine
from engine.queries.recourse import recourse

LINEAR = engine.parse_model("A = normal(0, 1); B = normal(0, 10); M = A + normal(0, 1); Y = M + 0.05*B + normal(0, 1)")
ZERO = {"A": 0, "B": 0, "M": 0, "Y": 0}


def test_the_cheapest_lever_comes_first_and_works_through_its_effects():
    found = recourse(LINEAR, ZERO, "Y", ">= 1", ["A", "B"])
    assert [option.do for option in found.options] == [
        pytest.approx({"A": 1}, rel=1e-3),
        pytest.approx({"B": 20}, rel=1e-3),
    ]
    assert engine.counterfactual(LINEAR, ZERO, found.options[0].do).draws["Y"][0] >= 1


def test_levers_that_only_work_together():
    model = engine.parse_model("A = uniform(0, 4); B = uniform(0, 4); Y = A*B")
    (option,) = recourse(model, {"A": 0.1, "B": 0.1}, "Y", "> 4", ["A", "B"]).options
    assert option.do["A"] * option.do["B"] > 4
    assert option.do["A"] + option.do["B"] == pytest.approx(4, rel=0.02)


def test_an_uncertain_unit_needs_a_larger_change():
    best = recourse(LINEAR, {"A": 0, "B": 0, "M": 0}, "Y", "> 0.5", ["A"], confidence=0.9).options[0]
    assert best.do["A"] == pytest.approx(0.5 + stats.norm.ppf(0.9), abs=0.05)


def test_categories_can_change_and_be_the_goal():
    model = engine.parse_model("P = choice(['a', 'b', 'c']); Y = 'stays' if P == 'c' else 'leaves'")
    assert recourse(model, {"P": "a"}, "Y", "stays", ["P"]).options[0].do == {"P": "c"}


def test_goals_already_met_and_out_of_reach():
    assert [option.do for option in recourse(LINEAR, ZERO, "Y", "< 1", ["A"]).options] == [{}]
    found = recourse(LINEAR, ZERO, "Y", "> 50", ["A"])
    assert found.options == ()
    assert found.nearest.do == {"A": LINEAR.ranges["A"][1] // 0.05 / 20}


@pytest.mark.parametrize(
    ("target", "goal", "message"), [("Y", 1, "must be a range"), ("B", "> 1", "None of the changeable")]
)
def test_bad_questions(target, goal, message):
    with pytest.raises(engine.InputError, match=message):
        recourse(LINEAR, ZERO, target, goal, ["A"])
