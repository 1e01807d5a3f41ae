"""Neighbour searches."""

import fastid
from fastid._ext.bindings import Points
from fastid._ext.estimates import Source

from . import workloads


class Knn:
    params = (["auto", "kd_tree", "ball_tree", "brute"], [500, 20_000])
    param_names = ("method", "n_rows")

    def setup(self, method, n_rows):
        self.X = fastid.datasets.cube(n_rows, 5, n_features=30, noise=0.01, rng=0)
        self.index = fastid.Index(self.X, method=method)
        self.queries = self.X[::-1] + 0.01

    def time_knn(self, method, n_rows):
        fastid.knn(self.X, 20, method=method)

    def time_build(self, method, n_rows):
        fastid.Index(self.X, method=method)

    def time_query(self, method, n_rows):
        self.index.query(self.queries, 20)

    def time_one_query(self, method, n_rows):
        self.index.query(self.queries[0], 1)


class Pruning:
    params = (list(workloads.WORKLOADS),)
    param_names = ("data",)

    def setup(self, data):
        self.X, self.k = workloads.load(data, 20_000)

    def track_distances_per_query(self, data):
        points = Points.of_coordinates(self.X[None], None, 0)
        source = Source(points, None, None, "auto", points.n_distinct, 0)
        source.mle(self.k, True, 0)
        return source.n_distances / points.n_distinct

    track_distances_per_query.unit = "distances"
