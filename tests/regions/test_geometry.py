import numpy as np
import pytest
import sunpy.map
from astropy import units
from suns import full_disc, sky_header

from fastid.io import read_image
from fastid.regions.geometry import read_geometry
from fastid.regions.locating import find_disc

SHAPE = (60, 80)
HEADERS = {
    "off centre": {"CRVAL1": -410, "CRVAL2": 230, "HGLT_OBS": -6.6},
    "upside down": {"CRPIX1": 300, "CROTA2": 179.93, "HGLT_OBS": 7},
    "rolled": {"CRPIX2": -200, "CROTA2": 33, "CDELT2": 2.5},
    "matrix": {"CRVAL1": 500, "PC1_1": 0.6, "PC1_2": 0.8, "PC2_1": -0.8, "PC2_2": 0.6},
    "mirrored": {"CRVAL1": 500, "CDELT1": -2},
    "degrees": {"CUNIT1": "deg", "CUNIT2": "deg", "CDELT1": 1e-3, "CDELT2": 1e-3, "CRVAL2": 0.1},
}


def assert_agrees_with_sunpy(image, header):
    y, x = np.indices(image.shape)[:, ::7, ::9]
    theirs = sunpy.map.Map(image, header)
    places = theirs.pixel_to_world(x * units.pix, y * units.pix)
    places = places.transform_to("heliographic_stonyhurst")
    observer, geometry = theirs.observer_coordinate, read_geometry(header)
    expected = (places.lon - observer.lon).wrap_at("180d").deg, places.lat.deg
    np.testing.assert_allclose(geometry.heliographic(x, y), expected, atol=0.02)
    mu = np.cos(places.separation(observer))
    np.testing.assert_allclose(geometry.mu(image.shape)[y, x], mu, atol=0.004)


@pytest.mark.parametrize("name", HEADERS)
def test_the_sky_agrees_with_sunpy(name):
    assert_agrees_with_sunpy(np.zeros(SHAPE), sky_header(SHAPE, **HEADERS[name]))


@pytest.mark.parametrize("frame", ["377.20110215_020000", "3700.20140203_133600"])
def test_sharps_agree_with_sunpy(data, frame):
    image, header = read_image(data / f"hmi_sharp/hmi.sharp_cea_720s.{frame}_TAI.continuum.fits")
    assert_agrees_with_sunpy(image, header)
    assert read_geometry(header).pixel_scale == pytest.approx(0.5025, abs=1e-4)


def test_older_keywords_and_the_cd_matrix():
    new = read_geometry(sky_header(SHAPE, CROTA2=-90, RSUN_OBS=980))
    old = read_geometry({"IM_SCALE": 2, "X0": 39.5, "Y0": 29.5, "R_SUN": 490, "SOLAR_P": 90})
    assert (old.origin, old.radius, old.roll) == (new.origin, new.radius, new.roll)
    assert np.array_equal(read_geometry({"CD1_2": 2, "CD2_1": -2}).matrix, new.matrix)


@pytest.mark.parametrize(
    "header", [{}, {"CDELT1": 1.0, "CTYPE1": "pixel"}, {"CDELT1": 0}, {"CDELT1": "wide"}]
)
def test_headers_without_a_scale(header):
    assert read_geometry(header) is None


def test_a_disc_is_found_without_a_header():
    continuum, field, _ = full_disc()
    found = find_disc(continuum, True, None)
    assert (*found.origin, found.pixel_scale) == pytest.approx((255.5, 255.5, 4), rel=0.002)
    assert find_disc(field, False, None).pixel_scale == pytest.approx(4, rel=0.04)
    porthole = np.where(
        np.hypot(*(np.indices((100, 100)) - 50)) < 48, continuum[200:300, 200:300], 0
    )
    assert find_disc(porthole, True, None) is None
    continuum[300:320] = np.nan
    for x, y in ((0, 0), (400, 200)):
        found = find_disc(continuum[y:400, x:], True, 4)
        assert found.origin == pytest.approx((255.5 - x, 255.5 - y), abs=1.5)
    assert find_disc(np.pad(continuum[200:300, 200:300], 9), True, None) is None
    assert find_disc(continuum[150:299, 150:350], True, None) is None


@pytest.mark.parametrize(
    "header",
    [
        {"CDELT1": 2, "XCEN": 600, "YCEN": 200, "NAXIS1": 80, "NAXIS2": 60},
        sky_header(SHAPE, 1, CD1_1=2, CD2_2=2, CRVAL1=600, CRVAL2=200),
        sky_header(SHAPE, 2 / 3600, CUNIT1="", CRVAL1=1 / 6 - 360, CRVAL2=1 / 18),
        sky_header(SHAPE, CRVAL1=600, CRVAL2=200, R_SUN=975),
    ],
)
def test_other_ways_of_saying_the_same(header):
    found = read_geometry(header)
    assert (*found.origin, found.pixel_scale) == pytest.approx((-260.5, -70.5, 2))
    assert found.radius == 959.63
