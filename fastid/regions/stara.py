"""Sunspots in a continuum image, after STARA (Watson et al. 2011).

STARA median-filters the image and compares it with its closing by a large disc. Here the
closing runs on a coarse grid, and the filter is a count: a box's median is dark exactly
when most of its pixels are.
"""

from math import sqrt

import numpy as np

from .grids import Array, Blocks, Mask, box_sums, greatest_within
from .settings import Settings

# Blocks span several granules, but shrink in a small frame to fit between its spots.
BLOCK_ARCSEC = 2.5, 10
FEWEST_BLOCKS = 400
NEAR_ARCSEC = 50  # the first guess at what is quiet looks this far
SMOOTHING_ARCSEC = 20
NOT_QUIET = np.log(0.95)  # of a block against its surroundings
QUIET_SCATTER = 0.02
USUAL_UMBRA_CONTRAST = 0.4
CURVED_MU = 0.1  # over a smaller range of mu, limb darkening is a plane
CURVED_ARCSEC = 300  # the same where mu is not known


def _fit_quiet(logs: Array, terms: Array, near: float) -> Array:
    """Least squares over the blocks that are not darker than the fit."""
    known = np.isfinite(logs)
    quiet = known & (logs > greatest_within(np.where(known, logs, -np.inf), near) + NOT_QUIET)
    for _ in range(4):
        # A spot that fills much of the frame must not tilt the fit, so slopes are damped.
        damping = np.diag([0.0, *[1e-4] * (terms.shape[-1] - 1)])
        used = terms[quiet]
        fit = np.linalg.solve(used.T @ used + damping, used.T @ logs[quiet])
        # Nor may the fit creep down into a penumbra, away from the brightest blocks.
        residuals = logs - terms @ fit
        quiet = residuals > NOT_QUIET + max(np.percentile(residuals[known], 95) - QUIET_SCATTER, 0)
    return fit


def _close_over_spots(logs: Array, side: float, settings: Settings) -> Array:
    """Smooths the quiet blocks, of `side` arcsec, and fills the others from the closing."""
    from scipy import ndimage

    known, radius = np.isfinite(logs), settings.largest_spot / 2 / side
    dilated = greatest_within(np.where(known, logs, -np.inf), radius)
    closing = -greatest_within(np.where(known, -dilated, -np.inf), radius)
    # The closing follows the brightest blocks, and so lies above the typical one.
    closing -= np.median((closing - logs)[logs > NOT_QUIET])
    closing[~np.isfinite(closing)] = 0
    filled = np.where(logs - closing > NOT_QUIET, logs, closing)
    return np.asarray(ndimage.gaussian_filter(filled, SMOOTHING_ARCSEC / side))


def quiet_level(
    continuum: Array, mu: Array | None, pixel_scale: float, settings: Settings
) -> Array:
    """The brightness that each pixel would have without spots or granules."""
    side = np.clip(sqrt(continuum.size / FEWEST_BLOCKS) * pixel_scale, *BLOCK_ARCSEC)
    blocks = Blocks.about(side / pixel_scale, continuum.shape)
    side = blocks.side * pixel_scale
    medians = blocks.medians(continuum).astype(np.float64)
    if not (medians > 0).any():
        raise ValueError("the continuum image has too few pixels that are lit and on the disc")
    logs = np.log(np.where(medians > 0, medians, np.nan))
    y, x = (np.indices(logs.shape) - np.reshape(logs.shape, (2, 1, 1)) / 2) / max(logs.shape)
    plane, curves = [np.ones_like(x), x, y], []
    if mu is None and side * max(logs.shape) > CURVED_ARCSEC:
        plane += [x * x, x * y, y * y]
    elif mu is not None and np.ptp((coarse_mu := blocks.means(mu))[medians > 0]) > CURVED_MU:
        curves = [coarse_mu, coarse_mu**2, coarse_mu**3]
    terms = np.stack(plane + curves, axis=-1)
    fit = _fit_quiet(logs, terms, NEAR_ARCSEC / side)
    smooth = _close_over_spots(logs - terms @ fit, side, settings)
    level = blocks.spread(smooth + terms[..., : len(plane)] @ fit[: len(plane)])
    if curves and mu is not None:  # too steep near the limb to be interpolated
        a, b, c = fit[len(plane) :].tolist()
        level += mu * (a + mu * (b + c * mu))
    return np.asarray(np.exp(level, out=level))


def find_spots(relative: Array, pixel_scale: float, settings: Settings) -> Mask:
    """`relative` is the continuum over its quiet level."""
    side = int(settings.median_box / pixel_scale / 2) * 2 + 1
    dark, bright = relative < 1 - settings.contrast, relative >= 1 - settings.contrast
    return np.asarray(
        (box_sums(dark.view(np.int8) - bright.view(np.int8), side) > 0) & (dark | bright)
    )


def umbra_level(in_spots: Array, settings: Settings) -> float:
    """The dip between the umbral and penumbral peaks of the spots' relative brightness."""
    from scipy import ndimage

    if settings.umbra_contrast is not None:
        return 1 - settings.umbra_contrast
    counts, edges = np.histogram(in_spots, 50, (0, 1))
    counts = ndimage.gaussian_filter1d(counts.astype(float), 2, mode="constant")
    lesser_peak = np.minimum(
        np.maximum.accumulate(counts), np.maximum.accumulate(counts[::-1])[::-1]
    )
    # A dip counts if it is several times the noise of the smoothed counts.
    dips = (lesser_peak - counts - 1.5 * np.sqrt(lesser_peak))[15:38]
    return float(edges[15 + dips.argmax()] + 0.01) if dips.max() > 0 else 1 - USUAL_UMBRA_CONTRAST
