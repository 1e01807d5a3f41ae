"""The adapter beside scikit-dimension, over a grid of parameters and samples."""

import inspect
import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

from fastid import skdim

pytestmark = pytest.mark.filterwarnings(
    "ignore::RuntimeWarning", "ignore:the estimate stopped", "ignore:by the rule .* the rank is 0"
)

TREES = {"nsteps": 4, "subsamples": 3, "random_state": 0}
GLOBAL = [
    ("TwoNN", {}),
    ("TwoNN", {"discard_fraction": 0.3}),
    ("TwoNN", {"method": "mle"}),
    ("TwoNN", {"method": "mle", "discard_fraction": 0}),
    ("GRIDE", {}),
    ("GRIDE", {"n1": 4}),
    ("GRIDE", {"n1": 3, "n2": 17, "multiscale": True, "range_max": 20}),
    ("MiND_ML", {}),
    ("MiND_ML", {"k": 5, "D": 30}),
    ("MiND_ML", {"k": 1, "D": 3}),
    ("MiND_ML", {"ver": "MLi"}),
    ("DANCo", {"ver": "MIND_MLk"}),
    ("DANCo", {"ver": "MIND_MLi", "k": 6}),
    ("FisherS", {}),
    ("FisherS", {"conditional_number": 50, "limit_maxdim": True}),
    ("FisherS", {"project_on_sphere": 0, "alphas": np.array([[0.3, 0.5, 0.7, 0.8]])}),
    *[("lPCA", {"ver": ver}) for ver in ["FO", "ratio", "maxgap", "participation_ratio", "Kaiser"]],
    *[("lPCA", {"ver": ver}) for ver in ["broken_stick", "MP", "GD", "KN", "Minka", "denoised"]],
    *[("lPCA", {"ver": ver, "noise_var": 1e-3}) for ver in ["MP", "GD", "KN", "denoised"]],
    *[("lPCA", {"ver": ver, "center": False}) for ver in ["participation_ratio", "MP", "Minka"]],
    ("lPCA", {"ver": "FO", "alphaFO": 0.3}),
    ("lPCA", {"ver": "ratio", "alphaRatio": 0.97}),
    ("lPCA", {"ver": "Fan"}),
    ("lPCA", {"ver": "Fan", "alphaFan": 2, "betaFan": 0.9, "PFan": 0.99}),
    ("lPCA", {"ver": "KN", "alphaKN": 0.001}),
    ("PH", TREES),
    ("PH", TREES | {"alpha": [0.5, 2], "n_range_min": 0.1}),
    (
        "PH",
        TREES | {"metric": "cityblock", "range_type": "num", "n_range_min": 9, "n_range_max": 40},
    ),
]
LOCAL = [
    ("MLE", {}, {}),
    ("MLE", {}, {"n_neighbors": 2}),
    ("MLE", {"unbiased": True}, {"n_neighbors": 7, "smooth": True}),
    ("MLE", {"unbiased": True}, {"comb": "mean"}),
    ("MLE", {"sigma": 1}, {"comb": "median", "n_neighbors": 100}),
    ("MLE", {"neighborhood_based": False, "K": 8}, {}),
    ("MOM", {}, {}),
    ("MOM", {}, {"n_neighbors": 9, "comb": "median", "smooth": True}),
    ("MADA", {}, {"smooth": True}),
    ("MADA", {}, {"n_neighbors": 7, "comb": "median"}),
    ("TLE", {}, {}),
    ("TLE", {"epsilon": 1e-9}, {"n_neighbors": 45, "smooth": True}),
    ("TLE", {}, {"n_neighbors": 3, "comb": "median"}),
    ("ESS", {}, {"n_neighbors": 12, "smooth": True}),
    ("ESS", {"ver": "b"}, {"n_neighbors": 35}),
    ("ESS", {"d": 2}, {"n_neighbors": 8, "comb": "median"}),
]
# The original's optimiser stops early, and its smallest variances are rounding errors.
LOOSER = {"MiND_ML": 1e-4, "DANCo": 1e-4}
UNCOMPARED = "reg_", "random_state_", "calibration_data_", "gap_"


