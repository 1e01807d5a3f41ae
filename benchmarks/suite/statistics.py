"""Correlations and the Hellinger distance."""

import fastid
from fastid import datasets


class Correlation:
    params = ([2000, 1_000_000],)
    param_names = ("n_rows",)

    def setup(self, n_rows):
        self.X = datasets.gaussian(n_rows, 18, rng=0)

    def time_partial_correlation(self, n_rows):
        fastid.partial_correlation(self.X)

    def time_cca(self, n_rows):
        fastid.cca(self.X[:, :9], self.X[:, 9:])


class Hellinger:
    params = ([200, 5000],)
    param_names = ("n_values",)

    def setup(self, n_values):
        self.samples = datasets.gaussian(2, n_values, rng=0)

    def time_permutation_test(self, n_values):
        fastid.hellinger(*self.samples, rng=0)
