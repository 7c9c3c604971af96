"""Unpenalised least squares on designs with one row per term, which may repeat each other."""

import numpy as np

from ...basics import Floats


def inverse_gram(design: Floats) -> Floats:
    return generalised_inverse(design @ design.T)


def generalised_inverse(gram: Floats) -> Floats:
    """Of cross-products. It does not depend on the terms' units."""
    norms = np.sqrt(gram.diagonal())
    scale = np.outer(norms, norms) + 1e-300
    inverse = np.linalg.pinv(gram / scale, rcond=1e-10, hermitian=True)
    return np.where(scale > 1e-299, inverse, 0) / scale


def solver(design: Floats, weights: Floats) -> Floats:
    """Multiplying a target by this gives its coefficients in the weighted fit."""
    return inverse_gram(design * np.sqrt(weights)) @ design * weights


def residuals(design: Floats, targets: Floats) -> Floats:
    """What is left of one target, or of each row of several."""
    return targets - targets @ design.T @ inverse_gram(design) @ design
