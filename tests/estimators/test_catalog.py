"""What holds for every estimator: the rules for samples, the metrics, and the result."""

import pickle
import warnings

import awkward
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.metrics import pairwise_distances
from sklearn.neighbors import NearestNeighbors

import fastid
from fastid import FastidWarning, datasets
from fastid.estimators.catalog import ESTIMATORS
from fastid.estimators.neighborhoods import find_neighborhoods
from fastid.estimators.pca_rank import RULES

OPTIONS = {
    "danco": {"rng": 0, "max_dimension": 6},
    "persistence": {"rng": 0, "replicates": 3},
    "mom": {"k": 25},
    "ess": {"k": 25},
}
every_estimator = pytest.mark.parametrize("name", ESTIMATORS)
BY_NEIGHBOURS = [name for name, entry in ESTIMATORS.items() if not entry.linear]


def run(name, X, **options):
    return getattr(fastid, name)(X, **OPTIONS.get(name, {}), **options)


def around(name, X, **options):
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".* neighbourhoods have no value")
        return fastid.pointwise(X, name, 30, **OPTIONS.get(name, {}), **options)


@every_estimator
def test_a_sphere_has_its_dimension(name):
    X = datasets.sphere(1500, 3, n_features=8, rng=0)
    expected = 4 if ESTIMATORS[name].linear else 3
    assert_allclose(run(name, X).dimension, expected, rtol=0.12)


@every_estimator
@pytest.mark.parametrize("scale", [1e-200, 1e-15, 1e-4, 1e15, 1e200])
def test_units_do_not_matter(name, cube, scale):
    assert_allclose(run(name, cube * scale).dimension, run(name, cube).dimension, rtol=1e-7)
    assert_allclose(around(name, cube[:50] * scale).local, around(name, cube[:50]).local, rtol=1e-6)


@every_estimator
def test_offsets_and_layouts_do_not_matter(name, cube):
    for stored in (cube + 1e7, np.asfortranarray(cube + 1e2).astype(">f4")):
        centred = stored - stored[0].astype(float)
        assert_allclose(run(name, stored).dimension, run(name, centred).dimension, rtol=1e-7)
        assert_allclose(
            around(name, stored[:50]).local, around(name, centred[:50]).local, rtol=1e-6
        )


@every_estimator
@pytest.mark.parametrize("estimate", [run, around])
def test_repeats_and_invalid_rows_are_left_out(name, estimate, cube):
    twins = np.r_[:50, 3, 3, 50:298]
    X = np.ma.array(np.vstack([cube[twins], np.full_like(cube[:2], np.nan), cube[-2:]]))
    X[-2:, 0] = np.ma.masked
    with pytest.warns(FastidWarning, match="2 duplicate and 4 invalid") as caught:
        found = estimate(name, X.reshape(4, 76, -1).transpose(0, 2, 1), axis=1)
    assert [warning.filename for warning in caught] == [__file__]
    expected = estimate(name, cube[:298])
    assert (found.n_samples, found.n_duplicates, found.n_invalid) == (298, 2, 4)
    assert_allclose(found.dimension, expected.dimension, rtol=1e-12)
    if getattr(found, "local", None) is not None:
        assert found.local.shape == (4, 76)
        assert_allclose(found.local.ravel(), [*expected.local[twins], *[np.nan] * 4], rtol=1e-9)


@every_estimator
def test_threads_do_not_change_a_bit(name):
    X = datasets.cube(3000, 4, n_features=12, noise=0.01, rng=0)
    for estimate, rows in ((run, X), (around, X[:700])):
        one, *others = (estimate(name, rows, n_threads=n) for n in (1, 2, 7))
        for other in others:
            assert one.dimension == other.dimension
            assert_array_equal(getattr(one, "local", None), getattr(other, "local", None))


@every_estimator
@pytest.mark.parametrize(
    ("X", "message"),
    [
        (np.ones((200, 3)), "all rows are equal"),
        (np.ones((0, 3)), "empty"),
        (np.ones((1, 3)), "distinct rows"),
        (np.arange(200.0), "1-D"),
        (np.c_[np.arange(200.0), np.full(200, np.nan)], "column 1"),
        (np.ones((200, 3), complex), "complex"),
    ],
)
def test_what_has_no_dimension_is_refused(name, X, message):
    with pytest.raises(ValueError, match=message):
        run(name, X)


@every_estimator
def test_one_column(name):
    X = np.random.default_rng(0).random((1000, 1))
    assert_allclose(run(name, X).dimension, 1, atol=1 if name == "fisher_separability" else 0.2)


