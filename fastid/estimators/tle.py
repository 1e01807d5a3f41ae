"""Amsaleg et al.'s estimator within tight localities."""

from typing import Any

import numpy as np

from ..options import Progress, real_number, whole_number
from .averages import averager
from .result import DimensionEstimate
from .sets import FLAT, TIED_NEIGHBORS, Fit, Sets, find_sets


def tle(
    X: Any,
    k: int = 20,
    *,
    smallest: float = 1e-4,
    average: str = "direct",
    neighbors: Any = None,
    metric: str = "euclidean",
    axis: int = -1,
    n_threads: int | None = None,
    progress: Progress = None,
) -> DimensionEstimate:
    """The dimension of X from all the pairs among each row's k neighbours.

    Each pair, and its mirror image in the centre, gives a share of the way to the edge of the
    neighbourhood. With 2 k^2 of these, `local` scatters less than the MLE's at the same k.
    X is samples, and `neighbors` may be a search of them. The last four parameters are as in `mle`.

    Parameters
    ----------
    smallest : float
        Shares under this are left out.
    average : {"direct", "median"}
        The mean of `local`, or its median.

    References
    ----------
    Amsaleg, Chelly, Houle, Kawarabayashi, Radovanovic and Treeratanajaru (2019),
    SIAM International Conference on Data Mining, 181.
    """
    k, combine = whole_number("k", k, 2), averager(average)
    smallest = real_number("smallest", smallest, above=0, most=1, or_equal=True)
    sets = find_sets(X, metric, axis, n_threads, progress, neighbors)
    sets.require_size(k + 1, f"k={k}")

    def fit(some: Sets) -> Fit:
        count, logs = some.shapes("chords", k, smallest)
        local = np.where(logs > FLAT * count, count / logs, np.nan)
        return Fit(combine(local), local=local)

    return sets.estimate("tle", fit, TIED_NEIGHBORS)
