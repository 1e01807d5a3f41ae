import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from scipy.stats import truncnorm

import fastid
from fastid import FastidWarning, datasets
from fastid.estimators.catalog import ESTIMATORS
from fastid.estimators.neighborhoods import Neighborhoods


def test_each_line_is_what_the_estimator_gives_alone(cube):
    X = np.vstack([cube[:4], cube, np.full_like(cube[:1], np.nan)])
    with pytest.warns(FastidWarning, match="4 duplicate and 1 invalid") as caught:
        found = fastid.compare(X, list(ESTIMATORS), rng=0)
    assert len(caught) == 1 and not any(found.notes.values())
    for line in found.to_table():
        options = {"rng": 0} if line["estimator"] in ("danco", "persistence") else {}
        alone = getattr(fastid, line["estimator"])(cube, **options)
        assert_allclose(line["dimension"], alone.dimension, rtol=1e-9)
    assert_allclose(found["tle"].local[4:-1], fastid.tle(cube).local)
    assert len(repr(found).splitlines()) == len(ESTIMATORS) + 1
    assert found.plot().has_data()


def test_there_is_one_search(cube, monkeypatch):
    sources, make = [], Neighborhoods.source
    monkeypatch.setattr(
        Neighborhoods, "source", lambda *a, **k: sources.append(make(*a, **k)) or sources[-1]
    )
    fastid.compare(cube, {"mle": {"k": 120}, "ess": {}, "gride": {"k1": 9}, "graph_length": {}})
    assert [source.work["n_distances"] > 0 for source in sources] == [
        True,
        False,
        False,
        False,
        False,
    ]


def test_an_estimator_that_cannot_run_gets_a_note(cube):
    found = fastid.compare(cdist(cube[:50], cube[:50]), metric="precomputed")
    assert "pca_dimension" not in found.results and found["mle"].dimension > 2
    assert "k=100 needs more" in found.notes["ess"] and "k=100 needs more" in repr(found)
    with pytest.raises(ValueError, match="k=100 needs more"):
        found["mom"]
    with pytest.raises(ValueError, match="k=100 needs more"):
        fastid.compare(cube[:50], ["ess"])
    with pytest.raises(ValueError, match="must be one of"):
        fastid.compare(cube, ["twonn"])
    with pytest.raises(ValueError, match="share one search"):
        fastid.compare(cube, {"tle": None, "mle": {"metric": "cosine"}})


@pytest.mark.parametrize("by", ["gride", "decimation"])
def test_the_curve_falls_from_the_noise_to_the_manifold(by):
    X = datasets.sphere(8000, 2, n_features=12, noise=0.015, rng=0)
    curve = fastid.scale_curve(X, by, rng=0)
    assert curve.dimension[0] > 5 and 1.9 < curve.dimension[7] < 2.4
    assert (np.diff(curve.radius) > 0).all() and (curve.stderr > 0).all()
    assert len(curve.to_table()) == len(curve.count) and curve.plot().has_data()


@pytest.mark.parametrize("by", ["gride", "decimation"])
def test_the_curves_error_bars_cover(by):
    curves = [
        fastid.scale_curve(datasets.sphere(900, 2, rng=s), by, n_scales=4, rng=s) for s in range(80)
    ]
    values, errors = (
        np.array([getattr(c, name) for c in curves]) for name in ("dimension", "stderr")
    )
    assert_allclose(values.std(axis=0), errors.mean(axis=0), rtol=0.25)
    assert np.mean(np.abs(values - 2) < 1.96 * errors) > 0.9


def test_smoothing_is_the_mean_over_a_row_and_its_neighbours(cube):
    plain = fastid.pointwise(cube, "two_nn", 30).local
    expected = (plain + plain[fastid.knn(cube, 30).indices].sum(axis=1)) / 31
    with pytest.warns(FastidWarning):
        found = fastid.pointwise(np.vstack([cube[:1] * np.nan, cube]), "two_nn", 30, smooth=True)
    assert_allclose(found.local, [np.nan, *expected])


def test_mind_maximises_its_likelihood(cube):
    distances = fastid.knn(cube, 9).distances
    ratios, dimensions = distances[:, 0] / distances[:, -1], np.linspace(2, 4, 2001)[:, None]
    density = dimensions * ratios ** (dimensions - 1) * (1 - ratios**dimensions) ** 7
    best = dimensions[np.log(density).sum(axis=1).argmax(), 0]
    assert_allclose(fastid.mind(cube, 8).dimension, best, atol=1e-3)


@pytest.mark.parametrize("k", [10, 80])
def test_danco_is_unbiased_in_high_dimensions_and_stops_early(k):
    found = fastid.danco(datasets.sphere(1500, 18, n_features=200, rng=0), k, rng=0)
    assert_allclose(found.dimension, 18.5, atol=1.5)
    assert len(found.curve.x) < 45


@pytest.mark.parametrize("noise", [1e-3, 0.05, 0.2])
def test_the_noise_model_beside_a_careful_quadrature(cube, noise):
    def expected_log(distance):
        law = truncnorm(-distance / noise, np.inf, distance, noise)
        ends = {"lb": max(distance - 10 * noise, 0), "ub": distance + 10 * noise}
        return law.expect(np.log, **ends, epsabs=1e-11, epsrel=1e-11, limit=200)

    *nearer, last = fastid.knn(cube, 12).distances[0]
    expected = 10 / sum(np.log(last) - expected_log(distance) for distance in nearer)
    assert_allclose(fastid.noisy_mle(cube, 12, noise=noise).local[0], expected, rtol=1e-7)
