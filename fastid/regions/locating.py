"""Decides where an image is on the Sun: by its header, unless the limb in it says otherwise."""

import numpy as np

from ..io import Header
from ..samples import warn
from .geometry import SOLAR_RADIUS_ARCSEC, Geometry, read_geometry
from .grids import Array, Mask, rim

SAME_SCALE = 0.03
SKY_LEVEL = 0.2  # of the disc's brightness
MOST_SAMPLES = 512  # a side
N_CIRCLES = 300
LEAST_ARC = 0.35  # radians of limb that fix the Sun's size, if the scale is not known


def _find_lit(image: Array, is_continuum: bool) -> tuple[Mask, int]:
    """What is not sky, on every step-th pixel. In a magnetogram, sky is only what is missing."""
    step = max(min(image.shape) // MOST_SAMPLES, 1)
    sample = np.nan_to_num(image[::step, ::step])
    level = SKY_LEVEL * np.percentile(sample[::3, ::3], 95)
    return sample > level if is_continuum else sample != 0, step


def _fit_circle(x: Array, y: Array) -> Array:
    """Least squares along the last axis. Gives the centre and radius along the first."""
    terms = np.stack([2 * x, 2 * y, np.ones_like(x)], axis=-1)
    a, b, c = np.moveaxis((np.linalg.pinv(terms) @ (x * x + y * y)[..., None])[..., 0], -1, 0)
    return np.array([a, b, np.sqrt(np.abs(c + a * a + b * b))])


def _find_limb(lit: Mask) -> tuple[Array, float] | None:
    """The circle that most of the lit area's edge lies on, and the radians of it that show."""
    edge = rim(lit)[1:-1, 1:-1]
    y, x = (at.astype(float) + 1 for at in np.nonzero(edge))
    if len(x) < 40 or lit.all():
        return None
    # Gaps in the data have edges too, so circles through three points compete for the rest.
    rng = np.random.default_rng(0)
    trios, jury = rng.integers(len(x), size=(N_CIRCLES, 3)), rng.integers(len(x), size=400)
    a, b, radius = _fit_circle(x[trios], y[trios])[..., None]
    votes = (np.abs(np.hypot(x[jury] - a, y[jury] - b) - radius) < 1.5).sum(axis=1)
    circle = np.hstack([a, b, radius])[np.argmax(votes * (radius[:, 0] < 30 * max(lit.shape)))]
    for _ in range(3):
        on_limb = np.abs(np.hypot(x - circle[0], y - circle[1]) - circle[2]) < 1.5
        if on_limb.sum() < max(40, 0.3 * len(x)):
            return None
        circle = _fit_circle(x[on_limb], y[on_limb])
    circle[2] += 0.5  # the rim's pixels are inside
    lit_y, lit_x = np.nonzero(lit)
    outside = np.mean(np.hypot(lit_x - circle[0], lit_y - circle[1]) > circle[2] + 2)
    return (circle, on_limb.sum() / circle[2]) if outside < 0.005 else None


def _darkens(image: Array, lit: Mask, circle: Array) -> bool:
    """Toward the circle, as the Sun does and a round field of view does not."""
    y, x = np.nonzero(lit)
    outer = np.hypot(x - circle[0], y - circle[1]) > 0.95 * circle[2]
    return not outer.all() and bool(
        np.median(image[lit][outer]) < 0.9 * np.median(image[lit][~outer])
    )


def find_disc(image: Array, is_continuum: bool, pixel_scale: float | None) -> Geometry | None:
    """The disc whose limb, or part of it, the image shows."""
    lit, step = _find_lit(image, is_continuum)
    if (found := _find_limb(lit)) is None:
        return None
    (x, y, radius), arc = (found[0] * step).tolist(), found[1]
    if pixel_scale is None and (
        arc < LEAST_ARC or (is_continuum and not _darkens(image[::step, ::step], lit, found[0]))
    ):
        return None
    scale = pixel_scale or SOLAR_RADIUS_ARCSEC / radius
    if not 0.75 < scale * radius / SOLAR_RADIUS_ARCSEC < 1.33:
        return None
    return Geometry(scale * np.eye(2), "sky", (x, y), scale * radius)


def _contradicts(geometry: Geometry, continuum: Array) -> bool:
    """Whether the header has sky where the image is lit, or disc where it has a dark sky."""
    lit, step = _find_lit(continuum, True)
    lit, step = lit[::2, ::2], 2 * step
    radii = geometry.radii(*(step * at for at in np.indices(lit.shape)[::-1]))
    dark = ~lit & np.isfinite(continuum[::step, ::step])
    if np.count_nonzero(lit & (radii > 1.02)) > 0.01 * np.count_nonzero(lit):
        return True
    if np.count_nonzero(dark & (radii < 0.97)) < 0.005 * lit.size:
        return False
    disc = find_disc(continuum, True, None)
    return disc is not None and bool(geometry.radii(*np.array(disc.origin)) > 0.05)


def locate(
    headers: list[Header], image: Array, is_continuum: bool, pixel_scale: float | None
) -> tuple[Geometry | None, Header]:
    """The best geometry that is known, and the header that agrees with it."""
    known = [(found, header) for header in headers if (found := read_geometry(header))]
    known.sort(key=lambda pair: pair[0].projection is None)
    geometry, header = known[0] if known else (None, headers[0])
    if geometry and pixel_scale and abs(geometry.pixel_scale / pixel_scale - 1) > SAME_SCALE:
        warn(f"the header's scale is {geometry.pixel_scale:.4g} arcsec, so its WCS is not used")
        geometry, header = None, {}
    if geometry and geometry.projection == "sky" and is_continuum and _contradicts(geometry, image):
        warn("the header does not put the limb where the image has it, so its WCS is not used")
        disc = find_disc(image, True, pixel_scale)
        return disc or Geometry(geometry.matrix), {}
    if geometry and geometry.projection:
        return geometry, header
    if geometry is None and pixel_scale:
        geometry = Geometry(pixel_scale * np.eye(2))
    disc = find_disc(image, is_continuum, geometry.pixel_scale if geometry else None)
    if disc:
        warn(
            f"no header places the image, so its limb is fitted, with {disc.pixel_scale:.3g} "
            "arcsec a pixel, north up and B0 = 0"
        )
    return disc or geometry, header
