import numpy as np
import pytest
import reference
import sunpy.map
from astropy import units
from astropy.io import fits
from astropy.table import Table
from astropy.wcs import WCS
from sklearn.decomposition import PCA
from suns import full_disc, hdu, region_pair, sky_header

import fastid
from fastid import datasets
from fastid.regions import analyze

TRUTH = datasets.active_region(rng=0)
IMAGES = TRUTH.continuum, TRUTH.magnetogram


@pytest.fixture(scope="module")
def result():
    return analyze(*region_pair())


def test_both_masks_are_searched_together_and_split_afterwards(result):
    inside = result.mask > 0
    patches = reference.patches([result.continuum, result.magnetogram / 500], 3, inside)
    local = fastid.local_dimension(patches, edges="closed").local
    assert np.array_equal(result.dimension[inside], local)
    assert np.isnan(result.dimension[~inside]).all()
    (region,) = result.regions
    for part, mask in (
        (region.sunspot, result.sunspot_mask),
        (region.fragments, result.fragments_mask),
    ):
        chosen = mask[inside]
        assert part.n_pixels == mask.sum()
        assert (part.knn_mean, part.knn_std) == (local[chosen].mean(), local[chosen].std())
        for found, share in ((part.pca97, 0.97), (part.pca98, 0.98)):
            assert found == PCA(share).fit(patches[chosen].astype(float)).n_components_
    assert region.sunspot.knn_mean + 3 < region.fragments.knn_mean


def test_paths_maps_and_units_give_the_same(result, tmp_path):
    pair, paths = region_pair(), [tmp_path / "c.fits", str(tmp_path / "m.fits")]
    for image, path in zip(pair, paths, strict=True):
        image.writeto(path)
    maps = [sunpy.map.Map(image.data, image.header) for image in pair]
    for given in (
        paths,
        maps,
        (pair[0], IMAGES[1] * 1e-4 * units.T),
        (IMAGES[0] * 2.0**200, pair[1]),
    ):
        assert analyze(*given).regions == result.regions


def test_an_assumed_scale_is_reported():
    with pytest.warns(fastid.FastidWarning, match="0.504 arcsec is assumed") as caught:
        assert analyze(*IMAGES).to_dict()["pixel_scale_assumed"]
    assert caught[0].filename == __file__
    given = analyze(*IMAGES, pixel_scale=2 * units.arcsec / units.pix)
    assert (given.pixel_scale, given.pixel_scale_assumed) == (2, False)
    assert given.regions[0].place.latitude is None


@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_images_that_are_not_north_up(result, quarters):
    turned = [np.rot90(image, quarters) for image in IMAGES]
    found = analyze(*(hdu(i, sky_header(i.shape, CROTA2=90 * quarters)) for i in turned))
    assert np.array_equal(found.mask, np.rot90(result.mask, quarters))
    assert np.array_equal(found.dimension, np.rot90(result.dimension, quarters), equal_nan=True)
    partials = [r.regions[0].sunspot.correlations[3].partial.matrix for r in (found, result)]
    np.testing.assert_allclose(*partials, atol=1e-9)
    a, b = found.regions[0].place, result.regions[0].place
    assert (a.longitude, a.latitude, a.width) == pytest.approx((b.longitude, b.latitude, b.width))


def test_no_sunspot_and_no_region_are_ordinary_results():
    quiet = np.random.default_rng(0).normal(1, 0.01, IMAGES[0].shape)
    (region,) = analyze(quiet, IMAGES[1], pixel_scale=2).regions
    assert set(region.sunspot.to_dict().values()) == {0, None}
    assert region.fragments.knn_mean > 5
    for images in ((quiet, 900 * (quiet - 1)), (np.ones((9, 9)), np.zeros((9, 9)))):
        empty = analyze(*images, pixel_scale=2)
        assert set(empty.regions[0].fragments.to_dict().values()) == {0, None}
        assert len(empty.plot().axes) == 3


def test_parts_that_are_too_small_are_none():
    spot, region = np.zeros((2, *IMAGES[0].shape), bool)
    spot[60:63, 130:134] = region[56:65, 128:137] = True
    found = analyze(*IMAGES, pixel_scale=2, sunspot_mask=spot, region_mask=region).regions[0]
    assert (found.sunspot.n_pixels, found.sunspot.pca97) == (12, None)
    assert (found.fragments.n_pixels, found.fragments.knn_mean) == (69, None)
    assert found.fragments.pca97 >= 1


