from itertools import combinations

import numpy as np
import pytest
import reference
from hypothesis import given
from hypothesis import strategies as st

import fastid
from fastid import datasets, graph_length


def test_the_published_test_vector():
    X = np.array([[0], [1], [3], [7], [15]])
    lengths = graph_length(X, 1, sizes=[2, 3, 4, 5]).lengths
    np.testing.assert_allclose(lengths, [14.4, 13.8, 14.8, 16])


def test_the_reference_has_the_published_weights():
    expected = [28, 28, 25, 20, 14, 8, 3, 0, 0]
    np.testing.assert_allclose(63 * reference.rank_weights(10, 5, 2) / 0.5, expected)


@given(st.integers(6, 10), st.integers(1, 3), st.sampled_from([0.5, 1, 2, 3]), st.integers(0, 99))
def test_the_mean_is_that_of_every_subset(n, k, gamma, seed):
    X, sizes = datasets.gaussian(n, 2, rng=seed), range(k + 1, n + 1)
    expected = [
        np.mean([reference.graph_length(X[list(s)], k, gamma) for s in combinations(range(n), p)])
        for p in sizes
    ]
    np.testing.assert_allclose(graph_length(X, k, gamma=gamma, sizes=sizes).lengths, expected)


@pytest.mark.parametrize("method", ["auto", "kd_tree", "ball_tree", "brute"])
@pytest.mark.parametrize(("k", "gamma", "n_features"), [(5, 1, 10), (1, 2, 300), (30, 0.7, 40)])
def test_matches_the_reference(method, k, gamma, n_features, instruction_set):
    X = datasets.sphere(400, 4, n_features=n_features, rng=1)
    estimate = graph_length(X, k, gamma=gamma, method=method)
    sizes = reference.default_sizes(400)
    lengths = reference.mean_edges(X, sizes, k, gamma).sum(axis=0)
    assert np.array_equal(estimate.sizes, sizes)
    np.testing.assert_allclose(estimate.lengths, lengths, rtol=1e-5)
    continuous, whole = reference.fit_growth(sizes, estimate.lengths, n_features, gamma)
    assert estimate.dimension == pytest.approx(continuous, rel=1e-6)
    assert estimate.integer == whole


@pytest.mark.parametrize(
    ("make", "expected"),
    [
        (datasets.cube, [0.99, 1.96, 2.84, 4.56, 6.87, 9.65]),
        (datasets.gaussian, [1.09, 2.07, 3.11, 5.18, 7.86, 10.86]),
        (datasets.sphere, [1.00, 2.01, 3.01, 4.92, 7.41, 10.66]),
    ],
)
@pytest.mark.filterwarnings("ignore:one far row")
def test_bias_on_known_manifolds(make, expected):
    found = [
        np.mean([graph_length(make(2000, m, rng=seed)).dimension for seed in range(10)])
        for m in (1, 2, 3, 5, 8, 12)
    ]
    np.testing.assert_allclose(found, expected, rtol=0.025)


@pytest.mark.parametrize("sizes", [None, [0.02, 0.04, 0.08], [0.3, 1.0]])
def test_the_bootstrap_converges_to_the_exact_mean(sizes):
    X = datasets.cube(600, 3, rng=0)
    exact = graph_length(X, sizes=sizes)
    drawn = graph_length(X, sizes=sizes, replicates=3000, rng=0)
    np.testing.assert_allclose(drawn.lengths, exact.lengths, rtol=5e-3 if sizes else 6e-4)
    assert drawn.dimension == pytest.approx(exact.dimension, abs=0.04)


def test_subsamples_are_whole_blocks_drawn_without_replacement():
    X = datasets.cube(12, 2, rng=0)
    possible = [
        reference.graph_length(X.reshape(4, 3, 2)[list(pair)].reshape(6, 2), 2)
        for pair in combinations(range(4), 2)
    ]
    means = np.add.outer(possible, possible) / 2
    found = [
        graph_length(X, 2, sizes=[6, 12], replicates=2, block=3, rng=seed).lengths
        for seed in range(12)
    ]
    assert all(np.isclose(half, means).any() for half, _ in found)
    assert len({half for half, _ in found}) > 4
    np.testing.assert_allclose([whole for _, whole in found], reference.graph_length(X, 2))


