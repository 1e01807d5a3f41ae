"""The estimators that give a dimension for each row."""

from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np

from ...estimators.ess import ess, ess_of_set
from ...estimators.mada import mada
from ...estimators.mle import mle
from ...estimators.mom import mom
from ...estimators.noisy_mle import centred_mle, gaussian, noisy_mle, pooled_mle
from ...estimators.sets import Sets, WholeSet
from ...estimators.tle import tle
from ...options import generator, one_of
from ..base import LocalEstimator
from ..parameters import clamped


class MLE(LocalEstimator):
    """The maximum-likelihood dimension: `fastid.mle`, or with `dnoise`, `fastid.noisy_mle`."""

    _N_NEIGHBORS = 20
    _AVERAGES: ClassVar[dict[str, str]] = {"mle": "inverse", **LocalEstimator._AVERAGES}

    def __init__(
        self,
        dnoise: Any = None,
        sigma: float = 0,
        n: int | None = None,
        integral_approximation: str = "Haro",
        unbiased: bool = False,
        neighborhood_based: bool = True,
        K: int = 5,
    ) -> None:
        self.dnoise = dnoise
        self.sigma = sigma
        self.n = n
        self.integral_approximation = integral_approximation
        self.unbiased = unbiased
        self.neighborhood_based = neighborhood_based
        self.K = K

    def _model(self) -> dict[str, Any]:
        approximation = self.integral_approximation
        one_of("integral_approximation", approximation, ["Haro", "guaranteed.convergence"])
        if self.dnoise is not None and not callable(self.dnoise):
            one_of("dnoise", self.dnoise, ["dnoiseGaussH"])

        def density(true: Any, measured: float, noise: float) -> Any:
            own = callable(self.dnoise)
            values = (
                self.dnoise(true, measured, noise, self.n)
                if own
                else gaussian(true, measured, noise)
            )
            return values if approximation == "Haro" else values * true

        noise = 0 if self.dnoise is None else self.sigma
        return {"noise": noise, "density": density, "unbiased": bool(self.unbiased)}

    def _estimate(self, sets: Sets, k: int, average: str) -> Any:
        model = self._model()
        if not self.neighborhood_based:
            return pooled_mle(sets, clamped("K", self.K, sets.size - 1), k, **model)
        if model["noise"] or average == "median" or not isinstance(sets, WholeSet):
            found: Any = noisy_mle(sets, k, average=average, **model)
        else:
            threads = sets.n_threads or None
            found = mle(
                sets.rows, k, average=average, unbiased=model["unbiased"], n_threads=threads
            )
        if average != "inverse" or not self.unbiased:
            return found
        # Its average is that of the local values, whatever their numerator.
        factor = (k - 2) / (k - 1)
        local = found.local if isinstance(sets, WholeSet) else found.local * factor
        return replace(found, dimension=found.dimension * factor, local=local)

    def fit(
        self,
        X: Any,
        y: Any = None,
        precomputed_knn_arrays: Any = None,
        smooth: bool = False,
        n_neighbors: int | None = None,
        comb: str = "mle",
        n_jobs: int | None = None,
    ) -> Self:
        """`comb` is "mle" (the harmonic mean), "mean" or "median"."""
        if self.neighborhood_based:
            return super().fit(X, y, precomputed_knn_arrays, smooth, n_neighbors, comb, n_jobs)
        sets = self._start(X, n_neighbors, comb, n_jobs)
        depth = clamped("K", self.K, sets.size - 1)
        sets, depth = self._with_arrays(sets, precomputed_knn_arrays, depth)
        found = pooled_mle(sets, depth, self.n_neighbors_, **self._model())
        self.dimension_, self.is_fitted_ = np.float64(found.dimension), True
        return self

    def fit_predict(
        self,
        X: Any,
        y: Any = None,
        precomputed_knn_arrays: Any = None,
        smooth: bool = False,
        n_neighbors: int | None = None,
        comb: str = "mle",
        n_jobs: int | None = None,
    ) -> Any:
        return self.fit_transform(X, y, precomputed_knn_arrays, smooth, n_neighbors, comb, n_jobs)

    def fit_once(self, X: Any) -> Any:
        """The dimension of one neighbourhood, from the distances to its mean."""
        return np.float64(centred_mle(self._rows(self._check(X), 0), **self._model()))


class MOM(LocalEstimator):
    """The method of moments: `fastid.mom`."""

    def _estimate(self, sets: Sets, k: int, average: str) -> Any:
        return mom(sets, k, average=average)


class MADA(LocalEstimator):
    """The manifold-adaptive dimension: `fastid.mada`. With DM, X is a matrix of distances."""

    _N_NEIGHBORS = 20
    _READS = "nothing"  # the original smooths over them, but takes its distances from X

    def __init__(self, DM: bool = False) -> None:
        self.DM = DM

    def _estimate(self, sets: Sets, k: int, average: str) -> Any:
        return mada(sets, k, average=average)


class TLE(LocalEstimator):
    """The tight local estimator: `fastid.tle`. epsilon is a share of the local radius."""

    _N_NEIGHBORS = 20
    _READS = "both"

    def __init__(self, epsilon: float = 1e-4) -> None:
        self.epsilon = epsilon

    def _estimate(self, sets: Sets, k: int, average: str) -> Any:
        return tle(sets, k, smallest=self.epsilon, average=average)


class ESS(LocalEstimator):
    """The expected simplex skewness: `fastid.ess`."""

    _READS = "indices"

    def __init__(self, ver: str = "a", d: int = 1, random_state: Any = None) -> None:
        self.ver = ver
        self.d = d
        self.random_state = random_state

    def _estimate(self, sets: Sets, k: int, average: str) -> Any:
        self.random_state_ = generator(self.random_state)
        return ess(sets, k, version=self.ver, d=self.d, average=average, rng=self.random_state_)

    def _keep(self, found: Any) -> None:
        self.essval_ = found.details["skewness"]

    def fit_once(self, X: Any, y: Any = None) -> Self:
        """Takes all of X as one neighbourhood."""
        X = self._check(X)
        self._forget()
        self.random_state_ = generator(self.random_state)
        found = ess_of_set(self._rows(X, 0), self.ver, self.d, self.random_state_)
        (self.dimension_, self.essval_), self.is_fitted_ = found, True
        return self