def label(value):
    return ",".join(f"{k}={v}" for k, v in value.items()) if isinstance(value, dict) else None


def fitted(estimator):
    return {name: value for name, value in vars(estimator).items() if name.endswith("_")}


def assert_same_fit(ours, theirs, rtol=1e-6):
    assert fitted(ours).keys() == fitted(theirs).keys()
    for name, expected in fitted(theirs).items():
        if isinstance(expected, str):
            assert getattr(ours, name) == expected
        elif name not in UNCOMPARED:
            floor = 1e-10 * np.nanmax(np.abs(np.asarray(expected, float)))
            assert np.shape(getattr(ours, name)) == np.shape(expected), name
            assert_allclose(getattr(ours, name), expected, rtol, floor, err_msg=name)
    assert np.asarray(ours.dimension_).dtype.kind == np.asarray(theirs.dimension_).dtype.kind


def stuck(name, dimension):
    """The original's optimiser never leaves a start of 1 or 2 downward."""
    return (name in LOOSER) & np.isin(dimension, [1, 2]) & (np.asarray(dimension).dtype == float)


def both(original, name, parameters):
    return getattr(skdim.id, name)(**parameters), getattr(original.id, name)(**parameters)


def test_the_signatures_are_the_same_but_for_n_jobs(original):
    def defaults(function):
        parameters = inspect.signature(function).parameters.values()
        return [(p.name, p.kind, p.name == "n_jobs" or p.default) for p in parameters]

    classes = dict(inspect.getmembers(original.id, inspect.isclass))
    assert sorted(classes) == sorted(skdim.id.__all__)
    for name, theirs in classes.items():
        ours = getattr(skdim.id, name)
        assert defaults(ours) == defaults(theirs)
        for method, function in inspect.getmembers(theirs, inspect.isfunction):
            if not method.startswith(("_", "set_")):
                assert defaults(getattr(ours, method)) == defaults(function), (name, method)
    for name in ("get_nn", "asPointwise"):
        assert defaults(getattr(skdim, name)) == defaults(getattr(original, name))


@pytest.mark.parametrize(("name", "parameters"), GLOBAL, ids=label)
def test_global_fits(original, X, name, parameters):
    ours, theirs = (estimator.fit(X) for estimator in both(original, name, parameters))
    if np.any(stuck(name, theirs.dimension_)):
        assert 0 < theirs.dimension_ - ours.dimension_ < 0.5
        return
    assert_same_fit(ours, theirs, LOOSER.get(name, 1e-6))
    if name == "lPCA":
        assert_allclose(ours.gap_[:2], theirs.gap_[:2], rtol=1e-6)


@pytest.mark.parametrize(("name", "parameters"), GLOBAL, ids=label)
def test_pointwise_fits(original, X, name, parameters):
    lists = skdim.get_nn(X, 45)[1]
    ours, theirs = both(original, name, parameters)
    some = slice(None, None, len(X) // 5)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".* neighbourhoods have no value")
        found = ours.fit_transform_pw(X, n_neighbors=45)
    expected = theirs.fit_transform_pw(X, lists[some], n_neighbors=45)
    if name == "PH":
        expected[expected < 0] = np.nan
    found = np.where(stuck(name, expected), np.ceil(found[some]), found[some])
    assert_allclose(found, expected, LOOSER.get(name, 1e-6))


@pytest.mark.parametrize(("name", "parameters", "options"), LOCAL, ids=label)
def test_local_fits(original, X, name, parameters, options):
    if name == "ESS":
        X = X[:60]
    if not parameters.get("neighborhood_based", True):
        X = X[:, :15]  # on wider rows the original's d(i, j) is not its d(j, i)
    assert_same_fit(*(one.fit(X, **options) for one in both(original, name, parameters)))


@pytest.mark.parametrize("name", ["MLE", "MOM", "MADA", "TLE", "ESS"])
def test_local_estimators_on_neighbourhoods_and_precomputed_arrays(original, small, name):
    ours, theirs = both(original, name, {})
    arrays = original.get_nn(small, 22)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "n_neighbors=100 is too large")
        assert_same_fit(*(one.fit(small, None, arrays, True) for one in (ours, theirs)))
        assert_allclose(ours.fit_transform(small[:30]), theirs.fit_transform(small[:30]))
        found = skdim.asPointwise(small, ours, n_neighbors=22)
    assert_allclose(found[:3], original.asPointwise(small, theirs, arrays[1][:3]), rtol=1e-6)


