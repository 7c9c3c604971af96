import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import engine
from engine.model.parsing import with_equations
from engine.model.simulation import draw_noise
from engine.model.syntax import backticked


def sample(text, rows=4_000):
    model = engine.parse_model(text)
    return model.frame(draw_noise(model, rows).actual)


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("1 + 2*3 - 4/2", 5),
        ("-2^2 + 2**-1 + 2^3^2", 508.5),
        ("7 - 2 - 1 + 7 % 4", 7),
        ("1 < 2 <= 2", 1),
        ("3 > 2 > 2", 0),
        ("not 1 > 2 and (0 or 1)", 1),
        ("5 if 0 else 6 if 1 else 7", 6),
        ("if(1 == 1, 2, 3) + where(0, 10, 20)", 22),
        ("max(1, 5, 2) + min(3, 4) + clip(9, 0, 1) + abs(-1)", 10),
        ("log(exp(2)) + sqrt(9) + sigmoid(0) + cos(pi) + 1e-1", 4.6),
        ("(1 +\n 2)  # carried over", 3),
    ],
)
def test_arithmetic(expression, value):
    assert sample(f"Y = {expression}", 1)["Y"][0] == pytest.approx(value)


@pytest.mark.parametrize(
    ("expression", "truth"),
    [
        ("normal(1, 2)", stats.norm(1, 2)),
        ("uniform(1, 4)", stats.uniform(1, 3)),
        ("lognormal(0, 0.5)", stats.lognorm(0.5)),
        ("exponential(3)", stats.expon(scale=3)),
        ("laplace(1, 2)", stats.laplace(1, 2)),
        ("logistic(1, 2)", stats.logistic(1, 2)),
        ("student_t(4)", stats.t(4)),
        ("gamma(2, 3)", stats.gamma(2, scale=3)),
        ("beta(2, 5)", stats.beta(2, 5)),
        ("bernoulli(0.3)", stats.bernoulli(0.3)),
        ("poisson(0.7)", stats.poisson(0.7)),
        ("poisson(900)", stats.poisson(900)),
        ("binomial(12, 0.8)", stats.binom(12, 0.8)),
        ("choice([1, 2, 3], [1/2, 1/3, 1/6])", stats.rv_discrete(values=([1, 2, 3], [1 / 2, 1 / 3, 1 / 6]))),
    ],
)
def test_distributions(expression, truth):
    drawn = sample(f"Y ~ {expression}")["Y"]
    for cut in truth.ppf([0.02, 0.3, 0.6, 0.98]):
        assert np.mean(drawn <= cut) == pytest.approx(truth.cdf(cut), abs=0.002)


def test_text_values_and_any_order():
    drawn = sample("""
        price = 10 if plan == "pro" else 0
        later = "gone" if bernoulli(0.5) else plan
        plan = choice({"free": 0.5, "pro": 0.3, "team": 0.2})
    """)
    assert np.array_equal(drawn["price"] == 10, drawn["plan"] == "pro")
    assert ((drawn["later"] == "gone") | (drawn["later"].astype(str) == drawn["plan"].astype(str))).all()


@pytest.mark.parametrize(
    "name", ["R&D spend", "a->b", "0", "<b>x</b>", "=1+1", 'a"b', "a`b", "体重", "if", "lambda", "pi"]
)
def test_any_name(name):
    assert sample(f"{backticked(name)} = 2\nY = 3*{backticked(name)}", 1).to_dict("records") == [{name: 2, "Y": 6}]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no equations"),
        ("X = 1\nY = 2*Xx", "Line 2, column 7.*Did you mean “X”"),
        ("X = norml(0, 1)", "column 5.*Did you mean “normal”"),
        ("X = normal(1)", r"normal\(mean, sd\)"),
        ("X = 1\nY = 2X", "Line 2, column 6.*operator"),
        ("X = (1 + 2", "expected “\\)”"),
        ("exam score = 1", "backticks"),
        ("X = 1\nX = 2", "already has an equation, on line 1"),
        ("A = C\nB = A\nC = B", "Line 3.*A → B → C → A"),
        ("X = normal(0, 1)\nY = log(X)", "Line 2.*undefined"),
        ("X = normal(0, -1)", "undefined"),
        ("X = bernoulli(1.2)", "undefined"),
        ("X = choice({1: 0.5, 2: 0.3})", "adding up to 1"),
        ("X = choice([])", "is written"),
        ("X = 9^9^9^9", "undefined"),
        ("X = 1 + 'a'", "expected a number"),
        ("C = choice(['a', 'b', 'c'])\nY = 2*C", "“C” is text"),
        ("C = choice(['a', 'b', 'c'])\nY = C == 'd'", "one of “a”, “b” and “c”"),
        ("X = 'a' if bernoulli(0.5) else 0", "found a number"),
        ("X = __import__('os')", "no function"),
        ("X = (1).real", "no meaning"),
        ("X = " + "(" * 200 + "1" + ")" * 200, "nests more"),
        ("X = " + "1+" * 200 + "1", "nests more"),
        ("X = " + "1<(" * 30 + "1" + ")<1" * 30, "more than 1,000 parts"),
        ("X = max(" + "1," * 600 + "1)", "more than 1,000 parts"),
        ("\n".join(f"X{k} = 1" for k in range(201)), "at most 200"),
        ("#" * 60_000, "limit is 50,000"),
    ],
    ids=lambda value: value[:25],
)
def test_errors_point_at_the_place(text, message):
    with pytest.raises(engine.InputError, match=message):
        engine.parse_model(text)


PIECES = [*"XY01()[]{},:+-*/^<=`'\n ", "normal", "choice", "if", "else", "poisson", "'a'", "1e999", "not", "=="]


@given(st.lists(st.sampled_from(PIECES), max_size=12))
def test_any_text_gives_a_model_or_an_input_error(pieces):
    try:
        assert "Y" in engine.parse_model("X = normal(0, 1)\nY = " + " ".join(pieces)).order
    except engine.InputError as error:
        assert str(error).startswith("Line")


def test_an_equation_replaces_one_fitted_mechanism():
    x, noise = np.random.default_rng(0).normal(size=(2, 200))
    data = pd.DataFrame({"x": x, "t": np.where(noise > 0, "yes", "no"), "y": x + noise})
    fitted = engine.fit(data, engine.Graph([("x", "y"), ("x", "t")]))
    model = with_equations(fitted, "y = 5*(t == 'yes') + 2*t + normal(0, 1)")
    assert model.graph.parents("y") == ("t",)
    assert engine.counterfactual(model, {"x": 0, "t": "no", "y": 1}, {"t": "yes"}).draws["y"][0] == pytest.approx(8)
    for text, message in (
        ("q = 1", "“q” is not in the graph"),
        ("x = y", "cycle"),
        ("t = x", "only values are no and yes"),
    ):
        with pytest.raises(engine.InputError, match=message):
            with_equations(fitted, text)
