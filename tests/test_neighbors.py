import pickle
from concurrent.futures import ThreadPoolExecutor

import awkward
import numpy as np
import pytest
import reference
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial import cKDTree

import fastid
from fastid._ext.bindings import METHODS, Points
from fastid._ext.estimates import Source


def assert_same(found, expected):
    assert_array_equal(found[1], expected[1])
    assert_array_equal(found[0], expected[0])


@given(X=awkward.samples(), k=st.integers(1, 40) | st.integers(100, 700))
def test_knn_equals_the_reference_to_the_last_bit(instruction_set, X, k):
    k = min(k, len(X) - 1)
    expected = reference.knn(X, k)
    for method in METHODS:
        assert_same(fastid.knn(X, k, method=method), expected)


@given(X=awkward.samples(), k=st.integers(1, 40), shift=st.sampled_from([0, 1e-6, 1, 1e9, 1e40]))
def test_queries_equal_the_reference(instruction_set, X, k, shift):
    k, rng = min(k, len(X)), np.random.default_rng(0)
    Q = X[rng.integers(len(X), size=70)]
    Q = Q + shift * rng.normal(size=Q.shape) * (rng.random((70, 1)) < 0.5)
    expected = reference.knn(X, k, Q)
    for method in METHODS:
        assert_same(fastid.Index(X, method=method).query(Q, k), expected)


@given(X=awkward.samples(), exponent=st.sampled_from([-800, -500, -100, 100, 500, 650]))
def test_extreme_scales_change_only_the_units(instruction_set, X, exponent):
    k = min(5, len(X) - 1)
    distances, indices = reference.knn(X, k)
    for method in METHODS:
        found = fastid.knn(np.ldexp(X, exponent), k, method=method)
        assert_same(found, (np.ldexp(distances, exponent), indices))


@pytest.mark.parametrize("kind", awkward.KINDS)
@pytest.mark.parametrize("n_columns", [2, 20, 70])
def test_deep_trees_on_several_threads(kind, n_columns):
    X = kind(np.random.default_rng(n_columns), 5000, n_columns)
    distances, indices = reference.knn(X, 11, X[::50])
    for method in METHODS:
        found = fastid.knn(X, 10, method=method, n_threads=3)
        assert_array_equal(found.distances[::50], distances[:, 1:])
        assert_same(fastid.Index(X, method=method).query(X[::50], 11), (distances, indices))


def test_very_wide_rows(instruction_set):
    X = awkward.curved(np.random.default_rng(0), 300, 4099)
    expected = reference.knn(X, 7, X[:40])
    for method in METHODS:
        assert_same(fastid.Index(X, method=method).query(X[:40], 7), expected)


def test_k_so_large_that_fewer_queries_go_together():
    X = np.random.default_rng(0).normal(size=(9000, 2))
    assert_same(fastid.Index(X).query(X[:50], 8000), reference.knn(X, 8000, X[:50]))


def test_agrees_with_scipy():
    X = fastid.datasets.swiss_roll(50_000, rng=0)
    distances, indices = cKDTree(X).query(X, 11)
    found = fastid.knn(X, 10)
    assert_array_equal(found.indices, indices[:, 1:])
    assert_allclose(found.distances, distances[:, 1:], rtol=1e-14)


def test_ties_go_to_the_lower_index():
    grid = np.indices((5, 5)).reshape(2, -1).T
    assert fastid.knn(grid, 6).indices[12].tolist() == [7, 11, 13, 17, 6, 8]


def test_a_tiny_value_leaves_room_for_ordinary_queries():
    assert fastid.Index([[1.0], [2.0], [1e-300]]).query([1e6], 1).distances == 999_998


def test_very_many_copies():
    rng = np.random.default_rng(0)
    X = np.vstack([np.zeros((100_000, 3)), rng.normal(size=(1000, 3)), np.ones((100_000, 3))])
    distances, indices = fastid.knn(X, 3)
    assert indices[[0, 2, 99_999, -1]].tolist() == [
        [1, 2, 3], [0, 1, 3], [0, 1, 2], [101_000, 101_001, 101_002],
    ]  # fmt: skip
    assert not distances[:100_000].any()


@pytest.mark.parametrize("n_columns", [3, 60])
@pytest.mark.parametrize(
    "kind", [awkward.far_tight_clusters, awkward.outliers, awkward.fill_values, awkward.heavy_tails]
)
@pytest.mark.parametrize("seed", range(3))
def test_work_is_not_quadratic_where_float32_is_blind(kind, n_columns, seed):
    n = 40_000
    X = kind(np.random.default_rng(seed), n, n_columns)
    points = Points.of_coordinates(X[None], None, 0)
    source = Source(points, None, None, "auto", points.n_distinct, 0)
    source.mle(10, True, 0)
    assert source.work["n_distances"] < n * n / 8


