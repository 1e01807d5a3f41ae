"""Costa and Hero's dimension, from how the k-nearest-neighbour graph grows with the sample."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._ext.estimates import HIGHEST_DIMENSION, HIGHEST_GAMMA, default_sizes, search_depth
from ..options import Progress, Seed, real_number, thread_count, whole_number
from .neighborhoods import find_neighborhoods
from .result import Estimate

if TYPE_CHECKING:
    from astropy.table import Table
    from matplotlib.axes import Axes

UNSTEADY = 0.05  # of the relative error: below it, a long tail such as a Gaussian's does no harm
MOST_REPLICATES = 10**7
NO_GROWTH = (
    "edges do not shorten as the sample grows, so no dimension fits: the neighbours are tied, an "
    "outlier dominates, or the subsamples are too few or too small"
)


@dataclass(frozen=True, repr=False, eq=False)
class GraphLengthEstimate(Estimate):
    """The result of `graph_length`."""

    dimension: float  # the continuous fit
    stderr: float  # sampling error only; it says nothing of bias
    integer: int  # the best of the whole numbers from 1 to the number of columns
    k: int
    gamma: float
    replicates: int | None
    block: int
    sizes: NDArray[np.int64] = field(repr=False)
    lengths: NDArray[np.float64] = field(repr=False)  # of the graph, averaged at each size

    def residual(self) -> float:
        """The sum of the squares by which `lengths` miss the power law of `integer`."""
        shape = self.sizes ** (1 - self.gamma / self.integer)
        with np.errstate(all="ignore"):
            return float(
                np.sum((self.lengths - shape * (shape @ self.lengths) / (shape @ shape)) ** 2)
            )

    def to_table(self) -> "Table":
        from astropy.table import Table

        return Table({"size": self.sizes, "length": self.lengths}, meta=self.to_dict())

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draws the mean length against the size, with the fitted growth."""
        from ..plot import draw_growth

        return draw_growth(self.sizes, self.lengths, self.gamma, self.dimension, ax)

    def __repr__(self) -> str:
        return self._repr(
            f"dimension={self.dimension:.3f} ± {self.stderr:.2g}, integer={self.integer}, "
            f"k={self.k}"
        )


def check_gamma(gamma: float) -> float:
    return real_number("gamma", gamma, above=0, most=HIGHEST_GAMMA)


def fewest_rows(k: int, sizes: ArrayLike | None) -> int:
    """For two sizes of subsample, each with k edges from every point."""
    return 2 * k + 2 if sizes is None else k + 2


def choose_sizes(sizes: ArrayLike | None, n: int, k: int) -> NDArray[np.int64]:
    """The sizes of the subsamples of n points, rising."""
    if sizes is None:
        return default_sizes(n)
    given = np.asarray(sizes)
    if given.ndim != 1 or given.dtype.kind not in "iuf" or not np.isfinite(given).all():
        raise ValueError(f"sizes must be a list of numbers, not {sizes!r}")
    counts = np.unique(np.rint(given * n if given.max(initial=0) <= 1 else given))
    if len(counts) < 2 or counts[0] <= k or counts[-1] > n:
        raise ValueError(
            f"sizes must give two or more different counts, from k + 1 = {k + 1} to the {n:,} "
            f"distinct rows they are drawn from, not {sizes!r}"
        )
    return counts.astype(np.int64)


def graph_length(
    X: Any,
    k: int = 5,
    *,
    gamma: float = 1,
    sizes: ArrayLike | None = None,
    replicates: int | None = None,
    block: int = 1,
    rng: Seed = None,
    metric: str = "euclidean",
    method: str = "auto",
    axis: int = -1,
    n_threads: int | None = None,
    progress: Progress = None,
) -> GraphLengthEstimate:
    """The intrinsic dimension m of X, from graph lengths that grow as size^(1 - gamma / m).

    Rows that are masked, not finite or repeated are left out, with one FastidWarning.

    Parameters
    ----------
    X : array-like or Neighbors
        Samples with their features along `axis`, or the result of `knn`.
    k : int
        The edges from each point.
    gamma : float
        The power of the edges' lengths.
    sizes : list of int or float, optional
        Of the subsamples: counts, or shares of the rows. By default, five from half to all.
    replicates : int, optional
        Draw this many subsamples of each size with `rng`, without replacement. By default
        none is drawn, and the lengths are the exact mean over all subsamples.
    block : int
        Draw runs of this many consecutive rows, for rows that depend on those next to them.
    metric, method, n_threads, progress
        As in `knn`.

    References
    ----------
    Moon et al. (2016), "Image patch analysis of sunspots and active regions. I",
    appendix A.1, after Costa and Hero (2006) and Carter, Raich and Hero (2010).
    """
    k, gamma, threads = whole_number("k", k, 1), check_gamma(gamma), thread_count(n_threads)
    block = whole_number("block", block, 1)
    if replicates is not None:
        replicates = whole_number("replicates", replicates, 2, MOST_REPLICATES)
    elif block > 1:
        raise ValueError("blocks have no exact mean and must be drawn; give replicates too")
    rows = find_neighborhoods(X, axis, threads, metric)
    rows.require_rows(fewest_rows(k, sizes), f"k={k}")
    if 4 * block > rows.n_samples:
        raise ValueError(f"block={block} leaves under 4 blocks of the {rows.n_samples:,} rows")
    sizes = choose_sizes(sizes, rows.n_samples, k)
    depth = search_depth(rows.n_samples, k, sizes) if rows.search else k
    drawn = replicates is not None
    source = rows.source(depth, method, rng=rng, random=drawn, with_rows=drawn)
    lengths, found = source.graph_length(k, gamma, sizes, replicates or 0, block, threads, progress)
    if found["dimension"] >= HIGHEST_DIMENSION:
        raise ValueError(NO_GROWTH)
    unsteady = max(found["stderr"] / found["dimension"], found["largest_share"] / 2) > UNSTEADY
    rows.warn(found["tied_share"], largest_share=found["largest_share"] * unsteady)
    return GraphLengthEstimate(
        **rows.counts(),
        dimension=found["dimension"],
        stderr=found["stderr"],
        integer=found["whole"],
        k=k,
        gamma=gamma,
        replicates=replicates,
        block=block,
        sizes=sizes,
        lengths=lengths,
    )
