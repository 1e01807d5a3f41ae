"""What an estimator measures: a whole set, or many small sets each taken by itself.

A method is written once, as a function from `Sets` to a `Fit`, over arrays whose first axis is
the set. The core does the work on each point and each pair.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._ext import measures
from .._ext.measures import TIED_AMONG, Measurer
from ..options import Progress, share_of_progress, thread_count
from ..samples import warn
from .neighborhoods import Neighborhoods, find_neighborhoods
from .result import Array, Curve, DimensionEstimate
from .spectrum import treated_shares, whole_shares

POINTS_AT_ONCE = 50_000  # of many sets, so that a fit's arrays stay in cache
# Logarithms of distance ratios under this are put down to rounding: the neighbours are tied.
FLAT = measures.FLAT
TIED_NEIGHBORS = "every row's neighbours are tied at one distance; raise k"


@dataclass(frozen=True)
class Fit:
    dimension: NDArray[Any]  # of each set; NaN where there is none
    stderr: Array | None = None
    local: Array | None = None  # [set][point]
    # These are asked only of a whole set. `per_point` has arrays with the points first.
    curve: Curve | None = None
    details: Mapping[str, Any] = field(default_factory=dict)
    per_point: Mapping[str, NDArray[Any]] = field(default_factory=dict)


@dataclass
class Sets(ABC):
    rows: Neighborhoods
    n_threads: int
    progress: Progress

    @property
    @abstractmethod
    def size(self) -> int:
        """The points in each set."""

    @abstractmethod
    def require_size(self, least: int, purpose: str) -> None: ...

    @abstractmethod
    def estimate(self, name: str, fit: Callable[["Sets"], Fit], failure: str) -> DimensionEstimate:
        """`failure` says why a set may have no dimension, and what to do."""

    @abstractmethod
    def distances(self, ranks: Sequence[int]) -> Array:
        """[rank][set][point]. Rank 0 is the mean of the distances up to the highest rank."""

    @abstractmethod
    def pairs(self, k1: int, k2: int) -> tuple[Array, NDArray[Any]]:
        """Each set's median distances at two ranks, and the ordered pairs nearer than each."""

    @abstractmethod
    def shapes(
        self,
        statistic: str,
        k: int,
        smallest: float = 0,
        simplices: NDArray[np.int32] | None = None,
    ) -> Array:
        """[2][set][point], from each point's k neighbours: see _ext/shapes.pxd."""

    @abstractmethod
    def tree_lengths(self, bits: NDArray[np.uint8], powers: Array) -> Array:
        """[set][draw][power]: the logarithm of the sum of the powers of a spanning tree's edges."""

    @abstractmethod
    def shares(
        self, centred: bool, standardized: bool = False, shuffle: NDArray[np.int32] | None = None
    ) -> tuple[Array, Array]:
        """Each set's falling shares of the variance, and its sum of squares."""

    def searched(self, k: int) -> "Sets":
        """For an estimator that will ask more than once about k neighbours."""
        return self


@dataclass
class WholeSet(Sets):
    tied_share: float = 0
    lenient: bool = False  # where no dimension is found, give NaN and a warning

    @property
    def size(self) -> int:
        return self.rows.n_samples

    def require_size(self, least: int, purpose: str) -> None:
        self.rows.require_rows(least, purpose)

    def estimate(self, name: str, fit: Callable[[Sets], Fit], failure: str) -> DimensionEstimate:
        self.tied_share = 0
        with np.errstate(all="ignore"):
            found = fit(self)
        dimension, local = found.dimension[0], None if found.local is None else found.local[0]
        if not np.isfinite(dimension).all():
            if not self.lenient:
                raise ValueError(f"{name} finds no dimension: {failure}")
            warn(f"{name} finds no dimension, and gives NaN: {failure}")
            dimension = np.asarray(np.where(np.isfinite(dimension), dimension, np.nan))
        self.rows.warn(self.tied_share, 0 if local is None else int(np.isnan(local).sum()))
        spread = {key: self.rows.spread(values) for key, values in found.per_point.items()}
        return DimensionEstimate(
            **self.rows.counts(),
            estimator=name,
            dimension=dimension if dimension.ndim else dimension.item(),
            stderr=None if found.stderr is None else float(found.stderr[0]),
            local=None if local is None else self.rows.spread(local),
            curve=found.curve,
            details={**found.details, **spread},
        )

    def searched(self, k: int) -> "WholeSet":
        self.rows = self.rows.searched(k, self.n_threads, self.progress)
        return self

    def measurer(self, k: int, with_rows: bool = False) -> Measurer:
        source = self.rows.source(k, "auto", with_rows=with_rows)
        return Measurer(source, None, None, self.n_threads, self.progress)

    def distances(self, ranks: Sequence[int]) -> Array:
        measurer = self.measurer(max(ranks))
        found = measurer.distances(np.array(ranks, np.int64))
        self.tied_share = measurer.tied_share
        return self.rows.of_distinct(found, -1)

    def measure_ties(self) -> float:
        """From a search that has been done, for a method that does not count them as it goes."""
        self.distances([min(TIED_AMONG, self.rows.most_neighbors)])
        return self.tied_share

    def pairs(self, k1: int, k2: int) -> tuple[Array, NDArray[Any]]:
        self.rows.require_samples("counting pairs")
        radii = np.median(self.distances([k1, k2]), axis=(1, 2))
        return radii[None], self.measurer(1).pairs_within(radii)[None]

    def shapes(
        self,
        statistic: str,
        k: int,
        smallest: float = 0,
        simplices: NDArray[np.int32] | None = None,
    ) -> Array:
        self.rows.require_samples("the shape of a neighbourhood")
        measurer = self.measurer(k, with_rows=True)
        found = measurer.shapes(statistic, k, smallest, simplices)
        self.tied_share = measurer.tied_share
        return self.rows.of_distinct(found, -1)

    def tree_lengths(self, bits: NDArray[np.uint8], powers: Array) -> Array:
        self.rows.require_samples("a spanning tree")
        self.measure_ties()
        return self.measurer(1, with_rows=True).tree_lengths(bits, powers)

    def shares(
        self, centred: bool, standardized: bool = False, shuffle: NDArray[np.int32] | None = None
    ) -> tuple[Array, Array]:
        points = self.rows.require_coordinates("PCA")
        if centred and not standardized and shuffle is None:
            shares, squares = whole_shares(points, self.n_threads)
        else:
            shares, squares = treated_shares(
                self.rows.coordinates(), centred, standardized, shuffle
            )
        return shares[None], np.array([squares])


