"""Values from papers and from other implementations."""

import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose

import fastid
from fastid import datasets

with warnings.catch_warnings():  # importing it silences every warning
    import skdim


@pytest.mark.parametrize(("vertical", "dimension"), [("none", 1), ("independent", 2), ("tied", 1)])
def test_asensio_ramos_section_3_1(vertical, dimension):
    X = datasets.shifted_profiles(vertical=vertical, rng=0)
    assert X.shape == (2000, 231)
    curve = fastid.mle_curve(X, 50)
    assert_allclose([curve.inverse[2:], curve.direct[2:]], dimension, rtol=0.05)


def test_asensio_ramos_section_3_2():
    """Noise is recovered in 10 dimensions, and falls short by about 3 in 230."""

    def curve(n, m):
        return fastid.mle_curve(datasets.gaussian(n, m, rng=0), 100).inverse

    assert curve(4000, 10)[0] == pytest.approx(10, abs=0.5)
    assert 2.7 < 230 / curve(4000, 230)[0] < 3.3
    for m in (10, 50, 100, 230):
        few, many = curve(500, m), curve(4000, m)
        assert (few[7:] < many[7:]).all()
        assert m > many[7] > many[47] > many[97]


def test_levina_and_bickel_swiss_roll():
    """Their Table 1 has 2.1 (SD 0.02): k - 1 in eq. 3, averaged over k = 10 to 20."""
    k = np.arange(10, 21)
    values = [
        np.mean(
            fastid.mle_curve(datasets.swiss_roll(1000, rng=seed), 20).direct[7:] * (k - 1) / (k - 2)
        )
        for seed in range(40)
    ]
    assert np.mean(values) == pytest.approx(2.1, abs=0.02)
    assert np.std(values) == pytest.approx(0.02, abs=0.008)


@pytest.mark.parametrize(
    ("X", "at_20", "mean_at_20", "at_5"),
    [
        (
            np.pad(skdim.datasets.hyperBall(300, 5, random_state=0), ((0, 0), (0, 5))),
            4.43582345694338,
            4.67110085488116,
            4.39211347128317,
        ),
        (
            skdim.datasets.hyperSphere(300, 4, random_state=1),
            3.77125056454698,
            4.01317929537005,
            3.75045176964928,
        ),
    ],
    ids=["ball", "sphere"],
)
def test_r_intrinsic_dimension(X, at_20, mean_at_20, at_5):
    assert fastid.mle(X).dimension == pytest.approx(at_20, rel=1e-12)
    assert fastid.mle(X, 5).dimension == pytest.approx(at_5, rel=1e-12)
    # R's plain mean has k - 1 where eq. 3 has k - 2.
    direct = fastid.mle(X, average="direct").dimension
    assert direct * 19 / 18 == pytest.approx(mean_at_20, rel=1e-12)


def test_scikit_dimension(cube):
    theirs = skdim.id.MLE(unbiased=True).fit(cube, n_neighbors=12)
    assert_allclose(fastid.mle(cube, 12).local, theirs.dimension_pw_, rtol=1e-9)
