"""The adapter as a scikit-learn estimator, and where it is right and the original is not."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.neighbors import NearestNeighbors
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import fastid
from fastid import FastidWarning, skdim
from fastid.skdim import id as ids

SETTINGS = {"DANCo": {"random_state": 0, "D": 5}, "PH": {"nsteps": 8, "random_state": 0}}
LOCAL = ["MLE", "MOM", "MADA", "TLE", "ESS"]
# As in scikit-dimension, `transform` gives the dimension and not a transformed X.
SCALAR_CHECKS = [
    "check_methods_subset_invariance",
    "check_methods_sample_order_invariance",
    "check_transformer_general",
    "check_transformer_data_not_an_array",
    "check_transformer_preserve_dtypes",
]


@pytest.fixture(params=ids.__all__)
def estimator(request):
    return getattr(ids, request.param)(**SETTINGS.get(request.param, {}))


def pointwise(estimator, X, **options):
    return estimator.fit_transform_pw(X, **{"n_neighbors": 30} | options)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_scikit_learns_checks(estimator):
    check_estimator(estimator, expected_failed_checks=dict.fromkeys(SCALAR_CHECKS, "scalar"))


def test_clone_pickle_and_pipeline(estimator, cube):
    with pytest.raises(NotFittedError):
        estimator.transform()
    expected = clone(estimator).fit(StandardScaler().fit_transform(cube)).dimension_
    pipeline = make_pipeline(StandardScaler(), estimator).fit(pd.DataFrame(cube))
    assert_allclose(pickle.loads(pickle.dumps(pipeline)).transform(cube), expected)


def test_repeats_are_left_out_and_get_their_twins_value(estimator, cube):
    twins = np.r_[:100, 5, 5, 100:300, :30]
    expected = clone(estimator).fit(cube).dimension_
    with pytest.warns(FastidWarning, match="32 duplicate"):
        assert_allclose(estimator.fit(cube[twins]).dimension_, expected, rtol=1e-12)
    with pytest.warns(FastidWarning):
        found = pointwise(estimator, cube[twins], smooth=True)
        expected = pointwise(estimator, cube, smooth=True)
    assert_allclose(found, np.array(expected)[:, twins], rtol=1e-9)


@pytest.mark.parametrize("name", ["TwoNN", "lPCA", *LOCAL])
@pytest.mark.parametrize("metric", ["euclidean", "cityblock"])
def test_repeats_among_precomputed_neighbours(name, metric, cube):
    if (name, metric) == ("TLE", "cityblock"):
        pytest.skip("TLE refuses distances that are not those of X")

    def fit(X, k):
        arrays = NearestNeighbors(n_neighbors=k, metric=metric).fit(X).kneighbors()
        given = (
            {"precomputed_knn_arrays": arrays} if name in LOCAL else {"precomputed_knn": arrays[1]}
        )
        return np.array(pointwise(getattr(ids, name)(), X, smooth=True, **given))

    twins = np.r_[:300, 7]
    with pytest.warns(FastidWarning, match="1 duplicate"):
        found = fit(cube[twins], 31)
    assert np.isfinite(found).all()
    assert_array_equal(found[:, 7], found[:, -1])
    if metric == "euclidean":
        assert_allclose(found, fit(cube, 31)[:, twins], rtol=1e-6)
    elif name in LOCAL:
        assert_allclose(found, fit(cube, 30)[:, twins], rtol=1e-6)


def test_nan_is_refused_and_a_mask_is_kept(estimator, cube):
    spoiled = np.vstack([cube, np.full_like(cube[:1], np.nan)])
    for fit in (estimator.fit, lambda X: pointwise(estimator, X)):
        with pytest.raises(ValueError, match="Input X contains NaN"):
            fit(spoiled)
    expected = clone(estimator).fit(cube).dimension_
    with pytest.warns(FastidWarning, match="1 invalid"):
        assert_allclose(estimator.fit(np.ma.masked_invalid(spoiled)).dimension_, expected)


@pytest.mark.filterwarnings("ignore::RuntimeWarning:skdim")
@pytest.mark.parametrize("name", [*LOCAL, "CorrInt", "MiND_ML"])
def test_k_is_clamped_as_in_the_original(original, name, cube):
    with pytest.warns(FastidWarning, match="is too large"):
        found = getattr(ids, name)().fit(cube[:14]).dimension_
    assert_allclose(found, getattr(original.id, name)().fit(cube[:14]).dimension_, rtol=1e-5)


def test_nothing_stale_survives(cube):
    local = ids.MLE().fit(cube, smooth=True).fit(cube[:100])
    assert local.transform_pw().shape == (100,)
    assert not hasattr(local.set_params(neighborhood_based=False).fit(cube), "dimension_pw_")
    estimator = ids.GRIDE(multiscale=True).fit_pw(cube, smooth=True)
    assert not hasattr(estimator, "dimension_")
    whole = estimator.fit(cube).dimension_
    assert len(estimator.transform_pw()) == 2
    assert estimator.fit_pw(cube).transform_pw().shape == (300,)
    assert estimator.dimension_ == whole
    estimator.set_params(multiscale=False).fit(cube[:200])
    assert not hasattr(estimator, "dimension_pw_") and not hasattr(estimator, "scales_")
    assert not hasattr(estimator.fit_pw(cube), "dimension_")
    assert not hasattr(estimator.fit(np.r_[cube[:1], cube[1:2] * 2, cube[2:]]), "dimension_pw_")


def test_knn_finds_the_dimension_where_the_original_gives_noise(cube):
    assert ids.KNN().fit(cube).dimension_ == 3
    assert ids.KNN(5, np.arange(150, 271, 30), 5, 1).fit(cube).dimension_ == 3
    assert ids.KNN(ps=[4, 8, 14], M=3000, random_state=0).fit(cube).dimension_ in (2, 3)
    closed = ids.KNN().fit_pw(cube).dimension_pw_
    lists = skdim.get_nn(cube, 100)[1]
    assert_array_equal(closed[:30], [ids.KNN().fit(cube[line]).dimension_ for line in lists[:30]])


def test_rounding_errors_have_no_gaps_between_them(cube):
    for X in (cube, np.float32(cube)):
        assert ids.lPCA("maxgap").fit(X).dimension_ == 3
    assert ids.lPCA("ratio", 0.97).fit(np.float32(np.tile(cube, 2)) + 1e4).dimension_ == 3
    assert ids.lPCA("Fan").fit(cube * np.r_[100, np.ones(cube.shape[1] - 1)]).dimension_ == 1


def test_mind_says_when_it_stops_at_its_limit():
    with pytest.warns(FastidWarning, match="highest dimension allowed, 10"):
        assert ids.MiND_ML().fit(fastid.datasets.gaussian(500, 20, rng=0)).dimension_ == 10


def test_small_noise_and_guaranteed_convergence(cube):
    plain = ids.MLE().fit(cube).dimension_
    assert_allclose(ids.MLE("dnoiseGaussH", 1e-6).fit(cube).dimension_, plain, rtol=1e-8)
    haro, other = (
        ids.MLE("dnoiseGaussH", 0.02, None, name).fit(cube).dimension_
        for name in ("Haro", "guaranteed.convergence")
    )
    assert haro < plain < other < 1.1 * plain


def test_any_n_jobs_gives_the_same_values(cube):
    found = [ids.TwoNN().fit_transform_pw(cube, n_jobs=n) for n in (None, 1, -1, -2, 3)]
    assert_array_equal(found[1:], found[:-1])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda X: ids.TwoNN().fit_pw(X[:50]), "needs more than 100 samples"),
        (lambda X: ids.TwoNN().fit_pw(X, np.full((300, 9), 300)), "rows of X"),
        (lambda X: ids.TwoNN().fit_pw(X, skdim.get_nn(X, 9)[0]), "whole numbers"),
        (lambda X: ids.TwoNN().fit_pw(X, skdim.get_nn(X, 9)[1][:5], True), "for every row"),
        (lambda X: ids.TwoNN(dist=True).fit(X), "a first and a second distance"),
        (lambda X: ids.MLE().fit(X, comb="max"), "comb must be one of"),
        (lambda X: ids.MLE(integral_approximation="iteration").fit(X), "must be one of"),
        (lambda X: ids.CorrInt(DM=True).fit(X), "square"),
        (lambda X: ids.MADA(DM=True).fit(1 - cdist(X, X)), "similarities"),
        (lambda X: ids.ESS("b", 2).fit(X), "only for d=1"),
        (lambda X: ids.MOM().fit(np.ones_like(X)), "all rows are equal"),
    ],
)
def test_bad_input_is_named(cube, call, message):
    with pytest.raises(ValueError, match=message):
        call(cube)


def test_importing_it_leaves_warnings_alone_and_points_to_the_datasets():
    code = (
        "import warnings, scipy.stats, sklearn.linear_model; before = warnings.filters[:];"
        "from fastid import skdim; assert warnings.filters == before; skdim.datasets"
    )
    output = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "take it from scikit-dimension" in output.stderr


def test_precomputed_arrays_as_users_have_them(original, small):
    distances, indices = skdim.get_nn(small, 20)
    others = NearestNeighbors(n_neighbors=20).fit(small).kneighbors(small + 0.02)
    cases = [("MLE", (distances, indices * 1.0)), ("MOM", (distances, None)), ("MLE", others)]
    for name, arrays in [*cases, ("MLE", (others[0][:9], others[1][:9])), ("ESS", (None, indices))]:
        fits = (
            getattr(one, name)().fit(small, None, arrays, False, 20) for one in (ids, original.id)
        )
        assert_allclose(*(fit.dimension_pw_ for fit in fits))
    uneven = [line[: 12 + row % 5] for row, line in enumerate(indices)]
    assert_allclose(*(one.asPointwise(small, one.id.TwoNN(), uneven) for one in (skdim, original)))


def test_a_subclasses_fit_is_what_fit_pw_runs(small):
    class Raised(ids.TwoNN):
        def fit(self, X, y=None):
            self.dimension_ = super().fit(X).dimension_ + 100
            return self

    assert_allclose(pointwise(Raised(), small), pointwise(ids.TwoNN(), small) + 100)


@pytest.mark.filterwarnings("ignore::fastid.FastidWarning")
def test_a_masked_row_has_no_smoothed_value(cube):
    X = np.ma.array(cube, copy=True)
    X[5, 0] = np.ma.masked
    for fitted in (skdim.id.MLE().fit(X, smooth=True), skdim.id.lPCA().fit_pw(X, smooth=True)):
        assert np.flatnonzero(np.isnan(fitted.dimension_pw_smooth_)).tolist() == [5]
