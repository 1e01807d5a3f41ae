"""The core's raw measurements beside plain NumPy and SciPy, on samples that are hard for it."""

import awkward
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array
from scipy.sparse.csgraph import minimum_spanning_tree

import fastid
from fastid.estimators import spectrum
from fastid.estimators.sets import ManySets, find_sets

METRICS = st.sampled_from(["euclidean", "precomputed"])


def distinct(X, least):
    X = X[np.sort(np.unique(X, axis=0, return_index=True)[1])]
    assume(len(X) >= least)
    return X


def all_distances(X):
    return np.sqrt([((X - row) ** 2).sum(axis=1) for row in X])


def whole_set(X, metric, least):
    """The set, and its distances."""
    X = distinct(X, least)
    matrix = all_distances(X)
    whole = find_sets(matrix if metric == "precomputed" else X, metric, -1, None)
    assume(whole.size == len(X))
    return whole, matrix


def some_sets(whole, size, seed=0):
    rng, size = np.random.default_rng(seed), min(size, whole.size)
    lists = np.array([rng.choice(whole.size, size, replace=False) for _ in range(11)], np.int32)
    return ManySets(whole.rows, 0, None, lists)


@given(awkward.samples(), METRICS, st.integers(0, 2**32))
def test_pairs_within_two_radii_are_counted_exactly(X, metric, seed):
    whole, matrix = whole_set(X, metric, 3)
    # The radii are distances that occur, so that a pair sits right at each.
    radii = np.sort(np.random.default_rng(seed).choice(np.sort(matrix)[:, 1:40].ravel(), 2))
    expected = [np.sum(matrix < radius) - len(matrix) for radius in radii]
    assert_array_equal(whole.measurer(1).pairs_within(radii), expected)


@pytest.mark.parametrize("n_columns", [3, 60])
def test_pairs_of_a_large_uneven_set(n_columns, instruction_set):
    from scipy.spatial import cKDTree

    X = awkward.heavy_tails(np.random.default_rng(0), 6000, n_columns)
    found = fastid.correlation_dimension(X).details
    expected = cKDTree(X).count_neighbors(cKDTree(X), found["radii"] * (1 - 1e-14)) - len(X)
    assert_array_equal(found["pairs"], expected)


def tree_weights(matrix, bits, powers):
    for line in np.unpackbits(bits, axis=1, count=len(matrix), bitorder="little").astype(bool):
        edges = minimum_spanning_tree(csr_array(matrix[line][:, line])).data
        yield np.log(np.sum((edges[:, None] / edges.max()) ** powers, 0)) + powers * np.log(
            edges.max()
        )


def draws(n):
    drawn = np.random.default_rng(n).random((4, n)) < [[0.03], [0.3], [0.7], [1]]
    drawn[:, :2] = True
    return np.packbits(drawn, axis=1, bitorder="little")


@given(awkward.samples(), METRICS, st.sampled_from([1, 2, 32]))
def test_spanning_trees_are_exact_however_short_the_lists(X, metric, depth):
    whole, matrix = whole_set(X, metric, 3)
    bits, powers = draws(len(matrix)), np.array([0.3, 1, 2])
    found = whole.searched(min(depth, whole.size - 1)).tree_lengths(bits, powers)[0]
    assert_allclose(found, list(tree_weights(matrix, bits, powers)), atol=1e-11)


