import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.decomposition import PCA

import fastid
from fastid import datasets, pca_dimension


@given(
    st.sampled_from([2, 3, 33, 100, 700, 3500]),
    st.sampled_from([1, 2, 18, 32, 33, 130, 290]),
    st.integers(0, 99),
)
def test_matches_scikit_learn(n_rows, n_columns, seed):
    X = datasets.gaussian(n_rows, n_columns, rng=seed) * 0.9 ** np.arange(n_columns) + 50
    shares = PCA(svd_solver="full").fit(X).explained_variance_ratio_
    estimate = pca_dimension(X, [0.5, 0.97, 0.98])
    np.testing.assert_allclose(estimate.shares, shares, atol=1e-12)
    assert estimate.dimension == tuple(np.searchsorted(shares.cumsum(), [0.5, 0.97, 0.98]) + 1)


@pytest.mark.parametrize("shape", [(300, 40), (30, 400)])
def test_all_the_variance_gives_the_rank(shape, instruction_set):
    X = datasets.cube(shape[0], 7, n_features=shape[1], rng=0)
    assert pca_dimension(X + 1e4, 1).dimension == 7


def test_float32_far_from_zero_is_centred_first(cube):
    assert pca_dimension((cube + 1e4).astype(np.float32), 0.999).dimension == 3


def test_a_share_that_is_met_exactly_counts():
    corners = np.vstack([np.eye(4), -np.eye(4)])
    assert pca_dimension(corners, [0.25, 0.5, 0.75, 0.76]).dimension == (1, 2, 3, 4)


def test_threads_change_nothing():
    X = datasets.gaussian(200_000, 18, rng=0)
    assert len({pca_dimension(X, n_threads=n).shares.tobytes() for n in (1, 2, 7)}) == 1


@pytest.mark.parametrize("variance", [0, 97, -1, np.nan, "most", [0.9, 2], None])
def test_a_bad_share_is_named(cube, variance):
    with pytest.raises(ValueError, match="variance must be"):
        pca_dimension(cube, variance)


def test_a_search_is_not_enough(cube):
    with pytest.raises(ValueError, match="needs the samples"):
        pca_dimension(fastid.knn(cube, 5))


def test_the_result_prints_draws_and_tabulates(cube):
    estimate = pca_dimension(cube)
    assert (estimate.dimension, estimate.at(0.5)) == (3, 2)
    assert "dimension=3" in repr(estimate)
    assert estimate.to_table()["cumulative"][-1] == pytest.approx(1)
    assert estimate.plot().get_legend().texts[0].get_text() == "97% in 3"
