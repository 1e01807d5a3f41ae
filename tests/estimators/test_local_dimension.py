import numpy as np
import pytest
import reference
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.decomposition import PCA

import fastid
from fastid import datasets, local_dimension

both_forms = pytest.mark.parametrize("edges", ["open", "closed"])


@both_forms
@pytest.mark.parametrize(
    ("size", "k", "gamma", "n_features"),
    [(100, 5, 1, 18), (33, 3, 2, 150), (64, 12, 0.5, 6), (12, 5, 1, 40)],
)
def test_matches_the_reference(edges, size, k, gamma, n_features, instruction_set):
    X = datasets.gaussian(130, 4, n_features=n_features, noise=0.02, rng=size)
    continuous, whole = reference.local_graph_dimension(X, size, edges, k, gamma)
    estimate = local_dimension(X, size, edges=edges, k=k, gamma=gamma, votes=0)
    np.testing.assert_allclose(estimate.continuous, continuous, rtol=1e-4)
    assert np.array_equal(estimate.local, whole)
    assert (estimate.dimension, estimate.spread) == pytest.approx((whole.mean(), whole.std()))


@pytest.mark.filterwarnings("ignore::fastid.FastidWarning")
@settings(max_examples=25)
@given(st.integers(4, 70), st.integers(1, 5), st.integers(0, 12), st.integers(0, 99))
def test_closed_whole_numbers_are_exact_among_tight_clusters(size, n_clusters, digits, seed):
    rng = np.random.default_rng(seed)
    X = rng.random((n_clusters, 5))[rng.integers(n_clusters, size=80)]
    X += 10.0**-digits * rng.random((80, 5))
    k = 1 + size // 20
    expected = reference.local_graph_dimension(X, size, "closed", k)[1]
    assert np.array_equal(local_dimension(X, size, edges="closed", k=k, votes=0).local, expected)


def test_float32_never_decides_a_close_call():
    """Stretches one axis until the estimate is on the border between two whole numbers."""
    X, sizes = datasets.cube(40, 3, rng=0), reference.default_sizes(40)

    def whole(stretch):
        lengths = reference.mean_edges(X * [1, 1, stretch], sizes, 5).sum(axis=0)
        return reference.fit_growth(sizes, lengths, 3)[1]

    low, high = 0.01, 1.0
    assert whole(low) != whole(high)
    for _ in range(34):
        middle = (low + high) / 2
        low, high = (middle, high) if whole(middle) == whole(low) else (low, middle)
    for stretch in (low - 1e-9, high + 1e-9):
        found = local_dimension(X * [1, 1, stretch], 40, edges="closed", votes=0).local
        assert (found == whole(stretch)).all()


@both_forms
@pytest.mark.parametrize("votes", [1, 2, 5])
def test_votes_follow_the_reference(edges, votes):
    X = datasets.gaussian(500, 6, rng=0)
    expected = raw = local_dimension(X, 20, edges=edges, votes=0).local
    for _ in range(votes):
        expected = reference.vote(expected, reference.neighborhoods(X, 20))
    assert np.array_equal(local_dimension(X, 20, edges=edges, votes=votes).local, expected)
    assert not np.array_equal(expected, raw)


@both_forms
def test_a_mixture_gets_each_manifolds_dimension(edges):
    parts = [datasets.sphere(500 * m, m, n_features=8, rng=m) + 10 * m for m in (1, 2, 3)]
    truth = np.repeat([1, 2, 3], [500, 1000, 1500])
    assert np.mean(local_dimension(np.vstack(parts), edges=edges).local == truth) > 0.995


@both_forms
def test_a_circle_that_crosses_a_sphere(edges):
    circle = np.pad(datasets.sphere(500, 1, rng=0), ((0, 0), (0, 1))) + np.array([1, 0, 0])
    X = np.vstack([datasets.sphere(1000, 2, rng=1), circle])
    local = local_dimension(X, 50, edges=edges).local
    assert np.mean(local == np.repeat([2, 1], [1000, 500])) > 0.9


@pytest.mark.parametrize(("m", "closed", "open_"), [(3, 2.98, 3), (5, 4.04, 4.8), (8, 6.08, 7.03)])
def test_the_bias_of_each_form_on_a_cube(m, closed, open_):
    X = datasets.cube(3000, m, rng=0)
    found = [local_dimension(X, edges=edges, votes=0).dimension for edges in ("closed", "open")]
    np.testing.assert_allclose(found, [closed, open_], atol=0.12)