def test_lists_that_run_out_give_way_to_a_search():
    X = datasets.cube(500, 3, rng=0)
    drawn = {"replicates": 20, "rng": 3}
    # Whole clumps are left out together, so their neighbours must be sought far away.
    clumps = np.repeat(X[:4], 300, axis=0) + 0.3 * datasets.cube(1200, 3, rng=1)
    settings = {"sizes": [602, 1200], "block": 300, **drawn}
    np.testing.assert_allclose(
        graph_length(clumps, **settings).lengths,
        graph_length(fastid.knn(clumps, 1199), **settings).lengths,
    )
    with pytest.raises(ValueError, match="too few neighbours"):
        graph_length(fastid.knn(clumps, 40), **settings)


@pytest.mark.parametrize("settings", [{}, {"replicates": 30}, {"replicates": 9, "block": 7}])
def test_threads_change_nothing(settings):
    X = datasets.cube(6000, 4, rng=0)
    results = [graph_length(X, rng=5, n_threads=n, **settings) for n in (1, 2, 7)]
    assert len({(e.dimension, e.stderr, *e.lengths) for e in results}) == 1


def test_the_seed_matters_only_to_the_bootstrap():
    X = datasets.cube(300, 3, rng=0)
    assert graph_length(X, rng=1).dimension == graph_length(X, rng=2).dimension
    assert len({graph_length(X, replicates=5, rng=seed).dimension for seed in (1, 2)}) == 2


@pytest.mark.parametrize("settings", [{}, {"replicates": 10}, {"replicates": 300}])
def test_the_error_bar_covers_repeated_samples(settings):
    rng = np.random.default_rng(0)
    results = [
        graph_length(datasets.cube(400, 4, rng=rng), rng=rng, **settings) for _ in range(300)
    ]
    values, errors = np.transpose([(e.dimension, e.stderr) for e in results])
    assert 0.9 < np.mean(np.abs(values - values.mean()) < 1.96 * errors) < 0.99


def test_a_done_search_gives_the_same(cube):
    found = fastid.knn(cube, 60)
    np.testing.assert_allclose(graph_length(found).lengths, graph_length(cube).lengths)
    drawn = {"replicates": 5, "rng": 0}
    np.testing.assert_allclose(
        graph_length(found, **drawn).lengths, graph_length(cube, **drawn).lengths
    )
    with pytest.raises(ValueError, match="larger k"):
        graph_length(fastid.knn(cube, 10))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"k": 0}, "k must be"),
        ({"k": 200}, "k=200 needs more than 401"),
        ({"gamma": 0}, "gamma must be"),
        ({"gamma": np.nan}, "gamma must be"),
        ({"sizes": [100]}, "two or more"),
        ({"sizes": [5, 100]}, "from k \\+ 1"),
        ({"sizes": [100, 301]}, "300 distinct"),
        ({"sizes": "half"}, "list of numbers"),
        ({"replicates": 1}, "replicates must be"),
        ({"block": 4}, "give replicates"),
        ({"block": 100, "replicates": 5}, "under 4 blocks"),
    ],
)
def test_bad_options_are_named(cube, settings, message):
    with pytest.raises(ValueError, match=message):
        graph_length(cube, **settings)


def test_equidistant_rows_have_no_dimension():
    with pytest.raises(ValueError, match="do not shorten"):
        graph_length(np.eye(40))


def test_the_result_prints_draws_and_tabulates(cube):
    estimate = graph_length(cube)
    assert "integer=3" in repr(estimate)
    assert list(estimate.to_table()["size"]) == [150, 188, 225, 262, 300]
    fitted = estimate.plot().lines[0].get_ydata()
    np.testing.assert_allclose(fitted[[0, -1]], estimate.lengths[[0, -1]], rtol=0.01)


def test_a_few_far_rows_are_reported(cube):
    with pytest.warns(fastid.FastidWarning, match="one far row has"):
        graph_length(np.vstack([cube, cube[:4] + 20]))
