"""A dimension for every row, from its neighbourhood, as in Carter, Raich and Hero (2010)."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._ext.estimates import HIGHEST_DIMENSION, LOCAL_ESTIMATORS, search_depth
from ..io import local_table
from ..options import Progress, one_of, real_number, thread_count, whole_number
from .graph_length import check_gamma, choose_sizes, fewest_rows
from .neighborhoods import find_neighborhoods
from .result import Estimate

if TYPE_CHECKING:
    from astropy.table import Table
    from matplotlib.axes import Axes

EDGES = ("open", "closed")
MOST_VOTES = 1000  # voting can cycle, so it needs an end


@dataclass(frozen=True, repr=False, eq=False)
class LocalEstimate(Estimate):
    """The result of `local_dimension`. Arrays are shaped like X less its feature axis."""

    dimension: float  # the mean of `local` over distinct rows, or over their deeper half
    spread: float  # the standard deviation of the same values
    estimator: str
    neighborhood: int
    edges: str
    votes: int
    debiased: bool
    local: NDArray[np.float64] = field(repr=False)  # whole numbers; NaN for invalid rows
    continuous: NDArray[np.float64] = field(repr=False)  # before rounding and voting
    depth: NDArray[np.float64] | None = field(repr=False)  # 1 in the middle, 0 on the rim

    def to_table(self) -> "Table":
        """A line for each row: its place in the input, and its values."""
        table = local_table(self.local, self.to_dict())
        table["continuous"] = self.continuous.ravel()
        if self.depth is not None:
            table["depth"] = self.depth.ravel()
        return table

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draws `local`: as a map if it is 2-D, else as a histogram."""
        from ..plot import draw_local

        return draw_local(self.local, self.dimension, "Local dimension", ax)

    def __repr__(self) -> str:
        return self._repr(
            f"dimension={self.dimension:.3f}, spread={self.spread:.2f}, "
            f"estimator={self.estimator!r}, edges={self.edges!r}"
        )


def local_dimension(
    X: Any,
    neighborhood: int = 100,
    *,
    edges: str = "open",
    votes: int = 1,
    estimator: str = "graph_length",
    k: int | None = None,
    gamma: float = 1,
    sizes: ArrayLike | None = None,
    variance: float = 0.97,
    debias: bool = False,
    neighbors: Any = None,
    metric: str = "euclidean",
    method: str = "auto",
    axis: int = -1,
    n_threads: int | None = None,
    progress: Progress = None,
) -> LocalEstimate:
    """The intrinsic dimension around each row of X.

    Rows that are masked, not finite or repeated are left out, with one FastidWarning.

    Parameters
    ----------
    X : array-like or Neighbors
        Samples with their features along `axis`. For the open form, the result of `knn`
        will do.
    neighborhood : int
        The points in each estimate: the row and its nearest others.
    edges : {"open", "closed"}
        "closed" takes each neighbourhood as a set of its own, as published. "open" lets
        its edges reach any row, which is faster and less biased. PCA is always closed.
    votes : int
        How many times each row takes the commonest value in its neighbourhood.
    estimator : {"graph_length", "mle", "pca"}
    k : int, optional
        The edges from each point: by default 5 for the graph length and 20 for the MLE.
    gamma, sizes
        As in `graph_length`. Closed subsamples are drawn from the neighbourhood, and open
        ones from all rows.
    variance : float
        As in `pca_dimension`.
    debias : bool
        Average `dimension` over the deeper half of the rows, away from the set's rim.
    neighbors : Neighbors, optional
        A search of X that has been done.
    metric, method, n_threads, progress
        As in `knn`.
    """
    one_of("edges", edges, EDGES)
    one_of("estimator", estimator, LOCAL_ESTIMATORS)
    is_graph, closed = estimator == "graph_length", edges == "closed" or estimator == "pca"
    k = whole_number("k", (5 if is_graph else 20) if k is None else k, 1 if is_graph else 3)
    least = fewest_rows(k, sizes) if is_graph else k + 1
    neighborhood = whole_number(
        "neighborhood", neighborhood, 2 if estimator == "pca" else least if closed else 1
    )
    votes = whole_number("votes", votes, 0, MOST_VOTES)
    gamma, variance = check_gamma(gamma), real_number("variance", variance, above=0, most=1)
    threads = thread_count(n_threads)

    rows = find_neighborhoods(X, axis, threads, metric, neighbors)
    if debias or estimator == "pca":
        rows.require_coordinates("de-biasing" if debias else "PCA")
    if closed:
        rows.require_samples("a closed neighbourhood")
    rows.require_rows(neighborhood, f"neighborhood={neighborhood}")
    depth = neighborhood - 1
    sizes = choose_sizes(sizes if is_graph else None, neighborhood if closed else rows.n_samples, k)
    if not closed:
        rows.require_rows(least, f"k={k}")
        depth = max(depth, search_depth(rows.n_samples, k, sizes) if is_graph else k)
    source = rows.source(depth, method, with_rows=True)
    local, continuous, tied_share = source.local(
        estimator, neighborhood, closed, votes, k, gamma, sizes, variance, threads, progress
    )
    if np.nanmin(continuous) >= HIGHEST_DIMENSION and estimator != "pca":
        raise ValueError("the neighbours are tied in every neighbourhood; raise k and neighborhood")
    depths = source.depths(threads) if debias else None
    averaged = rows.of_distinct(local)
    if depths is not None:
        averaged = averaged[rows.of_distinct(depths) >= np.median(rows.of_distinct(depths))]
    rows.warn(0 if estimator == "pca" else tied_share)
    return LocalEstimate(
        **rows.counts(),
        dimension=float(averaged.mean()),
        spread=float(averaged.std()),
        estimator=estimator,
        neighborhood=neighborhood,
        edges="closed" if closed else "open",
        votes=votes,
        debiased=bool(debias),
        local=rows.per_row(local),
        continuous=rows.per_row(continuous),
        depth=None if depths is None else rows.per_row(depths),
    )
