"""Small discrete models, decimal arithmetic, and numbers as the pages print them."""

import pytest

import engine


def chance(equations, evidence, do, test):
    return engine.counterfactual(engine.parse_model(equations), evidence, do).draws.eval(test).mean()


@pytest.mark.parametrize(
    ("equations", "evidence", "do", "test", "truth"),
    [
        ("x = bernoulli(0.5); y = bernoulli(0.7 if x else 0.2)", {"x": 1, "y": 1}, {"x": 0}, "y == 1", 2 / 7),
        ("ill = bernoulli(0.01); t = bernoulli(0.9 if ill else 0.05)", {"t": 1}, {}, "ill == 1", 0.009 / 0.0585),
        ("p = choice([0.25, 0.5]); k = binomial(2, p)", {"k": 2}, {"p": 0.25}, "k == 2", 0.4),
        ("k = binomial(1 + bernoulli(0.5), 0.5)", {"k": ">= 1"}, {}, "k == 2", 0.2),
        ("a = choice([0.1, 0.2]); b = choice([0.1, 0.2]); c = a + b > 0.3", {}, {}, "c == 1", 0.25),
        ("a = choice([0.1, 0.2]); b = choice([0.1, 0.2]); s = a + b", {}, {}, "s > 0.3", 0.25),
        ("a = choice([0.1, 0.2]); b = choice([0.1, 0.2]); s = a + b", {"s": "<= 0.3"}, {}, "a == 0.1", 2 / 3),
    ],
)
def test_small_discrete_models_are_exact(equations, evidence, do, test, truth):
    assert chance(equations, evidence, do, test) == pytest.approx(truth, abs=1e-12)


def test_a_value_that_was_not_enumerated_is_still_fair():
    found = chance("p = choice([0.2, 0.8]); y = bernoulli(p)", {"p": 0.8, "y": 1}, {"p": 0.4}, "y == 1")
    assert found == pytest.approx(0.5, abs=0.03)


def test_chances_without_a_small_denominator_are_close():
    found = chance("x = bernoulli(1/pi); y = bernoulli(sigmoid(x))", {"y": 1}, {}, "x == 1")
    assert found == pytest.approx(0.2327034 / (0.2327034 + 0.3408451), abs=1e-4)


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("floor(10 * (0.7 + 0.1))", 8),
        ("sign(0.1 + 0.2 - 0.3)", 0),
        ("1000.1 - 1000 <= 0.1", 1),
        ("0.3 % 0.1", 0),
        ("1/3 * 3", 1),
        ("sqrt(2)^2 > 2", 0),
        ("1e-30 + 1e-30 > 0", 1),
        ("1 + 1e-13 > 1", 1),
        ("−1 − 2", -3),
    ],
)
def test_arithmetic_is_decimal(expression, value):
    assert chance(f"y = {expression}", {}, {}, "y") == value


def test_numbers_are_read_as_the_pages_print_them():
    equations = "x = normal(0, 1000); `a−b` = normal(0, 1); y = x + `a−b`"
    assert chance(equations, {"x": "−1", "a−b": "−0.5"}, {"x": "1,000"}, "y") == 999.5
    assert chance(equations, {"x": "−1,500 to −1"}, {}, "-1500 <= x <= -1") == 1
    with pytest.raises(engine.InputError, match="cannot be '1,5'"):
        chance(equations, {"x": "1,5"}, {}, "y")
