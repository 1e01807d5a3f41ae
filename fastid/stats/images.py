"""Correlations of two images' patches, tested by shifting one image against the other.

Overlapping patches are far from independent, so their number says little. A shift keeps
each image's own structure, and breaks only the link between the two.
"""

from dataclasses import dataclass, field, replace
from math import comb
from typing import Any

import numpy as np

from ..options import Seed, thread_count, whole_number
from ..patches import extract_patches
from ..samples import as_image, as_mask
from .cca import CanonicalCorrelation, cca_from, whiten
from .moments import Array, Moments, Unidentifiable, to_correlation
from .partial import PartialCorrelation, partial_from, partial_matrix
from .thresholds import (
    check_alpha,
    correlation_threshold,
    freedom_at_threshold,
    resampled_pvalues,
    resampled_threshold,
)

MOST_SHIFTS = 100_000
MOST_LOST = 0.5
RIDGE = 1e-10  # lets a shift onto a blank area give some value, not an error


@dataclass(frozen=True, eq=False)
class Correlations:
    """Of the patches of two images. Each analysis is None if the patches cannot settle it."""

    cca: CanonicalCorrelation | None
    partial: PartialCorrelation | None
    moments: Moments = field(repr=False)

    def flagged_partial(self) -> tuple[Array, Array] | None:
        """The matrix, and which of its entries are significant."""
        return (self.partial.matrix, self.partial.passed) if self.partial else None