@pytest.mark.parametrize("name", ["MLE", "MOM", "ESS"])
def test_precomputed_arrays_of_another_metric_are_used_as_given(original, small, name):
    distances = cdist(small, small, "cityblock")
    arrays = np.sort(distances)[:, 1:12], np.argsort(distances)[:, 1:12]
    assert_same_fit(*(one.fit(small, None, arrays, True, 11) for one in both(original, name, {})))


@pytest.mark.parametrize("ranks", [{}, {"k1": 3, "k2": 30}])
def test_the_correlation_dimension(original, X, ranks):
    """Only a matrix keeps the original from counting, by rounding, a pair that is at the radius."""
    matrix = cdist(X, X)
    expected = original.id.CorrInt(**ranks, DM=True).fit(matrix).dimension_
    assert_allclose(skdim.id.CorrInt(**ranks).fit(X).dimension_, expected, rtol=1e-9)
    assert_allclose(skdim.id.CorrInt(**ranks, DM=True).fit(matrix).dimension_, expected, rtol=1e-9)
    assert_allclose(original.id.CorrInt(**ranks).fit(X).dimension_, expected, rtol=0.01)
    lists = skdim.get_nn(X, 45)[1][:20]
    expected = [
        original.id.CorrInt(**ranks, DM=True).fit(matrix[np.ix_(line, line)]).dimension_
        for line in lists
    ]
    assert_allclose(skdim.id.CorrInt(**ranks).fit_transform_pw(X, lists), expected, rtol=1e-6)


def test_distances_in_place_of_samples(original, X):
    matrix, radii = cdist(X, X), skdim.get_nn(X, 2)[0]
    ours, theirs = both(original, "MADA", {"DM": True})
    assert_same_fit(ours.fit(matrix), theirs.fit(matrix.copy()))
    assert not matrix.diagonal().any()
    assert_same_fit(*(one.fit(radii) for one in both(original, "TwoNN", {"dist": True})))


@pytest.mark.parametrize("ver", ["FO", "Fan", "maxgap", "MP", "GD", "KN", "Minka", "denoised"])
def test_variances_in_place_of_samples(original, ver):
    variances = np.r_[9, 5, 3, np.linspace(1.3, 0.7, 17)]
    parameters = {"ver": ver, "fit_explained_variance": True, "n_samples": 400}
    assert_same_fit(*(one.fit(variances) for one in both(original, "lPCA", parameters)))


@pytest.mark.parametrize("shape", [(300, 40), (60, 90)])
def test_the_rules_that_shuffle(original, shape):
    rng = np.random.default_rng(0)
    X = rng.normal(size=shape) + rng.normal(size=(shape[0], 3)) @ rng.normal(size=(3, shape[1]))
    ours, theirs = both(original, "lPCA", {"ver": "scRMT", "random_state": 1})
    assert_same_fit(ours.fit(X), theirs.fit(X))
    lists = skdim.get_nn(X, 50)[1][:9]
    assert_array_equal(*(one.fit_transform_pw(X, lists, n_neighbors=9) for one in (ours, theirs)))
    for null in ("permute", "signflip"):
        parameters = {"ver": "parallel", "null": null, "n_permutations": 30, "random_state": 1}
        ours, theirs = both(original, "lPCA", parameters)
        assert ours.fit(X).dimension_ == theirs.fit(X).dimension_ == 3
        found, expected = (one.fit_transform_pw(X, lists, n_neighbors=9) for one in (ours, theirs))
        assert np.abs(found - expected).mean() < 0.3


def laplace(true, measured, sigma, n):
    return np.exp(-np.abs(true - measured) / sigma)


