"""Denti et al.'s generalised ratios: two_nn's idea, at any two ranks."""

from math import log2
from typing import Any

import numpy as np

from ..options import Progress, whole_number
from .averages import quantile
from .ratios import TIED, Ratios
from .result import Array, DimensionEstimate
from .sets import Fit, Sets, find_sets

OUTLYING = 20  # times the span from the median ratio to the 95th percentile
FAILURE = "nearly every row's two neighbours are tied; use ranks that are further apart"


def _overlap(k1: int) -> float:
    """The true error over Fisher's, for which rows are independent. Fitted to simulations."""
    return 1.25 + 0.05 * log2(k1)


def fit_gride(near: Array, far: Array, k1: int, k2: int) -> Fit:
    ordered = np.sort(far / near)
    logs = np.log(ordered)
    untied = logs > TIED
    first, end = np.sum(~untied, axis=1), ordered.shape[1]
    median, high = (quantile(ordered, share, first, end) for share in (0.5, 0.95))
    usual = ordered < (median + OUTLYING * (high - median))[:, None]
    ratios = Ratios.of(logs, untied & usual, k1, k2)
    dimension, error = ratios.solve(ratios.n - 1)
    details = {"fisher_error": float(error[0]), "radius": float(far[0].mean())}
    return Fit(dimension, error * _overlap(k1), details=details)


def gride(
    X: Any,
    k1: int = 1,
    k2: int | None = None,
    *,
    metric: str = "euclidean",
    axis: int = -1,
    n_threads: int | None = None,
    progress: Progress = None,
) -> DimensionEstimate:
    """The dimension of X from the ratio of the distances to the k2-th and k1-th neighbours.

    k2 is 2 k1 by default. Larger ranks look past noise at small scales; `scale_curve` tries
    many. Tied and far outlying ratios are left out. The result has `stderr`, and in `details`
    the "fisher_error" of independent rows and the mean "radius" of the k2-th neighbour.
    X and the last four parameters are as in `mle`.

    References
    ----------
    Denti, Doimo, Laio and Mira (2022), Scientific Reports 12, 20005.
    """
    k1 = whole_number("k1", k1, 1)
    further = whole_number("k2", 2 * k1 if k2 is None else k2, k1 + 1)
    sets = find_sets(X, metric, axis, n_threads, progress)
    sets.require_size(further + 1, f"k2={further}")

    def fit(some: Sets) -> Fit:
        near, far = some.distances([k1, further])
        return fit_gride(near, far, k1, further)

    return sets.estimate("gride", fit, FAILURE)
