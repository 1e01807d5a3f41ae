"""The estimators, through their public calls."""

import fastid

from . import workloads


class MLE:
    params = (list(workloads.WORKLOADS),)
    param_names = ("data",)
    timeout = 300

    def setup(self, data):
        self.X, self.k = workloads.load(data)

    def time_mle(self, data):
        fastid.mle(self.X, self.k)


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
