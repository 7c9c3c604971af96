import numpy as np
import pandas as pd
import pytest

import engine

X, NOISE = np.random.default_rng(0).normal(size=(2, 300))


def test_a_curve_points_the_right_way_in_any_units_and_either_order():
    frame = pd.DataFrame({"x": X, "y": X**3 + NOISE})
    found = engine.textbook_direction(frame, "x", "y")
    turned = engine.textbook_direction(frame * [1e6, 1e-6], "y", "x")
    assert (found.verdict, turned.verdict) == ("forward", "backward")
    assert (found.forward_p, found.backward_p) == (turned.backward_p, turned.forward_p)


def test_a_gaussian_line_passes_both_ways():
    found = engine.textbook_direction(pd.DataFrame({"x": X, "y": X + NOISE}), "x", "y")
    assert found.verdict == "undecided"
    assert min(found.forward_p, found.backward_p) > 0.05


@pytest.mark.parametrize("columns", [{"x": X > 0, "y": X + NOISE}, {"x": X[:20], "y": NOISE[:20]}])
def test_what_it_cannot_judge_is_refused(columns):
    with pytest.raises(engine.InputError, match="two measurements"):
        engine.textbook_direction(pd.DataFrame(columns), "x", "y")