@pytest.mark.filterwarnings("ignore::fastid.FastidWarning")
@every_estimator
@given(X=awkward.samples(), estimate=st.sampled_from([run, around]))
def test_any_samples_give_a_positive_number_or_a_reason(name, X, estimate):
    try:
        found = estimate(name, X[:120])
    except ValueError as error:
        assert ";" in str(error) or ":" in str(error)
    else:
        assert 0 < found.dimension < 1e7


@pytest.mark.parametrize("name", ["two_nn", "gride", "mind", "mom", "mada", "tle", "danco"])
def test_a_lattice_is_refused_or_warned_of(name):
    X = 0.1 * np.indices((12, 12, 12)).reshape(3, -1).T
    with pytest.raises((ValueError, FastidWarning), match="tie"):
        run(name, X)


@every_estimator
def test_the_result_can_be_shown_and_stored(name, cube):
    found = pickle.loads(pickle.dumps(run(name, cube)))
    assert "n_samples=300" in repr(found) and len(found.to_table())
    if name in ("gride", "mind", "correlation_dimension"):
        with pytest.raises(ValueError, match="nothing to draw"):
            found.plot()
    else:
        assert found.plot().has_data()


@pytest.mark.parametrize("name", BY_NEIGHBOURS)
@pytest.mark.parametrize("estimate", [run, around])
def test_a_matrix_gives_what_its_samples_give(name, estimate, cube):
    X = np.vstack([cube[:150], cube[:9]])
    with pytest.warns(FastidWarning, match="9 duplicate"):
        expected = estimate(name, X)
    # These distances come from products, so that those of repeats are not all 0.
    matrix = np.pad(pairwise_distances(X), (0, 1), constant_values=np.nan)
    with pytest.warns(FastidWarning, match="9 duplicate and 1 invalid"):
        found = estimate(name, matrix, metric="precomputed")
    rtol = 0.02 if name == "correlation_dimension" else 1e-6
    assert_allclose(found.dimension, expected.dimension, rtol=rtol)


@pytest.mark.parametrize("name", BY_NEIGHBOURS)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_cosine_ignores_length_even_in_telling_repeats(name, dtype):
    rng = np.random.default_rng(0)
    X = datasets.sphere(300, 3, rng=rng)
    stretched = X[np.r_[:300, :40, :20]] * 10 ** rng.uniform(-20, 20, (360, 1))
    with pytest.warns(FastidWarning, match="60 duplicate and 1 invalid"):
        found = run(name, np.vstack([stretched, np.zeros(4)], dtype=dtype), metric="cosine")
    assert_allclose(found.dimension, run(name, X).dimension, rtol=1e-3)


@pytest.mark.parametrize("name", ["mle", "two_nn", "gride", "mind", "mom", "mada", "noisy_mle"])
def test_a_done_search_gives_the_same(name, cube):
    assert_allclose(run(name, fastid.knn(cube, 40)).dimension, run(name, cube).dimension)
    with pytest.raises(ValueError, match="search with a larger k"):
        run(name, fastid.knn(cube, 1))


@pytest.mark.parametrize("name", ["tle", "ess", "danco", "persistence", "correlation_dimension"])
def test_others_need_the_samples(name, cube):
    with pytest.raises(ValueError, match="samples themselves"):
        run(name, fastid.knn(cube, 40))
    found = run(name, cube, neighbors=fastid.knn(cube, 26))
    assert_allclose(found.dimension, run(name, cube).dimension, rtol=1e-9)


@pytest.mark.parametrize(
    "call",
    [
        lambda X, **metric: fastid.mle_curve(X, 50, **metric).inverse,
        lambda X, **metric: fastid.mle(X, sample=0.2, rng=0, **metric).local,
        lambda X, **m: fastid.graph_length(X, 2, sizes=[5, 9], replicates=9, rng=0, **m).lengths,
        lambda X, **metric: fastid.local_dimension(X, 30, **metric).continuous,
        lambda X, **metric: fastid.local_dimension(X, 30, edges="closed", **metric).continuous,
        lambda X, **metric: fastid.scale_curve(X, "decimation", rng=0, **metric).dimension,
        lambda X, **metric: fastid.knn(X, 7, **metric),
    ],
)  # fmt: skip
def test_the_other_functions_take_both_metrics(call):
    X = datasets.gaussian(900, 4, rng=0)
    units = X / np.linalg.norm(X, axis=1, keepdims=True)
    expected = call(units)
    assert_allclose(call(X, metric="cosine"), expected, rtol=1e-4)
    assert_allclose(call(cdist(units, units).T, metric="precomputed"), expected, rtol=1e-4)


