"""Canonical correlation analysis: section 4.3 of Moon et al. (2016)."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ..options import one_of, thread_count
from ..patches import as_patches
from ..samples import as_columns
from .moments import Array, Moments, measure, to_correlation
from .thresholds import check_alpha, correlation_threshold, roy_pvalue, roy_threshold, wilks_pvalues

if TYPE_CHECKING:
    from astropy.table import Table
    from matplotlib.axes import Axes

TESTS = ("wilks", "roy")


@dataclass(frozen=True, repr=False, eq=False)
class CanonicalCorrelation:
    """The result of `cca`."""

    correlations: Array  # largest first
    # Column i weighs the centred columns of X, or Y, into variate i, of variance 1. The
    # X variate correlates positively with the column of X that it is most correlated with.
    x_vectors: Array
    y_vectors: Array
    pvalues: Array  # that correlation i and all after it are zero
    threshold: float  # the first correlation passes it with the chance alpha, if it is null
    pairwise_threshold: float  # the paper's. For comparison only: noise always passes it
    alpha: float
    test: str
    n_samples: int
    n_invalid: int = 0

    @property
    def x_patches(self) -> Array:
        """For rows of square patches: the vectors as (variate, y, x)."""
        return as_patches(self.x_vectors.T, 1)[:, 0]

    @property
    def y_patches(self) -> Array:
        return as_patches(self.y_vectors.T, 1)[:, 0]

    def to_table(self) -> "Table":
        from astropy.table import Table

        fields = {name: value for name, value in vars(self).items() if np.isscalar(value)}
        columns = self.correlations, self.pvalues, self.x_vectors.T, self.y_vectors.T
        return Table(columns, names=("correlation", "pvalue", "x_vector", "y_vector"), meta=fields)

    def plot(self, ax: "Axes | None" = None, *, label: str | None = None) -> "Axes":
        """Draws the correlations, with hollow marks for those that are not significant."""
        from ..plot import draw_correlations

        return draw_correlations(self.correlations, self.pvalues <= self.alpha, ax, label)

    def __repr__(self) -> str:
        return (
            f"CanonicalCorrelation(rho1={self.correlations[0]:.3f}, p={self.pvalues[0]:.2g}, "
            f"{len(self.correlations)} pairs, test={self.test!r}, n_samples={self.n_samples})"
        )


def whiten(correlation: Array, n_x: int) -> tuple[Array, Array, Array]:
    """The whitening matrix of each set, and the cross-correlations between the whitened sets."""
    x, y = (
        np.linalg.inv(np.linalg.cholesky(correlation[..., part, part]))
        for part in (slice(n_x), slice(n_x, None))
    )
    return x, y, x @ correlation[..., :n_x, n_x:] @ np.swapaxes(y, -1, -2)


def cca_from(moments: Moments, n_x: int, test: str, alpha: float) -> CanonicalCorrelation:
    """With the p-values for independent rows."""
    n, n_y = moments.n, len(moments.mean) - n_x
    moments.require(n_x + n_y + 2, {"X": slice(n_x), "Y": slice(n_x, None)})
    correlation = to_correlation(moments.scatter)
    x_white, y_white, cross = whiten(correlation, n_x)
    left, values, right = np.linalg.svd(cross, full_matrices=False)
    values = np.minimum(values, 1)
    vectors = np.vstack([x_white.T @ left, y_white.T @ right.T])
    loadings = correlation[:n_x, :n_x] @ vectors[:n_x]
    vectors *= np.sign(loadings[np.abs(loadings).argmax(axis=0), np.arange(len(values))])
    vectors /= np.sqrt(moments.scatter.diagonal() / (n - 1))[:, None]
    if test == "wilks":
        pvalues = wilks_pvalues(values, n, n_x, n_y)
    else:
        pvalues = np.array([roy_pvalue(r, n, n_x - i, n_y - i) for i, r in enumerate(values)])
    return CanonicalCorrelation(
        correlations=values,
        x_vectors=vectors[:n_x],
        y_vectors=vectors[n_x:],
        pvalues=pvalues,
        threshold=roy_threshold(n, n_x, n_y, alpha),
        pairwise_threshold=correlation_threshold(n, n_x * n_y, alpha),
        alpha=alpha,
        test=test,
        n_samples=n,
    )


def cca(
    X: Any,
    Y: Any,
    *,
    test: str = "wilks",
    alpha: float = 0.05,
    axis: int = -1,
    n_threads: int | None = None,
) -> CanonicalCorrelation:
    """The combinations of X's columns and of Y's that are most correlated.

    `test` is Wilks's lambda, which uses all the correlations, or Roy's largest root.
    Both take the rows as independent. Overlapping patches are not; for those, use
    `fastid.stats.correlate_images`. Rows that are masked or not finite are left out.
    """
    one_of("test", test, TESTS)
    alpha, x, y = check_alpha(alpha), as_columns(X, axis), as_columns(Y, axis)
    if x.shape != y.shape:
        raise ValueError(f"X and Y must have the same rows, but have {x.shape} and {y.shape}")
    if x.n_rows < x.n_columns + y.n_columns + 2:
        raise ValueError(
            f"{x.n_columns} and {y.n_columns} columns need more than "
            f"{x.n_columns + y.n_columns + 1} rows, or every correlation is 1; there are {x.n_rows}"
        )
    moments, units = measure([x, y], thread_count(n_threads))
    result = cca_from(moments, x.n_columns, test, alpha)
    vectors = np.vstack([result.x_vectors, result.y_vectors]) / np.reshape(units, (-1, 1))
    return replace(
        result,
        x_vectors=vectors[: x.n_columns],
        y_vectors=vectors[x.n_columns :],
        n_invalid=x.n_rows - moments.n,
    )
