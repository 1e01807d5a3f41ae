"""Farahmand et al.'s manifold-adaptive dimension."""

from typing import Any

import numpy as np

from ..options import Progress, whole_number
from .averages import averager
from .result import DimensionEstimate
from .sets import FLAT, TIED_NEIGHBORS, Fit, Sets, find_sets


def mada(
    X: Any,
    k: int = 20,
    *,
    average: str = "direct",
    metric: str = "euclidean",
    axis: int = -1,
    n_threads: int | None = None,
    progress: Progress = None,
) -> DimensionEstimate:
    """The dimension of X from the growth of a ball as its rows double: log 2 / log(r_k / r_k/2).

    An odd k is halved downward. `average` is "direct", the mean of the `local` values, or
    "median". X and the last four parameters are as in `mle`.

    References
    ----------
    Farahmand, Szepesvari and Audibert (2007), ICML 24, 265.
    """
    k, combine = whole_number("k", k, 2), averager(average)
    sets = find_sets(X, metric, axis, n_threads, progress)
    sets.require_size(k + 1, f"k={k}")

    def fit(some: Sets) -> Fit:
        inner, outer = some.distances([k // 2, k])
        growth = np.log2(outer / inner)
        local = np.where(growth > FLAT, 1 / growth, np.nan)
        return Fit(combine(local), local=local)

    return sets.estimate("mada", fit, TIED_NEIGHBORS)
