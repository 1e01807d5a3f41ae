import numpy as np
import pytest
import reference
from sklearn.decomposition import PCA

import fastid
from fastid import datasets, spectra
from fastid.spectra import Database

MODELS = datasets.stokes_profiles(20_000, n_wavelengths=112, rng=0)
OBSERVED = datasets.stokes_profiles(300, n_wavelengths=112, noise=1e-3, rng=1)


@pytest.fixture(scope="module")
def database():
    return Database(MODELS, MODELS.parameters)


def test_matches_are_the_nearest_weighted_coefficients():
    weights = np.array([1, 0, 3, 2.0])
    rows, queries = (
        (p * weights[:, None]).reshape(len(p), -1) for p in (MODELS.stokes[:900], OBSERVED.stokes)
    )
    pca = PCA(7, svd_solver="full").fit(rows)
    distances, indices = reference.knn(pca.transform(rows), 3, pca.transform(queries))
    database = Database(MODELS.stokes[:900], {"n": np.arange(900)}, n_components=7, weights=weights)
    found = database.match(OBSERVED.stokes, 3)
    np.testing.assert_allclose(found.distances, distances)
    assert np.array_equal(found.parameters["n"], indices)


def test_the_field_is_recovered(database):
    found = database.match(OBSERVED.stokes, 3)
    for name, error in {"field": 120, "inclination": 5, "velocity": 0.25}.items():
        assert (
            np.median(np.abs(found.parameters[name].mean(axis=1) - OBSERVED.parameters[name]))
            < error
        )
    assert np.abs(database.profiles(np.arange(50)) - MODELS.stokes[:50]).std() < 0.01


def test_maps_single_profiles_and_gaps(database):
    cube = OBSERVED.stokes.reshape(15, 20, 4, -1).copy()
    cube[0, 1, 2, 3] = np.nan
    found = database.match(cube)
    assert (found.indices.shape, found.indices[0, 1, 0]) == ((15, 20, 1), -1)
    assert np.isnan(found.parameters["field"]).sum() == 1
    assert database.match(cube[3, 4]).indices == found.indices[3, 4]
    with pytest.raises(ValueError, match="do not end in"):
        database.match(cube[..., 1:])
    with pytest.raises(ValueError, match="from the database's"):
        database.match(spectra.Spectra(cube, wavelengths=MODELS.wavelengths + 0.1))


def test_saved_and_reopened(database, tmp_path):
    path = tmp_path / "database.npz"
    database.save(path)
    before, after = (one.match(OBSERVED.stokes) for one in (database, Database.open(path)))
    assert all(
        np.array_equal(before.parameters[name], after.parameters[name])
        for name in MODELS.parameters
    )
    assert np.array_equal(before.distances, after.distances)
    with pytest.raises(ValueError, match="exists"):
        database.save(path)
    np.savez(path, **dict(np.load(path, allow_pickle=False)) | {"format_version": 2})
    with pytest.raises(ValueError, match="newer fastid"):
        Database.open(path)
    np.savez(path, other=np.eye(3))
    with pytest.raises(ValueError, match="has no array 'format_version'"):
        Database.open(path)


def test_a_real_umbra_has_a_strong_field(data):
    slits = spectra.read(sorted(data.glob("hinode_sp/SP3D*")))
    models = datasets.stokes_profiles(30_000, wavelengths=slits.wavelengths, most_field=4000, rng=0)
    field = Database(models, models.parameters).match(slits.normalize(), 5).parameters["field"]
    brightness = slits.values[..., 0, :5].mean(axis=-1) / slits.continuum
    umbra, quiet = (np.median(field[chosen]) for chosen in (brightness < 0.35, brightness > 1))
    assert 1800 < umbra < 3200
    assert quiet < 500


def test_unweighted_parameters_are_ignored_and_another_scale_is_noticed():
    database = Database(MODELS.stokes[:900], {}, weights=[1, 0, 0, 2])
    partial = OBSERVED.stokes * np.array([[1], [np.nan], [np.nan], [1]])
    assert np.array_equal(database.match(partial).indices, database.match(OBSERVED).indices)
    with pytest.warns(UserWarning, match="scale"):
        database.match(OBSERVED.stokes * 1000)


def test_integers_may_be_masked_and_a_gap_hides_no_wrong_scale():
    models = datasets.gaussian(200, 12, rng=0)
    database = spectra.Database(spectra.Spectra(models[:, None], "", np.arange(12) + 6301), {})
    observed = np.ma.masked_equal([[0] * 12, [900] * 12, [800] * 12], 0)
    with pytest.warns(fastid.FastidWarning, match="far from every model"):
        assert (database.match(observed).indices[:, 0] < 0).tolist() == [True, False, False]
    smoothed = spectra.Spectra(models.repeat(2, axis=1)[:, None], "").smooth(2)
    assert database.match(smoothed).indices[:, 0].tolist() == list(range(200))