def test_auto_follows_the_data_rather_than_its_width():
    flat = fastid.datasets.cube(4000, 3, n_features=100, rng=0)
    assert fastid.mle(flat).method == "kd_tree"
    assert fastid.mle(fastid.datasets.gaussian(4000, 100, rng=0)).method == "brute"


def test_shapes_follow_the_input():
    cube = np.random.default_rng(0).normal(size=(6, 4, 7))
    rows = np.moveaxis(cube, 1, -1).reshape(-1, 4)
    found = fastid.knn(cube, 3, axis=1)
    assert_same(found, [part.reshape(6, 7, 3) for part in reference.knn(rows, 3)])
    index = fastid.Index(cube, axis=1)
    assert index.query(cube, 2, axis=1).indices.shape == (6, 7, 2)
    assert index.query(rows[5], 1).indices.tolist() == [5]
    assert index.query(rows[:0], 2).distances.shape == (0, 2)


def test_index_pickles_and_owns_its_rows(cube):
    X = cube.astype(np.float32)
    index, expected = fastid.Index(X, method="ball_tree"), reference.knn(X, 4, cube)
    X[:] = 0
    copy = pickle.loads(pickle.dumps(index))
    assert repr(copy) == f"Index(300 rows, {X.shape[1]} features, ball_tree)"
    assert_same(index.query(cube, 4), expected)
    assert_same(copy.query(cube, 4), expected)


def test_index_serves_several_threads():
    X = np.random.default_rng(0).integers(200, size=(20_000, 6), dtype=np.uint8)
    index = fastid.Index(X)
    parts = np.split(X, 16)
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda part: index.query(part, 5), parts))
    assert_same([np.vstack(side) for side in zip(*found, strict=True)], index.query(X, 5))


@pytest.mark.parametrize("bad", [np.nan, np.inf, np.ma.masked])
def test_searches_refuse_missing_values(cube, bad):
    X = np.ma.array(cube.copy())
    X[7, 2] = bad
    for call in (
        lambda: fastid.knn(X, 3),
        lambda: fastid.Index(X),
        lambda: fastid.Index(cube).query(X, 3),
    ):
        with pytest.raises(ValueError, match=r"finite.*row 7, column 2"):
            call()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda X: fastid.knn(X, 300), "more than 300 rows"),
        (lambda X: fastid.knn(X, 0), "k must be"),
        (lambda X: fastid.knn(X, 2.5), "k must be"),
        (lambda X: fastid.knn(X, 3, method="lsh"), "method must be"),
        (lambda X: fastid.knn(X, 3, n_threads=0), "n_threads must be"),
        (lambda X: fastid.knn(X, 3, axis=2), "axis 2"),
        (lambda X: fastid.Index(X).query(X, 301), "300 rows"),
        (lambda X: fastid.Index(X).query(X[:, :4], 3), "4 features"),
        (lambda X: fastid.Index(X).query(X * 1e300, 3), "orders of magnitude"),
        (lambda X: fastid.knn(np.vstack([X * 1e-200, X * 1e200]), 3), "orders of magnitude"),
    ],
)
def test_bad_requests_name_the_cause(cube, call, cause):
    with pytest.raises(ValueError, match=cause):
        call(cube)


def test_an_output_larger_than_memory_is_refused_with_its_size():
    X = np.broadcast_to(np.float32(0), (10**8, 2))
    with pytest.raises(MemoryError, match=r"1,490,116\.1 GiB"):
        fastid.knn(X, 10**6)


@pytest.mark.parametrize("method", ["kd_tree", "ball_tree", "brute"])
def test_trees_too_large_for_the_cache(method):
    rng = np.random.default_rng(0)
    X = fastid.datasets.cube(40_000, 4, n_features=30, noise=0.01, rng=rng)
    X[:3000] = 50 + 1e-7 * X[:3000]  # a cluster that needs a tree of its own
    Q = X[rng.permutation(len(X))[:13_001]] * (1 + 1e-9)
    found = fastid.Index(X, method=method).query(Q, 6)
    assert_array_equal([part[::100] for part in found], reference.knn(X, 6, Q[::100]))
    assert_array_equal(fastid.knn(X, 6, method=method), fastid.knn(X, 6, method="brute"))


@pytest.mark.parametrize("method", ["kd_tree", "brute"])
@pytest.mark.parametrize("far", [3, 100, 1e4])
def test_long_queries_among_short_wide_rows(instruction_set, method, far):
    """Here only the bound that shrinks with a row's length tells the candidates apart."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(600, 150)) * np.exp(rng.normal(size=(600, 1)))
    queries = far * rng.normal(size=(40, 150))
    squared = np.array([((X - query) ** 2).sum(axis=1) for query in queries])
    found = fastid.Index(X, method=method).query(queries, 7)
    assert_array_equal(found.indices, squared.argsort(kind="stable")[:, :7])