@given(awkward.samples(), METRICS, st.integers(3, 140))
def test_distances_and_trees_within_small_sets(X, metric, size):
    whole, matrix = whole_set(X, metric, 3)
    sets = some_sets(whole, size)
    inner = np.array([matrix[np.ix_(line, line)] for line in sets.lists])
    ranks = [1, sets.size // 3 + 1, sets.size // 2 + 1]
    ordered = np.sort(inner).transpose(2, 0, 1)
    found = sets.distances([0, *ranks])
    assert_allclose(found, [ordered[1 : ranks[-1] + 1].mean(axis=0), *ordered[ranks]], rtol=1e-8)
    radii, pairs = sets.pairs(1, ranks[2])
    assert_allclose(radii, np.median(ordered[[1, ranks[2]]], axis=2).T, rtol=1e-8)
    fewest, most = (
        np.sum(inner[..., None] < factor * radii[:, None, None], axis=(1, 2)) - sets.size
        for factor in (1 - 1e-8, 1 + 1e-8)
    )
    assert (fewest <= pairs).all() and (pairs <= most).all()
    bits, powers = draws(sets.size), np.ones(1)
    expected = list(tree_weights(inner[0], bits, powers))
    assert_allclose(sets.tree_lengths(bits, powers)[0], expected, atol=1e-8)


@given(awkward.samples(), st.integers(2, 140), st.sampled_from(range(5)))
def test_the_eigensolver_agrees_with_lapack(monkeypatch, X, size, treatment):
    monkeypatch.setattr(spectrum, "LARGEST_OWN", 0)
    X = distinct(X, 2)
    sets = some_sets(find_sets(X, "euclidean", -1, None), size)
    rng = np.random.default_rng(0)
    shuffle = (rng.random((sets.size, X.shape[1])).argsort(axis=0) + 1).astype(np.int32)
    shuffle *= rng.choice([-1, 1], shuffle.shape).astype(np.int32)
    options = treatment > 0, treatment in (2, 3), shuffle if treatment > 2 else None
    expected = [spectrum.treated_shares(X[line], *options) for line in sets.lists]
    for found, wanted in zip(zip(*sets.shares(*options), strict=True), expected, strict=True):
        assume(wanted[1] > 0)
        assert_allclose(found[0], wanted[0], atol=1e-13)
        assert_allclose(found[1], wanted[1], rtol=1e-11)


@pytest.mark.parametrize("shape", [(64, 6), (32, 31), (16, 50)])
def test_whitening_where_variances_are_equal(shape, instruction_set):
    """Any axes will do then, so long as they are at right angles."""
    rng = np.random.default_rng(0)
    noise = rng.normal(size=shape)
    left, _, right = np.linalg.svd(noise - noise.mean(axis=0), full_matrices=False)
    X = left * np.where(np.arange(len(right)) < 5, 1, 0.01) @ right
    whole = find_sets(X, "euclidean", -1, None)
    found = fastid.fisher_separability(some_sets(whole, len(X))).local
    assert_allclose(found, fastid.fisher_separability(X).dimension, rtol=1e-12)


def plain_tle(centre, neighbours):
    """Where the rays from each neighbour through the others and their mirror images leave."""
    x = neighbours - centre
    x /= np.linalg.norm(x, axis=1).max()
    logs = 2 * list(np.log(np.linalg.norm(x, axis=1)))
    for i, j in np.argwhere(~np.eye(len(x), dtype=bool)):
        for y in (x[j], -x[j]):
            step = y - x[i]
            logs.append(-np.log(np.roots([step @ step, 2 * step @ x[i], x[i] @ x[i] - 1]).max()))
    return -len(logs) / np.sum(logs)


@pytest.mark.parametrize("k", [2, 9, 35])
def test_shapes_from_their_geometry(k, instruction_set):
    X = awkward.gaussian(np.random.default_rng(0), 60, 140 if k == 9 else 4)
    whole, lists = find_sets(X, "euclidean", -1, None), fastid.knn(X, k).indices[:3]
    expected = [plain_tle(centre, X[line]) for centre, line in zip(X, lists, strict=False)]
    assert_allclose(fastid.tle(X, k).local[:3], expected, rtol=1e-9)
    first, second = np.triu_indices(k, 1)
    for statistic in ("angles", "volumes", "projections"):
        found = whole.shapes(statistic, k)[:, 0, :3].T
        for row, line in enumerate(lists):
            x = X[line] - (X[row] if statistic == "angles" else X[line].mean(axis=0))
            lengths = np.linalg.norm(x[first], axis=1) * np.linalg.norm(x[second], axis=1)
            angles = np.arccos(np.clip(np.sum(x[first] * x[second], axis=1) / lengths, -1, 1))
            if statistic == "angles":
                assert_allclose(found[row], [np.cos(angles).mean(), np.sin(angles).mean()])
            else:
                terms = np.sin(angles) if statistic == "volumes" else np.abs(np.cos(angles))
                assert_allclose(
                    np.divide(*found[row]), np.average(terms, weights=lengths), atol=1e-7
                )


@pytest.mark.parametrize("name", ["two_nn", "mind", "correlation_dimension", "pca_rank", "ess"])
def test_each_instruction_set_fits_small_sets_as_it_fits_a_whole_one(name, instruction_set):
    X = awkward.gaussian(np.random.default_rng(1), 90, 35) * 0.9 ** np.arange(35)
    options = {"pca_rank": {"rule": "participation"}, "ess": {"k": 12}}.get(name, {})
    found = fastid.pointwise(X, name, 41, **options).local[:9]
    lists = fastid.knn(X, 41).indices[:9]
    assert_allclose(found, [getattr(fastid, name)(X[line], **options).dimension for line in lists])
