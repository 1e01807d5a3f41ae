import dataclasses

import awkward
import numpy as np
import pytest
import reference
from astropy.io import fits
from hypothesis import assume, given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.neighbors import NearestNeighbors

import fastid
from fastid import datasets
from fastid._ext.bindings import METHODS

allow_warnings = pytest.mark.filterwarnings("ignore::fastid.FastidWarning")


@allow_warnings
@given(X=awkward.samples(least_rows=5), k=st.integers(3, 30) | st.integers(100, 700))
def test_equals_the_reference(instruction_set, X, k):
    X = np.unique(X, axis=0)
    k = min(k, len(X) - 1)
    assume(k >= 3)
    sums = reference.log_sums(X, k)
    assume(sums.mean() > 1e-3)
    clear = sums > 1e-3
    for method in METHODS:
        found = fastid.mle(X, k, method=method)
        # Only auto may take its distances from a matrix product, to twelve digits each.
        tolerance = {"rtol": 1e-13, "atol": k * (2e-12 if method == "auto" else 1e-15)}
        assert_allclose((k - 1) / found.dimension, sums.mean(), **tolerance)
        assert_allclose((k - 2) / found.local[clear], sums[clear], **tolerance)


def test_direct_average_is_the_mean_of_local(cube):
    local, direct, inverse = reference.mle(cube, 7)
    found = fastid.mle(cube, 7, average="direct")
    assert_allclose(found.local, local, rtol=1e-12)
    assert found.dimension == pytest.approx(direct, rel=1e-13)
    assert fastid.mle(cube, 7).dimension == pytest.approx(inverse, rel=1e-13)


def test_rows_with_only_tied_neighbours_have_no_local_value():
    grid = 0.1 * np.indices((10, 10)).reshape(2, -1).T
    with pytest.warns(fastid.FastidWarning, match="64 rows have only tied neighbours"):
        found = fastid.mle(grid, 4, average="direct")
    assert np.isnan(found.local).sum() == 64
    assert found.dimension == pytest.approx(np.nanmean(found.local))


@pytest.mark.parametrize("sample", [None, 0.3])
@pytest.mark.parametrize("average", ["inverse", "direct"])
@pytest.mark.parametrize(
    ("make", "k"),
    [
        (lambda rng: datasets.sphere(1500, 1, rng=rng), 20),
        (lambda rng: datasets.swiss_roll(1500, rng=rng), 10),
        (lambda rng: datasets.cube(1500, 5, rng=rng), 20),
        (lambda rng: datasets.gaussian(1500, 10, rng=rng), 6),
    ],
    ids=["circle", "roll", "cube", "gaussian"],
)
def test_the_error_bar_covers_95_percent(make, k, average, sample):
    rng = np.random.default_rng(1)
    runs = [fastid.mle(make(rng), k, average=average, sample=sample, rng=rng) for _ in range(400)]
    values, errors = np.array([(run.dimension, run.stderr) for run in runs]).T
    assert 0.91 < np.mean(np.abs(values - values.mean()) < 1.96 * errors) < 0.985


def test_says_when_it_is_only_a_lower_bound():
    noise = fastid.mle(datasets.gaussian(4000, 230, rng=0), 3)
    assert noise.dimension == pytest.approx(80, abs=4)
    assert noise.lower_bound
    assert "lower bound" in repr(noise)
    assert not fastid.mle(datasets.sphere(4000, 5, rng=0)).lower_bound


@allow_warnings
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("k", [20, 1500])
def test_a_sample_is_queried_against_all_rows(method, k):
    X = datasets.swiss_roll(3000, n_features=60, rng=0)
    X[5], X[2000:] = np.nan, X[:1000]
    whole = fastid.mle(X, k)
    part = fastid.mle(X, k, sample=200, rng=1, method=method)
    queried = np.isfinite(part.local[:2000])
    assert (part.n_samples, part.n_queries, queried.sum()) == (1999, 200, 200)
    assert_allclose(part.local[:2000][queried], whole.local[:2000][queried], rtol=1e-10)
    assert_array_equal(part.local[2000:], part.local[:1000])
    assert_array_equal(np.isfinite(fastid.mle(X, k, sample=0.1, rng=1).local[:2000]), queried)
    assert abs(part.dimension - whole.dimension) < 4 * part.stderr


