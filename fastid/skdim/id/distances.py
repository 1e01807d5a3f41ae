"""The global estimators that rest on the distances to near neighbours."""

from typing import Any, Self

import numpy as np
from sklearn.utils import assert_all_finite

from ...estimators.correlation_dimension import correlation_dimension
from ...estimators.danco import Calibration, danco
from ...estimators.gride import gride
from ...estimators.mind import estimate_mind
from ...estimators.scale_curve import by_gride
from ...estimators.sets import Sets, WholeSet
from ...estimators.two_nn import FAILURE, fit_ratios, two_nn
from ...options import one_of, whole_number
from ...samples import warn
from ..base import GlobalEstimator
from ..parameters import choose, clamped, random_source

STATISTICS = "dhat", "mu_nu", "mu_tau"


class TwoNN(GlobalEstimator):
    """`fastid.two_nn`. With `dist`, X holds each row's distances to its first two neighbours."""

    def __init__(
        self, discard_fraction: float = 0.1, dist: bool = False, method: str = "linear"
    ) -> None:
        self.discard_fraction = discard_fraction
        self.dist = dist
        self.method = method

    def _options(self) -> dict[str, Any]:
        fit = choose("method", self.method, {"linear": "line", "mle": "likelihood"})
        return {"discard": self.discard_fraction, "fit": fit}

    def _within(self, sets: Sets) -> Any:
        if self.dist:
            raise ValueError("with dist=True X holds no samples, so it has no neighbourhoods")
        return two_nn(sets, **self._options())

    def _keep(self, found: Any, sets: Any) -> None:
        self.x_, self.y_ = found.curve.x[:, None], found.curve.y[:, None]

    def fit(self, X: Any, y: Any = None) -> Self:
        if not self.dist:
            return super().fit(X)
        X = self._check(X, ensure_min_features=2, dtype=float)
        assert_all_finite(X, input_name="X")
        self._forget()
        if (X[:, 0] < 0).any() or (X[:, 1] < X[:, 0]).any():
            raise ValueError("with dist=True, X must hold a first and a second distance, rising")
        if n_repeats := np.count_nonzero(X[:, 0] == 0):
            warn(f"left out {n_repeats:,} duplicate rows, whose first distance is 0")
        first, second = X[X[:, 0] > 0, :2].T[:, None]
        with np.errstate(all="ignore"):
            found = fit_ratios(first, second, **self._options())
        if np.isnan(found.dimension[0]):
            raise ValueError(FAILURE)
        self._keep(found, None)
        return self._finish(found.dimension[0])


class GRIDE(GlobalEstimator):
    """`fastid.gride`, and with `multiscale`, `fastid.scale_curve`."""

    def __init__(
        self, n1: int = 1, n2: int | None = None, multiscale: bool = False, range_max: int = 64
    ) -> None:
        self.n1 = n1
        self.n2 = n2
        self.multiscale = multiscale
        self.range_max = range_max

    def _n_scales(self, sets: Sets) -> int:
        return min(whole_number("range_max", self.range_max, 2), sets.size - 1).bit_length() - 1

    def _within(self, sets: Sets) -> Any:
        if self.multiscale:
            sets.searched(2 ** self._n_scales(sets))
        return gride(sets, self.n1, self.n2)

    def _keep(self, found: Any, sets: Sets) -> None:
        self.error_ = np.float64(found.details["fisher_error"])
        if self.multiscale:
            ranks, fits = zip(*by_gride(sets, self._n_scales(sets)), strict=True)
            self.scales_ = np.array(ranks) // 2
            self.dimension_scales_ = np.array([fit.dimension[0] for fit in fits])
            self.error_scales_ = np.array([fit.details["fisher_error"] for fit in fits])
            self.radius_scales_ = np.array([fit.details["radius"] for fit in fits])


class CorrInt(GlobalEstimator):
    """`fastid.correlation_dimension`. With DM, X is a matrix of distances."""

    def __init__(self, k1: int = 10, k2: int = 20, DM: bool = False) -> None:
        self.k1 = k1
        self.k2 = k2
        self.DM = DM

    def _within(self, sets: Sets) -> Any:
        sets.require_size(4, "CorrInt")
        k2 = clamped("k2", self.k2, sets.size - 1)
        return correlation_dimension(sets, clamped("k1", self.k1, k2 - 1), k2)


class MiND_ML(GlobalEstimator):
    """`fastid.mind`. It gives at most D, and warns when it stops there."""

    def __init__(self, k: int = 20, D: int = 10, ver: str = "MLk") -> None:
        self.k = k
        self.D = D
        self.ver = ver

    def _within(self, sets: Sets) -> Any:
        whole = choose("ver", self.ver, {"MLk": False, "MLi": True})
        sets.require_size(3, "MiND")
        # Only the rank of the furthest neighbour is lowered, not the k in the likelihood.
        clamped("k", self.k, sets.size - 2)
        return estimate_mind(sets, self.k, self.D, whole)


class DANCo(GlobalEstimator):
    """`fastid.danco`. "DANCoFit" reads fastid's own table of simulations."""

    def __init__(
        self,
        k: int = 10,
        D: int | None = None,
        calibration_data: dict[str, Any] | None = None,
        ver: str = "DANCo",
        fractal: bool = True,
        verbose: bool = False,
        random_state: Any = None,
    ) -> None:
        self.k = k
        self.D = D
        self.calibration_data = calibration_data
        self.ver = ver
        self.fractal = fractal
        self.verbose = verbose
        self.random_state = random_state

    def _within(self, sets: Sets) -> Any:
        one_of("ver", self.ver, ["DANCo", "DANCoFit", "MIND_MLi", "MIND_MLk"])
        sets.require_size(4, "DANCo")
        k, rng = clamped("k", self.k, sets.size - 2), random_source(self.random_state)
        most = sets.rows.samples.n_columns if self.D is None else self.D
        if isinstance(sets, WholeSet):
            self.random_state_ = rng
        if self.ver.startswith("MIND"):
            return estimate_mind(sets, k, most, self.ver == "MIND_MLi")
        calibration = None
        if (stored := self.calibration_data) is not None:
            balls = [[ball[name] for name in STATISTICS] for ball in stored["calibration_data"]]
            calibration = Calibration(stored["k"], stored["N"], np.array(balls, float))
        elif self.ver == "DANCoFit":
            calibration = Calibration.tabulated(k, sets.size, most)
        whole = not self.fractal
        return danco(sets, k, max_dimension=most, integer=whole, calibration=calibration, rng=rng)

    def _keep(self, found: Any, sets: Sets) -> None:
        if self.ver.startswith("MIND"):
            return
        calibration = found.details["calibration"]
        balls = [dict(zip(STATISTICS, ball, strict=True)) for ball in calibration.statistics]
        self.kl_divergence_ = found.curve.y.min()
        self.calibration_data_ = {
            "k": calibration.k,
            "N": calibration.n_samples,
            "calibration_data": balls,
            "maxdim": len(balls),
        }
