"""Amsaleg et al.'s method of moments."""

from typing import Any

import numpy as np

from ..options import Progress, whole_number
from .averages import averager
from .result import DimensionEstimate
from .sets import FLAT, TIED_NEIGHBORS, Fit, Sets, find_sets


def mom(
    X: Any,
    k: int = 100,
    *,
    average: str = "direct",
    metric: str = "euclidean",
    axis: int = -1,
    n_threads: int | None = None,
    progress: Progress = None,
) -> DimensionEstimate:
    """The dimension of X from the mean m of each row's k neighbour distances: m / (r_k - m).

    `average` is "direct", the mean of the `local` values, or "median". X and the last four
    parameters are as in `mle`.

    References
    ----------
    Amsaleg et al. (2018), Data Mining and Knowledge Discovery 32, 1768.
    """
    k, combine = whole_number("k", k, 2), averager(average)
    sets = find_sets(X, metric, axis, n_threads, progress)
    sets.require_size(k + 1, f"k={k}")

    def fit(some: Sets) -> Fit:
        mean, last = some.distances([0, k])
        local = mean / (last - mean)
        local[~((local > 0) & (local < 1 / FLAT))] = np.nan
        return Fit(combine(local), local=local)

    return sets.estimate("mom", fit, TIED_NEIGHBORS)
