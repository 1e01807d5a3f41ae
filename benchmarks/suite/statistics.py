"""Correlations and the Hellinger distance."""

from typing import ClassVar

import fastid

from . import cases


class Statistics(cases.Cases):
    CALLS: ClassVar = {
        "partial_correlation": lambda g: fastid.partial_correlation(g.X),
        "cca": lambda g: fastid.cca(g.X[:, :9], g.X[:, 9:]),
        "correlation_threshold": lambda g: fastid.stats.correlation_threshold(len(g.X), 153),
        "hellinger": lambda g: fastid.hellinger(*g.X[:1500, :2].T, rng=0),
    }

    def prepare(self, call, large):
        self.X = fastid.datasets.gaussian(500_000 if large else 200, 18, rng=0)
