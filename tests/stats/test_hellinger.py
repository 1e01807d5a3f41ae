import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from scipy.special import gamma

import fastid
from fastid import hellinger
from fastid.stats.ensemble import choose_ensemble


def squared(a, b):
    return hellinger(a, b, replicates=2).squared


def plain_squared(a, b):
    ks, weights, _ = choose_ensemble(min(len(a), len(b)), a.shape[1])
    weights = weights * gamma(ks) ** 2 / gamma(ks + 0.5) / gamma(ks - 0.5)
    white = np.linalg.cholesky(np.linalg.inv(np.atleast_2d(np.cov(np.vstack([a, b]).T))))
    a, b = a @ white, b @ white

    def affinity(own, other):
        radii = np.sort(cdist(own, own))[:, ks] / np.sort(cdist(own, other))[:, ks - 1]
        return np.sqrt((len(own) - 1) / len(other) * radii ** a.shape[1]).mean(axis=0) @ weights

    return 1 - (affinity(a, b) + affinity(b, a)) / 2


@given(st.integers(4, 150), st.integers(4, 150), st.integers(1, 4), st.sampled_from([0, 1, 30]))
def test_matches_a_plain_version(n_a, n_b, dimension, shift):
    rng = np.random.default_rng(n_a)
    a, b = rng.normal(size=(n_a, dimension)), rng.normal(shift, size=(n_b, dimension))
    assert squared(a, b) == pytest.approx(plain_squared(a, b))
    assert squared(b * 1e-200, a * 1e-200) == pytest.approx(squared(a, b))


@pytest.mark.parametrize("dimension", [1, 2, 3, 5])
@pytest.mark.parametrize(("shift", "width"), [(0, 1), (0.5, 1), (1, 1), (2, 1), (0, 2)])
def test_recovers_the_distance_of_gaussians(dimension, shift, width):
    rng, found = np.random.default_rng(0), []
    for _ in range(6):
        a, b = rng.normal(size=(2, 1000, dimension))
        b[:, 0] = width * b[:, 0] + shift
        found.append(squared(a, b))
    truth = 1 - np.sqrt(2 * width / (1 + width**2)) * np.exp(-(shift**2) / 4 / (1 + width**2))
    assert np.mean(found) == pytest.approx(truth, abs=0.015 + 0.15 * truth)


DRAWS = {
    "normal": lambda rng, n: rng.normal(size=n),
    "skewed": lambda rng, n: rng.beta(8, 1.5, n),
    "five levels": lambda rng, n: rng.integers(5, size=n),
    "an atom": lambda rng, n: np.minimum(rng.normal(size=n), 0.5),
}


@pytest.mark.parametrize("name", DRAWS)
def test_the_false_alarm_rate(name):
    rng, draw = np.random.default_rng(0), DRAWS[name]
    results = [hellinger(draw(rng, 90), draw(rng, 60), replicates=39, rng=rng) for _ in range(600)]
    assert 0.025 < np.mean([result.pvalue <= 0.05 for result in results]) < 0.075
    assert abs(np.mean([result.squared for result in results])) < 0.015


def test_the_papers_test_is_conservative_and_weak():
    rng = np.random.default_rng(0)

    def rate(test, shift):
        pairs = [(rng.normal(size=242), rng.normal(shift, size=182)) for _ in range(100)]
        return np.mean(
            [hellinger(*p, test=test, replicates=59, rng=rng).pvalue <= 0.05 for p in pairs]
        )

    assert rate("bootstrap", 0) <= 0.01
    assert rate("bootstrap", 0.5) < 0.45 < 0.6 < rate("permutation", 0.5)
    assert rate("bootstrap", 1.5) == 1


def test_units_and_redundant_columns_do_not_matter():
    a, b = np.random.default_rng(0).normal(size=(2, 250, 2)) + np.array([[[0, 0]], [[2, 0]]])
    widened = [np.c_[x * [1, 1e9], x.sum(axis=1), np.full(250, 0.1)] for x in (a, b)]
    assert squared(*widened) == pytest.approx(squared(a, b))
    assert squared(np.ones((9, 2)), np.ones((5, 2))) == pytest.approx(0)


def test_tied_values():
    rng, p, q = np.random.default_rng(0), np.array([0.6, 0.3, 0.1]), np.array([0.2, 0.3, 0.5])
    a, b = rng.choice(3, 4000, p=p), rng.choice(3, 3000, p=q)
    assert squared(a, b) == pytest.approx(1 - np.sqrt(p * q).sum(), abs=0.012)
    same, apart = hellinger([1] * 9, [1] * 20), hellinger([1] * 9, [2] * 20, rng=0)
    assert (same.squared, same.pvalue) == pytest.approx((0, 1))
    assert (apart.distance, apart.pvalue) == (1, 0.001)
    rounded = [np.round(rng.normal(shift, size=2000), 1) for shift in (0, 1)]
    assert squared(*rounded) == pytest.approx(0.118, abs=0.025)


def test_only_the_pvalue_is_random_and_threads_change_nothing():
    a, b = np.random.default_rng(0).normal(size=(2, 3000))
    results = [
        hellinger(a, b, replicates=99, rng=seed, n_threads=n)
        for seed, n in ((1, 1), (1, 7), (2, 2))
    ]
    assert results[0] == results[1] != results[2]
    assert results[0].squared == results[2].squared


def test_missing_values_and_bad_input():
    a, b = np.random.default_rng(0).normal(size=(2, 40))
    with pytest.warns(fastid.FastidWarning, match="1 invalid") as caught:
        result = hellinger(np.r_[a, np.nan], b.tolist())
    assert (result.squared, result.n_invalid, caught[0].filename) == (squared(a, b), 1, __file__)
    assert "n_samples=(40, 40)" in repr(result)
    with pytest.raises(ValueError, match="at least 4"):
        hellinger(a[:3], b)
    with pytest.raises(ValueError, match="a has 2 features"):
        hellinger(a.reshape(-1, 2), b)
