import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.multivariate.cancorr import CanCorr
from statsmodels.regression.linear_model import OLS

import fastid
from fastid import cca
from fastid.stats.thresholds import roy_threshold


def linked(n, n_x, n_y, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, n_x)) @ (np.eye(n_x) + 0.2)
    return X + 5, rng.normal(size=(n, n_y)) + X @ rng.normal(scale=0.3 / n_x, size=(n_x, n_y))


@given(st.sampled_from([2, 9, 70]), st.sampled_from([3, 9, 90]), st.integers(0, 99))
def test_matches_statsmodels(n_x, n_y, seed):
    X, Y = linked(400, n_x, n_y, seed)
    ours, theirs = cca(X, Y), CanCorr(Y, X)
    np.testing.assert_allclose(ours.correlations, theirs.cancorr, atol=1e-10)
    tests = theirs.corr_test()
    assert ours.pvalues[0] == pytest.approx(tests.stats_mv.iloc[0, -1], rel=1e-6)
    if n_x == n_y:  # otherwise its later tests change when X and Y are swapped
        np.testing.assert_allclose(ours.pvalues, tests.stats["Pr > F"].to_numpy(float), rtol=1e-6)
    variates = np.hstack([X @ ours.x_vectors, Y @ ours.y_vectors])
    one, rho = np.eye(min(n_x, n_y)), np.diag(ours.correlations)
    np.testing.assert_allclose(np.cov(variates.T), np.block([[one, rho], [rho, one]]), atol=1e-9)


@pytest.mark.parametrize("test", ["wilks", "roy"])
@pytest.mark.parametrize("n_y", [1, 2, 3])
def test_one_column_gives_the_regressions_f_test(test, n_y):
    X, Y = linked(60, 1, n_y, 1)
    expected = OLS(X[:, 0], np.c_[np.ones(60), Y]).fit().f_pvalue
    assert cca(X[:, 0], Y, test=test).pvalues[0] == pytest.approx(expected)


def test_signs_are_fixed_and_units_do_not_matter():
    X, Y = linked(300, 9, 9, 0)
    first, units = cca(X, Y), 10.0 ** np.linspace(-200, 200, 9)
    other = cca(X[::-1, ::-1] * units, -Y[::-1])
    np.testing.assert_allclose((other.x_vectors * units[:, None])[::-1], first.x_vectors)
    np.testing.assert_allclose(other.y_vectors, -first.y_vectors)
    loadings = np.corrcoef(X.T, (X @ first.x_vectors).T)[:9, 9:]
    assert np.array_equal(loadings.max(axis=0), np.abs(loadings).max(axis=0))
    assert np.array_equal(first.y_patches[2].ravel(), first.y_vectors[:, 2])


@pytest.mark.parametrize(("n", "expected"), [(30, 0.9414), (100, 0.5973), (1000, 0.1976)])
def test_roys_thresholds(n, expected):
    assert roy_threshold(n, 9, 9, 0.05) == pytest.approx(expected, abs=2e-4)


@pytest.mark.parametrize("test", ["wilks", "roy"])
@pytest.mark.parametrize(("n", "n_x", "n_y"), [(30, 9, 9), (300, 9, 9), (40, 1, 5), (60, 2, 3)])
def test_the_false_alarm_rate(test, n, n_x, n_y):
    rng = np.random.default_rng(0)
    results = [
        cca(rng.normal(size=(n, n_x)), rng.normal(size=(n, n_y)), test=test) for _ in range(1500)
    ]
    assert 0.025 < np.mean([r.pvalues[0] <= 0.05 for r in results]) < 0.065
    if test == "roy":
        assert all((r.pvalues[0] < 0.05) == (r.correlations[0] > r.threshold) for r in results)
    if n_x == 9:
        assert np.mean([r.correlations[0] > r.pairwise_threshold for r in results]) > 0.99


@pytest.mark.parametrize("test", ["wilks", "roy"])
def test_later_correlations_are_tested_too(test):
    rng, found = np.random.default_rng(0), []
    for _ in range(600):
        X, Y = rng.normal(size=(2, 200, 4))
        Y[:, 0] += X[:, 1]
        found.append(cca(X, Y, test=test).pvalues[:2] <= 0.05)
    first, second = np.mean(found, axis=0)
    assert first == 1
    assert 0.02 < second < 0.075


def test_identical_sets_and_missing_rows():
    X, Y = linked(100, 3, 3, 0)
    same = cca(X, X)
    np.testing.assert_allclose([same.correlations, same.pvalues], [[1] * 3, [0] * 3], atol=1e-12)
    Y[0] = np.inf
    with pytest.warns(fastid.FastidWarning, match="1 invalid"):
        result = cca(X, Y)
    assert np.array_equal(result.correlations, cca(X[1:], Y[1:]).correlations)
    assert (result.n_invalid, len(result.to_table())) == (1, 3)
    assert "3 pairs" in repr(result)
    assert np.array_equal(result.plot().lines[0].get_ydata(), result.correlations)


X, Y = linked(50, 3, 3, 0)


@pytest.mark.parametrize(
    ("sets", "options", "message"),
    [
        ((X[:7], Y[:7]), {}, "need more than 7 rows"),
        ((X, Y[1:]), {}, "same rows"),
        ((X, np.c_[Y, Y[:, 1]]), {}, "Y is singular: its columns 1, 3"),
        ((X * [1, 0, 1], Y), {}, "column 1 of X is constant"),
        ((X, Y), {"test": "pairwise"}, "test must be"),
        ((X, Y), {"alpha": 5}, "alpha must be"),
    ],
)
def test_bad_input_is_named(sets, options, message):
    with pytest.raises(ValueError, match=message):
        cca(*sets, **options)
