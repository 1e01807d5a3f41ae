"""A neighbour search that has been done, here or by another library, as an estimator's input."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._ext.measures import repeat_rule
from ..neighbors import Neighbors
from ..samples import Samples, as_samples

WIDEST_RANGE = 990  # in powers of two: distances whose squares all fit at one scale


@dataclass(frozen=True)
class DoneSearch:
    """One line for each distinct row, without the row itself and without repeats."""

    samples: Samples  # the distances as they came, for their shape
    distances: NDArray[np.float64]
    indices: NDArray[Any]
    twins: NDArray[np.intp] | None = None  # each row's line, if there are repeats
    # Set for fastid's own search of its points: the distinct rows, near ones together. Every
    # row then has a line, which is zero unless the row is distinct.
    order: NDArray[np.int32] | None = None

    def checked_indices(self) -> NDArray[np.int32]:
        if self.indices.min() < 0 or self.indices.max() >= len(self.indices):
            raise ValueError(
                "the neighbours' indices point outside the rows, so the search is not of a set "
                "against itself; pass the samples themselves"
            )
        return np.ascontiguousarray(self.indices, np.int32)

    def distinct_rows(self, samples: Samples, any_metric: bool = False) -> Samples:
        """The rows of `samples` that the lines stand for, if this is a search of them."""
        if samples.n_rows == self.samples.n_rows and samples.mask is None:
            rows = samples.array.reshape(-1, samples.n_columns)
            if self.twins is not None:
                rows = rows[np.unique(self.twins, return_index=True)[1]]
            some = slice(None, None, len(rows) // 16 + 1)
            steps = rows[self.checked_indices()[some, -1]].astype(np.float64) - rows[some]
            ratios = np.linalg.norm(steps / self.distances[some, -1:], axis=1)
            if any_metric or np.allclose(ratios, 1, rtol=0.01):
                return Samples(rows, None)
        raise ValueError("neighbors is not a Euclidean search of these samples against themselves")


def is_done_search(data: Any) -> bool:
    if not isinstance(data, tuple | list) or len(data) != 2:
        return False
    kinds = [part.dtype.kind if isinstance(part, np.ndarray) else "" for part in data]
    if kinds[0] != "f" or data[0].ndim < 2:
        return False
    if kinds[1] == "f":  # as read from text; two arrays of samples would not look like this
        return bool((np.diff(data[0]) >= 0).all() and (data[1] == np.abs(np.rint(data[1]))).all())
    return kinds[1] in ("i", "u")


def _zero_rounding(
    table: NDArray[np.float64], indices: NDArray[Any], is_single: bool
) -> NDArray[np.float64]:
    """Other libraries put a row a rounding error away from itself, and from its repeats.

    As for a matrix (_ext/matrix.pyx), two rows are one if their other distances show no gap.
    """
    rows, rule = np.arange(len(table)), repeat_rule(is_single)
    if (
        np.mean(indices[:, 0] == rows) > 0.5
        and np.sum(table[:, :1] <= table[:, 1:2] / 20) > len(rows) / 2
    ):
        table = np.where(indices == rows[:, None], 0, table)
    tiny = table[:, -1] * rule["nearly_zero"]
    tiny[table[:, table.shape[1] // 2] <= tiny] = -1
    suspects = np.flatnonzero(table[:, 0] <= tiny)
    last = np.sum(table[suspects] <= tiny[suspects, None], axis=1) - 1
    gaps, partners = table[suspects, last][:, None], indices[suspects, last]
    with np.errstate(all="ignore"):
        ours, theirs = table[suspects] / gaps, table[partners.clip(0, len(table) - 1)] / gaps
        slack = rule["slack"] + ours**2 * rule["rounding"]
        rounded = (np.abs(ours**2 - theirs**2) <= slack).all(axis=1)
    if rounded.any():
        table = table.copy()
        table[suspects[rounded]] *= ours[rounded] > 1
    return table


def _drop_repeats(
    samples: Samples, table: NDArray[np.float64], indices: NDArray[Any]
) -> DoneSearch:
    """A zero is the row itself or a repeat. Repeats go, both as rows and as neighbours."""
    n_rows = len(table)
    rows = np.arange(n_rows)
    twins = np.minimum(np.where(table == 0, indices, n_rows).min(axis=1), rows).astype(np.intp)
    inside = indices.min() >= 0 and indices.max() < n_rows
    if not (inside and np.allclose(table[twins], table, rtol=1e-3, atol=0)):
        raise ValueError(
            "some distances are 0, and the search is not an exact one of a set against itself, "
            "so its repeats cannot be told; pass the samples themselves"
        )
    first = twins == rows
    lines = first.cumsum()[twins] - 1
    usable = ((table > 0) & first[indices])[first]
    shape = len(usable), int(usable.sum(axis=1).min())
    usable &= usable.cumsum(axis=1) <= shape[1]
    distances, indices = table[first][usable], lines[indices[first][usable]]
    return DoneSearch(samples, distances.reshape(shape), indices.reshape(shape), lines)


def read_done_search(done: Any) -> DoneSearch:
    distances, indices = done
    samples = as_samples(distances, -1)
    if indices.shape != distances.shape:
        raise ValueError(
            f"a pair of arrays is read as (distances, indices), but {distances.shape} and "
            f"{indices.shape} differ; pass the samples alone"
        )
    n_rows, depth = samples.n_rows, samples.n_columns
    table = np.ascontiguousarray(distances, np.float64).reshape(n_rows, depth)
    in_order = (table[:, 0] >= 0).all() and (table[:, 1:] >= table[:, :-1]).all()
    if not (in_order and np.isfinite(table[:, -1]).all()):
        raise ValueError("neighbour distances must be finite, not negative, and nearest first")
    indices = indices.reshape(n_rows, depth)
    indices = indices.astype(np.int64) if indices.dtype.kind == "f" else indices
    if not isinstance(done, Neighbors):
        table = _zero_rounding(table, indices, distances.dtype.itemsize < 8)
    whole = table[:, 0].all()
    search = (
        DoneSearch(samples, table, indices) if whole else _drop_repeats(samples, table, indices)
    )
    kept = search.distances
    if kept.size and np.log2(kept[:, -1].max()) - np.log2(kept[:, 0].min()) > WIDEST_RANGE:
        raise ValueError("the neighbour distances span too many orders of magnitude for float64")
    return search
