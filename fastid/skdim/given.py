"""Neighbours that the caller found, which may not follow the rule for repeats."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..estimators.neighborhoods import Neighborhoods, find_neighborhoods, of_search

N_CHECKED = 16  # rows


def as_lists(indices: Any, n_rows: int) -> NDArray[np.int32]:
    lists = np.asarray(indices)
    if lists.dtype.kind == "f" and (lists == np.rint(lists)).all():
        lists = lists.astype(np.int64)
    if lists.ndim != 2 or lists.dtype.kind not in "iu" or lists.size == 0:
        raise ValueError(
            "precomputed neighbours must be a 2-D array of whole numbers, a line a row"
        )
    if lists.min() < 0 or lists.max() >= n_rows:
        raise ValueError(f"precomputed neighbours must be rows of X, from 0 to {n_rows - 1}")
    return np.ascontiguousarray(lists, np.int32)


def uneven_lengths(indices: Any) -> NDArray[np.intp]:
    """Of lists that differ in length, as from a search within a radius. Else empty."""
    even = isinstance(indices, np.ndarray) and indices.dtype != object
    lengths = np.array([] if even else [np.size(line) for line in indices], np.intp)
    return lengths if len(set(lengths)) > 1 else lengths[:0]


def needs_new_search(rows: Neighborhoods, indices: Any) -> bool:
    """Whether they are the plain nearest neighbours, and count rows that must be left out."""
    n = rows.samples.n_rows
    if rows.n_samples == n or indices is None or len(indices) != n or not rows.has_coordinates:
        return False
    lists, X = as_lists(indices, n), rows.samples.array
    for row in range(0, n, n // N_CHECKED + 1):
        distances = np.linalg.norm(np.subtract(X, X[row], dtype=float), axis=1)
        rank = min(lists.shape[1], n - 1)
        if distances[lists[row]].max() > 1.001 * np.partition(distances, rank)[rank]:
            return False
    return True


def distinct_lists(rows: Neighborhoods, indices: Any) -> NDArray[np.int32]:
    """The lists without repeated or invalid rows, all cut to the length of the shortest."""
    lists = as_lists(indices, rows.samples.n_rows)
    if rows.n_samples < rows.samples.n_rows:
        lists = rows.require_samples("this").twins()[lists]
    ordered = np.sort(lists)
    if ordered[:, 0].min() >= 0 and np.diff(ordered).all():
        return lists
    kept = np.empty(lists.shape, bool)
    firsts = np.diff(ordered, prepend=-1) > 0
    np.put_along_axis(kept, np.argsort(lists, kind="stable"), firsts, 1)
    length = int(kept.sum(axis=1).min())
    return lists[kept & (kept.cumsum(axis=1) <= length)].reshape(len(lists), length)


def with_arrays(rows: Neighborhoods, arrays: Any, reads: str, n_threads: int) -> Neighborhoods:
    """For an estimator that `reads` the "distances", the "indices", "both" or "nothing"."""
    distances, indices = arrays
    # What is not read may be missing.
    if distances is None and reads == "indices":
        distances = 1.0 + np.indices(np.shape(indices))[-1]
    distances = np.asarray(distances)
    distances = distances if distances.dtype.kind == "f" else distances.astype(float)
    done = distances, np.full(distances.shape, -1) if indices is None else np.asarray(indices, int)
    if reads in ("distances", "nothing"):
        return find_neighborhoods(done, -1, n_threads)
    return of_search(rows.samples, done, n_threads, any_metric=reads == "indices")
