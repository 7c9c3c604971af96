import numpy as np
import pytest

from engine.stats.regression.term_products import TermProducts
from engine.stats.regression.terms import Design, Factor, product

SINGLES = [(Factor(name, shape, 0.3),) for name in "ab" for shape in ("line", "bend", "above")]
TERMS = SINGLES + [product(first, *second) for first in SINGLES[:3] for second in SINGLES[3:]]


def test_products_of_pooled_rows_stay_right_as_terms_come_and_go():
    random = np.random.default_rng(0)
    values, points = dict(zip("ab", random.normal(size=(2, 40)), strict=True)), np.arange(300) % 40
    response, weights = random.normal(size=300), random.exponential(size=300)
    products = TermProducts(Design(values), points)
    products.aim(response, weights)
    for size in (3, 12, 2, 9, 15, 4):
        terms = [TERMS[place] for place in random.permutation(len(TERMS))[:size]]
        rows, slopes = np.vstack([Design(values, points)(terms), response]), random.normal(size=size)
        means, found = products.of(terms)
        assert means == pytest.approx(np.average(rows, axis=1, weights=weights))
        assert found == pytest.approx(np.cov(rows, aweights=weights, bias=True) * weights.sum())
        assert products.combined(terms, slopes) == pytest.approx(slopes @ rows[:-1])


def test_a_term_is_rare_by_its_rows_and_not_by_its_points():
    products = TermProducts(Design({"a": np.arange(3.0)}), np.repeat([0, 1, 2], [50, 8, 7]))
    products.aim(np.arange(65.0), np.ones(65))
    terms = [(Factor("a", "is", level),) for level in range(3)]
    products.of(terms)
    assert products.are_rare(terms).tolist() == [False, False, True]