@dataclass
class ManySets(Sets):
    lists: NDArray[np.int32]  # [set][point]: distinct rows

    @property
    def size(self) -> int:
        return int(self.lists.shape[1])

    @property
    def measurer(self) -> Measurer:
        points = self.rows.require_samples("a neighbourhood taken by itself")
        return Measurer(None, points, np.ascontiguousarray(self.lists), self.n_threads)

    def require_size(self, least: int, purpose: str) -> None:
        if self.size < least:
            raise ValueError(
                f"{purpose} needs neighbourhoods of at least {least} distinct rows, and they have "
                f"{self.size}; make them larger, or ask for fewer neighbours within them"
            )

    def estimate(self, name: str, fit: Callable[[Sets], Fit], failure: str) -> DimensionEstimate:
        """`local` has a value for each list. Nothing warns."""
        step, parts = max(POINTS_AT_ONCE // self.size, 64), []
        for first in range(0, len(self.lists), step):
            share_of_progress(self.progress, first / len(self.lists), 1)
            with np.errstate(all="ignore"):
                parts.append(fit(replace(self, lists=self.lists[first : first + step])).dimension)
        local = np.concatenate(parts)
        finite = np.isfinite(local)
        if not finite.any(axis=0).all():
            raise ValueError(f"{name} finds no dimension in any neighbourhood: {failure}")
        mean = local.mean(axis=0, where=finite)
        return DimensionEstimate(
            **self.rows.counts(),
            estimator=name,
            dimension=mean if mean.ndim else float(mean),
            stderr=None,
            local=local if finite.all() else np.where(finite, local, np.nan),
            curve=None,
            details={"failure": failure},
        )

    def distances(self, ranks: Sequence[int]) -> Array:
        return self.measurer.distances(np.array(ranks, np.int64))

    def pairs(self, k1: int, k2: int) -> tuple[Array, NDArray[Any]]:
        return self.measurer.pairs_at(np.array([k1, k2], np.int64))

    def shapes(
        self,
        statistic: str,
        k: int,
        smallest: float = 0,
        simplices: NDArray[np.int32] | None = None,
    ) -> Array:
        return self.measurer.shapes(statistic, k, smallest, simplices)

    def tree_lengths(self, bits: NDArray[np.uint8], powers: Array) -> Array:
        return self.measurer.tree_lengths(bits, powers)

    def shares(
        self, centred: bool, standardized: bool = False, shuffle: NDArray[np.int32] | None = None
    ) -> tuple[Array, Array]:
        self.rows.require_coordinates("PCA")
        return self.measurer.variances(centred, standardized, shuffle)


def find_sets(
    X: Any,
    metric: str,
    axis: int,
    n_threads: int | None,
    progress: Progress = None,
    neighbors: Any = None,
) -> Sets:
    """X is what a user gives, or else Sets that `compare` or `pointwise` has prepared."""
    if isinstance(X, Sets):
        return X
    threads = thread_count(n_threads)
    return WholeSet(find_neighborhoods(X, axis, threads, metric, neighbors), threads, progress)
