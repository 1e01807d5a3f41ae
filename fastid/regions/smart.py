"""Magnetic active regions in one magnetogram, by version 2 of SMART (Higgins et al. 2011)."""

from math import log, sqrt

import numpy as np

from .geometry import Geometry
from .grids import Array, Blocks, Mask, greatest_within, parts_touching
from .settings import Settings

# The fields, in gauss, of a seed and of a fragment.
THRESHOLDS = {"MDI": (20.0, 200.0), "HMI": (15.0, 350.0)}
BLOCKS_IN_SIGMA = 4


def smooth(field: Array, sigma: float) -> Array:
    """A Gaussian filter with zeros beyond the frame, on a grid no finer than it needs."""
    from scipy import ndimage

    side = max(int(sigma / BLOCKS_IN_SIGMA), 1)
    padded = np.pad(field, [(0, -size % side) for size in field.shape])
    blocks = Blocks(padded.shape, side)
    # Block means and interpolation already smooth a little.
    rest = sqrt((sigma / side) ** 2 - (side > 1) / 4)
    coarse = ndimage.gaussian_filter(blocks.means(padded), rest, mode="constant")
    return blocks.spread(coarse)[: len(field), : field.shape[1]]


def find_active(
    field: Array, mu: Array | None, geometry: Geometry, radial: bool, settings: Settings
) -> Mask:
    """`field` is in gauss, and NaN where it is not to be used."""
    assert settings.seed_field and settings.fragment_field
    known = np.isfinite(field)
    along_sight = vertical = np.where(known, field, np.float32(0))
    if mu is not None and radial:
        along_sight = vertical * mu
    elif mu is not None:
        vertical = np.divide(along_sight, mu, out=np.zeros_like(mu), where=known)
    sigma = geometry.pixels_in(settings.smoothing) / sqrt(2 * log(2))
    seeds = np.abs(smooth(vertical, sigma)) > settings.seed_field
    strong = np.abs(along_sight) >= settings.fragment_field
    fragments = greatest_within(strong, geometry.pixels_in(settings.dilation))
    return np.asarray((seeds | parts_touching(fragments, seeds)) & known)