def test_bitmaps_give_their_outline():
    bitmap = np.where(np.abs(IMAGES[1]) > 100, 34, 1.0)
    found = analyze(*IMAGES, pixel_scale=2, region_mask=bitmap)
    assert np.array_equal(found.fragments_mask, (bitmap == 34) & ~found.sunspot_mask)
    with pytest.raises(ValueError, match="SHARP bitmap"):
        analyze(*IMAGES, pixel_scale=2, sunspot_mask=bitmap)


def test_a_smarp_bitmap_gives_both_masks(data):
    name = "unpaired/mdi.smarp_cea_96m.13520.20100714_124800_TAI.{}.fits"
    bitmap, field = data / name.format("bitmap"), data / name.format("magnetogram")
    quiet = np.random.default_rng(0).normal(1, 0.01, (141, 242))
    (region,) = analyze(quiet, field, sunspot_mask=bitmap, region_mask=bitmap).regions
    codes = fits.getdata(bitmap, uint=False)
    assert region.sunspot.n_pixels == np.isin(codes, [18, 49, 50]).sum()
    assert region.fragments.n_pixels == np.isin(codes, [37, 41, 42]).sum()


def test_a_full_disc_is_split_and_can_be_limited():
    pair = [hdu(image, sky_header(image.shape, 4)) for image in full_disc()[:2]]
    result = analyze(*pair)
    places = sorted((region.place for region in result.regions), key=lambda place: place.x)
    found = [(place.longitude, place.latitude) for place in places]
    np.testing.assert_allclose(found, [(-17, 15), (46, -12)], atol=2.5)
    assert all(place.width > place.spot_width > 11 for place in places)
    assert set(np.unique(result.numbers)) == {0, 1, 2}
    assert len(result.plot().axes) == 9
    (kept,) = analyze(*pair, max_longitude=30, min_width=4).regions
    assert kept.place == places[0]
    none = analyze(*pair, min_width=40)
    assert (none.regions, none.mask.any()) == ((), False)


@pytest.mark.parametrize(("asked", "made"), [(4.05, 4), (5, 5), (2.03, 2)])
def test_cut_and_rebinned_files_keep_their_place_on_the_sky(tmp_path, asked, made):
    pair = region_pair(CRVAL1=200, CROTA2=20)
    result = analyze(*pair, cutout=(30, 190, 10, 130), rebin=asked)
    assert result.pixel_scale == pytest.approx(made)
    assert result.mask.shape == (240 // made, 320 // made)
    assert result.sunspot_mask.sum() * made**2 == pytest.approx(TRUTH.sunspot.sum() * 4, rel=0.12)
    result.save(tmp_path / "out.fits")
    corner = WCS(fits.getheader(tmp_path / "out.fits", "MASK")).wcs_pix2world([[-0.5, -0.5]], 0)
    np.testing.assert_allclose(corner, WCS(pair[0].header).wcs_pix2world([[29.5, 9.5]], 0))
    whole, part = analyze(*pair).regions[0].place, result.regions[0].place
    assert (part.longitude, part.latitude) == pytest.approx(
        (whole.longitude, whole.latitude), abs=0.3
    )


def test_the_file_holds_the_whole_result(result, tmp_path):
    path = tmp_path / "out.fits"
    result.save(path)
    with fits.open(path) as hdus:
        hdus.verify("exception")
        header = hdus[0].header
        assert (header["FORMAT_VERSION"], header["EDGES"], header["SEED_FIELD"]) == (
            1,
            "closed",
            20,
        )
        assert np.array_equal(hdus[0].data, result.dimension, equal_nan=True)
        assert np.array_equal(hdus["MASK"].data, result.mask)
    assert Table.read(path, "REGIONS")["sunspot_knn_mean"][0] == result.regions[0].sunspot.knn_mean
    with pytest.raises(ValueError, match="exists"):
        result.save(path)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"CDELT1": 2.1, "CDELT2": 2.1}, r"pixels span 2 and 2\.1 arcsec"),
        ({"CROTA2": 180}, "rotated by 180 degrees"),
        ({"CDELT1": -2}, "mirror image"),
        ({"CRVAL2": 7}, r"shifted by 0\.0 pixels in x and 3\.5 in y"),
        ({"DATE-OBS": "2002-03-31T19:12:00"}, "96 minutes apart"),
        ({"DATE-OBS": "2002/03/31", "TIME-OBS": "18:00:00.5"}, "24 minutes apart"),
        ({"CTYPE1": "HGLN-CEA", "CUNIT1": "deg"}, "projections are sky and CEA"),
    ],
)
def test_misalignment_is_described(result, change, message):
    continuum, field = region_pair()[0], region_pair(**change)[1]
    with pytest.raises(ValueError, match=f"not aligned.*{message}"):
        analyze(continuum, field)
    assert analyze(continuum, field, aligned=True).regions == result.regions


