"""Rozza et al.'s minimum neighbour distance estimator, MiND."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..options import Progress, whole_number
from ..samples import warn
from .ratios import TIED, Ratios
from .result import DimensionEstimate
from .sets import Fit, Sets, WholeSet, find_sets

FAILURE = "nearly every row's neighbours are tied; raise k"


def mind_dimensions(sets: Sets, k: int, most: float, integer: bool = False) -> NDArray[Any]:
    """In a set too small for k + 1 neighbours, the furthest stands for the last."""
    nearest, last = sets.distances([1, min(k + 1, sets.size - 1)])
    logs = np.log(last / nearest)
    ratios = Ratios.of(logs, logs > TIED, 1, k + 1)
    dimension = np.minimum(ratios.solve(ratios.n)[0], most)
    if not integer:
        return dimension
    # The likelihood is concave, so the best whole number is next to its peak.
    below = np.maximum(np.floor(dimension), 1)
    above = ratios.log_likelihood(below + 1) > ratios.log_likelihood(below)
    best: NDArray[Any] = np.minimum(below + above, most)
    return best if np.isnan(best).any() else best.astype(np.int64)


def estimate_mind(sets: Sets, k: int, most: int | None, integer: bool) -> DimensionEstimate:
    bound = sets.rows.most_dimensions if most is None else whole_number("max_dimension", most, 1)
    found = sets.estimate(
        "mind", lambda some: Fit(mind_dimensions(some, k, bound, integer)), FAILURE
    )
    if isinstance(sets, WholeSet) and found.dimension == bound < sets.rows.most_dimensions:
        warn(f"the estimate stopped at the highest dimension allowed, {bound}; raise that limit")
    return found


def mind(
    X: Any,
    k: int = 20,
    *,
    max_dimension: int | None = None,
    integer: bool = False,
    metric: str = "euclidean",
    axis: int = -1,
    n_threads: int | None = None,
    progress: Progress = None,
) -> DimensionEstimate:
    """The dimension of X from how near the nearest of k points in a ball is to its centre.

    The ball reaches the (k + 1)-th neighbour. X and the last four parameters are as in `mle`.

    Parameters
    ----------
    max_dimension : int, optional
        By default, the number of columns.
    integer : bool
        Give the likeliest whole number (MLi), not the likeliest real one (MLk).

    References
    ----------
    Rozza, Lombardi, Ceruti, Casiraghi and Campadelli (2012), Machine Learning 89, 37.
    """
    k = whole_number("k", k, 1)
    sets = find_sets(X, metric, axis, n_threads, progress)
    sets.require_size(k + 2, f"k={k}")
    return estimate_mind(sets, k, max_dimension, integer)
