"""The estimators that follow a graph's length as the sample grows."""

from dataclasses import replace
from math import ceil
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LinearRegression

from ...estimators.graph_length import graph_length
from ...estimators.neighborhoods import of_points
from ...estimators.persistence import persistence
from ...estimators.pointwise import graph_length_within
from ...estimators.sets import Sets, WholeSet
from ...metrics import scipy_points
from ...options import one_of, whole_number
from ..base import GlobalEstimator
from ..parameters import clamped, random_source

SMALLEST_EXACT_SHARE = 1 / 20  # of the rows; the exact mean of smaller samples costs too much
FEWEST_DRAWS = 100


class KNN(GlobalEstimator):
    """The whole number of `fastid.graph_length`. By default ps is five sizes from half to all."""

    def __init__(
        self,
        k: int | None = None,
        ps: Any = None,
        M: int = 1,
        gamma: float = 2,
        random_state: Any = None,
    ) -> None:
        self.k = k
        self.ps = ps
        self.M = M
        self.gamma = gamma
        self.random_state = random_state

    def _within(self, sets: Sets) -> Any:
        k, draws = 2 if self.k is None else self.k, max(whole_number("M", self.M, 1), FEWEST_DRAWS)
        if not isinstance(sets, WholeSet):
            return graph_length_within(sets, k, self.gamma, self.ps, integer=True)
        sizes = self.ps
        if sizes is not None and np.max(sizes) <= sets.rows.samples.n_rows:
            sizes = np.minimum(sizes, sets.size)
        drawn = sizes is not None and np.min(sizes) < SMALLEST_EXACT_SHARE * sets.size
        found = graph_length(
            sets.rows, k, gamma=self.gamma, sizes=sizes, replicates=draws if drawn else None,
            rng=int(random_source(self.random_state).random() * 2**53) if drawn else None,
            n_threads=sets.n_threads or None,
        )  # fmt: skip
        return replace(found, dimension=found.integer)

    def _keep(self, found: Any, sets: Sets) -> None:
        self.residual_ = np.float64(self.M * found.residual())


class PH(GlobalEstimator):
    """`fastid.persistence`. A seed draws the subsamples that it does in scikit-dimension."""

    _LENIENT = True

    def __init__(
        self,
        alpha: Any = 1.0,
        n_range_min: float = 0.5,
        n_range_max: float = 1.0,
        range_type: str = "fraction",
        nsteps: int = 100,
        subsamples: int = 10,
        metric: Any = "euclidean",
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.alpha = alpha
        self.n_range_min = n_range_min
        self.n_range_max = n_range_max
        self.range_type = range_type
        self.nsteps = nsteps
        self.subsamples = subsamples
        self.metric = metric
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _sizes(self, sets: Sets) -> NDArray[Any]:
        one_of("range_type", self.range_type, ["fraction", "num"])
        low, high = self.n_range_min, self.n_range_max
        if self.range_type == "num":
            most = sets.rows.samples.n_rows if isinstance(sets, WholeSet) else sets.size
            low, high = (
                whole_number("n_range_min", low, 2),
                whole_number("n_range_max", high, 3, most),
            )
            high = clamped("n_range_max", high, sets.size)
        elif 0 < low < high <= 1:
            low, high = ceil(low * sets.size), ceil(high * sets.size)
        else:
            low = high = 0
        if not 2 <= low < high:
            raise ValueError(
                f"n_range_min={self.n_range_min} and n_range_max={self.n_range_max} must give "
                f"rising sizes from 2 to the {sets.size} distinct samples"
            )
        return np.ceil(np.linspace(low, high, whole_number("nsteps", self.nsteps, 2)))

    def _within(self, sets: Sets) -> Any:
        sets.require_size(3, "PH")
        if self.metric != "euclidean":
            samples = sets.rows.samples
            sets.rows = of_points(scipy_points(samples, self.metric, sets.n_threads), samples)
        return persistence(
            sets, self.alpha, sizes=self._sizes(sets),
            replicates=whole_number("subsamples", self.subsamples, 1),
            rng=random_source(self.random_state),
        )  # fmt: skip

    def _keep(self, found: Any, sets: Sets) -> None:
        self.nmin_, self.nmax_ = map(int, self._sizes(sets)[[0, -1]])
        self.x_ = found.curve.x[:, None]
        self.y_ = found.details["log_weights"] if np.ndim(self.alpha) else found.curve.y
        self.reg_ = LinearRegression().fit(self.x_, self.y_)
