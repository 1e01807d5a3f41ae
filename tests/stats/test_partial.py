import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastid
from fastid import datasets, partial_correlation
from fastid.stats import Moments, correlation_threshold


def mixed(n_rows, n_columns, seed):
    rng = np.random.default_rng(seed)
    mixing = np.eye(n_columns) + rng.normal(size=(n_columns, n_columns)) / n_columns
    return rng.normal(size=(n_rows, n_columns)) @ mixing


@given(st.sampled_from([2, 3, 18, 50, 140]), st.integers(20, 3000), st.integers(0, 99))
def test_equals_the_correlation_of_residuals(n_columns, more_rows, seed):
    X = mixed(n_columns + more_rows, n_columns, seed)
    others = np.column_stack([np.ones(len(X)), X[:, 1:-1]])
    residuals = X[:, [0, -1]] - others @ np.linalg.lstsq(others, X[:, [0, -1]], rcond=None)[0]
    matrix = partial_correlation(X).matrix
    assert matrix[0, -1] == pytest.approx(np.corrcoef(residuals.T)[0, 1])
    assert np.array_equal(matrix.diagonal(), np.ones(n_columns))
    np.testing.assert_allclose(matrix, matrix.T, atol=1e-15)


@pytest.mark.parametrize(
    ("n", "p", "published"),
    [
        (262_000, 18, 0.0070),
        (6_500_000, 18, 0.0014),
        (262_000, 50, 0.0080),
        (6_500_000, 50, 0.0016),
    ],
)
def test_the_papers_four_thresholds(n, p, published):
    assert round(correlation_threshold(n, p * (p - 1) // 2, n_conditioned=p - 2), 4) == published


@pytest.mark.parametrize(("n", "least"), [(30, 0.02), (100, 0.035), (1000, 0.035)])
def test_the_false_alarm_rate(n, least):
    rng = np.random.default_rng(0)
    alarms = [partial_correlation(rng.normal(size=(n, 18))).passed.sum() > 18 for _ in range(2000)]
    assert least < np.mean(alarms) < 0.065


def test_a_markov_chain_keeps_only_its_links():
    result = partial_correlation(datasets.gaussian(5000, 6, rng=0).cumsum(axis=1))
    assert np.array_equal(result.significant != 0, np.abs(np.subtract.outer(*[range(6)] * 2)) < 2)
    assert "5 of 15 pairs" in repr(result)
    assert len(result.to_table()) == 15
    assert np.array_equal(result.plot().images[0].get_array(), result.significant)


def test_the_centre_pixels_column_as_patches():
    rng = np.random.default_rng(0)
    first = rng.normal(size=(90, 90))
    second = np.roll(first, 1, axis=1) + rng.normal(size=first.shape)
    patches = partial_correlation(fastid.extract_patches([first, second]), 1e-3).center_patches()
    assert np.argwhere(patches[0, 1]).tolist() == [[1, 2]]
    assert np.argwhere(patches[1, 0]).tolist() == [[1, 0]]
    with pytest.raises(ValueError, match="not the square patches"):
        partial_correlation(mixed(50, 6, 0)).center_patches()


def test_units_offsets_layouts_and_threads_do_not_matter(instruction_set):
    X = mixed(40_000, 5, 0)
    expected = partial_correlation(X, n_threads=1).matrix
    assert np.array_equal(partial_correlation(X, n_threads=7).matrix, expected)
    for same in (X * [1e-300, 1, 1e300, 1e-9, 7], X + 1e7, np.asfortranarray(X), X.astype(">f8")):
        np.testing.assert_allclose(partial_correlation(same).matrix, expected, atol=1e-9)
    single = (X + 1e4).astype(np.float32)
    np.testing.assert_allclose(
        partial_correlation(single).matrix, partial_correlation(single.astype(float) - 1e4).matrix
    )


def test_invalid_rows_are_left_out_and_repeats_kept():
    X = np.ma.array(np.rint(mixed(500, 3, 0)))
    X[0, 1], X[1, 2] = np.nan, np.ma.masked
    with pytest.warns(fastid.FastidWarning, match="2 invalid") as caught:
        result = partial_correlation(X)
    assert (result.n_samples, result.n_invalid, caught[0].filename) == (498, 2, __file__)
    assert np.array_equal(result.matrix, partial_correlation(X.data[2:]).matrix)


X = mixed(50, 4, 0)


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (X[:4], "more rows than columns"),
        (X[:, :1], "two or more columns"),
        (np.c_[X, np.full(50, 0.1)], "column 4 of X is constant"),
        (np.c_[X, X[:, 0] - 3 * X[:, 2]], "singular: its columns 0, 2, 4"),
        (np.c_[X, np.full(50, np.nan)], "column 4 is masked or not finite"),
    ],
)
def test_bad_input_is_named(X, message):
    with pytest.raises(ValueError, match=message):
        partial_correlation(X)


def test_moments_merge():
    parts = mixed(30, 4, 0) + 1, mixed(70, 4, 1)
    merged = Moments.from_sums(sum(Moments.of_rows(part).to_sums() for part in parts))
    np.testing.assert_allclose(merged.scatter, 99 * np.cov(np.vstack(parts).T))
    np.testing.assert_allclose(merged.mean, np.vstack(parts).mean(axis=0))
