import numpy as np

from engine.estimation.outcome import Outcome
from engine.table.column import Column
from engine.topics.what_if.wording import signed, spelled


def test_a_recorded_value_is_not_rounded_like_a_computed_one():
    earnings = Column("earnings", "continuous", np.array([0, 9930.046, 9930.0458984375, 24909.45]))
    assert [spelled(earnings, value) for value in (9930.046, 9930.0458984375, 9930.123456789)] == [
        "9,930.05",
        "9,930",
        "9,900",
    ]


def test_a_change_in_chance_is_rounded_once():
    chance = Outcome.of(Column("ill", "binary", np.zeros(0), (0, 1)))
    assert [signed(chance, change) for change in (0.3454, -0.0346)] == ["+35 points", "−3.5 points"]
