"""The ensemble of Moon and Hero (2014): values of k, with weights that cancel their biases."""

from functools import lru_cache
from math import exp, lgamma, sqrt
from typing import NamedTuple

import numpy as np

from .moments import Array

LEAST_K = 3


class Ensemble(NamedTuple):
    ks: Array
    weights: Array
    corrections: Array  # the root of a ratio of two volumes is too large by the inverse of these


def _balance(levels: Array, n: int, dimension: int) -> Array:
    """Minimises the largest bias term, with weights that sum to 1 and have a norm of at most 1.

    Cancelling the terms exactly would take weights in the thousands.
    """
    from scipy.optimize import minimize

    orders = np.arange(1, dimension)[:, None] / dimension
    terms = levels**orders * n ** (-orders / 2)
    bounds = np.column_stack([np.vstack([terms, -terms]), np.ones(2 * len(terms))])
    ones, last = np.r_[np.ones_like(levels), 0], np.r_[np.zeros_like(levels), 1]
    constraints = [
        {"type": "eq", "fun": lambda v: ones @ v - 1, "jac": lambda v: ones},
        {"type": "ineq", "fun": lambda v: bounds @ v, "jac": lambda v: bounds},
        {"type": "ineq", "fun": lambda v: 1 - ones @ v**2, "jac": lambda v: -2 * ones * v},
    ]
    start = np.r_[np.full(len(levels), 1 / len(levels)), 1]
    best = minimize(
        lambda v: v[-1], start, jac=lambda v: last, constraints=constraints, method="SLSQP",
        options={"ftol": 1e-12, "maxiter": 500},
    )  # fmt: skip
    return np.asarray(best.x[:-1] / best.x[:-1].sum())


@lru_cache(maxsize=64)
def choose_ensemble(n: int, dimension: int) -> Ensemble:
    """For a smaller sample of n points."""
    ks = np.unique(np.clip(np.rint(np.linspace(0.3, 1, 20) * sqrt(n)), LEAST_K, n - 1))
    weights = np.full(len(ks), 1 / len(ks))
    if dimension > 1 and len(ks) > 1:
        weights = _balance(ks / sqrt(n), n, dimension)
    corrections = [exp(2 * lgamma(k) - lgamma(k + 0.5) - lgamma(k - 0.5)) for k in ks]
    return Ensemble(ks.astype(np.int64), weights, np.array(corrections))
