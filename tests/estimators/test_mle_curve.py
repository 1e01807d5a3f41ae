import awkward
import numpy as np
import pytest
import reference
from hypothesis import assume, given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import fastid
from fastid import datasets
from fastid._ext.bindings import METHODS


@pytest.mark.filterwarnings("ignore::fastid.FastidWarning")
@given(X=awkward.samples(least_rows=5), k_max=st.integers(3, 30) | st.integers(100, 1000))
def test_equals_the_reference(instruction_set, X, k_max):
    X = np.unique(X, axis=0)
    k_max = min(k_max, len(X) - 1)
    assume(k_max >= 3)
    k, sums = np.arange(3, k_max + 1), reference.all_log_sums(X, k_max)
    clear = sums.min(axis=0) > 1e-3
    assume(clear.any())
    k, sums = k[clear], sums[:, clear]
    for method in METHODS:
        curve = fastid.mle_curve(X, k_max, method=method)
        shown = np.isin(curve.k, k)
        assert_allclose(curve.inverse[shown], (k - 1) / sums.mean(axis=0), rtol=1e-9)
        assert_allclose(curve.direct[shown], (k - 2) * (1 / sums).mean(axis=0), rtol=1e-8)


@pytest.mark.parametrize("kind", [awkward.curved, awkward.far_tight_clusters, awkward.outliers])
@pytest.mark.parametrize("k_max", [900, 1199])
def test_blocks_of_all_distances(instruction_set, kind, k_max):
    X = kind(np.random.default_rng(0), 1200, 140)
    expected = fastid.mle_curve(fastid.knn(X, k_max))
    found = fastid.mle_curve(X, k_max)
    assert_allclose([found.inverse, found.direct], [expected.inverse, expected.direct], rtol=1e-10)


@pytest.mark.parametrize("sample", [None, 100])
def test_agrees_with_mle(cube, sample):
    curve = fastid.mle_curve(cube, sample=sample, rng=0)
    assert_array_equal(curve.k, np.arange(3, 300))
    for k in (3, 20, 299):
        for average in ("inverse", "direct"):
            single = fastid.mle(cube, k, average=average, sample=sample, rng=0)
            assert getattr(curve, average)[k - 3] == pytest.approx(single.dimension, rel=1e-10)


def test_the_default_k_max_falls_as_rows_grow():
    assert fastid.mle_curve(datasets.swiss_roll(200_000, rng=0)).k[-1] == 50


def test_a_k_with_only_ties_is_left_out():
    corners = np.indices([2] * 5).reshape(5, -1).T  # each has five neighbours at distance 1
    with pytest.warns(fastid.FastidWarning, match="ties"):
        curve = fastid.mle_curve(corners)
    assert curve.k[0] == 6
    assert np.isfinite([curve.inverse, curve.direct]).all()


def test_k_max_is_checked(cube):
    with pytest.raises(ValueError, match="more than 300 distinct rows"):
        fastid.mle_curve(cube, 300)
    with pytest.raises(ValueError, match="k_max must be"):
        fastid.mle_curve(cube, 2)


def test_plot_and_table(cube):
    curve = fastid.mle_curve(cube, 50)
    ax = curve.plot()
    assert ax.get_xscale() == "log"
    assert_array_equal([line.get_ydata() for line in ax.lines], [curve.direct, curve.inverse])
    assert tuple(curve.to_table()[0]) == (3, curve.inverse[0], curve.direct[0])
    assert repr(curve).startswith("MLECurve(k=3..50,")
