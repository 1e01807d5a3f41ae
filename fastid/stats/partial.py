"""Partial correlation: section 4.1 and appendix A.2 of Moon et al. (2016)."""

from dataclasses import dataclass
from math import comb
from typing import TYPE_CHECKING, Any

import numpy as np

from ..options import thread_count
from ..patches import as_patches
from ..samples import as_samples
from .moments import Array, Moments, measure, to_correlation
from .thresholds import check_alpha, correlation_threshold

if TYPE_CHECKING:
    from astropy.table import Table
    from matplotlib.axes import Axes


@dataclass(frozen=True, repr=False, eq=False)
class PartialCorrelation:
    """The result of `partial_correlation`."""

    matrix: Array  # of each pair of columns, given all the others
    threshold: Any  # a float; for pooled regions, a matrix
    alpha: float  # the chance that any null entry passes its threshold
    test: str
    n_samples: int
    n_invalid: int = 0

    @property
    def passed(self) -> Array:
        """True on the diagonal, and for the entries that pass the threshold."""
        passed = np.abs(self.matrix) > self.threshold
        return np.asarray(passed | np.eye(len(passed), dtype=bool))

    @property
    def significant(self) -> Array:
        """`matrix`, with zeros for the other entries."""
        return np.where(self.passed, self.matrix, 0.0)

    def center_patches(self, n_images: int = 2, *, zeroed: bool = True) -> Array:
        """For rows of patches: [i, j] is image j's patch against image i's centre pixel."""
        columns = as_patches(self.significant if zeroed else self.matrix, n_images)
        area = len(self.matrix) // n_images
        return columns[area // 2 :: area]

    def to_table(self) -> "Table":
        """A line for each pair of columns."""
        from astropy.table import Table

        pairs = np.triu_indices(len(self.matrix), 1)
        thresholds = np.broadcast_to(self.threshold, self.matrix.shape)[pairs]
        meta = {"alpha": self.alpha, "test": self.test, "n_samples": self.n_samples}
        names = "first", "second", "correlation", "threshold"
        return Table([*pairs, self.matrix[pairs], thresholds], names=names, meta=meta)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draws the significant entries."""
        from ..plot import draw_matrix

        return draw_matrix(self.significant, ax)

    def __repr__(self) -> str:
        p = len(self.matrix)
        return (
            f"PartialCorrelation({(self.passed.sum() - p) // 2} of {comb(p, 2)} "
            f"pairs significant, threshold={np.median(self.threshold):.3g}, test={self.test!r}, "
            f"n_samples={self.n_samples})"
        )


def partial_matrix(correlation: Array) -> Array:
    """For one correlation matrix or a stack."""
    precision = np.linalg.inv(correlation)
    matrix = -to_correlation((precision + np.swapaxes(precision, -1, -2)) / 2)
    np.einsum("...ii->...i", matrix)[...] = 1
    return np.asarray(np.clip(matrix, -1, 1))


def partial_from(moments: Moments, alpha: float, n_invalid: int = 0) -> PartialCorrelation:
    """With the threshold for independent rows."""
    p = len(moments.mean)
    moments.require(p + 1, {"X": slice(None)})
    threshold = correlation_threshold(moments.n, comb(p, 2), alpha, n_conditioned=p - 2)
    matrix = partial_matrix(to_correlation(moments.scatter))
    return PartialCorrelation(matrix, threshold, alpha, "independent", moments.n, n_invalid)


def partial_correlation(
    X: Any, alpha: float = 0.05, *, axis: int = -1, n_threads: int | None = None
) -> PartialCorrelation:
    """The correlation of each pair of X's columns, with all the others held fixed.

    The threshold is Hero and Rajaratnam's: among independent rows, `alpha` is the chance
    that any null entry passes it. Overlapping patches are not independent; for those,
    use `fastid.stats.correlate_images`. Rows that are masked or not finite are left out.
    """
    samples, alpha = as_samples(X, axis), check_alpha(alpha)
    if not 2 <= samples.n_columns < samples.n_rows:
        raise ValueError(
            "partial correlation needs two or more columns, and more rows than columns; "
            f"there are {samples.n_rows} rows of {samples.n_columns}"
        )
    moments, _ = measure([samples], thread_count(n_threads))
    return partial_from(moments, alpha, samples.n_rows - moments.n)