@both_forms
@pytest.mark.parametrize("size", [11, 50])
def test_the_mle_over_neighbourhoods(edges, size, instruction_set):
    X = datasets.gaussian(200, 4, n_features=9, rng=0)
    lists = reference.neighborhoods(X, size)
    if edges == "open":
        expected = 9 / reference.log_sums(X, 10)[lists].mean(axis=1)
    else:
        expected = [reference.mle(X[rows], 10)[2] for rows in lists]
    estimate = local_dimension(X, size, estimator="mle", k=10, edges=edges, votes=0)
    np.testing.assert_allclose(estimate.continuous, expected, rtol=1e-5)
    assert np.array_equal(estimate.local, np.rint(expected))


@pytest.mark.parametrize(("size", "n_features"), [(60, 18), (20, 70), (50, 40), (40, 140)])
def test_pca_over_neighbourhoods(size, n_features, instruction_set):
    X = datasets.gaussian(150, 6, n_features=n_features, noise=0.1, rng=0) + 1e6
    expected = [
        PCA(0.9, svd_solver="full").fit(X[rows]).n_components_
        for rows in reference.neighborhoods(X, size)
    ]
    estimate = local_dimension(X, size, estimator="pca", variance=0.9, votes=0)
    assert np.array_equal(estimate.local, expected)
    assert np.array_equal(np.ceil(estimate.continuous), expected)


def test_debiasing_averages_the_deeper_half(instruction_set):
    X = datasets.cube(900, 5, n_features=140, rng=0)
    estimate, depth = local_dimension(X, votes=0, debias=True), reference.l1_depth(X)
    np.testing.assert_allclose(estimate.depth, depth)
    assert estimate.dimension == pytest.approx(estimate.local[depth >= np.median(depth)].mean())
    assert local_dimension(X, votes=0).dimension < estimate.dimension <= 5


def test_the_depth_of_a_large_set_is_sampled():
    X = datasets.gaussian(3000, 2, rng=0)
    assert np.abs(local_dimension(X, debias=True).depth - reference.l1_depth(X)).max() < 0.04


@pytest.mark.parametrize("options", [{}, {"edges": "closed"}, {"estimator": "pca"}])
def test_threads_and_methods_change_nothing(options):
    X = datasets.gaussian(3000, 5, rng=0)
    first = local_dimension(X, 40, n_threads=1, **options)
    for change in ({"n_threads": 7}, {"method": "brute"}, {"method": "ball_tree"}):
        assert np.array_equal(
            local_dimension(X, 40, **options, **change).continuous, first.continuous
        )


@pytest.mark.filterwarnings("ignore::fastid.FastidWarning")
@pytest.mark.parametrize("n_repeats", [0, 3])
def test_a_done_search_gives_the_same(cube, n_repeats):
    X = np.vstack([cube[:n_repeats], cube])
    found = fastid.knn(X, 110)
    np.testing.assert_allclose(local_dimension(found).continuous, local_dimension(X).continuous)
    closed = {"edges": "closed", "debias": True}
    handed, searched = local_dimension(X, neighbors=found, **closed), local_dimension(X, **closed)
    assert np.array_equal(handed.continuous, searched.continuous)
    assert handed.to_dict() == searched.to_dict()
    with pytest.raises(ValueError, match="needs the samples"):
        local_dimension(found, edges="closed")
    with pytest.raises(ValueError, match="not a Euclidean search of these"):
        local_dimension(2 * X, neighbors=found)
    with pytest.raises(ValueError, match=r"not .*a set against itself"):
        local_dimension((found.distances, found.indices + 1000))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"neighborhood": 301}, "neighborhood=301 needs more than 300"),
        ({"neighborhood": 11, "edges": "closed"}, "at least 12"),
        ({"neighborhood": 20, "edges": "closed", "estimator": "mle"}, "at least 21"),
        ({"edges": "half"}, "edges must be"),
        ({"estimator": "lpca"}, "estimator must be"),
        ({"votes": -1}, "votes must be"),
        ({"variance": 97}, "variance must be"),
        ({"sizes": [50, 200], "edges": "closed"}, "100 distinct"),
        ({"neighbors": np.zeros((300, 9), int)}, "distances, indices"),
    ],
)
def test_bad_options_are_named(cube, options, message):
    with pytest.raises(ValueError, match=message):
        local_dimension(cube, **options)


def test_the_result_prints_draws_and_tabulates(cube):
    estimate = local_dimension(cube.reshape(15, 20, -1), debias=True)
    assert estimate.local.shape == estimate.continuous.shape == estimate.depth.shape == (15, 20)
    assert "edges='open'" in repr(estimate)
    assert estimate.to_table().colnames == ["axis0", "axis1", "local", "continuous", "depth"]
    assert np.array_equal(estimate.plot().images[0].get_array(), estimate.local)
    assert sum(bar.get_height() for bar in local_dimension(cube).plot().patches) == 300
