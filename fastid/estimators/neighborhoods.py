"""The rules for samples that all neighbour-based estimators share."""

import warnings
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._ext.bindings import METHODS, Points, Source
from ..options import Seed, one_of
from ..samples import FastidWarning, Samples, as_samples

# Ties among more of the neighbours than this move an estimate by a few percent.
DISTORTING_TIES = 0.05


@dataclass(frozen=True)
class Neighborhoods:
    """The usable rows, and where their neighbours will come from."""

    held: Points | NDArray[np.float64]  # rows to search, or the distances of a done search
    samples: Samples
    n_samples: int
    n_invalid: int
    most_neighbors: int
    twins: NDArray[np.intp] | None = None  # for a done search, each row's line in `held`

    @property
    def n_duplicates(self) -> int:
        return self.samples.n_rows - self.n_samples - self.n_invalid

    @property
    def most_dimensions(self) -> float:
        return self.samples.n_columns if isinstance(self.held, Points) else np.inf

    def count_queries(self, sample: float | None) -> int:
        if sample is None:
            return self.n_samples
        if isinstance(sample, Integral) and int(sample) >= 2:
            return min(int(sample), self.n_samples)
        if isinstance(sample, Real) and not isinstance(sample, Integral) and 0 < sample <= 1:
            return min(max(round(sample * self.n_samples), 2), self.n_samples)
        raise ValueError(
            f"sample must be a share in (0, 1.0] or a count of at least 2 rows, not {sample!r}"
        )

    def source(self, k: int, method: str, n_queries: int, rng: Seed) -> Source:
        one_of("method", method, METHODS)
        if k > self.most_neighbors:
            raise ValueError(self._explain_shortage(k))
        sampled = n_queries < self.n_samples
        seed = int(np.random.default_rng(rng).integers(2**63)) if sampled else 0
        return Source(self.held, method, n_queries, seed)

    def _explain_shortage(self, k: int) -> str:
        if not isinstance(self.held, Points):
            return (
                f"k={k}, but the search gives some rows only {self.most_neighbors} neighbours "
                "that are not repeats; search with a larger k, or pass the samples themselves"
            )
        if self.n_samples == 0:
            return f"no row can be used: {self.samples.describe_invalid()}"
        if self.n_samples == 1 and self.n_duplicates:
            return "all rows are equal (identical), so they have no dimension; check the input"
        left_out = f" ({self._describe_left_out()})" if self.n_duplicates or self.n_invalid else ""
        return (
            f"k={k} needs more than {k} distinct rows, and there are {self.n_samples}{left_out}; "
            "give more rows, or ask for fewer neighbours"
        )

    def _describe_left_out(self) -> str:
        return (
            f"left out {self.n_duplicates:,} duplicate and {self.n_invalid:,} invalid "
            f"(masked or not finite) rows of {self.samples.n_rows:,}"
        )

    def warn(self, tied_share: float, n_flat: int = 0) -> None:
        """Gives the estimator's caller one warning with all there is to say."""
        notes = [self._describe_left_out()] if self.n_duplicates or self.n_invalid else []
        if tied_share > DISTORTING_TIES:
            notes.append(
                f"{tied_share:.0%} of neighbour distances are ties, as on a grid of few levels, "
                "which distorts the estimate; a larger k suffers less"
            )
        if n_flat:
            notes.append(f"{n_flat:,} rows have only tied neighbours, and so no local value")
        if notes:
            warnings.warn("; ".join(notes), FastidWarning, stacklevel=3)

    def per_row(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        """Puts the core's values in the caller's shape."""
        return (values if self.twins is None else values[self.twins]).reshape(self.samples.shape)


def _is_done_search(data: Any) -> bool:
    if not isinstance(data, tuple | list) or len(data) != 2:
        return False
    kinds = [part.dtype.kind if isinstance(part, np.ndarray) else "" for part in data]
    return kinds[0] == "f" and kinds[1] in ("i", "u") and data[0].ndim > 1


def _from_done_search(distances: NDArray[Any], indices: NDArray[Any]) -> Neighborhoods:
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
    indices, rows = indices.reshape(n_rows, depth), np.arange(n_rows)
    if np.mean(indices[:, 0] == rows) > 0.5:
        # Other libraries may put a row a rounding error away from itself.
        table = np.where(indices == rows[:, None], 0, table)
    if table[:, 0].all():
        return Neighborhoods(table, samples, n_rows, 0, depth)

    # A zero is the row itself or a repeat. Repeats go, both as rows and as neighbours.
    twins = np.minimum(np.where(table == 0, indices, n_rows).min(axis=1), rows).astype(np.intp)
    if indices.min() < 0 or indices.max() >= n_rows or not np.array_equal(table[twins], table):
        raise ValueError(
            "some distances are 0, and the search is not an exact one of a set against itself, "
            "so its repeats cannot be told; pass the samples themselves"
        )
    first = twins == rows
    usable = ((table > 0) & first[indices])[first]
    depth = int(usable.sum(axis=1).min())
    table = table[first][usable & (usable.cumsum(axis=1) <= depth)].reshape(len(usable), depth)
    return Neighborhoods(table, samples, len(table), 0, depth, first.cumsum()[twins] - 1)


def find_neighborhoods(data: Any, axis: int, n_threads: int) -> Neighborhoods:
    """`data` is samples, or the (distances, indices) of a search that has been done."""
    if _is_done_search(data):
        return _from_done_search(*data)
    samples = as_samples(data, axis)
    points = Points(samples.runs(), samples.masked_rows(), n_threads)
    return Neighborhoods(
        points, samples, points.n_distinct, points.n_invalid, points.n_distinct - 1
    )