def test_searches_by_matrix_and_by_cosine_keep_repeats():
    X = np.random.default_rng(0).integers(1, 4, (200, 3))
    assert_array_equal(fastid.knn(cdist(X, X), 12, metric="precomputed"), fastid.knn(X, 12))
    index = pickle.loads(pickle.dumps(fastid.Index(X, metric="cosine")))
    expected = np.sort(cdist(X[:9] * 5, X, "cosine"))[:, :30]
    assert_allclose(index.query(X[:9] * 5, 30).distances ** 2 / 2, expected, atol=1e-15)
    with pytest.raises(ValueError, match="no direction"):
        index.query(np.zeros(3), 1)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda D: D[:, :-1], "square"),
        (lambda D: np.exp(-D), "similarities"),
        (lambda D: D - 0.3 * (D > 0), "never negative"),
        (np.triu, "symmetric"),
        (lambda D: np.where(D > 1, np.inf, D), "missing or infinite"),
    ],
)
def test_a_matrix_that_holds_no_distances_is_refused(cube, spoil, message):
    with pytest.raises(ValueError, match=message):
        fastid.mle(spoil(cdist(cube, cube)), metric="precomputed")


def test_a_metric_that_fails_stops_the_call(cube):
    calls = iter(range(100_000))

    def metric(a, b):
        next(calls, None) is None and 1 / 0
        return np.abs(a - b).max()

    with pytest.raises(ZeroDivisionError):
        fastid.persistence(cube, metric=metric)


@pytest.mark.parametrize("rule", RULES)
def test_every_rule_finds_a_plain_rank(rule):
    rng = np.random.default_rng(0)
    signal = rng.normal(size=(600, 3)) @ np.linalg.qr(rng.normal(size=(40, 3)))[0].T
    X = signal + (0.4 if rule == "sc_rmt" else 0.02) * rng.normal(size=signal.shape)
    options = {"share": 0.9, "signal": 0.999} if rule == "fan" else {}
    assert_allclose(fastid.pca_rank(X, rule, rng=0, **options).dimension, 3, atol=0.2)


def test_a_rank_of_0_is_never_silent(cube):
    with pytest.warns(FastidWarning, match="no component stands out"):
        assert fastid.pca_rank(cube, "marchenko_pastur").dimension == 0


def test_compare_seeds_a_random_rule():
    X, options = datasets.gaussian(40, 6, rng=0), {"rule": "parallel", "replicates": 1}
    found = [fastid.compare(X, {"pca_rank": options}, rng=0).lines() for _ in range(12)]
    assert all(lines == found[0] for lines in found)


def test_neighbourhoods_that_all_tie_have_no_dimension():
    with pytest.raises(ValueError, match="tied"):
        fastid.pointwise(np.eye(40), "graph_length", 20)
    with pytest.raises(ValueError, match="tied"):
        fastid.local_dimension(np.eye(40), 20, estimator="mle", k=5)


def test_several_powers_are_averaged_apart(cube):
    both = around("persistence", cube, gamma=[0.5, 1]).dimension
    assert_allclose(both, [around("persistence", cube, gamma=g).dimension for g in (0.5, 1)])


def test_repeats_that_another_librarys_rounding_keeps_apart():
    X = datasets.cube(500, 5, n_features=20, rng=0)
    repeated = np.vstack([X, X[:50], X[:9]])
    matrix = np.sqrt(2 * pairwise_distances(np.float32(repeated), metric="cosine"))
    search = NearestNeighbors(n_neighbors=40).fit(repeated).kneighbors()
    for data, metric, expected in [
        (matrix, "precomputed", fastid.two_nn(X, metric="cosine")),
        (search, "euclidean", fastid.two_nn(X)),
        ((search[0], search[1] * 1.0), "euclidean", fastid.two_nn(X)),
    ]:
        with pytest.warns(FastidWarning, match="59 duplicate"):
            assert_allclose(fastid.two_nn(data, metric=metric).dimension, expected.dimension, 1e-3)


@given(awkward.samples(least_rows=30))
def test_a_matrix_has_no_more_repeats_than_its_samples(X):
    matrix = cdist(*[np.unique(X, axis=0)] * 2)
    # Rows that are very near each other, for their distance from the rest, may be beyond telling.
    n_clear = np.sum(np.sort(matrix)[:, min(1, len(matrix) - 1)] > 1e-4 * np.median(matrix, axis=1))
    assert n_clear <= find_neighborhoods(cdist(X, X), -1, 0, "precomputed").n_samples <= len(matrix)


@pytest.mark.parametrize("far", [1e4, 1e5, 1e33])
def test_an_outlier_makes_no_repeats_in_a_matrix(cube, far):
    X = np.vstack([cube, cube[0] + far])
    assert fastid.two_nn(cdist(X, X), metric="precomputed").n_duplicates == 0
