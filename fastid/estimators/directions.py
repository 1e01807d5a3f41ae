"""Under the cosine metric, multiples of a row are repeats of it."""

from typing import Any

import numpy as np

from ..neighbors import knn
from ..samples import Samples

N_SHADOWS = 4  # directions on which rows that are not parallel almost never coincide


def merge_parallel(units: Samples, dtype: np.dtype[Any], n_threads: int) -> None:
    """Makes unit rows equal, in place, where only the rounding of `dtype` keeps them apart."""
    rows = units.array.reshape(-1, units.n_columns)
    # float16 is so coarse that such rows may as well be different ones.
    tolerance = 2.0**-22 if dtype.kind == "f" and dtype.itemsize < 8 else 2.0**-48
    directions = np.sin(
        np.outer(np.arange(1, units.n_columns + 1), np.arange(N_SHADOWS) + 0.7) ** 2
    )
    shadows = np.einsum(
        "ij,kj->ki", rows, (directions / np.linalg.norm(directions, axis=0)).T.copy()
    )
    order = np.argsort(shadows[0])
    close = np.diff(shadows[0, order]) <= tolerance
    left = np.unique([order[1:][close], order[:-1][close]])
    twins = np.arange(len(rows))
    while len(left) > 1:
        nearest = left[knn(shadows.T[left], 1, n_threads=n_threads or None).indices[:, 0]]
        parallel = np.linalg.norm(rows[left] - rows[nearest], axis=1) <= tolerance
        left, nearest = left[parallel], nearest[parallel]
        np.minimum.at(twins, np.maximum(left, nearest), np.minimum(left, nearest))
        left = left[twins[left] == left]
    while (twins[twins] != twins).any():
        twins = twins[twins]
    moved = np.flatnonzero(twins != np.arange(len(rows)))
    rows[moved] = rows[twins[moved]]
