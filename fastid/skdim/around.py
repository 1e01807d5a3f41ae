"""Pointwise values, from neighbours that fastid finds or that the caller gives."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..estimators.neighborhoods import Neighborhoods
from ..estimators.pointwise import estimate_around, row_lists, smoothed, warn_of_gaps
from ..estimators.sets import Fit, ManySets, Sets
from ..options import whole_number
from . import given
from .parameters import clamped

Method = Callable[[Sets], Any]
Values = tuple[NDArray[Any], ...]  # the local ones, and the smoothed ones if asked for


def call_fit(estimator: Any, X: NDArray[Any], lists: Any) -> NDArray[Any]:
    """Someone else's `fit` can only be called, a neighbourhood at a time."""
    return np.array([estimator.fit(X[line]).dimension_ for line in lists])


def fit_each(estimator: Any, sets: Sets) -> Any:
    def fit(some: Any) -> Fit:
        return Fit(call_fit(estimator, some.rows.samples.array, some.lists))

    return sets.estimate(type(estimator).__name__, fit, "its fit gave none")


def _from_search(
    estimate: Method, rows: Neighborhoods, smooth: bool, k: int, n_threads: int
) -> Values:
    if whole_number("n_neighbors", k, 1) >= rows.samples.n_rows:
        raise ValueError(f"n_neighbors={k} needs more than {k} samples, not {rows.samples.n_rows}")
    k = clamped("n_neighbors", k, rows.n_samples - 1)
    found, rows = estimate_around(rows, estimate, k, n_threads)
    local: Any = found.local
    return (local, smoothed(rows, local, row_lists(rows, k))) if smooth else (local,)


def _from_lists(
    estimate: Method, rows: Neighborhoods, smooth: bool, indices: Any, n_threads: int
) -> Values:
    lists = given.distinct_lists(rows, indices)
    found = estimate(ManySets(rows, n_threads, None, lists))
    rows.warn()
    warn_of_gaps(found)
    local = found.local
    if len(lists) == rows.samples.n_rows:
        firsts = rows.of_distinct(np.arange(len(lists)))
        local, lists = rows.spread(local[firsts]), lists[firsts][rows.places]
    elif smooth:
        raise ValueError("smoothing needs precomputed neighbours for every row of X")
    return (local, smoothed(rows, local, lists)) if smooth else (local,)


def pointwise_values(
    estimate: Method, rows: Neighborhoods, indices: Any, smooth: bool, k: int, n_threads: int
) -> Values:
    if indices is None:
        return _from_search(estimate, rows, smooth, k, n_threads)
    if len(lengths := given.uneven_lengths(indices)):
        if smooth:
            raise ValueError("smoothing needs as many precomputed neighbours for every row")
        values = np.empty(len(lengths))
        for chosen in (np.flatnonzero(lengths == length) for length in set(lengths)):
            lists = np.array([indices[line] for line in chosen])
            values[chosen] = _from_lists(estimate, rows, False, lists, n_threads)[0]
        return (values,)
    if given.needs_new_search(rows, indices):
        return _from_search(estimate, rows, smooth, np.shape(indices)[1], n_threads)
    return _from_lists(estimate, rows, smooth, indices, n_threads)
