import numpy as np
import pytest
import reference
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.image import extract_patches_2d

from fastid import extract_patches


@given(
    st.sampled_from([1, 3, 5, 7, 9]),
    st.tuples(st.integers(0, 40), st.integers(0, 40)),
    st.integers(1, 3),
    st.integers(1, 4),
    st.sampled_from(["f4", "f8", ">f4", ">f8"]),
    st.booleans(),
    st.integers(0, 99),
)
def test_matches_numpy(size, margins, n_images, stride, dtype, masked, seed):
    rng = np.random.default_rng(seed)
    images = rng.random((n_images, size + margins[0], size + margins[1])).astype(dtype)
    images[rng.random(images.shape) < 0.005] = rng.choice([np.nan, np.inf, -np.inf])
    mask = rng.random(images.shape[1:]) < 0.7 if masked else None
    rows, grid = extract_patches(list(images), size, mask, stride=stride, return_grid=True)
    assert np.array_equal(rows, reference.patches(images, size, mask, stride))
    assert rows.itemsize == images.itemsize
    centres = grid.to_image(rows[:, size * size // 2])
    assert np.array_equal(centres, np.where(grid.centers, images[0], np.nan), equal_nan=True)


def test_matches_scikit_learn_on_any_threads():
    image = np.random.default_rng(0).random((700, 900))
    expected = extract_patches_2d(image, (3, 3)).reshape(-1, 9)
    for n_threads in (1, 2, 7):
        assert np.array_equal(extract_patches(image, n_threads=n_threads), expected)


def test_every_way_of_giving_images():
    image = np.arange(30, dtype=np.int16).reshape(5, 6)
    one = extract_patches(image)
    assert one.dtype == np.float32
    for same in ([image], image.tolist(), image[None], np.asfortranarray(image)):
        assert np.array_equal(extract_patches(same), one)
    large = image.astype(np.int32) + 2**30
    assert np.array_equal(extract_patches((image, large))[:, 9:] - 2**30, one)


def test_masked_pixels_are_missing():
    image = np.ma.masked_equal(np.arange(30).reshape(5, 6), 0)
    assert np.array_equal(extract_patches(image), extract_patches(image.data)[1:])


def test_a_mask_of_numbers_selects_what_is_not_zero():
    image, mask = np.ones((4, 5)), np.zeros((4, 5))
    assert extract_patches(image, mask=mask).shape == (0, 9)
    mask[1, 1:4] = 2, np.nan, -1
    assert len(extract_patches(image, mask=mask)) == 2


def test_rows_of_values_go_back_too():
    rows, grid = extract_patches(np.ones((4, 5)), return_grid=True)
    assert grid.to_image(rows).shape == (4, 5, 9)
    assert grid.to_image(np.arange(6), fill=-1)[1].tolist() == [-1, 0, 1, 2, -1]
    with pytest.raises(ValueError, match="do not fit 6 patches"):
        grid.to_image(np.arange(7))


@pytest.mark.parametrize(
    ("images", "options", "message"),
    [
        (np.ones((5, 5)), {"size": 4}, "odd"),
        (np.ones((5, 9)), {"size": 7}, "does not fit"),
        (np.ones((5, 5)), {"stride": 0}, "stride must be"),
        (np.ones((5, 5)), {"mask": np.ones((5, 4))}, "the mask has shape"),
        ([np.ones((5, 5)), np.ones((5, 4))], {}, "one shape"),
        (np.ones(9), {}, "2-D"),
        ([], {}, "not empty"),
        (np.ones((5, 5), complex), {}, "complex"),
    ],
)
def test_bad_input_is_named(images, options, message):
    with pytest.raises(ValueError, match=message):
        extract_patches(images, **options)


def test_an_output_larger_than_memory_is_refused():
    with pytest.raises(MemoryError, match="GiB"):
        extract_patches(np.ones((1500, 1500), np.float32), 501)
