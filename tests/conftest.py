import os
import sys
from pathlib import Path

import hypothesis
import matplotlib
import pytest

import fastid
from fastid._ext import kernels

matplotlib.use("Agg")
hypothesis.settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=int(os.environ.get("FASTID_EXAMPLES", 60)),
    suppress_health_check=list(hypothesis.HealthCheck),
)
hypothesis.settings.load_profile("quick")


@pytest.fixture(params=kernels.available())
def instruction_set(request):
    before = kernels.current()
    kernels.use(request.param)
    yield request.param
    kernels.use(before)


@pytest.fixture(autouse=True)
def closed_figures():
    yield
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")


@pytest.fixture
def data():
    if "FASTID_DATA" not in os.environ:
        pytest.skip("set FASTID_DATA to the folder of real observations")
    return Path(os.environ["FASTID_DATA"])


@pytest.fixture(params=[10, 40])
def cube(request):
    """300 points of a 3-cube, rotated into more columns."""
    return fastid.datasets.cube(300, 3, n_features=request.param, rng=0)
