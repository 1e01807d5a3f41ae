"""Exact nearest neighbours."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._ext.bindings import METHODS, Points, require_memory
from ._ext.estimates import Source
from .metrics import METRICS, matrix_points, unit_rows
from .options import Progress, one_of, thread_count, whole_number
from .samples import Samples, as_samples


class Neighbors(NamedTuple):
    """Each query's neighbours along the last axis, nearest first, ties by lower index.

    Indices count the rows in C order. Estimators accept this in place of samples.
    """

    distances: NDArray[np.float64]
    indices: NDArray[np.int64]


def _refuse_invalid(samples: Samples) -> ValueError:
    return ValueError(f"a neighbour search needs finite values, but {samples.describe_invalid()}")


def _find_points(samples: Samples, n_threads: int) -> Points:
    points = Points.of_coordinates(samples.runs(), None, n_threads)
    if points.n_invalid:
        raise _refuse_invalid(samples)
    return points


def _coordinates(samples: Samples, metric: str) -> Samples:
    if samples.mask is not None:
        raise _refuse_invalid(samples)
    if metric == "euclidean":
        return samples
    if not samples.array.any(axis=-1).all():
        raise ValueError("a row of zeros has no direction, and so no cosine distance; drop it")
    return unit_rows(samples)


def _shaped(found: tuple[NDArray[Any], NDArray[Any]], shape: tuple[int, ...]) -> Neighbors:
    distances, indices = found
    shape = (*shape, distances.shape[-1])
    return Neighbors(distances.reshape(shape), indices.reshape(shape))


def knn(
    X: Any,
    k: int,
    *,
    metric: str = "euclidean",
    method: str = "auto",
    axis: int = -1,
    n_threads: int | None = None,
    progress: Progress = None,
) -> Neighbors:
    """The k nearest other rows of every row of X.

    Repeated rows are kept, at distance 0. Masked or non-finite values are refused.

    Parameters
    ----------
    X : array-like
        Samples, with their features along `axis`.
    k : int
        From 1 to one less than the number of rows.
    metric : {"euclidean", "cosine", "precomputed"}
        "cosine" gives the Euclidean distance between the rows at unit length, which is
        sqrt(2 - 2 cos). With "precomputed", X is a square matrix of distances.
    method : {"auto", "kd_tree", "ball_tree", "brute"}
        All give the same result.
    n_threads : int, optional
        By default, the cores that this process may use.
    progress : callable, optional
        Called with the share of the work done, about ten times a second.
    """
    samples, threads = as_samples(X, axis), thread_count(n_threads)
    k = whole_number("k", k, 1)
    one_of("metric", metric, METRICS)
    one_of("method", method, METHODS)
    if k >= samples.n_rows:
        raise ValueError(f"k={k} needs more than {k} rows, and there are {samples.n_rows}; lower k")
    require_memory(16.0 * samples.n_rows * k)
    if metric == "precomputed":
        points = matrix_points(samples, threads, with_repeats=True)
        if points.n_invalid:
            raise _refuse_invalid(samples)
        source = Source(points, None, None, method, points.n_distinct, 0)
        distances, indices, _ = source.keep(k, threads, progress)
        return Neighbors(distances, indices.astype(np.int64))
    points = _find_points(_coordinates(samples, metric), threads)
    points.build_index(method, k + 1)
    return _shaped(points.neighbors(None, k, threads, progress), samples.shape)


class Index:
    """Rows prepared for exact nearest-neighbour queries.

    An index keeps its own copy of X, in X's dtype. It can be pickled, and queried
    from several threads at once. The parameters are those of `knn`, but the metric cannot
    be "precomputed".
    """

    def __init__(
        self,
        X: Any,
        *,
        metric: str = "euclidean",
        method: str = "auto",
        axis: int = -1,
        n_threads: int | None = None,
    ) -> None:
        samples = as_samples(X, axis)
        one_of("metric", metric, METRICS[:2])
        one_of("method", method, METHODS)
        if samples.mask is not None:
            raise _refuse_invalid(samples)
        dtype = samples.array.dtype.newbyteorder("=")
        require_memory(samples.array.size * (dtype.itemsize + 4.0))
        self._rows = np.array(samples.array, dtype, order="C").reshape(-1, samples.n_columns)
        self._metric, self._n_threads = metric, n_threads
        searched = _coordinates(Samples(self._rows, None), metric)
        self._points = _find_points(searched, thread_count(n_threads))
        self._method = self._points.build_index(method)

    @property
    def method(self) -> str:
        """The method in use, never "auto"."""
        return self._method

    @property
    def n_samples(self) -> int:
        return len(self._rows)

    @property
    def n_features(self) -> int:
        return int(self._rows.shape[1])

    def query(
        self,
        Q: Any,
        k: int,
        *,
        axis: int = -1,
        n_threads: int | None = None,
        progress: Progress = None,
    ) -> Neighbors:
        """The k nearest indexed rows to each row of Q, which may be a single 1-D row.

        `n_threads` defaults to the index's own.
        """
        queries = as_samples(Q, axis, one_row_allowed=True)
        threads = thread_count(self._n_threads if n_threads is None else n_threads)
        k = whole_number("k", k, 1)
        if k > self.n_samples:
            raise ValueError(f"k={k} is more than the index's {self.n_samples} rows; lower k")
        if queries.n_columns != self.n_features:
            raise ValueError(
                f"the queries have {queries.n_columns} features, "
                f"but the index has {self.n_features}"
            )
        queries = _coordinates(queries, self._metric)
        try:
            found = self._points.neighbors(queries.runs(), k, threads, progress)
        except FloatingPointError:
            raise _refuse_invalid(queries) from None
        return _shaped(found, queries.shape)

    def __reduce__(self) -> tuple[Any, ...]:
        # Building again is quick, and leaves no internal layout in what users store.
        build = partial(Index, metric=self._metric, method=self.method, n_threads=self._n_threads)
        return build, (self._rows,)

    def __repr__(self) -> str:
        return f"Index({self.n_samples:,} rows, {self.n_features} features, {self.method})"