@pytest.mark.parametrize(
    ("images", "options", "message"),
    [
        ((IMAGES[0], IMAGES[1][1:]), {}, r"shapes are \(140, 200\) and \(139, 200\)"),
        (IMAGES[::-1], {}, "continuum first"),
        ((IMAGES[0], IMAGES[0]), {}, "like a continuum"),
        ((IMAGES[0] * np.nan, IMAGES[1]), {}, "every pixel of the continuum is missing"),
        ((IMAGES[0] * 0, IMAGES[1]), {}, "too few pixels that are lit"),
        ((np.stack(IMAGES), IMAGES[1]), {}, "the continuum must be 2-D"),
        (IMAGES, {"region_mask": np.ones((4, 4))}, "the region mask are not aligned"),
        (IMAGES, {"region_mask": IMAGES[0]}, "many values"),
        (IMAGES, {"min_width": 4}, "gives the position"),
        ((IMAGES[0], IMAGES[1] * units.m / units.s), {}, "velocity"),
        (IMAGES, {"size": 4}, "odd"),
        (IMAGES, {"rebin": 1}, "cannot rebin"),
        (IMAGES, {"cutout": (0, 500, 0, 9)}, "outside images of 200 by 140"),
        (IMAGES, {"contrast": 10}, "contrast must be"),
        (IMAGES, {"pixel_scale": -2}, "pixel_scale must be"),
    ],
)
def test_bad_input_is_named(images, options, message):
    with pytest.raises(ValueError, match=message):
        analyze(*images, **{"pixel_scale": 2} | options)


def test_the_real_disc_has_the_regions_of_the_day(data):
    result = analyze(data / "mdi/fd_Ic_6h_01d.fits", data / "mdi/fd_M_96m_01.fits")
    spotted = [region for region in result.regions if region.sunspot.n_pixels]
    # NOAA 9885, 9888, 9884, 9886 and 9887 in the Solar Region Summary, 6.4 hours later.
    expected = np.array([(-14, 10), (-46, -13), (11, -19), (-30, 11), (-37, 1)]) - (3.5, 0)
    found = [(region.place.longitude, region.place.latitude) for region in spotted]
    np.testing.assert_allclose(found, expected, atol=2.5)
    assert all(4.5 < r.sunspot.knn_mean < 5.7 and 8.5 < r.fragments.knn_mean < 9.6 for r in spotted)


def test_real_maps_resampled_or_cut_with_their_old_keywords(data):
    paths = data / "mdi/fd_Ic_6h_01d.fits", data / "mdi/fd_M_96m_01.fits"
    halved = [sunpy.map.Map(path).resample([512, 512] * units.pix) for path in paths]
    assert analyze(*halved).sunspot_mask.sum() == pytest.approx(2300 / 4, rel=0.1)
    stale = [hdu(fits.getdata(p)[400:700, 350:750], sky_header((1024, 1024))) for p in paths]
    with pytest.warns(fastid.FastidWarning, match="its WCS is not used"):
        assert analyze(*stale).sunspot_mask.sum() == pytest.approx(816, rel=0.05)


def test_a_maps_blank_pixels_are_missing():
    data = IMAGES[1].copy()
    data[60:70] = -65535
    scaled = sunpy.map.Map(data, sky_header(data.shape, BLANK=-32768, BSCALE=2.0, BZERO=1.0))
    assert np.isnan(analyze(IMAGES[0], scaled).magnetogram[60:70]).all()


def test_a_cut_out_keeps_the_masks_of_its_surroundings(result):
    cut = analyze(*region_pair(), cutout=(128, 147, 56, 75))
    assert np.mean(cut.sunspot_mask == result.sunspot_mask[56:75, 128:147]) > 0.97


def test_correlations_are_those_of_the_patches(result):
    part, images = result.regions[0].sunspot, [result.continuum, result.magnetogram / 500]
    for found, field in ((part, np.abs(images[1])), (None, images[1])):
        found = found or analyze(*region_pair(), signed=True).regions[0].sunspot
        for size in (3, 5):
            patches = reference.patches([images[0], field], size, result.sunspot_mask)
            expected = fastid.partial_correlation(patches).matrix
            np.testing.assert_allclose(found.correlations[size].partial.matrix, expected, atol=1e-9)
        expected = fastid.cca(
            *np.hsplit(reference.patches([images[0], field], 3, result.sunspot_mask), 2)
        )
        assert found.rho1 == pytest.approx(expected.correlations[0])
    assert part.rho1_pvalue <= 0.05
    assert part.rho1 > part.rho1_threshold > part.rho1_pairwise_threshold
