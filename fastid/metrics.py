"""Distances other than Euclidean: between directions, from a matrix, or from SciPy."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._ext.bindings import Points, require_memory
from .samples import Samples

METRICS = ("euclidean", "cosine", "precomputed")
SAFE_SQUARES = 1e-250, 1e250


def _copy_rows(samples: Samples) -> NDArray[np.float64]:
    require_memory(8.0 * samples.array.size)
    return np.array(samples.filled(), np.float64, order="C").reshape(-1, samples.n_columns)


def unit_rows(samples: Samples) -> Samples:
    """A float64 copy of the rows at unit length. Invalid rows, and rows of zeros, are NaN."""
    rows = _copy_rows(samples)
    with np.errstate(all="ignore"):
        squares = np.einsum("ij,ij->i", rows, rows)
        extreme = (squares < SAFE_SQUARES[0]) | (squares > SAFE_SQUARES[1])
        rows[extreme] /= np.abs(rows[extreme]).max(axis=1, keepdims=True)
        squares[extreme] = np.square(rows[extreme]).sum(axis=1)
        rows /= np.sqrt(squares)[:, None]
    return Samples(rows.reshape(samples.array.shape), None)


def _points(matrix: NDArray[Any], metric: Any, with_repeats: bool, n_threads: int) -> Points:
    try:
        return Points.of_distances(matrix, metric, with_repeats, n_threads)
    except FloatingPointError:
        raise ValueError(
            "some distances between usable rows are missing or infinite; fill them in, or drop "
            "those rows"
        ) from None


def matrix_points(samples: Samples, n_threads: int, with_repeats: bool = False) -> Points:
    """The points of a matrix of distances. One whose distances are all missing is invalid."""
    matrix = samples.filled()
    if matrix.ndim != 2 or len(matrix) != samples.n_columns:
        raise ValueError(
            f"precomputed distances must be a square matrix, not of shape {samples.array.shape}"
        )
    return _points(matrix.T if matrix.flags.f_contiguous else matrix, None, with_repeats, n_threads)


def scipy_points(samples: Samples, metric: Any, n_threads: int) -> Points:
    """The rows under any metric of `scipy.spatial.distance`, which is called a row at a time."""
    from scipy.spatial.distance import cdist

    rows, metric = _copy_rows(samples), metric.lower() if isinstance(metric, str) else metric
    valid = np.ravel(np.isfinite(rows).all(axis=1))
    # These would otherwise be taken from each call's few rows.
    fixed: dict[str, Any] = {}
    if metric in ("seuclidean", "se", "s"):
        fixed["V"] = rows[valid].var(axis=0, ddof=1)
    elif metric in ("mahalanobis", "mahal", "mah"):
        fixed["VI"] = np.linalg.inv(np.atleast_2d(np.cov(rows[valid].T)))

    def measure(row: int, others: Any) -> NDArray[np.float64]:
        distances = cdist(rows[row, None], rows[others], metric, **fixed)[0]
        return np.where(valid[others] & valid[row], distances, np.nan)

    return _points(np.broadcast_to(0.0, (len(rows), len(rows))), measure, False, n_threads)
