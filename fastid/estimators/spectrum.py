"""The principal variances of a whole set."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._ext.bindings import Points, require_memory
from .._ext.estimates import components_needed, eigenvalues, products
from .result import Array

# Up to this order, LAPACK's threads would lose more in fighting ours for the cores than they gain.
LARGEST_OWN = 256


def _shares(lower: Array, unit: float) -> tuple[Array, float]:
    trace = float(np.trace(lower))
    if len(lower) <= LARGEST_OWN:
        values = eigenvalues(np.ascontiguousarray(lower))
    else:
        values = np.maximum(np.linalg.eigvalsh(lower / (trace or 1))[::-1], 0)
    return values / (values.sum() or 1), trace / unit / unit


def whole_shares(points: Points, n_threads: int) -> tuple[Array, float]:
    """The components' falling shares of the distinct rows' variance, and its sum of squares."""
    return _shares(*products(points, n_threads))


def _in_range(rows: Array) -> tuple[Array, float]:
    unit = 2.0 ** -int(np.clip(np.frexp(max(rows.max(), -rows.min()))[1], -1000, 1000))
    return rows * unit, unit


def treated_shares(
    rows: Array, centred: bool, standardized: bool, shuffle: NDArray[np.int32] | None
) -> tuple[Array, float]:
    """As `whole_shares`, after the steps of a Treatment (see _ext/components.pxd).

    The core takes these steps on small sets, one to a vector lane; a large set needs BLAS.
    """
    require_memory(4 * rows.nbytes)
    rows, unit = _in_range(rows - rows[0] if centred else rows)
    if centred:
        rows -= rows.mean(axis=0)
    if standardized:
        deviations = rows.std(axis=0)
        rows, unit = rows / np.where(deviations > 0, deviations, 1), 1
    if shuffle is not None:
        rows = np.take_along_axis(rows, np.abs(shuffle) - 1, 0) * np.sign(shuffle)
        if centred:
            rows -= rows.mean(axis=0)
    return _shares(rows.T @ rows if len(rows) >= rows.shape[1] else rows @ rows.T, unit)


def whitened(points: Points, rows: Array, least_share: float, n_threads: int) -> Array:
    """The distinct `rows` on the components that pass this share of the largest variance.

    Each has unit variance, and the sign that makes its largest loading positive.
    """
    require_memory(3 * rows.nbytes)
    lower, _ = products(points, n_threads)
    values, vectors = np.linalg.eigh(lower / np.trace(lower))
    axes = vectors[:, values > least_share * values[-1]][:, ::-1]
    rows, _ = _in_range(rows - rows[0])
    rows -= rows.mean(axis=0)
    if len(rows) < rows.shape[1]:
        axes = rows.T @ axes
    signs = np.sign(np.take_along_axis(axes, np.abs(axes).argmax(axis=0)[None], 0))
    coordinates: Array = rows @ (axes * signs)
    coordinates /= coordinates.std(axis=0, ddof=1)
    return coordinates


def count_components(shares: Array, variance: float) -> NDArray[Any]:
    """For each line of shares, the fewest components that hold this much of the variance."""
    return np.ceil(components_needed(np.ascontiguousarray(shares), variance)).astype(np.int64)
