"""Values from R's intrinsicDimension and ider, DADApy, and the authors' MATLAB code."""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import fastid
from fastid.skdim import id as ids

NOISY = {"n": 20, "sigma": 0.1, "dnoise": "dnoiseGaussH"}
VALUES = {
    "MLE": (lambda X: ids.MLE().fit(X), 4.43582345694338, 3.77125056454698),
    "unbiased": (lambda X: ids.MLE(unbiased=True).fit(X), 4.20235906447268, 3.57276369272871),
    "mean": (lambda X: ids.MLE().fit(X, comb="mean"), 4.67110085488116, 4.01317929537005),
    "k=5": (lambda X: ids.MLE().fit(X, n_neighbors=5), 4.39211347128317, 3.75045176964928),
    "pooled": (
        lambda X: ids.MLE(K=10, neighborhood_based=False).fit(X),
        3.08531160541032,
        4.41459288645491,
    ),
    "noisy": (lambda X: ids.MLE(**NOISY).fit(X), 4.04021528500907, 3.53568996516152),
    "FO": (lambda X: ids.lPCA().fit(X), 5, 5),
    "Fan": (lambda X: ids.lPCA("Fan").fit(X), 4, 2),
    "maxgap": (lambda X: ids.lPCA("maxgap").fit(X), 5, 1),
    "MiND": (lambda X: ids.MiND_ML().fit(X), 4.41445943432498, 3.75123294209086),
    "MLi": (lambda X: ids.MiND_ML(ver="MLi").fit(X), 4, 4),
    "ESS a": (lambda X: ids.ESS().fit_once(X[:30]), 5.08681575429978, 4.9097036262668),
    "ESS b": (lambda X: ids.ESS("b").fit_once(X[:30]), 5.11274496624137, 4.84587852964854),
    "CorrInt": (lambda X: ids.CorrInt().fit(X), 4.35505695940733, 3.7469009177724),
    "TwoNN": (lambda X: ids.TwoNN().fit(X), 4.362176532655348, 3.2212051304386806),
    "TwoNN ML": (
        lambda X: ids.TwoNN(0, method="mle").fit(X),
        4.113138917297787,
        3.3280716110069095,
    ),
    "FisherS": (lambda X: ids.FisherS().fit(X), 5.0358333570584275, 5.073391170475944),
}
GRIDE = [
    [4.11314, 4.66693, 4.31244, 4.39828, 4.27531, 3.83847],
    [3.32807, 3.97115, 3.88788, 3.81371, 3.73310, 3.58914],
]


@pytest.fixture
def samples(original):
    ball = np.pad(original.datasets.hyperBall(300, 5, random_state=0), [(0, 0), (0, 5)])
    return {"ball5_in10": ball, "sphere4_in5": original.datasets.hyperSphere(300, 4, 1)}


@pytest.mark.parametrize("name", VALUES)
def test_the_ball_and_the_sphere(samples, name):
    fit, *expected = VALUES[name]
    rtol = 2e-4 if name == "noisy" else 1e-6  # R integrates to a tolerance of 1e-2
    assert_allclose([fit(X).dimension_ for X in samples.values()], expected, rtol=rtol)


def test_gride_at_every_scale(samples):
    found = [fastid.scale_curve(X, n_scales=6).dimension for X in samples.values()]
    assert_allclose(found, GRIDE, atol=6e-6)


def test_danco_with_the_calibration_that_r_drew(original, samples):
    stored = Path(original.__file__).with_name("tests") / "reference" / "fixtures.json"
    for name, expected in json.loads(stored.read_text())["danco"].items():
        keys = "dhat", "mu_nu", "mu_tau"
        balls = np.array([[ball[key] for key in keys] for ball in expected["calibration"]])
        found = fastid.danco(
            samples[name], expected["k"], max_dimension=expected["D"], integer=True,
            calibration=fastid.Calibration(expected["k"], expected["N"], balls),
        )  # fmt: skip
        assert found.dimension == expected["dim_est"]
        assert_allclose(found.curve.y.min(), expected["kl_divergence"], rtol=1e-6)
        assert_allclose(found.details["statistics"], [expected["nocal"][key] for key in keys], 1e-6)
