import numpy as np
import pytest
from scipy.interpolate import CubicSpline

from engine.stats.basis import spline_basis


@pytest.mark.parametrize("count", [2, 3, 4, 12])
def test_the_curves_are_scipys_natural_splines_and_go_on_straight(count):
    knots = np.sort(np.random.default_rng(count).lognormal(0, 1, count))
    basis, between = spline_basis(knots), np.linspace(knots[0], knots[-1], 50)
    spline = CubicSpline(knots, basis(knots), bc_type="natural")
    assert basis(between) == pytest.approx(spline(between), abs=1e-8)
    ends, steps = knots[[0, -1]], np.array([-2.0, 3.0])
    assert basis(ends + steps) == pytest.approx(spline(ends) + steps[:, None] * spline(ends, 1), abs=1e-7)
