from functools import cache

import numpy as np
import pytest

from fastid import datasets


@cache
def _samples(name):
    rng = np.random.default_rng(0)
    return {
        "cube": lambda: datasets.cube(260, 5, n_features=10, noise=0.01, rng=rng),
        "roll": lambda: datasets.swiss_roll(301, rng=rng),
        "wide": lambda: (
            np.sin(rng.random((130, 4)) @ rng.normal(size=(4, 150)) * 2)
            + 0.01 * rng.normal(size=(130, 150))
        ),
        "uneven": lambda: 50 * rng.normal(size=(200, 40)) * 0.8 ** np.arange(40) + 300,
    }[name]()


@pytest.fixture(params=["cube", "roll", "wide", "uneven"])
def X(request):
    return _samples(request.param)


@pytest.fixture
def small():
    return _samples("cube")[:70]


@pytest.fixture(scope="session")
def original():
    """scikit-dimension itself, the oracle."""
    return pytest.importorskip("skdim")
