"""The Levina-Bickel maximum-likelihood dimension, as in Asensio Ramos et al. (2007)."""

from dataclasses import dataclass, field
from math import isfinite, log2
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ..io import local_table
from ..options import Progress, Seed, one_of, thread_count, whole_number
from .neighborhoods import Neighborhoods, find_neighborhoods
from .result import Estimate

if TYPE_CHECKING:
    from astropy.table import Table
    from matplotlib.axes import Axes

MLE_AVERAGES = ("inverse", "direct")


@dataclass(frozen=True, repr=False, eq=False)
class MLEEstimate(Estimate):
    """The result of `mle`."""

    dimension: float
    stderr: float  # sampling error only; it says nothing of bias
    lower_bound: bool  # too few rows for so high a dimension: the truth may be far higher
    k: int
    average: str
    n_queries: int  # rows averaged over: fewer than n_samples only with `sample`
    method: str | None  # the search used; None if it was handed in
    local: NDArray[np.float64] = field(repr=False)  # eq. 3; NaN for rows not used

    def to_table(self) -> "Table":
        """A line for each row: its place in the input, and its local dimension."""
        return local_table(self.local, self.to_dict())

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draws `local`: as a map if it is 2-D, else as a histogram."""
        from ..plot import draw_local

        return draw_local(self.local, self.dimension, f"Local dimension at k = {self.k}", ax)

    def __repr__(self) -> str:
        bound = " (a lower bound)" if self.lower_bound else ""
        return self._repr(
            f"dimension={self.dimension:.3f} ± {self.stderr:.2g}{bound}, k={self.k}, "
            f"average={self.average!r}"
        )


def _is_lower_bound(dimension: float, rows: Neighborhoods, k: int) -> bool:
    """Whether neighbourhoods are over half as wide as the set, where that biases the estimate."""
    return max(log2(rows.n_samples / k), 3) < dimension < rows.most_dimensions - 0.5


def mle(
    X: Any,
    k: int = 20,
    *,
    average: str = "inverse",
    unbiased: bool = True,
    sample: float | None = None,
    rng: Seed = None,
    metric: str = "euclidean",
    method: str = "auto",
    axis: int = -1,
    n_threads: int | None = None,
    progress: Progress = None,
) -> MLEEstimate:
    """The intrinsic dimension of X at the scale of k neighbours.

    Rows that are masked, not finite or repeated are left out, with one FastidWarning.

    Parameters
    ----------
    X : array-like or Neighbors
        Samples with their features along `axis`, or the result of `knn`.
    k : int
        At least 3, or 2 if not `unbiased`.
    average : {"inverse", "direct"}
        Eq. 5 (the mean of inverses, which is steadier) or eq. 4 (the mean of `local`).
    unbiased : bool
        Local values have k - 2 in their numerator, as in eq. 3, and not k - 1. Eq. 5 is
        the same either way.
    sample : float or int, optional
        Average over this share, or this number, of rows drawn with `rng`. Their
        neighbours are still sought among all rows.
    metric, method, n_threads, progress
        As in `knn`.

    References
    ----------
    Asensio Ramos et al. (2007), "The intrinsic dimensionality of spectro-polarimetric
    data", eqs. 3 to 5, after Levina and Bickel (2005).
    """
    k, threads = whole_number("k", k, 3 if unbiased else 2), thread_count(n_threads)
    one_of("average", average, MLE_AVERAGES)
    rows = find_neighborhoods(X, axis, threads, metric)
    n_queries = rows.count_queries(sample)
    source = rows.source(k, method, n_queries, rng)
    local, found = source.mle(k, unbiased, threads, progress)
    if average == "inverse":
        dimension, stderr = found["inverse"], found["inverse_error"]
    else:
        dimension, stderr = found["direct"], found["direct_error"]
    if not isfinite(dimension):
        raise ValueError(f"every row's {k} neighbours are tied at one distance; raise k")
    rows.warn(found["tied_share"], found["n_flat"])
    return MLEEstimate(
        **rows.counts(),
        dimension=dimension,
        stderr=stderr,
        lower_bound=_is_lower_bound(found["inverse"], rows, k),
        k=k,
        average=average,
        n_queries=n_queries,
        method=None if source.method == "auto" else source.method,
        local=rows.per_row(local),
    )
