"""The estimators, as functions and through the adapter."""

import inspect
from functools import partial
from typing import ClassVar

import fastid
from fastid import datasets, skdim
from fastid.estimators.catalog import ESTIMATORS

from . import cases

# These do much more for each row, and so get fewer rows.
COSTLY = ("pointwise", "danco", "persistence", "fisher", "DANCo", "PH", "FisherS", "fit_pw")


def estimate(name, X):
    function = getattr(fastid, name)
    return function(X, **{"rng": 0} if "rng" in inspect.signature(function).parameters else {})


def fit(name, group):
    fitter = getattr(skdim.id, name)()
    options = {"random_state": 0, "nsteps": 10}
    fitter.set_params(**{key: options[key] for key in options.keys() & fitter.get_params().keys()})
    return fitter.fit(group.X)


def rows_for(call, large):
    n_rows = 500 if not large else 5_000 if any(word in call for word in COSTLY) else 30_000
    return datasets.cube(n_rows, 5, n_features=20, noise=0.01, rng=0)


class Functions(cases.Cases):
    CALLS: ClassVar = {name: lambda g, name=name: estimate(name, g.X) for name in ESTIMATORS} | {
        "mle cosine": lambda g: fastid.mle(g.X, metric="cosine"),
        "mle_curve": lambda g: fastid.mle_curve(g.X),
        "mle_curve every k": lambda g: fastid.mle_curve(g.X[:3000]),
        "graph_length bootstrap": lambda g: fastid.graph_length(g.X, replicates=10, rng=0),
        "local_dimension open": lambda g: fastid.local_dimension(g.X),
        "local_dimension closed": lambda g: fastid.local_dimension(g.X, edges="closed"),
        "local_dimension pca": lambda g: fastid.local_dimension(g.X, estimator="pca"),
        "compare": lambda g: fastid.compare(g.X),
        "scale_curve": lambda g: fastid.scale_curve(g.X),
        "pointwise": lambda g: fastid.pointwise(g.X, "two_nn"),
    }

    def prepare(self, call, large):
        self.X = rows_for(call, large)


class Adapter(cases.Cases):
    CALLS: ClassVar = {name: partial(fit, name) for name in skdim.id.__all__} | {
        "lPCA fit_pw": lambda g: skdim.id.lPCA().fit_pw(g.X),
        "asPointwise fit_pw": lambda g: skdim.asPointwise(g.X, skdim.id.MiND_ML()),
        "get_nn": lambda g: skdim.get_nn(g.X, 20),
    }

    def prepare(self, call, large):
        self.X = rows_for(call, large)


class Accuracy:
    params = ([name for name, entry in ESTIMATORS.items() if not entry.linear], cases.SIZES)
    param_names = ("estimator", "size")
    unit = "share of the dimension"

    def track_error(self, estimator, size):
        """The mean over four manifolds."""
        n = 500 if size == "small" else 3000
        manifolds = {
            2: datasets.swiss_roll(n, rng=0),
            3: datasets.gaussian(n, 3, rng=0),
            5: datasets.sphere(n, 5, n_features=20, rng=0),
            10: datasets.cube(n, 10, rng=0),
        }
        return sum(abs(estimate(estimator, X).dimension / d - 1) for d, X in manifolds.items()) / 4