def test_a_sample_of_a_few_very_wide_rows():
    X = np.random.default_rng(0).integers(255, size=(25, 2**20), dtype=np.uint8)
    part = fastid.mle(X, sample=10, rng=0).local
    assert_allclose(part[part > 0], fastid.mle(X).local[part > 0], rtol=1e-8)


def test_every_row_is_as_likely_to_be_sampled():
    X, rng = datasets.gaussian(40, 2, rng=0), np.random.default_rng(0)
    shares = np.mean([np.isfinite(fastid.mle(X, sample=10, rng=rng).local) for _ in range(2000)], 0)
    assert_allclose(shares, 0.25, atol=0.04)


def test_takes_a_search_that_has_been_done(cube):
    expected = fastid.mle(cube)
    searches = [
        fastid.knn(cube, 25),
        list(fastid.knn(cube, 20)),
        NearestNeighbors(n_neighbors=21, algorithm="brute").fit(cube).kneighbors(cube),
        fastid.Index(cube).query(cube, 21),
        NearestNeighbors(n_neighbors=20, algorithm="kd_tree").fit(cube).kneighbors(),
    ]
    for search in searches:
        found = fastid.mle(search)
        assert_allclose(found.local, expected.local, rtol=1e-11)
        assert (found.stderr, found.method) == (pytest.approx(expected.stderr), None)
    assert fastid.mle(fastid.knn(cube.reshape(15, 20, -1), 20)).local.shape == (15, 20)


@allow_warnings
def test_a_done_search_follows_the_rule_for_repeats(cube):
    X = np.vstack([cube[:30], cube])
    found = fastid.mle(fastid.knn(X, 40))
    assert (found.n_samples, found.n_duplicates) == (300, 30)
    assert_allclose(found.local, fastid.mle(X).local, rtol=1e-12)
    with pytest.raises(ValueError, match="search with a larger k"):
        fastid.mle(fastid.knn(X, 20))


def test_a_done_search_must_be_in_order(cube):
    distances, indices = fastid.knn(cube, 20)
    with pytest.raises(ValueError, match="nearest first"):
        fastid.mle((distances[:, ::-1], indices))


@pytest.mark.parametrize(
    "options", [{"k": 2}, {"average": "median"}, {"sample": 0}, {"sample": 1.5}, {"method": "x"}]
)
def test_bad_options_are_named(cube, options):
    with pytest.raises(ValueError, match=f"{next(iter(options))} must be"):
        fastid.mle(cube, **options)


def test_the_result_is_frozen_and_shows_itself(cube):
    found = fastid.mle(cube.reshape(15, 20, -1))
    with pytest.raises(dataclasses.FrozenInstanceError):
        found.dimension = 3
    table = found.to_table()
    assert tuple(table[21]) == (1, 1, found.local[1, 1])
    assert table.meta["dimension"] == found.dimension
    assert_array_equal(found.plot().images[0].get_array(), found.local)
    assert fastid.mle(cube).plot().get_xlabel() == "Local dimension at k = 20"


def slit_intensity(path):
    return fits.getdata(path)[0].view(">u2")  # Stokes I wraps round int16


@allow_warnings
def test_real_hinode_data(data):
    folder = data / "hinode_sp"
    found = fastid.mle(np.load(folder / "hinode_data.npz")["data"], axis=1)
    assert (found.n_samples, found.n_duplicates, found.local.shape) == (86_783, 85, (342, 254))
    assert found.dimension == pytest.approx(9.4, abs=0.06)
    quiet = slit_intensity(folder / "SP4D20070227_002010.0C.fits")
    assert fastid.mle(quiet).dimension == pytest.approx(5.0, abs=0.06)
    spot = [slit_intensity(path) for path in sorted(folder.glob("SP3D*.fits"))]
    assert fastid.mle(spot).dimension == pytest.approx(3.5, abs=0.06)
