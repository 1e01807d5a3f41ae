"""The rules for samples that all neighbour-based estimators share."""

from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._ext.bindings import METHODS, Points, require_memory
from .._ext.estimates import Source
from ..metrics import METRICS, matrix_points, unit_rows
from ..options import Progress, Seed, one_of
from ..samples import Samples, as_samples, warn
from .directions import merge_parallel
from .done_search import DoneSearch, is_done_search, read_done_search

# Ties among more of the neighbours than this move an estimate by a few percent.
DISTORTING_TIES = 0.05
# A row dominates a graph if it has this share of its length, and as much as this many others.
DOMINANT_SHARE, DOMINANT_ROWS = 0.02, 25


@dataclass(frozen=True)
class Neighborhoods:
    """The usable rows, and where their neighbours will come from."""

    points: Points | None  # the rows, if they were given
    search: DoneSearch | None
    samples: Samples
    n_samples: int
    n_invalid: int

    @property
    def n_duplicates(self) -> int:
        return self.samples.n_rows - self.n_samples - self.n_invalid

    @property
    def has_coordinates(self) -> bool:
        return self.points is not None and not self.points.are_distances

    @property
    def most_dimensions(self) -> float:
        return self.samples.n_columns if self.has_coordinates else np.inf

    @property
    def most_neighbors(self) -> int:
        return self.search.distances.shape[1] if self.search else self.n_samples - 1

    def counts(self) -> dict[str, int]:
        """The fields that every result has."""
        return {name: getattr(self, name) for name in ("n_samples", "n_duplicates", "n_invalid")}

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

    def require_rows(self, least: int, purpose: str) -> None:
        if self.n_samples >= least:
            return
        if self.n_samples == 0:
            raise ValueError(f"no row can be used: {self.samples.describe_invalid()}")
        if self.n_samples == 1 and self.n_duplicates:
            raise ValueError(
                "all rows are equal (identical), so they have no dimension; check the input"
            )
        left_out = f" ({self.describe_left_out()})" if self.n_duplicates or self.n_invalid else ""
        raise ValueError(
            f"{purpose} needs more than {least - 1} distinct rows, and there are "
            f"{self.n_samples}{left_out}; give more rows, or ask for fewer neighbours"
        )

    def require_samples(self, purpose: str) -> Points:
        if self.points is None:
            raise ValueError(
                f"{purpose} needs the samples themselves, not only a search of them; pass the "
                "samples, and any search as neighbors"
            )
        return self.points

    def require_coordinates(self, purpose: str) -> Points:
        points = self.require_samples(purpose)
        if points.are_distances:
            raise ValueError(f"{purpose} needs the samples' coordinates, not only their distances")
        return points

    def searched(self, k: int, n_threads: int, progress: Progress = None) -> "Neighborhoods":
        """These rows with a search of k neighbours or more, which later estimates will share."""
        if self.search and self.most_neighbors >= k:
            return self
        distances, indices, order = self.source(k, "auto").keep(k, n_threads, progress)
        return replace(self, search=DoneSearch(self.samples, distances, indices, None, order))

    def source(
        self,
        k: int,
        method: str,
        n_queries: int | None = None,
        rng: Seed = None,
        *,
        random: bool = False,
        with_rows: bool = False,
    ) -> Source:
        """For an estimator that needs k neighbours, and perhaps a seed or their row numbers."""
        one_of("method", method, METHODS)
        n_queries = self.n_samples if n_queries is None else n_queries
        random = random or n_queries < self.n_samples
        seed = int(np.random.default_rng(rng).integers(2**63)) if random else 0
        if self.search is None or (self.search.order is not None and k > self.most_neighbors):
            self.require_rows(k + 1, f"k={k}")
            return Source(self.points, None, None, method, n_queries, seed)
        if k > self.most_neighbors:
            raise ValueError(
                f"this needs k={k}, but the search gives some rows only {self.most_neighbors} "
                "neighbours that are not repeats; search with a larger k, or pass the samples alone"
            )
        indices = self.search.checked_indices() if with_rows else None
        return Source(self.points, self.search.distances, indices, method, n_queries, seed)

    def describe_left_out(self) -> str:
        return (
            f"left out {self.n_duplicates:,} duplicate and {self.n_invalid:,} invalid "
            f"(masked or not finite) rows of {self.samples.n_rows:,}"
        )

    def warn(self, tied_share: float = 0, n_flat: int = 0, largest_share: float = 0) -> None:
        """Gives the estimator's caller one warning with all there is to say."""
        notes = [self.describe_left_out()] if self.n_duplicates or self.n_invalid else []
        if tied_share > DISTORTING_TIES:
            notes.append(
                f"{tied_share:.0%} of neighbour distances are ties, as on a grid of few levels, "
                "which distorts the estimate; a larger k suffers less"
            )
        if n_flat:
            notes.append(f"{n_flat:,} rows have only tied neighbours, and so no local value")
        if largest_share > max(DOMINANT_SHARE, DOMINANT_ROWS / self.n_samples):
            notes.append(
                f"one far row has {largest_share:.0%} of the graph's length, which distorts the "
                "estimate; drop the outliers, or use mle"
            )
        if notes:
            warn("; ".join(notes))

    def per_row(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        """Puts the core's values in the caller's shape."""
        twins = self.search.twins if self.search else None
        return (values if twins is None else values[twins]).reshape(self.samples.shape)

    def of_distinct(self, values: NDArray[Any], axis: int = 0) -> NDArray[Any]:
        """The core's values, less those of invalid and repeated rows."""
        if self.points is None or values.shape[axis] == self.n_samples:
            return values
        return values.take(self.points.distinct_rows(), axis)

    @cached_property
    def places(self) -> NDArray[np.intp]:
        """Each row's place among the distinct rows, or -1 if it is invalid."""
        if self.search and self.search.twins is not None:
            return self.search.twins
        if self.points is None:
            return np.arange(self.n_samples)
        twins = self.points.twins()
        return np.where(twins < 0, -1, np.cumsum(twins == np.arange(len(twins)))[twins] - 1)

    def spread(self, values: NDArray[Any]) -> NDArray[Any]:
        """Puts values of the distinct rows in the caller's shape, with NaN for invalid rows."""
        if self.n_invalid:
            values = np.concatenate([values, np.full_like(values[:1], np.nan, float)])
        if self.n_samples < self.samples.n_rows:
            values = values[self.places]
        return values.reshape(self.samples.shape + values.shape[1:])

    def coordinates(self) -> NDArray[np.float64]:
        """A copy of the distinct rows."""
        require_memory(8.0 * self.samples.array.size)
        rows = self.samples.array.reshape(-1, self.samples.n_columns)
        return np.array(self.of_distinct(rows), np.float64, order="C")


def of_points(points: Points, samples: Samples) -> Neighborhoods:
    return Neighborhoods(points, None, samples, points.n_distinct, points.n_invalid)


def of_search(
    samples: Samples, done: Any, n_threads: int, any_metric: bool = False
) -> Neighborhoods:
    if not is_done_search(done):
        raise ValueError("neighbors must be the (distances, indices) of a search, as from knn")
    search = read_done_search(done)
    distinct = search.distinct_rows(samples, any_metric)
    points = Points.of_coordinates(distinct.runs(), None, n_threads)
    if points.n_distinct != len(search.distances):
        raise ValueError("the samples have repeated or invalid rows that neighbors does not show")
    return Neighborhoods(points, search, samples, points.n_distinct, 0)


def find_neighborhoods(
    data: Any, axis: int, n_threads: int, metric: str = "euclidean", done: Any = None
) -> Neighborhoods:
    """`data` is samples, perhaps with a `done` search of them, or such a search alone."""
    if isinstance(data, Neighborhoods):
        return data
    one_of("metric", metric, METRICS)
    if is_done_search(data):
        if metric == "cosine":
            raise ValueError('a done search has its own metric; give metric="cosine" to knn alone')
        search = read_done_search(data)
        return Neighborhoods(None, search, search.samples, len(search.distances), 0)
    samples = as_samples(data, axis)
    if metric == "precomputed":
        if done is not None:
            raise ValueError("a matrix of distances needs no search of it; leave out neighbors")
        return of_points(matrix_points(samples, n_threads), samples)
    if metric == "cosine":
        dtype, samples = samples.array.dtype, unit_rows(samples)
        if done is None:
            merge_parallel(samples, dtype, n_threads)
    if done is not None:
        return of_search(samples, done, n_threads)
    points = Points.of_coordinates(samples.runs(), samples.masked_rows(), n_threads)
    return of_points(points, samples)


def distinct_rows(rows: NDArray[Any]) -> NDArray[np.int32]:
    """The numbers of the rows that an estimator would use. One thread is enough."""
    found = find_neighborhoods(rows, -1, 1)
    found.require_rows(2, "this")
    return found.require_samples("this").distinct_rows()
