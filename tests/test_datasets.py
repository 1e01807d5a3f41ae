import pytest
from numpy.testing import assert_allclose, assert_array_equal

import fastid
from fastid import datasets


@pytest.mark.parametrize("make", [datasets.cube, datasets.gaussian, datasets.sphere])
@pytest.mark.parametrize("dimension", [1, 2, 4])
def test_manifolds_have_their_dimension(make, dimension):
    X = make(5000, dimension, n_features=12, rng=0)
    assert X.shape == (5000, 12)
    assert fastid.mle(X, 10).dimension == pytest.approx(dimension, rel=0.08)
    assert_array_equal(X, make(5000, dimension, n_features=12, rng=0))


def test_rotation_keeps_distances():
    plain, rotated = (datasets.swiss_roll(200, n_features=n, rng=0) for n in (None, 9))
    assert_allclose(fastid.knn(rotated, 3).distances, fastid.knn(plain, 3).distances)


def test_noise_raises_the_dimension_of_stokes_v_first():
    clean, noisy = (datasets.stokes_profiles(3000, noise=s, rng=0).stokes for s in (0, 1e-2))
    i, v, noisy_i, noisy_v = (
        fastid.mle(s[:, j], 10).dimension for s in (clean, noisy) for j in (0, 3)
    )
    assert (i, v) == pytest.approx((4.7, 4.5), abs=0.25)
    assert i + 2 < noisy_i < noisy_v - 3
