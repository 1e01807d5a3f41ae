"""Correlations over many regions, tested by giving whole regions random signs.

If nothing is correlated, each region's share of the pooled products is as likely to be
negative as positive. That asks only that regions be independent of each other.
"""

from dataclasses import replace
from zlib import crc32

import numpy as np

from .cca import CanonicalCorrelation
from .images import Correlations, analyses_of
from .moments import Array, Moments, to_correlation
from .partial import PartialCorrelation
from .thresholds import check_alpha, resampled_pvalues, resampled_threshold

N_FLIPS = 199


class Pool:
    """The moments of two sets of columns, of equal size, from any number of regions.

    Its memory does not grow with that number.
    """

    def __init__(self, n_columns: int) -> None:
        self.n_regions = 0
        # The first is the plain sum, and the others have random signs.
        self._sums = np.zeros((N_FLIPS + 1, n_columns + 1, n_columns + 1))

    def add(self, moments: Moments) -> None:
        """A region's signs are seeded by its moments. So a repeat of it adds no evidence."""
        if moments.n:
            self.n_regions += 1
            sums = moments.to_sums()
            seed = crc32(to_correlation(moments.scatter).astype(np.float16).tobytes())
            signs = np.random.default_rng([seed, moments.n]).integers(2, size=N_FLIPS)
            for total, negative in zip(self._sums, [0, *signs], strict=True):
                (np.subtract if negative else np.add)(total, sums, out=total)

    def __iadd__(self, other: "Pool") -> "Pool":
        self.n_regions += other.n_regions
        self._sums += other._sums
        return self

    def correlate(self, alpha: float = 0.05) -> Correlations:
        moments = Moments.from_sums(self._sums[0])
        found = analyses_of(moments, check_alpha(alpha))
        centring = np.column_stack([-moments.mean, np.eye(len(moments.mean))])
        scatters = centring @ self._sums @ centring.T
        return Correlations(
            _test_canonical(found.cca, scatters) if found.cca else None,
            _test_partial(found.partial, scatters) if found.partial else None,
            moments,
        )


def _test_canonical(found: CanonicalCorrelation, scatters: Array) -> CanonicalCorrelation:
    n_x = len(found.x_vectors)
    cross = found.x_vectors.T @ scatters[:, :n_x, n_x:] @ found.y_vectors / (found.n_samples - 1)
    largest = np.transpose([np.linalg.norm(cross[:, i:, i:], 2, axis=(1, 2)) for i in range(n_x)])
    pvalues = np.maximum.accumulate(resampled_pvalues(largest[0] - 1e-9, largest[1:]))
    threshold = min(resampled_threshold(largest[1:, 0], found.alpha), 1)
    return replace(found, pvalues=pvalues, threshold=threshold, test="regions")


def _test_partial(found: PartialCorrelation, scatters: Array) -> PartialCorrelation:
    """Each entry is judged against its own scatter, so that strong ones do not hide weak ones."""
    scales = np.sqrt(scatters[0].diagonal())
    precision = np.linalg.inv(to_correlation(scatters[0]))
    residuals = precision / np.sqrt(precision.diagonal()) / scales[:, None]
    entries = np.abs(residuals.T @ scatters @ residuals)
    spreads = np.maximum(np.sqrt(np.mean(entries**2, axis=0)), np.finfo(float).tiny)
    pairs = np.triu_indices(len(spreads), 1)
    largest = (entries[1:] / spreads)[:, *pairs].max(axis=1)
    thresholds = (resampled_threshold(largest, found.alpha, np.inf) + 1e-6) * spreads
    return replace(found, threshold=np.minimum(thresholds, 1), test="regions")
