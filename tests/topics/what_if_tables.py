"""Tables with an id, a date, whole numbers and a count between a cause and its outcome."""

import numpy as np
import pandas as pd

import engine
from engine.table.table import as_table

SHOP = engine.parse_model("""
    age = uniform(20, 70)
    plan = "pro" if age/20 + logistic(0, 1) > 2 else "free"
    ads = 10 + 0.4*age + normal(0, 5)
    visits = poisson(exp(0.04*ads))
    spend = 2*ads + 6*visits + 20*plan + normal(0, 10)
    churned = bernoulli(sigmoid(2 - spend/40))
""")


def shop_table(rows=400):
    return as_table(engine.counterfactual(SHOP, draws=rows).draws.round(2)), SHOP.graph


def staff_table(rows=300):
    random = np.random.default_rng(0)
    days, staff = random.integers(0, 3_000, rows), random.integers(100, 900, rows)
    frame = pd.DataFrame(
        {
            "name": [f"P{row}" for row in range(rows)],
            "hired": pd.Timestamp("2015-01-01") + pd.to_timedelta(days, "D"),
            "staff": staff,
            "salary": (70_000 - 4 * days + 20 * staff + random.normal(0, 2_000, rows)).round(),
            "left": pd.Timestamp("2016-01-01") + pd.to_timedelta(days + random.integers(0, 300, rows), "D"),
        }
    )
    return as_table(frame), engine.Graph([("hired", "salary"), ("staff", "salary"), ("hired", "left")])
