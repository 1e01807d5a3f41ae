"""Facco et al.'s dimension, from the ratio of the distances to the first two neighbours."""

from typing import Any

import numpy as np

from ..options import Progress, one_of, real_number
from .result import Array, Curve, DimensionEstimate
from .sets import FLAT, Fit, find_sets

FITS = ("line", "likelihood")
# Errors over dimension / sqrt(ratios kept), fitted to simulations.
SCATTER = {"line": 1.25, "likelihood": 1.2}
FAILURE = "nearly every row's first two neighbours are tied; use mle or gride at a larger k"


def fit_ratios(first: Array, second: Array, discard: float, fit: str) -> Fit:
    one_of("fit", fit, FITS)
    n = first.shape[1]
    n_kept = int(n * (1 - real_number("discard", discard, above=0, most=1, or_equal=True)))
    # The last ratio's place on the line is infinite.
    n_kept = min(n_kept, n - 1) if fit == "line" else n_kept
    if n_kept < 2:
        raise ValueError(f"discard={discard} leaves under 2 of the {n:,} distinct rows; lower it")
    logs = np.log(np.sort(second / first)[:, :n_kept])
    expected = -np.log1p(-np.arange(1, n_kept + 1) / n)
    if fit == "line":
        dimension = np.einsum("ij,j", logs, expected) / np.einsum("ij,ij->i", logs, logs)
    else:
        dimension = (n_kept - 1) / (logs.sum(axis=1) + (n - n_kept) * logs[:, -1])
    dimension[logs[:, -1] <= FLAT] = np.nan
    return Fit(
        dimension,
        dimension * SCATTER[fit] / np.sqrt(n_kept),
        curve=Curve("log_ratio", logs[0], "minus_log_survival", expected),
    )


def two_nn(
    X: Any,
    *,
    discard: float = 0.1,
    fit: str = "line",
    metric: str = "euclidean",
    axis: int = -1,
    n_threads: int | None = None,
    progress: Progress = None,
) -> DimensionEstimate:
    """The dimension d of X at its smallest scale, where r2 / r1 follows a Pareto law of index d.

    The result has `stderr`, and the `curve` whose slope is d. X and the last four
    parameters are as in `mle`.

    Parameters
    ----------
    discard : float
        The share of the ratios that is left out, largest first.
    fit : {"line", "likelihood"}
        Least squares on the distribution function, or the unbiased estimate from the
        likelihood, in which the discarded ratios count as censored.

    References
    ----------
    Facco, d'Errico, Rodriguez and Laio (2017), Scientific Reports 7, 12140.
    """
    sets = find_sets(X, metric, axis, n_threads, progress)
    sets.require_size(3, "two_nn")

    def fit_sets(some: Any) -> Fit:
        first, second = some.distances([1, 2])
        return fit_ratios(first, second, discard, fit)

    return sets.estimate("two_nn", fit_sets, FAILURE)
