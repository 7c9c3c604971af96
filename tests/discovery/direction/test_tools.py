"""The charts' numbers, the scan of all pairs and the playground."""

import numpy as np
import pandas as pd
import pytest

import engine
from engine.discovery.direction.all_pairs import all_directions
from engine.discovery.direction.pictures import both_fits, evidence_growth
from engine.discovery.direction.playground import NOISES, Recipe, play


@pytest.fixture
def frame():
    x, noise, other = np.random.default_rng(0).uniform(-1, 1, (3, 2_500))
    return pd.DataFrame({"x": 10 + x, "y": 100 * (x**3 + 0.2 * noise), "other": other, "constant": 1.0})


def test_fits_are_in_the_units_of_the_data(frame):
    forward, backward = both_fits(frame, "x", "y")
    assert forward.curve == pytest.approx(100 * (forward.grid - 10) ** 3, abs=4)
    assert forward.residuals.std() == pytest.approx(20 / 3**0.5, rel=0.05)
    assert (backward.cause.name, len(backward.residuals)) == ("y", 2_000)


def test_the_wrong_direction_is_rejected_sooner_and_the_last_point_is_the_test_itself(frame):
    growth = evidence_growth(frame, "x", "y")
    assert min(growth.forward_p) > 0.01
    assert max(growth.backward_p[7:]) < 1e-4
    assert (growth.sizes[-1], growth.forward_p[-1]) == (2_500, engine.direction(frame, "x", "y").additive.forward_p)


def test_all_pairs_agrees_with_each_pair_and_reports_what_it_skips(frame):
    found = all_directions(frame, ["y", "x", "other", "constant"])
    assert [result.verdict for result in found.results] == ["backward", "independent", "independent"]
    assert found.results[0] == engine.direction(frame, "y", "x")
    assert len(found.refusals) == 1
    assert "“constant”" in found.refusals[0]
    with pytest.raises(engine.InputError, match="from 2 to 100"):
        all_directions(frame, ["x"])


@pytest.mark.parametrize("noise", NOISES)
def test_only_gaussian_noise_hides_the_direction_of_a_line(noise):
    trial = play(Recipe(noise=noise))
    assert trial.result.verdict == ("undecided" if noise == "gaussian" else "forward")
    assert trial.forward.residuals.std() == pytest.approx(0.7, rel=0.1)
    assert trial.imitation.std() == pytest.approx(1, rel=0.1)


@pytest.mark.parametrize("recipe", [Recipe(function="nope"), Recipe(rows=10**9), Recipe(spread=-1)])
def test_a_recipe_from_a_link_is_checked(recipe):
    with pytest.raises(engine.InputError):
        play(recipe)
