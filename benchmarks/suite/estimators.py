"""The estimators, through their public calls."""

import fastid
from fastid.estimators.catalog import ESTIMATORS

from . import workloads


class MLE:
    params = (list(workloads.WORKLOADS),)
    param_names = ("data",)
    timeout = 300

    def setup(self, data):
        self.X, self.k = workloads.load(data)

    def time_mle(self, data):
        fastid.mle(self.X, self.k)


class Catalog:
    params = (list(ESTIMATORS), [1000, 20_000])
    param_names = ("estimator", "n_rows")

    def setup(self, estimator, n_rows):
        self.X = fastid.datasets.cube(n_rows, 5, n_features=20, noise=0.01, rng=0)

    def time_whole(self, estimator, n_rows):
        ESTIMATORS[estimator].function(self.X)

    def time_pointwise(self, estimator, n_rows):
        fastid.pointwise(self.X[: n_rows // 5], estimator)


class Curve:
    params = ([500, 5000],)
    param_names = ("n_rows",)

    def setup(self, n_rows):
        self.X = workloads.stokes(n_rows, "V")

    def time_every_k(self, n_rows):
        fastid.mle_curve(self.X, n_rows - 1)


class Memory:
    params = ([20, 500],)
    param_names = ("k",)

    def setup(self, k):
        self.X = fastid.datasets.cube(300_000, 3, rng=0)

    def peakmem_mle(self, k):
        fastid.mle(self.X, k)

    def peakmem_curve(self, k):
        fastid.mle_curve(self.X, k)


class Accuracy:
    params = ([2, 5],)
    param_names = ("dimension",)

    def track_error_on_a_sphere(self, dimension):
        return abs(
            fastid.mle(fastid.datasets.sphere(10_000, dimension, rng=0)).dimension - dimension
        )

    track_error_on_a_sphere.unit = "dimensions"


def timeraw_import():
    return "import fastid"
