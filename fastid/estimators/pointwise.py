"""Any estimator, run on each row's neighbourhood as a set of its own."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._ext.estimates import HIGHEST_DIMENSION
from ..options import Progress, one_of, share_of_progress, thread_count, whole_number
from ..samples import warn
from .catalog import ESTIMATORS
from .graph_length import NO_GROWTH, check_gamma, choose_sizes, fewest_rows
from .neighborhoods import Neighborhoods, find_neighborhoods
from .noisy_mle import noisy_mle
from .pca_rank import pca_rank
from .result import Array, DimensionEstimate
from .sets import Fit, ManySets, Sets, WholeSet

ROWS_AT_ONCE = 4096
USUAL_NEIGHBORS = 100


def graph_length_within(
    sets: Sets, k: int = 5, gamma: float = 1, sizes: ArrayLike | None = None, integer: bool = False
) -> DimensionEstimate:
    k, gamma = whole_number("k", k, 1), check_gamma(gamma)
    sets.require_size(fewest_rows(k, sizes), f"k={k}")
    counts = choose_sizes(sizes, sets.size, k)

    def fit(some: Any) -> Fit:
        rounded, continuous = some.measurer.graph_dimensions(k, gamma, counts)
        if integer:
            return Fit(rounded.astype(np.int64))
        return Fit(np.where(continuous < HIGHEST_DIMENSION, continuous, np.nan))

    return sets.estimate("graph_length", fit, NO_GROWTH)


def _mle_within(
    sets: Sets, k: int = 20, average: str = "inverse", unbiased: bool = True
) -> DimensionEstimate:
    return noisy_mle(sets, k, average=average, unbiased=unbiased)


def _pca_within(sets: Sets, variance: float = 0.97) -> DimensionEstimate:
    return pca_rank(sets, "variance", share=variance)


# These have a faster path of their own for a whole set.
WITHIN: dict[str, Callable[..., DimensionEstimate]] = {
    "mle": _mle_within,
    "graph_length": graph_length_within,
    "pca_dimension": _pca_within,
}


def row_lists(rows: Neighborhoods, k: int) -> NDArray[Any]:
    """From the rows' search, each row's k neighbours. A repeat has its twin's."""
    assert rows.search is not None
    lists: NDArray[Any] = rows.search.checked_indices()[:, :k]
    if rows.n_samples == rows.samples.n_rows:
        return lists
    if rows.search.twins is not None:
        lists = np.unique(rows.places, return_index=True)[1][lists]
    return rows.of_distinct(lists)[rows.places]


def smoothed(rows: Neighborhoods, local: NDArray[Any], lists: NDArray[Any]) -> Array:
    """The mean over each valid row and its neighbours, of those that have a value."""
    values = local.reshape(len(lists), -1)
    defined = ~np.isnan(values)

    def totals(terms: NDArray[Any]) -> Array:
        parts = np.split(lists, range(ROWS_AT_ONCE, len(lists), ROWS_AT_ONCE))
        sums = [np.concatenate([line[part].sum(axis=1) for part in parts]) for line in terms.T]
        return terms + np.transpose(sums)  # type: ignore[no-any-return]

    with np.errstate(invalid="ignore"):
        counts = lists.shape[1] + 1 if defined.all() else totals(defined)
        means = totals(np.where(defined, values, 0)) / counts
    means[rows.places < 0] = np.nan
    return means.reshape(local.shape)


def warn_of_gaps(found: DimensionEstimate) -> None:
    assert found.local is not None
    if n_missing := np.isnan(found.local).reshape(len(found.local), -1).any(axis=1).sum():
        warn(f"{n_missing:,} neighbourhoods have no value: {found.details['failure']}")


def estimate_around(
    rows: Neighborhoods,
    estimate: Callable[[Sets], DimensionEstimate],
    k: int,
    n_threads: int,
    progress: Progress = None,
) -> tuple[DimensionEstimate, Neighborhoods]:
    """The estimate, with `local` in the caller's shape, and the rows with their search."""
    rows.require_samples("a neighbourhood taken by itself")
    rows.require_rows(k + 1, f"a neighbourhood of {k}")
    rows = rows.searched(k, n_threads, share_of_progress(progress, 0, 0.3))
    assert rows.search is not None and rows.search.order is not None
    order = rows.search.order
    lists = rows.search.indices[order, :k]
    found = estimate(ManySets(rows, n_threads, share_of_progress(progress, 0.3, 1), lists))
    assert found.local is not None
    rows.warn(WholeSet(rows, n_threads, None).measure_ties())
    warn_of_gaps(found)
    local = np.empty_like(found.local, shape=(rows.samples.n_rows, *found.local.shape[1:]))
    local[order] = found.local
    return replace(found, local=rows.spread(rows.of_distinct(local)), details={}), rows


def pointwise(
    X: Any,
    estimator: str,
    n_neighbors: int = USUAL_NEIGHBORS,
    *,
    smooth: bool = False,
    metric: str = "euclidean",
    axis: int = -1,
    n_threads: int | None = None,
    progress: Progress = None,
    **options: Any,
) -> DimensionEstimate:
    """A `local` dimension for each row of X, from an estimator run on its neighbours alone.

    `dimension` is the mean over the distinct rows. X and the four parameters after `smooth` are
    as in `mle`, but a done search will not do.

    Parameters
    ----------
    estimator : str
        The name of a function, such as "two_nn", which takes the other `options`.
    n_neighbors : int
        The neighbours in each estimate. The row itself is not among them.
    smooth : bool
        Average each row's value with those of its neighbours.
    """
    one_of("estimator", estimator, list(ESTIMATORS))
    k, threads = whole_number("n_neighbors", n_neighbors, 2), thread_count(n_threads)
    if (own := ESTIMATORS[estimator].depth) >= USUAL_NEIGHBORS:  # too many to find within the set
        options = {"k": min(own, k - 1)} | options
    estimate = partial(WITHIN.get(estimator, ESTIMATORS[estimator].function), **options)
    rows = find_neighborhoods(X, axis, threads, metric)
    found, rows = estimate_around(rows, estimate, k, threads, progress)
    local = found.local
    assert local is not None
    if smooth:
        local = smoothed(rows, local, row_lists(rows, k))
    return replace(found, estimator=estimator, local=local)
