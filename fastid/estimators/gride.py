"""Denti et al.'s generalised ratios: two_nn's idea, at any two ranks."""

from math import log2
from typing import Any

import numpy as np

from ..options import Progress, whole_number
from .averages import quantile
from .ratios import TIED, Ratios
from .result import DimensionEstimate
from .sets import Array, Fit, Sets, find_sets

OUTLYING = 20  # times the span from the median ratio to the 95th percentile
FAILURE = "nearly every row's two neighbours are tied; use ranks that are further apart"


def _overlap(n1: int) -> float:
    """The true error over Fisher's, for which rows are independent. Fitted to simulations."""
    return 1.25 + 0.05 * log2(n1)


def fit_gride(near: Array, far: Array, n1: int, n2: int) -> Fit:
    ordered = np.sort(far / near)
    logs = np.log(ordered)
    untied = logs > TIED
    first, end = np.sum(~untied, axis=1), ordered.shape[1]
    median, high = (quantile(ordered, share, first, end) for share in (0.5, 0.95))
    usual = ordered < (median + OUTLYING * (high - median))[:, None]
    ratios = Ratios.of(logs, untied & usual, n1, n2)
    dimension, error = ratios.solve(ratios.n - 1)
    details = {"fisher_error": float(error[0]), "radius": float(far[0].mean())}
    return Fit(dimension, error * _overlap(n1), details=details)


def gride(
    X: Any,
    n1: int = 1,
    n2: int | None = None,
    *,
    metric: str = "euclidean",
    axis: int = -1,
    n_threads: int | None = None,
    progress: Progress = None,
) -> DimensionEstimate:
    """The dimension of X from the ratio of the distances to the n2-th and n1-th neighbours.

    n2 is 2 n1 by default. Larger ranks look past noise at small scales; `scale_curve` tries
    many. Tied and far outlying ratios are left out. The result has `stderr`, and in `details`
    the "fisher_error" of independent rows and the mean "radius" of the n2-th neighbour.
    X and the last four parameters are as in `mle`.

    References
    ----------
    Denti, Doimo, Laio and Mira (2022), Scientific Reports 12, 20005.
    """
    n1 = whole_number("n1", n1, 1)
    further = whole_number("n2", 2 * n1 if n2 is None else n2, n1 + 1)
    sets = find_sets(X, metric, axis, n_threads, progress)
    sets.require_size(further + 1, f"n2={further}")

    def fit(some: Sets) -> Fit:
        near, far = some.distances([n1, further])
        return fit_gride(near, far, n1, further)

    return sets.estimate("gride", fit, FAILURE)
