import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import rankdata

from engine.stats.ranks import mid_ranks
from engine.stats.rows import complete_rows, shuffled_rows
from engine.table.column import Column


def columns(matrix, names="abc"):
    return [Column(name, "continuous", values) for name, values in zip(names, matrix.T, strict=False)]


@given(st.integers(0, 1000), st.sampled_from([2, 5, 1000]))
def test_order_ignores_row_order_column_order_and_units(seed, levels):
    random = np.random.default_rng(seed)
    matrix = random.integers(levels, size=(60, 3)).astype(float)
    matrix[random.random(matrix.shape) < 0.1] = np.nan
    moved = matrix[random.permutation(60)]
    expected = matrix[shuffled_rows(columns(matrix))]
    np.testing.assert_array_equal(moved[shuffled_rows(columns(moved * 1000 + 3)[::-1])], expected)
    np.testing.assert_array_equal(moved[shuffled_rows(columns(moved, "zyx"))], expected)


def test_leading_rows_are_a_random_sample_even_of_a_sorted_table():
    (column,) = complete_rows(columns(np.repeat([0.0, np.nan, 1.0], 2000)[:, None]))
    assert len(column.values) == 4000
    assert abs(column.values[:500].mean() - 0.5) < 0.07


@given(st.integers(0, 1000), st.sampled_from([3, 40, 1000]))
def test_ranks_are_the_usual_ones_with_missing_values_last(seed, levels):
    random = np.random.default_rng(seed)
    values = np.where(random.random(200) < 0.1 * (seed % 2), np.nan, random.integers(levels, size=200))
    np.testing.assert_array_equal(mid_ranks(values), rankdata(np.nan_to_num(values, nan=np.inf)) - 0.5)
