"""Neighbour searches."""

from typing import ClassVar

import fastid

from . import cases, workloads


class Search(cases.Cases):
    CALLS: ClassVar = {
        f"knn {method}": lambda g, method=method: fastid.knn(g.X, 20, method=method)
        for method in ("auto", "kd_tree", "ball_tree", "brute")
    } | {
        "Index build": lambda g: fastid.Index(g.X),
        "Index query": lambda g: g.index.query(g.queries, 20),
        "Index one query": lambda g: g.index.query(g.queries[0], 1),
    }

    def prepare(self, call, large):
        self.X = fastid.datasets.cube(20_000 if large else 500, 5, n_features=30, noise=0.01, rng=0)
        self.index, self.queries = fastid.Index(self.X), self.X[::-1] + 0.01


class Workloads(cases.Cases):
    """`mle` on the data sets of docs/performance.md. The real ones need FASTID_DATA."""

    CALLS: ClassVar = dict.fromkeys(workloads.WORKLOADS, lambda g: fastid.mle(g.X, g.k))

    def prepare(self, call, large):
        self.X, self.k = workloads.load(call, None if large else 500)

    def track_distances_per_query(self, call, size):
        return workloads.count_work(self.X, self.k)["n_distances"] / len(self.X)

    track_distances_per_query.unit = "distances"
