import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from fastid.regions import grids, smart, stara

shapes = st.tuples(st.integers(1, 40), st.integers(1, 40))
seeds = st.integers(0, 99)


def disc(radius):
    return np.hypot(*np.ogrid[-30:31, -30:31]) <= radius


@given(shapes, st.floats(0.1, 12), seeds)
def test_dilation_matches_scipy(shape, radius, seed):
    values = np.random.default_rng(seed).random(shape)
    expected = ndimage.maximum_filter(
        values, footprint=disc(radius)[18:43, 18:43], mode="constant", cval=0
    )
    assert np.array_equal(grids.greatest_within(values, radius), expected)
    assert np.array_equal(grids.greatest_within(values > 0.98, radius), expected > 0.98)


@given(shapes, st.sampled_from([1, 3, 5, 19, 183]), seeds)
def test_box_sums_match_scipy(shape, side, seed):
    values = np.random.default_rng(seed).integers(-1, 2, shape)
    expected = ndimage.uniform_filter(values.astype(float), side, mode="constant") * side**2
    assert np.array_equal(grids.box_sums(values, side), np.rint(expected))


def test_the_count_is_a_median_filter():
    relative = np.random.default_rng(0).normal(0.9, 0.1, (60, 60))
    found = stara.find_spots(relative, 2.0, stara.Settings())
    assert np.array_equal(found[2:-2, 2:-2], ndimage.median_filter(relative, 5)[2:-2, 2:-2] < 0.9)


@given(st.tuples(st.integers(20, 50), st.integers(20, 50)), st.integers(1, 9))
def test_blocks_keep_a_plane(shape, side):
    y, x = np.indices(shape)
    blocks = grids.Blocks(shape, side)
    np.testing.assert_allclose(blocks.spread(blocks.means(x + 3.0 * y)), x + 3 * y, atol=1e-3)


@pytest.mark.parametrize("sigma", [2, 9.4, 37])
def test_coarse_smoothing_is_nearly_gaussian(sigma):
    field = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(301, 255)), 2)
    expected = ndimage.gaussian_filter(field, sigma, mode="constant")
    assert np.abs(smart.smooth(field, sigma) - expected).max() < 0.03 * np.abs(expected).max()


@pytest.mark.parametrize("factor", [1.05, 1.5, 2.5, 4])
def test_rebinning_keeps_places_and_leaves_noise_independent(factor):
    noise = grids.rebin(np.random.default_rng(0).normal(size=(600, 600)), factor)
    assert abs(np.mean(noise[1:] * noise[:-1])) < 0.02 * noise.var()
    x = grids.rebin(np.indices((9, 600))[1] + 0.5, factor)[0]
    assert np.abs(x - factor * (np.arange(len(x)) + 0.5)).max() <= 0.5


def test_rebinning_by_a_whole_factor_takes_block_means():
    image = np.random.default_rng(0).random((21, 31))
    expected = image[:, :30].reshape(7, 3, 10, 3).mean(axis=(1, 3))
    np.testing.assert_allclose(grids.rebin(image, 3), expected)
    image[3, 5] = np.nan
    assert np.argwhere(np.isnan(grids.rebin(image, 3))).tolist() == [[1, 1]]


@pytest.mark.parametrize("quarters", range(4))
@pytest.mark.parametrize("mirror", [1, -1])
def test_turns_put_north_up(quarters, mirror):
    angle = np.radians(90 * quarters + 20)
    matrix = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    matrix[0] *= mirror
    west, north = np.tensordot(matrix, np.indices((4, 6))[::-1], 1)
    turn = grids.Turn.to_north_up(matrix)
    assert np.diff(turn.apply(west), axis=1).min() > 0.9
    assert np.diff(turn.apply(north), axis=0).min() > 0.9
    assert np.array_equal(turn.undo(turn.apply(west)), west)
