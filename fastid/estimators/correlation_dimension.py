"""Grassberger and Procaccia's correlation dimension."""

from typing import Any

import numpy as np

from ..options import Progress, whole_number
from .result import DimensionEstimate
from .sets import FLAT, Fit, Sets, find_sets

FAILURE = (
    "the distances are tied, so no pairs lie within the radii or between them; raise k1 and k2"
)


def correlation_dimension(
    X: Any,
    k1: int = 10,
    k2: int = 20,
    *,
    neighbors: Any = None,
    metric: str = "euclidean",
    axis: int = -1,
    n_threads: int | None = None,
    progress: Progress = None,
) -> DimensionEstimate:
    """The power with which the number of pairs nearer than r grows, between two radii.

    The radii are the median distances to the k1-th and k2-th neighbours. `details` has the
    "radii" and the ordered "pairs" strictly within each. X and the last five parameters are as
    in `tle`.

    References
    ----------
    Grassberger and Procaccia (1983), Physica D 9, 189.
    """
    k1 = whole_number("k1", k1, 1)
    k2 = whole_number("k2", k2, k1 + 1)
    sets = find_sets(X, metric, axis, n_threads, progress, neighbors)
    sets.require_size(k2 + 1, f"k2={k2}")

    def fit(some: Sets) -> Fit:
        radii, pairs = some.pairs(k1, k2)
        span = np.log(radii[:, 1] / radii[:, 0])
        dimension = np.where(span > FLAT, np.log(pairs[:, 1] / pairs[:, 0]) / span, np.nan)
        return Fit(dimension, details={"radii": radii[0], "pairs": pairs[0]})

    return sets.estimate("correlation_dimension", fit, FAILURE)
