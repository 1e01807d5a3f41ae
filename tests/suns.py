"""Synthetic images of the Sun with their headers."""

import numpy as np
from astropy.io import fits

from fastid import datasets


def sky_header(shape, pixel_scale=2.0, **more):
    centre = {"CRPIX1": (shape[1] + 1) / 2, "CRPIX2": (shape[0] + 1) / 2, "CRVAL1": 0, "CRVAL2": 0}
    axes = {"CTYPE1": "HPLN-TAN", "CTYPE2": "HPLT-TAN", "CUNIT1": "arcsec", "CUNIT2": "arcsec"}
    observer = {"RSUN_OBS": 959.63, "DSUN_OBS": 1.496e11, "HGLT_OBS": 0, "HGLN_OBS": 0}
    rest = {"CDELT1": pixel_scale, "CDELT2": pixel_scale, "DATE-OBS": "2002-03-31T17:36:00"}
    return centre | axes | observer | rest | more


def hdu(image, header):
    return fits.PrimaryHDU(image, fits.Header(list(header.items())))


def region_pair(**header):
    """A cut-out at disc centre, as two HDUs."""
    region = datasets.active_region(rng=0)
    return [hdu(image, sky_header(image.shape, **header)) for image in region[:2]]


def full_disc(places=((-300, 250), (650, -200))):
    """Like MDI's at 4 arcsec, with its ring of dark sky. Regions are at (west, north) arcsec."""
    rng = np.random.default_rng(0)
    radii = np.hypot(*(np.indices((512, 512)) - 255.5)) * 4 / 959.63
    continuum, field = rng.normal(1, 0.005, radii.shape), rng.normal(0, 8, radii.shape)
    spots = np.zeros(radii.shape, bool)
    for west, north in places:
        region = datasets.active_region(pixel_scale=4, rng=rng)
        window = np.s_[221 + north // 4 :, 206 + west // 4 :]
        for whole, part in zip((continuum, field, spots), region[:3], strict=True):
            whole[window][:70, :100] = part
        field[window][30:40, 35:65] += 250  # joins the two polarities
    mu = np.sqrt(np.maximum(1 - radii**2, 0))
    continuum *= np.where(radii < 1, 14000 * (0.35 + 0.9 * mu - 0.25 * mu**2), 200)
    continuum[radii > 1.03] = field[radii > 1.03] = np.nan
    return continuum, field, spots
