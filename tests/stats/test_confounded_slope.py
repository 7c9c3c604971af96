import numpy as np
import pytest

from engine.stats.confounded_slope import confounded_slope


def slopes(cause, effect, *given):
    found = confounded_slope(cause, effect, np.array([np.ones(len(cause)), *given]))
    return found and found.candidates


@pytest.mark.parametrize("noise", ["exponential", "uniform"])
def test_the_two_slopes_are_the_true_one_and_the_hidden_causes(noise):
    held = []
    for seed in range(20):
        known, hidden, own, rest = getattr(np.random.default_rng(seed), noise)(size=(4, 1500))
        cause = 3 * (known + hidden + own)
        found = slopes(cause, cause / 6 + known + 1.5 * hidden + rest, known) or ()
        held += [one.low < truth < one.high for one, truth in zip(found, [1 / 6, 2 / 3], strict=False)]
    assert len(held) >= 32 and np.mean(held) > 0.85


def test_normal_noise_puts_no_limit_on_the_slope():
    draws = np.random.default_rng(0).normal(size=(10, 3, 1000))
    assert not any(slopes(hidden + own, 2 * hidden + own + rest) for hidden, own, rest in draws)


def test_a_curve_is_not_taken_for_two_lines():
    cause, rest = np.random.default_rng(0).exponential(size=(2, 2000))
    assert slopes(cause, 3 * np.sin(2 * cause) + rest) is None


def test_short_coarse_or_exact_columns_are_not_judged():
    cause, rest = np.random.default_rng(0).exponential(size=(2, 1000))
    for pair in (cause[:100], rest[:100]), (cause.round(), cause + rest), (cause, 2 * cause):
        assert confounded_slope(*pair, np.ones((1, len(pair[0])))) is None
