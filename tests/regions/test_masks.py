import numpy as np
import pytest
from scipy import ndimage
from suns import full_disc, hdu, sky_header

from fastid import datasets, regions
from fastid.io import read_image

SHARP = "hmi_sharp/hmi.sharp_cea_720s.377.20110215_020000_TAI.{}.fits"


def overlap(a, b):
    return (a & b).sum() / (a | b).sum()


@pytest.mark.parametrize("pixel_scale", [0.5, 2])
@pytest.mark.parametrize("radius", [15, 30, 70])
def test_spots_of_any_size_on_a_gradient(pixel_scale, radius):
    truth = datasets.active_region(pixel_scale=pixel_scale, spot_radius=radius, rng=0)
    gradient = np.linspace(50_000, 35_000, truth.continuum.shape[1])
    masks = regions.sunspot_masks(truth.continuum * gradient, pixel_scale=pixel_scale)
    assert overlap(masks.sunspot, truth.sunspot) > 0.92
    assert overlap(masks.umbra, truth.umbra) > 0.85
    assert np.array_equal(masks.penumbra, masks.sunspot & ~masks.umbra)
    assert np.abs(masks.relative / truth.continuum - 1).max() < 0.025


@pytest.mark.parametrize("window", [np.s_[40:95, 112:165], np.s_[40:95, 138:190]])
def test_a_spot_that_fills_or_leaves_the_frame(window):
    truth = datasets.active_region(spot_radius=45, rng=0)
    found = regions.sunspot_masks(truth.continuum[window], pixel_scale=2).sunspot
    assert overlap(found, truth.sunspot[window]) > 0.92


@pytest.mark.filterwarnings("ignore::fastid.FastidWarning")
@pytest.mark.parametrize("header", [{}, sky_header((512, 512), 4)], ids=["bare", "header"])
@pytest.mark.parametrize("window", [np.s_[:, :], np.s_[100:300, 330:], np.s_[::2, ::2]])
def test_limb_darkening_and_the_dark_ring_are_not_spots(header, window):
    """The header is that of the whole image, and so is stale for a part of it."""
    continuum, _, spots = (image[window] for image in full_disc())
    masks = regions.sunspot_masks(hdu(continuum, header))
    assert overlap(masks.sunspot, spots) > 0.85
    assert not (masks.sunspot & ~ndimage.binary_dilation(spots)).any()
    assert np.nanpercentile(np.abs(masks.relative[~spots] - 1), 99) < 0.03


@pytest.mark.parametrize("fill", [np.nan, 0, -32768])
def test_gaps_are_not_spots(fill):
    truth = datasets.active_region(rng=0)
    holed = truth.continuum.copy()
    holed[10:40, 20:70] = holed[70] = fill
    found = regions.sunspot_masks(holed, pixel_scale=2).sunspot
    assert overlap(found, truth.sunspot & (holed > 0)) > 0.92


def plain_smart(field, mm_a_pixel, seed_field, fragment_field):
    smooth = ndimage.gaussian_filter(field, 16 / 1.17741 / mm_a_pixel, mode="constant")
    seeds = np.abs(smooth) > seed_field
    grown = ndimage.distance_transform_edt(np.abs(field) < fragment_field) <= 8 / mm_a_pixel
    return seeds | ndimage.binary_propagation(seeds & grown, np.ones((3, 3)), grown)


@pytest.mark.parametrize(("pixel_scale", "thresholds"), [(2, (20, 200)), (0.5, (15, 350))])
def test_smart_matches_a_plain_version(pixel_scale, thresholds):
    field = datasets.active_region(pixel_scale=pixel_scale, rng=0).magnetogram
    field[5, 5] = 900  # strong, but far from any seed
    found = regions.magnetic_mask(field, pixel_scale=pixel_scale)
    assert overlap(found, plain_smart(field, 0.7253 * pixel_scale, *thresholds)) > 0.99
    assert not found[5, 5]


def test_only_a_line_of_sight_field_is_corrected_for_its_angle():
    weak = hdu(np.full((80, 80), -14.0), sky_header((80, 80), CRVAL1=800))
    assert regions.magnetic_mask(weak)[40, 40]
    assert not regions.magnetic_mask(weak, radial=True).any()


def test_smart_finds_the_sharp_outline(data):
    found = regions.magnetic_mask(data / SHARP.format("magnetogram"))
    assert overlap(found, read_image(data / SHARP.format("bitmap"))[0] >= 33) > 0.75


@pytest.mark.parametrize("name", ["833.20110904_130000", "3604.20140108_031200"])
def test_real_quiet_sun_comes_out_flat(data, name):
    path = data / f"unpaired/hmi.sharp_cea_720s.{name}_TAI.continuum.fits"
    masks = regions.sunspot_masks(path, pixel_scale=0.5)
    strips = np.array_split(np.where(masks.sunspot, np.nan, masks.relative), 8, axis=1)
    np.testing.assert_allclose([np.nanmedian(strip) for strip in strips], 1, atol=0.005)
    assert masks.sunspot.mean() < 0.05


def test_a_frame_that_is_nearly_all_spot(data):
    image, window = read_image(data / SHARP.format("continuum"))[0], np.s_[201:280, 301:445]
    tight = regions.sunspot_masks(image[window], pixel_scale=0.5).sunspot
    assert overlap(tight, regions.sunspot_masks(image, pixel_scale=0.5).sunspot[window]) > 0.9