def analyses_of(moments: Moments, alpha: float) -> Correlations:
    """With the tests for independent rows."""
    try:
        canonical = cca_from(moments, len(moments.mean) // 2, "roy", alpha)
    except Unidentifiable:
        return Correlations(None, None, moments)
    try:
        return Correlations(canonical, partial_from(moments, alpha), moments)
    except Unidentifiable:
        return Correlations(canonical, None, moments)


class ShiftedPair:
    """Two images whose patches can be paired at any shift.

    The shifts wrap around the grid of patch centres, so that no patch is cut by the seam.
    """

    def __init__(self, first: Array, second: Array, size: int, n_threads: int | None) -> None:
        self._first, self._size, self._n_threads = first, size, n_threads
        self._second, grid = extract_patches(second, size, return_grid=True, n_threads=n_threads)
        self._whole, means = grid.centers, grid.to_image(self._second.mean(axis=1))
        self._autocorrelations = [_autocorrelation(means, axis) for axis in (0, 1)]
        numbers = grid.to_image(np.arange(len(self._second), dtype=np.int32), -1)
        inner = numbers[size // 2 : len(numbers) - size // 2, size // 2 :]
        self._shape = len(inner), inner.shape[1] - size // 2
        self._has_gaps = len(self._second) < self._shape[0] * self._shape[1]
        self._numbers = np.tile(inner[:, : self._shape[1]], (2, 2)).ravel()

    def correlate(self, mask: Array, n_shifts: int, alpha: float, rng: Seed) -> Correlations:
        first, grid = extract_patches(
            self._first, self._size, mask & self._whole, return_grid=True, n_threads=self._n_threads
        )
        (height, width), (y, x) = self._shape, np.nonzero(grid.centers)
        places = (y - self._size // 2) * 2 * width + x - self._size // 2
        own = np.arange(len(first), dtype=np.int32)

        def moments_at(shift: int) -> Moments:
            paired = self._numbers[shift // width * 2 * width + shift % width :].take(places)
            kept = paired >= 0 if self._has_gaps else slice(None)
            selections = (first[None], own[kept]), (self._second[None], paired[kept])
            return Moments.of(selections, thread_count(self._n_threads))

        found = analyses_of(moments_at(0), alpha)
        if found.cca is None:
            return found
        shifts = np.random.default_rng(rng).integers(height * width, size=n_shifts).tolist()
        batches = (shifts[start : start + 32] for start in range(0, n_shifts, 32))
        nulls = [_largest([moments_at(shift) for shift in batch]) for batch in batches]
        canonical, partial = np.hstack(nulls)
        lost = self._lost_at_seams(grid.to_image(first.mean(axis=1)), np.array(shifts))
        return _with_shift_tests(found, canonical / np.sqrt(1 - lost * (1 - canonical**2)), partial)

    def _lost_at_seams(self, first_means: Array, shifts: Array) -> Array:
        """The share of a chance correlation's variance that each shift lacks.

        Pixels on either side of its seam are no longer alike in the second image. Left
        uncorrected, that would raise 5% of false alarms to 8% in a small frame.
        """
        inside, lost = np.isfinite(first_means), np.zeros(len(shifts))
        for axis, steps in enumerate(np.divmod(shifts, self._shape[1])):
            both = _autocorrelation(first_means, axis) * self._autocorrelations[axis]
            both = both[: np.argmax(np.r_[both, 0] <= 0)]
            mean_lag = 2 * np.arange(len(both)) @ both / max(2 * both.sum() - 1, 1)
            lines = np.moveaxis(inside, axis, 0)[self._size // 2 :][: self._shape[axis]]
            cut = np.r_[0, (lines[1:] & lines[:-1]).sum(axis=1)]
            lost += mean_lag * cut[-steps] / inside.sum()
        return np.minimum(lost, MOST_LOST)


def _autocorrelation(image: Array, axis: int) -> Array:
    """Along one axis, from lag 0, without the pixels that are NaN."""
    from scipy import fft

    known = np.isfinite(image)
    centred = np.where(known, image - image[known].mean() if known.any() else 0, 0)
    lines = np.moveaxis(centred / (np.abs(centred).max() or 1), axis, -1)[known.any(axis=axis)]
    length = fft.next_fast_len(2 * lines.shape[1], real=True)
    products = fft.irfft((np.abs(fft.rfft(lines, length)) ** 2).sum(axis=0), length)
    return np.asarray(products[: lines.shape[1]] / (products[0] or 1))


def _largest(replicates: list[Moments]) -> Array:
    """The first canonical correlation, and the largest partial one between the images."""
    correlation = to_correlation(np.stack([moments.scatter for moments in replicates]))
    p = correlation.shape[-1]
    correlation += RIDGE * np.eye(p)
    cross = whiten(correlation, p // 2)[2]
    canonical = np.sqrt(np.abs(np.linalg.eigvalsh(cross @ np.swapaxes(cross, 1, 2))[:, -1]))
    partial = np.abs(partial_matrix(correlation)[:, : p // 2, p // 2 :]).max(axis=(1, 2))
    return np.where([moments.n > p + 1 for moments in replicates], [canonical, partial], 1.0)


def _with_shift_tests(found: Correlations, canonical: Array, partial: Array) -> Correlations:
    assert found.cca is not None
    alpha, n, p = found.cca.alpha, found.moments.n, len(found.moments.mean)
    tested = replace(
        found.cca,
        pvalues=resampled_pvalues(found.cca.correlations, canonical[:, None]),
        threshold=resampled_threshold(canonical, alpha),
        test="shift",
    )
    if found.partial is None:
        return replace(found, cca=tested)
    # Shifts test only the pairs between the images. The number of independent rows that
    # would give their threshold then sets the one for all pairs.
    threshold = resampled_threshold(partial, alpha)
    if 0 < threshold < 1:
        effective = min(freedom_at_threshold(threshold, p * p // 4, alpha) + p, n)
        threshold = correlation_threshold(effective, comb(p, 2), alpha, n_conditioned=p - 2)
    threshold = max(threshold, found.partial.threshold)
    return Correlations(
        tested, replace(found.partial, threshold=threshold, test="shift"), found.moments
    )


def check_shifts(shifts: int, alpha: float) -> int:
    if alpha * (whole_number("shifts", shifts, 1, MOST_SHIFTS) + 1) < 1 - 1e-9:
        raise ValueError(f"{shifts} shifts are too few to test at alpha={alpha}")
    return int(shifts)


def correlate_images(
    first: Any,
    second: Any,
    size: int = 3,
    mask: Any = None,
    *,
    shifts: int = 99,
    alpha: float = 0.05,
    rng: Seed = None,
    n_threads: int | None = None,
) -> Correlations:
    """The canonical and partial correlations of two co-aligned images' patches.

    Their significance comes from random circular shifts of `second`. That assumes that it
    is stationary: alike everywhere, under the mask and away from it. `size` and `mask`
    are as in `extract_patches`.
    """
    first, second = as_image(first), as_image(second)
    mask = np.ones(first.shape, bool) if mask is None else as_mask(mask)
    if not first.shape == second.shape == mask.shape:
        shapes = first.shape, second.shape, mask.shape
        raise ValueError(f"the images and the mask must have one shape, but have {shapes}")
    alpha = check_alpha(alpha)
    shifts = check_shifts(shifts, alpha)
    found = ShiftedPair(first, second, size, n_threads).correlate(mask, shifts, alpha, rng)
    area = size * size
    found.moments.require(2 * area + 2, {"first": slice(area), "second": slice(area, None)})
    return found