@pytest.mark.parametrize(("dnoise", "rtol"), [("dnoiseGaussH", 1e-3), (laplace, 1e-2)])
def test_the_noise_model_to_the_originals_quadrature(original, small, dnoise, rtol):
    ours, theirs = both(original, "MLE", {"dnoise": dnoise, "sigma": 0.1})
    assert_same_fit(
        ours.fit(small[:25], n_neighbors=9), theirs.fit(small[:25], n_neighbors=9), rtol
    )
    assert_allclose(ours.fit_once(small), theirs.fit_once(small), rtol)
    assert ours.dnoise == dnoise


def test_one_neighbourhood(original, X):
    ours, theirs = both(original, "MLE", {"unbiased": True})
    assert_allclose(ours.fit_once(X), theirs.fit_once(X))
    assert_allclose(ours.fit_predict(X), theirs.fit_predict(X))
    for parameters in [{}, {"ver": "b"}, {"d": 2}]:
        assert_same_fit(*(one.fit_once(X[:25]) for one in both(original, "ESS", parameters)))


def test_skewness_from_drawn_simplices_agrees_in_distribution(original, small):
    ours, theirs = (
        [module.id.ESS(d=2, random_state=seed).fit_once(small).dimension_ for seed in range(8)]
        for module in (skdim, original)
    )
    assert abs(np.mean(ours) - np.mean(theirs)) < 2 * np.std(theirs)
    assert 0.3 < np.std(ours) / np.std(theirs) < 3


@pytest.mark.parametrize("fractal", [False, True])
def test_danco_draws_the_same_balls(original, X, fractal):
    parameters = {"D": min(X.shape[1], 8), "fractal": fractal, "random_state": 3}
    ours, theirs = (one.fit(X[:120]) for one in both(original, "DANCo", parameters))
    # The original cannot leave the last dimension either.
    slack = 0.5 if theirs.dimension_ == parameters["D"] else 0.02
    assert_allclose(ours.dimension_, theirs.dimension_, atol=slack)
    assert_allclose(ours.kl_divergence_, theirs.kl_divergence_, rtol=0.01)
    balls = [
        [list(ball.values()) for ball in one.calibration_data_["calibration_data"][2:]]
        for one in (ours, theirs)
    ]
    assert_allclose(*balls, rtol=1e-4, atol=1e-7)
    again = skdim.id.DANCo(**parameters | {"calibration_data": theirs.calibration_data_})
    assert_allclose(again.fit(X[:120]).dimension_, ours.dimension_, atol=0.02)


def test_danco_on_neighbourhoods_and_from_its_table(original, small):
    lists = skdim.get_nn(small, 40)[1][:4]
    ours, theirs = both(original, "DANCo", {"D": 7, "random_state": 0})
    found, expected = (one.fit_transform_pw(small, lists, n_neighbors=9) for one in (ours, theirs))
    assert_allclose(found, expected, atol=0.02)
    found, expected = (one.fit(small) for one in both(original, "DANCo", {"ver": "DANCoFit"}))
    assert_allclose(found.dimension_, expected.dimension_, rtol=0.03)


def test_separability_of_points_and_its_graph(original, X):
    ours, theirs = (one.fit(X) for one in both(original, "FisherS", {}))
    for options in [{"idx": "selected"}, {"idx": 15, "force_definite_dim": False}]:
        found, expected = (one.point_inseparability_to_pointID(**options) for one in (ours, theirs))
        assert_allclose(found[0], expected[0])
        assert_array_equal(found[1], expected[1])
    for top_edges in (-1, 50):
        found, expected = (one.getSeparabilityGraph(3, top_edges) for one in (ours, theirs))
        assert found[0] == expected[0]
        assert_allclose(found[1], expected[1], atol=1e-12)


def test_neighbours_and_smoothing(original, small):
    for found, expected in zip(skdim.get_nn(small, 9), original.get_nn(small, 9), strict=True):
        assert_allclose(found, expected)
    ours, theirs = both(original, "TwoNN", {})
    for options in [{"n_neighbors": 30}, {"precomputed_knn": skdim.get_nn(small[::-1], 9)[1]}]:
        options = {"smooth": True, "n_neighbors": 30} | options
        assert_allclose(*(one.fit_pw(small, **options).transform_pw() for one in (ours, theirs)))
    found = skdim.asPointwise(small, theirs, n_neighbors=30)
    assert_allclose(found, skdim.asPointwise(small, ours, n_neighbors=30))
