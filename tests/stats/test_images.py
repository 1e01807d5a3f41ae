import numpy as np
import pytest
import reference
from scipy.ndimage import gaussian_filter

import fastid
from fastid.stats import Moments, Pool, correlate_images


def smooth(rng, side=48):
    image = gaussian_filter(rng.normal(size=(side + 16, side + 16)), 2)[8:-8, 8:-8]
    return image / image.std() + 0.1 * rng.normal(size=image.shape)


def test_shifts_hold_their_rate_where_the_analytic_test_does_not():
    rng, alarms = np.random.default_rng(0), []
    for _ in range(400):
        images = smooth(rng), smooth(rng)
        found = correlate_images(*images, shifts=19, rng=rng)
        analytic = fastid.cca(*map(fastid.extract_patches, images))
        tests = found.cca.pvalues[0] <= 0.05, found.partial.passed[:9, 9:].any()
        alarms.append([*tests, analytic.pvalues[0] <= 0.05])
    canonical, partial, analytic = np.mean(alarms, axis=0)
    assert 0.02 < canonical <= 0.08
    assert partial <= 0.08
    assert analytic > 0.7


def test_a_link_is_found_through_a_mask_and_gaps():
    rng = np.random.default_rng(0)
    first, mask = smooth(rng, 70), np.hypot(*(np.indices((70, 70)) - 30)) < 18
    second = first + smooth(rng, 70)
    first[20, 30] = second[33, 31] = second[55:] = np.nan
    found = correlate_images(first, second, 3, mask, rng=0)
    expected = fastid.cca(*np.hsplit(reference.patches([first, second], 3, mask), 2))
    np.testing.assert_allclose(found.cca.correlations, expected.correlations)
    assert found.cca.pvalues[0] == 0.01
    assert expected.threshold < found.cca.threshold < found.cca.correlations[0]
    assert found.partial.passed[4, 13]


def test_bad_images_are_named():
    image = smooth(np.random.default_rng(0))
    with pytest.raises(ValueError, match="one shape"):
        correlate_images(image, image[1:])
    with pytest.raises(ValueError, match="at least 20 rows"):
        correlate_images(image[:5, :5], image[5:10, :5])
    with pytest.raises(ValueError, match="of second is constant"):
        correlate_images(image, 0 * image)


def pool_of(regions):
    pool = Pool(18)
    for patches in regions:
        pool.add(Moments.of_rows(patches))
    return pool


def test_pooling_equals_joining_the_patches():
    rng = np.random.default_rng(0)
    firsts = [smooth(rng, 30) + rng.normal() for _ in range(30)]
    regions = [fastid.extract_patches([first, first + smooth(rng, 30)]) for first in firsts]
    pool = pool_of(regions[:10])
    pool += pool_of(regions[10:])
    found, joined = pool.correlate(), np.vstack(regions)
    np.testing.assert_allclose(found.partial.matrix, fastid.partial_correlation(joined).matrix)
    np.testing.assert_allclose(
        found.cca.x_vectors, fastid.cca(*np.hsplit(joined, 2)).x_vectors, atol=1e-6
    )
    assert (pool.n_regions, found.cca.pvalues[0]) == (30, 0.005)
    assert found.partial.passed[4, 13]


def test_whole_regions_hold_their_rate():
    rng, alarms = np.random.default_rng(0), []
    for _ in range(200):
        regions = [fastid.extract_patches([smooth(rng, 14), smooth(rng, 14)]) for _ in range(15)]
        found = pool_of(regions).correlate()
        alarms.append([found.cca.pvalues[0] <= 0.05, found.partial.passed[:9, 9:].any()])
    assert all(0.01 < rate <= 0.08 for rate in np.mean(alarms, axis=0))


def test_one_region_however_often_settles_nothing():
    rng = np.random.default_rng(0)
    image = smooth(rng)
    found = pool_of([fastid.extract_patches([image, image + smooth(rng)])] * 10).correlate()
    assert found.cca.pvalues.min() == 1
    assert found.partial.passed.sum() == 18
    assert Pool(18).correlate().cca is None
